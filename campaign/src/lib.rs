//! A fuzzing campaign that keeps going, and leaves distinct, reduced findings in a folder.
//!
//! ```no_run
//! use irmut_campaign::{Campaign, Event};
//!
//! let mut campaign = Campaign::new("irmut-out");
//! campaign.time = Some(std::time::Duration::from_secs(60));
//! let summary = campaign.run(irmut_strategies::registry(), |event| {
//!     if let Event::Finding(record) = event {
//!         println!("{}", record.title);
//!     }
//! })?;
//! println!("{} runs", summary.stats.execs);
//! # Ok::<(), irmut_campaign::CampaignError>(())
//! ```
//!
//! The processes:
//!
//! ```text
//! supervisor    the caller: the corpus and the alarms on disk, other campaigns, progress
//! ├─ triager    confirms, reduces and stores what the workers suspect
//! └─ nursery    sets the breakpoints, once
//!    └─ a worker in each seat, replaced when it dies
//! ```

mod aim;
mod board;
mod corpus;
mod error;
mod examples;
mod exchange;
mod folder;
mod lessons;
mod loader;
mod message;
mod nursery;
mod own_pipelines;
mod ownership;
mod patch;
mod peers;
mod pipeline;
mod process;
mod reached;
mod rewrites;
mod seeds;
mod shape;
mod shares;
mod signals;
mod supervisor;
mod tally;
mod tour;
mod triager;
mod tuning;
mod undertaking;
mod worker;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

pub use error::CampaignError;
pub use irmut_coverage::Guidance;
use irmut_findings::{CampaignStats, Record};
use irmut_mutation::Registry;
use irmut_run::{Job, Sandbox, Subject};
pub use patch::Patch;
pub use tour::back_ends;

/// The pipelines and back ends that a campaign fuzzes.
#[derive(Clone, Debug)]
pub enum Scope {
    /// The listed pipelines, which get equal time. All must have the same subject.
    Named(Vec<Job>),
    /// All that the subject of this job has, each like it in all else. Time goes where new code
    /// and new bugs appear. The [seed](Campaign::seed) picks a few short pipelines.
    Tour(Box<Job>),
}

/// What to fuzz, and with what means.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// Where the corpus and the findings go. A campaign resumes from what is there.
    pub folder: PathBuf,
    /// What to fuzz.
    pub scope: Scope,
    /// Files, and folders of `.ll` and `.bc` files, to explore besides the built-in seeds.
    pub seeds: Vec<PathBuf>,
    /// Folders of findings to set aside.
    pub known: Vec<PathBuf>,
    /// A second LLVM, on which each finding is run to label it new or old.
    pub baseline: Option<Subject>,
    /// A patch to aim at, whose tests are seeds too.
    pub patch: Option<Patch>,
    /// When to stop, reading the seeds included; without it, only at Ctrl-C.
    pub time: Option<Duration>,
    /// The number of workers.
    pub jobs: NonZeroUsize,
    /// The seed of the workers' random streams.
    pub seed: u64,
    /// What counts as new.
    pub guidance: Guidance,
    /// The time after which LLVM counts as hung, and the memory after which it counts as blown up.
    pub sandbox: Sandbox,
    /// Larger seed files are skipped.
    pub size_limit: usize,
    /// A folder through which campaigns exchange their corpora.
    pub share: Option<PathBuf>,
    /// Whether mutants and findings have only what the [seeds](Self::seeds) have.
    pub stays_within_seeds: bool,
    /// The seeds of each pipeline, where there are too many pipelines for each to run every seed.
    named_by_seeds: Vec<own_pipelines::Named>,
}

/// What a campaign tells its caller as it goes.
#[derive(Debug)]
pub enum Event<'a> {
    /// Something that a user should read.
    Note(String),
    /// The figures so far, several times a second.
    Progress(&'a Summary),
    /// A bug that the folder did not have.
    Finding(&'a Record),
}

/// Where a campaign stands.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The figures, with those of earlier campaigns in the folder.
    pub stats: CampaignStats,
    /// Every finding in the folder.
    pub findings: Vec<Record>,
    /// Alarms that turned out to be known bugs.
    pub known: u64,
    /// Alarms that a fresh process did not confirm. Their inputs are in `unconfirmed/`.
    pub unconfirmed: u64,
    /// Faults in irmut itself.
    pub faults: u64,
    /// Inputs that came from other campaigns.
    pub imported: u64,
    /// Runs that did not get to the LLVM under test, or whose result did not get back, by cause.
    pub not_carried: BTreeMap<String, u64>,
    /// The runs of this campaign on which the oracle could not tell, by the short name of the reason.
    pub inconclusive: BTreeMap<String, u64>,
    /// Seeds and stored inputs that have yet to be run once, before the search begins.
    pub unreplayed: u64,
}

impl Campaign {
    /// A campaign of one worker on `default<O2>`, until Ctrl-C.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            scope: Scope::Named(vec![Job::default()]),
            seeds: Vec::new(),
            known: Vec::new(),
            baseline: None,
            patch: None,
            time: None,
            jobs: NonZeroUsize::MIN,
            seed: 0,
            guidance: Guidance::Blocks,
            sandbox: Sandbox { memory_bytes: 2 << 30, ..Sandbox::default() },
            size_limit: irmut_ir::DEFAULT_SIZE_LIMIT,
            share: None,
            stays_within_seeds: false,
            named_by_seeds: Vec::new(),
        }
    }

    /// The user's seeds, and then the patch's tests.
    pub(crate) fn seed_paths(&self) -> Vec<PathBuf> {
        let tests = self.patch.iter().flat_map(|patch| patch.tests.keys());
        self.seeds.iter().chain(tests).cloned().collect()
    }

    /// The LLVM under test, which all the pipelines share.
    pub(crate) fn subject(&self) -> Subject {
        match &self.scope {
            Scope::Named(named) => named.first().map(|job| job.subject.clone()).unwrap_or_default(),
            Scope::Tour(common) => common.subject.clone(),
        }
    }

    /// Fuzzes with the strategies of `registry` until the time is up or a signal asks it to stop.
    ///
    /// The campaign forks, so start it while no other thread can hold a lock. It takes over `SIGINT`,
    /// `SIGTERM`, `SIGHUP` and `SIGTSTP`.
    pub fn run(&self, registry: Registry, mut tell: impl FnMut(Event<'_>)) -> Result<Summary, CampaignError> {
        supervisor::run(self, registry, &mut tell).map_err(CampaignError::with_ulimit)
    }
}
