//! What irmut builds for an LLVM, and keeps until that LLVM changes.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use xxhash_rust::xxh3::xxh3_64;

use super::library::files_in;

/// A setting of the build in `tree`, if that is where LLVM was built.
pub(super) fn cmake_setting(tree: &Path, name: &str) -> Option<String> {
    let cache = fs::read_to_string(tree.join("CMakeCache.txt")).ok()?;
    let value =
        cache.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.split_once('=')?.1));
    value.filter(|value| !value.is_empty()).map(str::to_owned)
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

/// The file `name` for the LLVM at `owner`. Unless it is there for this very `state`, `make` writes
/// it at the path that it is given, after a word on what it is `doing`.
pub(super) fn kept(
    owner: &Path,
    name: &str,
    state: &str,
    doing: &str,
    make: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let own = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let cache = own.or_else(|| Some(env::home_dir()?.join(".cache")));
    let cache = cache.ok_or_else(|| io::Error::other(format!("set XDG_CACHE_HOME or HOME, for {doing}")))?;
    let key = xxh3_64(&[owner.as_os_str().as_bytes(), name.as_bytes()].concat());
    let home = cache.join(format!("irmut/{key:016x}"));
    let build = home.join(format!("{:016x}", xxh3_64(state.as_bytes())));
    let file = build.join(name);
    let in_cache =
        |error: io::Error| io::Error::other(format!("cannot write in {}: {error}", home.display()));
    fs::create_dir_all(&home).map_err(in_cache)?;
    // Two commands may start on one LLVM at once.
    let lock = fs::File::open(&home)?;
    rustix::fs::flock(&lock, rustix::fs::FlockOperation::LockExclusive)?;
    if !file.exists() {
        let _ = writeln!(io::stderr(), "irmut: {doing}, into {}", file.display());
        // What was made for an earlier state may be large, and is of no more use.
        files_in(&home, |_| true).iter().try_for_each(fs::remove_dir_all).map_err(in_cache)?;
        fs::create_dir(&build).map_err(in_cache)?;
        let draft = build.join("draft");
        make(&draft)?;
        fs::rename(draft, &file)?;
    }
    Ok(file)
}
