//! Someone who waits for a reduction: when it must stop, wherever it is, and how they hear of its progress.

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
pub(super) struct Deadline(Option<Rc<(Instant, Arc<AtomicBool>)>>, Option<Progress>);

/// Hears how far a reduction is, often and in any of its processes.
pub type Progress = Rc<dyn Fn(&str)>;

impl Deadline {
    pub const NEVER: Self = Self(None, None);

    pub fn new(time: Instant, is_interrupted: Arc<AtomicBool>, progress: Option<Progress>) -> Self {
        Self(Some(Rc::new((time, is_interrupted))), progress)
    }

    pub fn tell(&self, news: impl FnOnce() -> String) {
        if let Some(progress) = &self.1 {
            progress(&news());
        }
    }

    fn with_time(&self, time: impl FnOnce(Instant) -> Instant) -> Self {
        Self(self.0.as_deref().map(|(own, flag)| Rc::new((time(*own), flag.clone()))), self.1.clone())
    }

    pub fn earlier_by(&self, margin: Duration) -> Self {
        self.with_time(|time| time.checked_sub(margin).unwrap_or_else(Instant::now))
    }

    /// No sooner than a moment from now, even after an interruption.
    pub fn with_grace(&self) -> Self {
        let least = Instant::now() + GRACE;
        match self.0.as_deref() {
            Some(_) if self.has_passed() => Self::new(least, Arc::default(), None),
            _ => self.with_time(|time| time.max(least)),
        }
    }

    /// With time for one more run that takes this long.
    pub fn later_by(&self, margin: Duration) -> Self {
        self.with_time(|time| time + margin)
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
