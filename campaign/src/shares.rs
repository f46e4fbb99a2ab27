//! Shares out the time among the pipelines. Each has a clock that its turns advance, the more slowly
//! the more it deserves, and the next turn goes to the one that is furthest behind.

use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use irmut_coverage::Shared;

use crate::tuning::shares::{BUGS_RANGE, DEPOSIT, MEMORY, NOVELTY_RANGE};

#[derive(Clone, Copy)]
enum Word {
    Clock,
    /// The seconds of a pipeline's turns and the finds in them, both fading with [`MEMORY`].
    Seconds,
    Finds,
    /// The latest walks of a pipeline's opening that found nothing.
    BarrenWalks,
    /// All its seconds, and the unlisted bugs in them.
    AllSeconds,
    Causes,
}

const WORDS: usize = Word::Causes as usize + 1;

/// What one pipeline is due before anything is known of it.
#[derive(Clone, Copy)]
pub struct Due {
    pub share: f32,
    /// Whether the pipeline's share follows what it finds.
    pub adapts: bool,
    /// Whether the pipeline's bugs earn it more. The bugs of an experimental pass would crowd out the rest.
    pub earns: bool,
}

impl Due {
    /// What a pipeline is due that the user named.
    pub const EQUAL: Self = Self { share: 1.0, adapts: false, earns: false };
}

/// All workers share the clocks, and an update that is lost between two workers does no harm.
pub struct Shares {
    dues: Vec<Due>,
    words: Shared<AtomicU64>,
}

/// A turn that has been paid for in advance.
pub struct Ticket {
    pub pipeline: usize,
    weight: f64,
}

impl Shares {
    pub fn new(dues: Vec<Due>) -> io::Result<Self> {
        Ok(Self { words: Shared::new(WORDS * dues.len())?, dues })
    }

    fn get(&self, pipeline: usize, word: Word) -> f64 {
        f64::from_bits(self.words[pipeline * WORDS + word as usize].load(Relaxed))
    }

    fn update(&self, pipeline: usize, word: Word, change: impl Fn(f64) -> f64) {
        let slot = &self.words[pipeline * WORDS + word as usize];
        let _ = slot.fetch_update(Relaxed, Relaxed, |bits| Some(change(f64::from_bits(bits)).to_bits()));
    }

    fn weight(&self, pipeline: usize) -> f64 {
        let Due { share, adapts, earns } = self.dues[pipeline];
        if !adapts {
            return share.into();
        }
        let total = |word| (0..self.dues.len()).map(|other| self.get(other, word)).sum::<f64>();
        let usual = (total(Word::Finds) + 1.0) / (total(Word::Seconds) + 1.0);
        // A pipeline starts as if it had had a moment of usual luck.
        let own = (self.get(pipeline, Word::Finds) + 0.1 * usual) / (self.get(pipeline, Word::Seconds) + 0.1);
        let expected =
            total(Word::Causes) * self.get(pipeline, Word::AllSeconds) / (total(Word::AllSeconds) + 1.0);
        let luck = (self.get(pipeline, Word::Causes) + 1.0) / (expected + 1.0);
        f64::from(share)
            * (own / usual).sqrt().clamp(NOVELTY_RANGE.0, NOVELTY_RANGE.1)
            * luck.clamp(BUGS_RANGE.0, if earns { BUGS_RANGE.1 } else { 1.0 })
    }

    /// A worker that dies in its turn leaves the deposit, since the time of that turn is not known.
    pub fn begin(&self, has_parents: impl Fn(usize) -> bool) -> Option<Ticket> {
        let clock = |pipeline: &usize| self.get(*pipeline, Word::Clock);
        let pipeline = (0..self.dues.len())
            .filter(|&it| has_parents(it))
            .min_by(|a, b| clock(a).total_cmp(&clock(b)))?;
        let weight = self.weight(pipeline);
        self.update(pipeline, Word::Clock, |clock| clock + DEPOSIT.as_secs_f64() / weight);
        Some(Ticket { pipeline, weight })
    }

    pub fn end(&self, Ticket { pipeline, weight }: Ticket, took: Duration, finds: u32) {
        let (seconds, fading) = (took.as_secs_f64(), (-took.div_duration_f64(MEMORY)).exp());
        self.update(pipeline, Word::Clock, |clock| clock + (seconds - DEPOSIT.as_secs_f64()) / weight);
        self.update(pipeline, Word::Seconds, |earlier| earlier * fading + seconds);
        self.update(pipeline, Word::AllSeconds, |earlier| earlier + seconds);
        self.update(pipeline, Word::Finds, |earlier| earlier * fading + f64::from(finds));
    }

    pub fn barren_walks(&self, pipeline: usize) -> u32 {
        self.get(pipeline, Word::BarrenWalks) as u32
    }

    pub fn count_walk(&self, pipeline: usize, is_barren: bool) {
        self.update(pipeline, Word::BarrenWalks, |walks| if is_barren { walks + 1.0 } else { 0.0 });
    }

    /// The triager has found an unlisted bug in one of the pipeline's alarms.
    pub fn reward(&self, pipeline: usize) {
        self.update(pipeline, Word::Causes, |causes| causes + 1.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The milliseconds that each gets, if its turns take so many and find so much.
    fn time_of(shares: &Shares, turns: &[(u64, u32)]) -> Vec<u64> {
        let mut time = vec![0; turns.len()];
        for _ in 0..20_000 {
            let turn = shares.begin(|_| true).unwrap();
            let (milliseconds, finds) = turns[turn.pipeline];
            time[turn.pipeline] += milliseconds;
            shares.end(turn, Duration::from_millis(milliseconds), finds);
        }
        time
    }

    #[test]
    fn a_users_pipelines_get_equal_time_however_long_their_turns() {
        let shares = Shares::new(vec![Due::EQUAL; 2]).unwrap();
        let time = time_of(&shares, &[(7, 9), (100, 0)]);
        assert!(time[0].abs_diff(time[1]) <= 100, "{time:?}");
    }

    #[test]
    fn finds_and_bugs_earn_time_but_not_the_bugs_of_an_experimental_pass() {
        let due = |earns| Due { share: 2.0, adapts: true, earns };
        let shares = Shares::new(vec![due(true), due(true), due(true), due(false)]).unwrap();
        (0..4).for_each(|_| [2, 3].into_iter().for_each(|pipeline| shares.reward(pipeline)));
        let time = time_of(&shares, &[(10, 1), (10, 9), (10, 1), (10, 1)]);
        assert!(2 * time[1] > 3 * time[0] && time[2] > 2 * time[0] && time[3] < time[2], "{time:?}");
    }
}
