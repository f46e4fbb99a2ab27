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
//! LibAFL samples the workers' parents and carries their messages. The processes:
//!
//! ```text
//! supervisor    the caller: LLMP's broker, the corpus on disk, other campaigns, progress
//! ├─ triager    confirms, reduces and stores what the workers suspect
//! └─ nursery    sets the breakpoints, once
//!    └─ a worker for each job, replaced when it dies
//! ```

mod aim;
mod aimed_walk;
mod board;
mod costly;
mod diff;
mod error;
mod exchange;
mod folder;
mod fresh;
mod lessons;
mod loader;
mod message;
mod nursery;
mod own_pipelines;
mod ownership;
mod peers;
mod plan;
mod post_mortem;
mod process;
mod rewrites;
mod runner;
mod schedule;
mod seeds;
mod segments;
mod shape;
mod shares;
mod signals;
mod supervisor;
mod sweep;
mod tally;
mod tour;
mod triager;
mod trim;
mod tuning;
mod worker;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

pub use diff::Diff;
pub use error::CampaignError;
pub use irmut_coverage::Guidance;
pub use irmut_findings::{CampaignStats, Novelty, Reach, Record, Severity};
use irmut_mutation::Registry;
pub use irmut_run::{Settings as Pipeline, Subject};

/// What to fuzz, and with what means.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Campaign {
    /// Where the corpus and the findings go. A campaign resumes from what is there.
    pub folder: PathBuf,
    /// The pipelines and back ends to fuzz, which get equal time unless they are a [tour](Self::tour). All must have the same subject.
    pub pipelines: Vec<Pipeline>,
    /// Files, and folders of `.ll` and `.bc` files, to explore besides the built-in seeds.
    pub seeds: Vec<PathBuf>,
    /// Folders of findings to set aside.
    pub known: Vec<PathBuf>,
    /// A second LLVM, on which each finding is run to label it new or old.
    pub baseline: Option<Subject>,
    /// A patch to aim at. Its [tests](Diff::tests) belong among the seeds.
    pub diff: Option<Diff>,
    /// When to stop, reading the seeds included; without it, only at Ctrl-C.
    pub time: Option<Duration>,
    /// The number of workers.
    pub jobs: NonZeroUsize,
    /// Starts the workers' random streams.
    pub seed: u64,
    /// What counts as new.
    pub guidance: Guidance,
    /// The processor time after which LLVM counts as hung.
    pub timeout: Duration,
    /// The memory after which LLVM counts as blown up.
    pub memory_bytes: u64,
    /// Larger seed files are skipped.
    pub size_limit: usize,
    /// A loopback port on which other campaigns may join; 0 picks one.
    pub listen: Option<u16>,
    /// Campaigns to join, as `HOST:PORT`.
    pub connect: Vec<String>,
    /// Those of the pipelines that are part of a [tour](Self::tour).
    stops: Vec<tour::Stop>,
}

/// What a campaign tells its caller as it goes.
#[derive(Debug)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Summary {
    /// With those of earlier campaigns in the folder.
    pub stats: CampaignStats,
    /// Every finding in the folder.
    pub findings: Vec<Record>,
    /// Alarms that turned out to be known bugs.
    pub known: u64,
    /// Alarms that a fresh process did not confirm. Their inputs are in `unconfirmed/`.
    pub unconfirmed: u64,
    /// Faults in irmut itself.
    pub faults: u64,
    /// Alarms that wait in the folder for a later campaign to look at them.
    pub pending: u64,
    /// Inputs that came from other campaigns.
    pub imported: u64,
    /// Where this campaign's runs went.
    pub reach: Reach,
    /// Runs that did not get to the LLVM under test, or whose result did not get back, by cause.
    pub not_carried: BTreeMap<String, u64>,
    /// The runs of this campaign on which the oracle could not tell, by the short name of the reason.
    pub inconclusive: BTreeMap<String, u64>,
    /// The runs of this campaign alone.
    pub runs: u64,
    /// Seeds and stored inputs that have yet to be run once, before the search begins.
    pub unreplayed: u64,
}

impl Campaign {
    /// One job on `default<O2>`, until Ctrl-C.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            pipelines: vec![Pipeline::default()],
            seeds: Vec::new(),
            known: Vec::new(),
            baseline: None,
            diff: None,
            time: None,
            jobs: NonZeroUsize::MIN,
            seed: 0,
            guidance: Guidance::Blocks,
            timeout: irmut_findings::DEFAULT_TIMEOUT,
            memory_bytes: 2 << 30,
            size_limit: irmut_ir::DEFAULT_SIZE_LIMIT,
            listen: None,
            connect: Vec::new(),
            stops: Vec::new(),
        }
    }

    /// The LLVM under test, which all the pipelines share.
    pub(crate) fn subject(&self) -> Subject {
        self.pipelines.first().map(|pipeline| pipeline.subject.clone()).unwrap_or_default()
    }

    /// Fuzzes with the strategies of `registry` until the time is up or a signal asks it to stop.
    ///
    /// It forks, so call it while no other thread can hold a lock. It takes over `SIGINT`,
    /// `SIGTERM`, `SIGHUP` and `SIGTSTP`.
    pub fn run(&self, registry: Registry, mut tell: impl FnMut(Event<'_>)) -> Result<Summary, CampaignError> {
        supervisor::run(self, registry, &mut tell).map_err(CampaignError::with_ulimit)
    }
}
