//! Whether a second LLVM, the baseline, has a bug too.

use std::fmt;
use std::time::Duration;

use irmut_run::{Harness, Settings, Subject};
use serde::{Deserialize, Serialize};

use crate::reduce::thorough_oracle;
use crate::{Kind, RunError, Verdict, run_isolated};

/// What a baseline says of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Novelty {
    /// The baseline gets the same input right.
    New,
    /// It has the bug too.
    Old,
    /// It cannot run the input, fails on it in another way, or gives a result that the oracle cannot judge.
    Unknown,
}

fn is_of_meaning(kind: Kind) -> bool {
    matches!(kind, Kind::Miscompile | Kind::Suspicious)
}

impl Novelty {
    /// Runs on `baseline` a [vetted](irmut_ir::Reader::vet) input that showed a finding of this kind under `settings`.
    pub fn of(
        kind: Kind,
        settings: &Settings,
        input: &[u8],
        baseline: &Subject,
        timeout: Duration,
    ) -> Result<Self, RunError> {
        let mut settings = settings.clone();
        settings.subject = baseline.clone();
        settings.oracle = is_of_meaning(kind).then(|| settings.oracle.take().unwrap_or_default());
        let mut closer = settings.clone();
        closer.oracle = closer.oracle.map(thorough_oracle);
        // The inputs that found the bug come first, since a longer look starts from another seed and may miss it.
        match Self::by_one_run(kind, &settings, input, timeout)? {
            Self::New | Self::Unknown if closer != settings => {
                Self::by_one_run(kind, &closer, input, timeout)
            }
            novelty => Ok(novelty),
        }
    }

    fn by_one_run(
        kind: Kind,
        settings: &Settings,
        input: &[u8],
        timeout: Duration,
    ) -> Result<Self, RunError> {
        let Ok(mut harness) = Harness::new(settings) else { return Ok(Self::Unknown) };
        Ok(match run_isolated(&mut harness, input, timeout) {
            // One fault can end in a crash on one build, and in invalid IR on another.
            Ok(Verdict::Found(old)) if is_of_meaning(old.kind) == is_of_meaning(kind) => Self::Old,
            Ok(Verdict::Ok(_) | Verdict::Unjudged) => Self::New,
            Err(error @ (RunError::Io(_) | RunError::Interrupted(_))) => return Err(error),
            Ok(Verdict::Found(_) | Verdict::Inconclusive { .. }) | Err(_) => Self::Unknown,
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
