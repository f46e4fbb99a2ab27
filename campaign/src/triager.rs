//! Takes the pending alarms to the store, the most promising first, without starving the search.

use std::collections::HashMap;
use std::io::{PipeWriter, Write};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use irmut_findings::{Store, Triaged};
use serde::{Deserialize, Serialize};

use crate::board::Board;
use crate::folder::{Folder, Pending};

/// The share of the workers' time that may go to symptoms which last turned out to be nothing new.
const SHARE_FOR_REPEATS: f64 = 0.15;

const PAUSE: Duration = Duration::from_millis(50);

/// One line to the supervisor.
#[derive(Serialize, Deserialize)]
pub enum Outcome {
    New { id: String },
    Again,
    Known,
    Unconfirmed,
    Ours { complaint: String, bitcode: Vec<u8> },
    Failure(String),
}

/// Returns when the store fails, or when the workers are gone and nothing is left.
pub fn run(mut store: Store, folder: &Folder, board: &Board, jobs: usize, mut supervisor: PipeWriter) {
    let (start, mut spent_on_repeats) = (Instant::now(), Duration::ZERO);
    // The time that each symptom has taken since it last led to a new finding.
    let mut wasted = HashMap::<u64, Duration>::new();
    let mut unreadable = Vec::<PathBuf>::new();
    loop {
        let is_finishing = board.is_finishing();
        let waste = |alarm: &Pending| wasted.get(&alarm.symptom).copied().unwrap_or_default();
        let pending = folder.pending().into_iter().filter(|alarm| !unreadable.contains(&alarm.path));
        let next = pending.min_by_key(|alarm| (waste(alarm), alarm.size));
        if is_finishing && next.is_none() {
            return;
        }
        let has_time =
            is_finishing || spent_on_repeats < start.elapsed().mul_f64(SHARE_FOR_REPEATS * jobs as f64);
        let Some(alarm) = next.filter(|alarm| has_time || waste(alarm).is_zero()) else {
            std::thread::sleep(PAUSE);
            continue;
        };
        let Some((pipeline, bitcode)) = alarm.read() else {
            unreadable.push(alarm.path);
            continue;
        };
        let began = Instant::now();
        let outcome = match store.triage(&pipeline, &bitcode) {
            Ok(Triaged::New(record)) => Outcome::New { id: record.id },
            Ok(Triaged::Again(_)) => Outcome::Again,
            Ok(Triaged::Known(_)) => Outcome::Known,
            Ok(Triaged::Ours(complaint)) => Outcome::Ours { complaint, bitcode },
            Ok(_) => Outcome::Unconfirmed,
            Err(error) => Outcome::Failure(error.to_string()),
        };
        if matches!(outcome, Outcome::New { .. }) {
            wasted.remove(&alarm.symptom);
        } else {
            *wasted.entry(alarm.symptom).or_default() += began.elapsed();
            spent_on_repeats += began.elapsed();
        }
        let is_failure = matches!(outcome, Outcome::Failure(_));
        // Only now, so that an alarm survives a kill in the middle of its triage.
        if !is_failure && std::fs::remove_file(&alarm.path).is_err() {
            unreadable.push(alarm.path);
        }
        let line = serde_json::to_string(&outcome).unwrap_or_default() + "\n";
        if supervisor.write_all(line.as_bytes()).is_err() || is_failure {
            return;
        }
    }
}
