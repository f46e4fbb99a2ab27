//! Gives an instruction or intrinsic call another operation of the same shape.

use irmut_ir::{Instruction, Opcode, Slot};
use irmut_mutation::{Growth, Mutation, Outcome, Role};

use crate::Edit;

pub const OPCODE: Edit = Edit::new(
    "opcode",
    Growth::Neutral,
    mutate,
    "Gives an instruction or intrinsic call another operation of the same shape",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let is_constrained = |old: Instruction<'_>| name_of(old).starts_with(CONSTRAINED);
    let old = mutation.pick_instruction(|old| {
        alternatives(old).next().is_some() && (is_constrained(old) || mutation.may_grow(old.function()))
    })?;
    let rng = mutation.rng();
    let twins = TWINS.iter().find(|twins| twins.contains(&name_of(old)) && rng.chance(PERCENT_TWINS));
    let name = rng.pick(alternatives(old).filter(|other| twins.is_none_or(|twins| twins.contains(other))))?;
    let builder = mutation.module().before(old);
    let operands: Vec<_> = old.operands().take(old.input_count()).collect();
    let new = match Opcode::from_name(name) {
        Some(Opcode::FNeg) => builder.fneg(operands[0]),
        Some(opcode) if opcode.is_cast() => builder.cast(opcode, operands[0], old.ty()),
        Some(opcode) => builder.binary(opcode, operands[0], operands[1]),
        None => builder.intrinsic(name, old.ty(), &operands),
    };
    new.set_flags(old.flags());
    if is_constrained(old) {
        new.attributes(Slot::Function).add_all(old.attributes(Slot::Function));
    }
    mutation.replace(old, *new);
    Ok(())
}

/// Operations that take the same operands and give the same type.
#[rustfmt::skip]
const FAMILIES: &[&[&str]] = &[
    &["add", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem", "llvm.smin", "llvm.smax",
      "llvm.umin", "llvm.umax", "llvm.uadd.sat", "llvm.usub.sat", "llvm.sadd.sat", "llvm.ssub.sat"],
    &["fadd", "fsub", "fmul", "fdiv", "frem", "llvm.copysign", "llvm.minnum", "llvm.maxnum", "llvm.minimum", "llvm.maximum"],
    &["fneg", "llvm.fabs", "llvm.sqrt", "llvm.floor", "llvm.ceil", "llvm.trunc", "llvm.rint", "llvm.round", "llvm.canonicalize"],
    &["llvm.exp", "llvm.exp2", "llvm.log", "llvm.log2", "llvm.sin", "llvm.cos"],
    &["llvm.experimental.constrained.fadd", "llvm.experimental.constrained.fsub", "llvm.experimental.constrained.fmul",
      "llvm.experimental.constrained.fdiv", "llvm.experimental.constrained.frem"],
    &["zext", "sext"],
    &["uitofp", "sitofp"],
    &["fptoui", "fptosi", "llvm.fptoui.sat", "llvm.fptosi.sat"],
    &["llvm.ctlz", "llvm.cttz", "llvm.abs"],
    &["llvm.ctpop", "llvm.bitreverse"],
    &["llvm.fshl", "llvm.fshr"],
    &["llvm.fma", "llvm.fmuladd"],
    &["llvm.scmp", "llvm.ucmp"],
    &["llvm.uadd.with.overflow", "llvm.sadd.with.overflow", "llvm.usub.with.overflow", "llvm.ssub.with.overflow",
      "llvm.umul.with.overflow", "llvm.smul.with.overflow"],
    &["llvm.vector.reduce.add", "llvm.vector.reduce.mul", "llvm.vector.reduce.and", "llvm.vector.reduce.or", "llvm.vector.reduce.xor",
      "llvm.vector.reduce.smin", "llvm.vector.reduce.smax", "llvm.vector.reduce.umin", "llvm.vector.reduce.umax"],
];

/// Parts of the large families that one fold tends to handle, each in a case of its own.
const TWINS: &[&[&str]] = &[
    &["add", "sub"],
    &["and", "or", "xor"],
    &["shl", "lshr", "ashr"],
    &["udiv", "sdiv", "urem", "srem"],
    &["llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"],
    &["llvm.uadd.sat", "llvm.usub.sat", "llvm.sadd.sat", "llvm.ssub.sat"],
    &["fadd", "fsub"],
    &["fmul", "fdiv"],
    &["llvm.minnum", "llvm.maxnum", "llvm.minimum", "llvm.maximum"],
];

const PERCENT_TWINS: u32 = 40;

/// A `strictfp` function takes no new code, but one of these may stand for another.
const CONSTRAINED: &str = "llvm.experimental.constrained.";

fn name_of(instruction: Instruction<'_>) -> &'static str {
    if instruction.opcode() == Opcode::Call && !instruction.is_musttail() {
        instruction.intrinsic().unwrap_or_default()
    } else {
        instruction.opcode().name()
    }
}

/// A value that is a divisor or a shift amount already is no worse as another.
fn alternatives(old: Instruction<'_>) -> impl Iterator<Item = &'static str> {
    let name = name_of(old);
    let family = FAMILIES.iter().find(|family| family.contains(&name)).copied().unwrap_or_default();
    family.iter().copied().filter(move |&other| {
        other != name
            && match Opcode::from_name(other) {
                Some(opcode) if opcode.is_int_division() => {
                    old.opcode().is_int_division() || Role::Divisor.accepts(old.operand(1))
                }
                Some(opcode) if opcode.is_shift() => {
                    old.opcode().is_shift() || Role::ShiftAmount.accepts(old.operand(1))
                }
                _ => true,
            }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn swaps_the_extensions() {
        assert_edits(&OPCODE, &function("i8 %x", "%r = zext nneg i8 %x to i16"), &["%1 = sext i8 %x to i16"]);
    }

    #[test]
    fn reaches_a_whole_family_and_keeps_flags_that_fit() {
        let others: Vec<_> = FAMILIES[0][1..].iter().copied().chain(["sub nsw i8 %x, 2"]).collect();
        assert_sweep_sees(&OPCODE, &function("i8 %x", "%r = add nsw i8 %x, 2"), 400, &others);
        assert_sweep_sees(&OPCODE, &function("half %x", "%r = fneg nsz half %x"), 200, &FAMILIES[2][1..]);
    }

    #[test]
    fn a_constrained_operation_stays_constrained() {
        let input = r#"define float @f(float %x) strictfp {
            %r = call float @llvm.experimental.constrained.fmul.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
            ret float %r }"#;
        assert_sweep_sees(
            &OPCODE,
            input,
            50,
            &["constrained.fsub.f32(float %x", "constrained.frem.f32(float %x"],
        );
    }

    #[test]
    fn a_computed_divisor_stays_one() {
        let input = function("i8 %x, i8 %y", "%d = freeze i8 %y; %r = udiv i8 %x, %d");
        assert_sweep_sees(&OPCODE, &input, 200, &["sdiv", "urem", "srem"]);
    }

    #[test]
    fn makes_no_division_by_zero() {
        let made = mutants(&OPCODE, &function("i8 %x", "%r = add i8 %x, 0"), 200);
        assert!(!made.iter().any(|mutant| mutant.contains("div") || mutant.contains("rem")));
    }

    #[test]
    fn refuses_what_has_no_relative() {
        assert_refuses(&OPCODE, &function("i8 %x", "%a = trunc i8 %x to i4; %b = freeze i8 %x"));
    }
}
