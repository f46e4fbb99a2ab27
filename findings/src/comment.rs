//! One short comment for a pull request, in Markdown.

use std::fmt::{self, Write};
use std::path::PathBuf;

use crate::html::{Gathered, ShownFinding};
use crate::markdown::{escaped, fenced, sentence};
use crate::{Novelty, Severity, StoreError};

/// A reviewer reads no more than this, and the folder has the rest.
const FINDINGS_SHOWN: usize = 3;
const LINES_SHOWN: usize = 10;

/// The comment on the campaigns in these folders. A damaged file is left out, and named to `tell`.
pub fn markdown_comment(
    campaign_dirs: &[PathBuf],
    least: Severity,
    tell: impl FnMut(String),
) -> Result<String, StoreError> {
    let (gathered, mut comment) = (Gathered::from(campaign_dirs, least)?, String::new());
    write_comment(&mut comment, &gathered).expect("a string takes any text");
    gathered.damage.into_iter().for_each(tell);
    Ok(comment)
}

fn write_comment(out: &mut String, Gathered { stats, findings, .. }: &Gathered) -> fmt::Result {
    let (old, mut others): (Vec<_>, Vec<_>) =
        findings.iter().partition(|shown| shown.record.baseline == Some(Novelty::Old));
    others.sort_by_key(|shown| shown.record.baseline != Some(Novelty::New));
    let verdict = match others.len() {
        0 if stats.execs == 0 => "nothing was run".to_owned(),
        0 if old.is_empty() => "no findings".to_owned(),
        0 => "nothing new".to_owned(),
        1 => "1 finding".to_owned(),
        count => format!("{count} findings"),
    };
    write!(
        out,
        "**irmut: {verdict}** in {} runs over {:.0} s on LLVM {}.",
        stats.execs,
        stats.seconds,
        escaped(&stats.llvm)
    )?;
    if !old.is_empty() {
        write!(out, " Left out as old, since the baseline has them too: {}.", old.len())?;
    }
    writeln!(out, "\n")?;
    others.iter().take(FINDINGS_SHOWN).try_for_each(|shown| write_finding(out, shown))?;
    if others.len() > FINDINGS_SHOWN {
        writeln!(out, "And {} more.\n", others.len() - FINDINGS_SHOWN)?;
    }
    stats.reach.headline().iter().try_for_each(|headline| writeln!(out, "{headline}"))?;
    let unreached = stats.reach.changed_lines.iter().filter(|line| line.reached == 0).take(LINES_SHOWN);
    let unreached: String = unreached.map(|line| format!("{}: {}\n", line.place, line.code)).collect();
    if unreached.is_empty() {
        Ok(())
    } else {
        write!(out, "Never reached:\n\n{}", fenced("text", &unreached))
    }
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
    )
}
