//! Pairs checked in a second of processor time, lowering included.
//!
//! The sources are the built-in seeds of 7 to 13 instructions; the targets are what instcombine
//! makes of them. Only pairs that are compared on at least 64 inputs count.

use std::time::Duration;

use irmut_ir::{Module, Pipeline, Target};
use irmut_oracle::{Settings, Verdict, check};

const ROUNDS: u64 = 100;
const INPUTS: u64 = 64;

fn processor_time() -> Duration {
    // The kernel brings the count up to date when the thread leaves the processor.
    std::thread::sleep(Duration::from_micros(1));
    let statistics =
        std::fs::read_to_string("/proc/thread-self/schedstat").expect("Linux's scheduler statistics");
    Duration::from_nanos(
        statistics.split(' ').next().and_then(|field| field.parse().ok()).expect("nanoseconds"),
    )
}

/// A fuzzer's settings, but with time for all inputs however little has changed.
fn settings(seed: u64) -> Settings {
    let mut settings = Settings::quick();
    (settings.seed, settings.steps_per_change) = (seed, u64::MAX);
    settings
}

fn measure(name: &str, pairs: &[&(&str, Module, Module)]) {
    let (start, mut inputs) = (processor_time(), 0);
    for seed in 0..ROUNDS {
        inputs += pairs
            .iter()
            .map(|(_, source, target)| check(source, target, &settings(seed)).inputs.compared)
            .sum::<u64>();
    }
    let (seconds, checks) = ((processor_time() - start).as_secs_f64(), pairs.len() as f64 * ROUNDS as f64);
    let instructions: usize = pairs.iter().map(|(_, source, _)| source.instructions().count()).sum();
    println!(
        "{name:<12} pairs={:<3} instructions={:<4.1} inputs={:<4.0} per_second={:.0}",
        pairs.len(),
        instructions as f64 / pairs.len() as f64,
        inputs as f64 / checks,
        checks / seconds
    );
}

fn main() {
    let mut pipeline =
        Pipeline::new("instcombine", &Target::host(), &[], ["", ""]).expect("a pass of every LLVM");
    let mut pairs = Vec::new();
    for seed in irmut_corpus::SEEDS {
        let [source, mut target] = [(); 2].map(|()| Module::parse(seed.text).expect("the seeds are valid"));
        pipeline.run(&mut target, |_, _, _| {}).expect("the pipeline was checked");
        let report = check(&source, &target, &settings(0));
        if (7..=13).contains(&source.instructions().count())
            && report.verdict == Verdict::Ok
            && report.inputs.compared >= INPUTS
        {
            pairs.push((seed.name.split('/').next().unwrap_or_default(), source, target));
        }
    }
    let all: Vec<_> = pairs.iter().collect();
    for family in all.chunk_by(|a, b| a.0 == b.0) {
        measure(family[0].0, family);
    }
    measure("all", &all);
}
