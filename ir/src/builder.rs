//! Making instructions. Unlike LLVM's builder this one never folds, and it panics on operands that do not fit.

use llvm_sys::prelude::*;

use crate::sys::{self, Bytes, llvm};
use crate::value::raw_values;
use crate::{AtomicOp, Block, Function, Instruction, Module, Opcode, Predicate, Type, Value};

/// A place in a function where new instructions go.
#[derive(Clone, Copy)]
pub struct Builder<'m> {
    module: &'m Module,
    block: Block<'m>,
    before: Option<Instruction<'m>>,
}

impl Module {
    /// Builds in front of an instruction.
    pub fn before<'m>(&'m self, instruction: Instruction<'m>) -> Builder<'m> {
        Builder { module: self, block: instruction.block(), before: Some(instruction) }
    }

    /// Builds at the end of a block that has no terminator yet.
    pub fn at_end<'m>(&'m self, block: Block<'m>) -> Builder<'m> {
        Builder { module: self, block, before: None }
    }
}

impl<'m> Builder<'m> {
    /// The module that it builds in.
    pub fn module(self) -> &'m Module {
        self.module
    }

    /// Where an instruction made of `parts` goes.
    #[track_caller]
    pub(crate) fn position(self, parts: &[Value<'m>]) -> (LLVMBasicBlockRef, LLVMValueRef) {
        // The instruction's block may have been split since.
        let block = self.before.map_or(self.block, Instruction::block);
        self.module.edit_with(&[*block]);
        self.module.edit_with(parts);
        (block.0, self.before.map_or(std::ptr::null_mut(), |before| before.0))
    }

    #[track_caller]
    fn build(
        self,
        opcode: Opcode,
        operands: &[Value<'m>],
        ty: Option<Type<'m>>,
        extra: &[i32],
    ) -> Instruction<'m> {
        let (block, before) = self.position(operands);
        let ty = ty.unwrap_or_else(|| self.module.void_type());
        let list = raw_values(operands);
        let raw = llvm!(sys::irmut_build(
            block,
            before,
            opcode.raw(),
            list,
            operands.len(),
            self.module.own_type(ty),
            extra.as_ptr(),
            extra.len()
        ));
        Instruction::maybe(raw)
            .unwrap_or_else(|| panic!("no {} of {operands:?} with type {ty}", opcode.name()))
    }

    /// `add` to `frem`.
    pub fn binary(self, opcode: Opcode, left: Value<'m>, right: Value<'m>) -> Instruction<'m> {
        assert!(opcode.is_binary());
        self.build(opcode, &[left, right], None, &[])
    }

    /// Any cast.
    pub fn cast(self, opcode: Opcode, value: Value<'m>, to: Type<'m>) -> Instruction<'m> {
        assert!(opcode.is_cast());
        self.build(opcode, &[value], Some(to), &[])
    }

    /// `fneg`.
    pub fn fneg(self, value: Value<'m>) -> Instruction<'m> {
        self.build(Opcode::FNeg, &[value], None, &[])
    }

    /// `freeze`.
    pub fn freeze(self, value: Value<'m>) -> Instruction<'m> {
        self.build(Opcode::Freeze, &[value], None, &[])
    }

    /// `icmp` or `fcmp`.
    pub fn compare(self, predicate: Predicate, left: Value<'m>, right: Value<'m>) -> Instruction<'m> {
        let opcode = if predicate.is_float() { Opcode::FCmp } else { Opcode::ICmp };
        self.build(opcode, &[left, right], None, &[predicate as i32])
    }

    /// `select`.
    pub fn select(self, condition: Value<'m>, then: Value<'m>, otherwise: Value<'m>) -> Instruction<'m> {
        self.build(Opcode::Select, &[condition, then, otherwise], None, &[])
    }

    /// `extractelement`.
    pub fn extract_element(self, vector: Value<'m>, lane: Value<'m>) -> Instruction<'m> {
        self.build(Opcode::ExtractElement, &[vector, lane], None, &[])
    }

    /// `insertelement`.
    pub fn insert_element(self, vector: Value<'m>, value: Value<'m>, lane: Value<'m>) -> Instruction<'m> {
        self.build(Opcode::InsertElement, &[vector, value, lane], None, &[])
    }

    /// `shufflevector`; `None` in the mask is poison.
    pub fn shuffle(self, left: Value<'m>, right: Value<'m>, mask: &[Option<u32>]) -> Instruction<'m> {
        let mask: Vec<i32> =
            mask.iter().map(|lane| lane.map_or(-1, |lane| lane.min(i32::MAX as u32) as i32)).collect();
        self.build(Opcode::ShuffleVector, &[left, right], None, &mask)
    }

    /// `extractvalue`.
    pub fn extract_value(self, aggregate: Value<'m>, path: &[u32]) -> Instruction<'m> {
        self.build(Opcode::ExtractValue, &[aggregate], None, &signed(path))
    }

    /// `insertvalue`.
    pub fn insert_value(self, aggregate: Value<'m>, value: Value<'m>, path: &[u32]) -> Instruction<'m> {
        self.build(Opcode::InsertValue, &[aggregate, value], None, &signed(path))
    }

    /// `alloca`, in the layout's address space for it.
    pub fn alloca(self, ty: Type<'m>) -> Instruction<'m> {
        self.build(Opcode::Alloca, &[], Some(ty), &[])
    }

    /// `load`, with the type's ABI alignment.
    pub fn load(self, ty: Type<'m>, pointer: Value<'m>) -> Instruction<'m> {
        self.build(Opcode::Load, &[pointer], Some(ty), &[])
    }

    /// `store`, with the type's ABI alignment.
    pub fn store(self, value: Value<'m>, pointer: Value<'m>) -> Instruction<'m> {
        self.build(Opcode::Store, &[pointer, value], None, &[])
    }

    /// `getelementptr`, with no flags.
    pub fn gep(self, element: Type<'m>, base: Value<'m>, indices: &[Value<'m>]) -> Instruction<'m> {
        self.build(Opcode::GetElementPtr, &[&[base], indices].concat(), Some(element), &[])
    }

    /// A monotonic `atomicrmw`.
    pub fn atomic_rmw(self, op: AtomicOp, pointer: Value<'m>, value: Value<'m>) -> Instruction<'m> {
        self.build(Opcode::AtomicRMW, &[pointer, value], None, &[op.number()])
    }

    /// A monotonic `cmpxchg`.
    pub fn compare_exchange(
        self,
        pointer: Value<'m>,
        expected: Value<'m>,
        new: Value<'m>,
    ) -> Instruction<'m> {
        self.build(Opcode::CmpXchg, &[pointer, expected, new], None, &[])
    }

    /// `fence seq_cst`.
    pub fn fence(self) -> Instruction<'m> {
        self.build(Opcode::Fence, &[], None, &[])
    }

    /// A phi with no operands yet, at the start of the block.
    pub fn phi(self, ty: Type<'m>) -> Instruction<'m> {
        self.build(Opcode::Phi, &[], Some(ty), &[])
    }

    /// A call, with the callee's convention.
    pub fn call(self, callee: Function<'m>, arguments: &[Value<'m>]) -> Instruction<'m> {
        self.build(Opcode::Call, &[&[*callee], arguments].concat(), None, &[])
    }

    /// A call of an intrinsic, named without its types (`llvm.smax`), with the arguments that the newest LLVM takes.
    pub fn intrinsic(self, name: &str, result: Type<'m>, arguments: &[Value<'m>]) -> Instruction<'m> {
        let arguments = &crate::version::own_arguments(self.module, name, arguments);
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        let signature = result.function(&parameters, false);
        let (module, ty) = (self.module.edit_with(arguments), self.module.own_type(signature));
        let callee = Function::maybe(llvm!(sys::irmut_intrinsic(module, Bytes::new(name), ty)));
        self.call(callee.unwrap_or_else(|| panic!("no {name} of type {signature}")), arguments)
    }

    /// `llvm.assume(true)` with one operand bundle, such as `"align"(pointer, 16)`.
    pub fn assume_bundle(self, tag: &str, operands: &[Value<'m>]) -> Instruction<'m> {
        let (block, before) = self.position(operands);
        Instruction::wrap(llvm!(sys::irmut_build_assume(
            block,
            before,
            Bytes::new(tag),
            raw_values(operands),
            operands.len()
        )))
    }

    /// A copy of an instruction of this module, with the same operands.
    pub fn copy(self, original: Instruction<'m>) -> Instruction<'m> {
        let (block, before) = self.position(&[*original]);
        Instruction::wrap(llvm!(sys::irmut_build_copy(block, before, original.0)))
    }

    /// `ret`. A type other than the function's needs [`Module::retype_result`].
    pub fn ret(self, value: Option<Value<'m>>) -> Instruction<'m> {
        self.build(Opcode::Ret, value.as_slice(), None, &[])
    }

    /// `unreachable`.
    pub fn unreachable(self) -> Instruction<'m> {
        self.build(Opcode::Unreachable, &[], None, &[])
    }

    /// An unconditional `br`.
    pub fn jump(self, to: Block<'m>) -> Instruction<'m> {
        self.build(Opcode::Br, &[*to], None, &[])
    }

    /// A conditional `br`.
    pub fn branch(self, condition: Value<'m>, then: Block<'m>, otherwise: Block<'m>) -> Instruction<'m> {
        self.build(Opcode::Br, &[condition, *then, *otherwise], None, &[])
    }

    /// A `switch` with no cases yet.
    pub fn switch(self, value: Value<'m>, default: Block<'m>) -> Instruction<'m> {
        self.build(Opcode::Switch, &[value, *default], None, &[])
    }
}

fn signed(path: &[u32]) -> Vec<i32> {
    path.iter().map(|&index| index as i32).collect()
}
