//! Whether a build has the patch in it. A build that lacks it still has code at the patch's line numbers.

use std::collections::{BTreeMap, BTreeSet};

use irmut_run::{CompiledFile, Subject};

use super::diff::{Edit, FileChange};
use super::roots::Found;

/// All that is known of a file's text after the patch.
pub struct Source {
    pub edits: Vec<Edit>,
    /// The whole file if it is on disk, and else what the diff shows.
    pub lines: BTreeMap<u64, String>,
    is_whole: bool,
}

impl Source {
    pub fn new(change: &FileChange, found: Option<&Found>) -> Self {
        let owned = |(number, line): (u64, &str)| (number, line.to_owned());
        match found.and_then(|found| Some((found.edits.clone()?, &found.text))) {
            Some((edits, text)) => {
                Self { edits, lines: (1..).zip(text.lines()).map(owned).collect(), is_whole: true }
            }
            None => {
                let edits = change.stated();
                Self {
                    lines: edits.iter().flat_map(Edit::lines).map(owned).collect(),
                    edits,
                    is_whole: false,
                }
            }
        }
    }

    /// Whether a compiler could have given code to this place.
    fn fits(&self, line: u64, column: u64) -> bool {
        let Some(text) = self.lines.get(&line) else { return !self.is_whole };
        let (code, at) = (text.trim_start(), (column as usize).wrapping_sub(1));
        let is_word = |at: usize| {
            text.as_bytes().get(at).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let starts_token = || {
            text.as_bytes().get(at).is_some_and(|byte| !byte.is_ascii_whitespace())
                && !(is_word(at) && is_word(at.wrapping_sub(1)))
        };
        // Decoding may have moved the columns of a line that is not ASCII.
        !code.is_empty() && !code.starts_with("//") && (column <= 1 || !text.is_ascii() || starts_token())
    }

    /// A line at which the line tables are not of this text. A compiler misplaces the odd row, so one is not enough.
    fn misfit(&self, compiled: &CompiledFile) -> Option<u64> {
        let places = compiled.code.lines.iter().map(|code| (code.line, code.column));
        let misfits = BTreeSet::from_iter(places.filter(|&(line, column)| !self.fits(line, column)));
        misfits.first().filter(|_| misfits.len() > 1).map(|place| place.0)
    }
}

pub enum Freshness {
    Fresh,
    /// The file was saved after the build, and nothing tells whether with the same text.
    Doubtful,
    /// What shows it, as a clause after the file's name.
    Stale(String),
}

pub fn of(
    source: &Source,
    found: Option<&Found>,
    compiled: Option<&CompiledFile>,
    subject: &Subject,
) -> Freshness {
    let built_at = compiled.map(|compiled| compiled.built_at).or_else(|| subject.built_at());
    let is_newer = found.is_some_and(|found| found.saved_at > built_at);
    let is_own = |found: &Found| match compiled {
        Some(compiled) => found.path == compiled.code.path,
        None => subject
            .source_folder()
            .zip(found.path.canonicalize().ok())
            .is_some_and(|(folder, path)| path.starts_with(folder)),
    };
    let is_same =
        found.zip(compiled.and_then(|compiled| compiled.code.md5)).map(|(found, md5)| found.md5 == md5);
    // A file that lacks the patch may have lost it since, to build the baseline.
    let was_compiled = is_same.unwrap_or(!is_newer && found.is_some_and(is_own));
    let stale = |sign: &str| Freshness::Stale(sign.to_owned());
    match (source.is_whole, is_same, compiled.and_then(|compiled| source.misfit(compiled))) {
        (true, Some(true), _) => Freshness::Fresh,
        (true, Some(false), _) if found.is_some_and(is_own) => stale("has changed since"),
        (false, ..) if was_compiled => stale("does not have the diff's lines"),
        (.., Some(line)) => Freshness::Stale(format!("had other code at line {line}")),
        (true, ..) if is_newer => Freshness::Doubtful,
        _ => Freshness::Fresh,
    }
}
