//! Finding the part of a back end that made wrong code, by compiling again with less and less of it.

use irmut_ir::Codegen;
use irmut_run::{Harness, Job, RunError, Sandbox};

/// Without these, RISC-V's code cannot call the C library.
const LIBRARY_FEATURES: [&str; 4] = ["+m", "+a", "+f", "+d"];

const FAST_ISEL: &str = "-fast-isel";

const FEW_INPUTS: usize = 512;

const BISECT_LINE: &str = "BISECT: running pass (";

/// Whether the code is wrong, or `None` if that cannot be told.
fn is_wrong(job: Job, input: &[u8]) -> Option<bool> {
    let mut harness = Harness::new(&Job { judges_all: false, ..job }).ok()?;
    let outcome = harness.run(input, &mut ()).ok()?;
    let is_wrong = outcome.finding().is_some();
    (is_wrong || outcome.report()?.inputs.compared > 0).then_some(is_wrong)
}

/// The job with fewer inputs, if a quarter of those show the wrong code. Blame takes a dozen runs of
/// right code, and each of them spends all its inputs.
pub(super) fn cheapest(job: &Job, input: &[u8], sandbox: Sandbox) -> Result<Job, RunError> {
    let with_inputs = |inputs| {
        let mut job = job.clone();
        job.oracle.iter_mut().for_each(|oracle| oracle.inputs = oracle.inputs.min(inputs));
        job
    };
    let trial = with_inputs(FEW_INPUTS / 4);
    let shown = sandbox.collect(&trial, input, |inside| inside.send(is_wrong(trial.clone(), input)))?;
    Ok(if shown == [Some(true)] { with_inputs(FEW_INPUTS) } else { job.clone() })
}

/// The job without each flag that the bug does not need, so that one bug gets one report.
pub(crate) fn plainest(job: &Job, input: &[u8], sandbox: Sandbox) -> Result<Job, RunError> {
    let mut job = job.clone();
    for option in job.options.clone() {
        let mut without = job.clone();
        without.options.retain(|other| *other != option);
        if sandbox.collect(&without, input, |inside| inside.send(is_wrong(without.clone(), input)))?
            == [Some(true)]
        {
            job = without;
        }
    }
    let (given, job) = (job.back_end(), &job);
    let mut plainer = sandbox.collect(job, input, |inside| {
        let mut best = given.clone();
        let mut attempt = |edit: &dyn Fn(&mut Codegen)| {
            let mut codegen = best.clone();
            edit(&mut codegen);
            if codegen != best && is_wrong(job.with_codegen(codegen.clone()), input) == Some(true) {
                inside.send(codegen.clone());
                best = codegen;
            }
        };
        let keep_features = |codegen: &mut Codegen, is_kept: &dyn Fn(&str) -> bool| {
            let kept =
                codegen.features.split(',').filter(|name| LIBRARY_FEATURES.contains(name) || is_kept(name));
            codegen.features = kept.collect::<Vec<_>>().join(",");
        };
        attempt(&|codegen| codegen.global_isel = false);
        attempt(&|codegen| codegen.level = 2);
        attempt(&|codegen| keep_features(codegen, &|_| false));
        attempt(&|codegen| codegen.cpu.clear());
        for feature in given.features.split(',') {
            attempt(&|codegen| keep_features(codegen, &|name| name != feature));
        }
    })?;
    Ok(job.with_codegen(plainer.pop().unwrap_or(given)))
}

/// The processor and the features of a plainest job, as in ` with +v`.
pub(super) fn needs(job: &Job) -> String {
    let mut names: Vec<_> = job.features.split(',').chain([&*job.cpu]).collect();
    names.retain(|name| !name.is_empty() && !LIBRARY_FEATURES.contains(name));
    names.sort_unstable();
    if names.is_empty() { String::new() } else { format!(" with {}", names.join(",")) }
}

/// Whether the code is wrong with only this many optional passes, and the names of those that ran.
fn with_passes_up_to(
    limit: usize,
    job: &Job,
    input: &[u8],
    sandbox: Sandbox,
) -> Result<(Option<bool>, Vec<String>), RunError> {
    let job = job.clone().with_flags([format!("-opt-bisect-limit={limit}")]);
    // The count cannot be set back, so each try needs a process of its own.
    let child =
        sandbox.ask(&job, input, |inside| inside.send(is_wrong(job.clone(), input)))?.unless_interrupted()?;
    let name = |line: &str| {
        let (_, rest) = line.strip_prefix(BISECT_LINE)?.split_once(") ")?;
        Some(rest.rsplit_once(" on ").map_or(rest, |(name, _)| name).to_owned())
    };
    let own = child.stderr.lines().take_while(|line| !line.contains(irmut_run::execution::CALLER));
    Ok((child.messages.into_iter().next().flatten(), own.filter_map(name).collect()))
}

/// The selector, or else the optional pass without which the code is right.
pub(crate) fn faulty_part(
    job: &Job,
    input: &[u8],
    triple: &str,
    sandbox: Sandbox,
) -> Result<BackEndPart, RunError> {
    /// More than any back end has for a reduced module.
    const ALL: usize = 1 << 20;
    let codegen = job.back_end();
    let is_aarch64 = triple.starts_with("aarch64") || triple.starts_with("arm64");
    let verdict = |job: Job| -> Result<_, RunError> {
        Ok(sandbox.collect(&job, input, |inside| inside.send(is_wrong(job.clone(), input)))?.pop().flatten())
    };
    let is_right_without_fast_isel = || -> Result<_, RunError> {
        let mut job = job.clone();
        job.options.retain(|option| option != FAST_ISEL);
        Ok(verdict(job.with_flags([format!("{FAST_ISEL}=false")]))? == Some(false))
    };
    let has_fast_isel = codegen.level == 0 || job.options.iter().any(|option| option == FAST_ISEL);
    let selector = BackEndPart::Selector(match codegen.level {
        _ if codegen.global_isel => "GlobalISel",
        0 if is_aarch64 && !job.options.iter().any(|option| option == FAST_ISEL) => "GlobalISel",
        _ if has_fast_isel && is_right_without_fast_isel()? => "FastISel",
        _ => "SelectionDAG",
    });
    // The limit below would also turn the selector's own optimisations off, so the oracle is asked about this pass.
    let preparation =
        Job { options: Vec::new(), ..job.with_passes("require<profile-summary>,function(codegenprepare)") };
    if codegen.level > 0
        && verdict(preparation)? == Some(true)
        && verdict(job.clone().with_flags(["-disable-cgp"]))? == Some(false)
    {
        return Ok(BackEndPart::Pass("CodeGenPrepare".to_owned()));
    }
    if codegen.level == 0 || with_passes_up_to(0, job, input, sandbox)?.0 != Some(false) {
        return Ok(selector);
    }
    let (Some(true), passes) = with_passes_up_to(ALL, job, input, sandbox)? else { return Ok(selector) };
    let is_selector = |pass: &str| {
        ["isel", "Instruction Selection", "InstructionSelect"].iter().any(|name| pass.contains(name))
    };
    let (mut right, mut wrong) = (0, passes.len());
    // Most bugs are the selector's, which two tries can show.
    let at_selector = passes.iter().position(|pass| is_selector(pass));
    let mut guesses = at_selector.into_iter().flat_map(|index| [index + 1, index]);
    while wrong > right + 1 {
        let limit = guesses.find(|guess| (right + 1..wrong).contains(guess)).unwrap_or((right + wrong) / 2);
        match with_passes_up_to(limit, job, input, sandbox)?.0 {
            Some(true) => wrong = limit,
            Some(false) => right = limit,
            None => return Ok(selector),
        }
    }
    let pass = wrong.checked_sub(1).map(|index| passes[index].clone());
    Ok(pass.filter(|pass| !is_selector(pass)).map_or(selector, BackEndPart::Pass))
}

pub(crate) enum BackEndPart {
    /// The selector stands for all that cannot be left out: legalising, selecting, allocating registers and encoding.
    Selector(&'static str),
    Pass(String),
}

impl BackEndPart {
    pub fn name(&self) -> &str {
        match self {
            Self::Selector(name) => name,
            Self::Pass(name) => name,
        }
    }
}
