//! Reviewing a patch: `RUN` lines, LLVM's options, plugins beside a baseline, and `--diff`.

mod common;

use std::fs;

use common::{ADD, Ran, irmut, path, planted_plugin, project, shared_library, twin};

const DIVISION: &str = "define i8 @f(i8 %x) {\n  %r = sdiv i8 %x, 4\n  ret i8 %r\n}\n";

fn planted(arguments: &[&str], stdin: &str) -> Ran {
    irmut(&[arguments, &["--plugin", planted_plugin()]].concat(), stdin)
}

/// The SLP vectorizer joins as many of the additions as the processor allows.
fn four_additions() -> String {
    let body: String = (0..4).map(|at| {
        format!("%p{at} = getelementptr double, ptr %p, i64 {at}\n %x{at} = load double, ptr %p{at}\n %y{at} = fadd double %x{at}, 1.0\n store double %y{at}, ptr %p{at}\n")
    }).collect();
    format!("define void @f(ptr %p) {{ {body} ret void }}")
}

fn folder_with(files: &[(&str, &str)]) -> (tempfile::TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let path = folder.path().display().to_string();
    (folder, path)
}

#[test]
fn a_run_line_says_what_to_run_unless_a_comment_a_flag_or_a_pair_does() {
    let test = format!(
        "; RUN: opt -passes=gvn %s\n; RUN: opt -S \\\n; RUN:  -p planted < %s | FileCheck %s\n{DIVISION}"
    );
    for command in ["check", "replay", "reduce"] {
        planted(&[command, "-"], &test).said(1, &["<stdin>:2: took opt -passes=planted"]);
        assert_eq!(planted(&[command, "-"], &format!("; passes: gvn\n{test}")).status, Some(0));
        assert_eq!(planted(&[command, "-", "--passes=gvn"], &test).status, Some(0));
    }
    let pair = test.replace("@f", "@src") + &DIVISION.replace("@f", "@tgt");
    assert_eq!(planted(&["check", "-"], &pair).status, Some(0));
}

#[test]
fn the_tests_that_people_bring_fire_with_no_flags() {
    if !common::has_the_real_bugs() {
        return;
    }
    for (name, command) in [("run-line.ll", "replay"), ("split-file.ll", "check")] {
        irmut(&[command, &path(&format!("tests/data/people/{name}"))], "").said(1, &["took opt -passes="]);
    }
}

#[test]
fn a_folder_of_tests_is_checked_whole_and_summed_up() {
    let (line, split) =
        ("; RUN: opt -passes=planted %s\n", "; RUN: split-file %s %t\n; RUN: opt -passes=planted %t/b.ll\n");
    let (_folder, path) = folder_with(&[
        ("a.ll", &format!("{line}{ADD}")),
        ("b.ll", &format!("{split};--- a.ll\n{ADD};--- b.ll\n{DIVISION}")),
        ("c.ll", &format!("; RUN: opt -passes='print<loops>' %s\n{ADD}")),
        ("d.ll", &format!("{line}junk")),
        ("lit.local.cfg", "config"),
    ]);
    let ran = planted(&["check", &path], "");
    ran.printed(1, &["b.ll (b.ll): miscompile"]);
    assert_eq!(ran.stdout.lines().last(), Some("files=4 runs=2 miscompile=1 ok=1 passed-over=1 unusable=1"));
    let json: serde_json::Value =
        serde_json::from_str(&planted(&["check", &path, "--json"], "").stdout).unwrap();
    assert!(json["verdict"] == "miscompile" && json["runs"].as_array().unwrap().len() == 2, "{json}");
}

#[test]
fn llvms_own_flags_reach_the_passes_and_stay_with_the_finding() {
    let text = four_additions();
    let after = |flags: &[&str]| {
        let passes = "function(slp-vectorizer,trigger-verifier-error)";
        irmut(&[&["reduce", "-", "-mtriple=x86_64", "--time=0", "-p", passes], flags].concat(), &text)
    };
    let ran = after(&["-mattr=+avx", "-slp-threshold=-9"]);
    ran.printed(1, &["; options: -slp-threshold=-9 -mattr=+avx\n"]);
    assert!(irmut(&["replay", "-"], &ran.stdout).stdout.contains("' -slp-threshold=-9 -mattr=+avx "));
    assert!(after(&["-mcpu=z80"]).stderr.contains("no CPU named z80"));
    assert!(after(&["-slp-treshold=1"]).stderr.contains("no option -slp-treshold"));
}

#[test]
fn a_forced_vector_width_is_no_leave_to_reorder_floats() {
    let power = "; RUN: opt -passes=loop-vectorize -force-vector-width=4 -S < %s
        define float @f(float %x, i8 %n) {
        entry:
          br label %loop
        loop:
          %so.far = phi float [ %x, %entry ], [ %product, %loop ]
          %i = phi i8 [ 0, %entry ], [ %next, %loop ]
          %product = fmul float %so.far, %x
          %next = add i8 %i, 1
          %more = icmp ne i8 %next, %n
          br i1 %more, label %loop, label %done
        done:
          ret float %product
        }";
    irmut(&["replay", "-"], power).printed(3, &["findings=0"]);
    let with_leave = power.replace(" -S ", " -hints-allow-reordering -S ");
    assert_eq!(irmut(&["replay", "-"], with_leave).status, Some(1));
}

#[test]
fn a_processor_changes_what_the_passes_do() {
    let text = four_additions();
    for subject in [irmut_run::Subject::default(), irmut_run::Subject::named(twin()).unwrap()] {
        for (options, vector) in [(None, "<2 x double>"), (Some("-mcpu=haswell"), "<4 x double>")] {
            let mut job = irmut_run::Job::on(&subject).with_passes("slp-vectorizer").with_flags(options);
            job.triple = Some("x86_64".to_owned());
            let mut harness = irmut_run::Harness::new(&job).unwrap();
            let module = harness.load(text.as_bytes()).unwrap();
            assert!(harness.stage().optimize(module).unwrap().text.contains(vector), "{job:?}");
        }
    }
}

#[test]
fn a_plugin_runs_on_an_outside_llvm_and_beside_a_baseline_without_it() {
    let library = twin();
    let ran = planted(&["reduce", "-", "--passes=default<O2>", "--llvm", &library], DIVISION);
    assert!(ran.stdout.starts_with("; passes: planted\n; kind: miscompile"), "{}{}", ran.stdout, ran.stderr);

    planted(&["replay", "-", "--passes=default<O2>", "--baseline", &library], DIVISION)
        .printed(1, &["It is new"]);
}

#[test]
fn a_plugin_that_cannot_work_has_a_message_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let library = |name, source, flags: &[&str]| shared_library(&folder.path().join(name), source, flags);
    let other_llvm = library("libLLVM.so.7.1", "", &["-Wl,-soname,libLLVM.so.7.1"]);
    let needy = "void gone(void); void f(void) { gone(); }";
    let crashing = "__attribute__((constructor)) void f(void) { __builtin_trap(); }";
    for (plugin, cause) in [
        (library("linked.so", "", &["-Wl,--no-as-needed", &other_llvm]), "it is built for LLVM 7"),
        (library("needy.so", needy, &[]), "may be built for another LLVM"),
        (library("crash.so", crashing, &[]), "while loading"),
    ] {
        for llvm in [irmut::ir::LLVM_MAJOR.to_string(), twin()] {
            irmut(&["replay", "-", "--plugin", &plugin, "--llvm", &llvm], ADD).said(2, &[cause]);
        }
    }
}

#[test]
fn advice_names_an_incomplete_fold_and_leaves_the_status_alone() {
    let test = "define i8 @f(i8 %x, i8 %y) {\n %a = add i8 %x, %y\n %r = sub i8 %a, %y\n ret i8 %r }";
    let ran = planted(&["check", "-", "--passes=planted", "--fold-advice"], test);
    ran.printed(0, &["advice: @f: with the operands of `%a = add i8 %x, %y` swapped"]);
    assert!(ran.stdout.contains("with nsw on `%r = sub i8 %a, %y`"), "{}", ran.stdout);
    let complete = irmut(&["check", "-", "--passes=instcombine", "--fold-advice"], test);
    assert!(complete.status == Some(0) && !complete.stdout.contains("advice: @"), "{}", complete.stdout);
}

#[cfg(feature = "campaign")]
mod diff {
    use super::common::running::{Running, finding_with};
    use super::*;

    /// A diff that adds the lines of the plugin's source that have these in them, and a test.
    fn diff_of(parts: &[&str], test: &str) -> String {
        let source = fs::read_to_string(project("tests/data/planted.cpp")).unwrap();
        let lines =
            (1..).zip(source.lines()).filter(|(_, line)| parts.iter().any(|part| line.contains(part)));
        let hunks: String =
            lines.map(|(number, line)| format!("@@ -{number},0 +{number} @@\n+{line}\n")).collect();
        let code =
            if parts.is_empty() { String::new() } else { format!("+++ b/tests/data/planted.cpp\n{hunks}") };
        format!("{code}+++ {test}\n@@ -0,0 +1 @@\n+; RUN\n")
    }

    #[test]
    fn a_diff_brings_its_tests_and_says_which_lines_ran_and_how_a_finding_came_about() {
        let test = "; RUN: opt -passes=planted -S %s\ndefine i8 @mask(i8 %x) {\n  %r = urem i8 %x, 8\n  ret i8 %r\n}\n";
        let (_folder, path) = folder_with(&[("test.ll", test)]);
        let diff = diff_of(&["m_URem(", "return Build.CreateURem"], &format!("{path}/test.ll"));
        let (file, out) = (format!("{path}/my.diff"), format!("{path}/out"));
        fs::write(&file, diff).unwrap();
        let flags = ["--diff=-", "--strategy=constant", "--seed=1", "--plugin", planted_plugin()];
        let campaign = Running::campaign_after(&format!("exec < '{file}'"), out.as_ref(), &flags);
        let is_done = || finding_with(out.as_ref(), "finding.json", &["@mask of"]).is_some();
        campaign
            .stop_when("a mutant of the test fails", is_done)
            .printed(1, &["Of 2 changed lines with code, 1 were reached"]);
        let comment = irmut(&["report", &out, "--markdown"], "");
        comment.printed(0, &["It came from \\@mask of ", "by these edits: constant"]);
        let comment = comment.stdout;
        assert!(comment.split("Never reached").nth(1).unwrap().contains("CreateURem"), "{comment}");
        irmut(&["report", &out, "-o", "-"], "")
            .printed(0, &["<strong>never</strong>", "<tr><td><code>planted</code>"]);
    }

    #[test]
    fn a_review_that_cannot_work_is_refused_with_its_cause() {
        let (_folder, path) = folder_with(&[]);
        let (library, comment) = (twin(), diff_of(&["// A pass plugin"], "none"));
        for (flags, diff, cause) in [
            (&["--diff=-"][..], comment, "no changed line of tests/data/planted.cpp has code"),
            (&["--diff=-"], diff_of(&[], "README.md"), "it changes no C or C++ file"),
            (&["--diff=-"], String::new(), "it is empty"),
            (&["--baseline", &library], String::new(), "the baseline cannot run what is to be fuzzed"),
        ] {
            planted(&[&["fuzz", "--passes=planted", "--time=0", "--out", &path], flags].concat(), &diff)
                .said(2, &[cause]);
        }
    }
}
