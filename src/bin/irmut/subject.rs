//! The flags that choose the LLVM under test, and the one to compare it with.

use std::ffi::OsString;
use std::path::PathBuf;

use irmut_run::{Subject, SubjectError};

use crate::status::Failure;

#[derive(clap::Args)]
#[command(next_help_heading = "Which LLVM")]
pub struct SubjectArguments {
    /// The LLVM to test: a libLLVM.so, an installation or build tree, a major version, or rustc
    /// [default: IRMUT_LLVM, else the built-in one]
    #[arg(long, value_name = "X")]
    llvm: Vec<OsString>,

    /// Load a pass plugin, as opt's -load-pass-plugin does
    #[arg(long, alias = "load-pass-plugin", value_name = "FILE")]
    plugin: Vec<PathBuf>,

    /// Give LLVM one of its own options, as in --llvm-option=-force-vector-width=4
    #[arg(long, value_name = "-NAME[=VALUE]", allow_hyphen_values = true)]
    pub llvm_option: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Which LLVM")]
pub struct BaselineArguments {
    /// Run each finding on this LLVM too, and label it new or old. Old ones do not set the exit status
    #[arg(long, value_name = "X")]
    baseline: Option<OsString>,

    /// A pass plugin for the baseline, which without --baseline is the LLVM under test
    #[arg(long, value_name = "FILE")]
    baseline_plugin: Vec<PathBuf>,
}

fn with_plugins(subject: Subject, files: &[PathBuf]) -> Result<Subject, SubjectError> {
    files.iter().try_fold(subject, |subject, file| subject.with_plugin(file))
}

impl SubjectArguments {
    /// At least one.
    pub fn subjects(&self) -> Result<Vec<Subject>, SubjectError> {
        let named = self.llvm.iter().map(Subject::named).chain(self.llvm.is_empty().then(Subject::from_env));
        named.map(|subject| with_plugins(subject?, &self.plugin)).collect()
    }

    pub fn subject(&self) -> Result<Subject, Failure> {
        if self.llvm.len() > 1 {
            let advice =
                "only replay takes several --llvm; to compare with a second LLVM here, use --baseline";
            return Err(Failure::bad_input(advice.to_owned()));
        }
        Ok(self.subjects()?.pop().unwrap_or_default())
    }
}

impl BaselineArguments {
    /// What to compare `subject` with, if anything.
    pub fn baseline(&self, subject: &Subject) -> Result<Option<Subject>, Failure> {
        let llvm = match &self.baseline {
            Some(name) => Subject::named(name)?,
            None if self.baseline_plugin.is_empty() => return Ok(None),
            None => subject.without_plugins(),
        };
        let baseline = with_plugins(llvm, &self.baseline_plugin)?;
        if baseline.is_same_build(subject) {
            return Err(Failure::bad_input(format!(
                "the baseline, {}, has the very same code as the LLVM under test, so every bug would be old; \
                 build one of them with the patch and one without",
                baseline.full_name()
            )));
        }
        Ok(Some(baseline))
    }
}
