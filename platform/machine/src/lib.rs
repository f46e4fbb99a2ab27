//! Runs a function from an object file on many inputs, in a long-lived, confined child: natively on x86-64,
//! and under `qemu-user` for the other architectures.
//!
//! It needs no compiler and no linker on the machine. The child is a few functions of IR, which the
//! caller compiles, and this crate relocates objects and writes the child's executable itself.

mod architecture;
mod call;
mod child;
mod emulator;
mod executable;
mod library;
mod link;
mod machine;
mod processor;
mod relocate;
mod self_test;
mod support;

pub use architecture::Quirks;
pub use call::{Call, Ending, Region};
pub use machine::{Compile, Declaration, Machine, Program};
pub use processor::Processor;
pub use support::{STIR, WATCH};

/// Why code cannot be run. None of these says anything about the code.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Obstacle {
    #[error("irmut cannot run code for {0}")]
    Target(String),
    #[error("{what} is missing: install what Debian calls {packages}")]
    Missing { what: String, packages: String },
    #[error("the object file has {0}")]
    Object(String),
    #[error("the target's libraries have no suitable {0}")]
    Library(String),
    #[error("{0} lacks an instruction of this code")]
    Instruction(String),
    #[error("{emulator} is known to get {what} wrong")]
    Untrusted { emulator: String, what: &'static str },
    #[error("the input's memory cannot be had at its address")]
    Memory,
    #[error("the code was stopped as it tried to {0}")]
    Forbidden(String),
    #[error("the process that runs the code failed: {0}")]
    Child(String),
}

impl From<std::io::Error> for Obstacle {
    fn from(error: std::io::Error) -> Self {
        Self::Child(error.to_string())
    }
}
