use irmut_ir::Module;

use super::*;
use crate::dialects::BuiltInDialect;

/// An LLVM that has all that the built-in one has, and the attribute `noipa`.
struct Newer;

impl Dialect for Newer {
    fn ask(&self, question: Question, about: &str) -> bool {
        about == "noipa" || BuiltInDialect.ask(question, about)
    }
}

/// A dialect that refuses whatever has one of these words in it.
struct Without(&'static [&'static str]);

impl Dialect for Without {
    fn ask(&self, _: Question, about: &str) -> bool {
        !self.0.iter().any(|lacking| about.contains(lacking))
    }
}

/// As the built-in LLVM prints a newer one's text, and what was dropped.
fn read_back(text: &str) -> (String, Vec<String>) {
    let Respelt { text, dropped, .. } = respell(text, &Newer, &BuiltInDialect);
    let module = Module::parse(&text).unwrap_or_else(|error| panic!("{error} in {text}"));
    (module.to_text(), dropped.into_iter().collect())
}

#[test]
fn a_newer_float_literal_keeps_its_bits() {
    for (literal, old) in [
        ("half +inf", "half 0xH7C00"),
        ("half 1.414060e+00", "half 0xH3DA8"),
        ("bfloat -qnan", "bfloat 0xRFFC0"),
        ("float 1.000000e-01", "float 0x3FB99999A0000000"),
        ("float f0x3F800001", "float 0x3FF0000020000000"),
        ("float +snan(0x1)", "float 0x7FF0000020000000"),
        ("double -nan(0x1)", "double 0xFFF8000000000001"),
        ("double +0x1.8p+1", "double 3.000000e+00"),
        ("x86_fp80 1.0", "x86_fp80 0xK3FFF8000000000000000"),
        ("fp128 1.000000e+00", "fp128 0xL00000000000000003FFF000000000000"),
        (
            "{ half, i8, float } { half -0.0, i8 -1, float -inf }",
            "{ half 0xH8000, i8 -1, float 0xFFF0000000000000 }",
        ),
    ] {
        let (text, dropped) = read_back(&format!("@g = global {literal}"));
        assert!(text.trim_end().ends_with(old) && dropped.is_empty(), "{literal} became {text}");
    }
}

#[test]
fn every_float_comes_back_from_its_bits_and_from_its_shortest_decimal() {
    let rng = irmut_mutation::Rng::new(7);
    for bits in (0..500).map(|_| rng.bits() as u32) {
        let number = f32::from_bits(bits);
        let decimal = number.is_finite().then(|| format!("{number:.8e}"));
        for literal in decimal.into_iter().chain([format!("f0x{bits:08X}")]) {
            let (text, _) = read_back(&format!("@g = global i32 bitcast (float {literal} to i32)"));
            assert_eq!(text, format!("@g = global i32 {}\n", bits as i32), "{literal}");
        }
    }
}

#[test]
fn names_strings_labels_and_comments_are_left_alone() {
    let text = "@\"float +inf\" = constant [10 x i8] c\"noipa +inf\" ; float +inf\n\
                define nofpclass(sub norm) float @noipa(float %noipa) {\nnoipa:\n  ret float %noipa\n}\n";
    let respelt = respell(text, &Newer, &BuiltInDialect);
    assert_eq!((&*respelt.text, respelt.dropped.len()), (text, 0));
}

#[test]
fn a_newer_attribute_is_respelt_or_named_as_dropped() {
    let (text, dropped) = read_back("declare void @f() denormal_fpenv(preservesign|ieee, float: dynamic)");
    assert!(
        text.contains(r#""denormal-fp-math"="preserve-sign,ieee" "denormal-fp-math-f32"="dynamic,dynamic""#)
    );
    assert!(dropped.is_empty());
    let (text, dropped) =
        read_back("declare void @f() memory(read, inaccessiblemem: none, target_mem: none)");
    assert!(text.contains("memory(read, inaccessiblemem: none") && dropped.is_empty(), "{text}");
    let (text, dropped) = read_back("declare void @f() memory(argmem: read, future: write)");
    assert!(text.contains("memory(write, argmem: read)") && dropped == ["a kind of memory"], "{text}");
    let code = "define float @f(i8 %x) #0 {\n %r = sitofp nsz i8 %x to float\n ret float %r }\nattributes #0 = { noipa }";
    assert_eq!(read_back(code).1, ["noipa", "nsz"]);
}

#[test]
fn what_only_an_intrinsic_loses_does_not_count() {
    let code = "declare i8 @llvm.ctpop.i8(i8) #0\nattributes #0 = { noipa nounwind }\n\
                define i8 @f() { %r = call i8 @llvm.ctpop.i8(i8 1)\n ret i8 %r }";
    assert!(read_back(code).1.is_empty());
}

#[test]
fn an_older_llvm_gets_its_own_spellings() {
    let older = Without(&[
        "samesign",
        "splat",
        "nuw i8,",
        "range",
        "(ptr %p) ret",
        "ptr %p, <2 x i1> %m) ret",
        "llvm.stepvector",
    ]);
    for (new, old) in [
        ("%r = icmp samesign ult i8 %x, 1", "%r = icmp ult i8 %x, 1"),
        ("%r = getelementptr inbounds nuw i8, ptr %p", "%r = getelementptr inbounds i8, ptr %p"),
        ("%r = add nuw <2 x i8> %x, splat (i8 -1)", "%r = add nuw <2 x i8> %x, <i8 -1, i8 -1>"),
        ("%r = call range(i8 0, 2) i8 @g()", "%r = call i8 @g()"),
        ("call void @llvm.lifetime.start.p0(ptr %p)", "call void @llvm.lifetime.start.p0(i64 -1, ptr %p)"),
        ("call @llvm.stepvector.v2i8()", "call @llvm.experimental.stepvector.v2i8()"),
        (
            "call void @llvm.masked.store.v2i8.p0(<2 x i8> <i8 1, i8 2>, ptr align 4 %p, <2 x i1> %m)",
            "call void @llvm.masked.store.v2i8.p0(<2 x i8> <i8 1, i8 2>, ptr %p, i32 4, <2 x i1> %m)",
        ),
    ] {
        assert_eq!(respell(new, &BuiltInDialect, &older).text.trim_end(), old);
    }
    let lacking = respell("call i8 @llvm.ctpop.i8(i8 1)", &BuiltInDialect, &Without(&["ctpop"])).lacking;
    assert_eq!(lacking.as_deref(), Some("llvm.ctpop"));
}

#[test]
fn no_text_is_too_broken_to_pass_through() {
    let words = "splat ( ) < > [ { } , x vscale 2 memory denormal_fpenv captures none : float +nan \" é @llvm.masked.load \
                 @llvm.lifetime.end align add icmp call fast attributes #0 = declare ! ; \n dead_on_return | noipa";
    let (words, rng): (Vec<_>, _) = (words.split(' ').collect(), irmut_mutation::Rng::new(1));
    for _ in 0..3000 {
        let text: String = (0..rng.below(12))
            .flat_map(|_| [words[rng.below(words.len())], [" ", ""][rng.below(2)]])
            .collect();
        assert_eq!(respell(&text, &Newer, &Without(&[""])).text.lines().count(), text.lines().count());
    }
}
