//! A pipeline or a back end of the subject, ready to run many modules.

use irmut_ir::{Code, CodegenError, Module, PassEvent, PipelineError, ReadError, Slot, Target};
use irmut_oracle::{Baseline, Reason};

use crate::built_in::BuiltIn;
use crate::execution::Compiled;
use crate::outside::OutsideEngine;
use crate::{Job, Probe, SetupError};

/// Why an input was not run.
#[derive(Debug, thiserror::Error)]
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
    /// The job cannot be put in force.
    #[error(transparent)]
    Setup(#[from] SetupError),
    /// It did not get to the subject, or its result did not get back. Inputs with one cause have one text.
    #[error("{0}")]
    NotCarried(String),
    /// It killed the subject, which the probe has [outlived](Probe::outlives_helper).
    #[error("LLVM died")]
    Fatal {
        /// The stacks that the helper printed.
        stacks: String,
        /// The rest of its standard error.
        last_words: String,
    },
    /// The process that runs the subject cannot be reached.
    #[error("irmut's helper failed: {0}")]
    Helper(#[from] std::io::Error),
}

/// What LLVM made of a module, before the oracle has looked at it.
pub enum Output {
    /// Nothing for the oracle: it is off, the passes changed nothing, or code was generated.
    Clean,
    /// What the module meant as the subject read it, and the valid result.
    Comparable(Box<Baseline>, Module),
    /// The result fails the verifier, with this complaint.
    Invalid(String),
    /// Machine code that can be run.
    Code(Box<Compiled>),
    /// The oracle is wanted, but cannot look at the result.
    Unjudgeable(Reason),
}

/// The result of a pipeline, valid or not.
pub struct Optimized {
    /// As the subject prints it.
    pub text: String,
    /// The same, if the built-in LLVM can hold it.
    pub module: Option<Module>,
}

/// A pass at its start or end, in a run that looks at the module between the passes.
pub(crate) struct PassStep<'a> {
    pub event: PassEvent,
    pub pass: &'a str,
    /// How many passes had started before it.
    pub position: usize,
    /// The module at that moment, or the verifier's complaint if it is too broken to be had.
    pub module: ModuleLender<'a>,
}

/// Shows a module to a closure, so that it is only made when it is wanted.
type ModuleLender<'a> = &'a dyn Fn(&mut dyn FnMut(Result<&Module, &str>));

/// A module to run.
pub enum Given<'a> {
    /// The passes work in place, on the uses in the order in which they were read.
    Own(Module),
    /// The passes work on a copy, which spares taking down a module that they then leave as it is.
    Lent(&'a Module),
}

impl From<Module> for Given<'_> {
    fn from(module: Module) -> Self {
        Self::Own(module)
    }
}

impl<'a> From<&'a Module> for Given<'a> {
    fn from(module: &'a Module) -> Self {
        Self::Lent(module)
    }
}

impl Given<'_> {
    pub(crate) fn module(&self) -> &Module {
        match self {
            Self::Own(module) => module,
            Self::Lent(module) => module,
        }
    }

    pub(crate) fn into_own(self) -> Result<Module, ReadError> {
        match self {
            Self::Own(module) => Ok(module),
            Self::Lent(module) => module.copy(),
        }
    }
}

/// One way to reach an LLVM.
pub(crate) trait Engine {
    /// The pipeline as it runs, or [`CODEGEN`](crate::CODEGEN).
    fn passes(&self) -> &str;
    fn run(&mut self, job: &Job, given: Given<'_>, probe: &mut dyn Probe) -> Result<Output, Unusable>;
    fn optimize(&mut self, job: &Job, module: Module) -> Result<Optimized, Unusable>;
    fn emit(
        &mut self,
        job: &Job,
        module: Module,
        form: Code,
        probe: &mut dyn Probe,
    ) -> Result<Vec<u8>, Unusable>;
    fn trace(
        &mut self,
        job: &Job,
        module: Module,
        visit: &mut dyn FnMut(PassStep<'_>),
    ) -> Result<(), Unusable>;
    /// Has each later run skip all optional passes after this many.
    fn limit_passes(&mut self, count: Option<u32>);
    /// False if this LLVM cannot stop instcombine.
    fn limit_visits(&mut self, visits: Option<u32>) -> bool;
}

/// The passes or the back end that a [`Job`] calls for.
///
/// Each method takes a valid module that already has its [target](Self::target). A crash in LLVM
/// ends the calling process.
pub struct Stage {
    pub(crate) job: Job,
    target: Target,
    pub(crate) engine: Box<dyn Engine>,
}

impl Stage {
    /// Checks the job against its subject.
    pub fn new(job: &Job) -> Result<Self, SetupError> {
        // A subject that is lost seems to refuse any job.
        Self::set_up(job)
            .map_err(|error| job.subject.ensure_intact().map_or_else(SetupError::Lost, |()| error))
    }

    fn set_up(job: &Job) -> Result<Self, SetupError> {
        let target = job.target()?;
        if job.is_foreign {
            irmut_process::confine::check().map_err(SetupError::Unconfined)?;
        }
        if !job.generates_code() && job.names_a_processor() {
            // Only a back end says whether it has a processor.
            Self::new(&Job { options: Vec::new(), ..job.with_codegen(job.back_end()) })?;
        }
        let engine: Box<dyn Engine> = match &job.subject.outside {
            Some(llvm) => Box::new(OutsideEngine::new(llvm, job, &target)?),
            None => Box::new(BuiltIn::new(job, &target)?),
        };
        Ok(Self { job: job.clone(), target, engine })
    }

    /// The pipeline as it runs, or [`CODEGEN`](crate::CODEGEN).
    pub fn passes(&self) -> &str {
        self.engine.passes()
    }

    /// The target that fills in, or is forced.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// A function with features of its own would ignore the job's, so `opt` and `llc` add those to its list.
    pub(crate) fn with_features(&self, module: Module) -> Module {
        let features = &self.job.features;
        for function in if features.is_empty() { Vec::new() } else { module.functions() } {
            let attributes = function.attributes(Slot::Function);
            if let Some(own) = attributes.get("target-features").and_then(|own| own.text()) {
                attributes.add_text("target-features", format!("{own},{features}").trim_start_matches(','));
            }
        }
        module
    }

    /// Runs a module, and verifies the result.
    pub fn run<'a>(
        &mut self,
        given: impl Into<Given<'a>>,
        probe: &mut dyn Probe,
    ) -> Result<Output, Unusable> {
        let given = given.into();
        match self.job.generates_code() {
            // The back end has its own verifiers.
            true => self.emit(given.into_own()?, Code::Assembly, probe).map(|_| Output::Clean),
            false if self.job.features.is_empty() => self.engine.run(&self.job, given, probe),
            false => self.engine.run(&self.job, self.with_features(given.into_own()?).into(), probe),
        }
    }

    /// What a pipeline makes of a module.
    pub fn optimize(&mut self, module: Module) -> Result<Optimized, Unusable> {
        self.engine.optimize(&self.job, self.with_features(module))
    }

    /// What a back end makes of a module.
    pub fn emit(&mut self, module: Module, form: Code, probe: &mut dyn Probe) -> Result<Vec<u8>, Unusable> {
        self.engine.emit(&self.job, self.with_features(module), form, probe)
    }

    /// Has instcombine stop after this many instructions from now on. False if the subject cannot
    /// stop it. The limit may hold for the whole process, so this is for a child.
    pub fn limit_visits(&mut self, visits: Option<u32>) -> bool {
        self.engine.limit_visits(visits)
    }
}
