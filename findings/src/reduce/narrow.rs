//! From a pipeline to the pass at fault, and the module as that pass got it.

use irmut_harness::{Harness, Outcome};
use irmut_ir::isolate::{self, Limits};
use irmut_ir::{Module, PassEvent, Pipeline, expand_pipeline};

use super::Case;
use super::pipeline::{Passes, only_pass};
use super::trial::Trial;
use crate::isolated::{received, send};
use crate::{Finding, Kind, RunError};

/// The invalid IR that a pass left before a later one crashed, if any did. That is the bug: it
/// would else be reported once for each pass that trips over it.
pub(super) fn earlier_damage(
    harness: &Harness,
    finding: &Finding,
    input: &[u8],
    limits: Limits,
) -> Result<Option<Finding>, RunError> {
    let is_alone =
        harness.settings().codegen.is_some() || only_pass(harness.passes()) == finding.pass.as_deref();
    if finding.kind != Kind::Crash || is_alone {
        return Ok(None);
    }
    let report = isolate::run(limits.stretched_for(input), |out| {
        let (Ok(mut module), Ok(mut pipeline)) =
            (harness.load(input), Pipeline::new(harness.passes(), harness.target()))
        else {
            return;
        };
        let _ = pipeline.run(&mut module, |event, pass, module| {
            if event == PassEvent::Changed
                && let Err(complaint) = module.verify()
            {
                send(out, &(pass, complaint));
                std::process::exit(0);
            }
        });
    })?;
    let damage = received::<(String, String)>(&report).next();
    Ok(damage.and_then(|(pass, complaint)| {
        Finding::from_outcome(Outcome::InvalidIr { pass: Some(pass), complaint })
    }))
}

/// The case to start reducing from: one pass if that shows the bug, else the pipeline spelled out.
/// `None` if no trial shows it.
pub(super) fn start(
    trial: &mut Trial,
    finding: &Finding,
    original: &Case,
    input: &[u8],
) -> Result<Option<Case>, RunError> {
    let load = || Module::parse(&original.text).map_or_else(|_| String::new(), |module| module.triple());
    let mut groups = Vec::new();
    let mut pipelines = vec![original.passes.clone()];
    if !trial.is_codegen() && only_pass(&original.passes) != finding.pass.as_deref() {
        let expanded = expand_pipeline(&original.passes, &load()).unwrap_or_else(|| original.passes.clone());
        if let Some(pass) = &finding.pass {
            groups.push((spellings(&expanded, pass), module_before(trial, finding, original, input)?));
        }
        pipelines.insert(0, expanded);
    }
    let exact = Module::parse_for(input, Some(&trial.target)).map(|module| module.to_text_with_use_order());
    groups.push((pipelines, [original.text.clone()].into_iter().chain(exact).collect()));
    for (pipelines, mut texts) in groups {
        texts.dedup();
        for (text, passes) in texts.iter().flat_map(|text| pipelines.iter().map(move |passes| (text, passes)))
        {
            let case = Case { passes: passes.clone(), text: text.clone() };
            if trial.calibrate(&case)? {
                return Ok(Some(case));
            }
        }
    }
    Ok(None)
}

/// The ways to run a pass alone: by its name, and as it stands in the pipeline.
fn spellings(pipeline: &str, pass: &str) -> Vec<String> {
    let passes = Passes::parse(pipeline);
    let mut spellings = vec![pass.to_owned()];
    for (position, _) in passes.names().into_iter().enumerate().filter(|(_, name)| *name == pass) {
        let alone = passes.only(position..position + 1).to_string();
        if !spellings.contains(&alone) {
            spellings.push(alone);
        }
    }
    spellings
}

/// The module as the pass at fault got it, as plain text and with the order of its uses.
fn module_before(
    trial: &Trial,
    finding: &Finding,
    original: &Case,
    input: &[u8],
) -> Result<Vec<String>, RunError> {
    let watch = |limits, watch: &mut dyn FnMut(&mut std::fs::File, usize, PassEvent, &Module)| {
        isolate::run(limits, |out| {
            let module = Module::parse_for(input, Some(&trial.target));
            let (Ok(mut module), Ok(mut pipeline)) = (module, Pipeline::new(&original.passes, &trial.target))
            else {
                return;
            };
            let mut run = 0;
            let _ = pipeline.run(&mut module, |event, pass, module| {
                if Some(pass) == finding.pass.as_deref() {
                    run += usize::from(event == PassEvent::Starting);
                    watch(out, run, event, module);
                }
            });
        })
    };
    // First which run of the pass it was, since the module may be large and the runs many.
    let mut limits = trial.limits.stretched_for(input);
    if trial.is_runaway() {
        limits.time /= 8;
    }
    let runs = watch(limits, &mut |out, run, event, module| match event {
        PassEvent::Starting => send(out, &run),
        _ if has_done_it(finding, module) => std::process::exit(0),
        _ => {}
    })?;
    let Some(at_fault) = received::<usize>(&runs).next_back() else { return Ok(Vec::new()) };
    let texts = watch(trial.limits.stretched_for(input), &mut |out, run, _, module| {
        if run == at_fault {
            send(out, &module.to_text());
            send(out, &module.to_text_with_use_order());
            std::process::exit(0);
        }
    })?;
    Ok(received(&texts).collect())
}

fn has_done_it(finding: &Finding, module: &Module) -> bool {
    match (&finding.witness, &finding.change) {
        (Some(witness), Some((_, after))) => {
            module.function(&witness.function).is_some_and(|function| function.to_string() == *after)
        }
        _ => finding.kind == Kind::InvalidIr && module.verify().is_err(),
    }
}
