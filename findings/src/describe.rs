//! A finding as text: what happened, the IR, and a command that shows it without irmut.

use std::path::Path;

use irmut_harness::Harness;
use irmut_ir::{Module, llvm_tool, llvm_version};

use crate::{Finding, Kind};

/// The shell command with which LLVM's own `opt` does to `file` what the harness did to `module`,
/// which is that file as [loaded](Harness::load).
pub fn opt_command(harness: &Harness, module: &Module, kind: Kind, file: &Path) -> String {
    let mut words = vec![
        llvm_tool("opt"),
        format!("-passes={}", harness.passes()),
        format!("-mtriple={}", module.triple()),
    ];
    if harness.target().is_forced() {
        words.push(format!("-data-layout={}", module.data_layout()));
    }
    let file = file.to_string_lossy();
    words.extend([
        if matches!(kind, Kind::Miscompile | Kind::Suspicious) { "-S" } else { "-disable-output" }.to_owned(),
        if file.starts_with('-') && file != "-" { format!("./{file}") } else { file.into_owned() },
    ]);
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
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
    match harness.load(input) {
        Ok(module) => format!(
            "{headline}\n\n{}{change}\nTo see it without irmut:\n  {}\n",
            module.to_text(),
            opt_command(harness, &module, finding.kind, file)
        ),
        Err(error) => format!("{headline}\nThe input can no longer be read: {error}\n"),
    }
}
