//! What is special to a miscompile in machine code: its settings, its stage, its cause and its report.

mod blame;
mod report;

use std::collections::BTreeSet;

use irmut_ir::internal::Code;
use irmut_ir::{Instruction, Module, Opcode};
use irmut_oracle::Fault;
use irmut_process::Limits;
use irmut_process::child;
use irmut_run::execution::Demonstration;
use irmut_run::{Harness, Settings};

pub(crate) use blame::stage;
pub(crate) use report::{ASSEMBLY, PROGRAM, steps};

use crate::change::{computing, families};
use crate::pattern::{is_everyday, words};
use crate::{Cause, Finding, Reduced, RunError, Verdict};

/// What a report shows beside the IR.
#[derive(Clone, Debug)]
pub(crate) struct Exhibits {
    pub assembly: String,
    pub demonstration: Demonstration,
}

pub(crate) fn is_wrong_code(settings: &Settings, finding: &Finding) -> bool {
    settings.codegen.is_some() && finding.witness.is_some()
}

/// Gives a reduced miscompile its plainest settings, its stage, its cause and its exhibits.
pub(crate) fn explain(
    reduced: &mut Reduced,
    settings: &Settings,
    module: &Module,
    limits: Limits,
) -> Result<(), RunError> {
    let input = reduced.built_in_text.as_bytes();
    let harness_for =
        |settings: &Settings| Harness::new(settings).map_err(|error| RunError::Unusable(error.to_string()));
    let mut settings = settings.clone();
    settings.triple = Some(reduced.triple.clone());
    let plain = blame::plainest(&settings, input, limits)?;
    // The witness must be that of the settings in the report.
    if plain.codegen != settings.codegen
        && let Verdict::Found(finding) =
            crate::isolated::run_within(&mut harness_for(&plain)?, input, limits)?
        && finding.witness.is_some()
    {
        (reduced.finding, settings) = (finding, plain);
    }
    let stage = stage(&settings, input, &reduced.triple, limits)?;
    let architecture = reduced.cause.place.clone();
    let symptom = symptom(&reduced.finding, module) + &blame::needs(&settings);
    let changes_nan = reduced.finding.changes_only_a_nan();
    let (place, what) = match &stage {
        // It comes of how a type is held, whichever operation or stage moves the value.
        _ if changes_nan => (architecture.clone(), format!("a NaN's bits{}", listed(module, float_class))),
        blame::Stage::Selector(name) => (architecture.clone(), format!("{name}: {symptom}")),
        blame::Stage::Pass(name) => (name.clone(), format!("{architecture}: {symptom}")),
    };
    reduced.cause = Cause { kind: reduced.finding.kind, place, what };
    reduced.finding.pass = Some(stage.name().to_owned());
    let operations = crate::title::whole_pattern(module);
    let what = if changes_nan { "A NaN's bits change in code" } else { "Wrong code" };
    let architecture = irmut_run::facts::title_name(&architecture);
    reduced.title =
        format!("[{architecture}] {what} from {} for {operations}{}", stage.name(), listed(module, class));
    reduced.exhibits = exhibits(&mut harness_for(&settings)?, input, limits)?;
    (reduced.codegen, reduced.settings.codegen) = (settings.codegen.clone(), settings.codegen);
    Ok(())
}

/// `None` if the input does not show wrong code this time.
fn exhibits(harness: &mut Harness, input: &[u8], limits: Limits) -> Result<Option<Exhibits>, RunError> {
    let child = child::run(blame::patient(limits, input), |parent| {
        let mut work = || {
            let demonstration = harness.demonstrate(harness.load(input).ok()?)?;
            let module = harness.load(input).ok()?;
            Some((harness.stage().emit(module, Code::Assembly, &mut ()).ok()?, demonstration))
        };
        work().inspect(|(assembly, shown)| {
            parent.send(&(String::from_utf8_lossy(assembly).into_owned(), shown.clone()))
        });
    })?;
    Ok(child
        .messages
        .into_iter()
        .next()
        .map(|(assembly, demonstration)| Exhibits { assembly, demonstration }))
}

/// The kind of type that a back end handles in a way of its own. Ordinary ones have none.
fn class(word: &str) -> Option<&str> {
    match word.strip_prefix('i').and_then(|width| width.parse::<u32>().ok()) {
        _ if is_everyday(word) || word == "vector" => None,
        Some(65..) => Some("wide integers"),
        Some(_) => Some("odd integers"),
        None => Some(word),
    }
}

/// What tells one bug in a stage from another: the operations, and the types that are out of the ordinary.
fn symptom(finding: &Finding, module: &Module) -> String {
    use Opcode::*;
    let only_moves = |instruction: &Instruction<'_>| {
        let moves = [BitCast, Br, ExtractElement, ExtractValue, GetElementPtr, InsertElement, InsertValue];
        moves.contains(&instruction.opcode())
            || matches!(instruction.opcode(), Load | Store | Alloca | ShuffleVector)
    };
    let (moves, others): (Vec<_>, Vec<_>) = computing(module).partition(only_moves);
    let operations = families(if others.is_empty() { &moves } else { &others });
    let words = words(module);
    let classes: BTreeSet<_> = words.iter().filter_map(|word| class(word)).collect();
    match finding.witness.as_ref().filter(|witness| witness.fault == Fault::Undefined) {
        // Whatever uses a bad address dies of it.
        Some(witness) if witness.target == "SIGSEGV" && !module.globals().is_empty() => {
            format!("{} with a global", witness.target)
        }
        witness => format!(
            "{} from [{}] on [{}]",
            witness.map_or("a wrong value", |witness| &witness.target),
            Vec::from_iter(operations).join(", "),
            Vec::from_iter(classes).join(", ")
        ),
    }
}

fn float_class(word: &str) -> Option<&str> {
    Some(word).filter(|word| ["half", "bfloat", "fp128"].contains(word))
}

/// The module's types that have a class, as in ` on bfloat`.
fn listed(module: &Module, class: fn(&str) -> Option<&str>) -> String {
    let odd: Vec<_> = words(module).into_iter().filter(|word| class(word).is_some()).collect();
    if odd.is_empty() { String::new() } else { format!(" on {}", odd.join(", ")) }
}
