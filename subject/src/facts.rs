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
    /// It stands for a whole pipeline.
    IsPipeline,
    /// It prints, draws or checks, and changes nothing.
    OnlyLooks,
}

/// A name that ends in `*` matches any that starts so, and one between two `*` any that has it in its own.
const FACTS: [(&str, Fact); 24] = [
    ("early-cse", Fact::IgnoresTarget),
    ("instcombine", Fact::IgnoresTarget),
    ("instsimplify", Fact::IgnoresTarget),
    ("reassociate", Fact::IgnoresTarget),
    ("sccp", Fact::IgnoresTarget),
    ("*loop-*", Fact::RewritesRegions),
    ("*vectorizer*", Fact::RewritesRegions),
    ("always-inline", Fact::RewritesRegions),
    ("indvars", Fact::RewritesRegions),
    ("inline", Fact::RewritesRegions),
    ("irce", Fact::RewritesRegions),
    ("jump-threading", Fact::RewritesRegions),
    ("licm", Fact::RewritesRegions),
    ("sroa", Fact::RewritesRegions),
    ("tailcallelim", Fact::RewritesRegions),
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

/// Whether no pass of a pipeline asks the target's cost model.
pub fn ignores_target(pipeline: &str) -> bool {
    Passes::parse(pipeline).names().iter().all(|pass| holds(Fact::IgnoresTarget, pass))
}

/// Whether a pass rewrites a whole loop or tree of operations, whichever they are.
pub fn rewrites_regions(pass: &str) -> bool {
    holds(Fact::RewritesRegions, pass)
}

/// Whether a pipeline has one of LLVM's standard ones in it, such as `default<O2>`.
pub fn has_standard_pipeline(pipeline: &str) -> bool {
    Passes::parse(pipeline).names().iter().any(|pass| holds(Fact::IsPipeline, pass))
}

/// Whether a pass only prints, draws or checks.
pub fn only_looks(pass: &str) -> bool {
    holds(Fact::OnlyLooks, pass)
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
    }
}
