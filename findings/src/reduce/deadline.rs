//! When a reduction must stop, wherever it is.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use irmut_run::{RunError, stoppable};

/// Enough to see what the passes make of a reduced module.
const GRACE: Duration = Duration::from_millis(300);

/// A time, and a flag that brings it forward to now.
#[derive(Clone)]
pub(super) struct Deadline(Option<Rc<(Instant, Arc<AtomicBool>)>>);

impl Deadline {
    pub const NEVER: Self = Self(None);

    pub fn new(time: Instant, is_interrupted: Arc<AtomicBool>) -> Self {
        Self(Some(Rc::new((time, is_interrupted))))
    }

    fn with_time(&self, time: impl FnOnce(Instant) -> Instant) -> Self {
        Self(self.0.as_deref().map(|(own, flag)| Rc::new((time(*own), flag.clone()))))
    }

    pub fn earlier_by(&self, margin: Duration) -> Self {
        self.with_time(|time| time.checked_sub(margin).unwrap_or_else(Instant::now))
    }

    /// No sooner than a moment from now, even after an interruption.
    pub fn with_grace(&self) -> Self {
        let least = Instant::now() + GRACE;
        match self.0.as_deref() {
            Some(_) if self.has_passed() => Self::new(least, Arc::default()),
            _ => self.with_time(|time| time.max(least)),
        }
    }

    /// Only the flag ends it.
    pub fn untimed(&self) -> Self {
        self.with_time(|time| time + Duration::from_secs(u32::MAX.into()))
    }

    pub fn has_passed(&self) -> bool {
        self.0.as_deref().is_some_and(|(time, flag)| flag.load(Relaxed) || Instant::now() >= *time)
    }

    /// Does `work`, whose children are killed at the deadline. `None` if one was.
    pub fn allow<T>(&self, work: impl FnOnce() -> Result<T, RunError>) -> Result<Option<T>, RunError> {
        let deadline = self.clone();
        match stoppable(move || deadline.has_passed(), work) {
            Err(RunError::Interrupted(_)) if self.has_passed() => Ok(None),
            result => result.map(Some),
        }
    }
}
