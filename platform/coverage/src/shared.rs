//! Counters that forked processes share.

use std::io;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU8, AtomicU64};

/// An atomic integer.
///
/// # Safety
/// All zeros must be a valid value, and it must be safe to use from many processes at once.
pub unsafe trait Atomic {}

// SAFETY: both are lock-free integers.
unsafe impl Atomic for AtomicU8 {}
// SAFETY: as above.
unsafe impl Atomic for AtomicU64 {}

/// Atomics, zero at first, that stay the same memory across `fork`. No file or segment is left
/// behind, however the processes end.
pub struct Shared<T: Atomic>(NonNull<[T]>);

impl<T: Atomic> Shared<T> {
    /// Maps `count` atomics, which must not be 0.
    pub fn new(count: usize) -> io::Result<Self> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        let bytes = count.saturating_mul(size_of::<T>());
        // SAFETY: a new mapping, at an address of the kernel's choice.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
        match NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED) {
            Some(start) => Ok(Self(NonNull::slice_from_raw_parts(start, count))),
            None => Err(io::Error::last_os_error()),
        }
    }
}

impl<T: Atomic> Deref for Shared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the mapping lives as long as `self`, is aligned to a page, and holds valid atomics.
        unsafe { self.0.as_ref() }
    }
}

impl<T: Atomic> Drop for Shared<T> {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and nothing borrows it any more.
        unsafe { libc::munmap(self.0.as_ptr().cast(), size_of_val(&**self)) };
    }
}
