//! `irmut mutate`, which writes mutants of one module.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use irmut::ir::Reader;
use irmut::{MutateError, Mutator, Registry, Settings};

use crate::files::{Inputs, failure_in, note, wants_bitcode, write_module};
use crate::status::{CommandResult, Failure, Status};

/// Which strategies to use.
#[derive(clap::Args)]
#[command(next_help_heading = "Mutation")]
pub struct Selection {
    /// Use only these strategies
    #[arg(long, value_name = "A,B")]
    strategy: Vec<String>,

    /// Replace these strategies' weights
    #[arg(long, value_name = "A=5,B=0")]
    weights: Vec<String>,

    /// Types, instructions and intrinsics that mutants must not have, such as fp128,frem,llvm.sin
    #[arg(long, value_name = "A,B")]
    exclude: Vec<String>,
}

impl Selection {
    pub fn registry(&self) -> Result<Registry, Failure> {
        let mut settings = Settings::parse(&self.strategy.join(","), &self.weights.join(","))?;
        settings.exclusions = self.exclude.join(",").parse()?;
        Ok(irmut::registry().configured(&settings)?)
    }

    pub fn mutator(&self) -> Result<Mutator, Failure> {
        let mut mutator = Mutator::new(self.registry()?)?;
        // `Inputs` has applied the user's limit.
        *mutator.reader() = Reader::with_size_limit(usize::MAX);
        Ok(mutator)
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// Text or bitcode; - is standard input. Without it, start from nothing
    file: Option<PathBuf>,

    /// Write here, as bitcode if the name ends in .bc
    #[arg(short, long, value_name = "OUT", conflicts_with = "out_dir")]
    output: Option<PathBuf>,

    /// The seed of the first mutant; each further one takes the next [default: random]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,

    /// Mutations for each mutant
    #[arg(long, value_name = "N", default_value_t = 1)]
    steps: usize,

    #[command(flatten)]
    selection: Selection,

    /// The number of mutants
    #[arg(long, value_name = "N", requires = "out_dir")]
    count: Option<NonZeroUsize>,

    /// Write 0.ll, 1.ll, ... here
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
}

pub fn failure_of(error: MutateError) -> Failure {
    let status =
        if matches!(error, MutateError::NothingApplies) { Status::Undecided } else { Status::BadInput };
    Failure { status, message: error.to_string() }
}

pub fn run(args: &Args, inputs: &mut Inputs) -> CommandResult {
    let mut mutator = args.selection.mutator()?;
    let input = match &args.file {
        Some(file) => {
            let module = inputs.module(file)?;
            if let Some(name) = mutator.excluded_in(&module) {
                return Err(failure_in(file, format!("it has {name}, which --exclude rules out")));
            }
            module.to_bitcode()
        }
        None => Vec::new(),
    };
    let first_seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    if args.seed.is_none() && wants_bitcode(args.output.as_deref()) {
        note(format!("seed {first_seed}"));
    }
    for index in 0..args.count.map_or(1, NonZeroUsize::get) {
        let seed = first_seed.wrapping_add(index as u64);
        let mutant = mutator.mutate(&input, seed, args.steps).map_err(failure_of)?;
        if mutant.strategies.len() < args.steps {
            note(format!(
                "seed {seed}: no strategy applies after {} of {} steps",
                mutant.strategies.len(),
                args.steps
            ));
        }
        let mut output = args.output.clone();
        if let Some(folder) = &args.out_dir {
            std::fs::create_dir_all(folder).map_err(|error| failure_in(folder, error))?;
            output = Some(folder.join(format!("{index}.ll")));
        }
        let header = format!("; irmut seed={seed} strategies={}\n", mutant.strategies.join(","));
        write_module(&mutant.module, &header, output.as_deref())?;
    }
    Ok(Status::Done)
}
