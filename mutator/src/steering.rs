//! Finding the instructions that keep accesses in bounds and loops finite. Almost any edit to one
//! leaves a function that never runs to its end, so most steps leave them alone.

use std::collections::HashSet;

use irmut_ir::{Function, Instruction, Opcode, Value};

use crate::Role;

/// The instructions behind an accessed address, a length or a loop's exit, back to a mask that bounds it.
pub fn instructions<'m>(functions: Vec<Function<'m>>) -> HashSet<Instruction<'m>> {
    let mut pending: Vec<Value<'m>> = Vec::new();
    for function in functions {
        let mut earlier = HashSet::new();
        for block in function.blocks() {
            earlier.insert(block);
            let Some(end) = block.terminator() else { continue };
            // A loop is tested where it jumps back, or else at its head.
            for head in end.successors().into_iter().filter(|to| earlier.contains(to)) {
                let test = if end.operand_count() > 1 { Some(end) } else { head.terminator() };
                pending.extend(test.map(|test| *test));
            }
        }
        for user in function.instructions() {
            if matches!(
                user.opcode(),
                Opcode::Load | Opcode::Store | Opcode::Call | Opcode::AtomicRMW | Opcode::CmpXchg
            ) {
                let steers = |&index: &usize| {
                    matches!(Role::of(user, index), Role::Address | Role::Extent | Role::Assumption)
                };
                pending.extend((0..user.operand_count()).filter(steers).map(|index| user.operand(index)));
            }
        }
    }
    let mut found = HashSet::new();
    while let Some(value) = pending.pop() {
        if let Some(instruction) = value.as_instruction().filter(|&instruction| found.insert(instruction))
            && !bounds_its_operand(instruction)
        {
            pending.extend(instruction.operands());
        }
    }
    found
}

fn bounds_its_operand(instruction: Instruction<'_>) -> bool {
    let is_mask = matches!(instruction.opcode(), Opcode::And | Opcode::URem)
        || instruction.intrinsic() == Some("llvm.umin");
    is_mask && instruction.operand(1).as_int().is_some_and(|limit| (0..256).contains(&limit))
}

#[cfg(test)]
mod tests {
    use irmut_ir::Module;

    #[test]
    fn follows_addresses_and_loop_tests_back_to_a_mask() {
        let module = Module::parse(
            "define i8 @f(ptr %p, i64 %x) {\n a:\n %free = mul i64 %x, 3\n %n = and i64 %free, 7\n br label %b
            b:\n %i = phi i64 [ 0, %a ], [ %next, %b ]\n %q = getelementptr i8, ptr %p, i64 %i\n %v = load i8, ptr %q
            %next = add i64 %i, 1\n %more = icmp ult i64 %i, %n\n br i1 %more, label %b, label %c\n c:\n ret i8 %v }",
        );
        let module = module.unwrap();
        let mut names: Vec<_> =
            super::instructions(module.functions()).iter().map(|found| found.name()).collect();
        names.sort();
        assert_eq!(names, ["", "i", "more", "n", "next", "q"]);
    }
}
