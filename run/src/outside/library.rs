//! From a path that a user gave to the files that hold that LLVM.

use std::io;
use std::path::{Path, PathBuf};

use object::{Architecture, Object, ObjectKind, ObjectSymbol};

use super::archives;
use crate::elf;

/// The helper's list of what it calls.
const API: &str = include_str!("../../helper/api.def");

const HOST: Architecture =
    if cfg!(target_arch = "aarch64") { Architecture::Aarch64 } else { Architecture::X86_64 };

/// What the helper is to load.
#[derive(Clone)]
pub(super) struct Library {
    /// One file, or several from a build with `BUILD_SHARED_LIBS`. These bring the rest along.
    pub files: Vec<PathBuf>,
    /// As in `LLVMInitializeX86Target`.
    pub targets: Vec<String>,
    pub has_assertions: bool,
    /// The runner of plugins and then the plugins, or nothing.
    pub extensions: Vec<PathBuf>,
    /// The folder that it was found in, if it is known to be this LLVM's alone.
    pub tree: Option<PathBuf>,
}

/// The functions of the C API that the helper calls.
pub(super) fn api() -> impl Iterator<Item = &'static str> {
    API.lines().filter(|line| !line.starts_with("//")).filter_map(|line| line.split(", ").nth(1))
}

fn no(cause: impl Into<String>) -> io::Error {
    io::Error::other(cause.into())
}

pub(super) fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The files in a folder whose names pass a test, in order.
pub(super) fn files_in(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> = entries.filter(|path| is_wanted(name_of(path))).collect();
    files.sort();
    files
}

/// What a file or a link to it really is. rustc ships a linker script in place of a link.
fn resolved(file: &Path) -> io::Result<PathBuf> {
    let file = file.canonicalize()?;
    let script = (file.metadata()?.len() < 256).then(|| std::fs::read_to_string(&file).ok()).flatten();
    let named = script.as_ref().and_then(|script| script.trim().strip_prefix("INPUT(")?.strip_suffix(')'));
    named.map_or(Ok(file.clone()), |name| file.with_file_name(name).canonicalize())
}

fn distinct(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut files: Vec<_> = files.iter().filter_map(|file| resolved(file).ok()).collect();
    files.sort();
    files.dedup();
    files
}

/// The libraries in a folder that each hold all of LLVM.
pub(super) fn whole_libraries_in(folder: &Path) -> Vec<PathBuf> {
    let is_whole = |name: &str| {
        let is_versioned =
            name.strip_prefix("libLLVM-").is_some_and(|rest| rest.starts_with(char::is_numeric));
        name.starts_with("libLLVM.so") || is_versioned && name.contains(".so")
    };
    distinct(files_in(folder, is_whole))
}

/// The files to load from one folder of libraries; `None` if it has no LLVM.
fn files_of(folder: &Path) -> io::Result<Option<Vec<PathBuf>>> {
    let whole = whole_libraries_in(folder);
    let parts = distinct(files_in(folder, |name| name.starts_with("libLLVM") && name.contains(".so")));
    match &whole[..] {
        // `ninja opt` leaves an earlier libLLVM.so behind, without the patch that is to be tested.
        [only] if archives::are_newer_than(folder, only) => Ok(Some(vec![archives::linked(folder)?])),
        [_] => Ok(Some(whole)),
        [] if parts.iter().any(|part| name_of(part).starts_with("libLLVMCore.")) => Ok(Some(parts)),
        [] if folder.join("libLLVMCore.a").exists() => Ok(Some(vec![archives::linked(folder)?])),
        [] => Ok(None),
        several => {
            let names: Vec<_> = several.iter().map(|file| name_of(file)).collect();
            Err(no(format!("it has several LLVMs, so name one: {}", names.join(", "))))
        }
    }
}

impl Library {
    pub fn at(path: &Path) -> io::Result<Self> {
        let real = resolved(path)?;
        let is_tool = real.is_file() && real.parent().is_some_and(|folder| folder.ends_with("bin"));
        let is_part =
            name_of(&real).strip_prefix("libLLVM").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        let folder = match real.parent() {
            _ if real.is_dir() => real.clone(),
            Some(parent)
                if is_part
                    || is_tool
                        && ["opt", "llc", "llvm-config", "clang"]
                            .iter()
                            .any(|tool| name_of(&real).starts_with(tool)) =>
            {
                parent.to_owned()
            }
            _ => return Self::of(vec![real], None),
        };
        let tree = if ["bin", "lib", "lib64"].contains(&name_of(&folder)) {
            folder.parent().unwrap_or(&folder)
        } else {
            &folder
        };
        for candidate in [folder.clone(), tree.join("lib"), tree.join("lib64")] {
            if let Some(files) = files_of(&candidate)? {
                return Self::of(files, Some(tree.to_owned()));
            }
        }
        Err(no(match tree.join("llvm/CMakeLists.txt").exists() || tree.join("lib/IR/Core.cpp").exists() {
            true => "it has LLVM's sources; name the folder that they are built in",
            false => "it has no libLLVM.so, libLLVMCore.so or libLLVMCore.a, and neither has its lib folder",
        }))
    }

    /// Of the parts of a build, only those with something of the C API are loaded by name.
    fn of(candidates: Vec<PathBuf>, tree: Option<PathBuf>) -> io::Result<Self> {
        let mut library = Self {
            files: Vec::new(),
            targets: Vec::new(),
            has_assertions: false,
            extensions: Vec::new(),
            tree,
        };
        for file in candidates {
            let bytes = elf::map(&file)?;
            let elf = object::File::parse(&*bytes).ok().filter(|elf| elf.kind() == ObjectKind::Dynamic);
            let elf = elf.ok_or_else(|| no("it is not a shared library for Linux"))?;
            if elf.architecture() != HOST {
                return Err(no(format!(
                    "it is built for {:?}, and this machine is {HOST:?}",
                    elf.architecture()
                )));
            }
            library.has_assertions |= elf::has_assertions(&elf);
            let mut is_needed = false;
            let defined = elf.dynamic_symbols().filter(ObjectSymbol::is_definition);
            for name in defined.filter_map(|symbol| symbol.name().ok()) {
                let name = name.strip_prefix(archives::ALIAS_PREFIX).unwrap_or(name);
                let initializer = name.strip_prefix("LLVMInitialize");
                library
                    .targets
                    .extend(initializer.and_then(|rest| rest.strip_suffix("TargetInfo")).map(str::to_owned));
                is_needed = is_needed
                    || initializer.is_some_and(|rest| rest.contains("Target") || rest.contains("Asm"))
                    || name.starts_with("LLVM") && api().any(|function| function == name);
            }
            library.files.extend(is_needed.then_some(file));
        }
        if library.files.is_empty() {
            Err(no("it is not LLVM: it has nothing of LLVM's C API"))
        } else {
            Ok(library)
        }
    }

    /// The folders whose `bin` and `include` belong to this very library.
    pub fn trees(&self, major: u32) -> Vec<PathBuf> {
        let above = self.files.iter().take(1).filter_map(|file| Some(file.parent()?.parent()?.to_owned()));
        let guesses = above.chain([PathBuf::from(format!("/usr/lib/llvm-{major}"))]);
        self.tree
            .iter()
            .cloned()
            .chain(guesses.filter(|tree| whole_libraries_in(&tree.join("lib")) == self.files))
            .collect()
    }
}
