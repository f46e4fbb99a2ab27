//! How a command ends.

use std::error::Error;

pub const HELP: &str = "Exit status: 0 done and nothing found; 1 a finding; 2 bad usage or input; \
                        3 inconclusive, no run, or no strategy applies.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    Finding = 1,
    BadInput = 2,
    Undecided = 3,
}

/// An end with a message.
pub struct Failure {
    pub status: Status,
    pub message: String,
}

impl Failure {
    pub fn bad_input(message: String) -> Self {
        Self { status: Status::BadInput, message }
    }
}

impl<E: Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::bad_input(error.to_string())
    }
}

pub type CommandResult = Result<Status, Failure>;
