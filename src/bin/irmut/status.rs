//! How a command ends.

use std::error::Error;

pub use irmut_findings::Status;

pub const HELP: &str = "Exit status: 0 tested, and nothing found; 1 a finding; 2 bad usage or input; \
                        3 less was tested than was asked, or no strategy applies.";

/// An end with a message.
#[derive(serde::Serialize, serde::Deserialize)]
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
