//! The flags that say what to run an input through.

use std::time::Duration;

use irmut::ir::Codegen;
use irmut_run::{DEFAULT_TIMEOUT, Job, Sandbox, Subject, ToolFlags};

use crate::status::Failure;
use crate::subject::SubjectArguments;
use crate::tasks::Task;

/// The back end, the processor, the target and the LLVM, which every command that runs passes takes.
#[derive(clap::Args)]
#[command(next_help_heading = "What to run")]
pub struct JobArguments {
    /// Generate code, as llc does with the machine verifier on, and run it
    #[arg(long)]
    pub codegen: bool,

    /// The optimisation level of --codegen [default: 2; `fuzz` goes round several settings if none is given]
    #[arg(short = 'O', value_name = "0-3", requires = "codegen", value_parser = clap::value_parser!(u8).range(..=3))]
    level: Option<u8>,

    /// The processor that the passes or --codegen are to work for
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,

    /// Its features
    #[arg(long, value_name = "+A,-B", allow_hyphen_values = true)]
    mattr: Vec<String>,

    /// Select instructions with GlobalISel, falling back to SelectionDAG
    #[arg(long, requires = "codegen")]
    global_isel: bool,

    /// Override each module's triple and data layout
    #[arg(long, value_name = "T")]
    pub mtriple: Option<String>,

    #[command(flatten)]
    pub subject: SubjectArguments,
}

impl JobArguments {
    pub fn names_a_machine(&self) -> bool {
        self.mtriple.is_some() || self.mcpu.is_some() || !self.mattr.is_empty()
    }

    /// A job with all that these flags say, but for the subject and `--codegen` itself.
    pub fn applied_to(&self, job: Job) -> Job {
        let (mtriple, mcpu, mattr) = (self.mtriple.clone(), self.mcpu.clone(), self.mattr.clone());
        let (level, global_isel) = (self.level, self.global_isel.then_some(true));
        let options = self.subject.llvm_option.clone();
        ToolFlags { mtriple, mcpu, mattr, level, global_isel, options, ..ToolFlags::default() }
            .applied_to(job)
    }

    /// As [`Self::applied_to`], and `--codegen` takes the place of the job's own work and processor.
    pub fn job(&self, job: Job) -> Job {
        self.applied_to(if self.codegen { job.with_codegen(Codegen::default()) } else { job })
    }

    /// Whether `--codegen` stands alone.
    pub fn is_bare(&self) -> bool {
        self.codegen
            && self.level.is_none()
            && self.mcpu.is_none()
            && self.mattr.is_empty()
            && !self.global_isel
    }
}

/// What overrides a file's or a finding's own job.
#[derive(clap::Args)]
#[command(next_help_heading = "What to run")]
pub struct HowToRun {
    /// The pipeline [default: what a file's `; passes:` or `; codegen:` comment says, else its RUN lines]
    #[arg(long, value_name = "P", conflicts_with = "codegen")]
    pub passes: Option<String>,

    #[command(flatten)]
    pub job: JobArguments,

    /// The processor time after which the passes count as hung
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT.as_secs() as u32, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

impl HowToRun {
    /// Whether the command line says what to run.
    pub fn is_told(&self) -> bool {
        self.passes.is_some() || self.job.codegen
    }

    /// How a task is run on `subject`, with a thorough oracle unless `IRMUT_ORACLE` turns it off.
    pub fn job(&self, subject: &Subject, Task { job, input, .. }: &Task) -> Result<Job, Failure> {
        let asked = match &self.passes {
            // The triple and the processor of a `; codegen:` comment are the back end's alone.
            Some(passes) if job.generates_code() => {
                Job::on(subject).with_flags(&job.options).with_passes(passes)
            }
            passes => job.with_passes(passes.as_deref().unwrap_or(job.passes())),
        };
        let oracle = Job::oracle_is_wanted()?.then(irmut::oracle::Settings::thorough);
        let is_foreign = job.is_foreign && !(self.is_told() && job.options.is_empty());
        Ok(self.job.job(Job { subject: subject.clone(), oracle, is_foreign, ..asked }).fitted_to(input))
    }

    pub fn sandbox(&self) -> Sandbox {
        Sandbox::with_timeout(Duration::from_secs(self.timeout.into()))
    }
}
