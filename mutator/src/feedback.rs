//! Weights that follow a fuzzer's luck.

use crate::{Counts, Mutator, Step};

/// The runs between two adjustments of the weights.
pub const RUNS_PER_ADAPTATION: u64 = 2000;

/// Steps of average luck that each strategy is credited with, so that a few runs do not decide.
const PRIOR_STEPS: u64 = 300;

impl Mutator {
    /// Says whether the mutant of these steps reached new code. Strategies that do so more often
    /// than the average get up to four times their weight, and the others down to a quarter. From
    /// then on a mutant depends on this history as well as on its seed.
    pub fn feedback(&mut self, steps: &[Step], reached_new_code: bool) {
        for step in steps.iter().filter(|_| reached_new_code) {
            self.counts[step.entry].rewarded += 1;
        }
        self.runs += 1;
        if self.runs.is_multiple_of(RUNS_PER_ADAPTATION) {
            self.adapt();
        }
    }

    /// The counts of each strategy, in the registry's order.
    pub fn counts(&self) -> &[Counts] {
        &self.counts
    }

    /// Carries on from the [counts](Self::counts) of an earlier process.
    pub fn resume(&mut self, counts: &[Counts]) {
        self.counts.iter_mut().zip(counts).for_each(|(own, earlier)| *own = *earlier);
        self.adapt();
    }

    fn adapt(&mut self) {
        let (applied, rewarded) =
            self.counts.iter().fold((1, 1), |sum, count| (sum.0 + count.applied, sum.1 + count.rewarded));
        let average = rewarded as f64 / applied as f64;
        for (boost, count) in self.boosts.iter_mut().zip(&self.counts) {
            let rate =
                (count.rewarded as f64 + average * PRIOR_STEPS as f64) / (count.applied + PRIOR_STEPS) as f64;
            // Squared, because the steps of one mutant share its reward, which blurs the differences.
            *boost = (64.0 * (rate / average).powi(2)).clamp(16.0, 256.0) as u64;
        }
    }
}
