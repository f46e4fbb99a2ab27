//! Choosing strategies, verifying what they did, and undoing what is wrong.
//!
//! A rejection is rare, so no copy is kept to go back to. The mutator reads its input again and
//! repeats the steps that were accepted, each of which is a strategy and a seed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use irmut_ir::{Module, ReadError, Reader, inkwell};

use crate::{Counts, Entry, Growth, Mutation, Outcome, Registry, Rng, SettingsError, Stats};

/// The number of instructions at which growing and shrinking strategies have their listed weights.
const COMFORTABLE_SIZE: u64 = 20;

/// How often each strategy is asked before a step gives up, since one may refuse by chance.
const ROUNDS: usize = 3;

/// The steps that [spare](Mutation::spares) addresses and loop tests.
const PERCENT_CAREFUL: u32 = 88;

/// Why there is no mutant.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MutateError {
    /// The input is no valid module.
    #[error(transparent)]
    Input(#[from] ReadError),
    /// No strategy with a weight has anything to edit.
    #[error("no strategy applies")]
    NothingApplies,
    /// A strategy did something else when its step was repeated, against the rules of [`Strategy`](crate::Strategy).
    #[error("the strategy {0} is not deterministic")]
    NotRepeatable(&'static str),
}

#[derive(Clone, Copy)]
struct Step {
    entry: usize,
    seed: u64,
    is_careful: bool,
}

/// A valid module, and how it came about.
#[non_exhaustive]
pub struct Mutant {
    /// The module.
    pub module: Module,
    /// The strategy of each step.
    pub strategies: Vec<&'static str>,
}

/// Mutates modules. The same input, seed and registry give the same mutant.
pub struct Mutator {
    pub(crate) registry: Registry,
    pub(crate) counts: Vec<Counts>,
    last_rejection: Option<String>,
    reader: Reader,
    scalable_vectors: bool,
    /// The other parent, during a crossover.
    donor: Option<Vec<u8>>,
    /// In 64ths of each strategy's weight.
    pub(crate) boosts: Vec<u64>,
}

impl Mutator {
    /// A mutator over the strategies of `registry`, of which at least one needs a weight.
    pub fn new(registry: Registry) -> Result<Self, SettingsError> {
        if registry.entries().iter().all(|entry| entry.weight == 0) {
            return Err(SettingsError::AllWeightsZero);
        }
        let counts = vec![Counts::default(); registry.entries().len()];
        Ok(Self {
            boosts: vec![64; counts.len()],
            donor: None,
            scalable_vectors: true,
            registry,
            counts,
            last_rejection: None,
            reader: Reader::default(),
        })
    }

    /// The reader of its input, to share what it has vetted or to replace it.
    pub fn reader(&mut self) -> &mut Reader {
        &mut self.reader
    }

    /// Whether new code may have scalable vectors, as it does by default. The cost models of
    /// targets without them abort on one, and LLVM does not promise otherwise.
    pub fn set_scalable_vectors(&mut self, allowed: bool) {
        self.scalable_vectors = allowed;
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        let names = self.registry.entries().iter().map(|entry| entry.strategy.name());
        Stats::new(names.zip(self.counts.iter().copied()).collect(), self.last_rejection.clone())
    }

    /// Takes `steps` steps from text or bitcode, or fewer if nothing more applies. No bytes are the empty module.
    pub fn mutate(&mut self, input: &[u8], seed: u64, steps: usize) -> Result<Mutant, MutateError> {
        let clean = self.reader.vet(input)?;
        let (module, taken) = self.walk(clean.as_deref().unwrap_or(input), seed, steps)?;
        Ok(Mutant { module, strategies: self.names(&taken) })
    }

    /// As [`Self::mutate`], and gives bitcode.
    pub fn mutate_bytes(&mut self, input: &[u8], seed: u64, steps: usize) -> Result<Vec<u8>, MutateError> {
        Ok(self.mutate(input, seed, steps)?.module.to_bitcode())
    }

    /// Splices code from `donor` into `input`, in one step.
    pub fn cross_over(&mut self, input: &[u8], donor: &[u8], seed: u64) -> Result<Mutant, MutateError> {
        self.donor = Some(match self.reader.vet(donor)? {
            None if donor.starts_with(b"BC") => donor.to_vec(),
            clean => Module::parse(clean.as_deref().unwrap_or(donor))?.to_bitcode(),
        });
        let mutant = self.mutate(input, seed, 1);
        self.donor = None;
        mutant
    }

    /// Mutates an `inkwell` module in place, and names the strategy of each step.
    ///
    /// The steps are rehearsed on a copy, so the module never sees one that is rejected. As after
    /// running passes, look values up again: a step may have deleted or rebuilt them.
    pub fn mutate_in_place(
        &mut self,
        module: &mut inkwell::module::Module<'_>,
        seed: u64,
        steps: usize,
    ) -> Result<Vec<&'static str>, MutateError> {
        Module::borrow_inkwell(module, |mut module| {
            module.check()?;
            let (_, taken) = self.walk(&module.to_bitcode(), seed, steps)?;
            for &step in &taken {
                let outcome = self.apply(&module, step);
                module.settle();
                self.check_repeat(&module, step, outcome)?;
            }
            Ok(self.names(&taken))
        })
    }

    fn names(&self, steps: &[Step]) -> Vec<&'static str> {
        steps.iter().map(|&step| self.name(step)).collect()
    }

    fn name(&self, step: Step) -> &'static str {
        self.registry.entries()[step.entry].strategy.name()
    }

    fn walk(&mut self, origin: &[u8], seed: u64, steps: usize) -> Result<(Module, Vec<Step>), MutateError> {
        let rng = Rng::new(seed);
        let mut module = Module::parse(origin)?;
        let mut fingerprint = module.fingerprint();
        let mut taken = Vec::new();
        'steps: while taken.len() < steps {
            for round in 0..ROUNDS {
                let mut weights = self.weights(&module);
                while let Some(entry) = rng.weighted_index(weights.iter().copied()) {
                    weights[entry] = 0;
                    let step = Step {
                        entry,
                        seed: rng.bits(),
                        is_careful: round == 0 && rng.chance(PERCENT_CAREFUL),
                    };
                    self.counts[entry].tried += 1;
                    match self.attempt(&mut module, &mut fingerprint, step) {
                        Ok(Ok(())) => {
                            self.counts[entry].applied += 1;
                            taken.push(step);
                            continue 'steps;
                        }
                        Ok(Err(_)) => {}
                        Err(cause) => {
                            self.counts[entry].rejected += 1;
                            self.last_rejection = Some(format!("{}: {cause}", self.name(step)));
                            module = self.repeat(origin, &taken)?;
                            fingerprint = module.fingerprint();
                        }
                    }
                }
            }
            if taken.is_empty() {
                return Err(MutateError::NothingApplies);
            }
            break;
        }
        Ok((module, taken))
    }

    fn weights(&self, module: &Module) -> Vec<u64> {
        // Bounded, so that a user's large module still gets every kind of edit.
        let size = (module.instructions().take(4 * COMFORTABLE_SIZE as usize).count() as u64)
            .max(COMFORTABLE_SIZE / 2);
        let factor = |growth| match growth {
            Growth::Grows => 64 * COMFORTABLE_SIZE / size,
            Growth::Neutral => 64,
            Growth::Shrinks => 64 * size * size / (COMFORTABLE_SIZE * COMFORTABLE_SIZE),
        };
        let weight =
            |(entry, boost): (&Entry, &u64)| match self.donor.is_none() || entry.strategy.crosses_over() {
                true => u64::from(entry.weight) * factor(entry.strategy.growth()) * boost,
                false => 0,
            };
        self.registry.entries().iter().zip(&self.boosts).map(weight).collect()
    }

    /// The error is the message of a panic.
    fn apply(&self, module: &Module, step: Step) -> Result<Outcome, String> {
        let strategy = &self.registry.entries()[step.entry].strategy;
        let mut mutation = Mutation::new(module, step.seed);
        mutation.scalable_vectors = self.scalable_vectors;
        (mutation.donor, mutation.is_careful) = (self.donor.as_deref(), step.is_careful);
        catch_unwind(AssertUnwindSafe(|| strategy.mutate(&mutation))).map_err(|panic| {
            let message =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("it panicked: {}", message.unwrap_or("no message"))
        })
    }

    /// The error says why the step must be undone.
    fn attempt(&self, module: &mut Module, fingerprint: &mut u64, step: Step) -> Result<Outcome, String> {
        let outcome = self.apply(module, step)?;
        module.settle();
        if outcome.is_ok() {
            module.verify()?;
        }
        let before = std::mem::replace(fingerprint, module.fingerprint());
        match (outcome, before != *fingerprint) {
            (Ok(()), false) => Err("it claimed a change but made none".to_owned()),
            (Err(_), true) => Err("it changed the module and then refused".to_owned()),
            _ => Ok(outcome),
        }
    }

    fn repeat(&self, origin: &[u8], steps: &[Step]) -> Result<Module, MutateError> {
        let mut module = Module::parse(origin)?;
        for &step in steps {
            let outcome = self.apply(&module, step);
            module.settle();
            self.check_repeat(&module, step, outcome)?;
        }
        Ok(module)
    }

    fn check_repeat(
        &self,
        module: &Module,
        step: Step,
        outcome: Result<Outcome, String>,
    ) -> Result<(), MutateError> {
        let repeated = outcome == Ok(Ok(())) && module.verify().is_ok();
        if repeated { Ok(()) } else { Err(MutateError::NotRepeatable(self.name(step))) }
    }
}
