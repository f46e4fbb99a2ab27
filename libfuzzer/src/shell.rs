//! Under `-fork`, `-merge` and their like, libFuzzer runs itself again by joining its arguments with
//! spaces and handing that to a shell. These are the words that come through unchanged.

use std::ffi::OsStr;
use std::fs::File;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const DESCRIPTORS: &str = "/dev/fd";

fn is_plain(word: &[u8]) -> bool {
    word.iter().all(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-+=.,:/@%".contains(byte))
}

/// For a word that libFuzzer only passes on.
pub fn quoted(word: &[u8]) -> Vec<u8> {
    match is_plain(word) && !word.is_empty() {
        true => word.to_vec(),
        false => shlex::bytes::try_quote(word).expect("an argument has no NUL").into_owned(),
    }
}

/// For a path or flag that libFuzzer also uses itself, and so cannot be quoted. A path gets a plain
/// second name, that of an open descriptor which the children inherit.
pub fn renamed(word: &[u8]) -> Result<Vec<u8>, String> {
    if is_plain(word) {
        return Ok(word.to_vec());
    }
    let value_at = word.iter().position(|&byte| byte == b'=').filter(|_| word.starts_with(b"-"));
    let (flag, path) = word.split_at(value_at.map_or(0, |at| at + 1));
    // A prefix or an output does not exist, but its folder does.
    let (folder, name) = path.split_at(path.iter().rposition(|&byte| byte == b'/').map_or(0, |at| at + 1));
    let alias = match is_plain(name) {
        true => alias_of(folder).map(|alias| [&alias[..], b"/", name].concat()),
        false => alias_of(path).filter(|_| flag != b"-artifact_prefix="),
    };
    alias.filter(|_| is_plain(flag)).map(|alias| [flag, &alias].concat()).ok_or_else(|| {
        let word = String::from_utf8_lossy(word);
        format!(
            "libFuzzer would hand {word:?} to a shell; use an existing path, or a name of letters and digits"
        )
    })
}

fn alias_of(path: &[u8]) -> Option<Vec<u8>> {
    let path = Path::new(OsStr::from_bytes(path));
    let descriptor = File::open(path).ok()?.into_raw_fd();
    // SAFETY: clears the close-on-exec flag of a descriptor that is never closed.
    unsafe { libc::fcntl(descriptor, libc::F_SETFD, 0) };
    eprintln!("irmut: {DESCRIPTORS}/{descriptor} stands for {}", path.display());
    Some(format!("{DESCRIPTORS}/{descriptor}").into_bytes())
}

/// The name that a user knows a [renamed] file by.
pub fn real_path(path: PathBuf) -> PathBuf {
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    let real = path.starts_with(DESCRIPTORS).then(|| path.canonicalize().ok().or_else(in_folder));
    real.flatten().unwrap_or(path)
}
