//! Ends of a child that are the doing of the user, the input's author or the machine, and so say nothing about LLVM.

use std::io;

use crate::memory::{address_space_bytes, tightest_limit};
use crate::{Ending, Limits, memory_ulimit, signal_name};

/// The signals by which a process dies of its own faults.
const FAULTS: [i32; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGTRAP];

/// What LLVM, the C++ library, Rust and the loader say when an allocation fails.
const NO_MEMORY: [&str; 5] =
    ["out of memory", "bad_alloc", "memory allocation of", "Cannot allocate memory", "failed to map segment"];

/// With less room than this, a stack that cannot grow looks like any other `SIGSEGV`.
const ROOM_FOR_A_STACK: u64 = 64 << 20;

/// Why a child that ended like this was not left to run. The error's kind is `Interrupted` or `OutOfMemory`.
pub(crate) fn cause(ending: Ending, stderr: &str, trail: &str, limits: Limits) -> Option<io::Error> {
    if let Some(attempt) = crate::trail::attempt(trail, ending == Ending::Signal(libc::SIGSYS)) {
        return Some(io::Error::new(io::ErrorKind::Interrupted, attempt));
    }
    let Ending::Signal(signal) = ending else { return None };
    if !FAULTS.contains(&signal) {
        let cause = format!("its process was killed from outside, by {}", signal_name(signal));
        return Some(io::Error::new(io::ErrorKind::Interrupted, cause));
    }
    let room = tightest_limit()?.0.saturating_sub(address_space_bytes()?);
    let ran_out = room < ROOM_FOR_A_STACK || NO_MEMORY.iter().any(|words| stderr.contains(words));
    let cause = format!("its process ran out of memory under `{}`", memory_ulimit()?);
    (ran_out && room < limits.memory_bytes).then(|| io::Error::new(io::ErrorKind::OutOfMemory, cause))
}

/// For the handler of a fault: the signal to die by. One that another process sent is no fault.
///
/// # Safety
/// `info` must be what the kernel gave the handler.
pub(crate) unsafe fn signal_to_die_by(signal: i32, info: *const libc::siginfo_t) -> i32 {
    // SAFETY: the caller's promise; the sender is set for a signal from `kill`.
    let was_sent = unsafe { (*info).si_code == libc::SI_USER && (*info).si_pid() != libc::getpid() };
    if was_sent { libc::SIGKILL } else { signal }
}
