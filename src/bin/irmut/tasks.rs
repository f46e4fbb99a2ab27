//! What a file asks to be run through: by its opening comments, or else by its `RUN` lines.

use std::path::Path;

use irmut_run::{Job, LitTest, Part, Subject, names_work};

use crate::files::{Inputs, failure_in, note, shown};
use crate::status::Failure;

/// One module, and one way to run it.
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

/// A file's tasks, of which there is at least one. With `is_told`, the command line says what to run, so
/// `RUN` lines only serve to split the file.
pub fn tasks(
    path: &Path,
    file: &[u8],
    inputs: &mut Inputs,
    subject: &Subject,
    is_told: bool,
) -> Result<Vec<Task>, Failure> {
    let commented = Job::on(subject).with_comments(file).map_err(|error| failure_in(path, error))?;
    let test = if is_told || names_work(file) { LitTest::default() } else { LitTest::read(file, subject) };
    test.notes.iter().for_each(|(line, text)| note(format!("{}:{line}: {text}", shown(path))));
    let (mut tasks, is_asked_for) = (Vec::new(), names_work(file) || !test.runs.is_empty());
    for Part { name, text } in LitTest::parts(file) {
        let own = test.runs.iter().filter(|run| run.part == name).map(|run| run.job.clone());
        let jobs: Vec<_> = if test.runs.is_empty() { vec![commented.clone()] } else { own.collect() };
        if jobs.is_empty() {
            note(format!(
                "{}: passed over {}, which no RUN line reads",
                shown(path),
                name.unwrap_or_default()
            ));
            continue;
        }
        let input = inputs.vet(path, text)?;
        for job in jobs {
            let words: Vec<_> =
                name.iter().cloned().chain((test.runs.len() > 1).then(|| job.summary())).collect();
            let label = if words.is_empty() { String::new() } else { format!(" ({})", words.join(", ")) };
            tasks.push(Task { label, input: input.clone(), job, is_asked_for });
        }
    }
    if tasks.is_empty() {
        Err(failure_in(path, "it is split into files, and none of them is IR"))
    } else {
        Ok(tasks)
    }
}
