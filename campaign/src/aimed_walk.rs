//! Searching around a patch. A bug in a new fold is mostly a few edits from a test on which the fold
//! fires, and most edits stop it from firing. So a walk keeps only the steps after which the rarest
//! changed block is still reached, and moves on to any rarer one that it comes upon.

use irmut_coverage::Guidance;
use irmut_ir::isolate::limit_processor_time;
use libafl::Error;

use crate::board::Lineage;
use crate::costly::Admitted;
use crate::runner::{Run, RunEnd};
use crate::tuning::aim::{
    CANDIDATES, GROWTH, LONGEST_WALK, PERCENT_DOUBLE_STEPS, PERCENT_FROM_TESTS, PERCENT_OF_TURNS,
    RUNS_PER_TURN,
};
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
        let size = module.instructions().count();
        let RunEnd::Ran(first) = self.runner.run(&mut self.pipelines[lineage.pipeline], &module, &[]) else {
            return Ok(());
        };
        drop(module);
        let (Some(mut goal), Ok(mut current)) = (self.rarest(&first), self.repeat(lineage, &mut parent, &[]))
        else {
            return Ok(());
        };
        self.mutator.set_comfortable_size((size + GROWTH).try_into().unwrap_or(u16::MAX));
        for _ in 0..RUNS_PER_TURN {
            limit_processor_time(self.time_limit(parent.source()));
            self.job.set_steps(&current.steps);
            let (seed, stride) = (self.rng.bits(), 1 + usize::from(self.rng.chance(PERCENT_DOUBLE_STEPS)));
            let Some(copy) = current.copy().ok().filter(|copy| copy.steps.len() < LONGEST_WALK) else {
                break;
            };
            let Ok(mutant) = self.extend(copy, lineage, &mut parent, seed, stride) else { break };
            self.job.set_steps(&mutant.steps);
            self.pipelines[lineage.pipeline].harness.set_oracle_seed(seed);
            let run = match self.runner.run(&mut self.pipelines[lineage.pipeline], &mutant.module, &[]) {
                RunEnd::Ran(run) => run,
                RunEnd::Alarm { symptom } => return self.raise_alarm(lineage, &mutant.module, symptom),
                RunEnd::Unusable => continue,
            };
            if !run.new.is_empty() {
                self.keep(lineage.pipeline, &run, &mutant.module.to_bitcode(), true)?;
            }
            let runs_of = |place| self.runner.aim.map_or(0, |aim| aim.runs_of(place));
            let rarer = self
                .rarest(&run)
                .filter(|&place| run.on_aim.contains(&goal) || runs_of(place) < runs_of(goal));
            let is_fit = !run.is_inconclusive && mutant.module.instructions().count() <= size + GROWTH;
            if let Some(rarer) = rarer.filter(|_| is_fit) {
                (goal, current) = (rarer, mutant);
            }
        }
        Ok(())
    }
}
