//! Shared memory for LLMP that `kill -9` cannot leave behind.

use std::cell::Cell;
use std::rc::Rc;

use libafl::Error;
use libafl_bolts::shmem::{ShMem, ShMemId, ShMemProvider, UnixShMem};

/// Only what is written takes memory, but all of it counts against `ulimit -v`.
const LEAST_PAGE_BYTES: usize = 16 << 20;

/// A segment's id and size, in one word that processes can share.
#[derive(Clone, Copy, Debug)]
pub struct Page(pub u64);

impl Page {
    pub fn of(segment: &UnixShMem) -> Self {
        Self((segment.len() as u64) << 32 | i32::from(segment.id()) as u64)
    }

    pub fn attach(self) -> Result<UnixShMem, Error> {
        UnixShMem::shmem_from_id_and_size(ShMemId::from_int(self.0 as i32), (self.0 >> 32) as usize)
    }
}

/// System V segments, each marked for removal as soon as it is made. Linux lets other processes
/// attach to one for as long as any process has it.
#[derive(Clone, Debug, Default)]
pub struct Segments {
    newest: Rc<Cell<Option<Page>>>,
}

impl Segments {
    /// The last that this provider or a clone made, which LLMP does not tell.
    pub fn newest(&self) -> Option<Page> {
        self.newest.get()
    }
}

impl ShMemProvider for Segments {
    type ShMem = UnixShMem;

    fn new() -> Result<Self, Error> {
        Ok(Self::default())
    }

    /// LibAFL's own would leave the segment behind if it could not be attached.
    fn new_shmem(&mut self, size: usize) -> Result<UnixShMem, Error> {
        let size = size.max(LEAST_PAGE_BYTES);
        // SAFETY: a plain system call without pointers.
        let id = unsafe { libc::shmget(libc::IPC_PRIVATE, size, libc::IPC_CREAT | 0o600) };
        if id < 0 {
            return Err(Error::last_os_error("no shared memory"));
        }
        let segment = self.shmem_from_id_and_size(ShMemId::from_int(id), size);
        // SAFETY: the segment is ours, and IPC_RMID takes no buffer.
        unsafe { libc::shmctl(id, libc::IPC_RMID, std::ptr::null_mut()) };
        segment.inspect(|segment| self.newest.set(Some(Page::of(segment))))
    }

    fn shmem_from_id_and_size(&mut self, id: ShMemId, size: usize) -> Result<UnixShMem, Error> {
        UnixShMem::shmem_from_id_and_size(id, size)
    }
}
