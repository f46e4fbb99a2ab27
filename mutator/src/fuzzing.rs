//! The mutator as a fuzzing engine wants it: any bytes in, a valid module of bounded size out.

use irmut_ir::Module;

use crate::{Mutant, Mutator, Rng, Step, shrink};

/// How often to try again when a mutant cannot be made to fit, or nothing applies.
const ATTEMPTS: usize = 6;

/// libFuzzer asks for a crossover as often as for a mutation, which is more than they earn.
const PERCENT_CROSSOVERS: u32 = 12;

/// Makes a fuzzer's next input. It hands out its seeds first, so that a run needs no corpus, and
/// its weights follow the [feedback](Self::feedback), so its output depends on its history.
pub struct FuzzMutator {
    mutator: Mutator,
    seeds: Vec<Vec<u8>>,
    seeds_given: usize,
    /// The steps of the input that is being run.
    latest: Vec<Step>,
}

impl FuzzMutator {
    /// Wraps `mutator`. `seeds` are modules to start from.
    pub fn new(mutator: Mutator, seeds: impl IntoIterator<Item = Module>) -> Self {
        let seeds = seeds.into_iter().map(|seed| seed.to_bitcode()).collect();
        Self { mutator, seeds, seeds_given: 0, latest: Vec::new() }
    }

    /// Never hands out a seed as it is, so that without feedback the same arguments give the same bytes.
    pub fn without_opening_seeds(mut self) -> Self {
        self.seeds_given = self.seeds.len();
        self
    }

    /// The strategies behind the latest input, until its [feedback](Self::feedback).
    pub fn latest_steps(&self) -> Vec<&'static str> {
        self.latest.iter().map(|&step| self.mutator.name(step)).collect()
    }

    /// The mutator inside.
    pub fn mutator(&mut self) -> &mut Mutator {
        &mut self.mutator
    }

    /// Whether it is past its seeds.
    pub fn has_mutated(&self) -> bool {
        self.mutator.counts.iter().any(|counts| counts.applied > 0)
    }

    /// Bitcode of at most `max_size` bytes, mostly a mutant of `parent`, cut down if it is too large.
    /// Junk gives way to a seed. `None` if nothing fits.
    pub fn next(&mut self, parent: &[u8], seed: u64, max_size: usize) -> Option<Vec<u8>> {
        while let Some(next) = self.seeds.get(self.seeds_given) {
            self.seeds_given += 1;
            if next.len() <= max_size {
                return Some(next.clone());
            }
        }
        let rng = Rng::new(seed);
        (0..ATTEMPTS).find_map(|attempt| {
            let parent = match rng.between(0, 99) {
                0..=5 => &[][..],
                luck if luck < 10 || attempt >= ATTEMPTS / 2 => {
                    rng.pick(self.seeds.iter().map(Vec::as_slice)).unwrap_or_default()
                }
                _ => parent,
            };
            let steps = rng.weighted(&[(2, 1), (3, 2), (3, 3), (2, 5)]);
            let mutant = self.mutator.mutate(parent, rng.bits(), steps).ok()?;
            self.hand_out(mutant, max_size, &rng)
        })
    }

    /// As [`Self::next`], but now and then with code from `donor`.
    pub fn cross_over(&mut self, parent: &[u8], donor: &[u8], seed: u64, max_size: usize) -> Option<Vec<u8>> {
        let rng = Rng::new(seed);
        let child =
            rng.chance(PERCENT_CROSSOVERS).then(|| self.mutator.cross_over(parent, donor, rng.bits()).ok());
        child
            .flatten()
            .and_then(|child| self.hand_out(child, max_size, &rng))
            .or_else(|| self.next(parent, rng.bits(), max_size))
    }

    /// Bitcode that is smaller than `input` by a random cut. `None` if it is junk, or cannot be cut.
    pub fn trim(&mut self, input: &[u8], seed: u64) -> Option<Vec<u8>> {
        let module = self.mutator.reader().read(input, None).ok()?;
        shrink::to_fit(module, input.len().checked_sub(1)?, &Rng::new(seed))
    }

    fn hand_out(&mut self, mutant: Mutant, max_size: usize, rng: &Rng) -> Option<Vec<u8>> {
        self.latest = mutant.steps;
        shrink::to_fit(mutant.module, max_size, rng)
    }

    /// Says whether the latest input reached new code; see [`Mutator::feedback`].
    pub fn feedback(&mut self, reached_new_code: bool) {
        self.mutator.feedback(&std::mem::take(&mut self.latest), reached_new_code);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mutation, Outcome, Registry, Strategy};

    struct AddFunction(&'static str);

    impl Strategy for AddFunction {
        fn name(&self) -> &'static str {
            self.0
        }

        fn summary(&self) -> &'static str {
            "for a test"
        }

        fn mutate(&self, mutation: &Mutation<'_>) -> Outcome {
            mutation.new_function();
            Ok(())
        }
    }

    fn fuzz_mutator(seeds: &[&str]) -> FuzzMutator {
        let mut registry = Registry::default();
        ["lucky", "unlucky"].into_iter().for_each(|name| registry.register(AddFunction(name), 1).unwrap());
        FuzzMutator::new(
            Mutator::new(registry).unwrap(),
            seeds.iter().map(|seed| Module::parse(seed).unwrap()),
        )
    }

    #[test]
    fn seeds_come_first_and_junk_and_size_limits_do_no_harm() {
        let mut mutator = fuzz_mutator(&["declare void @seed()"]);
        let mut next = |max_size| {
            mutator.next(b"junk", 0, max_size).map(|bytes| Module::parse(bytes).unwrap().to_text())
        };
        assert_eq!(next(4096).as_deref(), Some("declare void @seed()\n"));
        assert!(next(4096).unwrap().contains("define"));
        assert_eq!(next(100), None);
    }

    #[test]
    fn a_strategy_that_is_rewarded_is_chosen_more() {
        let mut mutator = fuzz_mutator(&[]);
        for seed in 0..3 * crate::feedback::RUNS_PER_ADAPTATION {
            mutator.next(b"", seed, 4096);
            mutator.feedback(mutator.latest.iter().all(|step| step.entry == 0));
        }
        let counts = mutator.mutator().stats().strategies;
        assert!(counts["lucky"].applied > 2 * counts["unlucky"].applied, "{counts:?}");
    }
}
