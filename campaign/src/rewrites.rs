//! What the passes did to a mutant, as features that repeat, and so tell how rare it is.
//!
//! A feature is an instruction that went or came: its operation and flags, the class of its type, and
//! the operations or classes of its operands. Blocks fire once, and cannot tell how often a fold was judged.

use std::hash::{Hash, Hasher};
use std::io;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use irmut_coverage::Shared;
use irmut_ir::{Instruction, Module, Opcode, Type, Value, ValueKind};
use rustc_hash::FxHasher;

use crate::tuning::effort;

/// Features beyond this share their count with others.
const SLOTS: usize = 1 << 23;

/// A larger module is judged in full, since nearly each of its runs has something rare.
const MAX_INSTRUCTIONS: usize = 64;

fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

fn operation(instruction: Instruction<'_>) -> u64 {
    match instruction.opcode() {
        Opcode::Call => hash(instruction.intrinsic()),
        opcode => hash((opcode as u32, instruction.predicate())),
    }
}

fn type_class(ty: Type<'_>) -> u8 {
    let width = match ty.int_width() {
        None => 0,
        Some(1) => 1,
        Some(8 | 16 | 32 | 64) => 2,
        Some(65..) => 3,
        Some(_) => 4,
    };
    2 * width + u8::from(ty.is_vector())
}

fn operand_class(operand: Value<'_>) -> u64 {
    match operand.kind() {
        ValueKind::Instruction => {
            operand.as_instruction().map_or(0, |it| hash((operation(it), it.flags().bits())))
        }
        _ if !operand.is_constant() => 1,
        _ => match operand.as_int() {
            Some(number @ -1..=1) => (3 + number) as u64,
            Some(number) => 5 + u64::from(number.count_ones() == 1),
            None => 7,
        },
    }
}

fn feature(instruction: Instruction<'_>) -> u64 {
    let operands = instruction.operands().take(3).fold(0, |sum, operand| hash((sum, operand_class(operand))));
    hash((operation(instruction), instruction.flags().bits(), type_class(instruction.ty()), operands))
}

/// The features of a module's instructions, sorted. `None` for a large one.
pub fn features(module: &Module) -> Option<Vec<u64>> {
    let computing = module.instructions().filter(|instruction| instruction.opcode() != Opcode::Ret);
    let mut features: Vec<_> = computing.take(MAX_INSTRUCTIONS + 1).map(feature).collect();
    features.sort_unstable();
    (features.len() <= MAX_INSTRUCTIONS).then_some(features)
}

/// How often each feature has been judged, over all workers, up to 255.
pub struct Rewrites(Shared<AtomicU8>);

impl Rewrites {
    pub fn new() -> io::Result<Self> {
        Shared::new(SLOTS).map(Self)
    }

    /// Counts a run of the pipeline with this label. Returns how often the rarest of what came, or
    /// else of what went, had been judged before; `None` if the features do not show what changed.
    pub fn count(&self, label: u32, before: &[u64], after: &[u64]) -> Option<u8> {
        let rarest = |own: &[u64], other: &[u64], side: u8| {
            let changed = own.iter().filter(|feature| other.binary_search(feature).is_err());
            let count = |feature| {
                let slot = &self.0[hash((label, side, feature)) as usize % SLOTS];
                let earlier = slot.load(Relaxed);
                slot.store(earlier.saturating_add(1), Relaxed);
                earlier
            };
            changed.map(count).min()
        };
        rarest(after, before, 0).or_else(|| rarest(before, after, 1))
    }
}

/// The part of its usual effort that the oracle spends on a rewrite which has been judged so often.
pub fn effort(times_judged: Option<u8>) -> f32 {
    let step = times_judged.and_then(|times| effort::STEPS.iter().rfind(|step| times >= step.0));
    step.map_or(1.0, |step| step.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewrite_is_new_again_with_another_flag_or_class_of_type_but_not_another_constant() {
        let rewrites = Rewrites::new().unwrap();
        let judged = |ty: &str, flag: &str, amount: u32| {
            let sides =
                [format!("mul {flag} {ty} %x, {}", 1 << amount), format!("shl {flag} {ty} %x, {amount}")];
            let [before, after] = sides.map(|code| {
                let text = format!("define {ty} @f({ty} %x) {{ %r = {code}\n ret {ty} %r }}");
                features(&Module::parse(text).unwrap()).unwrap()
            });
            rewrites.count(7, &before, &after).unwrap()
        };
        let counts = [judged("i8", "", 3), judged("i32", "", 5), judged("i8", "nsw", 3), judged("i9", "", 3)];
        assert_eq!(counts, [0, 1, 0, 0]);
        assert!(effort(Some(u8::MAX)) < effort(Some(0)));
    }
}
