//! Looks for an input on which the target does not refine the source.

use crate::blocks::Blocks;
use crate::effort::{self, FuelBudget};
use crate::explore::Explorer;
use crate::inputs::{Input, Palette};
use crate::machine::{Guide, Run, Subject};
use crate::memory::Object;
use crate::parse;
use crate::precision::{Assay, Evidence};
use crate::program::{Manner, Op};
use crate::refine::Difference;
use crate::severity::{self, Rank};
use crate::sieve::Sieve;
use crate::simplify;
use crate::trial::{Comparison, STEPS_TO_START, Trial};
use crate::verdict::{Reason, Settings, Tally};

/// Inputs drawn for each one wanted, when most leave the source undefined.
const DRAWS_PER_INPUT: usize = 4;
/// Changes to one input that leaves the source undefined: those aimed at the cause, and guesses.
const REPAIRS: u32 = 64;
const GUESSES: u32 = 4;

pub(crate) struct Witness {
    pub input: Input,
    pub source: Run,
    pub target: Run,
    pub difference: Box<Difference>,
}

impl Witness {
    pub fn rank(&self) -> Rank {
        severity::rank(&self.input, &self.source, &self.target, &self.difference)
    }
}

pub(crate) enum Finding {
    Refines,
    Undecided(Reason),
    Witness(Box<Witness>),
    Suspect(Box<(Witness, Evidence)>),
}

/// How far the search got.
#[derive(Default)]
pub(crate) struct Progress {
    pub inputs: Tally,
    /// For each side, the blocks that ran on an input which was compared.
    pub compared: [Blocks; 2],
    pub lead: crate::lead::Lead,
}

struct Search<'a> {
    trial: Trial<'a>,
    explorer: Explorer<'a>,
    budget: FuelBudget,
    /// Whether runs are worth tracing: there is memory to build, or a branch or a promise to satisfy.
    is_traced: bool,
    /// For each side, the blocks that ran on an input which was compared.
    compared: [Blocks; 2],
    /// The side and blocks of each run that came to no end and entered others, with the reason.
    unfinished: Vec<(usize, Blocks, Reason)>,
    /// Until this many are used, every run is cut short.
    steps_for_short_runs: u64,
    /// The steps that had been used when a block was last compared for the first time, or was still owed at the usual end.
    last_hope: u64,
}

pub(crate) fn search(
    source: &Subject,
    target: &Subject,
    settings: &Settings,
    progress: &mut Progress,
) -> Finding {
    let (function, tally) = (source.entry(), &mut progress.inputs);
    let steps = effort::steps(source, target, settings);
    let mut search = Search::new(source, target, FuelBudget::new(steps, settings), settings.seed);
    let affordable = (steps / (2 * (function.code.len() as u64 + STEPS_TO_START))) as usize;
    let (wanted, mut inputs) =
        source.palette.inputs(&function.parameters, settings.seed, settings.inputs, affordable);
    let swept = Palette::sweep(&function.parameters, settings.inputs, affordable).unwrap_or(0);
    let (mut compared, mut judged, mut undecided, mut excused) = (0, 0, None, None);
    let (mut assay, mut suspect, mut witness) = (Assay::new(source, target, steps), None, None::<Witness>);
    let mut sieve = Sieve::new(source, target);
    let given = settings
        .arguments
        .as_ref()
        .and_then(|text| parse::input(text, &function.parameters, source.palette, settings.seed).ok());
    let mut undecided_as_given = None;
    if let Some(input) = given {
        let mut trial = Trial::new(source, target, settings.fuel);
        match trial.try_input(&input, [None, None]) {
            Comparison::Differs(runs) => {
                let (source, target, difference) = *runs;
                return Finding::Witness(Box::new(Witness { input, source, target, difference }));
            }
            Comparison::Compared => {
                search
                    .compared
                    .iter_mut()
                    .zip(&trial.paths)
                    .for_each(|(blocks, path)| blocks.add(&path.blocks));
                compared += 1;
            }
            Comparison::SourceUndefined => {
                undecided_as_given = Some(Reason::unsupported("arguments on which the source is undefined"))
            }
            Comparison::Undecided(reason) | Comparison::Excused(reason) => undecided_as_given = Some(reason),
        }
    }
    for draw in 0..wanted.saturating_mul(DRAWS_PER_INPUT) {
        // One more input is worth most when there is no verdict yet.
        if search.trial.steps_used > steps && search.last_hope < steps && search.gap() == Some(Reason::Fuel) {
            search.last_hope = steps;
        }
        let limit = if compared == 0 {
            steps.max(settings.fuel)
        } else {
            effort::extended(steps, search.last_hope, settings)
        };
        if judged >= wanted || search.trial.steps_used > limit {
            break;
        }
        search.steps_for_short_runs = if judged < wanted / 4 { steps / 4 } else { 0 };
        let derived = if draw < swept { None } else { search.explorer.derive() };
        let is_steered = derived.is_some() || draw < 8 || draw % 4 == 0;
        let Some(mut input) = derived.or_else(|| inputs.next().map(|input| search.adopt(input))) else {
            break;
        };
        // The first comparison is the interpreter's, which notes the blocks.
        if let Some(sieve) = sieve.as_mut().filter(|_| compared > 0)
            && sieve.passes(&input)
        {
            search.trial.steps_used += sieve.fuel + 2 * STEPS_TO_START;
            (compared, judged) = (compared + 1, judged + 1);
            continue;
        }
        let outcome = search.try_with_repairs(&mut input, is_steered, limit);
        if let Comparison::Undecided(reason) | Comparison::Excused(reason) = &outcome {
            if *reason == Reason::Loose && suspect.is_none() {
                suspect = assay.examine(&input);
            }
            *tally.undecided.entry(reason.clone()).or_default() += 1;
        }
        judged += usize::from(!matches!(outcome, Comparison::SourceUndefined));
        match outcome {
            Comparison::Compared => compared += 1,
            Comparison::SourceUndefined => tally.undefined += 1,
            Comparison::Undecided(reason) => undecided = undecided.or(Some(reason)),
            Comparison::Excused(Reason::Loose) => excused = Some(Reason::Loose),
            Comparison::Excused(reason) => excused = excused.or(Some(reason)),
            Comparison::Differs(runs) => {
                let (source, target, difference) = *runs;
                let found = Witness { input, source, target, difference };
                let severity = found.rank().0;
                if witness.as_ref().is_none_or(|worst| worst.rank().0 < severity) {
                    witness = Some(found);
                }
                if severity >= settings.enough {
                    break;
                }
            }
        }
    }
    let witness = witness.map(|worst| simplify::witness(&mut search.trial, worst, steps / 4));
    tally.compared += compared;
    progress.compared.iter_mut().zip(&search.compared).for_each(|(all, more)| all.add(more));
    match (witness, suspect, undecided_as_given.or(excused).or_else(|| search.gap())) {
        (Some(witness), ..) => Finding::Witness(Box::new(witness)),
        (_, Some(suspect), _) => Finding::Suspect(Box::new(suspect)),
        (.., Some(reason)) => Finding::Undecided(reason),
        _ if compared == 0 => Finding::Undecided(undecided.unwrap_or_else(|| {
            tally.undefined_at = search.trial.undefined.commonest();
            Reason::AlwaysUndefined
        })),
        _ => added_unchecked(source, target)
            .or_else(|| split_atomic(source, target))
            .map_or(Finding::Refines, Finding::Undecided),
    }
}

/// A promise that only the target makes, and that no run checks.
fn added_unchecked(source: &Subject, target: &Subject) -> Option<Reason> {
    fn all<'a>(side: &Subject<'a>) -> impl Iterator<Item = &'a Reason> {
        let code = side.functions().flat_map(|function| &function.code);
        code.filter_map(|it| if let Op::Unchecked(reason) = &it.op { Some(reason) } else { None })
    }
    let old = std::collections::BTreeSet::from_iter(all(source));
    all(target).find(|reason| !old.contains(reason)).cloned()
}

/// No run sees half of an atomic access, so one that the target makes in smaller parts is in doubt.
fn split_atomic(source: &Subject, target: &Subject) -> Option<Reason> {
    let sizes = |side: &Subject<'_>| {
        let code = side.functions().flat_map(|function| &function.code);
        Vec::from_iter(code.filter_map(|it| match &it.op {
            Op::Load(access) | Op::Store(access) if access.manner > Manner::Plain => Some(access.size),
            _ => None,
        }))
    };
    let old = source.palette.has_atomics.then(|| sizes(source))?;
    let is_a_part = |size: u64| !old.contains(&size) && old.iter().any(|&whole| whole > size);
    sizes(target)
        .into_iter()
        .any(is_a_part)
        .then(|| Reason::unsupported("an atomic access that may be split"))
}

fn held(object: &Object) -> u64 {
    object.bytes_from(object.address).len() as u64
}

impl<'a> Search<'a> {
    fn new(source: &'a Subject<'a>, target: &'a Subject<'a>, budget: FuelBudget, seed: u64) -> Self {
        let needs_steering = |op: &Op| {
            matches!(
                op,
                Op::Branch(_)
                    | Op::Switch { .. }
                    | Op::Assume
                    | Op::Load(_)
                    | Op::Store(_)
                    | Op::Masked { .. }
            ) || matches!(op, Op::Library { .. } | Op::Print(_) | Op::Call(_))
        };
        let mut code = source.functions().chain(target.functions()).flat_map(|function| &function.code);
        Self {
            trial: Trial::new(source, target, budget.fuel),
            explorer: Explorer::new(source.palette, seed),
            budget,
            is_traced: code.any(|instruction| needs_steering(&instruction.op)),
            compared: Default::default(),
            unfinished: Vec::new(),
            steps_for_short_runs: 0,
            last_hope: 0,
        }
    }

    /// Pays for a new input, and may have the function called before.
    fn adopt(&mut self, mut input: Input) -> Input {
        self.explorer.make_room(&mut input);
        let objects = input.objects.iter().filter(|object| object.size > 0 && object.bytes.is_ok());
        self.trial.steps_used += objects.map(|object| STEPS_TO_START + held(object) / 32).sum::<u64>();
        if self.trial.source.keeps_state() {
            input.earlier_calls = [0, 0, 1, 2][(input.seed % 4) as usize];
            let pair = self.trial.source.palette.pair.as_ref();
            input.calls_companions =
                input.seed & 4 != 0 && pair.is_some_and(|pair| !pair.companions.is_empty());
        }
        input
    }

    /// Tries the input, and changes it for as long as that may get the source further.
    fn try_with_repairs(&mut self, input: &mut Input, is_steered: bool, limit: u64) -> Comparison {
        let (mut repairs, mut guesses) = (0, 0);
        loop {
            let outcome = self.try_input(input, is_steered);
            let is_too_long = matches!(outcome, Comparison::Undecided(Reason::Fuel | Reason::Depth));
            let has_time = repairs < REPAIRS && guesses < GUESSES && self.trial.steps_used <= limit;
            let Some(trail) = self.trial.paths[0].trail.take() else { return outcome };
            let may_be_cured = match outcome {
                Comparison::SourceUndefined | Comparison::Undecided(Reason::Memory) => true,
                Comparison::Undecided(Reason::Unsupported(_)) => !trail.repairs.is_empty(),
                _ => is_too_long,
            };
            let size = |input: &Input| input.objects.iter().map(held).sum::<u64>();
            let before = size(input);
            match (may_be_cured && has_time)
                .then(|| self.explorer.repair(input, &trail, is_too_long))
                .flatten()
            {
                Some(true) => repairs += 1,
                Some(false) => guesses += if is_too_long { GUESSES / 2 } else { 1 },
                None => {
                    if matches!(outcome, Comparison::Compared) && repairs > 1 {
                        self.explorer.keep(input.clone(), &trail);
                    }
                    return outcome;
                }
            }
            self.trial.steps_used += STEPS_TO_START + size(input).saturating_sub(before) / 8;
        }
    }

    fn try_input(&mut self, input: &Input, is_steered: bool) -> Comparison {
        let subjects = [self.trial.source, self.trial.target];
        let guide = |side: usize| is_steered.then_some(Guide { settled: &self.compared[side] });
        let has_gaps = subjects[1].entry().blocks.clone().any(|block| !self.compared[1].contains(block));
        let tracing =
            [self.is_traced.then(|| guide(0)), (self.is_traced && is_steered && has_gaps).then(|| guide(1))];
        let before = self.trial.steps_used;
        // Long runs would else use up a thorough check's steps on a handful of inputs.
        let is_held_short = self.budget.fuel > effort::SHORT_RUN && before < self.steps_for_short_runs;
        self.trial.fuel = if is_held_short { effort::SHORT_RUN } else { self.budget.fuel };
        let outcome = self.trial.try_input(input, tracing);

        let mut is_new = false;
        for (side, path) in self.trial.paths.iter().enumerate() {
            if let Some(trail) = &path.trail {
                self.explorer.add_goals(side, &subjects[side].entry().blocks, input, trail);
            }
            match &outcome {
                _ if self.compared[side].includes(&path.blocks) => {}
                Comparison::Compared => {
                    self.compared[side].add(&path.blocks);
                    is_new = true;
                }
                Comparison::Undecided(reason) => {
                    match self.unfinished.iter_mut().find(|known| (known.0, &known.2) == (side, reason)) {
                        Some(known) => known.1.add(&path.blocks),
                        None => self.unfinished.push((side, path.blocks.clone(), reason.clone())),
                    }
                }
                _ => {}
            }
        }
        if is_new {
            self.last_hope = self.trial.steps_used;
            self.budget.note_useful(self.trial.source_steps);
        }
        if let (true, Some(trail)) = (is_new, &self.trial.paths[0].trail) {
            self.explorer.drop_goals(|side, block| self.compared[side].contains(block));
            // Arguments alone are drawn as well afresh, unless it took luck or steering to get here.
            if trail.readings.len() > input.arguments.len()
                || before > 0 && self.trial.source.entry().blocks.len() > 2
            {
                self.explorer.keep(input.clone(), trail);
            }
        }
        match outcome {
            Comparison::Undecided(Reason::Fuel) if !is_held_short => self.budget.note_starved(),
            Comparison::Compared => self.budget.note_finished(self.trial.steps_used - before),
            _ => {}
        }
        outcome
    }

    /// Why some block that was entered was never compared, if there is one.
    fn gap(&self) -> Option<Reason> {
        let is_open = |(side, blocks, reason): &&(usize, Blocks, Reason)| match (side, reason) {
            // A source that reached a limit may yet have been undefined, so its callees' blocks are not owed.
            (0, Reason::Fuel | Reason::Memory | Reason::Depth) => {
                let mut own = self.trial.source.entry().blocks.clone();
                own.any(|block| blocks.contains(block) && !self.compared[0].contains(block))
            }
            _ => !self.compared[*side].includes(blocks),
        };
        self.unfinished.iter().find(is_open).map(|(.., reason)| reason.clone())
    }
}
