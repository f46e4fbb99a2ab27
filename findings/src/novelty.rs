//! Whether a second LLVM, the baseline, has a bug too.

use std::fmt;

use irmut_run::{Harness, Job, Kind, RunError, Sandbox, Subject};
use serde::{Deserialize, Serialize};

use crate::examine;
use crate::reduce::thorough;

/// What a baseline says of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Novelty {
    /// The baseline gets the same input right.
    New,
    /// It has the bug too.
    Old,
    /// It cannot run the input, fails on it in another way, or gives a result that the oracle cannot judge.
    Unknown,
}

impl Novelty {
    /// Runs on `baseline` a [vetted](irmut_ir::Reader::vet) input that showed a finding of this kind under `job`.
    pub fn of(
        kind: Kind,
        job: &Job,
        input: &[u8],
        baseline: &Subject,
        sandbox: Sandbox,
    ) -> Result<Self, RunError> {
        let oracle = kind.is_of_meaning().then(|| job.oracle.clone().unwrap_or_default());
        let job = Job { subject: baseline.clone(), oracle, ..job.clone() };
        let closer = thorough(&job);
        // The inputs that found the bug come first, since a longer look starts from another seed and may miss it.
        match Self::by_one_run(kind, &job, input, sandbox)? {
            Self::New | Self::Unknown if closer != job => Self::by_one_run(kind, &closer, input, sandbox),
            novelty => Ok(novelty),
        }
    }

    fn by_one_run(kind: Kind, job: &Job, input: &[u8], sandbox: Sandbox) -> Result<Self, RunError> {
        let Ok(mut harness) = Harness::new(job) else { return Ok(Self::Unknown) };
        let outcome = match examine(sandbox, &mut harness, input, |_, _| ()) {
            Err(RunError::Unusable(_) | RunError::Ours(_)) => return Ok(Self::Unknown),
            outcome => outcome?,
        };
        Ok(match outcome.finding() {
            // One fault can end in a crash on one build, and in invalid IR on another.
            Some(old) if old.kind().is_of_meaning() == kind.is_of_meaning() => Self::Old,
            None if outcome.doubt().is_none() => Self::New,
            _ => Self::Unknown,
        })
    }

    /// The name in reports and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Old => "old",
            Self::Unknown => "unknown",
        }
    }

    /// One sentence, given the baseline's version.
    pub fn explained(self, baseline: impl fmt::Display) -> String {
        match self {
            Self::New => format!("It is new: {baseline} gets this input right."),
            Self::Old => format!("It is old: {baseline} has it too."),
            Self::Unknown => format!(
                "Whether it is new is unknown: {baseline} gave no verdict on this input, or another one."
            ),
        }
    }
}
