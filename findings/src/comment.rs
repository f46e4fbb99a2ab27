//! One short comment for a pull request, in Markdown.

use std::fmt::{self, Write};
use std::path::PathBuf;

use crate::html::{Gathered, ShownFinding, page};
use crate::markdown::{escaped, fenced, listing, sentence};
use crate::patch::{self, RAN_LINES};
use crate::{Age, Novelty, Severity, StoreError};

/// A reviewer reads no more than this, and the folder has the rest.
const FINDINGS_SHOWN: usize = 3;
const LINES_SHOWN: usize = 10;

/// The comment on the campaigns in these folders. A damaged file is left out, and named to `tell`.
pub fn markdown_comment(
    campaign_dirs: &[PathBuf],
    least: Severity,
    tell: impl FnMut(String),
) -> Result<String, StoreError> {
    page(campaign_dirs, least, tell, write_comment)
}

fn write_comment(out: &mut String, gathered: &Gathered) -> fmt::Result {
    let Gathered { stats, findings, .. } = gathered;
    let (gone, live): (Vec<_>, Vec<_>) = findings.iter().partition(|shown| shown.record.is_gone);
    let (old, mut others): (Vec<_>, Vec<_>) = live
        .into_iter()
        .partition(|shown| shown.record.baseline == Some(Novelty::Old) && !shown.record.is_in_patch);
    let set_aside = others.extract_if(.., |shown| shown.record.age == Age::SetAside).count();
    let order = [Some(Novelty::New), None, Some(Novelty::Unknown), Some(Novelty::Old)];
    others.sort_by_key(|shown| order.iter().position(|it| *it == shown.record.baseline));
    writeln!(out, "**{}**\n", escaped(&gathered.conclusion().to_string()))?;
    let left_out = [
        (old.len(), "old, since the baseline has them too"),
        (set_aside, "known, since --known names them"),
        (gone.len(), "gone, since they no longer fire"),
    ];
    let left_out = left_out
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!("Left out as {why}: {count}."));
    let asides =
        Vec::from_iter(stats.last_campaign().builds().as_deref().map(escaped).into_iter().chain(left_out));
    if !asides.is_empty() {
        writeln!(out, "{}\n", asides.join(" "))?;
    }
    others.iter().take(FINDINGS_SHOWN).try_for_each(|shown| write_finding(out, shown))?;
    if others.len() > FINDINGS_SHOWN {
        writeln!(out, "And {} more.\n", others.len() - FINDINGS_SHOWN)?;
    }
    stats.reach.headline().iter().try_for_each(|headline| writeln!(out, "{}", escaped(headline)))?;
    let lines = || stats.reach.changed_lines.iter().filter(|line| !line.stands_in());
    let unreached =
        lines().filter(|line| line.reached == 0).map(|line| format!("{}: {}\n", line.place, line.code));
    let one_way = lines().filter(|line| !line.ways_not_taken.is_empty());
    let one_way = one_way.map(|line| format!("{}: {}\n    {}\n", line.place, line.code, line.one_way()));
    for (caption, lines) in [
        ("Never reached", unreached.take(LINES_SHOWN).collect::<String>()),
        ("Branches that went only one way", one_way.take(LINES_SHOWN).collect()),
    ] {
        if !lines.is_empty() {
            write!(out, "\n{caption}:\n\n{}", fenced("text", &lines))?;
        }
    }
    Ok(())
}

fn write_finding(out: &mut String, ShownFinding { record, before, .. }: &ShownFinding) -> fmt::Result {
    writeln!(out, "#### {} ({})\n", escaped(&record.title), record.labels())?;
    if !record.notes.is_empty() {
        writeln!(out, "{}\n", sentence(&record.notes.join(" ")))?;
    }
    record.origin.iter().try_for_each(|origin| writeln!(out, "{}\n", escaped(&origin.to_string())))?;
    writeln!(
        out,
        "{}\n{}",
        fenced("llvm", before),
        fenced("text", &format!("$ {}\n{}", record.command(), record.finding.detail))
    )?;
    let ran = (!record.changed_lines.is_empty())
        .then(|| listing(RAN_LINES, "text", &patch::listing(&record.changed_lines)));
    ran.iter().try_for_each(|ran| writeln!(out, "{ran}"))
}
