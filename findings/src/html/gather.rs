//! What one page shows of one or several campaigns.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use irmut_run::Subject;

use crate::known::cause_shown_by;
use crate::markdown::without_target;
use crate::record::{OPTIMIZED, REDUCED};
use crate::store::read_records;
use crate::{CampaignStats, Cause, Conclusion, Novelty, Record, Reducer, Reproducer, Severity, StoreError};

/// A stored finding with its IR.
pub(crate) struct ShownFinding {
    /// With the hits of all the campaigns.
    pub record: Record,
    pub before: String,
    /// `None` for a crash or hang.
    pub after: Option<String>,
    /// The folders that have its cause. The IR is from the first.
    pub folders: Vec<PathBuf>,
}

#[derive(Default)]
pub(crate) struct Gathered {
    pub campaigns: usize,
    pub stats: CampaignStats,
    pub findings: Vec<ShownFinding>,
    /// How many more were not severe enough.
    pub below: usize,
    /// What is wrong with the files that had to be left out.
    pub damage: Vec<String>,
}

impl Gathered {
    pub fn from(campaign_dirs: &[PathBuf], least: Severity) -> Result<Self, StoreError> {
        let (mut all, mut stored) = (Self { campaigns: campaign_dirs.len(), ..Self::default() }, Vec::new());
        for dir in campaign_dirs {
            let stats = all.unless_damaged(CampaignStats::load(dir))?;
            let last = stats.as_ref().map(CampaignStats::last_campaign).unwrap_or_default();
            stats.into_iter().for_each(|stats| add(&mut all.stats, stats));
            for (folder, record) in read_records(dir)? {
                let Some(mut record) = all.unless_damaged(record)? else { continue };
                last.place(&mut record);
                stored.push((folder, record));
            }
        }
        if campaign_dirs.len() > 1 {
            make_causes_comparable(&mut stored);
        }
        // The first of a cause stands for the others, so it must count if any does.
        stored.sort_by_key(|(_, record)| {
            (
                record.is_gone,
                record.baseline == Some(Novelty::Old),
                Reverse(record.severity()),
                record.instructions,
            )
        });
        // Two causes are only one if these agree.
        let key = |cause: &Cause| (cause.kind.name(), cause.what.clone());
        let mut positions = HashMap::<_, Vec<(Cause, usize)>>::new();
        for (folder, record) in stored {
            let position_of = |cause: &Cause| {
                Some(positions.get(&key(cause))?.iter().find(|known| cause.is_one_with(&known.0))?.1)
            };
            // One folder's findings are those that its campaign has counted.
            let known = record.causes().filter(|_| campaign_dirs.len() > 1).find_map(position_of);
            let position = known.unwrap_or(all.findings.len());
            record
                .causes()
                .for_each(|cause| positions.entry(key(cause)).or_default().push((cause.clone(), position)));
            match all.findings.get_mut(position) {
                Some(first) => {
                    first.record.hits += record.hits;
                    first.record.age = first.record.age.max(record.age);
                    first.record.first_seen = first.record.first_seen.take().min(record.first_seen);
                    first.record.last_seen = first.record.last_seen.take().max(record.last_seen);
                    first.folders.push(folder);
                }
                None => {
                    let (before, after) = (all.listing(&folder, REDUCED)?, all.listing(&folder, OPTIMIZED)?);
                    let after = (!after.is_empty()).then_some(after);
                    all.findings.push(ShownFinding { record, before, after, folders: vec![folder] });
                }
            }
        }
        all.below = all.findings.extract_if(.., |shown| shown.record.severity() < least).count();
        all.findings.sort_by_cached_key(|shown| shown.record.rank());
        Ok(all)
    }

    /// The findings that are too mild have been left out already.
    pub fn conclusion(&self) -> Conclusion {
        Conclusion::new(&self.stats, self.findings.iter().map(|shown| &shown.record), Severity::FinePrint)
    }

    fn listing(&mut self, folder: &Path, name: &str) -> Result<String, StoreError> {
        let path = folder.join(name);
        let bytes = match std::fs::read(&path) {
            Ok(bytes) if bytes.is_empty() => Err(StoreError::reading(&path, "it is empty")),
            read => read.map_err(|error| StoreError::reading(&path, error)),
        };
        Ok(without_target(&String::from_utf8_lossy(&self.unless_damaged(bytes)?.unwrap_or_default())))
    }

    fn unless_damaged<T>(&mut self, read: Result<T, StoreError>) -> Result<Option<T>, StoreError> {
        match read {
            Err(error) if error.is_damage() => {
                self.damage.push(format!("{error}; the report goes without it"));
                Ok(None)
            }
            read => read.map(Some),
        }
    }
}

/// Causes from different builds or groupings are worked out again, on the built-in LLVM. A finding
/// that does not fire there keeps its own.
fn make_causes_comparable(stored: &mut [(PathBuf, Record)]) {
    let origin = |record: &Record| (record.build_id.clone(), record.grouping);
    if stored.windows(2).all(|pair| origin(&pair[0].1) == origin(&pair[1].1)) {
        return;
    }
    for (folder, record) in stored {
        let reproducer = Reproducer::stored(folder, record.clone());
        if let Ok(Some(cause)) = cause_shown_by(&reproducer, &Subject::default(), Reducer::default()) {
            (record.cause, record.other_causes) = (cause, Vec::new());
        }
    }
}

/// Work adds up. Blocks and inputs may be the same ones, so of those the most that one campaign has counts.
fn add(all: &mut CampaignStats, more: CampaignStats) {
    if all.last.is_some() || more.last.is_some() {
        let mut last = all.last_campaign();
        last.add(more.last_campaign());
        all.last = Some(last);
    }
    if more.seconds >= all.seconds {
        (all.seconds, all.history) = (more.seconds, more.history);
    }
    if !all.llvm.split(" and ").any(|version| version == more.llvm) && !more.llvm.is_empty() {
        all.llvm = if all.llvm.is_empty() { more.llvm } else { format!("{} and {}", all.llvm, more.llvm) };
    }
    let new: Vec<_> = more.pipelines.into_iter().filter(|name| !all.pipelines.contains(name)).collect();
    all.pipelines.extend(new);
    (all.blocks, all.corpus) = (all.blocks.max(more.blocks), all.corpus.max(more.corpus));
    all.reach.add(more.reach);
    all.execs += more.execs;
    all.judged += more.judged;
    all.inconclusive += more.inconclusive;
    all.alarms += more.alarms;
    all.seconds_in_passes += more.seconds_in_passes;
    all.seconds_running += more.seconds_running;
    more.strategies.into_iter().for_each(|(name, counts)| *all.strategies.entry(name).or_default() += counts);
}
