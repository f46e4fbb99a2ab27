//! What is the doing of the user, the machine or the file, and so no finding.

use std::fs;
use std::process::Child;
use std::time::Duration;

use crate::common::running::{signal, stat, wait_until};
use crate::common::{ADD, irmut};
use crate::{HARMLESS, brief_campaign, finish, irmut_after, people, segments_of, spawn, text};

/// A check of a slow file, and the child that is running its passes, which is stopped.
#[allow(clippy::zombie_processes, reason = "the caller waits for it")]
fn paused_in_the_passes(timeout: &str) -> (Child, u32) {
    let check = spawn(&["check", &people("slow.ll"), "--passes=default<O2>", "--inputs=1", timeout]);
    let children = format!("/proc/{0}/task/{0}/children", check.id());
    // The child that reads the file ends long before it has run this long.
    let is_in_the_passes = |child: &u32| {
        let times = fs::read_to_string(format!("/proc/{child}/schedstat")).unwrap_or_default();
        times.split(' ').next().unwrap().parse().is_ok_and(|nanos: u64| nanos > 30_000_000)
    };
    loop {
        let listed = fs::read_to_string(&children).unwrap();
        if let Some(child) = listed.trim().parse().ok().filter(is_in_the_passes) {
            signal("-STOP", child);
            return (check, child);
        }
        assert!(
            !fs::read_to_string(format!("/proc/{}/stat", check.id())).unwrap().contains(") Z"),
            "it was too quick"
        );
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn a_pause_is_no_hang() {
    let (check, child) = paused_in_the_passes("--timeout=2");
    std::thread::sleep(Duration::from_secs(21));
    signal("-CONT", child);
    let ran = finish(check);
    assert!(matches!(ran.status, Some(0 | 3)), "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn a_kill_from_outside_is_no_crash() {
    for name in ["-KILL", "-TERM", "-SEGV"] {
        let (check, child) = paused_in_the_passes("--timeout=60");
        signal(name, child);
        signal("-CONT", child);
        let ran = finish(check);
        assert!(
            ran.status == Some(2) && ran.stderr.contains("killed from outside"),
            "{name}: {}",
            ran.stdout
        );
    }
}

/// A `ulimit` that leaves the command this many MiB more than LLVM takes by being loaded.
fn ulimit(mib: u64) -> String {
    let llvm = irmut::ir::llvm_file().unwrap().metadata().unwrap().len();
    format!("ulimit -v {}", (llvm >> 10) + (mib << 10))
}

#[test]
fn a_users_memory_limit_is_named_and_is_no_crash() {
    let folder = tempfile::tempdir().unwrap();
    let hungry = folder.path().join("hungry.ll");
    fs::write(
        &hungry,
        "define <50000000 x i8> @f(<50000000 x i8> %x) {
        %y = insertelement <50000000 x i8> zeroinitializer, i8 1, i64 0\n ret <50000000 x i8> %y }",
    )
    .unwrap();
    let ran = irmut_after(&ulimit(300), &["check", text(&hungry), "--passes=instsimplify"]);
    assert!(ran.status == Some(2) && ran.stderr.contains(&ulimit(300)), "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn under_a_memory_limit_a_campaign_runs_or_names_it_and_leaves_no_segment() {
    for (mib, must_run) in [(2300, true), (700, true), (300, false), (200, false)] {
        let out = tempfile::tempdir().unwrap();
        let arguments = ["fuzz", "--out", text(out.path()), "-j1", "--time=2", "--passes", HARMLESS];
        let ran = crate::campaign_that_ran(
            &format!("echo $$; export IRMUT_COVERAGE=passes; {}", ulimit(mib)),
            &arguments,
        );
        let has_run = ran.status == Some(0) && stat(out.path(), "execs") > 0;
        assert!(has_run || !must_run && ran.stderr.contains(&ulimit(mib)), "{mib}: {}", ran.stderr);
        assert_eq!(segments_of(ran.stdout.lines().next().unwrap().parse().unwrap()), 0, "{mib}");
    }
}

#[test]
fn a_campaign_with_no_runs_says_so() {
    let out = tempfile::tempdir().unwrap();
    let ran = irmut(&["fuzz", "--out", text(out.path()), "-j1", "--time=0"], "");
    assert!(ran.status == Some(3) && ran.stderr.contains("tested nothing"), "{}", ran.stderr);
}

#[test]
fn a_campaign_obeys_the_oracles_variable() {
    let out = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(crate::IRMUT);
    command.args(["fuzz", "--out", text(out.path()), "-j1", "--passes=instsimplify"]);
    command.envs([("IRMUT_ORACLE", "0"), ("IRMUT_COVERAGE", "passes")]).stderr(std::process::Stdio::null());
    let _campaign = crate::common::running::Running(command.spawn().unwrap());
    wait_until("it runs", || stat(out.path(), "execs") > 300);
    assert_eq!(stat(out.path(), "judged"), 0);
}

#[test]
fn a_missing_attribute_group_is_named_and_makes_no_miscompile() {
    assert_eq!(irmut(&["check", &people("attributes-whole.ll")], "").status, Some(0));
    for (command, status) in [("check", 2), ("mutate", 0)] {
        let ran = irmut(&[command, &people("attributes-filtered.ll")], "");
        assert!(
            ran.status == Some(status) && ran.stderr.contains(":1: no line defines the attribute group #0")
        );
    }
}

#[test]
fn a_refusal_says_what_irmut_reads_and_what_is_lacking() {
    for (name, hint) in [
        ("metadata-filtered.ll", "lacks the lines that define its metadata"),
        ("fenced.md", "remove the fences"),
        ("machine-ir.mir", "machine IR"),
        ("sample.c", "as text (.ll) or bitcode (.bc)"),
    ] {
        let (out, file) = (tempfile::tempdir().unwrap(), people(name));
        for ran in [irmut(&["check", &file], ""), brief_campaign(out.path(), &[&file])] {
            let is_said = ran.stderr.contains(hint) && ran.stderr.contains("irmut reads");
            assert!(ran.status == Some(2) && is_said, "{}", ran.stderr);
        }
    }
}

#[test]
fn the_opening_comment_ends_at_any_line_end() {
    for end in ["\n", "\r\n", "\r"] {
        let file = format!("; passes: trigger-crash-module\n{ADD}").replace('\n', end);
        assert_eq!(irmut(&["replay", "-"], file).status, Some(1), "{end:?}");
    }
    assert!(irmut(&["replay", &people("cr-line-ends.ll")], "").stdout.contains("unusable=0"));
}
