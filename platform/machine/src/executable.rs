//! Writes the child as an ELF executable, whose imports the target's dynamic linker fills in.

use object::elf;

use crate::architecture::{Architecture, Runtime};
use crate::link::Image;

/// The headers and tables come this far before the image.
const TABLES_BYTES: u64 = 4096;
const PROGRAM_HEADERS: u64 = 5;

/// Before glibc 2.34, `dlsym` was in the second.
const LIBRARIES: [&str; 2] = ["libc.so.6", "libdl.so.2"];

struct Writer {
    bytes: Vec<u8>,
    architecture: &'static Architecture,
}

impl Writer {
    fn put(&mut self, size: usize, values: &[u64]) {
        self.bytes.extend(self.architecture.bytes(size, values));
    }

    fn words(&mut self, values: &[u64]) {
        self.put(self.architecture.word_bytes, values);
    }

    fn string(&mut self, text: &str) -> u64 {
        let start = self.bytes.len() as u64;
        self.bytes.extend(text.bytes().chain([0]));
        start
    }

    fn aligned(&mut self) -> u64 {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        self.bytes.len() as u64
    }
}

/// Its kind, its flags, where it lies in the file, and its alignment.
type Segment = (elf::ProgramType, elf::ProgramFlags, std::ops::Range<u64>, u64);

/// Writes what the dynamic linker reads, and gives the segments that lead it there.
fn dynamic_tables(
    out: &mut Writer,
    image: &Image,
    linker: &str,
    relocation: elf::RelocationType,
) -> [Segment; 2] {
    let (word, base) = (out.architecture.word_bytes as u64, image.base - TABLES_BYTES);
    let (is_wide, symbol_size) = (word == 8, if word == 8 { 24 } else { 16 });
    let linker = out.string(linker);
    let strings = out.string("");
    let libraries = LIBRARIES.map(|name| out.string(name) - strings);
    let names: Vec<_> = image.imports.iter().map(|(name, _)| out.string(name) - strings).collect();

    let symbols = out.aligned();
    out.bytes.resize((symbols + symbol_size) as usize, 0);
    let global_function = [elf::STB_GLOBAL.0 << 4 | elf::STT_FUNC.0, 0, 0, 0];
    for &name in &names {
        out.put(4, &[name, 0, 0][..if is_wide { 1 } else { 3 }]);
        out.bytes.extend(global_function);
        out.put(8, &[0, 0][..if is_wide { 2 } else { 0 }]);
    }

    let relocations = out.aligned();
    for (number, (_, slot)) in (1..).zip(&image.imports) {
        let info = number << if is_wide { 32 } else { 8 } | u64::from(relocation.0);
        out.words(&[image.base + *slot as u64, info, 0][..if is_wide { 3 } else { 2 }]);
    }

    let dynamic = out.aligned();
    let (relocation_tags, relocation_size) = match is_wide {
        true => ([elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELAENT], 3 * word),
        false => ([elf::DT_REL, elf::DT_RELSZ, elf::DT_RELENT], 2 * word),
    };
    // It exports nothing, and so needs no hash table.
    let tags = libraries.into_iter().map(|name| (elf::DT_NEEDED, name)).chain([
        (elf::DT_STRTAB, base + strings),
        (elf::DT_STRSZ, symbols - strings),
        (elf::DT_SYMTAB, base + symbols),
        (elf::DT_SYMENT, symbol_size),
        (relocation_tags[0], base + relocations),
        (relocation_tags[1], names.len() as u64 * relocation_size),
        (relocation_tags[2], relocation_size),
        (elf::DT_NULL, 0),
    ]);
    tags.for_each(|(tag, value)| out.words(&[tag.0 as u64, value]));
    [
        (elf::PT_INTERP, elf::PF_R, linker..strings, 1),
        (elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, dynamic..out.aligned(), word),
    ]
}

pub(crate) fn executable(image: &Image, entry: u64) -> Vec<u8> {
    let (architecture, base) = (image.architecture, image.base - TABLES_BYTES);
    let (word, is_wide) = (architecture.word_bytes as u64, architecture.word_bytes == 8);
    let (header_size, segment_size) = if is_wide { (64, 56) } else { (52, 32) };
    let headers_size = header_size + PROGRAM_HEADERS * segment_size;
    let mut out = Writer { bytes: vec![0; headers_size as usize], architecture };
    let writable = elf::PF_R | elf::PF_W;
    let mut segments = vec![(elf::PT_PHDR, elf::PF_R, header_size..headers_size, word)];
    if let Runtime::Libraries { dynamic_linker, address_relocation, .. } = architecture.runtime {
        segments.extend(dynamic_tables(&mut out, image, dynamic_linker, address_relocation));
    }
    assert!(out.bytes.len() as u64 <= TABLES_BYTES, "the child has only a few imports");
    out.bytes.resize(TABLES_BYTES as usize, 0);
    out.bytes.extend_from_slice(&image.bytes);
    segments.push((elf::PT_LOAD, writable | elf::PF_X, 0..out.bytes.len() as u64, TABLES_BYTES));
    segments.push((elf::PT_GNU_STACK, writable, 0..0, 16));

    let mut head = Writer { bytes: elf::ELFMAG.into(), architecture };
    // The class, the order of bytes, and version 1.
    head.put(1, &[word / 4, 1 + u64::from(architecture.is_big_endian), 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    head.put(2, &[elf::ET_EXEC.0.into(), architecture.elf_machine.0.into()]);
    head.put(4, &[1]);
    head.words(&[entry, header_size, 0]);
    head.put(4, &[architecture.elf_flags.0.into()]);
    head.put(2, &[header_size, segment_size, segments.len() as u64, 0, 0, 0]);
    for (kind, flags, std::ops::Range { start, end }, align) in segments {
        head.put(4, &[kind.0.into(), flags.0.into()][..if is_wide { 2 } else { 1 }]);
        head.words(&[start, base + start, base + start, end - start, end - start]);
        head.words(&[flags.0.into(), align][usize::from(is_wide)..]);
    }
    out.bytes[..head.bytes.len()].copy_from_slice(&head.bytes);
    out.bytes
}
