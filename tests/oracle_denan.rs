//! The oracle's interpreter checks what the DeNaN transform promises.

mod common;

use common::{mutator, visible_functions};
use irmut::ir::Module;
use irmut::oracle::{Ending, Execution, Interpreter, Settings};
use irmut_strategies::Transform;

const MUTANTS_PER_SEED: u64 = 8;

/// Each floating-point seed and some mutants of it, before and after the transform.
fn pairs() -> Vec<(Module, Module)> {
    let mut mutator = mutator();
    let has_floats = |text: &&str| ["half", "float", "double"].iter().any(|name| text.contains(name));
    let mut pairs = Vec::new();
    for text in irmut_corpus::SEEDS.iter().map(|seed| seed.text).filter(has_floats) {
        let mutants =
            (0..MUTANTS_PER_SEED).filter_map(|seed| mutator.mutate_bytes(text.as_bytes(), seed, 3).ok());
        for bytes in mutants.chain([text.as_bytes().to_vec()]) {
            let [before, mut after] = [(); 2].map(|()| Module::parse(&bytes).unwrap());
            Transform::DeNan.apply(&mut after);
            pairs.push((before, after));
        }
    }
    pairs
}

fn lets_a_nan_out(run: &Execution) -> bool {
    matches!(&run.ending, Ending::Returned(value) if value.contains("nan("))
}

#[test]
fn only_guards_are_given_a_nan() {
    let (mut guarded, mut unguarded_before) = (0, 0);
    let is_guard =
        |instruction: &String| instruction.contains("= fcmp uno ") || instruction.contains("= fcmp ord ");
    for (before, after) in pairs() {
        for name in visible_functions(&before) {
            let sample =
                |module| Interpreter::new(module, Settings::quick()).sample(&name).unwrap_or_default();
            unguarded_before +=
                sample(&before).iter().filter(|run| !run.nan_consumers.iter().all(is_guard)).count();
            for run in sample(&after) {
                assert!(
                    run.nan_consumers.iter().all(is_guard) && !lets_a_nan_out(&run),
                    "{run:?}\n{}",
                    after.to_text()
                );
                guarded += run.nan_consumers.len();
            }
        }
    }
    assert!(guarded > 1000 && unguarded_before > 1000, "too few NaNs: {guarded}, {unguarded_before}");
}

#[test]
fn runs_that_had_no_nan_give_the_same_results() {
    let mut compared = 0;
    let starts_with_a_nan = |module: &Module| {
        module.globals().iter().filter_map(|global| global.initializer()?.as_float()).any(f64::is_nan)
    };
    for (before, after) in pairs().into_iter().filter(|pair| !starts_with_a_nan(&pair.0)) {
        // The guards take steps of their own.
        let mut patient = Settings::quick();
        patient.fuel *= 8;
        let (source, target) =
            (Interpreter::new(&before, Settings::quick()), Interpreter::new(&after, patient));
        for name in visible_functions(&before) {
            for arguments in source.sample(&name).unwrap_or_default().into_iter().map(|run| run.arguments) {
                let expected = source.run(&name, &arguments).unwrap();
                let has_value =
                    matches!(&expected.ending, Ending::Returned(value) if !value.contains("poison"));
                // A computed NaN is a choice, so a determined run has made none.
                if has_value
                    && expected.is_determined
                    && expected.nan_consumers.is_empty()
                    && !format!("{arguments} {expected}").contains("nan(")
                {
                    let found = target.run(&name, &arguments).unwrap();
                    // A NaN that is only loaded and stored again has no consumer but its guard.
                    if !found.nan_consumers.is_empty() {
                        continue;
                    }
                    assert_eq!(
                        found.to_string(),
                        expected.to_string(),
                        "({arguments})\n{}\n{}",
                        before.to_text(),
                        after.to_text()
                    );
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 2000, "only {compared} runs were compared");
}
