//! Whether a case still shows the same bug. It runs in a child, without looking for the pass at fault.

use std::fs::File;
use std::time::Duration;

use irmut_harness::Settings;
use irmut_ir::isolate::{self, Ending, Limits, Report};
use irmut_ir::{CodeGenerator, Codegen, Module, Pipeline, Target, backtrace};
use irmut_oracle::{Baseline, Fault, Reason, Verdict};
use serde::{Deserialize, Serialize};

use super::edits::Editor;
use super::{Case, unusable};
use crate::cause::{crash_site, is_runaway};
use crate::isolated::{death, received, send};
use crate::message::gist;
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
    /// A miscompile, and not just a suspicion.
    is_certain: bool,
    effort: usize,
    /// Whether `irmut check` sees it too. It may not, when long loops use up its steps.
    is_checkable: bool,
}

/// A line from a child.
#[derive(Serialize, Deserialize)]
pub(super) enum Line<T> {
    /// What kills the child from here on is the passes' doing.
    Running,
    Ran,
    Own(T),
}

pub(super) struct Trial {
    symptom: Symptom,
    pub shown: Shown,
    /// The pass at fault, which stays in the pipeline.
    pass: Option<String>,
    pub target: Target,
    pub limits: Limits,
    codegen: Option<Codegen>,
    /// Whether a hang must last for the full limit.
    pub is_patient: bool,
    seed: u64,
    /// Whether the input could be run without undefined behaviour, as every reduction then must.
    is_defined: Option<bool>,
    pipeline: Option<(String, Pipeline)>,
    generator: Option<CodeGenerator>,
}

fn first_line(text: &str) -> String {
    gist(text.lines().next().unwrap_or_default())
}

fn oracle_settings(effort: usize, seed: u64) -> irmut_oracle::Settings {
    let mut settings = irmut_oracle::Settings::thorough();
    ((settings.inputs, settings.fuel), settings.seed) = (EFFORTS[effort], seed);
    settings
}

fn is_always_undefined(module: &Module) -> bool {
    let mut glance = irmut_oracle::Settings::quick();
    (glance.inputs, glance.fuel) = (8, 1000);
    irmut_oracle::check(module, module, &glance).verdict == Verdict::Inconclusive(Reason::AlwaysUndefined)
}

impl Trial {
    pub fn new(
        settings: &Settings,
        finding: &Finding,
        module: &Module,
        limits: Limits,
    ) -> Result<Self, RunError> {
        let symptom = match finding.kind {
            _ if is_runaway(finding) => Symptom::Runaway,
            Kind::Miscompile | Kind::Suspicious => Symptom::Difference,
            Kind::InvalidIr if finding.backtrace.is_empty() => Symptom::Invalid(first_line(&finding.detail)),
            _ => Symptom::Crash(crash_site(finding)),
        };
        let own = settings.target().map_err(unusable)?;
        Ok(Self {
            symptom,
            shown: Shown {
                fault: finding.witness.as_ref().map(|witness| witness.fault),
                is_certain: finding.kind == Kind::Miscompile,
                ..Shown::default()
            },
            pass: finding.pass.clone(),
            target: Target::forced(&module.triple()).unwrap_or(own),
            limits,
            codegen: settings.codegen.clone(),
            seed: settings.oracle.as_ref().map_or(0, |oracle| oracle.seed),
            is_patient: false,
            is_defined: None,
            pipeline: None,
            generator: None,
        })
    }

    pub fn is_codegen(&self) -> bool {
        self.codegen.is_some()
    }

    pub fn editor(&self, case: Case) -> Editor {
        Editor::new(case, self.pass.clone(), (!self.is_codegen()).then(|| self.target.clone()))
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

    /// Runs `work` in a child, which has this trial to itself.
    pub fn in_child(
        &mut self,
        case: &Case,
        work: impl FnOnce(&mut Self, &mut File),
    ) -> Result<Report, RunError> {
        // Made here, once, since a crash takes a new child for each accepted edit.
        self.prepare(&case.passes);
        Ok(isolate::run(self.own_limits(case), |out| {
            backtrace::record(out, None);
            work(self, out);
        })?)
    }

    /// Whether a child that did not finish died of the bug.
    pub fn died_of_it(&self, report: &Report) -> bool {
        let last = received::<Line<serde::de::IgnoredAny>>(report).next_back();
        matches!(last, Some(Line::Running))
            && death(report, Duration::ZERO).is_ok_and(|death| match &self.symptom {
                Symptom::Runaway => is_runaway(&death),
                Symptom::Crash(site) => death.kind == Kind::Crash && crash_site(&death) == *site,
                _ => false,
            })
    }

    /// Tries a case to start from, in a child of its own, and learns how hard the oracle must look at it.
    pub fn calibrate(&mut self, case: &Case) -> Result<bool, RunError> {
        let report = self.in_child(case, |trial, out| {
            if trial.shown.fault.is_none() {
                let is_defined = Module::parse(&case.text).is_ok_and(|module| !is_always_undefined(&module));
                send(out, &Line::Own((is_defined, None::<Shown>)));
            }
            let efforts = if trial.shown.fault.is_some() { EFFORTS.len() } else { 1 };
            let shown = (0..efforts).find_map(|effort| {
                (trial.shown.effort, trial.shown.is_checkable) = (effort, false);
                trial.shows(case, true, out)
            });
            shown.inspect(|shown| send(out, &Line::Own((false, Some(*shown)))));
        })?;
        let (mut is_defined, mut shown) = (false, None);
        for line in received::<Line<(bool, Option<Shown>)>>(&report) {
            if let Line::Own((defined, seen)) = line {
                (is_defined, shown) = (is_defined || defined, seen);
            }
        }
        if report.ending != Ending::Finished && self.died_of_it(&report) {
            shown = Some(self.shown);
        }
        if let Some(shown) = shown {
            (self.shown, self.is_defined) = (shown, Some(is_defined));
        }
        Ok(shown.is_some())
    }

    fn prepare(&mut self, passes: &str) {
        match &self.codegen {
            Some(_) if self.generator.is_some() => {}
            Some(codegen) => self.generator = CodeGenerator::new(codegen, &self.target).ok(),
            None if self.pipeline.as_ref().is_some_and(|(text, _)| text == passes) => {}
            None => {
                self.pipeline = Pipeline::new(passes, &self.target).ok().map(|new| (passes.to_owned(), new))
            }
        }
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
    pub fn shows(&mut self, case: &Case, any_fault: bool, out: &mut File) -> Option<Shown> {
        let mut module = Module::parse(&case.text).ok()?;
        if self.is_defined == Some(true) && is_always_undefined(&module) {
            return None;
        }
        self.prepare(&case.passes);
        let source = self.shown.fault.map(|_| (Baseline::new(&module), module.fingerprint()));
        send(out, &Line::<()>::Running);
        isolate::restart_clock(self.time_for(case));
        let verified = match (&mut self.generator, &mut self.pipeline) {
            (Some(generator), _) => generator.run(&mut module).ok().map(Ok),
            (_, Some((_, pipeline))) => {
                pipeline.run(&mut module, |_, _, _| ()).ok().map(|()| module.verify())
            }
            _ => None,
        };
        isolate::restart_clock(self.own_limits(case).time);
        send(out, &Line::<()>::Ran);
        if let Err(complaint) = verified? {
            return (self.symptom == Symptom::Invalid(first_line(&complaint))).then_some(self.shown);
        }
        let (source, _) = source.filter(|(_, fingerprint)| *fingerprint != module.fingerprint())?;
        self.judge(&source, &module, any_fault)
    }

    fn judge(&self, source: &Baseline, module: &Module, any_fault: bool) -> Option<Shown> {
        let shown_at = |effort| {
            let (fault, is_certain) = match source.check(module, &oracle_settings(effort, self.seed)).verdict
            {
                Verdict::Miscompile(witness) => (Some(witness.fault), true),
                Verdict::Suspicious(suspicion) => (Some(suspicion.difference.fault), false),
                _ => return None,
            };
            // A suspicion may turn out to be a miscompile seen through fast-math, but not the other way.
            let is_same = (fault, is_certain) == (self.shown.fault, self.shown.is_certain);
            let shown = Shown { fault, is_certain, effort, is_checkable: false };
            (is_same || any_fault && is_certain >= self.shown.is_certain).then_some(shown)
        };
        let shown = shown_at(self.shown.effort)?;
        // A witness gets easier to find as the module shrinks.
        let easier = (shown.effort > 1).then(|| shown_at(shown.effort - 1)).flatten();
        // A thorough look takes long for each function that is innocent.
        let is_alone = module.functions().iter().filter(|function| !function.is_declaration()).count() == 1;
        let is_checkable = shown.is_certain
            && (is_alone || self.shown.is_checkable)
            && matches!(
                source.check(module, &irmut_oracle::Settings::thorough()).verdict,
                Verdict::Miscompile(_)
            );
        (is_checkable || !self.shown.is_checkable)
            .then_some(Shown { is_checkable, ..easier.unwrap_or(shown) })
    }
}
