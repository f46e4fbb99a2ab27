//! Reading a user's file that may be in the subject's spelling, which the built-in LLVM does not know.

use std::ops::Range;
use std::sync::Arc;

use irmut_ir::{LLVM_MAJOR, ReadError, Reader};

use crate::Subject;
use crate::dialects::BuiltInDialect;
use crate::outside::Outside;
use crate::respell::respell;

/// Words of LLVM 23's that no rewrite stands in for. They only serve to explain a refusal.
const NEWER_WORDS: [&str; 9] =
    ["b8", "b16", "b32", "b64", "noipa", "nooutline", "flatten", "elementwise", "fminimumnum"];

/// Each function that a seed file loses takes one more reading.
const MAX_FUNCTIONS_LEFT_OUT: usize = 100;

/// A file that the built-in LLVM can be given.
#[derive(Debug, Default)]
pub struct Vetted {
    /// What is to be read in place of the file's own bytes, if anything.
    pub replacement: Option<Arc<[u8]>>,
    /// The flags and attributes that it lost on the way.
    pub dropped: Vec<String>,
}

/// The major version that follows `mark`.
fn version_after(text: &str, mark: &str) -> Option<u32> {
    text.split_once(mark)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

fn with_cause(mut error: ReadError, cause: impl FnOnce(&str) -> String) -> ReadError {
    error.cause = cause(&error.cause);
    error
}

/// Adds to an error that the file is from a newer LLVM, where that can be told.
fn explained(error: ReadError, text: &str, reader: &mut Reader) -> ReadError {
    let stated = version_after(&error.cause, "Producer: 'LLVM").or(version_after(text, "clang version "));
    let line = error.line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
    let has_newer_word = line
        .split(|c: char| !c.is_ascii_alphanumeric() && !"_%@.".contains(c))
        .any(|word| NEWER_WORDS.contains(&word));
    let mut gets_further = || {
        let respelt = respell(text, &BuiltInDialect, &BuiltInDialect);
        // Any unknown word can be dropped as a flag, and may just be mistyped.
        let is_respelt = respelt.dropped.iter().all(|word| {
            word.contains(' ') || ["nsz", "nnan", "ninf", "fast", "dead_on_return"].contains(&&**word)
        });
        error.line.is_some()
            && is_respelt
            && reader.vet(respelt.text.as_bytes()).err().is_none_or(|later| later.line > error.line)
    };
    let newer = match stated.filter(|&major| major > LLVM_MAJOR) {
        Some(major) => format!("LLVM {major}, which is newer"),
        None if has_newer_word || gets_further() => "a newer LLVM".to_owned(),
        None => return error,
    };
    with_cause(error, |cause| {
        format!(
            "{cause}\nThe file is from {newer} than the built-in LLVM {LLVM_MAJOR}. Name that LLVM with --llvm"
        )
    })
}

/// The lines of the function, or else the one line, that holds a line of a module as LLVM prints it.
fn definition_around(lines: &[&str], line: usize) -> Option<Range<usize>> {
    let start = lines.get(..=line)?.iter().rposition(|line| line.starts_with("define ") || *line == "}");
    Some(match start.filter(|&start| lines[start] != "}") {
        Some(start) => start..start + lines[start..].iter().position(|line| *line == "}")? + 1,
        None => line..line + 1,
    })
}

/// `text` is as `llvm` prints it.
fn translated(
    llvm: &Outside,
    text: &str,
    reader: &mut Reader,
    may_lose_functions: bool,
) -> Result<Vetted, ReadError> {
    let respelt = respell(text, llvm, &BuiltInDialect);
    let mut lines: Vec<_> = respelt.text.lines().collect();
    for attempt in 0.. {
        let text = lines.join("\n") + "\n";
        let Err(error) = reader.vet(text.as_bytes()) else { break };
        let at_fault = error.line.and_then(|line| definition_around(&lines, line as usize - 1));
        match at_fault.filter(|_| may_lose_functions && attempt < MAX_FUNCTIONS_LEFT_OUT) {
            Some(range) => lines[range].fill(""),
            None => {
                let line =
                    error.line.and_then(|line| lines.get(line as usize - 1)).map_or("", |line| line.trim());
                let mut error = with_cause(error, |cause| {
                    let llvm = llvm.version();
                    format!(
                        "LLVM {llvm} reads it, but irmut works on IR with LLVM {LLVM_MAJOR}, which cannot: {cause}\n{line}"
                    )
                });
                // The position is not one in the user's file.
                (error.line, error.column) = (None, None);
                return Err(error);
            }
        }
    }
    let replacement = Some((lines.join("\n") + "\n").into_bytes().into());
    Ok(Vetted { replacement, dropped: respelt.dropped.into_iter().collect() })
}

impl Subject {
    /// As [`Reader::vet`], and also takes what only this LLVM can read. Opening comments are kept.
    pub fn vet(&self, reader: &mut Reader, bytes: &[u8]) -> Result<Vetted, ReadError> {
        self.vet_with(reader, bytes, false)
    }

    /// As [`Self::vet`], but leaves out the functions that the built-in LLVM cannot hold.
    pub fn vet_seed(&self, reader: &mut Reader, bytes: &[u8]) -> Result<Vetted, ReadError> {
        self.vet_with(reader, bytes, true)
    }

    fn vet_with(
        &self,
        reader: &mut Reader,
        bytes: &[u8],
        may_lose_functions: bool,
    ) -> Result<Vetted, ReadError> {
        let error = match reader.vet(bytes) {
            Ok(replacement) => return Ok(Vetted { replacement, dropped: Vec::new() }),
            Err(error) => error,
        };
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        let text = &crate::text_of(bytes);
        let Some(llvm) = &self.outside else { return Err(explained(error, text, reader)) };
        // irmut's own refusals, such as of size, have no column and hold for any LLVM.
        let is_llvms = error.column.is_some()
            || error.cause.contains("LLVM cannot read this bitcode")
            || error.cause.contains("verifier");
        let Some(Ok(printed)) = is_llvms.then(|| llvm.read(bytes).ok()).flatten() else {
            return Err(if llvm.version().0[0] > LLVM_MAJOR {
                error
            } else {
                explained(error, text, reader)
            });
        };
        let comments =
            text.lines().take_while(|line| line.trim().is_empty() || line.trim_start().starts_with(';'));
        let text: String = comments.flat_map(|line| [line, "\n"]).chain([&*printed]).collect();
        translated(llvm, &text, reader, may_lose_functions)
    }
}
