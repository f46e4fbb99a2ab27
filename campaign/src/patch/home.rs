//! The pass or back end that a changed file belongs to, and its tests, by the file's path.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use irmut_ir::{Codegen, pass_of_class};
use irmut_run::facts::is_among;
use irmut_run::{Job, Stage, Subject, ToolFlags};
use walkdir::WalkDir;

use super::diff::FileChange;
use super::roots::Roots;

const HOMES: &str = include_str!("homes.txt");

/// Each function must be run once to see whether it reaches the patch, and a back end is slow.
const FUNCTIONS_FOR_A_PASS: usize = 800;
const FUNCTIONS_FOR_A_BACK_END: usize = 150;

pub struct Home {
    pub job: Job,
    /// The folder of its tests, from the repository's root.
    folder: PathBuf,
}

fn home_of(file: &Path, subject: &Subject) -> Option<Home> {
    let stem = file.file_stem()?.to_str()?;
    let (name, plain) = (stem.strip_suffix("Pass").unwrap_or(stem), Job::on(subject));
    // `llvm/lib/X` and `llvm/include/llvm/X` are tested in `llvm/test`.
    let top = file
        .ancestors()
        .filter(|it| it.ends_with("lib") || it.ends_with("include"))
        .last()?
        .parent()?
        .join("test");
    let mut rows =
        HOMES.lines().filter(|row| !row.starts_with('#')).map(|row| Vec::from_iter(row.split_whitespace()));
    let is_its = |pattern: &str| is_among(stem, pattern) || file.iter().any(|part| part == pattern);
    let own = pass_of_class(&format!("{name}Pass")).filter(|pass| !pass.ends_with("Pass"));
    let (folder, job) = match rows.find(|row| row.len() > 2 && is_its(row[0])) {
        Some(row) => {
            let flags = ToolFlags::parse(row[2..].iter().copied()).ok()?;
            let job = if flags.passes.is_some() { plain } else { plain.with_codegen(Codegen::default()) };
            (top.join(row[1]), flags.applied_to(job))
        }
        None => (top.join("Transforms").join(name), plain.with_passes(&own?)),
    };
    Stage::new(&job).is_ok().then_some(Home { job, folder })
}

/// The home of the file with the most changed lines, among those that have one.
pub fn of(sources: &[&FileChange], subject: &Subject) -> Option<Home> {
    let mut sources = sources.to_vec();
    let size = |file: &FileChange| {
        file.stated().iter().map(|edit| edit.added.len() + edit.removed.len()).sum::<usize>()
    };
    sources.sort_by_cached_key(|file| std::cmp::Reverse(size(file)));
    sources.iter().find_map(|file| home_of(&file.name, subject))
}

/// The words of names such as `visitShl`, `m_FMul` and `icmp-add.ll`, in lower case. Two that are neighbours also
/// count as one, since tests write `fmul` and `icmp`.
fn words(text: &str) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for name in text.split(|c: char| !c.is_ascii_alphabetic()) {
        let parts = Vec::from_iter(name.as_bytes().chunk_by(|_, next| next.is_ascii_lowercase()));
        let joined = parts
            .windows(2)
            .map(<[_]>::concat)
            .chain(parts.iter().map(|part| part.to_vec()))
            .chain([name.into()]);
        words.extend(
            joined.filter(|word| word.len() > 1).map(|word| String::from_utf8_lossy(&word).to_lowercase()),
        );
    }
    words
}

impl Home {
    /// The tests whose names have the most in common with the changed code, up to a number of functions.
    pub fn tests(&self, roots: &Roots, sources: &[&FileChange]) -> Vec<PathBuf> {
        let Some(folder) = roots.paths(&self.folder).find(|folder| folder.is_dir()) else {
            return Vec::new();
        };
        let mut wanted = BTreeSet::new();
        for file in sources {
            wanted.extend(words(&file.name.file_stem().unwrap_or_default().to_string_lossy()));
            for edit in file.stated() {
                wanted.extend(
                    edit.added
                        .iter()
                        .chain(&edit.removed)
                        .chain([&edit.heading])
                        .flat_map(|line| words(line)),
                );
            }
        }
        let files =
            WalkDir::new(folder).sort_by_file_name().into_iter().flatten().map(|entry| entry.into_path());
        let shared =
            |path: PathBuf| (&words(&path.file_stem().unwrap_or_default().to_string_lossy()) & &wanted, path);
        let mut tests =
            Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it == "ll")).map(shared));
        let mut counts = HashMap::<String, f64>::new();
        tests
            .iter()
            .flat_map(|test| &test.0)
            .for_each(|word| *counts.entry(word.clone()).or_default() += 1.0);
        // A word that few names have says more.
        let all = tests.len() as f64;
        let score =
            |shared: &BTreeSet<String>| shared.iter().map(|word| (all / counts[word]).ln()).sum::<f64>();
        tests.sort_by(|one, other| score(&other.0).total_cmp(&score(&one.0)));
        let most = if self.job.generates_code() { FUNCTIONS_FOR_A_BACK_END } else { FUNCTIONS_FOR_A_PASS };
        let (mut left, mut chosen) = (most, Vec::new());
        for (_, path) in tests {
            let text = std::fs::read(&path).map(|bytes| irmut_run::text_of(&bytes)).unwrap_or_default();
            let functions = text.lines().filter(|line| line.starts_with("define ")).count();
            // One file must not use up the room.
            if (1..=most / 2).contains(&functions) {
                chosen.push(path);
                left = left.saturating_sub(functions);
            }
            if left == 0 {
                break;
            }
        }
        chosen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gives_a_pass_or_a_back_end_and_its_tests() {
        let home = |file: &str| {
            home_of(Path::new(file), &Subject::default())
                .map(|it| format!("{} in {}", it.job.summary(), it.folder.display()))
        };
        for (file, expected) in [
            ("llvm/lib/Transforms/Scalar/GVN.cpp", "opt -passes=gvn in llvm/test/Transforms/GVN"),
            (
                "lib/Transforms/Utils/SimplifyCFG.cpp",
                "opt -passes=simplifycfg in test/Transforms/SimplifyCFG",
            ),
            (
                "llvm/lib/Transforms/InstCombine/InstCombineShifts.cpp",
                "opt -passes=instcombine in llvm/test/Transforms/InstCombine",
            ),
            (
                "llvm/include/llvm/Analysis/ValueTracking.h",
                "opt -passes=instcombine in llvm/test/Transforms/InstCombine",
            ),
            (
                "llvm/lib/Target/RISCV/RISCVISelLowering.cpp",
                "llc -mtriple=riscv64-unknown-linux-gnu -O2 in llvm/test/CodeGen/RISCV",
            ),
        ] {
            assert_eq!(home(file).as_deref(), Some(expected));
        }
        assert_eq!(home("llvm/lib/Support/Path.cpp"), None);
        for row in HOMES.lines().filter(|row| row.contains(" -")) {
            let name = row.split([' ', '*']).next().unwrap();
            assert!(home(&format!("lib/{name}/{name}.cpp")).is_some(), "{row}");
        }
    }
}
