//! Limits on a process's memory, and files that live in memory.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;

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

/// Gives this process its own copy of all that it has mapped of a file, as `/proc/self/maps` names that.
/// Otherwise a `cp` over a loaded library changes the code under it. No other thread may be writing there.
pub fn detach_from_file(file: &Path) -> io::Result<()> {
    let (maps, ending) = (std::fs::read("/proc/self/maps")?, format!(" {}", file.display()));
    let mapping = |line: &str| {
        let (range, rest) = line.split_once(' ')?;
        let [start, end] =
            <[&str; 2]>::from(range.split_once('-')?).map(|it| usize::from_str_radix(it, 16).ok());
        let has = |at: usize, access| if rest.as_bytes().get(at) == Some(&b'-') { 0 } else { access };
        let access = has(0, libc::PROT_READ) | has(1, libc::PROT_WRITE) | has(2, libc::PROT_EXEC);
        rest.starts_with('r').then_some((start?, end? - start?, access))
    };
    let maps = String::from_utf8_lossy(&maps);
    for (start, size, access) in maps.lines().filter(|line| line.ends_with(&ending)).filter_map(mapping) {
        let (writable, private) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        // SAFETY: the range is mapped and readable, and one call replaces it with the same bytes and access.
        unsafe {
            let copy = libc::mmap(std::ptr::null_mut(), size, writable, private, -1, 0);
            let is_moved = copy != libc::MAP_FAILED && {
                std::ptr::copy_nonoverlapping(start as *const u8, copy.cast(), size);
                libc::mprotect(copy, size, access) == 0
                    && libc::mremap(copy, size, size, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, start)
                        != libc::MAP_FAILED
            };
            if !is_moved {
                return Err(io::Error::last_os_error());
            }
        }
    }
    Ok(())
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
