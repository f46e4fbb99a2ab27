//! Takes the pending alarms to the store, the most promising first, without starving the search.

use std::collections::HashMap;
use std::io::PipeWriter;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use irmut_findings::{Lesson, Store, Triaged};
use irmut_harness::Subject;
use irmut_ir::child::{self, ByteBuf};

use crate::board::Board;
use crate::folder::{Folder, Pending};
use crate::lessons::Lessons;
use crate::tuning::TRIAGE_SHARE_FOR_REPEATS;

const PAUSE: Duration = Duration::from_millis(50);

/// What became of an alarm, with its bitcode; or why the store cannot go on.
pub type Triage = Result<(Triaged, ByteBuf), String>;

/// Returns when the store fails, or when the workers are gone and nothing is left.
pub fn run(
    mut store: Store,
    folder: &Folder,
    board: &Board,
    subject: &Subject,
    jobs: usize,
    supervisor: PipeWriter,
) {
    let (start, mut spent_on_repeats) = (Instant::now(), Duration::ZERO);
    // The time that each symptom has taken since it last led to a new finding.
    let mut wasted = HashMap::<u64, Duration>::new();
    let mut unreadable = Vec::<PathBuf>::new();
    let mut lessons = Lessons::new(folder.root());
    lessons.refresh();
    loop {
        let is_finishing = board.is_finishing();
        let waste = |alarm: &Pending| wasted.get(&alarm.symptom).copied().unwrap_or_default();
        let pending = folder.pending().into_iter().filter(|alarm| !unreadable.contains(&alarm.path));
        let next = pending.min_by_key(|alarm| (waste(alarm), alarm.size));
        if is_finishing && next.is_none() {
            return;
        }
        let has_time = is_finishing
            || spent_on_repeats < start.elapsed().mul_f64(TRIAGE_SHARE_FOR_REPEATS * jobs as f64);
        let Some(alarm) = next.filter(|alarm| has_time || waste(alarm).is_zero()) else {
            std::thread::sleep(PAUSE);
            continue;
        };
        let Some((mut pipeline, bitcode)) = alarm.read() else {
            unreadable.push(alarm.path);
            continue;
        };
        if lessons.outdate(&alarm, &pipeline, &bitcode, folder) {
            continue;
        }
        let began = Instant::now();
        pipeline.subject = subject.clone();
        let (triaged, lesson) = match store.triage_and_learn(&pipeline, &bitcode) {
            Ok((triaged, lesson)) => (Ok(triaged), lesson),
            Err(error) => (Err(error.to_string()), None),
        };
        let is_refusal = lesson.as_ref().is_some_and(Lesson::is_refusal);
        // A lesson that cannot be written is only learnt again.
        let has_learnt = lesson.is_some_and(|lesson| lessons.add(lesson).unwrap_or(false));
        if matches!(triaged, Ok(Triaged::New(_))) || has_learnt && is_refusal {
            wasted.remove(&alarm.symptom);
        } else {
            *wasted.entry(alarm.symptom).or_default() += began.elapsed();
            spent_on_repeats += began.elapsed();
        }
        let is_failure = triaged.is_err();
        // Only now, so that an alarm survives a kill in the middle of its triage.
        if !is_failure && std::fs::remove_file(&alarm.path).is_err() {
            unreadable.push(alarm.path);
        }
        let triage: Triage = triaged.map(|triaged| (triaged, bitcode.into()));
        if !is_refusal && child::send(&supervisor, &triage).is_err() || is_failure {
            return;
        }
    }
}
