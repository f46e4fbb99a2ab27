//! A build tree that has only static libraries, as LLVM's developers build it. They are linked into
//! a shared library of irmut's own, once for each time that they change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use object::read::archive::ArchiveFile;

use super::cache::{cmake_setting, compile, compiler_of, is_on, kept};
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

/// The shared library made of the archives in `folder`.
pub(super) fn linked(folder: &Path) -> io::Result<PathBuf> {
    let archives = archives_in(folder);
    let stamps: Vec<_> = archives
        .iter()
        .map(|file| (file, modified(file), file.metadata().map(|data| data.len()).ok()))
        .collect();
    let (state, doing) = (
        format!("{stamps:?}{:?}", api().collect::<Vec<_>>()),
        format!("linking the static libraries of {}", folder.display()),
    );
    kept(folder, "libLLVM.so", &state, &doing, |output| {
        link(folder, &archives, output)?;
        // The library's age is to be that of its code, by which a stale build is known.
        let built = stamps.iter().filter_map(|stamp| stamp.1).max();
        built.map_or(Ok(()), |built| fs::File::open(output)?.set_modified(built))
    })
}

/// The functions of the C API in an archive's index.
fn api_in(archive: &Path) -> io::Result<Vec<String>> {
    let damaged = |error| io::Error::other(format!("{}: {error}", archive.display()));
    let bytes = crate::elf::map(archive)?;
    let index = ArchiveFile::parse(&*bytes).and_then(|archive| archive.symbols()).map_err(damaged)?;
    let names = index.into_iter().flatten().flatten().filter_map(|symbol| str::from_utf8(symbol.name()).ok());
    Ok(names.filter(|name| name.starts_with("LLVM")).map(str::to_owned).collect())
}

fn link(folder: &Path, archives: &[PathBuf], output: &Path) -> io::Result<()> {
    // Not every target has every part, and GNU ld leaves a function that it is asked for in vain undefined.
    let is_wanted = |name: &String| {
        let is_of_target =
            name.starts_with("LLVMInitialize") && TARGET_PARTS.iter().any(|part| name.ends_with(part));
        is_of_target || api().any(|function| function == name)
    };
    let mut functions = BTreeSet::new();
    for archive in archives {
        functions.extend(api_in(archive)?.into_iter().filter(is_wanted));
    }
    let alias =
        |name| format!("extern \"C\" {{ void {name}(); void (*{ALIAS_PREFIX}{name})() = {name}; }}\n");
    let aliases = output.with_file_name("aliases.cpp");
    fs::write(&aliases, functions.iter().map(alias).collect::<String>())?;

    let tree = folder.parent().unwrap_or(folder);
    let is_installed = |library: &&&str| {
        let found = compiler_of(tree).arg(format!("-print-file-name=lib{library}.so")).output();
        found.is_ok_and(|found| found.stdout.starts_with(b"/"))
    };
    let linker =
        cmake_setting(tree, "LLVM_USE_LINKER").or(is_on(tree, "LLVM_ENABLE_LLD").then(|| "lld".to_owned()));
    let mut command = compiler_of(tree);
    command
        .args(["-shared", "-fPIC", "-Wl,-Bsymbolic", "-Wl,--build-id", "-Wl,--eh-frame-hdr", "-o"])
        .arg(output)
        .arg(aliases);
    command.args(linker.map(|linker| format!("-fuse-ld={linker}")));
    // The aliases take from the archives just what `opt` and `llc` would.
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
    compile(&mut command).map_err(|said| {
        let advice = if said.contains("-fPIC") {
            "\nBuild LLVM with LLVM_ENABLE_PIC=ON, as is its default."
        } else {
            ""
        };
        io::Error::other(format!("it has only static libraries, and irmut cannot link them: {said}{advice}"))
    })
}
