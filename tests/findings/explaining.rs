//! What a finding's folder says beyond its reproducer: its title, needs, place, test and pair.

use std::fs;
use std::path::{Path, PathBuf};

use irmut::ir::llvm_tool;
use irmut_findings::{Record, Store};

use crate::common::{has_the_real_bugs, irmut, planted_plugin, project, run};

const DIVISION: &str = "define i32 @f(i32 %x) { %r = sdiv i32 %x, 4 ret i32 %r }";

fn stored(out: &Path, arguments: &[&str], text: &str) -> (Record, PathBuf) {
    let ran = irmut(&[&["reduce", "-", "--out-dir", out.to_str().unwrap()], arguments].concat(), text);
    let folder = ran.stderr.split_once("It is stored in ").expect(&ran.stderr).1.trim_end();
    let folder = PathBuf::from(folder.trim_end_matches('.'));
    let record = Store::records(out).unwrap().into_iter().find(|record| folder.ends_with(&record.id));
    (record.unwrap(), folder)
}

fn planted(out: &Path, text: &str) -> (Record, PathBuf) {
    stored(out, &["--passes=planted", "--plugin", planted_plugin()], text)
}

fn regression(name: &str) -> String {
    fs::read_to_string(project(&format!("corpus/regressions/{name}.ll"))).unwrap()
}

/// Whether its `RUN` lines succeed, as lit would run them, with `edit` made to each.
fn passes(folder: &Path, edit: impl Fn(&str) -> String) -> bool {
    let test = folder.join("test.ll");
    let text = fs::read_to_string(&test).unwrap();
    let lines: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("; RUN: ")).map(edit).collect();
    let tools = run(&llvm_tool("llvm-config"), &["--bindir"], b"").stdout;
    let script = format!("PATH=$1:$PATH\n{}", lines.join("\n").replace("%s", "\"$0\""));
    let ran = run("bash", &["-eo", "pipefail", "-c", &script, test.to_str().unwrap(), tools.trim()], b"");
    assert!(
        !lines.is_empty() && !matches!(ran.status, Some(127)) && !ran.stderr.contains("regex"),
        "{}",
        ran.stderr
    );
    ran.status == Some(0)
}

#[test]
fn a_report_names_the_fold_its_needs_and_its_function() {
    let out = tempfile::tempdir().unwrap();
    let (record, folder) = planted(out.path(), DIVISION);
    assert_eq!(record.title, "[Planted] sdiv folded to ashr gives a wrong value");
    let report = fs::read_to_string(folder.join("report.md")).unwrap();
    let parts = [
        "**wrong-value**",
        "arguments: %x = -1",
        "It needs a constant in `sdiv`.",
        "`i32` or `i64` in place of `i8`",
        "may lie in `Planted::fold`, near `planted.cpp:",
        "Machine code confirms it",
        "define i8 @f",
    ];
    let places = parts.map(|part| report.find(part).unwrap_or_else(|| panic!("no {part} in {report}")));
    assert!(places.is_sorted(), "{report}");
}

#[test]
fn a_test_fails_until_the_bug_is_gone_and_a_pair_is_flagged() {
    let (crash, invalid) = ("%r = frem float %x, %x", "%r = fdiv float %x, %x");
    let [crash, invalid] =
        [crash, invalid].map(|code| format!("define float @f(float %x) {{ {code} ret float %r }}"));
    let in_memory = "@g = global i8 0\n define void @f() { %x = load i8, ptr @g %r = urem i8 %x, 6 store i8 %r, ptr @g ret void }";
    for text in [DIVISION, in_memory, &crash, &invalid] {
        let out = tempfile::tempdir().unwrap();
        let (record, folder) = planted(out.path(), text);
        assert!(!passes(&folder, str::to_owned), "{}", record.title);
        assert!(
            passes(&folder, |line| line.replace("-passes=planted", "-passes=bystander")),
            "{}",
            record.title
        );
        let pair = irmut(&["check", folder.join("pair.ll").to_str().unwrap()], "");
        assert_eq!(
            pair.status,
            Some(if record.finding.witness.is_some() { 1 } else { 2 }),
            "{}",
            pair.stdout
        );
    }
}

#[test]
fn a_message_is_quoted_whole_and_a_frame_has_its_line() {
    let out = tempfile::tempdir().unwrap();
    let (record, _) =
        planted(out.path(), "define float @f(float %x) { %r = frem float %x, %x ret float %r }");
    assert_eq!(record.title, "[Planted] Crash on frem: frem has no fold in function f");
    let frame = record.finding.backtrace.iter().find(|frame| frame.function == "Planted::fold").unwrap();
    assert!(frame.source.as_ref().is_some_and(|source| source.starts_with("planted.cpp:")), "{frame}");
}

#[test]
fn a_sound_fold_that_only_feeds_the_faulty_one_is_reduced_away() {
    let out = tempfile::tempdir().unwrap();
    let text =
        "define i8 @f(i8 %x, i8 %y) { %a = add i8 6, %y %d = sub i8 %a, %y %r = urem i8 %x, %d ret i8 %r }";
    assert_eq!(planted(out.path(), text).0.title, "[Planted] urem folded to and gives a wrong value");
}

#[test]
fn two_folds_of_one_function_get_two_reports() {
    let out = tempfile::tempdir().unwrap();
    let ids = [DIVISION, &DIVISION.replace("sdiv i32 %x, 4", "urem i32 %x, 6")]
        .map(|text| planted(out.path(), text).0.id);
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn real_bugs_are_named_known_and_grouped_by_their_place() {
    if !has_the_real_bugs() {
        return;
    }
    let out = tempfile::tempdir().unwrap();
    let product = regression("narrowed-fdiv-keeps-ninf").replace("1.000000e+00", "2.0");
    let (record, folder) = stored(out.path(), &[], &product);
    assert_eq!(record.title, "[InstCombine] fptrunc (fdiv ninf (fpext)) keeps ninf when narrowed");
    assert!(record.notes[0].starts_with("It needs `ninf` on `fdiv`"), "{:?}", record.notes);
    assert!(record.known.unwrap().thread.unwrap().ends_with("/202489") && !passes(&folder, str::to_owned));

    let first_lane = regression("forwarded-lane-spreads-poison");
    let second_lane =
        first_lane.replace("load i8, ptr @g, align 4", "load i8, ptr getelementptr (i8, ptr @g, i64 1)");
    let [first, second] = [first_lane, second_lane].map(|text| stored(out.path(), &[], &text).0);
    assert_eq!((&first.id, second.hits), (&second.id, 2));

    let (record, folder) = stored(out.path(), &[], &regression("x86-gisel-wide-carry"));
    assert!(record.known.is_some() && !passes(&folder, str::to_owned));
    assert!(passes(&folder, |line| line.replace("-global-isel ", "")));

    let unrelated = "define <7 x bfloat> @f(<7 x bfloat> %x) { ret <7 x bfloat> %x }";
    assert_eq!(stored(out.path(), &["--codegen", "--mtriple=s390x-linux-gnu"], unrelated).0.known, None);

    let split = "define <3 x half> @f(<3 x half> %x) { ret <3 x half> %x }";
    let (record, folder) = stored(out.path(), &["--codegen", "--global-isel", "--mtriple=x86_64"], split);
    let report = fs::read_to_string(folder.join("report.md")).unwrap();
    assert!(
        record.title.starts_with("[X86] The machine verifier rejects") && !report.contains("crashes"),
        "{report}"
    );
}

#[test]
fn a_lit_test_fails_also_where_the_bug_needs_a_processor_or_an_optimising_back_end() {
    if !has_the_real_bugs() {
        return;
    }
    let copied_lane = "; passes: slp-vectorizer
        ; options: -mcpu=x86-64-v4
        define <8 x float> @f(float %x, float %y, <8 x float> %z) {
          %m = fmul float %x, 0.0
          %a = insertelement <8 x float> %z, float %y, i64 1
          %b = insertelement <8 x float> %a, float %m, i64 2
          ret <8 x float> %b
        }";
    let out = tempfile::tempdir().unwrap();
    for text in [&regression("bypassed-division-branches-on-poison"), copied_lane] {
        assert!(!passes(&stored(out.path(), &[], text).1, str::to_owned), "{text}");
    }
}

#[test]
fn one_bug_has_one_report_whichever_pass_back_end_or_frame_shows_it() {
    if !has_the_real_bugs() {
        return;
    }
    let out = tempfile::tempdir().unwrap();
    let id = |arguments: &[&str], text: &str| stored(out.path(), arguments, text).0.id;
    let wide_exponent =
        "define float @f(i256 %n, float %x) { %r = call float @llvm.ldexp(float %x, i256 %n) ret float %r }";
    let on = |triple| id(&["--codegen", "--mtriple", triple], wide_exponent);
    assert_eq!(on("aarch64"), on("x86_64"));

    let hoisted = regression("licm-keeps-samesign");
    assert_eq!(id(&["--passes=loop-mssa(lnicm)"], &hoisted), id(&["--passes=loop-mssa(licm)"], &hoisted));
    assert!(stored(out.path(), &["--passes=loop-mssa(lnicm)"], &hoisted).0.title.starts_with("[LICM]"));

    let returned = "; passes: loop-reduce\n target triple = \"x86_64-pc-linux-gnu\"
        define i1 @f() { br label %loop
        loop: %i = phi i8 [ -1, %0 ], [ %next, %loop ]\n %next = add i8 %i, 1
          %test = icmp samesign ne i8 %i, -128\n br i1 false, label %loop, label %exit
        exit: ret i1 %test }";
    assert_eq!(id(&[], &regression("loop-reduce-keeps-samesign")), id(&[], returned));

    let zero = |user| {
        format!(
            "define float @f(float %x) {{ %a = call nsz float @llvm.fabs(float %x) %r = {user} ret float %r }}"
        )
    };
    let on = |user| id(&["--passes=instcombine"], &zero(user));
    assert_eq!(on("fadd float 0.0, %a"), on("call float @llvm.copysign(float %a, float 0.0)"));

    let lane =
        |ty, index| format!("define i8 @f({ty} %x) {{ %r = extractelement {ty} %x, {index} ret i8 %r }}");
    let crash = id(&["--passes=scalarizer"], &lane("<1 x i8>", "i32 -1"));
    let record = fs::read_to_string(out.path().join("findings").join(crash).join("finding.json")).unwrap();
    assert!(record.contains("a lane that the vector does not have"), "{record}");
}
