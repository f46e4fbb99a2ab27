//! Which LLVM is under test.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;

use irmut_coverage::{Coverage, Guidance};
use irmut_ir::internal::{Plugin, expand_with_plugins};
use irmut_ir::isolate::{Ending, Limits, signal_name};
use irmut_ir::{backtrace, child};

use crate::elf::{self, Image};
use crate::message::condense;

/// For a plugin's first load, in a child.
const LOADING: Limits = Limits { time: Duration::from_secs(30), memory_bytes: 8 << 30 };

/// Why something cannot be tested.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SubjectError {
    #[error("cannot load the plugin {}: {cause}", file.display())]
    Plugin { file: PathBuf, cause: String },
}

/// The LLVM under test, with its plugins. The default is the one that irmut was built against.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    pub(crate) plugins: Vec<Plugin>,
}

static BUILT_IN_CODE: LazyLock<Option<Image>> = LazyLock::new(|| {
    let (path, base) = backtrace::file_holding(irmut_ir::llvm_code_address())?;
    Image::open(&path, base).ok()
});

impl Subject {
    /// With the passes of one more plugin, as for `opt -load-pass-plugin`.
    pub fn with_plugin(mut self, file: &Path) -> Result<Self, SubjectError> {
        let failure = |cause| SubjectError::Plugin { file: file.to_owned(), cause };
        // Loading runs the plugin's code, which may be as new as its bugs.
        let tried = child::run(LOADING, |parent| {
            let plugin = Plugin::load(file);
            parent.send(&plugin.map(|plugin| _ = expand_with_plugins("verify", "", &[plugin])));
        });
        let mut tried = tried.map_err(|error| failure(error.to_string()))?;
        let how =
            if let Ending::Signal(signal) = tried.ending { signal_name(signal) } else { "an early end" };
        let died = || Err(format!("it died of {how} while loading\n{}", condense(&tried.stderr)));
        let loaded = tried.messages.pop().unwrap_or_else(died).and_then(|()| Plugin::load(file));
        self.plugins.push(loaded.map_err(|cause| failure(cause.trim_end().to_owned()))?);
        Ok(self)
    }

    /// Its version, such as `22.1.8`.
    pub fn version(&self) -> String {
        irmut_ir::llvm_version()
    }

    /// What tells this build, plugins included, from any other of the same version.
    pub fn build_id(&self) -> String {
        let plugins = self.plugins.iter().filter_map(|plugin| elf::map(plugin.file()).ok());
        let plugins = plugins.map(|bytes| format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&bytes)));
        let ids: Vec<_> = self.code().iter().map(Image::build_id).chain(plugins).collect();
        match &ids[..] {
            [only] => only.clone(),
            _ => format!("{:032x}", xxhash_rust::xxh3::xxh3_128(ids.concat().as_bytes())),
        }
    }

    /// Starts to watch which of its code the passes reach.
    #[doc(hidden)]
    pub fn start_coverage(&self, guidance: Guidance) -> Coverage {
        guidance.start(irmut_ir::llvm_code_address())
    }

    /// Every pass of a pipeline with its options and nesting, where that can be told.
    #[doc(hidden)]
    pub fn expand(&self, pipeline: &str, triple: &str) -> Option<String> {
        expand_with_plugins(pipeline, triple, &self.plugins)
    }

    /// The files that hold its code.
    pub(crate) fn code(&self) -> &[Image] {
        BUILT_IN_CODE.as_slice()
    }

    /// How to call one of its tools.
    pub(crate) fn tool(&self, name: &str) -> String {
        irmut_ir::llvm_tool(name)
    }
}

impl fmt::Display for Subject {
    /// As `LLVM 22.1.8`.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "LLVM {}", self.version())
    }
}
