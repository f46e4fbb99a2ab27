//! A finding's `report.md`, to be pasted into an issue for LLVM.

use std::fmt::Write;
use std::path::Path;

use crate::describe::backtrace_text;
use crate::record::REDUCED;
use crate::wrong_code::{Exhibits, PROGRAM, steps};
use crate::{Kind, Reduced};

/// Text that Markdown shows as it is, on one line. An `@name` would notify someone.
pub(crate) fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '#' | '|' | '~' | '@' | '$' => {
            format!("\\{character}")
        }
        _ if character.is_control() => " ".to_owned(),
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A code block whose fence nothing in `text` can close.
pub(crate) fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

/// A module without its opening comments, triple and data layout.
pub(crate) fn without_target(text: &str) -> String {
    let lines = text
        .lines()
        .skip_while(|line| line.is_empty() || line.starts_with("target ") || line.starts_with(';'));
    lines.flat_map(|line| [line, "\n"]).collect()
}

pub(crate) fn report(reduced: &Reduced) -> String {
    let finding = &reduced.finding;
    let (outcome, evidence) = match finding.kind {
        Kind::Crash => ("crashes on this input", "It dies with:"),
        Kind::Hang => ("does not finish on this input", "It was stopped:"),
        Kind::InvalidIr => ("turns this valid input into IR that fails the verifier", "The verifier says:"),
        Kind::Miscompile if reduced.codegen.is_some() => (
            "makes wrong code for this input",
            "What the IR means (source), and what the machine code does (target):",
        ),
        Kind::Miscompile => ("changes the meaning of this input", "An input on which the two differ:"),
        Kind::Suspicious => (
            "changes the result of this input by more than rounding explains, which its fast-math flags may or may not allow",
            "An input on which the two differ:",
        ),
    };
    let mut text = format!(
        "# {}\n\n{} {outcome}, `{REDUCED}`:\n\n{}\n{}\n",
        escaped(&reduced.title),
        reduced.settings.subject,
        fenced("llvm", &reduced.text),
        fenced("sh", &reduced.command())
    );
    if let Some(command) = reduced.settings.command_without_tools(Path::new(REDUCED)) {
        let _ = writeln!(text, "Or, with only LLVM's library:\n\n{}", fenced("sh", &command));
    }
    if let Some((novelty, baseline)) = &reduced.baseline {
        let _ = writeln!(text, "{}\n", novelty.explained(baseline));
    }
    if let Some(optimized) = &reduced.optimized {
        let _ = writeln!(text, "The result:\n\n{}", fenced("llvm", &without_target(optimized)));
    }
    if let Some(Exhibits { assembly, .. }) = &reduced.exhibits {
        let _ = writeln!(text, "The result:\n\n{}", fenced("asm", assembly));
    }
    let _ = writeln!(text, "{evidence}\n\n{}", fenced("text", &finding.detail));
    if let Some(Exhibits { demonstration: shown, .. }) = &reduced.exhibits {
        let _ = writeln!(
            text,
            "It ran on {}. `{PROGRAM}` makes that call, and prints each lane of the result and the memory in hexadecimal:\n\n{}\n\
             <details><summary>{PROGRAM}</summary>\n\n{}\n</details>\n",
            escaped(&shown.machine),
            fenced("sh", &steps(&reduced.settings, shown)),
            fenced("llvm", &shown.program)
        );
    }
    if !finding.backtrace.is_empty() {
        let heading = if finding.kind == Kind::Hang { "The frames that it never left" } else { "Backtrace" };
        let _ = writeln!(text, "{heading}:\n\n{}", fenced("text", &backtrace_text(&finding.backtrace)));
    }
    if let Some(origin) = &reduced.origin {
        let _ = writeln!(text, "{}\n", escaped(&origin.to_string()));
    }
    if reduced.original_passes != reduced.passes {
        let _ = writeln!(text, "It first showed under {}.\n", escaped(&reduced.original_passes));
    }
    text + "Found and reduced by irmut.\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_in_a_name_is_markup() {
        assert_eq!(escaped("@a <b>\n[c](d) `e`"), r"\@a \<b\> \[c\](d) \`e\`");
        assert_eq!(fenced("llvm", "@\"\n````\" = x\n"), "`````llvm\n@\"\n````\" = x\n`````\n");
    }
}
