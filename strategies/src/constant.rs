//! Changes a constant, or one lane of it.

use irmut_ir::{Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Role};

use crate::Edit;

pub const CONSTANT: Edit =
    Edit::new("constant", Growth::Neutral, mutate, "Changes a constant, or one lane of it");

const PERCENT_SIBLINGS: u32 = 15;
/// A vector or aggregate is mostly built on nothing.
const PERCENT_BLANK_BASES: u32 = 20;

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let sites = mutation.targets().flat_map(|user| (0..user.operand_count()).map(move |index| (user, index)));
    let (user, index, role) = mutation
        .rng()
        .pick(sites.filter_map(|(user, index)| Some((user, index, role_of_constant(user, index)?))))?;
    let old = user.operand(index);
    let candidates = std::iter::repeat_with(|| candidate(mutation, user, old, role)).take(32);
    let fits = |new: &Value<'_>| *new != old && (role != Role::Divisor || role.accepts(*new));
    mutation.set_operand(user, index, mutation.rng().pick(candidates.filter(fits).take(1))?);
    Ok(())
}

fn role_of_constant(user: Instruction<'_>, index: usize) -> Option<Role> {
    let old = user.operand(index);
    if !old.is_constant() || !(old.ty().is_number() || old.ty().is_aggregate()) {
        return None;
    }
    match (Role::of(user, index), user.intrinsic()) {
        // An intrinsic's flag may be on or off.
        (Role::Fixed, Some(_)) if old.ty().int_width() == Some(1) => Some(Role::Plain),
        (Role::Fixed | Role::Assumption, _) => None,
        (role, _) => Some(role),
    }
}

fn candidate<'m>(mutation: &Mutation<'m>, user: Instruction<'m>, old: Value<'m>, role: Role) -> Value<'m> {
    let (rng, ty) = (mutation.rng(), old.ty());
    // Many folds and constant folders have a case of their own for equal operands.
    if rng.chance(PERCENT_SIBLINGS)
        && let Ok(sibling) = rng.pick(user.operands().filter(|it| it.is_constant() && it.ty() == ty))
        && role.accepts(sibling)
    {
        return sibling;
    }
    let is_base =
        matches!(user.opcode(), Opcode::InsertElement | Opcode::InsertValue | Opcode::ShuffleVector);
    if is_base && role == Role::Plain && ty.member_count() > 0 && rng.chance(PERCENT_BLANK_BASES) {
        return rng.choose(&[ty.poison(), ty.undef()]);
    }
    // Out of range these give only poison, and a pass that trusts them goes wrong or crashes.
    let percent_wild = match role {
        Role::Lane(_) => 20,
        Role::ShiftAmount => 3,
        _ => 0,
    };
    let role = if rng.chance(percent_wild) { Role::Plain } else { role };
    let members = (ty.member_count() <= 64)
        .then(|| (0..ty.member_count()).map(|index| old.member(index)).collect::<Option<Vec<_>>>());
    if let Some(mut members) = members.flatten().filter(|members| !members.is_empty() && rng.chance(40)) {
        let index = rng.below(members.len());
        let member = members[index].ty();
        members[index] = if role == Role::Plain && ty.is_vector() && rng.chance(25) {
            member.poison()
        } else {
            mutation.constant_for(member, role)
        };
        return ty.const_aggregate(&members);
    }
    let nudged = old.splat_value().and_then(Value::as_int).filter(|_| rng.chance(30)).map(|n| {
        ty.const_int(rng.choose(&[
            n.wrapping_add(1),
            n.wrapping_sub(1),
            n.wrapping_neg(),
            !n,
            n << 1,
            n >> 1,
        ]))
    });
    nudged.filter(|&new| role.accepts(new)).unwrap_or_else(|| mutation.constant_for(ty, role))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn a_shift_amount_or_a_lane_is_now_and_then_far_out_of_range() {
        let body = "%a = shl i32 %x, 1; %b = extractelement <4 x i8> %v, i32 0";
        let seen = ["%x, 31", "%x, -1", "%v, i32 3", "%v, i32 4", "%v, i32 2147483647"];
        assert_sweep_sees(&CONSTANT, &function("i32 %x, <4 x i8> %v", body), 3000, &seen);
    }

    #[test]
    fn a_divisor_is_never_zero() {
        assert_edits(
            &CONSTANT,
            &function("i2 %x", "%r = udiv i2 %x, 1"),
            &["%r = udiv i2 %x, -1", "%r = udiv i2 %x, -2"],
        );
    }

    #[test]
    fn reaches_boundaries_relatives_floats_and_lanes() {
        let body = "%a = add i32 %x, 1000; %b = fadd float %f, 1.0; %c = and <2 x i8> %v, <i8 3, i8 5>";
        let seen = [
            ", -2147483648",
            ", 2147483647",
            ", 1001",
            ", -1000",
            ", 255",
            "-0.000000e+00",
            "0x7FF0000000000000",
            "0x7FF8000000000000",
            "<i8 3, i8 poison>",
            "splat",
        ];
        assert_sweep_sees(&CONSTANT, &function("i32 %x, float %f, <2 x i8> %v", body), 3000, &seen);
    }

    #[test]
    fn makes_operands_equal_flips_flags_and_builds_on_nothing() {
        let body = "%a = fsub double 1234.5, 6.0; %b = insertelement <2 x i8> zeroinitializer, i8 %x, i32 0;
            %c = call i32 @llvm.experimental.cttz.elts.i32.v2i1(<2 x i1> %m, i1 true)";
        let seen = ["1.234500e+03, 1.234500e+03", "<2 x i8> undef", "<2 x i8> poison", "%m, i1 false"];
        assert_sweep_sees(&CONSTANT, &function("i8 %x, <2 x i1> %m", body), 1000, &seen);
    }

    #[test]
    fn refuses_struct_indices_immediates_and_assumptions() {
        let body = "%a = getelementptr { i8, i8 }, ptr %p, i64 %n, i32 1; %b = call i64 @llvm.smul.fix.i64(i64 %n, i64 %n, i32 4);
            call void @llvm.assume(i1 true); store ptr null, ptr %p";
        assert_refuses(&CONSTANT, &function("ptr %p, i64 %n", body));
    }
}
