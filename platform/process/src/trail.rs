//! The lines that a child leaves for its parent as it dies: its stacks, the blocks that it ran, and what it was forbidden to do.

use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use crate::confine::Attempt;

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

fn note(word: &str, number: i64) {
    let mut line = std::io::Cursor::new([0; 32]);
    let _ = writeln!(line, "{word} {number}");
    write(&line.get_ref()[..line.position() as usize]);
}

pub(crate) fn note_call(number: i32) {
    note("call", number.into());
}

/// Tells the parent that a block of code has run. Safe in a signal handler.
pub fn note_block(number: u32) {
    note("block", number.into());
}

pub(crate) fn blocks(trail: &str) -> Vec<u32> {
    trail.lines().filter_map(|line| line.strip_prefix("block ")?.parse().ok()).collect()
}

/// The forbidden call that a child made, if its trail has one or it died of one.
pub(crate) fn attempt(trail: &str, died_of_one: bool) -> Option<Attempt> {
    let call = trail.lines().find_map(|line| line.strip_prefix("call ")?.parse().ok());
    (died_of_one || call.is_some()).then_some(Attempt(call))
}
