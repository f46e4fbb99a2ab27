//! What to run an input through.

use irmut_ir::{Codegen, CodegenError, OptionError, PipelineError, Target, UnknownTriple};
use irmut_mutation::{SettingsError, env_setting};

use crate::{Subject, ToolFlags};

/// The pipeline when none is given.
pub const DEFAULT_PASSES: &str = "default<O2>";

/// Why settings cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each only wraps another error")]
pub enum SetupError {
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
    #[error(transparent)]
    Codegen(#[from] CodegenError),
    #[error(transparent)]
    Triple(#[from] UnknownTriple),
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Option(#[from] OptionError),
    #[error("LLVM {llvm} was built without a target for {triple}")]
    NoTarget { llvm: String, triple: String },
    #[error("irmut's helper failed: {0}")]
    Helper(#[from] std::io::Error),
}

// Programs may hold a `SetupError` across `catch_unwind`, and its `io::Error` is never changed.
impl std::panic::UnwindSafe for SetupError {}
impl std::panic::RefUnwindSafe for SetupError {}

/// The one description of what to run, whether it comes from a command line, the environment, a file or code.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The LLVM under test.
    pub subject: Subject,
    /// As in `opt -passes=`.
    pub passes: String,
    /// Generates code instead of running `passes`. With the oracle on, the code is run too.
    pub codegen: Option<Codegen>,
    /// LLVM's own options, each as `-name` or `-name=value`. For passes, `-mcpu=` and `-mattr=` are among them, as for `opt`.
    pub options: Vec<String>,
    /// Overrides each module's own triple and data layout.
    pub triple: Option<String>,
    /// How hard the oracle looks; `None` turns it off.
    pub oracle: Option<irmut_oracle::Settings>,
    /// Whether the oracle is asked even when the passes changed nothing.
    pub judges_unchanged: bool,
}

fn names_processor(option: &str) -> bool {
    option.starts_with("-mcpu=") || option.starts_with("-mattr=")
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            subject: Subject::default(),
            passes: DEFAULT_PASSES.to_owned(),
            options: Vec::new(),
            codegen: None,
            triple: None,
            oracle: Some(irmut_oracle::Settings::quick()),
            judges_unchanged: false,
        }
    }
}

impl Settings {
    /// From `IRMUT_LLVM`, `IRMUT_PASSES`, `IRMUT_MTRIPLE` and `IRMUT_ORACLE`.
    pub fn from_env() -> Result<Self, SettingsError> {
        let passes = env_setting("IRMUT_PASSES")?.unwrap_or_else(|| DEFAULT_PASSES.to_owned());
        let oracle = Self::oracle_is_wanted()?.then(irmut_oracle::Settings::quick);
        let subject = Subject::from_env().map_err(|error| SettingsError::Environment {
            variable: "IRMUT_LLVM",
            cause: error.to_string(),
        })?;
        Ok(Self { subject, passes, triple: env_setting("IRMUT_MTRIPLE")?, oracle, ..Self::default() })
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

    /// The same with another pipeline.
    #[doc(hidden)]
    pub fn with_passes(&self, passes: &str) -> Self {
        Self { passes: passes.to_owned(), ..self.clone() }
    }

    /// The processor and features that the passes are to optimise for.
    #[doc(hidden)]
    pub fn processor(&self) -> Codegen {
        let mut processor = Codegen::default();
        let flags = self.options.iter().map(String::as_str).filter(|option| names_processor(option));
        ToolFlags::parse(flags).iter().for_each(|flags| flags.apply_to(&mut processor));
        processor
    }

    /// Whether a function that names a processor of its own would escape the one that is to be tested.
    #[doc(hidden)]
    pub fn names_a_processor(&self) -> bool {
        self.codegen.is_some() || self.options.iter().any(|option| names_processor(option))
    }

    /// The options without those of [`Self::processor`].
    pub(crate) fn llvm_options(&self) -> Vec<String> {
        self.options
            .iter()
            .filter(|option| !names_processor(option))
            .cloned()
            .chain(self.safeguard())
            .collect()
    }

    /// The option that must go with the others for the passes to keep the meaning. LLVM takes a forced
    /// vector width for leave to reorder floating-point operations.
    pub(crate) fn safeguard(&self) -> Option<String> {
        let has =
            |name: &str| self.options.iter().any(|option| option.trim_start_matches('-').starts_with(name));
        (has("force-vector-width") && !has("hints-allow-reordering"))
            .then(|| "-hints-allow-reordering=false".to_owned())
    }

    /// The target that these call for.
    pub fn target(&self) -> Result<Target, UnknownTriple> {
        self.triple.as_deref().map_or_else(|| Ok(Target::host()), Target::forced)
    }
}
