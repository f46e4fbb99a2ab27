//! `irmut fuzz`, which runs a campaign.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use irmut::campaign::{Campaign, Patch, Scope, back_ends};
use irmut_findings::Conclusion;
use irmut_mutation::env_choice;
use irmut_run::{DEFAULT_PASSES, DEFAULT_TIMEOUT, Harness, Job, Sandbox, Subject};

use crate::files::{Inputs, failure_in, note, print_coloured};
use crate::how::JobArguments;
use crate::jobs::Jobs;
use crate::mutate::Selection;
use crate::progress::{Progress, summary_text};
use crate::severity::MinSeverity;
use crate::status::{CommandResult, Failure};
use crate::subject::BaselineArguments;

/// Seeds or a patch that name no pipeline get one pass that is quick and rich in bugs, and the pipeline
/// that most people use.
const USUAL_PIPELINES: [&str; 2] = ["instcombine", DEFAULT_PASSES];

#[derive(clap::Args)]
pub struct Args {
    /// Files, or folders of .ll and .bc files, to explore first
    #[arg(value_name = "SEED")]
    seeds: Vec<PathBuf>,

    #[arg(
        long,
        help_heading = "What to run",
        value_name = "P",
        help = "A pipeline; repeat it for several [default: those that the seeds name, else instcombine and default<O2>; with no seeds, all of LLVM]"
    )]
    passes: Vec<String>,

    #[command(flatten)]
    job: JobArguments,

    #[command(flatten)]
    baseline: BaselineArguments,

    /// Aim at the lines that this unified diff changes, and take the test functions that it touches as seeds; - is standard input
    #[arg(long, help_heading = "What to run", value_name = "FILE")]
    diff: Option<PathBuf>,

    /// The folder for the corpus and the findings; a campaign resumes from what is there
    #[arg(long, help_heading = "The campaign", value_name = "DIR", default_value = "irmut-out")]
    out: PathBuf,

    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, help_heading = "The campaign", value_name = "SECONDS")]
    time: Option<u32>,

    #[command(flatten)]
    jobs: Jobs,

    /// Starts the random streams [default: random]
    #[arg(long, help_heading = "The campaign", value_name = "N")]
    seed: Option<u64>,

    /// Look only for crashes, hangs and invalid IR
    #[arg(long, help_heading = "What counts as a finding")]
    no_oracle: bool,

    #[command(flatten)]
    selection: Selection,

    #[command(flatten)]
    severity: MinSeverity,

    /// Set aside the bugs in this folder
    #[arg(long, help_heading = "The campaign", value_name = "DIR")]
    known: Vec<PathBuf>,

    /// The processor time after which LLVM counts as hung
    #[arg(long, help_heading = "What counts as a finding", value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT.as_secs() as u32, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

    /// The memory after which LLVM counts as blown up
    #[arg(long, help_heading = "What counts as a finding", value_name = "MIB", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(512..))]
    memory: u32,

    /// Exchange inputs with the other campaigns that name this folder
    #[arg(long, help_heading = "The campaign", value_name = "DIR")]
    share: Option<PathBuf>,

    /// Keep mutants and findings to the types, instructions, intrinsics, flags and attributes that the seeds have
    #[arg(long, help_heading = "Mutation")]
    within_seeds: bool,
}

impl Args {
    /// What to fuzz on `subject`. `campaign` has its seeds, which may name pipelines of their own.
    fn scope(&self, subject: &Subject, campaign: &mut Campaign) -> Result<Scope, Failure> {
        let mut plain = Job::on(subject);
        if self.no_oracle || !Job::oracle_is_wanted()? {
            plain.oracle = None;
        }
        let mut common = self.job.applied_to(plain.clone());
        if self.passes.is_empty() && !self.job.codegen {
            if campaign.seeds.is_empty() && campaign.patch.is_none() {
                return Ok(Scope::Tour(common.into()));
            }
            let own = campaign.pipelines_of_seeds(&common, note)?;
            let usual = USUAL_PIPELINES.map(|passes| common.with_passes(passes));
            if own.is_empty() {
                note(format!(
                    "no seed names a pipeline that irmut can run, so it takes {}",
                    USUAL_PIPELINES.join(" and ")
                ));
            }
            return Ok(Scope::Named(if own.is_empty() { usual.into() } else { own }));
        }
        let mut generating = if self.job.is_bare() { back_ends(&common) } else { Vec::new() };
        // An older LLVM does not know every processor.
        generating.retain(|job| Harness::new(job).is_ok());
        if self.job.codegen {
            generating.extend(generating.is_empty().then(|| self.job.job(plain)));
            // The processor is then the back end's alone.
            (common.cpu, common.features) = Default::default();
        }
        Ok(Scope::Named(
            self.passes.iter().map(|passes| common.with_passes(passes)).chain(generating).collect(),
        ))
    }
}

pub fn run(args: &Args, size_limit_mib: u32) -> CommandResult {
    let mut campaign = Campaign::new(&args.out);
    let subject = args.job.subject.subject()?;
    campaign.baseline = args.baseline.baseline(&subject)?;
    (campaign.seeds, campaign.known) = (args.seeds.clone(), args.known.clone());
    campaign.size_limit = (size_limit_mib as usize) << 20;
    if let Some(path) = &args.diff {
        let text = Inputs::new(size_limit_mib).bytes(path)?;
        let tell = |text| note(failure_in(path, text).message);
        let patch = Patch::new(&text, path, &subject, !args.seeds.is_empty(), tell);
        campaign.patch = Some(patch.map_err(|cause| failure_in(path, cause))?);
    }
    campaign.time = args.time.map(|seconds| Duration::from_secs(seconds.into()));
    campaign.jobs = args.jobs.count();
    campaign.seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()));
    campaign.scope = args.scope(&subject, &mut campaign)?;
    campaign.guidance = env_choice("IRMUT_COVERAGE")?;
    campaign.sandbox = Sandbox {
        timeout: Duration::from_secs(args.timeout.into()),
        memory_bytes: u64::from(args.memory) << 20,
    };
    (campaign.share, campaign.stays_within_seeds) = (args.share.clone(), args.within_seeds);

    let mut progress = Progress::new(&args.out, args.severity.least);
    let summary = campaign.run(args.selection.registry()?, |event| progress.show(event));
    drop(progress);
    let summary = summary?;
    let conclusion = Conclusion::new(&summary.stats, &summary.findings, args.severity.least);
    print_coloured(format!("{conclusion}\n{}", summary_text(&summary, &args.out, args.severity.least)))?;
    Ok(conclusion.status())
}
