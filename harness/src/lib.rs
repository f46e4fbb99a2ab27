//! One input in, one outcome out: read it, run the passes, verify the result. It knows no engine,
//! and a crash in LLVM is the caller's to survive.

#![forbid(unsafe_code)]

mod settings;

use irmut_ir::{Module, PassEvent, Pipeline, PipelineError, ReadError, Target};

pub use settings::{DEFAULT_PASSES, Settings, SetupError};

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
}

/// What became of an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Nothing is wrong.
    Clean,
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
}

impl Probe for () {}

/// A pipeline and a target, ready for many inputs.
pub struct Harness {
    pipeline: Pipeline,
    target: Target,
}

impl Harness {
    /// Checks the settings against the LLVM in use.
    pub fn new(settings: &Settings) -> Result<Self, SetupError> {
        let target = settings.target()?;
        Ok(Self { pipeline: Pipeline::new(&settings.passes, &target)?, target })
    }

    /// The pipeline as it runs.
    pub fn passes(&self) -> &str {
        self.pipeline.text()
    }

    /// The target that fills in, or is forced.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The module as the passes get it. `input` must have been [vetted](irmut_ir::Reader::vet).
    pub fn load(&self, input: &[u8]) -> Result<Module, ReadError> {
        Module::parse_for(input, Some(&self.target))
    }

    /// Runs the passes on a [vetted](irmut_ir::Reader::vet) input.
    pub fn run(&mut self, input: &[u8], probe: &mut dyn Probe) -> Result<Outcome, Unusable> {
        let mut module = self.load(input)?;
        probe.begin();
        let ran = self.pipeline.run(&mut module, |event, pass, _| probe.pass(event, pass));
        probe.end();
        ran?;
        match module.verify() {
            Ok(()) => Ok(Outcome::Clean),
            Err(complaint) => self.blame_invalid(input, complaint),
        }
    }

    /// Verifying after each pass is too slow for every input, so it waits for a second run.
    fn blame_invalid(&mut self, input: &[u8], complaint: String) -> Result<Outcome, Unusable> {
        let (mut module, mut first) = (self.load(input)?, None);
        self.pipeline.run(&mut module, |event, pass, module| {
            if event != PassEvent::Starting && first.is_none() {
                first = module.verify().err().map(|complaint| (Some(pass.to_owned()), complaint));
            }
        })?;
        let (pass, complaint) = first.unwrap_or((None, complaint));
        Ok(Outcome::InvalidIr { pass, complaint })
    }
}
