//! What a file asks to be run through: by its opening comments, or else by its `RUN` lines.

use std::path::Path;

use irmut::ir::Module;
use irmut_run::{Job, LitTest, Note, Part, Run, Sandbox, Stage, Subject, names_work, without_target};

use crate::files::{Inputs, failure_in, note, shown};
use crate::how::HowToRun;
use crate::status::Failure;

/// One module, and one way to run it.
#[derive(Clone)]
pub struct Task {
    /// What tells it from the file's other tasks, with a space in front; empty if there are none.
    pub label: String,
    /// The vetted module.
    pub input: Vec<u8>,
    /// What the file asks for, before the command line has its say.
    pub job: Job,
    /// False if the file names no passes or back end, so that the job has the default.
    pub is_asked_for: bool,
}

/// All that a file asks for.
#[derive(Default)]
pub struct Tasks {
    pub all: Vec<Task>,
    /// How many of its `RUN` lines ask for something that no task does.
    pub omissions: usize,
}

/// What an `opt` hands on to the `llc` after it; `None` if it dies, which its own task shows.
fn result_of(opt: &Job, input: &[u8], sandbox: Sandbox) -> Result<Option<Vec<u8>>, Failure> {
    let Ok(mut stage) = Stage::new(opt) else { return Ok(None) };
    let mut sent = sandbox.collect(opt, input, |inside| {
        let module = Module::parse_for(input, Some(stage.target())).ok();
        let result = module.and_then(|module| stage.optimize(module).ok()?.module);
        result.filter(|it| it.verify().is_ok()).into_iter().for_each(|it| inside.send(it.to_bitcode()));
    })?;
    Ok(sent.pop())
}

/// A file's tasks, of which there is at least one. If the command line says what to run, `RUN` lines only
/// serve to split the file.
pub fn tasks(
    path: &Path,
    file: &[u8],
    inputs: &mut Inputs,
    subject: &Subject,
    how: &HowToRun,
) -> Result<Tasks, Failure> {
    let commented = Job::on(subject).with_comments(file).map_err(|error| failure_in(path, error))?;
    let test =
        if how.is_told() || names_work(file) { LitTest::default() } else { LitTest::read(file, subject) };
    test.notes.iter().for_each(|Note { line, text, .. }| note(format!("{}:{line}: {text}", shown(path))));
    let mut tasks =
        Tasks { all: Vec::new(), omissions: test.notes.iter().filter(|it| it.is_omission).count() };
    let is_asked_for = names_work(file) || !test.runs.is_empty();
    for Part { name, text } in LitTest::parts(file) {
        let mut runs = Vec::from_iter(test.runs.iter().filter(|run| run.part == name).cloned());
        runs.extend(test.runs.is_empty().then(|| Run { part: None, fed_by: None, job: commented.clone() }));
        if runs.is_empty() {
            name.inspect(|name| {
                note(format!("{}: passed over {name}, which no RUN line reads", shown(path)))
            });
            continue;
        }
        // irmut would give the module this machine's target, whose costs and layout the test is not written for.
        let has_no_target = |run: &Run| !run.job.names_a_processor() && run.job.triple.is_none();
        let goes_without =
            !test.runs.is_empty() && !how.job.names_a_machine() && runs.iter().all(has_no_target);
        let input = inputs.vet(path, if goes_without { without_target(text) } else { text })?;
        for Run { job, fed_by, .. } in runs {
            let words: Vec<_> =
                name.iter().cloned().chain((test.runs.len() > 1).then(|| job.summary())).collect();
            let label = if words.is_empty() { String::new() } else { format!(" ({})", words.join(", ")) };
            match fed_by.map_or(Ok(Some(input.clone())), |opt| {
                result_of(&opt.fitted_to(&input), &input, how.sandbox())
            })? {
                Some(input) => tasks.all.push(Task { label, input, job, is_asked_for }),
                None => tasks.omissions += 1,
            }
        }
    }
    if tasks.all.is_empty() {
        Err(failure_in(path, "it is split into files, and none of them is IR"))
    } else {
        Ok(tasks)
    }
}
