//! Keeps large and slow entries from starving the search. They run on credit that the others earn.
//!
//! A run cannot be interrupted, so one only starts when the credit covers its whole time limit.
//! What it does not use is paid back, unless the worker dies.

use std::time::Duration;

use irmut_process::Limits;

use crate::board::Field;
use crate::plan::CorpusEntry;
use crate::tuning::TIMEOUT_DIVISOR;
use crate::tuning::costly::{CREDIT_DIVISOR, LARGE_BYTES, SLOW_TURN, SLOW_TURN_IN_RUNS};
use crate::worker::Worker;

/// An entry that may have its first run, or a turn.
#[derive(Clone, Copy)]
pub struct Admitted {
    pub entry: usize,
    deposit: Option<Duration>,
}

impl Admitted {
    /// Its turn is then a single run.
    pub fn is_costly(self) -> bool {
        self.deposit.is_some()
    }
}

impl CorpusEntry {
    pub fn is_large(&self) -> bool {
        self.bitcode.len() > LARGE_BYTES
    }
}

impl Worker<'_> {
    /// The processor time after which a turn of this parent counts as hung.
    pub(crate) fn time_limit(&self, bitcode: &[u8]) -> Duration {
        let limits = Limits { time: self.campaign.timeout, memory_bytes: self.campaign.memory_bytes };
        limits.stretched_for(bitcode).time / TIMEOUT_DIVISOR
    }

    pub(crate) fn add_credit(&self, time: Duration) {
        self.job.add(Field::NanosOfCredit, time.as_nanos() as u64);
    }

    pub(crate) fn is_costly(&self, entry: usize) -> bool {
        self.schedule.entries()[entry].is_large() || self.board.is_slow(entry)
    }

    /// `None` for a costly entry that has to wait.
    pub(crate) fn admit(&self, entry: usize) -> Option<Admitted> {
        if !self.is_costly(entry) {
            return Some(Admitted { entry, deposit: None });
        }
        let deposit = self.time_limit(&self.schedule.entries()[entry].bitcode);
        let left = self.job.get(Field::NanosOfCredit).checked_sub(deposit.as_nanos() as u64)?;
        self.job.set(Field::NanosOfCredit, left);
        Some(Admitted { entry, deposit: Some(deposit) })
    }

    /// For a turn that `took` this long. One from the empty module has no entry.
    pub(crate) fn settle(&self, admitted: Option<Admitted>, took: Duration) {
        let Some(Admitted { entry, deposit }) = admitted else {
            return self.add_credit(took / CREDIT_DIVISOR);
        };
        let run_time = self.pipelines[self.schedule.entries()[entry].pipeline].run_time;
        let is_slow = took > SLOW_TURN.max(run_time * SLOW_TURN_IN_RUNS);
        match deposit {
            // A single run, where a turn is several.
            Some(_) => self.board.set_slow(entry, took > run_time * SLOW_TURN_IN_RUNS / 4),
            None if is_slow => self.board.set_slow(entry, true),
            None => self.add_credit(took / CREDIT_DIVISOR),
        }
        self.add_credit(deposit.unwrap_or_default().saturating_sub(took));
    }
}
