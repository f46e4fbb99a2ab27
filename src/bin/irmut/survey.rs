//! `irmut survey`, which runs mutants without coverage, and counts their verdicts.

use std::path::{Path, PathBuf};

use irmut::ir::Module;
use irmut_findings::Survey;
use irmut_mutation::{FuzzMutator, Mutator, Rng};
use irmut_run::{DEFAULT_PASSES, Harness, Job};

use crate::files::{Inputs, failure_in, note, print, write_module};
use crate::how::JobArguments;
use crate::mutate::Selection;
use crate::status::{CommandResult, Failure, Status};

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
    job: JobArguments,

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
    let job = args.job.job(Job::on(&args.job.subject.subject()?).with_passes(&args.passes));
    inputs.accept(&job.subject);
    let mut harness = Harness::new(&job)?;
    let built_in = irmut_corpus::seeds(harness.takes_scalable_vectors()).filter(|_| args.files.is_empty());
    let built_in = built_in.map(|seed| Ok(Module::parse(seed.text)?));
    let seeds = built_in.chain(args.files.iter().map(|file| inputs.module(file)));
    let seeds = seeds.map(|seed| Ok(seed?.to_bitcode())).collect::<Result<Vec<_>, Failure>>()?;
    let mut registry = args.selection.registry()?;
    registry.exclude(&job.subject.lacks());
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
        let signatures = survey.run(&mut harness, &mutants)?;
        for (number, (mutant, signature)) in (first..).zip(mutants.iter().zip(signatures)) {
            if let (Some(folder), Some(signature)) = (&args.out_dir, signature) {
                save(&folder.join(signature.to_string()), number, mutant, &harness)?;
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
        &harness.job().with_passes(harness.passes()).comments(),
        Some(&folder.join(format!("{number}.ll"))),
    )
}

fn summary(survey: &Survey) -> String {
    let verdicts: String = survey.outcomes.iter().map(|(name, count)| format!(" {name}={count}")).collect();
    let reasons =
        survey.reasons.iter().map(|(reason, count)| format!("{count:>9}  inconclusive: {reason}\n"));
    let groups = survey.groups.iter().map(|(signature, hits)| format!("{hits:>9}  {signature}\n"));
    format!(
        "mutants={}{verdicts}\n{}",
        survey.outcomes.values().sum::<u64>(),
        reasons.chain(groups).collect::<String>()
    )
}
