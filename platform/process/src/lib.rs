//! Runs work in a forked [child], so that a crash, hang or memory blow-up in LLVM is only a result.

pub mod backtrace;
pub mod child;
mod clock;
pub mod confine;
mod interference;
mod memory;
mod parallel;
pub mod trail;
mod watch;

use std::time::Duration;

pub use clock::{limit_processor_time, restart_clock};
pub use memory::{contents, detach_from_file, limit_memory, memory_file, memory_left, memory_ulimit};
pub use parallel::{fork, in_parallel};
pub use watch::leave;

/// What a child may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Processor time, which a busy machine does not stretch. A child that blocks gets ten times
    /// this, not counting the time for which it is stopped.
    pub time: Duration,
    /// Address space beyond what the parent has.
    pub memory_bytes: u64,
}

impl Limits {
    /// The limits for an input of this size.
    pub fn stretched_for(self, input: &[u8]) -> Self {
        Self {
            time: self.time.saturating_mul(1 + (input.len() >> 16) as u32),
            memory_bytes: self.memory_bytes.saturating_add(256 * input.len() as u64),
        }
    }
}

/// How a child ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The work returned.
    Finished,
    /// A signal killed the child. LLVM's fatal errors and failed allocations are `SIGABRT`.
    Signal(i32),
    /// The child used up its time.
    TimedOut,
    /// Something called `exit`.
    Exited,
    /// Rust code panicked: a fault of irmut's, not LLVM's.
    Panicked,
}

/// The usual name of a signal, such as `SIGSEGV`.
pub fn signal_name(signal: i32) -> &'static str {
    match signal {
        libc::SIGSEGV => "SIGSEGV",
        libc::SIGABRT => "SIGABRT",
        libc::SIGBUS => "SIGBUS",
        libc::SIGILL => "SIGILL",
        libc::SIGFPE => "SIGFPE",
        libc::SIGTRAP => "SIGTRAP",
        libc::SIGKILL => "SIGKILL",
        libc::SIGTERM => "SIGTERM",
        libc::SIGINT => "SIGINT",
        libc::SIGHUP => "SIGHUP",
        libc::SIGXCPU => "SIGXCPU (`ulimit -t`)",
        libc::SIGXFSZ => "SIGXFSZ (`ulimit -f`)",
        _ => "a signal",
    }
}
