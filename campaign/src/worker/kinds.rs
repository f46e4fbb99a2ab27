//! The kinds of turn. Each is a function that makes a [`Turn`] when it is due, and is listed in one of two tables.

use std::time::Duration;

use irmut_coverage::Guidance;

use super::Worker;
use super::costly::Admitted;
use super::runner::Run;
use super::turn::{Budget, Edits, Fold, Keeps, Length, Sequel, Strategies, Turn, Walk};
use crate::board::{Field, ParentStats};
use crate::corpus::{Entry, Provenance};
use crate::tuning::{SMALL_PARENT_BYTES, aim, fresh, sweep, trim, turn, user_seeds, walk};

/// These kinds pick their own pipeline, and are asked in this order.
pub const URGENT: [fn(&mut Worker<'_>) -> Option<Turn>; 3] = [first_run, on_the_patch, near_a_users_seed];

/// These kinds are asked next, for the pipeline whose [share](crate::shares) of the time is most overdue.
pub const SHARED: [fn(&mut Worker<'_>, usize) -> Option<Turn>; 4] =
    [on_fresh_functions, study, sweep, from_the_corpus];

/// Blocks are only known to be old once they have run here, so the workers share out one run of every
/// entry that none of them found.
fn first_run(worker: &mut Worker<'_>) -> Option<Turn> {
    let Some(start) = next_unrun(worker, true).or_else(|| next_unrun(worker, false)) else {
        worker.seat.set(Field::IsExploring, 1);
        return None;
    };
    let edits = Edits { runs_start: true, ..Edits::PLAIN };
    let walk = Walk { edits, keeps: Keeps::Nothing, budget: Length::Runs(1, 1).into() };
    Some(Turn::of_one_walk(worker.schedule[start.entry].pipeline, Some(start), walk))
}

fn next_unrun(worker: &Worker<'_>, is_large: bool) -> Option<Admitted> {
    let (entries, seats) = (worker.schedule.entries(), worker.campaign.jobs.get());
    let cursor = if is_large { Field::LargeReplayed } else { Field::Replayed };
    // The seeds would put off a tour's search for long, and would take an opening's blocks. Their first
    // mutants then stand in for them.
    let is_due = |entry: &Entry| match entry.provenance {
        Provenance::Found => false,
        Provenance::BuiltInSeed => {
            let delays_the_users = worker.user_seeds > 0 && worker.pipelines[entry.pipeline].is_back_end();
            !delays_the_users
                && !worker.pipelines[entry.pipeline].is_toured()
                && !has_fresh_turns(worker, entry.pipeline)
        }
        _ => true,
    };
    let next = (worker.seat.get(cursor) as usize..entries.len()).find(|&it| {
        it % seats == worker.number && entries[it].is_large() == is_large && is_due(&entries[it])
    });
    let admitted = next.and_then(|entry| worker.admit(entry));
    let done = next.map_or(entries.len(), |entry| entry + usize::from(admitted.is_some()));
    worker.seat.set(cursor, done as u64);
    if !is_large && worker.seat.get(Field::IsExploring) == 0 {
        worker.seat.set(Field::Unreplayed, (worker.first_entries.saturating_sub(done) / seats) as u64);
    }
    admitted
}

/// A walk that stays on the rarest changed block, from one of the patch's tests or from a find that reaches it.
fn on_the_patch(worker: &mut Worker<'_>) -> Option<Turn> {
    let Worker { rng, on_aim, user_seeds, .. } = &*worker;
    let patch = worker.aim.filter(|_| worker.is_guided() && rng.chance(aim::PERCENT_OF_TURNS))?;
    let entry = if *user_seeds > 0 && (on_aim.is_empty() || rng.chance(aim::PERCENT_FROM_TESTS)) {
        // The further a test gets into the patch, the fewer runs have got there.
        let reaching =
            Vec::from_iter((0..*user_seeds).filter_map(|seed| Some((seed, patch.place_of_seed(seed)?))));
        let drawn = (0..aim::CANDIDATES.min(reaching.len().div_ceil(2))).map(|_| rng.choose(&reaching));
        drawn.min_by_key(|&(_, place)| patch.runs_of(place))?.0
    } else {
        let drawn = (0..aim::CANDIDATES.min(on_aim.len())).map(|_| rng.choose(on_aim));
        drawn.min_by_key(|&(_, place)| patch.runs_of(place))?.0
    };
    let runs = Length::Runs(aim::RUNS_PER_TURN, aim::RUNS_PER_TURN);
    let mut walk = on_fold(Fold::Patch(None), Budget { renews_limit: true, ..runs.into() });
    walk.edits.runs_start = true;
    walk.edits.strategies = rng.choose(&[Strategies::ForFold, Strategies::InPlace, Strategies::ForShape]);
    Some(Turn::of_one_walk(worker.schedule[entry].pipeline, Some(worker.admit_cheap(entry)?), walk))
}

/// Short walks from one of the user's seeds, which is where the user expects bugs.
fn near_a_users_seed(worker: &mut Worker<'_>) -> Option<Turn> {
    use user_seeds::{HALF_LIFE, HALF_LIFE_IN_RUNS, PERCENT_AT_FIRST, PERCENT_AT_LAST};
    let age = Duration::from_nanos(worker.seat.get(Field::NanosRunning)).div_duration_f64(HALF_LIFE);
    let age = age.min(worker.seat.get(Field::Execs) as f64 / HALF_LIFE_IN_RUNS);
    let percent = PERCENT_AT_LAST + (PERCENT_AT_FIRST - PERCENT_AT_LAST) * 0.5f64.powf(age);
    let is_due = worker.user_seeds > 0 && worker.rng.chance(percent as u32);
    // A caller comes with its callees, and so has more to change than the seeds that they make alone.
    let size = |&seed: &usize| worker.schedule[seed].input.bitcode.len().min(SMALL_PARENT_BYTES);
    let seed = is_due.then(|| (0..2).map(|_| worker.rng.below(worker.user_seeds)).max_by_key(size))??;
    // A seed that shows a bug itself passes it on to nearly every mutant.
    let ParentStats { picks, setbacks } = worker.board.parent_stats(seed);
    let start = (worker.rng.below(picks as usize + 2) >= setbacks as usize).then(|| worker.admit(seed))??;
    worker.board.note_pick(seed);
    let mut turn = exploring(worker, worker.schedule[seed].pipeline, Some(start), Length::Steps(2, 3));
    turn.walk.edits.percent_crossovers = 0;
    if !start.is_costly() && worker.rng.chance(user_seeds::PERCENT_IN_PLACE) {
        let edits = Edits { strategies: Strategies::InPlace, ..turn.walk.edits };
        turn.walk = Walk { edits, keeps: Keeps::AllOnce, budget: Length::Steps(2, 3).into() };
    }
    Some(turn)
}

fn has_fresh_turns(worker: &Worker<'_>, pipeline: usize) -> bool {
    worker.campaign.guidance == Guidance::Blocks && worker.pipelines[pipeline].size_policy.has_fresh_turns
}

/// Functions of one to three edits from nothing, for a lone pass. Most peephole bugs need no more.
///
/// The pass opens with these turns alone, since a block is only new once. If a seed or a large mutant reached a
/// fold first, no entry would ever be a small example of it, and sweeps would step beside the fold.
fn on_fresh_functions(worker: &mut Worker<'_>, pipeline: usize) -> Option<Turn> {
    let is_opening = worker.board.shares.barren_walks(pipeline) < fresh::PATIENCE;
    if !has_fresh_turns(worker, pipeline) || !(is_opening || worker.rng.chance(fresh::PERCENT_OF_TURNS)) {
        return None;
    }
    // The turn itself counts, so that an opening whose every walk kills the worker still ends.
    worker.board.shares.count_walk(pipeline, true);
    if !is_opening {
        worker.runner.watch_for_examples();
    }
    let walk = Walk {
        edits: Edits { room: worker.pipelines[pipeline].size_policy.instructions, ..Edits::PLAIN },
        keeps: Keeps::All { max_slowness: f32::INFINITY, trims_finds: true },
        budget: Length::Steps(1, fresh::LONGEST_WALK - u32::from(is_opening)).into(),
    };
    let after_each_walk = Some(if is_opening { Sequel::CountBarren } else { Sequel::SweepRareRewrite });
    Some(Turn { pipeline, start: None, walk, time: usual_time(worker, pipeline), after_each_walk })
}

/// Cuts a find down to the pattern of its fold, and then tries each hazard on that. The first input to reach a
/// fold is mostly a special case with flags of its own, on which the fold is right whatever else is changed.
fn study(worker: &mut Worker<'_>, pipeline: usize) -> Option<Turn> {
    let is_due = worker.rng.chance(worker.pipelines[pipeline].size_policy.percent_studies);
    let find = is_due.then(|| worker.schedule.next_to_study(pipeline))??;
    let goals = &worker.schedule[find].input.goals;
    let fold = Fold::Blocks(goals[..goals.len().div_ceil(sweep::GOALS_FOR_EACH_KEPT)].to_vec());
    let walk = in_turn("generalize", Keeps::OnFold(fold));
    let turn = Turn::of_one_walk(pipeline, Some(worker.admit_cheap(find)?), walk);
    Some(Turn { after_each_walk: Some(Sequel::TryHazards), ..turn })
}

pub fn hazards() -> Walk {
    in_turn("hazard", Keeps::Start)
}

fn in_turn(strategy: &'static str, keeps: Keeps) -> Walk {
    let edits = Edits { strategies: Strategies::InTurn(strategy), ..Edits::PLAIN };
    Walk { edits, keeps, budget: Length::Runs(sweep::MOST_CHOICES, sweep::MOST_CHOICES).into() }
}

/// A walk that stays on one of the blocks that a find was the first to reach.
fn sweep(worker: &mut Worker<'_>, pipeline: usize) -> Option<Turn> {
    let percent = worker.pipelines[pipeline].size_policy.percent_sweeps;
    let is_due = worker.campaign.guidance == Guidance::Blocks && worker.rng.chance(percent);
    let find = is_due.then(|| worker.schedule.next_to_sweep(pipeline, &worker.rng))??;
    let start = worker.admit_cheap(find)?;
    worker.board.note_pick(find);
    let time = Some(usual_time(worker, pipeline) * sweep::LONGEST_IN_TURNS);
    let fold = Fold::Blocks(vec![worker.rng.choose(&worker.schedule[find].input.goals)]);
    Some(Turn::of_one_walk(
        pipeline,
        Some(start),
        on_fold(fold, Budget { time, ..Length::RunsByFlags.into() }),
    ))
}

/// Walks from a parent that is drawn by its merit, or now and then from the empty module.
fn from_the_corpus(worker: &mut Worker<'_>, pipeline: usize) -> Option<Turn> {
    let policy = worker.pipelines[pipeline].size_policy;
    let parent = (!worker.rng.chance(policy.percent_from_nothing)).then(|| worker.schedule.next(pipeline));
    let start = parent.flatten().inspect(|&it| worker.board.note_pick(it)).and_then(|it| worker.admit(it));
    let length = match start {
        _ if !worker.is_guided() => Length::Steps(1, walk::LONGEST_WITHOUT_CORPUS),
        None => Length::Steps(1, policy.longest_walk_from_nothing),
        Some(_) => Length::Runs(policy.runs_per_walk.0, policy.runs_per_walk.1),
    };
    Some(exploring(worker, pipeline, start, length))
}

/// Walks that keep every mutant. A costly start gets a single run.
fn exploring(worker: &Worker<'_>, pipeline: usize, start: Option<Admitted>, length: Length) -> Turn {
    let (policy, run_time) = (worker.pipelines[pipeline].size_policy, worker.pipelines[pipeline].run_time);
    let (room, max_slowness) = match worker.rng.chance(turn::PERCENT_ROOMY) {
        true => (policy.instructions.max(turn::ROOM), f32::INFINITY),
        false => (policy.instructions, policy.max_slowness),
    };
    let longest = (run_time.div_duration_f32(walk::RUN_TIME_PER_STEP) as u32).clamp(1, walk::MAX_STRIDE);
    let (stride, percent_crossovers) = ((longest.div_ceil(2), longest), policy.percent_crossovers);
    let edits = Edits { room, stride, percent_crossovers, ..Edits::PLAIN };
    let is_costly = start.is_some_and(Admitted::is_costly);
    let (length, time) =
        if is_costly { (Length::Runs(1, 1), Duration::ZERO) } else { (length, usual_time(worker, pipeline)) };
    let keeps = Keeps::All { max_slowness, trims_finds: worker.is_guided() && !is_costly };
    Turn { time, ..Turn::of_one_walk(pipeline, start, Walk { edits, keeps, budget: length.into() }) }
}

fn usual_time(worker: &Worker<'_>, pipeline: usize) -> Duration {
    turn::TIME.max(worker.pipelines[pipeline].run_time * turn::LEAST_RUNS)
}

pub fn on_fold(fold: Fold, budget: Budget) -> Walk {
    let (strategies, percent_longer) = (Strategies::ForFold, sweep::PERCENT_DOUBLE_STEPS);
    Walk { edits: Edits { strategies, percent_longer, ..Edits::PLAIN }, keeps: Keeps::OnFold(fold), budget }
}

/// The walk that cuts a find down to what reaches its new blocks, before it becomes a parent. Nearly
/// every step from there changes something that matters, and the runs are quick.
pub fn trimming(find: Run, room: u16) -> Walk {
    Walk {
        edits: Edits { strategies: Strategies::Shrinking, room, ..Edits::PLAIN },
        keeps: Keeps::SameBlocks(find),
        budget: Budget { time: Some(trim::MAX_TIME), ..Length::Misses(trim::PATIENCE).into() },
    }
}
