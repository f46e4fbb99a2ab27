//! A finding's `report.md`, to be pasted into an issue for LLVM.

use std::fmt::Write;
use std::path::Path;

use irmut_run::Kind;

use crate::Reduced;
use crate::describe::backtrace_text;
use crate::patch::{self, RAN_LINES};
use crate::record::REDUCED;
use crate::wrong_code::{Exhibits, PROGRAM, steps};

/// With this many lines, a result or a backtrace would push the rest out of sight.
const LONG_LISTING: usize = 20;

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

/// Text that has code between backticks.
pub(crate) fn sentence(text: &str) -> String {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => escaped(part),
        _ => format!("`{}`", part.replace(char::is_control, " ")),
    };
    text.split('`').enumerate().map(part).collect()
}

/// A code block under a caption, folded away if it is long.
pub(crate) fn listing(caption: &str, language: &str, text: &str) -> String {
    match text.lines().count() {
        lines @ LONG_LISTING.. => {
            format!(
                "<details><summary>{caption}, {lines} lines</summary>\n\n{}\n</details>\n",
                fenced(language, text)
            )
        }
        _ => format!("{caption}:\n\n{}", fenced(language, text)),
    }
}

pub(crate) fn report(reduced: &Reduced) -> String {
    let (finding, subject) = (&reduced.finding, &reduced.job.subject);
    let outcome = match finding.kind() {
        Kind::Crash if finding.fails_machine_verifier() => "makes machine code that its own verifier rejects",
        Kind::Crash => "crashes",
        Kind::Hang => "does not finish",
        Kind::InvalidIr => "turns valid IR into IR that fails the verifier",
        Kind::Miscompile if reduced.job.generates_code() => {
            "makes wrong code. The source is what the IR means, and the target what the machine code does"
        }
        Kind::Miscompile => "changes the meaning of the IR below",
        Kind::Suspicious => {
            "changes a result by more than rounding explains, which its fast-math flags may or may not allow"
        }
    };
    let mut text = format!(
        "# {}\n\n**{}**: {} {outcome}:\n\n{}\n",
        escaped(&reduced.title),
        finding.severity(),
        escaped(&if reduced.baseline.is_some() { subject.full_name() } else { subject.to_string() }),
        fenced("text", &finding.symptom.to_string())
    );
    let novelty = reduced
        .baseline
        .as_ref()
        .map(|(novelty, baseline)| novelty.explained(&finding.into(), baseline.full_name()));
    let known = reduced.known.as_ref().map(ToString::to_string);
    for paragraph in
        [novelty, Some(reduced.notes().join(" ")), known].iter().flatten().filter(|it| !it.is_empty())
    {
        let _ = writeln!(text, "{}\n", sentence(paragraph));
    }
    let _ = writeln!(
        text,
        "`{REDUCED}`:\n\n{}\n{}",
        fenced("llvm", &reduced.text),
        fenced("sh", &reduced.command())
    );
    if let Some(command) = reduced.job.command_without_tools(Path::new(REDUCED)) {
        let _ = writeln!(text, "Or, with only LLVM's library:\n\n{}", fenced("sh", &command));
    }
    if let Some(optimized) = &reduced.optimized {
        let _ = writeln!(text, "{}", listing("The result", "llvm", &without_target(optimized)));
    }
    if let Some(Exhibits { assembly, .. }) = &reduced.exhibits {
        let _ = writeln!(text, "{}", listing("The result", "asm", assembly));
    }
    if let Some(Exhibits { demonstration: shown, .. }) = &reduced.exhibits {
        if !shown.callees.is_empty() {
            let heading = "The same LLVM compiled these bodies for the declared functions, so the fault may lie in one of them";
            let _ = writeln!(text, "{}", listing(heading, "llvm", shown.callees.trim_end()));
        }
        let _ = writeln!(
            text,
            "It ran on {}. `{PROGRAM}` makes that call, and prints each lane of the result and the memory in hexadecimal:\n\n{}\n\
             <details><summary>{PROGRAM}</summary>\n\n{}\n</details>\n",
            escaped(&shown.machine),
            fenced("sh", &steps(&reduced.job, shown)),
            fenced("llvm", &shown.program)
        );
    }
    if !finding.backtrace.is_empty() {
        let heading =
            if finding.kind() == Kind::Hang { "The frames that it never left" } else { "Backtrace" };
        let _ = writeln!(text, "{}", listing(heading, "text", &backtrace_text(&finding.backtrace)));
    }
    if !reduced.changed_lines.is_empty() {
        let _ = writeln!(text, "{}", listing(RAN_LINES, "text", &patch::listing(&reduced.changed_lines)));
    }
    if let Some(origin) = &reduced.origin {
        let _ = writeln!(text, "{}\n", escaped(&origin.to_string()));
    }
    if reduced.original_job.passes() != reduced.job.passes() {
        let _ = writeln!(text, "It first showed under {}.\n", escaped(reduced.original_job.passes()));
    }
    text + "Found and reduced by irmut, a fuzzer.\n"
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
