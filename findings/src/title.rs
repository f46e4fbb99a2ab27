//! One line about a reduced finding, to head an issue.

use irmut_ir::{Module, Opcode};
use irmut_oracle::{Fault, FinePrint, Miscompile};
use irmut_run::facts::{is_among, rewrites_regions, title_name};
use irmut_run::{Finding, Frame, Symptom, Topic};

use crate::change::{computing, operation};
use crate::fold::{Fold, pattern};
use crate::pattern::{is_everyday, words};

const MAX_OPERATIONS: usize = 4;

/// All that a module computes.
pub(crate) fn whole_pattern(module: &Module) -> String {
    let all: Vec<_> = computing(module).collect();
    match pattern(&all, &all) {
        text if !text.is_empty() => text,
        _ if all.iter().any(|it| it.opcode() == Opcode::Br) => "branches".to_owned(),
        _ => "a trivial function".to_owned(),
    }
}

fn has_a_loop(module: &Module) -> bool {
    module.functions().into_iter().any(|function| {
        let blocks: Vec<_> = function.blocks().collect();
        (0..blocks.len()).any(|at| blocks[at].successors().iter().any(|next| blocks[..=at].contains(next)))
    })
}

/// A loop, or a row of like operations. How they nest says little.
fn region(module: &Module) -> String {
    let (is_loop, mut operations) = (has_a_loop(module), Vec::new());
    let frame: &[&str] = match is_loop {
        true => &["br", "phi", "icmp", "getelementptr"],
        false => &["br", "load", "store", "insertelement", "extractelement", "getelementptr"],
    };
    for name in computing(module).map(operation) {
        if !operations.contains(&name) && !frame.contains(&&*name) && operations.len() < MAX_OPERATIONS {
            operations.push(name);
        }
    }
    match (is_loop, operations.join(", ")) {
        (true, list) if list.is_empty() => "an empty loop".to_owned(),
        (true, list) => format!("a loop with {list}"),
        (false, list) if list.is_empty() => whole_pattern(module),
        (false, list) => format!("code with {list}"),
    }
}

/// The types that reduction could not make ordinary, as in ` on i33`.
fn odd_types(module: &Module) -> String {
    let plural = |word: String| match &*word {
        "vector" => "vectors".to_owned(),
        "vscale" => "scalable vectors".to_owned(),
        _ => word,
    };
    let odd: Vec<_> = words(module).into_iter().filter(|word| !is_everyday(word)).map(plural).collect();
    if odd.is_empty() { String::new() } else { format!(" on {}", odd.join(", ")) }
}

/// The functions of LLVM's casts and containers, which only pass a caller's mistake on.
const UTILITIES: &str = "llvm::cast* llvm::dyn_cast* llvm::isa* llvm::Cast* llvm::APInt::* *SmallVector* *ArrayRef* *DenseMap* \
    *function_ref* std::*";

fn effect(witness: &Miscompile) -> &'static str {
    match (witness.fine_print, witness.fault) {
        (Some(FinePrint::NanBits), _) | (None, Fault::NanBits) => "changes the bits of a NaN",
        (Some(FinePrint::SignallingNan), _) => "differs for a signalling NaN",
        (Some(FinePrint::Denormals), _) => "ignores the denormal mode",
        (Some(FinePrint::Provenance), _) => "changes a pointer's provenance",
        (Some(FinePrint::Errno), _) => "changes whether errno is set",
        (Some(FinePrint::SpreadPoison), _) => "spreads poison",
        (Some(FinePrint::Loose), _) => "changes the result by more than rounding",
        (_, Fault::Poison) => "is more poisonous",
        (_, Fault::Undef) => "introduces undef",
        (_, Fault::Undefined) => "introduces undefined behaviour",
        (_, Fault::ZeroSign) => "changes the sign of a zero",
        (_, Fault::Effect) => "changes a side effect",
        _ => "gives a wrong value",
    }
}

/// An assertion in a header serves all of LLVM, so the title names the function that broke its rule.
fn by_its_caller(assertion: &str, backtrace: &[Frame]) -> String {
    let Some((expression, own)) = assertion.rsplit_once(" failed in ") else { return assertion.to_owned() };
    let is_caller = |frame: &&Frame| {
        let is_in_header = frame.source.as_ref().is_some_and(|place| place.contains(".h:"));
        frame.is_named() && frame.function != own && !is_in_header && !is_among(&frame.function, UTILITIES)
    };
    format!(
        "{expression} failed in {}",
        backtrace.iter().find(is_caller).map_or(own, |frame| &frame.function)
    )
}

/// SelectionDAG names a node by its address, which differs from run to run.
fn without_addresses(message: &str) -> String {
    Vec::from_iter(message.split(' ').filter(|word| !word.starts_with("0x") || word.len() < 10)).join(" ")
}

fn crash(finding: &Finding, subject: &str) -> String {
    let named = finding.backtrace.iter().find(|frame| frame.is_named());
    let within = named.map(|frame| format!(" in {}", frame.function.trim_start_matches("llvm::")));
    let within = within.unwrap_or_default();
    let Symptom::Crash(crash) = &finding.symptom else { return format!("Hang{within} on {subject}") };
    let message = crash.words.headline();
    match crash.words.topic {
        Topic::OutOfMemory => format!("Out of memory{within} on {subject}"),
        Topic::Assertion { is_in_header: true } => by_its_caller(message, &finding.backtrace),
        Topic::Assertion { .. } => message.to_owned(),
        Topic::BadMachineCode { .. } => {
            format!("The machine verifier rejects the code for {subject}: {message}")
        }
        Topic::Silence => format!("Crash{within} on {subject}: {}", crash.signal),
        _ => format!("Crash on {subject}: {}", without_addresses(message)),
    }
}

/// `fold` is `None` if the passes did not finish.
pub(crate) fn title(finding: &Finding, place: &str, module: &Module, fold: Option<&Fold>) -> String {
    let (subject, result) = match fold.filter(|fold| !fold.from.is_empty()) {
        _ if place.contains("vectorize") || rewrites_regions(place) && fold.is_none_or(|it| it.is_large) => {
            (region(module), String::new())
        }
        Some(Fold { from, to, .. }) if to.is_empty() => (from.clone(), " folded away".to_owned()),
        Some(Fold { from, to, .. }) if to == from => (from.clone(), " rewritten".to_owned()),
        Some(Fold { from, to, .. }) => (from.clone(), format!(" folded to {to}")),
        None => (whole_pattern(module), String::new()),
    };
    let what = match (finding.witness(), fold.and_then(|fold| fold.culprit.as_ref())) {
        (Some(witness), Some(culprit)) if witness.fine_print != Some(FinePrint::Denormals) => {
            format!("{subject} {culprit}")
        }
        (Some(witness), _) => format!("{subject}{result} {}{}", effect(witness), odd_types(module)),
        (None, _) if finding.kind() == irmut_run::Kind::InvalidIr => {
            format!(
                "{subject}{result} gives invalid IR: {}",
                finding.symptom.to_string().lines().next().unwrap_or_default()
            )
        }
        (None, _) => crash(finding, &(subject + &odd_types(module).replacen(" on ", " of ", 1))),
    };
    format!("[{}] {what}", title_name(place))
}
