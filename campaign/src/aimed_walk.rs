//! Searching around a patch: a [walk](crate::sweep) that stays on the rarest changed block, and moves on
//! to any rarer one that it comes upon.

use irmut_coverage::Guidance;
use irmut_process::limit_processor_time;
use libafl::Error;

use crate::board::Lineage;
use crate::costly::Admitted;
use crate::runner::{Run, RunEnd};
use crate::tuning::aim::{CANDIDATES, PERCENT_FROM_TESTS, PERCENT_OF_TURNS, PERCENT_SWEEPS, RUNS_PER_TURN};
use crate::worker::Worker;

impl Worker<'_> {
    /// The parent of this turn, if it is to be an aimed one.
    pub(crate) fn aimed_parent(&self) -> Option<Admitted> {
        let aim = self
            .runner
            .aim
            .filter(|_| self.campaign.guidance != Guidance::Blind && self.rng.chance(PERCENT_OF_TURNS))?;
        let entry = if self.user_seeds > 0 && (self.on_aim.is_empty() || self.rng.chance(PERCENT_FROM_TESTS))
        {
            self.rng.below(self.user_seeds)
        } else {
            let drawn = (0..CANDIDATES.min(self.on_aim.len()))
                .map(|_| self.on_aim[self.rng.below(self.on_aim.len())]);
            drawn.min_by_key(|&(_, place)| aim.runs_of(place))?.0
        };
        self.admit(entry).filter(|admitted| !admitted.is_costly())
    }

    /// The place of the watched block that a run reached and the fewest others have.
    pub(crate) fn rarest(&self, run: &Run) -> Option<usize> {
        let aim = self.runner.aim?;
        // Of blocks that are as rare, a later one is further into the fold.
        run.on_aim.iter().rev().copied().min_by_key(|&place| aim.runs_of(place))
    }

    pub(crate) fn aimed_walk(&mut self, entry: usize) -> Result<(), Error> {
        let lineage =
            Lineage { pipeline: self.schedule.entries()[entry].pipeline, parent: Some(entry), donor: None };
        let Some((mut parent, module)) = self.open(lineage) else { return Ok(()) };
        let RunEnd::Ran(first) = self.runner.run(&mut self.pipelines[lineage.pipeline], &module, &[]) else {
            return Ok(());
        };
        drop(module);
        let Some(mut goal) = self.rarest(&first) else { return Ok(()) };
        if self.rng.chance(PERCENT_SWEEPS) {
            self.mutator.set_emphasis(&self.sweep_emphasis);
        }
        let (time_limit, mut runs) = (self.time_limit(parent.source()), 0..RUNS_PER_TURN);
        let mut goes_on = |_: &mut Self| runs.next().inspect(|_| limit_processor_time(time_limit)).is_some();
        let mut stays = |worker: &Self, run: &Run| {
            let runs_of = |place| worker.runner.aim.map_or(0, |aim| aim.runs_of(place));
            let rarer =
                worker.rarest(run).filter(|&it| run.on_aim.contains(&goal) || runs_of(it) < runs_of(goal));
            rarer.inspect(|&rarer| goal = rarer).is_some()
        };
        let Ok(start) = self.repeat(lineage, &mut parent, &[]) else { return Ok(()) };
        self.walk_on_fold((lineage, &mut parent, start), &[], &mut goes_on, &mut stays)
    }
}
