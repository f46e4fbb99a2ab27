//! Makes a branch or switch always go one way, and removes the blocks that this cuts off.

use irmut_ir::{Block, Instruction, Opcode};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::{end_of, forget_edge, reachable};

pub const FOLD_BRANCH: Edit = Edit::new(
    "fold-branch",
    Growth::Shrinks,
    mutate,
    "Makes a branch or switch always go one way, and removes the blocks that this cuts off",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (module, rng) = (mutation.module(), mutation.rng());
    let is_plain = |block: Block<'_>| {
        matches!(end_of(block).opcode(), Opcode::Br | Opcode::Switch | Opcode::Ret | Opcode::Unreachable)
            && block.users().iter().all(|user| user.as_instruction().is_some())
            && !block
                .instructions()
                .any(|i| i.intrinsic().is_some_and(|name| name.starts_with("llvm.experimental.")))
    };
    let functions = mutation.definitions().into_iter().filter(|function| function.blocks().all(is_plain));
    let branch = rng.pick(
        functions.flat_map(|function| function.blocks()).map(end_of).filter(|end| end.successors().len() > 1),
    )?;
    let (block, function, successors) = (branch.block(), branch.function(), branch.successors());

    // A way out of a loop must be the one that stays.
    let escapes = |&to: &Block<'_>| {
        reachable(to, Some(block)).into_iter().any(|end| end != block && end.successors().is_empty())
    };
    let start = rng.below(successors.len());
    let kept = successors
        .iter()
        .cycle()
        .skip(start)
        .take(successors.len().min(8))
        .copied()
        .find(escapes)
        .unwrap_or(successors[start]);
    let mut dropped = successors;
    dropped.swap_remove(dropped.iter().position(|&to| to == kept).unwrap_or(0));
    let mut orphans = vec![branch.operand(0)];
    module.before(branch).jump(kept);
    module.erase(*branch);
    dropped.into_iter().for_each(|to| forget_edge(block, to, &mut orphans));

    let alive = reachable(function.blocks().next().unwrap_or(block), None);
    let dead: Vec<_> = function.blocks().filter(|block| !alive.contains(block)).collect();
    for &block in &dead {
        block.successors().into_iter().for_each(|to| forget_edge(block, to, &mut orphans));
        orphans.extend(
            block
                .instructions()
                .flat_map(|instruction| instruction.operands())
                .filter(|value| value.as_instruction().is_some()),
        );
    }
    for instruction in dead.iter().flat_map(|block| block.instructions()).collect::<Vec<_>>() {
        module.erase(*instruction);
    }
    dead.into_iter().for_each(|block| module.erase(*block));
    merge_chains(mutation, function.blocks().collect());
    mutation.erase_unused(orphans);
    Ok(())
}

/// Joins each block to its only predecessor where that only jumps to it, so that no empty shells pile up.
fn merge_chains<'m>(mutation: &Mutation<'m>, blocks: Vec<Block<'m>>) {
    for block in blocks.into_iter().filter(|block| block.is_used() && !block.has_several_uses()) {
        let is_jump = |jump: &Instruction<'m>| {
            jump.opcode() == Opcode::Br && jump.operand_count() == 1 && jump.block() != block
        };
        let Some(jump) = block.users()[0].as_instruction().filter(is_jump) else { continue };
        for phi in block.phis().collect::<Vec<_>>() {
            mutation.replace(phi, phi.operand(0));
        }
        for phi in block.successors().into_iter().flat_map(Block::phis) {
            let from_here = (0..phi.operand_count()).filter(|&index| phi.incoming_block(index) == block);
            from_here.for_each(|index| phi.set_incoming_block(index, jump.block()));
        }
        block
            .instructions()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|instruction| instruction.move_before(jump));
        mutation.module().erase(*jump);
        mutation.module().erase(*block);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn leaves_either_arm_as_straight_code() {
        let input = "define i8 @f(i8 %x) {\n a:\n %c = icmp eq i8 %x, 0\n br i1 %c, label %b, label %d\n b:\n %y = add i8 %x, 1\n br label %d
            d:\n %r = phi i8 [ %x, %a ], [ %y, %b ]\n ret i8 %r }";
        let made: std::collections::BTreeSet<_> = mutants(&FOLD_BRANCH, input, 20).into_iter().collect();
        let bodies = ["  ret i8 %x\n", "  %y = add i8 %x, 1\n  ret i8 %y\n"];
        assert_eq!(made, bodies.map(|body| format!("define i8 @f(i8 %x) {{\na:\n{body}}}\n")).into());
    }

    #[test]
    fn leaves_a_loop_rather_than_make_it_endless() {
        let input = function("i1 %c", "br label %again; again:; br i1 %c, label %again, label %done; done:");
        assert!(mutants(&FOLD_BRANCH, &input, 20).iter().all(|mutant| !mutant.contains("br ")));
    }

    #[test]
    fn refuses_a_plain_jump() {
        assert_refuses(&FOLD_BRANCH, &function("", "br label %next; next:"));
    }
}
