//! Crashes that only mean that a target does not have something. They are no findings.

use irmut_ir::{Module, Opcode};
use irmut_run::{Finding, Symptom};

use crate::change::computing;
use crate::pattern::{joined, rule, type_words, words};

/// These targets have no library to fall back on, and do not set out to compile all of the IR.
const PARTIAL_TARGETS: [&str; 7] = ["amdgcn", "r600", "nvptx", "wasm", "spirv", "bpf", "dxil"];

/// What a legaliser or selector says when it has no rule. Elsewhere these are bugs.
const NO_RULE: [&str; 5] = [
    "Cannot select",
    "this operator",
    "getVectorNumElements() for scalable vector",
    "Invalid size request on a scalable vector",
    "Cannot implicitly convert a scalable size",
];

const NO_LIBRARY: [&str; 3] = ["library call operation", "libcall", "NVPTXISD::CALL"];

/// Types that a partial target lacks altogether, if it fails on one. So are integers of over 128 bits.
const FOREIGN_TYPES: [&str; 3] = ["fp128", "x86_fp80", "ppc_fp128"];

/// What a target does not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Refusal {
    /// What LLVM said.
    pub message: String,
    /// What to go without, as for `--exclude`. It is empty if no such rule is narrow enough.
    pub exclusion: String,
}

/// The refusal in a crash of code generation. A large module must be reduced before all can be told.
pub(crate) fn refusal(finding: &Finding, module: &Module) -> Option<Refusal> {
    let Symptom::Crash(crash) = &finding.symptom else { return None };
    let said = crash.words.headline();
    let triple = module.triple();
    let is_partial = PARTIAL_TARGETS.iter().any(|target| triple.starts_with(target));
    // An operand that had to stay, such as a splat, does not make the last operation a combination.
    let is_feed =
        |opcode| matches!(opcode, Opcode::InsertElement | Opcode::ShuffleVector | Opcode::ExtractValue);
    let (all, mut telling) = (computing(module).collect::<Vec<_>>(), computing(module).collect::<Vec<_>>());
    telling.retain(|instruction| all.len() == 1 || !is_feed(instruction.opcode()));
    let types = words(module);
    let is_foreign = |word: &&String| {
        let width = word.strip_prefix('i').and_then(|width| width.parse::<u32>().ok());
        FOREIGN_TYPES.contains(&word.as_str())
            || width > Some(128)
            || *word == "bfloat" && triple.starts_with("wasm")
    };
    let foreign = types.iter().find(is_foreign).filter(|_| is_partial);
    let is_lacked = foreign.is_some() || telling.len() <= 1 && (is_partial || types.contains("vscale"));
    let says = |list: &[&str]| list.iter().any(|words| said.contains(words));
    if !(finding.is_refusal()
        || is_lacked && (says(&NO_RULE) || says(&NO_LIBRARY))
        || is_partial && says(&NO_LIBRARY))
    {
        return None;
    }
    let is_odd_lane =
        |word: &&String| !["vscale", "vector", "i16", "i32", "i64", "double"].contains(&word.as_str());
    let odd_lane =
        types.iter().find(is_odd_lane).filter(|_| types.contains("vscale") && said.contains("scalable"));
    let exclusion = match (foreign, odd_lane, &telling[..]) {
        (Some(name), ..) => name.clone(),
        (_, Some(lane), _) => joined(["vscale".to_owned(), lane.clone()]),
        (_, _, []) if types.iter().any(|word| is_odd_lane(&word)) => joined(types.iter().cloned()),
        // Without an odd type, only an operation that little else needs can be done without.
        (_, _, [only])
            if only.opcode().is_call() && only.callee().is_some_and(|callee| callee.is_declaration()) =>
        {
            rule(*only)
        }
        (_, _, [only])
            if only.opcode() == Opcode::FRem
                || type_words(*only).iter().any(|word| is_odd_lane(&word) || word == "vscale") =>
        {
            rule(*only)
        }
        _ => String::new(),
    };
    Some(Refusal { message: crash.gist(), exclusion })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exclusion(triple: &str, said: &str, ty: &str, body: &str) -> Option<String> {
        let text =
            format!("target triple = \"{triple}\"\ndefine {ty} @f({ty} %x) {{ {body}\n ret {ty} %r }}");
        let finding = Symptom::Crash(irmut_run::Crash::new("SIGABRT", &format!("LLVM ERROR: {said}"))).into();
        refusal(&finding, &Module::parse(text).unwrap()).map(|refusal| refusal.exclusion)
    }

    #[test]
    fn a_gpu_may_lack_what_a_processor_may_not() {
        let sine = "%r = call double @llvm.sin.f64(double %x)";
        assert_eq!(exclusion("amdgcn", "Cannot select: fsin", "double", sine).unwrap(), "llvm.sin+double");
        assert_eq!(exclusion("x86_64", "Cannot select: fsin", "double", sine), None);
        assert_eq!(
            exclusion("nvptx64", "Cannot select: x", "fp128", "%r = fadd fp128 %x, %x").unwrap(),
            "fp128"
        );
    }

    #[test]
    fn a_calling_convention_that_the_target_lacks_is_no_bug() {
        assert_eq!(
            exclusion("armv7", "Unsupported calling convention", "i8", "%r = add i8 %x, 1").unwrap(),
            ""
        );
    }

    #[test]
    fn a_failure_that_takes_two_operations_or_is_no_want_of_a_rule_is_a_bug() {
        let two = "%a = add i8 %x, 1\n %r = mul i8 %a, %x";
        assert_eq!(exclusion("amdgcn", "Cannot select: mad", "i8", two), None);
        assert_eq!(exclusion("amdgcn", "ran out of registers", "i8", "%r = add i8 %x, 1"), None);
    }

    #[test]
    fn a_scalable_type_goes_as_a_whole_and_an_everyday_operation_never() {
        let (said, ty) = ("Don't know how to legalize this scalable vector type", "<vscale x 2 x i128>");
        assert_eq!(exclusion("riscv64", said, ty, &format!("%r = freeze {ty} %x")).unwrap(), "vscale+i128");
        assert_eq!(exclusion("amdgcn", "Cannot select: add", "i8", "%r = add i8 %x, 1").unwrap(), "");
    }
}
