//! `access`

use irmut_ir::Opcode;
use irmut_mutation::{Mutation, Outcome, Strategy};

pub struct ChangeAccess;

impl Strategy for ChangeAccess {
    fn name(&self) -> &'static str {
        "access"
    }

    fn summary(&self) -> &'static str {
        "Makes a load or store volatile or not, or lowers its alignment"
    }

    fn mutate(&self, mutation: &Mutation<'_>) -> Outcome {
        let access = mutation
            .pick_instruction(|instruction| matches!(instruction.opcode(), Opcode::Load | Opcode::Store))?;
        // A higher alignment would be a promise that nobody can keep.
        if access.alignment() > 1 && mutation.rng().chance(60) {
            access.set_alignment(1 << mutation.rng().between(0, access.alignment().ilog2() - 1));
        } else {
            access.set_volatile(!access.is_volatile());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_each_edit() {
        let edits = [
            "%v = load volatile i32, ptr %p, align 4",
            "%v = load i32, ptr %p, align 2",
            "%v = load i32, ptr %p, align 1",
        ];
        assert_edits(&ChangeAccess, &function("ptr %p", "%v = load i32, ptr %p, align 4"), &edits);
    }

    #[test]
    fn refuses_a_stack_slot() {
        assert_refuses(&ChangeAccess, &function("", "%a = alloca i32"));
    }
}
