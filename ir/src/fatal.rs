//! LLVM's fatal errors.

use std::ffi::{CStr, c_char};
use std::io::Write;
use std::sync::{Once, OnceLock};

use llvm_sys::error_handling::{LLVMInstallFatalErrorHandler, LLVMResetFatalErrorHandler};

use crate::sys::llvm;

static FATAL_ERROR: OnceLock<String> = OnceLock::new();

/// For a signal handler: what LLVM said, if this process is dying of a fatal error.
pub fn fatal_error() -> Option<&'static str> {
    FATAL_ERROR.get().map(String::as_str)
}

/// Sets [`fatal_error`], for a process that is about to die of what another LLVM said.
pub fn note_last_words(said: &str) {
    let _ = FATAL_ERROR.set(said.to_owned());
}

/// Has LLVM's fatal errors print their message and abort. Left alone, some of them call `exit`.
pub fn abort_on_fatal_error() {
    extern "C" fn fatal(reason: *const c_char) {
        // SAFETY: LLVM passes a C string.
        let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
        let _ = writeln!(
            std::io::stderr(),
            "{}",
            FATAL_ERROR.get_or_init(|| format!("LLVM ERROR: {}", crate::printable(&reason)))
        );
        std::process::abort();
    }
    static DONE: Once = Once::new();
    DONE.call_once(|| {
        llvm!(LLVMResetFatalErrorHandler());
        llvm!(LLVMInstallFatalErrorHandler(Some(fatal)));
    });
}
