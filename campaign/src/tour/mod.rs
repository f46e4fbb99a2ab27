//! What a campaign goes round when the user names nothing: LLVM's passes, each with the options that
//! reach it, its pipelines and its back ends.

mod back_ends;
mod passes;

use irmut_mutation::Rng;
use irmut_run::execution::can_run;
use irmut_run::{Job, Passes};

pub use self::back_ends::back_ends;
use self::passes::{PASSES, Row};
use crate::shape::Shape;

/// Each target has a share, which its levels and processors divide among them. An empty triple is the host's.
const TARGETS: [(&str, u8); 4] =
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

/// One stop of the tour, which its job and its shape together identify.
pub struct Stop {
    pub job: Job,
    pub shape: Shape,
    pub share: f32,
}

/// The stops, each like `common` in all else, whether or not its subject has them. `seed` picks the mixes.
pub fn stops(common: &Job, seed: u64) -> impl Iterator<Item = Stop> {
    let rng = Rng::new(seed);
    let mix = move |_| {
        let passes = Vec::from_iter((0..PASSES_IN_A_MIX).map(|_| rng.choose(&MIXED))).join(",");
        Stop {
            job: common.with_passes(&format!("function({passes})")),
            shape: Shape::Any,
            share: SHARE_OF_A_MIX,
        }
    };
    let of_passes = PASSES.iter().filter_map(|row| stop_of_passes(row, common));
    of_passes
        .chain((0..MIXES).map(mix))
        .chain(TARGETS.iter().flat_map(|&(triple, share)| stops_of_target(triple, share, common)))
}

/// The shape for a user's pipeline, which is the tour's if the pipeline is a lone pass.
pub fn shape_of(pipeline: &str) -> Shape {
    let passes = Passes::parse(pipeline);
    let is_it =
        |row: &&Row| passes.only_pass().is_some_and(|pass| Passes::parse(row.0).names().contains(&pass));
    PASSES.iter().find(is_it).map_or(Shape::Any, |row| row.1)
}

/// What the user says of the target holds for all, so a row with a target of its own is then left out.
fn stop_of_passes(&(passes, shape, share, options, triple): &Row, common: &Job) -> Option<Stop> {
    if (common.triple.is_some() || common.names_a_processor())
        && (!triple.is_empty() || options.contains("-mcpu"))
    {
        return None;
    }
    let mut job = Job { options: Vec::new(), ..common.with_passes(passes) };
    job = job.with_flags(options.split_whitespace()).with_flags(&common.options);
    job.triple = job.triple.or((!triple.is_empty()).then(|| triple.to_owned()));
    Some(Stop { job, shape, share: share.into() })
}

fn stops_of_target(triple: &str, share: u8, common: &Job) -> Vec<Stop> {
    let Some(host) = common.target().ok().filter(|_| !common.names_a_processor()) else { return Vec::new() };
    let mut common = common.clone();
    if !triple.is_empty() {
        if common.triple.is_some()
            || triple.split('-').next() == host.triple().split('-').next()
            || !can_run(triple)
        {
            return Vec::new();
        }
        common.triple = Some(triple.to_owned());
    }
    let all = back_ends(&common);
    let share = f32::from(share) / all.len() as f32;
    all.into_iter().map(|job| Stop { job, shape: Shape::Any, share }).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::pipeline::Pipeline;
    use crate::{Campaign, Scope};

    fn tour(common: &Job) -> Vec<Pipeline> {
        Pipeline::all(&Campaign { scope: Scope::Tour(common.clone().into()), ..Campaign::new("") }).unwrap()
    }

    #[test]
    fn the_built_in_llvm_has_every_stop_once_and_a_triple_holds_for_all() {
        let mut common = Job::default();
        let pipelines = tour(&common);
        let is_there =
            |stop: &Stop| pipelines.iter().any(|it| (it.harness.job(), it.shape) == (&stop.job, stop.shape));
        let lacking =
            PASSES.iter().filter(|row| !stop_of_passes(row, &common).is_some_and(|stop| is_there(&stop)));
        let lacking = Vec::from_iter(lacking);
        assert!(
            lacking.is_empty() || irmut_ir::LLVM_MAJOR < 22 || !cfg!(target_arch = "x86_64"),
            "{lacking:?}"
        );
        assert_eq!(HashSet::<u32>::from_iter(pipelines.iter().map(|it| it.label)).len(), pipelines.len());
        let gvn = pipelines.iter().filter(|it| it.harness.passes() == "gvn").map(|it| &it.name);
        assert_eq!(Vec::from_iter(gvn), ["gvn", "gvn (on branches)"]);

        common.triple = Some("riscv64".to_owned());
        let pipelines = tour(&common);
        assert!(pipelines.len() > 80 && pipelines.iter().all(|it| it.harness.job().triple == common.triple));
        assert_eq!(
            ["loop-mssa(licm)", "instcombine", "sroa,gvn"].map(shape_of),
            [Shape::Loops, Shape::Any, Shape::Any]
        );
    }
}
