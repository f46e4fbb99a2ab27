//! A finding as text: what happened, the IR, and a command that shows it without irmut.

use std::path::Path;

use irmut_harness::Harness;
use irmut_ir::{Codegen, Module, llvm_tool, llvm_version};

use crate::{Finding, Frame, Kind};

/// The shell command with which LLVM's own `opt` or `llc` does to `file` what the harness did to
/// `module`, which is that file as [loaded](Harness::load).
pub fn opt_command(harness: &Harness, module: &Module, kind: Kind, file: &Path) -> String {
    let codegen = harness.settings().codegen.as_ref();
    let mut target = vec![format!("-mtriple={}", module.triple())];
    if harness.target().is_forced() && codegen.is_none() {
        target.push(format!("-data-layout={}", module.data_layout()));
    }
    tool_command(harness.passes(), codegen, &target, kind, file)
}

/// `target` holds the flags for what `file` does not state itself.
pub(crate) fn tool_command(
    passes: &str,
    codegen: Option<&Codegen>,
    target: &[String],
    kind: Kind,
    file: &Path,
) -> String {
    let (tool, flags, output) = match (codegen, kind) {
        (Some(codegen), _) => ("llc", codegen.llc_flags(), "-o=/dev/null"),
        (None, Kind::Miscompile | Kind::Suspicious) => ("opt", vec![format!("-passes={passes}")], "-S"),
        (None, _) => ("opt", vec![format!("-passes={passes}")], "-disable-output"),
    };
    let file = file.to_string_lossy();
    let file = if file.starts_with('-') && file != "-" { format!("./{file}") } else { file.into_owned() };
    let words = [&[llvm_tool(tool)], &flags[..], target, &[output.to_owned(), file]].concat();
    words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
}

/// A word for the shell. Of `-flag=value` only the value is quoted, and only if it has to be.
fn quoted(word: &str) -> String {
    let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_+,./".contains(c));
    let quote = |text: &str| match is_plain(text) {
        true => text.to_owned(),
        false => shlex::Quoter::new().allow_nul(true).quote(text).unwrap_or_default().into_owned(),
    };
    match word.split_once('=').filter(|(flag, _)| flag.starts_with('-') && is_plain(flag)) {
        Some((flag, value)) => format!("{flag}={}", quote(value)),
        None => quote(word),
    }
}

pub(crate) fn backtrace_text(frames: &[Frame]) -> String {
    frames.iter().enumerate().map(|(index, frame)| format!("#{index:<2} {frame}\n")).collect()
}

/// The report on a [vetted](irmut_ir::Reader::vet) input that is stored, or about to be, as `file`.
pub fn describe(finding: &Finding, harness: &Harness, input: &[u8], file: &Path) -> String {
    let what = match finding.kind {
        Kind::Crash => "crashed",
        Kind::InvalidIr => "made invalid IR",
        Kind::Hang => "hung",
        Kind::Miscompile => "changed the meaning",
        Kind::Suspicious => "may have changed the meaning",
    };
    let pass = finding.pass.as_ref().map(|pass| format!(" in the pass {pass}")).unwrap_or_default();
    let headline =
        format!("{}: LLVM {} {what}{pass}: {}", finding.kind.name(), llvm_version(), finding.detail);
    let change = finding
        .change
        .as_ref()
        .map(|(before, after)| format!("\nBefore that pass:\n{before}\n\nAfter it:\n{after}\n"));
    let change = change.unwrap_or_default();
    let frames = backtrace_text(&finding.backtrace);
    match harness.load(input) {
        Ok(module) => format!(
            "{headline}\n{frames}\n{}{change}\nTo see it without irmut:\n  {}\n",
            module.to_text(),
            opt_command(harness, &module, finding.kind, file)
        ),
        Err(error) => format!("{headline}\nThe input can no longer be read: {error}\n"),
    }
}
