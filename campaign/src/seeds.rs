//! Reading the user's seeds: one function to a module, and a word on each file that cannot be used.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use walkdir::WalkDir;

use crate::CampaignError;
use crate::loader::{Loader, Shape};

/// The skipped files that are named one by one.
const MAX_NAMED: usize = 10;

#[derive(Default)]
pub struct Seeds {
    /// Bitcode, without doubles.
    pub modules: Vec<Arc<[u8]>>,
    /// For each module, its function and file.
    pub names: Vec<String>,
    files: usize,
    skipped: Skipped,
}

/// Files that could not be used, and why.
#[derive(Default)]
pub struct Skipped(Vec<(PathBuf, String)>);

impl Skipped {
    pub fn add(&mut self, path: &Path, cause: &str) {
        self.0.push((
            path.to_owned(),
            cause
                .lines()
                .filter(|line| line.contains("--llvm") || cause.starts_with(line))
                .collect::<Vec<_>>()
                .join(". "),
        ));
    }

    /// `None` if there are none.
    pub fn note(&self, what: &str) -> Option<String> {
        let named =
            self.0.iter().take(MAX_NAMED).map(|(path, cause)| format!("\n  {}: {cause}", path.display()));
        let rest = self.0.len().checked_sub(MAX_NAMED + 1).map(|rest| format!("\n  and {} more", rest + 1));
        let (count, list) = (self.0.len(), named.chain(rest).collect::<String>());
        (count > 0).then(|| format!("skipped {count} {what}{}:{list}", if count == 1 { "" } else { "s" }))
    }
}

/// The files of IR at these paths. One that does not exist is an error, since it is most likely mistyped.
pub fn files_at(paths: &[PathBuf], skipped: &mut Skipped) -> Result<Vec<PathBuf>, CampaignError> {
    let mut files = Vec::new();
    for path in paths {
        if path == Path::new("-") || !path.metadata().map_err(CampaignError::file("read", path))?.is_dir() {
            files.push(path.clone());
            continue;
        }
        for found in WalkDir::new(path).follow_links(true).sort_by_file_name() {
            match found {
                Ok(file) if file.file_type().is_file() && looks_like_ir(file.path()) => {
                    files.push(file.into_path())
                }
                Ok(_) => {}
                Err(error) => skipped.add(error.path().unwrap_or(path), &error.to_string()),
            }
        }
    }
    Ok(files)
}

impl Seeds {
    pub fn load(paths: &[PathBuf], loader: &mut Loader<'_>) -> Result<Self, CampaignError> {
        let (mut seeds, mut seen) = (Self::default(), HashSet::new());
        let files = files_at(paths, &mut seeds.skipped)?;
        for (file, loaded) in files.iter().zip(loader.load(&files, Shape::Functions, "seed files")?) {
            match loaded {
                Ok(pieces) => {
                    seeds.files += 1;
                    for (function, piece) in
                        pieces.into_iter().filter(|(_, piece)| seen.insert(piece.clone()))
                    {
                        seeds.names.push(format!("@{function} of {}", file.display()));
                        seeds.modules.push(piece);
                    }
                }
                Err(cause) => seeds.skipped.add(file, &cause),
            }
        }
        Ok(seeds)
    }

    pub fn notes(&self) -> impl Iterator<Item = String> {
        let read = format!("seeds: {} functions from {} files", self.modules.len(), self.files);
        (self.files > 0).then_some(read).into_iter().chain(self.skipped.note("seed file"))
    }
}

/// A libFuzzer corpus has bitcode under names without an extension.
pub fn looks_like_ir(path: &Path) -> bool {
    let is_bitcode = || {
        let mut magic = [0; 2];
        std::fs::File::open(path)
            .and_then(|mut file| std::io::Read::read_exact(&mut file, &mut magic))
            .is_ok()
            && magic == *b"BC"
    };
    path.extension().map_or_else(is_bitcode, |extension| {
        ["ll", "bc"].iter().any(|known| extension.eq_ignore_ascii_case(known))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_split_into_functions_and_bad_files_are_named() {
        let folder = tempfile::tempdir().unwrap();
        let one = "define i8 @f(i8 %x) { ret i8 %x }";
        let two = "define void @a() { ret void }\n define void @b() { unreachable }";
        std::fs::create_dir(folder.path().join("inner")).unwrap();
        for (name, text) in [
            ("one.ll", one),
            ("copy.ll", one),
            ("inner/two.ll", two),
            ("bad.ll", "\nwhat"),
            ("none.ll", ""),
            ("a.txt", "?"),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let mut loader = Loader {
            subject: &Default::default(),
            size_limit: 1 << 20,
            should_stop: &|| false,
            deadline: None,
            tell: &mut |_| (),
        };
        let seeds = Seeds::load(&[folder.path().to_owned()], &mut loader).unwrap();
        let notes = seeds.notes().collect::<Vec<_>>().join("\n");
        for part in
            ["3 functions from 3 files", "skipped 2 seed files", "bad.ll: line 2", "none.ll: it defines no"]
        {
            assert!(notes.contains(part), "{notes}");
        }
    }
}
