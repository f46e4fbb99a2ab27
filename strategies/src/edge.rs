//! Redirects or adds any edge of the control flow, and then restores SSA form.

use irmut_ir::{Block, Dominators, Function, Instruction, Opcode, Predicate, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::{block_to, condition, end_of, forget_edge, reachable};
use crate::variable::Variable;

pub const EDGE: Edit = Edit::new(
    "edge",
    Growth::Neutral,
    mutate,
    "Redirects or adds any edge, so that cycles are irreducible, exits shared or blocks unreachable",
);

/// The repair asks about dominance for each operand, so it takes the square of a function's size.
const MAX_BLOCKS: usize = 128;

fn is_plain(function: Function<'_>) -> bool {
    let is_plain = |(position, block): (usize, Block<'_>)| {
        let is_movable = |it: Instruction<'_>| {
            (it.ty().is_void() || it.ty().is_sized())
                && (it.opcode() != Opcode::Alloca || position == 0)
                && !it.intrinsic().is_some_and(|name| {
                    name.starts_with("llvm.experimental.") || name.starts_with("llvm.coro.")
                })
        };
        position < MAX_BLOCKS
            && matches!(
                end_of(block).opcode(),
                Opcode::Br | Opcode::Switch | Opcode::Ret | Opcode::Unreachable
            )
            && block.has_free_end()
            && block.instructions().all(is_movable)
    };
    function.blocks().enumerate().all(is_plain)
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let function =
        rng.pick(mutation.definitions().into_iter().filter(|&it| mutation.may_grow(it) && is_plain(it)))?;
    let targets = Vec::from_iter(function.blocks().skip(1));
    let to = *rng.pick(&targets)?;
    let end = rng.pick(function.blocks().map(end_of).filter(|end| !end.successors().is_empty()))?;
    let (from, successors) = (end.block(), end.successors());
    let (way, closes_cycle) = (rng.below(successors.len()), reachable(to, None).contains(&from));
    match rng.between(0, 19) {
        // A cycle that nothing leads out of would never end.
        ..7 if successors[way] != to && (successors.len() > 1 || !closes_cycle) => {
            arrive(mutation, from, to);
            end.set_successor(way, to);
            forget_edge(from, successors[way], &mut Vec::new());
        }
        7..9 if end.opcode() == Opcode::Br && successors.len() > 1 && !end.operand(0).is_constant() => {
            let old = end.operand(0);
            end.set_operand(0, old.ty().const_int(rng.below(2) as i128));
            mutation.erase_unused([old]);
        }
        9 | 10 => {
            let orphan = block_to(mutation, from, to);
            arrive(mutation, orphan, to);
        }
        11..14 => to_switch(mutation, end, &targets),
        14 => _ = end.split_block(),
        _ => {
            if successors.len() > 1 || end.opcode() != Opcode::Br {
                end.split_block();
            }
            let (jump, test) = (end_of(from), guard(mutation, end_of(from), closes_cycle));
            arrive(mutation, from, to);
            module.before(jump).branch(test, to, jump.successors()[0]);
            module.erase(*jump);
        }
    }
    restore_ssa(mutation, function);
    Ok(())
}

/// The condition of a new edge. One that closes a cycle is taken only so often.
fn guard<'m>(mutation: &Mutation<'m>, end: Instruction<'m>, closes_cycle: bool) -> Value<'m> {
    let (rng, module, site) = (mutation.rng(), mutation.module(), mutation.site_before(end));
    match rng.below(10) {
        ..2 => module.int_type(1).zero(),
        ..7 if closes_cycle => {
            let int = module.int_type(rng.choose(&[8, 32, 64]));
            let laps = Variable::new(module, end.function(), int.zero());
            let next = *site.builder().binary(Opcode::Add, laps.get(end), int.const_int(1));
            laps.set(end, next);
            *site.builder().compare(
                rng.choose(&[Predicate::Ult, Predicate::Slt, Predicate::Eq]),
                next,
                int.const_int(rng.between(2, 4).into()),
            )
        }
        _ => condition(&site),
    }
}

/// Gives a branch or a switch further cases.
fn to_switch<'m>(mutation: &Mutation<'m>, end: Instruction<'m>, targets: &[Block<'m>]) {
    let (rng, module, site, from) =
        (mutation.rng(), mutation.module(), mutation.site_before(end), end.block());
    let (mut switch, successors) = (end, end.successors());
    if end.opcode() == Opcode::Br {
        let int = module.int_type(rng.choose(&[8, 32]));
        let selector = if successors.len() > 1 {
            *site.builder().cast(Opcode::ZExt, end.operand(0), int)
        } else {
            site.live(int)
        };
        switch = site.builder().switch(selector, successors[0]);
        successors.get(1).inspect(|&&otherwise| switch.add_case(int.zero(), otherwise));
        module.erase(*end);
    }
    let ty = switch.operand(0).ty();
    let free = (1..32)
        .map(|number| ty.const_int(number))
        .filter(|&it| switch.cases().iter().all(|case| case.0 != it));
    let mut values = Vec::from_iter(free.take(rng.between(1, 2) as usize));
    values.dedup();
    for value in values {
        let to = if rng.chance(50) { rng.choose(&successors) } else { rng.choose(targets) };
        arrive(mutation, from, to);
        switch.add_case(value, to);
    }
    if switch == end && switch.successors().len() == successors.len() {
        switch.split_block();
    }
}

/// Gives the phis of `to` a value for one more edge from `from`.
fn arrive<'m>(mutation: &Mutation<'m>, from: Block<'m>, to: Block<'m>) {
    let rng = mutation.rng();
    for phi in Vec::from_iter(to.phis()) {
        let same = (0..phi.operand_count()).find(|&index| phi.incoming_block(index) == from);
        let value = same.map(|index| phi.operand(index)).unwrap_or_else(|| match rng.pick(phi.operands()) {
            Ok(other) if rng.chance(75) || !phi.ty().is_number() => other,
            _ if rng.chance(40) => *phi,
            _ => mutation.constant(phi.ty()),
        });
        phi.add_incoming(value, from);
    }
}

/// Each value that no longer dominates a use becomes a variable, which starts as a constant.
fn restore_ssa<'m>(mutation: &Mutation<'m>, function: Function<'m>) {
    let (module, dominators) = (mutation.module(), Dominators::new(function));
    for phi in Vec::from_iter(function.blocks().flat_map(Block::phis).filter(|phi| phi.operand_count() == 0))
    {
        mutation.replace(phi, phi.ty().zero());
    }
    let mut variables = Vec::<(Instruction<'m>, Variable<'m>)>::new();
    for user in Vec::from_iter(function.instructions()) {
        for index in 0..user.operand_count() {
            let Some(value) = user.operand(index).as_instruction() else { continue };
            let place = if user.opcode() == Opcode::Phi { end_of(user.incoming_block(index)) } else { user };
            let (home, block) = (value.block(), place.block());
            let is_above = || dominators.above(block).any(|above| above == home);
            // Code that was unreachable may use what comes after it.
            let is_earlier =
                || std::iter::successors(place.previous(), |it| it.previous()).any(|it| it == value);
            if !dominators.is_reachable(block) || if home == block { is_earlier() } else { is_above() } {
                continue;
            }
            let known = variables.iter().find(|known| known.0 == value).map(|known| known.1);
            let variable = known.unwrap_or_else(|| {
                let like = function.parameters().find(|it| it.ty() == value.ty() && !it.is_swift_error());
                let variable = Variable::new(module, function, like.unwrap_or(value.ty().zero()));
                variables.push((value, variable));
                variable
            });
            mutation.set_operand(user, index, variable.get(place));
        }
    }
    for (value, variable) in variables {
        let after = if value.opcode() == Opcode::Phi {
            value.block().insertion_points().next()
        } else {
            value.next()
        };
        after.into_iter().for_each(|after| variable.set(after, *value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    const LOOP: &str = "define i8 @f(i8 %x, i1 %c) {\n a:\n br label %b\n b:\n %i = phi i8 [ 0, %a ], [ %n, %d ]\n %y = mul i8 %i, %x
        br label %d\n d:\n %n = add i8 %y, 1\n br i1 %c, label %b, label %e\n e:\n ret i8 %n }";

    #[test]
    fn makes_each_kind_of_edge() {
        let into_the_loop = "br i1 %c, label %d, label %b";
        let seen =
            [into_the_loop, "switch i32", "br i1 false", "No predecessors", "br i1 %c, label %d, label %e"];
        assert_sweep_sees(&EDGE, LOOP, 2000, &seen);
    }

    #[test]
    fn any_chain_of_edits_leaves_ssa_form() {
        for seed in 0..60 {
            let mut module = irmut_ir::Module::parse(LOOP).unwrap();
            for step in 0..12 {
                let _ = mutate(&Mutation::new(&module, 100 * seed + step));
                module.settle();
                assert_eq!(module.verify(), Ok(()), "{}", module.to_text());
            }
        }
    }
}
