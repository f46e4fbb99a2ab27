//! Makes code more general or shorter in one place. An engine that tries each in turn, and keeps those after
//! which a fold still fires, is left with the fold's own pattern.

use irmut_ir::{Flags, Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Role};

use crate::Edit;
use crate::code::is_pure;

pub const GENERALIZE: Edit = Edit::new(
    "generalize",
    Growth::Shrinks,
    mutate,
    "Puts a new parameter in the place of a value or a constant, drops flags, or returns an earlier value",
);

/// A function with more would leave the oracle's inputs too thinly spread.
const MAX_PARAMETERS: usize = 6;

#[derive(Clone, Copy)]
enum Choice<'m> {
    /// An instruction without a result goes.
    Effect(Instruction<'m>),
    /// The `ret` gives this value instead.
    Result(Instruction<'m>, Value<'m>),
    /// A parameter takes the instruction's place.
    Value(Instruction<'m>),
    /// A parameter takes the place of a constant, or of one use of another parameter.
    Operand(Instruction<'m>, usize),
    Flags(Instruction<'m>),
    /// An `and` or `or` of bits becomes a `select`, which asks more of a fold.
    Logic(Instruction<'m>),
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let module = mutation.module();
    let mut functions = mutation.definitions();
    functions.retain(|&it| mutation.may_reshape(it) && mutation.may_grow(it) && it.blocks().count() == 1);
    let function = *functions.last().ok_or(irmut_mutation::NotApplicable)?;
    let all = Vec::from_iter(function.instructions().filter(|&it| !mutation.spares(it)));
    let choices = choices(&all, function.parameters().count() < MAX_PARAMETERS);
    let orphans = match mutation.pick_in_turn(choices.into_iter())? {
        Choice::Effect(effect) => {
            let operands = Vec::from_iter(effect.operands());
            module.erase(*effect);
            operands
        }
        Choice::Result(end, value) => {
            let old = Vec::from_iter(end.operands());
            module.before(end).ret(Some(value));
            module.erase(*end);
            module.retype_result(function);
            old
        }
        Choice::Value(old) => {
            old.replace_uses_with(module.add_parameter(function, old.ty()));
            vec![*old]
        }
        Choice::Operand(user, index) => {
            user.set_operand(index, module.add_parameter(function, user.operand(index).ty()));
            Vec::new()
        }
        Choice::Logic(logic) => {
            crate::hazard::short_circuit(mutation, logic, mutation.rng().below(2));
            return Ok(());
        }
        Choice::Flags(holder) => {
            holder.set_flags(Flags::empty());
            return Ok(());
        }
    };
    mutation.erase_unused(orphans);
    for spare in function.parameters().filter(|it| !it.is_used()) {
        module.remove_parameter(function, spare);
    }
    Ok(())
}

/// Those that take most away come first, so that fewer are left to try.
fn choices<'m>(all: &[Instruction<'m>], has_room: bool) -> Vec<Choice<'m>> {
    let is_effect = |it: &&Instruction<'m>| it.ty().is_void() && !it.opcode().is_terminator();
    let mut choices = Vec::from_iter(all.iter().filter(is_effect).map(|&it| Choice::Effect(it)));
    let end = all.iter().copied().find(|it| it.opcode() == Opcode::Ret);
    let is_inner = |it: &Instruction<'m>| {
        is_pure(*it)
            && it.ty().is_number()
            && it.is_used()
            && end.is_none_or(|end| end.operands().all(|old| old != **it))
    };
    let inner = Vec::from_iter(all.iter().copied().filter(is_inner));
    let has_parts = |it: &&Instruction<'m>| it.operands().any(|operand| operand.as_instruction().is_some());
    choices.extend(inner.iter().filter(has_parts).filter_map(|&it| Some(Choice::Result(end?, *it))));
    choices.extend(inner.iter().rev().filter(|_| has_room).map(|&it| Choice::Value(it)));
    choices.extend(all.iter().filter(|it| !it.flags().is_empty()).map(|&it| Choice::Flags(it)));
    let is_logic = |it: &&Instruction<'m>| {
        matches!(it.opcode(), Opcode::And | Opcode::Or) && it.ty().int_width() == Some(1)
    };
    choices.extend(all.iter().filter(is_logic).map(|&it| Choice::Logic(it)));
    for &user in all.iter().filter(|&&it| has_room && is_pure(it)) {
        let is_special = |&index: &usize| {
            let old = user.operand(index);
            let is_repeat = old.as_instruction().is_none() && user.operands().take(index).any(|it| it == old);
            (old.is_constant() || is_repeat)
                && old.ty().is_number()
                && matches!(Role::of(user, index), Role::Plain | Role::ShiftAmount | Role::Divisor)
        };
        choices.extend((0..user.input_count()).filter(is_special).map(|index| Choice::Operand(user, index)));
    }
    choices
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_each_kind_of_edit() {
        let input =
            "define i1 @f(i8 %x, ptr %p) { %a = mul nsw i8 %x, %x\n %b = add i8 %a, 7\n store i8 %a, ptr %p
            %c = icmp eq i8 %b, %x\n ret i1 %c }";
        let seen = [
            "define i1 @f(i8 %x) {",
            "ret i8 %b",
            "%b = add i8 %0, 7",
            "%a = mul i8 %x, %x",
            "add i8 %a, %0",
            "mul nsw i8 %x, %0",
        ];
        assert_sweep_sees(&GENERALIZE, input, 200, &seen);
    }

    #[test]
    fn refuses_what_is_as_general_as_can_be() {
        assert_refuses(&GENERALIZE, "define i8 @f(i8 %x, i8 %y) { %a = add i8 %x, %y\n ret i8 %a }");
    }
}
