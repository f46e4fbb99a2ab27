//! Files that show a bug, and how each is to be run.

use std::fmt;
use std::path::{Path, PathBuf};

use irmut_ir::Reader;
use irmut_run::{Job, Subject};

use crate::files::entries;
use crate::record::{RECORD, REDUCED};
use crate::store::FINDINGS;
use crate::{Record, StoreError};

/// Files that live beside IR in a folder.
const NOT_IR: [&str; 4] = ["md", "json", "txt", "html"];

/// A file of IR that may show a bug.
#[derive(Clone, Debug)]
pub struct Reproducer {
    /// Where the IR is.
    pub file: PathBuf,
    /// The stored finding whose `reduced.ll` it is.
    pub record: Option<Record>,
    /// What is wrong with its `finding.json`, in whose place the file's own comments then count.
    pub damage: Option<String>,
}

impl Reproducer {
    pub(crate) fn plain(file: PathBuf) -> Self {
        Self { file, record: None, damage: None }
    }

    pub(crate) fn stored(folder: &Path, record: Record) -> Self {
        Self { record: Some(record), ..Self::plain(folder.join(REDUCED)) }
    }

    /// The reproducers at a path: a file, a finding's folder, a campaign's folder, or any folder of these.
    pub fn find(path: &Path) -> Result<Vec<Self>, StoreError> {
        if !path.is_dir() {
            return Ok(vec![Self::plain(path.to_owned())]);
        }
        if path.join(RECORD).exists() {
            return Ok(vec![match Record::load(path) {
                Err(error) if error.is_damage() => {
                    let damage = Some(format!("{error}; going by {REDUCED} alone"));
                    Self { damage, ..Self::plain(path.join(REDUCED)) }
                }
                record => Self::stored(path, record?),
            }]);
        }
        // A campaign's corpus shows no bugs.
        if path.join(FINDINGS).is_dir() && (path.join("corpus").is_dir() || path.join("stats.json").exists())
        {
            return Self::find(&path.join(FINDINGS));
        }
        let mut found = Vec::new();
        for entry in entries(path)? {
            let is_prose =
                entry.extension().is_some_and(|extension| NOT_IR.iter().any(|other| extension == *other));
            // A link to a folder could lead in a circle, which a finding's folder ends.
            let is_folder = entry.is_dir() && (!entry.is_symlink() || entry.join(RECORD).exists());
            if entry.is_file() && !is_prose || is_folder {
                found.extend(Self::find(&entry)?);
            }
        }
        Ok(found)
    }

    /// Whether it is in a finding's folder.
    pub fn is_stored(&self) -> bool {
        self.record.is_some() || self.damage.is_some()
    }

    /// What to call it: a finding's folder, or else the file.
    pub fn name(&self) -> &Path {
        self.file.parent().filter(|_| self.record.is_some()).unwrap_or(&self.file)
    }

    /// How to run it on `subject`, and the file, vetted.
    pub(crate) fn load(&self, subject: &Subject) -> Result<(Job, Vec<u8>), StoreError> {
        let unreadable = |cause: &dyn fmt::Display| StoreError::reading(&self.file, cause);
        let bytes = std::fs::read(&self.file).map_err(|error| unreadable(&error))?;
        let vetted = subject.vet(&mut Reader::default(), &bytes).map_err(|error| unreadable(&error))?;
        let input = vetted.replacement.map_or(bytes, |clean| clean.to_vec());
        Ok((self.job(subject, &input).map_err(|error| unreadable(&error))?.fitted_to(&input), input))
    }

    /// How it is to be run on `subject`, given what the file holds.
    pub fn job(&self, subject: &Subject, input: &[u8]) -> Result<Job, String> {
        match &self.record {
            _ if input.is_empty() && self.is_stored() => Err("it is empty".to_owned()),
            Some(record) => Ok(record.job(subject)),
            None => Job::on(subject).with_comments(input),
        }
    }
}
