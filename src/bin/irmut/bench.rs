//! `irmut bench`, which measures speed.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Instant;

use irmut::MutateError;

use crate::files::{Inputs, print};
use crate::mutate::{Selection, failure_of};
use crate::status::{CommandResult, Status};

#[derive(clap::Subcommand)]
pub enum Bench {
    /// Mutants a second, from bitcode to bitcode
    Mutate {
        /// The inputs, taken in turn
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,

        /// The number of mutants
        #[arg(long, value_name = "N", default_value = "10000")]
        count: NonZeroUsize,

        #[command(flatten)]
        selection: Selection,
    },
}

pub fn run(bench: &Bench, inputs: &mut Inputs) -> CommandResult {
    let Bench::Mutate { files, count, selection } = bench;
    let mut mutator = selection.mutator()?;
    let mut modules = Vec::new();
    for file in files {
        modules.push(inputs.module(file)?.to_bitcode());
    }
    let (start, mut made) = (Instant::now(), 0u64);
    for (seed, input) in (0..).zip(modules.iter().cycle().take(count.get())) {
        match mutator.mutate_bytes(input, seed, 1) {
            Ok(_) => made += 1,
            Err(MutateError::NothingApplies) => {}
            Err(error) => return Err(error.into()),
        }
    }
    if made == 0 {
        return Err(failure_of(MutateError::NothingApplies));
    }
    print(format!("per_second={:.0}\n", made as f64 / start.elapsed().as_secs_f64()))?;
    Ok(Status::Done)
}
