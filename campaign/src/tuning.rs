//! The numbers that steer the search, with the reason for each. They decide how fast bugs are
//! found, never what counts as one; `benches/peer` measures a change.

use std::time::Duration;

use irmut_run::Harness;
use irmut_run::execution::can_run;
use irmut_run::facts::has_standard_pipeline;

use crate::shape::Shape;

/// A turn is what a worker does with one parent.
pub mod turn {
    use super::Duration;

    /// The processor time of a turn. It is fixed so that a fast parent gets more mutants.
    pub const TIME: Duration = Duration::from_millis(7);
    /// The least runs in a turn, so that reading the parent stays a small part of a slow pipeline's time.
    pub const LEAST_RUNS: u32 = 10;
    /// Mutants of a parent of up to this many instructions stay about as large as it is.
    pub const ROOM: u16 = 20;
    /// Even a lone pass gets some turns at the size of [`ROOM`], since loops and vectorisable rows need it.
    pub const PERCENT_ROOMY: u32 = 6;
}

/// A walk is a chain of mutants, each made from the last. A stride is the steps between two of its runs.
pub mod walk {
    use super::Duration;

    /// A stride gets one step for each this much that a run takes, so that mutating stays a fair share.
    pub const RUN_TIME_PER_STEP: Duration = Duration::from_micros(220);
    /// Longer strides pass over mutants that would have found something.
    pub const MAX_STRIDE: u32 = 3;
    /// With no corpus to build on, long walks are the only way to get far.
    pub const LONGEST_WITHOUT_CORPUS: u32 = 16;
}

/// The user's seeds get most turns at first, since that is where the user expects bugs, and a few for ever.
pub mod user_seeds {
    use super::Duration;

    pub const PERCENT_AT_FIRST: f64 = 99.0;
    pub const PERCENT_AT_LAST: f64 = 10.0;
    pub const HALF_LIFE: Duration = Duration::from_secs(40);
    /// A back end makes so few runs in that time that it would leave the seeds all but untried.
    pub const HALF_LIFE_IN_RUNS: f64 = 20_000.0;
    /// The share of those turns that keep the seed's shape, which is what took it to the code that the user cares about.
    pub const PERCENT_IN_PLACE: u32 = 88;
    /// Factors on the strategies that change one operand, constant, operation or flag in its place. A mutant that has
    /// run is not run again, so those with few choices can have a large share: they give way once their pairs are tried.
    pub const IN_PLACE: &[(&str, u32)] = &[
        ("hazard", 150),
        ("operand", 80),
        ("constant", 50),
        ("immediate", 80),
        ("opcode", 48),
        ("predicate", 30),
        ("shuffle-operands", 14),
        ("fast-math", 20),
        ("wrap-flags", 50),
        ("exact", 30),
        ("poison-flags", 120),
        ("address", 50),
        ("access", 300),
        ("induction", 150),
        ("edge", 28),
        ("move", 40),
        ("convention", 50),
        ("frame", 90),
        ("signature", 50),
        ("tail-call", 90),
        ("attributes", 25),
        ("promises", 60),
        ("retype", 8),
        ("resize", 12),
        ("recast", 8),
        ("delete", 4),
    ];
}

/// Entries of which a single run can outlast many turns.
pub mod costly {
    use super::Duration;

    /// A large entry has the bitcode of about a thousand instructions.
    pub const LARGE_BYTES: usize = 16 << 10;
    /// A turn is slow if it takes this long and this many usual runs. Neither alone will do, since
    /// pipelines differ, and the first runs of a campaign meet many breakpoints.
    pub const SLOW_TURN: Duration = Duration::from_millis(100);
    pub const SLOW_TURN_IN_RUNS: u32 = 100;
    /// The other entries earn the costly ones this part of their own time, which makes a quarter of all.
    pub const CREDIT_DIVISOR: u32 = 3;
}

/// The time of the pipelines of a tour.
pub mod shares {
    use super::Duration;

    /// A turn's deposit is about what a worker's death costs. More would starve the vectorisers, which crash often and in many ways.
    pub const DEPOSIT: Duration = Duration::from_millis(150);
    /// A pipeline's luck is that of about this much of its latest time.
    pub const MEMORY: Duration = Duration::from_secs(2);
    /// The least and the most that luck makes of a share. Bugs also lie in code that has long been reached.
    pub const NOVELTY_RANGE: (f64, f64) = (0.7, 1.3);
    /// The share of a pipeline that one of LLVM's own tests names. It grows with the root of their number.
    pub const OF_ONE_TEST: f32 = 1.5;
    /// The same for its unlisted bugs on everyday types, against what its time would bring in other pipelines.
    pub const BUGS_RANGE: (f64, f64) = (0.5, 3.0);
}

/// The short pipelines of a tour that the campaign's seed picks.
pub mod mixes {
    pub const COUNT: usize = 4;
    pub const PASSES: usize = 3;
    pub const SHARE: f32 = 2.0;
}

/// A lone pass's turns on fresh functions.
pub mod fresh {
    /// The share of turns after the opening. With more, the corpus would seldom get to the folds that need several edits.
    pub const PERCENT_OF_TURNS: u32 = 35;
    /// One step makes an idiom, and the others put it into a context. The opening takes one fewer.
    pub const LONGEST_WALK: u32 = 3;
    /// The opening ends once this many walks in a row have found nothing: at once for a loop pass, and
    /// after some seconds for instcombine.
    pub const PATIENCE: u32 = 100;
    /// A rewrite that has been judged fewer times than this is swept, for a few runs.
    pub const RARE_BELOW: u8 = 2;
    pub const VARIANTS: u32 = 6;
}

/// The search for a [smaller example](crate::examples) of a block.
pub mod examples {
    /// An example of two operations and a `ret` holds little but its fold.
    pub const SMALL_ENOUGH: usize = 3;
    /// How often a block gets its breakpoint back. Each time costs a trap, and common blocks are most of all.
    pub const CHANCES: u8 = 24;
    /// A pass without fresh turns seldom shares a block with one that has them, so its trips count as this many.
    pub const COST_OF_ANOTHER_PASS: u8 = 8;
}

/// A sweep varies a find's flags, types, constants and uses for as long as it still reaches one of its new blocks.
pub mod sweep {
    /// A sweep draws this many finds, and takes the one that is smallest and has had fewest turns. Unlike a new block,
    /// a bug is as likely next to an early find as next to a late one.
    pub const CANDIDATES: u32 = 4;
    /// A sweep has this many runs for types and constants, and more for each flag that the input could have and each call.
    pub const LEAST_RUNS: u32 = 12;
    pub const RUNS_PER_FLAG: u32 = 2;
    pub const RUNS_PER_CALL: u32 = 6;
    /// A sweep ends before that once it has taken this many usual turns.
    pub const LONGEST_IN_TURNS: u32 = 3;
    /// Some edits break a fold unless a second goes with them.
    pub const PERCENT_DOUBLE_STEPS: u32 = 20;
    /// Each flag makes more of the source poison, which hides a bug. So most are only tried, one at a time.
    pub const PERCENT_KEEPING_A_FLAG: u32 = 25;
    /// The instructions that a walk may add. With more, most steps would land beside the fold.
    pub const GROWTH: usize = 2;
    /// The new blocks that are kept with a find, to choose from.
    pub const GOALS: usize = 8;
    /// A study keeps to one in this many of a find's goals, the last ones. The earlier are mostly in analyses of its operands.
    pub const GOALS_FOR_EACH_KEPT: usize = 4;
    /// A find that offers a study more choices than this is too large for any one of them to be likely to matter.
    pub const MOST_CHOICES: u32 = 40;
    /// Factors on the strategies that leave a fold's shape as it is.
    pub const EMPHASIS: &[(&str, u32)] = &[
        ("hazard", 50),
        ("fast-math", 24),
        ("wrap-flags", 12),
        ("exact", 12),
        ("poison-flags", 14),
        ("common-flag", 14),
        ("retype", 16),
        ("resize", 10),
        ("constant", 10),
        ("immediate", 24),
        ("second-use", 5),
        ("constant-expression", 6),
        ("predicate", 4),
        ("shuffle-operands", 4),
        ("opcode", 3),
        ("promises", 10),
        ("attributes", 16),
        ("access", 12),
        ("gep", 8),
        ("metadata", 10),
        ("operand", 2),
        ("move", 4),
        ("induction", 16),
        ("address", 10),
        ("edge", 6),
    ];
}

/// How hard the oracle looks at a run.
pub mod effort {
    /// From this many earlier judgements of its rarest rewrite on, a run gets this part of the usual effort.
    pub const STEPS: [(u8, f32); 2] = [(1, 0.5), (16, 0.25)];
    /// A user's own seed runs once as it is, and a bug that it shows must not be left to luck.
    pub const FOR_A_USERS_SEED: f32 = 4.0;
}

/// Searching around a patch.
pub mod aim {
    /// The other turns go on as usual, and may find ways into the patch that its tests do not show.
    pub const PERCENT_OF_TURNS: u32 = 90;
    /// The tests are where the patch is known to fire. The other aimed turns start from finds that reach it.
    pub const PERCENT_FROM_TESTS: u32 = 40;
    /// A turn draws this many such finds, and takes the one with the rarest block.
    pub const CANDIDATES: usize = 4;
    /// The runs are enough for a few edits that matter to add up.
    pub const RUNS_PER_TURN: u32 = 150;
    /// The instructions that a walk may add which is not kept to details. A new shape needs more than a sweep allows.
    pub const GROWTH: usize = 12;
    /// Without line tables, this many of the tests' own blocks are watched, since each costs a trap in every run.
    pub const MAX_BLOCKS: usize = 64;
}

/// How good a parent a new find is expected to be. A seed has 1.
pub mod appeal {
    use super::Duration;

    /// What took many runs to find is rare. A find matches a seed after about this many.
    pub const RUNS_TO_MATCH_A_SEED: f32 = 5000.0;
    /// The rarity of the very first finds, which must still get turns.
    pub const LEAST_RARITY: f32 = 0.25;
    /// Unreached blocks just after a find's own are its openings. This many count as one.
    pub const BLOCKS_PER_OPENING: f32 = 8.0;
    /// More than this many mostly means a large function that is new, not a better parent.
    pub const MAX_OPEN_BLOCKS: usize = 64;
    /// The openings of a find that has no unreached block next to it.
    pub const LEAST_OPENINGS: f32 = 0.5;
    /// The power is below 1, so that no one find takes all the turns.
    pub const POWER: f32 = 0.8;
    /// Mutants take after their parent, and one that the oracle cannot judge can hide a miscompile.
    pub const IF_INCONCLUSIVE: f32 = 0.1;
    /// A run that changed nothing has only found one more way to give up.
    pub const IF_UNCHANGED: f32 = 0.3;
    /// One run's time is noisy, so only this much of its ratio to the usual time is believed.
    pub const SLOWNESS_RANGE: (f32, f32) = (0.5, 8.0);
    /// About what a breakpoint costs when it fires, which is not the input's slowness.
    pub const TRAP_TIME: Duration = Duration::from_micros(8);
}

/// How fast a parent's chance of a turn falls.
pub mod merit {
    /// Merit falls with a parent's size, since a step on a large one mostly changes something that does not matter.
    pub const SIZE_POWER: i32 = 3;
    /// No parent starts with less, so that one can always be drawn.
    pub const LEAST: f64 = 1e-9;

    /// What divides a parent's merit. The first mutants of a parent find most, and a shallow bug
    /// that its mutants keep meeting must not starve the search.
    pub fn wear(turns: f64, setbacks: f64) -> f64 {
        turns * turns.sqrt() * setbacks.powi(3)
    }
}

/// Trimming shrinks a find for as long as it still reaches its new blocks.
pub mod trim {
    use super::Duration;

    /// At first nearly every run finds something, and there is no time to trim it all.
    pub const TRIALS_PER_RUN: f32 = 0.25;
    /// After this many failed trials in a row, little is left to remove.
    pub const PATIENCE: u32 = 10;
    /// The time for one find is limited, so that many slow trials do not pass for one hang.
    pub const MAX_TIME: Duration = Duration::from_millis(200);
    /// A find with more new features needs most of its code for one or another.
    pub const MAX_FEATURES: usize = 64;
}

/// After this long a worker makes way for a new one, and whatever LLVM has leaked goes with it.
pub const WORKER_LIFETIME: Duration = Duration::from_secs(120);

/// A worker suspects a hang after this part of the timeout. That is cheap, since the triager waits for all of it.
pub const TIMEOUT_DIVISOR: u32 = 4;

/// A small parent has the bitcode of a few dozen instructions.
pub const SMALL_PARENT_BYTES: usize = 3 << 10;

/// The share of the workers' time that the triager may spend on buckets whose last alarm was nothing new.
pub const TRIAGE_SHARE_FOR_REPEATS: f64 = 0.15;

/// The time beyond that share which a bucket gets for each of its findings after the first.
pub const TRIAGE_CREDIT: Duration = Duration::from_millis(1500);

/// How small a pipeline's mutants are kept, and how far they stray from their parent.
#[derive(Clone, Copy)]
pub struct SizePolicy {
    /// See [`irmut_mutation::Mutator::set_comfortable_size`].
    pub instructions: u16,
    /// What a parent may add to the bitcode of an empty module before it is picked less.
    pub bytes: f64,
    /// How hard a parent's run time counts against it.
    pub slowness_power: i32,
    /// A walk ends at a run that takes this many times the usual.
    pub max_slowness: f32,
    /// The least and the most runs of a walk. Its first ones find most.
    pub runs_per_walk: (u32, u32),
    /// The share of walks that may splice in code of another entry.
    pub percent_crossovers: u32,
    /// Whether the pipeline gets turns on fresh functions.
    pub has_fresh_turns: bool,
    /// The share of the other turns that study a find, as long as some find has not been studied.
    pub percent_studies: u32,
    /// The share of the rest that are [sweeps](sweep).
    pub percent_sweeps: u32,
    /// Factors on the strategies for the first step from the empty module. With none, it is a step like any other.
    pub openers: &'static [(&'static str, u32)],
    /// The share of the remaining turns that start from the empty module, for shapes that no parent has.
    pub percent_from_nothing: u32,
    /// The most steps of a walk in such a turn.
    pub longest_walk_from_nothing: u32,
    /// The part of the quick oracle's inputs and steps that a new rewrite gets.
    pub effort: f32,
    /// A turn on a small parent is suspected of hanging after this long at the most.
    pub patience_with_small: Duration,
}

impl SizePolicy {
    /// A lone pass costs what its input's size costs, and small functions reach just as much of it.
    pub const LEAN: Self = Self {
        instructions: 7,
        bytes: 250.0,
        slowness_power: 2,
        max_slowness: 1.5,
        runs_per_walk: (2, 4),
        percent_crossovers: 5,
        has_fresh_turns: true,
        percent_studies: 70,
        percent_sweeps: 50,
        openers: &[],
        percent_from_nothing: 3,
        longest_walk_from_nothing: walk::LONGEST_WITHOUT_CORPUS,
        // Four times the inputs show only half as many again of a peephole's bugs.
        effort: 0.6,
        patience_with_small: Duration::from_millis(800),
    };

    /// A loop, a row or a call graph takes a dozen instructions before the pass has anything to do.
    pub const REGION: Self = Self {
        instructions: 14,
        bytes: 500.0,
        max_slowness: 3.0,
        has_fresh_turns: false,
        percent_studies: 20,
        openers: &[("loop", 30), ("row", 30), ("traced-loop", 60)],
        percent_from_nothing: 12,
        longest_walk_from_nothing: 8,
        effort: 0.75,
        ..Self::LEAN
    };

    /// A vectoriser's bugs lie in how its blocks combine, so new trees go on finding them after all blocks are reached.
    pub const TREES: Self = Self {
        instructions: 20,
        bytes: 500.0,
        slowness_power: 1,
        max_slowness: 6.0,
        percent_studies: 2,
        percent_sweeps: 15,
        openers: &[("row", 10_000), ("loop", 300)],
        percent_crossovers: 0,
        percent_from_nothing: 65,
        longest_walk_from_nothing: 3,
        effort: 0.3,
        ..Self::REGION
    };

    pub const LOOPS: Self = Self {
        instructions: 14,
        openers: &[("loop", 10_000), ("scalar-loop", 1500), ("traced-loop", 5000)],
        ..Self::TREES
    };

    pub const COUNTERS: Self = Self {
        instructions: 10,
        bytes: 300.0,
        openers: &[("loop", 1000), ("scalar-loop", 3000), ("traced-loop", 20_000)],
        ..Self::TREES
    };

    /// A whole pipeline or back end has a high fixed cost, which a larger function spreads.
    pub const ROOMY: Self = Self {
        instructions: 40,
        bytes: 350.0,
        slowness_power: 1,
        max_slowness: f32::INFINITY,
        runs_per_walk: (1, 2),
        percent_crossovers: 15,
        percent_studies: 0,
        has_fresh_turns: false,
        openers: &[("loop", 200), ("traced-loop", 200), ("row", 150), ("call-chain", 100), ("pressure", 50)],
        percent_from_nothing: 25,
        longest_walk_from_nothing: 6,
        effort: 1.0,
        patience_with_small: Duration::MAX,
        ..Self::LEAN
    };

    /// Wrong code mostly takes one to three operations on an odd type. More would hide it behind
    /// poison, or behind a bug that is known. Frames and the passes after selection need whole programs, which cannot be undefined.
    pub const BACK_END: Self = Self {
        instructions: 6,
        slowness_power: 1,
        max_slowness: 4.0,
        runs_per_walk: (1, 2),
        has_fresh_turns: false,
        openers: &[
            ("call-chain", 280),
            ("pressure", 115),
            ("optimized-program", 65),
            ("loop", 8),
            ("row", 8),
        ],
        percent_studies: 0,
        percent_sweeps: 30,
        percent_from_nothing: 55,
        longest_walk_from_nothing: 3,
        ..Self::LEAN
    };

    pub fn of(harness: &Harness, shape: Shape) -> Self {
        let (codegen, oracle) = (harness.job().codegen(), &harness.job().oracle);
        if codegen.is_some() && oracle.is_some() && can_run(harness.target().triple()) {
            Self::BACK_END
        } else if has_standard_pipeline(harness.passes()) || codegen.is_some() {
            Self::ROOMY
        } else {
            shape.size_policy()
        }
    }
}
