//! A subject that was built with AddressSanitizer, whose runtime must be in a process from its start.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use object::{Object, ObjectSymbol};

use super::cache::compiler_of;
use crate::elf;

/// A report ends in `abort`, whose stack the helper takes down as it does any other. LLVM leaks by design.
const OPTIONS: &str = "abort_on_error=1:symbolize=0:detect_leaks=0:handle_segv=0:handle_sigbus=0:\
    handle_sigfpe=0:use_sigaltstack=0:allocator_may_return_null=1:detect_odr_violation=0";

fn is_sanitized(file: &Path) -> bool {
    let wants_runtime = |elf: object::File<'_>| {
        elf.dynamic_symbols().any(|symbol| symbol.is_undefined() && symbol.name() == Ok("__asan_init"))
    };
    elf::map(file).is_ok_and(|bytes| object::File::parse(&*bytes).is_ok_and(wants_runtime))
}

/// The runtime as a shared library, from the compiler of the build tree, or else from the usual ones.
fn runtime_in(tree: &Path) -> Option<PathBuf> {
    let clangs = format!("libclang_rt.asan-{}.so", std::env::consts::ARCH);
    let ask = |mut compiler: Command, name: &str| {
        let said = compiler.arg(format!("-print-file-name={name}")).output().ok()?.stdout;
        Some(PathBuf::from(OsStr::from_bytes(said.trim_ascii()))).filter(|file| file.is_absolute())
    };
    // clang also finds gcc's runtime, so its own comes first.
    ["libclang_rt.asan.so", &clangs, "libasan.so"].iter().find_map(|name| ask(compiler_of(tree), name))
}

/// The runtime that the first sanitized one of these files needs. A file that names its own gets that.
pub(super) fn runtime_for(files: &[PathBuf], tree: Option<&Path>) -> io::Result<Option<PathBuf>> {
    let Some(file) = files.iter().find(|file| is_sanitized(file)) else { return Ok(None) };
    let listed = Command::new("ldd").arg(file).output().map(|ran| ran.stdout).unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    let own =
        listed.lines().filter_map(|line| line.split_once(" => ")).find(|(name, _)| name.contains("asan"));
    let own = own.and_then(|(_, place)| Some(PathBuf::from(place.rsplit_once(" (")?.0)));
    let lacked = || {
        io::Error::other(
            "it was built with AddressSanitizer, and its compiler has no shared runtime of that; set CXX to one that has",
        )
    };
    own.or_else(|| runtime_in(tree.unwrap_or(file))).map(Some).ok_or_else(lacked)
}

/// Has a program start with the runtime. The user's own options come last, and so win.
pub(super) fn preload(program: &mut Command, runtime: &Path) {
    let after = |ours: &OsStr, variable| {
        [ours, &std::env::var_os(variable).unwrap_or_default()].join(OsStr::new(":"))
    };
    program.env("LD_PRELOAD", after(runtime.as_os_str(), "LD_PRELOAD"));
    program.env("ASAN_OPTIONS", after(OPTIONS.as_ref(), "ASAN_OPTIONS"));
}
