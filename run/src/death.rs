//! What it means that a process ended while LLVM was running.

use std::time::Duration;

use irmut_process::child::Answer;
use irmut_process::{Ending, signal_name};

use crate::message::condense;
use crate::{Frame, Subject, frames};

/// The early end of a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are described with their variant")]
pub enum Death {
    /// `detail` has the signal on its first line, and then what LLVM said. The innermost frame is first.
    Crash { detail: String, backtrace: Vec<Frame> },
    /// `backtrace` has the frames that it never left.
    Hang { detail: String, backtrace: Vec<Frame> },
}

fn with_last_words(what: &str, stderr: &str) -> String {
    format!("{what}\n{}", condense(stderr)).trim_end().to_owned()
}

impl Death {
    /// That of a process which `cause` ended after it had printed `stderr`.
    pub fn crash(cause: &str, stderr: &str, backtrace: Vec<Frame>) -> Self {
        Self::Crash { detail: with_last_words(cause, stderr), backtrace }
    }

    /// That of a process which was stopped after `time`.
    pub fn hang(time: Duration, stderr: &str, backtrace: Vec<Frame>) -> Self {
        let what = format!("still running after {} s", time.as_secs_f32());
        Self::Hang { detail: with_last_words(&what, stderr), backtrace }
    }
}

impl Subject {
    /// How a child that ran this LLVM, with a limit of `time`, came to an early end. `None` if
    /// irmut's own code panicked.
    pub fn death<T>(&self, child: &Answer<T>, time: Duration) -> Option<Death> {
        let code = &self.code();
        Some(match child.ending {
            Ending::Panicked => return None,
            Ending::TimedOut => Death::hang(time, &child.stderr, frames::of_hang(code, &child.stacks)),
            Ending::Signal(signal) => {
                let frames = child.stacks.last().map(|stack| frames::of_crash(code, stack));
                Death::crash(signal_name(signal), &child.stderr, frames.unwrap_or_default())
            }
            Ending::Exited | Ending::Finished => Death::crash("exit was called", &child.stderr, Vec::new()),
        })
    }
}
