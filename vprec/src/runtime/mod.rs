//! The C functions of `include/irmut_vprec.h`.

mod environment;
mod settings;
mod state;

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int};

use crate::{Direction, Width};

/// # Safety
/// `options` must be null or a C string.
#[unsafe(no_mangle)]
unsafe extern "C" fn irmut_vprec_configure(options: *const c_char) -> c_int {
    // SAFETY: the caller's promise.
    let options = if options.is_null() { c"" } else { unsafe { CStr::from_ptr(options) } };
    match state::configure(&options.to_string_lossy()) {
        Ok(()) => 0,
        // Help is no failure, but it configured nothing either.
        Err(failure) => failure.report().max(1),
    }
}

#[unsafe(no_mangle)]
extern "C" fn irmut_vprec_start() {
    state::start();
}

macro_rules! operation {
    ($single:ident, $double:ident, |$($operand:ident),*| $native:expr) => {
        #[unsafe(no_mangle)]
        extern "C" fn $single($($operand: f32),*) -> f32 {
            settings::apply([$($operand),*], |[$($operand),*]| $native)
        }

        #[unsafe(no_mangle)]
        extern "C" fn $double($($operand: f64),*) -> f64 {
            settings::apply([$($operand),*], |[$($operand),*]| $native)
        }
    };
}
operation!(irmut_vprec_add_f32, irmut_vprec_add_f64, |a, b| a + b);
operation!(irmut_vprec_sub_f32, irmut_vprec_sub_f64, |a, b| a - b);
operation!(irmut_vprec_mul_f32, irmut_vprec_mul_f64, |a, b| a * b);
operation!(irmut_vprec_div_f32, irmut_vprec_div_f64, |a, b| a / b);
operation!(irmut_vprec_fma_f32, irmut_vprec_fma_f64, |a, b, c| a.mul_add(b, c));

#[unsafe(no_mangle)]
extern "C" fn irmut_vprec_cast_f64_f32(value: f64) -> f32 {
    settings::cast(value)
}

/// Verificarlo declares this variadic. On Linux an `int` is passed in the same way in either case.
#[unsafe(no_mangle)]
extern "C" fn interflop_call(request: c_int, value: c_int) {
    let (width, is_range) = match request {
        2 => (Width::Binary32, false),
        3 => (Width::Binary64, false),
        4 => (Width::Binary32, true),
        5 => (Width::Binary64, true),
        _ => {
            return state::say(format_args!(
                "interflop_call: request {request} is not VPREC's, and is ignored"
            ));
        }
    };
    state::change_format(width, |format| match is_range {
        true => format.with_range(width, value.into()).map_err(|error| format!("range {error}")),
        false => format.with_precision(width, value.into()).map_err(|error| format!("precision {error}")),
    });
}

/// A value of a call: `at` points to it, in an object that reaches from `begin` to `end`.
#[repr(C)]
struct Span {
    begin: *mut u8,
    at: *mut u8,
    end: *mut u8,
}

/// # Safety
/// `site` must be a C string that never changes. `spans` must have an entry for each of its inputs
/// or outputs, whose object is writable.
unsafe fn cross(site: *const c_char, direction: Direction, spans: *const Span) {
    // SAFETY: the caller's promise.
    let description = || unsafe { CStr::from_ptr(site) }.to_bytes();
    let value = |index| -> &[Cell<u8>] {
        // SAFETY: the caller's promise; the index is that of one of the site's values.
        let Span { begin, at, end } = unsafe { spans.add(index).read() };
        if !(begin..end).contains(&at) {
            return &[];
        }
        // SAFETY: these bytes are within the object. Cells allow two values to overlap.
        unsafe { std::slice::from_raw_parts(at.cast(), end.addr() - at.addr()) }
    };
    state::cross(site.addr(), description, direction, value);
}

/// # Safety
/// As for [`cross`].
#[unsafe(no_mangle)]
unsafe extern "C" fn irmut_vprec_enter(site: *const c_char, inputs: *const Span) {
    // SAFETY: the caller's promise.
    unsafe { cross(site, Direction::Input, inputs) }
}

/// # Safety
/// As for [`cross`].
#[unsafe(no_mangle)]
unsafe extern "C" fn irmut_vprec_exit(site: *const c_char, outputs: *const Span) {
    // SAFETY: the caller's promise.
    unsafe { cross(site, Direction::Output, outputs) }
}

#[unsafe(no_mangle)]
extern "C" fn irmut_vprec_depth() -> u64 {
    state::with_stack(|stack| stack.depth() as u64).unwrap_or(0)
}

#[unsafe(no_mangle)]
extern "C" fn irmut_vprec_unwind(depth: u64) {
    state::unwind(depth as usize);
}

fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the handler is a function of this library, and the C library runs it before an unload.
    unsafe { libc::atexit(handler) };
}

/// Ends the process without its exit handlers, which may be what is running, or may call us again.
fn quit(status: c_int) -> ! {
    // SAFETY: a null stream asks for all of them to be flushed.
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(status)
    }
}
