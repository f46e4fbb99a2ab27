//! Computes a value twice, once with a promise that the other lacks. A pass that merges the two must drop it.

use irmut_ir::{Instruction, Opcode};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::code::{block_to, cut, end_of, is_pure};
use crate::{Edit, hazard, metadata};

pub const REPEAT: Edit = Edit::new(
    "repeat",
    Growth::Grows,
    mutate,
    "Computes a value again with a flag, attribute or metadata more, in front of it or in the other arm of a branch",
);

fn can_promise(it: Instruction<'_>) -> bool {
    match it.opcode() {
        Opcode::Load => it.ty().is_number() || it.ty().is_pointer(),
        Opcode::Call => is_pure(it),
        opcode => (is_pure(it) || opcode == Opcode::GetElementPtr) && !hazard::telling(it).is_empty(),
    }
}

fn can_be_cut_off(it: Instruction<'_>) -> bool {
    it.block().has_free_end()
        && std::iter::successors(it.next(), |it| it.next())
            .all(|later| !crate::code::is_fixed_in_entry(later))
}

fn mutate<'m>(mutation: &Mutation<'m>) -> Outcome {
    let fits =
        |it: Instruction<'m>| can_promise(it) && mutation.may_grow(it.function()) && can_be_cut_off(it);
    // Flags are far commoner than calls and loads, and passes have long learnt to drop them.
    let wanted = mutation.rng().choose(&[Opcode::Call, Opcode::Call, Opcode::Load, Opcode::Add]);
    let plain = mutation
        .pick_instruction(|it| it.opcode() == wanted && fits(it))
        .or_else(|_| mutation.pick_instruction(fits))?;
    let (rng, module, ty, site) =
        (mutation.rng(), mutation.module(), plain.ty(), mutation.site_before(plain));
    // A test of its own keeps the promise from being seen on every input.
    let test = site.input(module.int_type(1));
    if rng.chance(40) {
        let keen = keen_copy(mutation, plain, plain);
        let seen = site.builder().select(test, *keen, ty.zero());
        site.store_away(*seen);
        return Ok(());
    }
    let gap = cut(&site);
    let arm = block_to(mutation, gap.head, gap.tail);
    let keen = keen_copy(mutation, plain, end_of(arm));
    let (phi, is_a_diamond) = (module.before(plain).phi(ty), rng.chance(60));
    let other = if is_a_diamond { block_to(mutation, arm, gap.tail) } else { gap.tail };
    let (yes, no) = if rng.chance(50) { (arm, other) } else { (other, arm) };
    module.at_end(gap.head).branch(test, yes, no);
    if is_a_diamond {
        plain.replace_uses_with(*phi);
        plain.move_before(end_of(other));
        phi.add_incoming(*plain, other);
    } else {
        phi.add_incoming(ty.zero(), gap.head);
        mutation.site_before(plain).store_away(*phi);
    }
    phi.add_incoming(*keen, arm);
    Ok(())
}

/// A copy of `plain` in front of `point`, which promises more than `plain` does.
fn keen_copy<'m>(mutation: &Mutation<'m>, plain: Instruction<'m>, point: Instruction<'m>) -> Instruction<'m> {
    let (rng, keen) = (mutation.rng(), mutation.module().before(point).copy(plain));
    let flag = rng.pick(hazard::telling(plain).iter()).ok();
    match (plain.opcode(), flag) {
        (Opcode::Load, _) => metadata::toggle_one(mutation, keen),
        (Opcode::Call, flag) if flag.is_none() || rng.chance(50) => hazard::promise_something(mutation, keen),
        (_, flag) => flag.into_iter().for_each(|flag| {
            keen.set_flags(keen.flags() | flag);
            plain.flags().contains(flag).then(|| crate::flags::flip(plain, flag));
        }),
    }
    keen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn each_kind_of_promise_comes_in_each_place() {
        let input = "define i8 @f(ptr %p) { %v = load i8, ptr %p\n %n = call i8 @llvm.ctpop.i8(i8 %v)
            %r = add nsw i8 %n, %v\n ret i8 %r }";
        let seen = [
            "!range",
            "call range(i8 1, 0) i8",
            "add nuw nsw i8 %n, %v",
            "%r = add i8 %n, %v",
            "select i1",
            "phi i8 [ %r,",
            "phi i8 [ 0,",
        ];
        assert_sweep_sees(&REPEAT, input, 400, &seen);
    }

    #[test]
    fn refuses_what_can_promise_nothing() {
        assert_refuses(&REPEAT, &function("i8 %x", "%a = xor i8 %x, 1"));
    }
}
