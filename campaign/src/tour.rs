//! The stops that a campaign goes round when the user names nothing. `tour.txt` is their table.

use irmut_ir::{Codegen, processor};
use irmut_mutation::Rng;
use irmut_run::execution::can_run;
use irmut_run::{Job, Passes, ToolFlags};

use crate::shape::Shape;
use crate::tuning::mixes;

/// One stop of the tour, which its job and its shape together identify.
pub struct Stop {
    pub job: Job,
    /// What takes the job's place on an LLVM that spells it in another way.
    pub other_spellings: Vec<Job>,
    pub shape: Shape,
    pub share: f32,
}

/// A row's `N` words, its flags, and those of the `or` lines below it.
type Row<const N: usize> = ([&'static str; N], ToolFlags, Vec<ToolFlags>);

/// The rows of one section of the table.
fn rows<const N: usize>(section: &str) -> impl Iterator<Item = Row<N>> {
    let lines = include_str!("tour.txt").lines().skip_while(move |line| *line != section).skip(1);
    let lines = lines.take_while(|line| !line.starts_with('['));
    let mut lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::trim).peekable();
    std::iter::from_fn(move || {
        let line = lines.next()?;
        let others = std::iter::from_fn(|| lines.next_if(|line| line.starts_with("or ")));
        let others =
            others.map(|line| ToolFlags::parse(line.split_whitespace().skip(1)).expect(line)).collect();
        let mut words = line.split_whitespace();
        Some((
            std::array::from_fn(|_| words.next().expect(line)),
            ToolFlags::parse(words).expect(line),
            others,
        ))
    })
}

/// The stops, each like `common` in all else, whether or not its subject has them. `seed` picks the mixes.
pub fn stops(common: &Job, seed: u64) -> impl Iterator<Item = Stop> {
    let (rng, mixed) = (Rng::new(seed), Vec::from_iter(rows("[mixed]").map(|([pass], ..)| pass)));
    let mix = move |_| {
        let passes = Vec::from_iter((0..mixes::PASSES).map(|_| rng.choose(&mixed))).join(",");
        Stop {
            job: common.with_passes(&format!("function({passes})")),
            other_spellings: Vec::new(),
            shape: Shape::Any,
            share: mixes::SHARE,
        }
    };
    of_passes(common).chain((0..mixes::COUNT).map(mix)).chain(of_targets(common))
}

/// What the user says of the target holds for all, so a row with a target of its own is then left out.
fn of_passes(common: &Job) -> impl Iterator<Item = Stop> {
    let names_a_target = common.triple.is_some() || common.names_a_processor();
    let fits = move |flags: &ToolFlags| !names_a_target || flags.mtriple.is_none() && flags.mcpu.is_none();
    // The user's options come last, and so win.
    let job = |flags: ToolFlags| {
        flags.applied_to(Job { options: Vec::new(), ..common.clone() }).with_flags(&common.options)
    };
    rows("[passes]").filter(move |row| fits(&row.1)).map(move |([shape, share], flags, others)| Stop {
        job: job(flags),
        other_spellings: others.into_iter().map(job).collect(),
        shape: Shape::named(shape).expect(shape),
        share: share.parse().expect(share),
    })
}

fn of_targets(common: &Job) -> Vec<Stop> {
    let mut stops = Vec::new();
    let Some(own) = common.target().ok().filter(|_| !common.names_a_processor()) else { return stops };
    let is_wanted = |other: &str| {
        common.triple.is_none() && other.split('-').next() != own.triple().split('-').next() && can_run(other)
    };
    for ([share], flags, _) in rows("[targets]").filter(|row| row.1.mtriple.as_deref().is_none_or(is_wanted))
    {
        let jobs = back_ends(&flags.applied_to(common.clone()));
        let share = share.parse::<f32>().expect(share) / jobs.len() as f32;
        stops.extend(jobs.into_iter().map(|job| Stop {
            job,
            other_spellings: Vec::new(),
            shape: Shape::Any,
            share,
        }));
    }
    stops
}

/// The back ends worth trying for the target of `common`, each like it in all else. Of those whose code this
/// processor cannot run, one is kept for its crashes.
pub fn back_ends(common: &Job) -> Vec<Job> {
    let Ok(target) = common.target() else { return Vec::new() };
    let (triple, plain) = (target.triple(), common.with_codegen(Codegen::default()));
    let jobs_for = |name: &str| {
        let own = rows("[back ends]")
            .filter(|([starts], ..)| starts.split(',').any(|start| name.starts_with(start)));
        Vec::from_iter(own.map(|(_, flags, _)| flags.applied_to(plain.clone())))
    };
    let mut jobs =
        Some(jobs_for(triple)).filter(|jobs| !jobs.is_empty()).unwrap_or_else(|| jobs_for("others"));
    if cfg!(target_arch = "x86_64") && triple.starts_with("x86_64") {
        let lacked =
            jobs.extract_if(.., |job| !processor::lacked_by_host(triple, &job.back_end()).is_empty()).last();
        jobs.extend(lacked);
    }
    jobs
}

/// The shape for a user's pipeline, which is the tour's if the pipeline is a lone pass.
pub fn shape_of(pipeline: &str) -> Shape {
    let passes = Passes::parse(pipeline);
    let has_it = |stop: &Stop| {
        passes.only_pass().is_some_and(|it| Passes::parse(stop.job.passes()).names().contains(&it))
    };
    of_passes(&Job::default()).find(has_it).map_or(Shape::Any, |stop| stop.shape)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::pipeline::Pipeline;
    use crate::{Campaign, Scope};

    fn tour(common: Job) -> Vec<Pipeline> {
        Pipeline::all(&Campaign { scope: Scope::Tour(common.into()), ..Campaign::new("") }, &mut drop)
            .unwrap()
    }

    #[test]
    fn the_built_in_llvm_has_every_stop_under_a_label_of_its_own() {
        let (common, pipelines) = (Job::default(), tour(Job::default()));
        for stop in of_passes(&common).filter(|_| irmut_ir::LLVM_MAJOR >= 22 && cfg!(target_arch = "x86_64"))
        {
            let is_it = |it: &Pipeline| (it.harness.job(), it.shape) == (&stop.job, stop.shape);
            assert!(pipelines.iter().any(is_it), "{}", stop.job.passes());
        }
        assert_eq!(HashSet::<u32>::from_iter(pipelines.iter().map(|it| it.label)).len(), pipelines.len());
        let gvn = pipelines
            .iter()
            .filter(|it| it.harness.passes() == "gvn" && it.harness.job().options.is_empty())
            .map(|it| &it.name);
        assert_eq!(Vec::from_iter(gvn), ["gvn", "gvn (on branches)"]);
        let shapes = ["loop-mssa(licm)", "instcombine", "sroa,gvn"].map(shape_of);
        assert_eq!(shapes, [Shape::Loops, Shape::Any, Shape::Any]);
    }

    #[test]
    fn a_triple_holds_for_all_stops() {
        let triple = Some("riscv64".to_owned());
        let pipelines = tour(Job { triple: triple.clone(), ..Job::default() });
        assert!(pipelines.len() > 80 && pipelines.iter().all(|it| it.harness.job().triple == triple));
    }

    #[test]
    fn llvm_takes_every_back_end() {
        for triple in "x86_64 aarch64 riscv64 armv7-linux-gnueabihf amdgcn nvptx64 wasm32 mips".split(' ') {
            let all = back_ends(&Job { triple: Some(triple.into()), oracle: None, ..Job::default() });
            assert!(all.len() >= 3 && all.iter().any(|it| it.back_end().level == 0), "{triple}");
            all.iter().for_each(|job| drop(irmut_run::Harness::new(job).unwrap()));
        }
    }
}
