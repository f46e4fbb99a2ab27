//! Running the harness in a child process.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use irmut_harness::{Harness, Probe};
use irmut_ir::PassEvent;
use irmut_ir::isolate::{self, Ending, Limits, signal_name};
use serde::{Deserialize, Serialize};

use crate::{Finding, Kind, Verdict};

/// The processor time after which the passes count as hung.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The oracle's own limits are for each function, so a large module may take long.
const ORACLE_TIME: Duration = Duration::from_secs(600);

pub(crate) const MEMORY_BYTES: u64 = 4 << 30;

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

struct Reporter<'a>(&'a mut File);

impl Reporter<'_> {
    fn send(&mut self, progress: &Progress) {
        // A lost line shows in the parent as a child that failed.
        let _ =
            self.0.write_all(format!("{}\n", serde_json::to_string(progress).unwrap_or_default()).as_bytes());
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
    let time = timeout.saturating_mul(1 + (input.len() >> 16) as u32);
    let report =
        isolate::run(Limits { time, memory_bytes: MEMORY_BYTES + 256 * input.len() as u64 }, |out| {
            let mut reporter = Reporter(out);
            let result =
                harness.run(input, &mut reporter).map(Verdict::from).map_err(|error| error.to_string());
            reporter.send(&Progress::Done(result));
        })?;
    let last =
        report.output.split(|&byte| byte == b'\n').rev().find_map(|line| serde_json::from_slice(line).ok());
    let (kind, what) = match report.ending {
        Ending::TimedOut => (Kind::Hang, format!("still running after {} s", time.as_secs_f32())),
        Ending::Signal(signal) => (Kind::Crash, signal_name(signal).to_owned()),
        Ending::Panicked => return Err(RunError::Ours(report.stderr)),
        Ending::Exited | Ending::Finished => (Kind::Crash, "exit was called".to_owned()),
    };
    let detail = format!("{what}\n{}", report.stderr).trim_end().to_owned();
    match last {
        Some(Progress::Done(result)) => result.map_err(RunError::Unusable),
        Some(Progress::InPasses(pass)) => Ok(Verdict::Found(Finding::new(kind, pass, detail))),
        // Only broken IR brings the verifier down.
        Some(Progress::PassesDone) if kind == Kind::Crash => Ok(Verdict::Found(Finding::new(
            Kind::InvalidIr,
            None,
            format!("the result cannot be verified: {detail}"),
        ))),
        Some(Progress::Judging) if kind == Kind::Hang => Ok(Verdict::Inconclusive {
            reason: "time".to_owned(),
            detail: format!("the oracle was still running after {} s", ORACLE_TIME.as_secs()),
            inputs: crate::Inputs::default(),
        }),
        _ => Err(RunError::Ours(detail)),
    }
}
