//! The sizes that length modifiers stand for on a target.

use crate::{Conversion, Kind, Length};

/// The format of C's `long double`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LongDouble {
    /// The same as `double`.
    Double,
    /// The x87's 80 bits.
    X87,
    /// IEEE binary128.
    Quad,
    /// PowerPC's pair of doubles; a compiler option makes it binary128.
    DoubleDouble,
}

/// What printf expects of its arguments on one target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abi {
    /// Whether OpenCL's rules hold: `long` has 64 bits, and a `float` need not become a `double`.
    pub opencl: bool,
    /// The width of `int`.
    pub int_bits: u32,
    /// The width of `long`.
    pub long_bits: u32,
    /// The width of `size_t`.
    pub size_bits: u32,
    /// The format of `long double`.
    pub long_double: LongDouble,
}

impl Abi {
    /// For an LLVM target triple whose pointers have `pointer_bits`. No triple is x86-64 Linux.
    pub fn new(triple: &str, pointer_bits: u32) -> Self {
        let cpu = |names: &[&str]| names.iter().any(|name| triple.starts_with(name));
        let system = |names: &[&str]| names.iter().any(|name| triple.contains(name));
        let opencl = cpu(&["spir", "amdgcn", "r600"]) || system(&["nvcl", "opencl"]);
        let windows = system(&["windows", "win32", "mingw", "uefi"]) && !system(&["cygnus"]);
        let x86_32 = cpu(&["i386", "i486", "i586", "i686"]);

        let long_double = if windows && !system(&["gnu", "mingw"]) || x86_32 && system(&["android"]) {
            LongDouble::Double
        } else if x86_32 || cpu(&["x86_64", "amd64"]) || triple.is_empty() {
            if system(&["android"]) { LongDouble::Quad } else { LongDouble::X87 }
        } else if windows || system(&["apple", "darwin", "aix"]) {
            LongDouble::Double
        } else if cpu(&["powerpc", "ppc"]) {
            if system(&["musl"]) { LongDouble::Double } else { LongDouble::DoubleDouble }
        } else if cpu(&["aarch64", "arm64", "riscv", "s390x", "wasm", "loongarch", "mips64", "sparc", "ve-"])
        {
            LongDouble::Quad
        } else {
            LongDouble::Double
        };
        let long_bits = match (opencl, windows) {
            (true, _) => 64,
            (false, true) => 32,
            (false, false) => pointer_bits.max(32),
        };
        let int_bits = if cpu(&["avr", "msp430"]) { 16 } else { 32 };
        Self { opencl, int_bits, long_bits, size_bits: pointer_bits, long_double }
    }

    /// The bits of an integer, or of each lane of a vector, that a conversion prints.
    pub fn printed_bits(self, conversion: Conversion) -> u32 {
        match conversion.length {
            _ if conversion.kind == Kind::Char => self.int_bits,
            Length::Char => 8,
            Length::Short => 16,
            Length::Long if conversion.lanes.is_some() => 64,
            _ if conversion.lanes.is_some() => 32,
            Length::Long => self.long_bits,
            Length::LongLong | Length::Max => 64,
            Length::Size | Length::Difference => self.size_bits,
            Length::Default | Length::Word | Length::LongDouble => self.int_bits,
        }
    }

    /// The bits in which that integer or lane is passed. Only scalars are promoted to `int`.
    pub fn passed_bits(self, conversion: Conversion) -> u32 {
        let least = if conversion.lanes.is_some() { 0 } else { self.int_bits };
        self.printed_bits(conversion).max(least)
    }
}
