//! A campaign's `findings` folder. Everything is written beside it and then renamed into place, so
//! the process may be killed at any moment.

mod review;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use irmut_run::facts::{is_experimental, rewrites_regions};
use irmut_run::{Harness, Job, RunError, Subject};
use rustix::fs::{CWD, RenameFlags, renameat_with};
use serde::{Deserialize, Serialize};

use crate::catalogue::Catalogue;
use crate::files::{entries, sync_folder, to_json};
use crate::record::{FILES, OPTIMIZED, ORIGINAL, PAIR, RECORD, REDUCED, REPORT, TEST};
use crate::set_aside::keep_aside;
use crate::wrong_code::{ASSEMBLY, PROGRAM};
use crate::{
    Known, Lesson, Novelty, Origin, PatchLine, Record, Reduced, Reducer, Signature, StoreError, lit_test,
    markdown,
};

pub(crate) const FINDINGS: &str = "findings";
const STAGING: &str = ".finding";
/// A back end's programs are large and slow to try, and one that is half reduced has a cause of its own.
const BACK_END_BUDGETS: u32 = 3;

/// What became of a candidate.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Triaged {
    /// It is the first of its cause.
    New(Record),
    /// It is one more of a stored cause.
    Again(Record),
    /// It is the known bug of this name. Nothing was stored.
    Known(String),
    /// It showed nothing in a fresh process.
    Unconfirmed,
    /// irmut failed, in this way. That is no finding about LLVM.
    Ours(String),
}

/// What a candidate's reduction says of other candidates.
#[derive(Default)]
pub struct Teaching {
    /// What it teaches about a back end.
    pub lesson: Option<Lesson>,
    /// What the reduced module has, in the words of `--exclude`.
    pub pattern: Option<String>,
}

/// The findings of one campaign, a folder for each cause. Only one process may have it open.
pub struct Store {
    campaign_dir: PathBuf,
    findings: PathBuf,
    staging: PathBuf,
    known: Known,
    /// The limits on each run and each reduction.
    pub reducer: Reducer,
    baseline: Option<Subject>,
    /// The symptoms that the baseline has been seen to share.
    old_symptoms: HashSet<Signature>,
    /// The changed lines of the campaign's patch, of which each finding lists those that it runs.
    pub patch: Vec<PatchLine>,
    /// Whether time is short, so that no bug of the baseline's is worth a reduction.
    pub is_hurried: bool,
    /// The campaign's seed, which is stored with each finding.
    pub seed: Option<u64>,
    catalogue: Catalogue,
    records: Vec<Record>,
    /// The subject on which the causes in `records` hold.
    grouped_on: Option<Subject>,
}

impl Store {
    /// Opens or starts the store in a campaign's folder, and removes what a killed process left.
    pub fn open(campaign_dir: &Path, known: Known) -> Result<Self, StoreError> {
        // A folder that cannot be read is refused now, and not at the first alarm.
        Self::records(campaign_dir)?;
        let store = Self {
            campaign_dir: campaign_dir.to_owned(),
            findings: campaign_dir.join(FINDINGS),
            staging: campaign_dir.join(STAGING),
            known,
            reducer: Reducer::default(),
            baseline: None,
            old_symptoms: HashSet::new(),
            patch: Vec::new(),
            is_hurried: false,
            seed: None,
            catalogue: Catalogue::default(),
            records: Vec::new(),
            grouped_on: None,
        };
        let is_left_over = store.findings.is_dir() && holds_only_our_files(&store.staging);
        if store.staging.symlink_metadata().is_ok_and(|found| !(found.is_dir() && is_left_over)) {
            return Err(StoreError::NotOurs { path: store.staging });
        }
        fs::create_dir_all(&store.findings).map_err(|error| StoreError::writing(&store.findings, error))?;
        store.clear_staging().map_err(|error| StoreError::writing(&store.staging, error))?;
        Ok(store)
    }

    /// The findings in a campaign's folder, in the order of their names. One whose `finding.json` is
    /// damaged is left out. This writes nothing.
    pub fn records(campaign_dir: &Path) -> Result<Vec<Record>, StoreError> {
        Ok(read_records(campaign_dir)?.into_iter().filter_map(|(_, record)| record.ok()).collect())
    }

    /// Confirms, reduces, groups and stores a [vetted](irmut_ir::Reader::vet) input that showed a
    /// finding under `job`. A refusal is unconfirmed.
    pub fn triage(
        &mut self,
        job: &Job,
        input: &[u8],
        origin: Option<Origin>,
    ) -> Result<(Triaged, Teaching), StoreError> {
        if self.is_old_again(job, input) {
            return Ok((Triaged::Known("a bug of the baseline's".to_owned()), Teaching::default()));
        }
        let factor = if job.generates_code() && !self.is_hurried { BACK_END_BUDGETS } else { 1 };
        let reducer = Reducer { budget: self.reducer.budget * factor, ..self.reducer };
        let mut reduced = match reducer.reduce_even_refusals(job, input) {
            Ok(Some(reduced)) => reduced,
            Ok(None) => return Ok((Triaged::Unconfirmed, Teaching::default())),
            Err(RunError::Ours(cause) | RunError::Unusable(cause)) => {
                return Ok((Triaged::Ours(cause), Teaching::default()));
            }
            Err(error) => return Err(error.into()),
        };
        reduced.origin = origin;
        let triaged = match self.known.name_of(&reduced.cause) {
            _ if reduced.refusal.is_some() => Triaged::Unconfirmed,
            Some(name) => Triaged::Known(name.to_owned()),
            None => {
                self.baseline
                    .iter()
                    .try_for_each(|baseline| reduced.compare_with(baseline, self.reducer.sandbox))?;
                self.add(&mut reduced)?
            }
        };
        Ok((triaged, Teaching { lesson: reduced.lesson(), pattern: reduced.pattern() }))
    }

    /// Whether the baseline fails on an input too, with a symptom of which one example has been reduced
    /// already. Two runs cost far less than a reduction. A back end's alarms still have lessons to give.
    fn is_old_again(&mut self, job: &Job, input: &[u8]) -> bool {
        let Some(baseline) = self.baseline.as_ref().filter(|_| self.is_hurried || !job.generates_code())
        else {
            return false;
        };
        let there = Job { subject: baseline.clone(), ..job.clone() };
        let symptom = |job: &Job| {
            Some(Signature::of(
                &self.reducer.sandbox.run(&mut Harness::new(job).ok()?, input).ok()?.finding()?,
            ))
        };
        let shared = symptom(&there).filter(|old| symptom(job).as_ref() == Some(old));
        shared.is_some_and(|symptom| !self.old_symptoms.insert(symptom) || self.is_hurried)
    }

    /// Stores a reduced finding, or counts it with the one that has its cause or lies in the same place.
    pub fn add(&mut self, reduced: &mut Reduced) -> Result<Triaged, StoreError> {
        if self.grouped_on.as_ref() != Some(&reduced.job.subject) {
            self.regroup(&reduced.job.subject)?;
        }
        // The user may have removed a folder since.
        self.records.retain(|old| self.findings.join(&old.id).exists());
        let mut position =
            self.records.iter().position(|old| old.causes().any(|cause| cause.is_one_with(&reduced.cause)));
        let is_worth_a_report = |stored: &Record| self.is_better(&Record::new(reduced, 1), stored);
        if position.is_none_or(|position| is_worth_a_report(&self.records[position])) {
            self.reducer.study(reduced, &self.patch)?;
            let found = self.catalogue.look_up(reduced)?;
            reduced.label(found);
        }
        let mut record = Record::new(reduced, 1);
        record.seed = self.seed;
        position = position.or_else(|| self.records.iter().position(|old| are_one_bug(old, &record)));
        let stored = position.map(|position| &self.records[position]);
        // Two causes can have one hash, and the user may have put something there.
        while stored.is_none() && self.findings.join(&record.id).exists() {
            record.id.push('x');
        }
        let folder = self.findings.join(&stored.unwrap_or(&record).id);
        let written = match stored {
            None => self
                .stage(record, reduced)
                .and_then(|record| fs::rename(&self.staging, &folder).map(|()| record)),
            Some(stored) => self.update(&folder, stored, record, reduced),
        };
        sync_folder(&self.findings);
        let cleared = self.clear_staging();
        let record = cleared.and(written).map_err(|error| StoreError::writing(&folder, error))?;
        Ok(match position {
            Some(position) => {
                let stored = std::mem::replace(&mut self.records[position], record.clone());
                if self.is_news(&stored, &record) { Triaged::New(record) } else { Triaged::Again(record) }
            }
            None => {
                self.records.push(record.clone());
                Triaged::New(record)
            }
        })
    }

    fn is_news(&self, stored: &Record, now: &Record) -> bool {
        let was_excused = self.baseline.is_some() && stored.baseline == Some(Novelty::Old);
        stored.is_gone || was_excused && now.baseline != stored.baseline
    }

    fn is_better(&self, new: &Record, stored: &Record) -> bool {
        // One cause can hold an old bug and a new one, and the new one is what the user is after.
        // So is one that came from their own test.
        let rank = |record: &Record| {
            (
                record.baseline != Some(Novelty::New),
                record.baseline == Some(Novelty::Old),
                Reverse(record.severity()),
                is_experimental(&record.cause.place),
                record.origin.is_none(),
                record.instructions,
            )
        };
        let is_lost =
            self.findings.join(&stored.id).join(REDUCED).metadata().map_or(true, |file| file.len() == 0);
        rank(new) < rank(stored) || stored.llvm != new.llvm || stored.is_gone || is_lost
    }

    fn update(
        &self,
        folder: &Path,
        stored: &Record,
        mut new: Record,
        reduced: &Reduced,
    ) -> io::Result<Record> {
        let (is_better, mut counted) = (self.is_better(&new, stored), stored.clone());
        // Even where the reproducer has to stay, the status must not go by it.
        (counted.hits, counted.is_gone) = (counted.hits + 1, false);
        if stored.baseline == Some(Novelty::Old) && new.baseline.is_some_and(|it| it != Novelty::Old) {
            counted.baseline = Some(Novelty::Unknown);
        }
        counted
            .other_causes
            .extend((!stored.causes().any(|cause| *cause == new.cause)).then(|| new.cause.clone()));
        let is_news = self.is_news(stored, if is_better { &new } else { &counted });
        counted.news_since = if is_news { new.news_since.clone() } else { stored.news_since.clone() };
        counted.last_seen.clone_from(&new.last_seen);
        (new.id, new.hits) = (counted.id.clone(), counted.hits);
        (new.first_seen, new.news_since) = (counted.first_seen.clone(), counted.news_since.clone());
        new.other_causes = counted.causes().filter(|cause| **cause != new.cause).cloned().collect();
        new.known = new.known.or(counted.known.clone());
        // A user's notes must stay with the finding. Edited IR only has to be kept.
        if is_better && holds_only_our_files(folder) && !stored.may_be_edited(folder, REPORT) {
            let new = self.stage(new, reduced)?;
            for name in FILES.iter().filter(|&&name| name != RECORD && stored.may_be_edited(folder, name)) {
                keep_aside(&self.campaign_dir, &folder.join(name)).map_err(io::Error::other)?;
            }
            // A file system that cannot exchange two folders keeps the old reproducer.
            if renameat_with(CWD, &self.staging, CWD, folder, RenameFlags::EXCHANGE).is_ok() {
                return Ok(new);
            }
        }
        self.replace_record(folder, &counted).map(|()| counted)
    }

    fn replace_record(&self, folder: &Path, record: &Record) -> io::Result<()> {
        self.stage_files(&[(RECORD, &to_json(record))])?;
        fs::rename(self.staging.join(RECORD), folder.join(RECORD))?;
        sync_folder(folder);
        self.clear_staging()
    }

    fn stage(&self, mut record: Record, reduced: &Reduced) -> io::Result<Record> {
        let no_output = match reduced.exhibits {
            Some(_) => "; A back end leaves no IR. Its output is in reduced.s.\n",
            None => "; LLVM gives no output for reduced.ll.\n",
        };
        let files: [(_, &str); 5] = [
            (TEST, &lit_test::text(reduced)),
            (ORIGINAL, &reduced.original_file()),
            (REDUCED, &reduced.file()),
            (OPTIMIZED, reduced.optimized.as_deref().unwrap_or(no_output)),
            (REPORT, &markdown::report(reduced)),
        ];
        let mut files = files.to_vec();
        files.extend(reduced.pair.as_deref().map(|pair| (PAIR, pair)));
        if let Some(shown) = &reduced.exhibits {
            files.extend([(ASSEMBLY, &*shown.assembly), (PROGRAM, &*shown.demonstration.program)]);
        }
        // The test's own `RUN` lines are the only ones that may be live.
        let safe = |&(name, text): &(&str, &str)| match name.ends_with(".ll") && name != TEST {
            true => irmut_ir::printable(&irmut_ir::inert(text)).into_owned(),
            false => irmut_ir::printable(text).into_owned(),
        };
        let texts = Vec::from_iter(files.iter().map(safe));
        files.iter_mut().zip(&texts).for_each(|(file, text)| file.1 = text);
        files.iter().for_each(|(name, text)| record.note_written(name, text));
        let json = to_json(&record);
        files.push((RECORD, &json));
        self.stage_files(&files).map(|()| record)
    }

    fn stage_files(&self, files: &[(&str, &str)]) -> io::Result<()> {
        self.clear_staging()?;
        fs::create_dir(&self.staging)?;
        files.iter().try_for_each(|(name, text)| -> io::Result<()> {
            let mut file = File::create(self.staging.join(name))?;
            file.write_all(text.as_bytes())?;
            // Some file systems only now find that the disk is full.
            file.sync_data()
        })?;
        sync_folder(&self.staging);
        Ok(())
    }

    fn clear_staging(&self) -> io::Result<()> {
        match fs::remove_dir_all(&self.staging) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result,
        }
    }
}

/// Each finding's folder, with its record or the [damage](StoreError::is_damage) to it.
pub(crate) fn read_records(campaign_dir: &Path) -> Result<Vec<(PathBuf, ReadRecord)>, StoreError> {
    let findings = campaign_dir.join(FINDINGS);
    let folders = if findings.exists() { entries(&findings)? } else { Vec::new() };
    let read = |folder: PathBuf| match Record::load(&folder) {
        Err(error) if !error.is_damage() => Err(error),
        record => Ok((folder, record)),
    };
    folders.into_iter().filter(|folder| folder.join(RECORD).exists()).map(read).collect()
}

/// Whether two findings with different symptoms are one known bug, or come of one piece of code.
fn are_one_bug(one: &Record, other: &Record) -> bool {
    let known = one.known.as_ref().zip(other.known.as_ref());
    let locations = one.location.as_ref().zip(other.location.as_ref());
    // A loop or a tree takes one path through its pass, whichever step then goes wrong.
    let may_differ = !rewrites_regions(&one.cause.place);
    let have_one_location = (may_differ || one.severity() == other.severity())
        && locations.is_some_and(|(one, other)| one.is_same(other));
    (&one.build_id, one.baseline) == (&other.build_id, other.baseline)
        && (have_one_location || known.is_some_and(|(one, other)| one.file == other.file))
}

type ReadRecord = Result<Record, StoreError>;

fn holds_only_our_files(folder: &Path) -> bool {
    let is_ours =
        |entry: fs::DirEntry| FILES.iter().any(|ours| entry.file_name() == *ours) && entry.path().is_file();
    fs::read_dir(folder).is_ok_and(|list| list.flatten().all(is_ours))
}
