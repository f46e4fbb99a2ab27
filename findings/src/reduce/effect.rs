//! What the pass at fault does to a reduced module.

use irmut_ir::Module;
use irmut_run::facts::{self, FOLD_COUNTED_PASS};
use irmut_run::{Finding, Inside, Optimized, RunError, Stage};
use serde::{Deserialize, Serialize};

use super::Case;
use super::deadline::Deadline;
use super::edits::without_boilerplate;
use super::trial::Trial;
use crate::change::Change;
use crate::fold::Fold;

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

/// What the passes do to a case; `None` if they do not finish.
///
/// instcombine is a thousand folds in one pass, so there the change is that of the one fold that
/// does the damage, without those that prepare for it or tidy up after it.
pub(super) fn effect(
    trial: &mut Trial,
    case: &Case,
    finding: &Finding,
    end: &Deadline,
) -> Result<Option<Effect>, RunError> {
    let mut answer = trial.in_child(case, &end.with_grace(), |trial, inside| {
        let after = trial.stage(case).and_then(|stage| optimized(stage, case));
        let (Ok(before), Some(after)) = (Module::parse(&case.text), after) else { return };
        let mut effect = Effect { optimized: Some(without_boilerplate(&after.text)), ..Effect::default() };
        let oracle = finding.witness().map(|_| trial.oracle());
        let with_change = |effect: &Effect, before: &Module, after: &Module, oracle| Effect {
            change: Some(Change::between(before, after)),
            fold: Some(Fold::between(before, after, oracle)),
            ..effect.clone()
        };
        inside.send(effect.clone());
        let Some(result) = after.module else { return };
        inside.send(with_change(&effect, &before, &result, None));
        let pair = finding.witness().and_then(|it| before.copy().ok()?.into_pair(&result, &it.function));
        effect.pair = pair.map(|pair| without_boilerplate(&pair.to_text()));
        let is_counted = facts::is_only(&case.passes, Some(FOLD_COUNTED_PASS));
        let fold = is_counted.then(|| faulty_fold(trial, case, &after.text, inside)).flatten();
        let (before, after) = fold.unwrap_or((before, result));
        inside.send(with_change(&effect, &before, &after, oracle.as_ref()));
    })?;
    Ok(answer.messages.pop())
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

/// The module before and after the fold that does the damage. `whole` is the result of all the visits.
fn faulty_fold(
    trial: &mut Trial,
    case: &Case,
    whole: &str,
    inside: &mut Inside<'_, Effect>,
) -> Option<(Module, Module)> {
    let mut before = after_visits(trial.stage(case)?, case, 0)?;
    for visits in 1..MAX_VISITS {
        let after = after_visits(trial.stage(case)?, case, visits)?;
        let mut is_broken = after.module.as_ref()?.verify().is_err();
        if !is_broken && after.text != before.text {
            trial.stage(case)?.limit_visits(Some(visits));
            is_broken = trial.shows(case, true, inside).is_some();
        }
        match is_broken {
            true => return before.module.zip(after.module),
            false if after.text != whole => before = after,
            false => break,
        }
    }
    None
}
