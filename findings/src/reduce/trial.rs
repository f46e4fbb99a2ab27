//! Whether a case still shows the same bug. It runs in a child, without looking for the pass at fault.

use std::cmp::Ordering;
use std::time::Duration;

use irmut_ir::{Module, Target};
use irmut_oracle::{Fault, Reason, Severity, Verdict};
use irmut_run::last_words::gist;
use irmut_run::{
    Answer, Finding, Harness, Inside, Job, Kind, Outcome, Output, Probe, RunError, Sandbox, Stage, Symptom,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Case;
use super::deadline::Deadline;
use super::edits::Editor;
use crate::cause::crash_site;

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

/// What no edit may change.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Invariant {
    /// LLVM crashes with this message and these innermost frames.
    Crash(String),
    /// LLVM runs out of time or memory.
    Runaway,
    /// The verifier has this complaint.
    Invalid(String),
    /// The oracle sees a difference, as [`Shown`] has it.
    Difference,
}

impl Invariant {
    fn of(finding: &Finding) -> Self {
        match &finding.symptom {
            _ if finding.is_runaway() => Self::Runaway,
            Symptom::Crash(crash) | Symptom::Unverifiable(crash) => {
                Self::Crash(crash_site(crash, &finding.backtrace))
            }
            Symptom::InvalidIr(complaint) => Self::Invalid(gist(complaint)),
            _ => Self::Difference,
        }
    }
}

/// What a case showed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Shown {
    fault: Option<Fault>,
    /// As [`broken_rule`] gives it.
    rule: Option<u64>,
    /// No edit may lower it.
    severity: Severity,
    /// A miscompile, and not just a suspicion.
    is_certain: bool,
    effort: usize,
    /// Whether `irmut check` sees it too. It may not, when long loops use up its steps.
    is_checkable: bool,
}

pub(super) struct Trial {
    invariant: Invariant,
    pub shown: Shown,
    /// The pass at fault, which stays in the pipeline.
    pass: Option<String>,
    /// All that is needed to run a case, but for its pipeline.
    job: Job,
    pub sandbox: Sandbox,
    /// Whether a hang must last for the full limit.
    pub is_patient: bool,
    /// Whether the input could be run without undefined behaviour, as every reduction then must.
    is_defined: Option<bool>,
    /// The harness of the last case's pipeline.
    harness: Option<Harness>,
}

fn is_always_undefined(module: &Module) -> bool {
    let mut glance = irmut_oracle::Settings::quick();
    (glance.inputs, glance.fuel) = (8, 1000);
    irmut_oracle::check(module, module, &glance).verdict == Verdict::Inconclusive(Reason::AlwaysUndefined)
}

/// A hash of the rule that a target with undefined behaviour breaks. `None` if that only shows poison
/// or a wrong address, which can end in many ways.
fn broken_rule(finding: &Finding) -> Option<u64> {
    let rule = &finding.witness().filter(|witness| witness.fault == Fault::Undefined)?.target;
    let is_a_sequel =
        ["poison", "noundef", "out of bounds", "no object"].iter().any(|words| rule.contains(words));
    (!is_a_sequel).then(|| xxhash_rust::xxh3::xxh3_64(rule.as_bytes()))
}

impl Trial {
    pub fn new(job: &Job, finding: &Finding, module: &Module, sandbox: Sandbox) -> Self {
        Self {
            invariant: Invariant::of(finding),
            shown: Shown {
                fault: finding.witness().map(|witness| witness.fault),
                rule: broken_rule(finding),
                is_certain: finding.kind() == Kind::Miscompile,
                severity: finding.severity(),
                ..Shown::default()
            },
            pass: finding.pass().map(str::to_owned),
            job: Job {
                // A CPU, or a pass of one target's own, is only accepted together with its triple.
                triple: Some(module.triple())
                    .filter(|own| Target::forced(own).is_ok())
                    .or(job.triple.clone()),
                // A back end writes an object file only for the oracle, and its crash may lie there.
                oracle: job.oracle.clone().filter(|_| finding.witness().is_some() || job.generates_code()),
                judges_all: false,
                ..job.clone()
            },
            sandbox,
            is_patient: false,
            is_defined: None,
            harness: None,
        }
    }

    pub fn is_codegen(&self) -> bool {
        self.job.generates_code()
    }

    pub fn editor(&self, case: Case) -> Editor {
        Editor::new(case, self.pass.clone(), (!self.is_codegen()).then(|| self.job.clone()))
    }

    pub fn is_runaway(&self) -> bool {
        self.invariant == Invariant::Runaway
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
        work: impl FnOnce(&mut Self, &mut Inside<'_, T>),
    ) -> Result<Answer<T>, RunError> {
        // The harness is made here, once, since a crash takes a new child for each accepted edit.
        self.stage(case);
        let (sandbox, job, deadline) = (self.sandbox, self.job.clone(), end.clone());
        let ask = || sandbox.ask(&job, case.text.as_bytes(), |inside| work(self, inside));
        let mut answer = irmut_run::stoppable(move || deadline.has_passed(), ask)?;
        // What the child had found by the deadline still counts, and its death does not.
        answer.death.take_if(|death| matches!(death, Err(RunError::Interrupted(_))) && end.has_passed());
        answer.unless_interrupted()
    }

    /// Whether a child died of the bug.
    pub fn died_of_it<T>(&self, child: &Answer<T>) -> bool {
        matches!(&child.death, Some(Ok(Outcome::Failed(death))) if Invariant::of(death) == self.invariant)
    }

    /// Tries a case to start from, in a child of its own, and learns how hard the oracle must look at it.
    pub fn calibrate(&mut self, case: &Case, end: &Deadline) -> Result<bool, RunError> {
        let child = self.in_child(case, end, |trial, inside| {
            if trial.shown.fault.is_none() {
                let is_defined = Module::parse(&case.text).is_ok_and(|module| !is_always_undefined(&module));
                inside.send((is_defined, None));
            }
            let efforts = if trial.shown.fault.is_some() { EFFORTS.len() } else { 1 };
            // The worst witness may be of a later pass than the one at fault.
            let mut severities = vec![trial.shown.severity, Severity::FinePrint];
            severities.dedup_by(|lower, worst| efforts == 1 || lower == worst);
            let mut tries =
                severities.iter().flat_map(|&severity| (0..efforts).map(move |it| (severity, it)));
            let shown = tries.find_map(|(severity, effort)| {
                trial.shown = Shown { severity, effort, is_checkable: false, ..trial.shown };
                trial.shows(case, true, inside)
            });
            shown.inspect(|shown| inside.send((false, Some(*shown))));
        })?;
        let is_defined = child.messages.iter().any(|message| message.0);
        let shown =
            self.died_of_it(&child).then_some(self.shown).or(child.messages.last().and_then(|it| it.1));
        if let Some(shown) = shown {
            (self.shown, self.is_defined) = (shown, Some(is_defined));
        }
        Ok(shown.is_some())
    }

    /// What runs a case; `None` if the subject does not take its pipeline.
    pub fn stage(&mut self, case: &Case) -> Option<&mut Stage> {
        if self.harness.as_ref().is_none_or(|harness| harness.job().passes() != case.passes) {
            self.harness = Harness::new(&self.job.with_passes(&case.passes)).ok();
        }
        self.harness.as_mut().map(Harness::stage)
    }

    fn time_for(&self, case: &Case) -> Duration {
        let full = self.sandbox.limits(case.text.as_bytes()).time;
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
        inside: &mut Inside<'_, T>,
    ) -> Option<Shown> {
        let module = Module::parse(&case.text).ok()?;
        let strays = self.job.within.as_ref().is_some_and(|within| within.lacks_part_of(&module));
        if strays || self.is_defined == Some(true) && is_always_undefined(&module) {
            return None;
        }
        self.stage(case)?;
        inside.passes_time = self.time_for(case);
        let output = self.harness.as_mut()?.produce(module, inside);
        inside.judging();
        match output.ok()? {
            Output::Invalid(complaint) => {
                (self.invariant == Invariant::Invalid(gist(&complaint))).then_some(self.shown)
            }
            output => (self.invariant == Invariant::Difference).then(|| self.judge(&output, any_fault))?,
        }
    }

    /// Has any difference count from now on, however slight.
    pub fn accept_any_difference(&mut self) {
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
        let mut oracle = self.job.subject.ruling(irmut_oracle::Settings::thorough());
        (oracle.inputs, oracle.fuel) = EFFORTS[effort];
        (oracle.seed, oracle.enough) =
            (self.job.oracle.as_ref().map_or(0, |own| own.seed), self.shown.severity);
        oracle.arguments = self.job.oracle.as_ref().and_then(|own| own.arguments.clone());
        oracle
    }

    fn finding_in(&mut self, output: &Output, oracle: &irmut_oracle::Settings) -> Option<Finding> {
        self.harness.as_mut()?.judge(output, oracle, &mut ()).finding()
    }

    /// What the oracle sees with this effort, if that is the bug so far or a worse one.
    fn shown_at(&mut self, effort: usize, output: &Output, any_fault: bool) -> Option<(Shown, Finding)> {
        let found = self.finding_in(output, &self.oracle_at(effort))?;
        let (fault, severity) = (found.witness().map(|witness| witness.fault), found.severity());
        let is_certain = found.kind() == Kind::Miscompile;
        // A suspicion may turn out to be a miscompile seen through fast-math, but not the other way.
        let is_same = (fault, is_certain) == (self.shown.fault, self.shown.is_certain);
        let rule = broken_rule(&found);
        let is_kept = match severity.cmp(&self.shown.severity) {
            // That is another bug.
            Ordering::Equal if rule.is_some() && rule != self.shown.rule => false,
            Ordering::Equal => is_same || any_fault && is_certain >= self.shown.is_certain,
            worse_or_not => worse_or_not == Ordering::Greater,
        };
        is_kept.then_some((Shown { fault, rule, severity, is_certain, effort, is_checkable: false }, found))
    }

    fn judge(&mut self, output: &Output, any_fault: bool) -> Option<Shown> {
        let (shown, found) = self.shown_at(self.shown.effort, output, any_fault)?;
        // A witness gets easier to find as the module shrinks.
        let easier = (shown.effort > 1).then(|| self.shown_at(shown.effort - 1, output, any_fault)).flatten();
        // Code that dies costs a new emulator each time, and a thorough look starts with much the same inputs.
        if self.is_codegen() {
            return Some(easier.map_or(shown, |easier| easier.0));
        }
        let mut thorough = self.job.subject.ruling(irmut_oracle::Settings::thorough());
        thorough.enough = shown.severity;
        // A thorough look takes long for each function that is innocent.
        thorough.functions = Vec::from_iter(found.witness().map(|witness| witness.function.clone()));
        let is_as_bad =
            |found: Finding| found.kind() == Kind::Miscompile && found.severity() >= shown.severity;
        let is_checkable = shown.is_certain && self.finding_in(output, &thorough).is_some_and(is_as_bad);
        (is_checkable || !self.shown.is_checkable)
            .then_some(Shown { is_checkable, ..easier.map_or(shown, |easier| easier.0) })
    }
}
