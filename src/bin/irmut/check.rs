//! `irmut check`: a verdict on each function of a module, or of a folder of tests.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use irmut::ir::Module;
use irmut::oracle::{self, Baseline};
use irmut_findings::{describe, describe_function, describe_unsaved, fold_advice};
use irmut_process::in_parallel;
use irmut_run::{Finding, Harness, Job, Outcome, Subject, names_work, text_of};
use walkdir::WalkDir;

use crate::checked::{Checked, Tally};
use crate::files::{Inputs, failure_in, note, print, print_coloured, shown, unreadable};
use crate::focus::Focus;
use crate::how::HowToRun;
use crate::jobs::Jobs;
use crate::judged::Judged;
use crate::pace::from_any_process;
use crate::second_run::SecondRun;
use crate::status::{CommandResult, Failure, Status};
use crate::subject::BaselineArguments;
use crate::tasks::{Task, Tasks, tasks};

#[derive(clap::Args)]
pub struct Args {
    /// The source, or a folder of tests. Without AFTER, --passes or --codegen, its @tgt is checked against
    /// its @src, or else it is run as its opening comment or its RUN lines say
    file: PathBuf,

    /// The optimised module
    #[arg(conflicts_with_all = ["passes", "codegen"])]
    after: Option<PathBuf>,

    #[command(flatten)]
    how: HowToRun,

    #[command(flatten)]
    baseline: BaselineArguments,

    #[command(flatten)]
    jobs: Jobs,

    /// Also say where a fold stops at commuted operands, an added flag or a second use
    #[arg(long, conflicts_with_all = ["after", "codegen"], help_heading = "Output")]
    fold_advice: bool,

    /// Print JSON
    #[arg(long, help_heading = "Output")]
    json: bool,

    /// Inputs to try for each function
    #[arg(long, help_heading = "How hard to look", value_name = "N", default_value_t = NonZeroUsize::new(oracle::Settings::thorough().inputs).unwrap_or(NonZeroUsize::MIN))]
    inputs: NonZeroUsize,

    /// Decides the inputs
    #[arg(long, help_heading = "How hard to look", value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The most steps in one run
    #[arg(long, help_heading = "How hard to look", value_name = "N", default_value_t = oracle::Settings::thorough().fuel)]
    fuel: u64,

    #[command(flatten)]
    focus: Focus,
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let subject = args.how.job.subject.subject()?;
    inputs.accept(&subject);
    let checker = Checker { args, baseline: args.baseline.baseline(&subject)?, subject };
    let (is_folder, mut tally) = (args.file.is_dir() && args.after.is_none(), Tally::default());
    let paths = if is_folder { tests_in(&args.file)? } else { vec![args.file.clone()] };
    // One file's runs are shared out among the workers, and a folder's files are.
    let (for_files, for_runs) =
        if paths.len() > 1 { (args.jobs.count().get(), 1) } else { (1, args.jobs.count().get()) };
    let mut is_one_run = false;
    in_parallel(
        &paths,
        for_files,
        |path| checker.check(path, inputs, for_runs),
        |path, checked| {
            tally.files += 1;
            let (runs, omissions) = match checked {
                Ok((runs, 0)) if runs.is_empty() && !is_folder => return Err(lacking(path, "src")),
                Err(failure) if is_folder => (vec![(String::new(), Err(failure))], 0),
                checked => checked?,
            };
            is_one_run = runs.len() == 1 && !is_folder;
            tally.omissions += omissions;
            tally.passed_over += usize::from(runs.is_empty());
            for (label, run) in runs {
                let mut checked = match run {
                    Err(failure) if !is_one_run => {
                        note(failure.message);
                        tally.unusable += 1;
                        continue;
                    }
                    run => run?,
                };
                let name = shown(path) + &label;
                match (is_one_run, args.json) {
                    (true, true) => print(format!("{}\n", checked.json))?,
                    (true, false) => print_coloured(&checked.text)?,
                    (false, true) => checked.json["name"] = name.into(),
                    (false, false) => print(format!("{name}: {}", checked.text))?,
                }
                tally.runs.push(checked);
            }
            Ok(())
        },
    )?;
    if !is_one_run {
        print(if args.json { format!("{}\n", tally.json()) } else { tally.text() })?;
    }
    if tally.runs.is_empty() && tally.unusable == 0 {
        return Err(failure_in(&args.file, "nothing in it says what irmut can run; give --passes"));
    }
    if tally.omissions > 0 {
        note(format!("RUN lines that were not run as they are written: {}", tally.omissions));
    }
    Ok(tally.status())
}

fn tests_in(folder: &Path) -> Result<Vec<PathBuf>, Failure> {
    let is_test =
        |path: &Path| path.extension().is_some_and(|end| end == "ll" || end == "bc") && !path.is_dir();
    let paths = WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.map(|entry| entry.into_path()));
    let paths: Vec<_> = paths.collect::<Result<_, _>>().map_err(|error| failure_in(folder, error))?;
    Ok(paths.into_iter().filter(|path| is_test(path)).collect())
}

fn lacking(path: &Path, name: &str) -> Failure {
    failure_in(
        path,
        format!("no @{name} is defined; give --passes or a second file, or define @src and @tgt"),
    )
}

/// Whether a file has a comment or a `RUN` line to go by, and no pair, which would win over them.
fn says_what_to_run(file: &[u8]) -> bool {
    let text = text_of(file);
    let defines =
        |name| text.lines().any(|line| line.trim_start().starts_with("define") && line.contains(name));
    !(defines("@src(") && defines("@tgt("))
        && (text.contains("RUN:") || names_work(file) || Job::default().with_comments(file).is_err())
}

/// A label, as a [`Task`] has, and what came of the run.
type Run = (String, Result<Checked, Failure>);

struct Checker<'a> {
    args: &'a Args,
    subject: Subject,
    baseline: Option<Subject>,
}

impl Checker<'_> {
    /// The runs of a file, which are none if nothing says what to do with it, and its omissions.
    fn check(&self, path: &Path, inputs: &mut Inputs, jobs: usize) -> Result<(Vec<Run>, usize), Failure> {
        let (args, file) = (self.args, inputs.bytes(path)?);
        let is_told = args.how.is_told();
        if is_told || args.after.is_none() && says_what_to_run(&file) {
            let Tasks { mut all, omissions } = tasks(path, &file, inputs, &self.subject, &args.how)?;
            all.retain(|task| is_told || task.is_asked_for);
            let mut runs = Vec::new();
            in_parallel(
                &all,
                jobs,
                |task| self.runs(path, task),
                |_, more| {
                    runs.extend(more);
                    Ok::<_, Failure>(())
                },
            )?;
            return Ok((runs, omissions));
        }
        let plainly = |finding: &Finding| format!("{}: {}", finding.kind().name(), finding.symptom);
        let run = |outcome: Outcome| (String::new(), Ok(Checked::new(&outcome.into(), &plainly, None)));
        Ok((Vec::from_iter(self.compare(path, file, inputs)?.map(run)), 0))
    }

    /// A task's run, and those of the functions that an old crash hides in it.
    fn runs(&self, path: &Path, task: &Task) -> Vec<Run> {
        let (checked, hidden) = self
            .run(path, task)
            .map_or_else(|failure| (Err(failure), Vec::new()), |(it, hidden)| (Ok(it), hidden));
        let hidden = hidden.iter().map(|task| (task.label.clone(), self.run(path, task).map(|run| run.0)));
        [(task.label.clone(), checked)].into_iter().chain(hidden).collect()
    }

    fn oracle(&self) -> oracle::Settings {
        let (args, mut oracle) = (self.args, oracle::Settings::thorough());
        (oracle.inputs, oracle.seed, oracle.fuel) = (args.inputs.get(), args.seed, args.fuel);
        // A folder's files keep the cores busy as it is.
        oracle.threads = if args.file.is_dir() { 1 } else { args.jobs.count().get() };
        oracle
    }

    fn run(&self, path: &Path, task: &Task) -> Result<(Checked, Vec<Task>), Failure> {
        let (how, sandbox, mut oracle) = (&self.args.how, self.args.how.sandbox(), self.oracle());
        let input =
            &self.args.focus.applied(&task.input, &mut oracle).map_err(|cause| failure_in(path, cause))?;
        let job = match task.job.generates_code() && how.job.is_bare() {
            // A bare `--codegen` only asks for what the file already describes.
            true => how.job.applied_to(task.job.clone()).fitted_to(input),
            false => how.job(&self.subject, task)?,
        };
        let job = Job { oracle: Some(oracle), judges_all: true, ..job };
        let mut harness = Harness::new(&job).map_err(|error| match how.passes {
            Some(_) => error.into(),
            None => failure_in(path, error),
        })?;
        let failed = |error| failure_in(path, error);
        let judge = |harness: &mut Harness, input: &[u8]| {
            Judged::new(harness, input, self.baseline.as_ref(), sandbox, progress()).map_err(failed)
        };
        let mut judged = judge(&mut harness, input)?;
        let (hidden, found_first) =
            (judged.hidden_tasks(task, sandbox).map_err(failed)?, judged.findings.clone());
        let mut second = None;
        if judged.status() != Status::Finding
            && let Some(run) = SecondRun::after(&job, input, &judged.outcome)
        {
            let mut harness = Harness::new(&run.job)?;
            judged.add(judge(&mut harness, &run.input)?);
            second = Some((harness, run.input));
        }
        let shows_one = judged.outcome.functions().len() > 1 && !job.generates_code();
        let describe = if shows_one { describe_function } else { describe };
        let describe = |finding: &Finding| match &second {
            Some((harness, input)) if found_first.iter().all(|first| first.0 != *finding) => {
                describe_unsaved(finding, harness, input) + SecondRun::REMARK
            }
            _ => describe(finding, &harness, input, path),
        };
        let mut checked = Checked::new(&judged, &describe, self.baseline.as_ref());
        if let Some(module) = harness.load(input).ok().filter(|_| !self.args.focus.is_given()) {
            checked.account_for_internal_functions(&module, &judged.outcome);
        }
        if self.args.fold_advice && !job.generates_code() {
            checked.advise(&fold_advice(sandbox, &mut harness, input).map_err(failed)?);
        }
        Ok((checked, hidden))
    }

    /// Compares two modules, or `@src` and `@tgt`. `None` if the one module has no `@src`.
    fn compare(&self, path: &Path, file: Vec<u8>, inputs: &mut Inputs) -> Result<Option<Outcome>, Failure> {
        let given = self.args.how.job.job(Job::default());
        let (target, mut settings) = (given.target()?, self.subject.ruling(self.oracle()));
        let load = |inputs: &mut Inputs, path: &Path, file| {
            Module::parse_for(&inputs.vet_whole(path, file)?, Some(&target))
                .map_err(|error| unreadable(path, &error))
        };
        let source = load(inputs, path, file)?;
        if self.baseline.is_some() && !self.args.file.is_dir() {
            return Err(Failure::bad_input("a baseline needs --passes or --codegen to run".to_owned()));
        }
        let is_defined = |name| source.function(name).is_some_and(|function| !function.is_declaration());
        let mut outcome = match (&self.args.after, ["src", "tgt"].map(is_defined)) {
            (Some(after), _) => {
                let file = inputs.bytes(after)?;
                let (after, focus) = (load(inputs, after, file)?, &self.args.focus);
                focus.apply(&source, &mut settings).map_err(|cause| failure_in(path, cause))?;
                let (lowered, mut progress) = (Baseline::new(&source), progress());
                let reports = lowered.check_each(&after, &settings);
                let all = reports.len();
                let reports = reports.zip(1..).inspect(|(_, done)| progress(*done, all));
                reports.map(|(report, _)| report).collect()
            }
            (None, [false, _]) => return Ok(None),
            (None, [_, false]) => return Err(lacking(path, "tgt")),
            _ => {
                settings.functions.extend(self.args.focus.is_given().then(|| "src".to_owned()));
                self.args.focus.apply(&source, &mut settings).map_err(|cause| failure_in(path, cause))?;
                Outcome::from_iter([oracle::check_function_pair(&source, "src", "tgt", &settings)])
            }
        };
        outcome.locate_undefined(|| Some(source));
        Ok(Some(outcome))
    }
}

/// Says how many functions are done.
fn progress() -> impl FnMut(usize, usize) + 'static {
    let tell = from_any_process();
    move |done, all| {
        if done < all { tell(&format!("checked {done} of {all} functions")) } else { Default::default() }
    }
}
