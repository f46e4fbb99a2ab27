//! `irmut reduce`, and the causes of what it leaves.

use std::collections::HashMap;
use std::time::Duration;

use irmut::ir::llvm_tool;
use irmut_findings::{Reduced, Reducer};
use irmut_run::{Kind, Sandbox};

use crate::common::{ADD, has_the_real_bugs, irmut, opt, project, run, shared};
use crate::job;

/// A lane of `fshl` that shifts by 0, among much that has nothing to do with it.
const NOISY: &str = r#"
@table = internal global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
declare void @sink(i32) nounwind

define internal fastcc i32 @helper(i32 %a) {
  %m = mul nsw i32 %a, 12
  ret i32 %m
}

define dso_local noundef i32 @"odd name"(ptr nonnull %p, <4 x i32> %v, i1 %c, i32 %n) nounwind {
start:
  %slot = alloca <4 x i32>
  %old = load i32, ptr %p, !range !0
  store <4 x i32> %v, ptr %slot
  br i1 %c, label %work, label %out
work:
  %h = call fastcc i32 @helper(i32 %old)
  call void @sink(i32 %h)
  %w = load <4 x i32>, ptr %slot
  %sum = add nuw <4 x i32> %w, <i32 9, i32 8, i32 7, i32 6>
  %r = call <4 x i32> @llvm.fshl.v4i32(<4 x i32> zeroinitializer, <4 x i32> %sum, <4 x i32> <i32 3, i32 5, i32 7, i32 0>)
  store <4 x i32> %r, ptr %p, align 1
  br label %out
out:
  %t = phi i32 [ %n, %start ], [ %h, %work ]
  store i32 %t, ptr @table
  ret i32 %t
}
!0 = !{i32 0, i32 100}
"#;

/// Slow in proportion to the square of the count.
const UNROLLED: &str = "define void @f(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store volatile i32 %i, ptr %p
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!\"llvm.loop.unroll.count\", i32 4000000}";

fn reduce(passes: &str, text: &str) -> Reduced {
    let reduced = Reducer::default().reduce(&job(passes), text.as_bytes()).unwrap();
    reduced.unwrap_or_else(|| panic!("{passes} shows nothing on {text}"))
}

fn regression(name: &str) -> String {
    std::fs::read_to_string(project("corpus/regressions").join(name).with_extension("ll")).unwrap()
}

fn assert_plain_opt_shows(reduced: &Reduced) {
    let passes = format!("-passes={}", reduced.job.passes());
    let ran = opt(&[&passes, "-S", "--disable-symbolication"], &reduced.text);
    if reduced.finding.kind() == Kind::Miscompile {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &reduced.text).unwrap();
        for after in [&ran.stdout, reduced.optimized.as_ref().unwrap()] {
            assert_eq!(
                irmut(&["check", file.path().to_str().unwrap(), "-"], after).status,
                Some(1),
                "{after}"
            );
        }
    } else {
        assert!(ran.status.is_none() && ran.stderr.contains("Stack dump"), "{}{}", reduced.text, ran.stderr);
    }
}

#[test]
fn a_bug_deep_in_a_pipeline_ends_as_one_pass_and_one_operation() {
    if !has_the_real_bugs() {
        return;
    }
    let ran = irmut(&["reduce", "-", "--passes", "default<O2>", "--mtriple", "aarch64"], NOISY);
    assert_eq!(ran.status, Some(1), "{}", ran.stderr);
    let (head, body) = ran.stdout.split_once("\n\n").unwrap();
    assert!(head.starts_with(
        "; passes: instcombine<no-verify-fixpoint>\n; kind: miscompile\ntarget datalayout = \"e-"
    ));
    assert!(head.ends_with("target triple = \"aarch64\""), "{head}");
    assert_eq!(
        body,
        "define <2 x i8> @f(<2 x i8> %x) {
  %fshl = call <2 x i8> @llvm.fshl.v2i8(<2 x i8> zeroinitializer, <2 x i8> %x, <2 x i8> <i8 1, i8 0>)
  ret <2 x i8> %fshl
}
"
    );
    assert_eq!(irmut(&["reduce", "-"], &ran.stdout).stdout, ran.stdout);
}

#[test]
fn a_pass_keeps_the_options_that_the_bug_needs() {
    if !has_the_real_bugs() {
        return;
    }
    let reduced = reduce("default<O2>", &regression("switch-table-one-short"));
    assert_eq!(reduced.job.passes(), "simplifycfg<switch-to-lookup>");
    assert_plain_opt_shows(&reduced);
}

#[test]
fn a_crash_on_invalid_ir_is_the_fault_of_the_pass_that_made_it() {
    if !has_the_real_bugs() {
        return;
    }
    let input = "define <2 x i32> @f(<2 x double> %v) {
        %swapped = shufflevector <2 x double> %v, <2 x double> poison, <2 x i32> <i32 1, i32 0>
        %parts = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> %swapped)
        %exponents = extractvalue { <2 x double>, <2 x i32> } %parts, 1
        ret <2 x i32> %exponents
    }";
    assert!(irmut(&["replay", "-"], input).stdout.contains(": crash: "));
    let reduced = reduce("default<O2>", input);
    assert_eq!(
        (reduced.finding.kind(), reduced.job.passes()),
        (Kind::InvalidIr, "instcombine<no-verify-fixpoint>")
    );
    assert_plain_opt_shows(&reduced);
}

#[test]
fn a_loaded_value_of_the_wrong_type_has_one_cause_whatever_uses_it() {
    if !has_the_real_bugs() {
        return;
    }
    let [returned, subtracted] =
        ["ret <3 x i8> %v", "%r = sub <3 x i8> %v, %x\n ret <3 x i8> %r"].map(|end| {
            let body = format!("store <2 x i12> splat (i12 1), ptr %p\n %v = load <3 x i8>, ptr %p\n {end}");
            reduce("instcombine", &format!("define <3 x i8> @f(ptr %p, <3 x i8> %x) {{ {body} }}"))
        });
    assert_ne!(
        returned.finding.symptom.to_string().lines().next(),
        subtracted.finding.symptom.to_string().lines().next()
    );
    assert_eq!(returned.cause, subtracted.cause);
}

#[test]
fn a_bug_of_the_vectoriser_has_one_cause_with_or_without_masked_stores() {
    if !has_the_real_bugs() {
        return;
    }
    let plain = regression("overlap-check-of-unused-pointer");
    let masked =
        plain.replace("i64 %n) {", "i64 %n) \"target-cpu\"=\"x86-64-v4\" {").replace(", !llvm.loop !0", "");
    let [plain, masked] = [plain, masked].map(|input| reduce("loop-vectorize", &input));
    assert!(masked.optimized.unwrap().contains("llvm.masked."));
    assert_eq!(plain.cause, masked.cause);
}

#[test]
fn different_bugs_in_instcombine_have_different_causes_and_gain_no_poison() {
    if !has_the_real_bugs() {
        return;
    }
    let mut names = HashMap::new();
    for name in [
        "ctlz-xor-odd-width",
        "fabs-before-fpext-nan-sign",
        "fabs-nsz-known-sign",
        "fcmp-of-half-as-bfloat",
        "fneg-gives-ninf-to-fsub",
        "frexp-of-splat",
        "fshl-by-zero-lane",
        "merged-stores-spread-poison",
        "narrowed-fmul-keeps-nsz",
    ] {
        let text = regression(name);
        let reduced = reduce("instcombine", &text);
        assert_plain_opt_shows(&reduced);
        let code = text.lines().filter(|line| !line.starts_with(';')).collect::<String>();
        let doubts = |text: &str| text.matches(" poison").count() + text.matches(" undef").count();
        assert!(doubts(&reduced.text) <= doubts(&code), "{}", reduced.text);
        assert_eq!(names.insert(reduced.cause.clone(), name), None, "{name}: {}", reduced.cause);
    }
}

#[test]
fn one_bug_has_one_cause_whatever_its_types_constants_and_surroundings() {
    if !has_the_real_bugs() {
        return;
    }
    let cause = |text: &str| reduce("instcombine", text).cause;
    let fshl = regression("fshl-by-zero-lane");
    assert_eq!(cause(&fshl), cause(NOISY));
    let splat = |name: &str, lanes: &str, second: &str| {
        let (vector, second) = (format!("<{lanes}>"), second.replace("SAME", lanes));
        let count = lanes.split(' ').next().unwrap();
        cause(&format!(
            "define {vector} @f({vector} %v) {{
               %s = shufflevector {vector} %v, {vector} poison, <{count} x i32> zeroinitializer
               %r = call {{ {vector}, <{second}> }} @llvm.{name}({vector} %s)
               %e = extractvalue {{ {vector}, <{second}> }} %r, 0
               ret {vector} %e }}"
        ))
    };
    assert_eq!(splat("modf", "2 x float", "SAME"), splat("sincos", "4 x double", "SAME"));
    // Here other folds have to make the shuffle first.
    let prepared = "define { <2 x float>, <2 x i32> } @f(<2 x float> %v) {
        %e = extractelement <2 x float> %v, i64 0
        %i = insertelement <2 x float> poison, float %e, i64 0
        %r = call { <2 x float>, <2 x i32> } @llvm.frexp(<2 x float> %i)
        ret { <2 x float>, <2 x i32> } %r }";
    assert_eq!(cause(prepared), splat("modf", "2 x float", "SAME"));
}

#[test]
fn a_suspicion_that_hides_a_miscompile_is_reduced_to_the_miscompile() {
    if !has_the_real_bugs() {
        return;
    }
    let reduced = reduce(
        "instcombine",
        "define double @f(double %x, i1 %y) {
           %n = sitofp i1 %y to double
           %bits = bitcast double %n to i64
           %c = icmp sle i64 %bits, 0
           %r = select reassoc i1 %c, double 0.0, double %x
           ret double %r }",
    );
    assert_eq!((reduced.finding.kind(), reduced.instructions), (Kind::Miscompile, 4));
}

#[test]
fn a_crash_in_code_generation_is_reduced_and_shown_by_llc() {
    let text = ADD.replace(
        "ret i8 %y",
        "%z = zext i8 %y to i32\n %c = call i32 @llvm.x86.sse42.crc32.32.32(i32 %z, i32 7)
         %t = trunc i32 %c to i8\n ret i8 %t",
    );
    let folder = tempfile::tempdir().unwrap();
    let [out, report] =
        ["reduced.ll", "report.md"].map(|name| folder.path().join(name).display().to_string());
    let arguments = ["reduce", "-", "--codegen", "-O1", "--mtriple=x86_64", "-o", &out, "--report", &report];
    let ran = irmut(&arguments, text);
    assert!(ran.status == Some(1) && ran.stderr.contains("instructions: 2, from 5"), "{}", ran.stderr);
    assert_eq!(irmut(&["replay", &out], "").status, Some(1));
    assert_eq!(irmut(&["replay", &out, "--codegen", "--mcpu=haswell"], "").status, Some(0));

    let report = std::fs::read_to_string(report).unwrap();
    assert!(report.contains("SelectionDAGISel::CannotYetSelect"), "{report}");
    let command = report.lines().find(|line| line.starts_with(&llvm_tool("llc"))).unwrap();
    let llc = run("sh", &["-c", &format!("cd '{}' && {command}", folder.path().display())], b"");
    assert!(llc.stderr.contains("Cannot select: intrinsic %llvm.x86.sse42.crc32"), "{}", llc.stderr);
}

#[test]
fn a_hang_or_a_blow_up_is_narrowed_and_reduced_within_its_budget() {
    for (kind, title, milliseconds, memory_bytes) in
        [(Kind::Hang, "Hang", 150, 4 << 30), (Kind::Crash, "Out of memory", 20_000, 16 << 20)]
    {
        let sandbox = Sandbox { timeout: Duration::from_millis(milliseconds), memory_bytes };
        let reducer = Reducer { sandbox, ..Reducer::default() };
        let reduced = reducer.reduce(&job("sroa,loop-unroll,gvn"), UNROLLED.as_bytes()).unwrap().unwrap();
        assert_eq!((reduced.finding.kind(), reduced.job.passes()), (kind, "loop-unroll"));
        assert!(
            reduced.title.contains(title) && reduced.instructions < 7,
            "{}{}",
            reduced.title,
            reduced.text
        );
    }
}

#[test]
fn a_module_without_a_bug_is_left_alone() {
    let ran = irmut(&["reduce", "-", "--passes", "gvn"], ADD);
    assert!(ran.status == Some(0) && ran.stdout.is_empty() && ran.stderr.contains("no bug under gvn"));
    assert_eq!(irmut(&["reduce", "-", "--passes", "gnv"], ADD).status, Some(2));
}

#[test]
fn a_miscompile_that_a_quick_look_blames_on_a_later_pass_is_still_reduced() {
    if !has_the_real_bugs() {
        return;
    }
    let input = std::fs::read(project("tests/data/rare-witness.ll")).unwrap();
    let (mut job, mut quick) = (job("default<O2>"), irmut::oracle::Settings::quick());
    // The inputs of this seed show nothing until instcombine has run again.
    quick.seed = 35;
    job.oracle = Some(quick);
    let reduced = Reducer::default().reduce(&job, &input).unwrap().unwrap();
    assert!(reduced.job.passes() == "indvars" && reduced.instructions < 12, "{}", reduced.file());
}

#[test]
fn a_reduction_keeps_its_bug_and_a_label_in_doubt_says_so() {
    let Some(people) = shared("data/people").filter(|_| has_the_real_bugs()) else { return };
    let reduce = |name: &str| irmut(&["reduce", people.join(name).to_str().unwrap()], "");
    let kept = reduce("reduced-to-another-bug.ll");
    assert!(kept.stdout.contains("call noundef") && !kept.stderr.contains("readonly"), "{}", kept.stderr);
    let other = reduce("labelled-as-another-bug.ll").stderr;
    assert!(other.contains("It may be the bug") && !other.contains("It is known"), "{other}");
}
