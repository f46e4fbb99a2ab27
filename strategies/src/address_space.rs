//! Sends an access through another address space.

use irmut_ir::{Instruction, Opcode};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const ADDRESS_SPACE: Edit = Edit::new(
    "address-space",
    Growth::Grows,
    mutate,
    "Makes a load or store go through a pointer in another address space",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let space = rng.pick([1, 2].into_iter().filter(|&space| module.has_plain_pointers_in(space)))?;
    let pointer_of = |access: Instruction<'_>| usize::from(access.opcode() == Opcode::Store);
    let access = mutation.pick_instruction(|access| {
        matches!(access.opcode(), Opcode::Load | Opcode::Store)
            && access.ordering() == irmut_ir::Ordering::NotAtomic
            && access.operand(pointer_of(access)).ty() == module.pointer_type()
            && !access.operand(pointer_of(access)).is_swift_error()
    })?;
    let (builder, ty) = (module.before(access), module.pointer_type_in(space));
    let pointer = access.operand(pointer_of(access));
    let step = pointer.as_instruction().filter(|step| {
        step.opcode() == Opcode::GetElementPtr && step.operand(0).ty() == pointer.ty() && rng.chance(60)
    });
    let cast = *builder.cast(Opcode::AddrSpaceCast, step.map_or(pointer, |step| step.operand(0)), ty);
    let moved = step.map_or(cast, |step| {
        let moved = builder.gep(step.element_type(), cast, &step.operands().skip(1).collect::<Vec<_>>());
        moved.set_flags(step.flags());
        *moved
    });
    if rng.chance(25) {
        let back = builder.cast(Opcode::AddrSpaceCast, moved, pointer.ty());
        mutation.set_operand(access, pointer_of(access), *back);
        return Ok(());
    }
    let new = match access.opcode() {
        Opcode::Load => builder.load(access.ty(), moved),
        _ => builder.store(access.operand(0), moved),
    };
    new.set_alignment(access.alignment());
    new.set_volatile(access.is_volatile());
    if access.opcode() == Opcode::Load {
        access.replace_uses_with(*new);
    }
    module.erase(*access);
    mutation.erase_unused([pointer]);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn moves_loads_stores_and_their_address_arithmetic() {
        let input = function(
            "ptr %p",
            "%q = getelementptr i8, ptr %p, i64 1; %v = load i8, ptr %q; store i8 %v, ptr %p",
        );
        let seen = [
            "load i8, ptr addrspace(1)",
            "store i8 %v, ptr addrspace(2)",
            "getelementptr i8, ptr addrspace(",
            " to ptr;",
        ];
        assert_sweep_sees(&ADDRESS_SPACE, &input, 100, &seen);
    }

    #[test]
    fn refuses_a_gpu_whose_spaces_have_a_meaning() {
        let input = format!("target triple = \"nvptx64\"\n{}", function("ptr %p", "store i8 0, ptr %p"));
        assert_refuses(&ADDRESS_SPACE, &input);
    }
}
