//! Brings the findings that a folder already has up to date with the build that is now under test.

use std::fs;
use std::path::Path;
use std::time::Duration;

use irmut_run::{Harness, RunError, Subject, opening_comment};

use super::{Store, read_records};
use crate::cause::GROUPING;
use crate::known::{cause_shown_by, reduce_file};
use crate::record::{ORIGINAL, RECORD, REDUCED};
use crate::reduce::thorough;
use crate::set_aside::{keep_aside, set_aside};
use crate::{Novelty, Record, Reducer, Reproducer, StoreError, examine, patch};

impl Store {
    /// Sets each damaged `finding.json` aside, and writes it again from its reproducer if that shows
    /// a bug on `subject`. Returns what to tell the user.
    pub fn repair(&mut self, subject: &Subject) -> Result<Vec<String>, StoreError> {
        let mut notes = Vec::new();
        for (folder, record) in read_records(&self.campaign_dir)? {
            let Err(damage) = record else { continue };
            let as_it_is = Reducer { budget: Duration::ZERO, ..self.reducer };
            let reduced = match reduce_file(&Reproducer::plain(folder.join(REDUCED)), subject, as_it_is) {
                Err(error) if error.is_damage() => None,
                reduced => reduced?,
            };
            let Some(reduced) = reduced else {
                notes.push(set_aside(&self.campaign_dir, &folder.join(RECORD), &damage)?);
                continue;
            };
            let mut record = Record::new(&reduced, 1);
            record.id = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let original = fs::read(folder.join(ORIGINAL)).unwrap_or_default();
            record.original_passes = opening_comment(&original, "passes:").unwrap_or(record.original_passes);
            let kept = keep_aside(&self.campaign_dir, &folder.join(RECORD))?;
            self.replace_record(&folder, &record).map_err(|error| StoreError::writing(&folder, error))?;
            notes
                .push(format!("{damage}; it is now {}, and was written anew from {REDUCED}", kept.display()));
        }
        Ok(notes)
    }

    /// Has each finding of `subject` labelled new or old by `baseline`, starting with those that are stored.
    pub fn set_baseline(&mut self, subject: &Subject, baseline: &Subject) -> Result<(), StoreError> {
        let llvm = Some((baseline.version(), baseline.build_id()));
        for mut record in
            Self::records(&self.campaign_dir)?.into_iter().filter(|old| old.baseline_llvm != llvm)
        {
            let folder = self.findings.join(&record.id);
            let novelty = match Reproducer::stored(&folder, record.clone()).load(subject) {
                Ok((job, input)) => {
                    Novelty::of(&record.finding, &job, &input, baseline, self.reducer.sandbox)?
                }
                Err(_) => Novelty::Unknown,
            };
            (record.baseline, record.baseline_llvm) = (Some(novelty), llvm.clone());
            record.baseline_name = Some(baseline.full_name());
            self.replace_record(&folder, &record).map_err(|error| StoreError::writing(&folder, error))?;
        }
        (self.baseline, self.grouped_on) = (Some(baseline.clone()), None);
        Ok(())
    }

    /// The names of the stored findings that are among the known bugs.
    pub fn known_findings(&mut self, subject: &Subject) -> Result<Vec<String>, StoreError> {
        if self.known.is_empty() {
            return Ok(Vec::new());
        }
        self.regroup(subject)?;
        let is_known = |record: &&Record| record.causes().any(|cause| self.known.name_of(cause).is_some());
        Ok(self.records.iter().filter(is_known).map(|record| record.id.clone()).collect())
    }

    /// Runs each finding of another build on `subject`, and marks those that are gone.
    pub fn replay(&mut self, subject: &Subject) -> Result<(), StoreError> {
        let (build, mut originals) = (subject.build_id(), Vec::new());
        for mut record in Self::records(&self.campaign_dir)? {
            if *record.replayed_on.as_ref().unwrap_or(&record.build_id) == build {
                continue;
            }
            let folder = self.findings.join(&record.id);
            let reproducer = Reproducer::stored(&folder, record.clone());
            let fires = self.fires(&reproducer, subject)?;
            (record.is_gone, record.replayed_on) = (fires == Some(false), Some(build.clone()));
            record.changed_lines = match reproducer.load(subject) {
                Ok((job, input)) if fires == Some(true) => {
                    patch::lines_run(&self.patch, &job, &input, self.reducer.sandbox)?
                }
                _ => Vec::new(),
            };
            record.is_in_patch &= !record.changed_lines.is_empty();
            self.replace_record(&folder, &record).map_err(|error| StoreError::writing(&folder, error))?;
            originals.extend(record.is_gone.then(|| (folder.join(ORIGINAL), record.origin)));
        }
        self.grouped_on = None;
        // A patch may have been mended for the reduced input alone.
        for (original, origin) in originals {
            if let Some((job, input)) = self.still_firing(&original, subject)? {
                self.triage(&job, &input, origin)?;
            }
        }
        Ok(())
    }

    fn still_firing(
        &self,
        file: &Path,
        subject: &Subject,
    ) -> Result<Option<(irmut_run::Job, Vec<u8>)>, StoreError> {
        let reproducer = Reproducer::plain(file.to_owned());
        Ok((self.fires(&reproducer, subject)? == Some(true)).then(|| reproducer.load(subject).ok()).flatten())
    }

    /// `None` if it cannot be run or judged on `subject`.
    fn fires(&self, reproducer: &Reproducer, subject: &Subject) -> Result<Option<bool>, StoreError> {
        let Ok((job, input)) = reproducer.load(subject) else { return Ok(None) };
        let harness = Harness::new(&thorough(&job)).map_err(RunError::from);
        let is_of_meaning = reproducer.record.as_ref().is_none_or(|record| record.kind.is_of_meaning());
        match harness.and_then(|mut harness| examine(self.reducer.sandbox, &mut harness, &input, |_, _| ())) {
            Ok(outcome) if outcome.finding().is_some() => Ok(Some(true)),
            Ok(outcome) => Ok((outcome.doubt().is_none() || !is_of_meaning).then_some(false)),
            Err(RunError::Unusable(_) | RunError::Ours(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    /// Makes the stored causes comparable with new ones. Each that is from another grouping or build is
    /// worked out again, and stored; a finding that no longer fires keeps the cause that it had.
    pub(super) fn regroup(&mut self, subject: &Subject) -> Result<(), StoreError> {
        self.repair(subject)?;
        (self.records, self.catalogue) = Default::default();
        for mut record in Self::records(&self.campaign_dir)? {
            let folder = self.findings.join(&record.id);
            let cause =
                match cause_shown_by(&Reproducer::stored(&folder, record.clone()), subject, self.reducer) {
                    Err(error) if error.is_damage() => None,
                    cause => cause?,
                };
            if let Some(cause) = cause.filter(|_| !record.has_current_cause(subject)) {
                (record.cause, record.grouping, record.build_id) = (cause, GROUPING, subject.build_id());
                (record.location, record.other_causes) = Default::default();
                self.replace_record(&folder, &record).map_err(|error| StoreError::writing(&folder, error))?;
            }
            // Two findings may now have one cause. Both stay, and the first gets the hits.
            self.records.push(record);
        }
        self.grouped_on = Some(subject.clone());
        Ok(())
    }
}
