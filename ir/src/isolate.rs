//! Runs work in a forked child, so that a crash, hang or memory blow-up in LLVM is only a result.

use std::ffi::{CStr, c_char, c_int};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::Duration;

pub use crate::clock::{limit_processor_time, restart_clock};
pub use crate::interference::memory_ulimit;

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
    /// As they are for an input of this size.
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
    /// A signal killed it. LLVM's fatal errors and failed allocations are `SIGABRT`.
    Signal(i32),
    /// It used up its time.
    TimedOut,
    /// Something called `exit`.
    Exited,
    /// Rust code panicked: a fault of irmut's, not LLVM's.
    Panicked,
}

/// What a child left behind.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// How it ended.
    pub ending: Ending,
    /// What the work wrote before that.
    pub output: Vec<u8>,
    /// The start of its standard error.
    pub stderr: String,
}

const PANICKED: c_int = 101;
const EXITED: c_int = 102;
/// The machine verifier prints a whole function before it says what is wrong.
const MAX_STDERR_BYTES: u64 = 4 << 20;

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

/// Runs `work` in a copy of this process. What it writes to its file is unbuffered, and so survives a crash.
///
/// Only the calling thread is copied: `work` must not need a lock that another thread may hold.
pub fn run(limits: Limits, work: impl FnOnce(&mut File)) -> io::Result<Report> {
    run_until(limits, None, work)
}

/// As [`run`], but kills the child once `should_stop` says so.
pub(crate) fn run_until(
    limits: Limits,
    should_stop: Option<&dyn Fn() -> bool>,
    work: impl FnOnce(&mut File),
) -> io::Result<Report> {
    // Files, not pipes: no child can block on them, or keep another's open.
    let (mut output, mut stderr) = (memory_file()?, memory_file()?);
    // SAFETY: the child runs `work` and leaves by `_exit`, never returning into the caller.
    let child = unsafe { libc::fork() };
    if child < 0 {
        return Err(io::Error::last_os_error());
    }
    if child == 0 {
        confine(limits, &stderr);
        let status = if catch_unwind(AssertUnwindSafe(|| work(&mut output))).is_ok() { 0 } else { PANICKED };
        // SAFETY: ends the child without the parent's exit handlers.
        unsafe { libc::_exit(status) }
    }
    should_stop.inspect(|should_stop| kill_when(child, should_stop));
    let ending = wait(child)?;
    let (mut written, mut complaints) = (Vec::new(), Vec::new());
    output.rewind()?;
    output.read_to_end(&mut written)?;
    stderr.rewind()?;
    stderr.take(MAX_STDERR_BYTES).read_to_end(&mut complaints)?;
    Ok(Report { ending, output: written, stderr: crate::sys::lossy(&complaints) })
}

/// A file that has no name and takes no disk.
pub fn memory_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and the new descriptor has no other owner.
    unsafe {
        match libc::memfd_create(c"irmut".as_ptr(), libc::MFD_CLOEXEC) {
            -1 => Err(io::Error::last_os_error()),
            descriptor => Ok(File::from_raw_fd(descriptor)),
        }
    }
}

pub(crate) fn address_space_bytes() -> Option<u64> {
    let pages: u64 = std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()?;
    // SAFETY: only reads a constant.
    Some(pages * u64::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).ok()?)
}

/// Lets this process's address space grow by no more than `bytes`.
pub fn limit_memory(bytes: u64) {
    if let Some(total) = address_space_bytes().map(|used| used.saturating_add(bytes)) {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: plain system calls on this process, with pointers to live values.
        unsafe {
            libc::getrlimit(libc::RLIMIT_AS, &mut limit);
            // The hard limit stays, since an emulator that this process starts needs more.
            libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: total.min(limit.rlim_cur), ..limit });
        }
    }
}

/// How much this process's address space may still grow, if it has a limit.
#[doc(hidden)]
pub fn memory_left() -> Option<u64> {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: a plain system call with a pointer to a live value.
    unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
    (limit.rlim_cur != libc::RLIM_INFINITY)
        .then(|| Some(limit.rlim_cur.saturating_sub(address_space_bytes()?)))?
}

fn confine(limits: Limits, stderr: &File) {
    extern "C" fn leave() {
        // SAFETY: skips the exit handlers inherited from the parent, such as libFuzzer's.
        unsafe { libc::_exit(EXITED) }
    }
    // SAFETY: plain system calls on this process, with pointers to live values.
    unsafe {
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::dup2(stderr.as_raw_fd(), 2);
        let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT];
        for signal in faults.into_iter().chain([libc::SIGPROF, libc::SIGINT, libc::SIGTERM]) {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::atexit(leave);
    }
    restart_clock(limits.time);
    limit_memory(limits.memory_bytes);
    abort_on_fatal_error();
}

static FATAL_ERROR: OnceLock<String> = OnceLock::new();

/// For a signal handler: what LLVM said, if this process is dying of a fatal error.
#[doc(hidden)]
pub fn fatal_error() -> Option<&'static str> {
    FATAL_ERROR.get().map(String::as_str)
}

/// Sets [`fatal_error`], for a process that is about to die of what another LLVM said.
#[doc(hidden)]
pub fn note_last_words(said: &str) {
    let _ = FATAL_ERROR.set(said.to_owned());
}

/// Has LLVM's fatal errors print their message and abort. Left alone, some of them call `exit`.
pub fn abort_on_fatal_error() {
    extern "C" fn fatal(reason: *const c_char) {
        // SAFETY: LLVM passes a C string, and descriptor 2 stays open until the abort.
        let (reason, mut stderr) = unsafe { (CStr::from_ptr(reason), File::from_raw_fd(2)) };
        let message = FATAL_ERROR.get_or_init(|| format!("LLVM ERROR: {}", reason.to_string_lossy()));
        let _ = writeln!(stderr, "{message}");
        std::process::abort();
    }
    // SAFETY: the handler is a plain function.
    unsafe {
        llvm_sys::error_handling::LLVMResetFatalErrorHandler();
        llvm_sys::error_handling::LLVMInstallFatalErrorHandler(Some(fatal));
    }
}

/// Returns once the child has ended or been killed, and leaves it to be waited for.
fn kill_when(child: libc::pid_t, should_stop: &dyn Fn() -> bool) {
    const POLL_MILLIS: c_int = 20;
    // SAFETY: `child` is ours, all zeros is a valid `siginfo_t`, and the pointers are to live values.
    unsafe {
        // It only wakes us sooner. Where the kernel has none, `poll` just sleeps.
        let fd = libc::syscall(libc::SYS_pidfd_open, child, 0) as c_int;
        let (mut info, flags) = (std::mem::zeroed(), libc::WEXITED | libc::WNOHANG | libc::WNOWAIT);
        while libc::waitid(libc::P_PID, child as _, &mut info, flags) == 0 && info.si_pid() == 0 {
            if should_stop() {
                libc::kill(child, libc::SIGKILL);
            }
            libc::poll(&mut libc::pollfd { fd, events: libc::POLLIN, revents: 0 }, 1, POLL_MILLIS);
        }
        libc::close(fd);
    }
}

fn wait(child: libc::pid_t) -> io::Result<Ending> {
    let mut status = 0;
    // SAFETY: `child` is ours, and `status` is live.
    while unsafe { libc::waitpid(child, &mut status, 0) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(if libc::WIFSIGNALED(status) {
        match libc::WTERMSIG(status) {
            libc::SIGPROF => Ending::TimedOut,
            signal => Ending::Signal(signal),
        }
    } else {
        match libc::WEXITSTATUS(status) {
            0 => Ending::Finished,
            PANICKED => Ending::Panicked,
            _ => Ending::Exited,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMITS: Limits = Limits { time: Duration::from_millis(300), memory_bytes: 64 << 20 };

    #[test]
    fn output_survives_a_crash() {
        let report = run(LIMITS, |out| {
            out.write_all(b"so far").unwrap();
            std::process::abort();
        });
        let report = report.unwrap();
        assert_eq!((report.ending, &report.output[..]), (Ending::Signal(libc::SIGABRT), &b"so far"[..]));
    }

    #[test]
    fn time_and_memory_are_limited() {
        let spin = |_: &mut File| loop {
            std::hint::spin_loop();
        };
        assert_eq!(run(LIMITS, spin).unwrap().ending, Ending::TimedOut);
        let hoard = |_: &mut File| drop(std::hint::black_box(vec![0u8; 1 << 30]));
        assert_eq!(run(LIMITS, hoard).unwrap().ending, Ending::Signal(libc::SIGABRT));
        let block = |_: &mut File| std::thread::sleep(Duration::MAX);
        assert_eq!(run(Limits { time: LIMITS.time / 10, ..LIMITS }, block).unwrap().ending, Ending::TimedOut);
        assert_eq!(run(LIMITS, |_| ()).unwrap().ending, Ending::Finished);
    }
}
