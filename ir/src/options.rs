//! LLVM's own command-line options, which hold for the whole process.

use std::ffi::c_int;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, PoisonError};

use crate::sys::{Bytes, llvm};

unsafe extern "C" {
    fn irmut_set_option(name: Bytes, value: Bytes) -> c_int;
    fn irmut_reset_option(name: Bytes);
}

/// An option that LLVM does not take.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum OptionError {
    #[error("LLVM has no option {0}")]
    Unknown(String),
    #[error("LLVM refuses the value in {0}")]
    BadValue(String),
}

/// Sets an option written as for `opt`: `-name` or `-name=value`. [`switch_options`] holds the lock for it.
fn set_llvm_option(option: &str) -> Result<(), OptionError> {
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

/// Puts these options in force, in place of those of the last call.
pub fn switch_options(options: &[String]) -> Result<(), OptionError> {
    static IN_FORCE: Mutex<Vec<String>> = Mutex::new(Vec::new());
    // Every run asks, so the usual answer takes no lock, which a fork could inherit held.
    static HASH_IN_FORCE: AtomicU64 = AtomicU64::new(0);
    let hash =
        if options.is_empty() { 0 } else { BuildHasherDefault::<DefaultHasher>::new().hash_one(options) };
    if HASH_IN_FORCE.load(SeqCst) == hash {
        return Ok(());
    }
    let mut in_force = IN_FORCE.lock().unwrap_or_else(PoisonError::into_inner);
    for option in std::mem::replace(&mut *in_force, options.to_vec()) {
        let name = option.split('=').next().unwrap_or_default().trim_start_matches('-');
        llvm!(irmut_reset_option(Bytes::new(name)));
    }
    let set = options.iter().try_for_each(|option| set_llvm_option(option));
    HASH_IN_FORCE.store(if set.is_ok() { hash } else { !hash }, SeqCst);
    set
}
