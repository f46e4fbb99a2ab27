//! `irmut replay`, which runs stored files and findings again.

use std::path::PathBuf;
use std::time::Duration;

use irmut_findings::{DEFAULT_TIMEOUT, Header, Novelty, Record, Reproducer, Verdict, describe, run_isolated};
use irmut_run::{Harness, Settings, Subject};

use crate::files::{Inputs, failure_in, note, print};
use crate::jobs::{Job, jobs};
use crate::pace::Pace;
use crate::severity::MinSeverity;
use crate::status::{CommandResult, Failure, Status};
use crate::subject::{BaselineArguments, SubjectArguments};
use crate::target::CodegenArguments;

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

/// What overrides a file's or a finding's own settings.
#[derive(clap::Args)]
pub struct HowToRun {
    /// The pipeline [default: a file's `; passes:` or `; codegen:` comment, else its RUN lines, else `default<O2>`]
    #[arg(long, value_name = "P", conflicts_with = "codegen")]
    passes: Option<String>,

    #[command(flatten)]
    codegen: CodegenArguments,

    #[command(flatten)]
    pub subject: SubjectArguments,

    /// Override each module's triple and data layout
    #[arg(long, value_name = "T")]
    mtriple: Option<String>,

    /// The processor time after which the passes count as hung
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT.as_secs() as u32, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

impl HowToRun {
    /// Whether the command line says what to run.
    pub fn is_told(&self) -> bool {
        self.passes.is_some() || self.codegen.settings().is_some()
    }

    pub fn settings(&self, subject: &Subject, mut header: Header, input: &[u8]) -> Result<Settings, Failure> {
        if self.is_told() {
            (header.passes, header.codegen) = (self.passes.clone(), self.codegen.settings());
        }
        self.codegen.override_in(&mut header, self.mtriple.as_deref(), &self.subject.llvm_option);
        let mut settings = header.settings_on(subject, input);
        settings.oracle = Settings::oracle_is_wanted()?.then(irmut::oracle::Settings::thorough);
        Ok(settings)
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let subjects = args.how.subject.subjects()?;
    let baseline = args.baseline.baseline(&subjects[0])?;
    if baseline.is_some() && subjects.len() > 1 {
        return Err(Failure::bad_input("give one --llvm with --baseline, or several without it".to_owned()));
    }
    for subject in subjects.iter().chain(&baseline) {
        // A CPU is left to each file, whose triple it may depend on.
        let mut given = args.how.settings(subject, Header::default(), b"")?;
        given.codegen = None;
        given.options.clone_from(&args.how.subject.llvm_option);
        Harness::new(&given)?;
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

/// Whether any of a file's jobs shows a bug that is not old, and what there is to say.
fn replay_file(
    reproducer: &Reproducer,
    subjects: &[Subject],
    baseline: Option<&Subject>,
    args: &Args,
    inputs: &mut Inputs,
) -> Result<(bool, String), Failure> {
    let (file, mut fires, mut text) = (&reproducer.file, false, String::new());
    let jobs = if reproducer.record.is_some() || reproducer.damage.is_some() {
        let input = inputs.vetted(file)?;
        vec![Job {
            label: String::new(),
            header: reproducer.header(&input).map_err(|error| failure_in(file, error))?,
            input,
        }]
    } else {
        jobs(file, &inputs.bytes(file)?, inputs, &subjects[0], args.how.is_told())?
    };
    for job in &jobs {
        let name = format!("{}{}", reproducer.name().display(), job.label);
        if let [subject] = subjects {
            let (is_bug, report) = replay(reproducer, job, subject, baseline, args)?;
            fires |= is_bug;
            text.extend(report.map(|report| format!("{name}: {report}\n")));
        } else {
            let (is_bug, cells) = compare(reproducer, job, subjects, args)?;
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
    job: &Job,
    subject: &Subject,
    how: &HowToRun,
) -> Result<(Harness, Verdict), Failure> {
    let file = &reproducer.file;
    let (input, header) = (&job.input, job.header.clone());
    let mut harness =
        Harness::new(&how.settings(subject, header, input)?).map_err(|error| failure_in(file, error))?;
    let verdict =
        run_isolated(&mut harness, input, how.timeout()).map_err(|error| failure_in(file, error))?;
    Ok((harness, verdict))
}

/// Whether it shows a bug on any of several LLVMs, and one word for each.
fn compare(
    reproducer: &Reproducer,
    job: &Job,
    subjects: &[Subject],
    Args { how, severity, .. }: &Args,
) -> Result<(bool, Vec<String>), Failure> {
    let mut verdicts: Vec<_> =
        subjects.iter().map(|subject| Ok(run_on(reproducer, job, subject, how)?.1)).collect();
    if verdicts.iter().all(Result::is_err) {
        return verdicts.swap_remove(0).map(|_| (false, Vec::new()));
    }
    let cell = |verdict: &Result<Verdict, Failure>| match verdict {
        Ok(Verdict::Unjudged) => "ok".to_owned(),
        Ok(verdict) => verdict.name().to_owned(),
        Err(failure) => {
            note(&failure.message);
            "unusable".to_owned()
        }
    };
    Ok((
        verdicts
            .iter()
            .any(|verdict| matches!(verdict, Ok(Verdict::Found(it)) if it.severity() >= severity.least)),
        verdicts.iter().map(cell).collect(),
    ))
}

/// Whether it shows a bug that is not old, and what there is to say. A stored finding has its report, and gets one line.
fn replay(
    reproducer: &Reproducer,
    job: &Job,
    subject: &Subject,
    baseline: Option<&Subject>,
    Args { how, severity, .. }: &Args,
) -> Result<(bool, Option<String>), Failure> {
    let input = &job.input;
    let (file, (harness, verdict)) = (&reproducer.file, run_on(reproducer, job, subject, how)?);
    let report = match (&reproducer.record, &verdict) {
        (_, Verdict::Found(finding)) if finding.severity() < severity.least => return Ok((false, None)),
        (None, Verdict::Found(finding)) => Some(describe(finding, &harness, input, file)),
        (None, Verdict::Inconclusive { reason, detail, .. }) if reason == "not-carried" => {
            Some(format!("inconclusive: {detail}"))
        }
        (None, _) => None,
        (Some(record), Verdict::Found(finding)) if finding.kind == record.kind => {
            Some(format!("still fires: {}", record.title))
        }
        (Some(record), Verdict::Found(finding)) => Some(format!(
            "still fires, as {} and no longer as {}: {}",
            finding.kind.name(),
            record.kind.name(),
            record.title
        )),
        (Some(record), Verdict::Inconclusive { detail, .. }) if record.finding.witness.is_some() => {
            Some(format!("no longer fires, but the oracle is inconclusive: {detail}"))
        }
        (Some(_), _) => Some("no longer fires".to_owned()),
    };
    let (Verdict::Found(finding), Some(baseline)) = (&verdict, baseline) else {
        return Ok((matches!(verdict, Verdict::Found(_)), report));
    };
    let novelty = Novelty::of(finding.kind, harness.settings(), input, baseline, how.timeout())?;
    Ok((
        novelty != Novelty::Old,
        report.map(|report| format!("{}\n  {}", report.trim_end(), novelty.explained(baseline))),
    ))
}
