//! Running one mutant: the harness, the coverage, the counts and the trail on the board.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use irmut_coverage::{Claim, Coverage};
use irmut_findings::Signature;
use irmut_ir::{Module, PassEvent};
use irmut_oracle::Reason;
use irmut_run::{Crash, Finding, Outcome, Probe, Symptom, Unusable};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::aim::Aim;
use crate::board::{Board, Field, Phase, Seat};
use crate::lessons::{FAMILIAR_WRONG_CODE, NEAR_WRONG_CODE, NEW_WRONG_CODE};
use crate::message::Counted;
use crate::pipeline::Pipeline;
use crate::rewrites;
use crate::tuning::{SizePolicy, appeal, effort, examples, fresh};

/// A helper's stack starts with a word, its signal handler and the kernel's return, and then has the fault.
const TELLING_FRAMES: usize = 4;

/// The bucket for a finding's alarm: its severity and [`Signature`], as a number that fits a file's name.
fn bucket_of(finding: &Finding) -> u64 {
    // All of one class of fine print counts as one, and so gets little of the triager's time.
    let text = match finding.fine_print() {
        Some(class) => format!("{class:?}"),
        None => format!("{} {}", finding.severity(), Signature::of(finding)),
    };
    xxh3_64(text.as_bytes())
}

/// The bucket for a run that killed LLVM at the place that `site` stands for.
pub fn bucket_of_death(last_words: &str, site: u64) -> u64 {
    bucket_of(&Symptom::Crash(Crash::new("", last_words)).into()) ^ site
}

/// The bucket of a run in which the oracle failed.
const FAULT_BUCKET: u64 = 0;

/// How close a mutant is to a seed of the user's, which decides how hard the oracle looks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kinship {
    Seed,
    Near,
    Far,
}

/// What became of one run.
pub enum RunEnd {
    Ran(Run),
    Alarm { bucket: u64 },
    Unusable,
}

#[derive(Clone)]
pub struct Run {
    /// The features that the run was the first to reach.
    pub new: Vec<u32>,
    /// The features that the run tripped although they were neither new nor sought.
    pub again: Vec<u32>,
    /// How many of the sought features the run did not reach.
    pub missed: usize,
    /// The places of the [watched blocks](crate::aim) that the run reached, in order.
    pub on_aim: Vec<usize>,
    /// Whether the run was the first to reach a watched block, or to reach what one calls.
    pub is_first_on_aim: bool,
    pub is_inconclusive: bool,
    /// Whether the oracle is on, and had nothing to judge.
    pub is_unchanged: bool,
    /// The run's time, as a multiple of the pipeline's usual.
    pub slowness: f32,
}

impl Run {
    /// How good a parent the run's input will be; a seed has 1.
    pub fn appeal(&self, board: &Board, size_policy: SizePolicy) -> f32 {
        let rarity = board.total(Field::Execs) as f32 / appeal::RUNS_TO_MATCH_A_SEED + appeal::LEAST_RARITY;
        let open_blocks = board.ledger.frontier(&self.new).min(appeal::MAX_OPEN_BLOCKS);
        let openings = open_blocks as f32 / appeal::BLOCKS_PER_OPENING + appeal::LEAST_OPENINGS;
        let (fastest, slowest) = appeal::SLOWNESS_RANGE;
        (rarity * openings).powf(appeal::POWER)
            * if self.is_inconclusive { appeal::IF_INCONCLUSIVE } else { 1.0 }
            * if self.is_unchanged { appeal::IF_UNCHANGED } else { 1.0 }
            / self.slowness.clamp(fastest, slowest).powi(size_policy.slowness_power)
    }
}

pub struct Runner<'a> {
    coverage: Coverage,
    board: &'a Board,
    /// The pipeline's label and the [features](rewrites) of the mutant that is running, if they steer the oracle.
    before: Option<(u32, Vec<u64>)>,
    /// The part of its usual effort that the oracle spends on that mutant, if its rewrite is new.
    effort: f32,
    /// Whether the passes made a rewrite in the last run that has seldom been judged.
    pub was_rare_rewrite: bool,
    /// Why no run can succeed any more, once that is so.
    pub lost_subject: Option<String>,
    is_blind: bool,
    seat: Seat<'a>,
    aim: Option<&'a Aim>,
    sought: Vec<u32>,
    /// The blocks whose breakpoints have fired, and are to be set again if they still [want an example](crate::examples).
    fired: FxHashSet<u32>,
    /// Those that the next run sets.
    wanted: Vec<u32>,
    /// The pass that is running, and each earlier one of this run that tripped a block, with the trips up to its end.
    pass: String,
    earlier_passes: Vec<(String, usize)>,
    /// What the worker has not yet told the supervisor.
    pub counted: Counted,
    /// When the first pass of this run began; building the pipeline comes before that.
    passes_began: Option<Instant>,
    /// The time in passes since the clock was last read.
    in_passes: Duration,
    last_reading: (Instant, Duration),
    /// The processor time that the subject's helper has spent for this worker.
    helper_time: Duration,
}

impl<'a> Runner<'a> {
    pub fn new(
        mut coverage: Coverage,
        board: &'a Board,
        aim: Option<&'a Aim>,
        seat: Seat<'a>,
        is_blind: bool,
    ) -> Self {
        coverage.catch_up(&board.ledger);
        let last_reading = (Instant::now(), Duration::ZERO);
        Self {
            coverage,
            board,
            before: None,
            effort: 1.0,
            was_rare_rewrite: false,
            lost_subject: None,
            is_blind,
            seat,
            aim,
            sought: Vec::new(),
            fired: board.examples.all_wanted().collect(),
            wanted: Vec::new(),
            pass: String::new(),
            earlier_passes: Vec::new(),
            counted: Counted::default(),
            passes_began: None,
            in_passes: Duration::ZERO,
            last_reading,
            helper_time: Duration::ZERO,
        }
    }

    /// This worker's processor time, which a busy machine does not stretch. Reading it takes a
    /// system call, so the passes are timed by the wall clock and get their share of it here.
    pub fn clock(&mut self) -> Duration {
        let now = (Instant::now(), ThreadTime::now().as_duration() + self.helper_time);
        let (wall, used) = (now.0 - self.last_reading.0, now.1 - self.last_reading.1);
        let share =
            std::mem::take(&mut self.in_passes).as_secs_f64() / wall.as_secs_f64().max(f64::MIN_POSITIVE);
        self.seat.add(Field::NanosRunning, used.as_nanos() as u64);
        self.seat.add(Field::NanosInPasses, used.mul_f64(share).as_nanos() as u64);
        self.last_reading = now;
        now.1
    }

    /// Gives each block that wants a smaller example its breakpoint back.
    pub fn watch_for_examples(&mut self) {
        self.wanted.extend(self.fired.drain().filter(|&block| self.board.examples.is_wanted(block)));
    }

    /// The passes get a copy. `sought` are features that an earlier run has claimed.
    pub fn run(
        &mut self,
        pipeline: &mut Pipeline,
        module: &Module,
        sought: &[u32],
        kinship: Kinship,
    ) -> RunEnd {
        sought.clone_into(&mut self.sought);
        if pipeline.learnt.may_run_away(module) {
            return RunEnd::Unusable;
        }
        let job = pipeline.harness.job();
        let has_oracle = job.oracle.is_some() && !job.generates_code();
        // A patch's one fold is the same in every run, and is what the user wants looked at.
        self.effort = match kinship {
            Kinship::Seed => effort::FOR_A_USERS_SEED,
            Kinship::Far if self.aim.is_none() => pipeline.size_policy.effort,
            _ => 1.0,
        };
        let adapts = has_oracle && !self.is_blind && self.aim.is_none() && kinship == Kinship::Far;
        self.before = adapts.then(|| Some((pipeline.label, rewrites::features(module)?))).flatten();
        self.was_rare_rewrite = false;
        let start = Instant::now();
        self.seat.add(Field::Execs, 1);
        self.seat.enter(Phase::Running);
        self.pass.clone_from(&pipeline.name);
        self.earlier_passes.clear();
        let outcome = pipeline.harness.run_module(module, self);
        self.seat.enter(Phase::Mutating);
        // The usual time creeps towards the median, which the odd slow run does not move.
        let (time, step) = (start.elapsed(), pipeline.run_time / 32);
        pipeline.run_time =
            if time > pipeline.run_time { pipeline.run_time + step } else { pipeline.run_time - step };
        if let Err(Unusable::Fatal { stacks, last_words }) = &outcome {
            // A dead server does not tell its time.
            self.helper_time += time;
            let frames = stacks.lines().last().unwrap_or_default().split(' ').take(TELLING_FRAMES);
            let site = xxh3_64(frames.collect::<String>().as_bytes());
            return RunEnd::Alarm { bucket: bucket_of_death(last_words, site) };
        }
        let Ok(outcome) = outcome else {
            self.lost_subject = pipeline.harness.job().subject.ensure_intact().err();
            return RunEnd::Unusable;
        };
        let doubt = outcome.doubt();
        // The triager meets the same fault, and keeps the input.
        if doubt == Some(Reason::Failed) {
            self.coverage.forget();
            return RunEnd::Alarm { bucket: FAULT_BUCKET };
        }
        let is_inconclusive = doubt.is_some();
        self.seat.add(Field::Inconclusive, is_inconclusive.into());
        if let Some(reason) = doubt {
            *self.counted.inconclusive.entry(reason.name().to_owned()).or_default() += 1;
            if let Reason::NotCarried(cause) = reason {
                *self.counted.not_carried.entry(cause.to_string()).or_default() += 1;
            }
        }
        let is_unchanged = has_oracle && outcome == Outcome::Unjudged;
        let is_judged = !is_inconclusive && outcome != Outcome::Unjudged;
        self.seat.add(Field::Verdicts, is_judged.into());
        let tripped = self.coverage.tripped().to_vec();
        let on_aim = self.aim.map(|aim| aim.count(&tripped, is_judged)).unwrap_or_default();
        if let Some(finding) = outcome.finding() {
            // In the corpus the mutant would only breed more of its kind.
            self.coverage.forget();
            let bucket = match pipeline.is_back_end() {
                // Any value of the type shows a NaN's change, so its pattern would hide all other bugs in that type.
                true if finding.changes_only_a_nan() => bucket_of(&finding),
                true if pipeline.learnt.is_familiar(module) => FAMILIAR_WRONG_CODE,
                true if kinship == Kinship::Far => NEW_WRONG_CODE,
                true => NEAR_WRONG_CODE,
                false => bucket_of(&finding),
            };
            return RunEnd::Alarm { bucket };
        }
        let Claim { new, missed } = self.coverage.claim(&self.board.ledger, sought);
        let again = self.note_trips(pipeline, &tripped, &new);
        let traps = (new.len() + again.len() + sought.len() - missed) as u32;
        let slowness = time.saturating_sub(appeal::TRAP_TIME * traps).div_duration_f32(pipeline.run_time);
        let is_first_on_aim = self.aim.is_some_and(|aim| aim.holds_any(&new, &tripped));
        self.credit_passes(&tripped, &new);
        RunEnd::Ran(Run {
            new,
            again,
            missed,
            on_aim,
            is_first_on_aim,
            is_inconclusive,
            is_unchanged,
            slowness,
        })
    }

    /// Returns the blocks that were neither new nor sought. `new` is a part of `tripped`, in the same order.
    fn note_trips(&mut self, pipeline: &Pipeline, tripped: &[u32], new: &[u32]) -> Vec<u32> {
        if !self.coverage.has_breakpoints() || pipeline.is_back_end() || self.aim.is_some() {
            return Vec::new();
        }
        let mut new = new.iter().peekable();
        let is_again = |block: &u32| new.next_if_eq(&block).is_none() && !self.sought.contains(block);
        let again = Vec::from_iter(tripped.iter().copied().filter(is_again));
        let cost = if pipeline.size_policy.has_fresh_turns { 1 } else { examples::COST_OF_ANOTHER_PASS };
        self.board.examples.charge(&again, cost);
        self.fired.extend(tripped);
        again
    }

    /// `new` is a part of `tripped`, in the same order.
    fn credit_passes(&mut self, tripped: &[u32], new: &[u32]) {
        let mut positions = tripped.iter().enumerate();
        for block in new.iter().filter(|_| self.coverage.has_breakpoints()) {
            let position = positions.find(|(_, other)| *other == block).map_or(0, |(position, _)| position);
            let pass = self
                .earlier_passes
                .iter()
                .find(|(_, end)| position < *end)
                .map_or(&self.pass, |(pass, _)| pass);
            *self.counted.blocks_by_pass.entry(pass.clone()).or_default() += 1;
        }
    }
}

impl Probe for Runner<'_> {
    fn begin(&mut self) {
        self.coverage.begin();
        self.coverage.renew(&self.sought);
        self.coverage.renew(&std::mem::take(&mut self.wanted));
        self.coverage.renew(self.aim.map_or(&[], Aim::watched));
    }

    fn pass(&mut self, event: PassEvent, name: &str) {
        match event {
            PassEvent::Starting => {
                let trips = self.coverage.tripped_so_far();
                // What builds the pipeline counts for its first pass.
                if self.passes_began.is_some() && self.earlier_passes.last().map_or(0, |last| last.1) < trips
                {
                    self.earlier_passes.push((self.pass.clone(), trips));
                }
                name.clone_into(&mut self.pass);
                self.passes_began.get_or_insert_with(Instant::now);
                self.seat.set(Field::Pass, xxh3_64(name.as_bytes()));
            }
            PassEvent::Changed => self.coverage.pass_changed(name),
            PassEvent::Unchanged => {}
        }
    }

    fn end(&mut self) {
        self.in_passes += self.passes_began.take().map_or(Duration::ZERO, |began| began.elapsed());
        self.seat.set(Field::Pass, 0);
        self.coverage.end();
    }

    fn compiling_caller(&mut self, starts: bool) {
        self.seat.enter(if starts { Phase::CompilingCaller } else { Phase::Running });
        let began = std::mem::replace(&mut self.passes_began, starts.then(Instant::now));
        self.in_passes += began.map_or(Duration::ZERO, |began| began.elapsed());
    }

    fn rewrote(&mut self, result: &Module) -> f32 {
        let times_judged = self.before.take().and_then(|(label, before)| {
            self.board.rewrites.count(label, &before, &rewrites::features(result)?)
        });
        self.was_rare_rewrite = times_judged.is_some_and(|times| times < fresh::RARE_BELOW);
        self.effort * rewrites::effort(times_judged)
    }

    fn judging(&mut self) {
        self.seat.add(Field::Judged, 1);
    }

    fn wants_passes(&mut self) -> bool {
        self.coverage.mailbox().is_none()
    }

    fn coverage(&mut self) -> Option<&mut Coverage> {
        Some(&mut self.coverage)
    }

    fn helper_worked(&mut self, in_all: Duration, in_passes: Duration) {
        self.helper_time += in_all;
        self.in_passes += in_passes;
    }

    /// A new worker would have to start a server for each set of options again.
    fn outlives_helper(&self) -> bool {
        true
    }
}
