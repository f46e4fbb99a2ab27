//! What the strategies that add control flow share.

use std::collections::{HashMap, HashSet};

use irmut_ir::{Block, Instruction, Opcode, Type, Value};
use irmut_mutation::{Mutation, Role, Site};

use crate::recipe::computed;

/// A block cut in two. `head` has no terminator until the caller gives it one.
pub struct Gap<'m> {
    pub head: Block<'m>,
    pub tail: Block<'m>,
}

/// A stack slot would become dynamic in any other block.
pub fn is_fixed_in_entry(instruction: Instruction<'_>) -> bool {
    instruction.opcode() == Opcode::Alloca || instruction.intrinsic() == Some("llvm.localescape")
}

/// A site where a block may be cut, behind all that [must stay](is_fixed_in_entry).
pub fn cutting_site<'a, 'm>(mutation: &'a Mutation<'m>) -> Site<'a, 'm> {
    let point = mutation.site().point();
    let last_fixed =
        std::iter::successors(Some(point), |i| i.next()).filter(|&i| is_fixed_in_entry(i)).last();
    mutation.site_before(last_fixed.and_then(Instruction::next).unwrap_or(point))
}

/// Cuts the block at `site`. Take from the site first what the new branch needs.
pub fn cut<'m>(site: &Site<'_, 'm>) -> Gap<'m> {
    let head = site.point().block();
    let tail = site.point().split_block();
    site.module().erase(*end_of(head));
    Gap { head, tail }
}

pub fn end_of(block: Block<'_>) -> Instruction<'_> {
    block.terminator().expect("the block is complete")
}

/// A new block behind `after` that only jumps to `to`.
pub fn block_to<'m>(mutation: &Mutation<'m>, after: Block<'m>, to: Block<'m>) -> Block<'m> {
    let block = after.function().add_block(Some(after));
    mutation.module().at_end(block).jump(to);
    block
}

/// A scalar `i1` to branch on, mostly a comparison of a value that is there.
pub fn condition<'m>(site: &Site<'_, 'm>) -> Value<'m> {
    let (rng, boolean) = (site.rng(), site.module().int_type(1));
    match site.existing(|value| value.ty().is_number() && !value.ty().is_vector() && value.ty() != boolean) {
        Some(value) if rng.chance(75) => {
            let predicate = site.mutation().predicate_for(value.ty());
            *site.builder().compare(predicate, value, site.operand(value.ty(), Role::Plain))
        }
        _ => site.live(boolean),
    }
}

/// The type of some number that is there, or else any.
pub fn likely_type<'m>(site: &Site<'_, 'm>) -> Type<'m> {
    let existing = site.existing(|value| value.ty().is_number()).filter(|_| site.rng().chance(85));
    existing.map_or_else(|| site.mutation().number_type(), Value::ty)
}

/// What one arm of a branch gives to a phi.
pub fn arm_value<'m>(site: &Site<'_, 'm>, ty: Type<'m>) -> Value<'m> {
    if site.rng().chance(50) { computed(site, ty) } else { site.operand(ty, Role::Plain) }
}

/// Joins `arms` with a phi at the start of `tail`, and uses it.
pub fn join<'m>(mutation: &Mutation<'m>, tail: Block<'m>, arms: &[(Value<'m>, Block<'m>)]) {
    let site = mutation.site_before(tail.insertion_points().next().expect("the block has room"));
    let phi = site.builder().phi(arms[0].0.ty());
    arms.iter().for_each(|&(value, from)| phi.add_incoming(value, from));
    site.offer(*phi);
    site.sink(*phi);
}

/// A copy of `original`, built at `site` on the values there, or with its own operands by chance.
pub fn variation<'m>(
    site: &Site<'_, 'm>,
    original: Instruction<'m>,
    percent_changed: u32,
) -> Instruction<'m> {
    let operands: Vec<_> = (0..original.operand_count())
        .map(|index| {
            let (old, role) = (original.operand(index), Role::of(original, index));
            let is_free =
                old.ty().is_number() && !matches!(role, Role::Fixed | Role::Assumption | Role::Extent);
            match is_free && site.rng().chance(percent_changed) {
                true if old.is_constant() => site.mutation().constant_for(old.ty(), role),
                true => site.live_except(old.ty(), &[old, *original]),
                false => old,
            }
        })
        .collect();
    let copy = site.builder().copy(original);
    operands.into_iter().enumerate().for_each(|(index, operand)| copy.set_operand(index, operand));
    copy
}

/// Computes a number from its operands alone, so that it can be copied or moved.
pub fn is_pure(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    let opcode = instruction.opcode();
    let is_plain_call = || {
        instruction
            .intrinsic()
            .is_some_and(|name| !name.starts_with("llvm.experimental.") && !name.starts_with("llvm.callbr"))
            && !instruction.has_side_effects()
            && !instruction.is_musttail()
            && instruction.operand_count() == instruction.argument_count() + 1
            && (0..instruction.argument_count()).all(|index| instruction.operand(index).ty().is_number())
    };
    instruction.ty().is_number()
        && match opcode {
            ICmp | FCmp | Select | FNeg | Freeze | ExtractElement | InsertElement | ShuffleVector
            | ExtractValue => true,
            Call => is_plain_call(),
            _ => opcode.is_binary() || opcode.is_cast() && instruction.block().has_free_end(),
        }
}

/// Where new code can use `instruction`: the first insertion point behind it in its block.
pub fn point_after(instruction: Instruction<'_>) -> Option<Instruction<'_>> {
    let block = instruction.block();
    match instruction.opcode() {
        Opcode::Phi => block.insertion_points().next(),
        _ => instruction
            .next()
            .filter(|&next| block.has_free_end() || block.insertion_points().any(|point| point == next)),
    }
}

/// For each block that one of `blocks` leads to, where each edge into it comes from.
pub fn predecessors<'m>(blocks: impl IntoIterator<Item = Block<'m>>) -> HashMap<Block<'m>, Vec<Block<'m>>> {
    let mut edges: HashMap<_, Vec<_>> = HashMap::new();
    for from in blocks {
        from.successors().into_iter().for_each(|to| edges.entry(to).or_default().push(from));
    }
    edges
}

/// The blocks that `from` leads to without going on from `barrier`.
pub fn reachable<'m>(from: Block<'m>, barrier: Option<Block<'m>>) -> HashSet<Block<'m>> {
    let (mut seen, mut pending) = (HashSet::from([from]), vec![from]);
    while let Some(block) = pending.pop() {
        if Some(block) != barrier {
            pending.extend(block.successors().into_iter().filter(|&next| seen.insert(next)));
        }
    }
    seen
}

/// Takes one edge out of the phis of `to`, and notes their values.
pub fn forget_edge<'m>(from: Block<'m>, to: Block<'m>, orphans: &mut Vec<Value<'m>>) {
    for phi in to.phis() {
        if let Some(index) = (0..phi.operand_count()).find(|&index| phi.incoming_block(index) == from) {
            orphans.push(phi.operand(index));
            phi.remove_incoming(index);
        }
    }
}
