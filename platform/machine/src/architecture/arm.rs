//! 32-bit Arm and Thumb. The largest processor of the A profile also runs what is compiled for Cortex-M, up to Armv8-M.

use object::elf::*;

use super::{Architecture, CONVERSIONS, Quirks, Runtime, little_endian};
use crate::Obstacle;
use crate::relocate::{Fields, Patcher, STUB_OFFSET, Values, WHOLE, unknown, within};

const THUMB_STUB_OFFSET: u64 = 16;
const ARM_MOVE: Fields = &[(0, 12, 0), (12, 4, 16)];
const THUMB_MOVE: Fields = &[(0, 8, 16), (8, 3, 28), (11, 1, 10), (12, 4, 0)];

pub(super) const ARM: Architecture = Architecture {
    is_named: |name| {
        let version = name.strip_prefix("arm").or(name.strip_prefix("thumb"));
        version
            .is_some_and(|version| version.is_empty() || version.starts_with('v') && !version.ends_with("eb"))
    },
    triple: "armv7-linux-gnueabihf",
    features: "+vfp3",
    runtime: Runtime::Libraries {
        debian_name: "armhf",
        dynamic_linker: "/lib/ld-linux-armhf.so.3",
        address_relocation: R_ARM_ABS32,
    },
    word_bytes: 4,
    is_big_endian: false,
    elf_machine: EM_ARM,
    elf_flags: FileFlags(EF_ARM_EABI_VER5.0 | EF_ARM_ABI_FLOAT_HARD),
    signal_flags_at: 132,
    emulator: Some("arm"),
    cpus: |_| vec!["max".to_owned()],
    emulator_faults: &[],
    scalable_bits: None,
    quirks: Quirks::FLUSHES_SUBNORMALS
        .union(Quirks::OTHER_LONG_DOUBLE)
        .union(Quirks::INEXACT_SOFT_SUMS)
        .union(Quirks::NO_UNWINDER),
    passes_floats_alike: |triple, _| triple.ends_with("gnueabihf") && !is_of_m_profile(triple),
    conversions: &[CONVERSIONS, include_str!("../../ir/arm-conversions.ll")],
    // ldr pc, [pc, #-16]; and for Thumb, ldr.w pc, [pc, #-20]
    stub: |_| little_endian(&[0xe51f_f010, 0, 0xf014_f85f]),
    relocate,
    is_trap: |code| matches!(code, [0xfe, 0xde, ..]),
};

/// Such a processor may have no floating-point registers, whatever its triple says.
fn is_of_m_profile(triple: &str) -> bool {
    triple
        .split('-')
        .next()
        .and_then(|name| name.split_once('v'))
        .is_some_and(|(_, version)| version.contains('m'))
}

/// Each addend is in the place itself. Every call goes through a stub, which switches between Arm and Thumb.
fn relocate(patcher: &mut Patcher<'_>, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
    const BRANCH: Fields = &[(2, 24, 0)];
    /// Within 4 MiB the two bits that are left out are ones, as the assembler leaves them.
    const THUMB_BRANCH: Fields = &[(1, 11, 16), (12, 11, 0)];
    let to_stub = |offset: u64| values.slot + offset as i64 - values.place;
    let (fields, width) = match kind {
        R_ARM_NONE | R_ARM_V4BX => return Ok(()),
        R_ARM_ABS32 | R_ARM_REL32 | R_ARM_GOT_PREL => (WHOLE, 32),
        R_ARM_CALL | R_ARM_JUMP24 => (BRANCH, 26),
        R_ARM_THM_PC22 | R_ARM_THM_JUMP24 => (THUMB_BRANCH, 23),
        R_ARM_MOVW_ABS_NC | R_ARM_MOVT_ABS => (ARM_MOVE, 16),
        R_ARM_THM_MOVW_ABS_NC | R_ARM_THM_MOVT_ABS => (THUMB_MOVE, 16),
        _ => return Err(unknown(kind)),
    };
    let addend = patcher.get(fields)? << (64 - width) >> (64 - width);
    let value = match kind {
        // Any other addend means a place inside a section, to which no stub leads.
        R_ARM_CALL | R_ARM_JUMP24 if addend == -8 => within(to_stub(STUB_OFFSET) + addend, width)?,
        R_ARM_THM_PC22 | R_ARM_THM_JUMP24 if addend == -4 => {
            within(to_stub(THUMB_STUB_OFFSET) + addend, width)?
        }
        R_ARM_CALL | R_ARM_JUMP24 | R_ARM_THM_PC22 | R_ARM_THM_JUMP24 => return Err(unknown(kind)),
        R_ARM_REL32 => values.relative()? + addend,
        R_ARM_GOT_PREL => to_stub(0) + addend,
        R_ARM_MOVT_ABS | R_ARM_THM_MOVT_ABS => (values.absolute()? + addend) >> 16,
        _ => values.absolute()? + addend,
    };
    patcher.put(value, fields)
}
