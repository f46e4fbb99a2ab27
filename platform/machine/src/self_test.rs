//! Faults that some versions of qemu have. An emulator that shows one is not given code that could meet it.

use crate::link::Image;
use crate::processor::Architecture;

pub(crate) struct KnownFault {
    pub architecture: Architecture,
    /// What the emulator gets wrong.
    pub what: &'static str,
    /// A function `@f` of `parameters`, which returns `<4 x i32>`.
    source: &'static str,
    parameters: &'static [&'static str],
    pub features: &'static str,
    pub arguments: [u32; 8],
    pub result: [u32; 4],
    is_affected: fn(u32) -> bool,
}

pub(crate) static KNOWN_FAULTS: [KnownFault; 3] = [
    KnownFault {
        architecture: Architecture::Aarch64,
        what: "bitwise selection",
        source: include_str!("../ir/emulators/aarch64-bsl.ll"),
        parameters: &["<4 x i32>", "<4 x i32>"],
        features: "",
        arguments: [0xffff, 0, u32::MAX, 0xf0, 0x1234, 7, 8, 0x50],
        result: [0xffff_1234, u32::MAX, 8, 0xffff_ff5f],
        // NEON's `bsl`, `bit` and `bif`, and SVE2's `bsl` with its kin.
        is_affected: |word| {
            word & 0xbf20_fc00 == 0x2e20_1c00 && word >> 22 & 3 != 0 || word & 0xff20_fc00 == 0x0420_3c00
        },
    },
    KnownFault {
        architecture: Architecture::Riscv64,
        what: "vector conversions that round towards zero",
        source: include_str!("../ir/emulators/riscv-fptosi.ll"),
        parameters: &["<4 x float>"],
        features: "+m,+a,+f,+d,+v",
        arguments: [1.5f32.to_bits(), (-2.75f32).to_bits(), 0, 100f32.to_bits(), 0, 0, 0, 0],
        result: [1, -2i32 as u32, 0, 100],
        // `vfcvt.rtz` with its widening and narrowing forms, and `vfncvt.rod`.
        is_affected: |word| {
            word & 0xfc00_707f == 0x4800_1057 && matches!(word >> 15 & 31, 6 | 7 | 14 | 15 | 21..=23)
        },
    },
    KnownFault {
        architecture: Architecture::Riscv64,
        what: "counting a word's trailing zeros",
        source: include_str!("../ir/emulators/riscv-ctzw.ll"),
        parameters: &["<4 x i32>"],
        features: "+m,+a,+f,+d,+v,+zbb",
        arguments: [0xc000_0000, 0xc000_0000, 0, 0, 0, 0, 0, 0],
        result: [32, 0, 0, 0],
        // `ctzw`.
        is_affected: |word| word & 0xfff0_707f == 0x6010_101b,
    },
];

impl KnownFault {
    /// The source, and a caller named `@test` that keeps to a [`Call`](crate::Call)'s buffer.
    pub fn module(&self) -> String {
        let (mut loads, mut arguments) = (String::new(), Vec::new());
        for (index, ty) in self.parameters.iter().enumerate() {
            loads += &format!("%at{index} = getelementptr <4 x i32>, ptr %buffer, i32 {index}\n");
            loads += &format!("%a{index} = load {ty}, ptr %at{index}\n");
            arguments.push(format!("{ty} %a{index}"));
        }
        format!(
            "{}define void @test(ptr %callee, ptr %buffer) {{\n{loads}%r = call <4 x i32> %callee({})\n\
             store <4 x i32> %r, ptr %buffer\nret void\n}}",
            self.source,
            arguments.join(", ")
        )
    }

    pub fn could_affect(&self, image: &Image) -> bool {
        // Compressed instructions make any even offset a possible start.
        let step = if self.architecture == Architecture::Riscv64 { 2 } else { 4 };
        let mut windows =
            image.code.iter().flat_map(|code| image.bytes[code.clone()].windows(4).step_by(step));
        windows.any(|bytes| (self.is_affected)(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]])))
    }
}
