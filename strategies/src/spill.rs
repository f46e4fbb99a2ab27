//! Passes an operand through a stack slot of its own, as front ends do with each variable.

use irmut_ir::Opcode;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::point_after;

pub const SPILL: Edit = Edit::new(
    "spill",
    Growth::Grows,
    mutate,
    "Passes an operand through a stack slot, as front ends do with each variable",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let (user, index) = rng.pick(mutation.free_operands().filter(|&(user, index)| {
        let value = user.operand(index);
        user.opcode() != Opcode::Phi
            && !user.opcode().is_pad()
            && mutation.may_grow(user.function())
            && user.block().has_free_end()
            && !value.is_constant()
            && module.size_of(value.ty()).is_some_and(|bytes| bytes <= 64)
            && (value.ty().is_number() || value.ty() == module.pointer_type())
    }))?;
    let value = user.operand(index);
    let place = mutation.site_before(user).new_local(value.ty());
    let is_apart = |it: &irmut_ir::Instruction<'_>| {
        !it.opcode().is_terminator() && it.block() != user.block() && it.opcode() != Opcode::Alloca
    };
    let early = value.as_instruction().filter(is_apart).and_then(point_after).filter(|_| rng.chance(70));
    place.store(module.before(early.unwrap_or(user)), value);
    user.set_operand(index, *place.load(module.before(user), value.ty()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn spills_numbers_and_pointers() {
        let seen = ["alloca i8", "alloca ptr", "store i8 %x, ptr %1", "load ptr, ptr %1"];
        assert_sweep_sees(&SPILL, &function("ptr %p, i8 %x", "store i8 %x, ptr %p"), 20, &seen);
    }
}
