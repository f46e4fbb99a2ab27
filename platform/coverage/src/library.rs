//! The loaded file that holds some address.

use std::ffi::{CStr, OsStr};
use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use memmap2::Mmap;

use crate::Unavailable;

pub struct Library {
    /// Where the file's address 0 is in memory.
    pub base: usize,
    /// Whether the file also holds this code.
    pub is_ourselves: bool,
    /// With no links in it.
    pub path: PathBuf,
    bytes: Mmap,
}

pub fn unreadable(cause: impl Display) -> Unavailable {
    Unavailable::Unreadable(cause.to_string())
}

fn locate(address: usize) -> Result<libc::Dl_info, Unavailable> {
    // SAFETY: `Dl_info` is plain pointers, and `dladdr` takes any address.
    unsafe {
        let mut info = std::mem::zeroed();
        if libc::dladdr(address as _, &mut info) == 0 {
            Err(unreadable("no loaded file holds its code"))
        } else {
            Ok(info)
        }
    }
}

impl Library {
    pub fn holding(address: usize) -> Result<Self, Unavailable> {
        let info = locate(address)?;
        let is_ourselves = locate(locate as *const () as usize)?.dli_fbase == info.dli_fbase;
        // SAFETY: `dladdr` succeeded, so the name is a C string of the loader's.
        let name = if is_ourselves { c"/proc/self/exe" } else { unsafe { CStr::from_ptr(info.dli_fname) } };
        Self::at(Path::new(OsStr::from_bytes(name.to_bytes())), info.dli_fbase as usize, is_ourselves)
    }

    /// A file that some process has loaded at `base`.
    pub fn at(path: &Path, base: usize, is_ourselves: bool) -> Result<Self, Unavailable> {
        let file = std::fs::File::open(path).map_err(unreadable)?;
        // SAFETY: the loader has mapped this file too, so nobody can change it under a working process.
        let bytes = unsafe { Mmap::map(&file) }.map_err(unreadable)?;
        Ok(Self { base, is_ourselves, path: path.canonicalize().unwrap_or_else(|_| path.to_owned()), bytes })
    }

    pub fn elf(&self) -> Result<object::File<'_>, Unavailable> {
        object::File::parse(&*self.bytes).map_err(unreadable)
    }
}
