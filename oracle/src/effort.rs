//! How many steps a pair of functions is worth.
//!
//! A bug is likelier the more the passes wrote, so the steps grow with the number of changed
//! instructions. That number is an estimate: it only shares out time, and decides no verdict.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use rustc_hash::FxHasher;

use crate::machine::Subject;
use crate::program::{FloatOp, Function, Instruction, LaneOp, Op};
use crate::verdict::Settings;

/// All runs of one function get at most this many times the fuel of one.
const RUNS_OF_FUEL: u64 = 8;
/// Stands for what the estimate cannot see, such as attributes and rewired operands.
const UNSEEN_CHANGES: u64 = 2;

/// A module with more functions than this is a program, whose functions share the steps that so many would get.
const FEW_FUNCTIONS: u64 = 32;
const SHARED_STEPS_PER_CHANGE: u64 = 2_000_000;
const LEAST_STEPS_PER_CHANGE: u64 = 1500;
const LEAST_FUEL: u64 = 25_000;

/// The settings for each of this many functions. One that the passes left alone then costs next to nothing.
pub(crate) fn shared_among(settings: &Settings, functions: usize) -> Settings {
    let (mut shared, functions) = (settings.clone(), functions as u64);
    if functions > FEW_FUNCTIONS {
        let per_change = (SHARED_STEPS_PER_CHANGE / functions).max(LEAST_STEPS_PER_CHANGE);
        shared.steps_per_change = settings.steps_per_change.min(per_change);
        shared.fuel = settings.fuel.min((settings.fuel / functions * FEW_FUNCTIONS).max(LEAST_FUEL));
    }
    shared
}

pub(crate) fn steps(source: &Subject, target: &Subject, settings: &Settings) -> u64 {
    let [old, new] = [source, target].map(sketches);
    let mut old = old.iter().peekable();
    let is_new = |sketch: &&u64| {
        while old.next_if(|other| other < sketch).is_some() {}
        old.next_if_eq(sketch).is_none()
    };
    let changes = new.iter().filter(is_new).count() as u64 + UNSEEN_CHANGES;
    settings.steps_per_change.saturating_mul(changes).min(settings.fuel.saturating_mul(RUNS_OF_FUEL))
}

/// A thorough search that still finds new blocks goes on for this many times the steps that the last took, within a limit.
const PATIENCE: u64 = 4;

/// The steps for a search that last had a reason to go on after `last_hope` of them.
pub(crate) fn extended(steps: u64, last_hope: u64, settings: &Settings) -> u64 {
    if settings.fuel < Settings::thorough().fuel {
        steps
    } else {
        last_hope.saturating_mul(PATIENCE).clamp(steps, steps.saturating_mul(PATIENCE))
    }
}

/// The steps of a run that even a thorough check can afford by the hundred.
pub(crate) const SHORT_RUN: u64 = 10_000;

/// The fuel for each run. Inputs that make a long loop must leave steps for those that make a
/// short one, so it falls with each long run. But some loops are long on every input.
pub(crate) struct FuelBudget {
    pub fuel: u64,
    least: u64,
    most: u64,
    /// The longest run that came to an end.
    longest: Option<u64>,
    /// How many runs in a row did not.
    starved: u32,
}

impl FuelBudget {
    pub fn new(steps: u64, settings: &Settings) -> Self {
        let least = (settings.fuel / 40).min(1024);
        Self {
            fuel: (steps / RUNS_OF_FUEL).max(2 * least),
            least,
            most: settings.fuel,
            longest: None,
            starved: 0,
        }
    }

    /// A run of the source that took `needed` has got somewhere new, so its like must be able to end.
    pub fn note_useful(&mut self, needed: u64) {
        self.fuel = self.fuel.max(needed + needed / 2).min(self.most);
        self.least = self.least.max(needed + needed / 2).min(self.most).min(SHORT_RUN);
    }

    pub fn note_finished(&mut self, used: u64) {
        (self.longest, self.starved) = (self.longest.max(Some(used)), 0);
        if used > 8 * self.least {
            self.halve();
        }
    }

    pub fn note_starved(&mut self) {
        self.starved += 1;
        match self.longest {
            None => {
                self.fuel = (self.fuel * if self.starved.is_multiple_of(2) { 3 } else { 1 }).min(self.most)
            }
            Some(longest) if self.starved.is_multiple_of(12) => self.fuel = (2 * longest).min(self.most),
            _ => self.halve(),
        }
    }

    fn halve(&mut self) {
        self.fuel = (self.fuel / 2).max(self.least);
    }
}

/// One for each instruction that the subject can run, sorted.
fn sketches(subject: &Subject) -> Vec<u64> {
    let mut sketches = Vec::new();
    for function in subject.functions() {
        let own = || function.code.iter().map(|instruction| sketch(function, instruction)).collect();
        sketches.extend(function.sketches.get_or_init(own));
    }
    sketches.sort_unstable();
    sketches
}

/// A hash of the operation, its flags and its constant operands.
fn sketch(function: &Function, Instruction { op, out, args, .. }: &Instruction) -> u64 {
    let mut hasher = FxHasher::default();
    let constants = args.iter().flat_map(|slot| &function.registers[slot.range()]);
    (discriminant(op), out.len, constants.fold(0, |sum, lane| lane.bits.low().wrapping_add(sum)))
        .hash(&mut hasher);
    match op {
        Op::Lanewise(LaneOp::Int { op, width, flags }) => (op, width, flags.bits()).hash(&mut hasher),
        Op::Lanewise(LaneOp::Float { op, format, flags }) => {
            (discriminant(op), format.width(), flags.bits()).hash(&mut hasher);
            match op {
                FloatOp::Exact(op) => discriminant(op).hash(&mut hasher),
                FloatOp::Compare(orders) => orders.hash(&mut hasher),
                _ => {}
            }
        }
        _ => {}
    }
    hasher.finish()
}
