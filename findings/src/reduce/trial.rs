//! Whether a case still shows the same bug. It runs in a child, without looking for the pass at fault.

use std::cmp::Ordering;
use std::time::Duration;

use irmut_ir::{Module, Target};
use irmut_oracle::{Fault, Reason, Severity, Verdict};
use irmut_process::child::{self, Answer, Sender};
use irmut_process::{Ending, Limits};
use irmut_run::execution::Executor;
use irmut_run::message::gist;
use irmut_run::{Output, Stage};
use irmut_run::{Probe, Settings};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Case;
use super::deadline::Deadline;
use super::edits::Editor;
use crate::cause::{crash_site, is_runaway};
use crate::{DEFAULT_TIMEOUT, Finding, Kind, RunError};

/// The oracle's inputs and fuel. The search takes the least that shows the bug, since a rejected
/// edit spends it all.
const EFFORTS: [(usize, u64); 4] = [(128, 2500), (1024, 5000), (8192, 50_000), (8192, 1_000_000)];

/// Each accepted edit of a hang costs this much, so it is short. The result is checked with the full limit.
const HANG_TIME: Duration = Duration::from_millis(24);
const CODEGEN_HANG_TIME: Duration = Duration::from_millis(80);
/// For an edit that turns another bug into a hang.
const USUAL_TIME: Duration = Duration::from_millis(500);
/// The limits grow by their own length for each this many bytes of text.
const BYTES_IN_TIME: usize = 4 << 10;

/// What must stay as it is.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Symptom {
    /// The message and the innermost frames.
    Crash(String),
    /// It runs out of time or memory.
    Runaway,
    /// The verifier's complaint.
    Invalid(String),
    /// The oracle's, as [`Shown`] has it.
    Difference,
}

/// What a case showed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Shown {
    fault: Option<Fault>,
    /// No edit may lower it.
    severity: Severity,
    /// A miscompile, and not just a suspicion.
    is_certain: bool,
    effort: usize,
    /// Whether `irmut check` sees it too. It may not, when long loops use up its steps.
    is_checkable: bool,
}

/// A message from a child.
#[derive(Serialize, Deserialize)]
pub(super) enum Line<T> {
    /// What kills the child from here on is the passes' doing.
    Running,
    /// The passes are done, and their result has been verified.
    Ran,
    Own(T),
}

impl<T> Line<T> {
    pub fn own(self) -> Option<T> {
        if let Self::Own(message) = self { Some(message) } else { None }
    }
}

/// Gives the passes their own short limit, from the moment that they start.
struct Stopwatch<'a, T> {
    parent: &'a Sender<'a, Line<T>>,
    time: Duration,
}

impl<T: Serialize> Probe for Stopwatch<'_, T> {
    fn begin(&mut self) {
        self.parent.send(&Line::Running);
        irmut_process::restart_clock(self.time);
    }

    fn wants_passes(&mut self) -> bool {
        false
    }
}

pub(super) struct Trial {
    symptom: Symptom,
    pub shown: Shown,
    /// The pass at fault, which stays in the pipeline.
    pass: Option<String>,
    /// All that is needed to run a case, but for its pipeline.
    settings: Settings,
    pub limits: Limits,
    /// Whether a hang must last for the full limit.
    pub is_patient: bool,
    seed: u64,
    /// Whether the input could be run without undefined behaviour, as every reduction then must.
    is_defined: Option<bool>,
    /// That of the last case.
    stage: Option<Stage>,
    executor: Option<Executor>,
}

fn first_line(text: &str) -> String {
    gist(text.lines().next().unwrap_or_default())
}

fn has_one_function(module: &Module) -> bool {
    module.functions().iter().filter(|function| !function.is_declaration()).count() == 1
}

fn is_always_undefined(module: &Module) -> bool {
    let mut glance = irmut_oracle::Settings::quick();
    (glance.inputs, glance.fuel) = (8, 1000);
    irmut_oracle::check(module, module, &glance).verdict == Verdict::Inconclusive(Reason::AlwaysUndefined)
}

impl Trial {
    pub fn new(settings: &Settings, finding: &Finding, module: &Module, limits: Limits) -> Self {
        let symptom = match finding.kind {
            _ if is_runaway(finding) => Symptom::Runaway,
            Kind::Miscompile | Kind::Suspicious => Symptom::Difference,
            Kind::InvalidIr if finding.backtrace.is_empty() => Symptom::Invalid(first_line(&finding.detail)),
            _ => Symptom::Crash(crash_site(finding)),
        };
        let seed = settings.oracle.as_ref().map_or(0, |oracle| oracle.seed);
        let mut settings = settings.clone();
        settings.judges_unchanged = false;
        // A CPU, or a pass of one target's own, is only accepted together with its triple.
        settings.triple = Some(module.triple()).filter(|own| Target::forced(own).is_ok()).or(settings.triple);
        // Also for a crash, which may be in the writing of an object file.
        let executor = Executor::new(&settings, &module.triple());
        settings.oracle.take_if(|_| finding.witness.is_none());
        Self {
            symptom,
            shown: Shown {
                fault: finding.witness.as_ref().map(|witness| witness.fault),
                is_certain: finding.kind == Kind::Miscompile,
                severity: finding.severity(),
                ..Shown::default()
            },
            pass: finding.pass.clone(),
            settings,
            limits,
            seed,
            is_patient: false,
            is_defined: None,
            stage: None,
            executor,
        }
    }

    pub fn is_codegen(&self) -> bool {
        self.settings.codegen.is_some()
    }

    pub fn editor(&self, case: Case) -> Editor {
        Editor::new(case, self.pass.clone(), (!self.is_codegen()).then(|| self.settings.clone()))
    }

    pub fn is_runaway(&self) -> bool {
        self.symptom == Symptom::Runaway
    }

    /// Has the oracle look harder from now on. False if it already looks as hard as is worth while.
    pub fn look_harder(&mut self) -> bool {
        let can = self.shown.is_certain && self.shown.effort == 0;
        self.shown.effort += usize::from(can);
        can
    }

    /// Runs `work` in a child, which has this trial to itself. At `end` the child is killed.
    pub fn in_child<T: Serialize + DeserializeOwned>(
        &mut self,
        case: &Case,
        end: &Deadline,
        work: impl FnOnce(&mut Self, &Sender<'_, Line<T>>),
    ) -> Result<Answer<Line<T>>, RunError> {
        // Made here, once, since a crash takes a new child for each accepted edit.
        self.stage(case);
        let (limits, deadline) = (self.own_limits(case), end.clone());
        let work = |parent: &Sender<'_, Line<T>>| {
            parent.record_stacks(None);
            work(self, parent);
        };
        match child::stoppable(move || deadline.has_passed(), || child::run_to_any_end(limits, work))? {
            (_, Some(interference)) if !end.has_passed() => Err(interference.into()),
            // What it had found by then still counts, and its death does not.
            (mut answer, Some(_)) => {
                answer.ending = Ending::Finished;
                Ok(answer)
            }
            (answer, None) => Ok(answer),
        }
    }

    /// Whether a child that did not finish died of the bug.
    pub fn died_of_it<T>(&self, child: &Answer<Line<T>>) -> bool {
        let death = || Some(Finding::from_death(self.settings.subject.death(child, Duration::ZERO)?, None));
        matches!(child.messages.last(), Some(Line::Running))
            && death().is_some_and(|death| match &self.symptom {
                Symptom::Runaway => is_runaway(&death),
                Symptom::Crash(site) => death.kind == Kind::Crash && crash_site(&death) == *site,
                Symptom::Invalid(_) | Symptom::Difference => false,
            })
    }

    /// Tries a case to start from, in a child of its own, and learns how hard the oracle must look at it.
    pub fn calibrate(&mut self, case: &Case, end: &Deadline) -> Result<bool, RunError> {
        let child = self.in_child(case, end, |trial, parent| {
            if trial.shown.fault.is_none() {
                let is_defined = Module::parse(&case.text).is_ok_and(|module| !is_always_undefined(&module));
                parent.send(&Line::Own((is_defined, None)));
            }
            let efforts = if trial.shown.fault.is_some() { EFFORTS.len() } else { 1 };
            // The worst witness may be of a later pass than the one at fault.
            let mut severities = vec![trial.shown.severity, Severity::FinePrint];
            severities.dedup_by(|lower, worst| efforts == 1 || lower == worst);
            let mut tries =
                severities.iter().flat_map(|&severity| (0..efforts).map(move |it| (severity, it)));
            let shown = tries.find_map(|(severity, effort)| {
                trial.shown = Shown { severity, effort, is_checkable: false, ..trial.shown };
                trial.shows(case, true, parent)
            });
            shown.inspect(|shown| parent.send(&Line::Own((false, Some(*shown)))));
        })?;
        let (mut is_defined, mut shown) = (false, None);
        for line in &child.messages {
            if let &Line::Own((defined, seen)) = line {
                (is_defined, shown) = (is_defined || defined, seen);
            }
        }
        if child.ending != Ending::Finished && self.died_of_it(&child) {
            shown = Some(self.shown);
        }
        if let Some(shown) = shown {
            (self.shown, self.is_defined) = (shown, Some(is_defined));
        }
        Ok(shown.is_some())
    }

    /// What runs a case; `None` if the subject does not take its pipeline.
    pub fn stage(&mut self, case: &Case) -> Option<&mut Stage> {
        if self.stage.as_ref().is_none_or(|stage| stage.settings().passes != case.passes) {
            self.stage = Stage::new(&self.settings.with_passes(&case.passes)).ok();
        }
        self.stage.as_mut()
    }

    /// For editing and judging, which a short limit on the passes is not meant for.
    fn own_limits(&self, case: &Case) -> Limits {
        Limits { time: self.limits.time.max(DEFAULT_TIMEOUT), ..self.limits }
            .stretched_for(case.text.as_bytes())
    }

    fn time_for(&self, case: &Case) -> Duration {
        let full = self.limits.stretched_for(case.text.as_bytes()).time;
        let unit = match self.is_runaway() {
            true if self.is_patient => return full,
            true if self.is_codegen() => CODEGEN_HANG_TIME,
            true => HANG_TIME,
            false => USUAL_TIME,
        };
        let passes = 1 + case.passes.matches(',').count() / 16;
        unit.saturating_mul(((1 + case.text.len() / BYTES_IN_TIME) * passes) as u32).min(full)
    }

    /// Inside a child, runs a case. One that shows a crash or hang never returns. With
    /// `any_fault`, a miscompile may show in another way than so far.
    pub fn shows<T: Serialize>(
        &mut self,
        case: &Case,
        any_fault: bool,
        parent: &Sender<'_, Line<T>>,
    ) -> Option<Shown> {
        let module = Module::parse(&case.text).ok()?;
        if self.is_defined == Some(true) && is_always_undefined(&module) {
            return None;
        }
        let mut stopwatch = Stopwatch { parent, time: self.time_for(case) };
        let own_time = self.own_limits(case).time;
        let note_end = || {
            irmut_process::restart_clock(own_time);
            parent.send(&Line::Ran);
        };
        self.stage(case)?;
        if let Some(mut executor) = self.executor.take() {
            let is_alone = has_one_function(&module);
            let compiled = self.stage.as_mut().map(|stage| executor.compile(stage, module, &mut stopwatch));
            note_end();
            let compiled =
                compiled.and_then(|compiled| compiled.ok()?.ok()).filter(|_| self.shown.fault.is_some());
            let shown = compiled.and_then(|code| {
                self.judge(
                    &mut |settings| executor.judge(&code, settings, &mut ()).0.verdict,
                    is_alone,
                    any_fault,
                )
            });
            self.executor = Some(executor);
            return shown;
        }
        let output = self.stage.as_mut()?.run(module, &mut stopwatch);
        note_end();
        match output.ok()? {
            Output::Invalid(complaint) => {
                (self.symptom == Symptom::Invalid(first_line(&complaint))).then_some(self.shown)
            }
            Output::Comparable(source, result) => self.judge(
                &mut |settings| source.check(&result, settings).verdict,
                has_one_function(&result),
                any_fault,
            ),
            Output::Clean => None,
        }
    }

    /// Has any difference count from now on, however slight.
    pub fn lower_the_bar(&mut self) {
        self.shown = Shown { severity: Severity::FinePrint, is_checkable: false, ..self.shown };
        self.is_defined = None;
    }

    /// What sees any difference in the case, with inputs to spare.
    pub fn oracle(&self) -> irmut_oracle::Settings {
        let mut oracle = self.oracle_at(self.shown.effort.max(1));
        oracle.enough = Severity::FinePrint;
        oracle
    }

    fn oracle_at(&self, effort: usize) -> irmut_oracle::Settings {
        let mut settings = self.settings.subject.ruling(irmut_oracle::Settings::thorough());
        (settings.inputs, settings.fuel) = EFFORTS[effort];
        (settings.seed, settings.enough) = (self.seed, self.shown.severity);
        settings
    }

    fn judge(
        &self,
        check: &mut dyn FnMut(&irmut_oracle::Settings) -> Verdict,
        is_alone: bool,
        any_fault: bool,
    ) -> Option<Shown> {
        let mut shown_at = |effort| {
            let (fault, severity, is_certain) = match check(&self.oracle_at(effort)) {
                Verdict::Miscompile(witness) => (Some(witness.fault), witness.severity(), true),
                Verdict::Suspicious(suspicion) => {
                    (Some(suspicion.difference.fault), Severity::FinePrint, false)
                }
                _ => return None,
            };
            // A suspicion may turn out to be a miscompile seen through fast-math, but not the other way.
            let is_same = (fault, is_certain) == (self.shown.fault, self.shown.is_certain);
            let is_kept = match severity.cmp(&self.shown.severity) {
                Ordering::Equal => is_same || any_fault && is_certain >= self.shown.is_certain,
                worse_or_not => worse_or_not == Ordering::Greater,
            };
            is_kept.then_some(Shown { fault, severity, is_certain, effort, is_checkable: false })
        };
        let shown = shown_at(self.shown.effort)?;
        // A witness gets easier to find as the module shrinks.
        let easier = (shown.effort > 1).then(|| shown_at(shown.effort - 1)).flatten();
        let mut thorough = self.settings.subject.ruling(irmut_oracle::Settings::thorough());
        thorough.enough = shown.severity;
        // A thorough look takes long for each function that is innocent.
        let is_checkable = shown.is_certain
            && (is_alone || self.shown.is_checkable)
            && matches!(check(&thorough), Verdict::Miscompile(found) if found.severity() >= shown.severity);
        (is_checkable || !self.shown.is_checkable)
            .then_some(Shown { is_checkable, ..easier.unwrap_or(shown) })
    }
}
