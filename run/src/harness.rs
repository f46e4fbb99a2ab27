//! One input in, one outcome out: read it, run the passes, verify the result, ask the oracle. It
//! knows no engine, and a crash in LLVM is the caller's to survive.

use irmut_ir::{Module, ReadError, Target};
use irmut_oracle::{Reason, Report, Verdict};

use crate::execution::{Demonstration, Executor};
use crate::{Culprit, Output, Probe, Settings, SetupError, Stage, Unusable, facts};

/// What became of an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The result is valid, and the oracle was not asked: it is off, or the passes changed nothing.
    Clean,
    /// The result is valid, and this is what the oracle made of it.
    Judged {
        /// The verdict on the whole pipeline.
        report: Report,
        /// For a miscompile or a suspicion, the first pass after which a second run showed it.
        culprit: Option<Culprit>,
    },
    /// The passes left IR that fails the verifier.
    InvalidIr {
        /// The first pass after which it failed, if a second run showed one.
        pass: Option<String>,
        /// What the verifier said.
        complaint: String,
    },
}

/// A pipeline and a target, ready for many inputs.
pub struct Harness {
    pub(crate) stage: Stage,
    /// Runs generated code.
    executor: Option<Executor>,
}

impl Harness {
    /// Checks the settings against their subject.
    pub fn new(settings: &Settings) -> Result<Self, SetupError> {
        let stage = Stage::new(settings)?;
        Ok(Self { executor: Executor::new(settings, stage.target().triple()), stage })
    }

    /// The pipeline as it runs, or [`CODEGEN`](crate::CODEGEN).
    pub fn passes(&self) -> &str {
        self.stage.passes()
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        self.stage.settings()
    }

    /// Gives the oracle other inputs from now on, so that like mutants do not share its blind spots.
    pub fn set_oracle_seed(&mut self, seed: u64) {
        self.stage.oracle_mut().iter_mut().for_each(|oracle| oracle.seed = seed);
    }

    /// The target that fills in, or is forced.
    pub fn target(&self) -> &Target {
        self.stage.target()
    }

    /// Whether scalable vectors are fair input: the target has them, or no pass asks its cost model.
    pub fn takes_scalable_vectors(&self) -> bool {
        if let Some(codegen) = &self.settings().codegen {
            return codegen.has_scalable_vectors();
        }
        irmut_ir::triple_has_scalable_vectors(self.target().triple()) || facts::ignores_target(self.passes())
    }

    /// Whether LLVM promises to cope with a [loaded](Self::load) module. Whoever gave one a triple
    /// of its own is taken to know what that target has.
    pub fn takes(&self, module: &Module) -> bool {
        self.takes_scalable_vectors()
            || module.triple() != self.target().triple()
            || !module.to_text().contains("<vscale x")
    }

    /// The module as the passes get it. `input` must have been [vetted](irmut_ir::Reader::vet).
    pub fn load(&self, input: &[u8]) -> Result<Module, ReadError> {
        Module::parse_for(input, Some(self.target())).map(|module| self.settings().subject.as_read(module))
    }

    /// Runs the passes on a [vetted](irmut_ir::Reader::vet) input, and names the pass at fault.
    pub fn run(&mut self, input: &[u8], probe: &mut dyn Probe) -> Result<Outcome, Unusable> {
        let report = match self.run_module(self.load(input)?, probe)? {
            Outcome::Clean => return Ok(Outcome::Clean),
            Outcome::InvalidIr { complaint, .. } => return self.blame_invalid(input, complaint, probe),
            Outcome::Judged { report, .. } => report,
        };
        self.blame(input, report, probe)
    }

    /// Names the pass at fault, if the oracle's report on `input` or on one of its functions has a fault.
    #[doc(hidden)]
    pub fn blame(
        &mut self,
        input: &[u8],
        report: Report,
        probe: &mut dyn Probe,
    ) -> Result<Outcome, Unusable> {
        let function = match &report.verdict {
            Verdict::Miscompile(found) => Some(&found.function),
            Verdict::Suspicious(found) => Some(&found.difference.function),
            _ => None,
        };
        let culprit = match function.filter(|_| self.executor.is_none()) {
            Some(function) => self.blame_miscompile(input, function, &report, probe)?,
            None => None,
        };
        Ok(Outcome::Judged { report, culprit })
    }

    /// Runs the passes on a valid module that already has its [target](Self::target). It names no
    /// pass, since that takes a second run.
    pub fn run_module(&mut self, module: Module, probe: &mut dyn Probe) -> Result<Outcome, Unusable> {
        match self.run_carried(module, probe) {
            Err(Unusable::NotCarried(cause)) => {
                probe.judging();
                Ok(Outcome::Judged { report: Reason::NotCarried(cause.into()).into(), culprit: None })
            }
            outcome => outcome,
        }
    }

    fn run_carried(&mut self, module: Module, probe: &mut dyn Probe) -> Result<Outcome, Unusable> {
        if self.executor.is_some() {
            return Ok(self.run_code(module, probe)?.0);
        }
        Ok(match self.stage.run(module, probe)? {
            Output::Clean => Outcome::Clean,
            Output::Invalid(complaint) => Outcome::InvalidIr { pass: None, complaint },
            Output::Comparable(source, result) => {
                probe.judging();
                let (mut oracle, effort) = (self.oracle_settings(), probe.rewrote(&result));
                if effort != 1.0 {
                    oracle.inputs = (oracle.inputs as f32 * effort) as usize;
                    oracle.steps_per_change = (oracle.steps_per_change as f32 * effort) as u64;
                }
                Outcome::Judged { report: source.check(&result, &oracle), culprit: None }
            }
        })
    }

    fn run_code(
        &mut self,
        module: Module,
        probe: &mut dyn Probe,
    ) -> Result<(Outcome, Option<Demonstration>), Unusable> {
        let (settings, must_judge) = (self.oracle_settings(), self.settings().judges_unchanged);
        let Some(executor) = &mut self.executor else { return Ok((Outcome::Clean, None)) };
        // With no machine at all, a campaign's mutants are no less worth keeping.
        let must_judge = must_judge || executor.has_machine(&module.triple());
        let (report, shown) = match executor.compile(&mut self.stage, module, probe)? {
            Ok(compiled) => {
                probe.judging();
                executor.judge(&compiled, &settings, probe)
            }
            Err(reason) if must_judge => {
                probe.judging();
                (reason.into(), None)
            }
            Err(_) => return Ok((Outcome::Clean, None)),
        };
        Ok((Outcome::Judged { report, culprit: None }, shown))
    }

    /// How to see a module's wrong code without irmut, if it has any.
    #[doc(hidden)]
    pub fn demonstrate(&mut self, module: Module) -> Option<Demonstration> {
        self.run_code(module, &mut ()).ok()?.1
    }

    /// What keeps generated code from being run, such as a missing emulator, each in a sentence for the user.
    pub fn limits_on_running(&mut self) -> Vec<String> {
        let triple = self.stage.target().triple();
        self.executor.as_mut().map(|executor| executor.limits(triple)).unwrap_or_default()
    }

    /// The passes or back end that it runs.
    #[doc(hidden)]
    pub fn stage(&mut self) -> &mut Stage {
        &mut self.stage
    }

    /// How the oracle judges what its subject makes.
    #[doc(hidden)]
    pub fn oracle_settings(&self) -> irmut_oracle::Settings {
        self.settings().subject.ruling(self.settings().oracle.clone().unwrap_or_default())
    }
}
