//! Coverage of the LLVM that is installed, with no rebuild.
//!
//! [`Coverage::start`] takes the best source that works here: the library's own sanitizer counters,
//! else a one-shot breakpoint on each of its basic blocks, else which passes changed the module.

mod blocks;
mod breakpoints;
mod guidance;
mod ledger;
mod library;
mod lines;
mod sanitizer;
mod shared;

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

pub use blocks::{Branch, branches_in};
use breakpoints::Breakpoints;
pub use guidance::Guidance;
pub use ledger::Ledger;
use library::Library;
pub use lines::{FileCode, LineCode, SourceFrame, code_of_files, sources_at};
use sanitizer::SanitizerCounters;
pub use shared::{Atomic, Shared};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Why there is no block coverage.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Unavailable {
    #[error("breakpoints need x86-64 Linux")]
    OtherPlatform,
    #[error("a debugger or tracer is attached")]
    Traced,
    #[error("LLVM is linked statically and has no sanitizer coverage")]
    StaticallyLinked,
    #[error("cannot read the library: {0}")]
    Unreadable(String),
    #[error("the kernel refuses to make the library's code writable: {0}")]
    Refused(std::io::Error),
    #[error("breakpoints are already set in this process")]
    AlreadyArmed,
    #[error("it was switched off")]
    SwitchedOff,
}

/// What passes between a [`Coverage`] and the process that holds its breakpoints. Each list has the
/// numbers of blocks.
#[derive(Default)]
pub struct Mailbox {
    /// The blocks that need no breakpoint in a new process.
    pub spent: Vec<u32>,
    /// Whether no block needs its breakpoint any more, but for those that are set again.
    pub is_all_spent: bool,
    /// The blocks whose breakpoint is to be set just before the next passes.
    pub to_set: Vec<u32>,
    /// The blocks that were tripped outside the passes.
    pub strays: Vec<u32>,
    /// The blocks that the passes tripped.
    pub reached: Vec<u32>,
    /// Whether that process is to write down each block as the passes trip it, since it may die in them.
    pub wants_echo: bool,
}

/// The offsets of the blocks in a library, ascending.
pub fn blocks_in(file: &Path) -> Result<std::sync::Arc<[u32]>, Unavailable> {
    blocks::of(&Library::at(file, 0, false)?)
}

enum Source {
    Blocks(Breakpoints),
    Sanitizer(SanitizerCounters),
    Passes { why: Unavailable, previous: u64, seen: HashSet<u32> },
}

/// What one run reached.
pub struct Claim {
    /// The features that nobody had reached before.
    pub new: Vec<u32>,
    /// How many of the sought ones it did not reach.
    pub missed: usize,
}

/// Tells what each run of the passes reached for the first time.
pub struct Coverage {
    source: Source,
    new_features: Vec<u32>,
    /// This program's own counters. Parsers that have fuzz targets are instrumented in every target.
    own_counters: Option<SanitizerCounters>,
}

impl Coverage {
    /// Watches the library whose code holds `address`. Breakpoints stay for the life of the process, and are
    /// also set in the libraries that hold `others`, whose blocks come first.
    pub fn start(others: &[usize], address: usize) -> Self {
        let source = Library::holding(address).and_then(|library| match SanitizerCounters::of(&library)? {
            Some(counters) => Ok(Source::Sanitizer(counters)),
            None => {
                let libraries = others.iter().map(|&other| Library::holding(other)).chain([Ok(library)]);
                Breakpoints::arm(&libraries.collect::<Result<Vec<_>, _>>()?).map(Source::Blocks)
            }
        });
        source.map_or_else(Self::of_passes, Self::with)
    }

    /// For this many breakpoints in another process, with which the caller exchanges the [mail](Self::mailbox).
    pub fn of_another_process(blocks: usize) -> Result<Self, Unavailable> {
        Breakpoints::of_another_process(blocks).map(Source::Blocks).map(Self::with)
    }

    /// `None` unless the breakpoints are in another process.
    pub fn mailbox(&mut self) -> Option<&mut Mailbox> {
        if let Source::Blocks(breakpoints) = &mut self.source { breakpoints.mailbox() } else { None }
    }

    /// The fallback: each pair of passes that changed a module one after the other is a feature.
    pub fn of_passes(why: Unavailable) -> Self {
        Self::with(Source::Passes { why, previous: 0, seen: HashSet::new() })
    }

    fn with(source: Source) -> Self {
        let program = Library::holding(Self::with as *const () as usize);
        let own_counters = program.and_then(|program| SanitizerCounters::of(&program)).ok().flatten();
        Self { source, new_features: Vec::new(), own_counters }
    }

    /// The passes are about to run. What ran before this is not credited.
    pub fn begin(&mut self) {
        self.new_features.clear();
        match &mut self.source {
            Source::Blocks(breakpoints) => breakpoints.begin(),
            Source::Sanitizer(counters) => counters.clear(),
            Source::Passes { previous, .. } => *previous = 0,
        }
    }

    /// For a run that may crash: from now on `echo` hears of each block as it trips, in a signal handler.
    /// Another process leaves them in its trail instead.
    pub fn echo(&mut self, echo: fn(u32)) {
        if let Source::Blocks(breakpoints) = &mut self.source {
            breakpoints.echo(echo);
        }
    }

    /// A pass changed the module.
    pub fn pass_changed(&mut self, pass: &str) {
        if let Source::Passes { previous, seen, .. } = &mut self.source {
            let feature = xxh3_64_with_seed(pass.as_bytes(), *previous) as u32;
            *previous = xxh3_64_with_seed(pass.as_bytes(), 0);
            self.new_features.extend(seen.insert(feature).then_some(feature));
        }
    }

    /// The passes are done.
    pub fn end(&mut self) {
        match &mut self.source {
            Source::Blocks(breakpoints) => breakpoints.end(&mut self.new_features),
            Source::Sanitizer(counters) => counters.save(),
            Source::Passes { .. } => {}
        }
    }

    /// Whether its features are blocks with breakpoints.
    pub fn has_breakpoints(&self) -> bool {
        matches!(self.source, Source::Blocks(_))
    }

    /// While the passes run: how long [`Self::tripped`] will be for what they have done so far, where that is known.
    pub fn tripped_so_far(&self) -> usize {
        if let Source::Blocks(breakpoints) = &self.source { breakpoints.tripped() } else { 0 }
    }

    /// The features of the last run, in order, until they are taken or claimed.
    pub fn tripped(&self) -> &[u32] {
        &self.new_features
    }

    /// What the last run was the first to reach. A feature has the same number in every process.
    ///
    /// Sanitizer counters give none, as the engine reads them itself; this puts them back as the
    /// passes left them, and wipes this program's own, so call it last.
    pub fn take_features(&mut self) -> Vec<u32> {
        if let Some(counters) = &mut self.own_counters {
            counters.clear();
        }
        if let Source::Sanitizer(counters) = &mut self.source {
            counters.restore();
        }
        std::mem::take(&mut self.new_features)
    }

    /// For a process that was forked from the one that called [`Self::start`]: takes away the
    /// breakpoints that others have already tripped, which is far cheaper than tripping them.
    pub fn catch_up(&mut self, ledger: &Ledger) {
        if let Source::Blocks(breakpoints) = &mut self.source {
            breakpoints.catch_up(ledger);
        }
    }

    /// In place of [`Self::take_features`]: enters the last run in `ledger`. `sought` are features that
    /// were [renewed](Self::renew) for this run.
    pub fn claim(&mut self, ledger: &Ledger, sought: &[u32]) -> Claim {
        match &mut self.source {
            Source::Blocks(breakpoints) => breakpoints.record_strays(ledger),
            Source::Sanitizer(counters) => self.new_features.extend(counters.saved_hits()),
            Source::Passes { .. } => {}
        }
        let missed = sought.iter().filter(|feature| !self.new_features.contains(feature)).count();
        let new = Vec::from_iter(self.new_features.drain(..).filter(|&feature| ledger.claim(feature)));
        self.mailbox().into_iter().for_each(|mailbox| mailbox.spent.extend(&new));
        Claim { new, missed }
    }

    /// Takes away every breakpoint, so that runs report only what is [renewed](Self::renew), and pay for no more.
    pub fn clear_all(&mut self) {
        if let Source::Blocks(breakpoints) = &mut self.source {
            breakpoints.clear_all();
        }
    }

    /// For a run whose input is not kept: lets a later run be the first to reach its features.
    pub fn forget(&mut self) {
        let features = std::mem::take(&mut self.new_features);
        self.renew(&features);
    }

    /// Has the next run that reaches these features report them again. Call it after [`Self::begin`].
    pub fn renew(&mut self, features: &[u32]) {
        for &feature in features {
            match &mut self.source {
                Source::Blocks(breakpoints) => breakpoints.set_again(feature),
                Source::Sanitizer(_) => {}
                Source::Passes { seen, .. } => _ = seen.remove(&feature),
            }
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.source {
            Source::Blocks(breakpoints) => {
                write!(f, "coverage from breakpoints on {} blocks", breakpoints.count())
            }
            Source::Sanitizer(counters) => write!(f, "coverage from {} sanitizer counters", counters.count()),
            Source::Passes { why, .. } => {
                write!(f, "no block coverage ({why}); falling back to which passes changed the function")
            }
        }
    }
}
