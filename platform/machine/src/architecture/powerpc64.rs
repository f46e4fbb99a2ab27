//! Little-endian PowerPC 64, with the ELFv2 ABI. Each object has a table of contents of its own, which `r2` points to.

use object::elf::*;

use super::{Architecture, Quirks, Runtime, little_endian};
use crate::Obstacle;
use crate::relocate::{Fields, Patcher, STUB_OFFSET, Values, WHOLE, trouble, unknown, within};
use crate::self_test::KnownFault;

const REL24_NOTOC: RelocationType = RelocationType(116);
const PCREL34: RelocationType = RelocationType(132);
const GOT_PCREL34: RelocationType = RelocationType(133);

const HALF: Fields = &[(0, 16, 0)];
/// The two lowest bits of such an instruction are part of its opcode.
const ALIGNED_HALF: Fields = &[(2, 14, 2)];
const BRANCH: Fields = &[(2, 24, 2)];

const NOP: i64 = 0x6000_0000;
/// `ld r2, 24(r1)`, and the `std` that goes with it.
const RESTORE_TABLE: i64 = 0xe841_0018;
const SAVE_TABLE: u32 = 0xf841_0018;

pub(super) const POWERPC64: Architecture = Architecture {
    is_named: |name| matches!(name, "powerpc64le" | "ppc64le"),
    triple: "powerpc64le-linux-gnu",
    features: "",
    runtime: Runtime::Libraries {
        debian_name: "ppc64el",
        dynamic_linker: "/lib64/ld64.so.2",
        address_relocation: R_PPC64_ADDR64,
    },
    word_bytes: 8,
    is_big_endian: false,
    elf_machine: EM_PPC64,
    elf_flags: FileFlags(2),
    signal_flags_at: 136,
    emulator: Some("ppc64le"),
    cpus: |_| vec!["power10".to_owned(), "power9".to_owned()],
    emulator_faults: &[
        KnownFault {
            what: "atomic operations on 128 bits",
            source: include_str!("../../ir/emulators/powerpc64-lqarx.ll"),
            parameters: &[],
            features: "+quadword-atomics",
            arguments: [0; 8],
            result: [u32::MAX; 4],
            // `lqarx`.
            is_affected: |word| word & 0xfc00_07fe == 0x7c00_0228,
            routines: &["__atomic_"],
        },
        KnownFault {
            what: "the class of a subnormal float",
            source: include_str!("../../ir/emulators/powerpc64-xststdcsp.ll"),
            parameters: &["float"],
            features: "+power9-vector",
            arguments: [1, 0, 0, 0, 0, 0, 0, 0],
            result: [u32::MAX; 4],
            // `xststdcsp`.
            is_affected: |word| word & 0xfc00_07fc == 0xf000_04a8,
            routines: &[],
        },
        KnownFault {
            what: "the rounding of a 64-bit integer to a float",
            source: include_str!("../../ir/emulators/powerpc64-xscvsxdsp.ll"),
            parameters: &["i64"],
            features: "+power8-vector",
            arguments: [1, 0x1000_0010, 0, 0, 0, 0, 0, 0],
            result: [0x5d80_0001, 0, 0, 0],
            // `xscvsxdsp` and `xscvuxdsp`.
            is_affected: |word| matches!(word & 0xfc00_07fc, 0xf000_04e0 | 0xf000_04a0),
            routines: &[],
        },
    ],
    scalable_bits: None,
    quirks: Quirks::OTHER_LONG_DOUBLE.union(Quirks::EXTENDED_INTS),
    passes_floats_alike: |_, _| true,
    // The back end has no `bfloat`, and its versions pass `half` in different ways.
    conversions: &[],
    // Then lis r12, entry@ha; ld r12, entry@l(r12); mtctr r12; bctr
    stub: |entry| {
        let (high, low) = ((entry as u32 + 0x8000) >> 16, entry as u32 & 0xffff);
        little_endian(&[SAVE_TABLE, 0x3d80_0000 | high, 0xe98c_0000 | low, 0x7d89_03a6, 0x4e80_0420])
    },
    relocate,
    is_trap: |code| matches!(code, [0, 0, 0, 0, ..]),
};

fn relocate(patcher: &mut Patcher<'_>, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
    // The low half is signed.
    let high = |value: i64| Ok::<_, Obstacle>((within(value, 32)? + 0x8000) >> 16);
    let to_stub = values.slot + STUB_OFFSET as i64 - values.place;
    let (value, fields) = match kind {
        R_PPC64_ADDR64 => return patcher.put_bytes(values.absolute()?, 8),
        R_PPC64_REL64 => return patcher.put_bytes(values.relative()?, 8),
        R_PPC64_REL32 => (within(values.relative()?, 32)?, WHOLE),
        R_PPC64_REL16_HA => (high(values.relative()?)?, HALF),
        R_PPC64_REL16_LO => (values.relative()?, HALF),
        R_PPC64_TOC16_HA => (high(values.absolute()? - values.table)?, HALF),
        R_PPC64_TOC16_LO => (values.absolute()? - values.table, HALF),
        R_PPC64_TOC16_LO_DS if values.absolute()? % 4 == 0 => {
            (values.absolute()? - values.table, ALIGNED_HALF)
        }
        R_PPC64_REL24 => match values.own_flags.map(|flags| flags >> 5) {
            // A function of this object is entered behind the code that sets `r2`.
            Some(0) => (values.relative()?, BRANCH),
            Some(power @ 2..) => (values.relative()? + (1 << power), BRANCH),
            _ => {
                patcher.put(to_stub, BRANCH)?;
                patcher.offset += 4;
                if patcher.get(WHOLE)? != NOP {
                    return Err(trouble("a call that leaves no room to restore the table of contents"));
                }
                (RESTORE_TABLE, WHOLE)
            }
        },
        REL24_NOTOC if matches!(values.own_flags.map(|flags| flags >> 5), Some(0 | 1)) => {
            (values.relative()?, BRANCH)
        }
        REL24_NOTOC => (to_stub + 4, BRANCH),
        PCREL34 | GOT_PCREL34 => {
            let distance = if kind == PCREL34 { values.relative()? } else { values.slot - values.place };
            patcher.put(distance, &[(16, 18, 0)])?;
            patcher.offset += 4;
            (distance, HALF)
        }
        // A hint that the linker may leave unused.
        RelocationType(123) => return Ok(()),
        _ => return Err(unknown(kind)),
    };
    patcher.put(value, fields)
}
