//! What more can be learnt of a reduced finding. It takes longer than a reduction, so a campaign
//! does it only for a report that it writes.

use irmut_ir::Module;
use irmut_oracle::Miscompile;
use irmut_run::facts::rewrites_regions;
use irmut_run::{Harness, Job, Kind, RunError, Sandbox, Subject};
use serde::{Deserialize, Serialize};

use super::deadline::Deadline;
use super::effect::optimized;
use super::trial::Trial;
use super::variants::{Aspect, Variant, sentences, variants};
use super::{Case, thorough};
use crate::change::Change;
use crate::location::{Location, Suspect};
use crate::{Novelty, Reduced, Severity, machine_check};

/// A module that stayed larger has too many variants to try, and too many needs to name.
const MAX_INSTRUCTIONS: usize = 40;

#[derive(Clone, Debug, Default)]
pub(crate) struct Study {
    needs: Vec<String>,
    pub location: Option<Location>,
    confirmation: Option<String>,
}

impl Study {
    pub fn sentences(&self) -> Vec<String> {
        let suspect = self.location.as_ref().and_then(Location::sentence);
        self.needs.iter().cloned().chain(suspect).chain(self.confirmation.clone()).collect()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Tried {
    Shows,
    /// The pass does what it did, and this time that is right.
    FoldsSoundly,
    FoldsOtherwise,
    /// It dies in another way.
    Unknown,
}

fn change(trial: &mut Trial, case: &Case) -> Option<Change> {
    let after = optimized(trial.stage(case)?, case)?.module?;
    Some(Change::between(&Module::parse(&case.text).ok()?, &after))
}

/// Tries as many variants as there is time for. A crash takes a new child for the rest.
fn try_each(
    trial: &mut Trial,
    case: &Case,
    variants: &[Variant],
    folds: bool,
    end: &Deadline,
) -> Result<Vec<Tried>, RunError> {
    let mut tried = Vec::new();
    while tried.len() < variants.len() && !end.has_passed() {
        let child = trial.in_child(case, end, |trial, inside| {
            let own = folds.then(|| change(trial, case)).flatten();
            for variant in &variants[tried.len()..] {
                let case = Case { passes: case.passes.clone(), text: variant.text.clone() };
                let tried = match trial.shows(&case, true, inside) {
                    Some(_) => Tried::Shows,
                    None if own
                        .as_ref()
                        .is_some_and(|own| change(trial, &case).is_some_and(|it| it.is_like(own))) =>
                    {
                        Tried::FoldsSoundly
                    }
                    None => Tried::FoldsOtherwise,
                };
                inside.send(tried);
            }
        })?;
        let death = child.death.is_some().then(|| trial.died_of_it(&child));
        tried.extend(child.messages);
        tried.extend(death.map(|is_the_bug| if is_the_bug { Tried::Shows } else { Tried::Unknown }));
    }
    Ok(tried)
}

/// A sentence on what the built-in LLVM does where another has failed an assertion, if it goes wrong too.
fn without_assertions(job: &Job, text: &str, sandbox: Sandbox) -> Result<Option<String>, RunError> {
    let release = Subject::default();
    let job = thorough(&Job { subject: release.clone(), ..job.clone() });
    let harness = Harness::new(&job).ok().filter(|_| !release.has_assertions());
    let finding = match harness.map(|mut harness| sandbox.run(&mut harness, text.as_bytes())) {
        None | Some(Err(RunError::Unusable(_) | RunError::Ours(_))) => None,
        Some(outcome) => outcome?.finding(),
    };
    Ok(finding.and_then(|finding| {
        let what = match (finding.kind(), finding.witness()) {
            (Kind::Miscompile, Some(Miscompile { place, source, target, .. })) => {
                format!("also gives a wrong result: {place} is `{source}` before and `{target}` after")
            }
            (Kind::Crash, _) => "crashes too".to_owned(),
            (Kind::Hang, _) => "hangs".to_owned(),
            (Kind::InvalidIr, _) => "leaves invalid IR".to_owned(),
            _ => return None,
        };
        Some(format!("Without assertions, {release} {what}."))
    }))
}

/// `patch` has the blocks of the changed lines, if there are any.
pub(super) fn study(
    reduced: &Reduced,
    patch: &[u32],
    sandbox: Sandbox,
    end: &Deadline,
) -> Result<Study, RunError> {
    let Reduced { job, finding, .. } = reduced;
    let case = Case { passes: job.passes().to_owned(), text: reduced.built_in_text.clone() };
    let mut study = Study::default();
    if reduced.needs_assertions() {
        // A reduction keeps the assertion, and may lose what made the result wrong.
        let on_original = || {
            let sentence = without_assertions(&reduced.original_job, &reduced.original, sandbox)?;
            Ok(sentence
                .map(|sentence| format!("{sentence} That is on the input as it was before its reduction.")))
        };
        let either =
            || without_assertions(job, &case.text, sandbox)?.map_or_else(on_original, |it| Ok(Some(it)));
        study.confirmation = end.allow(either)?.flatten();
    }
    let Ok(module) = Module::parse(&case.text) else { return Ok(study) };
    let mut trial = Trial::new(job, finding, &module, sandbox);
    if reduced.instructions > MAX_INSTRUCTIONS || trial.is_runaway() || !trial.calibrate(&case, end)? {
        return Ok(study);
    }
    trial.look_harder();
    trial.accept_any_difference();
    let (variants, folds) = (variants(&module), !job.generates_code() && finding.kind() != Kind::Crash);
    let tried = try_each(&mut trial, &case, &variants, folds, end)?;
    if tried.len() < variants.len() {
        return Ok(study);
    }
    let tried: Vec<_> = variants.iter().zip(tried).filter(|(_, tried)| *tried != Tried::Unknown).collect();
    let aspects: Vec<(Aspect, _)> =
        tried.iter().map(|(variant, tried)| (variant.without.clone(), *tried == Tried::Shows)).collect();
    study.needs = sentences(&aspects);
    let Some(result) = reduced.optimized.as_deref().filter(|_| folds) else { return Ok(study) };
    let neighbours = tried.iter().filter(|(_, tried)| *tried == Tried::FoldsOtherwise);
    let neighbours: Vec<_> = neighbours.map(|(variant, _)| &*variant.text).chain([result]).collect();
    // In such a pass a location groups little, so it is only worth its time with a name.
    if !rewrites_regions(&reduced.cause.place) || job.subject.has_symbols() {
        let suspect = Suspect { patch, is_new: reduced.novelty() == Some(Novelty::New) };
        study.location =
            end.allow(|| Location::find(job, &case.text, &neighbours, suspect, sandbox))?.flatten();
    }
    if finding.severity() == Severity::WrongValue {
        study.confirmation = end.allow(|| machine_check::confirmation(job, &case.text, sandbox))?.flatten();
    }
    Ok(study)
}
