//! The page's findings: a line for each, which opens to show it.

use std::collections::HashSet;
use std::fmt::{self, Write};
use std::path::Path;

use super::{ShownFinding, Text, count};
use crate::describe::backtrace_text;
use crate::patch::{self, RAN_LINES};
use crate::store::FINDINGS;
use crate::{Age, Novelty, Record, Severity, Standing, by_severity};

/// This many findings of a long list get a heading of their own.
const READ_FIRST: usize = 5;

/// `finding.json` may be edited, so only LLVM's own tracker gets a link.
const TRACKER: &str = "https://github.com/llvm/llvm-project/";

/// A heading, what it means, and whether its list starts open.
type Group = (&'static str, &'static str, bool);

fn group_of(record: &Record) -> Group {
    match record.severity() {
        _ if record.is_gone => ("Gone", "These no longer fire on the build that was tested last.", false),
        _ if record.is_old_in_patch() => ("Old, in the changed code", "The baseline has these too.", true),
        _ if record.baseline == Some(Novelty::Old) => ("Old", "The baseline has these too.", false),
        _ if record.age == Age::SetAside => {
            ("Set aside", "These are among the bugs that --known named.", false)
        }
        _ if record.age == Age::Earlier => {
            ("From earlier campaigns", "The folder had these before the last campaign.", false)
        }
        _ if record.standing() == Some(Standing::Reported) => {
            ("Reported upstream", "LLVM's tracker has a thread on each.", false)
        }
        _ if record.standing() == Some(Standing::Fixed) => {
            ("Fixed", "These are gone in a later release of LLVM.", false)
        }
        Severity::WrongValue => {
            ("Wrong values", "Another value or effect, on an input with no poison.", true)
        }
        Severity::Crash => ("Crashes", "Crashes, hangs, invalid IR and invalid machine code.", true),
        Severity::Poison => ("Poison", "Poison or undefined behaviour that the source does not have.", true),
        _ => ("Fine print", "Corners of the LangRef with little or no practical effect.", false),
    }
}

/// `all` are in the order of their rank, and `below` more were left out.
pub(super) fn write(out: &mut String, all: &[ShownFinding], below: usize, is_merged: bool) -> fmt::Result {
    writeln!(out, "<h2>Findings</h2>")?;
    let mut counts = by_severity(all.iter().map(|shown| &shown.record).filter(|record| !record.is_gone));
    if below > 0 {
        counts += &format!("{}{below} of lower severity left out", if all.is_empty() { "" } else { "; " });
    }
    writeln!(
        out,
        "<p class=\"quiet\">{}.</p>",
        if counts.is_empty() { "Nothing has been found" } else { &counts }
    )?;
    let urgent =
        all.iter().take_while(|shown| group_of(&shown.record).2 && !shown.record.is_old_in_patch()).count();
    let (first, rest) = all.split_at(if all.len() > 2 * READ_FIRST { urgent.min(READ_FIRST) } else { 0 });
    let first = (
        (
            "Read these first",
            "The worst that nobody is known to have reported: those on everyday types, then the smallest.",
            true,
        ),
        first,
    );
    let groups = rest.chunk_by(|a, b| group_of(&a.record) == group_of(&b.record));
    let groups = groups.map(|group| (group_of(&group[0].record), group));
    for ((heading, meaning, is_open), group) in
        [first].into_iter().chain(groups).filter(|it| !it.1.is_empty())
    {
        writeln!(
            out,
            "<details class=\"group\"{}><summary><h3>{heading} ({})</h3> <span class=\"quiet\">{meaning}</span></summary>",
            if is_open { " open" } else { "" },
            group.len()
        )?;
        group.iter().try_for_each(|shown| write_finding(out, shown, is_merged))?;
        writeln!(out, "</details>")?;
    }
    Ok(())
}

/// Marks the lines that `other` lacks.
fn write_listing(out: &mut String, caption: &str, text: &str, other: Option<&str>, tag: &str) -> fmt::Result {
    let shared: Option<HashSet<_>> = other.map(|other| other.lines().collect());
    write!(out, "<figure><figcaption>{caption}</figcaption><pre>")?;
    for line in text.lines() {
        match shared.as_ref().is_some_and(|shared| !shared.contains(line)) {
            true => writeln!(out, "<{tag}>{}</{tag}>", Text(line))?,
            false => writeln!(out, "{}", Text(line))?,
        }
    }
    writeln!(out, "</pre></figure>")
}

/// `text` has code between backticks.
fn write_paragraph(out: &mut String, text: &str) -> fmt::Result {
    write!(out, "<p>")?;
    for (index, part) in text.split('`').enumerate() {
        match (index % 2, part.split_once(TRACKER)) {
            (0, Some((start, thread))) => {
                write!(out, "{}<a href=\"{TRACKER}{1}\">{1}</a>", Text(start), Text(thread))?
            }
            (0, None) => write!(out, "{}", Text(part))?,
            _ => write!(out, "<code>{}</code>", Text(part))?,
        }
    }
    writeln!(out, "</p>")
}

fn write_finding(out: &mut String, finding: &ShownFinding, is_merged: bool) -> fmt::Result {
    let ShownFinding { record, before, after, folders } = finding;
    let folder = if is_merged { folders[0].clone() } else { Path::new(FINDINGS).join(&record.id) };
    let command = format!("cd {} && {}", irmut_run::quoted(&folder.to_string_lossy()), record.command());
    writeln!(
        out,
        "<details class=\"finding\" id=\"{}\"><summary><span class=\"severity {}\">{}</span><span class=\"title\">{}</span>\
         <span class=\"quiet size\">{}, {}</span></summary>",
        Text(&record.id),
        record.severity(),
        record.labels(),
        Text(&record.title),
        counted(record.instructions as u64, "instruction"),
        counted(record.hits, "hit")
    )?;
    let evidence = format!("{}\n{}", record.finding.detail, backtrace_text(&record.finding.backtrace));
    let caption = if record.finding.witness.is_some() { "Witness" } else { "What LLVM did" };
    write_listing(out, caption, evidence.trim_end(), None, "")?;
    let baseline =
        record.baseline_name.clone().or(record.baseline_llvm.as_ref().map(|llvm| format!("LLVM {}", llvm.0)));
    let novelty = record.baseline.zip(baseline).filter(|_| !record.is_gone);
    let paragraphs = [
        novelty.map(|(novelty, llvm)| novelty.explained(&record.finding, format!("the baseline, {llvm},"))),
        Some(record.notes.join(" ")).filter(|notes| !notes.is_empty()),
        record.known.as_ref().map(ToString::to_string),
        record.origin.as_ref().map(ToString::to_string),
    ];
    paragraphs.iter().flatten().try_for_each(|paragraph| write_paragraph(out, paragraph))?;
    writeln!(out, "<div class=\"sides\">")?;
    write_listing(out, &format!("Before, for {}", Text(&record.target)), before, after.as_deref(), "del")?;
    after.iter().try_for_each(|after| write_listing(out, "After", after, Some(before), "ins"))?;
    writeln!(out, "</div>\n<pre class=\"command\">{}</pre>", Text(&command))?;
    if !record.changed_lines.is_empty() {
        write_listing(out, RAN_LINES, &patch::listing(&record.changed_lines), None, "")?;
    }
    if folders.len() > 1 {
        let names: Vec<_> = folders.iter().map(|folder| folder.to_string_lossy()).collect();
        writeln!(out, "<p class=\"quiet\">In {}</p>", Text(&names.join(", ")))?;
    }
    writeln!(out, "</details>")
}

fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}
