//! The modules that a test's `RUN` lines make of its file, with `split-file` or `sed`.

use std::path::Path;

use super::script::{self, Command};
use crate::comments::with_line_feeds;
use crate::text_of;

/// The edited copies of one file. A test has a few, and each takes the file's size.
const MAX_EDITED: usize = 32;

/// One module of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// What `split-file` calls it, or the `sed` command that makes it; `None` for the file as it is.
    pub name: Option<String>,
    /// Its text, on the lines that it has in the file.
    pub text: Vec<u8>,
}

/// A `sed` command that only puts one word in place of another in the test's own file.
pub(super) struct Replacing<'a>(Vec<&'a str>);

/// The old text, the new text, and whether each occurrence in a line is meant.
fn replacement(script: &str) -> Option<(&str, &str, bool)> {
    let mut characters = script.trim().strip_prefix('s')?.chars();
    let separator = characters.next()?;
    let [old, new, flags] = <[_; 3]>::try_from(Vec::from_iter(characters.as_str().split(separator))).ok()?;
    let is_literal =
        !old.is_empty() && !old.contains(['\\', '*', '[', '^', '$']) && !new.contains(['\\', '&']);
    (is_literal && matches!(flags, "" | "g") && new.len() <= 64 * old.len()).then_some((
        old,
        new,
        flags == "g",
    ))
}

impl<'a> Replacing<'a> {
    pub fn of(command: &'a Command) -> Option<Self> {
        let words = command.words.iter().skip(1).filter(|word| *word != "-e" && *word != "%s");
        let scripts: Vec<_> = words.flat_map(|word| word.split(';')).collect();
        let reads_test = command.tool() == "sed" && command.words.iter().any(|word| word == "%s");
        (reads_test && scripts.iter().all(|script| replacement(script).is_some())).then_some(Self(scripts))
    }

    pub fn name(&self) -> String {
        format!("sed {}", self.0.join(";"))
    }

    /// `None` if the text would grow beyond reason.
    fn applied_to(&self, text: &str) -> Option<Vec<u8>> {
        let edit = |so_far: String, (old, new, is_global): (&str, &str, bool)| {
            let most = if is_global { usize::MAX } else { 1 };
            let edited: String =
                so_far.split_inclusive('\n').map(|line| line.replacen(old, new, most)).collect();
            (edited.len() <= 4 * text.len()).then_some(edited)
        };
        self.0.iter().filter_map(|script| replacement(script)).try_fold(text.to_owned(), edit).map(Vec::from)
    }
}

fn part_name(line: &[u8]) -> Option<String> {
    let name = [&b";--- "[..], b"#--- ", b"//--- "].iter().find_map(|mark| line.strip_prefix(*mark))?;
    Some(String::from_utf8_lossy(name).trim().to_owned())
}

fn split(file: &[u8]) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    for (index, line) in with_line_feeds(file).split_inclusive(|&byte| byte == b'\n').enumerate() {
        match (part_name(line), parts.last_mut()) {
            (Some(name), _) => parts.push(Part { name: Some(name), text: vec![b'\n'; index + 1] }),
            (None, Some(part)) => part.text.extend_from_slice(line),
            (None, None) => {}
        }
    }
    let is_ir = |name: &str| Path::new(name).extension().is_none_or(|extension| extension == "ll");
    parts.retain(|part| part.name.as_deref().is_some_and(is_ir));
    parts
}

pub(super) fn of(file: &[u8]) -> Vec<Part> {
    let text = text_of(file);
    let commands = Vec::from_iter(script::commands(&text).into_iter().flat_map(|line| line.1));
    if commands.iter().any(|command| command.tool() == "split-file") {
        return split(file);
    }
    let (mut parts, mut is_read_as_it_is) = (Vec::<Part>::new(), false);
    for command in commands.iter().filter(|command| command.tool() != "FileCheck") {
        let Some(sed) = Replacing::of(command) else {
            is_read_as_it_is |= command.words.iter().any(|word| word == "%s");
            continue;
        };
        let name = Some(sed.name());
        if parts.len() < MAX_EDITED && parts.iter().all(|part| part.name != name) {
            parts.extend(sed.applied_to(&text).map(|text| Part { name, text }));
        }
    }
    if is_read_as_it_is || parts.is_empty() {
        parts.insert(0, Part { name: None, text: file.to_vec() });
    }
    parts
}
