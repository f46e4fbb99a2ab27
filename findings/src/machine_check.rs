//! A second opinion on a wrong value: the machine code of the source and of the target.

use irmut_ir::Module;
use irmut_oracle::{Severity, Verdict};
use irmut_process::Limits;
use irmut_process::child;
use irmut_run::Settings;
use irmut_run::Stage;
use irmut_run::execution::Executor;

use crate::RunError;

const INPUTS: usize = 2048;

fn run_both(settings: &Settings, text: &str) -> Option<String> {
    let source = Module::parse(text).ok()?;
    let target = Stage::new(settings).ok()?.optimize(source.copy().ok()?).ok()?.module?;
    let (mut back_end, mut codegen) = (Settings::default(), settings.processor());
    // At a higher level the back end might repeat the fold, or undo it.
    codegen.level = 0;
    (back_end.subject, back_end.codegen) = (settings.subject.clone(), Some(codegen));
    back_end.triple = Some(source.triple());
    let mut oracle = settings.subject.ruling(irmut_oracle::Settings::thorough());
    oracle.inputs = INPUTS;
    let (mut stage, mut executor) =
        (Stage::new(&back_end).ok()?, Executor::new(&back_end, &source.triple())?);
    let [before, after] =
        [source, target].map(|module| executor.compile(&mut stage, module, &mut ()).ok()?.ok());
    let (before, after) = (before?, after?);
    let (report, _) = executor.judge(&before, &oracle, &mut ());
    if matches!(report.verdict, Verdict::Miscompile(_)) || report.inputs.compared == 0 {
        return None;
    }
    let (report, shown) = executor.judge(&after.in_place_of(before), &oracle, &mut ());
    let Verdict::Miscompile(found) = report.verdict else { return None };
    let arguments: Vec<_> = found.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let given =
        if arguments.is_empty() { String::new() } else { format!("for `{}`, ", arguments.join(", ")) };
    let (machine, irmut_oracle::Miscompile { place, source, target, .. }) = (shown?.machine, &*found);
    (found.severity() == Severity::WrongValue).then(|| {
        format!(
            "Machine code confirms it: compiled at `-O0` and run on {machine}, {given}{place} is `{source}` \
             before the pass and `{target}` after it."
        )
    })
}

/// A sentence, if the code can be run and differs as the oracle says. `text` is the source.
pub(crate) fn confirmation(
    settings: &Settings,
    text: &str,
    limits: Limits,
) -> Result<Option<String>, RunError> {
    let child = child::run(limits, |parent| run_both(settings, text).iter().for_each(|it| parent.send(it)))?;
    Ok(child.messages.into_iter().next())
}
