//! Writes the child as an ELF executable, whose imports the target's dynamic linker fills in.

use object::elf;

use crate::link::Image;
use crate::processor::Architecture;

/// The headers and tables come this far before the image.
const TABLES_BYTES: u64 = 4096;
const PROGRAM_HEADERS: u64 = 5;

/// Before glibc 2.34, `dlsym` was in the second.
const LIBRARIES: [&str; 2] = ["libc.so.6", "libdl.so.2"];

struct Writer {
    bytes: Vec<u8>,
    word_bytes: usize,
}

impl Writer {
    fn put(&mut self, size: usize, values: &[u64]) {
        values.iter().for_each(|value| self.bytes.extend_from_slice(&value.to_le_bytes()[..size]));
    }

    fn words(&mut self, values: &[u64]) {
        self.put(self.word_bytes, values);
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

pub(crate) fn executable(architecture: Architecture, image: &Image, entry: u64) -> Vec<u8> {
    let facts = architecture.facts();
    let (word, is_wide) = (facts.word_bytes as u64, facts.word_bytes == 8);
    let (header_size, segment_size, symbol_size) = if is_wide { (64, 56, 24) } else { (52, 32, 16) };
    let base = image.base - TABLES_BYTES;
    let headers_size = header_size + PROGRAM_HEADERS * segment_size;
    let mut out = Writer { bytes: vec![0; headers_size as usize], word_bytes: facts.word_bytes };

    let linker = out.string(facts.dynamic_linker);
    let strings = out.string("");
    let libraries = LIBRARIES.map(|name| out.string(name) - strings);
    let names: Vec<_> = image.imports.iter().map(|(name, _)| out.string(name) - strings).collect();

    let symbols = out.aligned();
    out.bytes.resize((symbols + symbol_size) as usize, 0);
    let global_function = u64::from(elf::STB_GLOBAL.0 << 4 | elf::STT_FUNC.0);
    for &name in &names {
        let fields: &[u64] =
            if is_wide { &[name, global_function, 0, 0, 0, 0] } else { &[name, 0, 0, global_function] };
        out.put(4, fields);
    }

    // One empty bucket, since it exports nothing.
    let hash = out.aligned();
    out.put(4, &[1, names.len() as u64 + 1]);
    out.put(4, &vec![0; names.len() + 2]);

    let relocations = out.aligned();
    for (number, (_, slot)) in (1..).zip(&image.imports) {
        let info = number << if is_wide { 32 } else { 8 } | u64::from(facts.address_relocation.0);
        out.words(&[image.base + *slot as u64, info, 0][..if is_wide { 3 } else { 2 }]);
    }

    let dynamic = out.aligned();
    let (relocation_tags, relocation_size) = match is_wide {
        true => ([elf::DT_RELA, elf::DT_RELASZ, elf::DT_RELAENT], 3 * word),
        false => ([elf::DT_REL, elf::DT_RELSZ, elf::DT_RELENT], 2 * word),
    };
    let tags = libraries.into_iter().map(|name| (elf::DT_NEEDED, name)).chain([
        (elf::DT_STRTAB, base + strings),
        (elf::DT_STRSZ, symbols - strings),
        (elf::DT_SYMTAB, base + symbols),
        (elf::DT_SYMENT, symbol_size),
        (elf::DT_HASH, base + hash),
        (relocation_tags[0], base + relocations),
        (relocation_tags[1], names.len() as u64 * relocation_size),
        (relocation_tags[2], relocation_size),
        (elf::DT_NULL, 0),
    ]);
    tags.for_each(|(tag, value)| out.words(&[tag.0 as u64, value]));
    let dynamic_size = out.aligned() - dynamic;
    assert!(out.bytes.len() as u64 <= TABLES_BYTES, "the child has only a few imports");
    out.bytes.resize(TABLES_BYTES as usize, 0);
    out.bytes.extend_from_slice(&image.bytes);

    let mut head = Writer { bytes: elf::ELFMAG.into(), word_bytes: facts.word_bytes };
    // The class, little-endian, and version 1.
    head.put(1, &[word / 4, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    head.put(2, &[elf::ET_EXEC.0.into(), facts.elf_machine.0.into()]);
    head.put(4, &[1]);
    head.words(&[entry, header_size, 0]);
    head.put(4, &[facts.elf_flags.0.into()]);
    head.put(2, &[header_size, segment_size, PROGRAM_HEADERS, 0, 0, 0]);
    let writable = elf::PF_R | elf::PF_W;
    let segments = [
        (elf::PT_PHDR, elf::PF_R, header_size, headers_size - header_size, word),
        (elf::PT_INTERP, elf::PF_R, linker, strings - linker, 1),
        (elf::PT_LOAD, writable | elf::PF_X, 0, out.bytes.len() as u64, TABLES_BYTES),
        (elf::PT_DYNAMIC, writable, dynamic, dynamic_size, word),
        (elf::PT_GNU_STACK, writable, 0, 0, 16),
    ];
    for (kind, flags, offset, size, align) in segments {
        head.put(4, &[kind.0.into(), flags.0.into()][..if is_wide { 2 } else { 1 }]);
        head.words(&[offset, base + offset, base + offset, size, size]);
        head.words(&[flags.0.into(), align][usize::from(is_wide)..]);
    }
    out.bytes[..head.bytes.len()].copy_from_slice(&head.bytes);
    out.bytes
}
