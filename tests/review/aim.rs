//! From a diff to its tests, its pass and its lines.

use std::fs;

use crate::common::running::{files, stat};
use crate::common::{ADD, Ran};
use crate::repository::{ADD_ZERO, OR_ZERO, REVIEW, Repository};

fn start_only(repository: &Repository, folder: &str, arguments: &str) -> Ran {
    repository.start_in(folder, &format!("{arguments} --time=0")).finish()
}

#[test]
fn the_seeds_are_the_functions_that_the_diff_touches() {
    let repository = Repository::patched(OR_ZERO, ADD_ZERO);
    start_only(&repository, "", REVIEW)
        .said(3, &["seeds: 1 functions from 1 files", "took opt -passes=reviewed"]);
}

#[test]
fn a_diffs_tests_are_found_however_it_names_them_and_wherever_irmut_runs() {
    let (repository, elsewhere) = (Repository::new(""), tempfile::tempdir().unwrap());
    repository.write("t/é.ll", &format!("; RUN: opt -passes=sccp %s\n{ADD}; more\n"));
    let hunk = "@@ -5 +5,2 @@\n }\n+; more\n";
    let build = elsewhere.path().display().to_string();
    fs::write(
        format!("{build}/CMakeCache.txt"),
        format!("CMAKE_HOME_DIRECTORY:INTERNAL={}", repository.path("lib").display()),
    )
    .unwrap();
    for (folder, names) in [
        ("", "--- i/t/é.ll\n+++ w/t/é.ll\n"),
        ("lib", "--- \"a/t/\\303\\251.ll\"\n+++ \"b/t/\\303\\251.ll\"\n"),
        (&build, "--- a/t/é.ll\n+++ b/t/é.ll\n"),
    ] {
        fs::write(format!("{build}/my.diff"), format!("{names}{hunk}")).unwrap();
        start_only(&repository, folder, &format!("--diff={build}/my.diff"))
            .said(3, &["took opt -passes=sccp"]);
    }
    repository.write("my.diff", &format!("--- a/t/lost.ll\n+++ b/t/lost.ll\n{hunk}"));
    start_only(&repository, "", "--diff=my.diff").said(2, &["cannot find t/lost.ll"]);
}

#[test]
fn a_diff_that_only_removes_lines_and_has_no_context_is_aimed_at() {
    let repository = Repository::new(&format!("  if (opcode == LLVMAdd)\n    return 0;\n{ADD_ZERO}"));
    repository.edit(ADD_ZERO);
    repository.build("new.so", &[]);
    repository.shell("diff -U0 old/lib/fold.c new/lib/fold.c > my.diff");
    repository
        .campaign(&format!("{REVIEW} test/a.ll"))
        .printed(0, &["Of 1 changed lines with code, 1 were reached"]);
}

#[test]
fn a_diff_without_tests_gets_the_pass_and_the_tests_of_its_path() {
    let repository = Repository::new("");
    repository.write(
        "llvm/test/Transforms/DeadStoreElimination/a.ll",
        &format!("; RUN: opt -passes=dse,sccp %s\n{ADD}"),
    );
    let name = "llvm/lib/Transforms/Scalar/DeadStoreElimination.cpp";
    repository.write("my.diff", &format!("--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-a\n+b\n"));
    let ran = repository.campaign("--diff=my.diff --strategy=constant");
    ran.said(3, &["goes by its paths: opt -passes=dse, and 1 tests", "\n  dse\n  dse,sccp"]);
    assert!(repository.lead(&ran).contains("without line tables nothing shows that the changed code ran"));
}

#[test]
fn a_change_to_an_analysis_also_gets_its_main_user() {
    let repository = Repository::new("");
    repository.write("llvm/test/a.ll", &format!("; RUN: opt -passes=irce %s\n{ADD}"));
    let name = "llvm/lib/Analysis/ScalarEvolution.cpp";
    repository.write("my.diff", &format!("--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-a\n+b\n"));
    repository
        .campaign("--diff=my.diff --strategy=constant llvm/test/a.ll")
        .said(3, &["\n  irce\n  indvars"]);
}

#[test]
fn a_branch_that_went_one_way_is_named_and_a_line_that_must_have_run_is_reached() {
    let patch = "  if (opcode == LLVMAdd && is_zero(right)) {
    if (!left)
      left = LLVMGetOperand(instruction, 0);
    return left;
  }\n";
    let repository = Repository::patched(OR_ZERO, patch);
    let ran = repository.campaign(REVIEW);
    ran.printed(
        0,
        &["3 were reached and 3 judged. On 1 of them a branch went only one way", "never to line 15"],
    );
    repository
        .irmut("report out --markdown")
        .printed(0, &["Branches that went only one way", "fold.c:14: if (!left)"]);
}

#[test]
fn a_back_end_starts_from_the_users_seed() {
    let repository = Repository::new("");
    repository.write("seed.ll", &ADD.replace("@f", "@the_users_own"));
    let out = repository.path("out");
    repository.start_in("", "seed.ll --codegen -O2").stop_when("it has run", || stat(&out, "execs") > 100);
    let is_own = |file: &std::path::PathBuf| {
        String::from_utf8_lossy(&fs::read(file).unwrap()).contains("the_users_own")
    };
    let (own, others): (Vec<_>, Vec<_>) = files(&out.join("corpus")).into_iter().partition(is_own);
    assert!(own.len() > others.len(), "{} and {}", own.len(), others.len());
}
