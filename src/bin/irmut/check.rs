//! `irmut check`

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use irmut::ir::{Module, Target};
use irmut::oracle;
use irmut_findings::{DEFAULT_TIMEOUT, Verdict, describe, run_isolated};
use irmut_harness::{Harness, Settings};
use serde_json::json;

use crate::files::{Inputs, failure_in, print, unreadable};
use crate::status::{CommandResult, Failure, Status};
use crate::target::CodegenArguments;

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
    settings.codegen = args.codegen.settings();
    if args.passes.is_none() && settings.codegen.is_none() {
        let verdict = compare(args, &settings.target()?, &oracle, inputs)?;
        return finish(&verdict, None, args.json);
    }
    settings.passes = args.passes.clone().unwrap_or(settings.passes);
    let input = inputs.vetted(&args.file)?;
    args.codegen.complete_from(&input, &mut settings).map_err(|error| failure_in(&args.file, error))?;
    let mut harness = Harness::new(&settings)?;
    let verdict = run_isolated(&mut harness, &input, Duration::from_secs(args.timeout.into()))
        .map_err(|error| failure_in(&args.file, error))?;
    let report =
        verdict.clone().into_finding().map(|finding| describe(&finding, &harness, &input, &args.file));
    finish(&verdict, report, args.json)
}

fn compare(
    args: &Args,
    target: &Target,
    settings: &oracle::Settings,
    inputs: &mut Inputs,
) -> Result<Verdict, Failure> {
    let mut load = |path: &Path| {
        Module::parse_for(&inputs.vetted_whole(path)?, Some(target)).map_err(|error| unreadable(path, &error))
    };
    let source = load(&args.file)?;
    if let Some(after) = &args.after {
        return Ok(oracle::check(&source, &load(after)?, settings).into());
    }
    match ["src", "tgt"]
        .into_iter()
        .find(|name| source.function(name).is_none_or(|function| function.is_declaration()))
    {
        Some(name) => Err(failure_in(
            &args.file,
            format!("no @{name} is defined; give --passes or a second file, or define @src and @tgt"),
        )),
        None => Ok(oracle::check_functions(&source, "src", "tgt", settings).into()),
    }
}

fn finish(verdict: &Verdict, report: Option<String>, as_json: bool) -> CommandResult {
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
    let (status, text, mut fields) = match verdict {
        Verdict::Found(finding) => {
            let text = report.unwrap_or_else(|| format!("{}: {}", finding.kind.name(), finding.detail));
            let fields = json!({ "pass": finding.pass, "detail": finding.detail, "signature": finding.signature(), "witness": finding.witness, "evidence": finding.evidence, "backtrace": finding.backtrace });
            (Status::Finding, text, fields)
        }
        Verdict::Inconclusive { reason, detail, inputs } => (
            Status::Undecided,
            format!("inconclusive: {detail}\n  {}", counts(inputs)),
            json!({ "reason": reason, "detail": detail, "inputs": inputs }),
        ),
        Verdict::Ok(inputs) => {
            (Status::Done, format!("ok\n  {}", counts(inputs)), json!({ "inputs": inputs }))
        }
        other => (Status::Undecided, other.name().to_owned(), json!({})),
    };
    fields["verdict"] = verdict.name().into();
    print(if as_json { fields.to_string() } else { text.trim_end().to_owned() } + "\n")?;
    Ok(status)
}
