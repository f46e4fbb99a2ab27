//! What to run an input through.

use std::sync::Arc;

use irmut_ir::{BadTarget, Codegen, CodegenError, Module, OptionError, PipelineError, Target};
use irmut_mutation::{Repertoire, SettingsError, env_setting};

use crate::facts::fails_machine_verifier;
use crate::{Stage, Subject};

/// The pipeline when none is given.
pub const DEFAULT_PASSES: &str = "default<O2>";

/// What code generation is called where a pipeline or a pass would be named.
pub const CODEGEN: &str = "codegen";

/// This flag of `llc` is no option of LLVM's library, but a job that generates code may have it among its options.
pub(crate) const POSITION_INDEPENDENT: &str = "-relocation-model=pic";

/// Why a job cannot be run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each only wraps another error")]
pub enum SetupError {
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    #[error(transparent)]
    Codegen(#[from] CodegenError),
    #[error(transparent)]
    Target(#[from] BadTarget),
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error("LLVM cannot make the machine for {job}: {cause}")]
    Machine { job: String, cause: String },
    #[error("LLVM {llvm} was built without a target for {triple}")]
    NoTarget { llvm: String, triple: String },
    #[error(
        "what a file asks for is only run in confinement, and {0}; --passes or --codegen can take its place"
    )]
    Unconfined(std::io::Error),
    #[error("{0}")]
    Lost(String),
    #[error("irmut's helper failed: {0}")]
    Helper(#[from] std::io::Error),
}

/// The part of LLVM that a job runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    /// A pipeline, as in `opt -passes=`.
    Passes(String),
    /// A back end. With the oracle on, its code is run too.
    Codegen {
        /// From 0 to 3, as in `llc -O`.
        level: u8,
        /// Whether GlobalISel selects what it can, before SelectionDAG.
        global_isel: bool,
    },
}

/// The one description of what to run, whether it comes from a command line, the environment, a file or code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Job {
    /// The LLVM under test.
    pub subject: Subject,
    /// The passes or the back end.
    pub work: Work,
    /// The processor, as in `-mcpu`; empty for the triple's default.
    pub cpu: String,
    /// The processor's features, as in `-mattr`.
    pub features: String,
    /// LLVM's own options, each as `-name` or `-name=value`.
    pub options: Vec<String>,
    /// Overrides each module's own triple and data layout.
    pub triple: Option<String>,
    /// For a pipeline, overrides the data layout of each module and of the triple; empty to leave that.
    pub layout: String,
    /// How hard the oracle looks; `None` turns it off.
    pub oracle: Option<irmut_oracle::Settings>,
    /// Whether every function gets a verdict, even if the passes changed nothing or another is miscompiled.
    pub judges_all: bool,
    /// Whether a file chose the work or an option, so that LLVM runs it only in a confined child.
    pub is_foreign: bool,
    /// What a reduction must keep its module to.
    pub within: Option<Arc<Repertoire>>,
}

impl Default for Job {
    fn default() -> Self {
        Self::on(&Subject::default())
    }
}

impl Job {
    /// The default pipeline of an LLVM, judged quickly.
    pub fn on(subject: &Subject) -> Self {
        Self {
            subject: subject.clone(),
            work: Work::Passes(DEFAULT_PASSES.to_owned()),
            cpu: String::new(),
            features: String::new(),
            options: Vec::new(),
            triple: None,
            layout: String::new(),
            oracle: Some(irmut_oracle::Settings::quick()),
            judges_all: false,
            is_foreign: false,
            within: None,
        }
    }

    /// The job of which a file has stored the [passes](Self::passes), the [back end](Self::codegen) and the [flags](Self::flags).
    pub fn stored(subject: &Subject, passes: &str, codegen: Option<Codegen>, flags: &[String]) -> Self {
        let job = Self { is_foreign: true, ..Self::on(subject) };
        codegen.map_or_else(|| job.with_passes(passes), |codegen| job.with_codegen(codegen)).with_flags(flags)
    }

    /// Reads `IRMUT_LLVM`, `IRMUT_PASSES`, `IRMUT_MTRIPLE` and `IRMUT_ORACLE`.
    pub fn from_env() -> Result<Self, SettingsError> {
        let work = Work::Passes(env_setting("IRMUT_PASSES")?.unwrap_or_else(|| DEFAULT_PASSES.to_owned()));
        let oracle = Self::oracle_is_wanted()?.then(irmut_oracle::Settings::quick);
        let subject = Subject::from_env().map_err(|error| SettingsError::Environment {
            variable: "IRMUT_LLVM",
            cause: error.to_string(),
        })?;
        Ok(Self { work, triple: env_setting("IRMUT_MTRIPLE")?, oracle, ..Self::on(&subject) })
    }

    /// False if `IRMUT_ORACLE` is 0.
    pub fn oracle_is_wanted() -> Result<bool, SettingsError> {
        match env_setting("IRMUT_ORACLE")?.as_deref() {
            None | Some("1") => Ok(true),
            Some("0") => Ok(false),
            Some(other) => Err(SettingsError::Environment {
                variable: "IRMUT_ORACLE",
                cause: format!("{other:?} is neither 0 nor 1"),
            }),
        }
    }

    /// The pipeline, or [`CODEGEN`].
    pub fn passes(&self) -> &str {
        if let Work::Passes(passes) = &self.work { passes } else { CODEGEN }
    }

    /// Whether the job runs a back end.
    pub fn generates_code(&self) -> bool {
        matches!(self.work, Work::Codegen { .. })
    }

    /// The back end with its processor, if the job runs one.
    pub fn codegen(&self) -> Option<Codegen> {
        self.generates_code().then(|| self.back_end())
    }

    /// The back end that the job runs, or the usual one for its processor, which its passes consult.
    pub fn back_end(&self) -> Codegen {
        let usual = Codegen { cpu: self.cpu.clone(), features: self.features.clone(), ..Codegen::default() };
        match self.work {
            Work::Passes(_) => usual,
            Work::Codegen { level, global_isel } => Codegen { level, global_isel, ..usual },
        }
    }

    /// The same job with what [`Self::passes`] is to give, so [`CODEGEN`] leaves a back end as it is.
    pub fn with_passes(&self, passes: &str) -> Self {
        let work = if passes == self.passes() { self.work.clone() } else { Work::Passes(passes.to_owned()) };
        Self { work, ..self.clone() }
    }

    /// The same job for this back end and its processor.
    pub fn with_codegen(&self, Codegen { level, cpu, features, global_isel }: Codegen) -> Self {
        Self {
            work: Work::Codegen { level, global_isel },
            cpu,
            features,
            layout: String::new(),
            ..self.clone()
        }
    }

    /// The same job with more options, which may be those of [`Self::flags`].
    pub fn with_flags(mut self, flags: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        for flag in flags {
            match flag.as_ref().split_once('=') {
                Some(("-mcpu", cpu)) => cpu.clone_into(&mut self.cpu),
                Some(("-data-layout", layout)) if !self.generates_code() => {
                    layout.clone_into(&mut self.layout)
                }
                Some(("-mattr", features)) => {
                    let all = self.features.split(',').chain(features.split(',')).filter(|it| !it.is_empty());
                    // LLVM's tools read a bare name as one that is switched on, and ignore its case.
                    let signed =
                        |name: &str| format!("{}{name}", if name.starts_with(['+', '-']) { "" } else { "+" });
                    self.features = Vec::from_iter(all.map(signed)).join(",").to_lowercase();
                }
                _ => self.options.push(flag.as_ref().to_owned()),
            }
        }
        self
    }

    /// The options, and for a pipeline the processor and the layout, as `opt` takes them and stored files have them.
    pub fn flags(&self) -> Vec<String> {
        let processor =
            [("-mcpu", &self.cpu), ("-mattr", &self.features), ("-data-layout", &self.layout)].into_iter();
        let processor = processor.filter(|(_, value)| !value.is_empty() && !self.generates_code());
        self.options.iter().cloned().chain(processor.map(|(flag, value)| format!("{flag}={value}"))).collect()
    }

    /// Takes the triple of a [vetted](irmut_ir::Reader::vet) input if the job needs it, since a
    /// processor, or a pass of one target's own, is only accepted together with its triple.
    pub fn fitted_to(mut self, input: &[u8]) -> Self {
        if self.triple.is_none() && Stage::new(&self).is_err() {
            let own = Module::parse(input).map(|module| module.triple());
            self.triple = own.ok().filter(|triple| Target::forced(triple).is_ok());
        }
        self
    }

    /// Whether a function that names a processor of its own would escape the one that is to be tested.
    pub fn names_a_processor(&self) -> bool {
        self.generates_code() || !self.cpu.is_empty() || !self.features.is_empty()
    }

    pub(crate) fn is_position_independent(&self) -> bool {
        self.generates_code() && self.options.iter().any(|option| option == POSITION_INDEPENDENT)
    }

    /// The options that LLVM's library has to know.
    pub(crate) fn library_options(&self) -> impl Iterator<Item = &String> {
        self.options.iter().filter(|option| !self.generates_code() || *option != POSITION_INDEPENDENT)
    }

    /// The same with the [implied](Self::implied_options) ones.
    pub(crate) fn llvm_options(&self) -> Vec<String> {
        self.library_options().cloned().chain(self.implied_options()).collect()
    }

    pub(crate) fn has_option(&self, name: &str) -> bool {
        self.options
            .iter()
            .any(|option| option.trim_start_matches('-').starts_with(name.trim_start_matches('-')))
    }

    /// The job without the machine verifier. That suits irmut's own IR, about which a complaint would be no
    /// finding, and would keep the user's code from running.
    pub fn unverified(mut self) -> Self {
        self.options.push("-verify-machineinstrs=false".to_owned());
        self
    }

    /// The options that irmut adds, unless the job has them with a value of its own.
    pub(crate) fn implied_options(&self) -> impl Iterator<Item = String> {
        let checks =
            self.subject.self_checks().filter(|check| !self.generates_code() && !self.has_option(check));
        checks.map(str::to_owned).chain(self.safeguard())
    }

    /// The option that must go with the others, lest LLVM do what looks like a bug and is none.
    fn safeguard(&self) -> Option<String> {
        let (is_needed, name) = match self.generates_code() {
            true => (self.triple.as_deref().is_some_and(fails_machine_verifier), "verify-machineinstrs"),
            // LLVM takes a forced vector width for leave to reorder floating-point operations.
            false => (self.has_option("force-vector-width"), "hints-allow-reordering"),
        };
        (is_needed && !self.has_option(name)).then(|| format!("-{name}=false"))
    }

    /// The target that fills in a module's triple, or overrides it.
    pub fn target(&self) -> Result<Target, BadTarget> {
        self.triple.as_deref().map_or_else(|| Ok(Target::host()), Target::forced)?.with_layout(&self.layout)
    }
}
