//! Building calls that may unwind.

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::sys::llvm;
use crate::value::raw_values;
use crate::{Block, Builder, Function, Instruction, Opcode, Value};

/// The personality of C++ under the Itanium ABI, whose landing pads give a pointer and a selector.
pub const PERSONALITY: &str = "__gxx_personality_v0";

impl Function<'_> {
    /// Whether [`Builder::landing_pad`] suits it: it has no other personality, and no pad of another type.
    pub fn takes_landing_pads(self) -> bool {
        if llvm!(LLVMHasPersonalityFn(self.0)) == 0 {
            return true;
        }
        let is_odd = |pad: Instruction| pad.opcode().is_pad() && pad.ty().to_string() != "{ ptr, i32 }";
        Value::wrap(llvm!(LLVMGetPersonalityFn(self.0))).name() == PERSONALITY
            && !self.instructions().any(is_odd)
    }
}

impl Instruction<'_> {
    /// Whether it is a landing pad that every exception enters.
    pub fn is_cleanup(self) -> bool {
        self.opcode() == Opcode::LandingPad && llvm!(LLVMIsCleanup(self.0)) != 0
    }
}

impl<'m> Builder<'m> {
    fn with_own_builder(
        self,
        parts: &[Value<'m>],
        build: impl FnOnce(LLVMBuilderRef) -> LLVMValueRef,
    ) -> Instruction<'m> {
        let ((block, before), builder) =
            (self.position(parts), llvm!(LLVMCreateBuilderInContext(self.module().context())));
        llvm!(LLVMPositionBuilder(builder, block, before));
        let built = Instruction::wrap(build(builder));
        llvm!(LLVMDisposeBuilder(builder));
        built
    }

    /// An `invoke` with the callee and arguments of a `call`, and its debug location.
    pub fn invoke_like(self, call: Instruction<'m>, normal: Block<'m>, pad: Block<'m>) -> Instruction<'m> {
        let arguments: Vec<_> = call.operands().take(call.argument_count()).collect();
        let (callee, count) = (call.operand(call.operand_count() - 1), arguments.len() as u32);
        let invoke = self.with_own_builder(&[*call, *normal, *pad], |builder| {
            let (ty, list) = (call.called_signature().0, raw_values(&arguments));
            llvm!(LLVMBuildInvoke2(builder, ty, callee.0, list, count, normal.0, pad.0, c"".as_ptr()))
        });
        llvm!(LLVMSetInstructionCallConv(invoke.0, call.calling_convention()));
        llvm!(llvm_sys::debuginfo::LLVMInstructionSetDebugLoc(
            invoke.0,
            llvm_sys::debuginfo::LLVMInstructionGetDebugLoc(call.0)
        ));
        invoke
    }

    /// A `landingpad` that catches everything, or else only cleans up. Gives the function its personality.
    pub fn landing_pad(self, catches: bool) -> Instruction<'m> {
        let module = self.module();
        let (pointer, int) = (module.pointer_type(), module.int_type(32));
        let personality = module
            .function(PERSONALITY)
            .unwrap_or_else(|| module.add_function(PERSONALITY, int.function(&[], true)));
        let pad = self.with_own_builder(&[], |builder| {
            llvm!(LLVMBuildLandingPad(
                builder,
                module.struct_type(&[pointer, int]).0,
                personality.0,
                1,
                c"".as_ptr()
            ))
        });
        match catches {
            true => llvm!(LLVMAddClause(pad.0, pointer.zero().0)),
            false => llvm!(LLVMSetCleanup(pad.0, 1)),
        }
        pad
    }

    /// `resume`.
    pub fn resume(self, exception: Value<'m>) -> Instruction<'m> {
        self.with_own_builder(&[exception], |builder| llvm!(LLVMBuildResume(builder, exception.0)))
    }
}
