//! What became of one input, in a form that can leave a child process.

use std::collections::BTreeMap;

use irmut_oracle::{Report, Tally};
use irmut_run::{Culprit, Outcome};
use serde::{Deserialize, Serialize};

use crate::{Finding, Kind};

/// The answer about one input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Verdict {
    /// The result is valid, and the oracle was not asked.
    Unjudged,
    /// The oracle saw no difference.
    Ok(Inputs),
    /// The oracle could not tell.
    Inconclusive {
        /// The reason's [short name](irmut_oracle::Reason::name).
        reason: String,
        /// The reason in words.
        detail: String,
        /// What became of the oracle's inputs.
        inputs: Inputs,
    },
    /// A fault of LLVM's.
    Found(Finding),
}

/// The oracle's [`Tally`], with reasons by their short names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "as in `Tally`")]
pub struct Inputs {
    pub compared: u64,
    pub undefined: u64,
    pub undecided: BTreeMap<String, u64>,
}

impl Verdict {
    /// Whether it is inconclusive because the oracle itself failed.
    pub fn is_our_fault(&self) -> bool {
        matches!(self, Self::Inconclusive { reason, .. } if reason == irmut_oracle::Reason::Failed.name())
    }

    /// The name in reports and JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Unjudged => "unjudged",
            Self::Ok(_) => "ok",
            Self::Inconclusive { .. } => "inconclusive",
            Self::Found(finding) => finding.kind.name(),
        }
    }

    /// The finding, if there is one.
    pub fn into_finding(self) -> Option<Finding> {
        if let Self::Found(finding) = self { Some(finding) } else { None }
    }

    pub(crate) fn inconclusive(reason: &str, detail: &str) -> Self {
        Self::Inconclusive { reason: reason.to_owned(), detail: detail.to_owned(), inputs: Inputs::default() }
    }

    fn judged(Report { verdict, inputs, .. }: Report, culprit: Option<Culprit>) -> Self {
        let (pass, change) = culprit.map(|culprit| (culprit.pass, (culprit.before, culprit.after))).unzip();
        match verdict {
            irmut_oracle::Verdict::Miscompile(witness) => {
                let finding = Finding::new(Kind::Miscompile, pass, witness.to_string());
                Self::Found(Finding { witness: Some(witness), change, ..finding })
            }
            irmut_oracle::Verdict::Suspicious(suspicion) => {
                let finding = Finding::new(Kind::Suspicious, pass, suspicion.to_string());
                let (witness, evidence) =
                    (Some(suspicion.difference.into()), Some(suspicion.evidence.into()));
                Self::Found(Finding { witness, evidence, change, ..finding })
            }
            irmut_oracle::Verdict::Inconclusive(reason) => Self::Inconclusive {
                reason: reason.name().to_owned(),
                detail: reason.to_string(),
                inputs: inputs.into(),
            },
            irmut_oracle::Verdict::Ok => Self::Ok(inputs.into()),
            // The oracle's list may grow, and nothing new may pass for `ok`.
            other => Self::inconclusive("failed", &format!("irmut does not know the verdict {other:?}")),
        }
    }
}

impl From<Tally> for Inputs {
    fn from(tally: Tally) -> Self {
        let mut undecided = BTreeMap::new();
        for (reason, count) in tally.undecided {
            *undecided.entry(reason.name().to_owned()).or_default() += count;
        }
        Self { compared: tally.compared, undefined: tally.undefined, undecided }
    }
}

impl From<Report> for Verdict {
    fn from(report: Report) -> Self {
        Self::judged(report, None)
    }
}

impl From<Outcome> for Verdict {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Clean => Self::Unjudged,
            Outcome::Judged { report, culprit } => Self::judged(report, culprit),
            Outcome::InvalidIr { pass, complaint } => {
                Self::Found(Finding::new(Kind::InvalidIr, pass, complaint))
            }
        }
    }
}
