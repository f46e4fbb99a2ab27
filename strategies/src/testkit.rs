//! What every strategy's tests share.

use std::collections::BTreeSet;

use irmut_ir::Module;
use irmut_mutation::{Mutation, NotApplicable, Strategy};

/// The text of the mutant for each seed. Each must be valid and differ from the input.
pub fn mutants(strategy: &dyn Strategy, input: &str, seeds: u64) -> Vec<String> {
    let original = Module::parse(input).unwrap().to_text();
    let mutant = |seed| {
        let mut module = Module::parse(input).unwrap();
        strategy.mutate(&Mutation::new(&module, seed)).expect("the strategy should apply");
        module.settle();
        let text = module.to_text();
        assert_eq!(module.verify(), Ok(()), "seed {seed}:\n{text}");
        assert_ne!(text, original, "seed {seed} changed nothing");
        text
    };
    (0..seeds).map(mutant).collect()
}

/// The lines of `mutant` that the input lacks, joined by `; `.
fn new_lines(original: &str, mutant: &str) -> String {
    let lines = mutant.lines().filter(|line| !original.lines().any(|old| old == *line));
    lines.map(str::trim).collect::<Vec<_>>().join("; ")
}

/// Asserts that a sweep makes exactly these edits, each given as the lines that it adds or changes.
#[track_caller]
pub fn assert_edits(strategy: &dyn Strategy, input: &str, expected: &[&str]) {
    let original = Module::parse(input).unwrap().to_text();
    let made: BTreeSet<_> =
        mutants(strategy, input, 400).iter().map(|mutant| new_lines(&original, mutant)).collect();
    assert_eq!(made, expected.iter().map(|edit| (*edit).to_owned()).collect());
}

/// Asserts that each fragment is in the new lines of some mutant of a sweep.
#[track_caller]
pub fn assert_sweep_sees(strategy: &dyn Strategy, input: &str, seeds: u64, fragments: &[&str]) {
    let original = Module::parse(input).unwrap().to_text();
    let made: Vec<_> =
        mutants(strategy, input, seeds).iter().map(|mutant| new_lines(&original, mutant)).collect();
    let unseen: Vec<_> =
        fragments.iter().filter(|fragment| !made.iter().any(|edit| edit.contains(**fragment))).collect();
    assert!(unseen.is_empty(), "no mutant has {unseen:?}; some edits: {:#?}", &made[..made.len().min(8)]);
}

/// Asserts that some seed turns `input` into exactly `expected`, whichever seed that is.
#[track_caller]
pub fn assert_can_make(strategy: &dyn Strategy, input: &str, expected: &str) {
    let expected = Module::parse(expected).unwrap().to_text();
    let makes_it = |seed| {
        let mut module = Module::parse(input).unwrap();
        let applied = strategy.mutate(&Mutation::new(&module, seed)).is_ok();
        module.settle();
        applied && module.to_text() == expected
    };
    assert!((0..50_000).any(makes_it), "no seed makes\n{expected}");
}

/// Asserts that the strategy refuses, and leaves the module alone.
#[track_caller]
pub fn assert_refuses(strategy: &dyn Strategy, input: &str) {
    let mut module = Module::parse(input).unwrap();
    let original = module.to_text();
    for seed in 0..20 {
        assert_eq!(
            strategy.mutate(&Mutation::new(&module, seed)),
            Err(NotApplicable),
            "{}",
            module.to_text()
        );
    }
    module.settle();
    assert_eq!(module.to_text(), original);
}

/// A function `@f` with these parameters whose body, one instruction to each `;`, ends in `ret void`.
pub fn function(parameters: &str, body: &str) -> String {
    format!("define void @f({parameters}) {{\n{}\nret void\n}}", body.replace(';', "\n"))
}

/// The percentage of mutants of the empty module that the passes change into something that `is_wanted`.
pub fn share_changed_by(strategy: &dyn Strategy, passes: &str, is_wanted: fn(&str) -> bool) -> usize {
    let results = optimized(passes, &mutants(strategy, "", 200));
    results.iter().flatten().filter(|text| is_wanted(text)).count() / 2
}

/// What the passes make of each module on x86-64. `None` for one that they leave as it is.
pub fn optimized(passes: &str, modules: &[String]) -> Vec<Option<String>> {
    let target = irmut_ir::Target::forced("x86_64-unknown-linux-gnu").unwrap();
    let mut pipeline = irmut_ir::Pipeline::new(passes, &target, &[], ["", ""]).unwrap();
    let run = |text: &String| {
        let mut module = Module::parse_for(text.as_bytes(), Some(&target)).unwrap();
        let before = module.fingerprint();
        pipeline.run(&mut module, |_, _, _| ()).unwrap();
        (module.fingerprint() != before).then(|| module.to_text())
    };
    modules.iter().map(run).collect()
}
