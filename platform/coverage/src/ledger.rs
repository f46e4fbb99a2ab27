//! What is known of each feature, kept where it outlives the processes that add to it.

use std::collections::HashSet;
use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

use crate::Shared;

/// More than any LLVM has blocks. Pages that are never written cost nothing.
const FEATURES: usize = 1 << 24;
const FRONTIER_DEPTH: u32 = 8;
const REACHED: u8 = u8::MAX;

/// The features that a campaign has reached. All processes forked after it is made share it.
pub struct Ledger {
    /// [`REACHED`], or how often the block was tripped outside the passes.
    marks: Shared<AtomicU8>,
    reached: Shared<AtomicU64>,
}

/// What the ledger says of one block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Reached,
    StrayTrips(u8),
}

impl Ledger {
    /// A ledger in which nothing is reached.
    pub fn new() -> io::Result<Self> {
        Ok(Self { marks: Shared::new(FEATURES)?, reached: Shared::new(1)? })
    }

    /// How many features have been reached.
    pub fn reached(&self) -> u64 {
        self.reached[0].load(Relaxed)
    }

    /// The features that have been reached.
    pub fn features(&self) -> Vec<u32> {
        (0..FEATURES as u32)
            .filter(|&it| self.mark(it) == Mark::Reached)
            .take(self.reached() as usize)
            .collect()
    }

    /// How many features closely follow one of `features` and have not been reached. Blocks are numbered
    /// by address, so these are mostly the conditions and folds that come next.
    pub fn frontier(&self, features: &[u32]) -> usize {
        let following = |&feature: &u32| (1..=FRONTIER_DEPTH).map(move |step| feature.wrapping_add(step));
        let near: HashSet<_> = features.iter().flat_map(following).collect();
        near.into_iter().filter(|&feature| self.mark(feature) != Mark::Reached).count()
    }

    /// Enters a feature, and says whether the caller is the first to.
    pub fn claim(&self, feature: u32) -> bool {
        let is_first = self.marks[feature as usize % FEATURES].swap(REACHED, Relaxed) != REACHED;
        self.reached[0].fetch_add(is_first.into(), Relaxed);
        is_first
    }

    pub(crate) fn mark(&self, feature: u32) -> Mark {
        match self.marks[feature as usize % FEATURES].load(Relaxed) {
            REACHED => Mark::Reached,
            trips => Mark::StrayTrips(trips),
        }
    }

    pub(crate) fn note_stray_trips(&self, feature: u32, trips: u8) {
        self.marks[feature as usize % FEATURES].fetch_max(trips, Relaxed);
    }
}
