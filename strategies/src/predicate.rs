//! Gives a comparison another predicate, most often a neighbouring one.

use irmut_ir::Predicate;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const PREDICATE: Edit = Edit::new(
    "predicate",
    Growth::Neutral,
    mutate,
    "Gives a comparison another predicate, most often a neighbouring one",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let (comparison, old) = rng.pick(mutation.targets().filter_map(|i| Some((i, i.predicate()?))))?;
    let neighbours = [old.inverse(), old.swapped(), old.other_strictness()];
    let choices: &[Predicate] = match old.is_float() {
        _ if rng.chance(40) => &neighbours,
        true => &Predicate::FLOAT,
        false => &Predicate::INT,
    };
    comparison.set_predicate(rng.pick(choices.iter().copied().filter(|&new| new != old))?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn reaches_every_other_predicate() {
        let edits = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "sle"]
            .map(|p| format!("%r = icmp {p} i8 %x, 1"));
        assert_edits(
            &PREDICATE,
            &function("i8 %x", "%r = icmp slt i8 %x, 1"),
            &edits.each_ref().map(String::as_str),
        );
        let others = [
            "false", "oeq", "ogt", "oge", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
            "une", "true",
        ];
        let edits = others.map(|p| format!("%r = fcmp nsz {p} half %x, %x"));
        assert_edits(
            &PREDICATE,
            &function("half %x", "%r = fcmp nsz olt half %x, %x"),
            &edits.each_ref().map(String::as_str),
        );
    }

    #[test]
    fn prefers_neighbours() {
        let made = mutants(&PREDICATE, &function("i8 %x", "%r = icmp slt i8 %x, 1"), 600);
        let count = |predicate: &str| made.iter().filter(|mutant| mutant.contains(predicate)).count();
        assert!(
            [" sge ", " sgt ", " sle "].into_iter().all(|neighbour| count(neighbour) > 2 * count(" ugt "))
        );
    }

    #[test]
    fn refuses_without_a_comparison() {
        assert_refuses(&PREDICATE, &function("i8 %x", "%r = add i8 %x, 1"));
    }
}
