//! The bytes that a run has accessed, and how. Other threads can tell a store from none, and an atomic access from a plain one.

use std::ops::Range;

use crate::program::Manner;

/// A loop takes turns among a few arrays, so a new access is merged with any of this many last ones.
const LOOKBACK: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Touch {
    object: usize,
    start: usize,
    end: usize,
    manner: Manner,
}

impl Touch {
    fn overlaps(&self, other: &Self) -> bool {
        self.object == other.object && self.start < other.end && other.start < self.end
    }
}

#[derive(Default)]
pub(crate) struct Footprint {
    writes: Vec<Touch>,
    /// Only noted where there are atomic accesses.
    reads: Vec<Touch>,
    /// The writes before this one no longer grow.
    sealed: usize,
}

/// What other threads could see of a target that they could not of its source.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Race {
    Store,
    Load,
    SplitUpdate,
}

#[inline]
fn add(touches: &mut Vec<Touch>, first_open: usize, new: Touch) {
    let adjoins = |old: &&mut Touch| {
        (old.object, old.manner) == (new.object, new.manner) && old.start <= new.end && new.start <= old.end
    };
    match touches[first_open..].iter_mut().rev().take(LOOKBACK).find(adjoins) {
        Some(old) => (old.start, old.end) = (old.start.min(new.start), old.end.max(new.end)),
        None => touches.push(new),
    }
}

/// The bytes of some touches, as sorted runs.
fn runs(touches: impl Iterator<Item = Touch>) -> Vec<Touch> {
    let mut runs = Vec::from_iter(touches);
    runs.sort_unstable();
    runs.dedup_by(|next, last| {
        let adjoins = next.object == last.object && next.start <= last.end;
        last.end = if adjoins { last.end.max(next.end) } else { last.end };
        adjoins
    });
    runs
}

fn holds(runs: &[Touch], touch: &Touch) -> bool {
    let before = &runs[..runs.partition_point(|run| (run.object, run.start) <= (touch.object, touch.start))];
    before.last().is_some_and(|run| run.object == touch.object && touch.end <= run.end)
}

impl Footprint {
    #[inline]
    pub fn write(&mut self, object: usize, Range { start, end }: Range<usize>, manner: Manner) {
        add(&mut self.writes, self.sealed, Touch { object, start, end, manner });
    }

    pub fn read(&mut self, object: usize, Range { start, end }: Range<usize>, manner: Manner) {
        add(&mut self.reads, 0, Touch { object, start, end, manner });
    }

    /// A moment by which later writes can be told from earlier ones.
    pub fn now(&mut self) -> usize {
        self.sealed = self.writes.len();
        self.sealed
    }

    /// The parts of an object that were written between two [moments](Self::now), or after one.
    pub fn written(
        &self,
        object: usize,
        since: usize,
        until: Option<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let writes = self.writes[since..until.unwrap_or(self.writes.len())].iter();
        writes.filter(move |touch| touch.object == object).map(|touch| touch.start..touch.end)
    }

    /// The first of the `shared` objects on which this run of a target races where its source does not.
    /// A load that is weaker than `least` in the source may go, and another one take its place.
    pub fn race_beyond(&self, source: &Self, shared: usize, least: Manner) -> Option<(usize, Race)> {
        if self.writes == source.writes && self.reads == source.reads {
            return None;
        }
        let any = |touches: &[Touch], at: &Touch, manners: &dyn Fn(Manner) -> bool| {
            touches.iter().any(|touch| touch.overlaps(at) && manners(touch.manner))
        };
        for manner in [Manner::Plain, Manner::Unordered, Manner::Atomic] {
            let mut own =
                self.writes.iter().filter(|it| it.manner == manner && it.object < shared).peekable();
            let is_as_weak = |it: &Touch| it.manner.min(Manner::Atomic) <= manner;
            let allowed = own.peek().map(|_| runs(source.writes.iter().copied().filter(is_as_weak)));
            if let Some(store) = own.find(|store| !holds(allowed.as_deref().unwrap_or_default(), store)) {
                return Some((store.object, Race::Store));
            }
        }
        // An update that changes nothing races with nothing, so it may be wider than the source's.
        let is_new = |update: &&Touch| source.writes.iter().all(|it| it.object != update.object);
        if let Some(update) =
            self.writes.iter().filter(|it| it.manner == Manner::Update && it.object < shared).find(is_new)
        {
            return Some((update.object, Race::Store));
        }
        let race = |load: &Touch| {
            let level = load.manner.min(Manner::Atomic);
            let (is_weaker, is_atomic) = (|it| it < level, |it| it == Manner::Atomic);
            if any(&source.reads, load, &is_weaker) || any(&source.writes, load, &is_weaker) {
                None
            } else if any(&self.reads, load, &is_weaker)
                // A plain load may stand beside an atomic one as the first guess of a retrying loop.
                && (!any(&self.reads, load, &|it| it >= level) || any(&self.reads, load, &|it| it == Manner::Unordered && it < level))
            {
                Some((load.object, Race::Load))
            } else {
                let is_split =
                    |run: &Self| any(&run.reads, load, &is_atomic) && any(&run.writes, load, &is_atomic);
                let had_others = any(&source.reads, load, &is_atomic);
                (load.manner == Manner::Update && !had_others && is_split(self))
                    .then_some((load.object, Race::SplitUpdate))
            }
        };
        source.reads.iter().filter(|load| load.manner >= least && load.object < shared).find_map(race)
    }
}
