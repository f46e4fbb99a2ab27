//! The architectures whose code can be run. Each has a file, with all that sets it apart.

mod aarch64;
mod arm;
mod i686;
mod powerpc64;
mod riscv64;
mod systemz;
mod x86_64;

use object::elf;

pub(crate) use self::x86_64::X86_64;
use crate::Obstacle;
use crate::relocate::{Patcher, Values};
use crate::self_test::KnownFault;

const CONVERSIONS: &str = include_str!("../../ir/conversions.ll");

static ALL: [&Architecture; 8] = [
    &X86_64,
    &i686::I686,
    &aarch64::LITTLE_ENDIAN,
    &aarch64::BIG_ENDIAN,
    &riscv64::RISCV64,
    &arm::ARM,
    &powerpc64::POWERPC64,
    &systemz::SYSTEMZ,
];

/// Where code gets the functions of the C library from.
pub(crate) enum Runtime {
    Libraries {
        /// As in Debian's `libc6-NAME-cross`.
        debian_name: &'static str,
        dynamic_linker: &'static str,
        /// The relocation that stores a symbol's address.
        address_relocation: elf::RelocationType,
    },
    /// Debian has no libraries for it. This IR defines `@system_call` and `@system_call_numbers` for `ir/freestanding.ll`.
    Freestanding(&'static str),
}

type Relocate = fn(&mut Patcher<'_>, elf::RelocationType, Values) -> Result<(), Obstacle>;

pub(crate) struct Architecture {
    /// Whether the first part of a triple means it.
    pub is_named: fn(&str) -> bool,
    /// The triple of the C library, for which the child is compiled too, with these features.
    pub triple: &'static str,
    pub features: &'static str,
    pub runtime: Runtime,
    pub word_bytes: usize,
    pub is_big_endian: bool,
    pub elf_machine: elf::Machine,
    /// These flags name the ABI, which the dynamic linker checks.
    pub elf_flags: elf::FileFlags,
    /// The byte at which `struct sigaction` has the lower half of its flags.
    pub signal_flags_at: usize,
    /// As in `qemu-NAME`; `None` for code that runs on this processor.
    pub emulator: Option<&'static str>,
    /// The values to try for qemu's `-cpu`, best first, given the length of a scalable vector.
    pub cpus: fn(u32) -> Vec<String>,
    pub emulator_faults: &'static [KnownFault],
    /// The bits of a scalable vector for each unit of `vscale`, and the least length that the emulator is given.
    pub scalable_bits: Option<(u32, u32)>,
    pub quirks: Quirks,
    /// Whether code for this triple, with these flags in its object file, passes floats as the libraries take them.
    pub passes_floats_alike: fn(&str, elf::FileFlags) -> bool,
    /// IR for the conversions of `half` and `bfloat` that the libraries lack.
    pub conversions: &'static [&'static str],
    /// Code that jumps to the address which is stored at the given one, eight bytes before the code itself.
    pub stub: fn(u64) -> Vec<u8>,
    pub relocate: Relocate,
    /// Whether code starts with the instruction that `llvm.trap` gives, or with no instruction at all.
    pub is_trap: fn(&[u8]) -> bool,
}

bitflags::bitflags! {
    /// What is no bug on an architecture, though it looks like one.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Quirks: u8 {
        /// Vector instructions flush subnormal floats to zero, which LLVM knowingly ignores.
        const FLUSHES_SUBNORMALS = 1;
        /// Floats pass through the x87, which quiets a signalling NaN. Without SSE2 it also keeps excess precision.
        const X87 = 2;
        /// The emulator also reads the lanes that a masked load leaves out.
        const READS_MASKED_LANES = 4;
        /// `long double` is not `fp128`, though LLVM takes it to be unless the triple says `gnu`.
        const OTHER_LONG_DOUBLE = 8;
        /// The ABI has no `byval`, so the back end makes no copy.
        const NO_COPIED_ARGUMENTS = 16;
        /// The C library takes an `int` to fill its register, which LLVM only ensures under `signext`.
        const EXTENDED_INTS = 32;
        /// libgcc misrounds some differences of doubles that are about 2^33 apart in size, so the child has its own.
        const INEXACT_SOFT_SUMS = 64;
        /// No unwinder can be told of the code, or can read its tables, so nothing throws.
        const NO_UNWINDER = 128;
    }
}

impl Architecture {
    /// `None` unless the triple's code is ELF that Linux could run.
    pub fn of(triple: &str) -> Option<&'static Self> {
        const ORDINARY: &str = "unknown pc linux none elf gnu musl eabi eabihf gnueabi gnueabihf";
        let (name, rest) = triple.split_once('-').unwrap_or((triple, "unknown"));
        // The second part is a vendor, which changes nothing unless it is Apple.
        let is_ordinary = |(index, part): (usize, &str)| {
            ORDINARY.split(' ').any(|it| it == part)
                || index == 0 && part != "apple" && rest.contains("-linux")
        };
        rest.split('-').enumerate().all(is_ordinary).then_some(())?;
        ALL.into_iter().find(|architecture| (architecture.is_named)(name))
    }

    /// The low `size` bytes of each value, as they lie in memory.
    pub fn bytes(&self, size: usize, values: &[u64]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(size * values.len());
        for value in values {
            bytes.extend_from_slice(
                &match self.is_big_endian {
                    true => (value << (64 - 8 * size)).to_be_bytes(),
                    false => value.to_le_bytes(),
                }[..size],
            );
        }
        bytes
    }

    /// The number that up to eight bytes of memory hold.
    pub fn number(&self, bytes: &[u8]) -> u64 {
        let add = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.is_big_endian { bytes.iter().fold(0, add) } else { bytes.iter().rev().fold(0, add) }
    }
}

impl PartialEq for Architecture {
    fn eq(&self, other: &Self) -> bool {
        self.triple == other.triple
    }
}

impl Eq for Architecture {}

impl std::hash::Hash for Architecture {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        self.triple.hash(hasher);
    }
}

impl std::fmt::Debug for Architecture {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.triple)
    }
}

fn little_endian(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_elf_for_linux_or_no_system_is_run() {
        let runnable = [
            ("x86_64", "x86_64"),
            ("x86_64-redhat-linux-gnu", "x86_64"),
            ("i386-pc-linux-gnu", "i686"),
            ("aarch64-unknown-none-elf", "aarch64"),
            ("aarch64_be", "aarch64_be"),
            ("riscv64-unknown-linux-gnu", "riscv64"),
            ("thumbv7a-unknown-linux-gnueabihf", "armv7"),
            ("thumbv6m-none-eabi", "armv7"),
            ("arm", "armv7"),
            ("ppc64le", "powerpc64le"),
            ("s390x-ibm-linux", "s390x"),
        ];
        for (triple, name) in runnable {
            assert_eq!(
                Architecture::of(triple).and_then(|it| it.triple.split('-').next()),
                Some(name),
                "{triple}"
            );
        }
        let others = "x86_64-linux-gnux32 x86_64-pc-windows-msvc arm64-apple-macosx arm64_32 armeb powerpc64 \
                      s390x-ibm-zos riscv32 wasm32";
        for triple in others.split_whitespace() {
            assert_eq!(Architecture::of(triple), None, "{triple}");
        }
    }
}
