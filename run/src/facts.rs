//! What irmut knows about passes and back ends by their names.

use crate::{Job, Passes};

/// The pass that LLVM's debug counter can stop after any one of its folds.
pub const FOLD_COUNTED_PASS: &str = "instcombine";

/// Whether a list has a name. One that ends in `*` matches any that starts so, and one between two `*` any that has it in its own.
pub fn is_among(pass: &str, names: &str) -> bool {
    names.split(' ').any(|name| match name.strip_prefix('*') {
        Some(part) => pass.contains(part.trim_end_matches('*')),
        None => name.strip_suffix('*').map_or(pass == name, |start| pass.starts_with(start)),
    })
}

fn has_any(pipeline: &str, names: &str) -> bool {
    Passes::parse(pipeline).names().iter().any(|pass| is_among(pass, names))
}

/// Whether no pass of a pipeline asks the target's cost model, which aborts on a type that the target lacks.
pub fn ignores_target(pipeline: &str) -> bool {
    let names = "early-cse instcombine instsimplify reassociate sccp";
    Passes::parse(pipeline).names().iter().all(|pass| is_among(pass, names))
}

/// Whether a pass rewrites a whole loop or tree of operations, whichever they are.
pub fn rewrites_regions(pass: &str) -> bool {
    let names = "*loop-* *vectorizer* always-inline attributor* dfa-jump-threading iroutliner lnicm mergefunc \
        module-inline partial-inliner scalarize* indvars inline irce jump-threading licm sroa \
        tailcallelim";
    is_among(pass, names)
}

/// Whether a pass's work is to deduce attributes, whichever operations it deduces them from.
pub fn infers_attributes(pass: &str) -> bool {
    is_among(pass, "attributor* *function-attrs* inferattrs")
}

/// Whether a pipeline has a pass for targets without exceptions, which breaks any `invoke`.
pub fn lacks_exceptions(pipeline: &str) -> bool {
    has_any(pipeline, "structurizecfg")
}

/// Whether a pass has a loop's pointers checked for overlap at run time, by code that all such passes share.
pub fn checks_overlap(pass: &str) -> bool {
    is_among(pass, "loop-distribute loop-load-elim loop-vectorize loop-versioning*")
}

/// Whether a pipeline has a pass that asks the back end, whose answers depend on its level of optimisation.
pub fn asks_back_end(pipeline: &str) -> bool {
    has_any(pipeline, "amdgpu-* atomic-expand codegenprepare")
}

/// Whether a pass crashes unless an earlier one has asked for the module's profile summary.
pub fn needs_profile_summary(pass: &str) -> bool {
    is_among(pass, "codegenprepare select-optimize")
}

/// Whether LLVM knows that the back end of a triple fails the machine verifier on any code.
pub fn fails_machine_verifier(triple: &str) -> bool {
    is_among(triple.split('-').next().unwrap_or_default(), "lanai nvptx* r600 ve")
}

/// Whether a pipeline has one of LLVM's standard ones in it, such as `default<O2>`.
pub fn has_standard_pipeline(pipeline: &str) -> bool {
    has_any(pipeline, "default lto thinlto *lto-pre-link*")
}

/// Whether no standard pipeline or back end runs a pass by default, so that few would fix it soon.
pub fn is_experimental(pass: &str) -> bool {
    let names = "attributor* dfa-jump-threading guard-widening gvn-hoist gvn-sink hotcoldsplit irce \
        iroutliner lnicm loop-bound-split loop-flatten loop-fusion loop-interchange \
        loop-unroll-and-jam loop-versioning* module-inline newgvn partial-inliner";
    is_among(pass, names)
}

/// The first pass or option of a job whose work is to change what a program does.
pub fn what_changes_meaning(job: &Job) -> Option<String> {
    // This takes every loop to end.
    let is_it = |option: &&String| {
        is_among(option, "*-adce-remove-loops *-adce-remove-loops=true *-adce-remove-loops=1")
    };
    pass_that_changes_meaning(job.passes()).or_else(|| job.options.iter().find(is_it).cloned())
}

/// Such a pass instruments a program, lowers it for a runtime or a single thread, or takes the user's word for something.
fn pass_that_changes_meaning(pipeline: &str) -> Option<String> {
    let names = "*san *sanitizer* *sancov* *instr* *prof* *pgo* *coro-* *objc-arc* *openmp* *hipstdpar* *statepoints* \
        *safepoints* *typetests* alloc-token bounds-checking cross-dso-cfi dwarf-eh-prepare extract-blocks \
        forceattrs gc-lowering insert-gcov-profiling internalize kcfi lower-allow-check lower-atomic lower-emutls \
        lower-global-dtors lower-ifunc lower-invoke lowerinvoke metarenamer poison-checking pseudo-probe* safe-stack \
        sanmd-module shadow-stack-gc-lowering sjlj-eh-prepare stack-protector wasm-eh-prepare wholeprogramdevirt \
        win-eh-prepare";
    let is_it = |pass: &&str| is_among(pass, names) && !is_among(pass, "*constraint* *intrinsic*");
    Passes::parse(pipeline).names().into_iter().find(is_it).map(str::to_owned)
}

/// Whether a pass only prints, draws or checks, and changes nothing.
pub fn only_looks(pass: &str) -> bool {
    is_among(pass, "aa-eval dot-* print* verify view-*")
}

/// Whether a pipeline may change a module at all.
pub fn may_change(pipeline: &str) -> bool {
    Passes::parse(pipeline).names().iter().any(|pass| !only_looks(pass) && !is_among(pass, "no-op-*"))
}

/// The pass whose code does this one's work, which for most is itself.
pub fn engine(pass: &str) -> &str {
    match pass {
        "attributor-cgscc" | "attributor-light" | "attributor-light-cgscc" => "attributor",
        "always-inline" | "module-inline" => "inline",
        "lnicm" => "licm",
        "loop-unroll-full" => "loop-unroll",
        _ => pass,
    }
}

/// The words of a pass's or an architecture's name that LLVM's titles do not just capitalise.
const TITLE_WORDS: &str = "\
    AArch64 ADCE AMDGCN ARM BDCE CFG CSE DCE DFA DSE GVN IPSCCP IRCE LCSSA LICM LNICM NVPTX64 RISCV32 \
    RISCV64 SCCP SLP SLSR SROA X86 ArgPromotion CodeGenPrepare ConstHoist ConstMerge DeadArgElim \
    Float2Int GlobalDCE GlobalOpt HotColdSplit IndVars InferAttrs InstCombine InstSimplify IROutliner \
    MemCpyOpt Mem2Reg MergeFunc MergeICmps MLdSt NewGVN Reg2Mem SimplifyCFG TailCallElim TypePromotion";

/// A pass or an architecture as the titles of LLVM's issues have it, such as `InstCombine`.
pub fn title_name(name: &str) -> String {
    let word = |word: &str| match TITLE_WORDS.split(' ').find(|known| known.eq_ignore_ascii_case(word)) {
        Some(known) => known.to_owned(),
        None => word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect(),
    };
    // LLVM gives some passes only the name of their class.
    let name = name.strip_suffix("Pass").unwrap_or(name);
    name.replace("x86_64", "x86").replace("armv7", "arm").split('-').map(word).collect()
}

/// Whether a pipeline is just this pass.
pub fn is_only(pipeline: &str, pass: Option<&str>) -> bool {
    Passes::parse(pipeline).only_pass() == pass
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_see_through_options_and_adaptors() {
        assert!(
            ignores_target("function(instcombine<max-iterations=2>,sccp)") && !ignores_target("sccp,gvn")
        );
        assert!(
            has_standard_pipeline("sroa,thinlto-pre-link<O2>") && !has_standard_pipeline("loop-unroll<O3>")
        );
        assert!(rewrites_regions("simple-loop-unswitch") && !rewrites_regions("inline-x"));
        let changers = ["sroa,function(lower-atomic)", "asan", "constraint-elimination,default<O2>"]
            .map(pass_that_changes_meaning);
        assert_eq!(changers, [Some("lower-atomic".into()), Some("asan".into()), None]);
        let titles = ["instcombine", "slp-vectorizer", "x86_64", "my-pass", "FlattenCFGPass"].map(title_name);
        assert_eq!(titles, ["InstCombine", "SLPVectorizer", "X86", "MyPass", "FlattenCFG"]);
    }
}
