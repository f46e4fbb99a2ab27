//! Shared memory for LibAFL that `kill -9` cannot leave behind.

use std::cell::Cell;
use std::rc::Rc;

use libafl::Error;
use libafl_bolts::shmem::{ShMem, ShMemDescription, ShMemId, ShMemProvider, UnixShMem, UnixShMemProvider};

/// System V segments, each marked for removal as soon as it is made. Linux lets other processes
/// attach to one for as long as any process has it.
#[derive(Clone, Debug, Default)]
pub struct Segments {
    system: UnixShMemProvider,
    first: Rc<Cell<Option<ShMemDescription>>>,
}

impl Segments {
    /// The first that this provider or a clone made. LLMP's broker names its page only over TCP.
    pub fn first(&self) -> Option<ShMemDescription> {
        self.first.get()
    }
}

impl ShMemProvider for Segments {
    type ShMem = UnixShMem;

    fn new() -> Result<Self, Error> {
        Ok(Self::default())
    }

    fn new_shmem(&mut self, size: usize) -> Result<UnixShMem, Error> {
        let segment = self.system.new_shmem(size)?;
        // SAFETY: the segment is ours, and IPC_RMID takes no buffer.
        unsafe { libc::shmctl(segment.id().into(), libc::IPC_RMID, std::ptr::null_mut()) };
        self.first.set(self.first.get().or(Some(segment.description())));
        Ok(segment)
    }

    fn shmem_from_id_and_size(&mut self, id: ShMemId, size: usize) -> Result<UnixShMem, Error> {
        self.system.shmem_from_id_and_size(id, size)
    }
}
