//! A patch to aim at: its diff, matched with the files on disk and with the build under test.

mod code;
mod diff;
mod freshness;
mod home;
mod roots;
mod tests_touched;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub(crate) use code::{ChangedCode, Fork};
use diff::FileChange;
use freshness::Freshness;
use irmut_run::{CompiledFile, Job, Subject};
use roots::Roots;

/// The endings of files that LLVM's code is compiled from.
const SOURCES: [&str; 9] = ["c", "cc", "cpp", "cxx", "h", "hpp", "inc", "def", "td"];

/// A patch to aim a campaign at.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    /// The tests to start from, each with the functions that the patch touches; with none, all count.
    pub(crate) tests: BTreeMap<PathBuf, BTreeSet<String>>,
    /// Whether those are the tests of the changed pass, since the patch brings none.
    pub(crate) borrows_tests: bool,
    /// The pass or the back end that the changed files belong to, where their paths tell.
    pub(crate) home: Option<Job>,
    /// `None` if the subject has no line tables for the patch.
    pub(crate) code: Option<ChangedCode>,
    pub(crate) changes_code: bool,
    /// The changed files that were saved after the build.
    pub(crate) newer_than_build: Vec<String>,
}

fn names<'a>(files: impl IntoIterator<Item = &'a FileChange>) -> String {
    Vec::from_iter(files.into_iter().map(|file| file.name.display().to_string())).join(", ")
}

impl Patch {
    /// Reads a unified diff, which is stored as `file`. With `has_seeds` the user has named tests too. `tell`
    /// hears what stands in for a part that is missing, and the error names the cause.
    pub fn new(
        text: &[u8],
        file: &Path,
        subject: &Subject,
        has_seeds: bool,
        mut tell: impl FnMut(String),
    ) -> Result<Self, String> {
        let files = diff::parse(text)?;
        // A test in C or a unit test is no part of LLVM.
        let is_test = |file: &FileChange| file.name.iter().any(|part| part == "test" || part == "unittests");
        let sources = Vec::from_iter(files.iter().filter(|file| file.has_ending(&SOURCES)));
        let paths = Vec::from_iter(sources.iter().map(|file| &*file.name));
        let compiled = subject.compiled_files(&paths).map_err(|error| error.to_string())?;
        let has_line_tables = compiled.is_some();
        let mut compiled = compiled.unwrap_or_default().into_iter();
        let mut sources = Vec::from_iter(sources.into_iter().map(|file| (file, compiled.next().flatten())));
        sources.retain(|(file, compiled)| compiled.is_some() || !is_test(file));
        let recorded = sources.iter().filter_map(|(_, compiled)| Some(compiled.as_ref()?.code.path.clone()));
        let roots = Roots::new(subject, recorded.chain([file.to_owned()]));

        let mut patch = Self { changes_code: !sources.is_empty(), ..Self::default() };
        patch.match_build(&sources, subject, &roots, &mut tell)?;
        let sources = Vec::from_iter(sources.into_iter().map(|(file, _)| file));
        // Generated code has no lines of the `.td` file that it comes from.
        if has_line_tables && patch.code.is_none() && sources.iter().any(|file| !file.has_ending(&["td"])) {
            let files = names(sources);
            return Err(format!(
                "no changed line of {files} has code in {subject}; was it built with the patch, and with -g1?"
            ));
        }
        let mut missing = Vec::new();
        for test in files.iter().filter(|file| file.has_ending(&["ll"])) {
            match roots.find(test) {
                Some(found) => {
                    _ = patch.tests.insert(
                        found.path,
                        tests_touched::functions(&found.text, &found.edits.unwrap_or_default()),
                    )
                }
                None => missing.push(test),
            }
        }
        if !missing.is_empty() {
            let complaint = format!(
                "cannot find {}; run irmut in the source tree, or name the tests as seeds",
                names(missing)
            );
            if has_seeds { tell(complaint) } else { return Err(complaint) }
        }
        let home = home::of(&sources, subject);
        if let Some(home) = home.as_ref().filter(|_| patch.tests.is_empty() && !has_seeds) {
            let tests = home.tests(&roots, &sources);
            tell(format!(
                "the diff has no test, so irmut goes by its paths: {}, and {} tests",
                home.job.summary(),
                tests.len()
            ));
            (patch.tests, patch.borrows_tests) =
                (tests.into_iter().map(|test| (test, BTreeSet::new())).collect(), true);
        }
        patch.home = home.map(|home| home.job);
        if patch.code.is_none() {
            let why = match patch.changes_code {
                true => format!("{subject} has no line tables for it (build with -g1, uncompressed)"),
                false => "it changes no C or C++ file".to_owned(),
            };
            if patch.tests.is_empty() && !has_seeds && patch.home.is_none() {
                return Err(format!("{why}, and no test was given or found in it to aim by"));
            }
            tell(format!("{why}; aiming at the code that only the tests reach"));
        }
        Ok(patch)
    }

    /// Finds the changed lines' code, and makes sure that it is the patch's.
    fn match_build(
        &mut self,
        sources: &[(&FileChange, Option<CompiledFile>)],
        subject: &Subject,
        roots: &Roots,
        tell: &mut dyn FnMut(String),
    ) -> Result<(), String> {
        let mut code = ChangedCode::default();
        for (file, compiled) in sources {
            let found = compiled
                .as_ref()
                .and_then(|it| roots::read(file, it.code.path.clone()))
                .or_else(|| roots.find(file));
            let source = freshness::Source::new(file, found.as_ref());
            match freshness::of(&source, found.as_ref(), compiled.as_ref(), subject) {
                Freshness::Fresh => {}
                Freshness::Doubtful => self.newer_than_build.push(file.name.display().to_string()),
                Freshness::Stale(sign) => {
                    return Err(format!(
                        "{subject} was built without the patch: {} {sign}; build it again",
                        file.name.display()
                    ));
                }
            }
            if let Some(compiled) = compiled {
                code.add(&file.name, &source, compiled).map_err(|error| error.to_string())?;
            }
        }
        let unseen = Vec::from_iter(sources.iter().filter(|(_, compiled)| compiled.is_none()).map(|it| it.0));
        if !code.lines.is_empty() {
            self.code = Some(code);
            (!unseen.is_empty()).then(|| tell(format!("the line tables have no code of {}", names(unseen))));
        }
        Ok(())
    }
}
