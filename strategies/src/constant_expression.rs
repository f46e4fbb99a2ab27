//! Makes constants out of the addresses of globals. A fold that takes any constant for a number may loop or crash on one.

use irmut_ir::{Flags, Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Role};

use crate::Edit;

pub const CONSTANT_EXPRESSION: Edit = Edit::new(
    "constant-expression",
    Growth::Neutral,
    mutate,
    "Makes a getelementptr on a global a constant, or puts the address of a global in the place of an integer",
);

const PERCENT_OFFSETS: u32 = 60;

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let is_constant = |it: &Instruction<'_>| {
        it.opcode() == Opcode::GetElementPtr
            && it.is_used()
            && !it.ty().is_vector()
            && it.operands().all(Value::is_constant)
    };
    if let Ok(gep) = rng.pick(mutation.instructions().filter(is_constant))
        && rng.chance(PERCENT_OFFSETS)
    {
        let (indices, is_in_bounds) =
            (Vec::from_iter(gep.operands().skip(1)), gep.flags().contains(Flags::INBOUNDS));
        mutation.replace(gep, gep.element_type().const_gep(gep.operand(0), &indices, is_in_bounds));
        return Ok(());
    }
    let (user, index) = rng.pick(mutation.free_operands().filter(|&(user, index)| {
        let (old, role) = (user.operand(index), Role::of(user, index));
        let is_word = matches!(old.ty().int_width(), Some(8 | 16 | 32 | 64)) && !old.ty().is_vector();
        is_word && old.as_instruction().is_none() && matches!(role, Role::Plain | Role::ShiftAmount)
    }))?;
    let global = module.add_global("at", module.int_type(rng.choose(&[8, 32])).zero());
    mutation.set_operand(user, index, user.operand(index).ty().const_address(*global));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_both_kinds() {
        let body = "%p = getelementptr inbounds i8, ptr @g, i64 4; %v = load i32, ptr %p; %r = shl i32 %v, 2";
        let input = format!("@g = global [2 x i32] zeroinitializer\n{}", function("", body));
        let seen = [
            "load i32, ptr getelementptr inbounds (i8, ptr @g, i64 4)",
            "shl i32 %v, ptrtoint (ptr @at to i32)",
        ];
        assert_sweep_sees(&CONSTANT_EXPRESSION, &input, 50, &seen);
    }

    #[test]
    fn refuses_floats() {
        assert_refuses(&CONSTANT_EXPRESSION, &function("half %x", "%r = fadd half %x, 1.0"));
    }
}
