//! Running the harness in a child process.

use std::io::ErrorKind;
use std::time::Duration;

use irmut_ir::PassEvent;
use irmut_process::Limits;
use irmut_process::backtrace;
use irmut_process::child::{self, Sender};
use irmut_run::{Harness, Probe};
use serde::{Deserialize, Serialize};

use crate::refusal::{Refusal, refusal};
use crate::{Finding, Kind, Verdict, wrong_code};

/// The processor time after which the passes count as hung.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The oracle's own limits are for each function, so a large module may take long.
pub(crate) const ORACLE_TIME: Duration = Duration::from_secs(600);

pub(crate) const MEMORY_BYTES: u64 = 4 << 30;

/// How often the stack is looked at before the time is up.
const STACK_SAMPLES: u32 = 64;

/// Why there is no answer about LLVM.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The input cannot be run.
    #[error("{0}")]
    Unusable(String),
    /// No child could be started.
    #[error("cannot start a process: {0}")]
    Io(#[source] std::io::Error),
    /// The child was killed from outside, or met a `ulimit` of the user's.
    #[error("{0}, which is no finding about LLVM")]
    Interrupted(String),
    /// The child died outside LLVM's passes.
    #[error("irmut itself failed, which is no finding about LLVM: {0}")]
    Ours(String),
}

impl From<std::io::Error> for RunError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::Interrupted | ErrorKind::OutOfMemory => Self::Interrupted(error.to_string()),
            _ => Self::Io(error),
        }
    }
}

/// A message from the child. The last one says how far it got.
#[derive(Serialize, Deserialize)]
enum Progress {
    PassesBegin,
    PassStarts(String),
    PassesDone,
    Judging,
    CompilingCaller,
    Done(Result<Box<Verdict>, String>),
}

struct Reporter<'a> {
    parent: &'a Sender<'a, Progress>,
    blamed: Option<usize>,
    time: Duration,
}

impl Probe for Reporter<'_> {
    fn begin(&mut self) {
        self.parent.send(&Progress::PassesBegin);
    }

    fn pass(&mut self, event: PassEvent, name: &str) {
        if event == PassEvent::Starting {
            self.parent.send(&Progress::PassStarts(name.to_owned()));
        }
    }

    fn end(&mut self) {
        backtrace::sample_every(None);
        self.parent.send(&Progress::PassesDone);
    }

    fn judging(&mut self) {
        self.parent.send(&Progress::Judging);
        irmut_process::restart_clock(ORACLE_TIME);
    }

    fn compiling_caller(&mut self, starts: bool) {
        if starts {
            self.parent.send(&Progress::CompilingCaller);
            irmut_process::restart_clock(self.time);
        } else {
            self.judging();
        }
    }

    fn blamed(&mut self, position: usize) {
        self.blamed = Some(position);
    }
}

/// Runs a [vetted](irmut_ir::Reader::vet) input, and survives whatever LLVM does. Large inputs get
/// `timeout` once more for each 64 KiB, since slow is not hung.
pub fn run_isolated(harness: &mut Harness, input: &[u8], timeout: Duration) -> Result<Verdict, RunError> {
    let limits = Limits { time: timeout, memory_bytes: MEMORY_BYTES };
    let mut verdict = run_within(harness, input, limits)?;
    if let (Verdict::Found(finding), Some(_)) = (&mut verdict, &harness.settings().codegen)
        && let Ok(module) = harness.load(input)
    {
        if let Some(Refusal { message, .. }) = refusal(finding, &module) {
            return Ok(Verdict::inconclusive("unsupported", &format!("the target refuses it: {message}")));
        } else if finding.witness.is_some() {
            let stage = wrong_code::stage(harness.settings(), input, &module.triple(), limits)?;
            finding.pass = Some(stage.name().to_owned());
        }
    }
    Ok(verdict)
}

pub(crate) fn run_within(harness: &mut Harness, input: &[u8], limits: Limits) -> Result<Verdict, RunError> {
    run_once(harness, input, limits).map(|verdict| named_as_in_pipeline(verdict, harness))
}

pub(crate) fn named_as_in_pipeline(mut verdict: Verdict, harness: &Harness) -> Verdict {
    if let Verdict::Found(Finding { pass: Some(pass), .. }) = &mut verdict {
        *pass = harness.settings().name_in_pipeline(pass);
    }
    verdict
}

fn run_once(harness: &mut Harness, input: &[u8], limits: Limits) -> Result<Verdict, RunError> {
    let limits = limits.stretched_for(input);
    let mut child = child::run(limits, |parent| {
        parent.record_stacks(Some(limits.time / STACK_SAMPLES));
        let mut reporter = Reporter { parent, blamed: None, time: limits.time };
        let mut result = harness.run(input, &mut reporter).map(Verdict::from);
        if let Ok(Verdict::Found(finding)) = &mut result {
            finding.position = reporter.blamed;
        }
        parent.send(&Progress::Done(result.map(Box::new).map_err(|error| error.to_string())));
    })?;
    let last = child.messages.pop();
    if let Some(Progress::Done(result)) = last {
        return result.map(|verdict| *verdict).map_err(RunError::Unusable);
    }
    let death = harness.settings().subject.death(&child, limits.time);
    let death = Finding::from_death(death.ok_or_else(|| RunError::Ours(child.stderr.clone()))?, None);
    match last {
        // Only a back end's refusal is worth reducing, to learn what to do without.
        _ if death.is_refusal() && harness.settings().codegen.is_none() => Ok(Verdict::inconclusive(
            "unsupported",
            "the target does not have scalable vectors of this type or length",
        )),
        Some(Progress::CompilingCaller) => Ok(Verdict::inconclusive(
            "unsupported",
            "LLVM fails to compile a call of a function of this type",
        )),
        Some(Progress::PassesBegin) => Ok(Verdict::Found(death)),
        Some(Progress::PassStarts(pass)) => {
            let earlier =
                child.messages.iter().rev().take_while(|sent| matches!(sent, Progress::PassStarts(_)));
            Ok(Verdict::Found(Finding { pass: Some(pass), position: Some(earlier.count()), ..death }))
        }
        // A back end leaves no IR to verify, so it has corrupted the heap.
        Some(Progress::PassesDone) if harness.settings().codegen.is_some() => Ok(Verdict::Found(death)),
        // Only broken IR brings the verifier down.
        Some(Progress::PassesDone) if death.kind == Kind::Crash => Ok(Verdict::Found(Finding {
            kind: Kind::InvalidIr,
            detail: format!("the result cannot be verified: {}", death.detail),
            ..death
        })),
        Some(Progress::Judging) if death.kind == Kind::Hang => {
            let detail = format!("the oracle was still running after {} s", ORACLE_TIME.as_secs());
            Ok(Verdict::inconclusive("time", &detail))
        }
        _ => Err(RunError::Ours(death.detail)),
    }
}
