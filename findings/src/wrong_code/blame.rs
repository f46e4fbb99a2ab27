//! Finding the stage of a back end that made wrong code, by compiling again with less and less of it.

use irmut_ir::Codegen;
use irmut_process::Limits;
use irmut_process::child;
use irmut_run::{Harness, Settings};

use crate::{DEFAULT_TIMEOUT, RunError, Verdict};

/// Without these, RISC-V's code cannot call the C library.
const LIBRARY_FEATURES: [&str; 4] = ["+m", "+a", "+f", "+d"];

const BISECT_LINE: &str = "BISECT: running pass (";

/// The passes' own limit may be too short for running the code as well.
pub(super) fn patient(limits: Limits, input: &[u8]) -> Limits {
    Limits { time: limits.time.max(DEFAULT_TIMEOUT), ..limits }.stretched_for(input)
}

/// Whether the code is wrong, or `None` if that cannot be told.
fn is_wrong(settings: &Settings, input: &[u8]) -> Option<bool> {
    let mut harness = Harness::new(settings).ok()?;
    match harness.run_module(harness.load(input).ok()?, &mut ()).ok()?.into() {
        Verdict::Found(_) => Some(true),
        Verdict::Ok(_) => Some(false),
        Verdict::Inconclusive { inputs, .. } if inputs.compared > 0 => Some(false),
        _ => None,
    }
}

fn with_codegen(settings: &Settings, codegen: Codegen) -> Settings {
    let mut settings = settings.clone();
    settings.codegen = Some(codegen);
    settings
}

/// The settings without each flag that the bug does not need, so that one bug gets one report.
pub(crate) fn plainest(settings: &Settings, input: &[u8], limits: Limits) -> Result<Settings, RunError> {
    let Some(given) = settings.codegen.clone() else { return Ok(settings.clone()) };
    let child = child::run(patient(limits, input), |parent| {
        let mut best = given.clone();
        let mut attempt = |edit: &dyn Fn(&mut Codegen)| {
            let mut codegen = best.clone();
            edit(&mut codegen);
            if codegen != best && is_wrong(&with_codegen(settings, codegen.clone()), input) == Some(true) {
                parent.send(&codegen);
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
    Ok(with_codegen(settings, child.messages.into_iter().next_back().unwrap_or(given)))
}

/// The processor and the features of some plainest settings, as in ` with +v`.
pub(super) fn needs(settings: &Settings) -> String {
    let Codegen { cpu, features, .. } = settings.codegen.clone().unwrap_or_default();
    let mut names: Vec<_> = features.split(',').chain([&*cpu]).collect();
    names.retain(|name| !name.is_empty() && !LIBRARY_FEATURES.contains(name));
    names.sort_unstable();
    if names.is_empty() { String::new() } else { format!(" with {}", names.join(",")) }
}

/// Whether the code is wrong with only this many optional passes, and the names of those that ran.
fn with_passes_up_to(
    limit: usize,
    settings: &Settings,
    input: &[u8],
    limits: Limits,
) -> Result<(Option<bool>, Vec<String>), RunError> {
    let mut settings = settings.clone();
    settings.options.push(format!("-opt-bisect-limit={limit}"));
    // The count cannot be set back, so each try needs a process of its own.
    let child = child::run(patient(limits, input), |parent| parent.send(&is_wrong(&settings, input)))?;
    let name = |line: &str| {
        let (_, rest) = line.strip_prefix(BISECT_LINE)?.split_once(") ")?;
        Some(rest.rsplit_once(" on ").map_or(rest, |(name, _)| name).to_owned())
    };
    let own = child.stderr.lines().take_while(|line| !line.contains(irmut_run::execution::CALLER));
    Ok((child.messages.into_iter().next().flatten(), own.filter_map(name).collect()))
}

/// The selector, or else the optional pass without which the code is right.
pub(crate) fn stage(
    settings: &Settings,
    input: &[u8],
    triple: &str,
    limits: Limits,
) -> Result<Stage, RunError> {
    /// More than any back end has for a reduced module.
    const ALL: usize = 1 << 20;
    let codegen = settings.codegen.clone().unwrap_or_default();
    let is_aarch64 = triple.starts_with("aarch64") || triple.starts_with("arm64");
    let selector = Stage::Selector(match codegen.level {
        _ if codegen.global_isel => "GlobalISel",
        0 if is_aarch64 => "GlobalISel",
        0 => "instruction selection at -O0",
        _ => "SelectionDAG",
    });
    if codegen.level == 0 || with_passes_up_to(0, settings, input, limits)?.0 != Some(false) {
        return Ok(selector);
    }
    let (Some(true), passes) = with_passes_up_to(ALL, settings, input, limits)? else { return Ok(selector) };
    let is_selector = |pass: &str| {
        ["isel", "Instruction Selection", "InstructionSelect"].iter().any(|name| pass.contains(name))
    };
    let (mut right, mut wrong) = (0, passes.len());
    // Most bugs are the selector's, which two tries can show.
    let at_selector = passes.iter().position(|pass| is_selector(pass));
    let mut guesses = at_selector.into_iter().flat_map(|index| [index + 1, index]);
    while wrong > right + 1 {
        let limit = guesses.find(|guess| (right + 1..wrong).contains(guess)).unwrap_or((right + wrong) / 2);
        match with_passes_up_to(limit, settings, input, limits)?.0 {
            Some(true) => wrong = limit,
            Some(false) => right = limit,
            None => return Ok(selector),
        }
    }
    let pass = wrong.checked_sub(1).map(|index| passes[index].clone());
    Ok(pass.filter(|pass| !is_selector(pass)).map_or(selector, Stage::Pass))
}

pub(crate) enum Stage {
    /// It stands for all that cannot be left out: legalising, selecting, allocating registers and encoding.
    Selector(&'static str),
    Pass(String),
}

impl Stage {
    pub fn name(&self) -> &str {
        match self {
            Self::Selector(name) => name,
            Self::Pass(name) => name,
        }
    }
}
