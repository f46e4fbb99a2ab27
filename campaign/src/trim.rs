//! Cutting a find down to what reaches its new blocks, before it becomes a parent. Nearly every
//! step from there changes something that matters, and the runs are quick.

use std::time::Instant;

use irmut_ir::Template;
use irmut_mutation::Mutant;
use libafl::Error;

use crate::board::{Field, Lineage, MAX_STEPS};
use crate::runner::{Run, RunEnd};
use crate::tuning::trim::{MAX_FEATURES, MAX_TIME, PATIENCE, TRIALS_PER_RUN};
use crate::worker::Worker;

/// The runs that may still be spent on trimming.
#[derive(Default)]
pub struct Budget(f32);

impl Budget {
    /// Adds the share of one run that was no trial.
    pub fn earn(&mut self) {
        self.0 += TRIALS_PER_RUN;
    }

    pub fn has_some(&self) -> bool {
        self.0 > 0.0
    }
}

impl Worker<'_> {
    /// Keeps as little of `found` as still reaches all that `run` was the first to.
    pub(crate) fn keep_trimmed(
        &mut self,
        lineage: Lineage,
        parent: &mut Template,
        found: &Mutant,
        mut run: Run,
    ) -> Result<(), Error> {
        let (mut trimmed, mut failures, donor) = (None, 0, self.bitcode(lineage.donor));
        self.job.set(Field::Stride, 0);
        let start = Instant::now();
        while failures < PATIENCE && start.elapsed() < MAX_TIME && run.new.len() <= MAX_FEATURES {
            let best = trimmed.as_ref().unwrap_or(found);
            let Some(copy) = best.copy().ok().filter(|copy| copy.steps.len() < MAX_STEPS) else { break };
            let Ok(smaller) = self.mutator.trim(copy, parent, donor.as_deref(), self.rng.bits()) else {
                break;
            };
            self.job.set_steps(&smaller.steps);
            self.trim_budget.0 -= 1.0;
            failures += 1;
            match self.runner.run(&mut self.pipelines[lineage.pipeline], &smaller.module, &run.new) {
                RunEnd::Ran(mut again) if again.missed == 0 => {
                    again.new.append(&mut run.new);
                    (trimmed, run, failures) = (Some(smaller), again, 0);
                }
                RunEnd::Ran(other) if !other.new.is_empty() => {
                    self.keep(lineage.pipeline, &other, &smaller.module.to_bitcode(), true)?;
                }
                RunEnd::Alarm { symptom } => self.raise_alarm(lineage, &smaller.module, symptom)?,
                RunEnd::Ran(_) | RunEnd::Unusable => {}
            }
        }
        self.job.set_steps(&found.steps);
        self.keep(lineage.pipeline, &run, &trimmed.as_ref().unwrap_or(found).module.to_bitcode(), true)
    }
}
