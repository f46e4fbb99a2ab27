//! The LLVM that is linked in, and the choice of target triple.

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null_mut;
use std::sync::Once;

use llvm_sys::core::{LLVMContextCreate, LLVMGetVersion};
use llvm_sys::target_machine::*;

use crate::sys::{self, Bytes, llvm, lossy, take_message};

/// The triple for which `opt` goes without a target, as it does for a module that has none.
pub const NO_TARGET: &str = "unknown";

/// A target that this LLVM does not have.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum BadTarget {
    #[error("unknown target triple {triple:?}: {cause}")]
    Triple { triple: String, cause: String },
    #[error("bad data layout {layout:?}: {cause}")]
    Layout { layout: String, cause: String },
}

/// Which triple and data layout a module is compiled for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    triple: String,
    forced: bool,
    layout: String,
}

pub(crate) fn initialize_targets() {
    static DONE: Once = Once::new();
    DONE.call_once(|| llvm!(sys::irmut_initialize_targets()));
}

impl Target {
    /// A module's own triple and layout, with the host's where it has none.
    pub fn host() -> Self {
        // In LLVM 19 only a target machine knows its layout.
        #[cfg(feature = "llvm19")]
        initialize_targets();
        Self {
            triple: llvm!(take_message(LLVMGetDefaultTargetTriple())),
            forced: false,
            layout: String::new(),
        }
    }

    /// This triple and its layout, whatever a module says.
    pub fn forced(triple: &str) -> Result<Self, BadTarget> {
        initialize_targets();
        let unknown = |cause| BadTarget::Triple { triple: triple.to_owned(), cause };
        let name = CString::new(triple).map_err(|error| unknown(error.to_string()))?;
        let normal = llvm!(take_message(LLVMNormalizeTargetTriple(name.as_ptr())));
        let name = CString::new(normal.as_str()).unwrap_or(name);
        let (mut target, mut message) = (null_mut(), null_mut());
        let needs_target = triple.split('-').next() != Some(NO_TARGET);
        if needs_target && llvm!(LLVMGetTargetFromTriple(name.as_ptr(), &mut target, &mut message)) != 0 {
            return Err(unknown(llvm!(take_message(message))));
        }
        Ok(Self { triple: normal, forced: true, layout: String::new() })
    }

    /// The same with this data layout, whatever a module or the triple says. An empty one changes nothing.
    pub fn with_layout(self, layout: &str) -> Result<Self, BadTarget> {
        let (layout, mut cause) = (layout.to_owned(), Vec::new());
        match llvm!(sys::irmut_check_layout(Bytes::new(&layout), &mut cause)) {
            true => Ok(Self { layout, ..self }),
            false => Err(BadTarget::Layout { layout, cause: lossy(&cause) }),
        }
    }

    pub(crate) fn layout(&self) -> &str {
        &self.layout
    }

    /// The triple that is forced, or that fills in.
    pub fn triple(&self) -> &str {
        &self.triple
    }

    /// Whether it overrides a module's own.
    pub fn is_forced(&self) -> bool {
        self.forced
    }
}

/// Whether the architecture of `triple` has scalable vectors. The cost models of the others abort on one.
pub fn triple_has_scalable_vectors(triple: &str) -> bool {
    ["aarch64", "arm64", "riscv"].iter().any(|architecture| triple.starts_with(architecture))
}

/// The version of the LLVM in use, such as `22.1.8`.
pub fn llvm_version() -> String {
    let (mut major, mut minor, mut patch) = (0, 0, 0);
    llvm!(LLVMGetVersion(&mut major, &mut minor, &mut patch));
    format!("{major}.{minor}.{patch}")
}

/// Whether the LLVM in use was built with assertions, which turn many miscompiles into crashes.
pub fn llvm_has_assertions() -> bool {
    env!("IRMUT_LLVM_ASSERTIONS") == "ON"
}

/// The file that LLVM was loaded from: `libLLVM.so`, or the program itself.
pub fn llvm_file() -> Option<PathBuf> {
    // SAFETY: `Dl_info` is plain pointers, `dladdr` takes any address, and on success the name is a C string.
    let name = unsafe {
        let mut info = std::mem::zeroed();
        (libc::dladdr(llvm_code_address() as _, &mut info) != 0).then(|| CStr::from_ptr(info.dli_fname))?
    };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

/// How to call a tool of the LLVM in use: `opt-22` where the `PATH` has that for it, else its full path.
pub fn llvm_tool(name: &str) -> String {
    let tool = Path::new(env!("IRMUT_LLVM_BINDIR")).join(name);
    let versioned = format!("{name}-{}", crate::LLVM_MAJOR);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&path).find_map(|folder| folder.join(&versioned).canonicalize().ok());
    if found.is_some() && found == tool.canonicalize().ok() { versioned } else { tool.display().to_string() }
}

/// An address inside LLVM's code, by which to find the file that holds it.
pub fn llvm_code_address() -> usize {
    LLVMContextCreate as *const () as usize
}
