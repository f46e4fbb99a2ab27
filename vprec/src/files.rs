//! Replacing a file so that no reader, and no crash, sees half of it.

use std::fs::{self, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// Writes `contents` beside `path` and renames it into place, keeping permissions and symbolic links.
pub(crate) fn replace(path: &Path, contents: &str) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    // A pipe or device cannot be replaced, nor may the file behind /dev/stdout be.
    let is_stream =
        ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|name| path.starts_with(name));
    if is_stream || existing.as_ref().is_some_and(|file| !file.is_file()) {
        return OpenOptions::new().append(true).open(path)?.write_all(contents.as_bytes());
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let folder = path.parent().unwrap_or(Path::new("."));
    // Names a missing folder without the temporary file's name in the message.
    fs::metadata(folder)?;
    let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(contents.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
