//! What `irmut check` has to say, as text and as JSON.

use std::collections::BTreeMap;

use irmut_findings::{Advice, Finding, FunctionVerdict, Kind, Novelty, Verdict};
use serde_json::{Value, json};

use crate::status::Status;

/// The result of one comparison.
pub struct Checked {
    pub text: String,
    pub json: Value,
    pub status: Status,
    verdict: &'static str,
    /// The lowest is the worst.
    rank: u8,
}

impl Checked {
    pub fn new(
        verdict: &Verdict,
        functions: &[FunctionVerdict],
        describe: &dyn Fn(&Finding) -> String,
        novelty: Option<(Novelty, String)>,
    ) -> Self {
        let mut json = fields(verdict);
        json["functions"] = functions.iter().map(function_fields).collect();
        novelty.iter().for_each(|(novelty, _)| json["baseline"] = novelty.name().into());
        let mut parts = vec![text(verdict, describe)];
        parts.extend(novelty.iter().map(|(_, sentence)| format!("  {sentence}")));
        let is_another_fault = |other: &&Verdict| matches!(other, Verdict::Found(_)) && *other != verdict;
        let others = functions.iter().map(|function| &function.verdict).filter(is_another_fault);
        parts.extend(others.map(|other| format!("\n{}", text(other, describe))));
        parts.extend((matches!(verdict, Verdict::Found(_)) && functions.len() > 1).then(String::new));
        parts.extend(functions.iter().map(summary));
        let (status, rank) = match verdict {
            Verdict::Found(_) if matches!(novelty, Some((Novelty::Old, _))) => (Status::Done, 3),
            Verdict::Found(finding) => (Status::Finding, u8::from(finding.kind != Kind::Miscompile)),
            Verdict::Ok(_) => (Status::Done, 4),
            _ => (Status::Undecided, 2),
        };
        Self { text: parts.join("\n") + "\n", json, status, verdict: verdict.name(), rank }
    }

    pub fn advise(&mut self, advice: &[Advice]) {
        self.json["advice"] = json!(advice);
        self.text.extend(advice.iter().map(|advice| format!("advice: {advice}\n")));
    }
}

/// The results for a folder, or for a file with several runs.
#[derive(Default)]
pub struct Tally {
    pub files: usize,
    pub passed_over: usize,
    pub unusable: usize,
    pub runs: Vec<Checked>,
}

impl Tally {
    fn worst(&self) -> Option<&Checked> {
        self.runs.iter().min_by_key(|run| run.rank)
    }

    pub fn status(&self) -> Status {
        match self.worst().map(|run| run.status) {
            Some(Status::Finding) => Status::Finding,
            Some(status) if self.unusable == 0 => status,
            _ => Status::BadInput,
        }
    }

    pub fn text(&self) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        self.runs.iter().for_each(|run| *counts.entry(run.verdict).or_default() += 1);
        let counts: String = counts.iter().map(|(verdict, count)| format!("{verdict}={count} ")).collect();
        let Self { files, passed_over, unusable, runs } = self;
        format!("files={files} runs={} {counts}passed-over={passed_over} unusable={unusable}\n", runs.len())
    }

    pub fn json(&self) -> Value {
        json!({
            "verdict": self.worst().map(|run| run.verdict), "files": self.files,
            "passed_over": self.passed_over, "unusable": self.unusable,
            "runs": self.runs.iter().map(|run| &run.json).collect::<Vec<_>>(),
        })
    }
}

fn text(verdict: &Verdict, describe: &dyn Fn(&Finding) -> String) -> String {
    let counts = |inputs: &irmut_findings::Inputs| {
        let undecided: String = inputs
            .undecided
            .iter()
            .map(|(reason, count)| format!(", {count} undecided ({reason})"))
            .collect();
        format!(
            "inputs: {} compared, {} undefined in the source{undecided}",
            inputs.compared, inputs.undefined
        )
    };
    match verdict {
        Verdict::Found(finding) => describe(finding).trim_end().to_owned(),
        Verdict::Inconclusive { detail, inputs, .. } => {
            format!("inconclusive: {detail}\n  {}", counts(inputs))
        }
        Verdict::Ok(inputs) => format!("ok\n  {}", counts(inputs)),
        other => other.name().to_owned(),
    }
}

fn summary(FunctionVerdict { name, verdict, blocks, blocks_compared, .. }: &FunctionVerdict) -> String {
    let share = format!(
        "{blocks_compared} of {blocks} blocks compared ({}%)",
        100 * blocks_compared / blocks.max(&1)
    );
    match verdict {
        Verdict::Found(_) => format!("  @{name}: {}", verdict.name()),
        Verdict::Inconclusive { detail, .. } => format!("  @{name}: inconclusive, {share}; {detail}"),
        _ => format!("  @{name}: {}, {share}", verdict.name()),
    }
}

fn fields(verdict: &Verdict) -> Value {
    let mut fields = match verdict {
        Verdict::Found(finding) => json!({
            "severity": finding.severity(), "pass": finding.pass, "detail": finding.detail, "signature": finding.signature(),
            "witness": finding.witness, "evidence": finding.evidence, "backtrace": finding.backtrace,
        }),
        Verdict::Inconclusive { reason, detail, inputs } => {
            json!({ "reason": reason, "detail": detail, "inputs": inputs })
        }
        Verdict::Ok(inputs) => json!({ "inputs": inputs }),
        _ => json!({}),
    };
    fields["verdict"] = verdict.name().into();
    fields
}

fn function_fields(function: &FunctionVerdict) -> Value {
    let mut fields = fields(&function.verdict);
    fields["name"] = function.name.as_str().into();
    fields["blocks"] = function.blocks.into();
    fields["blocks_compared"] = function.blocks_compared.into();
    fields
}
