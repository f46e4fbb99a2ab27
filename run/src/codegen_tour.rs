//! The levels, selectors and processors that a campaign goes round when the user names none.

use irmut_ir::{Codegen, processor};

/// The level, the processor, the features, and whether GlobalISel selects.
type Stop = (u8, &'static str, &'static str, bool);

const X86: &[Stop] = &[
    (2, "", "", false),
    (0, "", "", false),
    (2, "", "", true),
    (1, "x86-64-v2", "", false),
    (2, "x86-64-v3", "", false),
    (0, "x86-64-v3", "", false),
    (3, "x86-64-v3", "+gfni,+vpclmulqdq", false),
    (2, "x86-64-v4", "", false),
    (3, "x86-64-v4", "+avx512vbmi,+avx512vbmi2,+avx512vnni,+avx512bitalg,+avx512vpopcntdq,+gfni", false),
    (2, "x86-64-v4", "+avx512fp16,+avx512bf16", false),
];

const AARCH64: &[Stop] = &[
    (2, "", "", false),
    (0, "", "", false),
    (2, "", "", true),
    (2, "", "+sve2", false),
    (3, "", "+fullfp16,+bf16,+dotprod,+i8mm,+lse", false),
    (1, "", "+fullfp16,+lse", true),
];

/// Each has what the C library's ABI needs.
const RISCV: &[Stop] = &[
    (2, "", "+m,+a,+f,+d,+c", false),
    (0, "", "+m,+a,+f,+d,+v", false),
    (2, "", "+m,+a,+f,+d", true),
    (2, "", "+m,+a,+f,+d,+v", false),
    (2, "", "+m,+a,+f,+d,+v,+zba,+zbb,+zbs,+zfh", false),
    (3, "", "+m,+a,+f,+d,+zba,+zbb,+zbs,+zbkb,+zbc,+zfh", false),
];

const ARM: &[Stop] = &[
    (2, "", "", false),
    (0, "cortex-a15", "", false),
    (2, "cortex-a15", "", false),
    (3, "cortex-a55", "", false),
    (2, "cortex-a15", "+thumb-mode", false),
];

/// Their default processors lack even a load through a plain pointer, or most of what is in use today.
const AMDGCN: &[Stop] = &[
    (2, "gfx900", "", false),
    (3, "gfx1100", "", false),
    (0, "gfx942", "", false),
    (2, "gfx1030", "", true),
];
const NVPTX: &[Stop] =
    &[(2, "sm_80", "+ptx78", false), (3, "sm_90", "+ptx80", false), (0, "sm_80", "+ptx78", false)];

const WASM: &[Stop] = &[(2, "", "", false), (2, "", "+simd128", false), (0, "", "+simd128", false)];
const OTHERS: &[Stop] = &[(2, "", "", false), (0, "", "", false), (3, "", "", false)];

/// The settings worth trying for a triple. For x86-64, only those whose code this processor can run.
pub fn codegen_tour(triple: &str) -> Vec<Codegen> {
    let tours = [
        ("x86_64", X86),
        ("aarch64", AARCH64),
        ("arm64", AARCH64),
        ("riscv", RISCV),
        ("armv7", ARM),
        ("amdgcn", AMDGCN),
        ("nvptx", NVPTX),
        ("wasm", WASM),
    ];
    let stops = tours.iter().find(|tour| triple.starts_with(tour.0)).map_or(OTHERS, |tour| tour.1);
    let codegen = |&(level, cpu, features, global_isel): &Stop| {
        let mut codegen = Codegen::default();
        (codegen.level, codegen.global_isel) = (level, global_isel);
        (codegen.cpu, codegen.features) = (cpu.to_owned(), features.to_owned());
        codegen
    };
    let is_native = cfg!(target_arch = "x86_64") && stops == X86;
    stops
        .iter()
        .map(codegen)
        .filter(|stop| !is_native || processor::lacked_by_host(triple, stop).is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Harness, Settings};

    #[test]
    fn llvm_takes_every_stop() {
        for triple in
            ["x86_64", "aarch64", "riscv64", "armv7-linux-gnueabihf", "amdgcn", "nvptx64", "wasm32", "mips"]
        {
            let tour = codegen_tour(triple);
            assert!(tour.len() >= 3 && tour.iter().any(|stop| stop.level == 0), "{triple}");
            for stop in tour {
                let mut settings = Settings::default();
                (settings.triple, settings.codegen, settings.oracle) =
                    (Some(triple.into()), Some(stop), None);
                assert_eq!(Harness::new(&settings).err().map(|error| error.to_string()), None);
            }
        }
    }
}
