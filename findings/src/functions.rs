//! A verdict on each function of a module.

use std::time::Duration;

use irmut_oracle::{FunctionReport, Report};
use irmut_process::Limits;
use irmut_process::child;
use irmut_run::Harness;
use irmut_run::Output;
use serde::{Deserialize, Serialize};

use crate::isolated::{MEMORY_BYTES, ORACLE_TIME, named_as_in_pipeline};
use crate::{Inputs, Kind, RunError, Verdict};

/// The answer about one function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "as in `FunctionReport`")]
pub struct FunctionVerdict {
    pub name: String,
    pub verdict: Verdict,
    pub blocks: u32,
    pub blocks_compared: u32,
}

impl From<FunctionReport> for FunctionVerdict {
    fn from(report: FunctionReport) -> Self {
        let (name, blocks, blocks_compared) = (report.name.clone(), report.blocks, report.blocks_compared);
        Self { name, blocks, blocks_compared, verdict: Report::from_iter([report]).into() }
    }
}

impl FunctionVerdict {
    /// The first of the worst verdicts, with the inputs of all.
    pub fn worst(functions: &[Self]) -> Verdict {
        let rank = |function: &&Self| match &function.verdict {
            Verdict::Found(finding) => u8::from(finding.kind != Kind::Miscompile),
            Verdict::Inconclusive { .. } => 2,
            _ => 3,
        };
        let Some(mut worst) = functions.iter().min_by_key(rank).map(|function| function.verdict.clone())
        else {
            return Report::from_iter([]).into();
        };
        let mut all = Inputs::default();
        for function in functions {
            let (Verdict::Ok(inputs) | Verdict::Inconclusive { inputs, .. }) = &function.verdict else {
                continue;
            };
            all.compared += inputs.compared;
            all.undefined += inputs.undefined;
            for (reason, count) in &inputs.undecided {
                *all.undecided.entry(reason.clone()).or_default() += count;
            }
        }
        if let Verdict::Ok(inputs) | Verdict::Inconclusive { inputs, .. } = &mut worst {
            *inputs = all;
        }
        worst
    }
}

/// Runs the passes in a child, judges every function and names the pass at fault in each. The child
/// tells `progress` how many functions are done, of how many.
///
/// `None` if there is no valid result to judge. [`run_isolated`](crate::run_isolated) then says why.
pub fn judge_each_function(
    harness: &mut Harness,
    input: &[u8],
    timeout: Duration,
    progress: &mut dyn FnMut(usize, usize),
) -> Result<Option<Vec<FunctionVerdict>>, RunError> {
    let limits = Limits { time: timeout, memory_bytes: MEMORY_BYTES }.stretched_for(input);
    let mut judge = || {
        let (module, settings) = (harness.load(input).ok()?, harness.oracle_settings());
        let Output::Comparable(source, result) = harness.stage().run(module, &mut ()).ok()? else {
            return None;
        };
        irmut_process::restart_clock(ORACLE_TIME);
        let reports = source.check_each(&result, &settings);
        let (count, mut functions) = (reports.len(), Vec::new());
        for report in reports {
            let verdict = harness.blame(input, Report::from_iter([report.clone()]), &mut ()).ok()?.into();
            let verdict = named_as_in_pipeline(verdict, harness);
            functions.push(FunctionVerdict { verdict, ..report.into() });
            progress(functions.len(), count);
            irmut_process::restart_clock(ORACLE_TIME);
        }
        Some(functions)
    };
    let mut child = child::run(limits, |parent| {
        // The same handler tells a signal that was sent from outside from a crash.
        parent.record_stacks(None);
        parent.send(&judge());
    })?;
    Ok(child.messages.pop().flatten())
}
