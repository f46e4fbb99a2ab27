//! The system calls that a confined process may make, and words for those that it may not.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::SeccompCmpArgLen::{Dword, Qword};
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{BackendError, BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};

/// Stands in a filter for the number of the process that installs it. `run/helper/watch.c` knows it too.
pub(super) const OWN_PROCESS: u32 = 0x7fff_fffe;

/// Calls that read, or that act only on the process itself and on the descriptors that it was given.
#[rustfmt::skip]
const HARMLESS: &[c_long] = &[
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_ftruncate,
    SYS_close, SYS_dup, SYS_dup3, SYS_pipe2, SYS_eventfd2, SYS_memfd_create, SYS_ppoll, SYS_pselect6,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_recvfrom, SYS_recvmsg,
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_sigaltstack,
    SYS_getitimer, SYS_setitimer, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times,
    SYS_nanosleep, SYS_clock_nanosleep, SYS_restart_syscall, SYS_getrusage, SYS_getrandom,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_membarrier, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_getcpu, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid,
    SYS_getgid, SYS_getegid, SYS_uname, SYS_sysinfo, SYS_exit, SYS_exit_group,
    // The libraries that qemu or an LLVM is linked with, such as libnuma, make these as they load.
    SYS_get_mempolicy, SYS_set_mempolicy, SYS_mbind, SYS_mlock, SYS_munlock, SYS_fadvise64, SYS_capget,
    SYS_getgroups, SYS_getresuid, SYS_getresgid, SYS_getpgid, SYS_getsid, SYS_getpriority, SYS_getxattr,
    SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_min, SYS_sched_get_priority_max,
    SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_rt_sigpending, SYS_rt_sigtimedwait,
];

/// The older forms of those calls.
#[cfg(target_arch = "x86_64")]
const OLDER: &[c_long] =
    &[SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_poll, SYS_dup2, SYS_time, SYS_arch_prctl];
#[cfg(not(target_arch = "x86_64"))]
const OLDER: &[c_long] = &[];

/// What irmut needs to start, confine, talk to and end children. Landlock keeps the signals among them.
#[rustfmt::skip]
const OF_A_PARENT: &[c_long] = &[
    SYS_wait4, SYS_waitid, SYS_pidfd_open, SYS_kill, SYS_tgkill, SYS_prctl, SYS_close_range,
    SYS_socketpair, SYS_setsockopt, SYS_sendto, SYS_sendmsg, SYS_shutdown, SYS_fcntl,
    SYS_seccomp, SYS_landlock_create_ruleset, SYS_landlock_add_rule, SYS_landlock_restrict_self,
];

/// Raises `SIGSYS` at any call that is not allowed. `execve` is allowed only with `key` as a sixth argument.
pub(super) fn filter(has_children: bool, key: u64) -> Result<BpfProgram, BackendError> {
    let changes = (O_ACCMODE | O_CREAT | O_TRUNC) as u64;
    let mut conditions = vec![
        (SYS_execve, 5, Qword, Eq, key),
        (SYS_openat, 2, Dword, MaskedEq(changes), 0),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, 1, Dword, MaskedEq(changes), 0),
        (SYS_clone, 0, Dword, MaskedEq(CLONE_THREAD as u64), CLONE_THREAD as u64),
        (SYS_prlimit64, 0, Dword, Eq, 0),
    ];
    let mut allow = |call, index, values: &[u64]| {
        conditions.extend(values.iter().map(|&value| (call, index, Dword, Eq, value)));
    };
    allow(SYS_ioctl, 1, &[TCGETS, TCGETS2, TIOCGWINSZ]);
    allow(SYS_fcntl, 1, &[F_GETFD, F_SETFD, F_GETFL, F_DUPFD_CLOEXEC].map(|command| command as u64));
    allow(SYS_prctl, 0, &[PR_SET_NAME, PR_GET_NAME, PR_CAPBSET_READ, PR_SET_VMA].map(|option| option as u64));
    allow(SYS_kill, 0, &[OWN_PROCESS.into()]);
    allow(SYS_tgkill, 0, &[OWN_PROCESS.into()]);
    if has_children {
        // The C library's `fork` has these flags, and its `posix_spawn` has others.
        allow(SYS_clone, 0, &[(CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | SIGCHLD) as u64]);
    }
    let mut rules = BTreeMap::<_, Vec<_>>::new();
    for (call, index, width, test, value) in conditions {
        let rule = SeccompRule::new(vec![SeccompCondition::new(index, width, test, value)?])?;
        rules.entry(call).or_default().push(rule);
    }
    let always = HARMLESS.iter().chain(OLDER).chain(OF_A_PARENT.iter().filter(|_| has_children));
    rules.extend(always.map(|&call| (call, Vec::new())));
    let architecture = std::env::consts::ARCH.try_into()?;
    let allowed = SeccompFilter::new(rules, SeccompAction::Trap, SeccompAction::Allow, architecture)?;
    // A filter cannot see the flags of `clone3`. Told that there is no such call, the C library uses `clone`.
    let step = |code: u32, jf, k| seccompiler::sock_filter { code: code as u16, jt: 0, jf, k };
    let without_clone3 = vec![
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JEQ | BPF_K, 1, SYS_clone3 as u32),
        step(BPF_RET | BPF_K, 0, SeccompAction::Errno(ENOSYS as u32).into()),
    ];
    Ok([without_clone3, allowed.try_into()?].concat())
}

/// A forbidden system call, by its number. It is shown as words that follow "tried to".
///
/// The number is lost if the process had blocked `SIGSYS`, as the C library does to start a program.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{}", .0.map_or("start a program or make another forbidden system call".to_owned(), deed))]
pub struct Attempt(pub Option<c_long>);

fn deed(call: c_long) -> String {
    macro_rules! name {
        ($deed:literal: $($call:ident)*) => {$(
            if call == $call {
                return format!("{} (`{}`)", $deed, &stringify!($call)["SYS_".len()..]);
            }
        )*};
    }
    #[cfg(target_arch = "x86_64")]
    {
        name!("change a file": SYS_open SYS_creat SYS_unlink SYS_rename SYS_renameat SYS_mkdir SYS_rmdir);
        name!("change a file": SYS_link SYS_symlink SYS_chmod SYS_chown SYS_mknod);
        name!("start a program": SYS_fork SYS_vfork);
    }
    name!("change a file": SYS_openat SYS_unlinkat SYS_renameat2 SYS_mkdirat SYS_linkat SYS_symlinkat);
    name!("change a file": SYS_truncate SYS_fchmod SYS_fchmodat SYS_fchownat SYS_mknodat SYS_utimensat);
    name!("start a program": SYS_execve SYS_execveat SYS_clone);
    name!("signal a process": SYS_kill SYS_tkill SYS_tgkill SYS_rt_sigqueueinfo SYS_pidfd_send_signal);
    name!("open a socket": SYS_socket SYS_socketpair SYS_connect SYS_bind);
    format!("make the system call {call}")
}
