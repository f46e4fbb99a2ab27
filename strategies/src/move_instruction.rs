//! Moves an instruction within its block, or up into a dominating one.

use irmut_ir::{Dominators, Instruction, Opcode};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

/// How many places away it may go.
const REACH: usize = 16;

pub const MOVE: Edit = Edit::new(
    "move",
    Growth::Neutral,
    mutate,
    "Moves an instruction within its block, or up into a dominating one",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let mut movable: Vec<_> =
        mutation.instructions().filter(|&instruction| is_movable(instruction)).collect();
    rng.shuffle(&mut movable);
    let moves = movable
        .into_iter()
        .take(REACH)
        .filter_map(|moved| Some((moved, rng.pick(destinations(moved)).ok()?)));
    let (moved, before) = rng.pick(moves.take(1))?;
    moved.move_before(before);
    Ok(())
}

fn is_movable(instruction: Instruction<'_>) -> bool {
    crate::code::is_pure(instruction)
        || matches!(instruction.opcode(), Opcode::Load | Opcode::Store | Opcode::GetElementPtr)
}

/// The instructions in front of which it could stand instead: behind its operands and before its users.
fn destinations(moved: Instruction<'_>) -> Vec<Instruction<'_>> {
    let block = moved.block();
    let points: Vec<_> = block.insertion_points().collect();
    let Some(at) = points.iter().position(|&point| point == moved) else { return Vec::new() };
    let needs = |other: Instruction<'_>| moved.operands().any(|operand| operand == *other);
    let mut found: Vec<_> =
        points[..at].iter().rev().copied().take(REACH).take_while(|&earlier| !needs(earlier)).collect();
    let passed = points[at + 1..]
        .windows(2)
        .take(REACH)
        .take_while(|pair| pair[0].operands().all(|operand| operand != *moved));
    found.extend(passed.map(|pair| pair[1]));
    // Only what cannot trap may come to run more often.
    if crate::code::is_pure(moved) && !moved.opcode().is_int_division() && !block.instructions().any(needs) {
        let parent = Dominators::new(block.function()).above(block).next();
        found.extend(parent.and_then(|parent| parent.insertion_points().last()).filter(|&end| !needs(end)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn stays_between_operands_and_users() {
        let made = mutants(
            &MOVE,
            &function("i8 %x", "%a = add i8 %x, 1; %b = add i8 %x, 2; %c = add i8 %a, %b"),
            20,
        );
        assert!(made.iter().all(|mutant| mutant.contains("%b = add i8 %x, 2\n  %a = add i8 %x, 1\n  %c")));
    }

    #[test]
    fn hoists_but_not_a_division() {
        let made = mutants(&MOVE, &function("i8 %x", "br label %next; next:; %a = add i8 %x, 1"), 1);
        assert!(made[0].contains("%a = add i8 %x, 1\n  br label"));
        assert_refuses(&MOVE, &function("i8 %x", "br label %next; next:; %a = udiv i8 1, %x"));
    }
}
