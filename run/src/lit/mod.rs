//! LLVM's own regression tests, as they are: what their `RUN` lines run, and the files that
//! `split-file` makes of them. Nothing in a test is ever given to a shell.

mod script;
mod tool;

use crate::{Job, Subject};

/// One module of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// What `split-file` calls it; `None` for a file that is not split.
    pub name: Option<String>,
    /// Its text, on the lines that it has in the file.
    pub text: Vec<u8>,
}

/// One use of `opt` or `llc`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The name of the [`Part`] that it reads.
    pub part: Option<String>,
    /// What it runs.
    pub job: Job,
}

/// What a file's `RUN` lines say.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LitTest {
    /// The runs, without doubles.
    pub runs: Vec<Run>,
    /// What was taken and what was passed over, each after the number of its line.
    pub notes: Vec<(usize, String)>,
}

fn part_name(line: &[u8]) -> Option<String> {
    let name = [&b";--- "[..], b"#--- ", b"//--- "].iter().find_map(|mark| line.strip_prefix(*mark))?;
    Some(String::from_utf8_lossy(name).trim().to_owned())
}

impl LitTest {
    /// Reads a file's `RUN` lines. Options that `subject` does not have, such as those of `opt` itself, are passed over.
    pub fn read(file: &[u8], subject: &Subject) -> Self {
        let (mut test, parts) = (Self::default(), Self::parts(file));
        for (line, commands) in script::commands(text_of(file)) {
            let mut runs = tool::runs(&commands, &parts, subject, &mut |note| test.notes.push((line, note)));
            runs.retain(|run| !test.runs.contains(run));
            for run in runs {
                let part = run.part.as_ref().map(|part| format!(", on {part}")).unwrap_or_default();
                test.notes.push((line, format!("took {}{part}", run.job.summary())));
                test.runs.push(run);
            }
        }
        test
    }

    /// The modules in a file: those that its `RUN` lines split it into, or else the whole of it.
    pub fn parts(file: &[u8]) -> Vec<Part> {
        let text = text_of(file);
        let splits = |(_, commands): &(usize, Vec<script::Command>)| {
            commands.iter().any(|command| command.tool() == "split-file")
        };
        if !text.contains("split-file") || !script::commands(text).iter().any(splits) {
            return vec![Part { name: None, text: file.to_vec() }];
        }
        let mut parts: Vec<Part> = Vec::new();
        for (index, line) in file.split_inclusive(|&byte| byte == b'\n').enumerate() {
            match (part_name(line), parts.last_mut()) {
                (Some(name), _) => parts.push(Part { name: Some(name), text: vec![b'\n'; index + 1] }),
                (None, Some(part)) => part.text.extend_from_slice(line),
                (None, None) => {}
            }
        }
        let is_ir =
            |name: &str| std::path::Path::new(name).extension().is_none_or(|extension| extension == "ll");
        parts.retain(|part| part.name.as_deref().is_some_and(is_ir));
        parts
    }
}

/// A file's text; bitcode has none.
fn text_of(file: &[u8]) -> &str {
    file.utf8_chunks().next().map_or("", |chunk| chunk.valid())
}

#[cfg(test)]
mod tests;
