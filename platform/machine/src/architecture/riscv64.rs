//! RISC-V 64.

use object::elf::*;

use super::{Architecture, CONVERSIONS, Quirks, Runtime, little_endian};
use crate::Obstacle;
use crate::relocate::{Fields, Patcher, STUB_OFFSET, Values, WHOLE, trouble, unknown, within};
use crate::self_test::KnownFault;

const HIGH: Fields = &[(12, 20, 12)];
const LOAD: Fields = &[(0, 12, 20)];
const STORE: Fields = &[(0, 5, 7), (5, 7, 25)];

/// Agnostic lanes become all ones, so that code which relies on them is caught.
const VECTORS: &str = "v=true,vext_spec=v1.0,rvv_ta_all_1s=true,rvv_ma_all_1s=true";
/// `max` is from qemu 8.2.
const CPUS: [&str; 3] = ["max", "rv64,zba=true,zbb=true,zbs=true,zbkb=true,zbkx=true,Zfh=true", "rv64"];

pub(super) const RISCV64: Architecture = Architecture {
    is_named: |name| name == "riscv64",
    triple: "riscv64-linux-gnu",
    features: "+m,+a,+f,+d",
    runtime: Runtime::Libraries {
        debian_name: "riscv64",
        dynamic_linker: "/lib/ld-linux-riscv64-lp64d.so.1",
        address_relocation: R_RISCV_64,
    },
    word_bytes: 8,
    is_big_endian: false,
    elf_machine: EM_RISCV,
    elf_flags: EF_RISCV_FLOAT_ABI_DOUBLE,
    signal_flags_at: 136,
    emulator: Some("riscv64"),
    cpus: |bits| CPUS.map(|base| format!("{base},vlen={bits},{VECTORS}")).into(),
    emulator_faults: &[
        KnownFault {
            what: "vector conversions that round towards zero",
            source: include_str!("../../ir/emulators/riscv-fptosi.ll"),
            parameters: &["<4 x float>"],
            features: "+m,+a,+f,+d,+v",
            arguments: [1.5f32.to_bits(), (-2.75f32).to_bits(), 0, 100f32.to_bits(), 0, 0, 0, 0],
            result: [1, -2i32 as u32, 0, 100],
            // `vfcvt.rtz` with its widening and narrowing forms, and `vfncvt.rod`.
            is_affected: |word| {
                word & 0xfc00_707f == 0x4800_1057 && matches!(word >> 15 & 31, 6 | 7 | 14 | 15 | 21..=23)
            },
            routines: &[],
        },
        KnownFault {
            what: "counting a word's trailing zeros",
            source: include_str!("../../ir/emulators/riscv-ctzw.ll"),
            parameters: &["<4 x i32>"],
            features: "+m,+a,+f,+d,+v,+zbb",
            arguments: [0xc000_0000, 0xc000_0000, 0, 0, 0, 0, 0, 0],
            result: [32, 0, 0, 0],
            // `ctzw`.
            is_affected: |word| word & 0xfff0_707f == 0x6010_101b,
            routines: &[],
        },
    ],
    scalable_bits: Some((64, 128)),
    quirks: Quirks::EXTENDED_INTS,
    passes_floats_alike: |_, flags| flags.0 & EF_RISCV_FLOAT_ABI == EF_RISCV_FLOAT_ABI_DOUBLE.0,
    conversions: &[CONVERSIONS],
    // auipc t3, 0; ld t3, -8(t3); jr t3
    stub: |_| little_endian(&[0x0000_0e17, 0xff8e_3e03, 0x000e_0067]),
    relocate,
    is_trap: |code| matches!(code, [0, 0, ..] | [0x73, 0x10, 0x00, 0xc0, ..]),
};

fn relocate(patcher: &mut Patcher<'_>, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
    // The low half is signed.
    let high = |value: i64| within(value.saturating_add(0x800), 32);
    let paired = || {
        let distance = patcher.distances.get(&(values.absolute()? as u64)).copied();
        distance.ok_or_else(|| trouble("half of a pair of relocations"))
    };
    let (value, fields): (_, Fields) = match kind {
        R_RISCV_RELAX | R_RISCV_ALIGN => return Ok(()),
        R_RISCV_64 => return patcher.put_bytes(values.absolute()?, 8),
        R_RISCV_32 => (within(values.absolute()?, 32)?, WHOLE),
        R_RISCV_32_PCREL => (within(values.relative()?, 32)?, WHOLE),
        R_RISCV_ADD32 => (patcher.get(WHOLE)?.wrapping_add(values.absolute()?), WHOLE),
        R_RISCV_SUB32 => (patcher.get(WHOLE)?.wrapping_sub(values.absolute()?), WHOLE),
        R_RISCV_HI20 => (high(values.absolute()?)?, HIGH),
        R_RISCV_LO12_I => (values.absolute()?, LOAD),
        R_RISCV_LO12_S => (values.absolute()?, STORE),
        R_RISCV_PCREL_HI20 | R_RISCV_GOT_HI20 => {
            let distance =
                if kind == R_RISCV_GOT_HI20 { values.slot - values.place } else { values.relative()? };
            patcher.distances.insert(values.place as u64, distance);
            (high(distance)?, HIGH)
        }
        R_RISCV_PCREL_LO12_I => (paired()?, LOAD),
        R_RISCV_PCREL_LO12_S => (paired()?, STORE),
        R_RISCV_CALL | R_RISCV_CALL_PLT => {
            patcher.put(high(values.call(STUB_OFFSET))?, HIGH)?;
            patcher.offset += 4;
            (values.call(STUB_OFFSET), LOAD)
        }
        R_RISCV_BRANCH => {
            (within(values.relative()?, 13)?, &[(1, 4, 8), (5, 6, 25), (11, 1, 7), (12, 1, 31)])
        }
        R_RISCV_JAL => {
            (within(values.relative()?, 21)?, &[(1, 10, 21), (11, 1, 20), (12, 8, 12), (20, 1, 31)])
        }
        R_RISCV_RVC_BRANCH => {
            (within(values.relative()?, 9)?, &[(1, 2, 3), (3, 2, 10), (5, 1, 2), (6, 2, 5), (8, 1, 12)])
        }
        R_RISCV_RVC_JUMP => (
            within(values.relative()?, 12)?,
            &[(1, 3, 3), (4, 1, 11), (5, 1, 2), (6, 1, 7), (7, 1, 6), (8, 2, 9), (10, 1, 8), (11, 1, 12)],
        ),
        _ => return Err(unknown(kind)),
    };
    patcher.put(value, fields)
}
