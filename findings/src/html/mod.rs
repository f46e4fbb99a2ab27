//! A campaign as one HTML page, with no script and nothing to fetch.

mod chart;
mod findings;
mod gather;
mod reach;

use std::fmt::{self, Display, Write};
use std::path::PathBuf;

use crate::{CampaignStats, Severity, StoreError};
pub(crate) use gather::{Gathered, ShownFinding};

const PIPELINES_SHOWN: usize = 6;
const ROWS_SHOWN: usize = 25;
const TABLE_END: &str = "</table></details>\n";
const STYLE: &str = include_str!("style.css");

/// Text that stays text, in an element or a quoted attribute.
pub(crate) struct Text<'a>(pub &'a str);

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '<' | '>' | '&' | '"' | '\'' => write!(out, "&#{};", u32::from(character)),
            _ => out.write_char(character),
        })
    }
}

/// With commas between the thousands.
pub(crate) fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    let parts = [(whole / 3600, "h"), (whole / 60 % 60, "min"), (whole % 60, "s")];
    let shown = parts.iter().skip_while(|(number, _)| *number == 0).take(2).filter(|(number, _)| *number > 0);
    let text = shown.map(|(number, unit)| format!("{number} {unit}")).collect::<Vec<_>>().join(" ");
    if text.is_empty() { "0 s".to_owned() } else { text }
}

/// One page for some campaigns, which may still be running, with one finding for each cause that is at least this
/// severe. A damaged file is left out, and named on the page and to `tell`.
pub fn html_report(
    campaign_dirs: &[PathBuf],
    least: Severity,
    tell: impl FnMut(String),
) -> Result<String, StoreError> {
    page(campaign_dirs, least, tell, write_page)
}

/// What `write` makes of some campaigns.
pub(crate) fn page(
    campaign_dirs: &[PathBuf],
    least: Severity,
    tell: impl FnMut(String),
    write: fn(&mut String, &Gathered) -> fmt::Result,
) -> Result<String, StoreError> {
    let (gathered, mut page) = (Gathered::from(campaign_dirs, least)?, String::new());
    write(&mut page, &gathered).expect("a string takes any text");
    gathered.damage.into_iter().for_each(tell);
    Ok(page)
}

/// Whether irmut wrote this page.
pub fn is_html_report(page: &[u8]) -> bool {
    String::from_utf8_lossy(page).contains("<title>irmut on LLVM")
}

fn write_page(out: &mut String, gathered: &Gathered) -> fmt::Result {
    let Gathered { campaigns, stats, findings: entries, damage, below } = gathered;
    let llvm =
        entries.first().filter(|_| stats.llvm.is_empty()).map_or(&stats.llvm, |entry| &entry.record.llvm);
    let llvm = Text(llvm);
    writeln!(
        out,
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>irmut on LLVM {llvm}</title>\n<style>\n{STYLE}</style>\n<main>\n<h1>irmut on LLVM {llvm}</h1>"
    )?;
    writeln!(out, "<p><strong>{}</strong></p>", Text(&gathered.conclusion().to_string()))?;
    stats
        .last_campaign()
        .builds()
        .iter()
        .try_for_each(|builds| writeln!(out, "<p class=\"quiet\">{}</p>", Text(builds)))?;
    let pipelines: Vec<_> =
        stats.pipelines.iter().map(|passes| format!("<code>{}</code>", Text(passes))).collect();
    match (pipelines.len(), format!("<p class=\"quiet\">{}</p>", pipelines.join(" "))) {
        (..=PIPELINES_SHOWN, list) => writeln!(out, "{list}")?,
        (count, list) => {
            writeln!(out, "<details><summary class=\"quiet\">{count} pipelines</summary>{list}</details>")?
        }
    }
    if *campaigns > 1 {
        writeln!(
            out,
            "<p class=\"quiet\">Of {campaigns} campaigns. Blocks, inputs and time are the most that one had.</p>"
        )?;
    }
    damage.iter().try_for_each(|damage| writeln!(out, "<p>{}</p>", Text(damage)))?;
    write_figures(out, stats, entries.iter().filter(|shown| !shown.record.is_gone).count())?;
    findings::write(out, entries, *below, *campaigns > 1)?;
    reach::write_changed_lines(out, &stats.reach)?;
    writeln!(out, "<h2>Coverage over time</h2>")?;
    chart::write(out, &stats.history)?;
    reach::write_passes(out, &stats.reach)?;
    write_strategies(out, stats)?;
    writeln!(out, "</main>\n</html>")
}

/// Starts a table, which is folded away if it is long, and scrolls sideways if the screen is narrow.
fn open_table(out: &mut String, rows: usize, noun: &str) -> fmt::Result {
    let open = if rows <= ROWS_SHOWN { " open" } else { "" };
    writeln!(
        out,
        "<details class=\"table\"{open}><summary class=\"quiet\">Table of {noun} ({rows})</summary><table>"
    )
}

fn write_figures(out: &mut String, stats: &CampaignStats, findings: usize) -> fmt::Result {
    let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let figures = [
        ("distinct findings", Some(count(findings as u64))),
        ("blocks of LLVM", Some(count(stats.blocks))),
        ("fuzzed for", Some(duration(stats.seconds))),
        ("runs", Some(count(stats.execs))),
        ("runs a second", ratio(stats.execs as f64, stats.seconds).map(|rate| count(rate as u64))),
        ("inputs kept", Some(count(stats.corpus))),
        ("inconclusive", ratio(stats.inconclusive as f64, stats.judged as f64).map(percent)),
        ("time in LLVM", ratio(stats.seconds_in_passes, stats.seconds_running).map(percent)),
    ];
    writeln!(out, "<dl class=\"figures\">")?;
    for (label, value) in figures {
        value.iter().try_for_each(|value| writeln!(out, "<div><dt>{label}</dt><dd>{value}</dd></div>"))?;
    }
    writeln!(out, "</dl>")
}

fn write_strategies(out: &mut String, stats: &CampaignStats) -> fmt::Result {
    writeln!(out, "<h2>Yield by strategy</h2>")?;
    let per_thousand =
        |counts: &irmut_mutation::Counts| 1e3 * counts.rewarded as f64 / counts.applied.max(1) as f64;
    let mut rows: Vec<_> =
        stats.strategies.iter().map(|(name, counts)| (name, counts, per_thousand(counts))).collect();
    rows.sort_by(|a, b| b.2.total_cmp(&a.2));
    let Some(&(_, _, best)) = rows.first() else {
        return writeln!(out, "<p class=\"quiet\">No strategy has been counted.</p>");
    };
    writeln!(
        out,
        "<p class=\"quiet\">Yield is how many of 1,000 applications were a step of a mutant that reached new code.</p>"
    )?;
    open_table(out, rows.len(), "strategies")?;
    writeln!(
        out,
        "<tr><th>Strategy<th class=\"number\">Tried<th class=\"number\">Applied\
         <th class=\"number\">Rewarded<th class=\"number\">Yield<th class=\"bars\">"
    )?;
    for (name, counts, rate) in rows {
        write!(out, "<tr><td><code>{}</code>", Text(name))?;
        for number in [counts.tried, counts.applied, counts.rewarded] {
            write!(out, "<td class=\"number\">{}", count(number))?;
        }
        let width = if best > 0.0 { 100.0 * rate / best } else { 0.0 };
        writeln!(
            out,
            "<td class=\"number\">{rate:.1}<td class=\"bars\"><div style=\"width:{width:.1}%\"></div>"
        )?;
    }
    out.write_str(TABLE_END)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_for_people() {
        assert_eq!([0, 999, 1000, 12_034_005].map(count), ["0", "999", "1,000", "12,034,005"]);
        assert_eq!([0.2, 59.0, 600.0, 3725.0].map(duration), ["0 s", "59 s", "10 min", "1 h 2 min"]);
    }
}
