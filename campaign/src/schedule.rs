//! Which of a pipeline's entries to mutate next, by LibAFL's sampler.

use std::sync::LazyLock;

use irmut_ir::Module;
use irmut_mutation::Rng;
use libafl::corpus::{Corpus, CorpusId, InMemoryCorpus, Testcase};
use libafl::schedulers::{ProbabilitySamplingScheduler, RemovableScheduler, Scheduler, TestcaseScore};
use libafl::state::{HasCorpus, HasRand};
use libafl::{Error, HasMetadata};
use libafl_bolts::rands::StdRand;
use libafl_bolts::serdeany::SerdeAnyMap;

use crate::board::{Board, ParentStats};
use crate::plan::{CorpusEntry, Origin};
use crate::tuning::SizePolicy;
use crate::tuning::merit::{LEAST_MERIT, PICKS_BEFORE_RESCORING, SETBACKS_POWER, SIZE_POWER, TURNS_POWER};
use crate::tuning::sweep::CANDIDATES;

static EMPTY_BYTES: LazyLock<usize> =
    LazyLock::new(|| Module::parse("").map_or(0, |empty| empty.to_bitcode().len()));

/// What one pipeline's sampler works on. A test case is an entry's number, and its merit before any turn.
struct State<'a> {
    board: &'a Board,
    corpus: InMemoryCorpus<Parent>,
    metadata: SerdeAnyMap,
    rand: StdRand,
}

type Parent = (usize, f64);

impl HasCorpus<Parent> for State<'_> {
    type Corpus = InMemoryCorpus<Parent>;

    fn corpus(&self) -> &Self::Corpus {
        &self.corpus
    }

    fn corpus_mut(&mut self) -> &mut Self::Corpus {
        &mut self.corpus
    }
}

impl HasMetadata for State<'_> {
    fn metadata_map(&self) -> &SerdeAnyMap {
        &self.metadata
    }

    fn metadata_map_mut(&mut self) -> &mut SerdeAnyMap {
        &mut self.metadata
    }
}

impl HasRand for State<'_> {
    type Rand = StdRand;

    fn rand(&self) -> &StdRand {
        &self.rand
    }

    fn rand_mut(&mut self) -> &mut StdRand {
        &mut self.rand
    }
}

/// What an entry adds to the bitcode of an empty module.
fn added_bytes(entry: &CorpusEntry) -> usize {
    entry.bitcode.len().saturating_sub(*EMPTY_BYTES)
}

/// Small, promising entries come first.
fn first_merit(entry: &CorpusEntry, size_policy: SizePolicy) -> f64 {
    // The figure may be a peer's, and NaN would derail the sampler.
    let promise = if entry.promise.is_finite() { f64::from(entry.promise).max(0.0) } else { 1.0 };
    let size = added_bytes(entry) as f64;
    promise * (size_policy.bytes / size).min(1.0).powi(SIZE_POWER)
}

/// It falls with an entry's turns, and fast if its mutants keep meeting a bug, so that a shallow bug
/// cannot starve the search.
struct Merit;

impl TestcaseScore<Parent, State<'_>> for Merit {
    fn compute(state: &State<'_>, testcase: &mut Testcase<Parent>) -> Result<f64, Error> {
        let (number, merit) = testcase.input().ok_or_else(|| Error::empty("a test case without an entry"))?;
        let ParentStats { picks, setbacks } = state.board.parent_stats(number);
        let merit = merit / (1.0 + f64::from(picks)).powf(TURNS_POWER);
        Ok((merit / (1.0 + f64::from(setbacks)).powi(SETBACKS_POWER)).max(LEAST_MERIT))
    }
}

struct Parents<'a> {
    state: State<'a>,
    sampler: ProbabilitySamplingScheduler<Merit>,
    size_policy: SizePolicy,
    picks_until_rescoring: usize,
    /// The entries that have [goals](CorpusEntry::goals).
    sweepable: Vec<usize>,
}

impl Parents<'_> {
    fn rescore(&mut self, id: CorpusId) -> Result<(), Error> {
        self.sampler.on_replace(&mut self.state, id, &Testcase::new((0, 0.0)))
    }
}

pub struct Schedule<'a> {
    entries: Vec<CorpusEntry>,
    /// Each entry's place among its pipeline's parents, if it is one.
    places: Vec<Option<CorpusId>>,
    /// One for each pipeline.
    parents: Vec<Parents<'a>>,
}

impl<'a> Schedule<'a> {
    pub fn new(board: &'a Board, size_policies: Vec<SizePolicy>, seed: u64) -> Self {
        let parents = |(size_policy, number): (SizePolicy, u64)| {
            let rand = StdRand::with_seed(seed.wrapping_add(number));
            let state = State { board, corpus: InMemoryCorpus::new(), metadata: SerdeAnyMap::new(), rand };
            Parents {
                state,
                sampler: ProbabilitySamplingScheduler::new(),
                size_policy,
                picks_until_rescoring: 0,
                sweepable: Vec::new(),
            }
        };
        let parents = size_policies.into_iter().zip(0..).map(parents).collect();
        Self { entries: Vec::new(), places: Vec::new(), parents }
    }

    pub fn entries(&self) -> &[CorpusEntry] {
        &self.entries
    }

    /// How many parents a pipeline has.
    pub fn count(&self, pipeline: usize) -> usize {
        self.parents[pipeline].state.corpus.count()
    }

    /// The entry that is a pipeline's parent of this number.
    pub fn parent(&self, pipeline: usize, number: usize) -> Option<usize> {
        let testcase = self.parents[pipeline].state.corpus.get(number.into()).ok()?;
        testcase.borrow().input().map(|(entry, _)| entry)
    }

    pub fn add(&mut self, entry: CorpusEntry) -> Result<(), Error> {
        let Parents { state, sampler, size_policy, sweepable, .. } = &mut self.parents[entry.pipeline];
        let mut place = None;
        if entry.origin != Origin::Foreign {
            let parent = (self.entries.len(), first_merit(&entry, *size_policy));
            let id = *place.insert(state.corpus.add(Testcase::new(parent))?);
            sampler.on_add(state, id)?;
            sweepable.extend((!entry.goals.is_empty()).then_some(self.entries.len()));
        }
        self.entries.push(entry);
        self.places.push(place);
        Ok(())
    }

    pub fn next(&mut self, pipeline: usize) -> Result<usize, Error> {
        let (count, parents) = (self.count(pipeline), &mut self.parents[pipeline]);
        // Other jobs have taken turns too.
        if parents.picks_until_rescoring == 0 {
            (0..count).try_for_each(|number| parents.rescore(number.into()))?;
            parents.picks_until_rescoring = PICKS_BEFORE_RESCORING + count / 16;
        }
        parents.picks_until_rescoring -= 1;
        let number = parents.sampler.next(&mut parents.state)?;
        self.parent(pipeline, number.into()).ok_or_else(|| Error::empty("a test case without an entry"))
    }

    /// The most deserving of a few of the pipeline's finds, if it has any that can be swept.
    pub fn next_to_sweep(&self, pipeline: usize, rng: &Rng) -> Option<usize> {
        let Parents { state, sweepable, .. } = &self.parents[pipeline];
        let handicap = |&number: &usize| {
            let ParentStats { picks, setbacks } = state.board.parent_stats(number);
            let size = added_bytes(&self.entries[number]);
            (size as u128).pow(2) * (1 + u128::from(picks)) * (1 + u128::from(setbacks))
        };
        let drawn = (0..CANDIDATES).filter(|_| !sweepable.is_empty()).map(|_| rng.choose(sweepable));
        drawn.min_by_key(handicap)
    }

    /// Works out again the score of an entry whose statistics have changed.
    pub fn rescore(&mut self, number: usize) -> Result<(), Error> {
        self.places[number].map_or(Ok(()), |id| self.parents[self.entries[number].pipeline].rescore(id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shares::Due;

    /// How often each entry is picked for pipeline 0.
    fn picks(entries: &[(usize, Origin)], prepare: impl FnOnce(&Board)) -> Vec<u32> {
        let board = Board::new(1, 1, vec![Due::EQUAL; 2]).unwrap();
        prepare(&board);
        let mut schedule = Schedule::new(&board, vec![SizePolicy::LEAN; 2], 1);
        for &(pipeline, origin) in entries {
            let (descent, goals, bitcode) = (None, Vec::new(), [0; 99].into());
            schedule.add(CorpusEntry { pipeline, origin, promise: 1.0, descent, goals, bitcode }).unwrap();
        }
        let mut picks = vec![0; entries.len()];
        (0..10_000).for_each(|_| picks[schedule.next(0).unwrap()] += 1);
        picks
    }

    #[test]
    fn only_a_pipelines_own_entries_are_its_parents() {
        let picks = picks(&[(1, Origin::Found), (0, Origin::Foreign), (0, Origin::Found)], |_| ());
        assert_eq!(picks, [0, 0, 10_000]);
    }

    #[test]
    fn sweeps_go_to_small_finds_that_have_had_few_turns() {
        let board = Board::new(1, 1, vec![Due::EQUAL]).unwrap();
        let (mut schedule, rng) = (Schedule::new(&board, vec![SizePolicy::LEAN], 1), Rng::new(1));
        for (bytes, goals) in [(10, vec![]), (100, vec![7]), (100, vec![7]), (900, vec![7])] {
            assert_eq!(schedule.next_to_sweep(0, &rng).is_some(), schedule.entries().len() > 1);
            let (origin, bitcode) = (Origin::Found, vec![0; *EMPTY_BYTES + bytes].into());
            schedule
                .add(CorpusEntry { pipeline: 0, origin, promise: 1.0, descent: None, goals, bitcode })
                .unwrap();
        }
        board.add_parent_stats(2, ParentStats { picks: 3, setbacks: 0 });
        let mut sweeps = [0; 4];
        (0..1000).for_each(|_| sweeps[schedule.next_to_sweep(0, &rng).unwrap()] += 1);
        assert!(sweeps[1] > sweeps[2] && sweeps[2] > sweeps[3] && sweeps[0] == 0, "{sweeps:?}");
    }

    #[test]
    fn a_parent_that_keeps_meeting_a_bug_is_left_alone() {
        let picks = picks(&[(0, Origin::Found); 2], |board| {
            board.add_parent_stats(0, ParentStats { picks: 0, setbacks: 4 })
        });
        assert!(picks[0] < 200, "{picks:?}");
    }
}
