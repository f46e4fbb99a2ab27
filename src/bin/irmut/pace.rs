//! When a long command prints its next line of progress.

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
