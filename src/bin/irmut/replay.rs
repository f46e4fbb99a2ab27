//! `irmut replay`, which runs stored files and findings again.

use std::path::PathBuf;
use std::time::Duration;

use irmut_findings::{DEFAULT_TIMEOUT, Header, Reproducer, Verdict, describe, run_isolated};
use irmut_harness::{Harness, Settings, Subject};

use crate::files::{Inputs, failure_in, note, print};
use crate::status::{CommandResult, Failure, Status};
use crate::subject::SubjectArguments;
use crate::target::CodegenArguments;

#[derive(clap::Args)]
pub struct Args {
    /// Files, campaigns' folders, findings' folders, or folders of these
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    how: HowToRun,
}

/// What overrides a file's or a finding's own settings.
#[derive(clap::Args)]
pub struct HowToRun {
    /// The pipeline [default: a file's `; passes:` or `; codegen:` comment, else `default<O2>`]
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
    pub fn settings(&self, subject: &Subject, mut header: Header, input: &[u8]) -> Result<Settings, Failure> {
        if self.passes.is_some() || self.codegen.settings().is_some() {
            (header.passes, header.codegen) = (self.passes.clone(), self.codegen.settings());
        }
        header.triple = self.mtriple.clone().or(header.triple);
        header.options.extend_from_slice(&self.subject.llvm_option);
        let mut settings = header.settings_on(subject, input);
        settings.oracle = Settings::oracle_is_wanted()?.then(irmut::oracle::Settings::thorough);
        Ok(settings)
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let subject = args.how.subject.subject()?;
    // A CPU is left to each file, whose triple it may depend on.
    let mut given = args.how.settings(&subject, Header::default(), b"")?;
    given.codegen = None;
    Harness::new(&given)?;
    let mut reproducers = Vec::new();
    for path in &args.paths {
        reproducers.extend(Reproducer::find(path)?);
    }
    // A campaign that found nothing is a pass; a path that holds nothing is a mistake.
    if reproducers.is_empty() && !args.paths.iter().any(|path| path.join("findings").is_dir()) {
        return Err(failure_in(&args.paths[0], "there is no file to replay"));
    }
    let (mut findings, mut unusable) = (0, 0);
    for reproducer in &reproducers {
        match replay(reproducer, &subject, &args.how, inputs) {
            Ok((fires, report)) => {
                findings += u32::from(fires);
                report
                    .iter()
                    .try_for_each(|text| print(format!("{}: {text}\n", reproducer.name().display())))?;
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

/// Whether it shows a bug, and what there is to say. A stored finding has its report, and gets one line.
fn replay(
    reproducer: &Reproducer,
    subject: &Subject,
    how: &HowToRun,
    inputs: &mut Inputs,
) -> Result<(bool, Option<String>), Failure> {
    let file = &reproducer.file;
    let input = inputs.vetted(file)?;
    let header = reproducer.header(&input).map_err(|error| failure_in(file, error))?;
    let mut harness =
        Harness::new(&how.settings(subject, header, &input)?).map_err(|error| failure_in(file, error))?;
    let verdict =
        run_isolated(&mut harness, &input, how.timeout()).map_err(|error| failure_in(file, error))?;
    let report = match (&reproducer.record, &verdict) {
        (None, Verdict::Found(finding)) => Some(describe(finding, &harness, &input, file)),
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
    Ok((matches!(verdict, Verdict::Found(_)), report))
}
