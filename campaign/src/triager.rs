//! Takes the pending alarms to the store, the most promising first, without starving the search.

use std::collections::HashMap;
use std::io::PipeWriter;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use irmut_findings::{Lesson, RunError, Severity, Store, StoreError, Triaged, set_aside};
use irmut_process::child::{self, ByteBuf};
use irmut_run::{Harness, Subject};
use serde::{Deserialize, Serialize};

use crate::board::Board;
use crate::folder::{Folder, Pending};
use crate::lessons::Lessons;
use crate::tuning::TRIAGE_SHARE_FOR_REPEATS;
use crate::{CampaignError, Pipeline};

const PAUSE: Duration = Duration::from_millis(50);

/// An alarm whose triage is interrupted this often is left for the next campaign.
const MAX_ATTEMPTS: u32 = 3;

/// What the supervisor is told. It reads a new finding's record from the folder.
#[derive(Serialize, Deserialize)]
pub enum Triage {
    New {
        id: String,
    },
    Known,
    Unconfirmed,
    Fault {
        complaint: String,
        bitcode: ByteBuf,
    },
    Note(String),
    /// Why the store cannot go on.
    Failure(String),
}

/// Returns when the store fails, or when the workers are gone and nothing is left.
pub fn run(
    mut store: Store,
    folder: &Folder,
    board: &Board,
    pipelines: &[Pipeline],
    jobs: usize,
    supervisor: PipeWriter,
) {
    let (start, mut spent_on_repeats) = (Instant::now(), Duration::ZERO);
    // The time that each symptom has taken since it last led to a new finding.
    let mut wasted = HashMap::<u64, Duration>::new();
    let mut attempts = HashMap::<PathBuf, u32>::new();
    let mut lessons = Lessons::new(folder.root());
    lessons.refresh();
    loop {
        let is_finishing = board.is_finishing();
        let waste = |alarm: &Pending| wasted.get(&alarm.symptom).copied().unwrap_or_default();
        let pending =
            folder.pending().into_iter().filter(|alarm| attempts.get(&alarm.path) < Some(&MAX_ATTEMPTS));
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
        let began = Instant::now();
        *attempts.entry(alarm.path.clone()).or_default() += 1;
        let result = triage(&alarm, &mut store, &mut lessons, folder, &pipelines[0].subject);
        if let Ok(Handled { new_bug_in: Some(own), .. }) = &result {
            let key = |it: &Pipeline| {
                (it.passes.clone(), it.codegen.clone(), it.triple.clone(), it.options.clone())
            };
            pipelines.iter().position(|it| key(it) == key(own)).inspect(|&it| board.shares.reward(it));
        }
        if !alarm.path.exists() {
            attempts.remove(&alarm.path);
        }
        if matches!(result, Ok(Handled { was_news: true, .. })) {
            wasted.remove(&alarm.symptom);
        } else {
            *wasted.entry(alarm.symptom).or_default() += began.elapsed();
            spent_on_repeats += began.elapsed();
        }
        let is_failure = result.is_err();
        let triage =
            result.map_or_else(|error| Some(Triage::Failure(error.to_string())), |handled| handled.triage);
        if triage.is_some_and(|triage| child::send(&supervisor, &triage).is_err()) || is_failure {
            return;
        }
    }
}

#[derive(Default)]
struct Handled {
    /// Whether it was worth its time: a new finding that is more than fine print, or a new refusal of a back end.
    was_news: bool,
    /// The pipeline in which it showed a new bug that is more than fine print.
    new_bug_in: Option<Pipeline>,
    triage: Option<Triage>,
}

impl Handled {
    fn with_note(note: String) -> Self {
        Self { triage: Some(Triage::Note(note)), ..Self::default() }
    }
}

/// The alarm leaves `pending/` last of all, so that it survives a kill at any point.
fn triage(
    alarm: &Pending,
    store: &mut Store,
    lessons: &mut Lessons,
    folder: &Folder,
    subject: &Subject,
) -> Result<Handled, CampaignError> {
    let usable = |(mut pipeline, bitcode): (Pipeline, Vec<u8>)| {
        pipeline.subject = subject.clone();
        Harness::new(&pipeline).map(|_| (pipeline, bitcode)).map_err(|error| error.to_string())
    };
    let (pipeline, bitcode) = match alarm.read().and_then(|read| read.map(usable).transpose()) {
        Ok(Some(read)) => read,
        Ok(None) => return Ok(Handled::default()),
        Err(cause) => {
            let damage = StoreError::Read { path: alarm.path.clone(), cause };
            return Ok(Handled::with_note(set_aside(folder.root(), &alarm.path, &damage)?));
        }
    };
    if lessons.outdate(alarm, &pipeline, &bitcode, folder) {
        return Ok(Handled::default());
    }
    let (triaged, lesson) = match store.triage_and_learn(&pipeline, &bitcode, alarm.origin()) {
        Err(StoreError::Run(error @ RunError::Interrupted(_))) => {
            return Ok(Handled::with_note(format!("an alarm stays pending: {error}")));
        }
        triaged => triaged?,
    };
    let is_refusal = lesson.as_ref().is_some_and(Lesson::is_refusal);
    // A lesson that cannot be written is only learnt again.
    let has_learnt = lesson.is_some_and(|lesson| lessons.add(lesson).unwrap_or(false));
    let is_new_bug = matches!(&triaged, Triaged::New(it) if it.severity() > Severity::FinePrint);
    let triage = match triaged {
        _ if is_refusal => None,
        Triaged::Again(_) => None,
        Triaged::New(record) => Some(Triage::New { id: record.id }),
        Triaged::Known(_) => Some(Triage::Known),
        Triaged::Unconfirmed => {
            folder.add_unconfirmed(&pipeline, &bitcode)?;
            Some(Triage::Unconfirmed)
        }
        Triaged::Ours(complaint) => {
            folder.add_fault(&bitcode)?;
            Some(Triage::Fault { complaint, bitcode: bitcode.into() })
        }
    };
    // One that cannot be removed runs out of attempts.
    let _ = std::fs::remove_file(&alarm.path);
    Ok(Handled { was_news: is_new_bug || has_learnt, new_bug_in: is_new_bug.then_some(pipeline), triage })
}
