//! One line about a reduced finding, to head an issue.

use irmut_ir::Module;
use irmut_oracle::Fault;
use irmut_subject::message::{ASSERTION, gist};

use crate::cause::{crash_message, is_runaway};
use crate::change::{computing, operation};
use crate::{Finding, Kind};

const MAX_OPERATIONS: usize = 5;

/// The operations in their order, without those that any function with blocks has.
pub(crate) fn operations(module: &Module) -> String {
    let mut operations = Vec::new();
    for name in computing(module).map(operation) {
        if !operations.contains(&name) && !["br", "phi", "getelementptr"].contains(&&*name) {
            operations.push(name);
        }
    }
    operations.truncate(MAX_OPERATIONS);
    if operations.is_empty() { "a trivial function".to_owned() } else { operations.join(", ") }
}

pub(crate) fn title(finding: &Finding, place: &str, module: &Module) -> String {
    let operations = operations(module);
    let named = finding.backtrace.iter().find(|frame| frame.is_named());
    let within =
        named.map(|frame| format!(" in {}", frame.function.trim_start_matches("llvm::"))).unwrap_or_default();
    let what = match (finding.kind, finding.witness.as_ref().map(|witness| witness.fault)) {
        (Kind::Hang, _) => format!("Hang{within} on {operations}"),
        (Kind::Crash, _) if is_runaway(finding) => format!("Out of memory{within} on {operations}"),
        (Kind::Crash, _) if crash_message(finding).starts_with(ASSERTION) => crash_message(finding),
        (Kind::Crash, _) => format!("Crash{within} on {operations}: {}", crash_message(finding)),
        (Kind::InvalidIr, _) => {
            format!(
                "Invalid IR from {operations}: {}",
                gist(finding.detail.lines().next().unwrap_or_default())
            )
        }
        (Kind::Suspicious, _) => format!("Fold of {operations} changes the result by more than rounding"),
        (Kind::Miscompile, fault) => {
            let effect = match fault {
                Some(Fault::Poison) => "introduces poison",
                Some(Fault::Undef) => "introduces undef",
                Some(Fault::Undefined) => "introduces undefined behaviour",
                Some(Fault::NanBits) => "changes the bits of a NaN",
                Some(Fault::ZeroSign) => "changes the sign of a zero",
                Some(Fault::Effect) => "changes a side effect",
                _ => "gives a wrong value",
            };
            format!("Miscompile of {operations} {effect}")
        }
    };
    format!("[{place}] {what}")
}
