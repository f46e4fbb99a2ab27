//! The pipelines that the user's seeds name for themselves, in a comment or in `RUN` lines.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use irmut_ir::Target;
use irmut_mutation::Rng;
use irmut_run::facts::{may_change, what_changes_meaning};
use irmut_run::{Harness, Job, LitTest, Note, names_work, stated};

use crate::seeds::{Skipped, files_at};
use crate::{Campaign, CampaignError};

/// Up to this many pipelines each run every seed. With more, a test keeps to its own.
pub const COMMON_PIPELINES: usize = 16;
/// Another LLVM needs a process for each set of options.
const MAX_PIPELINES: usize = 256;
/// What a tour takes of the tests in a build's sources: files of up to so many bytes, and the commonest of their pipelines.
const DRAWN_TESTS: usize = 600;
const DRAWN_BYTES: u64 = 48 << 10;
const DRAWN_PIPELINES: usize = 96;
const MAX_BORROWED_PIPELINES: usize = 3;
const MAX_NOTES: usize = 20;

/// A pipeline, and the tests that name it.
#[derive(Clone, Debug)]
pub struct Named {
    pub job: Job,
    pub tests: Vec<PathBuf>,
}

/// The pipelines that these files name, the commonest first. `note` hears of each file's lines, with their place.
fn named_by(
    files: &[PathBuf],
    common: &Job,
    size_limit: u64,
    note: &mut dyn FnMut(String, String),
) -> Vec<Named> {
    let mut named = Vec::<Named>::new();
    for path in files {
        let is_fit = path != Path::new("-")
            && path.metadata().is_ok_and(|data| data.is_file() && data.len() <= size_limit);
        let Some(file) = is_fit.then(|| std::fs::read(path).ok()).flatten() else { continue };
        let jobs = match Job::on(&common.subject).with_comments(&file) {
            Ok(job) if names_work(&file) => {
                note(format!("took {}", job.summary()), path.display().to_string());
                vec![job]
            }
            Ok(_) => {
                let test = LitTest::read(&file, &common.subject);
                test.notes
                    .into_iter()
                    .for_each(|Note { line, text, .. }| note(text, format!("{}:{line}", path.display())));
                test.runs.into_iter().map(|run| run.job).collect()
            }
            Err(cause) => {
                note(format!("passed over: {cause}"), path.display().to_string());
                Vec::new()
            }
        };
        for job in jobs.into_iter().map(|job| pipeline_for(job, &file, common)) {
            match named.iter_mut().find(|known| known.job == job) {
                Some(known) => known.tests.push(path.clone()),
                None => named.push(Named { job, tests: vec![path.clone()] }),
            }
        }
    }
    named.sort_by_key(|named| std::cmp::Reverse(named.tests.len()));
    named
}

/// If the subject was built from sources that have LLVM's tests, the pipelines of a sample of those, and their folder.
pub fn drawn_from_sources(common: &Job, seed: u64) -> Option<(Vec<Named>, PathBuf)> {
    let folder = common.subject.source_folder()?.join("test/Transforms");
    let mut files = files_at(std::slice::from_ref(&folder), &mut Skipped::default()).ok()?;
    Rng::new(seed).shuffle(&mut files);
    files.truncate(DRAWN_TESTS);
    let mut named = named_by(&files, common, DRAWN_BYTES, &mut |_, _| ());
    named.retain(|Named { job, .. }| may_change(job.passes()) && what_changes_meaning(job).is_none());
    named.truncate(DRAWN_PIPELINES);
    (!named.is_empty()).then_some((named, folder))
}

/// `common` has what the command line says, which wins.
fn pipeline_for(own: Job, file: &[u8], common: &Job) -> Job {
    let mut job = Job { oracle: common.oracle.clone(), ..own }.with_flags(common.flags());
    // A back end or a processor is meant for the file's own target, and mutants of other seeds must have that too.
    let is_for_a_target = job.names_a_processor();
    job.triple = common
        .triple
        .clone()
        .or(job.triple)
        .or_else(|| stated(file, "triple").filter(|own| is_for_a_target && Target::forced(own).is_ok()));
    job
}

impl Campaign {
    /// The pipelines that the seeds name, each like `common` in all else, the commonest first. If they name none,
    /// or are only borrowed, the pass that the patch changes comes before them.
    /// `tell` hears what was taken and what was passed over.
    pub fn pipelines_of_seeds(
        &mut self,
        common: &Job,
        mut tell: impl FnMut(String),
    ) -> Result<Vec<Job>, CampaignError> {
        let mut notes = BTreeMap::<String, (String, usize)>::new();
        let files = files_at(&self.seed_paths(), &mut Skipped::default())?;
        let mut named = named_by(&files, common, self.size_limit as u64, &mut |text, place| {
            notes.entry(text).or_insert((place, 0)).1 += 1
        });
        // Borrowed tests say much that is no news about the patch.
        let is_borrowed = self.patch.as_ref().is_some_and(|patch| patch.borrows_tests);
        let mut notes: Vec<_> = notes.into_iter().filter(|_| !is_borrowed).collect();
        notes.sort_by_key(|(_, (_, count))| std::cmp::Reverse(*count));
        for (text, (place, count)) in notes.iter().take(MAX_NOTES) {
            let others = if *count > 1 { format!(" and {} more", count - 1) } else { String::new() };
            tell(format!("{place}{others}: {text}"));
        }
        if let Some(home) = self.patch.as_ref().and_then(|patch| patch.home.clone()) {
            let home = pipeline_for(home, b"", common);
            let architecture =
                |job: &Job| job.triple.as_deref().unwrap_or_default().split('-').next().map(str::to_owned);
            let is_at_home = |Named { job, .. }: &Named| {
                job.passes().contains(home.passes())
                    && (home.triple.is_none() || architecture(job) == architecture(&home))
            };
            if is_borrowed || named.is_empty() {
                named.retain(is_at_home);
                named.truncate(MAX_BORROWED_PIPELINES);
                named.insert(0, Named { job: home, tests: Vec::new() });
            } else if !home.generates_code() && !named.iter().any(is_at_home) {
                // The tests of a change to an analysis run one of its users, and its bug may only show in another.
                named.push(Named { job: home, tests: Vec::new() });
            }
        }
        let (mut pipelines, mut refusal) = (Vec::new(), None);
        for (index, Named { job: pipeline, .. }) in named.iter().enumerate() {
            match Harness::new(pipeline) {
                _ if pipelines.len() == MAX_PIPELINES => {
                    tell(format!(
                        "passed over {} rarer pipelines; name fewer tests to fuzz those",
                        named.len() - index
                    ));
                    break;
                }
                Ok(_) => pipelines.push(pipeline.clone()),
                Err(error) => tell(format!("passed over a pipeline: {}", refusal.insert(error))),
            }
        }
        self.named_by_seeds = if pipelines.len() > COMMON_PIPELINES { named } else { Vec::new() };
        // To fuzz something else in place of all that was asked for would look like a clean result.
        refusal.filter(|_| pipelines.is_empty()).map_or(Ok(pipelines), |error| Err(error.into()))
    }
}
