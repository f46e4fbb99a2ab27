//! What a campaign goes round when the user names nothing: LLVM's passes, each with the options that
//! reach it, its pipelines and its back ends.
//!
//! Left out are the passes that change a program's meaning by design: instrumentation, and the lowering
//! of atomics, exceptions, coroutines and garbage collection.

use irmut_mutation::Rng;
use irmut_run::Passes;
use irmut_run::execution::can_run;
use irmut_run::{Harness, codegen_tour};

use crate::shape::Shape::{self, *};
use crate::{Campaign, Pipeline};

/// A pipeline, what it works on, its share of the time at the start, its options, and a triple for it.
type Row = (&'static str, Shape, u8, &'static str, &'static str);

/// A pass that is listed for several shapes differs in an option that changes little, since a pipeline's
/// text is its name.
#[rustfmt::skip]
const PASSES: &[Row] = &[
    // The first two also get the inputs of other pipelines.
    ("instcombine", Any, 110, "", ""),
    ("default<O2>", Any, 14, "", ""),
    ("default<O3>", Any, 6, "-mcpu=x86-64-v3", ""),
    ("default<O3>", Any, 3, "-mattr=+sve2", "aarch64-linux-gnu"),
    ("default<Oz>", Any, 2, "", ""),
    ("lto<O2>", Any, 2, "", ""),
    ("default<O1>", Any, 1, "", ""),
    ("instsimplify", Any, 10, "", ""),
    ("early-cse<memssa>", Any, 4, "", ""),
    ("sccp", Any, 3, "", ""),
    ("newgvn", Any, 3, "", ""),
    ("adce", Any, 1, "", ""),
    ("require<profile-summary>,function(codegenprepare)", Any, 5, "", ""),
    ("require<profile-summary>,function(codegenprepare)", Any, 2, "", "aarch64-linux-gnu"),
    ("infer-alignment,alignment-from-assumptions,lower-constant-intrinsics", Any, 1, "", ""),
    ("sink", Any, 1, "", ""),
    ("speculative-execution", Any, 1, "", ""),
    // Arithmetic
    ("aggressive-instcombine", Integers, 6, "", ""),
    ("reassociate", Integers, 6, "", ""),
    ("correlated-propagation", Integers, 7, "", ""),
    ("constraint-elimination", Integers, 7, "", ""),
    ("bdce", Integers, 3, "", ""),
    ("div-rem-pairs", Integers, 2, "", ""),
    ("nary-reassociate", Integers, 2, "", ""),
    ("slsr", Integers, 2, "", ""),
    ("consthoist", Integers, 1, "", ""),
    ("typepromotion", Integers, 2, "", "aarch64-linux-gnu"),
    // Floats
    ("instcombine<max-iterations=2>", Floats, 14, "", ""),
    ("float2int", Floats, 3, "", ""),
    ("reassociate,instsimplify", Floats, 2, "", ""),
    ("libcalls-shrinkwrap,partially-inline-libcalls", Floats, 1, "", ""),
    // Vectors
    ("vector-combine", Vectors, 10, "", ""),
    ("vector-combine", Vectors, 5, "-mcpu=x86-64-v4", ""),
    ("vector-combine", Vectors, 4, "", "aarch64-linux-gnu"),
    ("instcombine<max-iterations=3>", Vectors, 8, "", ""),
    ("scalarizer<load-store>", Vectors, 3, "", ""),
    ("scalarize-masked-mem-intrin", Vectors, 2, "", ""),
    ("expand-reductions", Vectors, 2, "", ""),
    // Rows
    ("slp-vectorizer", Rows, 12, "-slp-threshold=-100", ""),
    ("slp-vectorizer", Rows, 4, "-mcpu=x86-64-v4", ""),
    ("slp-vectorizer", Rows, 3, "-slp-threshold=-100", "aarch64-linux-gnu"),
    ("slp-vectorizer", Rows, 2, "-slp-threshold=-100 -slp-revec", ""),
    ("slp-vectorizer", Rows, 2, "-slp-threshold=-100 -mattr=+v", "riscv64-linux-gnu"),
    ("load-store-vectorizer", Rows, 3, "", ""),
    // Memory
    ("gvn", Memory, 7, "", ""),
    ("dse", Memory, 6, "", ""),
    ("memcpyopt", Memory, 6, "", ""),
    ("sroa", Memory, 6, "", ""),
    ("mem2reg", Memory, 1, "", ""),
    ("instcombine<max-iterations=4>", Memory, 5, "", ""),
    ("mldst-motion<split-footer-bb>", Memory, 2, "", ""),
    ("separate-const-offset-from-gep", Memory, 3, "", ""),
    ("mergeicmps,expand-memcmp", Memory, 1, "", ""),
    ("infer-address-spaces", Memory, 1, "-assume-default-is-flat-addrspace", ""),
    // Branches
    ("simplifycfg<switch-to-lookup;hoist-common-insts;sink-common-insts;forward-switch-cond;switch-range-to-icmp>", Branches, 8, "", ""),
    ("simplifycfg", Branches, 3, "", ""),
    ("jump-threading", Branches, 5, "", ""),
    ("dfa-jump-threading", Branches, 2, "", ""),
    ("gvn-hoist", Branches, 2, "", ""),
    ("gvn-sink", Branches, 2, "", ""),
    ("gvn<pre>", Branches, 2, "", ""),
    ("flatten-cfg", Branches, 1, "", ""),
    ("lower-switch,fix-irreducible,unify-loop-exits,structurizecfg", Branches, 1, "", ""),
    ("callsite-splitting", Branches, 1, "", ""),
    // Loops
    ("loop-vectorize", Loops, 10, "-force-vector-width=2 -force-vector-interleave=2", ""),
    ("loop-vectorize", Loops, 5, "-force-vector-width=4 -prefer-predicate-over-epilogue=predicate-dont-vectorize", ""),
    ("loop-vectorize", Loops, 3, "-mcpu=x86-64-v4", ""),
    ("loop-vectorize", Loops, 2, "-mattr=+sve2", "aarch64-linux-gnu"),
    ("loop-vectorize", Loops, 2, "-mattr=+v", "riscv64-linux-gnu"),
    ("indvars", Loops, 8, "", ""),
    ("loop-mssa(licm)", Loops, 6, "", ""),
    ("loop-mssa(lnicm)", Loops, 1, "", ""),
    ("loop-idiom", Loops, 4, "", ""),
    ("loop-reduce", Loops, 4, "", ""),
    ("loop(loop-reduce,loop-term-fold)", Loops, 1, "", "riscv64-linux-gnu"),
    ("loop-unroll<runtime>", Loops, 3, "-unroll-count=2", ""),
    ("loop-unroll-full", Loops, 2, "", ""),
    ("loop-mssa(simple-loop-unswitch<nontrivial>)", Loops, 3, "", ""),
    ("loop(loop-rotate,loop-instsimplify,loop-simplifycfg)", Loops, 2, "", ""),
    ("loop-deletion", Loops, 2, "", ""),
    ("loop-load-elim", Loops, 2, "", ""),
    ("loop-distribute", Loops, 2, "-enable-loop-distribute", ""),
    ("loop-interchange", Loops, 3, "-loop-interchange-threshold=-100 -cache-line-size=64", ""),
    ("loop-simplify,loop-fusion", Loops, 3, "", ""),
    ("loop-flatten", Loops, 2, "", ""),
    ("loop-unroll-and-jam", Loops, 2, "-allow-unroll-and-jam -unroll-and-jam-count=2", ""),
    ("loop-bound-split", Loops, 1, "", ""),
    ("irce", Loops, 2, "-irce-skip-profitability-checks", ""),
    ("loop-simplify,lcssa,loop-versioning", Loops, 1, "", ""),
    ("loop-versioning-licm", Loops, 1, "", ""),
    ("loop-sink", Loops, 1, "", ""),
    ("canon-freeze", Loops, 1, "", ""),
    // Calls
    ("inline", Calls, 6, "", ""),
    ("function-attrs", Calls, 6, "", ""),
    ("ipsccp", Calls, 4, "", ""),
    ("argpromotion", Calls, 3, "", ""),
    ("deadargelim", Calls, 2, "", ""),
    ("globalopt", Calls, 4, "", ""),
    ("tailcallelim", Calls, 3, "", ""),
    ("attributor", Calls, 3, "", ""),
    ("attributor-light", Calls, 1, "", ""),
    ("mergefunc", Calls, 2, "", ""),
    ("inferattrs,called-value-propagation,constmerge,globaldce,rpo-function-attrs", Calls, 1, "", ""),
    ("partial-inliner", Calls, 1, "", ""),
    ("hotcoldsplit", Calls, 1, "-hotcoldsplit-threshold=-1", ""),
    ("iroutliner", Calls, 1, "-ir-outlining-no-cost", ""),
];

/// Each with its share, which its levels and processors divide among them. An empty triple is the host's.
const BACK_ENDS: [(&str, u8); 4] =
    [("", 40), ("aarch64-linux-gnu", 20), ("riscv64-linux-gnu", 14), ("armv7-linux-gnueabihf", 5)];

/// Passes that leave unusual forms for each other, in orders that no standard pipeline has.
const MIXED: [&str; 14] = [
    "correlated-propagation",
    "early-cse",
    "gvn",
    "instcombine",
    "jump-threading",
    "loop(indvars)",
    "loop(loop-rotate)",
    "loop-mssa(licm)",
    "loop-unroll<runtime>",
    "reassociate",
    "reg2mem",
    "scalarizer",
    "simplifycfg",
    "sroa",
];
const MIXES: usize = 4;
const PASSES_IN_A_MIX: usize = 3;
const SHARE_OF_A_MIX: f32 = 2.0;

/// What a campaign knows of a pipeline that it chose itself.
#[derive(Clone, Debug)]
pub struct Stop {
    pub pipeline: Pipeline,
    pub shape: Shape,
    pub share: f32,
}

/// That of a user's pipeline, if it is a lone pass of the tour.
pub fn shape_of(pipeline: &str) -> Shape {
    let passes = Passes::parse(pipeline);
    let is_it =
        |row: &&Row| passes.only_pass().is_some_and(|pass| Passes::parse(row.0).names().contains(&pass));
    PASSES.iter().find(is_it).map_or(Any, |row| row.1)
}

fn of_passes(common: &Pipeline) -> impl Iterator<Item = Stop> {
    // What the user says of the target holds for all.
    let names_a_target = common.triple.is_some() || common.names_a_processor();
    let stop = move |&(passes, shape, share, options, triple): &Row| {
        let mut pipeline = common.with_passes(passes);
        pipeline.options.splice(..0, options.split_whitespace().map(str::to_owned));
        pipeline.triple = pipeline.triple.or((!triple.is_empty()).then(|| triple.to_owned()));
        let has_a_target = !triple.is_empty() || options.contains("-mcpu");
        (!(names_a_target && has_a_target)).then_some(Stop { pipeline, shape, share: share.into() })
    };
    PASSES.iter().filter_map(stop)
}

fn of_mixes(common: &Pipeline, seed: u64) -> Vec<Stop> {
    let rng = Rng::new(seed);
    let mix = || Vec::from_iter((0..PASSES_IN_A_MIX).map(|_| rng.choose(&MIXED))).join(",");
    let stop = |_| Stop {
        pipeline: common.with_passes(&format!("function({})", mix())),
        shape: Any,
        share: SHARE_OF_A_MIX,
    };
    (0..MIXES).map(stop).collect()
}

fn of_back_ends(common: &Pipeline) -> Vec<Stop> {
    let mut stops = Vec::new();
    let Some(host) = common.target().ok().filter(|_| !common.names_a_processor()) else { return stops };
    let architecture = |triple: &str| triple.split('-').next().map(str::to_owned);
    for (triple, share) in BACK_ENDS {
        let mut pipeline = common.clone();
        if !triple.is_empty() {
            if common.triple.is_some()
                || architecture(triple) == architecture(host.triple())
                || !can_run(triple)
            {
                continue;
            }
            pipeline.triple = Some(triple.to_owned());
        }
        let tour = codegen_tour(pipeline.triple.as_deref().unwrap_or(host.triple()));
        for codegen in &tour {
            pipeline.codegen = Some(codegen.clone());
            stops.push(Stop {
                pipeline: pipeline.clone(),
                shape: Any,
                share: f32::from(share) / tour.len() as f32,
            });
        }
    }
    stops
}

impl Campaign {
    /// Has it go round all that the subject of `common` has, like `common` in all else. Time then goes
    /// where new code and new bugs appear. The [seed](Self::seed) picks a few short pipelines.
    pub fn tour(&mut self, common: &Pipeline) {
        let stops = of_passes(common).chain(of_mixes(common, self.seed)).chain(of_back_ends(common));
        let is_there = |stop: &Stop| {
            // Without the oracle no emulator is started just to ask.
            let mut asked = stop.pipeline.clone();
            asked.oracle = None;
            [Some(common.subject.clone()), self.baseline.clone()].into_iter().flatten().all(|subject| {
                asked.subject = subject;
                Harness::new(&asked).is_ok()
            })
        };
        self.stops = stops.filter(is_there).collect();
        self.pipelines = self.stops.iter().map(|stop| stop.pipeline.clone()).collect();
        if self.pipelines.is_empty() {
            // Running it says what is wrong with `common`.
            self.pipelines.push(common.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_llvm_has_every_stop_once_and_a_triple_holds_for_all() {
        let (mut campaign, mut common) = (Campaign::new(""), Pipeline::default());
        campaign.tour(&common);
        let lacking = of_passes(&common).filter(|stop| !campaign.pipelines.contains(&stop.pipeline));
        let lacking: Vec<_> = lacking.map(|stop| stop.pipeline.passes).collect();
        assert!(
            lacking.is_empty() || irmut_ir::LLVM_MAJOR < 22 || !cfg!(target_arch = "x86_64"),
            "{lacking:?}"
        );
        let pipelines = &campaign.pipelines;
        assert!(pipelines.iter().enumerate().all(|(index, it)| !pipelines[..index].contains(it)));

        common.triple = Some("riscv64".to_owned());
        campaign.tour(&common);
        assert!(
            campaign.pipelines.len() > 80 && campaign.pipelines.iter().all(|it| it.triple == common.triple)
        );
        assert_eq!(
            [shape_of("loop-mssa(licm)"), shape_of("instcombine"), shape_of("sroa,gvn")],
            [Loops, Any, Any]
        );
    }
}
