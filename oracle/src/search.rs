//! Looks for an input on which the target does not refine the source.
//!
//! One run of the source, with plain choices, usually allows what the target did. Only when it
//! does not are all of the source's choices covered.

use crate::choice::{Chooser, Odometer, Policy};
use crate::effort::{self, Ration};
use crate::inputs::Input;
use crate::machine::{Machine, Run, Stop, Subject};
use crate::precision::{Assay, Evidence};
use crate::random::{Random, mix};
use crate::refine::{self, Difference, Judgement};
use crate::value::Kind;
use crate::verdict::{Reason, Settings, Tally};

/// Runs of the target on one input, when it has choices to make.
const TARGET_TRIES: u64 = 3;
/// Runs of the source to cover its choices on one input.
const REPLAY_LIMIT: usize = 128;
/// Inputs drawn for each one wanted, when most leave the source undefined.
const DRAWS_PER_INPUT: usize = 4;
/// The steps that take as long as starting and judging a run.
const STEPS_TO_START: u64 = 16;

pub(crate) struct Witness {
    pub input: Input,
    pub source: Run,
    pub target: Run,
    pub difference: Box<Difference>,
}

pub(crate) enum Finding {
    Refines,
    Undecided(Reason),
    Witness(Box<Witness>),
    Suspect(Box<(Witness, Evidence)>),
}

enum Outcome {
    Compared,
    SourceUndefined,
    Undecided(Reason),
    Differs(Box<(Run, Run, Box<Difference>)>),
}

struct Search<'a> {
    source: &'a Subject<'a>,
    target: &'a Subject<'a>,
    result: Vec<Kind>,
    ration: Ration,
    fuel_used: u64,
}

pub(crate) fn search(source: &Subject, target: &Subject, settings: &Settings, tally: &mut Tally) -> Finding {
    let function = &source.program.functions[source.function];
    let steps = effort::steps(source, target, settings);
    let ration = Ration::new(steps, settings);
    let mut search = Search { source, target, result: function.result.kinds(), ration, fuel_used: 0 };
    let affordable = steps / (2 * (function.code.len() as u64 + STEPS_TO_START));
    let (wanted, inputs) =
        source.palette.inputs(&function.parameters, settings.seed, settings.inputs, affordable as usize);
    let (mut compared, mut undecided) = (0, Vec::new());
    let (mut assay, mut suspect) = (Assay::new(source, target, steps), None);
    for input in inputs.take(wanted.saturating_mul(DRAWS_PER_INPUT)) {
        let (before, outcome) = (search.fuel_used, search.try_input(&input));
        match outcome {
            Outcome::Undecided(Reason::Fuel) => search.ration.note_starved(),
            Outcome::Compared => search.ration.note_finished(search.fuel_used - before),
            _ => {}
        }
        match outcome {
            Outcome::Compared => compared += 1,
            Outcome::SourceUndefined => tally.undefined += 1,
            Outcome::Undecided(reason) => {
                if reason == Reason::Loose && suspect.is_none() {
                    suspect = assay.examine(&input);
                }
                *tally.undecided.entry(reason.clone()).or_default() += 1;
                undecided.push(reason);
            }
            Outcome::Differs(runs) => {
                let (source, target, difference) = *runs;
                tally.compared += compared as u64;
                return Finding::Witness(Box::new(Witness { input, source, target, difference }));
            }
        }
        // One more input is worth most when there is no verdict yet.
        let limit = if compared == 0 { steps.max(settings.fuel) } else { steps };
        if compared + undecided.len() >= wanted || search.fuel_used > limit {
            break;
        }
    }
    tally.compared += compared as u64;
    if let Some(suspect) = suspect {
        Finding::Suspect(Box::new(suspect))
    } else if undecided.contains(&Reason::Loose) {
        Finding::Undecided(Reason::Loose)
    } else if compared > 0 {
        Finding::Refines
    } else {
        Finding::Undecided(undecided.into_iter().next().unwrap_or(Reason::AlwaysUndefined))
    }
}

impl Search<'_> {
    fn run_source(&mut self, input: &Input, chooser: &mut Chooser) -> Result<Run, Outcome> {
        let run = Machine::new(self.source, input, chooser, self.ration.fuel).run();
        self.fuel_used += run.notes.fuel_used
            + STEPS_TO_START
            + input
                .objects
                .iter()
                .filter(|object| object.bytes.is_ok())
                .map(|object| STEPS_TO_START + object.size / 32)
                .sum::<u64>();
        match &run.end {
            Err(Stop::Undefined { .. }) if run.notes.approximated => Err(Outcome::Undecided(Reason::Choices)),
            Err(Stop::Undefined { .. }) => Err(Outcome::SourceUndefined),
            Err(Stop::Undecided(reason)) => Err(Outcome::Undecided(reason.clone())),
            _ => Ok(run),
        }
    }

    /// Also says whether the target made a choice.
    fn run_target(&mut self, input: &Input, source: &Run, attempt: u64) -> (Run, Judgement, bool) {
        let mut chooser = Chooser::new(if attempt == 0 {
            Policy::First
        } else {
            Policy::Random(Random::new(mix(input.seed, attempt)))
        });
        // Unrolled and vectorised code takes more steps than its source.
        let fuel = self.ration.fuel.saturating_add(4 * source.notes.fuel_used);
        let run = Machine::new(self.target, input, &mut chooser, fuel).against(source).run();
        self.fuel_used += run.notes.fuel_used + STEPS_TO_START;
        let judgement = refine::judge(source, &run, &self.result, self.source.program.target);
        (run, judgement, chooser.consulted)
    }

    fn try_input(&mut self, input: &Input) -> Outcome {
        let mut chooser = Chooser::new(Policy::First);
        let source = match self.run_source(input, &mut chooser) {
            Ok(run) => run,
            Err(outcome) => return outcome,
        };
        for attempt in 0..TARGET_TRIES {
            let (target, judgement, target_chose) = self.run_target(input, &source, attempt);
            match judgement {
                Judgement::Allowed => {}
                Judgement::Undecided(Reason::Fuel) => return Outcome::Undecided(Reason::Fuel),
                _ if chooser.consulted => match self.cover_source(input, attempt) {
                    Outcome::Compared => {}
                    other => return other,
                },
                Judgement::Undecided(reason) => return Outcome::Undecided(reason),
                Judgement::Differs(difference) => {
                    return Outcome::Differs(Box::new((source, target, difference)));
                }
            }
            if !target_chose {
                break;
            }
        }
        Outcome::Compared
    }

    /// Asks whether any choice in the source allows this attempt of the target.
    fn cover_source(&mut self, input: &Input, attempt: u64) -> Outcome {
        let mut chooser = Chooser::new(Policy::Cover(Odometer::default()));
        let (mut first_difference, mut undecided) = (None, None);
        for _ in 0..REPLAY_LIMIT {
            let source = match self.run_source(input, &mut chooser) {
                Ok(run) => run,
                Err(outcome) => return outcome,
            };
            match self.run_target(input, &source, attempt) {
                (_, Judgement::Allowed, _) if source.notes.approximated => {
                    return Outcome::Undecided(Reason::Choices);
                }
                (_, Judgement::Allowed, _) => return Outcome::Compared,
                (_, Judgement::Undecided(reason), _) => undecided = Some(reason),
                (target, Judgement::Differs(difference), _) => {
                    first_difference = first_difference.or(Some((source, target, difference)))
                }
            }
            if !chooser.advance() {
                return match (undecided, first_difference) {
                    (None, Some(runs)) => Outcome::Differs(Box::new(runs)),
                    (reason, _) => Outcome::Undecided(reason.unwrap_or(Reason::Choices)),
                };
            }
        }
        Outcome::Undecided(Reason::Choices)
    }
}
