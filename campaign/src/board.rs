//! What the processes tell each other all the time, in memory that survives a worker's death.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

use irmut_coverage::{Ledger, Shared};
use irmut_mutation::{Counts, Step};

use crate::examples::Examples;
use crate::rewrites::Rewrites;
use crate::shares::{Due, Shares};

/// The most steps in one mutant.
pub const MAX_STEPS: usize = 48;

/// Entries beyond this share their [`ParentStats`] with earlier ones.
const PARENT_SLOTS: usize = 1 << 22;

const NONE: u64 = u64::MAX;

/// A number that each seat keeps.
#[derive(Clone, Copy)]
pub enum Field {
    Execs,
    Judged,
    Inconclusive,
    Verdicts,
    NanosInPasses,
    NanosRunning,
    /// The workers started so far, and those in a row that died outside any run.
    Generation,
    IdleDeaths,
    /// The entries below this have had their first run, if that falls to this seat.
    Replayed,
    /// The large entries below this have had their first run, which waits for [`Self::NanosOfCredit`].
    LargeReplayed,
    /// About how many first runs are left before the seat starts to explore.
    Unreplayed,
    /// The time that costly entries may still take.
    NanosOfCredit,
    IsExploring,
    Phase,
    /// A hash of the name of the pass that is running.
    Pass,
    /// The address of the instruction at which the worker crashed.
    FaultSite,
    Pipeline,
    Parent,
    Donor,
    /// The seed and the number of the steps that the mutator is taking now.
    Seed,
    Stride,
    StepCount,
}

const STEPS_AT: usize = Field::StepCount as usize + 1;
const COUNTS_AT: usize = STEPS_AT + 2 * MAX_STEPS;
const WORDS_PER_COUNTS: usize = 4;

/// What a worker is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Idle,
    Mutating,
    /// Repeating the mutation that an earlier worker died in.
    MutatingAgain,
    Running,
    /// Compiling the IR of irmut's own that calls a mutant's code.
    CompilingCaller,
}

/// Where a mutant comes from: with its steps, enough for the next worker to make it again. The
/// numbers are those of entries; no parent is the empty module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lineage {
    pub pipeline: usize,
    pub parent: Option<usize>,
    pub donor: Option<usize>,
}

/// How an entry has fared as a parent, over all seats.
pub struct ParentStats {
    pub picks: u32,
    /// The picks that ended in an alarm or were of no use.
    pub setbacks: u32,
}

pub struct Board {
    pub ledger: Ledger,
    pub rewrites: Rewrites,
    pub examples: Examples,
    pub shares: Shares,
    seats: Vec<Shared<AtomicU64>>,
    parent_stats: Shared<AtomicU64>,
    is_slow: Shared<AtomicU8>,
    is_studied: Shared<AtomicU8>,
    is_finishing: Shared<AtomicU64>,
}

/// The words of one of the `--jobs` places for a worker. A worker that dies leaves them to the next.
#[derive(Clone, Copy)]
pub struct Seat<'a>(&'a [AtomicU64]);

impl Board {
    pub fn new(seats: usize, strategies: usize, dues: Vec<Due>) -> io::Result<Self> {
        let seat = |_| Shared::new(COUNTS_AT + WORDS_PER_COUNTS * strategies);
        Ok(Self {
            ledger: Ledger::new()?,
            rewrites: Rewrites::new()?,
            examples: Examples::new()?,
            shares: Shares::new(dues)?,
            seats: (0..seats).map(seat).collect::<io::Result<_>>()?,
            parent_stats: Shared::new(PARENT_SLOTS)?,
            is_slow: Shared::new(PARENT_SLOTS)?,
            is_studied: Shared::new(PARENT_SLOTS)?,
            is_finishing: Shared::new(1)?,
        })
    }

    pub fn seat(&self, seat: usize) -> Seat<'_> {
        Seat(&self.seats[seat])
    }

    pub fn seats(&self) -> impl Iterator<Item = Seat<'_>> {
        self.seats.iter().map(|words| Seat(words))
    }

    pub fn total(&self, field: Field) -> u64 {
        self.seats().map(|seat| seat.get(field)).sum()
    }

    pub fn parent_stats(&self, entry: usize) -> ParentStats {
        let word = self.parent_stats[entry % PARENT_SLOTS].load(Relaxed);
        ParentStats { picks: word as u32, setbacks: (word >> 32) as u32 }
    }

    pub fn note_pick(&self, entry: usize) {
        self.parent_stats[entry % PARENT_SLOTS].fetch_add(1, Relaxed);
    }

    pub fn note_setback(&self, entry: usize) {
        self.parent_stats[entry % PARENT_SLOTS].fetch_add(1 << 32, Relaxed);
    }

    /// Whether the entry's last turn took far too long.
    pub fn is_slow(&self, entry: usize) -> bool {
        self.is_slow[entry % PARENT_SLOTS].load(Relaxed) != 0
    }

    pub fn set_slow(&self, entry: usize, is_slow: bool) {
        self.is_slow[entry % PARENT_SLOTS].store(is_slow.into(), Relaxed);
    }

    /// Whether the caller is the first to ask to study the entry.
    pub fn claim_study(&self, entry: usize) -> bool {
        self.is_studied[entry % PARENT_SLOTS].swap(1, Relaxed) == 0
    }

    /// The workers are gone, so the triager need not spare the processor.
    pub fn finish(&self) {
        self.is_finishing[0].store(1, Relaxed);
    }

    pub fn is_finishing(&self) -> bool {
        self.is_finishing[0].load(Relaxed) != 0
    }
}

impl<'a> Seat<'a> {
    pub fn word(self, field: Field) -> &'a AtomicU64 {
        &self.0[field as usize]
    }

    pub fn get(self, field: Field) -> u64 {
        self.word(field).load(Relaxed)
    }

    pub fn set(self, field: Field, value: u64) {
        self.word(field).store(value, Relaxed);
    }

    /// Only the seat's one live worker writes, so this needs no locked instruction.
    pub fn add(self, field: Field, more: u64) {
        self.set(field, self.get(field) + more);
    }

    pub fn enter(self, phase: Phase) {
        self.set(Field::Phase, phase as u64);
    }

    pub fn phase(self) -> Phase {
        use Phase::*;
        [Idle, Mutating, MutatingAgain, Running, CompilingCaller][self.get(Field::Phase) as usize]
    }

    pub fn set_lineage(self, lineage: Lineage) {
        let word = |entry: Option<usize>| entry.map_or(NONE, |entry| entry as u64);
        self.set(Field::Pipeline, lineage.pipeline as u64);
        self.set(Field::Parent, word(lineage.parent));
        self.set(Field::Donor, word(lineage.donor));
        self.set_steps(&[]);
        self.set(Field::Stride, 0);
    }

    pub fn lineage(self) -> Lineage {
        let entry = |field| Some(self.get(field)).filter(|&word| word != NONE).map(|word| word as usize);
        Lineage {
            pipeline: self.get(Field::Pipeline) as usize,
            parent: entry(Field::Parent),
            donor: entry(Field::Donor),
        }
    }

    pub fn set_steps(self, steps: &[Step]) {
        self.set(Field::StepCount, steps.len() as u64);
        self.write(STEPS_AT, steps.iter().flat_map(|&step| <[u64; 2]>::from(step)));
    }

    pub fn steps(self) -> Vec<Step> {
        self.read(STEPS_AT).take(self.get(Field::StepCount) as usize).map(Step::from).collect()
    }

    pub fn set_counts(self, counts: &[Counts]) {
        self.write(
            COUNTS_AT,
            counts.iter().flat_map(|one| [one.tried, one.applied, one.rejected, one.rewarded]),
        );
    }

    pub fn counts(self) -> Vec<Counts> {
        let counts = |words: [u64; WORDS_PER_COUNTS]| {
            let mut one = Counts::default();
            [one.tried, one.applied, one.rejected, one.rewarded] = words;
            one
        };
        self.read(COUNTS_AT).map(counts).collect()
    }

    fn write(self, at: usize, words: impl Iterator<Item = u64>) {
        self.0[at..].iter().zip(words).for_each(|(slot, word)| slot.store(word, Relaxed));
    }

    fn read<const N: usize>(self, at: usize) -> impl Iterator<Item = [u64; N]> {
        self.0[at..].as_chunks::<N>().0.iter().map(|slots| slots.each_ref().map(|slot| slot.load(Relaxed)))
    }
}
