//! Keeps a process from changing files, starting programs, signalling others and opening sockets.
//!
//! A seccomp filter ends the process at its first attempt, with `SIGSYS`. Landlock stands behind the
//! filter where the kernel has it, and keeps a process's signals among its own descendants.

mod calls;

use std::ffi::{CString, OsStr, c_int, c_void};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use calls::Attempt;
use landlock::{ABI, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules};
use seccompiler::BpfProgram;

use crate::trail;

/// Marks the `execve` of [`command`], so that a confined process can still start a more confined one.
static KEY: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()));

/// Where a [`command`] may read besides its own words, so that no private file can get into a witness.
const SYSTEM_FILES: [&str; 8] =
    ["/usr", "/lib", "/lib64", "/opt", "/nix/store", "/etc/ld.so.cache", "/proc/self", "/proc/sys"];

static IS_EXPENDABLE: AtomicBool = AtomicBool::new(false);
static IS_CONFINED: AtomicBool = AtomicBool::new(false);

fn refusal(cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(
        io::ErrorKind::Unsupported,
        format!("this kernel cannot confine a process (seccomp: {cause})"),
    )
}

fn filter(has_children: bool) -> io::Result<BpfProgram> {
    check().and_then(|()| calls::filter(has_children, *KEY).map_err(refusal))
}

fn install(filter: &mut BpfProgram) -> io::Result<()> {
    let landlock = || {
        let ruleset = Ruleset::default().handle_access(AccessFs::from_write(ABI::V3))?;
        ruleset.scope(Scope::Signal | Scope::AbstractUnixSocket)?.create()?.restrict_self()
    };
    let _ = landlock();
    filter
        .iter_mut()
        .filter(|step| step.k == calls::OWN_PROCESS)
        .for_each(|step| step.k = std::process::id());
    seccompiler::apply_filter(filter).map_err(refusal)
}

/// Fails, with the cause, if the kernel cannot confine.
pub fn check() -> io::Result<()> {
    // SAFETY: the call only reads the action.
    match unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &libc::SECCOMP_RET_TRAP)
    } {
        0 => Ok(()),
        _ => Err(refusal(io::Error::last_os_error())),
    }
}

/// Says that this process is a fork that may be confined for good. Each [child](crate::child) is one.
pub fn mark_expendable() {
    IS_EXPENDABLE.store(true, Relaxed);
}

/// Whether [`this_process`] has taken effect, here or in an ancestor.
pub fn is_in_force() -> bool {
    IS_CONFINED.load(Relaxed)
}

/// Confines the calling thread of an [expendable](mark_expendable) process, and all that it starts.
/// It can still run [children](crate::child) and [commands](command).
pub fn this_process() -> io::Result<()> {
    extern "C" fn note_attempt(signal: c_int, info: *mut libc::siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel passes the signal's facts. The default action is back, and ends the process.
        unsafe {
            trail::note_call((*info).si_syscall());
            libc::raise(signal);
        }
    }
    if is_in_force() {
        return Ok(());
    } else if !IS_EXPENDABLE.load(Relaxed) {
        return Err(io::Error::other("only a child process can be confined"));
    }
    // SAFETY: all zeros is a valid `sigaction`, and the handler is a plain function.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = note_attempt as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESETHAND;
        libc::sigaction(libc::SIGSYS, &action, std::ptr::null_mut());
    }
    install(&mut filter(true)?).inspect(|()| IS_CONFINED.store(true, Relaxed))
}

/// The filter of [`command`] as the kernel takes it, for a program that confines itself.
pub fn filter_bytes() -> io::Result<Vec<u8>> {
    let bytes = |step: seccompiler::sock_filter| {
        [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
    };
    Ok(filter(false)?.into_iter().flat_map(bytes).collect())
}

/// A command whose program, the first word, is confined from its start and can have no children.
///
/// It gets no environment, and no descriptors but `inherited` and the three standard ones, which the
/// caller must set. Arguments cannot be added later.
pub fn command(words: &[impl AsRef<OsStr>], inherited: &[RawFd]) -> io::Result<Command> {
    let mut command = Command::new(words.first().ok_or(io::ErrorKind::InvalidInput)?);
    let own_libraries = Path::new(&words[0]).with_file_name("../lib");
    // Landlock takes no rule for a file in memory, and needs none.
    let named =
        words.iter().map(PathBuf::from).filter(|path| path.parent().is_some() && !path.starts_with("/proc"));
    let readable = Vec::from_iter(named.chain([own_libraries]).chain(SYSTEM_FILES.map(PathBuf::from)));
    let words: Vec<_> =
        words.iter().map(|word| CString::new(word.as_ref().as_bytes())).collect::<Result<_, _>>()?;
    let addresses: Vec<_> = words.iter().map(|word| word.as_ptr().expose_provenance()).chain([0]).collect();
    let (mut filter, inherited) = (filter(false)?, inherited.to_vec());
    let limit_reading = move || {
        let rules = path_beneath_rules(&readable, AccessFs::ReadFile);
        Ruleset::default().handle_access(AccessFs::ReadFile)?.create()?.add_rules(rules)?.restrict_self()
    };
    let start = move || {
        let mut space = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: plain system calls on this process. The words and both lists outlive them.
        unsafe {
            if libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) != 0 {
                (3..libc::getdtablesize())
                    .for_each(|file| _ = libc::fcntl(file, libc::F_SETFD, libc::FD_CLOEXEC));
            }
            inherited.iter().for_each(|&file| _ = libc::fcntl(file, libc::F_SETFD, 0));
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::setrlimit(libc::RLIMIT_CORE, &space);
            // qemu reserves the whole address space of a 32-bit guest.
            libc::getrlimit(libc::RLIMIT_AS, &mut space);
            libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: space.rlim_max, ..space });
            let _ = limit_reading();
            install(&mut filter)?;
            libc::syscall(
                libc::SYS_execve,
                words[0].as_ptr(),
                addresses.as_ptr(),
                [0usize].as_ptr(),
                0,
                0,
                *KEY,
            );
        }
        Err(io::Error::last_os_error())
    };
    // SAFETY: the hook takes no lock but the allocator's, which a fork leaves free.
    unsafe { command.pre_exec(start) };
    Ok(command)
}
