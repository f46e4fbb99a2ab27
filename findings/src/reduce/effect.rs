//! What the pass at fault does to a reduced module.

use std::fs::File;

use irmut_ir::{Module, Pipeline, with_instcombine_visits};

use super::Case;
use super::edits::without_boilerplate;
use super::pipeline::only_pass;
use super::trial::{Line, Trial};
use crate::RunError;
use crate::change::Change;
use crate::isolated::{received, send};

/// A reduced module takes a few dozen.
const MAX_VISITS: u32 = 256;

/// The result of the passes as text, and what they changed. `None` if they do not finish.
///
/// instcombine is a thousand folds in one pass, so there the change is that of the one fold that
/// does the damage, without those that prepare for it or tidy up after it.
pub(super) fn effect(trial: &mut Trial, case: &Case) -> Result<Option<(String, Change)>, RunError> {
    let report = trial.in_child(case, |trial, out| {
        let (Ok(before), Some(after)) = (Module::parse(&case.text), optimized(trial, case)) else { return };
        let text = without_boilerplate(&after.to_text());
        send(out, &Line::Own((&text, Change::between(&before, &after))));
        if only_pass(&case.passes) == Some("instcombine")
            && let Some(change) = faulty_fold(trial, case, out)
        {
            send(out, &Line::Own((&text, change)));
        }
    })?;
    Ok(received(&report)
        .rev()
        .find_map(|line| if let Line::Own(effect) = line { Some(effect) } else { None }))
}

fn optimized(trial: &Trial, case: &Case) -> Option<Module> {
    let mut module = Module::parse(&case.text).ok()?;
    Pipeline::new(&case.passes, &trial.target).ok()?.run(&mut module, |_, _, _| ()).ok()?;
    Some(module)
}

/// The module after this many visits of instcombine, and whether there would be more.
pub(super) fn after_visits(pipeline: &mut Pipeline, case: &Case, visits: u32) -> Option<(Module, bool)> {
    let mut module = Module::parse(&case.text).ok()?;
    let has_more = with_instcombine_visits(visits, || _ = pipeline.run(&mut module, |_, _, _| ()))?;
    Some((module, has_more))
}

fn faulty_fold(trial: &mut Trial, case: &Case, out: &mut File) -> Option<Change> {
    let mut pipeline = Pipeline::new(&case.passes, &trial.target).ok()?;
    let (mut before, _) = after_visits(&mut pipeline, case, 0)?;
    for visits in 1..MAX_VISITS {
        let (after, has_more) = after_visits(&mut pipeline, case, visits)?;
        let mut is_broken = after.verify().is_err();
        if !is_broken && after.to_text() != before.to_text() {
            with_instcombine_visits(visits, || is_broken = trial.shows(case, true, out).is_some())?;
        }
        match is_broken {
            true => return Some(Change::between(&before, &after)),
            false if has_more => before = after,
            false => break,
        }
    }
    None
}
