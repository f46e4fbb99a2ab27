//! One worker's life: it takes turn after turn, and tells the supervisor what is new or wrong. A worker
//! writes no file.

mod costly;
mod kinds;
mod post_mortem;
mod runner;
mod schedule;
mod turn;
mod walk;

use std::collections::HashSet;
use std::fs::File;
use std::sync::Arc;

use irmut_coverage::{Coverage, Guidance};
use irmut_findings::Origin;
use irmut_ir::{Module, Template};
use irmut_mutation::{Emphasis, Mutant, MutateError, Mutator, Rng, Step};
use irmut_process::limit_processor_time;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::post_mortem::take_last_words;
use self::runner::{Run, Runner};
use self::schedule::Schedule;
use crate::aim::Aim;
use crate::board::{Board, Field, Lineage, Phase, Seat};
use crate::corpus::{Entry, Provenance};
use crate::exchange::{Journal, Outbox};
use crate::lessons::{FAMILIAR_WRONG_CODE, Learnt, Lessons};
use crate::message::{Alarm, Counted, Input, Message};
use crate::pipeline::Pipeline;
use crate::tuning::{SMALL_PARENT_BYTES, WORKER_LIFETIME, sweep, user_seeds};
use crate::{Campaign, process};

/// What each worker starts from.
pub struct Inheritance<'a> {
    pub campaign: &'a Campaign,
    pub board: &'a Board,
    pub journal: &'a Journal,
    pub pipelines: Vec<Pipeline>,
    pub entries: Vec<Entry>,
    pub mutator: Mutator,
    /// The seed differs between a campaign and its resumption, so that they do not repeat each other.
    pub seed: u64,
}

/// The module that a turn's mutants are made from.
struct Parent {
    lineage: Lineage,
    template: Template,
}

pub struct Worker<'a> {
    campaign: &'a Campaign,
    board: &'a Board,
    number: usize,
    seat: Seat<'a>,
    outbox: Outbox,
    news: Box<dyn Iterator<Item = (Provenance, Input)> + 'a>,
    pipelines: Vec<Pipeline>,
    schedule: Schedule<'a>,
    /// How many entries the campaign started with, and how many of those are the user's seeds.
    first_entries: usize,
    user_seeds: usize,
    aim: Option<&'a Aim>,
    /// The finds that reach the patch, each with the place of its rarest block.
    on_aim: Vec<(usize, usize)>,
    mutator: Mutator,
    runner: Runner<'a>,
    rng: Rng,
    lessons: Lessons,
    /// The emphasis for each pipeline's shape, and for its first step from nothing.
    shape_emphases: Vec<Emphasis>,
    opening_emphases: Vec<Option<Emphasis>>,
    fold_emphasis: Emphasis,
    in_place_emphasis: Emphasis,
    /// The fingerprints of the mutants that are run only once, each with its pipeline.
    already_run: HashSet<(usize, u64)>,
    /// The runs that may still be spent on trimming.
    trials_earned: f32,
    /// The inputs that this turn has kept.
    finds: u32,
}

impl<'a> Worker<'a> {
    pub fn new(
        inheritance: Inheritance<'a>,
        number: usize,
        coverage: Coverage,
        aim: Option<&'a Aim>,
        outbox: Outbox,
    ) -> Self {
        let Inheritance { campaign, board, journal, pipelines, entries, mut mutator, seed } = inheritance;
        let seat = board.seat(number);
        seat.add(Field::Generation, 1);
        let life = [number as u64, seat.get(Field::Generation)].map(u64::to_le_bytes);
        let rng = Rng::new(xxh3_64_with_seed(life.as_flattened(), seed));
        mutator.resume(&seat.counts());
        let mut schedule = Schedule::new(board, pipelines.iter().map(|it| it.size_policy), rng.bits());
        entries.into_iter().for_each(|entry| schedule.add(entry));
        let opening = |Pipeline { size_policy, .. }: &Pipeline| {
            (!size_policy.openers.is_empty()).then(|| mutator.emphasis(size_policy.openers).ignoring_luck())
        };
        Self {
            campaign,
            board,
            number,
            seat,
            outbox,
            news: Box::new(journal.reader()),
            first_entries: schedule.entries().len(),
            user_seeds: schedule.entries().partition_point(|entry| entry.provenance == Provenance::UserSeed),
            schedule,
            aim,
            on_aim: Vec::new(),
            runner: Runner::new(coverage, board, aim, seat, campaign.guidance == Guidance::Blind),
            rng,
            lessons: Lessons::new(&campaign.folder),
            shape_emphases: pipelines.iter().map(|it| mutator.emphasis(it.shape.emphasis())).collect(),
            opening_emphases: pipelines.iter().map(opening).collect(),
            fold_emphasis: mutator.emphasis(sweep::EMPHASIS).ignoring_luck(),
            in_place_emphasis: mutator.emphasis(user_seeds::IN_PLACE).ignoring_luck().bold(),
            already_run: HashSet::new(),
            pipelines,
            mutator,
            trials_earned: 0.0,
            finds: 0,
        }
    }

    /// Returns at the end of the worker's lifetime. `output` has what its predecessor printed.
    pub fn run(mut self, output: &File) {
        self.catch_up();
        process::die_quietly(self.campaign.sandbox.memory_bytes, self.seat.word(Field::FaultSite));
        limit_processor_time(self.campaign.sandbox.timeout);
        self.post_mortem(output);
        if self.seat.get(Field::Generation) == 1 {
            self.add_credit(self.time_limit(&[]));
        }
        let mut now = self.runner.clock();
        while now < WORKER_LIFETIME {
            self.catch_up();
            let mut ticket = None;
            let turn = kinds::URGENT.iter().find_map(|kind| kind(&mut self)).or_else(|| {
                let has_parents = |pipeline| self.schedule.has_parents(pipeline);
                let pipeline = ticket.insert(self.board.shares.begin(has_parents)?).pipeline;
                kinds::SHARED.iter().find_map(|kind| kind(&mut self, pipeline))
            });
            let Some(turn) = turn else {
                return self.outbox.send(&Message::Failure("no pipeline has a seed".to_owned()));
            };
            let start = turn.start;
            self.take(turn);
            if let Some(cause) = self.runner.lost_subject.take() {
                return self.outbox.send(&Message::Failure(cause));
            }
            let began = std::mem::replace(&mut now, self.runner.clock());
            let finds = std::mem::take(&mut self.finds);
            ticket.into_iter().for_each(|ticket| self.board.shares.end(ticket, now - began, finds));
            self.settle(start, now - began);
            self.seat.enter(Phase::Idle);
            self.seat.set(Field::IdleDeaths, 0);
            self.seat.set_counts(self.mutator.counts());
            if self.runner.counted != Counted::default() {
                self.outbox.send(&Message::Counted(std::mem::take(&mut self.runner.counted)));
            }
        }
    }

    /// Takes in the new lessons and inputs.
    fn catch_up(&mut self) {
        if self.pipelines.iter().any(Pipeline::is_back_end) && self.lessons.refresh() {
            for Pipeline { learnt, harness, .. } in &mut self.pipelines {
                *learnt = Learnt::new(&self.lessons.all, harness.job(), harness.target().triple());
            }
        }
        for (provenance, input) in &mut self.news {
            self.on_aim.extend(input.on_aim.map(|place| (self.schedule.entries().len(), place)));
            Entry::all_for(input, provenance, &self.pipelines).for_each(|entry| self.schedule.add(entry));
        }
    }

    fn is_guided(&self) -> bool {
        self.campaign.guidance != Guidance::Blind
    }

    /// An entry that is known to suit the pipeline.
    fn donor(&self, pipeline: usize) -> Option<usize> {
        let fits = |&number: &usize| self.schedule[number].has_run() && !self.schedule[number].is_large();
        (0..4).filter_map(|_| self.schedule.any_parent(pipeline, &self.rng)).find(fits)
    }

    fn bitcode(&self, entry: Option<usize>) -> Option<Arc<[u8]>> {
        entry.map(|entry| self.schedule[entry].input.bitcode.clone())
    }

    /// Readies the mutator for the parent's pipeline.
    fn parent(&mut self, lineage: Lineage) -> Parent {
        let pipeline = &self.pipelines[lineage.pipeline];
        self.mutator.set_refused(pipeline.learnt.refused.clone());
        self.mutator.set_scalable_vectors(pipeline.takes_scalable_vectors);
        self.mutator.set_any_processor(!pipeline.harness.job().names_a_processor());
        self.mutator.set_for_back_end(pipeline.is_back_end());
        let (source, target) = (self.bitcode(lineage.parent).unwrap_or_default(), pipeline.harness.target());
        Parent { lineage, template: Template::new(source, Some(target.clone())).without_local_names() }
    }

    /// Starts a turn's trail, and the clock after which it counts as hung.
    fn open(&mut self, lineage: Lineage) -> Parent {
        self.seat.set_lineage(lineage);
        self.seat.enter(Phase::Mutating);
        let parent = self.parent(lineage);
        let mut patience = self.time_limit(parent.template.source());
        if parent.template.source().len() <= SMALL_PARENT_BYTES {
            patience = patience.min(self.pipelines[lineage.pipeline].size_policy.patience_with_small);
        }
        limit_processor_time(patience);
        parent
    }

    /// Whether LLVM is meant to cope with the parent's module in its pipeline, and the module has nothing excluded.
    fn is_fit(&self, Parent { lineage, .. }: &Parent, module: &Module) -> bool {
        let has_run = lineage.parent.is_none_or(|entry| self.schedule[entry].has_run());
        (has_run || self.pipelines[lineage.pipeline].harness.takes(module))
            && self.mutator.excluded_in(module).is_none()
    }

    fn repeat(&self, parent: &mut Parent, steps: &[Step]) -> Result<Mutant, MutateError> {
        self.mutator.repeat(&mut parent.template, self.bitcode(parent.lineage.donor).as_deref(), steps)
    }

    fn extend(
        &mut self,
        parent: &mut Parent,
        from: Mutant,
        seed: u64,
        stride: usize,
    ) -> Result<Mutant, MutateError> {
        self.seat.set(Field::Seed, seed);
        self.seat.set(Field::Stride, stride as u64);
        let donor = self.bitcode(parent.lineage.donor);
        self.mutator.extend(from, &mut parent.template, donor.as_deref(), seed, stride)
    }

    /// The way from one of the user's tests to the mutant that these strategies made of `parent`.
    fn origin(&self, parent: &Parent, strategies: &[&str]) -> Option<Origin> {
        let mut origin = self.schedule[parent.lineage.parent?].input.origin.clone()?;
        origin.edits.extend(strategies.iter().map(|&name| name.to_owned()));
        Some(origin)
    }

    fn keep(
        &mut self,
        parent: &Parent,
        strategies: &[&str],
        run: &Run,
        bitcode: Arc<[u8]>,
        is_new_parent: bool,
    ) {
        let pipeline = &self.pipelines[parent.lineage.pipeline];
        // The last blocks are nearest to where a fold fires.
        let (all, count) = (run.new.len(), run.new.len().min(sweep::GOALS));
        let goals = (0..count).map(|goal| run.new[all - 1 - goal * all / count]);
        let input = Input {
            label: Some(pipeline.label),
            appeal: run.appeal(self.board, pipeline.size_policy),
            bitcode,
            on_aim: self.aim.filter(|_| run.is_first_on_aim).and_then(|aim| aim.rarest(&run.on_aim)),
            goals: goals.filter(|_| !run.is_unchanged && !run.is_inconclusive).collect(),
            is_studied: false,
            origin: self.origin(parent, strategies),
        };
        self.finds += 1;
        self.outbox.send(&if is_new_parent { Message::Kept(input) } else { Message::Archived(input) });
    }

    /// Sends what a study has left of a find to the corpus, since it is the better start for sweeps.
    fn keep_pattern(&self, parent: &Parent, pattern: &Mutant, goals: &[u32]) {
        let Some(find) = parent.lineage.parent.filter(|_| !pattern.steps.is_empty()) else { return };
        self.outbox.send(&Message::Kept(Input {
            appeal: self.schedule[find].input.appeal,
            goals: goals.into(),
            is_studied: true,
            origin: self.origin(parent, &pattern.strategies),
            ..Input::new(
                Some(self.pipelines[parent.lineage.pipeline].label),
                pattern.module.to_bitcode().into(),
            )
        }));
    }

    fn raise_alarm(&self, parent: &Parent, mutant: &Mutant, bucket: u64) {
        self.note_setback(parent);
        let Pipeline { label, harness, .. } = &self.pipelines[parent.lineage.pipeline];
        self.outbox.send(&Message::Alarm(Alarm {
            pipeline: parent.lineage.pipeline,
            bucket: if bucket == FAMILIAR_WRONG_CODE { bucket } else { bucket ^ u64::from(*label) },
            oracle_seed: harness.job().oracle.as_ref().map_or(0, |oracle| oracle.seed),
            origin: self.origin(parent, &mutant.strategies),
            bitcode: mutant.module.to_bitcode().into(),
        }));
    }

    fn note_setback(&self, parent: &Parent) {
        parent.lineage.parent.inspect(|&entry| self.board.note_setback(entry));
    }
}
