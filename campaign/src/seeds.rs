//! Reading the user's seeds, one function to a module, and the stored corpus, with a word on each file that cannot be used.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use irmut_findings::Origin;
use irmut_ir::Module;
use irmut_mutation::Repertoire;
use walkdir::WalkDir;

use crate::folder::Folder;
use crate::loader::{Loader, Pieces};
use crate::message::Input;
use crate::pipeline::Pipeline;
use crate::{CampaignError, Patch};

/// The skipped files that are named one by one.
const MAX_NAMED: usize = 10;

/// Files that could not be used, and why.
#[derive(Default)]
pub struct Skipped(Vec<(PathBuf, String)>);

impl Skipped {
    fn add(&mut self, path: &Path, cause: &str) {
        let lines = cause.lines().filter(|line| line.contains("--llvm") || cause.starts_with(line));
        self.0.push((path.to_owned(), Vec::from_iter(lines).join(". ")));
    }

    /// The note on the files, if there are any.
    fn note(&self, what: &str) -> Option<String> {
        let named =
            self.0.iter().take(MAX_NAMED).map(|(path, cause)| format!("\n  {}: {cause}", path.display()));
        let rest = self.0.len().checked_sub(MAX_NAMED + 1).map(|rest| format!("\n  and {} more", rest + 1));
        let (count, list) = (self.0.len(), named.chain(rest).collect::<String>());
        (count > 0).then(|| format!("skipped {count} {what}{}:{list}", if count == 1 { "" } else { "s" }))
    }
}

/// The files of IR at these paths. A path that does not exist is an error, since it is most likely mistyped.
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

/// The user's seeds, with each function once, or once for each of the pipelines that keep its file to themselves.
/// Of a patch's tests, only the functions that it touches count.
pub fn read_seeds(
    paths: &[PathBuf],
    patch: Option<&Patch>,
    pipelines: &[Pipeline],
    loader: &mut Loader<'_>,
) -> Result<Vec<Input>, CampaignError> {
    let mut own_labels = HashMap::<_, Vec<_>>::new();
    for pipeline in pipelines {
        pipeline.tests.iter().for_each(|test| own_labels.entry(test).or_default().push(Some(pipeline.label)));
    }
    let (mut seeds, mut seen, mut skipped, mut files_read) =
        (Vec::new(), HashSet::new(), Skipped::default(), 0);
    let files = files_at(paths, &mut skipped)?;
    for (file, loaded) in files.iter().zip(loader.load(&files, Pieces::Functions, "seed files")?) {
        let Ok(mut pieces) = loaded.inspect_err(|cause| skipped.add(file, cause)) else { continue };
        files_read += 1;
        let touched = patch.and_then(|patch| patch.tests.get(file));
        if let Some(touched) = touched.filter(|touched| pieces.iter().any(|piece| touched.contains(&piece.0)))
        {
            pieces.retain(|piece| touched.contains(&piece.0));
        }
        let labels = own_labels.get(file).map_or(&[None][..], |labels| labels);
        for (function, bitcode) in pieces.into_iter().filter(|piece| seen.insert((piece.1.clone(), labels))) {
            let origin = Some(Origin::new(format!("@{function} of {}", file.display())));
            seeds.extend(
                labels
                    .iter()
                    .map(|&label| Input { origin: origin.clone(), ..Input::new(label, bitcode.clone()) }),
            );
        }
    }
    let read = (files_read > 0).then(|| format!("seeds: {} functions from {files_read} files", seen.len()));
    read.into_iter().chain(skipped.note("seed file")).for_each(&mut *loader.tell);
    Ok(seeds)
}

/// All that the user's seeds have between them.
pub fn repertoire_of(seeds: &[Input]) -> Result<Arc<Repertoire>, CampaignError> {
    let mut repertoire = Repertoire::default();
    seeds
        .iter()
        .filter_map(|seed| Module::parse(&seed.bitcode).ok())
        .for_each(|module| repertoire.add(&module));
    if seeds.is_empty() { Err(CampaignError::NothingToKeepWithin) } else { Ok(Arc::new(repertoire)) }
}

/// The seeds that a tour takes from LLVM's own tests. The user has not asked for these files, and so hears nothing of them.
pub fn read_drawn(pipelines: &[Pipeline], loader: &Loader<'_>) -> Result<Vec<Input>, CampaignError> {
    let files =
        BTreeSet::from_iter(pipelines.iter().filter(|it| it.is_toured()).flat_map(|it| &it.tests).cloned());
    read_seeds(&Vec::from_iter(files), None, pipelines, &mut Loader { tell: &mut drop, ..*loader })
}

/// The corpus that is on disk. A file that a user put there has no label.
pub fn read_stored(folder: &Folder, loader: &mut Loader<'_>) -> Result<Vec<Input>, CampaignError> {
    let (files, labels): (Vec<_>, Vec<_>) = folder.corpus()?.into_iter().unzip();
    let (mut stored, mut skipped) = (Vec::new(), Skipped::default());
    for ((file, label), loaded) in
        files.iter().zip(labels).zip(loader.load(&files, Pieces::Whole, "corpus files")?)
    {
        let Ok(modules) = loaded.inspect_err(|cause| skipped.add(file, cause)) else { continue };
        stored.extend(modules.into_iter().map(|(_, bitcode)| Input::new(label, bitcode)));
    }
    let resuming = (!stored.is_empty()).then(|| format!("resuming from {} inputs", stored.len()));
    resuming.into_iter().chain(skipped.note("corpus file")).for_each(&mut *loader.tell);
    Ok(stored)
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
        let mut notes = String::new();
        let mut loader = Loader {
            subject: &Default::default(),
            size_limit: 1 << 20,
            should_stop: &|| false,
            deadline: None,
            tell: &mut |note| notes += &note,
        };
        assert_eq!(read_seeds(&[folder.path().to_owned()], None, &[], &mut loader).unwrap().len(), 3);
        for part in
            ["3 functions from 3 files", "skipped 2 seed files", "bad.ll: line 2", "none.ll: it defines no"]
        {
            assert!(notes.contains(part), "{notes}");
        }
    }
}
