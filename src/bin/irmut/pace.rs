//! When a long command prints its next line of progress.

use std::cell::Cell;
use std::fs::File;
use std::io::Write;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

/// Lines come this often at first, and less often as the log grows.
const LINE_EVERY: Duration = Duration::from_secs(5);
const LINE_EVERY_AT_MOST: Duration = Duration::from_secs(300);

pub struct Pace {
    pub start: Instant,
    next_line: Duration,
}

impl Default for Pace {
    fn default() -> Self {
        Self { start: Instant::now(), next_line: LINE_EVERY }
    }
}

impl Pace {
    /// True once for each line.
    pub fn is_due(&mut self) -> bool {
        let age = self.start.elapsed();
        let is_due = age >= self.next_line;
        if is_due {
            self.next_line = age + (age / 4).clamp(LINE_EVERY, LINE_EVERY_AT_MOST);
        }
        is_due
    }
}

/// Prints one of the lines that it is given every few seconds. It has its own copy of standard error, which a child's replaces.
pub fn from_any_process() -> impl Fn(&str) + 'static {
    const EVERY: Duration = Duration::from_secs(2);
    let (error, start) = (std::io::stderr().as_fd().try_clone_to_owned().map(File::from), Instant::now());
    let last = Cell::new(None::<(u32, Instant)>);
    move |line| {
        // A child does not know when its siblings spoke, so it waits its turn from its own first line.
        let own = last.get().filter(|(process, _)| *process == std::process::id());
        let (process, since) = own.unwrap_or((std::process::id(), Instant::now()));
        let is_due = since.elapsed() >= EVERY.max(start.elapsed() / 8);
        last.set(Some((process, if is_due { Instant::now() } else { since })));
        if let (true, Ok(mut error)) = (is_due, error.as_ref()) {
            let _ = writeln!(error, "irmut: {line}");
        }
    }
}
