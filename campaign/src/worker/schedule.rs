//! Which of a pipeline's entries to mutate next.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Index;
use std::sync::LazyLock;

use irmut_ir::Module;
use irmut_mutation::Rng;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use crate::board::{Board, ParentStats};
use crate::corpus::{Entry, Provenance};
use crate::tuning::{SizePolicy, merit, sweep};

static EMPTY_BYTES: LazyLock<usize> =
    LazyLock::new(|| Module::parse("").map_or(0, |empty| empty.to_bitcode().len()));

/// What an entry adds to the bitcode of an empty module.
fn added_bytes(entry: &Entry) -> usize {
    entry.input.bitcode.len().saturating_sub(*EMPTY_BYTES)
}

/// The entries that one pipeline mutates.
struct Parents {
    size_policy: SizePolicy,
    /// Each entry's number, and its merit before any turn.
    all: Vec<(usize, f64)>,
    /// The entries that have [goals](crate::message::Input::goals).
    sweepable: Vec<usize>,
    /// Those that may not have been studied, each after its size for each goal. A whole new fold brings many.
    unstudied: BinaryHeap<Reverse<(usize, usize)>>,
}

pub struct Schedule<'a> {
    board: &'a Board,
    entries: Vec<Entry>,
    /// The parents of each pipeline.
    parents: Vec<Parents>,
    rng: SmallRng,
}

impl Index<usize> for Schedule<'_> {
    type Output = Entry;

    fn index(&self, number: usize) -> &Entry {
        &self.entries[number]
    }
}

impl<'a> Schedule<'a> {
    pub fn new(board: &'a Board, size_policies: impl IntoIterator<Item = SizePolicy>, seed: u64) -> Self {
        let parents = |size_policy| Parents {
            size_policy,
            all: Vec::new(),
            sweepable: Vec::new(),
            unstudied: BinaryHeap::new(),
        };
        let parents = size_policies.into_iter().map(parents).collect();
        Self { board, entries: Vec::new(), parents, rng: SmallRng::seed_from_u64(seed) }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn has_parents(&self, pipeline: usize) -> bool {
        !self.parents[pipeline].all.is_empty()
    }

    pub fn add(&mut self, entry: Entry) {
        let (Parents { size_policy, all, sweepable, unstudied }, number) =
            (&mut self.parents[entry.pipeline], self.entries.len());
        if entry.provenance != Provenance::Foreign {
            // The figure may be a peer's, and one that is not finite would spoil every draw.
            let appeal = if entry.input.appeal.is_finite() { f64::from(entry.input.appeal) } else { 1.0 };
            let smallness = (size_policy.bytes / added_bytes(&entry) as f64).min(1.0);
            all.push((number, (appeal * smallness.powi(merit::SIZE_POWER)).max(merit::LEAST)));
            if !entry.input.goals.is_empty() {
                sweepable.push(number);
                let size = added_bytes(&entry) / entry.input.goals.len();
                unstudied.extend((!entry.input.is_studied).then_some(Reverse((size, number))));
            }
        }
        self.entries.push(entry);
    }

    /// Draws a parent by its merit, which falls with its turns and its setbacks in all workers.
    pub fn next(&mut self, pipeline: usize) -> Option<usize> {
        let merit = |&(number, first_merit): &(usize, f64)| {
            let ParentStats { picks, setbacks } = self.board.parent_stats(number);
            first_merit / merit::wear(1.0 + f64::from(picks), 1.0 + f64::from(setbacks))
        };
        self.parents[pipeline].all.choose_weighted(&mut self.rng, merit).ok().map(|parent| parent.0)
    }

    /// Draws a parent whatever its merit.
    pub fn any_parent(&self, pipeline: usize, rng: &Rng) -> Option<usize> {
        self.has_parents(pipeline).then(|| rng.choose(&self.parents[pipeline].all).0)
    }

    /// The most promising of the pipeline's finds that no worker has studied. It is the caller's from now on.
    pub fn next_to_study(&mut self, pipeline: usize) -> Option<usize> {
        let unstudied = std::iter::from_fn(|| self.parents[pipeline].unstudied.pop());
        unstudied.map(|Reverse((_, number))| number).find(|&number| self.board.claim_study(number))
    }

    /// The most deserving of a few of the pipeline's finds, if it has any that can be swept.
    pub fn next_to_sweep(&self, pipeline: usize, rng: &Rng) -> Option<usize> {
        let sweepable = &self.parents[pipeline].sweepable;
        let handicap = |&number: &usize| {
            let ParentStats { picks, setbacks } = self.board.parent_stats(number);
            (added_bytes(&self[number]) as u128).pow(2) * (1 + u128::from(picks)) * (1 + u128::from(setbacks))
        };
        let drawn = (0..sweep::CANDIDATES).filter(|_| !sweepable.is_empty()).map(|_| rng.choose(sweepable));
        drawn.min_by_key(handicap)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::message::Input;

    fn entry(pipeline: usize, provenance: Provenance, bytes: usize, goals: &[u32]) -> Entry {
        let input = Input { goals: goals.into(), ..Input::new(None, vec![0; *EMPTY_BYTES + bytes].into()) };
        Entry { pipeline, provenance, input: input.into() }
    }

    /// How often `draw` gives each entry, after `note` has been told of entry 1 four times.
    fn drawn(
        entries: &[Entry],
        note: fn(&Board, usize),
        mut draw: impl FnMut(&mut Schedule<'_>) -> Option<usize>,
    ) -> Vec<u32> {
        let board = Board::new(1, 1, vec![crate::shares::Due::EQUAL]).unwrap();
        (0..4).for_each(|_| note(&board, 1));
        let (mut schedule, mut counts) =
            (Schedule::new(&board, [SizePolicy::LEAN; 2], 1), vec![0; entries.len()]);
        entries.iter().for_each(|entry| schedule.add(entry.clone()));
        (0..10_000).filter_map(|_| draw(&mut schedule)).for_each(|number| counts[number] += 1);
        counts
    }

    #[test]
    fn only_a_pipelines_own_entries_are_its_parents() {
        let entries = [(1, Provenance::Found), (0, Provenance::Foreign), (0, Provenance::Found)];
        let entries = entries.map(|(pipeline, provenance)| entry(pipeline, provenance, 99, &[]));
        assert_eq!(drawn(&entries, |_, _| (), |schedule| schedule.next(0)), [0, 0, 10_000]);
    }

    #[test]
    fn sweeps_go_to_small_finds_that_have_had_few_turns() {
        let entries = [(10, &[][..]), (100, &[7]), (100, &[7]), (900, &[7])];
        let (entries, rng) =
            (entries.map(|(bytes, goals)| entry(0, Provenance::Found, bytes, goals)), Rng::new(1));
        let sweeps = |entries| drawn(entries, Board::note_pick, |schedule| schedule.next_to_sweep(0, &rng));
        let (none, all) = (sweeps(&entries[..1]), sweeps(&entries));
        assert!(none == [0] && all[2] > all[1] && all[1] > all[3] && all[0] == 0, "{all:?}");
    }

    #[test]
    fn each_find_is_studied_once() {
        let entries = [&[][..], &[7], &[8]].map(|goals| entry(0, Provenance::Found, 99, goals));
        assert_eq!(drawn(&entries, |_, _| (), |schedule| schedule.next_to_study(0)), [0, 1, 1]);
    }

    #[test]
    fn a_parent_that_keeps_meeting_a_bug_is_left_alone() {
        let picks =
            drawn(&vec![entry(0, Provenance::Found, 99, &[]); 2], Board::note_setback, |it| it.next(0));
        assert!(picks[1] < 200 && picks[0] + picks[1] == 10_000, "{picks:?}");
    }
}
