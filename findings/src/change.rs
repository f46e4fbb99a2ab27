//! What a pass did to a module, in terms that do not depend on types, constants or names.

use std::collections::{BTreeSet, HashMap};

use irmut_ir::{Instruction, Module, Opcode, Value};
use serde::{Deserialize, Serialize};

/// Operations that one piece of LLVM tends to handle together, under the name of the first.
const NEAR_TWINS: [&[&str]; 19] = [
    &["add", "sub"],
    &["fadd", "fsub"],
    &["and", "or", "xor"],
    &["shl", "lshr", "ashr"],
    &["udiv", "sdiv", "urem", "srem"],
    &["zext", "sext"],
    &["sitofp", "uitofp"],
    &["fptosi", "fptoui"],
    &["smax", "smin", "umax", "umin"],
    &["maxnum", "minnum", "maximum", "minimum", "maximumnum", "minimumnum"],
    &["uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"],
    &["uadd.with.overflow", "sadd.with.overflow", "usub.with.overflow", "ssub.with.overflow"],
    &["umul.with.overflow", "smul.with.overflow"],
    &["fshl", "fshr"],
    &["ctlz", "cttz"],
    &["scmp", "ucmp"],
    &["fma", "fmuladd"],
    &["floor", "ceil", "round", "roundeven", "rint", "nearbyint"],
    &["frexp", "modf", "sincos", "sincospi"],
];

/// A set of operations, each under the name of its family.
pub(crate) type Families = BTreeSet<String>;

/// The opcode, intrinsic or library function.
pub(crate) fn operation(instruction: Instruction<'_>) -> String {
    match (instruction.intrinsic(), instruction.callee().filter(|callee| callee.is_library_function())) {
        (Some(name), _) => name.trim_start_matches("llvm.").to_owned(),
        (_, Some(callee)) => callee.name(),
        _ => instruction.opcode().name().to_owned(),
    }
}

pub(crate) fn family(operation: &str) -> &str {
    NEAR_TWINS.iter().find(|twins| twins.contains(&operation)).map_or(operation, |twins| twins[0])
}

/// All that is in a module but `ret`.
pub(crate) fn computing(module: &Module) -> impl Iterator<Item = Instruction<'_>> {
    module.instructions().filter(|instruction| instruction.opcode() != Opcode::Ret)
}

/// All of an instruction but which variables it uses, so that a user of a changed value is no change.
fn shape(instruction: Instruction<'_>) -> String {
    // Nor is it one that a value which is only observed has become a constant.
    let observes = instruction.opcode() == Opcode::Store || operation(instruction) == "call";
    let operand = |value: Value<'_>| match value.is_constant() && value.as_function().is_none() && !observes {
        true => value.to_string(),
        false => value.ty().to_string(),
    };
    let mut operands: Vec<_> = instruction.operands().map(operand).collect();
    operands.sort();
    let is_access = matches!(instruction.opcode(), Opcode::Load | Opcode::Store);
    let access = is_access.then(|| (instruction.alignment(), instruction.is_volatile()));
    format!("{:?}", (instruction.ty(), instruction.flags(), instruction.predicate(), access, operands))
}

/// The operations that went and came.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Change {
    /// The operations that were removed or altered.
    pub removed: Families,
    /// The operations that are new, and not just another form of a removed one.
    pub added: Families,
    /// The operations that compute something and were left alone. In a reduced module the bug needs them.
    pub context: Families,
    /// Whether only integers changed, and the context makes floats.
    pub rests_on_float_bits: bool,
}

/// Whether it only moves or observes a value, and so could be swapped for another that does.
fn is_plumbing(instruction: Instruction<'_>) -> bool {
    use Opcode::{BitCast, Br, ExtractElement, ExtractValue, GetElementPtr, Load, Store};
    matches!(
        instruction.opcode(),
        BitCast | Br | ExtractElement | ExtractValue | GetElementPtr | Load | Store
    ) || operation(instruction) == "call"
}

/// The instructions that went, came and stayed.
pub(crate) struct Changed<'b, 'a> {
    pub removed: Vec<Instruction<'b>>,
    pub added: Vec<Instruction<'a>>,
    kept: Vec<Instruction<'b>>,
}

impl<'b, 'a> Changed<'b, 'a> {
    pub fn between(before: &'b Module, after: &'a Module) -> Self {
        let key = |instruction: Instruction<'_>| (operation(instruction), shape(instruction));
        let mut surplus = HashMap::new();
        for (module, sign) in [(before, 1), (after, -1)] {
            computing(module).for_each(|instruction| *surplus.entry(key(instruction)).or_insert(0) += sign);
        }
        let (removed, kept) = computing(before).partition(|it| surplus[&key(*it)] > 0);
        Self { removed, kept, added: computing(after).filter(|it| surplus[&key(*it)] < 0).collect() }
    }
}

impl Change {
    /// Whether the same operations went and came.
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.removed, &self.added) == (&other.removed, &other.added)
    }

    pub fn between(before: &Module, after: &Module) -> Self {
        let Changed { removed, added, kept } = Changed::between(before, after);
        let context: Vec<_> = kept.into_iter().filter(|it| !is_plumbing(*it)).collect();
        let has_floats =
            |it: &Instruction<'_>| it.operands().chain([**it]).any(|value| value.ty().is_float());
        let mut changed = removed.iter().chain(&added).filter(|it| it.opcode() != Opcode::BitCast);
        Self {
            rests_on_float_bits: !changed.any(has_floats) && context.iter().any(|it| it.ty().is_float()),
            added: &families(&added) - &families(&removed),
            removed: families(&removed),
            context: families(&context),
        }
    }
}

pub(crate) fn families(instructions: &[Instruction<'_>]) -> Families {
    instructions.iter().map(|instruction| family(&operation(*instruction)).to_owned()).collect()
}
