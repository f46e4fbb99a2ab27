//! Adds an if, with or without an else, whose arms meet in a phi.

use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::{
    arm_value, block_to, condition, cut, cutting_site, end_of, is_pure, join, likely_type, variation,
};

pub const BRANCH: Edit = Edit::new(
    "branch",
    Growth::Grows,
    mutate,
    "Adds an if, with or without an else, whose arms meet in a phi",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng) = (cutting_site(mutation), mutation.rng());
    let (ty, condition) = (likely_type(&site), condition(&site));
    let skipped = rng.chance(40).then(|| arm_value(&site, ty));
    let outer = site.values();
    let gap = cut(&site);
    let then = block_to(mutation, gap.head, gap.tail);
    let otherwise = if skipped.is_some() { gap.tail } else { block_to(mutation, then, gap.tail) };
    let (yes, no) = if rng.chance(50) { (then, otherwise) } else { (otherwise, then) };
    mutation.module().at_end(gap.head).branch(condition, yes, no);

    let in_then = mutation.site_before(end_of(then));
    let first = arm_value(&in_then, ty);
    let second = skipped.map(|value| (value, gap.head)).unwrap_or_else(|| {
        let in_else = mutation.site_before(end_of(otherwise));
        // Like code in both arms is what hoisting, sinking and folds through phis look for.
        let is_outer = |value: irmut_ir::Value<'_>| value.is_constant() || outer.contains(&value);
        let alike = first
            .as_instruction()
            .filter(|&i| i.block() == then && is_pure(i) && i.operands().all(is_outer) && rng.chance(60));
        (
            alike.map_or_else(|| arm_value(&in_else, ty), |original| *variation(&in_else, original, 40)),
            otherwise,
        )
    });
    if let Some(bytes @ 1..=32) = mutation.module().size_of(ty).filter(|_| rng.chance(30)) {
        let place = mutation.site_before(end_of(gap.head)).place(bytes);
        place.store(in_then.builder(), first);
        if rng.chance(60) {
            place.store(mutation.module().before(end_of(second.1)), second.0);
        }
    }
    join(mutation, gap.tail, &[(first, then), second]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_triangles_and_diamonds_with_a_used_phi() {
        let made = mutants(&BRANCH, "define i8 @f(i8 %x) { ret i8 %x }", 200);
        assert!(made.iter().all(|mutant| mutant.contains("br i1 %") && mutant.contains(" = phi ")));
        let with_jumps = |count| made.iter().any(|mutant| mutant.matches("br label").count() == count);
        assert!(with_jumps(1) && with_jumps(2) && made.iter().any(|mutant| mutant.contains("store")));
    }

    #[test]
    fn refuses_to_cut_in_front_of_a_stack_slot() {
        for mutant in mutants(&BRANCH, &function("i8 %x", "%a = add i8 %x, 1; %slot = alloca i8"), 50) {
            assert!(mutant.find("%slot = alloca") < mutant.find("br i1"), "{mutant}");
        }
    }
}
