//! Fast-math mutants through LLVM: rounding must never look suspicious, and a wrong operation should.

use std::collections::BTreeMap;

use irmut::ir::{Module, Opcode, Pipeline, Target};
use irmut::oracle::{Baseline, Settings, Verdict};
use irmut::{Mutator, Rng};

const PIPELINES: [&str; 3] = ["instcombine", "reassociate", "reassociate,instcombine"];
const FLAGS: [&str; 9] = [
    "fast",
    "fast",
    "fast",
    "reassoc nsz",
    "reassoc nsz arcp",
    "reassoc",
    "reassoc nnan afn",
    "arcp contract",
    "",
];
const UNARY: [&str; 12] =
    ["sqrt", "sqrt", "fabs", "exp", "exp2", "log", "log2", "sin", "cos", "tan", "floor", "canonicalize"];
const BINARY: [&str; 6] = ["pow", "pow", "minnum", "maxnum", "maximum", "copysign"];
const CONSTANTS: [f64; 16] =
    [1.0, -1.0, 2.0, 0.5, -0.5, 3.0, -7.0, 0.1, 41.0, 0.0, 1e-3, 1e4, 1e8, 1e-30, 1e30, 1e300];

/// A small expression of the shapes that the two passes rewrite.
fn seed_function(rng: &Rng) -> String {
    let scratch = Module::parse("").unwrap();
    let (ty, kind) = rng.weighted(&[
        (4, ("float", irmut::ir::FloatKind::Float)),
        (4, ("double", irmut::ir::FloatKind::Double)),
        (1, ("half", irmut::ir::FloatKind::Half)),
        (1, ("bfloat", irmut::ir::FloatKind::BFloat)),
    ]);
    let usual_flags = rng.choose(&FLAGS);
    let mut values = vec!["%y".to_owned(), "%x".to_owned()];
    let mut body = String::new();
    for index in 0..rng.between(2, 7) {
        let other = || match rng.chance(35) {
            true => scratch.float_type(kind).const_float(rng.choose(&CONSTANTS)).to_string(),
            false => format!("{ty} {}", values[rng.below(values.len())]),
        };
        let recent = format!("{ty} {}", values[values.len() - 1 - usize::from(rng.chance(25))]);
        let (a, b) = if rng.chance(70) { (recent.clone(), other()) } else { (other(), recent.clone()) };
        let bare_b = b.split_once(' ').unwrap().1;
        let flags = if rng.chance(85) { usual_flags } else { rng.choose(&FLAGS) };
        let call = |name: &str, arguments: String| format!("call {flags} {ty} @llvm.{name}({arguments})");
        let instruction = match rng.below(20) {
            0..=2 => call(rng.choose(&UNARY), recent),
            3 => call(rng.choose(&BINARY), format!("{a}, {b}")),
            4 => call(
                "powi",
                format!("{recent}, i32 {}", rng.choose(&[2, 3, -1, -4, 30, 2_000_000_000, i32::MIN])),
            ),
            5 => call(rng.choose(&["fma", "fmuladd"]), format!("{a}, {b}, {}", other())),
            6 => format!("fneg {flags} {recent}"),
            7 => {
                body += &format!(
                    "  %c{index} = fcmp {flags} {} {a}, {bare_b}\n",
                    rng.choose(&["olt", "oeq", "uge"])
                );
                format!("select i1 %c{index}, {}, {recent}", other())
            }
            _ => format!("{} {flags} {a}, {bare_b}", rng.choose(&["fadd", "fsub", "fmul", "fmul", "fdiv"])),
        };
        body += &format!("  %v{index} = {instruction}\n");
        values.push(format!("%v{index}"));
    }
    format!("define {ty} @f({ty} %x, {ty} %y) {{\n{body}  ret {ty} {}\n}}", values.last().unwrap())
}

/// Gives each verdict, with the two sides as text. `tamper` may spoil the optimised module.
fn sweep(
    seeds: std::ops::Range<u64>,
    tamper: fn(&Module) -> bool,
    mut report: impl FnMut(Verdict, &str, &Module),
) {
    let mut mutator = Mutator::new(irmut::registry()).unwrap();
    let mut pipelines =
        PIPELINES.map(|passes| Pipeline::new(passes, &Target::host(), &[], ["", ""]).unwrap());
    for seed in seeds {
        let rng = Rng::new(seed);
        let text = seed_function(&rng);
        let mutant = mutator.mutate(&Module::parse(&text).unwrap().to_bitcode(), seed, 1 + rng.below(3));
        let source = mutant.map_or(text, |mutant| mutant.module.to_text());
        let mut module = Module::parse(&source).unwrap();
        let baseline = Baseline::new(&module);
        pipelines[rng.below(PIPELINES.len())].run(&mut module, |_, _, _| ()).unwrap();
        if tamper(&module) {
            module.settle();
            let mut settings = Settings::quick();
            // Only ordinary values round, and some inputs hold corners alone.
            (settings.inputs, settings.steps_per_change) = (128, u64::MAX);
            settings.seed = seed;
            report(baseline.check(&module, &settings).verdict, &source, &module);
        }
    }
}

/// LLVM's own bugs: the exponents of `powi` wrap when they are combined.
fn is_known_bug(source: &str) -> bool {
    source.contains("@llvm.powi") && ["2000000000", "-2147483648"].iter().any(|power| source.contains(power))
}

/// Set IRMUT_FAST_MATH_MUTANTS and pass --nocapture for a long run that shows each finding.
#[test]
fn rounding_is_not_suspicious() {
    let count = std::env::var("IRMUT_FAST_MATH_MUTANTS").map_or(1500, |count| count.parse().unwrap());
    let (mut verdicts, mut unexplained) = (BTreeMap::<_, u64>::new(), 0);
    sweep(
        0..count,
        |_| true,
        |verdict, source, target| {
            let name = match &verdict {
                Verdict::Suspicious(suspicion) => {
                    println!("=== {suspicion}\n{source}\n--- becomes\n{}", target.to_text());
                    unexplained += u64::from(!is_known_bug(source));
                    "suspicious"
                }
                Verdict::Inconclusive(reason) => reason.name(),
                Verdict::Miscompile(found) => {
                    println!("=== {found}\n{source}\n--- becomes\n{}", target.to_text());
                    "miscompile"
                }
                _ => "ok",
            };
            *verdicts.entry(name).or_default() += 1;
        },
    );
    println!("{verdicts:?}");
    assert!(verdicts["loose"] > count / 25, "too few mutants were rewritten for the test to mean anything");
    assert_eq!(unexplained, 0);
}

#[test]
fn a_wrong_operation_is_suspicious() {
    let subtract_instead = |module: &Module| {
        let result =
            module.instructions().find(|last| last.opcode() == Opcode::Ret && last.operand_count() == 1);
        let sum = result
            .and_then(|result| result.operand(0).as_instruction())
            .filter(|sum| sum.opcode() == Opcode::FAdd);
        sum.inspect(|sum| {
            let difference = module.before(*sum).binary(Opcode::FSub, sum.operand(0), sum.operand(1));
            difference.set_flags(sum.flags());
            sum.replace_uses_with(*difference);
        })
        .is_some()
    };
    let (mut caught, mut missed) = (0, 0);
    sweep(0..1500, subtract_instead, |verdict, _, _| match verdict {
        Verdict::Suspicious(_) => caught += 1,
        Verdict::Inconclusive(_) => missed += 1,
        _ => {}
    });
    println!("{caught} suspicious, {missed} inconclusive");
    // Many sums have an infinite or negligible term, and then nothing can be told.
    assert!(caught > missed / 2);
}
