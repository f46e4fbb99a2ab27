//! LLVM's own command-line options, which hold for the whole process.

use std::ffi::c_int;
use std::sync::{Mutex, PoisonError};

use crate::sys::{Bytes, llvm};

unsafe extern "C" {
    fn irmut_set_option(name: Bytes, value: Bytes) -> c_int;
}

/// An option that LLVM does not take.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum OptionError {
    #[error("LLVM has no option {0}")]
    Unknown(String),
    #[error("LLVM refuses the value in {0}")]
    BadValue(String),
}

/// Sets an option written as for `opt`: `-name` or `-name=value`. Call it before any pass runs.
pub fn set_llvm_option(option: &str) -> Result<(), OptionError> {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    crate::target::initialize_targets();
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    // Some options keep the text that they are given.
    let value: &str = value.to_owned().leak();
    match llvm!(irmut_set_option(Bytes::new(name.trim_start_matches('-')), Bytes::new(value))) {
        0 => Ok(()),
        1 => Err(OptionError::Unknown(name.to_owned())),
        _ => Err(OptionError::BadValue(option.to_owned())),
    }
}
