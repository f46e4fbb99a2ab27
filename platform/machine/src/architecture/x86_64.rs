//! x86-64, whose code runs on this processor.

use object::elf::*;

use super::{Architecture, CONVERSIONS, Quirks, Runtime};
use crate::Obstacle;
use crate::relocate::{Patcher, STUB_OFFSET, Values, WHOLE, unknown, within};

pub(crate) const X86_64: Architecture = Architecture {
    is_named: |name| matches!(name, "x86_64" | "amd64"),
    triple: "x86_64-linux-gnu",
    features: "",
    runtime: Runtime::Libraries {
        debian_name: "amd64",
        dynamic_linker: "/lib64/ld-linux-x86-64.so.2",
        address_relocation: R_X86_64_64,
    },
    word_bytes: 8,
    is_big_endian: false,
    elf_machine: EM_X86_64,
    elf_flags: FileFlags(0),
    signal_flags_at: 136,
    emulator: None,
    cpus: |_| Vec::new(),
    emulator_faults: &[],
    scalable_bits: None,
    quirks: Quirks::OTHER_LONG_DOUBLE,
    passes_floats_alike: |_, _| true,
    conversions: &[CONVERSIONS],
    // jmp *-14(%rip)
    stub: |_| vec![0xff, 0x25, 0xf2, 0xff, 0xff, 0xff],
    relocate,
    is_trap: |code| matches!(code, [0x0f, 0x0b, ..] | [0x67, 0x0f, 0xb9, ..]),
};

fn relocate(patcher: &mut Patcher<'_>, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
    let value = match kind {
        R_X86_64_64 => return patcher.put_bytes(values.absolute()?, 8),
        R_X86_64_PC64 => return patcher.put_bytes(values.relative()?, 8),
        R_X86_64_32 | R_X86_64_32S => values.absolute()?,
        R_X86_64_PC32 => values.relative()?,
        R_X86_64_PLT32 => values.call(STUB_OFFSET),
        R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => values.slot - values.place,
        _ => return Err(unknown(kind)),
    };
    patcher.put(within(value, 32)?, WHOLE)
}
