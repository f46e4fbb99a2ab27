//! libFuzzer's hooks. It gives them no feedback, so the same arguments always give the same bytes.

use std::ffi::c_uint;
use std::sync::{Mutex, PoisonError};

use crate::engine::Engine;
use crate::{bytes, without_unwinding};

static ENGINE: Mutex<Option<Engine>> = Mutex::new(None);

extern "C" fn at_exit() {
    // The lock is taken if a signal handler exits in the middle of a mutation.
    without_unwinding(|| {
        ENGINE.try_lock().ok().and_then(|mut engine| engine.as_mut().map(Engine::write_stats))
    });
}

fn mutant(parent: &[u8], donor: Option<&[u8]>, seed: c_uint, max_size: usize) -> Vec<u8> {
    without_unwinding(|| {
        let mut engine = ENGINE.lock().unwrap_or_else(PoisonError::into_inner);
        let engine = engine.get_or_insert_with(|| {
            // SAFETY: the handler is a plain function.
            unsafe { libc::atexit(at_exit) };
            Engine::start("libFuzzer")
        });
        engine.mutant(parent, donor, seed.into(), max_size)
    })
}

/// # Safety
/// `out` must be null or have room for `mutant`.
unsafe fn deliver(mutant: &[u8], out: *mut u8) -> usize {
    if out.is_null() {
        return 0;
    }
    // SAFETY: the caller's promise.
    unsafe { out.copy_from_nonoverlapping(mutant.as_ptr(), mutant.len()) };
    mutant.len()
}

/// Replaces a module, as text or bitcode, with the bitcode of a mutant, and returns its size.
/// Returns 0 and writes nothing if no module fits in `max_size` bytes.
///
/// # Safety
/// `data` must have `size` readable and `max_size` writable bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerCustomMutator(
    data: *mut u8,
    size: usize,
    max_size: usize,
    seed: c_uint,
) -> usize {
    // SAFETY: the caller's promise. The input is no longer borrowed when it is overwritten.
    unsafe { deliver(&mutant(bytes(data, size), None, seed, max_size), data) }
}

/// As [`LLVMFuzzerCustomMutator`], but writes to `out`, and now and then takes code from `second`.
///
/// # Safety
/// Each pointer must have as many bytes as the size after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn LLVMFuzzerCustomCrossOver(
    first: *const u8,
    first_size: usize,
    second: *const u8,
    second_size: usize,
    out: *mut u8,
    max_size: usize,
    seed: c_uint,
) -> usize {
    // SAFETY: the caller's promise. The inputs are no longer borrowed when `out` is written.
    unsafe {
        deliver(&mutant(bytes(first, first_size), Some(bytes(second, second_size)), seed, max_size), out)
    }
}
