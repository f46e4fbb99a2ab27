//! What is the doing of the user, the machine or the file, and so no finding.

use std::fs;
use std::time::Duration;

use irmut_process::{Ending, Limits, child};

use crate::common::running::{self, Running, signal, stat, wait_until};
use crate::common::{ADD, irmut, text};
use crate::{HARMLESS, brief_campaign, people};

fn is_stopped(process: u32) -> bool {
    fs::read_to_string(format!("/proc/{process}/stat")).is_ok_and(|stat| stat.contains(") T "))
}

/// A longer pause only makes the test harder, so a busy machine cannot fail it.
#[test]
fn a_pause_is_no_hang() {
    let limits = Limits { time: Duration::from_millis(50), memory_bytes: 64 << 20 };
    let children = fs::canonicalize("/proc/thread-self").unwrap().join("children");
    let shell = std::thread::spawn(move || {
        let child = || fs::read_to_string(&children).unwrap().trim().parse().unwrap_or(0);
        wait_until("the child stops", || is_stopped(child()));
        // A child that is blocked is given ten lengths of its limit.
        std::thread::sleep(20 * limits.time);
        signal("-CONT", child());
    });
    let answer =
        child::run::<()>(limits, |_| signal_hook::low_level::raise(signal_hook::consts::SIGSTOP).unwrap());
    assert_eq!(answer.unwrap().ending, Ending::Finished);
    shell.join().unwrap();
}

#[test]
fn a_kill_from_outside_is_no_crash() {
    // The passes must outlast any wait for the signal.
    let endless = ["default<O2>"; 300].join(",");
    for name in ["-KILL", "-TERM", "-SEGV"] {
        let mut check =
            Running::after("", &["check", &people("slow.ll"), "--passes", &endless, "--timeout=600"]);
        // The child that reads the file ends long before it has used this much of the processor.
        let is_in_the_passes = |child: &u32| {
            let times = fs::read_to_string(format!("/proc/{child}/schedstat")).unwrap_or_default();
            times.split(' ').next().unwrap().parse().is_ok_and(|nanos: u64| nanos > 100_000_000)
        };
        check.wait_until("the passes run", |check| check.child().filter(is_in_the_passes).is_some());
        signal(name, check.child().unwrap());
        check.finish().said(2, &["killed from outside"]);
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
    Running::after(&ulimit(300), &["check", text(&hungry), "--passes=instsimplify"])
        .finish()
        .said(2, &[&ulimit(300)]);
}

#[test]
fn under_a_memory_limit_a_campaign_runs_or_names_it() {
    for (mib, must_run) in [(2300, true), (700, true), (300, false), (200, false)] {
        let out = tempfile::tempdir().unwrap();
        let ran = running::brief_campaign(&ulimit(mib), out.path(), &["--passes", HARMLESS]);
        let has_run = ran.status == Some(0) && stat(out.path(), "execs") > 0;
        assert!(has_run || !must_run && ran.stderr.contains(&ulimit(mib)), "{mib}: {}", ran.stderr);
    }
}

#[test]
fn a_campaign_with_no_runs_says_so() {
    let out = tempfile::tempdir().unwrap();
    Running::campaign(out.path(), &["--time=0"]).finish().printed(3, &["nothing was run"]);
}

#[test]
fn a_campaign_obeys_the_oracles_variable() {
    let out = tempfile::tempdir().unwrap();
    let mut campaign = Running::campaign_after(
        "export IRMUT_ORACLE=0 IRMUT_COVERAGE=passes",
        out.path(),
        &["--passes=instsimplify"],
    );
    campaign.wait_until("it runs", |_| stat(out.path(), "execs") > 300);
    assert_eq!(stat(out.path(), "judged"), 0);
}

#[test]
fn a_missing_attribute_group_is_named_and_makes_no_miscompile() {
    assert_eq!(irmut(&["check", &people("attributes-whole.ll")], "").status, Some(0));
    for (command, status) in [("check", 2), ("mutate", 0)] {
        irmut(&[command, &people("attributes-filtered.ll")], "")
            .said(status, &[":1: no line defines the attribute group #0"]);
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
            ran.said(2, &[hint, "irmut reads"]);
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
