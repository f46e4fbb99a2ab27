//! A second opinion on a wrong value: the machine code of the source and of the target.

use irmut_ir::{Codegen, Module};
use irmut_oracle::Severity;
use irmut_run::execution::Executor;
use irmut_run::{Job, RunError, Sandbox, Stage};

const INPUTS: usize = 2048;

fn run_both(job: &Job, text: &str) -> Option<String> {
    let source = Module::parse(text).ok()?;
    let target = Stage::new(job).ok()?.optimize(source.copy().ok()?).ok()?.module?;
    // At a higher level the back end might repeat the fold, or undo it.
    let back_end = Job::on(&job.subject).with_codegen(Codegen { level: 0, ..job.back_end() });
    let back_end = Job { triple: Some(source.triple()), ..back_end };
    let mut oracle = job.subject.ruling(irmut_oracle::Settings::thorough());
    oracle.inputs = INPUTS;
    let (mut stage, mut executor) =
        (Stage::new(&back_end).ok()?, Executor::new(&back_end, &source.triple())?);
    let [before, after] =
        [source, target].map(|module| executor.compile(&mut stage, module, &mut ()).ok()?.ok());
    let (before, after) = (before?, after?);
    let (outcome, _) = executor.judge(&before, &oracle, &mut ());
    if outcome.finding().is_some() || outcome.report()?.inputs.compared == 0 {
        return None;
    }
    let (outcome, shown) = executor.judge(&after.in_place_of(before), &oracle, &mut ());
    let finding = outcome.finding()?;
    let found = finding.witness()?;
    let arguments: Vec<_> = found.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect();
    let given =
        if arguments.is_empty() { String::new() } else { format!("for `{}`, ", arguments.join(", ")) };
    let (machine, irmut_oracle::Miscompile { place, source, target, .. }) = (shown?.machine, found);
    (found.severity() == Severity::WrongValue).then(|| {
        format!(
            "Machine code confirms it: compiled at `-O0` and run on {machine}, {given}{place} is `{source}` \
             before the pass and `{target}` after it."
        )
    })
}

/// A sentence, if the code can be run and differs as the oracle says. `text` is the source.
pub(crate) fn confirmation(job: &Job, text: &str, sandbox: Sandbox) -> Result<Option<String>, RunError> {
    Ok(sandbox.collect(job, text.as_bytes(), |inside| inside.send(run_both(job, text)))?.pop().flatten())
}
