//! What `irmut check` has to say, as text and as JSON.

use std::collections::BTreeMap;

use irmut::ir::{Module, demangled};
use irmut::oracle::FunctionReport;
use irmut_findings::{Advice, Novelty, Signature, StoredFinding};
use irmut_run::{Finding, Judgement, Kind, Outcome, Subject};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::internal::Internal;
use crate::judged::Judged;
use crate::status::Status;

/// A module with more functions is a program, of which a reader wants the worst.
const FUNCTIONS_LISTED: usize = 40;
const FINDINGS_SHOWN: usize = 3;

/// The result of one comparison.
#[derive(Serialize, Deserialize)]
pub struct Checked {
    pub text: String,
    pub json: Value,
    pub status: Status,
    verdict: String,
    /// Its place among the results of a folder, where the lowest is the worst.
    rank: u8,
}

impl Checked {
    pub fn new(judged: &Judged, describe: &dyn Fn(&Finding) -> String, baseline: Option<&Subject>) -> Self {
        let (Judged { outcome, findings }, functions) = (judged, judged.outcome.functions());
        let mut json = fields(outcome, judged.lead());
        let of_function = |function: &Judgement| {
            let finding = function.finding();
            function_fields(function, findings.iter().find(|it| Some(&it.0) == finding.as_ref()))
        };
        json["functions"] = functions.iter().map(of_function).collect();
        let describe = |(finding, novelty): &(Finding, Option<Novelty>)| {
            let label = novelty
                .zip(baseline)
                .map(|(novelty, it)| format!("\n  {}", novelty.explained(&finding.into(), it.full_name())));
            describe(finding).trim_end().to_owned() + &label.unwrap_or_default()
        };
        let mut parts = vec![if findings.is_empty() {
            text(outcome)
        } else {
            let more =
                findings.len().checked_sub(FINDINGS_SHOWN + 1).filter(|_| functions.len() > FUNCTIONS_LISTED);
            let shown =
                findings.iter().take(if more.is_some() { FINDINGS_SHOWN } else { usize::MAX }).map(describe);
            let more = more
                .map(|more| format!("{} more functions have a finding, which --function shows.", more + 1));
            Vec::from_iter(shown.chain(more)).join("\n\n")
        }];
        parts.extend((!findings.is_empty() && functions.len() > 1).then(String::new));
        parts.extend(summaries(functions));
        let (status, kind) = (judged.status(), judged.lead().map(|lead| lead.0.kind()));
        let rank = match (status, kind) {
            (Status::Finding, kind) => u8::from(kind != Some(Kind::Miscompile)),
            (Status::Done, Some(_)) => 3,
            (Status::Done, None) => 4,
            _ => 2,
        };
        let verdict = kind.map_or(outcome.name(), Kind::name).to_owned();
        Self { text: parts.join("\n") + "\n", json, status, verdict, rank }
    }

    /// Says how the [internal functions](crate::internal) were judged.
    pub fn account_for_internal_functions(&mut self, module: &Module, outcome: &Outcome) {
        let internal = Internal::new(module, outcome);
        let missed = &internal.not_compared;
        let names = Vec::from_iter(missed.iter().take(FINDINGS_SHOWN).map(|name| label(name))).join(", ");
        let more = if missed.len() > FINDINGS_SHOWN { " and others" } else { "" };
        let counts = [
            (&internal.compared, "compared as their callers ran them".to_owned()),
            (&internal.judged_alone, "judged on their own".to_owned()),
            (missed, format!("not compared: {names}{more}")),
        ];
        let counts = counts.iter().filter(|(list, _)| !list.is_empty());
        let counts = Vec::from_iter(counts.map(|(list, how)| format!("{} {how}", list.len())));
        if !counts.is_empty() && !outcome.functions().is_empty() && outcome.finding().is_none() {
            self.text += &format!("  internal functions: {}\n", counts.join(", "));
            self.json["internal_functions"] = json!(internal);
        }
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
    /// What `RUN` lines ask for and irmut has not done.
    pub omissions: usize,
    pub runs: Vec<Checked>,
}

impl Tally {
    fn worst(&self) -> Option<&Checked> {
        self.runs.iter().min_by_key(|run| run.rank)
    }

    pub fn status(&self) -> Status {
        let shortfalls = [(self.unusable, Status::BadInput), (self.omissions, Status::Undecided)];
        let shortfalls = shortfalls.into_iter().filter_map(|(count, status)| (count > 0).then_some(status));
        Status::of(self.runs.iter().map(|run| run.status).chain(shortfalls))
    }

    pub fn text(&self) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        self.runs.iter().for_each(|run| *counts.entry(&run.verdict).or_default() += 1);
        let counts: String = counts.iter().map(|(verdict, count)| format!("{verdict}={count} ")).collect();
        let Self { files, passed_over, unusable, runs, .. } = self;
        format!("files={files} runs={} {counts}passed-over={passed_over} unusable={unusable}\n", runs.len())
    }

    pub fn json(&self) -> Value {
        json!({
            "verdict": self.worst().map(|run| &run.verdict), "files": self.files,
            "passed_over": self.passed_over, "unusable": self.unusable, "omissions": self.omissions,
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
    let doubt = outcome.doubt_in_words().map(|reason| format!(": {reason}")).unwrap_or_default();
    let undecided: String =
        undecided(&inputs).iter().map(|(reason, count)| format!(", {count} undecided ({reason})")).collect();
    let (name, compared, undefined) = (outcome.name(), inputs.compared, inputs.undefined);
    format!("{name}{doubt}\n  inputs: {compared} compared, {undefined} undefined in the source{undecided}")
}

/// A function's symbol, or its name in the source if that is another.
fn label(name: &str) -> String {
    Some(demangled(name)).filter(|plain| plain != name).unwrap_or_else(|| format!("@{name}"))
}

/// A line for each function. Of many, only the worst few get one, and the rest are counted.
fn summaries(functions: &[Judgement]) -> Vec<String> {
    if functions.len() <= FUNCTIONS_LISTED {
        return functions.iter().map(summary).collect();
    }
    let (mut worst, mut counts) = (Vec::from_iter(functions), BTreeMap::<_, usize>::new());
    functions.iter().for_each(|function| *counts.entry(function.alone().name()).or_default() += 1);
    worst.retain(|function| !function.alone().is_ok());
    worst.sort_by_key(|function| function.finding().is_none());
    let counts =
        Vec::from_iter(counts.iter().map(|(verdict, count)| format!("{count} {verdict}"))).join(", ");
    let total = format!("  of {} functions: {counts}; --json lists them all", functions.len());
    worst.into_iter().take(FUNCTIONS_LISTED / 4).map(summary).chain([total]).collect()
}

fn summary(function: &Judgement) -> String {
    let (alone, FunctionReport { name, blocks, blocks_compared, .. }) = (function.alone(), &function.report);
    // Machine code has no blocks to count.
    let percent = (100 * blocks_compared).checked_div(*blocks).filter(|_| function.finding().is_none());
    let share =
        percent.map(|percent| format!(", {blocks_compared} of {blocks} blocks compared ({percent}%)"));
    let doubt = alone.doubt_in_words().map(|reason| format!("; {reason}"));
    format!("  {}: {}{}{}", label(name), alone.name(), share.unwrap_or_default(), doubt.unwrap_or_default())
}

/// `lead` is the finding that the outcome is reported by.
fn fields(outcome: &Outcome, lead: Option<&(Finding, Option<Novelty>)>) -> Value {
    let mut fields = json!({});
    if let Some((finding, novelty)) = lead {
        let StoredFinding { pass, detail, witness, evidence, backtrace, .. } = finding.into();
        fields = json!({
            "severity": finding.severity(), "pass": pass, "detail": detail, "signature": Signature::of(finding),
            "witness": witness, "evidence": evidence, "backtrace": backtrace,
        });
        novelty.inspect(|novelty| fields["baseline"] = novelty.name().into());
    } else if let Some(inputs) = outcome.report().map(|report| report.inputs) {
        outcome.doubt().inspect(|reason| {
            fields = json!({ "reason": reason.name(), "detail": outcome.doubt_in_words() })
        });
        fields["inputs"] = json!({ "compared": inputs.compared, "undefined": inputs.undefined, "undecided": undecided(&inputs) });
    }
    fields["verdict"] = lead.map_or(outcome.name(), |lead| lead.0.kind().name()).into();
    fields
}

fn function_fields(function: &Judgement, finding: Option<&(Finding, Option<Novelty>)>) -> Value {
    let mut fields = fields(&function.alone(), finding);
    fields["name"] = function.report.name.as_str().into();
    fields["blocks"] = function.report.blocks.into();
    fields["blocks_compared"] = function.report.blocks_compared.into();
    fields
}
