//! What the pass at fault does to a reduced module.

use irmut_ir::Module;
use irmut_ir::child::Sender;
use irmut_subject::facts::{self, FOLD_COUNTED_PASS};
use irmut_subject::{Optimized, Stage};

use super::Case;
use super::deadline::Deadline;
use super::edits::without_boilerplate;
use super::trial::{Line, Trial};
use crate::RunError;
use crate::change::Change;

/// The result of the passes as text, and what they changed if that can be told.
type Effect = (String, Option<Change>);

/// A reduced module takes a few dozen of instcombine's visits.
const MAX_VISITS: u32 = 256;

/// `None` if the passes do not finish.
///
/// instcombine is a thousand folds in one pass, so there the change is that of the one fold that
/// does the damage, without those that prepare for it or tidy up after it.
pub(super) fn effect(trial: &mut Trial, case: &Case, end: &Deadline) -> Result<Option<Effect>, RunError> {
    let child = trial.in_child(case, &end.with_grace(), |trial, parent| {
        let after = trial.stage(case).and_then(|stage| optimized(stage, case));
        let (Ok(before), Some(after)) = (Module::parse(&case.text), after) else { return };
        let text = without_boilerplate(&after.text);
        parent.send(&Line::Own((text.clone(), after.module.map(|after| Change::between(&before, &after)))));
        if facts::is_only(&case.passes, Some(FOLD_COUNTED_PASS))
            && let Some(change) = faulty_fold(trial, case, &after.text, parent)
        {
            parent.send(&Line::Own((text, Some(change))));
        }
    })?;
    Ok(child.messages.into_iter().rev().find_map(Line::own))
}

pub(super) fn optimized(stage: &mut Stage, case: &Case) -> Option<Optimized> {
    stage.optimize(Module::parse(&case.text).ok()?).ok()
}

/// The result of only this many visits of instcombine.
pub(super) fn after_visits(stage: &mut Stage, case: &Case, visits: u32) -> Option<Optimized> {
    stage.limit_visits(Some(visits)).then_some(())?;
    let result = optimized(stage, case);
    stage.limit_visits(None);
    result
}

/// `whole` is the result of all the visits.
fn faulty_fold(
    trial: &mut Trial,
    case: &Case,
    whole: &str,
    parent: &Sender<'_, Line<Effect>>,
) -> Option<Change> {
    let mut before = after_visits(trial.stage(case)?, case, 0)?;
    for visits in 1..MAX_VISITS {
        let after = after_visits(trial.stage(case)?, case, visits)?;
        let mut is_broken = after.module.as_ref()?.verify().is_err();
        if !is_broken && after.text != before.text {
            trial.stage(case)?.limit_visits(Some(visits));
            is_broken = trial.shows(case, true, parent).is_some();
        }
        match is_broken {
            true => return Some(Change::between(&before.module?, &after.module?)),
            false if after.text != whole => before = after,
            false => break,
        }
    }
    None
}
