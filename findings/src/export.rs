//! The findings of some campaigns for another program: as JSON for a script, and as JUnit's XML for a CI system.

use std::fmt::{self, Write};
use std::path::PathBuf;

use serde_json::json;

use crate::html::{Gathered, ShownFinding, Text, page};
use crate::{Age, Novelty, Severity, Status, StoreError};

/// One object with the conclusion and the findings, in the order of their rank. A damaged file is left out, and named to `tell`.
pub fn json_report(
    campaign_dirs: &[PathBuf],
    least: Severity,
    tell: impl FnMut(String),
) -> Result<String, StoreError> {
    page(campaign_dirs, least, tell, |out, gathered| {
        let finding = |ShownFinding { record, folders, .. }: &ShownFinding| {
            json!({
                "id": record.id, "title": record.title, "kind": record.kind, "severity": record.severity(),
                "passes": record.passes, "target": record.target, "llvm": record.llvm, "hits": record.hits,
                "instructions": record.instructions, "first_seen": record.first_seen, "last_seen": record.last_seen,
                "age": record.age, "baseline": record.baseline, "is_gone": record.is_gone,
                "known": record.standing(), "thread": record.known.as_ref().and_then(|known| known.thread.as_ref()),
                "folders": Vec::from_iter(folders.iter().map(|folder| folder.to_string_lossy())),
            })
        };
        let (conclusion, findings) =
            (gathered.conclusion(), Vec::from_iter(gathered.findings.iter().map(finding)));
        let whole = json!({
            "conclusion": conclusion.to_string(), "status": conclusion.status() as u8, "llvm": gathered.stats.llvm,
            "runs": gathered.stats.execs, "findings": findings,
        });
        writeln!(out, "{whole:#}")
    })
}

/// A test case for each finding, and one for the campaign itself, which is in error if it tested less than was asked.
pub fn junit_report(
    campaign_dirs: &[PathBuf],
    least: Severity,
    tell: impl FnMut(String),
) -> Result<String, StoreError> {
    page(campaign_dirs, least, tell, write_junit)
}

/// XML cannot hold these characters, even by their numbers.
fn xml(text: &str) -> String {
    let is_unfit =
        |it: char| it.is_control() && !"\n\t".contains(it) || ['\u{fffe}', '\u{ffff}'].contains(&it);
    Text(&text.replace(is_unfit, "\u{fffd}")).to_string()
}

fn write_junit(out: &mut String, gathered: &Gathered) -> fmt::Result {
    let (conclusion, mut cases, mut failures, mut skipped) = (gathered.conclusion(), String::new(), 0, 0);
    for ShownFinding { record, before, folders, .. } in &gathered.findings {
        write!(
            cases,
            "<testcase classname=\"irmut.{}\" name=\"{}\">",
            xml(&record.cause.place),
            xml(&record.id)
        )?;
        let message = xml(&format!("{}: {}", record.labels(), record.title));
        if record.age == Age::SetAside || record.baseline == Some(Novelty::Old) && !record.is_gone {
            skipped += 1;
            write!(cases, "<skipped message=\"{message}\"/>")?;
        } else if !record.is_gone {
            failures += 1;
            let details = xml(&format!("{}\n\n{before}\n{}", record.finding.detail, folders[0].display()));
            write!(
                cases,
                "<failure type=\"{}\" message=\"{message}\">{details}</failure>",
                record.severity()
            )?;
        }
        writeln!(cases, "</testcase>")?;
    }
    let (errors, tests) = (u8::from(conclusion.status() == Status::Undecided), gathered.findings.len() + 1);
    let error = if errors > 0 {
        format!("<error message=\"{}\"/>", xml(&conclusion.to_string()))
    } else {
        String::new()
    };
    writeln!(
        out,
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n\
         <testsuite name=\"irmut\" tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n\
         <testcase classname=\"irmut\" name=\"campaign\">{error}</testcase>\n{cases}</testsuite>\n</testsuites>"
    )
}
