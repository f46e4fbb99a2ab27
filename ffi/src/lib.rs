//! irmut's mutator as a C library: `libirmut_mutator.a` and `libirmut_mutator.so`, declared in
//! `include/irmut_mutator.h`. It has libFuzzer's two hooks and AFL++'s `afl_custom_*`.
//!
//! Settings come from `IRMUT_STRATEGIES`, `IRMUT_WEIGHTS`, `IRMUT_MTRIPLE` and `IRMUT_STATS`.
//!
//! ```
//! let mut data = vec![0u8; 4096];
//! // SAFETY: the buffer has room for 4096 bytes.
//! let size = unsafe { irmut_mutator::LLVMFuzzerCustomMutator(data.as_mut_ptr(), 0, data.len(), 1) };
//! assert!(irmut_ir::Module::parse(&data[..size])?.instructions().count() > 0);
//! # Ok::<(), irmut_ir::ReadError>(())
//! ```

mod afl;
mod engine;
mod libfuzzer;

pub use libfuzzer::{LLVMFuzzerCustomCrossOver, LLVMFuzzerCustomMutator};

/// # Safety
/// `data` must be null or have `size` readable bytes, which do not change during `'a`.
unsafe fn bytes<'a>(data: *const u8, size: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if data.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(data, size) } }
}

/// Runs `work`; a panic, which has printed its message, gives the default instead of reaching C.
fn without_unwinding<R: Default>(work: impl FnOnce() -> R) -> R {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_no_mutant() {
        assert_eq!(super::without_unwinding::<usize>(|| panic!("a fault of irmut's")), 0);
    }
}
