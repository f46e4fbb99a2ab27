//! How a function or a variable is linked, and how a function is called.

use llvm_sys::core::*;
use llvm_sys::prelude::LLVMValueRef;
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr, LLVMVisibility};

use crate::sys::llvm;
use crate::{Function, Global, Opcode, Value};

unsafe extern "C" {
    fn irmut_has_default_linking(global: LLVMValueRef) -> bool;
    fn irmut_set_dso_local(global: LLVMValueRef);
}

/// What can be said of a definition in front of its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is a keyword of the LangRef")]
pub enum Linking {
    Internal,
    Weak,
    WeakOdr,
    LinkOnceOdr,
    /// Only for a writable variable that starts as zeros.
    Common,
    DsoLocal,
    Hidden,
    LocalUnnamedAddr,
}

impl Value<'_> {
    /// Whether it is a function or a variable of which none of this has been said, nor anything that would rule it out.
    pub fn has_default_linking(self) -> bool {
        (self.as_function().is_some() || self.as_global().is_some())
            && llvm!(irmut_has_default_linking(self.0))
    }

    /// For a definition that [has default linking](Self::has_default_linking).
    pub fn set_linking(self, linking: Linking) {
        assert!(self.has_default_linking());
        let (raw, link) = (self.edit(), |linkage| llvm!(LLVMSetLinkage(self.0, linkage)));
        match linking {
            Linking::Internal => link(LLVMLinkage::LLVMInternalLinkage),
            Linking::Weak => link(LLVMLinkage::LLVMWeakAnyLinkage),
            Linking::WeakOdr => link(LLVMLinkage::LLVMWeakODRLinkage),
            Linking::LinkOnceOdr => link(LLVMLinkage::LLVMLinkOnceODRLinkage),
            Linking::Common => link(LLVMLinkage::LLVMCommonLinkage),
            Linking::DsoLocal => llvm!(irmut_set_dso_local(raw)),
            Linking::Hidden => llvm!(LLVMSetVisibility(raw, LLVMVisibility::LLVMHiddenVisibility)),
            Linking::LocalUnnamedAddr => {
                llvm!(LLVMSetUnnamedAddress(raw, LLVMUnnamedAddr::LLVMLocalUnnamedAddr))
            }
        }
    }
}

impl Global<'_> {
    /// Leaves its definition to another module.
    pub fn make_external(self) {
        llvm!(LLVMSetInitializer(self.edit(), std::ptr::null_mut()));
    }
}

impl Function<'_> {
    /// Gives it, and each direct call of it, the calling convention with this number.
    pub fn set_calling_convention(self, convention: u32) {
        llvm!(LLVMSetFunctionCallConv(self.edit(), convention));
        for call in self.users().into_iter().filter_map(Value::as_instruction) {
            if matches!(call.opcode(), Opcode::Call | Opcode::Invoke) && call.callee() == Some(self) {
                llvm!(LLVMSetInstructionCallConv(call.edit(), convention));
            }
        }
    }
}
