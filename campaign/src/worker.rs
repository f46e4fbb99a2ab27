//! One worker's life: pick a parent, walk away from it a step or a few at a time, run each mutant
//! on the way, and report what is new or wrong.

use std::fs::File;
use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;
use std::time::Duration;

use irmut_coverage::{Coverage, Guidance};
use irmut_ir::{Module, Template};
use irmut_mutation::{Emphasis, Mutant, MutateError, Mutator, Rng, Step};
use irmut_process::limit_processor_time;
use libafl::Error;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::aim::Aim;
use crate::board::{Board, Field, JobBoard, Lineage, ParentStats, Phase};
use crate::costly::Admitted;
use crate::exchange::Link;
use crate::lessons::{FAMILIAR_WRONG_CODE, Learnt, Lessons};
use crate::message::{Input, Message};
use crate::nursery::WorkerSetup;
use crate::plan::{CorpusEntry, Origin, PipelineState};
use crate::runner::{Run, RunEnd, Runner};
use crate::schedule::Schedule;
use crate::shares::Turn;
use crate::trim::Budget;
use crate::tuning::{SMALL_PARENT_BYTES, WORKER_LIFETIME, sweep, turn, user_seeds, walk};
use crate::{Campaign, process};

/// The shape of one walk, measured in steps.
#[derive(Clone, Copy)]
pub struct Walk {
    pub length: usize,
    /// The steps from one run to the next.
    pub stride: usize,
    /// It ends early at a run that takes this many times the usual.
    pub max_slowness: f32,
    pub may_trim: bool,
}

pub struct Worker<'a> {
    pub(crate) campaign: &'a Campaign,
    pub(crate) board: &'a Board,
    number: usize,
    pub(crate) job: JobBoard<'a>,
    pub(crate) link: Link<'a>,
    pub(crate) pipelines: Vec<PipelineState>,
    pub(crate) schedule: Schedule<'a>,
    pub(crate) user_seeds: usize,
    /// The finds that reach the patch, each with the place of its rarest block.
    pub(crate) on_aim: Vec<(usize, usize)>,
    /// How many entries the campaign started with.
    first_entries: usize,
    pub(crate) mutator: Mutator,
    pub(crate) runner: Runner<'a>,
    pub(crate) rng: Rng,
    pub(crate) trim_budget: Budget,
    lessons: Lessons,
    /// For each pipeline's shape, and for a sweep.
    pub(crate) emphases: Vec<Emphasis>,
    pub(crate) sweep_emphasis: Emphasis,
    /// The inputs that this turn has kept.
    pub(crate) finds: u32,
}

impl<'a> Worker<'a> {
    pub fn new(
        setup: WorkerSetup<'a>,
        number: usize,
        coverage: Coverage,
        aim: Option<&'a Aim>,
        link: Link<'a>,
    ) -> Result<Self, Error> {
        let WorkerSetup { campaign, board, pipelines, entries, mut mutator, seed } = setup;
        let job = board.job(number);
        job.add(Field::Generation, 1);
        let life = [number as u64, job.get(Field::Generation)].map(u64::to_le_bytes);
        let (rng, runner) = (
            Rng::new(xxh3_64_with_seed(life.as_flattened(), seed)),
            Runner::new(coverage, board, aim, job, campaign.guidance == Guidance::Blind),
        );
        mutator.resume(&job.counts());
        let user_seeds = entries.iter().take_while(|entry| entry.origin == Origin::UserSeed).count();
        let first_entries = entries.len();
        let mut schedule =
            Schedule::new(board, pipelines.iter().map(|state| state.size_policy).collect(), rng.bits());
        entries.into_iter().try_for_each(|entry| schedule.add(entry))?;
        Ok(Self {
            campaign,
            board,
            number,
            job,
            link,
            emphases: pipelines.iter().map(|state| mutator.emphasis(state.shape.emphasis())).collect(),
            sweep_emphasis: mutator.emphasis(sweep::EMPHASIS).ignoring_luck(),
            finds: 0,
            pipelines,
            schedule,
            user_seeds,
            on_aim: Vec::new(),
            first_entries,
            mutator,
            runner,
            rng,
            trim_budget: Budget::default(),
            lessons: Lessons::new(&campaign.folder),
        })
    }

    /// Returns at the end of its lifetime. `output` has what its predecessor printed.
    pub fn run(mut self, output: &File) -> Result<(), Error> {
        self.receive()?;
        process::confine(self.campaign.memory_bytes, self.job.word(Field::FaultSite));
        limit_processor_time(self.campaign.timeout);
        self.post_mortem(output)?;
        if self.job.get(Field::Generation) == 1 {
            self.add_credit(self.time_limit(&[]));
        }
        let mut now = self.runner.clock();
        while now < WORKER_LIFETIME {
            self.receive()?;
            let mut turn = None;
            let admitted = match self.next_unrun(true).or_else(|| self.next_unrun(false)) {
                Some(admitted) => self.first_run(admitted.entry).map(|()| Some(admitted))?,
                None => self.take_a_turn(&mut turn)?,
            };
            let (began, finds) =
                (std::mem::replace(&mut now, self.runner.clock()), std::mem::take(&mut self.finds));
            turn.into_iter().for_each(|turn| self.board.shares.end(turn, now - began, finds));
            self.settle(admitted, now - began);
            self.job.enter(Phase::Idle);
            self.job.set(Field::IdleDeaths, 0);
            for (pass, blocks) in std::mem::take(&mut self.runner.blocks_by_pass) {
                self.link.send(&Message::Reached { pass: &pass, blocks })?;
            }
            for ((reason, cause), runs) in std::mem::take(&mut self.runner.inconclusive) {
                self.link.send(&Message::Inconclusive { reason: &reason, cause: cause.as_deref(), runs })?;
            }
            self.job.set_counts(self.mutator.counts());
        }
        Ok(())
    }

    fn receive(&mut self) -> Result<(), Error> {
        let has_back_end = self.pipelines.iter().any(|state| state.harness.settings().codegen.is_some());
        if has_back_end && self.lessons.refresh() {
            for state in &mut self.pipelines {
                state.learnt =
                    Learnt::new(&self.lessons.all, state.harness.settings(), state.harness.target().triple());
            }
        }
        self.link.receive(
            |Input { label, promise, bitcode, on_aim, goals, origin: descent }, is_from_peer| {
                self.on_aim.extend(on_aim.map(|place| (self.schedule.entries().len(), place)));
                let descent = postcard::from_bytes(descent).ok().map(Arc::new);
                let origin = if is_from_peer { Origin::Imported } else { Origin::Found };
                let goals = Vec::from_iter(goals.as_chunks().0.iter().copied().map(u32::from_le_bytes));
                CorpusEntry::labelled(&self.pipelines, Some(label), origin, promise, bitcode.into())
                    .try_for_each(|entry| {
                        self.schedule.add(CorpusEntry {
                            descent: descent.clone(),
                            goals: goals.clone(),
                            ..entry
                        })
                    })
            },
        )
    }

    /// Blocks are only known to be old once they have run here, so the jobs share out one run of
    /// every entry that none of them found.
    fn next_unrun(&self, is_large: bool) -> Option<Admitted> {
        let (entries, jobs) = (self.schedule.entries(), self.campaign.jobs.get());
        let cursor = if is_large { Field::LargeReplayed } else { Field::Replayed };
        // The seeds would put off a tour's search for long, and would take an opening's blocks. Their first
        // mutants then stand in for them.
        let is_spared = |entry: &CorpusEntry| {
            entry.origin == Origin::BuiltInSeed
                && (self.pipelines[entry.pipeline].is_toured() || self.has_fresh_turns(entry.pipeline))
        };
        let is_due = |entry: &CorpusEntry| {
            entry.origin != Origin::Found && entry.is_large() == is_large && !is_spared(entry)
        };
        let next = (self.job.get(cursor) as usize..entries.len())
            .find(|&entry| entry % jobs == self.number && is_due(&entries[entry]));
        let admitted = next.and_then(|entry| self.admit(entry));
        let done = next.map_or(entries.len(), |entry| entry + usize::from(admitted.is_some()));
        self.job.set(cursor, done as u64);
        if !is_large && self.job.get(Field::IsExploring) == 0 {
            self.job.set(Field::Unreplayed, (self.first_entries.saturating_sub(done) / jobs) as u64);
        }
        admitted
    }

    fn first_run(&mut self, number: usize) -> Result<(), Error> {
        let CorpusEntry { pipeline, origin, bitcode, .. } = self.schedule.entries()[number].clone();
        let lineage = Lineage { pipeline, parent: Some(number), donor: None };
        let Some((_, module)) = self.open(lineage) else {
            return self.note_setback(lineage);
        };
        match self.runner.run(&mut self.pipelines[pipeline], &module, &[]) {
            RunEnd::Ran(run) => {
                if !run.new.is_empty() {
                    self.keep(pipeline, &run, &bitcode, origin == Origin::Foreign)?;
                }
                if run.is_inconclusive { self.note_setback(lineage) } else { Ok(()) }
            }
            RunEnd::Alarm { symptom } => self.raise_alarm(lineage, &module, symptom),
            RunEnd::Unusable => self.note_setback(lineage),
        }
    }

    /// Returns whose turn it was, unless it started from the empty module. One that counts towards a
    /// pipeline's share is left in `turn`.
    fn take_a_turn(&mut self, turn: &mut Option<Turn>) -> Result<Option<Admitted>, Error> {
        self.job.set(Field::IsExploring, 1);
        if let Some(parent) = self.aimed_parent() {
            return self.aimed_walk(parent.entry).map(|()| Some(parent));
        }
        let near = self.user_seed_to_explore().and_then(|seed| self.admit(seed));
        let picked = match near {
            Some(near) => near.entry,
            None => {
                let begun = self.board.shares.begin(|pipeline| self.schedule.count(pipeline) > 0);
                let begun = turn.insert(begun.ok_or_else(|| Error::empty("no pipeline has a seed"))?);
                if self.is_due_a_fresh_turn(begun.pipeline) {
                    return self.fresh_turn(begun.pipeline).map(|()| None);
                }
                if let Some(find) = self.find_to_sweep(begun.pipeline) {
                    return self.sweep(find.entry).map(|()| Some(find));
                }
                self.schedule.next(begun.pipeline)?
            }
        };
        let pipeline = self.schedule.entries()[picked].pipeline;
        let percent_from_nothing = self.pipelines[pipeline].size_policy.percent_from_nothing;
        let parent = (near.is_some() || !self.rng.chance(percent_from_nothing)).then_some(picked);
        parent.map_or(Ok(()), |parent| self.note_pick(parent))?;
        let admitted = near.or_else(|| self.admit(parent?));
        self.explore(pipeline, admitted, near.is_some()).map(|()| admitted)
    }

    fn explore(&mut self, pipeline: usize, admitted: Option<Admitted>, is_near: bool) -> Result<(), Error> {
        let (parent, is_costly) =
            (admitted.map(|parent| parent.entry), admitted.is_some_and(Admitted::is_costly));
        let mut lineage = Lineage { pipeline, parent, donor: None };
        let Some((mut template, module)) = self.open(lineage) else { return self.note_setback(lineage) };
        let size = module.instructions().take(turn::ROOM.into()).count();
        // The template is read again while a copy of it lives.
        drop(module);
        let PipelineState { size_policy, run_time, .. } = self.pipelines[pipeline];
        let is_blind = self.campaign.guidance == Guidance::Blind;
        let is_roomy = self.rng.chance(turn::PERCENT_ROOMY);
        let room = if is_roomy { turn::ROOM } else { size as u16 };
        self.mutator.set_comfortable_size(size_policy.instructions.max(room));
        let end = self.end_of_turn(pipeline);
        let longest_stride =
            (run_time.div_duration_f32(walk::RUN_TIME_PER_STEP) as u32).clamp(1, walk::MAX_STRIDE);
        loop {
            let crosses_over = !is_near && self.rng.chance(size_policy.percent_crossovers);
            lineage.donor = crosses_over.then(|| self.donor(pipeline)).flatten();
            let stride = self.rng.between(longest_stride.div_ceil(2), longest_stride);
            let length = match is_near {
                _ if is_costly => stride,
                true => self.rng.between(2, 3),
                false if is_blind => self.rng.between(1, walk::LONGEST_WITHOUT_CORPUS),
                false if parent.is_none() => self.rng.between(1, size_policy.longest_walk_from_nothing),
                false => stride * self.rng.between(size_policy.runs_per_walk.0, size_policy.runs_per_walk.1),
            };
            let max_slowness = if is_roomy { f32::INFINITY } else { size_policy.max_slowness };
            let walk =
                Walk { length: length as usize, stride: stride as usize, max_slowness, may_trim: !is_costly };
            if self.walk(lineage, &mut template, walk)?.is_break() || is_costly || self.runner.clock() >= end
            {
                return Ok(());
            }
        }
    }

    /// By the [runner's clock](Runner::clock), for a turn that starts now.
    pub(crate) fn end_of_turn(&mut self, pipeline: usize) -> Duration {
        self.runner.clock() + self.turn_time(pipeline)
    }

    pub(crate) fn turn_time(&self, pipeline: usize) -> Duration {
        turn::TIME.max(self.pipelines[pipeline].run_time * turn::LEAST_RUNS)
            + turn::TIME_PER_ENTRY * self.schedule.count(pipeline) as u32
    }

    /// Breaks at a setback, which ends the parent's turn. Otherwise it gives the last mutant, unless that is a dead end.
    pub(crate) fn walk(
        &mut self,
        lineage: Lineage,
        parent: &mut Template,
        walk: Walk,
    ) -> Result<ControlFlow<(), Option<Mutant>>, Error> {
        self.job.set_lineage(lineage);
        let is_guided = self.campaign.guidance != Guidance::Blind;
        let mut so_far = self.repeat(lineage, parent, &[]);
        let mut taken = 0;
        while taken < walk.length {
            let stride = walk.stride.min(walk.length - taken);
            let seed = self.rng.bits();
            let mutant = match so_far.and_then(|mutant| self.extend(mutant, lineage, parent, seed, stride)) {
                Ok(mutant) => mutant,
                Err(MutateError::NothingApplies) if taken > 0 || lineage.donor.is_some() => {
                    return Ok(Continue(None));
                }
                Err(_) => return self.note_setback(lineage).map(Break),
            };
            self.job.set_steps(&mutant.steps);
            // The worker may not live to the end of its turn.
            self.job.set_counts(self.mutator.counts());
            self.pipelines[lineage.pipeline].harness.set_oracle_seed(seed);
            let run = match self.runner.run(&mut self.pipelines[lineage.pipeline], &mutant.module, &[]) {
                RunEnd::Ran(run) => run,
                RunEnd::Alarm { symptom } => {
                    return self.raise_alarm(lineage, &mutant.module, symptom).map(Break);
                }
                RunEnd::Unusable => return self.note_setback(lineage).map(Break),
            };
            // What is slow or cannot be judged seldom recovers, but one step says little about a parent.
            let is_dead_end = (run.is_inconclusive || run.slowness > walk.max_slowness) && taken > 0;
            self.trim_budget.earn();
            if is_guided {
                self.mutator.feedback(&mutant.steps[taken..], !run.new.is_empty());
            }
            if is_guided && !run.new.is_empty() && walk.may_trim && self.trim_budget.has_some() {
                self.keep_trimmed(lineage, parent, &mutant, run)?;
            } else if !run.new.is_empty() {
                self.keep(lineage.pipeline, &run, &mutant.module.to_bitcode(), is_guided)?;
            }
            if is_dead_end {
                return Ok(Continue(None));
            }
            (taken, so_far) = (mutant.steps.len(), Ok(mutant));
        }
        Ok(Continue(so_far.ok()))
    }

    fn user_seed_to_explore(&self) -> Option<usize> {
        let age =
            Duration::from_nanos(self.job.get(Field::NanosRunning)).div_duration_f64(user_seeds::HALF_LIFE);
        let percent = user_seeds::PERCENT_AT_LAST
            + (user_seeds::PERCENT_AT_FIRST - user_seeds::PERCENT_AT_LAST) * 0.5f64.powf(age);
        let seed = (self.user_seeds > 0 && self.rng.chance(percent as u32))
            .then(|| self.rng.below(self.user_seeds))?;
        // A seed that shows a bug itself passes it on to nearly every mutant.
        let ParentStats { picks, setbacks } = self.board.parent_stats(seed);
        (self.rng.below(picks as usize + 2) >= setbacks as usize).then_some(seed)
    }

    /// An entry that is known to suit the pipeline.
    fn donor(&self, pipeline: usize) -> Option<usize> {
        let entries = self.schedule.entries();
        let fits = |&number: &usize| entries[number].origin.has_run() && !entries[number].is_large();
        let count = self.schedule.count(pipeline).max(1);
        (0..4).filter_map(|_| self.schedule.parent(pipeline, self.rng.below(count))).find(fits)
    }

    pub(crate) fn template(&self, lineage: Lineage) -> Template {
        let source = self.bitcode(lineage.parent).unwrap_or_default();
        Template::new(source, Some(self.pipelines[lineage.pipeline].harness.target().clone()))
            .without_local_names()
    }

    pub(crate) fn bitcode(&self, entry: Option<usize>) -> Option<Arc<[u8]>> {
        entry.map(|entry| self.schedule.entries()[entry].bitcode.clone())
    }

    /// Starts on a parent, and gives a copy of it too. `None` if its pipeline does not promise to
    /// cope with it, or it has something excluded.
    pub(crate) fn open(&mut self, lineage: Lineage) -> Option<(Template, Module)> {
        self.job.set_lineage(lineage);
        self.job.enter(Phase::Mutating);
        let mut template = self.template(lineage);
        let mut patience = self.time_limit(template.source());
        if template.source().len() <= SMALL_PARENT_BYTES {
            patience = patience.min(self.pipelines[lineage.pipeline].size_policy.patience_with_small);
        }
        limit_processor_time(patience);
        let has_run = lineage.parent.is_none_or(|parent| self.schedule.entries()[parent].origin.has_run());
        let module = template.copy().ok()?;
        let state = &self.pipelines[lineage.pipeline];
        self.mutator.set_emphasis(&self.emphases[lineage.pipeline]);
        self.mutator.set_refused(state.learnt.refused.clone());
        let is_fit = (has_run || state.harness.takes(&module)) && self.mutator.excluded_in(&module).is_none();
        is_fit.then_some((template, module))
    }

    pub(crate) fn repeat(
        &mut self,
        lineage: Lineage,
        parent: &mut Template,
        steps: &[Step],
    ) -> Result<Mutant, MutateError> {
        let state = &self.pipelines[lineage.pipeline];
        self.mutator.set_scalable_vectors(state.takes_scalable_vectors);
        self.mutator.set_any_processor(!state.harness.settings().names_a_processor());
        self.mutator.set_for_back_end(state.harness.settings().codegen.is_some());
        self.mutator.repeat(parent, self.bitcode(lineage.donor).as_deref(), steps)
    }

    pub(crate) fn extend(
        &mut self,
        mutant: Mutant,
        lineage: Lineage,
        parent: &mut Template,
        seed: u64,
        stride: usize,
    ) -> Result<Mutant, MutateError> {
        self.job.set(Field::Seed, seed);
        self.job.set(Field::Stride, stride as u64);
        let donor = self.bitcode(lineage.donor);
        self.mutator.extend(mutant, parent, donor.as_deref(), seed, stride)
    }

    /// The way from one of the user's tests to the mutant that ran last.
    fn descent(&self) -> Option<irmut_findings::Origin> {
        let mut descent = irmut_findings::Origin::clone(
            self.schedule.entries()[self.job.lineage().parent?].descent.as_ref()?,
        );
        descent
            .edits
            .extend(self.job.steps().into_iter().map(|step| self.mutator.strategy_of(step).to_owned()));
        Some(descent)
    }

    pub(crate) fn keep(
        &mut self,
        pipeline: usize,
        run: &Run,
        bitcode: &[u8],
        is_new_parent: bool,
    ) -> Result<(), Error> {
        let state = &self.pipelines[pipeline];
        let origin =
            self.descent().and_then(|descent| postcard::to_allocvec(&descent).ok()).unwrap_or_default();
        let (label, promise) = (state.label, run.promise(self.board, state.size_policy));
        let on_aim = self.rarest(run).filter(|_| run.is_first_on_aim);
        // The last are nearest to where a fold fires.
        let goals = run.new.iter().rev().step_by(run.new.len().div_ceil(sweep::GOALS).max(1));
        let goals =
            &Vec::from_iter(goals.filter(|_| !run.is_unchanged).flat_map(|block| block.to_le_bytes()));
        self.finds += 1;
        let input = Input { label, promise, bitcode, on_aim, goals, origin: &origin };
        self.link.send(&if is_new_parent { Message::Kept(input) } else { Message::Archived(input) })
    }

    pub(crate) fn raise_alarm(
        &mut self,
        lineage: Lineage,
        module: &Module,
        symptom: u64,
    ) -> Result<(), Error> {
        self.note_setback(lineage)?;
        let state = &self.pipelines[lineage.pipeline];
        let symptom = if symptom == FAMILIAR_WRONG_CODE { symptom } else { symptom ^ u64::from(state.label) };
        let oracle_seed = state.harness.settings().oracle.as_ref().map_or(0, |oracle| oracle.seed);
        self.link.send(&Message::Alarm {
            pipeline: lineage.pipeline,
            symptom,
            oracle_seed,
            origin: self.descent(),
            bitcode: &module.to_bitcode(),
        })
    }

    pub(crate) fn note_pick(&mut self, parent: usize) -> Result<(), Error> {
        self.board.add_parent_stats(parent, ParentStats { picks: 1, setbacks: 0 });
        self.schedule.rescore(parent)
    }

    pub(crate) fn note_setback(&mut self, lineage: Lineage) -> Result<(), Error> {
        let Some(parent) = lineage.parent else { return Ok(()) };
        self.board.add_parent_stats(parent, ParentStats { picks: 0, setbacks: 1 });
        self.schedule.rescore(parent)
    }
}
