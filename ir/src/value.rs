//! What all values have in common.

use std::fmt;

use llvm_sys::LLVMValueKind as K;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::ownership::Owner;
use crate::sys::{self, handle, llvm, take_message};
use crate::{Flags, Function, Global, Instruction, Type};

handle!(
    /// Anything that can be an operand.
    Value,
    LLVMValueRef
);

/// The class of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "LLVM's own names")]
pub enum ValueKind {
    Argument,
    Instruction,
    Block,
    Function,
    GlobalVariable,
    Alias,
    Int,
    Float,
    Null,
    /// `zeroinitializer`.
    Zero,
    /// A constant vector, array or struct with its members spelled out.
    Aggregate,
    Undef,
    Poison,
    ConstantExpression,
    Other,
}

impl<'m> Value<'m> {
    /// The class of the value.
    pub fn kind(self) -> ValueKind {
        match llvm!(LLVMGetValueKind(self.0)) {
            K::LLVMArgumentValueKind => ValueKind::Argument,
            K::LLVMInstructionValueKind => ValueKind::Instruction,
            K::LLVMBasicBlockValueKind => ValueKind::Block,
            K::LLVMFunctionValueKind => ValueKind::Function,
            K::LLVMGlobalVariableValueKind => ValueKind::GlobalVariable,
            K::LLVMGlobalAliasValueKind => ValueKind::Alias,
            K::LLVMConstantIntValueKind => ValueKind::Int,
            K::LLVMConstantFPValueKind => ValueKind::Float,
            K::LLVMConstantPointerNullValueKind => ValueKind::Null,
            K::LLVMConstantAggregateZeroValueKind => ValueKind::Zero,
            K::LLVMConstantArrayValueKind
            | K::LLVMConstantStructValueKind
            | K::LLVMConstantVectorValueKind
            | K::LLVMConstantDataArrayValueKind
            | K::LLVMConstantDataVectorValueKind => ValueKind::Aggregate,
            K::LLVMUndefValueValueKind => ValueKind::Undef,
            K::LLVMPoisonValueKind => ValueKind::Poison,
            K::LLVMConstantExprValueKind => ValueKind::ConstantExpression,
            _ => ValueKind::Other,
        }
    }

    /// The value's type.
    pub fn ty(self) -> Type<'m> {
        Type::wrap(llvm!(LLVMTypeOf(self.0)))
    }

    /// The name without its sigil; empty for a numbered value.
    pub fn name(self) -> String {
        llvm!(sys::text(|size| LLVMGetValueName2(self.0, size)))
    }

    /// A constant, which includes the address of a global or a function.
    pub fn is_constant(self) -> bool {
        llvm!(LLVMIsConstant(self.0)) != 0
    }

    /// The value as an instruction, if it is one.
    pub fn as_instruction(self) -> Option<Instruction<'m>> {
        Instruction::maybe(llvm!(LLVMIsAInstruction(self.0)))
    }

    /// The value as a function, if it is one.
    pub fn as_function(self) -> Option<Function<'m>> {
        Function::maybe(llvm!(LLVMIsAFunction(self.0)))
    }

    /// The value as a global variable, if it is one.
    pub fn as_global(self) -> Option<Global<'m>> {
        Global::maybe(llvm!(LLVMIsAGlobalVariable(self.0)))
    }

    /// The number of operands of an instruction or constant expression. A call's last is its callee.
    pub fn operand_count(self) -> usize {
        if llvm!(LLVMIsAUser(self.0)).is_null() { 0 } else { llvm!(LLVMGetNumOperands(self.0)) as usize }
    }

    /// One operand.
    pub fn operand(self, index: usize) -> Value<'m> {
        assert!(index < self.operand_count(), "no operand {index}");
        Value::wrap(llvm!(LLVMGetOperand(self.0, index as u32)))
    }

    /// The operands in order.
    pub fn operands(self) -> impl Iterator<Item = Value<'m>> + use<'m> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// The flags of an instruction or constant expression.
    pub fn flags(self) -> Flags {
        Flags::from_bits_truncate(llvm!(sys::irmut_flags(self.0)))
    }

    /// Whether anything uses this instruction, argument or global.
    pub fn is_used(self) -> bool {
        !llvm!(LLVMGetFirstUse(self.0)).is_null()
    }

    /// Whether this instruction, argument or global is used more than once.
    pub fn has_several_uses(self) -> bool {
        self.is_used() && !llvm!(LLVMGetNextUse(LLVMGetFirstUse(self.0))).is_null()
    }

    /// The users of an instruction, argument or global, once for each use.
    ///
    /// Their order depends on the module's history, so no random choice may depend on it.
    pub fn users(self) -> Vec<Value<'m>> {
        // The users of a shared constant may be in any module.
        if self.owner() == Owner::Context {
            return Vec::new();
        }
        let present = |link: LLVMUseRef| (!link.is_null()).then_some(link);
        std::iter::successors(present(llvm!(LLVMGetFirstUse(self.0))), |&link| {
            present(llvm!(LLVMGetNextUse(link)))
        })
        .map(|link| Value::wrap(llvm!(LLVMGetUser(link))))
        .collect()
    }

    /// Makes every user of this instruction or argument use `other`.
    pub fn replace_uses_with(self, other: Value<'m>) {
        assert!(matches!(self.kind(), ValueKind::Instruction | ValueKind::Argument), "{self} is not local");
        assert!(self != other && self.ty() == other.ty(), "{other} cannot replace {self}");
        // What was erased has no users.
        if self.owner() != Owner::Nobody {
            llvm!(LLVMReplaceAllUsesWith(self.edit_with(&[other]), other.0));
        }
    }

    /// For an unused function or variable: false if metadata or a comdat still needs it.
    pub fn may_be_erased(self) -> bool {
        matches!(self.kind(), ValueKind::Function | ValueKind::GlobalVariable)
            && llvm!(sys::irmut_may_erase(self.0))
    }

    /// A `swifterror` slot, which may only be loaded, stored to or passed on as one.
    pub fn is_swift_error(self) -> bool {
        llvm!(sys::irmut_is_swift_error(self.0))
    }
}

pub(crate) fn raw_values(values: &[Value<'_>]) -> *mut LLVMValueRef {
    values.as_ptr().cast_mut().cast()
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(llvm!(take_message(LLVMPrintValueToString(self.0))).trim())
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
