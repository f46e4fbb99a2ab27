//! irmut under libFuzzer. A fuzz target is one line:
//!
//! ```no_run
//! #![no_main]
//! irmut_libfuzzer::ir_fuzz_target!(irmut_strategies::registry());
//! ```
//!
//! Settings come from the `IRMUT_*` environment variables, and from the program's name and command
//! line as for `llvm-opt-fuzzer` and `llvm-isel-fuzzer`.

mod arguments;
mod counters;
mod crash;
mod session;
mod shell;
mod tool;

pub use tool::Tool;

#[doc(hidden)]
pub use session::{cross_over, initialize, mutate, test_one};
#[doc(hidden)]
pub use {libc, libfuzzer_sys};

/// Defines a libFuzzer target that fuzzes LLVM with the strategies of a `Registry`. A second
/// argument names the [`Tool`]: `Passes`, the default, or `Codegen`.
///
/// It stands in for `fuzz_target!`, which cannot set default flags, and whose panic hook would
/// abort where the mutator undoes a faulty strategy.
#[macro_export]
macro_rules! ir_fuzz_target {
    ($registry:expr) => {
        $crate::ir_fuzz_target!($registry, Passes);
    };
    ($registry:expr, $tool:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn LLVMFuzzerInitialize(
            argc: *mut $crate::libc::c_int,
            argv: *mut *mut *mut $crate::libc::c_char,
        ) -> $crate::libc::c_int {
            let registry = $registry;
            // SAFETY: libFuzzer passes the addresses of main's arguments.
            unsafe { $crate::initialize(registry, $crate::Tool::$tool, argc, argv) };
            0
        }

        #[unsafe(no_mangle)]
        #[allow(improper_ctypes_definitions, reason = "libfuzzer-sys calls it from Rust")]
        extern "C" fn rust_fuzzer_test_input(input: &[u8]) -> i32 {
            $crate::test_one(input)
        }

        $crate::libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::mutate(data, size, max_size, seed)
        });

        $crate::libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
            $crate::cross_over(first, second, out, seed)
        });
    };
}
