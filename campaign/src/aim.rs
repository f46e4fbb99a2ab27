//! The blocks of a patch. Their breakpoints are set again before every run, so each run says which
//! of them it reached.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use irmut_coverage::{Coverage, Shared};
use irmut_findings::{ChangedLine, PatchLine, RanLine};
use irmut_run::{Probe, Sandbox, Tracer};

use crate::corpus::{Entry, Provenance};
use crate::patch::{Fork, Patch};
use crate::pipeline::Pipeline;
use crate::tuning::aim::MAX_BLOCKS;

const WITHOUT_LINE_TABLES: &str = "the code that only the tests reach";

pub struct Aim {
    lines: Vec<PatchLine>,
    forks: Vec<Fork>,
    /// The blocks of the lines, ascending. A block's place here is how the campaign names it.
    blocks: Vec<u32>,
    /// For each of them, the lines that it shows to have run.
    lines_of: Vec<Vec<usize>>,
    /// Those blocks, and the ones that their branches lead to.
    watched: Vec<u32>,
    /// The runs that have reached each block, over all workers.
    block_runs: Shared<AtomicU64>,
    /// For each line, the runs that reached it and then those that were judged.
    line_runs: Shared<AtomicU64>,
    /// For each fork: a bit for whether it ran, and then one for each way that it may have gone.
    fork_ways: Shared<AtomicU64>,
    /// For each entry of the user's seeds, one more than the place of the rarest block that it has reached.
    seed_places: Shared<AtomicU64>,
}

impl Aim {
    /// `seeds` is the most entries that the user's seeds can make.
    pub fn new(patch: &Patch, seeds: usize) -> io::Result<Self> {
        let stand_in =
            || PatchLine { place: WITHOUT_LINE_TABLES.to_owned(), code: String::new(), blocks: Vec::new() };
        let code = patch.code.clone().unwrap_or_default();
        let lines = if patch.code.is_some() { code.lines } else { vec![stand_in()] };
        let pairs =
            lines.iter().enumerate().flat_map(|(line, it)| it.blocks.iter().map(move |&block| (block, line)));
        let pairs = Vec::from_iter(pairs);
        let mut aim = Self {
            block_runs: Shared::new(pairs.len().max(MAX_BLOCKS))?,
            line_runs: Shared::new(2 * lines.len())?,
            fork_ways: Shared::new(code.forks.len() + 1)?,
            seed_places: Shared::new(seeds + 1)?,
            lines,
            forks: code.forks,
            blocks: Vec::new(),
            lines_of: Vec::new(),
            watched: Vec::new(),
        };
        aim.watch(pairs);
        Ok(aim)
    }

    fn watch(&mut self, mut pairs: Vec<(u32, usize)>) {
        pairs.sort_unstable();
        for same_block in pairs.chunk_by(|one, other| one.0 == other.0) {
            self.blocks.push(same_block[0].0);
            self.lines_of.push(same_block.iter().map(|pair| pair.1).collect());
        }
        let ends = self.forks.iter().flat_map(|fork| &fork.ways).map(|way| way.0);
        self.watched = Vec::from_iter(BTreeSet::from_iter(ends.chain(self.blocks.iter().copied())));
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

    pub fn watched(&self) -> &[u32] {
        &self.watched
    }

    /// Counts a run that tripped these blocks, and returns the places of those that are the patch's.
    pub fn count(&self, tripped: &[u32], is_judged: bool) -> Vec<usize> {
        let places: Vec<_> =
            tripped.iter().filter_map(|block| self.blocks.binary_search(block).ok()).collect();
        places.iter().for_each(|&place| _ = self.block_runs[place].fetch_add(1, Relaxed));
        for line in places.iter().flat_map(|&place| &self.lines_of[place]).collect::<BTreeSet<_>>() {
            self.line_runs[2 * line].fetch_add(1, Relaxed);
            self.line_runs[2 * line + 1].fetch_add(is_judged.into(), Relaxed);
        }
        let tripped = BTreeSet::from_iter(tripped.iter().filter(|_| !places.is_empty()));
        for (fork, seen) in
            self.forks.iter().zip(&*self.fork_ways).filter(|(fork, _)| tripped.contains(&fork.block))
        {
            // A way's block may have run by another way in, so only a way that was never taken is certain.
            let ways = (1..).zip(&fork.ways).map(|(bit, way)| u64::from(tripped.contains(&way.0)) << bit);
            seen.fetch_or(ways.sum::<u64>() | 1, Relaxed);
        }
        places
    }

    /// Counts the lines of a finding as reached. A run that crashes says nothing of its blocks.
    pub fn count_finding(&self, ran: &[RanLine]) {
        for (line, _) in
            self.lines.iter().enumerate().filter(|(_, line)| ran.iter().any(|it| it.place == line.place))
        {
            self.line_runs[2 * line..][..2].iter().for_each(|runs| _ = runs.fetch_max(1, Relaxed));
        }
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

    /// Notes how far into the patch a run of one of the user's seeds got.
    pub fn note_seed(&self, entry: usize, places: &[usize]) {
        let place = self.rarest(places).map_or(0, |place| place as u64 + 1);
        self.seed_places.get(entry).inspect(|stored| stored.store(place, Relaxed));
    }

    /// The place of the rarest block that a seed's entry has reached.
    pub fn place_of_seed(&self, entry: usize) -> Option<usize> {
        (self.seed_places.get(entry)?.load(Relaxed) as usize).checked_sub(1)
    }

    /// The lines, with their counts so far.
    pub fn lines(&self) -> Vec<ChangedLine> {
        let counted = |(line, runs): (&PatchLine, &[AtomicU64])| ChangedLine {
            place: line.place.clone(),
            code: line.code.clone(),
            reached: runs[0].load(Relaxed),
            judged: runs[1].load(Relaxed),
            ways_not_taken: Vec::new(),
        };
        let mut lines = Vec::from_iter(self.lines.iter().zip(self.line_runs.chunks(2)).map(counted));
        let ran = self.forks.iter().zip(&*self.fork_ways).map(|(fork, seen)| (fork, seen.load(Relaxed)));
        let mut by_condition = BTreeMap::<_, Vec<_>>::new();
        for (fork, seen) in ran.filter(|(fork, seen)| *seen != 0 && !fork.ways.is_empty()) {
            let not_taken =
                (1..).zip(&fork.ways).find(|(bit, _)| seen >> bit & 1 == 0).map(|(_, way)| &way.1);
            by_condition.entry((fork.line, fork.ways[0].1.column)).or_default().push(not_taken);
        }
        // An optimiser may copy a branch, and each copy may go the other way.
        for ((line, _), copies) in by_condition {
            if let [Some(way), others @ ..] = &copies[..]
                && others.iter().all(|other| *other == Some(*way) && way.to_line.is_some())
            {
                lines[line].ways_not_taken.push((*way).clone());
            }
        }
        lines
    }
}
