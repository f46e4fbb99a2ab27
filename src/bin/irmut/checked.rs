//! What `irmut check` has to say, as text and as JSON.

use std::collections::BTreeMap;

use irmut::oracle::FunctionReport;
use irmut_findings::{Advice, Novelty, Signature, StoredFinding};
use irmut_run::{Finding, Judgement, Kind, Outcome};
use serde_json::{Value, json};

use crate::status::Status;

/// The result of one comparison.
pub struct Checked {
    pub text: String,
    pub json: Value,
    pub status: Status,
    verdict: &'static str,
    /// Its place among the results of a folder, where the lowest is the worst.
    rank: u8,
}

impl Checked {
    pub fn new(
        outcome: &Outcome,
        describe: &dyn Fn(&Finding) -> String,
        novelty: Option<(Novelty, String)>,
    ) -> Self {
        let (mut json, functions, worst) = (fields(outcome), outcome.functions(), outcome.finding());
        json["functions"] = functions.iter().map(function_fields).collect();
        novelty.iter().for_each(|(novelty, _)| json["baseline"] = novelty.name().into());
        let describe = |finding: &Finding| describe(finding).trim_end().to_owned();
        let mut parts = vec![worst.as_ref().map_or_else(|| text(outcome), describe)];
        parts.extend(novelty.iter().map(|(_, sentence)| format!("  {sentence}")));
        let others =
            functions.iter().filter_map(Judgement::finding).filter(|other| Some(other) != worst.as_ref());
        parts.extend(others.map(|other| format!("\n{}", describe(&other))));
        parts.extend((worst.is_some() && functions.len() > 1).then(String::new));
        parts.extend(functions.iter().map(summary));
        let (status, rank) = match worst {
            Some(_) if matches!(novelty, Some((Novelty::Old, _))) => (Status::Done, 3),
            Some(finding) => (Status::Finding, u8::from(finding.kind() != Kind::Miscompile)),
            None if outcome.is_ok() => (Status::Done, 4),
            None => (Status::Undecided, 2),
        };
        Self { text: parts.join("\n") + "\n", json, status, verdict: outcome.name(), rank }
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

/// The undecided inputs, by their reason's short name.
fn undecided(inputs: &irmut::oracle::Tally) -> BTreeMap<&str, u64> {
    let mut counts = BTreeMap::new();
    inputs.undecided.iter().for_each(|(reason, count)| *counts.entry(reason.name()).or_default() += count);
    counts
}

/// What there is to say of an outcome with no finding.
fn text(outcome: &Outcome) -> String {
    let Some(inputs) = outcome.report().map(|report| report.inputs) else { return outcome.name().to_owned() };
    let doubt = outcome.doubt().map(|reason| format!(": {reason}")).unwrap_or_default();
    let undecided: String =
        undecided(&inputs).iter().map(|(reason, count)| format!(", {count} undecided ({reason})")).collect();
    let (name, compared, undefined) = (outcome.name(), inputs.compared, inputs.undefined);
    format!("{name}{doubt}\n  inputs: {compared} compared, {undefined} undefined in the source{undecided}")
}

fn summary(function: &Judgement) -> String {
    let (alone, FunctionReport { name, blocks, blocks_compared, .. }) =
        (Outcome::Judged(vec![function.clone()]), &function.report);
    // Machine code has no blocks to count.
    let percent = (100 * blocks_compared).checked_div(*blocks).filter(|_| function.finding().is_none());
    let share =
        percent.map(|percent| format!(", {blocks_compared} of {blocks} blocks compared ({percent}%)"));
    let doubt = alone.doubt().map(|reason| format!("; {reason}"));
    format!("  @{name}: {}{}{}", alone.name(), share.unwrap_or_default(), doubt.unwrap_or_default())
}

fn fields(outcome: &Outcome) -> Value {
    let mut fields = json!({});
    if let Some(finding) = outcome.finding() {
        let StoredFinding { pass, detail, witness, evidence, backtrace, .. } = (&finding).into();
        fields = json!({
            "severity": finding.severity(), "pass": pass, "detail": detail, "signature": Signature::of(&finding),
            "witness": witness, "evidence": evidence, "backtrace": backtrace,
        });
    } else if let Some(inputs) = outcome.report().map(|report| report.inputs) {
        outcome
            .doubt()
            .inspect(|reason| fields = json!({ "reason": reason.name(), "detail": reason.to_string() }));
        fields["inputs"] = json!({ "compared": inputs.compared, "undefined": inputs.undefined, "undecided": undecided(&inputs) });
    }
    fields["verdict"] = outcome.name().into();
    fields
}

fn function_fields(function: &Judgement) -> Value {
    let mut fields = fields(&Outcome::Judged(vec![function.clone()]));
    fields["name"] = function.report.name.as_str().into();
    fields["blocks"] = function.report.blocks.into();
    fields["blocks_compared"] = function.report.blocks_compared.into();
    fields
}
