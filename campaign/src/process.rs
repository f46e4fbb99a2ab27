//! Starting and ending the campaign's processes.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU64};

use irmut_process::fork;
use rustix::fs::{OFlags, fcntl_setfl};
use rustix::io::retry_on_intr;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use rustix::stdio::{dup2_stderr, dup2_stdout};

const FAULT_STACK_BYTES: usize = 64 << 10;

/// The next child that ends.
pub fn wait_for_a_child() -> io::Result<Option<Pid>> {
    Ok(retry_on_intr(|| process::wait(WaitOptions::empty()))?.map(|(child, _)| child))
}

/// A child and all its descendants, in a process group that the terminal's Ctrl-C does not reach.
/// Dropping it kills them and waits for them.
pub struct Family(Pid);

impl Family {
    pub fn start(work: impl FnOnce()) -> io::Result<Self> {
        // Orphans are then this process's to wait for.
        let _ = process::set_child_subreaper(Some(process::getpid()));
        let leader = fork(|| {
            let _ = process::setpgid(None, None);
            // SAFETY: neither action runs any code.
            unsafe {
                for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGTSTP] {
                    libc::signal(signal, libc::SIG_DFL);
                }
                libc::signal(libc::SIGTTOU, libc::SIG_IGN);
            }
            work();
        })?;
        // Both sides make the group, as either may run first.
        let _ = process::setpgid(Some(leader), Some(leader));
        Ok(Self(leader))
    }

    pub fn signal(&self, signal: Signal) {
        let _ = process::kill_process_group(self.0, signal);
    }

    /// Leaves the leader for `drop` to wait for, so that the group's number stays in use.
    pub fn leader_exited(&self) -> bool {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        process::waitid(WaitId::Pid(self.0), options).is_ok_and(|status| status.is_some())
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
        while retry_on_intr(|| process::waitid(WaitId::Pgid(Some(self.0)), WaitIdOptions::EXITED)).is_ok() {}
    }
}

/// Sends this process's output, and its descendants', to a file. Appending makes truncating the file safe.
pub fn send_output_to(file: &File) {
    let _ = (fcntl_setfl(file, OFlags::APPEND), dup2_stdout(file), dup2_stderr(file));
}

static FAULT_SITE: AtomicPtr<AtomicU64> = AtomicPtr::new(std::ptr::null_mut());

/// The faulting instruction tells crashes apart. A signal handler can do no more than that safely.
extern "C" fn note_fault(signal: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: with SA_SIGINFO the kernel passes the interrupted context, and `die_quietly` has stored a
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
pub fn die_quietly(memory_bytes: u64, fault_site: &AtomicU64) {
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
