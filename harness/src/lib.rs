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
        ["aarch64", "arm64", "riscv"]
            .iter()
            .any(|architecture| self.target.triple().starts_with(architecture))
            || passes.all(|name| TARGET_BLIND.contains(&name))
    }

    /// The module as the passes get it. `input` must have been [vetted](irmut_ir::Reader::vet).
    pub fn load(&self, input: &[u8]) -> Result<Module, ReadError> {
        Module::parse_for(input, Some(&self.target))
    }

    /// Runs the passes on a [vetted](irmut_ir::Reader::vet) input.
    pub fn run(&mut self, input: &[u8], probe: &mut dyn Probe) -> Result<Outcome, Unusable> {
        let mut module = self.load(input)?;
        let oracle = self
            .settings
            .oracle
            .clone()
            .filter(|_| self.settings.codegen.is_none())
            .map(|settings| (Baseline::new(&module), module.fingerprint(), settings));
        let mut changed = false;
        probe.begin();
        let ran = self.stage.run(&mut module, |event, pass, _| {
            changed |= event == PassEvent::Changed;
            probe.pass(event, pass);
        });
        probe.end();
        ran?;
        if self.settings.codegen.is_some() {
            return Ok(Outcome::Clean);
        }
        if let Err(complaint) = module.verify() {
            return self.blame_invalid(input, complaint);
        }
        // A pass's word that it changed nothing cannot be relied on.
        let is_wanted =
            |fingerprint| changed || self.settings.judges_unchanged || fingerprint != module.fingerprint();
        let Some((source, _, settings)) = oracle.filter(|(_, fingerprint, _)| is_wanted(*fingerprint)) else {
            return Ok(Outcome::Clean);
        };
        probe.judging();
        let report = source.check(&module, &settings);
        let culprit = match &report.verdict {
            Verdict::Miscompile(found) => {
                self.blame_miscompile(input, &source, &found.function, &report, settings)?
            }
            Verdict::Suspicious(found) => {
                self.blame_miscompile(input, &source, &found.difference.function, &report, settings)?
            }
            _ => None,
        };
        Ok(Outcome::Judged { report, culprit })
    }
}
