//! What the end-to-end tests share.

#![allow(dead_code, reason = "each test file uses a part")]

pub mod running;

use std::ffi::OsStr;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

pub const IRMUT: &str = env!("CARGO_BIN_EXE_irmut");

pub const ADD: &str = "define i8 @f(i8 %x) {\n  %y = add i8 %x, 1\n  ret i8 %y\n}\n";

pub struct Ran {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// Checks the exit status, and that standard output has each of these parts.
    #[track_caller]
    pub fn printed(&self, status: i32, parts: &[&str]) -> &Self {
        self.check(status, &self.stdout, parts)
    }

    /// Checks the exit status, and that standard error has each of these parts.
    #[track_caller]
    pub fn said(&self, status: i32, parts: &[&str]) -> &Self {
        self.check(status, &self.stderr, parts)
    }

    #[track_caller]
    fn check(&self, status: i32, stream: &str, parts: &[&str]) -> &Self {
        let lacking = parts.iter().find(|part| !stream.contains(**part));
        assert_eq!((self.status, lacking), (Some(status), None), "{}{}", self.stdout, self.stderr);
        self
    }
}

pub fn run(program: &str, arguments: &[impl AsRef<OsStr>], stdin: &[u8]) -> Ran {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    // It may rightly exit before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

pub fn irmut(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Ran {
    run(IRMUT, arguments, stdin.as_ref())
}

pub fn opt(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Ran {
    run(&irmut::ir::llvm_tool("opt"), arguments, stdin.as_ref())
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

/// As [`project`], for a command line.
pub fn path(relative: &str) -> String {
    text(&project(relative)).to_owned()
}

/// Every `.ll` file below `folder`, in order.
pub fn ll_files(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    let below = |path: PathBuf| if path.is_dir() { ll_files(&path) } else { vec![path] };
    entries.into_iter().flat_map(below).filter(|path| path.extension().is_some_and(|e| e == "ll")).collect()
}

/// Writes straight to the terminal, since the test runner hides a passing test's output.
pub fn say_skipped(why: &str) {
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    let _ = writeln!(std::io::stderr(), "skipped {test}: {why}");
}

/// Whether `check --json` could not run generated code for want of an emulator or an instruction, which it then says.
pub fn skips_for_want_of_a_machine(file: &str, checked: &serde_json::Value) -> bool {
    let causes = ["is missing: install", "lacks an instruction of this code", "is known to get"];
    let detail = checked["detail"].as_str().unwrap_or_default();
    let skips = checked["verdict"] == "inconclusive" && causes.iter().any(|cause| detail.contains(cause));
    if skips {
        say_skipped(&format!("{file}: {detail}"));
    }
    skips
}

/// Tests of real bugs only run on the LLVM in which those were found.
pub fn has_the_real_bugs() -> bool {
    let has = irmut::ir::llvm_version() == "22.1.8";
    if !has {
        say_skipped("its bug is one of LLVM 22.1.8");
    }
    has
}

/// What a comment such as `; live: 22.1.8` says; empty if the file has none with this key.
pub fn header<'a>(file: &'a str, key: &str) -> &'a str {
    file.lines().find_map(|line| line.strip_prefix(&format!("; {key}:"))).unwrap_or_default().trim()
}

/// Compiles C to a shared library, and returns its path.
pub fn shared_library(file: &Path, source: &str, flags: &[&str]) -> String {
    let arguments = [&["-shared", "-fPIC", "-xc", "-", "-xnone", "-o", text(file)], flags].concat();
    run("cc", &arguments, source.as_bytes()).said(0, &[]);
    text(file).to_owned()
}

/// The built-in LLVM's own library, which by its path is an outside one.
pub fn twin() -> String {
    text(&irmut::ir::llvm_file().unwrap()).to_owned()
}

/// Compiles a C++ file of `tests/data` against the built-in LLVM, unless an earlier test has.
pub fn compiled_once(name: &str, own_flags: &[&str]) -> String {
    let source = project(&format!("tests/data/{name}.cpp"));
    let flags = run(&irmut::ir::llvm_tool("llvm-config"), &["--cxxflags"], b"").stdout;
    let key = (std::fs::read(&source).unwrap(), &source, &flags, own_flags, irmut::ir::llvm_version());
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one(key);
    let result = format!("{}/{name}-{key:x}.so", env!("CARGO_TARGET_TMPDIR"));
    if !Path::new(&result).exists() {
        let draft = format!("{result}.{}", std::process::id());
        let own = [&["-fPIC", "-w", text(&source), "-o", &draft], own_flags].concat();
        run("c++", &flags.split_whitespace().chain(own).collect::<Vec<_>>(), b"").said(0, &[]);
        // A plugin that is in use must not be replaced.
        let _ = std::fs::hard_link(&draft, &result);
        std::fs::remove_file(draft).unwrap();
    }
    result
}

/// The plugin with planted bugs.
pub fn planted_plugin() -> &'static str {
    static BUILT: LazyLock<String> = LazyLock::new(|| compiled_once("planted", &["-shared", "-g1"]));
    &BUILT
}

/// A folder of data that the project may not copy.
pub fn shared(path: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("IRMUT_SHARED").map(|root| Path::new(&root).join(path));
    if folder.is_none() {
        say_skipped(&format!("set IRMUT_SHARED to test with {path}"));
    }
    folder
}

/// The names of the functions that are defined, and that other modules can call.
pub fn visible_functions(module: &irmut::ir::Module) -> Vec<String> {
    let visible = module.functions().into_iter().filter(|it| !it.is_declaration() && !it.is_internal());
    visible.map(|function| function.name()).collect()
}

pub fn mutator() -> irmut::Mutator {
    irmut::Mutator::new(irmut::registry()).unwrap()
}

/// The name of a build of LLVM with assertions.
pub fn with_assertions() -> Option<String> {
    std::env::var("IRMUT_TEST_ASSERTIONS")
        .inspect_err(|_| say_skipped("IRMUT_TEST_ASSERTIONS is not set"))
        .ok()
}
