//! Reading and editing one instruction.

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::sys::{self, handle, is_a_value, llvm};
use crate::{Block, Flags, Function, Opcode, Predicate, Value};

handle!(
    /// An instruction. It is also a [`Value`]: write `*instruction`.
    Instruction,
    LLVMValueRef
);
is_a_value!(Instruction);

impl<'m> Instruction<'m> {
    /// The operation.
    pub fn opcode(self) -> Opcode {
        Opcode::from_raw(llvm!(LLVMGetInstructionOpcode(self.0)))
    }

    #[track_caller]
    pub(crate) fn expect(self, opcodes: &[Opcode]) -> LLVMValueRef {
        assert!(opcodes.contains(&self.opcode()), "{} is none of {opcodes:?}", self.opcode().name());
        self.0
    }

    /// The block that holds it.
    pub fn block(self) -> Block<'m> {
        Block::wrap(llvm!(LLVMGetInstructionParent(self.0)))
    }

    /// The function that holds it.
    pub fn function(self) -> Function<'m> {
        self.block().function()
    }

    /// Whether [`Module::erase`](crate::Module::erase) has removed it.
    pub fn is_erased(self) -> bool {
        llvm!(LLVMGetInstructionParent(self.0)).is_null()
    }

    /// The next instruction of its block.
    pub fn next(self) -> Option<Self> {
        assert!(!self.is_erased());
        Self::maybe(llvm!(LLVMGetNextInstruction(self.0)))
    }

    /// The one before it in its block.
    pub fn previous(self) -> Option<Self> {
        Self::maybe(llvm!(LLVMGetPreviousInstruction(self.0)))
    }

    /// Replaces an operand with a value of the same type.
    pub fn set_operand(self, index: usize, value: Value<'m>) {
        assert_eq!(self.operand(index).ty(), value.ty(), "operand {index} of {self:?}");
        llvm!(LLVMSetOperand(self.edit_with(&[value]), index as u32, value.0));
    }

    /// Whether the verifier lets this operand be any other value of its type. It does not for a
    /// struct index, an `immarg`, a callee, a label or the result of a `musttail` call, among others.
    pub fn operand_is_free(self, index: usize) -> bool {
        self.operand(index);
        !self.is_erased() && llvm!(sys::irmut_operand_is_free(self.0, index as u32))
    }

    /// The flags that this instruction can carry.
    pub fn allowed_flags(self) -> Flags {
        Flags::from_bits_truncate(llvm!(sys::irmut_allowed_flags(self.0)))
    }

    /// Sets the flags to those of `flags` that it can carry, and clears the rest.
    pub fn set_flags(self, flags: Flags) {
        llvm!(sys::irmut_set_flags(self.edit(), flags.bits()));
    }

    /// The predicate of a comparison.
    pub fn predicate(self) -> Option<Predicate> {
        Predicate::from_raw(llvm!(sys::irmut_predicate(self.0)))
    }

    /// Changes the predicate of a comparison.
    pub fn set_predicate(self, predicate: Predicate) {
        self.expect(&[if predicate.is_float() { Opcode::FCmp } else { Opcode::ICmp }]);
        llvm!(sys::irmut_set_predicate(self.edit(), predicate as i32));
    }

    /// Whether it may write memory, unwind or not return.
    pub fn has_side_effects(self) -> bool {
        self.operands().for_each(drop);
        llvm!(sys::irmut_has_side_effects(self.0))
    }

    /// The function that a call names directly.
    pub fn callee(self) -> Option<Function<'m>> {
        self.opcode().is_call().then(|| self.operand(self.operand_count() - 1).as_function())?
    }

    /// For a call of an intrinsic, its name without the types: `llvm.smax`.
    pub fn intrinsic(self) -> Option<&'static str> {
        self.callee()?.intrinsic()
    }

    /// The number of a call's arguments, which are its first operands.
    pub fn argument_count(self) -> usize {
        if self.opcode().is_call() { llvm!(LLVMGetNumArgOperands(self.0)) as usize } else { 0 }
    }

    /// The number of operands that it computes with: for a call, without the callee and any bundle.
    pub fn input_count(self) -> usize {
        if self.opcode().is_call() { self.argument_count() } else { self.operand_count() }
    }

    /// A `musttail` call.
    pub fn is_musttail(self) -> bool {
        self.opcode() == Opcode::Call
            && llvm!(LLVMGetTailCallKind(self.0)) == llvm_sys::LLVMTailCallKind::LLVMTailCallKindMustTail
    }

    /// The lanes that a `shufflevector` picks; `None` is poison.
    pub fn shuffle_mask(self) -> Vec<Option<u32>> {
        let raw = self.expect(&[Opcode::ShuffleVector]);
        (0..llvm!(LLVMGetNumMaskElements(raw)))
            .map(|i| llvm!(LLVMGetMaskValue(raw, i)).try_into().ok())
            .collect()
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn member_path(self) -> Vec<u32> {
        let raw = self.expect(&[Opcode::ExtractValue, Opcode::InsertValue]);
        llvm!(std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize)).to_vec()
    }

    /// The block from which a phi takes its operand `index`.
    pub fn incoming_block(self, index: usize) -> Block<'m> {
        self.operand(index);
        Block::wrap(llvm!(LLVMGetIncomingBlock(self.expect(&[Opcode::Phi]), index as u32)))
    }

    /// Changes the block from which a phi takes its operand `index`.
    pub fn set_incoming_block(self, index: usize, block: Block<'m>) {
        self.operand(index);
        self.expect(&[Opcode::Phi]);
        llvm!(sys::irmut_set_incoming_block(self.edit_with(&[*block]), index as u32, block.0));
    }

    /// Gives a phi one more operand.
    pub fn add_incoming(self, value: Value<'m>, from: Block<'m>) {
        assert_eq!(self.ty(), value.ty());
        self.expect(&[Opcode::Phi]);
        llvm!(LLVMAddIncoming(self.edit_with(&[value, *from]), &mut { value.0 }, &mut { from.0 }, 1));
    }

    /// Removes one operand of a phi. The others may change places.
    pub fn remove_incoming(self, index: usize) {
        self.operand(index);
        self.expect(&[Opcode::Phi]);
        llvm!(sys::irmut_remove_incoming(self.edit(), index as u32));
    }

    /// Where a terminator can go: for `br` true then false, for `switch` the default then each case.
    pub fn successors(self) -> Vec<Block<'m>> {
        let count = if self.opcode().is_terminator() { llvm!(LLVMGetNumSuccessors(self.0)) } else { 0 };
        (0..count).map(|index| Block::wrap(llvm!(LLVMGetSuccessor(self.0, index)))).collect()
    }

    /// Redirects one edge. Phis are the caller's business.
    pub fn set_successor(self, index: usize, block: Block<'m>) {
        assert!(index < self.successors().len());
        llvm!(LLVMSetSuccessor(self.edit_with(&[*block]), index as u32, block.0));
    }

    /// The value and destination of each case of a `switch`.
    pub fn cases(self) -> Vec<(Value<'m>, Block<'m>)> {
        let raw = self.expect(&[Opcode::Switch]);
        let value = |index| Value::wrap(llvm!(sys::irmut_case_value(raw, index)));
        (0..).zip(self.successors().into_iter().skip(1)).map(|(index, block)| (value(index), block)).collect()
    }

    /// Adds a case to a `switch`.
    pub fn add_case(self, value: Value<'m>, block: Block<'m>) {
        assert!(value.as_int().is_some() && value.ty() == self.operand(0).ty());
        self.expect(&[Opcode::Switch]);
        llvm!(LLVMAddCase(self.edit_with(&[value, *block]), value.0, block.0));
    }

    /// Moves it in front of another instruction.
    pub fn move_before(self, other: Self) {
        let raw = self.edit_with(&[*other]);
        assert!(self != other && self.function() == other.function());
        llvm!(sys::irmut_move_before(raw, other.0));
    }

    /// Moves it and the rest of its block to a new block, to which the old one then branches.
    pub fn split_block(self) -> Block<'m> {
        assert!(self.opcode() != Opcode::Phi && self.block().terminator().is_some());
        Block::wrap(llvm!(sys::irmut_split_before(self.edit())))
    }
}
