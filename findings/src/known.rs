//! Bugs that have been seen before.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use irmut_run::{CrashProbe, Job, Kind, RunError, Sandbox, Subject};

use crate::{Cause, Reduced, Reducer, Reproducer, StoreError};

/// A known hang need not be waited for as long as one that is to be reported.
pub(crate) const BRIEF: Sandbox = Sandbox::with_timeout(Duration::from_secs(2));

/// A set of causes, each with the name of the file or folder that shows it.
#[derive(Clone, Debug, Default)]
pub struct Known {
    names: HashMap<Cause, String>,
    notes: Vec<String>,
}

impl Known {
    /// The bugs in campaigns' folders, findings' folders, and `.ll` files with
    /// comments on how to run them. Files, and findings from another build of LLVM or an older
    /// grouping, are run to learn their cause; one that no longer shows a bug adds nothing.
    pub fn load(subject: &Subject, dirs: &[PathBuf]) -> Result<Self, StoreError> {
        let mut known = Self::default();
        for dir in dirs {
            for reproducer in Reproducer::find(dir)? {
                known.notes.extend(reproducer.damage.clone());
                let cause = match cause_shown_by(&reproducer, subject, reducer()) {
                    Err(error) if error.is_damage() && reproducer.is_stored() => {
                        known.notes.push(format!("{error}; its bug does not count as known"));
                        None
                    }
                    cause => cause?,
                };
                let current = reproducer.record.iter().filter(|record| record.has_current_cause(subject));
                for cause in cause.into_iter().chain(current.flat_map(|record| record.other_causes.clone())) {
                    known.names.entry(cause).or_insert_with(|| reproducer.name().display().to_string());
                }
            }
        }
        Ok(known)
    }

    /// What to tell the user about damaged files that were passed over.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The name of the known bug with this cause.
    pub fn name_of(&self, cause: &Cause) -> Option<&str> {
        let shared = self.names.iter().filter(|(known, _)| known.is_one_with(cause)).map(|(_, name)| name);
        self.names.get(cause).or_else(|| shared.min()).map(String::as_str)
    }

    /// Reduces a [vetted](irmut_ir::Reader::vet) input in child processes, and names the known bug that it shows.
    pub fn recognise(&self, job: &Job, input: &[u8]) -> Option<&str> {
        if self.names.is_empty() {
            return None;
        }
        self.name_of(&reducer().reduce(job, input).ok()??.cause)
    }

    /// What a process that runs the passes itself needs to get past these, if one is a crash or hang.
    pub fn crash_probe(&self, job: &Job) -> Option<CrashProbe> {
        self.names
            .keys()
            .any(|cause| matches!(cause.kind, Kind::Crash | Kind::Hang))
            .then(|| CrashProbe::new(BRIEF, job))
    }
}

fn reducer() -> Reducer {
    Reducer { sandbox: BRIEF, ..Reducer::default() }
}

/// The cause that a reproducer has on `subject`, by today's grouping; `None` if it shows no bug there.
pub(crate) fn cause_shown_by(
    reproducer: &Reproducer,
    subject: &Subject,
    reducer: Reducer,
) -> Result<Option<Cause>, StoreError> {
    if let Some(record) = reproducer.record.as_ref().filter(|record| record.has_current_cause(subject)) {
        return Ok(Some(record.cause.clone()));
    }
    Ok(reduce_file(reproducer, subject, reducer)?.map(|reduced| reduced.cause))
}

/// `None` if it shows no bug on `subject`.
pub(crate) fn reduce_file(
    reproducer: &Reproducer,
    subject: &Subject,
    reducer: Reducer,
) -> Result<Option<Reduced>, StoreError> {
    let (job, input) = reproducer.load(subject)?;
    reducer.reduce(&job, &input).map_err(|error| match error {
        RunError::Unusable(_) | RunError::Ours(_) => StoreError::reading(&reproducer.file, error),
        not_the_files_fault => not_the_files_fault.into(),
    })
}
