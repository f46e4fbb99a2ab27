//! Each way in which a command can end without having looked.

use std::fs;

use crate::common::running::{Running, names, processes, signal, stat};
use crate::common::{ADD, irmut, twin};
use crate::repository::{ADD_ZERO, OR_ZERO, REVIEW, Repository};

#[test]
fn a_patch_that_was_tested_is_green_everywhere() {
    let repository = Repository::patched(OR_ZERO, ADD_ZERO);
    let ran = repository.campaign(REVIEW);
    assert!(repository.lead(ran.printed(0, &[])).starts_with("irmut: no findings in"));
}

#[test]
fn a_patch_that_was_not_reached_is_inconclusive_everywhere() {
    let repository = Repository::patched(OR_ZERO, &ADD_ZERO.replace("LLVMAdd", "LLVMRet"));
    let ran = repository.campaign(REVIEW);
    assert!(repository.lead(ran.printed(3, &[])).ends_with("only 1 of 3 changed lines were reached."));
}

#[test]
fn an_alarm_that_still_waits_is_no_pass() {
    let repository = Repository::patched(OR_ZERO, "  while (opcode == LLVMAdd)\n    LLVMIsNull(right);\n");
    let waits = || !names(&repository.path("out/pending")).is_empty();
    let ran = repository.start_in("", REVIEW).stop_when("the test hangs", waits);
    assert!(repository.lead(ran.printed(3, &[])).contains("in pending/"));
}

#[test]
fn a_pass_that_never_fires_and_code_that_cannot_run_are_no_pass() {
    let repository = Repository::new("");
    repository.campaign("--passes=reviewed --plugin=old.so").printed(3, &["only 0 runs changed their input"]);
    repository
        .campaign("--codegen -O0 --mtriple=bpfel --strategy=predicate --min-severity=wrong-value")
        .printed(3, &["no code could be run for bpfel"]);
}

#[test]
fn a_build_without_the_patch_is_refused() {
    let repository = Repository::new(OR_ZERO);
    let review = || repository.irmut("fuzz --diff=my.diff --plugin=old.so --time=0");
    repository.edit(&format!("{ADD_ZERO}{OR_ZERO}"));
    review().said(2, &["built without the patch: lib/fold.c had other code at line"]);
    repository.shell("cp old/lib/fold.c lib; touch -d 2001-01-01 lib/fold.c");
    review().said(2, &["built without the patch: lib/fold.c does not have the diff's lines"]);
    // An edit that moves no code shows only in the file's age.
    repository.edit(&OR_ZERO.replace("is_zero(right)", "is_zero(left )"));
    repository.shell("touch -d 2001-01-01 old.so");
    repository
        .campaign("--diff=my.diff --plugin=old.so --strategy=predicate")
        .printed(3, &["lib/fold.c is newer than the build"]);
}

#[test]
fn a_build_keeps_its_patch_when_the_source_is_put_back_for_the_baseline() {
    let repository = Repository::patched(OR_ZERO, ADD_ZERO);
    repository.shell("cp old/lib/fold.c lib; touch -d 2001-01-01 new.so");
    repository.campaign(REVIEW).printed(0, &["Of 3 changed lines with code, 3 were reached"]);
}

#[test]
fn the_subject_cannot_be_its_own_baseline() {
    let repository = Repository::new(OR_ZERO);
    repository.shell("cp old.so copy.so");
    for command in ["fuzz --time=0", "check", "replay"] {
        repository
            .irmut(&format!("{command} test/a.ll --plugin=old.so --baseline-plugin=copy.so"))
            .said(2, &["the very same code"]);
    }
    irmut(&["check", "-", "--passes=gvn", "--baseline", &twin()], ADD).said(2, &["the very same code"]);
}

fn once_running(repository: &Repository, arguments: &str, harm: impl FnOnce(&Running)) -> crate::common::Ran {
    let (out, mut campaign) = (repository.path("out"), repository.start_in("", arguments));
    campaign.wait_until("it has run", |_| stat(&out, "execs") > 0);
    harm(&campaign);
    let ran = campaign.finish();
    assert!(!out.join("set-aside").exists() && processes(&out).is_empty());
    repository.irmut("report out --markdown").printed(0, &["was cut short"]);
    ran
}

#[test]
fn a_killed_helper_ends_the_campaign_with_its_cause() {
    let kill_helper = |campaign: &Running| {
        let children = fs::read_to_string(format!("/proc/{0}/task/{0}/children", campaign.id())).unwrap();
        let is_helper = |child: &&str| {
            fs::read_to_string(format!("/proc/{child}/comm")).is_ok_and(|name| name.contains("helper"))
        };
        children
            .split_whitespace()
            .filter(is_helper)
            .for_each(|helper| signal("-KILL", helper.parse().unwrap()));
    };
    once_running(&Repository::new(""), &format!("--passes=instcombine --llvm={}", twin()), kill_helper)
        .said(2, &["the helper process that runs LLVM", "was killed"]);
}

#[test]
fn a_copy_over_the_plugin_or_the_library_ends_the_campaign_with_its_cause() {
    let repository = Repository::patched(OR_ZERO, ADD_ZERO);
    once_running(&repository, "--passes=reviewed --plugin=new.so", |_| {
        _ = repository.shell("cp old.so new.so")
    })
    .said(2, &["new.so was replaced"]);
    let repository = Repository::new("");
    fs::copy(twin(), repository.path("libLLVM.so")).unwrap();
    once_running(&repository, "--passes=sccp --llvm=libLLVM.so", |_| {
        _ = repository.shell("cp old.so libLLVM.so")
    })
    .said(2, &["libLLVM.so was replaced"]);
}

#[test]
fn what_check_cannot_judge_is_inconclusive_for_reduce_and_replay_too() {
    let undefined = "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 2\n  %z = udiv i8 %y, 0\n  ret i8 %z\n}";
    let optnone = "define i8 @f(i8 %x) noinline optnone {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}";
    for (module, cause) in
        [(undefined, "at `%z = udiv i8 %y, 0`"), (optnone, "the passes skip a function that is optnone")]
    {
        irmut(&["check", "-", "--passes=instcombine"], module).printed(3, &[cause]);
        irmut(&["reduce", "-", "--passes=instcombine"], module).said(3, &[cause]);
        irmut(&["replay", "-", "--passes=instcombine"], module).said(3, &["files without a verdict: 1"]);
    }
    irmut(&["check", "-", "--codegen"], undefined).printed(3, &["at `%z = udiv i8 %y, 0`"]);
}

#[test]
fn workers_change_nothing_in_what_check_and_replay_print() {
    let repository = Repository::new(crate::repository::ADD_ANY);
    for number in 0..6 {
        repository.write(
            &format!("many/{number}.ll"),
            &format!("; passes: reviewed\n{}", ADD.replace(", 1", &format!(", {}", number % 2))),
        );
    }
    for command in ["check", "replay"] {
        let with = |jobs| repository.irmut(&format!("{command} many --plugin=old.so --jobs={jobs}"));
        assert_eq!(with(3).printed(1, &["files=6", "5.ll"]).stdout, with(1).stdout);
    }
}
