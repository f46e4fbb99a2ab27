//! Forks a child and watches it until it ends.
//!
//! A fork copies one thread and every lock. A lock that another thread held, whether in the C library,
//! in LLVM or in Rust, is then never released in the child. No list of such locks can be whole, so the
//! parent notices a child that waits for one, and forks anew.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, Signal, WaitOptions, WaitStatus, kill_process, pidfd_open, waitpid};

use crate::clock::{Clock, processor_time};
use crate::{Ending, Limits, limit_memory, restart_clock};

const PANICKED: c_int = 101;
pub(crate) const EXITED: c_int = 102;
const MET_A_LOCK: c_int = 103;

/// How often the parent looks. Counting looks, and not time, leaves out a pause by Ctrl-Z.
const TICK: Duration = Duration::from_millis(20);

/// A child that has slept for this many lengths of its limit, in a row, is blocked for good.
pub(crate) const PATIENCE: u32 = 10;

/// How long past its limit a child may compute, so that its own timer comes first.
const GRACE: Duration = Duration::from_millis(250);

/// Ends a child without the exit handlers and buffers that it inherited.
pub fn leave(status: c_int) -> ! {
    // SAFETY: ending the process is always sound.
    unsafe { libc::_exit(status) }
}

/// Runs `work` in a child that prints to `stderr`. `None` if the child met an inherited lock.
pub(crate) fn fork(
    limits: Limits,
    stderr: &File,
    should_stop: &dyn Fn() -> bool,
    work: impl FnOnce(),
) -> io::Result<Option<Ending>> {
    let clock = Clock::new(limits.time)?;
    // SAFETY: the child runs `work` and leaves by `_exit`, never returning into the caller.
    let child = unsafe { libc::fork() };
    if child < 0 {
        return Err(io::Error::last_os_error());
    }
    let Some(child) = Pid::from_raw(child) else {
        clock.adopt();
        prepare(limits, stderr);
        leave(if catch_unwind(AssertUnwindSafe(work)).is_ok() { 0 } else { PANICKED })
    };
    let (status, is_overdue) = wait(child, &clock, should_stop)?;
    Ok(Some(match (status.terminating_signal(), status.exit_status()) {
        (Some(libc::SIGKILL), _) if is_overdue => Ending::TimedOut,
        (Some(libc::SIGPROF), _) => Ending::TimedOut,
        (Some(signal), _) => Ending::Signal(signal),
        (_, Some(MET_A_LOCK)) => return Ok(None),
        (_, Some(0)) => Ending::Finished,
        (_, Some(PANICKED)) => Ending::Panicked,
        _ => Ending::Exited,
    }))
}

fn prepare(limits: Limits, stderr: &File) {
    /// `exit` drops this before it runs the inherited handlers, such as libFuzzer's, or takes their lock.
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            leave(EXITED)
        }
    }
    thread_local!(static LEAVE: Leave = const { Leave });
    // SAFETY: plain system calls on this process. All zeros is a valid `sigaction`, with an empty mask.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT];
        for signal in faults.into_iter().chain([libc::SIGPROF, libc::SIGINT, libc::SIGTERM]) {
            libc::signal(signal, libc::SIG_DFL);
        }
        action.sa_sigaction = leave_if_at_a_lock as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(libc::SIGURG, &action, std::ptr::null_mut());
        libc::sigprocmask(libc::SIG_SETMASK, &action.sa_mask, std::ptr::null_mut());
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::dup2(stderr.as_raw_fd(), 1);
        libc::dup2(stderr.as_raw_fd(), 2);
    }
    crate::confine::mark_expendable();
    restart_clock(limits.time);
    let _ = LEAVE.try_with(|_| ());
    limit_memory(limits.memory_bytes);
}

/// The parent sends `SIGURG` to a child whose only thread sleeps. No thread is there to end a wait for a lock.
extern "C" fn leave_if_at_a_lock(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: with SA_SIGINFO the kernel passes the interrupted context, set up to repeat its system call.
    let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext };
    #[cfg(target_arch = "x86_64")]
    let call = registers.gregs[libc::REG_RAX as usize];
    #[cfg(target_arch = "aarch64")]
    let call = registers.regs[8] as i64;
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let call = (registers, -1).1;
    if call == libc::SYS_futex {
        leave(MET_A_LOCK);
    }
}

/// How many threads a process has, if it sleeps. One that is stopped, or waits for a processor, does not.
fn sleeping_threads(process: Pid) -> Option<u32> {
    let Ok(stat) = std::fs::read_to_string(format!("/proc/{}/stat", process.as_raw_pid())) else {
        return Some(1);
    };
    stat.rsplit_once(") ")?.1.strip_prefix("S ")?.split(' ').nth(16)?.parse().ok()
}

/// The child's status, and whether it was killed for going past its limit.
fn wait(child: Pid, clock: &Clock, should_stop: &dyn Fn() -> bool) -> io::Result<(WaitStatus, bool)> {
    // The descriptor only wakes us sooner. Where the kernel has none, `poll` just sleeps.
    let ended = pidfd_open(child, PidfdFlags::empty()).ok();
    let mut ended = Vec::from_iter(ended.iter().map(|ended| PollFd::new(ended, PollFlags::IN)));
    let tick = Timespec { tv_sec: 0, tv_nsec: TICK.subsec_nanos().into() };
    let (mut used, mut idle_ticks, mut is_overdue) = (Duration::ZERO, 0, false);
    loop {
        let has_ticked = poll(&mut ended, Some(&tick)) == Ok(0);
        if let Some((_, status)) = waitpid(Some(child), WaitOptions::NOHANG)? {
            return Ok((status, is_overdue));
        }
        let before = std::mem::replace(&mut used, processor_time(child.as_raw_pid()));
        let [limit, since] = clock.read();
        // The handler of our own signal takes a little time, which is no progress.
        if used.saturating_sub(before) > Duration::from_micros(if idle_ticks == 1 { 1000 } else { 0 }) {
            idle_ticks = 0;
        } else if let Some(threads) = sleeping_threads(child).filter(|_| has_ticked) {
            idle_ticks += 1;
            if (idle_ticks, threads) == (1, 1) {
                let _ = kill_process(child, Signal::URG);
            }
        }
        let is_blocked = TICK * idle_ticks > limit.saturating_mul(PATIENCE);
        is_overdue |= !limit.is_zero() && (is_blocked || used > since + limit + GRACE);
        if is_overdue || should_stop() {
            let _ = kill_process(child, Signal::KILL);
        }
    }
}
