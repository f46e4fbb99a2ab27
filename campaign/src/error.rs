//! Why a campaign cannot start or go on.

use std::io;
use std::path::{Path, PathBuf};

/// Why a campaign cannot start or go on. What the campaign had stored stays whole.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CampaignError {
    #[error(transparent)]
    Pipeline(#[from] irmut_run::SetupError),
    #[error(transparent)]
    Strategies(#[from] irmut_mutation::SettingsError),
    #[error(transparent)]
    Store(#[from] irmut_findings::StoreError),
    #[error("there is no pipeline to fuzz")]
    NoPipeline,
    #[error("the baseline cannot run what is to be fuzzed: {0}")]
    Baseline(irmut_run::SetupError),
    #[error("the pipelines of one campaign must all test the same LLVM")]
    SeveralSubjects,
    #[error("cannot {verb} {}: {cause}", path.display())]
    File { verb: &'static str, path: PathBuf, cause: io::Error },
    #[error("none of the seeds can be used")]
    NoSeeds,
    #[error("--within-seeds needs seeds, and none was given")]
    NothingToKeepWithin,
    #[error("the system refused a process or shared memory: {0}")]
    System(#[from] io::Error),
    /// One of the campaign's processes gave up, and this is what it said.
    #[error("{0}")]
    Stopped(String),
}

impl CampaignError {
    pub(crate) fn file(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { verb, path: path.to_owned(), cause }
    }

    /// A process that cannot start or go on under a limit on its memory has most likely met that.
    pub(crate) fn with_ulimit(self) -> Self {
        match (&self, irmut_process::memory_ulimit()) {
            (Self::System(_) | Self::Stopped(_), Some(limit)) if !self.to_string().contains(&limit) => {
                Self::Stopped(format!("{self}\n  `{limit}` is in force, which may be too little"))
            }
            _ => self,
        }
    }
}
