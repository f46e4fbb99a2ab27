//! A finding as text: what happened, the IR, and a command that shows it without irmut.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use irmut_ir::{Module, demangled};
use irmut_run::{Change, Finding, Frame, Harness, Job, Kind};

/// With more instructions than this a module is not shown, and with more lines a function is shown only in part.
const LONG_MODULE: usize = 200;
const LONG_FUNCTION: usize = 60;
const LINES_SHOWN: usize = 8;
const PLACES_SHOWN: usize = 5;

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
    report(finding, harness, input, Some(file), true)
}

/// As [`describe`], but with no IR other than the function at fault, before and after its pass.
pub fn describe_function(finding: &Finding, harness: &Harness, input: &[u8], file: &Path) -> String {
    report(finding, harness, input, Some(file), false)
}

/// As [`describe_function`], for an input that no file holds, so that no command can show it.
pub fn describe_unsaved(finding: &Finding, harness: &Harness, input: &[u8]) -> String {
    report(finding, harness, input, None, false)
}

/// A text with each mangled `@symbol` as the source program spells it.
fn with_plain_names(text: &str) -> String {
    let mut parts = text.split('@');
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |text, part| {
        let rest = part.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "_$.".contains(it));
        let symbol = &part[..part.len() - rest.len()];
        match demangled(symbol) {
            plain if plain != symbol => text + &plain + rest,
            _ => text + "@" + part,
        }
    })
}

/// A function's name and place in the source program, where those say more than its symbol.
fn in_source(module: &Module, name: &str) -> Option<String> {
    let (plain, position) = (demangled(name), module.function(name)?.source_position());
    let place = position.map(|position| format!(" at {}:{}", position.file, position.line));
    (place.is_some() || plain != name).then(|| format!("\n  function:  {plain}{}", place.unwrap_or_default()))
}

/// A short function whole, and of a long one the first lines that the pass removed and added.
fn change_text(
    Change { function: name, before, after }: &Change,
    excerpts: Option<&(String, String)>,
) -> String {
    let is_code = |line: &&str| !line.trim_start().starts_with("#dbg_");
    if before.lines().count() <= LONG_FUNCTION && !before.contains("!dbg") && excerpts.is_none() {
        return format!("\nBefore that pass:\n{before}\n\nAfter it:\n{after}\n");
    }
    // The numbers of values and of metadata shift with any change.
    let shape = |line: &str| {
        let parts = line.split("; preds").next().unwrap_or_default().trim_end().split(['%', '!', '#']);
        String::from_iter(parts.map(|part| part.trim_start_matches(|it: char| it.is_ascii_digit())))
    };
    let only_in = |text: &str, other: &str| {
        let mut others = HashMap::<_, usize>::new();
        other.lines().for_each(|line| *others.entry(shape(line)).or_default() += 1);
        let mut is_shared = |line| {
            others.get_mut(&shape(line)).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
        };
        Vec::from_iter(text.lines().filter(is_code).filter(|line| !is_shared(line)).map(str::to_owned))
    };
    let (removed, added) = (only_in(before, after), only_in(after, before));
    let module = excerpts.and_then(|(got, _)| Module::parse(got).ok());
    let code =
        module.iter().filter_map(|module| module.function(name)).flat_map(|function| function.instructions());
    let lines = before
        .lines()
        .filter(is_code)
        .filter(|line| line.starts_with("  ") && !line.starts_with("   ") && *line != "  ]");
    let is_removed = |line: &str| removed.iter().any(|it| it == line);
    let places =
        code.zip(lines).filter(|(_, line)| is_removed(line)).filter_map(|(it, _)| it.source_position());
    let places =
        BTreeSet::from_iter(places.filter(|place| place.line > 0).map(|place| (place.file, place.line)));
    let places =
        Vec::from_iter(places.iter().take(PLACES_SHOWN).map(|(file, line)| format!("{file}:{line}")));
    let listed = |sign, lines: &[String]| {
        let more =
            lines.len().checked_sub(LINES_SHOWN + 1).map(|more| format!("{sign}  and {} more\n", more + 1));
        String::from_iter(
            lines.iter().take(LINES_SHOWN).map(|line| format!("{sign}{line:.200}\n")).chain(more),
        )
    };
    let from =
        if places.is_empty() { String::new() } else { format!(", in code from {}", places.join(", ")) };
    format!(
        "\nThat pass changed {}{from}:\n{}{}",
        demangled(name),
        listed('-', &removed),
        listed('+', &added)
    )
}

fn report(
    finding: &Finding,
    harness: &Harness,
    input: &[u8],
    file: Option<&Path>,
    shows_module: bool,
) -> String {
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
    let module = harness.load(input);
    let change = finding
        .blame
        .as_ref()
        .and_then(|blame| Some(change_text(blame.change.as_ref()?, blame.excerpts.as_ref())));
    let change = change.unwrap_or_default();
    let frames = backtrace_text(&harness.job().subject.with_sources(&finding.backtrace).concat());
    let headline = match finding.witness() {
        Some(witness) => {
            let source = module.as_ref().ok().and_then(|module| in_source(module, &witness.function));
            let headline = with_plain_names(&headline);
            format!("{headline}\n  severity:  {}{}", finding.severity(), source.unwrap_or_default())
        }
        None => headline,
    };
    let Some(file) = file else {
        return format!("{headline}\n{frames}{change}\n`irmut reduce` writes a module that shows the bug.\n");
    };
    let job = harness.job().with_passes(harness.passes());
    let without_tools = job.command_without_tools(file);
    let without_tools =
        without_tools.map(|command| format!("This LLVM came without that tool, so here:\n  {command}\n"));
    match module {
        Ok(module) => format!(
            "{headline}\n{frames}\n{}{change}\nTo see it without irmut:\n  {}\n{}",
            match module.instructions().nth(LONG_MODULE).is_some()
                || module.to_text().lines().count() > LONG_MODULE
            {
                true => "`irmut reduce` cuts the module down to what the bug needs.\n".to_owned(),
                false if shows_module => job.subject.spell(&module),
                false => String::new(),
            },
            opt_command(harness, &module, finding.kind(), file),
            without_tools.unwrap_or_default()
        ),
        Err(error) => format!("{headline}\nThe input can no longer be read: {error}\n"),
    }
}
