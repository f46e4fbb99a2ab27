//! Replaces an operand with another value or a constant.

use irmut_ir::{Instruction, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Role, Site};

use crate::Edit;

pub const OPERAND: Edit =
    Edit::new("operand", Growth::Neutral, mutate, "Replaces an operand with another value or a constant");

/// An operation that nothing uses is only tested once something does.
const PERCENT_REVIVING: u32 = 50;

/// Whether `value` may stand in an operand. A pointer may, unless it is known to have less memory behind it.
fn fits<'m>(site: &Site<'_, 'm>, user: Instruction<'m>, index: usize, value: Value<'m>) -> bool {
    let (old, role) = (user.operand(index), Role::of(user, index));
    let is_enough = || {
        let places = site.place_at(old).zip(site.place_at(value));
        places.is_none_or(|(had, new)| new.bytes >= had.bytes && new.alignment >= had.alignment)
    };
    value != old
        && value.ty() == old.ty()
        && if role == Role::Address { is_enough() } else { role.accepts(value) }
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let mut sites: Vec<_> = mutation.free_operands().collect();
    rng.shuffle(&mut sites);
    // Listing the replacements for every operand would take quadratic time.
    sites.truncate(16);
    let is_unused = |it: Instruction<'_>| !it.ty().is_void() && !it.is_used();
    let revives = rng.chance(PERCENT_REVIVING) && mutation.instructions().any(is_unused);
    let revivals = sites.iter().filter(|_| revives).filter_map(|&(user, index)| {
        let site = mutation.site_of_operand(user, index);
        let new =
            site.existing(|it| it.as_instruction().is_some_and(is_unused) && fits(&site, user, index, it))?;
        Some((user, index, user.operand(index), new))
    });
    let others = sites.iter().filter_map(|&(user, index)| {
        let (old, role) = (user.operand(index), Role::of(user, index));
        let site = mutation.site_of_operand(user, index);
        let other = site.existing(|value| fits(&site, user, index, value));
        let constant =
            (old.ty().is_number() && !old.is_constant()).then(|| mutation.constant_for(old.ty(), role));
        let constant = constant.filter(|&constant| role.accepts(constant));
        Some((user, index, old, if rng.chance(75) { other.or(constant)? } else { constant.or(other)? }))
    });
    let replacements = revivals.chain(others);
    let (user, index, old, new) = rng.pick(replacements.take(1))?;
    mutation.set_operand(user, index, new);
    // Some bugs need an instruction that nothing uses.
    if rng.chance(90) {
        mutation.erase_unused([old]);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn takes_only_values_that_dominate() {
        let input = "define i1 @f(i1 %x, i1 %y) {\n br i1 %x, label %a, label %b\n a:\n %late = freeze i1 true\n unreachable\n b:\n ret i1 %x }";
        let edits = [
            "br i1 %y, label %a, label %b",
            "%late = freeze i1 %x",
            "%late = freeze i1 %y",
            "ret i1 %y",
            "ret i1 true",
            "ret i1 false",
        ];
        assert_edits(&OPERAND, input, &edits);
    }

    #[test]
    fn a_pointer_gives_way_only_to_as_much_memory() {
        let body = "%big = alloca i64; %small = alloca i8; %same = alloca i64; %v = load i64, ptr %big";
        assert_sweep_sees(&OPERAND, &function("", body), 50, &["load i64, ptr %same"]);
        assert!(
            !mutants(&OPERAND, &function("", body), 50).iter().any(|mutant| mutant.contains("ptr %small"))
        );
    }

    #[test]
    fn a_pointer_of_unknown_extent_may_stand_for_any() {
        let body = "%far = getelementptr i32, ptr %p, i64 %i; store i8 0, ptr %far; store i8 1, ptr %p";
        let seen = ["store i8 1, ptr %far", "store i8 0, ptr %p"];
        assert_sweep_sees(&OPERAND, &function("ptr %p, i64 %i", body), 100, &seen);
    }

    #[test]
    fn favours_a_value_that_nothing_uses() {
        let input =
            "define i8 @f(i8 %a, i8 %b, i8 %c) { %idle = add i8 %a, %b\n %r = mul i8 %b, %c\n ret i8 %r }";
        let uses_it = |mutant: &&String| mutant.matches("%idle").count() > 1;
        assert!(mutants(&OPERAND, input, 200).iter().filter(uses_it).count() > 100);
    }

    #[test]
    fn refuses_a_musttail_result_and_a_lifetime_marker() {
        assert_refuses(&OPERAND, "define i8 @f() { %r = musttail call i8 @f()\n ret i8 %r }");
        assert_refuses(
            &OPERAND,
            &function("ptr %p", "%a = alloca i8; call void @llvm.lifetime.start.p0(ptr %a)"),
        );
    }
}
