//! What irmut knows about passes by their names.

use crate::Passes;

/// The pass that LLVM's debug counter can stop after any one of its folds.
pub const FOLD_COUNTED_PASS: &str = "instcombine";

/// What is known of one pass.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fact {
    /// It never asks the target's cost model, which aborts on a type that the target lacks.
    IgnoresTarget,
    /// It rewrites a whole loop or tree, whichever operations are in it.
    RewritesRegions,
    /// Its work is to deduce attributes, whichever operations it deduces them from.
    InfersAttributes,
    /// It is for targets without exceptions, and breaks any `invoke`.
    LacksExceptions,
    /// It has a loop's pointers checked for overlap at run time, by code that all such passes share.
    ChecksOverlap,
    /// It asks the back end, whose answers depend on its level of optimisation.
    AsksBackEnd,
    /// It stands for a whole pipeline.
    IsPipeline,
    /// No standard pipeline or back end runs it by default, so few would fix it soon.
    Experimental,
    /// It prints, draws or checks, and changes nothing.
    OnlyLooks,
}

/// A name that ends in `*` matches any that starts so, and one between two `*` any that has it in its own.
const FACTS: &[(&str, Fact)] = &[
    ("early-cse", Fact::IgnoresTarget),
    ("instcombine", Fact::IgnoresTarget),
    ("instsimplify", Fact::IgnoresTarget),
    ("reassociate", Fact::IgnoresTarget),
    ("sccp", Fact::IgnoresTarget),
    ("*loop-*", Fact::RewritesRegions),
    ("*vectorizer*", Fact::RewritesRegions),
    ("always-inline", Fact::RewritesRegions),
    ("attributor*", Fact::RewritesRegions),
    ("dfa-jump-threading", Fact::RewritesRegions),
    ("iroutliner", Fact::RewritesRegions),
    ("lnicm", Fact::RewritesRegions),
    ("mergefunc", Fact::RewritesRegions),
    ("module-inline", Fact::RewritesRegions),
    ("partial-inliner", Fact::RewritesRegions),
    ("scalarize*", Fact::RewritesRegions),
    ("indvars", Fact::RewritesRegions),
    ("inline", Fact::RewritesRegions),
    ("irce", Fact::RewritesRegions),
    ("jump-threading", Fact::RewritesRegions),
    ("licm", Fact::RewritesRegions),
    ("sroa", Fact::RewritesRegions),
    ("tailcallelim", Fact::RewritesRegions),
    ("attributor*", Fact::InfersAttributes),
    ("*function-attrs*", Fact::InfersAttributes),
    ("inferattrs", Fact::InfersAttributes),
    ("structurizecfg", Fact::LacksExceptions),
    ("amdgpu-*", Fact::AsksBackEnd),
    ("atomic-expand", Fact::AsksBackEnd),
    ("codegenprepare", Fact::AsksBackEnd),
    ("loop-distribute", Fact::ChecksOverlap),
    ("loop-load-elim", Fact::ChecksOverlap),
    ("loop-vectorize", Fact::ChecksOverlap),
    ("loop-versioning*", Fact::ChecksOverlap),
    ("attributor*", Fact::Experimental),
    ("dfa-jump-threading", Fact::Experimental),
    ("guard-widening", Fact::Experimental),
    ("gvn-hoist", Fact::Experimental),
    ("gvn-sink", Fact::Experimental),
    ("hotcoldsplit", Fact::Experimental),
    ("irce", Fact::Experimental),
    ("iroutliner", Fact::Experimental),
    ("lnicm", Fact::Experimental),
    ("loop-bound-split", Fact::Experimental),
    ("loop-flatten", Fact::Experimental),
    ("loop-fusion", Fact::Experimental),
    ("loop-interchange", Fact::Experimental),
    ("loop-unroll-and-jam", Fact::Experimental),
    ("loop-versioning*", Fact::Experimental),
    ("module-inline", Fact::Experimental),
    ("newgvn", Fact::Experimental),
    ("partial-inliner", Fact::Experimental),
    ("aa-eval", Fact::OnlyLooks),
    ("dot-*", Fact::OnlyLooks),
    ("print*", Fact::OnlyLooks),
    ("verify", Fact::OnlyLooks),
    ("view-*", Fact::OnlyLooks),
    ("default", Fact::IsPipeline),
    ("lto", Fact::IsPipeline),
    ("thinlto", Fact::IsPipeline),
    ("*lto-pre-link*", Fact::IsPipeline),
];

fn holds(fact: Fact, pass: &str) -> bool {
    let matches = |name: &str| match name.strip_prefix('*') {
        Some(part) => pass.contains(part.trim_end_matches('*')),
        None => name.strip_suffix('*').map_or(pass == name, |start| pass.starts_with(start)),
    };
    FACTS.iter().any(|&(name, known)| known == fact && matches(name))
}

fn holds_for_any(fact: Fact, pipeline: &str) -> bool {
    Passes::parse(pipeline).names().iter().any(|pass| holds(fact, pass))
}

/// Whether no pass of a pipeline asks the target's cost model.
pub fn ignores_target(pipeline: &str) -> bool {
    Passes::parse(pipeline).names().iter().all(|pass| holds(Fact::IgnoresTarget, pass))
}

/// Whether a pass rewrites a whole loop or tree of operations, whichever they are.
pub fn rewrites_regions(pass: &str) -> bool {
    holds(Fact::RewritesRegions, pass)
}

/// Whether a pass's work is to deduce attributes.
pub fn infers_attributes(pass: &str) -> bool {
    holds(Fact::InfersAttributes, pass)
}

/// Whether a pipeline has a pass that is not meant for code with exceptions.
pub fn lacks_exceptions(pipeline: &str) -> bool {
    holds_for_any(Fact::LacksExceptions, pipeline)
}

/// Whether a pass has a loop's pointers checked for overlap at run time.
pub fn checks_overlap(pass: &str) -> bool {
    holds(Fact::ChecksOverlap, pass)
}

/// Whether a pipeline has a pass that does more for an optimising back end.
pub fn asks_back_end(pipeline: &str) -> bool {
    holds_for_any(Fact::AsksBackEnd, pipeline)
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

/// Whether a pipeline has one of LLVM's standard ones in it, such as `default<O2>`.
pub fn has_standard_pipeline(pipeline: &str) -> bool {
    holds_for_any(Fact::IsPipeline, pipeline)
}

/// Whether no standard pipeline or back end runs a pass by default.
pub fn is_experimental(pass: &str) -> bool {
    holds(Fact::Experimental, pass)
}

/// Whether a pass only prints, draws or checks.
pub fn only_looks(pass: &str) -> bool {
    holds(Fact::OnlyLooks, pass)
}

/// The words of a pass's or an architecture's name that LLVM's titles do not just capitalise.
const TITLE_WORDS: &[&str] = &[
    "AArch64",
    "ADCE",
    "AMDGCN",
    "ARM",
    "BDCE",
    "CFG",
    "CSE",
    "DCE",
    "DFA",
    "DSE",
    "GVN",
    "IPSCCP",
    "IRCE",
    "LCSSA",
    "LICM",
    "LNICM",
    "NVPTX64",
    "RISCV32",
    "RISCV64",
    "SCCP",
    "SLP",
    "SLSR",
    "SROA",
    "X86",
    "ArgPromotion",
    "CodeGenPrepare",
    "ConstHoist",
    "ConstMerge",
    "DeadArgElim",
    "Float2Int",
    "GlobalDCE",
    "GlobalOpt",
    "HotColdSplit",
    "IndVars",
    "InferAttrs",
    "InstCombine",
    "InstSimplify",
    "IROutliner",
    "MemCpyOpt",
    "Mem2Reg",
    "MergeFunc",
    "MergeICmps",
    "MLdSt",
    "NewGVN",
    "Reg2Mem",
    "SimplifyCFG",
    "TailCallElim",
    "TypePromotion",
];

/// A pass or an architecture as the titles of LLVM's issues have it, such as `InstCombine`.
pub fn title_name(name: &str) -> String {
    let word = |word: &str| match TITLE_WORDS.iter().find(|known| known.eq_ignore_ascii_case(word)) {
        Some(&known) => known.to_owned(),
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
        let titles = ["instcombine", "slp-vectorizer", "x86_64", "my-pass", "FlattenCFGPass"].map(title_name);
        assert_eq!(titles, ["InstCombine", "SLPVectorizer", "X86", "MyPass", "FlattenCFG"]);
    }
}
