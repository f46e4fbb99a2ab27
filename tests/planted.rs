//! Blame, reduction and grouping, on the bugs of `data/planted.cpp`, which every LLVM has.

mod common;

use std::path::Path;

use common::{ADD, irmut, opt, planted_plugin, run};
use irmut_findings::{Reduced, Reducer};
use irmut_run::{Job, Kind, Subject};

/// `OPERATION`, among much that has nothing to do with it.
const NOISY: &str = r#"
@table = internal global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
declare void @sink(i32) nounwind

define internal fastcc i32 @helper(i32 %a) {
  %m = mul nsw i32 %a, 12
  ret i32 %m
}

define dso_local i32 @"odd name"(ptr nonnull %p, <4 x i32> %v, i1 %c, i32 %n) nounwind {
start:
  %slot = alloca <4 x i32>
  %old = load i32, ptr %p, !range !0
  store <4 x i32> %v, ptr %slot
  br i1 %c, label %work, label %out
work:
  %h = call fastcc i32 @helper(i32 %old)
  call void @sink(i32 %h)
  %w = load <4 x i32>, ptr %slot
  %x = extractelement <4 x i32> %w, i64 2
  %r = OPERATION
  br label %out
out:
  %t = phi i32 [ %n, %start ], [ %r, %work ]
  store i32 %t, ptr @table
  ret i32 %t
}
!0 = !{i32 0, i32 100}
"#;

fn reduce(passes: &str, text: &str) -> Reduced {
    let job =
        Job::on(&Subject::default().with_plugin(Path::new(planted_plugin())).unwrap()).with_passes(passes);
    let reduced = Reducer::default().reduce(&job, text.as_bytes()).unwrap();
    reduced.unwrap_or_else(|| panic!("{passes} shows nothing on {text}"))
}

fn noisy(operation: &str) -> String {
    NOISY.replace("OPERATION", operation)
}

fn binary(operation: &str, ty: &str, right: &str) -> String {
    format!("define {ty} @f({ty} %x, {ty} %y) {{ %r = {operation} {ty} %x, {right}\n ret {ty} %r }}")
}

#[test]
fn a_bug_deep_in_a_pipeline_ends_as_one_pass_and_one_operation() {
    let plugin = ["--plugin", planted_plugin()];
    let ran =
        irmut(&[&["reduce", "-", "--passes=default<O2>"], &plugin[..]].concat(), noisy("sdiv i32 %x, 4"));
    assert_eq!(ran.status, Some(1), "{}", ran.stderr);
    let (head, body) = ran.stdout.split_once("\n\n").unwrap();
    assert!(head.starts_with("; passes: planted\n; kind: miscompile\n"), "{head}");
    assert!(
        body.starts_with("define i8 @f(i8 %x) {\n  %sdiv = sdiv i8 %x, ") && body.lines().count() == 4,
        "{body}"
    );
    assert_eq!(irmut(&[&["reduce", "-"], &plugin[..]].concat(), &ran.stdout).stdout, ran.stdout);
}

#[test]
fn a_pass_keeps_the_option_that_the_bug_needs() {
    let reduced = reduce("default<O2>", &noisy("srem i32 %x, %n"));
    assert_eq!((reduced.job.passes(), reduced.instructions), ("planted<eager>", 2));
    let plugin = format!("-load-pass-plugin={}", planted_plugin());
    assert!(opt(&[&plugin, "-passes=planted<eager>", "-S"], &reduced.text).stdout.contains(" = urem "));
}

#[test]
fn a_crash_on_invalid_ir_is_the_fault_of_the_pass_that_made_it() {
    let input = binary("fdiv", "double", "%y");
    let replayed = irmut(&["replay", "-", "--plugin", planted_plugin()], &input).stdout;
    assert!(replayed.contains("crashed in the pass bystander"), "{replayed}");
    let reduced = reduce("default<O2>", &input);
    assert_eq!((reduced.finding.kind(), reduced.job.passes()), (Kind::InvalidIr, "planted"));
}

#[test]
fn a_bug_has_one_cause_whatever_its_types_and_surroundings_and_two_bugs_have_two() {
    let cause = |text: String| reduce("sroa,planted,gvn", &text).cause;
    let division = cause(noisy("sdiv i32 %x, 4"));
    assert_eq!(division, cause(binary("sdiv", "<2 x i16>", "splat (i16 64)")));
    assert_ne!(division, cause(noisy("urem i32 %x, 7")));
    let crash = cause(binary("frem", "float", "%y"));
    assert_eq!(crash, cause(binary("frem", "<3 x half>", "%x").replace("@f", "@g1")));
    assert_eq!((crash.kind, &*crash.place), (Kind::Crash, "planted"));
}

#[test]
fn a_reports_command_loads_the_plugin() {
    let (reduced, folder) = (reduce("planted", &binary("frem", "float", "%y")), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("reduced.ll"), reduced.file()).unwrap();
    let report = reduced.report();
    let command = report.lines().find(|line| line.contains(" -passes=")).unwrap();
    let ran = run("sh", &["-c", &format!("cd '{}' && {command}", folder.path().display())], b"");
    assert!(ran.stderr.contains("frem has no fold"), "{command}: {}", ran.stderr);
}

#[test]
fn a_file_that_is_no_plugin_is_refused_by_name() {
    for (file, cause) in [("missing.so", "No such file"), ("Cargo.toml", "invalid ELF header")] {
        irmut(&["replay", "-", "--plugin", file], ADD)
            .said(2, &[&format!("cannot load the plugin {file}"), cause]);
    }
}

#[test]
fn an_option_holds_only_for_the_file_that_has_it() {
    let folder = tempfile::tempdir().unwrap();
    // The division is only left for the planted fold when the call is inlined.
    let text = "define i8 @f(i8 %x) { %r = call i8 @g(i8 %x, i8 4)\n ret i8 %r }
                define linkonce_odr i8 @g(i8 %x, i8 %y) { %r = sdiv i8 %x, %y\n ret i8 %r }";
    for (name, options) in [("a.ll", "-inline-threshold=-999999"), ("b.ll", ""), ("c.ll", "-no-such-option")]
    {
        let header = format!("; passes: cgscc(inline),function(planted)\n; options: {options}\n");
        std::fs::write(folder.path().join(name), header + text).unwrap();
    }
    irmut(&["replay", common::text(folder.path()), "--plugin", planted_plugin()], "")
        .said(1, &["c.ll: LLVM has no option -no-such-option"])
        .printed(1, &["b.ll: miscompile", "findings=1 unusable=1\n"]);
}
