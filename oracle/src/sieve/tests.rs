use irmut_ir::Module;

use super::Sieve;
use crate::inputs::Palette;
use crate::lower::Lowered;
use crate::machine::Subject;
use crate::random::Random;
use crate::trial::{Comparison, Trial};
use crate::verdict::Reason;

/// Each line makes `R` of `A`, `B` and `C`, which have the type `T`. A flag may stand for each `?`.
const ON_INTEGERS: &[&str] = &[
    "R = add ?nsw ?nuw T A, B",
    "R = sub ?nsw ?nuw T A, B",
    "R = mul ?nsw ?nuw T A, B",
    "R = shl ?nsw ?nuw T A, B",
    "R = ashr ?exact T A, B",
    "R = sdiv ?exact T A, B",
    "R = urem T A, B",
    "R = or ?disjoint T A, B",
    "R = freeze T A",
    "R = call T @llvm.abs(T A, i1 true)",
    "R = call ?noundef T @llvm.fshl(T A, T B, T C)",
    "R = call T @llvm.sadd.sat(T A, T B)",
    "Rc = icmp ?samesign slt T A, B\n R = select M Rc, T B, T C",
];
const ON_FLOATS: &[&str] = &[
    "R = fadd ?nnan ?ninf ?nsz T A, B",
    "R = fmul ?nnan ?ninf ?reassoc T A, B",
    "R = fdiv ?ninf ?arcp T A, B",
    "R = fneg ?nnan ?nsz T A",
    "R = freeze T A",
    "R = call ?nsz T @llvm.fabs(T A)",
    "R = call ?nnan T @llvm.copysign(T A, T B)",
    "R = call ?nsz ?nofpclass(nan) T @llvm.maxnum(T A, T B)",
    "R = call T @llvm.canonicalize(T A)",
    "Rc = fcmp ?ninf ult T A, B\n R = select ?nsz M Rc, T B, T C",
];
const ON_VECTORS: &[&str] = &[
    "R = shufflevector T A, T B, <2 x i32> <i32 3, i32 poison>",
    "R = shufflevector T A, T B, <2 x i32> <i32 1, i32 1>",
    "Re = extractelement T A, i8 %i\n R = insertelement T B, E Re, i8 1",
];

fn line(random: &mut Random, number: usize, lane: &str, is_vector: bool) -> String {
    let own = if lane.starts_with('i') { ON_INTEGERS } else { ON_FLOATS };
    let table = if is_vector && random.one_in(4) { ON_VECTORS } else { own };
    let shaped = |lane: &str| if is_vector { format!("<2 x {lane}>") } else { lane.to_owned() };
    let form = *random.pick(table);
    let word = |word: &str| match word.strip_prefix('?') {
        Some(flag) => (if random.one_in(3) { flag } else { "" }).to_owned(),
        None => String::from_iter(word.chars().map(|letter| match letter {
            'R' => format!("%v{number}"),
            'A' | 'B' | 'C' => format!("%v{}", random.below(number)),
            'T' => shaped(lane),
            'M' => shaped("i1"),
            'E' => lane.to_owned(),
            _ => letter.to_string(),
        })),
    };
    Vec::from_iter(form.split(' ').map(word)).join(" ") + "\n"
}

/// Two functions that differ in at most one line.
fn pair(random: &mut Random) -> String {
    let (lane, is_vector) =
        (*random.pick(&["i1", "i5", "i8", "i64", "half", "float", "double"]), random.one_in(3));
    let ty = if is_vector { format!("<2 x {lane}>") } else { lane.to_owned() };
    let source = Vec::from_iter((2..5).map(|number| line(random, number, lane, is_vector)));
    let (mut target, changed) = (source.clone(), random.below(4));
    target.get_mut(changed).into_iter().for_each(|it| *it = line(random, changed + 2, lane, is_vector));
    let function = |name, lines: &[String]| {
        format!("define {ty} @{name}({ty} %v0, {ty} %v1, i8 %i) {{\n{} ret {ty} %v4 }}\n", lines.concat())
    };
    function("src", &source) + &function("tgt", &target)
}

#[test]
fn what_the_sieve_lets_through_the_interpreter_allows() {
    let (mut passed, mut differing) = (0, 0);
    for seed in 0..3000 {
        let text = pair(&mut Random::new(seed));
        let module = match Module::parse(&text) {
            Err(_) if irmut_ir::LLVM_MAJOR < 22 => return,
            module => module.expect(&text),
        };
        let lowered = Lowered::new(&module);
        let sides = ["src", "tgt"].map(|name| (lowered.first(), lowered.first().definition(name).unwrap()));
        let palette = Palette::new(&sides);
        let [source, target] = sides.map(|(program, function)| Subject::new(program, function, &palette));
        let Some(mut sieve) = Sieve::new(&source, &target) else { continue };
        for input in palette.inputs(&source.entry().parameters, seed, 40, 40).1.take(40) {
            let verdict = Trial::new(&source, &target, u64::MAX).try_input(&input, [None; 2]);
            differing += usize::from(matches!(verdict, Comparison::Differs(_)));
            if sieve.passes(&input) {
                passed += 1;
                // The interpreter may give up on covering choices, of which the sieve has shown one that will do.
                let agrees = matches!(
                    verdict,
                    Comparison::Compared
                        | Comparison::Undecided(Reason::Choices)
                        | Comparison::Excused(Reason::Choices)
                );
                assert!(agrees, "{text}on {:?}", input.arguments);
            }
        }
    }
    assert!(passed > 40_000 && differing > 5_000, "{passed} passed, {differing} differ");
}
