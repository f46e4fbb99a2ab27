//! From a pipeline to the pass at fault, and the module as that pass got it.

use irmut_ir::Module;
use irmut_run::{Blame, Change, Finding, Harness, Kind, Passes, RunError, Sandbox, facts};

use super::Case;
use super::deadline::Deadline;
use super::trial::Trial;

/// The invalid IR that a pass left before a later one crashed, if any did. That is the bug: it
/// would else be reported once for each pass that trips over it.
pub(super) fn earlier_damage(
    harness: &mut Harness,
    finding: &Finding,
    input: &[u8],
    sandbox: Sandbox,
) -> Result<Option<Finding>, RunError> {
    let is_alone = harness.job().generates_code() || facts::is_only(harness.passes(), finding.pass());
    if finding.kind() != Kind::Crash || is_alone {
        return Ok(None);
    }
    let job = harness.job().clone();
    let mut damage = sandbox.collect(&job, input, |inside| {
        let Ok(module) = harness.load(input) else { return };
        let _ = harness.stage().blame_invalid(module, |finding| inside.send_and_exit(finding));
    })?;
    for blame in damage.iter_mut().flat_map(|finding| &mut finding.blame) {
        blame.pass = job.name_in_pipeline(&blame.pass);
    }
    Ok(damage.pop())
}

/// The case to start reducing from: one pass if that shows the bug, else the pipeline spelled out.
/// `None` if no trial shows it.
pub(super) fn start(
    trial: &mut Trial,
    harness: &mut Harness,
    finding: &Finding,
    original: &Case,
    input: &[u8],
    end: &Deadline,
) -> Result<Option<Case>, RunError> {
    let Ok(module) = harness.load(input) else { return Ok(None) };
    let mut groups = Vec::new();
    let mut pipelines = vec![original.passes.clone()];
    if !trial.is_codegen() && !facts::is_only(&original.passes, finding.pass()) {
        let expanded = harness.job().subject.expand(&original.passes, &module.triple());
        let expanded = expanded.unwrap_or_else(|| original.passes.clone());
        if let Some(Blame { pass, position: Some(position), .. }) = &finding.blame {
            groups
                .push((spellings(&expanded, pass), module_before(harness, *position, input, trial.sandbox)?));
        }
        pipelines.insert(0, expanded);
    }
    if let Some(Blame { pass, change, excerpts: Some((got, first)), .. }) = &finding.blame {
        let alone = if pipelines.len() > 1 { spellings(&pipelines[0], pass) } else { pipelines.clone() };
        let changed = change.as_ref().and_then(|change| only_the_changed_function(got, change));
        groups.extend(changed.map(|text| (alone.clone(), lightest_first(&text))));
        groups.extend([(alone, lightest_first(got)), (pipelines.clone(), lightest_first(first))]);
    }
    groups.push((pipelines, vec![original.text.clone(), module.to_text_with_use_order()]));
    for (pipelines, mut texts) in groups {
        texts.dedup();
        for (text, passes) in texts.iter().flat_map(|text| pipelines.iter().map(move |passes| (text, passes)))
        {
            let case = Case { passes: passes.clone(), text: text.clone() };
            if !end.has_passed() && trial.calibrate(&case, end)? {
                return Ok(Some(case));
            }
        }
    }
    Ok(None)
}

/// Most passes work on one function at a time, and then its callers only make the fault harder to see.
fn only_the_changed_function(text: &str, change: &Change) -> Option<String> {
    let mut module = Module::parse(text).ok()?;
    module.function(&change.function)?.expose();
    module.keep_only(&change.function, true);
    Some(module.to_text())
}

/// A module without its debug information, which is most of its text, and then as it is.
fn lightest_first(text: &str) -> Vec<String> {
    let stripped = Module::parse(text).map(|mut module| {
        module.drop_debug_info();
        module.to_text()
    });
    stripped.into_iter().chain([text.to_owned()]).collect()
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

/// The module as the pass at a position got it, as plain text and with the order of its uses.
fn module_before(
    harness: &mut Harness,
    position: usize,
    input: &[u8],
    sandbox: Sandbox,
) -> Result<Vec<String>, RunError> {
    sandbox.collect(&harness.job().clone(), input, |inside| {
        let Ok(module) = harness.load(input) else { return };
        let _ = harness.stage().input_of(module, position, |module: &Module| {
            inside.send(module.to_text());
            inside.send_and_exit(module.to_text_with_use_order())
        });
    })
}
