//! Saying what was running when LLVM crashed or hung, before libFuzzer stores the input and exits.

use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use irmut_ir::fatal_error;
use irmut_process::signal_name;
use irmut_run::{Crash, Finding, LastWords, Symptom};

const SIGNALS: [c_int; 6] =
    [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE, libc::SIGABRT, libc::SIGALRM];

/// The report is made on this stack, which also lets a stack overflow be handled at all.
const STACK_BYTES: usize = 8 << 20;
const REPORT_SECONDS: u32 = 10;

/// The run in progress.
pub struct Run {
    /// The input as libFuzzer has it.
    pub input: Vec<u8>,
    pub pass: String,
    /// When the passes began, while they are running.
    pub since: Option<Instant>,
}

static RUN: Mutex<Run> = Mutex::new(Run { input: Vec::new(), pass: String::new(), since: None });

pub fn run() -> MutexGuard<'static, Run> {
    RUN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// libFuzzer's timer ticks about twice in a timeout, by the clock. The ticks of a stopped process
/// merge into one, so an input that has met fewer than three was only paused.
const TICKS_IN_A_HANG: u32 = 3;

static TICKS: AtomicU32 = AtomicU32::new(0);

/// Says which input runs from now on.
pub fn begin(input: &[u8]) {
    TICKS.store(0, Relaxed);
    input.clone_into(&mut run().input);
}

struct Handlers {
    libfuzzers: [libc::sigaction; SIGNALS.len()],
    timeout: Option<Duration>,
    report: fn(&Finding, &[u8]),
}

static HANDLERS: OnceLock<Handlers> = OnceLock::new();

/// Goes in front of libFuzzer's handlers, so it must come after libFuzzer has started.
pub fn install(timeout: Option<Duration>, report: fn(&Finding, &[u8])) {
    let stack = vec![0u8; STACK_BYTES].leak();
    // SAFETY: the stack is leaked, all zeros is a valid `sigaction`, and the handler has the SA_SIGINFO signature.
    unsafe {
        libc::sigaltstack(
            &libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: STACK_BYTES },
            std::ptr::null_mut(),
        );
        let mut ours: libc::sigaction = std::mem::zeroed();
        let libfuzzers = SIGNALS.map(|signal| {
            let mut theirs = ours;
            libc::sigaction(signal, std::ptr::null(), &mut theirs);
            theirs
        });
        let _ = HANDLERS.set(Handlers { libfuzzers, timeout, report });
        ours.sa_sigaction = on_signal as *const () as usize;
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
        for (signal, theirs) in SIGNALS.into_iter().zip(libfuzzers) {
            // The user may have told libFuzzer to leave a signal alone.
            if theirs.sa_flags & libc::SA_SIGINFO != 0 {
                libc::sigaction(signal, &ours, std::ptr::null_mut());
            }
        }
    }
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let (Some(handlers), Some(index)) = (HANDLERS.get(), SIGNALS.iter().position(|&known| known == signal))
    else {
        return;
    };
    if signal == libc::SIGALRM && TICKS.fetch_add(1, Relaxed) + 1 < TICKS_IN_A_HANG {
        return;
    }
    if let Ok(run) = RUN.try_lock()
        && let Some(since) = run.since
    {
        let is_timer = signal == libc::SIGALRM;
        if is_timer && handlers.timeout.is_none_or(|limit| since.elapsed() < limit) {
            // Keeps libFuzzer, whose clock started earlier, from ending the run unreported.
            return;
        }
        let is_refusal = !in_a_copy(|| {
            let symptom = match is_timer {
                true => Symptom::Hang(Duration::from_secs(since.elapsed().as_secs()), LastWords::read("")),
                false => Symptom::Crash(Crash::new(signal_name(signal), fatal_error().unwrap_or_default())),
            };
            let finding =
                Finding { blame: (!run.pass.is_empty()).then(|| run.pass.as_str().into()), ..symptom.into() };
            let finding = Some(finding).filter(|finding| !finding.is_refusal());
            match &finding {
                Some(finding) => (handlers.report)(finding, &run.input),
                None => eprintln!(
                    "irmut: LLVM does not support this input, and can only say so by stopping. That is no bug"
                ),
            }
            finding.is_some()
        });
        if is_refusal {
            // SAFETY: ending the process is always sound, and leaves no artifact.
            unsafe { libc::_exit(0) }
        }
    }
    // SAFETY: `install` only goes in front of handlers of this type.
    let theirs: extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void) =
        unsafe { std::mem::transmute(handlers.libfuzzers[index].sa_sigaction) };
    theirs(signal, info, context);
}

/// The heap may be corrupt or locked. If that kills or blocks the report, the artifact must not go with it.
/// False only if `work` returned that.
fn in_a_copy(work: impl FnOnce() -> bool) -> bool {
    const SAID_NO: c_int = 3;
    let mut status = 0;
    // SAFETY: the bare system call takes none of the locks that `fork` does. The child leaves by `_exit`.
    unsafe {
        let child = libc::syscall(libc::SYS_clone, libc::SIGCHLD, 0, 0, 0, 0) as libc::pid_t;
        if child == 0 {
            let mut none = std::mem::zeroed();
            libc::sigemptyset(&mut none);
            SIGNALS.into_iter().for_each(|signal| _ = libc::signal(signal, libc::SIG_DFL));
            libc::sigprocmask(libc::SIG_SETMASK, &none, std::ptr::null_mut());
            libc::alarm(REPORT_SECONDS);
            libc::_exit(if work() { 0 } else { SAID_NO });
        }
        while child > 0
            && libc::waitpid(child, &mut status, 0) < 0
            && *libc::__errno_location() == libc::EINTR
        {}
    }
    !libc::WIFEXITED(status) || libc::WEXITSTATUS(status) != SAID_NO
}
