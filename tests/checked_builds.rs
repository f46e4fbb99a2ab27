//! Builds of LLVM that check themselves: with assertions, where `IRMUT_TEST_ASSERTIONS` names one, or with AddressSanitizer.

mod common;

use std::fs;

use common::running::Running;
use common::{ADD, irmut, path, shared_library, text, twin, with_assertions};

#[test]
fn no_question_of_ours_fails_an_assertion() {
    let folder = tempfile::tempdir().unwrap();
    let source = fs::read_to_string(path("tests/data/asserting.c")).unwrap();
    let (library, failed) =
        (shared_library(&folder.path().join("asserting.so"), &source, &[]), folder.path().join("failed"));
    let setup = format!("export LD_PRELOAD='{library}' FAILED_CHECKS='{}'", text(&failed));
    let older = irmut_run::Subject::named("19").is_ok().then(|| "19".to_owned());
    for llvm in older.into_iter().chain(std::env::var("IRMUT_TEST_LLVM23")) {
        let ran = Running::after(&setup, &["survey", "--llvm", &llvm, "--passes=instcombine", "--count=200"])
            .finish();
        assert!(ran.stdout.contains(" ok=") && !ran.stdout.contains("lacks llvm.smax"), "{}", ran.stdout);
        assert!(!failed.exists(), "{llvm}");
    }
}

#[test]
fn a_sanitizers_report_is_a_finding() {
    let folder = tempfile::tempdir().unwrap();
    let source = "#include <stdlib.h>\n#include <string.h>
        void *LLVMGetNamedFunction(void *, const char *);
        void *LLVMRunPasses(void *module, const char *passes, void *machine, void *options) {
          char *volatile freed = malloc(8);
          free(freed);
          return LLVMGetNamedFunction(module, \"f\") ? *(void **)freed : NULL;
        }";
    // One file names its runtime, as gcc's do, and the other leaves it to the program, as clang's do.
    for (name, runtime) in [("named.so", &[][..]), ("unnamed.so", &["-nostdlib"])] {
        let flags = [&["-fsanitize=address", "-Wl,--no-as-needed", &twin()][..], runtime].concat().join("\n");
        let library = shared_library(&folder.path().join(name), source, &Vec::from_iter(flags.lines()));
        irmut(&["replay", "-", "--llvm", &library], format!("; passes: gvn\n{ADD}"))
            .printed(1, &["AddressSanitizer: heap-use-after-free", "LLVMRunPasses"]);
        irmut(&["replay", "-", "--passes=gvn", "--llvm", &library], "define void @g() { ret void }")
            .printed(0, &[]);
    }
}

#[test]
fn a_report_says_what_becomes_of_the_input_without_assertions() {
    let Some(llvm) = with_assertions() else { return };
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.md");
    let file = path("corpus/regressions/lane-of-uneven-bitcast-is-lost.ll");
    irmut(&["reduce", &file, "--llvm", &llvm, "--report", text(&report)], "").said(1, &["Assertion `"]);
    let report = fs::read_to_string(report).unwrap();
    assert!(report.contains("also gives a wrong result") && report.contains(" -verify-scev"), "{report}");
}

#[cfg(feature = "campaign")]
#[test]
fn a_campaign_on_a_build_with_assertions_finds_a_failed_one() {
    use common::running::{finding_with, stat};
    let Some(llvm) = with_assertions() else { return };
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path();
    let campaign = Running::campaign(out, &["--llvm", &llvm, "--passes=vector-combine", "--seed=1"]);
    let has_found = || finding_with(out, "test.ll", &["Assertion `", "REQUIRES: asserts"]).is_some();
    let ran = campaign.stop_when("an assertion has failed", || has_found() && stat(out, "execs") > 2000);
    ran.said(1, &["breakpoints on"]);
    assert!(!ran.stdout.contains("cannot read") && !out.join("faults").exists(), "{}", ran.stdout);
}
