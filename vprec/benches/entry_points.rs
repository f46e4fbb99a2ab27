//! The cost of an operation through the C entry point, as a multiple of a native one behind a call.

use std::ffi::{CStr, c_char, c_int};
use std::hint::black_box;
use std::time::Instant;

extern crate irmut_vprec;

type Operation = extern "C" fn(f64, f64) -> f64;

unsafe extern "C" {
    fn irmut_vprec_configure(options: *const c_char) -> c_int;
    safe fn irmut_vprec_add_f64(a: f64, b: f64) -> f64;
    safe fn irmut_vprec_mul_f64(a: f64, b: f64) -> f64;
    safe fn irmut_vprec_div_f64(a: f64, b: f64) -> f64;
}

extern "C" fn add(a: f64, b: f64) -> f64 {
    a + b
}

extern "C" fn mul(a: f64, b: f64) -> f64 {
    a * b
}

extern "C" fn div(a: f64, b: f64) -> f64 {
    a / b
}

/// The best of many short rounds, which another process is unlikely to interrupt all of.
fn nanoseconds(operation: Operation, operands: &[(f64, f64)]) -> f64 {
    let round = |_| {
        let (operation, start) = (black_box(operation), Instant::now());
        for &(a, b) in operands {
            black_box(operation(a, b));
        }
        start.elapsed().as_secs_f64() * 1e9 / operands.len() as f64
    };
    (0..2000).map(round).fold(f64::INFINITY, f64::min)
}

fn main() {
    let spread =
        |index: u32, scale: f64| scale * (0.25 + (f64::from(index) * 0.618_033_988_749_895).fract() * 8.0);
    let cases: [(&str, &CStr, f64); 3] = [
        ("(10,5)", c"--preset=binary16", 1.0),
        ("(10,5), subnormal results", c"--preset=binary16", 1e-6),
        ("(10,5), --mode=full", c"--preset=binary16 --mode=full", 1.0),
    ];
    let operations: [(&str, Operation, Operation); 3] = [
        ("add", add, irmut_vprec_add_f64),
        ("mul", mul, irmut_vprec_mul_f64),
        ("div", div, irmut_vprec_div_f64),
    ];
    for (case, options, scale) in cases {
        // SAFETY: it is a C string.
        assert_eq!(unsafe { irmut_vprec_configure(options.as_ptr()) }, 0);
        for (name, native, rounded) in operations {
            let other_scale = if name == "add" { scale } else { 1.0 };
            let operands: Vec<_> =
                (0..4096).map(|i| (spread(i, scale), spread(7 * i + 3, other_scale))).collect();
            let (native, rounded) = (nanoseconds(native, &operands), nanoseconds(rounded, &operands));
            println!(
                "{case:26} {name}  native {native:.2} ns  vprec {rounded:5.2} ns  ratio {:.1}",
                rounded / native
            );
        }
    }
}
