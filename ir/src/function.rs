//! Functions, their blocks, and dominance.

use std::collections::HashMap;

use llvm_sys::LLVMLinkage;
use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::sys::{self, handle, is_a_value, llvm};
use crate::{Instruction, Opcode, Type, Value};

handle!(
    /// A function, defined or declared. It is also a [`Value`]: write `*function`.
    Function,
    LLVMValueRef
);
is_a_value!(Function);

handle!(
    /// A basic block.
    Block,
    LLVMBasicBlockRef
);
is_a_value!(Block);

pub(crate) fn set_internal(global: LLVMValueRef, internal: bool) {
    let linkage = if internal { LLVMLinkage::LLVMInternalLinkage } else { LLVMLinkage::LLVMExternalLinkage };
    llvm!(LLVMSetLinkage(global, linkage));
}

pub(crate) fn is_internal(global: LLVMValueRef) -> bool {
    matches!(
        llvm!(LLVMGetLinkage(global)),
        LLVMLinkage::LLVMInternalLinkage | LLVMLinkage::LLVMPrivateLinkage
    )
}

impl<'m> Function<'m> {
    /// The function's type; as a value it is just a pointer.
    pub fn signature(self) -> Type<'m> {
        Type::wrap(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    /// What it returns.
    pub fn return_type(self) -> Type<'m> {
        Type::wrap(llvm!(LLVMGetReturnType(self.signature().0)))
    }

    /// Whether it takes `...`.
    pub fn is_variadic(self) -> bool {
        llvm!(LLVMIsFunctionVarArg(self.signature().0)) != 0
    }

    /// Whether it has no body.
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) != 0
    }

    /// Whether only this module can see it.
    pub fn is_internal(self) -> bool {
        is_internal(self.0)
    }

    /// Gives it internal or external linkage.
    pub fn set_internal(self, internal: bool) {
        set_internal(self.edit(), internal);
    }

    /// Makes an internal function visible, and with it the internal variables that it names. What it leaves there can then be seen.
    pub fn expose(self) {
        if !self.is_internal() {
            return;
        }
        self.set_internal(false);
        let mut pending = Vec::from_iter(self.instructions().flat_map(|it| it.operands()));
        while let Some(value) = pending.pop() {
            if value.kind() == crate::ValueKind::ConstantExpression {
                pending.extend(value.operands());
            } else if let Some(variable) =
                value.as_global().filter(|it| it.is_internal() && !it.is_read_only() && !it.name().is_empty())
            {
                variable.set_internal(false);
            }
        }
    }

    /// Whether its calling convention is `ccc` or `fastcc`, which put no rules on signatures or calls.
    pub fn has_plain_convention(self) -> bool {
        matches!(llvm!(LLVMGetFunctionCallConv(self.0)), 0 | 8)
    }

    /// Whether it names an exception personality or a garbage collector, which a caller would have to share.
    pub fn has_personality_or_collector(self) -> bool {
        llvm!(LLVMHasPersonalityFn(self.0) != 0 || !LLVMGetGC(self.0).is_null())
    }

    /// For an intrinsic, its name without the types: `llvm.smax`.
    pub fn intrinsic(self) -> Option<&'static str> {
        let id = llvm!(LLVMGetIntrinsicID(self.0));
        (id != 0).then(|| crate::version::intrinsic_name(crate::words::intrinsic_name(id)))
    }

    /// Its parameters in order.
    pub fn parameters(self) -> impl Iterator<Item = Value<'m>> + use<'m> {
        (0..llvm!(LLVMCountParams(self.0))).map(move |index| Value::wrap(llvm!(LLVMGetParam(self.0, index))))
    }

    /// Its blocks in order; the first is the entry.
    pub fn blocks(self) -> impl Iterator<Item = Block<'m>> + use<'m> {
        std::iter::successors(Block::maybe(llvm!(LLVMGetFirstBasicBlock(self.0))), |block| {
            block.function();
            Block::maybe(llvm!(LLVMGetNextBasicBlock(block.0)))
        })
    }

    /// Its instructions, block by block. Collect them before erasing any.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> + use<'m> {
        self.blocks().flat_map(Block::instructions)
    }

    /// Adds an empty block behind `after`, or else at the end.
    pub fn add_block(self, after: Option<Block<'m>>) -> Block<'m> {
        let raw = self.edit_with(after.map(|after| *after).as_slice());
        let block = Block::wrap(llvm!(LLVMAppendBasicBlockInContext(self.ty().context(), raw, c"".as_ptr())));
        if let Some(after) = after {
            assert!(after.function() == self);
            llvm!(LLVMMoveBasicBlockAfter(block.0, after.0));
        }
        block
    }
}

impl<'m> Block<'m> {
    /// The function that holds it.
    pub fn function(self) -> Function<'m> {
        Function::wrap(llvm!(LLVMGetBasicBlockParent(self.0)))
    }

    /// Its instructions in order. Collect them before erasing any.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'m>> + use<'m> {
        std::iter::successors(Instruction::maybe(llvm!(LLVMGetFirstInstruction(self.0))), |last| last.next())
    }

    /// The phis at its start.
    pub fn phis(self) -> impl Iterator<Item = Instruction<'m>> + use<'m> {
        self.instructions().take_while(|instruction| instruction.opcode() == Opcode::Phi)
    }

    /// Its last instruction; `None` while it is being built.
    pub fn terminator(self) -> Option<Instruction<'m>> {
        Instruction::maybe(llvm!(LLVMGetBasicBlockTerminator(self.0)))
    }

    /// The blocks that it can go to, once for each edge.
    pub fn successors(self) -> Vec<Block<'m>> {
        self.terminator().map(Instruction::successors).unwrap_or_default()
    }

    /// False if it ends in a `musttail` call and its `ret`, which must stay as they are.
    pub fn has_free_end(self) -> bool {
        Instruction::maybe(llvm!(sys::irmut_block_tail(self.0))) == self.terminator()
    }

    /// The instructions in front of which new code may stand: not the phis or an exception pad, and
    /// nothing after a `musttail` call.
    pub fn insertion_points(self) -> impl Iterator<Item = Instruction<'m>> + use<'m> {
        let tail = Instruction::maybe(llvm!(sys::irmut_block_tail(self.0)));
        let first = self.instructions().find(|instruction| {
            let opcode = instruction.opcode();
            opcode != Opcode::Phi
                && !opcode.is_pad()
                && !instruction
                    .intrinsic()
                    .is_some_and(|name| name.starts_with("llvm.experimental.convergence."))
        });
        std::iter::successors(first, move |&last| if Some(last) == tail { None } else { last.next() })
    }
}

/// The dominator tree of a function as it was when this was made.
pub struct Dominators<'m> {
    /// Reachable blocks only; the entry is its own parent.
    parent: HashMap<Block<'m>, Block<'m>>,
}

impl<'m> Dominators<'m> {
    /// Computes the tree. Every block needs its terminator.
    pub fn new(function: Function<'m>) -> Self {
        let blocks: Vec<_> = function.blocks().collect();
        let mut parents = vec![0; blocks.len()];
        if blocks.len() > 1 {
            assert!(blocks.iter().all(|block| block.terminator().is_some()));
            llvm!(sys::irmut_dominators(function.0, parents.as_mut_ptr()));
        }
        let pairs = blocks.iter().zip(parents);
        Self {
            parent: pairs
                .filter_map(|(&b, parent)| Some((b, blocks[usize::try_from(parent).ok()?])))
                .collect(),
        }
    }

    /// Whether some path from the entry leads to `block`.
    pub fn is_reachable(&self, block: Block<'m>) -> bool {
        self.parent.contains_key(&block)
    }

    /// The other blocks that dominate `block`, nearest first.
    pub fn above(&self, block: Block<'m>) -> impl Iterator<Item = Block<'m>> {
        let up = |block: &Block<'m>| self.parent.get(block).copied().filter(|parent| parent != block);
        std::iter::successors(up(&block), up)
    }
}
