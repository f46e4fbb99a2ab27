//! Whether a second LLVM, the baseline, has a bug too.

use std::fmt;

use irmut_run::last_words::is_of_assertion;
use irmut_run::{Harness, Job, Judgement, Outcome, RunError, Sandbox, Subject};
use serde::{Deserialize, Serialize};

use crate::reduce::thorough;
use crate::{StoredFinding, examine};

/// What a baseline says of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Novelty {
    /// The baseline gets the same input right.
    New,
    /// It has the bug too.
    Old,
    /// It cannot run the input, fails on it in another way, lacks the assertions to tell, or gives a result that the oracle cannot judge.
    Unknown,
}

impl Novelty {
    /// Runs on `baseline` a [vetted](irmut_ir::Reader::vet) input that showed this finding under `job`.
    pub fn of(
        finding: &StoredFinding,
        job: &Job,
        input: &[u8],
        baseline: &Subject,
        sandbox: Sandbox,
    ) -> Result<Self, RunError> {
        Ok(Self::of_each(std::slice::from_ref(finding), job, input, baseline, sandbox)?[0])
    }

    /// As [`Self::of`] for the findings of one run, each in its own function.
    pub fn of_each(
        findings: &[StoredFinding],
        job: &Job,
        input: &[u8],
        baseline: &Subject,
        sandbox: Sandbox,
    ) -> Result<Vec<Self>, RunError> {
        let is_of_meaning = findings.iter().any(|finding| finding.witness.is_some());
        let oracle = is_of_meaning.then(|| job.oracle.clone().unwrap_or_default());
        let there = Job { subject: baseline.clone(), oracle, judges_all: is_of_meaning, ..job.clone() };
        let labels = |there: &Job| -> Result<Vec<Self>, RunError> {
            let outcome = Harness::new(there)
                .map_err(RunError::from)
                .and_then(|mut harness| examine(sandbox, &mut harness, input, |_, _| ()));
            let label = |finding| match &outcome {
                Ok(outcome) => Self::by_outcome(finding, outcome, &job.subject, baseline),
                Err(_) => Self::Unknown,
            };
            match outcome {
                Ok(_) | Err(RunError::Unusable(_) | RunError::Ours(_)) => {
                    Ok(findings.iter().map(label).collect())
                }
                Err(error) => Err(error),
            }
        };
        // The inputs that found the bug come first, since a longer look starts from another seed and may miss it.
        let (first, closer) = (labels(&there)?, thorough(&there));
        if closer == there || first.iter().all(|&label| label == Self::Old) {
            return Ok(first);
        }
        Ok(first
            .into_iter()
            .zip(labels(&closer)?)
            .map(|(first, then)| if first == Self::Old { first } else { then })
            .collect())
    }

    fn by_outcome(finding: &StoredFinding, outcome: &Outcome, subject: &Subject, baseline: &Subject) -> Self {
        let function = finding.witness.as_ref().map(|witness| &witness.function);
        let own = outcome.functions().iter().find(|judged| Some(&judged.report.name) == function);
        let outcome = own.map_or(outcome.clone(), Judgement::alone);
        match outcome.finding() {
            // One fault can end in a crash on one build, and in invalid IR on another.
            Some(old) if old.witness().map(|witness| &witness.function) == function => Self::Old,
            None if is_of_assertion(&finding.detail)
                && !baseline.could_fail_assertion(subject, &finding.backtrace) =>
            {
                Self::Unknown
            }
            None if outcome.doubt().is_none() => Self::New,
            _ => Self::Unknown,
        }
    }

    /// The name in reports and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Old => "old",
            Self::Unknown => "unknown",
        }
    }

    /// One sentence on a finding, given the baseline's [full name](Subject::full_name).
    pub fn explained(self, finding: &StoredFinding, baseline: impl fmt::Display) -> String {
        match self {
            Self::New => format!("It is new: {baseline} gets this input right."),
            Self::Old => format!("It is old: {baseline} has it too."),
            Self::Unknown if is_of_assertion(&finding.detail) => format!(
                "Whether it is new is unknown: {baseline} cannot run this input, or lacks the assertions to show it."
            ),
            Self::Unknown => format!(
                "Whether it is new is unknown: {baseline} gave no verdict on this input, or another one."
            ),
        }
    }
}
