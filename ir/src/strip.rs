//! Removing from a module, in one go, all that its code does not need.

use llvm_sys::prelude::LLVMModuleRef;

use crate::Module;
use crate::sys::llvm;

unsafe extern "C" {
    fn irmut_strip(module: LLVMModuleRef);
    fn irmut_sweep(module: LLVMModuleRef);
}

impl Module {
    /// Removes what is not code: debug information, local names, named metadata, module assembly,
    /// aliases, comdats, and lists such as `llvm.used`.
    pub fn strip(&mut self) {
        self.settle();
        llvm!(irmut_strip(self.raw()));
    }

    /// Folds branches on constants, joins chains of blocks, and removes unreachable blocks and unused
    /// variables and declarations. The module must be valid.
    pub fn sweep(&mut self) {
        self.settle();
        llvm!(irmut_sweep(self.raw()));
    }
}
