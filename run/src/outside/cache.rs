//! What irmut builds for an LLVM, and keeps until that LLVM changes.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use rustix::fs::{FlockOperation, flock};
use xxhash_rust::xxh3::xxh3_64;

use super::library::files_in;

/// In each folder of the cache, a link to the LLVM that it serves.
const OWNER: &str = "owner";

/// A setting of the build in `tree`, if that is where LLVM was built.
pub(super) fn cmake_setting(tree: &Path, name: &str) -> Option<String> {
    let cache = fs::read_to_string(tree.join("CMakeCache.txt")).ok()?;
    let value =
        cache.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.split_once('=')?.1));
    value.filter(|value| !value.is_empty()).map(str::to_owned)
}

/// The folder of the sources that CMake builds in `tree`, if it builds any there.
pub fn source_folder_of(tree: &Path) -> Option<PathBuf> {
    ["LLVM_SOURCE_DIR", "CMAKE_HOME_DIRECTORY"]
        .iter()
        .find_map(|name| cmake_setting(tree, name))
        .map(PathBuf::from)
}

pub(super) fn is_on(tree: &Path, name: &str) -> bool {
    cmake_setting(tree, name)
        .is_some_and(|value| ["ON", "TRUE", "1", "YES"].contains(&&*value.to_uppercase()))
}

/// The tree's own compiler, which knows its standard library and can read its objects if they are bitcode.
pub(super) fn compiler_of(tree: &Path) -> Command {
    let own = cmake_setting(tree, "CMAKE_CXX_COMPILER").map(OsString::from);
    let mut compiler = Command::new(own.or(env::var_os("CXX")).unwrap_or("c++".into()));
    compiler.args(is_on(tree, "LLVM_ENABLE_LIBCXX").then_some("-stdlib=libc++"));
    compiler
}

/// Runs a compiler. The error is the start of what it said.
pub(super) fn compile(compiler: &mut Command) -> Result<(), String> {
    let name = compiler.get_program().display().to_string();
    let ran = compiler.output().map_err(|error| format!("{name}: {error}"))?;
    let said = String::from_utf8_lossy(&ran.stderr);
    if ran.status.success() { Ok(()) } else { Err(said.lines().take(5).collect::<Vec<_>>().join("\n")) }
}

fn root() -> Option<PathBuf> {
    let own = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(own.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("irmut"))
}

/// The lock lasts as long as the result.
fn locked(folder: &Path) -> io::Result<fs::File> {
    fs::create_dir_all(folder)?;
    let lock = fs::File::open(folder)?;
    flock(&lock, FlockOperation::LockExclusive)?;
    Ok(lock)
}

/// Removes what was built for LLVMs that are gone, since each may take a gigabyte.
fn drop_orphans(root: &Path) {
    let is_ours = |name: &str| name.len() == 16 && u64::from_str_radix(name, 16).is_ok();
    for home in files_in(root, is_ours).iter().filter(|home| !home.join(OWNER).exists()) {
        let lock = fs::File::open(home).ok();
        if lock.as_ref().is_some_and(|lock| flock(lock, FlockOperation::NonBlockingLockExclusive).is_ok()) {
            let _ = fs::remove_dir_all(home);
        }
    }
}

fn checksum(file: &Path) -> io::Result<String> {
    Ok(format!("{:016x}", xxh3_64(&crate::elf::map(file)?)))
}

/// Has a file made anew the next time, if it is one of the cache's.
pub(super) fn discard(file: &Path) {
    if root().is_some_and(|root| file.starts_with(root)) {
        let _ = fs::remove_file(file);
    }
}

/// The file `name` for the LLVM at `owner`. Unless it is there for this very `state`, and undamaged, `make`
/// writes it at the path that it is given, after a word on what it is `doing`.
pub(super) fn kept(
    owner: &Path,
    name: &str,
    state: &str,
    doing: &str,
    make: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let root = root().ok_or_else(|| io::Error::other(format!("set XDG_CACHE_HOME or HOME, for {doing}")))?;
    let home =
        root.join(format!("{:016x}", xxh3_64(&[owner.as_os_str().as_bytes(), name.as_bytes()].concat())));
    let build = home.join(format!("{:016x}", xxh3_64(state.as_bytes())));
    let (file, sum) = (build.join(name), build.join("checksum"));
    let in_cache =
        |error: io::Error| io::Error::other(format!("cannot write in {}: {error}", home.display()));
    {
        // Until a new folder names its owner, another command would take it for an orphan.
        let _lock = locked(&root).map_err(in_cache)?;
        drop_orphans(&root);
        if !home.join(OWNER).exists() {
            fs::create_dir_all(&home).and_then(|()| symlink(owner, home.join(OWNER))).map_err(in_cache)?;
        }
    }
    // Two commands may start on one LLVM at once.
    let _lock = locked(&home).map_err(in_cache)?;
    if !fs::read_to_string(&sum).is_ok_and(|sum| checksum(&file).is_ok_and(|actual| actual == sum)) {
        let _ = writeln!(io::stderr(), "irmut: {doing}, into {}", file.display());
        // What was made for an earlier state may be large, and is of no more use.
        files_in(&home, |name| name != OWNER).iter().try_for_each(fs::remove_dir_all).map_err(in_cache)?;
        fs::create_dir(&build).map_err(in_cache)?;
        let draft = build.join("draft");
        make(&draft)?;
        fs::write(sum, checksum(&draft)?).and_then(|()| fs::rename(draft, &file)).map_err(in_cache)?;
    }
    Ok(file)
}
