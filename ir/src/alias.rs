//! Building alias metadata.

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
