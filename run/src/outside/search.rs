//! Finding the LLVMs that are installed.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Outside;
use super::library::{files_in, name_of, whole_libraries_in};

/// The library of the Rust toolchain in use.
pub(crate) fn of_rustc() -> Option<PathBuf> {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let sysroot = String::from_utf8(Command::new(rustc).arg("--print=sysroot").output().ok()?.stdout).ok()?;
    whole_libraries_in(&Path::new(sysroot.trim_end()).join("lib"))
        .pop()
        .filter(|_| !sysroot.trim().is_empty())
}

/// Where a `lib` folder may have an LLVM: the user's own places first.
fn prefixes() -> Vec<PathBuf> {
    let paths = |variable| env::split_paths(&env::var_os(variable).unwrap_or_default()).collect::<Vec<_>>();
    let home = env::home_dir().unwrap_or_default();
    let environments = std::fs::read_to_string(home.join(".conda/environments.txt")).unwrap_or_default();
    let mut prefixes = paths("CONDA_PREFIX");
    prefixes.extend(paths("PATH").iter().filter_map(|folder| folder.parent().map(Path::to_owned)));
    prefixes.extend(["/usr/local", "/usr"].map(PathBuf::from));
    for folder in ["/usr/lib", "/usr/lib64", "/usr/local", "/opt"] {
        prefixes.extend(files_in(Path::new(folder), |name| name.to_lowercase().starts_with("llvm")));
    }
    prefixes.extend(files_in(Path::new("/usr/lib/llvm"), |_| true));
    prefixes.extend(environments.lines().map(PathBuf::from));
    prefixes.retain(|prefix| prefix.is_absolute());
    prefixes
}

/// Each library that holds all of LLVM, once, with whether it is rustc's.
pub(crate) fn installed() -> Vec<(PathBuf, bool)> {
    let system = format!("lib/{}-linux-gnu", env::consts::ARCH);
    let listed = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let below =
        prefixes().into_iter().flat_map(|prefix| ["lib", "lib64", &system].map(|folder| prefix.join(folder)));
    let folders = env::split_paths(&listed).filter(|folder| folder.is_absolute()).chain(below);
    let (rustcs, mut files) = (of_rustc(), Vec::new());
    for file in folders.flat_map(|folder| whole_libraries_in(&folder)).chain(rustcs.clone()) {
        if !files.contains(&file) {
            files.push(file);
        }
    }
    files.into_iter().map(|file| (file.clone(), Some(file) == rustcs)).collect()
}

/// The first installed LLVM of a major version; rustc's only if there is no other. The error is
/// that of one which has the version in its name and does not load.
pub(crate) fn with_major(major: u32) -> std::io::Result<Option<Outside>> {
    let named = |file: &Path| {
        name_of(file).split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok())
    };
    let (mut files, mut failure) = (installed(), None);
    files.sort_by_key(|(_, is_rustcs)| *is_rustcs);
    for (file, _) in files.into_iter().filter(|(file, _)| named(file).is_none_or(|named| named == major)) {
        match Outside::open(file.clone()) {
            Ok(llvm) if llvm.version().0[0] == major => return Ok(Some(llvm)),
            Err(error) if named(&file).is_some() => {
                failure = Some(std::io::Error::other(format!("{}: {error}", file.display())))
            }
            _ => {}
        }
    }
    failure.map_or(Ok(None), Err)
}
