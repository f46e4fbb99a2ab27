//! Changes what a back end makes of a function's frame.

use irmut_ir::{Opcode, Slot};
use irmut_mutation::{Growth, Mutation, NotApplicable, Outcome, Rng};

use crate::Edit;

pub const FRAME: Edit = Edit::new(
    "frame",
    Growth::Neutral,
    mutate,
    "Gives a function an attribute that back ends read, or makes a stack slot over-aligned, larger or variable in size",
);

/// Each has its weight, its name, its value if it is a string, and the starts of the triples that it is kept to.
const ATTRIBUTES: [(u32, &str, Option<&str>, &[&str]); 13] = [
    (5, "frame-pointer", Some("all"), &[]),
    (1, "frame-pointer", Some("non-leaf"), &[]),
    (3, "optsize", None, &[]),
    (4, "minsize", None, &[]),
    (1, "optdebug", None, &[]),
    (2, "nounwind", None, &[]),
    (4, "uwtable", None, &[]),
    (1, "noredzone", None, &[]),
    (2, "stackrealign", Some(""), &[]),
    (1, "sspstrong", None, &["x86_64", "i686", "s390x", "powerpc64", "aarch64-", "armv7", "riscv64"]),
    (2, "probe-stack", Some("inline-asm"), &["x86_64", "i686", "aarch64", "s390x", "powerpc64", "riscv64"]),
    (1, "backchain", Some(""), &["s390x"]),
    (1, "zero-call-used-regs", Some("used-gpr"), &["x86_64", "aarch64"]),
];

/// The kind of `uwtable` that compilers ask for.
const ASYNCHRONOUS: u64 = 2;

/// The name and the value of an attribute for a function with a body.
pub fn some_attribute(rng: &Rng, module: &irmut_ir::Module) -> (&'static str, Option<&'static str>) {
    let fits = |starts: &[&str]| starts.is_empty() || module.is_for(starts);
    let weights = ATTRIBUTES.iter().map(|row| if fits(row.3) { row.0.into() } else { 0 });
    let (_, name, value, _) = ATTRIBUTES[rng.weighted_index(weights).unwrap_or(0)];
    (name, value)
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    if rng.chance(50) && change_slot(mutation).is_ok() {
        return Ok(());
    }
    let (name, value) = some_attribute(rng, mutation.module());
    let is_free = |function: &irmut_ir::Function<'_>| {
        let rivals = if name == "optdebug" { &["optsize", "minsize"][..] } else { &[] };
        [name, "optnone", "optdebug", "ssp", "sspreq"]
            .iter()
            .chain(rivals)
            .all(|name| !function.attributes(Slot::Function).has(name))
    };
    let attributes = rng.pick(mutation.definitions().into_iter().filter(is_free))?.attributes(Slot::Function);
    let number = if name == "uwtable" { ASYNCHRONOUS } else { 0 };
    value.map_or_else(|| attributes.add(name, number), |value| attributes.add_text(name, value));
    Ok(())
}

/// A slot only grows, so that every access stays within it.
fn change_slot(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let is_plain = |it: &irmut_ir::Instruction<'_>| {
        it.opcode() == Opcode::Alloca && !it.is_swift_error() && it.block().has_free_end()
    };
    let slot =
        rng.pick(mutation.instructions().filter(is_plain).filter(|it| mutation.may_grow(it.function())))?;
    let (count, site) = (slot.operand(0), mutation.site_before(slot));
    let small =
        count.as_int().filter(|count| (1..64).contains(count) && slot.operand(0).ty().int_width() >= Some(8));
    match (rng.below(4), small) {
        (0, Some(number)) => slot.set_operand(0, count.ty().const_int(2 * number)),
        (1 | 2, Some(number)) => {
            let more = site.builder().binary(Opcode::And, site.live(count.ty()), count.ty().const_int(15));
            slot.set_operand(0, *site.builder().binary(Opcode::Add, *more, count.ty().const_int(number)));
        }
        _ if slot.alignment() >= 256 => return Err(NotApplicable),
        _ => slot.set_alignment((2 * slot.alignment()).max(rng.choose(&[32, 64]))),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn changes_slots_and_attributes() {
        let seen = [
            "alloca i64, i32 2",
            "alloca i64, i32 %",
            "align 64",
            "\"frame-pointer\"=\"all\"",
            "minsize",
            " uwtable ",
        ];
        assert_sweep_sees(&FRAME, &function("i32 %x", "%s = alloca i64"), 200, &seen);
    }

    #[test]
    fn refuses_a_module_with_no_definition() {
        assert_refuses(&FRAME, "declare void @g()");
    }
}
