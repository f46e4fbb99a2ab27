//! The counters of an LLVM that was built with `-fsanitize=fuzzer-no-link`. The engine reads them;
//! this only keeps the reader and the verifier out of them.

use object::{Object, ObjectSection};

use crate::{Library, Unavailable};

pub struct SanitizerCounters {
    address: usize,
    saved: Vec<u8>,
}

impl SanitizerCounters {
    pub fn of(library: &Library) -> Result<Option<Self>, Unavailable> {
        let elf = library.elf()?;
        let section = elf.section_by_name("__sancov_cntrs").filter(|section| section.size() > 0);
        Ok(section.map(|section| Self {
            address: library.base + section.address() as usize,
            saved: vec![0; section.size() as usize],
        }))
    }

    pub fn count(&self) -> usize {
        self.saved.len()
    }

    pub fn clear(&mut self) {
        // SAFETY: the section is writable, and any bytes are valid counters.
        unsafe { std::ptr::write_bytes(self.address as *mut u8, 0, self.count()) }
    }

    pub fn save(&mut self) {
        // SAFETY: `saved` has the section's size.
        unsafe { std::ptr::copy(self.address as *const u8, self.saved.as_mut_ptr(), self.count()) }
    }

    pub fn saved_hits(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.saved).filter(|(_, count)| **count != 0).map(|(index, _)| index)
    }

    pub fn restore(&mut self) {
        // SAFETY: as in `clear` and `save`.
        unsafe { std::ptr::copy(self.saved.as_ptr(), self.address as *mut u8, self.count()) }
    }
}
