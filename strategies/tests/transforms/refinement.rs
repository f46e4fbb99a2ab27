//! What claims to keep a module's meaning is held to that by the oracle.
//!
//! `IRMUT_CASES` sets how many cases each test checks.

use std::collections::BTreeMap;

use irmut_ir::{Module, Pipeline, Target};
use irmut_mutation::{Mutation, Rng, Strategy};
use irmut_oracle::{Baseline, Settings, Verdict};
use irmut_strategies::Transform;

use crate::{seeds, strategy};

/// Draws for each case wanted, beyond which an edit counts as one that never applies.
const DRAWS_PER_CASE: u64 = 200;

fn wanted_cases() -> u64 {
    std::env::var("IRMUT_CASES").map_or(150, |cases| cases.parse().expect("IRMUT_CASES is a number"))
}

/// Whether the strategy applied.
fn step(strategy: &dyn Strategy, module: &mut Module, seed: u64) -> bool {
    let applied = strategy.mutate(&Mutation::new(module, seed)).is_ok();
    module.settle();
    applied
}

/// A built-in seed or nothing, after a few steps of the strategies in `recipe`.
fn generated(seeds: &[String], recipe: &[&dyn Strategy], rng: &Rng) -> Module {
    let start = if rng.chance(60) { &seeds[rng.below(seeds.len())] } else { "" };
    // Without a layout no integer type is legal, and Float2Int takes i32 or i64.
    let target = rng.chance(70).then(Target::host);
    let mut module = Module::parse_for(start.as_bytes(), target.as_ref()).unwrap();
    for _ in 0..rng.between(1, 5) {
        step(rng.choose(recipe), &mut module, rng.bits());
    }
    module
}

/// Checks `edit` on generated modules that it changes. None may be a miscompile, and most must be decided.
fn assert_refines(name: &str, makers: &[&str], mut edit: impl FnMut(&mut Module, u64)) {
    let (seeds, wanted) = (seeds(), wanted_cases());
    let makers: Vec<_> = makers.iter().map(|name| strategy(name)).collect();
    let recipe: Vec<_> = makers.iter().map(|maker| &**maker).collect();
    let (mut cases, mut verdicts) = (0, BTreeMap::<_, u64>::new());
    for draw in 0..wanted * DRAWS_PER_CASE {
        let rng = Rng::new(draw);
        let mut module = generated(&seeds, &recipe, &rng);
        let source = module.to_text();
        edit(&mut module, rng.bits());
        if module.to_text() == source {
            continue;
        }
        assert_eq!(module.verify(), Ok(()), "{name} on\n{source}");
        let verdict = match Baseline::new(&Module::parse(&source).unwrap())
            .check(&module, &Settings::quick())
            .verdict
        {
            Verdict::Ok => "ok",
            Verdict::Inconclusive(reason) => reason.name(),
            wrong => panic!("{name}: {wrong:?}\n{source}\nbecame\n{}", module.to_text()),
        };
        *verdicts.entry(verdict).or_default() += 1;
        cases += 1;
        if cases == wanted {
            break;
        }
    }
    println!("{name}: {cases} cases, {verdicts:?}");
    assert!(cases == wanted && verdicts["ok"] > cases / 2, "{name}: {verdicts:?}");
}

/// Strategies that make graphs on both sides of Float2Int's limits, in floats and in integers.
const ARITHMETIC: &[&str] = &[
    "float2int-inject",
    "float2int-inject",
    "float2int-inject",
    "float2int-demote",
    "int2float-promote",
    "predicate",
    "shuffle-operands",
    "wrap-flags",
];

#[test]
fn each_strategy_that_claims_it_preserves_semantics() {
    let registry = irmut_strategies::registry();
    let strategies = registry.entries().iter().map(|entry| &*entry.strategy);
    let mut makers: Vec<_> = strategies.clone().map(Strategy::name).collect();
    // Half of the steps, however many strategies there are.
    makers.extend(ARITHMETIC.iter().cycle().take(makers.len()).collect::<Vec<_>>());
    for strategy in strategies.filter(|strategy| strategy.preserves_semantics()) {
        assert_refines(strategy.name(), &makers, |module, seed| {
            step(strategy, module, seed);
        });
    }
}

#[test]
fn promotion_is_exact_at_the_edge_of_each_known_range() {
    let (promote, mut promoted) = (strategy("int2float-promote"), 0);
    for seed in 0..wanted_cases() * 4 {
        let rng = Rng::new(seed);
        let constant = || rng.choose(&[-128, -127, -2, -1, 0, 1, 2, 3, 7, 8, 63, 64, 65, 126, 127]);
        let bounding = rng.choose(&["and", "lshr", "ashr", "urem", "srem"]);
        let (inner, outer) = (rng.choose(&["add", "sub", "mul"]), rng.choose(&["ult", "slt", "eq"]));
        let mut module = Module::parse(format!(
            "define i1 @f(i8 %x, ptr %p) {{
              %a = {bounding} i8 %x, {}
              %b = {inner} i8 %a, {}
              store i8 %b, ptr %p
              %c = icmp {outer} i8 %b, {}
              ret i1 %c
            }}",
            constant(),
            constant(),
            constant()
        ))
        .unwrap();
        let (source, baseline) = (module.to_text(), Baseline::new(&module));
        assert!(step(&*promote, &mut module, seed));
        let verdict = baseline.check(&module, &Settings::quick()).verdict;
        assert!(!matches!(verdict, Verdict::Miscompile(_)), "{verdict:?}\n{source}\n{}", module.to_text());
        promoted += u64::from(verdict == Verdict::Ok && module.to_text().contains("fpto"));
    }
    assert!(promoted > wanted_cases() / 2, "{promoted}");
}

#[test]
fn apply_float2int_refines() {
    assert_refines("apply float2int", ARITHMETIC, |module, _| drop(Transform::Float2Int.apply(module)));
}

#[test]
fn llvms_folds_of_printing_calls_raise_no_alarm() {
    let mut pipeline =
        Pipeline::new("inferattrs,function(instcombine)", &Target::host(), &[], ["", ""]).unwrap();
    assert_refines("library folds", &["printf"], |module, _| pipeline.run(module, |_, _, _| ()).unwrap());
}
