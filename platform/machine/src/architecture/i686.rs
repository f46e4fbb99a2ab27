//! 32-bit x86. It is emulated even here, since a confined process may only make 64-bit system calls.

use object::elf::*;

use super::{Architecture, CONVERSIONS, Quirks, Runtime, X86_64};
use crate::Obstacle;
use crate::relocate::{Patcher, STUB_OFFSET, Values, WHOLE, unknown};

pub(super) const I686: Architecture = Architecture {
    is_named: |name| matches!(name, "i386" | "i486" | "i586" | "i686"),
    triple: "i686-linux-gnu",
    features: "+sse2",
    runtime: Runtime::Libraries {
        debian_name: "i386",
        dynamic_linker: "/lib/ld-linux.so.2",
        address_relocation: R_386_32,
    },
    word_bytes: 4,
    is_big_endian: false,
    elf_machine: EM_386,
    elf_flags: FileFlags(0),
    signal_flags_at: 132,
    emulator: Some("i386"),
    cpus: |_| vec!["max".to_owned()],
    emulator_faults: &[],
    scalable_bits: None,
    quirks: Quirks::X87.union(Quirks::READS_MASKED_LANES).union(Quirks::OTHER_LONG_DOUBLE),
    passes_floats_alike: |_, _| true,
    conversions: &[CONVERSIONS],
    // jmp *entry
    stub: |entry| [&[0xff, 0x25], &entry.to_le_bytes()[..4]].concat(),
    relocate,
    is_trap: X86_64.is_trap,
};

/// Each addend is in the place itself.
fn relocate(patcher: &mut Patcher<'_>, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
    let value = match kind {
        R_386_32 => values.absolute()?,
        R_386_PC32 | R_386_PLT32 => values.call(STUB_OFFSET),
        R_386_GOTPC => values.table - values.place,
        R_386_GOTOFF => values.absolute()? - values.table,
        R_386_GOT32 | R_386_GOT32X => values.slot - values.table,
        _ => return Err(unknown(kind)),
    };
    let addend = patcher.get(WHOLE)?;
    patcher.put(value.wrapping_add(addend), WHOLE)
}
