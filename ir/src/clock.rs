//! A child's limits on time. Neither runs while the child is stopped, or waits for a processor.

use std::ffi::c_int;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// A child that has computed nothing for this many lengths of its limit, in a row, is blocked for good.
const MAX_IDLE_TICKS: u64 = 10;

/// More than the handler of a tick takes by itself.
const IDLE_TICK_MICROS: u64 = 300;

static IDLE_TICKS: AtomicU64 = AtomicU64::new(0);
static MICROS_AT_LAST_TICK: AtomicU64 = AtomicU64::new(0);

/// Sends this process `SIGPROF` once it has used `time` more of the processor.
pub fn limit_processor_time(time: Duration) {
    set_timer(libc::ITIMER_PROF, time, Duration::ZERO);
}

/// Inside the work of [`run`](crate::isolate::run), replaces what is left of its time with `time`.
pub fn restart_clock(time: Duration) {
    limit_processor_time(time);
    IDLE_TICKS.store(0, Relaxed);
    // SAFETY: the handler is a plain function, and `signal` restarts the calls that it interrupts.
    unsafe { libc::signal(libc::SIGALRM, tick as *const () as usize) };
    set_timer(libc::ITIMER_REAL, time, time);
}

/// The ticks of a stopped process merge into one, so counting them leaves out a pause by Ctrl-Z.
extern "C" fn tick(_: c_int) {
    let mut used = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call is safe in a handler, and the pointer is to a live value.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut used) };
    let micros = used.tv_sec as u64 * 1_000_000 + used.tv_nsec as u64 / 1000;
    let is_idle = micros.abs_diff(MICROS_AT_LAST_TICK.swap(micros, Relaxed)) < IDLE_TICK_MICROS;
    let idle_ticks = if is_idle { IDLE_TICKS.load(Relaxed) + 1 } else { 0 };
    IDLE_TICKS.store(idle_ticks, Relaxed);
    if idle_ticks >= MAX_IDLE_TICKS {
        // SAFETY: safe in a handler. This signal stands for the end of a child's time.
        unsafe { libc::raise(libc::SIGPROF) };
    }
}

pub(crate) fn set_timer(which: c_int, first: Duration, then_every: Duration) {
    let value =
        |time: Duration| libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: value(then_every), it_value: value(first) };
    // SAFETY: a plain system call on this process, with a pointer to a live value.
    unsafe { libc::setitimer(which, &timer, std::ptr::null_mut()) };
}
