//! The flags that choose the LLVM under test.

use std::path::PathBuf;

use irmut_harness::{Subject, SubjectError};

#[derive(clap::Args)]
pub struct SubjectArguments {
    /// Load a pass plugin, as opt's -load-pass-plugin does
    #[arg(long, alias = "load-pass-plugin", value_name = "FILE")]
    plugin: Vec<PathBuf>,

    /// Give LLVM one of its own options, as in --llvm-option=-force-vector-width=4
    #[arg(long, value_name = "-NAME[=VALUE]", allow_hyphen_values = true)]
    pub llvm_option: Vec<String>,
}

impl SubjectArguments {
    pub fn subject(&self) -> Result<Subject, SubjectError> {
        self.plugin.iter().try_fold(Subject::default(), |subject, file| subject.with_plugin(file))
    }
}
