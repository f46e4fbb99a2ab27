//! Pass plugins, as `opt -load-pass-plugin` takes them.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::sys::{Bytes, llvm, lossy};

#[allow(improper_ctypes, reason = "the shim only hands a sink back to Rust")]
unsafe extern "C" {
    fn irmut_plugin_load(file: Bytes, code: &mut usize, message: &mut Vec<u8>) -> usize;
}

/// A plugin that stays loaded for the life of the process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plugin {
    /// The address of the shim's `PassPlugin`.
    hook: usize,
    code_address: usize,
}

impl Plugin {
    /// Loads a plugin by its full path, which runs its code. The error is LLVM's complaint.
    pub fn load(file: &Path) -> Result<Self, String> {
        let (mut code_address, mut message) = (0, Vec::new());
        match llvm!(irmut_plugin_load(
            Bytes::new(file.as_os_str().as_bytes()),
            &mut code_address,
            &mut message
        )) {
            0 => Err(lossy(&message)),
            hook => Ok(Self { hook, code_address }),
        }
    }

    /// An address inside it, by which to find where it is loaded.
    pub fn code_address(&self) -> usize {
        self.code_address
    }

    pub(crate) fn hooks(plugins: &[Self]) -> Vec<usize> {
        plugins.iter().map(|plugin| plugin.hook).collect()
    }
}
