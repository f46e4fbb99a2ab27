//! Limits on a process's memory, and files that live in memory.

use std::fs::File;
use std::io::{self, Read, Seek};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// A file that has no name and takes no disk.
pub fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create(c"irmut", rustix::fs::MemfdFlags::CLOEXEC)?.into())
}

/// The first `most` bytes of a file.
pub fn contents(mut file: &File, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

pub(crate) fn address_space_bytes() -> Option<u64> {
    let pages: u64 = std::fs::read_to_string("/proc/self/statm").ok()?.split(' ').next()?.parse().ok()?;
    Some(pages * rustix::param::page_size() as u64)
}

/// Lets this process's address space grow by no more than `bytes`.
pub fn limit_memory(bytes: u64) {
    let limit = getrlimit(Resource::As);
    let wanted = address_space_bytes().map(|used| used.saturating_add(bytes));
    // The hard limit stays, since an emulator that this process starts needs more.
    let _ =
        setrlimit(Resource::As, Rlimit { current: wanted.into_iter().chain(limit.current).min(), ..limit });
}

/// How much this process's address space may still grow, if it has a limit.
pub fn memory_left() -> Option<u64> {
    Some(getrlimit(Resource::As).current?.saturating_sub(address_space_bytes()?))
}

/// The tighter of the limits on this process's memory, in bytes, with its flag of `ulimit`.
pub(crate) fn tightest_limit() -> Option<(u64, char)> {
    let read = |(resource, flag)| Some((getrlimit(resource).current?, flag));
    [(Resource::As, 'v'), (Resource::Data, 'd')].into_iter().filter_map(read).min()
}

/// The limit on this process's memory as a user sets it, such as `ulimit -v 2500000`.
pub fn memory_ulimit() -> Option<String> {
    tightest_limit().map(|(bytes, flag)| format!("ulimit -{flag} {}", bytes >> 10))
}
