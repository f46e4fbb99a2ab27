//! One input in, one outcome out: read it, run the passes, verify the result, ask the oracle. It
//! knows no engine, and a crash in LLVM is the caller's to survive.

#![forbid(unsafe_code)]

mod blame;
mod settings;
mod stage;

use irmut_ir::{CodegenError, Module, PassEvent, PipelineError, ReadError, Target};
use irmut_oracle::{Baseline, Report, Verdict};

pub use blame::Culprit;
pub use settings::{DEFAULT_PASSES, Settings, SetupError};
pub use stage::CODEGEN;
use stage::Stage;

/// Why an input was not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Unusable {
    /// It is no valid module for the target.
    #[error(transparent)]
    Unreadable(#[from] ReadError),
    /// Its own target lacks a pass of the pipeline.
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    /// Its own target lacks the CPU or a code generator.
    #[error(transparent)]
    Codegen(#[from] CodegenError),
}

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

/// Watches the passes, and only them.
pub trait Probe {
    /// They are about to run.
    fn begin(&mut self) {}
    /// One of them starts or ends.
    fn pass(&mut self, _event: PassEvent, _name: &str) {}
    /// They are done.
    fn end(&mut self) {}
    /// The result is valid, and the oracle is about to judge it.
    fn judging(&mut self) {}
}

impl Probe for () {}

/// A pipeline and a target, ready for many inputs.
pub struct Harness {
    stage: Stage,
    target: Target,
    settings: Settings,
}

impl Harness {
    /// Checks the settings against the LLVM in use.
    pub fn new(settings: &Settings) -> Result<Self, SetupError> {
        let target = settings.target()?;
        Ok(Self { stage: Stage::new(settings, &target)?, target, settings: settings.clone() })
    }

    /// The pipeline as it runs, or [`CODEGEN`].
    pub fn passes(&self) -> &str {
        self.stage.text()
    }

    /// What it was made with.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Gives the oracle other inputs from now on, so that like mutants do not share its blind spots.
    pub fn set_oracle_seed(&mut self, seed: u64) {
        self.settings.oracle.iter_mut().for_each(|oracle| oracle.seed = seed);
    }

    /// The target that fills in, or is forced.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Whether scalable vectors are fair input: the target has them, or no pass asks its cost model.
    pub fn takes_scalable_vectors(&self) -> bool {
        if let Some(codegen) = &self.settings.codegen {
            return codegen.has_scalable_vectors();
        }
        const TARGET_BLIND: [&str; 6] =
            ["function", "instcombine", "instsimplify", "early-cse", "reassociate", "sccp"];
        let mut passes = self
            .passes()
            .split([',', '(', ')'])
            .filter_map(|pass| pass.split('<').next())
            .filter(|name| !name.is_empty());
        irmut_ir::triple_has_scalable_vectors(self.target.triple())
            || passes.all(|name| TARGET_BLIND.contains(&name))
    }

    /// Whether LLVM promises to cope with a [loaded](Self::load) module. Whoever gave one a triple
    /// of its own is taken to know what that target has.
    pub fn takes(&self, module: &Module) -> bool {
        self.takes_scalable_vectors()
            || module.triple() != self.target.triple()
            || !module.to_text().contains("<vscale x")
    }

    /// The module as the passes get it. `input` must have been [vetted](irmut_ir::Reader::vet).
    pub fn load(&self, input: &[u8]) -> Result<Module, ReadError> {
        Module::parse_for(input, Some(&self.target))
    }

    /// Runs the passes on a [vetted](irmut_ir::Reader::vet) input, and names the pass at fault.
    pub fn run(&mut self, input: &[u8], probe: &mut dyn Probe) -> Result<Outcome, Unusable> {
        let report = match self.run_module(self.load(input)?, probe)? {
            Outcome::Clean => return Ok(Outcome::Clean),
            Outcome::InvalidIr { complaint, .. } => return self.blame_invalid(input, complaint),
            Outcome::Judged { report, .. } => report,
        };
        let function = match &report.verdict {
            Verdict::Miscompile(found) => Some(&found.function),
            Verdict::Suspicious(found) => Some(&found.difference.function),
            _ => None,
        };
        let culprit = match function.zip(self.settings.oracle.clone()) {
            Some((function, settings)) => {
                let source = Baseline::new(&self.load(input)?);
                self.blame_miscompile(input, &source, function, &report, settings)?
            }
            None => None,
        };
        Ok(Outcome::Judged { report, culprit })
    }

    /// Runs the passes on a valid module that already has its [target](Self::target). It names no
    /// pass, since that takes a second run.
    pub fn run_module(&mut self, mut module: Module, probe: &mut dyn Probe) -> Result<Outcome, Unusable> {
        let is_codegen = self.settings.codegen.is_some();
        let oracle = self.settings.oracle.as_ref().filter(|_| !is_codegen);
        let oracle = oracle.map(|settings| (Baseline::new(&module), module.fingerprint(), settings));
        let mut changed = false;
        probe.begin();
        let ran = self.stage.run(&mut module, |event, pass, _| {
            changed |= event == PassEvent::Changed;
            probe.pass(event, pass);
        });
        probe.end();
        ran?;
        // The back end has its own verifiers.
        if !is_codegen && let Err(complaint) = module.verify() {
            return Ok(Outcome::InvalidIr { pass: None, complaint });
        }
        // A pass's word that it changed nothing cannot be relied on.
        let is_wanted =
            |fingerprint| changed || self.settings.judges_unchanged || fingerprint != module.fingerprint();
        let Some((source, _, settings)) = oracle.filter(|(_, fingerprint, _)| is_wanted(*fingerprint)) else {
            return Ok(Outcome::Clean);
        };
        probe.judging();
        Ok(Outcome::Judged { report: source.check(&module, settings), culprit: None })
    }
}
