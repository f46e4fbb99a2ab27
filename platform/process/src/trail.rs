//! The lines that a child leaves for its parent as it dies: its stacks, and what it was forbidden to do.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

static DESCRIPTOR: AtomicI32 = AtomicI32::new(-1);

pub(crate) fn keep_in(file: &File) {
    DESCRIPTOR.store(file.as_raw_fd(), Relaxed);
}

/// Safe in a signal handler. Outside a child it does nothing.
pub(crate) fn write(lines: &[u8]) {
    // SAFETY: the pointer and length are a slice's, and writing to no file only fails.
    unsafe { libc::write(DESCRIPTOR.load(Relaxed), lines.as_ptr().cast(), lines.len()) };
}

/// For a process that is about to die as another did: leaves that one's lines, and no more of its own.
pub fn replace_with(lines: &str) {
    write(lines.as_bytes());
    DESCRIPTOR.store(-1, Relaxed);
}

/// Names the flags that LLVM is about to run under, for the message about an attempt.
pub fn note_flags(flags: &str) {
    write(format!("flags {}\n", flags.replace('\n', " ")).as_bytes());
}

pub(crate) fn note_call(number: i32) {
    let mut line = std::io::Cursor::new([0; 32]);
    let _ = writeln!(line, "call {number}");
    write(&line.get_ref()[..line.position() as usize]);
}

/// The message about a forbidden call, if the trail has one or the child died of one.
pub(crate) fn attempt(trail: &str, died_of_one: bool) -> Option<String> {
    let last = |key| trail.lines().rev().find_map(|line| line.strip_prefix(key));
    let call = last("call ").and_then(|number| number.parse().ok());
    let under = last("flags ").map(|flags| format!(" under {flags}")).unwrap_or_default();
    (died_of_one || call.is_some())
        .then(|| format!("LLVM was stopped as it tried to {}{under}", crate::confine::deed(call)))
}
