//! What the pass at fault does to a reduced module.

use irmut_ir::Module;
use irmut_process::child::Sender;
use irmut_run::facts::{self, FOLD_COUNTED_PASS};
use irmut_run::{Optimized, Stage};
use serde::{Deserialize, Serialize};

use super::Case;
use super::deadline::Deadline;
use super::edits::without_boilerplate;
use super::trial::{Line, Trial};
use crate::change::Change;
use crate::fold::Fold;
use crate::{Finding, RunError};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Effect {
    /// The result of the passes.
    pub optimized: Option<String>,
    /// What they changed, if that can be told.
    pub change: Option<Change>,
    pub fold: Option<Fold>,
    /// The miscompiled function before and after, as `@src` and `@tgt`.
    pub pair: Option<String>,
}

/// A reduced module takes a few dozen of instcombine's visits.
const MAX_VISITS: u32 = 256;

/// `None` if the passes do not finish.
///
/// instcombine is a thousand folds in one pass, so there the change is that of the one fold that
/// does the damage, without those that prepare for it or tidy up after it.
pub(super) fn effect(
    trial: &mut Trial,
    case: &Case,
    finding: &Finding,
    end: &Deadline,
) -> Result<Option<Effect>, RunError> {
    let child = trial.in_child(case, &end.with_grace(), |trial, parent| {
        let after = trial.stage(case).and_then(|stage| optimized(stage, case));
        let (Ok(before), Some(after)) = (Module::parse(&case.text), after) else { return };
        let mut effect = Effect { optimized: Some(without_boilerplate(&after.text)), ..Effect::default() };
        let oracle = finding.witness.as_ref().map(|_| trial.oracle());
        let send = |effect: &mut Effect, before: &Module, after: &Module, oracle| {
            effect.change = Some(Change::between(before, after));
            effect.fold = Some(Fold::between(before, after, oracle));
            parent.send(&Line::Own(effect.clone()));
        };
        parent.send(&Line::Own(effect.clone()));
        let Some(result) = after.module else { return };
        send(&mut effect, &before, &result, None);
        let pair =
            finding.witness.as_ref().and_then(|it| before.copy().ok()?.into_pair(&result, &it.function));
        effect.pair = pair.map(|pair| without_boilerplate(&pair.to_text()));
        let is_counted = facts::is_only(&case.passes, Some(FOLD_COUNTED_PASS));
        let fold = is_counted.then(|| faulty_fold(trial, case, &after.text, parent)).flatten();
        let (before, after) = fold.unwrap_or((before, result));
        send(&mut effect, &before, &after, oracle.as_ref());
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

/// The module before and after it. `whole` is the result of all the visits.
fn faulty_fold(
    trial: &mut Trial,
    case: &Case,
    whole: &str,
    parent: &Sender<'_, Line<Effect>>,
) -> Option<(Module, Module)> {
    let mut before = after_visits(trial.stage(case)?, case, 0)?;
    for visits in 1..MAX_VISITS {
        let after = after_visits(trial.stage(case)?, case, visits)?;
        let mut is_broken = after.module.as_ref()?.verify().is_err();
        if !is_broken && after.text != before.text {
            trial.stage(case)?.limit_visits(Some(visits));
            is_broken = trial.shows(case, true, parent).is_some();
        }
        match is_broken {
            true => return before.module.zip(after.module),
            false if after.text != whole => before = after,
            false => break,
        }
    }
    None
}
