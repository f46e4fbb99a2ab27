//! `irmut replay`, which runs stored files and findings again.

use std::path::PathBuf;

use irmut::oracle::Reason;
use irmut_findings::{Record, Reproducer, describe};
use irmut_process::in_parallel;
use irmut_run::{DEFAULT_PASSES, Harness, Job, Kind, Outcome, Subject, opening_comment};
use serde::{Deserialize, Serialize};

use crate::files::{Inputs, failure_in, note, print};
use crate::how::HowToRun;
use crate::jobs::Jobs;
use crate::judged::Judged;
use crate::pace::Pace;
use crate::severity::MinSeverity;
use crate::status::{CommandResult, Failure, Status};
use crate::subject::BaselineArguments;
use crate::tasks::{Task, Tasks, tasks};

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

    #[command(flatten)]
    jobs: Jobs,
}

/// What came of one file.
#[derive(Serialize, Deserialize)]
struct Replayed {
    status: Status,
    /// Whether it says that it shows a bug, so that only a verdict can clear it.
    is_accused: bool,
    text: String,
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
    let (mut statuses, mut owed) = (Vec::new(), 0);
    if subjects.len() > 1 {
        print(table_row(subjects.iter().map(Subject::version), "file"))?;
    }
    // What has no record yet keeps its place, after the rest.
    reproducers.sort_by_key(|it| (it.record.is_none(), it.record.as_ref().map(Record::rank)));
    let mut pace = Pace::default();
    let replay =
        |reproducer: &Reproducer| replay_file(reproducer, &subjects, baseline.as_ref(), args, inputs);
    in_parallel(&reproducers, args.jobs.count().get(), replay, |reproducer, replayed| {
        if pace.is_due() {
            note(format!("replayed {} of {} files", statuses.len(), reproducers.len()));
        }
        reproducer.damage.iter().for_each(note);
        statuses.push(replayed.as_ref().map_or(Status::BadInput, |replayed| replayed.status));
        owed +=
            usize::from(replayed.as_ref().is_ok_and(|it| it.is_accused && it.status == Status::Undecided));
        print(
            replayed.map_err(|failure| note(failure.message)).map_or(String::new(), |replayed| replayed.text),
        )
    })?;
    let count = |status| statuses.iter().filter(|&&it| it == status).count();
    let (files, undecided) = (statuses.len(), count(Status::Undecided));
    print(format!(
        "files={files} findings={} unusable={}\n",
        count(Status::Finding),
        count(Status::BadInput)
    ))?;
    if undecided > 0 {
        note(format!("files without a verdict: {undecided}; `irmut check` says why"));
    }
    // A corpus is kept for the code that it reaches, and some of any corpus cannot be judged.
    let is_corpus = owed == 0 && 2 * undecided <= files;
    let statuses = statuses.into_iter().filter(|&status| !(is_corpus && status == Status::Undecided));
    Ok(Status::of(statuses.chain([Status::Done])))
}

fn replay_file(
    reproducer: &Reproducer,
    subjects: &[Subject],
    baseline: Option<&Subject>,
    args: &Args,
    inputs: &mut Inputs,
) -> Result<Replayed, Failure> {
    let (file, bytes) = (&reproducer.file, inputs.bytes(&reproducer.file)?);
    let commented = || serde_json::from_value(opening_comment(&bytes, "kind:")?.into()).ok();
    let accused_of = reproducer.record.as_ref().map(|record| record.kind).or_else(commented);
    let Tasks { mut all, omissions } = if reproducer.is_stored() {
        let input = inputs.vet(file, bytes)?;
        let job = reproducer.job(&subjects[0], &input).map_err(|error| failure_in(file, error))?;
        Tasks { all: vec![Task { label: String::new(), input, job, is_asked_for: true }], omissions: 0 }
    } else {
        tasks(file, &bytes, inputs, &subjects[0], &args.how)?
    };
    let (mut statuses, mut text) =
        (Vec::from_iter((omissions > 0).then_some(Status::Undecided)), String::new());
    all.reverse();
    while let Some(task) = all.pop() {
        let name = format!("{}{}", reproducer.name().display(), task.label);
        if let [subject] = subjects {
            let (harness, judged) = run_on(reproducer, &task, subject, baseline, args)?;
            statuses.push(status(accused_of, &judged));
            text.extend(
                report(reproducer, &task, &harness, &judged, baseline).map(|it| format!("{name}: {it}\n")),
            );
            all.extend(judged.hidden_tasks(&task, args.how.sandbox())?.into_iter().rev());
        } else {
            let (status, cells) = compare(reproducer, &task, accused_of, subjects, args)?;
            statuses.push(status);
            text += &table_row(cells, &name);
        }
    }
    Ok(Replayed { status: Status::of(statuses), is_accused: accused_of.is_some(), text })
}

fn table_row(cells: impl IntoIterator<Item = String>, name: &str) -> String {
    cells.into_iter().map(|cell| format!("{cell:<14}")).collect::<String>() + name + "\n"
}

/// Findings below `--min-severity` are left out.
fn run_on(
    reproducer: &Reproducer,
    task: &Task,
    subject: &Subject,
    baseline: Option<&Subject>,
    Args { how, severity, .. }: &Args,
) -> Result<(Harness, Judged), Failure> {
    let file = &reproducer.file;
    // An old bug in one function must not hide a new one in the next.
    let job = Job { judges_all: baseline.is_some(), ..how.job(subject, task)? };
    let mut harness = Harness::new(&job).map_err(|error| failure_in(file, error))?;
    let judged = Judged::new(&mut harness, &task.input, baseline, how.sandbox(), |_, _| ());
    let mut judged = judged.map_err(|error| failure_in(file, error))?;
    judged.findings.retain(|(finding, _)| finding.severity() >= severity.least);
    Ok((harness, judged))
}

/// A module that comes out unchanged needs no verdict, and neither does a crash that is gone.
fn status(accused_of: Option<Kind>, judged: &Judged) -> Status {
    let was_a_crash = accused_of.is_some_and(|kind| !kind.is_of_meaning());
    match (judged.status(), judged.outcome.doubt()) {
        (Status::Finding, _) => Status::Finding,
        (_, Some(Reason::NotCarried(_))) => Status::Undecided,
        (_, Some(_)) if !was_a_crash => Status::Undecided,
        _ => Status::Done,
    }
}

/// The status over several LLVMs, and one word for each.
fn compare(
    reproducer: &Reproducer,
    task: &Task,
    accused_of: Option<Kind>,
    subjects: &[Subject],
    args: &Args,
) -> Result<(Status, Vec<String>), Failure> {
    let mut runs: Vec<_> =
        subjects.iter().map(|subject| Ok(run_on(reproducer, task, subject, None, args)?.1)).collect();
    if runs.iter().all(Result::is_err) {
        return Err(runs.swap_remove(0).err().expect("all are errors"));
    }
    let cell = |run: &Result<Judged, Failure>| match run.as_ref().map(|judged| &judged.outcome) {
        Ok(Outcome::Unjudged) => "ok".to_owned(),
        Ok(outcome) => outcome.name().to_owned(),
        Err(failure) => {
            note(&failure.message);
            "unusable".to_owned()
        }
    };
    let status = Status::of(runs.iter().flatten().map(|judged| status(accused_of, judged)));
    Ok((status, runs.iter().map(cell).collect()))
}

/// What there is to say. A stored finding has its report, and gets one line.
fn report(
    reproducer: &Reproducer,
    task: &Task,
    harness: &Harness,
    judged: &Judged,
    baseline: Option<&Subject>,
) -> Option<String> {
    let Some((finding, novelty)) = judged.lead() else {
        return match (&reproducer.record, judged.outcome.doubt()) {
            _ if judged.outcome.finding().is_some() => None,
            (None, Some(reason @ Reason::NotCarried(_))) => Some(format!("inconclusive: {reason}")),
            (None, _) => None,
            (Some(record), Some(reason)) if record.kind.is_of_meaning() => {
                Some(format!("no longer fires, but the oracle is inconclusive: {reason}"))
            }
            (Some(_), _) => Some("no longer fires".to_owned()),
        };
    };
    let report = match &reproducer.record {
        None => describe(finding, harness, &task.input, &reproducer.file),
        Some(record) if finding.kind() == record.kind => format!("still fires: {}", record.title),
        Some(record) => {
            let (now, then) = (finding.kind().name(), record.kind.name());
            format!("still fires, as {now} and no longer as {then}: {}", record.title)
        }
    };
    let label = novelty
        .zip(baseline)
        .map(|(novelty, baseline)| novelty.explained(&finding.into(), baseline.full_name()));
    Some(label.map_or(report.clone(), |label| format!("{}\n  {label}", report.trim_end())))
}
