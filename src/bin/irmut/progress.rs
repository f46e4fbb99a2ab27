//! What a campaign prints: one live line on a terminal, plain lines elsewhere, and a summary.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use irmut::campaign::{Event, Summary};
use irmut_findings::{Age, ChangedLine, Reach, Record, Severity, by_severity};

use crate::files::note;
use crate::pace::Pace;

/// The rate is that of the latest runs, so that a resumed campaign shows its own.
const RATE_WINDOW: Duration = Duration::from_secs(5);

const CAUSES_SHOWN: usize = 5;
const LINES_SHOWN: usize = 40;

pub struct Progress {
    /// Hidden unless standard error is a terminal.
    bar: ProgressBar,
    folder: PathBuf,
    least: Severity,
    pace: Pace,
    recent_execs: VecDeque<(Instant, u64)>,
}

impl Progress {
    pub fn new(folder: &Path, least: Severity) -> Self {
        let bar = ProgressBar::no_length();
        bar.set_style(ProgressStyle::with_template("{wide_msg}").expect("the template is valid"));
        Self { bar, folder: folder.to_owned(), least, pace: Pace::default(), recent_execs: VecDeque::new() }
    }

    pub fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Note(text) => self.bar.suspend(|| note(text)),
            Event::Finding(record) if record.severity() >= self.least => {
                self.bar.suspend(|| note(format!("found {}", finding_text(record, &self.folder))));
            }
            Event::Progress(summary) => {
                let line = self.line(summary);
                if !self.bar.is_hidden() {
                    self.bar.set_message(line);
                } else if self.pace.is_due() {
                    note(line);
                }
            }
            Event::Finding(_) => {}
        }
    }

    fn line(&mut self, summary: &Summary) -> String {
        let Summary { stats, findings, unreplayed, .. } = summary;
        self.recent_execs.retain(|(when, _)| when.elapsed() < RATE_WINDOW);
        let rate = self
            .recent_execs
            .front()
            .map(|(when, execs)| (stats.execs - execs) as f64 / when.elapsed().as_secs_f64());
        self.recent_execs.push_back((Instant::now(), stats.execs));
        format!(
            "{} s  {} runs/s  {} blocks  {}{}{}",
            self.pace.start.elapsed().as_secs(),
            HumanCount(rate.unwrap_or(0.0) as u64),
            HumanCount(stats.blocks),
            findings_count(findings, self.least),
            inconclusive_share(summary, 1).map(|share| format!("  {share}")).unwrap_or_default(),
            if *unreplayed > 0 {
                format!("  {} inputs left to replay", HumanCount(*unreplayed))
            } else {
                String::new()
            },
        )
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// The count of findings, as in `3 findings (1 wrong-value, 2 poison)`.
fn findings_count(findings: &[Record], least: Severity) -> String {
    let shown = findings.iter().filter(|record| record.severity() >= least && !record.is_gone);
    match shown.clone().count() {
        0 => "0 findings".to_owned(),
        count => format!("{count} findings ({})", by_severity(shown)),
    }
}

/// The share of inconclusive runs, with this many of the commonest reasons and each one's part in this campaign.
fn inconclusive_share(Summary { stats, inconclusive, .. }: &Summary, reasons: usize) -> Option<String> {
    let percent = |part: u64, whole: u64| format!("{:.0}%", 100.0 * part as f64 / whole as f64);
    let (mut commonest, total) = (Vec::from_iter(inconclusive), inconclusive.values().sum());
    commonest.sort_by_key(|(_, runs)| std::cmp::Reverse(**runs));
    let commonest =
        commonest.iter().take(reasons).map(|(reason, runs)| format!("{} {reason}", percent(**runs, total)));
    let why = Some(Vec::from_iter(commonest).join(", ")).filter(|why| !why.is_empty());
    let why = why.map(|why| format!(" (of those, {why})")).unwrap_or_default();
    (stats.judged > 0).then(|| format!("{} inconclusive{why}", percent(stats.inconclusive, stats.judged)))
}

/// A title quotes names from the IR, which must not steer the terminal.
fn finding_text(record: &Record, folder: &Path) -> String {
    let title: String = record.title.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    let report = folder.join("findings").join(&record.id).join("report.md");
    let thread = record.known.as_ref().and_then(|known| Some(format!("\n    {}", known.thread.as_ref()?)));
    format!("{}: {title}\n    {}{}", record.labels(), report.display(), thread.unwrap_or_default())
}

/// The table of changed lines, which for a large patch has only those that were not tried in full. The HTML page has all.
fn changed_lines_text(reach: &Reach) -> Option<String> {
    let is_shown = |line: &&ChangedLine| {
        !line.stands_in()
            && (line.reached == 0
                || !line.ways_not_taken.is_empty()
                || reach.changed_lines.len() <= LINES_SHOWN)
    };
    let row = |line: &ChangedLine| {
        let reached = if line.reached == 0 { "never".to_owned() } else { line.reached.to_string() };
        let text: String = format!("{}  {}", line.place, line.code)
            .chars()
            .map(|c| if c.is_control() { ' ' } else { c })
            .take(120)
            .collect();
        let one_way =
            (!line.ways_not_taken.is_empty()).then(|| format!("\n{:23}a branch {}", "", line.one_way()));
        format!("\n{reached:>9} {:>9}  {}{}", line.judged, text.trim_end(), one_way.unwrap_or_default())
    };
    let rows: String = reach.changed_lines.iter().filter(is_shown).take(LINES_SHOWN).map(row).collect();
    Some(reach.headline()? + if rows.is_empty() { "" } else { "\n  reached    judged" } + &rows)
}

/// How many runs did not cross between the two LLVMs, and the commonest causes.
fn not_carried_text(Summary { not_carried, .. }: &Summary) -> Option<String> {
    let mut causes: Vec<_> = not_carried.iter().collect();
    causes.sort_by_key(|(_, runs)| std::cmp::Reverse(**runs));
    let commonest: String =
        causes.iter().take(CAUSES_SHOWN).map(|(cause, runs)| format!("\n{runs:>9}  {cause}")).collect();
    let total: u64 = not_carried.values().sum();
    (total > 0).then(|| format!("runs that did not get to the LLVM under test, or back: {total}{commonest}"))
}

pub fn summary_text(summary: &Summary, folder: &Path, least: Severity) -> String {
    let Summary { stats, findings, .. } = summary;
    let figures = format!(
        "{} runs in {:.0} s, {} blocks, {} inputs in the corpus, {}{}",
        HumanCount(stats.execs),
        stats.seconds,
        HumanCount(stats.blocks),
        HumanCount(stats.corpus),
        findings_count(findings, least),
        inconclusive_share(summary, CAUSES_SHOWN).map(|share| format!(", {share}")).unwrap_or_default(),
    );
    let (mut findings, below): (Vec<_>, Vec<_>) = findings.iter().partition(|it| it.severity() >= least);
    findings.sort_by_key(|record| record.rank());
    let last = stats.last_campaign();
    let set_aside = findings.extract_if(.., |record| record.age == Age::SetAside).count();
    // A review is of all that the patch still has, and a nightly of what is new.
    let is_review = last.baseline.is_some() || !stats.reach.changed_lines.is_empty();
    let earlier =
        findings.extract_if(.., |record| record.age == Age::Earlier && !is_review && !record.is_gone).count();
    let asides = [
        (earlier as u64, "findings of earlier campaigns, which `irmut report` shows"),
        (set_aside as u64, "findings of earlier campaigns that --known sets aside"),
        (below.len() as u64, "findings below --min-severity, which are stored too"),
        (summary.imported, "inputs from other campaigns"),
        (summary.known, "alarms that were known bugs"),
        (summary.unconfirmed, "alarms that a fresh process did not confirm, kept in unconfirmed/"),
        (summary.faults, "faults in irmut itself"),
        (stats.last_campaign().waiting, "alarms left for the next campaign in this folder"),
    ];
    let asides =
        asides.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{what}: {count}"));
    let findings = findings.iter().map(|record| format!("  {}", finding_text(record, folder)));
    (last.baseline.as_ref().and(last.builds()).into_iter())
        .chain(changed_lines_text(&stats.reach))
        .chain(findings)
        .chain([figures])
        .chain(asides)
        .chain(not_carried_text(summary))
        .map(|line| line + "\n")
        .collect()
}
