//! Which LLVM is under test.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::SystemTime;

use irmut_coverage::{Coverage, Guidance, Unavailable};
use irmut_ir::{LLVM_MAJOR, Module};
use irmut_ir::{Plugin, expand_pipeline};
use irmut_mutation::Exclusions;
use irmut_process::backtrace;

use crate::Frame;
use crate::elf::Image;
use crate::outside::{self, Outside};

/// Why something cannot be tested.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SubjectError {
    #[error("cannot load the plugin {}: {cause}", file.display())]
    Plugin { file: PathBuf, cause: String },
    #[error("cannot test the LLVM {name}: {cause}")]
    Llvm { name: String, cause: String },
}

impl SubjectError {
    /// The message without the name of what it is about.
    pub fn cause(&self) -> &str {
        let (Self::Plugin { cause, .. } | Self::Llvm { cause, .. }) = self;
        cause
    }
}

/// The LLVM under test, with its plugins. The default is the one that irmut was built against.
#[derive(Clone, Default)]
pub struct Subject {
    /// `None` for the built-in LLVM.
    pub(crate) outside: Option<Arc<Outside>>,
    /// `outside` as it was before it got any plugin.
    pub(crate) without_plugins: Option<Arc<Outside>>,
    /// By their full paths.
    pub(crate) plugins: Vec<PathBuf>,
    /// The same plugins, where the built-in LLVM has loaded them.
    pub(crate) in_process: Vec<(Plugin, Arc<Image>)>,
}

impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        (&self.outside, &self.plugins) == (&other.outside, &other.plugins)
    }
}

impl Eq for Subject {}

impl fmt::Debug for Subject {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Subject").field("outside", &self.outside).field("plugins", &self.plugins).finish()
    }
}

static BUILT_IN_CODE: LazyLock<Option<Image>> = LazyLock::new(|| {
    let (path, base) = backtrace::file_holding(irmut_ir::llvm_code_address())?;
    Image::open(&path, base).ok()
});

impl Subject {
    /// The LLVM that `--llvm` names: a `libLLVM.so`, an installation or build tree, a major version, or `rustc`.
    ///
    /// The built-in LLVM's own major version stands for it. Any other runs in a helper process, which this starts.
    pub fn named(name: impl AsRef<OsStr>) -> Result<Self, SubjectError> {
        let name = name.as_ref();
        let missing = |what: &str| std::io::Error::other(format!("{what}; `irmut llvms` lists what is here"));
        let opened = match name.to_str().map(|name| (name, name.parse::<u32>())) {
            Some((_, Ok(LLVM_MAJOR))) => return Ok(Self::default()),
            Some((_, Ok(major))) => outside::with_major(major).and_then(|found| match found {
                None if Path::new(name).exists() => Outside::open(name.into()),
                found => {
                    found.ok_or_else(|| missing("no library of that version was found, so give its path"))
                }
            }),
            Some(("rustc", _)) => outside::of_rustc()
                .ok_or_else(|| missing("there is no rustc, or it has no libLLVM of its own"))
                .and_then(Outside::open),
            _ => Outside::open(name.into()),
        };
        let llvm = opened.map_err(|error| SubjectError::Llvm {
            name: name.display().to_string(),
            cause: error.to_string(),
        })?;
        let outside = Some(Arc::new(llvm));
        Ok(Self { without_plugins: outside.clone(), outside, ..Self::default() })
    }

    /// The one that `IRMUT_LLVM` names, else the built-in one.
    pub fn from_env() -> Result<Self, SubjectError> {
        std::env::var_os("IRMUT_LLVM")
            .filter(|name| !name.is_empty())
            .map_or(Ok(Self::default()), Self::named)
    }

    /// The libraries of LLVM on this machine, each with whether it is rustc's.
    pub fn installed() -> Vec<(PathBuf, bool)> {
        outside::installed()
    }

    /// Its version, such as `22.1.8`.
    pub fn version(&self) -> String {
        self.outside.as_ref().map_or_else(irmut_ir::llvm_version, |llvm| llvm.version().to_string())
    }

    /// Its major version.
    pub fn major(&self) -> u32 {
        self.outside.as_ref().map_or(LLVM_MAJOR, |llvm| llvm.version().0[0])
    }

    /// Whether it is the LLVM that irmut is linked with, which runs in irmut's own processes.
    pub fn is_built_in(&self) -> bool {
        self.outside.is_none()
    }

    /// Whether it was built with assertions.
    pub fn has_assertions(&self) -> bool {
        self.outside.as_ref().map_or_else(irmut_ir::llvm_has_assertions, |llvm| llvm.has_assertions())
    }

    /// The options with which a build with assertions checks that passes keep their analyses right.
    pub(crate) fn self_checks(&self) -> impl Iterator<Item = &'static str> {
        const OPTIONS: [&str; 5] = [
            "-verify-analysis-invalidation",
            "-verify-loop-info",
            "-verify-memoryssa",
            "-verify-scev",
            "-vplan-verify-each",
        ];
        let has = |option: &str| match &self.outside {
            Some(llvm) => llvm.lists_option(option).unwrap_or(false),
            None => crate::built_in::check_in_a_child(option).is_ok(),
        };
        OPTIONS.into_iter().filter(move |option| self.has_assertions() && has(option))
    }

    /// Its library, or the folder by which it was named.
    pub fn path(&self) -> Option<PathBuf> {
        self.outside.as_ref().map_or_else(irmut_ir::llvm_file, |llvm| Some(llvm.path.clone()))
    }

    /// Its name with all that tells it from another build of the same version.
    pub fn full_name(&self) -> String {
        let place = self.without_plugins.as_ref().map(|llvm| format!("at {}", llvm.path.display()));
        let assertions = if self.has_assertions() { "with assertions" } else { "no assertions" };
        format!("{self} ({}, {assertions})", place.as_deref().unwrap_or("built in"))
    }

    /// The folder of its sources, if it was built in a tree of CMake's.
    pub fn source_folder(&self) -> Option<PathBuf> {
        self.outside.as_ref()?.source_folder()
    }

    /// When the newest of its files was built.
    pub fn built_at(&self) -> Option<SystemTime> {
        self.code().iter().map(|image| image.built_at()).max()
    }

    /// Whether both run the very same code, even from other files.
    pub fn is_same_build(&self, other: &Self) -> bool {
        let (own, others) = (self.code(), other.code());
        own.len() == others.len() && own.iter().zip(others).all(|(own, other)| own.has_code_of(other))
    }

    /// Whether it has assertions where `other` has failed one with this backtrace: in LLVM, or in a plugin.
    pub fn could_fail_assertion(&self, other: &Self, backtrace: &[Frame]) -> bool {
        let is_in_plugin = |frame: &Frame| other.plugin_code().any(|image| frame.offset_in(image).is_some());
        match backtrace.first().is_some_and(is_in_plugin) {
            true => self.plugins.is_empty() || self.plugin_code().any(Image::has_assertions),
            false => self.has_assertions(),
        }
    }

    /// Fails with the cause if a run would no longer test what was named.
    pub fn ensure_intact(&self) -> Result<(), String> {
        let outside = self.outside.iter().flat_map(|llvm| &llvm.code);
        match outside.chain(self.in_process.iter().map(|it| &*it.1)).find(|image| image.is_replaced()) {
            Some(image) => {
                Err(format!("{} was replaced or removed while it was in use", image.path.display()))
            }
            None if self.outside.as_ref().is_some_and(|llvm| llvm.has_lost_a_helper()) => {
                Err(format!("the helper process that runs LLVM {} was killed", self.version()))
            }
            None => Ok(()),
        }
    }

    fn plugin_code(&self) -> impl Iterator<Item = &Image> {
        self.code().into_iter().filter(|image| self.plugins.contains(&image.path))
    }

    /// `oracle`, judging by the rules of this LLVM's version.
    pub fn ruling(&self, mut oracle: irmut_oracle::Settings) -> irmut_oracle::Settings {
        oracle.llvm_major = self.major();
        oracle
    }

    /// What the built-in LLVM can put in a mutant, and this one cannot be given.
    pub fn lacks(&self) -> Exclusions {
        self.outside.as_ref().map(|llvm| llvm.lacks()).unwrap_or_default()
    }

    /// A module as text that this LLVM's own tools read as irmut's runs did.
    pub fn spell(&self, module: &Module) -> String {
        self.outside.as_ref().and_then(|llvm| llvm.spell(module)).unwrap_or_else(|| module.to_text())
    }

    /// Whether it takes this text for a valid module.
    pub fn reads(&self, text: &str) -> bool {
        match &self.outside {
            Some(llvm) => matches!(llvm.read(text.as_bytes()), Ok(Ok(_))),
            None => Module::parse(text).is_ok(),
        }
    }

    /// A module without the flags and attributes that this LLVM is too old for.
    pub fn as_read(&self, module: Module) -> Module {
        self.outside.as_ref().and_then(|llvm| llvm.as_read(&module)).unwrap_or(module)
    }

    /// What tells this build, plugins included, from any other of the same version.
    pub fn build_id(&self) -> String {
        let ids: Vec<_> = self.code().into_iter().map(Image::build_id).collect();
        match &ids[..] {
            [only] => only.clone(),
            _ => format!("{:032x}", xxhash_rust::xxh3::xxh3_128(ids.concat().as_bytes())),
        }
    }

    /// Starts to watch which of its code the passes reach.
    pub fn start_coverage(&self, guidance: Guidance) -> Coverage {
        match &self.outside {
            Some(llvm) if guidance != Guidance::Passes => {
                llvm.arm().and_then(Coverage::of_another_process).unwrap_or_else(Coverage::of_passes)
            }
            None if guidance != Guidance::Passes => {
                let plugins: Vec<_> = self.hooks().iter().map(Plugin::code_address).collect();
                Coverage::start(&plugins, irmut_ir::llvm_code_address())
            }
            _ => Coverage::of_passes(Unavailable::SwitchedOff),
        }
    }

    /// Every pass of a pipeline with its options and nesting, where that can be told. The C API
    /// cannot tell, so an outside LLVM gets the built-in one's list, as far as it takes it.
    pub fn expand(&self, pipeline: &str, triple: &str) -> Option<String> {
        let expanded = expand_pipeline(pipeline, triple, &self.hooks())?;
        Some(self.outside.as_ref().map(|llvm| llvm.adapted(&expanded, triple)).unwrap_or(expanded))
    }

    /// Whether it has an option that a file names, and takes its value. Where no child can be confined
    /// to ask, the option stays, and its job is refused.
    pub fn takes_option(&self, option: &str) -> bool {
        irmut_process::confine::check().is_err()
            || match &self.outside {
                Some(llvm) => matches!(llvm.check_option(option, true), Ok(Ok(()))),
                None => crate::built_in::check_in_a_child(option).is_ok(),
            }
    }

    /// The files that hold its code, the plugins first.
    pub(crate) fn code(&self) -> Vec<&Image> {
        match &self.outside {
            Some(llvm) => llvm.code.iter().collect(),
            None => self.in_process.iter().map(|(_, image)| &**image).chain(&*BUILT_IN_CODE).collect(),
        }
    }

    pub(crate) fn hooks(&self) -> Vec<Plugin> {
        self.in_process.iter().map(|(plugin, _)| plugin.clone()).collect()
    }

    /// How to call one of its tools, if it came with that.
    pub(crate) fn tool(&self, name: &str) -> Option<String> {
        match &self.outside {
            Some(llvm) => llvm.tool(name).map(|tool| tool.display().to_string()),
            None => Some(irmut_ir::llvm_tool(name))
                .filter(|tool| !tool.starts_with('/') || Path::new(tool).exists()),
        }
    }
}

impl fmt::Display for Subject {
    /// As `LLVM 22.1.8`, or `LLVM 22.1.8 with my/plugin.so`.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "LLVM {}", self.version())?;
        self.plugins.iter().try_for_each(|plugin| write!(out, " with {}", plugin.display()))
    }
}
