//! What a file asks to be run through: by its opening comment, or else by its `RUN` lines.

use std::path::Path;

use irmut_findings::{Header, LitTest, Part};
use irmut_run::Subject;

use crate::files::{Inputs, failure_in, note, shown};
use crate::status::Failure;

/// One module, and one way to run it.
pub struct Job {
    /// What tells it from the file's other jobs, with a space in front; empty if there are none.
    pub label: String,
    /// Vetted.
    pub input: Vec<u8>,
    /// It names no stage if the file does not say.
    pub header: Header,
}

/// At least one. With `is_told`, the command line says what to run, so `RUN` lines only serve to split the file.
pub fn jobs(
    path: &Path,
    file: &[u8],
    inputs: &mut Inputs,
    subject: &Subject,
    is_told: bool,
) -> Result<Vec<Job>, Failure> {
    let (header, parts) =
        (Header::parse(file).map_err(|error| failure_in(path, error))?, LitTest::parts(file));
    let test =
        if is_told || header.names_a_stage() { LitTest::default() } else { LitTest::read(file, subject) };
    test.notes.iter().for_each(|(line, text)| note(format!("{}:{line}: {text}", shown(path))));
    let mut jobs = Vec::new();
    for Part { name, text, .. } in parts {
        let own = test.runs.iter().filter(|run| run.part == name).map(|run| run.header.clone());
        let headers: Vec<_> = if test.runs.is_empty() { vec![header.clone()] } else { own.collect() };
        if headers.is_empty() {
            note(format!(
                "{}: passed over {}, which no RUN line reads",
                shown(path),
                name.unwrap_or_default()
            ));
            continue;
        }
        let input = inputs.vet(path, text)?;
        for header in headers {
            let words: Vec<_> =
                name.iter().cloned().chain((test.runs.len() > 1).then(|| header.summary())).collect();
            let label = if words.is_empty() { String::new() } else { format!(" ({})", words.join(", ")) };
            jobs.push(Job { label, input: input.clone(), header });
        }
    }
    if jobs.is_empty() {
        Err(failure_in(path, "it is split into files, and none of them is IR"))
    } else {
        Ok(jobs)
    }
}
