//! A turn as a value. [`kinds`](super::kinds) makes turns, and [`walk`](super::walk) takes them.
//!
//! A turn is one or more walks from one start. A walk is a chain of mutants, each made from the last one
//! that it kept, and a stride is the mutator's steps between two of its runs.

use std::time::Duration;

use super::costly::Admitted;
use super::runner::Run;

pub struct Turn {
    pub pipeline: usize,
    /// The entry that each walk starts from. `None` is the empty module.
    pub start: Option<Admitted>,
    pub walk: Walk,
    /// Further walks begin until the turn has taken this much processor time.
    pub time: Duration,
    pub after_each_walk: Option<Sequel>,
}

impl Turn {
    pub fn of_one_walk(pipeline: usize, start: Option<Admitted>, walk: Walk) -> Self {
        Self { pipeline, start, walk, time: Duration::ZERO, after_each_walk: None }
    }
}

pub struct Walk {
    pub edits: Edits,
    pub keeps: Keeps,
    pub budget: Budget,
}

/// How a walk makes its next mutant.
#[derive(Clone, Copy)]
pub struct Edits {
    pub strategies: Strategies,
    /// Mutants tend towards this many instructions, or towards a larger parent's size. On a fold they stay at their start's.
    pub room: u16,
    /// The least and the most that a walk draws its stride from.
    pub stride: (u32, u32),
    /// The share of strides that take one step more.
    pub percent_longer: u32,
    /// The share of walks that may splice in code of another entry.
    pub percent_crossovers: u32,
    /// Whether the first run is of the start as it is.
    pub runs_start: bool,
}

impl Edits {
    /// The plainest edits take one step for each run.
    pub const PLAIN: Self = Self {
        strategies: Strategies::ForShape,
        room: 0,
        stride: (1, 1),
        percent_longer: 0,
        percent_crossovers: 0,
        runs_start: false,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategies {
    /// All strategies, with more weight on those that make the pipeline's shape.
    ForShape,
    /// All strategies, with more weight on those that leave a fold's shape as it is.
    ForFold,
    /// All strategies, with most weight on those that change one detail and add no code.
    InPlace,
    Shrinking,
    /// Each choice of the strategy with this name in turn, up to the last.
    InTurn(&'static str),
}

/// Which mutants a walk goes on from. Whatever reaches new code joins the corpus besides.
pub enum Keeps {
    /// The walk makes no mutant, and only tries whether its start is a good parent.
    Nothing,
    /// Every mutant, up to one that cannot be judged or takes `max_slowness` times the usual.
    All { max_slowness: f32, trims_finds: bool },
    /// Every mutant. One that this worker has run before is not run again, so the few that are a single
    /// edit from a seed soon leave the time to those that are two edits away.
    AllOnce,
    /// No mutant, so that each is one stride from the start.
    Start,
    /// Most bugs are a flag, a width, a lane or a use away from an input on which their fold fires, and most
    /// edits stop it from firing. So this keeps only the mutants on which it still does.
    OnFold(Fold),
    /// The mutants that still reach all the new blocks of this run, which the run of each kept one replaces.
    SameBlocks(Run),
}

/// How a walk tells that its fold has fired.
pub enum Fold {
    /// The run reached these blocks.
    Blocks(Vec<u32>),
    /// The passes changed something.
    AnyRewrite,
    /// The run reached the [watched block](crate::aim) at this place, or a rarer one, which is the goal from
    /// then on. The run of the start sets the first goal.
    Patch(Option<usize>),
}

impl Keeps {
    /// Whether the walk goes back to its last kept mutant after a run that it does not keep.
    pub fn goes_back(&self) -> bool {
        matches!(self, Self::Start | Self::OnFold(_) | Self::SameBlocks(_))
    }

    /// The blocks whose breakpoints are set again for each run.
    pub fn sought(&self) -> &[u32] {
        match self {
            Self::OnFold(Fold::Blocks(blocks)) => blocks,
            Self::SameBlocks(run) => &run.new,
            _ => &[],
        }
    }
}

/// When a walk ends.
#[derive(Clone, Copy)]
pub struct Budget {
    pub length: Length,
    /// The processor time after which no run begins.
    pub time: Option<Duration>,
    /// Whether each run has the time after which LLVM counts as hung, which is otherwise for the whole turn.
    pub renews_limit: bool,
}

impl From<Length> for Budget {
    fn from(length: Length) -> Self {
        Self { length, time: None, renews_limit: false }
    }
}

/// Each pair is the least and the most that a walk draws from.
#[derive(Clone, Copy)]
pub enum Length {
    Steps(u32, u32),
    Runs(u32, u32),
    /// The more flags and attributes the start can have, the more ways its fold has to be wrong.
    RunsByFlags,
    /// The walk ends after this many mutants in a row that it does not keep.
    Misses(u32),
}

/// What follows a walk.
#[derive(Clone, Copy)]
pub enum Sequel {
    /// The walk counts towards the end of its pipeline's opening, unless it found something.
    CountBarren,
    /// A walk that ends in a rare rewrite goes on with a short sweep. Many folds serve any operation, and so
    /// reach no new block with the one that they get wrong.
    SweepRareRewrite,
    /// Each hazard is tried on the mutant that the walk ended at.
    TryHazards,
}
