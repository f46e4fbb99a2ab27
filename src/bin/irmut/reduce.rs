//! `irmut reduce`, which cuts one file down to its bug.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use irmut::ir::Module;
use irmut::oracle::Settings;
use irmut_findings::{
    Known, Reduced, Reducer, Reduction, Store, TOO_SOON, Triaged, examine, lock_folder, write_atomically,
};
use irmut_run::{Harness, Job, Outcome, RunError, Subject};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::files::{Inputs, failure_in, note, print, wants_bitcode, write_module};
use crate::focus::Focus;
use crate::how::HowToRun;
use crate::judged::Judged;
use crate::pace::from_any_process;
use crate::second_run::SecondRun;
use crate::status::{CommandResult, Failure, Status};
use crate::tasks::{Task, tasks};

#[derive(clap::Args)]
pub struct Args {
    /// A module that shows a bug
    file: PathBuf,

    #[command(flatten)]
    how: HowToRun,

    /// Where the reduced module goes; bitcode if it ends in .bc [default: standard output]
    #[arg(short, long, help_heading = "Output", value_name = "OUT")]
    output: Option<PathBuf>,

    /// Also write a report in Markdown, to paste into an issue
    #[arg(long, help_heading = "Output", value_name = "FILE")]
    report: Option<PathBuf>,

    /// Also write DIR/findings/ID/ as a campaign would, with a report, a lit test and a pair
    #[arg(long, help_heading = "Output", value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Write the smallest module so far after this long, as at Ctrl-C
    #[arg(long, help_heading = "Output", value_name = "SECONDS", default_value_t = 300)]
    time: u32,

    #[command(flatten)]
    focus: Focus,
}

impl Args {
    /// How a task is run, and on what.
    fn job(&self, subject: &Subject, task: &Task) -> Result<(Job, Vec<u8>), Failure> {
        let (mut job, mut unused) = (self.how.job(subject, task)?, Settings::quick());
        let oracle = job.oracle.as_mut().unwrap_or(&mut unused);
        oracle.threads = std::thread::available_parallelism().map_or(1, usize::from);
        let input = self.focus.applied(&task.input, oracle).map_err(|cause| failure_in(&self.file, cause))?;
        Ok((job, input))
    }
}

struct Bug {
    reduced: Box<Reduced>,
    shows_in_second_run: bool,
}

/// Looks for a bug in one input after another, within one budget.
struct Hunt<'a> {
    args: &'a Args,
    end: Instant,
    is_interrupted: Arc<AtomicBool>,
    /// The first reason why `irmut check` would not call the inputs so far ok.
    doubt: Option<String>,
}

impl Hunt<'_> {
    /// The bug of an input, or else of its second run.
    fn bug_in(&mut self, job: &Job, input: &[u8]) -> Result<Option<Bug>, Failure> {
        let first = match self.reduce(job, input)? {
            Ok(reduced) => return Ok(Some(Bug { reduced, shows_in_second_run: false })),
            Err(outcome) => outcome,
        };
        let mut judged = Judged::from(first);
        if let Some(second) = SecondRun::after(job, input, &judged.outcome) {
            if Instant::now() >= self.end {
                return Err(self.too_soon());
            }
            match self.reduce(&second.job, &second.input)? {
                Ok(reduced) => return Ok(Some(Bug { reduced, shows_in_second_run: true })),
                Err(outcome) => judged.add(outcome.into()),
            }
        }
        let unsteady = judged.lead().map(|it| format!("a {} shows in some runs only", it.0.kind().name()));
        self.doubt = self.doubt.take().or(unsteady).or(judged.outcome.doubt_in_words());
        Ok(None)
    }

    fn too_soon(&self) -> Failure {
        let words = "--time ran out before any bug showed; give more, or name a --function";
        Failure { status: Status::Undecided, ..failure_in(&self.args.file, words) }
    }

    /// The bug, or else what `irmut check` makes of the input.
    fn reduce(&self, job: &Job, input: &[u8]) -> Result<Result<Box<Reduced>, Outcome>, Failure> {
        let (sandbox, file) = (self.args.how.sandbox(), &self.args.file);
        let reducer = Reducer { sandbox, budget: self.end.saturating_duration_since(Instant::now()) };
        match reducer.reduce_in_time(job, input, self.is_interrupted.clone(), Rc::new(from_any_process())) {
            Ok(Reduction::Reduced(reduced)) => Ok(Ok(reduced)),
            Ok(Reduction::NoBug(Some(outcome))) if !outcome.functions().is_empty() => Ok(Err(*outcome)),
            Ok(Reduction::NoBug(_)) => {
                let mut harness = Harness::new(&Job { judges_all: true, ..job.clone() })?;
                examine(sandbox, &mut harness, input, |_, _| ())
                    .map(Err)
                    .map_err(|error| failure_in(file, error))
            }
            Err(RunError::Interrupted(cause))
                if cause == TOO_SOON && !self.is_interrupted.load(Ordering::Relaxed) =>
            {
                Err(self.too_soon())
            }
            Err(error) => Err(failure_in(file, error)),
        }
    }
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let end = Instant::now() + Duration::from_secs(args.time.into());
    let subject = args.how.job.subject.subject()?;
    inputs.accept(&subject);
    let tasks = tasks(&args.file, &inputs.bytes(&args.file)?, inputs, &subject, &args.how)?;
    let is_interrupted = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, is_interrupted.clone())?;
    }
    let mut hunt = Hunt { args, end, is_interrupted: is_interrupted.clone(), doubt: None };
    let (mut tried, mut found) = (Vec::new(), None);
    for task in &tasks.all {
        let (job, input) = args.job(&subject, task)?;
        tried.push(Harness::new(&job)?.passes().to_owned());
        found = hunt.bug_in(&job, &input)?;
        if found.is_some() {
            break;
        }
    }
    tried.dedup();
    let Some(Bug { mut reduced, shows_in_second_run }) = found else {
        let passes = tried.join(" or ");
        let doubt = hunt
            .doubt
            .or((tasks.omissions > 0).then(|| "not every RUN line could be run as it is written".to_owned()));
        let (words, status) = match doubt {
            Some(doubt) => (
                format!("there is nothing to reduce, but the check under {passes} is inconclusive: {doubt}"),
                Status::Undecided,
            ),
            None => (format!("it shows no bug under {passes}, so there is nothing to reduce"), Status::Done),
        };
        note(failure_in(&args.file, words).message);
        return Ok(status);
    };
    let write = |path: &PathBuf, text: String| {
        write_atomically(path, irmut::ir::printable(&text).as_bytes())
            .map_err(|error| failure_in(path, format!("cannot write: {error}")))
    };
    match args.output.as_ref().filter(|path| path.as_os_str() != "-") {
        Some(path) if wants_bitcode(Some(path)) => {
            write_module(&Module::parse(reduced.bitcode())?, "", Some(path))?
        }
        Some(path) => write(path, irmut::ir::inert(&reduced.file()))?,
        None => print(irmut::ir::inert(&reduced.file()))?,
    }
    args.report.iter().try_for_each(|path| write(path, reduced.report()))?;
    let mut remarks = reduced.notes();
    remarks.extend(shows_in_second_run.then(|| SecondRun::REMARK.to_owned()));
    remarks.extend(reduced.known.iter().map(ToString::to_string));
    if let Some(dir) = &args.out_dir {
        let _lock = lock_folder(dir)?;
        let mut store = Store::open(dir, Known::default())?;
        store.reducer.sandbox = args.how.sandbox();
        if let Triaged::New(record) | Triaged::Again(record) = store.add(&mut reduced)? {
            remarks.push(format!("It is stored in {}.", dir.join("findings").join(record.id).display()));
        }
    }
    note(format!(
        "{}\n  severity: {}\n  cause: {}\n  passes: {}\n  instructions: {}, from {}{}{}",
        reduced.title,
        reduced.finding.severity(),
        reduced.cause,
        reduced.job.passes(),
        reduced.instructions,
        reduced.original_instructions,
        match (reduced.is_complete, is_interrupted.load(Ordering::Relaxed)) {
            (true, _) => "",
            (false, true) => "; interrupted",
            (false, false) => "; stopped by --time",
        },
        remarks.iter().map(|remark| format!("\n  {remark}")).collect::<String>()
    ));
    Ok(Status::Finding)
}
