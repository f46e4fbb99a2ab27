//! A unified diff: which lines of which files it changes, and where those lines are now.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use diffy::Line;
use diffy::patch_set::{ParseOptions, PatchSet};

/// The first folders of the names that git writes, under its default settings and `diff.mnemonicPrefix`.
const GIT_PREFIXES: [&str; 6] = ["b", "c", "i", "o", "w", "2"];

/// The lines of context that are kept on each side of an edit, and how many must match for it to be found.
const CONTEXT: usize = 3;
const MATCHING_CONTEXT: usize = 2;

/// Lines that stand in place of others. Each is without the white space at its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Edit {
    /// The number, after the patch, of the first added line, or of the line after those removed.
    pub line: u64,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    before: Vec<String>,
    after: Vec<String>,
    /// The diff's word on the function that the edit is in.
    pub heading: String,
}

/// What a diff does to one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub name: PathBuf,
    /// The edits of each commit, if the diff is of several.
    commits: Vec<Vec<Edit>>,
}

fn text(line: &[u8]) -> String {
    String::from_utf8_lossy(line).trim_end().to_owned()
}

fn edits(hunk: &diffy::Hunk<'_, [u8]>) -> Vec<Edit> {
    // An empty range is named by the line before it.
    let mut line = hunk.new_range().start() as u64 + u64::from(hunk.new_range().is_empty());
    let heading = hunk.function_context().map(text).unwrap_or_default();
    let (mut edits, mut before) = (Vec::<Edit>::new(), Vec::new());
    let is_context = |line: &Line<'_, [u8]>| matches!(line, Line::Context(_));
    for run in hunk.lines().chunk_by(|one, next| is_context(one) == is_context(next)) {
        let (mut edit, mut context) =
            (Edit { line, heading: heading.clone(), ..Edit::default() }, Vec::new());
        for each in run {
            match each {
                Line::Context(bytes) => context.push(text(bytes)),
                Line::Delete(bytes) => edit.removed.push(text(bytes)),
                Line::Insert(bytes) => edit.added.push(text(bytes)),
            }
        }
        line = line.saturating_add((context.len() + edit.added.len()) as u64);
        if context.is_empty() {
            edits.push(Edit { before: std::mem::take(&mut before), ..edit });
        } else {
            edits
                .last_mut()
                .into_iter()
                .for_each(|last| last.after = context.iter().take(CONTEXT).cloned().collect());
            before = context.split_off(context.len().saturating_sub(CONTEXT));
        }
    }
    edits
}

/// The file's name after the patch, without the folder that only tells the two sides apart.
fn name_after(patch: &diffy::Patch<'_, [u8]>) -> Option<PathBuf> {
    let path = |name: &[u8]| PathBuf::from(OsStr::from_bytes(name.trim_ascii_end()));
    let (before, after) =
        (patch.original().map(path), path(patch.modified().filter(|&it| it != b"/dev/null")?));
    let rest = |name: &Path| name.components().skip(1).collect::<PathBuf>();
    let has_prefix = match before {
        Some(before) if before == after => false,
        Some(before) if after.is_relative() && rest(&before) == rest(&after) => true,
        _ => GIT_PREFIXES.iter().any(|prefix| after.starts_with(prefix)),
    };
    Some(if has_prefix && after.components().count() > 1 { rest(&after) } else { after })
}

/// Reads what `git diff`, `git show`, `git format-patch` or `diff -u` prints. The error names the cause.
pub fn parse(bytes: &[u8]) -> Result<Vec<FileChange>, String> {
    match bytes {
        _ if bytes.trim_ascii().is_empty() => {
            return Err("it is empty, so there is no change to aim at".to_owned());
        }
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => return Err("it is UTF-16; save it as UTF-8".to_owned()),
        _ if bytes.starts_with(b"\x1b[") => {
            return Err("it has colour codes; make it with --no-color".to_owned());
        }
        _ => {}
    }
    // An editor may have changed the line ends, or trimmed the last one.
    let lines = irmut_run::text_of(bytes).lines().flat_map(|line| [line, "\n"]).collect::<String>();
    let mut files = BTreeMap::<PathBuf, Vec<Vec<Edit>>>::new();
    for file in PatchSet::parse_bytes(lines.as_bytes(), ParseOptions::unidiff()) {
        let file = file.map_err(|error| {
            format!("{error}; irmut reads unified diffs, as `git diff` and `diff -u` print them")
        })?;
        let Some((name, patch)) = file.patch().as_text().and_then(|patch| Some((name_after(patch)?, patch)))
        else {
            continue;
        };
        let edits = Vec::from_iter(patch.hunks().iter().flat_map(edits));
        if !edits.is_empty() {
            files.entry(name).or_default().push(edits);
        }
    }
    let files = Vec::from_iter(files.into_iter().map(|(name, commits)| FileChange { name, commits }));
    if files.is_empty() { Err("it changes no line of a file that stays".to_owned()) } else { Ok(files) }
}

impl Edit {
    /// Where it is in a file that has it, as `patch` would find it: the nearest place with its context.
    fn place_in(&self, file: &[&str]) -> Option<u64> {
        let (expected, context) =
            (self.line.saturating_sub(1) as usize, self.before.len() + self.after.len());
        let has = |at: usize, lines: &[String]| {
            file.get(at..).is_some_and(|rest| rest.iter().take(lines.len()).eq(lines))
        };
        let is_here = |&at: &usize| {
            has(at, &self.added) && {
                let before = self
                    .before
                    .iter()
                    .rev()
                    .zip(file[..at].iter().rev())
                    .take_while(|(a, b)| a == *b)
                    .count();
                let after = self
                    .after
                    .iter()
                    .zip(&file[at + self.added.len()..])
                    .take_while(|(a, b)| a == *b)
                    .count();
                match self.added.is_empty() {
                    true if context == 0 => !has(at, &self.removed),
                    true => before + after == context,
                    false => before + after >= context.min(MATCHING_CONTEXT),
                }
            }
        };
        // Without context, a line or two could be anywhere.
        let may_move = context > 0 || self.added.len() > MATCHING_CONTEXT;
        let nearest =
            || (0..=file.len()).filter(|_| may_move).filter(is_here).min_by_key(|at| at.abs_diff(expected));
        Some(expected).filter(is_here).or_else(nearest).map(|at| at as u64 + 1)
    }

    /// Each line after the patch that it shows, with its number.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &str)> {
        let first = self.line.saturating_sub(self.before.len() as u64);
        (first..=u64::MAX).zip(self.before.iter().chain(&self.added).chain(&self.after).map(String::as_str))
    }
}

impl FileChange {
    pub fn has_ending(&self, endings: &[&str]) -> bool {
        self.name.extension().is_some_and(|own| endings.iter().any(|ending| own == *ending))
    }

    /// The edits at the places that the diff states.
    pub fn stated(&self) -> Vec<Edit> {
        self.commits.last().cloned().unwrap_or_default()
    }

    /// The edits at their places in a file's text; `None` if the file lacks the patch. A later commit may have
    /// overwritten an earlier one's.
    pub fn located_in(&self, text: &str) -> Option<Vec<Edit>> {
        let file = Vec::from_iter(text.lines().map(str::trim_end));
        let locate = |edit: &Edit| Some(Edit { line: edit.place_in(&file)?, ..edit.clone() });
        let commits =
            Vec::from_iter(self.commits.iter().map(|edits| Vec::from_iter(edits.iter().map(locate))));
        let is_whole = commits.iter().any(|edits| edits.iter().all(Option::is_some));
        is_whole.then(|| commits.into_iter().flatten().flatten().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DIFF: &str = "commit 1\n\n    +++ a message\ndiff --git a/x.cpp b/x.cpp\n--- a/lib/x.cpp\n+++ b/lib/x.cpp\n\
                        @@ -1,3 +1,4 @@ void f()\n one\n\n-old\n+++i;\n+two\n\
                        @@ -9,2 +10 @@\n-gone\n next\n--- a/gone.cpp\n+++ /dev/null\n@@ -1 +0,0 @@\n-all\n\
                        --- t.ll\t2020\n+++ t.ll\t2020\n@@ -0,0 +1 @@\n+; RUN";

    #[test]
    fn changed_lines_have_their_numbers_after_the_patch() {
        for text in [DIFF.to_owned(), format!("\u{FEFF}{}", DIFF.replace('\n', "\r\n"))] {
            let files = parse(text.as_bytes()).unwrap();
            assert_eq!(
                Vec::from_iter(files.iter().map(|file| file.name.to_str().unwrap())),
                ["lib/x.cpp", "t.ll"]
            );
            let edits =
                Vec::from_iter(files[0].stated().into_iter().map(|edit| (edit.line, edit.added.join("|"))));
            assert_eq!(edits, [(3, "++i;|two".to_owned()), (10, String::new())]);
        }
    }

    #[test]
    fn a_name_loses_only_the_prefix_of_its_side() {
        for (before, after, name) in [
            ("i/t/a.ll", "w/t/a.ll", "t/a.ll"),
            ("\"a/t/\\303\\251.ll\"", "\"b/t/\\303\\251.ll\"", "t/é.ll"),
            ("a/t/a b.ll\t", "b/t/a b.ll\t", "t/a b.ll"),
            ("b/a.ll", "b/a.ll", "b/a.ll"),
            ("old/t/a.ll", "new/t/a.ll", "t/a.ll"),
            ("/dev/null", "b/t/a.ll", "t/a.ll"),
            ("t/a.ll.orig", "t/a.ll", "t/a.ll"),
        ] {
            let diff = format!("--- {before}\n+++ {after}\n@@ -2 +1,0 @@\n-a\n");
            assert_eq!(parse(diff.as_bytes()).unwrap()[0].name, Path::new(name));
        }
    }

    #[test]
    fn edits_are_found_where_later_lines_have_moved_them_and_not_in_the_old_file() {
        let file = parse(DIFF.as_bytes()).unwrap().remove(0);
        let lines =
            |text| file.located_in(text).map(|edits| Vec::from_iter(edits.iter().map(|edit| edit.line)));
        assert_eq!(lines("new\none\n\n++i;  \ntwo\nnext\n"), Some(vec![4, 6]));
        assert_eq!(lines("one\n\nold\ngone\nnext\n"), None);
    }

    #[test]
    fn what_is_no_diff_is_refused_with_its_cause() {
        for (text, cause) in
            [("\n", "empty"), ("\x1b[1m+++ b/x.cpp\x1b[m", "colour"), ("1c1\n< a\n> b", "unified")]
        {
            assert!(parse(text.as_bytes()).unwrap_err().contains(cause));
        }
    }

    #[test]
    fn no_diff_is_too_broken_to_read() {
        let (lines, rng) = (Vec::from_iter(DIFF.split_inclusive(['\n', ' '])), irmut_mutation::Rng::new(1));
        let mut readable = 0;
        for _ in 0..2000 {
            let text: String =
                lines.iter().map(|&it| if rng.chance(3) { rng.choose(&lines) } else { it }).collect();
            for file in parse(text.as_bytes()).unwrap_or_default() {
                readable += 1;
                assert!(file.located_in(&text).is_none_or(|edits| edits.iter().all(|edit| edit.line > 0)));
            }
        }
        assert!(readable > 100);
    }
}
