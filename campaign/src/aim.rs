//! The blocks of a patch. Their breakpoints are set again before every run, so each run says which
//! of them it reached.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use irmut_coverage::{Coverage, Shared};
use irmut_findings::ChangedLine;
use irmut_run::{Probe, Sandbox, Subject, Tracer};

use crate::corpus::{Entry, Provenance};
use crate::pipeline::Pipeline;
use crate::tuning::aim::MAX_BLOCKS;
use crate::{CampaignError, Diff};

const WITHOUT_LINE_TABLES: &str = "the code that only the given tests reach";

pub struct Aim {
    lines: Vec<ChangedLine>,
    /// The watched blocks, ascending. A block's place here is how the campaign names it.
    blocks: Vec<u32>,
    /// For each block, the lines that have code in it.
    lines_of: Vec<Vec<usize>>,
    /// The runs that have reached each block, over all workers.
    block_runs: Shared<AtomicU64>,
    /// For each line, the runs that reached it and then those that were judged.
    line_runs: Shared<AtomicU64>,
}

fn changed_line(place: String, code: &str) -> ChangedLine {
    ChangedLine { place, code: code.trim().to_owned(), reached: 0, judged: 0 }
}

impl Aim {
    /// `tell` hears what stands in for the patch where its lines cannot be found.
    pub fn new(
        diff: &Diff,
        subject: &Subject,
        has_tests: bool,
        mut tell: impl FnMut(String),
    ) -> Result<Self, CampaignError> {
        let (sources, refuse): (Vec<_>, _) =
            (diff.sources().collect(), |cause| Err(CampaignError::Diff(cause)));
        let wanted: Vec<_> =
            sources.iter().map(|(file, lines)| (*file, lines.keys().copied().collect())).collect();
        let found =
            subject.blocks_of_lines(&wanted).map_err(|error| CampaignError::Diff(error.to_string()))?;
        let Some(found) = found.filter(|_| !sources.is_empty()) else {
            let why = match sources.is_empty() {
                true => "it changes no C or C++ file".to_owned(),
                false => format!("{subject} has no line tables (build it with -g1, uncompressed)"),
            };
            if !has_tests {
                return refuse(format!("{why}, and no test was given or found in it to aim by"));
            }
            tell(format!("--diff: {why}; aiming at {WITHOUT_LINE_TABLES}"));
            return Self::of(vec![changed_line(WITHOUT_LINE_TABLES.to_owned(), "")], Vec::new());
        };
        if found.is_empty() {
            let files: Vec<_> = sources.iter().map(|(file, _)| file.display().to_string()).collect();
            return refuse(format!(
                "no changed line of {} has code in {subject}; was it built with the patch?",
                files.join(", ")
            ));
        }
        let line = |&(file, number): &(usize, u64)| {
            changed_line(format!("{}:{number}", sources[file].0.display()), &sources[file].1[&number])
        };
        let pairs = found
            .values()
            .enumerate()
            .flat_map(|(line, blocks)| blocks.iter().map(move |&block| (block, line)));
        Self::of(found.keys().map(line).collect(), pairs.collect())
    }

    fn of(lines: Vec<ChangedLine>, pairs: Vec<(u32, usize)>) -> Result<Self, CampaignError> {
        let (block_runs, line_runs) =
            (Shared::new(pairs.len().max(MAX_BLOCKS))?, Shared::new(2 * lines.len())?);
        let mut aim = Self { lines, blocks: Vec::new(), lines_of: Vec::new(), block_runs, line_runs };
        aim.watch(pairs);
        Ok(aim)
    }

    fn watch(&mut self, mut pairs: Vec<(u32, usize)>) {
        pairs.sort_unstable();
        for same_block in pairs.chunk_by(|one, other| one.0 == other.0) {
            self.blocks.push(same_block[0].0);
            self.lines_of.push(same_block.iter().map(|pair| pair.1).collect());
        }
    }

    /// Where no line was found, watches the blocks that the user's seeds reach and the built-in ones do not.
    pub fn fill_in(
        &mut self,
        sandbox: Sandbox,
        pipelines: &mut [Pipeline],
        entries: &[Entry],
        coverage: &mut Coverage,
    ) {
        if !self.blocks.is_empty() {
            return;
        }
        // A block trips once, so what the later seeds trip is theirs alone.
        let tripped = sandbox.collect(&pipelines[0].harness.job().clone(), &[], |inside| {
            let seeds =
                |provenance| entries.iter().filter(move |it| it.provenance == provenance && !it.is_large());
            for entry in seeds(Provenance::BuiltInSeed).chain(seeds(Provenance::UserSeed)) {
                let harness = &mut pipelines[entry.pipeline].harness;
                let Some(module) = harness.load(&entry.input.bitcode).ok().filter(|it| harness.takes(it))
                else {
                    continue;
                };
                inside.judging();
                let _ = harness.stage().run(module, &mut Tracer { coverage, sought: &[] });
                if entry.provenance == Provenance::UserSeed {
                    inside.send(coverage.tripped().to_vec());
                }
            }
        });
        let blocks: BTreeSet<u32> = tripped.into_iter().flatten().flatten().collect();
        let step = blocks.len().div_ceil(MAX_BLOCKS).max(1);
        self.watch(blocks.into_iter().step_by(step).map(|block| (block, 0)).collect());
    }

    pub fn blocks(&self) -> &[u32] {
        &self.blocks
    }

    /// Counts a run that tripped these blocks, and returns the places of those that are watched.
    pub fn count(&self, tripped: &[u32], is_judged: bool) -> Vec<usize> {
        let places: Vec<_> =
            tripped.iter().filter_map(|block| self.blocks.binary_search(block).ok()).collect();
        places.iter().for_each(|&place| _ = self.block_runs[place].fetch_add(1, Relaxed));
        for line in places.iter().flat_map(|&place| &self.lines_of[place]).collect::<BTreeSet<_>>() {
            self.line_runs[2 * line].fetch_add(1, Relaxed);
            self.line_runs[2 * line + 1].fetch_add(is_judged.into(), Relaxed);
        }
        places
    }

    /// Whether a run tripped one of `new` between its first watched block and its last, and so in the patch's own work.
    pub fn holds_any(&self, new: &[u32], tripped: &[u32]) -> bool {
        let is_watched = |block: &u32| self.blocks.binary_search(block).is_ok();
        let span = tripped.iter().position(is_watched).zip(tripped.iter().rposition(is_watched));
        span.is_some_and(|(first, last)| tripped[first..=last].iter().any(|block| new.contains(block)))
    }

    /// How many runs have reached the block at a place.
    pub fn runs_of(&self, place: usize) -> u64 {
        self.block_runs[place].load(Relaxed)
    }

    /// The one of these places that the fewest runs have reached.
    pub fn rarest(&self, places: &[usize]) -> Option<usize> {
        // Among blocks that are as rare, a later one is further into the fold.
        places.iter().rev().copied().min_by_key(|&place| self.runs_of(place))
    }

    /// The lines, with their counts so far.
    pub fn lines(&self) -> Vec<ChangedLine> {
        let mut lines = self.lines.clone();
        for (line, runs) in lines.iter_mut().zip(self.line_runs.chunks(2)) {
            (line.reached, line.judged) = (runs[0].load(Relaxed), runs[1].load(Relaxed));
        }
        lines
    }
}
