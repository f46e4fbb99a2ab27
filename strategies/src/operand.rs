//! Replaces an operand with another value or a constant.

use irmut_mutation::{Growth, Mutation, Outcome, Role};

use crate::Edit;

pub const OPERAND: Edit =
    Edit::new("operand", Growth::Neutral, mutate, "Replaces an operand with another value or a constant");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let mut sites: Vec<_> = mutation.free_operands().collect();
    rng.shuffle(&mut sites);
    // Listing the replacements for every operand would take quadratic time.
    let replacements = sites.into_iter().take(16).filter_map(|(user, index)| {
        let (old, role) = (user.operand(index), Role::of(user, index));
        let site = mutation.site_of_operand(user, index);
        let new = if role == Role::Address {
            let had = site.place_at(old)?;
            site.existing(|value| {
                value != old
                    && site
                        .place_at(value)
                        .is_some_and(|p| p.bytes >= had.bytes && p.alignment >= had.alignment)
            })?
        } else {
            let other = site.existing(|value| value != old && value.ty() == old.ty() && role.accepts(value));
            let constant =
                (old.ty().is_number() && !old.is_constant()).then(|| mutation.constant_for(old.ty(), role));
            let constant = constant.filter(|&constant| role.accepts(constant));
            if rng.chance(75) { other.or(constant)? } else { constant.or(other)? }
        };
        Some((user, index, old, new))
    });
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
    fn refuses_a_musttail_result_and_a_lifetime_marker() {
        assert_refuses(&OPERAND, "define i8 @f() { %r = musttail call i8 @f()\n ret i8 %r }");
        assert_refuses(
            &OPERAND,
            &function("ptr %p", "%a = alloca i8; call void @llvm.lifetime.start.p0(ptr %a)"),
        );
    }
}
