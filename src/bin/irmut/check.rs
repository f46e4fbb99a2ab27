//! `irmut check`: a verdict on each function of one module.

use std::fs::File;
use std::io::Write;
use std::num::NonZeroUsize;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use irmut::ir::{Module, Target};
use irmut::oracle::{self, Baseline};
use irmut_findings::{
    DEFAULT_TIMEOUT, Finding, FunctionVerdict, Novelty, Verdict, describe, describe_function,
    judge_each_function, run_isolated,
};
use irmut_harness::{Harness, Settings};
use serde_json::{Value, json};

use crate::files::{Inputs, failure_in, print, unreadable};
use crate::status::{CommandResult, Failure, Status};
use crate::subject::{BaselineArguments, SubjectArguments};
use crate::target::CodegenArguments;

/// A check that takes longer than this says how far it is, this often.
const PROGRESS_EVERY: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// The source. Without AFTER, --passes or --codegen, its @tgt is checked against its @src
    file: PathBuf,

    /// The optimised module
    #[arg(conflicts_with_all = ["passes", "codegen"])]
    after: Option<PathBuf>,

    /// Optimise the source with this pipeline
    #[arg(long, value_name = "P", conflicts_with = "codegen")]
    passes: Option<String>,

    #[command(flatten)]
    codegen: CodegenArguments,

    /// Override each module's triple and data layout
    #[arg(long, value_name = "T")]
    mtriple: Option<String>,

    #[command(flatten)]
    subject: SubjectArguments,

    #[command(flatten)]
    baseline: BaselineArguments,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Inputs to try for each function
    #[arg(long, value_name = "N", default_value_t = NonZeroUsize::new(oracle::Settings::thorough().inputs).unwrap_or(NonZeroUsize::MIN))]
    inputs: NonZeroUsize,

    /// Decides the inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    /// The most steps in one run
    #[arg(long, value_name = "N", default_value_t = oracle::Settings::thorough().fuel)]
    fuel: u64,

    /// The processor time after which the passes count as hung
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_TIMEOUT.as_secs() as u32, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let mut oracle = oracle::Settings::thorough();
    (oracle.inputs, oracle.seed, oracle.fuel) = (args.inputs.get(), args.seed, args.fuel);
    let mut settings = Settings::default();
    (settings.triple, settings.oracle, settings.judges_unchanged) =
        (args.mtriple.clone(), Some(oracle.clone()), true);
    (settings.subject, settings.options) = (args.subject.subject()?, args.subject.llvm_option.clone());
    inputs.accept(&settings.subject);
    let baseline = args.baseline.baseline(&settings.subject)?;
    settings.codegen = args.codegen.settings();
    if args.passes.is_none() && settings.codegen.is_none() {
        if baseline.is_some() {
            return Err(Failure::bad_input("a baseline needs --passes or --codegen to run".to_owned()));
        }
        let functions = compare(args, &settings.target()?, &settings.subject.ruling(oracle), inputs)?;
        let plainly = |finding: &Finding| format!("{}: {}", finding.kind.name(), finding.detail);
        return finish(&FunctionVerdict::worst(&functions), &functions, &plainly, None, args.json);
    }
    settings.passes = args.passes.clone().unwrap_or(settings.passes);
    let input = inputs.vetted(&args.file)?;
    args.codegen.complete_from(&input, &mut settings).map_err(|error| failure_in(&args.file, error))?;
    let mut harness = Harness::new(&settings)?;
    let (timeout, failed) = (Duration::from_secs(args.timeout.into()), |error| failure_in(&args.file, error));
    let functions = match settings.codegen {
        Some(_) => None,
        None => judge_each_function(&mut harness, &input, timeout, &mut progress()).map_err(failed)?,
    };
    let verdict = match &functions {
        Some(functions) => FunctionVerdict::worst(functions),
        None => run_isolated(&mut harness, &input, timeout).map_err(failed)?,
    };
    let novelty = match (&verdict, &baseline) {
        (Verdict::Found(finding), Some(baseline)) => {
            let novelty = Novelty::of(finding.kind, harness.settings(), &input, baseline, timeout)?;
            Some((novelty, novelty.explained(baseline)))
        }
        _ => None,
    };
    let functions = functions.unwrap_or_default();
    let describe = if functions.len() > 1 { describe_function } else { describe };
    finish(
        &verdict,
        &functions,
        &|finding| describe(finding, &harness, &input, &args.file),
        novelty,
        args.json,
    )
}

/// Says how many functions are done. It has its own copy of standard error, which a child's replaces.
fn progress() -> impl FnMut(usize, usize) {
    let mut error = std::io::stderr().as_fd().try_clone_to_owned().map(File::from);
    let mut last = Instant::now();
    move |done, all| {
        if let (true, Ok(error)) = (done < all && last.elapsed() >= PROGRESS_EVERY, &mut error) {
            last = Instant::now();
            let _ = writeln!(error, "irmut: checked {done} of {all} functions");
        }
    }
}

fn compare(
    args: &Args,
    target: &Target,
    settings: &oracle::Settings,
    inputs: &mut Inputs,
) -> Result<Vec<FunctionVerdict>, Failure> {
    let mut load = |path: &Path| {
        Module::parse_for(&inputs.vetted_whole(path)?, Some(target)).map_err(|error| unreadable(path, &error))
    };
    let source = load(&args.file)?;
    if let Some(after) = &args.after {
        let (source, after, mut progress) = (Baseline::new(&source), load(after)?, progress());
        let reports = source.check_each(&after, settings);
        let all = reports.len();
        return Ok(reports
            .zip(1..)
            .inspect(|(_, done)| progress(*done, all))
            .map(|(report, _)| report.into())
            .collect());
    }
    match ["src", "tgt"]
        .into_iter()
        .find(|name| source.function(name).is_none_or(|function| function.is_declaration()))
    {
        Some(name) => Err(failure_in(
            &args.file,
            format!("no @{name} is defined; give --passes or a second file, or define @src and @tgt"),
        )),
        None => Ok(vec![oracle::check_function_pair(&source, "src", "tgt", settings).into()]),
    }
}

fn finish(
    verdict: &Verdict,
    functions: &[FunctionVerdict],
    describe: &dyn Fn(&Finding) -> String,
    novelty: Option<(Novelty, String)>,
    as_json: bool,
) -> CommandResult {
    if as_json {
        let mut all = fields(verdict);
        all["functions"] = functions.iter().map(function_fields).collect();
        novelty.iter().for_each(|(novelty, _)| all["baseline"] = novelty.name().into());
        print(format!("{all}\n"))?;
    } else {
        let mut parts = vec![text(verdict, describe)];
        parts.extend(novelty.iter().map(|(_, sentence)| format!("  {sentence}")));
        let is_another_fault = |other: &&Verdict| matches!(other, Verdict::Found(_)) && *other != verdict;
        let others = functions.iter().map(|function| &function.verdict).filter(is_another_fault);
        parts.extend(others.map(|other| format!("\n{}", text(other, describe))));
        parts.extend((matches!(verdict, Verdict::Found(_)) && functions.len() > 1).then(String::new));
        parts.extend(functions.iter().map(summary));
        print(parts.join("\n") + "\n")?;
    }
    Ok(match verdict {
        Verdict::Found(_) if matches!(novelty, Some((Novelty::Old, _))) => Status::Done,
        Verdict::Found(_) => Status::Finding,
        Verdict::Ok(_) => Status::Done,
        _ => Status::Undecided,
    })
}

fn text(verdict: &Verdict, describe: &dyn Fn(&Finding) -> String) -> String {
    let counts = |inputs: &irmut_findings::Inputs| {
        let undecided: String = inputs
            .undecided
            .iter()
            .map(|(reason, count)| format!(", {count} undecided ({reason})"))
            .collect();
        format!(
            "inputs: {} compared, {} undefined in the source{undecided}",
            inputs.compared, inputs.undefined
        )
    };
    match verdict {
        Verdict::Found(finding) => describe(finding).trim_end().to_owned(),
        Verdict::Inconclusive { detail, inputs, .. } => {
            format!("inconclusive: {detail}\n  {}", counts(inputs))
        }
        Verdict::Ok(inputs) => format!("ok\n  {}", counts(inputs)),
        other => other.name().to_owned(),
    }
}

fn summary(FunctionVerdict { name, verdict, blocks, blocks_compared, .. }: &FunctionVerdict) -> String {
    let share = format!(
        "{blocks_compared} of {blocks} blocks compared ({}%)",
        100 * blocks_compared / blocks.max(&1)
    );
    match verdict {
        Verdict::Found(_) => format!("  @{name}: {}", verdict.name()),
        Verdict::Inconclusive { detail, .. } => format!("  @{name}: inconclusive, {share}; {detail}"),
        _ => format!("  @{name}: {}, {share}", verdict.name()),
    }
}

fn fields(verdict: &Verdict) -> Value {
    let mut fields = match verdict {
        Verdict::Found(finding) => json!({
            "pass": finding.pass, "detail": finding.detail, "signature": finding.signature(),
            "witness": finding.witness, "evidence": finding.evidence, "backtrace": finding.backtrace,
        }),
        Verdict::Inconclusive { reason, detail, inputs } => {
            json!({ "reason": reason, "detail": detail, "inputs": inputs })
        }
        Verdict::Ok(inputs) => json!({ "inputs": inputs }),
        _ => json!({}),
    };
    fields["verdict"] = verdict.name().into();
    fields
}

fn function_fields(function: &FunctionVerdict) -> Value {
    let mut fields = fields(&function.verdict);
    fields["name"] = function.name.as_str().into();
    fields["blocks"] = function.blocks.into();
    fields["blocks_compared"] = function.blocks_compared.into();
    fields
}
