//! A finding as a lit test, which fails for as long as LLVM has the bug.
//!
//! What a fix will make is not known, so the test forbids the wrong lines rather than ask for the right ones.

use irmut_ir::{inert, without_keywords};

use crate::Reduced;
use crate::describe::object_flag;
use crate::markdown::without_target;

/// Between two lines there may be a comment, which differs between tools.
const NEXT_LINE: &str = "{{.*[[:space:]]+}}";

/// A line of output as a pattern that matches just that.
fn literal(line: &str) -> String {
    let word = |word: &str| match word.strip_prefix('#').is_some_and(|number| number.parse::<u32>().is_ok()) {
        // The numbers of attribute groups shift with the declarations.
        true => "#{{[0-9]+}}".to_owned(),
        false => word.replace("{{", "{{[{][{]}}").replace("[[", "{{[[][[]}}"),
    };
    // With `-mcpu`, `opt` gives each function attributes.
    let line = line.strip_suffix(" {").unwrap_or(line);
    let pattern = Vec::from_iter(line.split_whitespace().map(word)).join(" ");
    without_keywords(&pattern, |last| ["{{[", &last.to_string(), "]}}"].concat())
}

/// The lines of the definitions, and of the groups of attributes.
fn code(text: &str) -> Vec<&str> {
    let lines = text.lines().skip_while(|line| !line.starts_with("define "));
    lines.filter(|line| !line.is_empty()).collect()
}

/// The lines around the instruction at which the fault began, or else around all that changed.
fn wrong_lines<'a>(before: &str, after: &'a str, origin: Option<&str>) -> Vec<&'a str> {
    let (before, after) = (code(before), code(after));
    let is_same = |(old, new): &(&&str, &&str)| old == new;
    let start = before.iter().zip(&after).take_while(is_same).count();
    let end = after.len() - before.iter().rev().zip(after.iter().rev()).take_while(is_same).count();
    let (start, end) = (start.min(end), start.max(end));
    let origin = after.iter().position(|line| Some(line.trim()) == origin && !before.contains(line));
    // A missing `freeze` is put in above the place where the fault shows.
    let end = origin.filter(|&origin| origin >= start).map_or(end, |origin| origin + 1);
    let span = &after[start.saturating_sub(1)..after.len().min(end + 1)];
    // Declarations that are left out here would come between two functions.
    let first_function = span.iter().position(|line| *line == "}").filter(|&last| last > 0);
    span[..first_function.map_or(span.len(), |last| last + 1)]
        .iter()
        .copied()
        .skip_while(|line| *line == "}")
        .collect()
}

/// Each function's label and instructions.
fn instructions(assembly: &str) -> Vec<&str> {
    let lines = assembly.lines().filter(|line| !line.trim().is_empty());
    let lines = lines.skip_while(|line| !line.ends_with(':') || line.starts_with(['.', '\t']));
    lines.take_while(|line| !line.starts_with(".Lfunc_end")).collect()
}

pub(crate) fn text(reduced: &Reduced) -> String {
    let (job, finding) = (&reduced.job, &reduced.finding);
    let (output, wrong) = match (finding.witness(), &reduced.optimized, &reduced.exhibits) {
        (_, _, Some(shown)) => ("-asm-verbose=false", instructions(&shown.assembly)),
        (Some(witness), Some(after), _) => {
            ("-S", wrong_lines(&reduced.text, after, witness.origin.as_deref()))
        }
        _ if job.generates_code() => ("-asm-verbose=false", Vec::new()),
        _ => ("-S", Vec::new()),
    };
    let mut text = format!("; RUN: {} | FileCheck %s\n", job.lit_command(&[output]));
    if !object_flag(job, &reduced.triple, finding.kind()).is_empty() {
        text += &format!("; RUN: {}\n", job.lit_command(&["-filetype=obj", "-o=/dev/null"]));
    }
    if reduced.needs_assertions() {
        text += "; REQUIRES: asserts\n";
    }
    text += &inert(&format!("\n; {}\n", reduced.title.replace(char::is_control, " ")));
    let check = match wrong.is_empty() {
        true => {
            let module = without_target(&reduced.text);
            let name = module.split("\ndefine ").last().and_then(|it| it.split_once('@')?.1.split_once('('));
            let is_plain = |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric());
            let name = name.map(|(name, _)| name).filter(is_plain).filter(|_| !module.contains("internal "));
            format!("; CHECK: {}", name.unwrap_or("{{.}}"))
        }
        false => {
            text +=
                "; This forbids the wrong result. Once that is fixed, generate checks for the right one.\n";
            format!("; CHECK-NOT: {}", Vec::from_iter(wrong.into_iter().map(literal)).join(NEXT_LINE))
        }
    };
    format!("{text}{check}\n\n{}", inert(&reduced.text))
}
