//! Running the harness in a child process.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use irmut_harness::{Harness, Probe};
use irmut_ir::PassEvent;
use irmut_ir::backtrace;
use irmut_ir::isolate::{self, Ending, Limits, Report, signal_name};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::message::condense;
use crate::{Finding, Kind, Verdict};

/// The processor time after which the passes count as hung.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The oracle's own limits are for each function, so a large module may take long.
const ORACLE_TIME: Duration = Duration::from_secs(600);

pub(crate) const MEMORY_BYTES: u64 = 4 << 30;

/// How often the stack is looked at before the time is up.
const STACK_SAMPLES: u32 = 64;

/// A scalable vector cannot be split into lanes, so a back end rightly refuses those that it lacks.
/// RISC-V likewise refuses a `vscale_range` that the processor's vectors are too long for.
const REFUSALS: [&str; 3] = [
    "how to legalize this scalable vector type",
    "Scalarization of scalable vectors is not supported",
    "is lower than the Zvl*b limitation",
];

/// Why there is no answer about LLVM.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The input cannot be run.
    #[error("{0}")]
    Unusable(String),
    /// No child could be started.
    #[error("cannot start a process: {0}")]
    Io(#[from] std::io::Error),
    /// The child died outside LLVM's passes.
    #[error("irmut itself failed, which is no finding about LLVM: {0}")]
    Ours(String),
}

/// One line from the child. The last one says how far it got.
#[derive(Serialize, Deserialize)]
enum Progress {
    InPasses(Option<String>),
    PassesDone,
    Judging,
    Done(Result<Verdict, String>),
}

/// Writes one line for [`received`] to read.
pub(crate) fn send(out: &mut File, line: &impl Serialize) {
    // A lost line shows in the parent as a child that failed.
    let _ = out.write_all((serde_json::to_string(line).unwrap_or_default() + "\n").as_bytes());
}

/// What a child [sent](send), in order.
pub(crate) fn received<T: DeserializeOwned>(report: &Report) -> impl DoubleEndedIterator<Item = T> {
    report.output.split(|&byte| byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok())
}

/// How a child that [recorded](backtrace::record) its stacks came to an early end.
pub(crate) fn death(report: &Report, time: Duration) -> Result<Finding, RunError> {
    let lines = report.output.split(|&byte| byte == b'\n');
    let stacks: Vec<_> = lines.filter_map(backtrace::addresses).collect();
    let (kind, what, backtrace) = match report.ending {
        Ending::TimedOut => {
            let what = format!("still running after {} s", time.as_secs_f32());
            (Kind::Hang, what, crate::backtrace::of_hang(&stacks))
        }
        Ending::Signal(signal) => {
            let frames = stacks.last().map(|stack| crate::backtrace::of_crash(stack));
            (Kind::Crash, signal_name(signal).to_owned(), frames.unwrap_or_default())
        }
        Ending::Panicked => return Err(RunError::Ours(report.stderr.clone())),
        Ending::Exited | Ending::Finished => (Kind::Crash, "exit was called".to_owned(), Vec::new()),
    };
    let detail = format!("{what}\n{}", condense(&report.stderr)).trim_end().to_owned();
    Ok(Finding { backtrace, ..Finding::new(kind, None, detail) })
}

struct Reporter<'a>(&'a mut File);

impl Reporter<'_> {
    fn send(&mut self, progress: &Progress) {
        send(self.0, progress);
    }
}

impl Probe for Reporter<'_> {
    fn begin(&mut self) {
        self.send(&Progress::InPasses(None));
    }

    fn pass(&mut self, event: PassEvent, name: &str) {
        if event == PassEvent::Starting {
            self.send(&Progress::InPasses(Some(name.to_owned())));
        }
    }

    fn end(&mut self) {
        backtrace::sample_every(None);
        self.send(&Progress::PassesDone);
    }

    fn judging(&mut self) {
        self.send(&Progress::Judging);
        isolate::restart_clock(ORACLE_TIME);
    }
}

/// Runs a [vetted](irmut_ir::Reader::vet) input, and survives whatever LLVM does. Large inputs get
/// `timeout` once more for each 64 KiB, since slow is not hung.
pub fn run_isolated(harness: &mut Harness, input: &[u8], timeout: Duration) -> Result<Verdict, RunError> {
    run_within(harness, input, Limits { time: timeout, memory_bytes: MEMORY_BYTES })
}

pub(crate) fn run_within(harness: &mut Harness, input: &[u8], limits: Limits) -> Result<Verdict, RunError> {
    let limits = limits.stretched_for(input);
    let report = isolate::run(limits, |out| {
        backtrace::record(out, Some(limits.time / STACK_SAMPLES));
        let mut reporter = Reporter(out);
        let result = harness.run(input, &mut reporter).map(Verdict::from).map_err(|error| error.to_string());
        reporter.send(&Progress::Done(result));
    })?;
    let last = received(&report).next_back();
    if let Some(Progress::Done(result)) = last {
        return result.map_err(RunError::Unusable);
    }
    let death = death(&report, limits.time)?;
    match last {
        Some(Progress::InPasses(_)) if REFUSALS.iter().any(|refusal| report.stderr.contains(refusal)) => {
            Ok(Verdict::Inconclusive {
                reason: "unsupported".to_owned(),
                detail: "the target does not have scalable vectors of this type or length".to_owned(),
                inputs: crate::Inputs::default(),
            })
        }
        Some(Progress::InPasses(pass)) => Ok(Verdict::Found(Finding { pass, ..death })),
        // Only broken IR brings the verifier down.
        Some(Progress::PassesDone) if death.kind == Kind::Crash => Ok(Verdict::Found(Finding {
            kind: Kind::InvalidIr,
            detail: format!("the result cannot be verified: {}", death.detail),
            ..death
        })),
        Some(Progress::Judging) if death.kind == Kind::Hang => Ok(Verdict::Inconclusive {
            reason: "time".to_owned(),
            detail: format!("the oracle was still running after {} s", ORACLE_TIME.as_secs()),
            inputs: crate::Inputs::default(),
        }),
        _ => Err(RunError::Ours(death.detail)),
    }
}
