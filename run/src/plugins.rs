//! Pass plugins: loading one without trusting it, and naming its passes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use irmut_ir::{Passes, Plugin, expand_pipeline};
use irmut_process::{Ending, Limits, backtrace, child, signal_name};
use object::{Object, ObjectSection};

use crate::elf::{self, Image};
use crate::last_words::condense;
use crate::outside::{Outside, name_by_convention};
use crate::{Job, Stage, Subject, SubjectError};

/// For a plugin's first load, in a child.
const LOADING: Limits = Limits { time: Duration::from_secs(30), memory_bytes: 8 << 30 };

/// The plugins that the built-in LLVM has loaded, which it cannot unload.
static IN_THIS_PROCESS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// The major version of the `libLLVM` that a plugin is linked against, if it is linked against one.
fn linked_major(file: &Path) -> Option<u32> {
    let bytes = elf::map(file).ok()?;
    let names = object::File::parse(&*bytes).ok()?.section_by_name(".dynstr")?.data().ok()?;
    let library =
        names.split(|&byte| byte == 0).find_map(|name| str::from_utf8(name).ok()?.strip_prefix("libLLVM"))?;
    library.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}

/// Loading runs the plugin's code, which may be as new as its bugs, so a child goes first.
fn load_here(file: &Path) -> Result<Plugin, String> {
    let tried = child::run(LOADING, |parent| {
        parent.send(&Plugin::load(file).map(|plugin| _ = expand_pipeline("verify", "", &[plugin])));
    });
    let mut tried = tried.map_err(|error| error.to_string())?;
    let how = if let Ending::Signal(signal) = tried.ending { signal_name(signal) } else { "an early end" };
    let died = || Err(format!("it died of {how} while loading\n{}", condense(&tried.stderr)));
    tried.messages.pop().unwrap_or_else(died).and_then(|()| Plugin::load(file))
}

impl Subject {
    /// With the passes of one more plugin, as for `opt -load-pass-plugin`. An outside LLVM needs its headers for that.
    pub fn with_plugin(self, file: &Path) -> Result<Self, SubjectError> {
        let major = self.major();
        self.load(file).map_err(|cause| {
            let is_foreign = ["undefined symbol", "API version"].iter().any(|sign| cause.contains(sign));
            let hint = if is_foreign {
                format!("\nIt may be built for another LLVM than this one, which is {major}")
            } else {
                String::new()
            };
            SubjectError::Plugin { file: file.to_owned(), cause: cause.trim_end().to_owned() + &hint }
        })
    }

    fn load(mut self, file: &Path) -> Result<Self, String> {
        // The loader would search for a bare name.
        let file = file.canonicalize().map_err(|error| error.to_string())?;
        if let Some(other) = linked_major(&file).filter(|&other| other != self.major()) {
            return Err(format!("it is built for LLVM {other}, and {self} is under test"));
        }
        let mut loaded = IN_THIS_PROCESS.lock().unwrap_or_else(PoisonError::into_inner);
        self.plugins.push(file.clone());
        // Two builds of one plugin in a process would share their C++ symbols, and so their code.
        if self.outside.is_none() && loaded.iter().all(|other| self.plugins.contains(other)) {
            let plugin = load_here(&file)?;
            // Where the system forbids such a copy, a `cp` over the plugin crashes irmut as it does `opt`.
            let _ = irmut_process::detach_from_file(&file);
            let image = backtrace::file_holding(plugin.code_address())
                .and_then(|(_, base)| Image::open(&file, base).ok());
            self.in_process.push((plugin, Arc::new(image.ok_or("its code cannot be read")?)));
            loaded.push(file);
            return Ok(self);
        }
        let plain = match self.without_plugins.clone() {
            Some(plain) => Ok(plain),
            None => Outside::open(irmut_ir::llvm_file().unwrap_or_default()).map(Arc::new),
        };
        let llvm =
            plain.and_then(|plain| plain.with_plugins(&self.plugins)).map_err(|error| error.to_string())?;
        (self.outside, self.in_process) = (Some(Arc::new(llvm)), Vec::new());
        Ok(self)
    }

    /// The same LLVM with only its own passes.
    pub fn without_plugins(&self) -> Self {
        Self {
            outside: self.without_plugins.clone(),
            without_plugins: self.without_plugins.clone(),
            ..Self::default()
        }
    }
}

impl Job {
    /// What a pipeline calls a pass that reported under this name. A plugin's passes report under that of their class.
    pub fn name_in_pipeline(&self, reported: &str) -> String {
        let runs = |subject: &Subject, pass: &str| {
            Stage::new(&Self { subject: subject.clone(), ..self.with_passes(pass) }).is_ok()
        };
        if self.subject.plugins.is_empty() || self.generates_code() {
            return reported.to_owned();
        }
        let (passes, plain) = (Passes::parse(self.passes()), self.subject.without_plugins());
        let mut plugged_in = passes.names();
        plugged_in.retain(|pass| runs(&self.subject, pass) && !runs(&plain, pass));
        plugged_in.dedup();
        let only = <[_; 1]>::try_from(plugged_in).ok().map(|[pass]| pass.to_owned());
        let mut names = [reported.to_owned(), name_by_convention(reported)].into_iter().chain(only);
        names.find(|name| runs(&self.subject, name)).unwrap_or_else(|| reported.to_owned())
    }
}
