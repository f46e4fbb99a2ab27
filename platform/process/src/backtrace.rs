//! Where in LLVM a [child](crate::child) died or spent its time.
//!
//! The child only writes addresses. Its parent has the same libraries at the same places, and names them.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::null_mut;
use std::time::Duration;

/// A stack is cut off below this many frames.
pub const MAX_FRAMES: usize = 256;

const PREFIX: &str = "stack";
const HANDLER_STACK_BYTES: usize = 256 << 10;

unsafe extern "C" {
    fn __cxa_demangle(
        name: *const c_char,
        out: *mut c_char,
        size: *mut usize,
        status: *mut c_int,
    ) -> *mut c_char;
}

/// Writes the stack to the trail as one line
/// when the process crashes, and whenever it has computed for another `interval`.
pub(crate) fn record(interval: Option<Duration>) {
    // A stack of its own lets the handler run after a stack overflow.
    let stack = Vec::<u8>::with_capacity(HANDLER_STACK_BYTES).leak().as_mut_ptr();
    // SAFETY: the stack is leaked, all zeros is a valid `sigaction`, and the other pointers are live.
    unsafe {
        // The first call loads the unwinder, which a handler must not have to do.
        libc::backtrace([null_mut()].as_mut_ptr(), 1);
        let stack = libc::stack_t { ss_sp: stack.cast(), ss_flags: 0, ss_size: HANDLER_STACK_BYTES };
        libc::sigaltstack(&stack, null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = write_stack as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaddset(&mut action.sa_mask, libc::SIGVTALRM);
        libc::sigaction(libc::SIGVTALRM, &action, null_mut());
        action.sa_flags |= libc::SA_RESETHAND;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT] {
            libc::sigaction(signal, &action, null_mut());
        }
    }
    sample_every(interval);
}

/// Changes the interval at which the stack is [recorded](crate::child::Sender::record_stacks).
pub fn sample_every(interval: Option<Duration>) {
    let interval = interval.unwrap_or_default();
    crate::clock::set_timer(libc::ITIMER_VIRTUAL, interval, interval);
}

extern "C" fn write_stack(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
    const LINE_BYTES: usize = 17 * MAX_FRAMES + 16;
    let (mut frames, mut line) = ([null_mut(); MAX_FRAMES], [0u8; LINE_BYTES]);
    // SAFETY: the buffer has room for that many.
    let depth = unsafe { libc::backtrace(frames.as_mut_ptr(), MAX_FRAMES as c_int) };
    let mut rest = &mut line[..];
    let _ = write!(rest, "{PREFIX}");
    for frame in frames.iter().take(depth as usize) {
        let _ = write!(rest, " {:x}", frame.addr());
    }
    let _ = writeln!(rest);
    let length = LINE_BYTES - rest.len();
    crate::trail::write(&line[..length]);
    if signal != libc::SIGVTALRM {
        // SAFETY: safe in a handler. The signal's default action is back, and ends the process.
        unsafe { libc::raise(crate::interference::signal_to_die_by(signal, info)) };
    }
}

/// The addresses in a line that [`record`] wrote, innermost first. `None` for any other line.
pub(crate) fn addresses(line: &str) -> Option<Vec<usize>> {
    let words = line.strip_prefix(PREFIX)?.split_whitespace();
    words.map(|word| usize::from_str_radix(word, 16).ok()).collect()
}

fn look_up(address: usize) -> Option<libc::Dl_info> {
    // SAFETY: all zeros is a valid `Dl_info`, and `dladdr` only compares the address.
    unsafe {
        let mut info = std::mem::zeroed();
        (libc::dladdr(address as *const c_void, &mut info) != 0).then_some(info)
    }
}

/// A C++ symbol as its source spells it; any other as it is.
pub fn demangle(symbol: &CStr) -> String {
    // SAFETY: the name is a C string, and the demangler's result is null or ours to free.
    unsafe {
        let plain = __cxa_demangle(symbol.as_ptr(), null_mut(), null_mut(), &mut 0);
        let name =
            if plain.is_null() { symbol } else { CStr::from_ptr(plain) }.to_string_lossy().into_owned();
        libc::free(plain.cast());
        name
    }
}

/// The file that holds an address, and where that file's address 0 is in memory.
pub fn file_holding(address: usize) -> Option<(PathBuf, usize)> {
    let info = look_up(address)?;
    let is_program = look_up(look_up as *const () as usize)?.dli_fbase == info.dli_fbase;
    // SAFETY: the loader's names are C strings that outlive this.
    let name = OsStr::from_bytes(unsafe { CStr::from_ptr(info.dli_fname) }.to_bytes());
    // The program's own name is only what it was called by.
    Some((if is_program { std::env::current_exe().ok()? } else { name.into() }, info.dli_fbase.addr()))
}
