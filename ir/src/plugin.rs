//! Pass plugins, as `opt -load-pass-plugin` takes them.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::sys::{Bytes, llvm, lossy};

#[allow(improper_ctypes, reason = "the shim only hands a sink back to Rust")]
unsafe extern "C" {
    fn irmut_plugin_load(file: Bytes, message: &mut Vec<u8>) -> usize;
}

/// A plugin that stays loaded for the life of the process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plugin {
    file: PathBuf,
    /// The address of the shim's `PassPlugin`.
    hook: usize,
}

impl Plugin {
    /// Loads a plugin, which runs its code. The error is LLVM's complaint.
    pub fn load(file: &Path) -> Result<Self, String> {
        // The loader would search for a bare name.
        let file = file.canonicalize().map_err(|error| error.to_string())?;
        let mut message = Vec::new();
        match llvm!(irmut_plugin_load(Bytes::new(file.as_os_str().as_bytes()), &mut message)) {
            0 => Err(lossy(&message)),
            hook => Ok(Self { file, hook }),
        }
    }

    /// Its full path.
    pub fn file(&self) -> &Path {
        &self.file
    }

    pub(crate) fn hooks(plugins: &[Self]) -> Vec<usize> {
        plugins.iter().map(|plugin| plugin.hook).collect()
    }
}
