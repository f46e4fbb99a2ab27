//! Walks that stay on a fold. Most bugs are a flag, a width, a lane or a use away from an input on which
//! their fold fires, and most edits stop it from firing. So only the steps after which it still does are kept.

use irmut_coverage::Guidance;
use irmut_ir::{Module, Template};
use libafl::Error;

use crate::board::{Lineage, MAX_STEPS};
use crate::costly::Admitted;
use crate::runner::{Run, RunEnd};
use crate::tuning::sweep::{GROWTH, PERCENT_DOUBLE_STEPS, PERCENT_KEEPING_A_FLAG, PERCENT_OF_TURNS};
use crate::worker::Worker;

fn flag_count(module: &Module) -> u32 {
    module.instructions().map(|instruction| instruction.flags().bits().count_ones()).sum()
}

impl Worker<'_> {
    pub(crate) fn is_due_a_sweep(&self, parent: Admitted) -> bool {
        !self.schedule.entries()[parent.entry].goals.is_empty()
            && !parent.is_costly()
            && self.campaign.guidance == Guidance::Blocks
            && self.rng.chance(PERCENT_OF_TURNS)
    }

    /// A turn on one of the blocks that a find was the first to reach.
    pub(crate) fn sweep(&mut self, entry: usize) -> Result<(), Error> {
        let find = &self.schedule.entries()[entry];
        let (lineage, goal) = (
            Lineage { pipeline: find.pipeline, parent: Some(entry), donor: None },
            self.rng.choose(&find.goals),
        );
        let Some((mut parent, module)) = self.open(lineage) else { return self.note_setback(lineage) };
        let size = module.instructions().count();
        drop(module);
        self.mutator.set_emphasis(&self.sweep_emphasis);
        let end = self.end_of_turn(lineage.pipeline);
        let mut stays = |_: &Self, run: &Run| run.missed == 0;
        self.walk_on_fold(
            (lineage, &mut parent, size),
            &[goal],
            &mut |worker| worker.runner.clock() < end,
            &mut stays,
        )
    }

    /// Walks from a parent of `size` instructions for as long as `goes_on` says, and keeps each step
    /// that `stays` on the fold. The runs report on the `sought` blocks.
    pub(crate) fn walk_on_fold(
        &mut self,
        (lineage, parent, size): (Lineage, &mut Template, usize),
        sought: &[u32],
        goes_on: &mut dyn FnMut(&mut Self) -> bool,
        stays: &mut dyn FnMut(&Self, &Run) -> bool,
    ) -> Result<(), Error> {
        let Ok(mut current) = self.repeat(lineage, parent, &[]) else { return Ok(()) };
        self.mutator.set_comfortable_size((size + GROWTH).try_into().unwrap_or(u16::MAX));
        // A worker's trail holds no longer a walk.
        while current.steps.len() + 2 < MAX_STEPS && goes_on(self) {
            self.job.set_steps(&current.steps);
            let (seed, stride) = (self.rng.bits(), 1 + usize::from(self.rng.chance(PERCENT_DOUBLE_STEPS)));
            let Ok(copy) = current.copy() else { break };
            let Ok(mutant) = self.extend(copy, lineage, parent, seed, stride) else { break };
            self.job.set_steps(&mutant.steps);
            self.pipelines[lineage.pipeline].harness.set_oracle_seed(seed);
            let run = match self.runner.run(&mut self.pipelines[lineage.pipeline], &mutant.module, sought) {
                RunEnd::Ran(run) => run,
                RunEnd::Alarm { symptom } => return self.raise_alarm(lineage, &mutant.module, symptom),
                RunEnd::Unusable => continue,
            };
            if !run.new.is_empty() {
                self.keep(lineage.pipeline, &run, &mutant.module.to_bitcode(), true)?;
            }
            let is_fit = !run.is_inconclusive && mutant.module.instructions().count() <= size + GROWTH;
            let is_as_plain = flag_count(&mutant.module) <= flag_count(&current.module);
            if is_fit && (is_as_plain || self.rng.chance(PERCENT_KEEPING_A_FLAG)) && stays(self, &run) {
                current = mutant;
            }
        }
        Ok(())
    }
}
