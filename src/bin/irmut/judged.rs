//! Running a task for a user to read, with a baseline's word on each finding.

use std::collections::HashSet;

use irmut::oracle::{Reason, Verdict};
use irmut_findings::{Novelty, Status, StoredFinding, examine};
use irmut_run::{Finding, Harness, Judgement, Outcome, RunError, Sandbox, Subject};

use crate::tasks::Task;

/// What came of one run.
pub struct Judged {
    pub outcome: Outcome,
    /// Each finding with its label, if there is a baseline. One that is not old comes first, and then the worst.
    pub findings: Vec<(Finding, Option<Novelty>)>,
}

impl From<Outcome> for Judged {
    fn from(outcome: Outcome) -> Self {
        let worst = outcome.finding();
        let others = outcome
            .functions()
            .iter()
            .filter_map(Judgement::finding)
            .filter(|other| Some(other) != worst.as_ref());
        let findings = worst.clone().into_iter().chain(others).map(|finding| (finding, None)).collect();
        Self { outcome, findings }
    }
}

impl Judged {
    pub fn new(
        harness: &mut Harness,
        input: &[u8],
        baseline: Option<&Subject>,
        sandbox: Sandbox,
        progress: impl FnMut(usize, usize) + 'static,
    ) -> Result<Self, RunError> {
        let mut judged = Self::from(examine(sandbox, harness, input, progress)?);
        if let Some(baseline) = baseline.filter(|_| !judged.findings.is_empty()) {
            let stored = Vec::from_iter(judged.findings.iter().map(|it| StoredFinding::from(&it.0)));
            let labels = Novelty::of_each(&stored, harness.job(), input, baseline, sandbox)?;
            judged.findings.iter_mut().zip(labels).for_each(|(finding, label)| finding.1 = Some(label));
            judged.findings.sort_by_key(|finding| finding.1 == Some(Novelty::Old));
        }
        Ok(judged)
    }

    /// Takes in a [second run](crate::second_run): its findings, and its verdicts on functions that had none.
    pub fn add(&mut self, second: Self) {
        match (&mut self.outcome, second.outcome) {
            (Outcome::Judged(functions), Outcome::Judged(mut more)) => {
                let reports = functions.iter().map(|function| &function.report);
                let seen = reports.flat_map(|it| it.callees_compared.iter().chain([&it.name]));
                let seen = HashSet::<&String>::from_iter(seen);
                // A function that is never defined on its own may only be unreachable.
                let is_idle = |verdict: &Verdict| {
                    matches!(
                        verdict,
                        Verdict::Inconclusive(Reason::AlwaysUndefined | Reason::NothingToCompare)
                    )
                };
                more.retain(|it| {
                    it.finding().is_some() || !seen.contains(&it.report.name) && !is_idle(&it.report.verdict)
                });
                let replaced = HashSet::<&String>::from_iter(more.iter().map(|it| &it.report.name));
                functions.retain(|it| it.finding().is_some() || !replaced.contains(&it.report.name));
                functions.extend(more);
            }
            (_, Outcome::Unjudged) => {}
            (outcome, other) => *outcome = other,
        }
        self.findings.extend(second.findings);
        self.findings.sort_by_key(|finding| finding.1 == Some(Novelty::Old));
    }

    /// The finding that the run is reported by.
    pub fn lead(&self) -> Option<&(Finding, Option<Novelty>)> {
        self.findings.first()
    }

    /// A task for each function, if an old crash has kept them all from being judged.
    pub fn hidden_tasks(&self, task: &Task, sandbox: Sandbox) -> Result<Vec<Task>, RunError> {
        let is_old_failure =
            matches!((&self.outcome, self.lead()), (Outcome::Failed(_), Some((_, Some(Novelty::Old)))));
        let pieces = if is_old_failure { sandbox.split(&task.input)? } else { Vec::new() };
        let alone = |(name, input)| Task {
            label: format!("{} (@{name} alone)", task.label),
            input,
            job: task.job.clone(),
            ..*task
        };
        Ok(if pieces.len() > 1 { pieces.into_iter().map(alone).collect() } else { Vec::new() })
    }

    /// The status if every function is to get a verdict.
    pub fn status(&self) -> Status {
        let found = self
            .findings
            .iter()
            .map(|it| if it.1 == Some(Novelty::Old) { Status::Done } else { Status::Finding });
        let sound = self.outcome.functions().iter().filter(|function| function.finding().is_none());
        Status::of(
            found.chain(sound.map(|it| if it.alone().is_ok() { Status::Done } else { Status::Undecided })),
        )
    }
}
