//! Which entry to mutate next: LibAFL's sampler, with a score that gives each pipeline equal time.

use std::sync::LazyLock;

use irmut_ir::Module;
use libafl::corpus::{Corpus, CorpusId, InMemoryCorpus, Testcase};
use libafl::schedulers::{ProbabilitySamplingScheduler, RemovableScheduler, Scheduler, TestcaseScore};
use libafl::state::{HasCorpus, HasRand};
use libafl::{Error, HasMetadata};
use libafl_bolts::rands::StdRand;
use libafl_bolts::serdeany::SerdeAnyMap;

use crate::board::{Board, ParentStats};
use crate::plan::{CorpusEntry, Origin};
use crate::tuning::SizePolicy;
use crate::tuning::merit::{CHANGES_BEFORE_RESCORING, SETBACKS_POWER, SIZE_POWER, TURNS_POWER};

static EMPTY_BYTES: LazyLock<usize> =
    LazyLock::new(|| Module::parse("").map_or(0, |empty| empty.to_bitcode().len()));

/// What the sampler works on. Its test cases are the numbers of entries.
struct State<'a> {
    board: &'a Board,
    entries: Vec<CorpusEntry>,
    /// One for each pipeline.
    size_policies: Vec<SizePolicy>,
    /// The merit of each pipeline's entries in all, when it was last summed.
    pipeline_merits: Vec<f64>,
    corpus: InMemoryCorpus<usize>,
    metadata: SerdeAnyMap,
    rand: StdRand,
}

impl HasCorpus<usize> for State<'_> {
    type Corpus = InMemoryCorpus<usize>;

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

/// Fresh, small, promising entries come first. One whose mutants keep meeting a bug
/// falls behind fast, so that a shallow bug cannot starve the search.
fn merit(entry: &CorpusEntry, size_policy: SizePolicy, parent_stats: ParentStats) -> f64 {
    if entry.origin == Origin::Foreign {
        return 0.0;
    }
    // The figure may be a peer's, and NaN would derail the sampler.
    let promise = if entry.promise.is_finite() { f64::from(entry.promise).max(0.0) } else { 1.0 };
    let smallness = (size_policy.bytes / entry.bitcode.len().saturating_sub(*EMPTY_BYTES) as f64)
        .min(1.0)
        .powi(SIZE_POWER);
    promise * smallness
        / (1.0 + f64::from(parent_stats.picks)).powf(TURNS_POWER)
        / (1.0 + f64::from(parent_stats.setbacks)).powi(SETBACKS_POWER)
}

struct ShareOfPipeline;

impl TestcaseScore<usize, State<'_>> for ShareOfPipeline {
    fn compute(state: &State<'_>, testcase: &mut Testcase<usize>) -> Result<f64, Error> {
        let number = testcase.input().ok_or_else(|| Error::empty("a test case without an entry"))?;
        let entry = &state.entries[number];
        let merit = merit(entry, state.size_policies[entry.pipeline], state.board.parent_stats(number));
        Ok(merit / state.pipeline_merits[entry.pipeline].max(merit).max(f64::MIN_POSITIVE))
    }
}

pub struct Schedule<'a> {
    state: State<'a>,
    sampler: ProbabilitySamplingScheduler<ShareOfPipeline>,
    changes_until_rescoring: usize,
}

impl<'a> Schedule<'a> {
    pub fn new(board: &'a Board, size_policies: Vec<SizePolicy>, seed: u64) -> Self {
        let state = State {
            board,
            entries: Vec::new(),
            pipeline_merits: vec![1.0; size_policies.len()],
            size_policies,
            corpus: InMemoryCorpus::new(),
            metadata: SerdeAnyMap::new(),
            rand: StdRand::with_seed(seed),
        };
        Self { state, sampler: ProbabilitySamplingScheduler::new(), changes_until_rescoring: 0 }
    }

    pub fn entries(&self) -> &[CorpusEntry] {
        &self.state.entries
    }

    pub fn add(&mut self, entry: CorpusEntry) -> Result<(), Error> {
        let id = self.state.corpus.add(Testcase::new(self.state.entries.len()))?;
        self.state.entries.push(entry);
        self.changes_until_rescoring = self.changes_until_rescoring.saturating_sub(1);
        self.sampler.on_add(&mut self.state, id)
    }

    pub fn next(&mut self) -> Result<usize, Error> {
        if self.changes_until_rescoring == 0 {
            let State { board, entries, size_policies, pipeline_merits, .. } = &mut self.state;
            pipeline_merits.fill(0.0);
            for (number, entry) in entries.iter().enumerate() {
                pipeline_merits[entry.pipeline] +=
                    merit(entry, size_policies[entry.pipeline], board.parent_stats(number));
            }
            let count = entries.len();
            (0..count).try_for_each(|number| self.rescore(number))?;
            self.changes_until_rescoring = CHANGES_BEFORE_RESCORING + count / 16;
        }
        self.changes_until_rescoring -= 1;
        self.sampler.next(&mut self.state).map(usize::from)
    }

    /// Works out again the score of an entry whose statistics have changed.
    pub fn rescore(&mut self, number: usize) -> Result<(), Error> {
        self.sampler.on_replace(&mut self.state, CorpusId::from(number), &Testcase::new(number))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(entries: &[(usize, Origin)], prepare: impl FnOnce(&Board)) -> Vec<u32> {
        let board = Board::new(1, 1).unwrap();
        prepare(&board);
        let mut schedule = Schedule::new(&board, vec![SizePolicy::LEAN; 2], 1);
        for &(pipeline, origin) in entries {
            schedule
                .add(CorpusEntry { pipeline, origin, promise: 1.0, descent: None, bitcode: [0; 99].into() })
                .unwrap();
        }
        let mut picks = vec![0; entries.len()];
        (0..10_000).for_each(|_| picks[schedule.next().unwrap()] += 1);
        picks
    }

    #[test]
    fn a_pipeline_with_few_entries_gets_its_half() {
        let mut entries = vec![(0, Origin::Found); 50];
        entries.extend([(1, Origin::Found), (1, Origin::Foreign)]);
        let picks = shares(&entries, |_| ());
        assert!((4_700..5_300).contains(&picks[50]) && picks[51] == 0, "{picks:?}");
    }

    #[test]
    fn a_parent_that_keeps_meeting_a_bug_is_left_alone() {
        let picks = shares(&[(0, Origin::Found); 2], |board| {
            board.add_parent_stats(0, ParentStats { picks: 0, setbacks: 4 })
        });
        assert!(picks[0] < 200, "{picks:?}");
    }
}
