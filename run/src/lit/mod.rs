//! LLVM's own regression tests, as they are: what their `RUN` lines run, and on which modules. Nothing in a
//! test is ever given to a shell.

mod job;
mod parts;
mod pipes;
mod script;

use irmut_ir::NO_TARGET;
pub use parts::Part;

use crate::{Job, Subject, text_of};

/// One use of `opt` or `llc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The name of the [`Part`] that it reads.
    pub part: Option<String>,
    /// For an `llc`, the `opt` that the part goes through first.
    pub fed_by: Option<Job>,
    /// What it runs.
    pub job: Job,
}

/// What was taken from a `RUN` line, or passed over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// The number of the line.
    pub line: usize,
    /// A sentence without its subject, which is irmut.
    pub text: String,
    /// Whether the line asks for a test that irmut does not make.
    pub is_omission: bool,
}

/// What a file's `RUN` lines say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LitTest {
    /// The runs, without doubles.
    pub runs: Vec<Run>,
    /// The notes, in the order of their lines.
    pub notes: Vec<Note>,
}

/// The `triple` or the `datalayout` that a module's text states.
pub fn stated(text: &[u8], what: &str) -> Option<String> {
    let value = |line: &str| {
        let rest = line.trim_start().strip_prefix("target")?.trim_start().strip_prefix(what)?;
        Some(rest.split('"').nth(1)?.to_owned())
    };
    text_of(text).lines().filter_map(value).next_back().filter(|value| !value.is_empty())
}

/// A module's text with [`NO_TARGET`] for its triple, unless it states one. Its lines keep their numbers.
pub fn without_target(text: Vec<u8>) -> Vec<u8> {
    match stated(&text, "triple") {
        Some(_) => text,
        None => {
            let rest = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text);
            [format!("target triple = \"{NO_TARGET}\" ").as_bytes(), rest].concat()
        }
    }
}

impl LitTest {
    /// Reads a file's `RUN` lines. Options that `subject` does not have, such as those of `opt` itself, are passed over.
    pub fn read(file: &[u8], subject: &Subject) -> Self {
        let (mut test, parts) = (Self::default(), Self::parts(file));
        let mut pipes = pipes::Pipes::new(&parts, subject);
        for (line, commands) in script::commands(&text_of(file)) {
            let mut note = |text, is_omission| test.notes.push(Note { line, text, is_omission });
            for run in pipes.runs(&commands, &mut note) {
                if !test.runs.contains(&run) {
                    note(format!("took {}", run.summary()), false);
                    test.runs.push(run);
                }
            }
        }
        test
    }

    /// The modules in a file: those that its `RUN` lines make of it, or else the whole of it.
    pub fn parts(file: &[u8]) -> Vec<Part> {
        parts::of(file)
    }
}

impl Run {
    fn summary(&self) -> String {
        let source = self.fed_by.iter().map(|opt| format!("{} | ", opt.summary()));
        let part = self.part.iter().map(|part| format!(", on {part}"));
        source.chain([self.job.summary()]).chain(part).collect()
    }
}

#[cfg(test)]
mod tests;
