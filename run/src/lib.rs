//! Running the LLVM under test. A [`Job`] says what to run, the [`Sandbox`] runs it on an input, and
//! an [`Outcome`] says what came of that. Nothing else in irmut runs a pass.

mod blame;
mod built_in;
mod command;
mod comments;
mod crash_probe;
mod dialects;
mod elf;
pub mod execution;
pub mod facts;
mod finding;
mod flags;
mod frames;
mod harness;
mod identity;
mod input;
mod job;
pub mod last_words;
mod lines;
mod lit;
mod outcome;
mod outside;
mod plugins;
mod probe;
mod respell;
mod sandbox;
mod stage;

pub use blame::Blame;
pub use command::quoted;
pub use comments::{names_work, opening_comment};
pub use crash_probe::CrashProbe;
pub use finding::{Crash, Finding, Kind, Symptom};
pub use flags::ToolFlags;
pub use frames::Frame;
pub use harness::Harness;
pub use identity::{Subject, SubjectError};
pub use input::Vetted;
pub use irmut_ir::{Code, Passes};
pub use irmut_process::child::stoppable;
pub use job::{CODEGEN, DEFAULT_PASSES, Job, SetupError, Work};
pub use last_words::{LastWords, Topic};
pub use lit::{LitTest, Part, Run};
pub use outcome::{Judgement, Outcome};
pub use probe::{Probe, Tracer};
pub use sandbox::{Answer, DEFAULT_TIMEOUT, Inside, RunError, Sandbox};
pub use stage::{Optimized, Output, Stage, Unusable};
