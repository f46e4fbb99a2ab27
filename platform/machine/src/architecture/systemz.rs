//! SystemZ, which is big-endian.

use object::elf::*;

use super::{Architecture, Quirks, Runtime};
use crate::Obstacle;
use crate::relocate::{Patcher, STUB_OFFSET, Values, trouble, unknown, within};
use crate::self_test::KnownFault;

pub(super) const SYSTEMZ: Architecture = Architecture {
    is_named: |name| matches!(name, "s390x" | "systemz"),
    triple: "s390x-linux-gnu",
    features: "",
    runtime: Runtime::Libraries {
        debian_name: "s390x",
        dynamic_linker: "/lib/ld64.so.1",
        address_relocation: R_390_64,
    },
    word_bytes: 8,
    is_big_endian: true,
    elf_machine: EM_S390,
    elf_flags: FileFlags(0),
    signal_flags_at: 12,
    emulator: Some("s390x"),
    cpus: |_| vec!["max".to_owned()],
    emulator_faults: &[KnownFault {
        what: "the long product of two doubles",
        source: include_str!("../../ir/emulators/systemz-mxdbr.ll"),
        parameters: &[],
        features: "",
        arguments: [0; 8],
        result: [u32::MAX; 4],
        // `mxdbr` and `mxdb`.
        is_affected: |word| word & 0xff_ffff == 0x07b3 || word & 0xffff_0000_00ff == 0x0700_0000_00ed,
        routines: &[],
    }],
    scalable_bits: None,
    quirks: Quirks::NO_COPIED_ARGUMENTS.union(Quirks::EXTENDED_INTS),
    passes_floats_alike: |_, _| true,
    // The back end has no `bfloat`, and its versions pass `half` in different ways.
    conversions: &[],
    // lgrl %r1, .-8; br %r1
    stub: |_| vec![0xc4, 0x18, 0xff, 0xff, 0xff, 0xfc, 0x07, 0xf1],
    relocate,
    // A trap jumps into the middle of its own instruction.
    is_trap: |code| matches!(code, [0, 0 | 1, ..]),
};

fn relocate(patcher: &mut Patcher<'_>, kind: RelocationType, values: Values) -> Result<(), Obstacle> {
    let halved = |distance: i64| {
        if distance % 2 == 0 { Ok(distance / 2) } else { Err(trouble("a misaligned relocation")) }
    };
    let value = match kind {
        R_390_64 => return patcher.put_bytes(values.absolute()?, 8),
        R_390_PC64 => return patcher.put_bytes(values.relative()?, 8),
        R_390_32 => values.absolute()?,
        R_390_PC32 => values.relative()?,
        R_390_PC32DBL => halved(values.relative()?)?,
        R_390_PLT32DBL => halved(values.call(STUB_OFFSET))?,
        R_390_GOTENT => halved(values.slot - values.place)?,
        _ => return Err(unknown(kind)),
    };
    patcher.put_bytes(within(value, 32)?, 4)
}
