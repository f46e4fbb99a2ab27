//! A child's limit on time. The child's own timer ends it punctually, and the parent reads the same
//! limit from shared memory, to end a child whose timer cannot.

use std::ffi::c_int;
use std::io;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicPtr, AtomicU64};
use std::time::Duration;

/// The limit in force, and the child's processor time when it was set, both in microseconds.
type Shared = [AtomicU64; 2];

static OWN: AtomicPtr<Shared> = AtomicPtr::new(null_mut());

/// The limit of one child, in memory that the child and its parent share.
pub(crate) struct Clock(*mut Shared);

impl Clock {
    pub fn new(time: Duration) -> io::Result<Self> {
        let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        // SAFETY: a fresh mapping is zeroed and aligned, and so is a valid `Shared`.
        unsafe {
            let page = libc::mmap(null_mut(), size_of::<Shared>(), access, flags, -1, 0);
            if page == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            (*page.cast::<Shared>())[0].store(time.as_micros() as u64, SeqCst);
            Ok(Self(page.cast()))
        }
    }

    /// Makes this the clock that [`restart_clock`] sets. The process must end before the clock is dropped.
    pub fn adopt(&self) {
        OWN.store(self.0, SeqCst);
    }

    /// The limit, which is zero if there is none, and the processor time from which it counts.
    pub fn read(&self) -> [Duration; 2] {
        // SAFETY: the mapping lasts as long as `self`.
        unsafe { &*self.0 }.each_ref().map(|micros| Duration::from_micros(micros.load(SeqCst)))
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and nothing borrows it.
        unsafe { libc::munmap(self.0.cast(), size_of::<Shared>()) };
    }
}

/// The processor time that a process has used. The number 0 means this process.
pub(crate) fn processor_time(process: libc::pid_t) -> Duration {
    let (mut clock, mut used) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: plain system calls with pointers to live values.
    let _ = unsafe {
        libc::clock_getcpuclockid(process, &mut clock) == 0 && libc::clock_gettime(clock, &mut used) == 0
    };
    Duration::new(used.tv_sec as u64, used.tv_nsec as u32)
}

/// Sends this process `SIGPROF` once it has used `time` more of the processor.
pub fn limit_processor_time(time: Duration) {
    set_timer(libc::ITIMER_PROF, time, Duration::ZERO);
}

/// Inside the work of [`run`](crate::child::run), replaces what is left of its time with `time`. Zero lifts the limit.
pub fn restart_clock(time: Duration) {
    // SAFETY: an adopted clock lasts as long as the process.
    if let Some([limit, since]) = unsafe { OWN.load(SeqCst).as_ref() } {
        since.store(processor_time(0).as_micros() as u64, SeqCst);
        limit.store(time.as_micros() as u64, SeqCst);
    }
    limit_processor_time(time);
}

pub(crate) fn set_timer(which: c_int, first: Duration, then_every: Duration) {
    let value =
        |time: Duration| libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: value(then_every), it_value: value(first) };
    // SAFETY: a plain system call on this process, with a pointer to a live value.
    unsafe { libc::setitimer(which, &timer, null_mut()) };
}
