//! Takes the pending alarms to the store, the most promising first, without starving the search.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use irmut_findings::{Lesson, Severity, Store, StoreError, Teaching, Triaged, set_aside};
use irmut_mutation::Repertoire;
use irmut_run::{Harness, RunError, SetupError};

use crate::CampaignError;
use crate::board::Board;
use crate::exchange::Outbox;
use crate::folder::{Folder, Pending, Suspect};
use crate::lessons::{Lessons, NEAR_WRONG_CODE};
use crate::message::Message;
use crate::pipeline::Pipeline;
use crate::tuning::{TRIAGE_CREDIT, TRIAGE_SHARE_FOR_REPEATS};

const PAUSE: Duration = Duration::from_millis(50);

/// An alarm whose triage is interrupted this often is left for the next campaign.
const MAX_ATTEMPTS: u32 = 3;

/// What the alarms of one bucket have come to.
#[derive(Default)]
struct Account {
    findings: u32,
    /// The time that they have taken since the last finding.
    wasted: Duration,
}

impl Account {
    /// A bucket that has held several bugs is likely to hold more.
    fn debt(&self) -> Duration {
        self.wasted.saturating_sub(TRIAGE_CREDIT * self.findings.saturating_sub(1))
    }
}

pub struct Triager<'a> {
    pub store: Store,
    pub lessons: Lessons,
    /// What a reduction must keep to.
    pub within: Option<Arc<Repertoire>>,
    pub folder: &'a Folder,
    pub board: &'a Board,
    pub pipelines: &'a [Pipeline],
    pub outbox: &'a Outbox,
}

impl Triager<'_> {
    /// Returns when the store fails, or when the workers are gone and nothing is left.
    pub fn run(mut self) -> Result<(), CampaignError> {
        let (start, mut spent_on_repeats) = (Instant::now(), Duration::ZERO);
        let share_for_repeats = TRIAGE_SHARE_FOR_REPEATS * self.board.seats().count() as f64;
        let mut accounts = HashMap::<u64, Account>::new();
        let mut attempts = HashMap::<PathBuf, u32>::new();
        self.lessons.refresh();
        loop {
            let is_finishing = self.board.is_finishing();
            self.store.is_hurried = is_finishing;
            let waste = |alarm: &Pending| accounts.get(&alarm.bucket).map_or(Duration::ZERO, Account::debt);
            let pending =
                self.folder.pending().into_iter().filter(|it| attempts.get(&it.path) < Some(&MAX_ATTEMPTS));
            let is_far = |alarm: &Pending| alarm.bucket >> 32 != NEAR_WRONG_CODE >> 32;
            let next = pending.min_by_key(|alarm| (waste(alarm), is_far(alarm), alarm.size));
            if is_finishing && next.is_none() {
                return Ok(());
            }
            let has_time = is_finishing || spent_on_repeats < start.elapsed().mul_f64(share_for_repeats);
            let Some(alarm) = next.filter(|alarm| has_time || waste(alarm).is_zero()) else {
                std::thread::sleep(PAUSE);
                continue;
            };
            let began = Instant::now();
            *attempts.entry(alarm.path.clone()).or_default() += 1;
            let account = accounts.entry(alarm.bucket).or_default();
            if self.triage(&alarm)? {
                *account = Account { findings: account.findings + 1, wasted: Duration::ZERO };
            } else {
                account.wasted += began.elapsed();
                spent_on_repeats += began.elapsed().min(account.debt());
            }
            if !alarm.path.exists() {
                attempts.remove(&alarm.path);
            }
        }
    }

    /// Returns whether the alarm was worth its time: a new finding that is more than fine print, or a new lesson.
    /// The alarm leaves `pending/` last of all, so that it survives a kill at any point.
    fn triage(&mut self, alarm: &Pending) -> Result<bool, CampaignError> {
        let usable = |mut suspect: Suspect| {
            // An alarm is a file too, unless it has just what the user has asked this campaign for.
            let mut jobs = self.pipelines.iter().map(|pipeline| pipeline.harness.job());
            suspect.job.is_foreign =
                !jobs.any(|job| !job.is_foreign && job.summary() == suspect.job.summary());
            match Harness::new(&suspect.job) {
                // The alarm is not at fault, and stays.
                Err(SetupError::Lost(_) | SetupError::Helper(_)) => Ok(None),
                harness => harness.map(|_| Some(suspect)).map_err(|error| error.to_string()),
            }
        };
        let read = alarm.read(&self.pipelines[0].harness.job().subject);
        let Suspect { mut job, label, origin, bitcode } =
            match read.and_then(|it| it.map_or(Ok(None), usable)) {
                Ok(Some(suspect)) => suspect,
                Ok(None) => return Ok(false),
                Err(cause) => {
                    let damage = StoreError::Read { path: alarm.path.clone(), cause };
                    self.outbox.send(&Message::Note(set_aside(self.folder.root(), &alarm.path, &damage)?));
                    return Ok(false);
                }
            };
        job.within.clone_from(&self.within);
        if self.lessons.outdate(alarm, &job, &bitcode, self.folder) {
            return Ok(false);
        }
        let (triaged, Teaching { lesson, pattern }) = match self.store.triage(&job, &bitcode, origin) {
            Err(StoreError::Run(error @ RunError::Interrupted(_))) => {
                self.outbox.send(&Message::Note(format!("an alarm stays pending: {error}")));
                return Ok(false);
            }
            // Going on with such a pipeline would test nothing, and look like a clean result.
            Err(error @ StoreError::Run(RunError::Forbidden(..))) => {
                let _ = std::fs::remove_file(&alarm.path);
                let is_ours = self.pipelines.iter().any(|pipeline| Some(pipeline.label) == label);
                return if is_ours { Err(error.into()) } else { Ok(false) };
            }
            triaged => triaged?,
        };
        if let (Triaged::New(record) | Triaged::Again(record), Some(pattern)) = (&triaged, pattern) {
            self.lessons.note_fold(alarm, record, &pattern);
        }
        let is_refusal = lesson.as_ref().is_some_and(Lesson::is_refusal);
        // A lesson that cannot be written is only learnt again.
        let has_learnt = lesson.is_some_and(|lesson| self.lessons.add(lesson).unwrap_or(false));
        let is_new_bug = matches!(&triaged, Triaged::New(it) if it.severity() > Severity::FinePrint && it.known.is_none() && !it.has_rare_types);
        if let Some(pipeline) = self.pipelines.iter().position(|it| is_new_bug && Some(it.label) == label) {
            self.board.shares.reward(pipeline);
        }
        match triaged {
            _ if is_refusal => {}
            Triaged::Again(_) => {}
            Triaged::New(record) => self.outbox.send(&Message::Found(record.id)),
            Triaged::Known(_) => self.outbox.send(&Message::Known),
            Triaged::Unconfirmed => {
                self.folder.add_unconfirmed(&job, &bitcode)?;
                self.outbox.send(&Message::Unconfirmed);
            }
            Triaged::Ours(complaint) => {
                self.folder.add_fault(&bitcode)?;
                self.outbox.send(&Message::Fault { complaint, bitcode: bitcode.into() });
            }
        }
        // An alarm that cannot be removed runs out of attempts.
        let _ = std::fs::remove_file(&alarm.path);
        Ok(is_new_bug || has_learnt)
    }
}
