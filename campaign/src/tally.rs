//! The campaign's figures: those on the board, added to those of earlier campaigns in the folder.

use std::path::Path;
use std::time::{Duration, Instant};

use irmut_findings::{CampaignStats, LastCampaign, Sample, Store};

use crate::board::{Board, Field};
use crate::folder::Folder;
use crate::message::Counted;
use crate::pipeline::Pipeline;
use crate::{CampaignError, Summary};

const SAVE_EVERY: Duration = Duration::from_secs(1);

/// At this many samples every other one goes, so that `stats.json` stays small.
const MAX_SAMPLES: usize = 512;

pub struct Tally {
    pub summary: Summary,
    earlier: CampaignStats,
    strategies: Vec<&'static str>,
    start: Instant,
    stopped_after: Option<Duration>,
    saved: Instant,
}

impl Tally {
    pub fn resume(
        root: &Path,
        earlier: CampaignStats,
        start: Instant,
        pipelines: &[Pipeline],
        strategies: Vec<&'static str>,
        corpus: usize,
        last: LastCampaign,
    ) -> Result<Self, CampaignError> {
        let mut stats = CampaignStats { reach: Default::default(), last: Some(last), ..earlier.clone() };
        stats.llvm = pipelines[0].harness.job().subject.version();
        stats.corpus = corpus as u64;
        stats.pipelines = pipelines.iter().map(|pipeline| pipeline.name.clone()).collect();
        let summary = Summary { stats, findings: Store::records(root)?, ..Summary::default() };
        Ok(Self { summary, earlier, strategies, start, stopped_after: None, saved: start })
    }

    /// The summary of a campaign that is stopped before it starts.
    pub fn earlier(self) -> Summary {
        Summary {
            stats: CampaignStats { last: self.summary.stats.last.clone(), ..self.earlier },
            ..self.summary
        }
    }

    /// For a campaign that does not reach the earlier blocks again.
    pub fn keep_blocks_by_pass(&mut self) {
        self.summary.stats.reach.blocks_by_pass.clone_from(&self.earlier.reach.blocks_by_pass);
    }

    pub fn last(&mut self) -> &mut LastCampaign {
        self.summary.stats.last.get_or_insert_default()
    }

    pub fn elapsed(&self) -> Duration {
        self.stopped_after.unwrap_or_else(|| self.start.elapsed())
    }

    pub fn stop_clock(&mut self) {
        self.stopped_after = Some(self.start.elapsed());
    }

    pub fn add(&mut self, counted: Counted) {
        let Summary { stats, inconclusive, not_carried, .. } = &mut self.summary;
        for (sums, more) in [
            (&mut stats.reach.blocks_by_pass, counted.blocks_by_pass),
            (inconclusive, counted.inconclusive),
            (not_carried, counted.not_carried),
        ] {
            more.into_iter().for_each(|(name, count)| *sums.entry(name).or_default() += count);
        }
    }

    /// Saves the figures when the first runs are in, and then every second.
    pub fn update(&mut self, folder: &Folder, board: &Board) -> Result<(), CampaignError> {
        let had_runs = self.last().runs > 0;
        self.read(folder, board);
        if self.saved.elapsed() < SAVE_EVERY && had_runs == (self.last().runs > 0) {
            return Ok(());
        }
        self.saved = Instant::now();
        let stats = &self.summary.stats;
        let gap = stats.history.last().map_or(f64::MAX, |last| stats.seconds - last.seconds);
        if gap > 2.0 * stats.seconds / MAX_SAMPLES as f64 {
            self.sample();
        }
        Ok(self.summary.stats.save(folder.root())?)
    }

    pub fn finish(&mut self, folder: &Folder, board: &Board) -> Result<(), CampaignError> {
        self.summary.findings = Store::records(folder.root())?;
        self.read(folder, board);
        self.sample();
        Ok(self.summary.stats.save(folder.root())?)
    }

    fn sample(&mut self) {
        let Summary { stats, findings, .. } = &mut self.summary;
        stats.history.pop_if(|last| last.seconds >= stats.seconds);
        if stats.history.len() >= MAX_SAMPLES {
            stats.history = stats.history.iter().step_by(2).cloned().collect();
        }
        let CampaignStats { seconds, execs, blocks, .. } = *stats;
        stats.history.push(Sample { seconds, execs, blocks, findings: findings.len() as u64 });
    }

    fn read(&mut self, folder: &Folder, board: &Board) {
        self.summary.unreplayed = board.total(Field::Unreplayed);
        let last = self.last();
        (last.runs, last.waiting) = (board.total(Field::Execs), folder.pending().len() as u64);
        last.verdicts = last.verdicts.map(|_| board.total(Field::Verdicts));
        let (elapsed, earlier, stats) = (self.elapsed(), &self.earlier, &mut self.summary.stats);
        let seconds = |field| Duration::from_nanos(board.total(field)).as_secs_f64();
        stats.seconds = earlier.seconds + elapsed.as_secs_f64();
        stats.execs = earlier.execs + board.total(Field::Execs);
        stats.judged = earlier.judged + board.total(Field::Judged);
        stats.inconclusive = earlier.inconclusive + board.total(Field::Inconclusive);
        stats.seconds_in_passes = earlier.seconds_in_passes + seconds(Field::NanosInPasses);
        stats.seconds_running = earlier.seconds_running + seconds(Field::NanosRunning);
        // The corpus still holds the earlier blocks while it is being run again.
        let is_replaying = board.seats().any(|seat| seat.get(Field::IsExploring) == 0);
        stats.blocks = board.ledger.reached().max(if is_replaying { earlier.blocks } else { 0 });
        stats.strategies.clone_from(&earlier.strategies);
        for (&name, counts) in board.seats().flat_map(|seat| self.strategies.iter().zip(seat.counts())) {
            *stats.strategies.entry(name.to_owned()).or_default() += counts;
        }
    }
}
