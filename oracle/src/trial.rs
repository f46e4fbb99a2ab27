//! Runs both sides on one input.
//!
//! One run of the source, with plain choices, usually allows what the target did. Only when it
//! does not are all of the source's choices covered.

use crate::blocks::Blocks;
use crate::choice::{Chooser, Odometer, Policy};
use crate::frozen;
use crate::inputs::Input;
use crate::machine::{Guide, Machine, Notes, Run, Stop, Subject, Trail};
use crate::random::{Random, mix};
use crate::refine::{self, Difference, Flaw, Judgement, Observation};
use crate::severity;
use crate::undefined::UndefinedRuns;
use crate::value::{LaneType, Origin};
use crate::verdict::Reason;

/// Runs of the target on one input, when it has choices to make.
const TARGET_TRIES: u64 = 3;
/// Runs of the source to cover its choices on one input.
const REPLAY_LIMIT: usize = 128;
/// Runs of the source with random choices, where covering them has failed.
const GUESSES: u64 = 48;
/// The steps that take as long as starting and judging a run.
pub(crate) const STEPS_TO_START: u64 = 16;

pub(crate) enum Comparison {
    Compared,
    SourceUndefined,
    /// A run came to no end.
    Undecided(Reason),
    /// There is a difference, but it proves nothing.
    Excused(Reason),
    Differs(Box<(Run, Run, Box<Difference>)>),
}

/// Where the runs of one side went.
#[derive(Default)]
pub(crate) struct Path {
    pub blocks: Blocks,
    /// The trail of the first run.
    pub trail: Option<Box<Trail>>,
}

/// Whether to trace a side, and where to steer it.
pub(crate) type Tracing<'g> = Option<Option<Guide<'g>>>;

pub(crate) struct Trial<'a> {
    pub source: &'a Subject<'a>,
    pub target: &'a Subject<'a>,
    result: Vec<LaneType>,
    /// For each run of the source.
    pub fuel: u64,
    pub steps_used: u64,
    /// What the source's latest run took.
    pub source_steps: u64,
    /// The paths of the source and the target, on the last input.
    pub paths: [Path; 2],
    pub undefined: UndefinedRuns,
}

impl<'a> Trial<'a> {
    pub fn new(source: &'a Subject<'a>, target: &'a Subject<'a>, fuel: u64) -> Self {
        Self {
            source,
            target,
            result: source.entry().result.kinds(),
            fuel,
            steps_used: 0,
            source_steps: 0,
            paths: Default::default(),
            undefined: UndefinedRuns::default(),
        }
    }

    fn run(&mut self, side: usize, machine: Machine, tracing: Tracing) -> Run {
        let mut run = match tracing {
            Some(guide) => machine.tracing(mix(self.steps_used, 0), guide).run(),
            None => machine.run(),
        };
        let Notes { fuel_used, blocks, trail, .. } = &mut run.notes;
        self.steps_used += *fuel_used + STEPS_TO_START;
        self.paths[side].blocks.add(blocks);
        if let Some(trail) = trail.take() {
            self.steps_used +=
                STEPS_TO_START + 2 * trail.readings.len() as u64 + 24 * trail.forks.len() as u64;
            self.paths[side].trail = Some(trail);
        }
        run
    }

    fn run_source(
        &mut self,
        input: &Input,
        chooser: &mut Chooser,
        tracing: Tracing,
    ) -> Result<Run, Comparison> {
        let run = self.run(0, Machine::new(self.source, input, chooser, self.fuel), tracing);
        self.steps_used += input.objects.len() as u64;
        self.source_steps = run.notes.fuel_used;
        match &run.end {
            Err(Stop::Undefined { .. }) if run.notes.approximated => {
                Err(Comparison::Undecided(Reason::Choices))
            }
            &Err(Stop::Undefined { site, why }) => {
                self.undefined.add(site, why);
                Err(Comparison::SourceUndefined)
            }
            Err(Stop::Undecided(reason)) => Err(Comparison::Undecided(reason.clone())),
            _ => Ok(run),
        }
    }

    /// Also says whether the target made a choice.
    fn run_target(
        &mut self,
        input: &Input,
        source: &Run,
        attempt: u64,
        tracing: Tracing,
    ) -> (Run, Judgement, bool) {
        let mut chooser = Chooser::new(if attempt == 0 {
            Policy::First
        } else {
            Policy::Random(Random::new(mix(input.seed, attempt)))
        });
        // Unrolled and vectorised code takes more steps than its source.
        let fuel = self.fuel.saturating_add(4 * source.notes.fuel_used);
        let run = self.run(1, Machine::new(self.target, input, &mut chooser, fuel).against(source), tracing);
        let judgement = refine::judge(source, &run, &self.result, self.source.palette);
        (run, judgement, chooser.consulted)
    }

    pub fn try_input(&mut self, input: &Input, tracing: [Tracing; 2]) -> Comparison {
        self.paths = Default::default();
        let mut chooser = Chooser::new(Policy::First);
        let source = match self.run_source(input, &mut chooser, tracing[0]) {
            Ok(run) => run,
            Err(Comparison::SourceUndefined)
                if self.source.palette.pair.as_ref().is_some_and(|it| it.adds_speculatable) =>
            {
                return self.speculate(input);
            }
            Err(outcome) => return outcome,
        };
        for attempt in 0..TARGET_TRIES {
            let (target, judgement, target_chose) =
                self.run_target(input, &source, attempt, tracing[1].filter(|_| attempt == 0));
            match judgement {
                Judgement::Allowed => {}
                Judgement::Undecided(Reason::Fuel) => return Comparison::Undecided(Reason::Fuel),
                _ if chooser.consulted => match self.cover_source(input, attempt, Vec::new()) {
                    Comparison::Compared => {}
                    Comparison::Undecided(Reason::Choices) if self.guess_source(input, attempt) => {}
                    Comparison::Undecided(reason) if !matches!(judgement, Judgement::Undecided(_)) => {
                        return Comparison::Excused(reason);
                    }
                    other => return other,
                },
                Judgement::Undecided(reason) => return Comparison::Undecided(reason),
                Judgement::Excused(reason) => return Comparison::Excused(reason),
                Judgement::Differs(difference) => {
                    return Comparison::Differs(Box::new((source, target, difference)));
                }
            }
            if !target_chose {
                break;
            }
        }
        Comparison::Compared
    }

    /// A target that is newly `speculatable` may be called where its source is not, and so must be defined on any input.
    fn speculate(&mut self, input: &Input) -> Comparison {
        let mut chooser = Chooser::new(Policy::First);
        let source = self.run(0, Machine::new(self.source, input, &mut chooser, self.fuel), None);
        let target =
            self.run(1, Machine::new(self.target, input, &mut chooser, self.fuel).against(&source), None);
        let Err(Stop::Undefined { site, .. }) = target.end else { return Comparison::SourceUndefined };
        if site == Origin::PARAMETER {
            return Comparison::SourceUndefined;
        }
        let flaw = Flaw::Undefined("a speculatable function can be called on any input");
        Comparison::Differs(Box::new((
            source,
            target,
            Box::new(Difference::new(Observation::Effects, flaw, site)),
        )))
    }

    /// Whether some random choices in the source allow this attempt of the target. That settles what is too wide to cover.
    fn guess_source(&mut self, input: &Input, attempt: u64) -> bool {
        (0..GUESSES).any(|guess| {
            let mut chooser = Chooser::new(Policy::Random(Random::new(mix(input.seed ^ guess, attempt))));
            match self.run_source(input, &mut chooser, None) {
                Ok(source) => matches!(self.run_target(input, &source, attempt, None).1, Judgement::Allowed),
                Err(outcome) => matches!(outcome, Comparison::SourceUndefined),
            }
        })
    }

    /// Asks whether any choice in the source allows this attempt of the target.
    fn cover_source(&mut self, input: &Input, attempt: u64, forced: Vec<(u64, u64)>) -> Comparison {
        let mut chooser = Chooser { forced, ..Chooser::new(Policy::Cover(Odometer::default())) };
        let (mut nearest, mut undecided) = (None, None);
        for _ in 0..REPLAY_LIMIT {
            let source = match self.run_source(input, &mut chooser, None) {
                Ok(run) => run,
                Err(outcome) => return outcome,
            };
            match self.run_target(input, &source, attempt, None) {
                (target, Judgement::Allowed, _)
                    if source.notes.freezes > 0
                        && chooser.forced.is_empty()
                        && chooser.is_only_replay()
                        && !frozen::forced(&source, &target, &self.result).is_empty() =>
                {
                    return self.cover_source(input, attempt, frozen::forced(&source, &target, &self.result));
                }
                (_, Judgement::Allowed, _) if source.notes.approximated => {
                    return Comparison::Undecided(Reason::Choices);
                }
                (_, Judgement::Allowed, _) => return Comparison::Compared,
                (_, Judgement::Undecided(reason) | Judgement::Excused(reason), _) => undecided = Some(reason),
                (target, Judgement::Differs(difference), _) => {
                    // The target may have made this very choice, so a worse difference from another is not its fault.
                    let severity = severity::rank(input, &source, &target, &difference).0;
                    if nearest.as_ref().is_none_or(|(least, _)| severity < *least) {
                        nearest = Some((severity, (source, target, difference)));
                    }
                }
            }
            if !chooser.advance() {
                return match (undecided, nearest) {
                    (None, Some((_, runs))) => Comparison::Differs(Box::new(runs)),
                    (reason, _) => Comparison::Undecided(reason.unwrap_or(Reason::Choices)),
                };
            }
        }
        Comparison::Undecided(Reason::Choices)
    }
}
