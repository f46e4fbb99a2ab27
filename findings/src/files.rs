//! Writing a file whole or not at all, and reading stored JSON.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The version of the stored JSON that this irmut writes, and the newest that it reads.
const FORMAT: u32 = 1;

/// The `format` of stored JSON, which by default is the one that this irmut writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format(u32);

impl Default for Format {
    fn default() -> Self {
        Self(FORMAT)
    }
}

/// Why findings cannot be read or stored.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum StoreError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: String },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: the disk is full; what was stored before is intact", path.display())]
    DiskFull { path: PathBuf },
    #[error("{} has format {format}, from a newer irmut; this one reads format {FORMAT}", path.display())]
    NewerFormat { path: PathBuf, format: u64 },
    #[error("{} is not irmut's, but has a name that irmut needs; choose another folder", path.display())]
    NotOurs { path: PathBuf },
    #[error("another campaign is using {}", path.display())]
    InUse { path: PathBuf },
    #[error(transparent)]
    Run(#[from] irmut_run::RunError),
}

impl StoreError {
    pub(crate) fn reading(path: &Path, cause: impl ToString) -> Self {
        Self::Read { path: path.to_owned(), cause: cause.to_string() }
    }

    /// Whether one file is to blame, so that the others can still be used.
    pub fn is_damage(&self) -> bool {
        matches!(self, Self::Read { .. })
    }

    pub(crate) fn writing(path: &Path, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Self::DiskFull { path: path.to_owned() }
            }
            _ => Self::Write { path: path.to_owned(), cause },
        }
    }
}

/// Reads JSON that has a `format`. That is checked first, since a newer one may have any shape.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, StoreError> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u64,
    }
    let bytes = std::fs::read(path).map_err(|error| StoreError::reading(path, error))?;
    if bytes.is_empty() {
        return Err(StoreError::reading(path, "it is empty"));
    }
    let unreadable = |error: serde_json::Error| StoreError::reading(path, error);
    match serde_json::from_slice(&bytes).map_err(unreadable)? {
        Versioned { format } if format > FORMAT.into() => {
            Err(StoreError::NewerFormat { path: path.to_owned(), format })
        }
        _ => serde_json::from_slice(&bytes).map_err(unreadable),
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("maps here have strings for keys") + "\n"
}

/// What a folder holds, in order, without hidden entries.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, StoreError> {
    let entries = std::fs::read_dir(folder).and_then(|list| list.map(|entry| Ok(entry?.path())).collect());
    let mut entries: Vec<PathBuf> = entries.map_err(|error| StoreError::reading(folder, error))?;
    entries.retain(|path| path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b".")));
    entries.sort();
    Ok(entries)
}

/// A file is written under a name that is this prefix and [`DRAFT_TAG_LENGTH`] letters or digits.
const DRAFT_PREFIX: &str = ".irmut-draft-";
const DRAFT_TAG_LENGTH: usize = 12;

/// Whether this is the name of a file that irmut was writing, which a kill can leave behind.
pub fn is_draft(name: &str) -> bool {
    let is_tag =
        |tag: &str| tag.len() == DRAFT_TAG_LENGTH && tag.bytes().all(|byte| byte.is_ascii_alphanumeric());
    name.strip_prefix(DRAFT_PREFIX).is_some_and(is_tag)
}

/// Makes the names in a folder survive a power cut, where the file system can.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces the file at `path`, through any link, so that no reader sees it half written and a
/// power cut leaves the old or the new. A device or a pipe is simply written to.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|file| !file.is_file())
        || path.starts_with("/dev/fd")
        || path == Path::new("/dev/stdout")
    {
        return std::fs::write(path, bytes);
    }
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    write_through_draft(folder_of(&path), &path, bytes, existing.is_some())
}

/// Writes a draft in the folder `drafts`, and renames it. If it `must_last`, it is on the disk when this returns.
pub fn write_through_draft(drafts: &Path, path: &Path, bytes: &[u8], must_last: bool) -> io::Result<()> {
    let permissions = path.metadata().map_or(Permissions::from_mode(0o666), |file| file.permissions());
    let mut draft = tempfile::Builder::new();
    let created =
        draft.prefix(DRAFT_PREFIX).rand_bytes(DRAFT_TAG_LENGTH).permissions(permissions).tempfile_in(drafts);
    // The error would name the draft, which the user never asked for.
    let mut file = created.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::new(error.kind(), "its folder does not exist"),
        kind => kind.into(),
    })?;
    file.as_file_mut().write_all(bytes)?;
    if must_last {
        file.as_file().sync_data()?;
    }
    match file.persist(path).map_err(|failure| failure.error) {
        Err(error) if error.kind() == io::ErrorKind::CrossesDevices && drafts != folder_of(path) => {
            write_through_draft(folder_of(path), path, bytes, must_last)
        }
        renamed => renamed.map(|_| _ = must_last.then(|| sync_folder(folder_of(path)))),
    }
}
