//! Choosing strategies, verifying what they did, and undoing what is wrong.
//!
//! A rejection is rare, so no copy is kept to go back to. The mutator starts from its input again
//! and repeats the steps that were accepted, each of which is a strategy and a seed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use irmut_ir::{Module, ReadError, Reader, Template, inkwell};

use crate::{
    Counts, Entry, Exclusions, Growth, Mutation, Outcome, Registry, Rng, SettingsError, Stats, templates,
};

const COMFORTABLE_SIZE: u64 = 20;

/// How often each strategy is asked before a step gives up, since one may refuse by chance.
const ROUNDS: usize = 3;

/// The steps that [spare](Mutation::spares) addresses and loop tests.
const PERCENT_CAREFUL: u32 = 88;
const PERCENT_CAREFUL_IF_BOLD: u32 = 30;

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

/// One mutation, which a mutator with the same registry can [repeat](Mutator::repeat).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub(crate) entry: usize,
    seed: u64,
    is_careful: bool,
    number: Option<u16>,
}

impl From<Step> for [u64; 2] {
    fn from(step: Step) -> Self {
        let number = step.number.map_or(0, |number| u64::from(number) + 1);
        [number << 32 | (step.entry as u64) << 1 | u64::from(step.is_careful), step.seed]
    }
}

impl From<[u64; 2]> for Step {
    fn from([choice, seed]: [u64; 2]) -> Self {
        let number = (choice >> 32).checked_sub(1).map(|number| number as u16);
        Self { entry: (choice as u32 >> 1) as usize, seed, is_careful: choice & 1 == 1, number }
    }
}

/// A valid module, and how it came about.
#[non_exhaustive]
pub struct Mutant {
    /// The module.
    pub module: Module,
    /// The strategy of each step.
    pub strategies: Vec<&'static str>,
    /// The steps.
    pub steps: Vec<Step>,
    fingerprint: u64,
}

impl Mutant {
    /// A hash of the module, which two mutants share if they came out the same.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// One to take other steps from.
    pub fn copy(&self) -> Result<Self, ReadError> {
        let (module, strategies, steps) = (self.module.copy()?, self.strategies.clone(), self.steps.clone());
        Ok(Self { fingerprint: module.fingerprint(), module, strategies, steps })
    }
}

/// Mutates modules. The same input, seed and registry give the same mutant.
pub struct Mutator {
    pub(crate) registry: Registry,
    pub(crate) counts: Vec<Counts>,
    last_rejection: Option<String>,
    reader: Reader,
    scalable_vectors: bool,
    any_processor: bool,
    is_for_back_end: bool,
    refused: Arc<Exclusions>,
    comfortable_size: u64,
    /// In 64ths of each strategy's weight.
    pub(crate) boosts: Vec<u64>,
    pub(crate) emphasis: crate::Emphasis,
    pub(crate) runs: u64,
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
            emphasis: crate::Emphasis::default(),
            runs: 0,
            scalable_vectors: true,
            any_processor: false,
            is_for_back_end: false,
            refused: Arc::default(),
            comfortable_size: COMFORTABLE_SIZE,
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

    /// Whether functions may be given a `target-cpu` of their module's triple. That is off by default,
    /// since it would override the processor that a back end was asked to use.
    pub fn set_any_processor(&mut self, allowed: bool) {
        self.any_processor = allowed;
    }

    /// Whether mutants are for a back end. They then have odd types more often, and the strategies
    /// have their [other weights](Entry::back_end_weight).
    pub fn set_for_back_end(&mut self, is_for_back_end: bool) {
        self.is_for_back_end = is_for_back_end;
    }

    /// What the target refuses. Mutants are without it, as they are without the registry's exclusions.
    pub fn set_refused(&mut self, refused: Arc<Exclusions>) {
        self.refused = refused;
    }

    /// The first thing in `module` that mutants must not have. Only a step that removes it applies.
    pub fn excluded_in(&self, module: &Module) -> Option<&str> {
        self.registry.exclusions.first_in(module).or_else(|| self.refused.first_in(module))
    }

    /// The number of instructions at which growing and shrinking strategies have their listed
    /// weights; 20 by default. Mutants tend towards a little more than this.
    pub fn set_comfortable_size(&mut self, instructions: u16) {
        self.comfortable_size = instructions.max(2).into();
    }

    /// The counts so far.
    pub fn stats(&self) -> Stats {
        let names = self.registry.entries().iter().map(|entry| entry.strategy.name());
        Stats::new(names.zip(self.counts.iter().copied()).collect(), self.last_rejection.clone())
    }

    /// Takes `steps` steps from text or bitcode, or fewer if nothing more applies. No bytes are the empty module.
    pub fn mutate(&mut self, input: &[u8], seed: u64, steps: usize) -> Result<Mutant, MutateError> {
        self.with_template(input, |mutator, parent| mutator.breed(parent, None, seed, steps))
    }

    /// As [`Self::mutate`], and gives bitcode.
    pub fn mutate_bytes(&mut self, input: &[u8], seed: u64, steps: usize) -> Result<Vec<u8>, MutateError> {
        Ok(self.mutate(input, seed, steps)?.module.to_bitcode())
    }

    /// Splices code from `donor` into `input`, in one step.
    pub fn cross_over(&mut self, input: &[u8], donor: &[u8], seed: u64) -> Result<Mutant, MutateError> {
        let donor = match self.reader.vet(donor)? {
            None if donor.starts_with(b"BC") => donor.to_vec(),
            clean => Module::parse(clean.as_deref().unwrap_or(donor))?.to_bitcode(),
        };
        self.with_template(input, |mutator, parent| mutator.breed(parent, Some(&donor), seed, 1))
    }

    fn with_template(
        &mut self,
        input: &[u8],
        work: impl FnOnce(&mut Self, &mut Template) -> Result<Mutant, MutateError>,
    ) -> Result<Mutant, MutateError> {
        let clean = self.reader.vet(input)?;
        templates::with(clean.as_deref().unwrap_or(input), |template| work(self, template))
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
            let rehearsal =
                self.breed(&mut Template::new(module.to_bitcode().into(), None), None, seed, steps)?;
            for step in rehearsal.steps {
                let outcome = self.apply(&module, None, step);
                module.settle();
                self.check_repeat(&module, step, outcome)?;
            }
            Ok(rehearsal.strategies)
        })
    }

    pub(crate) fn name(&self, step: Step) -> &'static str {
        self.registry.entries()[step.entry].strategy.name()
    }

    /// Takes `steps` more steps from `mutant`, which came from `parent`, or fewer if nothing more
    /// applies. An engine that keeps its parents read starts from [`Self::repeat`] with no steps.
    ///
    /// A mutant has at most one `donor`, which must be [trusted](Module::parse) bitcode. If it is
    /// there, the first step splices from it.
    pub fn extend(
        &mut self,
        mutant: Mutant,
        parent: &mut Template,
        donor: Option<&[u8]>,
        seed: u64,
        steps: usize,
    ) -> Result<Mutant, MutateError> {
        self.extend_by(mutant, parent, donor, seed, steps, |_| true)
    }

    /// As [`Self::extend`] by one step, with a strategy that [shrinks](Growth::Shrinks).
    pub fn trim(
        &mut self,
        mutant: Mutant,
        parent: &mut Template,
        donor: Option<&[u8]>,
        seed: u64,
    ) -> Result<Mutant, MutateError> {
        self.extend_by(mutant, parent, donor, seed, 1, |growth| growth == Growth::Shrinks)
    }

    fn extend_by(
        &mut self,
        mut mutant: Mutant,
        parent: &mut Template,
        donor: Option<&[u8]>,
        seed: u64,
        steps: usize,
        is_wanted: fn(Growth) -> bool,
    ) -> Result<Mutant, MutateError> {
        let (rng, before) = (Rng::new(seed), mutant.steps.len());
        let percent_careful = if self.emphasis.is_bold { PERCENT_CAREFUL_IF_BOLD } else { PERCENT_CAREFUL };
        'steps: while mutant.steps.len() - before < steps {
            let donor_now = donor.filter(|_| mutant.steps.is_empty());
            for round in 0..ROUNDS {
                let mut weights = self.weights(&mutant.module, donor_now.is_some(), is_wanted);
                while let Some(entry) = rng.weighted_index(weights.iter().copied()) {
                    weights[entry] = 0;
                    let (seed, is_careful) = (rng.bits(), round == 0 && rng.chance(percent_careful));
                    let (step, taken) = (Step { entry, seed, is_careful, number: None }, mutant.steps.len());
                    (mutant, _) = self.take(mutant, parent, donor, step)?;
                    if mutant.steps.len() > taken {
                        continue 'steps;
                    }
                }
            }
            if mutant.steps.len() == before {
                return Err(MutateError::NothingApplies);
            }
            break;
        }
        Ok(mutant)
    }

    /// As [`Self::extend`] by one step of the strategy `name`, which makes the choice with this `number` where it
    /// [picks in turn](Mutation::pick_in_turn). Nothing applies once the numbers are past its choices, or if it has
    /// no weight. A choice that must be undone leaves the mutant as it was.
    pub fn extend_in_turn(
        &mut self,
        mutant: Mutant,
        parent: &mut Template,
        name: &str,
        number: u16,
        seed: u64,
    ) -> Result<Mutant, MutateError> {
        let entry = self.registry.entries().iter().position(|it| it.strategy.name() == name && it.weight > 0);
        let step = Step {
            entry: entry.ok_or(MutateError::NothingApplies)?,
            seed,
            is_careful: false,
            number: Some(number),
        };
        let (mutant, outcome) = self.take(mutant, parent, None, step)?;
        outcome.map(|()| mutant).map_err(|_| MutateError::NothingApplies)
    }

    /// Adds the step to the mutant, or undoes it. The outcome is the strategy's own word.
    fn take(
        &mut self,
        mut mutant: Mutant,
        parent: &mut Template,
        donor: Option<&[u8]>,
        step: Step,
    ) -> Result<(Mutant, Outcome), MutateError> {
        let donor_now = donor.filter(|_| mutant.steps.is_empty());
        self.counts[step.entry].tried += 1;
        match self.attempt(&mut mutant, donor_now, step) {
            Ok(Err(refusal)) => return Ok((mutant, Err(refusal))),
            Ok(Ok(())) if self.excluded_in(&mutant.module).is_some() => {}
            Ok(Ok(())) => {
                self.counts[step.entry].applied += 1;
                mutant.steps.push(step);
                mutant.strategies.push(self.name(step));
                return Ok((mutant, Ok(())));
            }
            Err(cause) => {
                self.counts[step.entry].rejected += 1;
                self.last_rejection = Some(format!("{}: {cause}", self.name(step)));
            }
        }
        Ok((self.repeat(parent, donor, &mutant.steps)?, Ok(())))
    }

    fn breed(
        &mut self,
        parent: &mut Template,
        donor: Option<&[u8]>,
        seed: u64,
        steps: usize,
    ) -> Result<Mutant, MutateError> {
        self.extend(self.repeat(parent, donor, &[])?, parent, donor, seed, steps)
    }

    fn weights(&self, module: &Module, has_donor: bool, is_wanted: fn(Growth) -> bool) -> Vec<u64> {
        let comfortable = self.comfortable_size;
        // Bounded, so that a user's large module still gets every kind of edit.
        let size = (module.instructions().take(4 * comfortable as usize).count() as u64).max(comfortable / 2);
        let factor = |growth| match growth {
            _ if !is_wanted(growth) => 0,
            Growth::Grows => 64 * comfortable / size,
            Growth::Neutral => 64,
            Growth::Shrinks => 64 * size * size / (comfortable * comfortable),
        };
        let weight = |entry: &Entry| match !has_donor || entry.strategy.crosses_over() {
            true if self.is_for_back_end => {
                u64::from(entry.back_end_weight) * factor(entry.strategy.growth())
            }
            true => u64::from(entry.weight) * factor(entry.strategy.growth()),
            false => 0,
        };
        let weights = self.registry.entries().iter().map(weight).zip(&self.boosts).enumerate();
        weights.map(|(entry, (weight, &boost))| weight * self.emphasis.factor(entry, boost)).collect()
    }

    /// The error is the message of a panic.
    fn apply(&self, module: &Module, donor: Option<&[u8]>, step: Step) -> Result<Outcome, String> {
        let strategy = &self.registry.entries()[step.entry].strategy;
        let mut mutation = Mutation::new(module, step.seed);
        (mutation.scalable_vectors, mutation.any_processor) = (self.scalable_vectors, self.any_processor);
        mutation.is_for_back_end = self.is_for_back_end;
        (mutation.donor, mutation.is_careful, mutation.number) = (donor, step.is_careful, step.number);
        catch_unwind(AssertUnwindSafe(|| strategy.mutate(&mutation))).map_err(|panic| {
            let message =
                panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            format!("it panicked: {}", message.unwrap_or("no message"))
        })
    }

    /// The error says why the step must be undone.
    fn attempt(&self, mutant: &mut Mutant, donor: Option<&[u8]>, step: Step) -> Result<Outcome, String> {
        let Mutant { module, fingerprint, .. } = mutant;
        let outcome = self.apply(module, donor, step)?;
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

    /// Makes a mutant again from its steps, which is all that an engine must save before a run.
    pub fn repeat(
        &self,
        parent: &mut Template,
        donor: Option<&[u8]>,
        steps: &[Step],
    ) -> Result<Mutant, MutateError> {
        let mut module = parent.copy()?;
        for (index, &step) in steps.iter().enumerate() {
            let outcome = self.apply(&module, donor.filter(|_| index == 0), step);
            module.settle();
            self.check_repeat(&module, step, outcome)?;
        }
        let strategies = steps.iter().map(|&step| self.name(step)).collect();
        Ok(Mutant { fingerprint: module.fingerprint(), module, strategies, steps: steps.to_vec() })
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
