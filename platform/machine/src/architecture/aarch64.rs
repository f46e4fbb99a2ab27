//! AArch64, with data in either order of bytes. Its instructions are always little-endian.

use object::elf::*;

use super::{Architecture, CONVERSIONS, Quirks, Runtime, little_endian};
use crate::Obstacle;
use crate::relocate::{Fields, Patcher, STUB_OFFSET, Values, trouble, unknown, within};
use crate::self_test::KnownFault;

pub(super) const LITTLE_ENDIAN: Architecture = Architecture {
    is_named: |name| matches!(name, "aarch64" | "arm64"),
    triple: "aarch64-linux-gnu",
    features: "",
    runtime: Runtime::Libraries {
        debian_name: "arm64",
        dynamic_linker: "/lib/ld-linux-aarch64.so.1",
        address_relocation: R_AARCH64_ABS64,
    },
    word_bytes: 8,
    is_big_endian: false,
    elf_machine: EM_AARCH64,
    elf_flags: FileFlags(0),
    signal_flags_at: 136,
    emulator: Some("aarch64"),
    cpus: |bits| vec![format!("max,sve{bits}=on")],
    emulator_faults: &[KnownFault {
        what: "bitwise selection",
        source: include_str!("../../ir/emulators/aarch64-bsl.ll"),
        parameters: &["<4 x i32>", "<4 x i32>"],
        features: "",
        arguments: [0xffff, 0, u32::MAX, 0xf0, 0x1234, 7, 8, 0x50],
        result: [0xffff_1234, u32::MAX, 8, 0xffff_ff5f],
        // NEON's `bsl`, `bit` and `bif`, and SVE2's `bsl` with its kin.
        is_affected: |word| {
            word & 0xbf20_fc00 == 0x2e20_1c00 && word >> 22 & 3 != 0 || word & 0xff20_fc00 == 0x0420_3c00
        },
        routines: &[],
    }],
    scalable_bits: Some((128, 256)),
    quirks: Quirks::empty(),
    passes_floats_alike: |_, _| true,
    conversions: &[CONVERSIONS],
    // ldr x16, .-8; br x16
    stub: |_| little_endian(&[0x58ff_ffd0, 0xd61f_0200]),
    relocate,
    is_trap: |code| matches!(code, [_, _, 0, 0, ..]),
};

pub(super) const BIG_ENDIAN: Architecture = Architecture {
    is_named: |name| name == "aarch64_be",
    triple: "aarch64_be-linux-gnu",
    runtime: Runtime::Freestanding(include_str!("../../ir/aarch64-system-call.ll")),
    is_big_endian: true,
    signal_flags_at: 12,
    emulator: Some("aarch64_be"),
    quirks: Quirks::NO_UNWINDER,
    ..LITTLE_ENDIAN
};

fn relocate(patcher: &mut Patcher<'_>, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
    const ADDRESS: Fields = &[(0, 2, 29), (2, 19, 5)];
    const OFFSET: Fields = &[(0, 12, 10)];
    let pages = |to: i64| within((to >> 12) - (values.place >> 12), 21);
    let low = |address: i64, shift: u32| match address.trailing_zeros() >= shift {
        true => Ok(((address & 0xfff) >> shift, OFFSET)),
        false => Err(trouble("a misaligned relocation")),
    };
    let (value, fields): (_, Fields) = match kind {
        R_AARCH64_ABS64 => return patcher.put_bytes(values.absolute()?, 8),
        R_AARCH64_PREL64 => return patcher.put_bytes(values.relative()?, 8),
        R_AARCH64_ABS32 => return patcher.put_bytes(within(values.absolute()?, 32)?, 4),
        R_AARCH64_PREL32 => return patcher.put_bytes(within(values.relative()?, 32)?, 4),
        R_AARCH64_ADR_PREL_LO21 => (within(values.relative()?, 21)?, ADDRESS),
        R_AARCH64_ADR_PREL_PG_HI21 => (pages(values.absolute()?)?, ADDRESS),
        R_AARCH64_ADR_GOT_PAGE => (pages(values.slot)?, ADDRESS),
        R_AARCH64_LD64_GOT_LO12_NC => low(values.slot, 3)?,
        R_AARCH64_ADD_ABS_LO12_NC | R_AARCH64_LDST8_ABS_LO12_NC => low(values.absolute()?, 0)?,
        R_AARCH64_LDST16_ABS_LO12_NC => low(values.absolute()?, 1)?,
        R_AARCH64_LDST32_ABS_LO12_NC => low(values.absolute()?, 2)?,
        R_AARCH64_LDST64_ABS_LO12_NC => low(values.absolute()?, 3)?,
        R_AARCH64_LDST128_ABS_LO12_NC => low(values.absolute()?, 4)?,
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => (within(values.call(STUB_OFFSET), 28)?, &[(2, 26, 0)]),
        _ => return Err(unknown(kind)),
    };
    patcher.put(value, fields)
}
