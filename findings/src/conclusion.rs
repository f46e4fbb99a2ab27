//! What a command's work comes to: its exit status, and for a campaign the sentence that leads every report.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::html::count;
use crate::{Age, CampaignStats, ChangedLine, Novelty, Record, Severity};

/// A campaign of fewer runs has barely left its seeds.
const LEAST_RUNS: u64 = 100;

/// Few runs need a verdict, since some passes seldom change anything.
const LEAST_VERDICTS: u64 = 10;

/// How a command ends. The number is its exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    /// What was asked was tested, nothing was found, and nothing waits.
    Done = 0,
    /// There is a finding that the baseline is not known to have.
    Finding = 1,
    /// Something could not be used, and a message says why.
    BadInput = 2,
    /// Nothing was found, but less was tested than was asked.
    Undecided = 3,
}

impl Status {
    /// The status of a whole from those of its parts. No part at all is no test.
    pub fn of(parts: impl IntoIterator<Item = Self>) -> Self {
        let order = [Self::Done, Self::Undecided, Self::BadInput, Self::Finding];
        parts.into_iter().max_by_key(|part| order.iter().position(|it| it == part)).unwrap_or(Self::Undecided)
    }
}

/// How far the last campaign in a folder got with what it was asked. It is part of `stats.json`, so it
/// only ever gains fields that have defaults.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LastCampaign {
    /// The [full name](irmut_run::Subject::full_name) of the LLVM under test.
    pub subject: String,
    /// The full name of the baseline, if there was one.
    pub baseline: Option<String>,
    /// When it began, in RFC 3339.
    pub started: Option<String>,
    /// The findings that the folder had already, and that `--known` named.
    pub set_aside: Vec<String>,
    /// The inputs that it ran.
    pub runs: u64,
    /// The runs on which the oracle gave a verdict; `None` if the oracle had no part.
    pub verdicts: Option<u64>,
    /// The alarms in `pending/`.
    pub waiting: u64,
    /// The targets whose code was to be run, and could not be.
    pub not_run: Vec<String>,
    /// The changed files that were saved after the build.
    pub newer_than_build: Vec<String>,
    /// Whether the patch changes code whose lines could not be watched.
    pub lacks_line_tables: bool,
    /// Why it ended before its time, if it did.
    pub failure: Option<String>,
}

impl LastCampaign {
    /// Gives a finding of its folder its [age](Record::age).
    pub fn place(&self, record: &mut Record) {
        record.age = match record.news_since >= self.started {
            _ if self.set_aside.contains(&record.id) => Age::SetAside,
            true => Age::Recent,
            false => Age::Earlier,
        };
    }

    /// Adds a campaign that ran beside this one.
    pub(crate) fn add(&mut self, other: Self) {
        if self.subject.is_empty() {
            (self.subject, self.baseline) = (other.subject, other.baseline);
        }
        (self.runs, self.waiting) = (self.runs + other.runs, self.waiting + other.waiting);
        self.verdicts = self.verdicts.into_iter().chain(other.verdicts).reduce(|one, other| one + other);
        for (own, more) in
            [(&mut self.not_run, other.not_run), (&mut self.newer_than_build, other.newer_than_build)]
        {
            let new = Vec::from_iter(more.into_iter().filter(|name| !own.contains(name)));
            own.extend(new);
        }
        self.lacks_line_tables |= other.lacks_line_tables;
        self.failure = self.failure.take().or(other.failure);
    }

    /// The sentence that names the builds; `None` if the campaign did not store them.
    pub fn builds(&self) -> Option<String> {
        let baseline = self.baseline.as_ref().map(|name| format!(", and the baseline was {name}"));
        (!self.subject.is_empty())
            .then(|| format!("The campaign tested {}{}.", self.subject, baseline.unwrap_or_default()))
    }

    /// Why what has run says too little about the patch, if it does.
    fn gap_in_patch(&self, lines: &[ChangedLine], verdicts_are_due: bool) -> Option<String> {
        let reached = lines.iter().filter(|line| line.reached > 0).count();
        match (self.lacks_line_tables, lines.first().map(ChangedLine::stands_in)) {
            (true, _) if reached == 0 => {
                Some("without line tables nothing shows that the changed code ran".to_owned())
            }
            (_, None | Some(true)) => None,
            _ if reached == 0 => Some("no changed line was reached".to_owned()),
            _ if 2 * reached < lines.len() => {
                Some(format!("only {reached} of {} changed lines were reached", lines.len()))
            }
            _ if verdicts_are_due && lines.iter().all(|line| line.judged == 0) => {
                Some("no run that reached a changed line got a verdict".to_owned())
            }
            _ => None,
        }
    }

    /// Each way in which less was tested than was asked, as a clause.
    fn gaps(&self, lines: &[ChangedLine]) -> Vec<String> {
        let (has_run, mut gaps) = (self.runs >= LEAST_RUNS, Vec::new());
        let verdicts = self.verdicts.filter(|_| has_run && self.not_run.is_empty());
        gaps.extend(self.failure.iter().map(|cause| format!("the campaign was cut short, as {cause}")));
        gaps.extend(
            self.newer_than_build
                .iter()
                .map(|file| format!("{file} is newer than the build, which may lack the patch")),
        );
        gaps.extend(match self.waiting {
            0 => None,
            1 => Some("1 alarm still waits in pending/".to_owned()),
            alarms => Some(format!("{alarms} alarms still wait in pending/")),
        });
        gaps.extend(
            (!has_run).then(|| {
                if self.runs == 0 { "nothing was run" } else { "too few runs were made" }.to_owned()
            }),
        );
        gaps.extend(self.not_run.iter().map(|target| format!("no code could be run for {target}")));
        gaps.extend(
            verdicts
                .filter(|&verdicts| verdicts < LEAST_VERDICTS)
                .map(|verdicts| format!("only {verdicts} runs changed their input and got a verdict")),
        );
        gaps.extend(self.gap_in_patch(lines, verdicts.is_some()).filter(|_| self.runs > 0));
        gaps
    }
}

/// What one campaign comes to, or several that ran side by side. It prints as one sentence.
pub struct Conclusion {
    last: LastCampaign,
    llvm: String,
    /// The findings that count, and those that do not because the baseline has them too.
    findings: usize,
    old: usize,
    /// Those of the former that the folder had before.
    earlier: usize,
    set_aside: usize,
    gaps: Vec<String>,
}

impl Conclusion {
    /// Findings below `least` do not count.
    pub fn new<'a>(
        stats: &CampaignStats,
        records: impl IntoIterator<Item = &'a Record>,
        least: Severity,
    ) -> Self {
        let last = stats.last_campaign();
        // A label from an earlier campaign's baseline excuses nothing.
        let has_baseline = last.baseline.is_some() || stats.last.is_none();
        let live = records.into_iter().filter(|record| record.severity() >= least && !record.is_gone);
        let (set_aside, live): (Vec<_>, Vec<_>) = live.partition(|record| record.age == Age::SetAside);
        let (old, new): (Vec<_>, Vec<_>) =
            live.into_iter().partition(|record| has_baseline && record.baseline == Some(Novelty::Old));
        let earlier = new.iter().filter(|record| record.age == Age::Earlier).count();
        let gaps = last.gaps(&stats.reach.changed_lines);
        Self {
            last,
            llvm: stats.llvm.clone(),
            findings: new.len(),
            old: old.len(),
            earlier,
            set_aside: set_aside.len(),
            gaps,
        }
    }

    /// The exit status.
    pub fn status(&self) -> Status {
        let parts = [
            (self.findings > 0, Status::Finding),
            (!self.gaps.is_empty(), Status::Undecided),
            (true, Status::Done),
        ];
        Status::of(parts.into_iter().filter_map(|(holds, status)| holds.then_some(status)))
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (outcome, joint) = match (self.findings, self.gaps.is_empty(), self.old + self.set_aside) {
            (0, false, _) => ("inconclusive after".to_owned(), ", since"),
            (0, true, 0) => ("no findings in".to_owned(), ""),
            (0, true, _) => ("nothing new in".to_owned(), ""),
            (all, ..) if self.earlier > 0 => {
                let noun = if all == 1 { "finding" } else { "findings" };
                (format!("{all} {noun}, {} of them since the last campaign, in", all - self.earlier), ", and")
            }
            (1, ..) => ("1 finding in".to_owned(), ", and"),
            (findings, ..) => (format!("{findings} findings in"), ", and"),
        };
        write!(out, "irmut: {outcome} {} runs", count(self.last.runs))?;
        if !self.llvm.is_empty() {
            write!(out, " on LLVM {}", self.llvm)?;
        }
        match self.gaps.is_empty() {
            false => write!(out, "{joint} {}.", self.gaps.join("; ")),
            true if self.last.lacks_line_tables => {
                out.write_str(", which has no line tables to show the changed lines.")
            }
            true => out.write_str("."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shortfall_turns_a_clean_campaign_inconclusive() {
        let line = |reached, judged| ChangedLine {
            place: "a.cpp:1".into(),
            code: "f();".into(),
            reached,
            judged,
            ..Default::default()
        };
        let conclude = |edit: &dyn Fn(&mut LastCampaign, &mut Vec<ChangedLine>)| {
            let (mut stats, mut last) = (CampaignStats::default(), LastCampaign::default());
            (last.runs, last.verdicts, stats.reach.changed_lines) =
                (1000, Some(500), vec![line(9, 9), line(0, 0)]);
            edit(&mut last, &mut stats.reach.changed_lines);
            let conclusion =
                Conclusion::new(&CampaignStats { last: Some(last), ..stats }, [], Severity::FinePrint);
            (conclusion.status(), conclusion.to_string())
        };
        assert_eq!(conclude(&|_, _| ()), (Status::Done, "irmut: no findings in 1,000 runs.".to_owned()));
        assert_eq!(
            conclude(&|last, lines| (last.verdicts, *lines) = (None, vec![line(9, 0)])).0,
            Status::Done
        );
        for (conclusion, cause) in [
            (conclude(&|last, _| last.waiting = 2), "2 alarms still wait"),
            (conclude(&|last, _| last.runs = 7), "too few runs"),
            (conclude(&|last, _| last.verdicts = Some(0)), "only 0 runs changed"),
            (conclude(&|last, _| last.not_run = vec!["mips".into()]), "run for mips"),
            (conclude(&|last, _| last.failure = Some("it broke".into())), "it broke"),
            (
                conclude(&|last, lines| (last.lacks_line_tables, *lines) = (true, vec![])),
                "without line tables",
            ),
            (conclude(&|_, lines| lines[0] = line(0, 0)), "no changed line was reached"),
            (conclude(&|_, lines| lines.push(line(0, 0))), "only 1 of 3"),
            (conclude(&|_, lines| lines[0] = line(9, 0)), "got a verdict"),
        ] {
            assert!(conclusion.0 == Status::Undecided && conclusion.1.contains(cause), "{conclusion:?}");
        }
    }
}
