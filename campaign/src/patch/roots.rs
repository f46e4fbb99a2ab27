//! Finding the files that a diff names. It names them from a repository's root, and irmut may run anywhere.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use irmut_run::{Subject, source_folder_of, text_of};

use super::diff::{Edit, FileChange};

/// A changed file as it is on disk.
pub struct Found {
    pub path: PathBuf,
    pub text: String,
    pub md5: [u8; 16],
    pub saved_at: Option<SystemTime>,
    /// The patch's edits at their places; `None` if the file lacks them.
    pub edits: Option<Vec<Edit>>,
}

pub fn read(change: &FileChange, path: PathBuf) -> Option<Found> {
    let data = path
        .metadata()
        .ok()
        .filter(|data| data.is_file() && data.len() <= irmut_ir::DEFAULT_SIZE_LIMIT as u64)?;
    let bytes = std::fs::read(&path).ok()?;
    let (text, md5, saved_at) = (text_of(&bytes), md5::compute(&bytes).0, data.modified().ok());
    Some(Found { edits: change.located_in(&text), path, text, md5, saved_at })
}

/// The folders that may be the repository's root, the likeliest first.
pub struct Roots(Vec<PathBuf>);

impl Roots {
    /// `hints` are further paths that may lie inside the repository.
    pub fn new(subject: &Subject, hints: impl IntoIterator<Item = PathBuf>) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let built_here = here.ancestors().find_map(source_folder_of);
        let starts =
            [Some(here.clone()), subject.source_folder(), built_here].into_iter().flatten().chain(hints);
        let mut roots = Vec::new();
        for start in starts.chain(subject.path()).filter_map(|start| start.canonicalize().ok()) {
            let above = start.ancestors().map(|folder| if folder == here { Path::new("") } else { folder });
            roots.extend(Vec::from_iter(above.map(Path::to_owned).filter(|folder| !roots.contains(folder))));
        }
        Self(roots)
    }

    /// The paths that a name from the root may stand for.
    pub fn paths(&self, name: &Path) -> impl Iterator<Item = PathBuf> {
        self.0.iter().map(move |root| root.join(name))
    }

    /// The first copy of a file that has the patch, or else the first of its name.
    pub fn find(&self, change: &FileChange) -> Option<Found> {
        // The diff may have been made one folder further up, or with a prefix of the user's own.
        let shorter: PathBuf = change.name.components().skip(1).collect();
        let copies = |name| self.paths(name).filter_map(|path| read(change, path));
        let patched = copies(&change.name).chain(copies(&shorter)).find(|found| found.edits.is_some());
        patched.or_else(|| copies(&change.name).next())
    }
}
