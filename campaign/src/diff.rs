//! A unified diff: which lines of which files it changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The endings of files that LLVM's code is compiled from.
const SOURCES: [&str; 8] = ["c", "cc", "cpp", "cxx", "h", "hpp", "inc", "def"];

/// A patch to aim a campaign at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    /// The text of each changed line, by its file's name and its number after the patch.
    files: BTreeMap<PathBuf, BTreeMap<u64, String>>,
}

/// How many lines a hunk has before and after the patch, and the number of its first line after it.
fn hunk_header(line: &str) -> Option<(u64, u64, u64)> {
    let (before, after) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse::<u64>().ok()?, count.parse::<u64>().ok()?))
    };
    let ((_, old_count), (start, count)) = (range(before)?, range(after)?);
    // An empty range is named by the line before it.
    Some((old_count, count, start.checked_add((count == 0).into())?))
}

impl Diff {
    /// Reads what `git diff`, `git show` or `diff -u` prints. The error names the cause.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut diff, mut file) = (Self::default(), None);
        let (mut old_left, mut new_left, mut number, mut follows_removal) = (0u64, 0u64, 0, false);
        for line in text.trim_start_matches('\u{FEFF}').lines() {
            if old_left + new_left == 0 {
                if let Some(name) = line.strip_prefix("+++ ") {
                    let name = name.split('\t').next().unwrap_or_default().trim_end().trim_matches('"');
                    file = Some(PathBuf::from(name.strip_prefix("b/").unwrap_or(name)))
                        .filter(|_| name != "/dev/null");
                }
                (old_left, new_left, number) = hunk_header(line).unwrap_or_default();
                follows_removal = false;
                continue;
            }
            // An editor may have trimmed the space that an empty line of context starts with.
            let (mark, code) = (line.chars().next().unwrap_or(' '), line.get(1..).unwrap_or_default());
            let (is_old, is_new) = (matches!(mark, ' ' | '-'), matches!(mark, ' ' | '+'));
            // Where code was only taken out, the line after it stands for the change.
            if let Some(file) = file.clone().filter(|_| mark == '+' || is_new && follows_removal) {
                diff.files.entry(file).or_default().insert(number, code.to_owned());
            }
            follows_removal = mark == '-';
            (old_left, new_left) =
                (old_left.saturating_sub(is_old.into()), new_left.saturating_sub(is_new.into()));
            number = number.saturating_add(is_new.into());
        }
        match text {
            _ if !diff.files.is_empty() => Ok(diff),
            _ if text.trim().is_empty() => Err("it is empty, so there is no change to aim at".to_owned()),
            _ if text.contains("\x1b[") => Err("it has colour codes; make it with --no-color".to_owned()),
            _ => Err("it adds or changes no line; irmut reads unified diffs, as `git diff` and `diff -u` print them".to_owned()),
        }
    }

    /// The patch's `.ll` files, where they are found from this folder or one above it.
    pub fn tests(&self) -> Vec<PathBuf> {
        let here = std::env::current_dir().unwrap_or_default();
        let found = |name: &PathBuf| {
            let folders = std::iter::once(Path::new("")).chain(here.ancestors().skip(1));
            folders.map(|folder| folder.join(name)).find(|file| file.is_file())
        };
        self.files
            .keys()
            .filter(|name| name.extension().is_some_and(|ending| ending == "ll"))
            .filter_map(found)
            .collect()
    }

    /// The patch's changes to C and C++.
    pub(crate) fn sources(&self) -> impl Iterator<Item = (&Path, &BTreeMap<u64, String>)> {
        let is_source = |name: &Path| {
            name.extension().is_some_and(|ending| SOURCES.iter().any(|source| ending == *source))
        };
        self.files
            .iter()
            .map(|(name, lines)| (name.as_path(), lines))
            .filter(move |(name, _)| is_source(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_lines_have_their_numbers_after_the_patch() {
        let text = "commit 1\n\n    +++ a message\ndiff --git a/x.cpp b/x.cpp\n--- a/lib/x.cpp\n+++ b/lib/x.cpp\n\
                    @@ -1,3 +1,4 @@ void f()\n one\n\n+++i;\n+two\n-old\n\\ No newline at end of file\n\
                    @@ -9,2 +10 @@\n-gone\n next\n--- a/gone.cpp\n+++ /dev/null\n@@ -1 +0,0 @@\n-all\n\
                    --- t.ll\t2020\n+++ t.ll\t2020\n@@ -0,0 +1 @@\n+; RUN\n";
        for text in [text.to_owned(), format!("\u{FEFF}{}", text.replace('\n', "\r\n"))] {
            let diff = Diff::parse(&text).unwrap();
            let lines =
                [(3, "++i;"), (4, "two"), (10, "next")].map(|(number, code)| (number, code.to_owned()));
            assert_eq!(diff.sources().collect::<Vec<_>>(), [(Path::new("lib/x.cpp"), &lines.into())]);
            assert!(diff.files.len() == 2 && diff.files.contains_key(Path::new("t.ll")));
        }
    }

    #[test]
    fn what_is_no_diff_is_refused_with_its_cause() {
        for (text, cause) in
            [("\n", "empty"), ("\x1b[1m+++ b/x.cpp\x1b[m", "colour"), ("1c1\n< a\n> b", "unified")]
        {
            assert!(Diff::parse(text).unwrap_err().contains(cause));
        }
    }
}
