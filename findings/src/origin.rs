//! Which of the user's tests an input came from, and how.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Most of a long walk's edits are undone by later ones, or by the reduction.
const SHOWN_EDITS: usize = 12;

/// The way from a test to a mutant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The function and its file, as `@f of tests/add.ll`.
    pub test: String,
    /// The strategy of each step, oldest first.
    pub edits: Vec<String>,
}

impl Origin {
    /// The origin of a test as it is.
    pub fn new(test: String) -> Self {
        Self { test, edits: Vec::new() }
    }
}

impl fmt::Display for Origin {
    /// One sentence.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.edits[..] {
            [] => write!(out, "It shows on {} as it is.", self.test),
            edits if edits.len() <= SHOWN_EDITS => {
                write!(out, "It came from {}, by these edits: {}.", self.test, edits.join(", "))
            }
            edits => {
                let last = edits[edits.len() - SHOWN_EDITS..].join(", ");
                write!(
                    out,
                    "It came from {}, by {} edits that end with these: {last}.",
                    self.test,
                    edits.len()
                )
            }
        }
    }
}
