//! `irmut replay`

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::time::Duration;

use irmut_findings::{DEFAULT_TIMEOUT, describe, run_isolated};
use irmut_harness::{DEFAULT_PASSES, Harness, Settings};

use crate::files::{Inputs, failure_in, note, print};
use crate::status::{CommandResult, Failure, Status};

/// Files that live beside IR in a folder of findings.
const NOT_IR: [&str; 4] = ["md", "json", "txt", "html"];

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// The pipeline [default: a file's `; passes:` comment, else `default<O2>`]
    #[arg(long, value_name = "P")]
    passes: Option<String>,

    /// Override each module's triple and data layout
    #[arg(long, value_name = "T")]
    mtriple: Option<String>,

    /// The processor time after which the passes count as hung
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT.as_secs() as u32, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let mut replay = Replay { args, harnesses: HashMap::new() };
    replay.harness(args.passes.as_deref().unwrap_or(DEFAULT_PASSES))?;
    let mut files = Vec::new();
    for path in &args.paths {
        collect(path, &mut files)?;
    }
    if files.is_empty() {
        return Err(failure_in(&args.paths[0], "there is no file to replay"));
    }
    let (mut findings, mut unusable) = (0, 0);
    for file in &files {
        match inputs.vetted(file).and_then(|input| replay.report_on(file, &input)) {
            Ok(None) => {}
            Ok(Some(report)) => {
                findings += 1;
                print(format!("{}: {report}\n", file.display()))?;
            }
            Err(failure) => {
                unusable += 1;
                note(failure.message);
            }
        }
    }
    print(format!("files={} findings={findings} unusable={unusable}\n", files.len()))?;
    Ok(match (findings, unusable) {
        (1.., _) => Status::Finding,
        (_, 1..) => Status::BadInput,
        _ => Status::Done,
    })
}

struct Replay<'a> {
    args: &'a Args,
    harnesses: HashMap<String, Harness>,
}

impl Replay<'_> {
    fn harness(&mut self, passes: &str) -> Result<&mut Harness, Failure> {
        Ok(match self.harnesses.entry(passes.to_owned()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let mut settings = Settings::default();
                (settings.passes, settings.triple) = (passes.to_owned(), self.args.mtriple.clone());
                settings.oracle = Settings::oracle_is_wanted()?.then(irmut::oracle::Settings::thorough);
                new.insert(Harness::new(&settings)?)
            }
        })
    }

    fn report_on(&mut self, file: &Path, input: &[u8]) -> Result<Option<String>, Failure> {
        let args = self.args;
        let passes = args.passes.as_deref().or_else(|| passes_comment(input)).unwrap_or(DEFAULT_PASSES);
        let harness = self.harness(passes).map_err(|failure| failure_in(file, failure.message))?;
        let finding = run_isolated(harness, input, Duration::from_secs(args.timeout.into()));
        Ok(finding
            .map_err(|error| failure_in(file, error))?
            .into_finding()
            .map(|finding| describe(&finding, harness, input, file)))
    }
}

/// The pipeline that a regression file names among its opening comments.
fn passes_comment(input: &[u8]) -> Option<&str> {
    let lines = input.utf8_chunks().next()?.valid().trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let mut comments = lines.filter(|line| !line.is_empty()).map_while(|line| line.strip_prefix(';'));
    comments.find_map(|comment| comment.trim_start().strip_prefix("passes:")).map(str::trim)
}

fn collect(path: &Path, files: &mut Vec<PathBuf>) -> Result<(), Failure> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let entries =
        std::fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|error| failure_in(path, error))?;
    entries.sort();
    for entry in entries {
        let is_hidden = entry.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_prose =
            entry.extension().is_some_and(|extension| NOT_IR.iter().any(|other| extension == *other));
        // A link to a folder could lead in a circle.
        if !is_hidden && !is_prose && (entry.is_file() || entry.is_dir() && !entry.is_symlink()) {
            collect(&entry, files)?;
        }
    }
    Ok(())
}
