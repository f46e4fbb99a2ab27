//! Walks that stay on a fold. Most bugs are a flag, a width, a lane or a use away from an input on which
//! their fold fires, and most edits stop it from firing. So only the steps after which it still does are kept.

use irmut_coverage::Guidance;
use irmut_ir::{Instruction, Module, Opcode, Template};
use irmut_mutation::Mutant;
use libafl::Error;

use crate::board::{Lineage, MAX_STEPS};
use crate::costly::Admitted;
use crate::runner::{Run, RunEnd};
use crate::tuning::sweep::{
    GROWTH, LEAST_RUNS, LONGEST_IN_TURNS, PERCENT_DOUBLE_STEPS, PERCENT_KEEPING_A_FLAG, PERCENT_OF_TURNS,
    RUNS_PER_CALL, RUNS_PER_FLAG,
};
use crate::worker::Worker;

fn flag_count(module: &Module) -> u32 {
    module.instructions().map(|instruction| instruction.flags().bits().count_ones()).sum()
}

/// The more flags and attributes a fold's input can have, the more ways the fold has to be wrong.
fn runs_to_sweep(module: &Module) -> u32 {
    let runs = |instruction: Instruction<'_>| {
        RUNS_PER_FLAG * instruction.allowed_flags().bits().count_ones()
            + RUNS_PER_CALL * u32::from(instruction.opcode() == Opcode::Call)
    };
    LEAST_RUNS + module.instructions().map(runs).sum::<u32>()
}

impl Worker<'_> {
    /// The parent of this turn, if it is to be a sweep.
    pub(crate) fn find_to_sweep(&self, pipeline: usize) -> Option<Admitted> {
        let is_due = self.campaign.guidance == Guidance::Blocks && self.rng.chance(PERCENT_OF_TURNS);
        let find = is_due.then(|| self.schedule.next_to_sweep(pipeline, &self.rng))??;
        (!self.is_costly(find)).then(|| self.admit(find))?
    }

    /// A turn on one of the blocks that a find was the first to reach.
    pub(crate) fn sweep(&mut self, entry: usize) -> Result<(), Error> {
        self.note_pick(entry)?;
        let find = &self.schedule.entries()[entry];
        let (lineage, goal) = (
            Lineage { pipeline: find.pipeline, parent: Some(entry), donor: None },
            self.rng.choose(&find.goals),
        );
        let Some((mut parent, _)) = self.open(lineage) else { return self.note_setback(lineage) };
        let Ok(start) = self.repeat(lineage, &mut parent, &[]) else { return Ok(()) };
        self.mutator.set_emphasis(&self.sweep_emphasis);
        let end = self.runner.clock() + self.turn_time(lineage.pipeline) * LONGEST_IN_TURNS;
        let mut runs = 0..runs_to_sweep(&start.module);
        let mut goes_on = |worker: &mut Self| runs.next().is_some() && worker.runner.clock() < end;
        self.walk_on_fold((lineage, &mut parent, start), &[goal], &mut goes_on, &mut |_, run| run.missed == 0)
    }

    /// Walks on from a mutant of `parent` for as long as `goes_on` says, and keeps each step
    /// that `stays` on the fold. The runs report on the `sought` blocks.
    pub(crate) fn walk_on_fold(
        &mut self,
        (lineage, parent, mut current): (Lineage, &mut Template, Mutant),
        sought: &[u32],
        goes_on: &mut dyn FnMut(&mut Self) -> bool,
        stays: &mut dyn FnMut(&Self, &Run) -> bool,
    ) -> Result<(), Error> {
        let size = current.module.instructions().count();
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
            let is_as_plain = flag_count(&mutant.module) <= flag_count(&current.module)
                && !mutant.strategies[current.steps.len()..].contains(&"attributes");
            if is_fit && (is_as_plain || self.rng.chance(PERCENT_KEEPING_A_FLAG)) && stays(self, &run) {
                current = mutant;
            }
        }
        Ok(())
    }
}
