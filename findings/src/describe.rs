//! A finding as text: what happened, the IR, and a command that shows it without irmut.

use std::path::Path;

use irmut_ir::Module;
use irmut_run::{Finding, Frame, Harness, Job, Kind};

/// The shell command with which LLVM's own `opt` or `llc` does to `file` what the harness did to
/// `module`, which is that file as [loaded](Harness::load).
fn opt_command(harness: &Harness, module: &Module, kind: Kind, file: &Path) -> String {
    let mut target = vec![format!("-mtriple={}", module.triple())];
    if harness.target().is_forced() && !harness.job().generates_code() && harness.job().layout.is_empty() {
        target.push(format!("-data-layout={}", module.data_layout()));
    }
    target.extend(object_flag(harness.job(), &module.triple(), kind));
    harness.job().with_passes(harness.passes()).tool_command(&target, kind.is_of_meaning(), file)
}

/// Code that is to be run is generated as an object file, and LLVM may die in writing that.
pub(crate) fn object_flag(job: &Job, triple: &str, kind: Kind) -> Vec<String> {
    let is_run = job.generates_code() && job.oracle.is_some() && irmut_run::execution::can_run(triple);
    Vec::from_iter((is_run && kind != Kind::Miscompile).then(|| "-filetype=obj".to_owned()))
}

pub(crate) fn backtrace_text(frames: &[Frame]) -> String {
    frames.iter().enumerate().map(|(index, frame)| format!("#{index:<2} {frame}\n")).collect()
}

/// The report on a [vetted](irmut_ir::Reader::vet) input that is stored, or about to be, as `file`.
pub fn describe(finding: &Finding, harness: &Harness, input: &[u8], file: &Path) -> String {
    report(finding, harness, input, file, true)
}

/// As [`describe`], but with no IR other than the function at fault, before and after its pass.
pub fn describe_function(finding: &Finding, harness: &Harness, input: &[u8], file: &Path) -> String {
    report(finding, harness, input, file, false)
}

fn report(finding: &Finding, harness: &Harness, input: &[u8], file: &Path, shows_module: bool) -> String {
    let what = match finding.kind() {
        Kind::Crash if finding.fails_machine_verifier() => "failed its machine verifier",
        Kind::Crash => "crashed",
        Kind::InvalidIr => "made invalid IR",
        Kind::Hang => "hung",
        Kind::Miscompile if harness.job().generates_code() => "made wrong code",
        Kind::Miscompile => "changed the meaning",
        Kind::Suspicious => "may have changed the meaning",
    };
    let noun = if harness.job().generates_code() && finding.witness().is_some() { "" } else { "the pass " };
    let pass = finding.pass().map(|pass| format!(" in {noun}{pass}")).unwrap_or_default();
    let headline =
        format!("{}: {} {what}{pass}: {}", finding.kind().name(), harness.job().subject, finding.symptom);
    let change = finding
        .blame
        .as_ref()
        .and_then(|blame| blame.change.as_ref())
        .map(|(before, after)| format!("\nBefore that pass:\n{before}\n\nAfter it:\n{after}\n"));
    let change = change.unwrap_or_default();
    let frames = backtrace_text(&harness.job().subject.with_sources(&finding.backtrace).concat());
    let headline = match finding.witness() {
        Some(_) => format!("{headline}\n  severity:  {}", finding.severity()),
        None => headline,
    };
    let job = harness.job().with_passes(harness.passes());
    let without_tools = job.command_without_tools(file);
    let without_tools =
        without_tools.map(|command| format!("This LLVM came without that tool, so here:\n  {command}\n"));
    match harness.load(input) {
        Ok(module) => format!(
            "{headline}\n{frames}\n{}{change}\nTo see it without irmut:\n  {}\n{}",
            if shows_module { job.subject.spell(&module) } else { String::new() },
            opt_command(harness, &module, finding.kind(), file),
            without_tools.unwrap_or_default()
        ),
        Err(error) => format!("{headline}\nThe input can no longer be read: {error}\n"),
    }
}
