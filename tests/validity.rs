//! Every mutant is valid, reads back, and differs from its input; almost none is rolled back.
//!
//! `IRMUT_MUTATIONS` sets the number for each data set, and `--nocapture` shows the figures.

mod common;

use std::path::Path;

use common::*;
use irmut::ir::Module;
use irmut::{MutateError, Mutator, Settings};

const CHAIN_LENGTH: usize = 50;

fn inputs(folder: &Path) -> Vec<Vec<u8>> {
    let files = ll_files(folder);
    let read = files.iter().map(|file| Module::parse(std::fs::read(file).unwrap()));
    // Some of the data is written in LLVM 22's IR.
    let inputs: Vec<_> = read
        .filter(|module| module.is_ok() || irmut::ir::LLVM_MAJOR >= 22 || folder.ends_with("corpus/seeds"))
        .map(|module| module.unwrap().to_bitcode())
        .collect();
    assert!(inputs.len() * 4 >= files.len() * 3, "{} of {} files were read", inputs.len(), files.len());
    inputs
}

/// Checks one step, and returns its mutant.
fn step(mutator: &mut Mutator, input: &[u8], seed: u64) -> Option<Vec<u8>> {
    let before = Module::parse(input).unwrap().to_text();
    let mutant = match mutator.mutate(input, seed, 1) {
        Err(MutateError::NothingApplies) => return None,
        mutant => mutant.unwrap(),
    };
    let (text, bitcode) = (mutant.module.to_text(), mutant.module.to_bitcode());
    let context = || format!("{:?} with seed {seed} on\n{before}\ngave\n{text}", mutant.strategies);
    assert!(text != before, "unchanged: {}", context());
    for form in [text.as_bytes(), &bitcode] {
        Module::parse(form).unwrap_or_else(|error| panic!("{error}: {}", context()));
    }
    Some(bitcode)
}

fn sweep(folder: &Path) {
    let count = std::env::var("IRMUT_MUTATIONS").map_or(6000, |count| count.parse().unwrap());
    let (inputs, mut mutator) = (inputs(folder), mutator());
    let mut seeds = 0..;
    for input in inputs.iter().cycle().take(count / 2) {
        step(&mut mutator, input, seeds.next().unwrap()).unwrap();
    }
    for input in inputs.iter().cycle().step_by(11).take(count / 2 / CHAIN_LENGTH) {
        let chain = seeds.by_ref().take(CHAIN_LENGTH);
        let end = chain.fold(input.clone(), |input, seed| step(&mut mutator, &input, seed).unwrap());
        let verified = opt(&["-passes=verify", "-disable-output"], &end);
        // opt refuses an unknown triple before it verifies anything, and one seed has one.
        let is_refused_anyway =
            || opt(&["-passes=verify", "-disable-output"], input).stderr == verified.stderr;
        assert!(verified.status == Some(0) || is_refused_anyway(), "{}", verified.stderr);
    }
    let stats = mutator.stats();
    let total = stats.total();
    println!(
        "{}: applied={} rejected={} last={:?}",
        folder.display(),
        total.applied,
        total.rejected,
        stats.last_rejection
    );
    assert!(total.rejected * 1000 < total.applied, "{}", stats.to_json());
}

#[test]
fn on_awkward_modules() {
    sweep(&project("tests/data/awkward"));
}

#[test]
fn on_the_built_in_seeds() {
    sweep(&project("corpus/seeds"));
}

#[test]
fn on_the_benchmark_seeds() {
    shared("data/seeds").into_iter().for_each(|folder| sweep(&folder));
}

/// A rare strategy's faults would vanish in the totals.
#[test]
fn for_each_strategy_alone() {
    let inputs = [inputs(&project("tests/data/awkward")), inputs(&project("corpus/seeds"))].concat();
    let rounds =
        std::env::var("IRMUT_MUTATIONS").map_or(1, |count| count.parse::<usize>().unwrap().div_ceil(10_000));
    let mut faults = Vec::new();
    for entry in irmut::registry().entries() {
        let name = entry.strategy.name();
        let mut mutator =
            Mutator::new(irmut::registry().configured(&Settings::parse(name, "").unwrap()).unwrap()).unwrap();
        for (seed, input) in (0..).zip(inputs.iter().cycle().take(rounds * inputs.len())) {
            step(&mut mutator, input, seed).and_then(|mutant| step(&mut mutator, &mutant, seed));
        }
        let (counts, last) = (mutator.stats().total(), mutator.stats().last_rejection);
        println!("{name}: applied={} rejected={} last={last:?}", counts.applied, counts.rejected);
        if counts.rejected * 200 >= counts.applied {
            faults.push(format!("{name}: {counts:?} {last:?}"));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
