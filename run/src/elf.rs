//! The files that hold LLVM's code: their identity, and the function at an address.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use gimli::{BaseAddresses, EhFrame, EhFrameHdr, LittleEndian, UnwindSection};
use irmut_process::backtrace::demangle;
use memmap2::Mmap;
use object::{Object, ObjectSection, ObjectSegment, ObjectSymbol, SymbolKind};

/// A library or program, as some process has loaded it.
pub(crate) struct Image {
    pub path: PathBuf,
    /// Where the file's address 0 is in that process.
    pub base: usize,
    size: usize,
    bytes: Mmap,
    /// The file as it was when it was opened.
    stamp: Stamp,
    /// Sorted by where they start. Only a crash needs them.
    functions: OnceLock<Vec<Symbol>>,
    hash: OnceLock<u64>,
}

/// A file's inode, size and time of modification.
type Stamp = (u64, u64, SystemTime);

fn stamp(path: &Path) -> io::Result<Stamp> {
    path.metadata().and_then(|data| Ok((data.ino(), data.len(), data.modified()?)))
}

struct Symbol {
    start: u64,
    size: u64,
    mangled: CString,
}

pub(crate) fn map(path: &Path) -> io::Result<Mmap> {
    // SAFETY: a linker replaces a library rather than rewrite it, since that would also break those who loaded it.
    unsafe { Mmap::map(&File::open(path)?) }
}

/// Only a build with assertions calls this function of the C library.
pub(crate) fn has_assertions(elf: &object::File<'_>) -> bool {
    elf.dynamic_symbols().any(|symbol| symbol.name() == Ok("__assert_fail"))
}

impl Image {
    pub fn open(path: &Path, base: usize) -> io::Result<Self> {
        let (stamp, bytes) = (stamp(path)?, map(path)?);
        let elf = object::File::parse(&*bytes).map_err(io::Error::other)?;
        let size = elf.segments().map(|segment| segment.address() + segment.size()).max().unwrap_or(0);
        Ok(Self {
            path: path.to_owned(),
            base,
            size: size as usize,
            bytes,
            stamp,
            functions: OnceLock::new(),
            hash: OnceLock::new(),
        })
    }

    pub fn is_replaced(&self) -> bool {
        stamp(&self.path).ok() != Some(self.stamp)
    }

    pub fn built_at(&self) -> SystemTime {
        self.stamp.2
    }

    /// Whether both have the same code and constants, whatever their names and debug info.
    pub fn has_code_of(&self, other: &Self) -> bool {
        fn section<'a>(image: &'a Image, name: &str) -> Option<&'a [u8]> {
            image.elf()?.section_by_name(name)?.data().ok()
        }
        [".text", ".rodata"].iter().all(|name| section(self, name) == section(other, name))
    }

    pub fn has_assertions(&self) -> bool {
        self.elf().is_some_and(|elf| has_assertions(&elf))
    }

    fn elf(&self) -> Option<object::File<'_>> {
        object::File::parse(&*self.bytes).ok()
    }

    pub fn holds(&self, address: usize) -> bool {
        (self.base..self.base + self.size).contains(&address)
    }

    /// The linker's build id, or else a hash of the whole file.
    pub fn build_id(&self) -> String {
        match self.elf().and_then(|elf| elf.build_id().ok()?) {
            Some(id) => id.iter().map(|byte| format!("{byte:02x}")).collect(),
            None => format!("{:016x}", self.hash.get_or_init(|| xxhash_rust::xxh3::xxh3_64(&self.bytes))),
        }
    }

    /// Whether it names its hidden and static functions too.
    pub fn has_symbols(&self) -> bool {
        self.elf().is_some_and(|elf| elf.symbol_table().is_some())
    }

    /// Whether an offset is in the linker's stubs for calls to other files.
    pub fn is_stub(&self, offset: u64) -> bool {
        let holds_it = |section: object::Section<'_, '_>| {
            section.name().is_ok_and(|name| name.starts_with(".plt"))
                && (section.address()..section.address() + section.size()).contains(&offset)
        };
        self.elf().is_some_and(|elf| elf.sections().any(holds_it))
    }

    /// The demangled name of the function at an offset, if the file has kept it.
    pub fn function_name(&self, offset: u64) -> Option<String> {
        let functions = self.functions.get_or_init(|| self.read_functions().unwrap_or_default());
        let last = functions[..functions.partition_point(|function| function.start <= offset)].last()?;
        (offset < last.start + last.size).then(|| demangle(&last.mangled))
    }

    fn read_functions(&self) -> Option<Vec<Symbol>> {
        let elf = self.elf()?;
        let symbols = elf.dynamic_symbols().chain(elf.symbols());
        let functions = symbols.filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0);
        let read = |symbol: object::Symbol<'_, '_>| {
            // A suffix such as `.cold` marks a part or a copy that the compiler made.
            let name = symbol.name_bytes().ok()?.split(|byte| b"./@".contains(byte)).next()?;
            Some(Symbol { start: symbol.address(), size: symbol.size(), mangled: CString::new(name).ok()? })
        };
        let mut functions: Vec<_> = functions.filter_map(read).collect();
        functions.sort_by_key(|function| function.start);
        functions.dedup_by_key(|function| function.start);
        Some(functions)
    }

    /// Where the function at an offset starts, by the unwind tables, which even a stripped file has.
    pub fn function_start(&self, offset: u64) -> Option<u64> {
        let elf = self.elf()?;
        let (index, tables) = (elf.section_by_name(".eh_frame_hdr")?, elf.section_by_name(".eh_frame")?);
        let bases = BaseAddresses::default().set_eh_frame_hdr(index.address()).set_eh_frame(tables.address());
        let index = EhFrameHdr::new(index.data().ok()?, LittleEndian).parse(&bases, 8).ok()?;
        let tables = EhFrame::new(tables.data().ok()?, LittleEndian);
        let entry = index.table()?.fde_for_address(&tables, &bases, offset, EhFrame::cie_from_offset).ok()?;
        Some(entry.initial_address())
    }
}
