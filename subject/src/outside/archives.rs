//! A build tree that has only static libraries, as LLVM's developers build it. They are linked into
//! a shared library of irmut's own, once for each time that they change.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

use xxhash_rust::xxh3::xxh3_64;

use super::library::{api, files_in, name_of};

/// Before the name of a pointer to each function that the helper calls. A static build hides some.
pub(super) const ALIAS_PREFIX: &str = "irmut_";

const TARGET_PARTS: [&str; 5] = ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"];

/// What LLVM may have been configured to use. Only those that it needs are kept.
const SYSTEM_LIBRARIES: [&str; 10] =
    ["z", "zstd", "tinfo", "xml2", "ffi", "edit", "z3", "pthread", "dl", "rt"];

fn archives_in(folder: &Path) -> Vec<PathBuf> {
    files_in(folder, |name| name.starts_with("libLLVM") && name.ends_with(".a"))
}

fn modified(file: &Path) -> Option<SystemTime> {
    file.metadata().and_then(|data| data.modified()).ok()
}

/// A setting of the build that `folder` is the `lib` of.
fn cmake_setting(folder: &Path, name: &str) -> Option<String> {
    let cache = fs::read_to_string(folder.with_file_name("CMakeCache.txt")).ok()?;
    let value =
        cache.lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix(':')?.split_once('=')?.1));
    value.filter(|value| !value.is_empty()).map(str::to_owned)
}

/// Whether a build tree has rebuilt a part of LLVM since it linked `library`.
pub(super) fn are_newer_than(folder: &Path, library: &Path) -> bool {
    // These go into tools, and may well be built last.
    let is_in_library = |archive: &&PathBuf| {
        !["TableGen", "Exegesis", "Testing", "FileCheck"].iter().any(|tool| name_of(archive).contains(tool))
    };
    folder.with_file_name("CMakeCache.txt").exists()
        && archives_in(folder)
            .iter()
            .filter(is_in_library)
            .any(|archive| modified(archive) > modified(library))
}

fn cache() -> io::Result<PathBuf> {
    let own = env::var_os("XDG_CACHE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let cache = own.or_else(|| Some(env::home_dir()?.join(".cache")));
    cache
        .map(|cache| cache.join("irmut"))
        .ok_or_else(|| io::Error::other("set XDG_CACHE_HOME or HOME, for a place to link it in"))
}

/// The shared library made of the archives in `folder`.
pub(super) fn linked(folder: &Path) -> io::Result<PathBuf> {
    let archives = archives_in(folder);
    let stamps: Vec<_> = archives
        .iter()
        .map(|file| (file, modified(file), file.metadata().map(|data| data.len()).ok()))
        .collect();
    let home = cache()?.join(format!("{:016x}", xxh3_64(folder.as_os_str().as_bytes())));
    let build = home
        .join(format!("{:016x}", xxh3_64(format!("{stamps:?}{:?}", api().collect::<Vec<_>>()).as_bytes())));
    let library = build.join("libLLVM.so");
    let in_cache =
        |error: io::Error| io::Error::other(format!("cannot write in {}: {error}", home.display()));
    fs::create_dir_all(&home).map_err(in_cache)?;
    // Two commands may start on one tree at once.
    let lock = fs::File::open(&home)?;
    rustix::fs::flock(&lock, rustix::fs::FlockOperation::LockExclusive)?;
    if !library.exists() {
        let _ = writeln!(
            io::stderr(),
            "irmut: linking the static libraries of {} into {}",
            folder.display(),
            library.display()
        );
        // An earlier build's library is large, and of no more use.
        files_in(&home, |_| true).iter().try_for_each(fs::remove_dir_all).map_err(in_cache)?;
        fs::create_dir(&build).map_err(in_cache)?;
        let draft = build.join("draft");
        link(folder, &archives, &draft)?;
        fs::rename(draft, &library)?;
    }
    Ok(library)
}

fn link(folder: &Path, archives: &[PathBuf], output: &Path) -> io::Result<()> {
    let targets = archives
        .iter()
        .filter_map(|archive| name_of(archive).strip_prefix("libLLVM")?.strip_suffix("Info.a"));
    let targets = targets.filter(|target| folder.join(format!("libLLVM{target}Desc.a")).exists());
    let initializers =
        targets.flat_map(|target| TARGET_PARTS.map(|part| format!("LLVMInitialize{target}{part}")));
    let functions: Vec<_> = api().map(str::to_owned).chain(initializers).collect();
    let alias = |name| {
        format!(
            "extern \"C\" {{ void {name}() __attribute__((weak)); void (*{ALIAS_PREFIX}{name})() = {name}; }}\n"
        )
    };
    let aliases = output.with_file_name("aliases.cpp");
    fs::write(&aliases, functions.iter().map(alias).collect::<String>())?;

    // The tree's own compiler and linker know its standard library, and can read its objects if they are bitcode.
    let own_compiler = cmake_setting(folder, "CMAKE_CXX_COMPILER").map(OsString::from);
    let compiler = own_compiler.or(env::var_os("CXX")).unwrap_or("c++".into());
    let is_installed = |library: &&&str| {
        let found = Command::new(&compiler).arg(format!("-print-file-name=lib{library}.so")).output();
        found.is_ok_and(|found| found.stdout.starts_with(b"/"))
    };
    let is_on = |name| {
        cmake_setting(folder, name)
            .is_some_and(|value| ["ON", "TRUE", "1", "YES"].contains(&&*value.to_uppercase()))
    };
    let linker =
        cmake_setting(folder, "LLVM_USE_LINKER").or(is_on("LLVM_ENABLE_LLD").then(|| "lld".to_owned()));
    let mut command = Command::new(&compiler);
    command
        .args(["-shared", "-fPIC", "-Wl,-Bsymbolic", "-Wl,--build-id", "-Wl,--eh-frame-hdr", "-o"])
        .arg(output)
        .arg(aliases);
    command
        .args(linker.map(|linker| format!("-fuse-ld={linker}")))
        .args(is_on("LLVM_ENABLE_LIBCXX").then_some("-stdlib=libc++"));
    // Naming the functions takes from the archives just what `opt` and `llc` would.
    command.args(functions.iter().map(|name| format!("-Wl,-u,{name}")));
    command.arg("-Wl,--start-group").args(archives).args(["-Wl,--end-group", "-Wl,--as-needed"]);
    // An environment such as conda's keeps these beside LLVM.
    command.arg("-L").arg(folder).args(["-Xlinker", "-rpath", "-Xlinker"]).arg(folder);
    let is_beside = |library: &&&str| folder.join(format!("lib{library}.so")).exists();
    command.args(
        SYSTEM_LIBRARIES
            .iter()
            .filter(|name| is_beside(name) || is_installed(name))
            .map(|name| format!("-l{name}")),
    );
    let failure = |cause| {
        io::Error::other(format!(
            "it has only static libraries, and {} cannot link them: {cause}",
            compiler.display()
        ))
    };
    let ran = command.output().map_err(|error| failure(error.to_string()))?;
    let said = String::from_utf8_lossy(&ran.stderr);
    let advice =
        if said.contains("-fPIC") { "\nBuild LLVM with LLVM_ENABLE_PIC=ON, as is its default." } else { "" };
    if ran.status.success() {
        Ok(())
    } else {
        Err(failure(said.lines().take(5).collect::<Vec<_>>().join("\n") + advice))
    }
}
