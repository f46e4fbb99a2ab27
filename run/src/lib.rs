//! The LLVM under test: which one it is, how to run it, which pass is at fault, and how it died.
//! Nothing else in irmut runs a pass.
//!
//! [`Subject`], [`Settings`] and what `irmut-harness` and `irmut-findings` export again are stable.
//! The rest serves irmut's own crates, and may change in any release.

mod blame;
mod built_in;
mod command;
mod culprit;
mod death;
mod dialects;
mod elf;
pub mod execution;
pub mod facts;
mod flags;
mod frames;
mod harness;
mod identity;
mod input;
mod lines;
pub mod message;
mod outside;
mod plugins;
mod probe;
mod respell;
mod settings;
mod stage;

pub use blame::Blame;
pub use command::quoted;
pub use culprit::Culprit;
pub use death::Death;
pub use flags::ToolFlags;
pub use frames::Frame;
pub use harness::{Harness, Outcome};
pub use identity::{Subject, SubjectError};
pub use input::Vetted;
pub use irmut_ir::internal::{Code, Passes};
pub use probe::Probe;
pub use settings::{DEFAULT_PASSES, Settings, SetupError};
pub use stage::{CODEGEN, Optimized, Output, Stage, Unusable};
