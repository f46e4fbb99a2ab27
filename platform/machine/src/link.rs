//! Lays an object file out at an address, and relocates it.

use std::collections::HashMap;
use std::ops::Range;

use object::{
    FileFlags, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionFlags,
    SymbolFlags, SymbolSection, elf,
};

use crate::Obstacle;
use crate::architecture::Architecture;
use crate::relocate::{ENTRY_BYTES, Patcher, STUB_OFFSET, Values};

/// Thumb's calls reach no further.
pub(crate) const IMAGE_LIMIT: usize = 4 << 20;

/// qemu translates a page anew after each write to it, so data keeps away from code.
const PAGE: usize = 4096;

/// These have relocations of their own kinds, so the tables of the unwinder are left out unless something throws.
const UNWINDING: [&str; 2] = [FRAMES, ".gcc_except_table"];
const NEVER_READ: [&str; 2] = [".ARM.ex", ".sframe"];
const FRAMES: &str = ".eh_frame";

/// What position-independent code calls the start of the entries.
const TABLES: [&str; 2] = ["_GLOBAL_OFFSET_TABLE_", ".TOC."];

/// What a stack protector compares. Any value will do, and the library's own is out of a short address's reach.
const STACK_GUARD: &str = "__stack_chk_guard";

/// An object file as it lies in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Image {
    pub architecture: &'static Architecture,
    pub base: u64,
    pub bytes: Vec<u8>,
    /// The parts of `bytes` that are instructions.
    pub code: Vec<Range<usize>>,
    /// Where the writable part of `bytes` starts.
    pub data_start: usize,
    /// The addresses of the symbols that other objects could name.
    pub symbols: HashMap<String, u64>,
    /// The symbols that a library must supply, and where in `bytes` each one's address goes.
    pub imports: Vec<(String, usize)>,
    pub elf_flags: elf::FileFlags,
    /// The address of the table that the unwinder must be told of.
    pub frames: Option<u64>,
}

fn unreadable(error: object::Error) -> Obstacle {
    Obstacle::Object(format!("a fault in its format ({error})"))
}

fn has_flag(section: &object::Section<'_, '_>, flag: elf::SectionFlags) -> bool {
    matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.0 & flag.0 != 0)
}

/// Whether an object file starts an unwinding.
pub(crate) fn throws(object: &[u8]) -> bool {
    object::File::parse(object).is_ok_and(|file| file.symbol_by_name("_Unwind_ForcedUnwind").is_some())
}

impl Image {
    /// `declared` gives the address of an undefined symbol that is no library's.
    pub fn link(
        architecture: &'static Architecture,
        object: &[u8],
        base: u64,
        declared: &HashMap<String, u64>,
        unwinds: bool,
    ) -> Result<Self, Obstacle> {
        let file = object::File::parse(object).map_err(unreadable)?;
        let machine = object.get(18..20).map(|bytes| architecture.number(bytes) as u16);
        let elf_flags = match file.flags() {
            FileFlags::Elf { e_flags, .. }
                if machine == Some(architecture.elf_machine.0)
                    && file.is_64() == (architecture.word_bytes == 8) =>
            {
                e_flags
            }
            _ => return Err(Obstacle::Object("code for another machine".to_owned())),
        };
        let entries = file.symbols().map(|symbol| symbol.index().0 + 1).max().unwrap_or(0);
        let mut image = Self {
            architecture,
            base,
            bytes: vec![0; entries * ENTRY_BYTES],
            code: Vec::new(),
            data_start: 0,
            symbols: declared.clone(),
            imports: Vec::new(),
            elf_flags,
            frames: None,
        };
        let mut places = HashMap::new();
        image.place_sections(&file, false, unwinds, &mut places)?;
        image.data_start = image.bytes.len().next_multiple_of(PAGE);
        image.place_sections(&file, true, unwinds, &mut places)?;
        image.data_start = image.data_start.min(image.bytes.len());

        let (mut addresses, mut own_flags) = (vec![None; entries], vec![None; entries]);
        for symbol in file.symbols() {
            let (index, name) = (symbol.index().0, symbol.name().map_err(unreadable)?);
            addresses[index] = match symbol.section() {
                SymbolSection::Section(section) => {
                    if let SymbolFlags::Elf { st_other, .. } = symbol.flags() {
                        own_flags[index] = Some(st_other.0);
                    }
                    places.get(&section.0).map(|place| base + place.start as u64 + symbol.address())
                }
                SymbolSection::Common => {
                    Some(base + image.append(&[], symbol.size(), symbol.size().min(4096))?.start as u64)
                }
                SymbolSection::Undefined if TABLES.contains(&name) => Some(base),
                SymbolSection::Undefined if declared.contains_key(name) => Some(declared[name]),
                SymbolSection::Undefined if name == STACK_GUARD => {
                    Some(base + image.append(&[0xa5; 8], 8, 8)?.start as u64)
                }
                // The unwinder's personality is named, and never called.
                SymbolSection::Undefined if !name.is_empty() && !name.starts_with("__aeabi_unwind") => {
                    image.imports.push((name.to_owned(), index * ENTRY_BYTES));
                    None
                }
                _ => None,
            };
            let (entry, stub) =
                (index * ENTRY_BYTES, (architecture.stub)(base + (index * ENTRY_BYTES) as u64));
            image.bytes[entry..][..8]
                .copy_from_slice(&architecture.bytes(8, &[addresses[index].unwrap_or(0)]));
            image.bytes[entry + STUB_OFFSET as usize..][..stub.len()].copy_from_slice(&stub);
            image
                .symbols
                .extend(addresses[index].filter(|_| symbol.is_global()).map(|at| (name.to_owned(), at)));
        }

        for section in file.sections() {
            let Some(place) = places.get(&section.index().0) else { continue };
            let address = base + place.start as u64;
            let mut patcher = Patcher::new(architecture, &mut image.bytes[place.clone()]);
            for (offset, relocation) in section.relocations() {
                let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
                let index = match relocation.target() {
                    RelocationTarget::Symbol(index) => index.0,
                    _ => 0,
                };
                let with_addend = |address: u64| (address as i64).wrapping_add(relocation.addend());
                let values = Values {
                    place: address.wrapping_add(offset) as i64,
                    symbol: addresses.get(index).copied().flatten().map(with_addend),
                    own_flags: own_flags.get(index).copied().flatten(),
                    slot: with_addend(base + (index * ENTRY_BYTES) as u64),
                    table: base as i64,
                };
                patcher.apply(offset as usize, r_type, values)?;
            }
        }
        Ok(image)
    }

    fn place_sections(
        &mut self,
        file: &object::File<'_>,
        are_writable: bool,
        unwinds: bool,
        places: &mut HashMap<usize, Range<usize>>,
    ) -> Result<(), Obstacle> {
        for section in file.sections() {
            let name = section.name().map_err(unreadable)?;
            if !has_flag(&section, elf::SHF_ALLOC)
                || has_flag(&section, elf::SHF_WRITE) != are_writable
                || NEVER_READ
                    .iter()
                    .chain(UNWINDING.iter().filter(|_| !unwinds))
                    .any(|start| name.starts_with(start))
            {
                continue;
            }
            if has_flag(&section, elf::SHF_TLS) {
                return Err(Obstacle::Object("thread-local variables".to_owned()));
            }
            let place = self.append(section.data().map_err(unreadable)?, section.size(), section.align())?;
            if name == FRAMES {
                // A linker ends the table with an entry of no length.
                self.append(&[], 4, 1)?;
                self.frames = Some(self.base + place.start as u64);
            }
            self.code.extend(has_flag(&section, elf::SHF_EXECINSTR).then(|| place.clone()));
            places.insert(section.index().0, place);
        }
        Ok(())
    }

    /// What `bytes` leave of `size` is zeros.
    fn append(&mut self, bytes: &[u8], size: u64, align: u64) -> Result<Range<usize>, Obstacle> {
        let limit = IMAGE_LIMIT as u64;
        let end = self.bytes.len().max(self.data_start) as u64;
        let start = end.next_multiple_of(align.clamp(1, 2 * limit).next_power_of_two());
        if start.saturating_add(size) > limit {
            return Err(Obstacle::Object(format!("over {} MiB of code and data", limit >> 20)));
        }
        self.bytes.resize(start as usize, 0);
        self.bytes.extend_from_slice(bytes);
        self.bytes.resize((start + size) as usize, 0);
        Ok(start as usize..self.bytes.len())
    }

    pub fn address_of(&self, symbol: &str) -> Result<u64, Obstacle> {
        self.symbols.get(symbol).copied().ok_or_else(|| Obstacle::Object(format!("no symbol {symbol}")))
    }

    /// The bytes from `address` on, if it lies in here.
    pub fn bytes_from(&self, address: u64) -> Option<&[u8]> {
        self.bytes.get(usize::try_from(address.checked_sub(self.base)?).ok()?..)
    }
}
