//! Keeps large and slow entries from starving the search. They run on credit that the others earn.
//!
//! A run cannot be interrupted, so one only starts when the credit covers its whole time limit.
//! What it does not use is paid back, unless the worker dies.

use std::time::Duration;

use super::Worker;
use crate::board::Field;
use crate::tuning::TIMEOUT_DIVISOR;
use crate::tuning::costly::{CREDIT_DIVISOR, SLOW_TURN, SLOW_TURN_IN_RUNS};

/// An entry that may have a turn.
#[derive(Clone, Copy)]
pub struct Admitted {
    pub entry: usize,
    deposit: Option<Duration>,
}

impl Admitted {
    /// The turn of a costly entry is a single run.
    pub fn is_costly(self) -> bool {
        self.deposit.is_some()
    }
}

impl Worker<'_> {
    /// The processor time after which a turn of this parent counts as hung.
    pub(super) fn time_limit(&self, bitcode: &[u8]) -> Duration {
        self.campaign.sandbox.limits(bitcode).time / TIMEOUT_DIVISOR
    }

    pub(super) fn add_credit(&self, time: Duration) {
        self.seat.add(Field::NanosOfCredit, time.as_nanos() as u64);
    }

    /// `None` for a costly entry.
    pub(super) fn admit_cheap(&self, entry: usize) -> Option<Admitted> {
        let is_costly = self.schedule[entry].is_large() || self.board.is_slow(entry);
        (!is_costly).then_some(Admitted { entry, deposit: None })
    }

    /// `None` for a costly entry that has to wait.
    pub(super) fn admit(&self, entry: usize) -> Option<Admitted> {
        if let Some(cheap) = self.admit_cheap(entry) {
            return Some(cheap);
        }
        let deposit = self.time_limit(&self.schedule[entry].input.bitcode);
        let left = self.seat.get(Field::NanosOfCredit).checked_sub(deposit.as_nanos() as u64)?;
        self.seat.set(Field::NanosOfCredit, left);
        Some(Admitted { entry, deposit: Some(deposit) })
    }

    /// Settles the credit for a turn that `took` this long. A turn from the empty module has no entry.
    pub(super) fn settle(&self, admitted: Option<Admitted>, took: Duration) {
        let Some(Admitted { entry, deposit }) = admitted else {
            return self.add_credit(took / CREDIT_DIVISOR);
        };
        let run_time = self.pipelines[self.schedule[entry].pipeline].run_time;
        let is_slow = took > SLOW_TURN.max(run_time * SLOW_TURN_IN_RUNS);
        match deposit {
            // A costly turn was a single run, where others are several.
            Some(_) => self.board.set_slow(entry, took > run_time * SLOW_TURN_IN_RUNS / 4),
            None if is_slow => self.board.set_slow(entry, true),
            None => self.add_credit(took / CREDIT_DIVISOR),
        }
        self.add_credit(deposit.unwrap_or_default().saturating_sub(took));
    }
}
