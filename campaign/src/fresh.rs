//! A lone pass's turns on fresh functions, of one to three edits from nothing. Most peephole bugs need no more.
//!
//! The pass opens with these turns alone, since a block is only new once. If a seed or a large mutant reached a
//! fold first, no entry would ever be a small example of it, and [sweeps](crate::sweep) would step beside the fold.

use std::ops::ControlFlow::{self, Break, Continue};

use irmut_coverage::Guidance;
use irmut_ir::Template;
use libafl::Error;

use crate::board::Lineage;
use crate::runner::Run;
use crate::tuning::fresh::{LONGEST_WALK, PATIENCE, PERCENT_OF_TURNS, VARIANTS};
use crate::worker::{Walk, Worker};

impl Worker<'_> {
    pub(crate) fn has_fresh_turns(&self, pipeline: usize) -> bool {
        self.campaign.guidance == Guidance::Blocks && self.pipelines[pipeline].size_policy.has_fresh_turns
    }

    pub(crate) fn is_due_a_fresh_turn(&self, pipeline: usize) -> bool {
        self.has_fresh_turns(pipeline) && (self.is_opening(pipeline) || self.rng.chance(PERCENT_OF_TURNS))
    }

    fn is_opening(&self, pipeline: usize) -> bool {
        self.board.shares.barren_walks(pipeline) < PATIENCE
    }

    pub(crate) fn fresh_turn(&mut self, pipeline: usize) -> Result<(), Error> {
        let lineage = Lineage { pipeline, parent: None, donor: None };
        let Some((mut nothing, _)) = self.open(lineage) else { return Ok(()) };
        let end = self.end_of_turn(pipeline);
        while self.runner.clock() < end {
            let (is_opening, finds) = (self.is_opening(pipeline), self.finds);
            // Counted first, so that an opening whose every walk kills the worker still ends.
            self.board.shares.count_barren_walk(pipeline);
            if self.fresh_walk(lineage, &mut nothing, is_opening)?.is_break() {
                break;
            }
            if is_opening && self.finds > finds {
                self.board.shares.forget_barren_walks(pipeline);
            }
        }
        Ok(())
    }

    /// After the opening, one that ends in a rare rewrite goes on with a short sweep. Many folds serve any
    /// operation, and so reach no new block with the one that they get wrong.
    fn fresh_walk(
        &mut self,
        lineage: Lineage,
        nothing: &mut Template,
        is_opening: bool,
    ) -> Result<ControlFlow<()>, Error> {
        self.mutator.set_emphasis(&self.emphases[lineage.pipeline]);
        self.mutator.set_comfortable_size(self.pipelines[lineage.pipeline].size_policy.instructions);
        let length = self.rng.between(1, LONGEST_WALK - u32::from(is_opening)) as usize;
        let walk = Walk { length, stride: 1, max_slowness: f32::INFINITY, may_trim: true };
        let Continue(last) = self.walk(lineage, nothing, walk)? else { return Ok(Break(())) };
        let Some(start) = last.filter(|_| !is_opening && self.runner.was_rare_rewrite) else {
            return Ok(Continue(()));
        };
        self.mutator.set_emphasis(&self.sweep_emphasis);
        let mut runs = 0..VARIANTS;
        let mut stays = |_: &Self, run: &Run| !run.is_unchanged;
        self.walk_on_fold((lineage, nothing, start), &[], &mut |_| runs.next().is_some(), &mut stays)
            .map(Continue)
    }
}
