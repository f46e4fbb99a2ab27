//! What came of one run, in a form that can leave a child process.

use irmut_ir::Module;
use irmut_oracle::{FunctionReport, Reason, Report, Verdict};
use serde::{Deserialize, Serialize};

use crate::{Blame, Finding, Symptom};

/// The answer about one input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "there is one for each run, and none is kept in bulk")]
pub enum Outcome {
    /// The result is valid, and the oracle was not asked: it is off, or the passes changed nothing.
    Unjudged,
    /// The result is valid, and the oracle has looked at these functions, in order.
    Judged(Vec<Judgement>),
    /// No function could be looked at.
    Undecided(Reason),
    /// LLVM crashed, hung or left invalid IR.
    Failed(Finding),
}

/// The answer about one function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    /// The oracle's verdict, and how much it saw.
    pub report: FunctionReport,
    /// The first pass after which a second run showed the function's fault.
    pub blame: Option<Blame>,
}

impl Judgement {
    /// The outcome if this were the module's only function.
    pub fn alone(&self) -> Outcome {
        Outcome::Judged(vec![self.clone()])
    }

    /// The miscompile or suspicion, if the verdict is one.
    pub fn finding(&self) -> Option<Finding> {
        let symptom = match self.report.verdict.clone() {
            Verdict::Miscompile(witness) => Symptom::Miscompile(witness),
            Verdict::Suspicious(suspicion) => Symptom::Suspicious(suspicion),
            _ => return None,
        };
        Some(Finding { blame: self.blame.clone(), ..symptom.into() })
    }
}

impl FromIterator<FunctionReport> for Outcome {
    fn from_iter<I: IntoIterator<Item = FunctionReport>>(reports: I) -> Self {
        Self::Judged(reports.into_iter().map(|report| Judgement { report, blame: None }).collect())
    }
}

impl Outcome {
    /// The functions that have a verdict.
    pub fn functions(&self) -> &[Judgement] {
        if let Self::Judged(functions) = self { functions } else { &[] }
    }

    /// The oracle's worst verdict with the inputs of all functions, if the oracle was wanted.
    pub fn report(&self) -> Option<Report> {
        match self {
            Self::Judged(functions) => Some(functions.iter().map(|it| it.report.clone()).collect()),
            Self::Undecided(reason) => Some(reason.clone().into()),
            Self::Unjudged | Self::Failed(_) => None,
        }
    }

    /// The worst fault of LLVM's, if there is any.
    pub fn finding(&self) -> Option<Finding> {
        if let Self::Failed(finding) = self {
            return Some(finding.clone());
        }
        let worst = self.report()?.verdict;
        self.functions().iter().find(|function| function.report.verdict == worst)?.finding()
    }

    /// Whether the oracle has looked, and seen no difference in any function.
    pub fn is_ok(&self) -> bool {
        self.report().is_some_and(|report| report.verdict == Verdict::Ok)
    }

    /// Why the outcome is inconclusive, if it is.
    pub fn doubt(&self) -> Option<Reason> {
        if let Verdict::Inconclusive(reason) = self.report()?.verdict { Some(reason) } else { None }
    }

    /// The [doubt](Self::doubt) for a user, with the instruction at which a source is always undefined.
    pub fn doubt_in_words(&self) -> Option<String> {
        let reason = self.doubt()?;
        let place = self.report()?.inputs.undefined_at.filter(|_| reason == Reason::AlwaysUndefined);
        Some(place.map_or_else(|| reason.to_string(), |place| format!("{reason}: {place}")))
    }

    /// Names the instruction in each function that is always undefined. `source` is only asked if there is one.
    pub fn locate_undefined(&mut self, source: impl FnOnce() -> Option<Module>) {
        let Self::Judged(functions) = self else { return };
        let places =
            Vec::from_iter(functions.iter_mut().filter_map(|it| it.report.inputs.undefined_at.as_mut()));
        if let Some(source) = (!places.is_empty()).then(source).flatten() {
            places.into_iter().for_each(|place| place.locate_in(&source));
        }
    }

    /// The name in reports and JSON.
    pub fn name(&self) -> &'static str {
        match self.finding() {
            Some(finding) => finding.kind().name(),
            None if *self == Self::Unjudged => "unjudged",
            None if self.is_ok() => "ok",
            None => "inconclusive",
        }
    }

    /// Who is blamed for each fault, to be filled in or renamed.
    pub fn blames(&mut self) -> Vec<&mut Option<Blame>> {
        match self {
            Self::Failed(finding) => vec![&mut finding.blame],
            Self::Judged(functions) => {
                functions.iter_mut().filter(|it| it.finding().is_some()).map(|it| &mut it.blame).collect()
            }
            Self::Unjudged | Self::Undecided(_) => Vec::new(),
        }
    }
}
