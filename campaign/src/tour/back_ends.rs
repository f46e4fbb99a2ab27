//! The levels, selectors and processors that a campaign goes round when the user names none.

use irmut_ir::{Codegen, processor};
use irmut_run::Job;

/// The level, the processor, the features, and whether GlobalISel selects.
type Row = (u8, &'static str, &'static str, bool);

const X86: &[Row] = &[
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

const AARCH64: &[Row] = &[
    (2, "", "", false),
    (0, "", "", false),
    (2, "", "", true),
    (2, "", "+sve2", false),
    (3, "", "+fullfp16,+bf16,+dotprod,+i8mm,+lse", false),
    (1, "", "+fullfp16,+lse", true),
];

/// Each row has what the C library's ABI needs.
const RISCV: &[Row] = &[
    (2, "", "+m,+a,+f,+d,+c", false),
    (0, "", "+m,+a,+f,+d,+v", false),
    (2, "", "+m,+a,+f,+d", true),
    (2, "", "+m,+a,+f,+d,+v", false),
    (2, "", "+m,+a,+f,+d,+v,+zba,+zbb,+zbs,+zfh", false),
    (3, "", "+m,+a,+f,+d,+zba,+zbb,+zbs,+zbkb,+zbc,+zfh", false),
];

const ARM: &[Row] = &[
    (2, "", "", false),
    (0, "cortex-a15", "", false),
    (2, "cortex-a15", "", false),
    (3, "cortex-a55", "", false),
    (2, "cortex-a15", "+thumb-mode", false),
];

/// The default processors of GPUs lack even a load through a plain pointer, or most of what is in use today.
const AMDGCN: &[Row] = &[
    (2, "gfx900", "", false),
    (3, "gfx1100", "", false),
    (0, "gfx942", "", false),
    (2, "gfx1030", "", true),
];
const NVPTX: &[Row] =
    &[(2, "sm_80", "+ptx78", false), (3, "sm_90", "+ptx80", false), (0, "sm_80", "+ptx78", false)];

const WASM: &[Row] = &[(2, "", "", false), (2, "", "+simd128", false), (0, "", "+simd128", false)];
const OTHERS: &[Row] = &[(2, "", "", false), (0, "", "", false), (3, "", "", false)];

/// The back ends worth trying for the target of `common`, each like it in all else. For x86-64 they are
/// only those whose code this processor can run.
pub fn back_ends(common: &Job) -> Vec<Job> {
    let Ok(target) = common.target() else { return Vec::new() };
    let triple = target.triple();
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
    let rows = tours.iter().find(|tour| triple.starts_with(tour.0)).map_or(OTHERS, |tour| tour.1);
    let codegen = |&(level, cpu, features, global_isel): &Row| Codegen {
        level,
        cpu: cpu.into(),
        features: features.into(),
        global_isel,
    };
    let is_native = cfg!(target_arch = "x86_64") && rows == X86;
    let can_run = |codegen: &Codegen| !is_native || processor::lacked_by_host(triple, codegen).is_empty();
    rows.iter().map(codegen).filter(can_run).map(|codegen| common.with_codegen(codegen)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn llvm_takes_every_row() {
        for triple in
            ["x86_64", "aarch64", "riscv64", "armv7-linux-gnueabihf", "amdgcn", "nvptx64", "wasm32", "mips"]
        {
            let all = back_ends(&Job { triple: Some(triple.into()), oracle: None, ..Job::default() });
            assert!(all.len() >= 3 && all.iter().any(|it| it.back_end().level == 0), "{triple}");
            for job in all {
                assert_eq!(irmut_run::Harness::new(&job).err().map(|error| error.to_string()), None);
            }
        }
    }
}
