//! One line about a reduced finding, to head an issue.

use irmut_ir::Module;
use irmut_oracle::Fault;

use crate::cause::{crash_message, is_runaway};
use crate::change::{computing, operation};
use crate::message::gist;
use crate::{Finding, Kind};

const MAX_OPERATIONS: usize = 5;

/// The operations in their order, without those that any function with blocks has.
fn subject(module: &Module) -> String {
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
    let subject = subject(module);
    let named = finding.backtrace.iter().find(|frame| frame.is_named());
    let within =
        named.map(|frame| format!(" in {}", frame.function.trim_start_matches("llvm::"))).unwrap_or_default();
    let what = match (finding.kind, finding.witness.as_ref().map(|witness| witness.fault)) {
        (Kind::Hang, _) => format!("Hang{within} on {subject}"),
        (Kind::Crash, _) if is_runaway(finding) => format!("Out of memory{within} on {subject}"),
        (Kind::Crash, _) => format!("Crash{within} on {subject}: {}", crash_message(finding)),
        (Kind::InvalidIr, _) => {
            format!("Invalid IR from {subject}: {}", gist(finding.detail.lines().next().unwrap_or_default()))
        }
        (Kind::Suspicious, _) => format!("Fold of {subject} changes the result by more than rounding"),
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
            format!("Miscompile of {subject} {effect}")
        }
    };
    format!("[{place}] {what}")
}
