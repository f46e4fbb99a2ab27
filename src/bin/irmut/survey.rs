//! `irmut survey`, which runs mutants without coverage, and counts their verdicts.

use std::path::{Path, PathBuf};

use irmut::ir::Module;
use irmut_findings::{DEFAULT_TIMEOUT, Header, Survey, Verdict};
use irmut_mutation::{FuzzMutator, Mutator, Rng};
use irmut_run::{DEFAULT_PASSES, Harness, Settings};

use crate::files::{Inputs, failure_in, note, print, write_module};
use crate::mutate::Selection;
use crate::status::{CommandResult, Failure, Status};
use crate::subject::SubjectArguments;
use crate::target::CodegenArguments;

/// Mutants that share one child process.
const BATCH: u64 = 500;
const MAX_MUTANT_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// Modules to mutate [default: the built-in seeds]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The pipeline
    #[arg(long, value_name = "P", default_value = DEFAULT_PASSES)]
    passes: String,

    #[command(flatten)]
    codegen: CodegenArguments,

    #[command(flatten)]
    subject: SubjectArguments,

    /// Override each module's triple and data layout
    #[arg(long, value_name = "T")]
    mtriple: Option<String>,

    /// The number of mutants
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    count: u64,

    /// Mutants to make one from the other before starting again from a seed
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    chain: u64,

    /// Decides the mutants
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    selection: Selection,

    /// Write each finding's input here, as SIGNATURE/N.ll
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let mut settings = Settings::default();
    (settings.passes, settings.triple) = (args.passes.clone(), args.mtriple.clone());
    settings.codegen = args.codegen.settings();
    (settings.subject, settings.options) = (
        args.subject.subject()?,
        [args.subject.llvm_option.clone(), args.codegen.processor_options()].concat(),
    );
    inputs.accept(&settings.subject);
    let mut harness = Harness::new(&settings)?;
    let seeds: Vec<_> = match args.files.is_empty() {
        true => irmut_corpus::seeds(harness.takes_scalable_vectors())
            .map(|seed| Ok(Module::parse(seed.text)?.to_bitcode()))
            .collect::<Result<_, Failure>>()?,
        false => args
            .files
            .iter()
            .map(|file| Ok(inputs.module(file)?.to_bitcode()))
            .collect::<Result<_, Failure>>()?,
    };
    let mut registry = args.selection.registry()?;
    registry.exclude(&settings.subject.lacks());
    let (mut mutator, rng) = (FuzzMutator::new(Mutator::new(registry)?, []), Rng::new(args.seed));
    mutator.mutator().set_scalable_vectors(harness.takes_scalable_vectors());
    let (mut survey, mut parent) = (Survey::default(), Vec::new());
    for first in (0..args.count).step_by(BATCH as usize) {
        let mut mutants = Vec::new();
        for number in first..args.count.min(first + BATCH) {
            if number.is_multiple_of(args.chain) {
                parent.clone_from(&seeds[(number / args.chain) as usize % seeds.len()]);
            }
            if let Some(mutant) = mutator.next(&parent, rng.bits(), MAX_MUTANT_BYTES) {
                parent.clone_from(&mutant);
                mutants.push(mutant);
            }
        }
        let known = survey.groups.len();
        let verdicts = survey.run(&mut harness, &mutants, DEFAULT_TIMEOUT)?;
        for (number, (mutant, verdict)) in (first..).zip(mutants.iter().zip(verdicts)) {
            if let (Some(folder), Verdict::Found(finding)) = (&args.out_dir, verdict) {
                save(&folder.join(finding.signature().to_string()), number, mutant, &harness)?;
            }
        }
        if survey.groups.len() > known {
            note(format!("groups={} after {} mutants", survey.groups.len(), first + mutants.len() as u64));
        }
    }
    print(summary(&survey))?;
    Ok(if survey.groups.is_empty() { Status::Done } else { Status::Finding })
}

fn save(folder: &Path, number: u64, input: &[u8], harness: &Harness) -> Result<(), Failure> {
    std::fs::create_dir_all(folder).map_err(|error| failure_in(folder, error))?;
    write_module(
        &harness.load(input)?,
        &Header::new(harness.passes(), harness.settings().codegen.as_ref()).to_string(),
        Some(&folder.join(format!("{number}.ll"))),
    )
}

fn summary(survey: &Survey) -> String {
    let verdicts: String = survey.verdicts.iter().map(|(name, count)| format!(" {name}={count}")).collect();
    let reasons =
        survey.reasons.iter().map(|(reason, count)| format!("{count:>9}  inconclusive: {reason}\n"));
    let groups = survey.groups.iter().map(|(signature, group)| format!("{:>9}  {signature}\n", group.hits));
    format!(
        "mutants={}{verdicts}\n{}",
        survey.verdicts.values().sum::<u64>(),
        reasons.chain(groups).collect::<String>()
    )
}
