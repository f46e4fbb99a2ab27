//! `irmut replay`, which runs stored files and findings again.

use std::path::PathBuf;

use irmut::oracle::Reason;
use irmut_findings::{Novelty, Record, Reproducer, describe, examine};
use irmut_run::{DEFAULT_PASSES, Harness, Job, Outcome, Subject};

use crate::files::{Inputs, failure_in, note, print};
use crate::how::HowToRun;
use crate::pace::Pace;
use crate::severity::MinSeverity;
use crate::status::{CommandResult, Failure, Status};
use crate::subject::BaselineArguments;
use crate::tasks::{Task, tasks};

#[derive(clap::Args)]
pub struct Args {
    /// Files, campaigns' folders, findings' folders, or folders of these
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    how: HowToRun,

    #[command(flatten)]
    baseline: BaselineArguments,

    #[command(flatten)]
    severity: MinSeverity,
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let subjects = args.how.job.subject.subjects()?;
    let baseline = args.baseline.baseline(&subjects[0])?;
    if baseline.is_some() && subjects.len() > 1 {
        return Err(Failure::bad_input("give one --llvm with --baseline, or several without it".to_owned()));
    }
    for subject in subjects.iter().chain(&baseline) {
        // A CPU is left to each file, whose triple it may depend on.
        Job::oracle_is_wanted()?;
        let given = args
            .how
            .job
            .applied_to(Job::on(subject).with_passes(args.how.passes.as_deref().unwrap_or(DEFAULT_PASSES)));
        Harness::new(&Job { cpu: String::new(), features: String::new(), ..given })?;
        inputs.accept(subject);
    }
    let mut reproducers = Vec::new();
    for path in &args.paths {
        reproducers.extend(Reproducer::find(path)?);
    }
    // A campaign that found nothing is a pass; a path that holds nothing is a mistake.
    if reproducers.is_empty() && !args.paths.iter().any(|path| path.join("findings").is_dir()) {
        return Err(failure_in(&args.paths[0], "there is no file to replay"));
    }
    let (mut findings, mut unusable) = (0, 0);
    if subjects.len() > 1 {
        print(table_row(subjects.iter().map(Subject::version), "file"))?;
    }
    // What has no record yet keeps its place, after the rest.
    reproducers.sort_by_key(|it| (it.record.is_none(), it.record.as_ref().map(Record::rank)));
    let mut pace = Pace::default();
    for (done, reproducer) in reproducers.iter().enumerate() {
        if pace.is_due() {
            note(format!("replayed {done} of {} files", reproducers.len()));
        }
        reproducer.damage.iter().for_each(note);
        let replayed = replay_file(reproducer, &subjects, baseline.as_ref(), args, inputs);
        match replayed {
            Ok((fires, report)) => {
                findings += u32::from(fires);
                print(report)?;
            }
            Err(failure) => {
                unusable += 1;
                note(failure.message);
            }
        }
    }
    print(format!("files={} findings={findings} unusable={unusable}\n", reproducers.len()))?;
    Ok(match (findings, unusable) {
        (1.., _) => Status::Finding,
        (_, 1..) => Status::BadInput,
        _ => Status::Done,
    })
}

/// Whether any of a file's tasks shows a bug that is not old, and what there is to say.
fn replay_file(
    reproducer: &Reproducer,
    subjects: &[Subject],
    baseline: Option<&Subject>,
    args: &Args,
    inputs: &mut Inputs,
) -> Result<(bool, String), Failure> {
    let (file, mut fires, mut text) = (&reproducer.file, false, String::new());
    let tasks = if reproducer.is_stored() {
        let input = inputs.vetted(file)?;
        let job = reproducer.job(&subjects[0], &input).map_err(|error| failure_in(file, error))?;
        vec![Task { label: String::new(), input, job, is_asked_for: true }]
    } else {
        tasks(file, &inputs.bytes(file)?, inputs, &subjects[0], args.how.is_told())?
    };
    for task in &tasks {
        let name = format!("{}{}", reproducer.name().display(), task.label);
        if let [subject] = subjects {
            let (is_bug, report) = replay(reproducer, task, subject, baseline, args)?;
            fires |= is_bug;
            text.extend(report.map(|report| format!("{name}: {report}\n")));
        } else {
            let (is_bug, cells) = compare(reproducer, task, subjects, args)?;
            fires |= is_bug;
            text += &table_row(cells, &name);
        }
    }
    Ok((fires, text))
}

fn table_row(cells: impl IntoIterator<Item = String>, name: &str) -> String {
    cells.into_iter().map(|cell| format!("{cell:<14}")).collect::<String>() + name + "\n"
}

fn run_on(
    reproducer: &Reproducer,
    task: &Task,
    subject: &Subject,
    how: &HowToRun,
) -> Result<(Harness, Outcome), Failure> {
    let file = &reproducer.file;
    let mut harness = Harness::new(&how.job(subject, task)?).map_err(|error| failure_in(file, error))?;
    let outcome = examine(how.sandbox(), &mut harness, &task.input, |_, _| ());
    Ok((harness, outcome.map_err(|error| failure_in(file, error))?))
}

/// Whether it shows a bug on any of several LLVMs, and one word for each.
fn compare(
    reproducer: &Reproducer,
    task: &Task,
    subjects: &[Subject],
    Args { how, severity, .. }: &Args,
) -> Result<(bool, Vec<String>), Failure> {
    let mut outcomes: Vec<_> =
        subjects.iter().map(|subject| Ok(run_on(reproducer, task, subject, how)?.1)).collect();
    if outcomes.iter().all(Result::is_err) {
        return outcomes.swap_remove(0).map(|_| (false, Vec::new()));
    }
    let cell = |outcome: &Result<Outcome, Failure>| match outcome {
        Ok(Outcome::Unjudged) => "ok".to_owned(),
        Ok(outcome) => outcome.name().to_owned(),
        Err(failure) => {
            note(&failure.message);
            "unusable".to_owned()
        }
    };
    let mut findings = outcomes.iter().flatten().filter_map(Outcome::finding);
    Ok((findings.any(|finding| finding.severity() >= severity.least), outcomes.iter().map(cell).collect()))
}

/// Whether it shows a bug that is not old, and what there is to say. A stored finding has its report, and gets one line.
fn replay(
    reproducer: &Reproducer,
    task: &Task,
    subject: &Subject,
    baseline: Option<&Subject>,
    Args { how, severity, .. }: &Args,
) -> Result<(bool, Option<String>), Failure> {
    let input = &task.input;
    let (file, (harness, outcome)) = (&reproducer.file, run_on(reproducer, task, subject, how)?);
    let finding = outcome.finding();
    let report = match (&reproducer.record, &finding, outcome.doubt()) {
        (_, Some(finding), _) if finding.severity() < severity.least => return Ok((false, None)),
        (None, Some(finding), _) => Some(describe(finding, &harness, input, file)),
        (None, _, Some(reason @ Reason::NotCarried(_))) => Some(format!("inconclusive: {reason}")),
        (None, ..) => None,
        (Some(record), Some(finding), _) if finding.kind() == record.kind => {
            Some(format!("still fires: {}", record.title))
        }
        (Some(record), Some(finding), _) => {
            let (now, then) = (finding.kind().name(), record.kind.name());
            Some(format!("still fires, as {now} and no longer as {then}: {}", record.title))
        }
        (Some(record), _, Some(reason)) if record.kind.is_of_meaning() => {
            Some(format!("no longer fires, but the oracle is inconclusive: {reason}"))
        }
        (Some(_), ..) => Some("no longer fires".to_owned()),
    };
    let (Some(finding), Some(baseline)) = (&finding, baseline) else {
        return Ok((finding.is_some(), report));
    };
    let novelty = Novelty::of(finding.kind(), harness.job(), input, baseline, how.sandbox())?;
    Ok((
        novelty != Novelty::Old,
        report.map(|report| format!("{}\n  {}", report.trim_end(), novelty.explained(baseline))),
    ))
}
