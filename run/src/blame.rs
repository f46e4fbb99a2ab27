//! Finding the first pass that did the damage, and the module as that pass got it. Looking after
//! each pass is too slow for every input, so it takes a run of its own.

use irmut_ir::{Module, PassEvent};
use irmut_oracle::{Baseline, FunctionReport, Severity, Verdict};
use serde::{Deserialize, Serialize};

use crate::stage::PassStep;
use crate::{Finding, Harness, Outcome, Probe, Stage, Symptom, Unusable};

/// A module of up to this many instructions is judged after each pass. For a [larger](crate::blame_large) one that would take too long.
pub(crate) const SMALL_MODULE: usize = 500;

/// A miscompile that took a lucky input to find must not slip past the pass that made it, yet a
/// full search after each pass would take minutes. So the search is a few times as long as was needed.
const INPUTS_PER_TRIED: usize = 4;
const LEAST_INPUTS: usize = 256;

/// A pass at fault.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blame {
    /// Its name in a pipeline.
    pub pass: String,
    /// How many passes had started before it, where known.
    pub position: Option<usize>,
    /// What the pass did to the miscompiled function, or else to another, such as its callee.
    pub change: Option<Change>,
    /// In place of a position, for a large module: the part of it that matters as the pass got it, and as it was at first.
    pub excerpts: Option<(String, String)>,
}

/// What a pass did to one function.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Its name.
    pub function: String,
    /// Its text as the pass got it.
    pub before: String,
    /// Its text as the pass left it.
    pub after: String,
}

impl From<&str> for Blame {
    fn from(pass: &str) -> Self {
        Self { pass: pass.to_owned(), position: None, change: None, excerpts: None }
    }
}

/// The name and the text of each definition.
pub(crate) fn texts(module: &Module) -> Vec<(String, String)> {
    module
        .functions()
        .into_iter()
        .filter(|it| !it.is_declaration())
        .map(|it| (it.name(), it.to_string()))
        .collect()
}

/// The named function before and after a pass, or else another that the pass changed, such as its callee.
pub(crate) fn change(name: &str, before: &[(String, String)], after: &[(String, String)]) -> Change {
    let pairs = after.iter().filter_map(|new| Some((before.iter().find(|old| old.0 == new.0)?, new)));
    let best = pairs.min_by_key(|(old, new)| (old == new, old.0 != name));
    best.map(|(old, new)| Change { function: old.0.clone(), before: old.1.clone(), after: new.1.clone() })
        .unwrap_or_default()
}

impl Harness {
    /// Names the pass at fault in each finding of an outcome of `input`.
    pub(crate) fn blame(
        &mut self,
        input: &[u8],
        outcome: &mut Outcome,
        probe: &mut dyn Probe,
    ) -> Result<(), Unusable> {
        match outcome {
            Outcome::Failed(invalid) => {
                self.stage.blame_invalid(self.load(input)?, |first| *invalid = first)?
            }
            Outcome::Judged(functions) if functions.iter().any(|function| function.finding().is_some()) => {
                let (count, original) = (functions.len(), Baseline::new(&self.load(input)?));
                for function in functions.iter_mut().filter(|function| function.finding().is_some()) {
                    function.blame = self.blame_miscompile(input, &original, &function.report, probe)?;
                    probe.judged(count, count);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// A search may miss an input that took luck to find, and a later pass would then get the blame. So each pass is
    /// first held to the very input of the report.
    fn blame_miscompile(
        &mut self,
        input: &[u8],
        original: &Baseline,
        report: &FunctionReport,
        probe: &mut dyn Probe,
    ) -> Result<Option<Blame>, Unusable> {
        let FunctionReport { name, verdict, inputs, .. } = report;
        let mut settings = self.oracle_settings();
        settings.enough = Severity::FinePrint;
        let tried = (inputs.compared + inputs.undefined + inputs.undecided.values().sum::<u64>()) as usize;
        settings.inputs = (INPUTS_PER_TRIED * tried).clamp(LEAST_INPUTS, settings.inputs.max(LEAST_INPUTS));
        let by_search =
            |source: &Baseline, module: &Module| match source.check_function(module, name, &settings) {
                Verdict::Suspicious(_) => matches!(verdict, Verdict::Suspicious(_)),
                other => matches!(other, Verdict::Miscompile(_)),
            };
        // Poison or fine print may need a choice that one run does not make.
        let is_plain = matches!(verdict, Verdict::Miscompile(it) if it.severity() == Severity::WrongValue);
        for uses_input in [true, false] {
            let is_broken = |source: &Baseline, module: &Module, is_last: bool| {
                let by_input = || uses_input.then(|| original.differs_again(report, module, &settings));
                module.verify().is_ok()
                    && match by_input() {
                        Some(Some(true)) => true,
                        Some(differs) if is_last || is_plain && differs.is_some() => false,
                        _ => by_search(source, module),
                    }
            };
            let module = self.load(input)?;
            let is_large = module.instructions().nth(SMALL_MODULE).is_some();
            let blame = match is_large {
                true => self.blame_in_large(input, name, &is_broken, probe)?,
                false => self.blame_in_small(module, name, &|module| is_broken(original, module, false))?,
            };
            if blame.is_some() {
                return Ok(blame);
            }
        }
        Ok(None)
    }

    fn blame_in_small(
        &mut self,
        module: Module,
        name: &str,
        is_broken: &dyn Fn(&Module) -> bool,
    ) -> Result<Option<Blame>, Unusable> {
        let (mut before, mut found) = (texts(&module), None);
        let mut fingerprint = module.fingerprint();
        let damage = |event, result: Result<&Module, &str>| {
            let (module, now) = result.ok().map(|module| (module, module.fingerprint()))?;
            // Some passes, such as loop-idiom, change a function and say that they did not.
            let differs = std::mem::replace(&mut fingerprint, now) != now;
            let after = (event == PassEvent::Changed || differs).then(|| texts(module))?;
            let before = std::mem::replace(&mut before, after.clone());
            is_broken(module).then(|| change(name, &before, &after))
        };
        self.stage.first_with(module, damage, |blame, change| {
            found = Some(Blame { change: Some(change), ..blame });
        })?;
        Ok(found)
    }
}

/// These methods hand their result to `found` at once, since a later pass may end the process.
impl Stage {
    /// Finds the first pass whose result fails the verifier.
    pub fn blame_invalid(&mut self, module: Module, found: impl FnOnce(Finding)) -> Result<(), Unusable> {
        let complaint = |_, result: Result<&Module, &str>| match result {
            Ok(module) => module.verify().err(),
            Err(complaint) => Some(complaint.to_owned()),
        };
        self.first_with(module, complaint, |blame, complaint| {
            found(Finding { blame: Some(blame), ..Symptom::InvalidIr(complaint).into() })
        })
    }

    /// Finds the module as the pass at a [position](Blame::position) gets it.
    pub fn input_of(
        &mut self,
        module: Module,
        position: usize,
        mut found: impl FnMut(&Module),
    ) -> Result<(), Unusable> {
        self.engine.trace(&self.job, self.with_features(module), &mut |step| {
            if (step.event, step.position) == (PassEvent::Starting, position) {
                (step.module)(&mut |module| module.into_iter().for_each(&mut found));
            }
        })
    }

    /// Finds the first pass in whose result `damage` sees something. That result may be invalid.
    fn first_with<D>(
        &mut self,
        module: Module,
        mut damage: impl FnMut(PassEvent, Result<&Module, &str>) -> Option<D>,
        found: impl FnOnce(Blame, D),
    ) -> Result<(), Unusable> {
        let mut found = Some(found);
        self.engine.trace(
            &self.job,
            self.with_features(module),
            &mut |PassStep { event, pass, position, module }| {
                if event != PassEvent::Starting && found.is_some() {
                    module(&mut |result| {
                        if let Some(damage) = damage(event, result)
                            && let Some(found) = found.take()
                        {
                            found(Blame { position: Some(position), ..pass.into() }, damage);
                        }
                    });
                }
            },
        )
    }
}
