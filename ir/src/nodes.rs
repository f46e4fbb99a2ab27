//! Building metadata that is more than a list of constants.

use llvm_sys::core::*;
use llvm_sys::debuginfo::{LLVMMetadataReplaceAllUsesWith, LLVMTemporaryMDNode};
use llvm_sys::prelude::*;

use crate::sys::llvm;
use crate::{Instruction, Value};

/// Makes nodes in one context.
#[derive(Clone, Copy)]
struct Nodes(LLVMContextRef);

impl Nodes {
    fn list(self, members: &[LLVMMetadataRef]) -> LLVMMetadataRef {
        llvm!(LLVMMDNodeInContext2(self.0, members.as_ptr().cast_mut(), members.len()))
    }

    fn text(self, text: &str) -> LLVMMetadataRef {
        llvm!(LLVMMDStringInContext2(self.0, text.as_ptr().cast(), text.len()))
    }

    fn named(self, name: &str, constants: &[Value<'_>]) -> LLVMMetadataRef {
        let constants = constants.iter().map(|constant| llvm!(LLVMValueAsMetadata(constant.0)));
        self.list(&Vec::from_iter([self.text(name)].into_iter().chain(constants)))
    }

    /// A node that is like no other, since its first member is itself.
    fn unique(self, rest: &[LLVMMetadataRef]) -> LLVMMetadataRef {
        let placeholder = llvm!(LLVMTemporaryMDNode(self.0, std::ptr::null_mut(), 0));
        let node = self.list(&[&[placeholder], rest].concat());
        llvm!(LLVMMetadataReplaceAllUsesWith(placeholder, node));
        node
    }

    fn attach(self, instruction: Instruction<'_>, name: &str, node: LLVMMetadataRef) {
        let kind = instruction.metadata_kind(name);
        llvm!(LLVMSetMetadata(instruction.edit(), kind, LLVMMetadataAsValue(self.0, node)));
    }
}

impl<'m> Instruction<'m> {
    /// Attaches `!tbaa` for a scalar type of C with this name. `char` may alias any other.
    pub fn set_access_type(self, name: &str) {
        let nodes = Nodes(self.ty().context());
        let zero = llvm!(LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(nodes.0), 0, 0)));
        let any = nodes.list(&[nodes.text("char"), nodes.list(&[nodes.text("types")]), zero]);
        let ty = if name == "char" { any } else { nodes.list(&[nodes.text(name), any, zero]) };
        nodes.attach(self, "tbaa", nodes.list(&[ty, ty, zero]));
    }

    /// Attaches `!llvm.loop` with these names, each with its number if it has one.
    pub fn set_loop_hints(self, hints: &[(String, Option<Value<'m>>)]) {
        let nodes = Nodes(self.ty().context());
        let hints = Vec::from_iter(hints.iter().map(|(name, number)| nodes.named(name, number.as_slice())));
        nodes.attach(self, "llvm.loop", nodes.unique(&hints));
    }

    /// Attaches `!prof` with a weight for each way.
    pub fn set_branch_weights(self, weights: &[Value<'m>]) {
        let nodes = Nodes(self.ty().context());
        nodes.attach(self, "prof", nodes.named("branch_weights", weights));
    }

    /// Puts it and `inside` in a new alias scope, and says that `outside` do not alias that scope.
    pub fn set_alias_scope(self, inside: &[Self], outside: &[Self]) {
        let others: Vec<Value<'m>> = inside.iter().chain(outside).map(|other| **other).collect();
        self.edit_with(&others);
        let nodes = Nodes(self.ty().context());
        let scopes = nodes.list(&[nodes.unique(&[nodes.unique(&[])])]);
        inside.iter().chain([&self]).for_each(|&access| nodes.attach(access, "alias.scope", scopes));
        outside.iter().for_each(|&access| nodes.attach(access, "noalias", scopes));
    }
}
