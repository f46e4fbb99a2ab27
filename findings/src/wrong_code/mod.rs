//! What is special to a miscompile in machine code: its job, the part at fault, its cause and its report.

mod blame;
mod report;

use std::collections::BTreeSet;

use irmut_ir::{Attributes, Instruction, Module, Opcode, Slot};
use irmut_oracle::Fault;
use irmut_run::execution::Demonstration;
use irmut_run::{Code, Finding, Harness, Job, RunError, Sandbox};

pub(crate) use blame::faulty_part;
pub(crate) use report::{ASSEMBLY, PROGRAM, steps};

use crate::change::{computing, families};
use crate::pattern::{is_everyday, words};
use crate::{Cause, Reduced};

/// A module with more instructions than this was not reduced to the end.
const LARGE: usize = 40;

/// What a report shows beside the IR.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Exhibits {
    pub assembly: String,
    pub demonstration: Demonstration,
}

pub(crate) fn is_wrong_code(job: &Job, finding: &Finding) -> bool {
    job.generates_code() && finding.witness().is_some()
}

/// Gives a reduced miscompile its plainest job, the part at fault, its cause and its exhibits.
pub(crate) fn explain(
    reduced: &mut Reduced,
    job: &Job,
    module: &Module,
    sandbox: Sandbox,
) -> Result<(), RunError> {
    let input = reduced.built_in_text.as_bytes();
    let mut job = Job { triple: Some(reduced.triple.clone()), ..job.clone() };
    let cheapest = blame::cheapest(&job, input, sandbox)?;
    let plain = Job { oracle: job.oracle.clone(), ..blame::plainest(&cheapest, input, sandbox)? };
    // The witness must be that of the job in the report.
    if plain != job
        && let Some(finding) = sandbox.run(&mut Harness::new(&plain)?, input)?.finding()
        && finding.witness().is_some()
    {
        (reduced.finding, job) = (finding, plain);
    }
    let part = faulty_part(&Job { oracle: cheapest.oracle, ..job.clone() }, input, &reduced.triple, sandbox)?;
    let architecture = reduced.cause.place.clone();
    let conventions = Vec::from_iter(conventions(module)).join(" and ");
    let symptom = of_calls(module, &conventions)
        .unwrap_or_else(|| symptom(&reduced.finding, module) + &blame::needs(&job));
    let changes_nan = reduced.finding.changes_only_a_nan();
    let (place, what) = match &part {
        // It comes of how a type is held, whichever operation or part moves the value.
        _ if changes_nan => (architecture.clone(), format!("a NaN's bits{}", listed(module, float_class))),
        blame::BackEndPart::Selector(name) => (architecture.clone(), format!("{name}: {symptom}")),
        blame::BackEndPart::Pass(name) => (name.clone(), format!("{architecture}: {symptom}")),
    };
    reduced.cause = Cause { kind: reduced.finding.kind(), place, what };
    reduced.finding.blame = Some(part.name().into());
    let operations = crate::title::whole_pattern(module);
    let what = if changes_nan { "A NaN's bits change in code" } else { "Wrong code" };
    let architecture = irmut_run::facts::title_name(&architecture);
    let under = if conventions.is_empty() { conventions } else { format!(" under {conventions}") };
    reduced.title = format!(
        "[{architecture}] {what} from {} for {operations}{}{under}",
        part.name(),
        listed(module, class)
    );
    reduced.exhibits =
        sandbox.collect(&job, input, |inside| inside.send(exhibits(&job, input)))?.pop().flatten();
    reduced.job = Job { options: job.options.clone(), ..reduced.job.with_codegen(job.back_end()) };
    Ok(())
}

/// The code and its demonstration; `None` if the input does not show wrong code this time.
fn exhibits(job: &Job, input: &[u8]) -> Option<Exhibits> {
    let mut harness = Harness::new(job).ok()?;
    let (module, copy) = (harness.load(input).ok()?, harness.load(input).ok()?);
    let output = harness.produce(module, &mut ()).ok()?;
    let demonstration = harness.demonstrate(&output, &harness.oracle_settings())?;
    let assembly = harness.stage().emit(copy, Code::Assembly, &mut ()).ok()?;
    Some(Exhibits { assembly: String::from_utf8_lossy(&assembly).into_owned(), demonstration })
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

/// The calling conventions other than C's that a module has, as IR spells them.
fn conventions(module: &Module) -> BTreeSet<String> {
    let name = |function: irmut_ir::Function<'_>| {
        let text = function.to_string();
        let head = text.lines().find(|line| line.starts_with("de"))?;
        head.split([' ', '@']).find(|word| word.ends_with("cc") || word.ends_with("_pcs")).map(str::to_owned)
    };
    module
        .functions()
        .into_iter()
        .filter(|function| function.calling_convention() != 0)
        .filter_map(name)
        .collect()
}

/// What tells one bug in passing arguments from another. A frame that is laid out wrongly shows in any
/// operation and on any processor, as a wrong value or as a signal.
fn of_calls(module: &Module, conventions: &str) -> Option<String> {
    let is_over_aligned =
        |it: Attributes<'_>| it.has("byval") && it.get("align").and_then(|it| it.number()) > Some(16);
    let of_functions = module.functions().into_iter().flat_map(|function| {
        (0..function.parameters().count()).map(move |index| function.attributes(Slot::Parameter(index)))
    });
    let of_sites = module.instructions().filter(|it| it.opcode().is_call()).flat_map(|call| {
        (0..call.argument_count()).map(move |index| call.attributes(Slot::Parameter(index)))
    });
    let returns_twice = |call: Instruction<'_>| {
        let own = call.callee().map(|callee| callee.attributes(Slot::Function));
        own.into_iter().chain([call.attributes(Slot::Function)]).any(|end| end.has("returns_twice"))
    };
    let slots = || module.instructions().filter(|it| it.opcode() == Opcode::Alloca);
    if of_functions.chain(of_sites).any(is_over_aligned) {
        Some("a byval argument that is aligned beyond the stack".to_owned())
    } else if !conventions.is_empty() {
        // Each of these takes a convention through other code than a plain call does.
        let has_frame_pointer = slots().any(|it| it.alignment() > 16 || !it.operand(0).is_constant())
            || module.functions().iter().any(|it| it.attributes(Slot::Function).has("frame-pointer"));
        let with = match module.instructions().any(Instruction::is_tail_call) {
            true => " with a tail call",
            false if has_frame_pointer => " with a frame pointer",
            false => "",
        };
        Some(format!("calls under {conventions}{with}"))
    } else if module.instructions().filter(|it| it.opcode().is_call()).any(returns_twice) {
        Some("a call that returns twice".to_owned())
    } else {
        let has_base_pointer =
            slots().any(|it| it.alignment() > 16) && slots().any(|it| !it.operand(0).is_constant());
        has_base_pointer
            .then(|| "a frame that is both variable in size and aligned beyond the stack".to_owned())
    }
}

/// What tells one bug in a part from another: the operations, and the types that are out of the ordinary.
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
    match finding.witness().filter(|witness| witness.fault == Fault::Undefined) {
        // Whatever uses a bad address dies of it.
        Some(witness) if witness.target == "SIGSEGV" && !module.globals().is_empty() => {
            format!("{} with a global", witness.target)
        }
        // No operation can make such an address wrong, so the access itself is too wide, whatever value it moves.
        Some(witness) if witness.target == "SIGSEGV" && only_accesses_parameters(module) => {
            let kinds = classes.into_iter().chain(words.contains("vector").then_some("vectors"));
            format!("an access beyond an object on [{}]", Vec::from_iter(kinds).join(", "))
        }
        // The operations of a program that is only half reduced are mostly chance.
        witness if computing(module).count() > LARGE => {
            format!("{} from a large program", witness.map_or("a wrong value", |witness| &witness.target))
        }
        witness => format!(
            "{} from [{}] on [{}]",
            witness.map_or("a wrong value", |witness| &witness.target),
            Vec::from_iter(operations).join(", "),
            Vec::from_iter(classes).join(", ")
        ),
    }
}

/// Whether the module has loads or stores, each right at a parameter, and no other way to memory.
fn only_accesses_parameters(module: &Module) -> bool {
    let has_address =
        |it: &Instruction<'_>| it.ty().is_pointer() || it.operands().any(|it| it.ty().is_pointer());
    let is_direct =
        |it: Instruction<'_>| matches!(it.opcode(), Opcode::Load | Opcode::Store) && !it.ty().is_pointer();
    let mut accesses = module.instructions().filter(has_address).peekable();
    accesses.peek().is_some() && accesses.all(is_direct)
}

fn float_class(word: &str) -> Option<&str> {
    Some(word).filter(|word| ["half", "bfloat", "fp128"].contains(word))
}

/// The module's types that have a class, as in ` on bfloat`.
fn listed(module: &Module, class: fn(&str) -> Option<&str>) -> String {
    let odd: Vec<_> = words(module).into_iter().filter(|word| class(word).is_some()).collect();
    if odd.is_empty() { String::new() } else { format!(" on {}", odd.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tail_call_and_a_frame_pointer_tell_the_bugs_of_one_convention_apart() {
        let cause = |attributes: &str, body: &str| {
            let text =
                format!("define tailcc void @f() {attributes} {{ {body} call tailcc void @f()\n ret void }}");
            of_calls(&Module::parse(text).unwrap(), "tailcc").unwrap()
        };
        let framed = cause("\"frame-pointer\"=\"all\"", "");
        assert_eq!(BTreeSet::from([cause("", ""), cause("", "musttail"), framed.clone()]).len(), 3);
        assert_eq!(cause("", "tail"), cause("", "musttail"));
        assert_eq!(cause("", "alloca i8, align 64\n"), framed);
    }

    #[test]
    fn only_an_access_at_a_parameter_cannot_have_a_wrong_address() {
        let is_direct = |body: &str| {
            only_accesses_parameters(
                &Module::parse(format!("define void @f(ptr %p) {{ {body}\n ret void }}")).unwrap(),
            )
        };
        assert!(is_direct("%v = load i56, ptr %p\n %w = or i56 %v, 1\n store i56 %w, ptr %p"));
        assert!(!is_direct("%q = getelementptr i8, ptr %p, i8 1\n store i8 0, ptr %q"));
        assert!(!is_direct("%q = load ptr, ptr %p\n store i8 0, ptr %q") && !is_direct(""));
    }

    #[test]
    fn a_bug_of_the_frame_has_one_cause_whatever_shows_it() {
        let cause = |body: &str| {
            let text = format!("declare i32 @g()\n define void @f(i8 %n) {{ {body}\n ret void }}");
            of_calls(&Module::parse(text).unwrap(), "").unwrap_or_default()
        };
        assert!(cause("call i32 @g() returns_twice").contains("returns twice"));
        assert!(cause("alloca i8, i8 %n, align 64").contains("variable in size"));
        assert_eq!(cause("alloca i8, i8 %n\n alloca i8, align 32"), cause("alloca i8, i8 %n, align 64"));
        assert_eq!(cause("call i32 @g()\n alloca i8, i8 %n") + &cause("alloca i8, align 64"), "");
    }
}
