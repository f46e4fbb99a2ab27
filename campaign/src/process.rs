//! Starting, confining and ending the campaign's processes.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU64};

const FAULT_STACK_BYTES: usize = 64 << 10;

/// Runs `work` in a child, which dies with this process.
pub fn fork(work: impl FnOnce()) -> io::Result<libc::pid_t> {
    let parent = std::process::id();
    // SAFETY: the child runs `work` and leaves by `_exit`, never returning into the caller.
    match unsafe { libc::fork() } {
        ..0 => Err(io::Error::last_os_error()),
        0 => {
            die_with(parent);
            leave(catch_unwind(AssertUnwindSafe(work)).is_err().into())
        }
        child => Ok(child),
    }
}

/// Ties a new child's life to that of `parent`, which may be gone already.
fn die_with(parent: u32) {
    // SAFETY: sets a flag of this process.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
    if std::os::unix::process::parent_id() != parent {
        leave(0);
    }
}

/// Ends a child without the exit handlers and buffers that it inherited.
pub fn leave(status: c_int) -> ! {
    // SAFETY: ending the process is always sound.
    unsafe { libc::_exit(status) }
}

/// The next child that ends.
pub fn wait_for_a_child() -> io::Result<libc::pid_t> {
    loop {
        // SAFETY: a null status is allowed.
        match (unsafe { libc::wait(std::ptr::null_mut()) }, io::Error::last_os_error()) {
            (..0, error) if error.kind() == io::ErrorKind::Interrupted => {}
            (..0, error) => return Err(error),
            (child, _) => return Ok(child),
        }
    }
}

/// A child and all its descendants, in a process group that the terminal's Ctrl-C does not reach.
/// Dropping it kills them and waits for them.
pub struct Family(libc::pid_t);

impl Family {
    pub fn start(work: impl FnOnce()) -> io::Result<Self> {
        // SAFETY: sets a flag of this process, so that orphans are ours to wait for.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
        let leader = fork(|| {
            // SAFETY: plain system calls on this process.
            unsafe {
                libc::setpgid(0, 0);
                for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGTSTP] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                libc::signal(libc::SIGTTOU, libc::SIG_IGN);
            }
            work();
        })?;
        // SAFETY: `leader` is our child. Both sides do this, as either may run first.
        unsafe { libc::setpgid(leader, leader) };
        Ok(Self(leader))
    }

    pub fn signal(&self, signal: c_int) {
        // SAFETY: the group is ours until its leader has been waited for.
        unsafe { libc::kill(-self.0, signal) };
    }

    pub fn leader_exited(&self) -> bool {
        // SAFETY: all zeros is a valid `siginfo_t`. WNOWAIT leaves the child for `drop` to wait for.
        unsafe {
            let mut info: libc::siginfo_t = std::mem::zeroed();
            libc::waitid(libc::P_PID, self.0 as _, &mut info, libc::WEXITED | libc::WNOHANG | libc::WNOWAIT);
            info.si_pid() != 0
        }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.signal(libc::SIGKILL);
        // SAFETY: a null status is allowed.
        while unsafe { libc::waitpid(-self.0, std::ptr::null_mut(), 0) } > 0
            || io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
    }
}

/// Sends this process's output, and its descendants', to a file.
pub fn send_output_to(file: &File) {
    // SAFETY: plain system calls on a live descriptor. Appending makes truncating it safe.
    unsafe {
        libc::fcntl(file.as_raw_fd(), libc::F_SETFL, libc::O_APPEND);
        libc::dup2(file.as_raw_fd(), 1);
        libc::dup2(file.as_raw_fd(), 2);
    }
}

static FAULT_SITE: AtomicPtr<AtomicU64> = AtomicPtr::new(std::ptr::null_mut());

/// The faulting instruction tells crashes apart. A signal handler can do no more than that safely.
extern "C" fn note_fault(signal: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: with SA_SIGINFO the kernel passes the interrupted context, and `confine` has stored a
    // pointer that lives as long as the process. The default action is back in force.
    unsafe {
        let machine = &(*context.cast::<libc::ucontext_t>()).uc_mcontext;
        #[cfg(target_arch = "x86_64")]
        let site = machine.gregs[libc::REG_RIP as usize] as u64;
        #[cfg(target_arch = "aarch64")]
        let site = machine.pc;
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        let site = (machine, signal as u64).1;
        (*FAULT_SITE.load(Relaxed)).store(site, Relaxed);
        libc::raise(signal);
    }
}

/// Makes a worker die quickly and quietly of any fault, or of `memory_bytes` more than it has now.
/// The process must end before `fault_site` does.
pub fn confine(memory_bytes: u64, fault_site: &AtomicU64) {
    FAULT_SITE.store(std::ptr::from_ref(fault_site).cast_mut(), Relaxed);
    let stack = vec![0u8; FAULT_STACK_BYTES].leak();
    let stack = libc::stack_t { ss_sp: stack.as_mut_ptr().cast(), ss_flags: 0, ss_size: stack.len() };
    irmut_process::limit_memory(memory_bytes);
    // SAFETY: plain system calls on this process; the stack is leaked, and all zeros is a valid `sigaction`.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0);
        libc::sigaltstack(&stack, std::ptr::null_mut());
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = note_fault as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESETHAND;
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
        libc::signal(libc::SIGPROF, libc::SIG_DFL);
    }
}

pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}
