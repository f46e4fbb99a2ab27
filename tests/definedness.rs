//! Most mutants run: on some input they are defined and not all poison.
//!
//! `IRMUT_MUTATIONS` sets the number of each kind, and `--nocapture` shows the figures.

mod common;

use common::*;
use irmut::ir::Module;
use irmut::oracle::{Ending, Execution, Interpreter, Settings};

fn has_a_value(run: &Execution) -> bool {
    let is_value = |word: &str| !word.is_empty() && word != "poison";
    matches!(&run.ending, Ending::Returned(value) if value.split(|c: char| !c.is_alphanumeric()).any(is_value))
}

/// Every visible function must run. One that the interpreter does not support counts as failing.
fn runs(module: &Module) -> bool {
    let sample = |name: &str| Interpreter::new(module, Settings::quick()).sample(name).unwrap_or_default();
    visible_functions(module).iter().all(|name| sample(name).iter().any(has_a_value))
}

fn seeds() -> impl Iterator<Item = (u64, &'static [u8])> {
    (0..).zip(irmut_corpus::SEEDS.iter().map(|seed| seed.text.as_bytes()).cycle())
}

fn count() -> usize {
    std::env::var("IRMUT_MUTATIONS").map_or(500, |count| count.parse().unwrap())
}

#[test]
fn most_mutants_are_defined_and_not_all_poison() {
    let mut mutator = mutator();
    // A fuzzer takes about three steps for each input.
    for steps in [1, 3] {
        let running = seeds()
            .take(count())
            .filter(|&(seed, input)| runs(&mutator.mutate(input, seed, steps).unwrap().module))
            .count();
        println!("steps={steps} mutants={} running={running}", count());
        assert!(running * 100 >= count() * 85);
    }
}
