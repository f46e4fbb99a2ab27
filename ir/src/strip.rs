//! Removing from a module, in one go, all that its code does not need.

use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};

use crate::Module;
use crate::sys::llvm;

unsafe extern "C" {
    fn irmut_strip(module: LLVMModuleRef);
    fn irmut_keep_only(function: LLVMValueRef, hides_others: bool);
    fn irmut_sweep(module: LLVMModuleRef);
}

impl Module {
    /// Removes what is not code: debug information, local names, named metadata, module assembly,
    /// aliases, comdats, and lists such as `llvm.used`.
    pub fn strip(&mut self) {
        self.settle();
        llvm!(irmut_strip(self.raw()));
    }

    /// Removes all that the named function does not lead to, and makes it visible. The functions that it needs may be made internal.
    pub fn keep_only(&mut self, name: &str, hides_others: bool) {
        self.settle();
        self.function(name)
            .into_iter()
            .for_each(|function| llvm!(irmut_keep_only(function.edit(), hides_others)));
    }

    /// Removes the debug information alone.
    pub fn drop_debug_info(&mut self) {
        self.settle();
        llvm!(llvm_sys::debuginfo::LLVMStripModuleDebugInfo(self.raw()));
    }

    /// Folds branches on constants, joins chains of blocks, and removes unreachable blocks and unused
    /// variables and declarations. The module must be valid.
    pub fn sweep(&mut self) {
        self.settle();
        llvm!(irmut_sweep(self.raw()));
    }
}
