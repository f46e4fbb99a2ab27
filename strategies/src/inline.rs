//! Replaces a call with the callee's body.

use irmut_ir::{Instruction, Opcode};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const INLINE: Edit = Edit::new("inline", Growth::Grows, mutate, "Replaces a call with the callee's body");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    mutation.module().inline(mutation.pick_instruction(|call| can_inline(mutation, call))?);
    Ok(())
}

/// Only the plain case, in which LLVM's inliner never declines.
pub fn can_inline<'m>(mutation: &Mutation<'m>, call: Instruction<'m>) -> bool {
    let Some(callee) = call.callee().filter(|callee| !callee.is_declaration()) else { return false };
    let is_plain = |instruction: Instruction<'_>| {
        let opcode = instruction.opcode();
        let is_special_intrinsic = |name: &str| {
            ["llvm.va_", "llvm.local", "llvm.gc", "llvm.coro", "llvm.experimental."]
                .iter()
                .any(|p| name.starts_with(p))
        };
        !opcode.is_pad()
            && !matches!(opcode, Opcode::IndirectBr | Opcode::CallBr)
            && !instruction.is_musttail()
            && !instruction.intrinsic().is_some_and(is_special_intrinsic)
    };
    call.opcode() == Opcode::Call
        && !call.is_musttail()
        && call.bundles().is_empty()
        && call.called_signature() == callee.signature()
        && callee != call.function()
        && !callee.has_personality_or_collector()
        && mutation.may_grow(call.function())
        && crate::call::is_callable(callee)
        && callee.instructions().take(200).count() < 200
        && callee.instructions().all(is_plain)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn an_internal_callee_goes_with_its_last_call() {
        let input = "define internal i8 @g(i8 %y) { %z = add i8 %y, 1\n ret i8 %z }\n define i8 @f(i8 %x) { %r = call i8 @g(i8 %x)\n ret i8 %r }";
        assert_eq!(
            mutants(&INLINE, input, 1),
            ["define i8 @f(i8 %x) {\n  %z.i = add i8 %x, 1\n  ret i8 %z.i\n}\n"]
        );
    }

    #[test]
    fn refuses_declarations_and_recursion() {
        assert_refuses(
            &INLINE,
            "declare void @g()\n define void @f() { call void @g()\n call void @f()\n ret void }",
        );
    }
}
