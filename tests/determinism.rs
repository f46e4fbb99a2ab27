//! The same input and seed give the same bytes, wherever and whenever.

mod common;

use common::*;
use irmut::ir::Module;

const STEPS: usize = 12;

fn corpus_mutants(mutator: &mut irmut::Mutator) -> Vec<Vec<u8>> {
    let files = ll_files(&project("corpus"));
    let input = |file| Module::parse(std::fs::read(file).unwrap()).unwrap().to_bitcode();
    (0..).zip(&files).map(|(seed, file)| mutator.mutate_bytes(&input(file), seed, STEPS).unwrap()).collect()
}

#[test]
fn on_another_thread_and_with_a_used_mutator() {
    let mut used = mutator();
    let first = corpus_mutants(&mut used);
    assert!(first == corpus_mutants(&mut used));
    assert!(first == std::thread::spawn(|| corpus_mutants(&mut mutator())).join().unwrap());
}

#[test]
fn whatever_was_made_of_the_same_input_before() {
    let mut used = mutator();
    for file in
        ll_files(&project("tests/data/awkward")).iter().chain(ll_files(&project("corpus")).iter().step_by(8))
    {
        let Ok(input) = Module::parse(std::fs::read(file).unwrap()).map(|module| module.to_bitcode()) else {
            continue;
        };
        for seed in 0..20 {
            let after_others = used.mutate_bytes(&input, seed, 5).ok();
            // A new thread has read nothing yet.
            let (mut new, input) = (mutator(), input.clone());
            let alone = std::thread::spawn(move || new.mutate_bytes(&input, seed, 5).ok()).join().unwrap();
            assert!(after_others == alone, "{} with seed {seed}", file.display());
        }
    }
}

#[test]
fn a_copy_is_the_same_module_and_outlives_its_original() {
    let mut mutator = mutator();
    for file in ll_files(&project("tests/data/awkward")).iter().chain(&ll_files(&project("corpus"))) {
        let Ok(module) = Module::parse(std::fs::read(file).unwrap()) else { continue };
        let mutant = mutator.mutate(&module.to_bitcode(), 1, STEPS).map(|mutant| mutant.module);
        for original in [module].into_iter().chain(mutant) {
            let (copy, expected) = (original.copy().unwrap(), without_use_order(&original));
            drop(original);
            assert_eq!((copy.verify(), without_use_order(&copy)), (Ok(()), expected), "{}", file.display());
        }
    }
}

/// The comment that lists a block's predecessors follows the order of its uses.
fn without_use_order(module: &Module) -> Vec<String> {
    module.to_text().lines().filter_map(|line| Some(line.split("; preds").next()?.to_owned())).collect()
}

#[test]
fn trimming_takes_only_steps_that_shrink_and_can_be_repeated() {
    let mut mutator = mutator();
    let mut parent = irmut::ir::Template::new(ADD.as_bytes().into(), None).without_local_names();
    for seed in 0..100 {
        let start = mutator.repeat(&mut parent, None, &[]).unwrap();
        let grown = mutator.extend(start, &mut parent, None, seed, 8).unwrap();
        let Ok(trimmed) = mutator.trim(grown.copy().unwrap(), &mut parent, None, seed) else { continue };
        assert!(
            ["blank", "delete", "excerpt", "fold-branch", "generalize", "prune"]
                .contains(&trimmed.strategies[8])
        );
        let again = mutator.repeat(&mut parent, None, &trimmed.steps).unwrap().module;
        assert_eq!(without_use_order(&again), without_use_order(&trimmed.module));
        assert!(!again.to_text().contains("%x)") && !again.to_text().contains("%x,"));
    }
    assert!(mutator.stats().total().applied > 8 * 100 + 80);
}

#[test]
fn in_another_process() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("mutant.bc");
    for ((seed, file), expected) in
        (0..).zip(ll_files(&project("corpus"))).zip(corpus_mutants(&mut mutator())).step_by(3)
    {
        let (seed, steps) = (format!("--seed={seed}"), format!("--steps={STEPS}"));
        irmut(&["mutate", text(&file), &seed, &steps, "-o", text(&out)], "").said(0, &[]);
        assert!(std::fs::read(&out).unwrap() == expected, "{}", file.display());
    }
}

#[test]
fn seeds_give_different_mutants() {
    let mut mutator = mutator();
    let mutants: std::collections::HashSet<_> =
        (0..50).map(|seed| mutator.mutate_bytes(ADD.as_bytes(), seed, 3).unwrap()).collect();
    assert!(mutants.len() >= 45, "{}", mutants.len());
}

#[test]
fn the_seeds_are_clean_under_the_default_pipeline() {
    let summary = format!("files={} findings=0 unusable=0\n", irmut_corpus::SEEDS.len());
    assert_eq!(irmut(&["replay", &path("corpus/seeds")], "").said(0, &[]).stdout, summary);
}

#[test]
fn a_deleted_block_leaves_no_debug_record_for_a_later_mutant() {
    let text = std::fs::read(project("tests/data/awkward/debug-intrinsics.ll")).unwrap();
    let (input, mut mutator) = (Module::parse(text).unwrap().to_bitcode(), mutator());
    for seed in 0..4000 {
        mutator.mutate(&input, seed, 5).unwrap();
        let rejection = mutator.stats().last_rejection.unwrap_or_default();
        assert!(!rejection.contains("DICompileUnit"), "seed {seed}: {rejection}");
    }
}
