//! `irmut fuzz`, as a user meets it. A campaign may find a real bug at any moment, so no test counts on finding none.

#![cfg(feature = "campaign")]

mod common;

use std::collections::BTreeSet;
use std::path::Path;

use common::running::{Running, files, finding_with, json, names, processes, stat, wait_until};
use common::{ADD, irmut, path, planted_plugin, text};
use irmut::ir::Module;

#[test]
fn a_campaign_has_its_folder_to_itself_and_resumes_after_any_death() {
    let folder = tempfile::tempdir().unwrap();
    let (out, arguments) =
        (folder.path(), ["--passes=instcombine", "--no-oracle", "--jobs", "2", "--seed=1"]);
    let mut first = Running::campaign(out, &arguments);
    first.wait_until("mutants are kept", |_| stat(out, "corpus") > 300);
    irmut(&["fuzz", "--out", text(out)], "").said(2, &["another campaign is using"]);

    drop(first);
    wait_until("its processes end", || processes(out).is_empty());
    let (kept, execs) = (files(&out.join("corpus")), stat(out, "execs"));
    assert!(kept.iter().all(|file| Module::parse(std::fs::read(file).unwrap()).is_ok()));

    let mut third = Running::campaign(out, &arguments);
    assert!(third.line_with("resuming").contains(&format!("from {} inputs", kept.len())));
    let ran = third.stop_when("it goes on", || files(&out.join("corpus")).len() > kept.len());
    assert!(matches!(ran.status, Some(0 | 1 | 3)) && ran.stdout.contains(" blocks, "), "{}", ran.stderr);
    assert!(processes(out).is_empty());
    let now_kept = files(&out.join("corpus"));
    assert!(kept.is_subset(&now_kept) && stat(out, "execs") > execs && stat(out, "format") == 1);
    assert_eq!(stat(out, "corpus"), now_kept.len() as u64);
}

#[test]
fn a_crash_and_a_miscompile_are_stored_while_the_worker_carries_on() {
    let folder = tempfile::tempdir().unwrap();
    let (out, again) = (folder.path().join("first"), folder.path().join("again"));
    let seeds = path("tests/data/planted");
    let arguments =
        [&seeds, "--plugin", planted_plugin(), "--passes=sroa,planted", "--strategy=exact", "--seed=1"];
    let found = |out: &Path| {
        [["kind: crash", "frem"], ["kind: miscompile", "sdiv"]]
            .map(|it| finding_with(out, "reduced.ll", &it).is_some())
    };
    let is_done = || found(&out) == [true; 2] && stat(&out, "execs") > 1000;
    Running::campaign(&out, &arguments).stop_when("both are found", is_done).printed(1, &["report.md"]);

    let campaign = Running::campaign(&again, &[&arguments[..], &["--known", text(&out)]].concat());
    let is_done = || {
        stat(&again, "execs") > 200 && stat(&again, "alarms") > 1 && files(&again.join("pending")).is_empty()
    };
    assert!(campaign.stop_when("both are met again", is_done).stdout.contains("known bugs"));
    assert_eq!(found(&again), [false; 2]);
}

#[test]
fn a_bug_that_is_two_details_from_a_seed_is_found() {
    if !common::has_the_real_bugs() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (seed, out) = (folder.path().join("gap.ll"), folder.path().join("out"));
    // LLVM folds the difference of two infinities to a NaN.
    let gap = "declare double @fdim(double, double) memory(none)
        define double @gap() { %r = call double @fdim(double 3.0, double 1.0)\n ret double %r }";
    std::fs::write(&seed, gap).unwrap();
    let campaign = Running::campaign(&out, &[text(&seed), "--passes=instcombine", "--seed=1"]);
    let is_found = || finding_with(&out, "reduced.ll", &["@fdim(double 0x"]).is_some();
    campaign.stop_when("it is found", is_found).printed(1, &["fdim"]);
}

#[test]
fn campaigns_that_share_a_folder_end_with_each_others_inputs_though_one_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let (share, outs) =
        (folder.path().join("share"), [0, 1, 2, 3].map(|number| folder.path().join(format!("out{number}"))));
    let passes = ["--passes=instsimplify", "--passes=early-cse", "--passes=sccp", "--passes=reassociate"];
    let start = |number: usize| {
        Running::campaign(&outs[number], &[passes[number], "--no-oracle", "--share", text(&share)])
    };
    let corpus = |number: usize| names(&outs[number].join("corpus"));
    let (first, mut doomed) = (start(0), start(1));
    doomed.wait_until("it has inputs of its own", |_| corpus(1).difference(&corpus(0)).count() > 3);
    doomed.stop("-KILL");
    wait_until("its processes end", || processes(&outs[1]).is_empty());
    let (before, running) = (corpus(1), [first, start(1), start(2), start(3)]);
    wait_until("the late ones have run", || (2..4).all(|number| stat(&outs[number], "execs") > 0));
    let all = BTreeSet::from_iter((0..4).flat_map(corpus).chain(before));
    wait_until("each has them all", || (0..4).all(|number| all.is_subset(&corpus(number))));
    for campaign in running {
        assert!(campaign.stop("-TERM").stdout.contains("inputs from other campaigns"));
    }
    let report = irmut(&[&["report", "--json"], &outs.each_ref().map(|out| text(out))[..]].concat(), "");
    let report: serde_json::Value = serde_json::from_str(&report.stdout).expect(&report.stderr);
    assert_eq!(report["runs"], outs.iter().map(|out| stat(out, "execs")).sum::<u64>());
}

#[test]
fn what_cannot_work_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let [out, junk, seed] =
        ["out", "junk.ll", "seed.ll"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&junk, "junk").unwrap();
    std::fs::write(&seed, ADD).unwrap();
    for (arguments, cause) in [
        (&["--out", &out, "--passes=nonsense"][..], "unknown pass name 'nonsense'"),
        (&["--out", &out, "--codegen", "-mtriple=aarch64", "-mcpu=haswell"], "no CPU named haswell"),
        (&["--out", &out, "missing.ll"], "cannot read missing.ll"),
        (&["--out", &out, &junk], "junk.ll: line 1"),
        (&["--out", &seed], "cannot create"),
        (&["--out", &out, "--share", &seed], "cannot create"),
        (&["--out", &out, "--within-seeds", "--passes=gvn"], "needs seeds"),
        (&["--out", &out, "--exclude=i*"], "cannot exclude"),
    ] {
        irmut(&[&["fuzz", "--time=0"], arguments].concat(), "").said(2, &[cause]);
    }
}

#[test]
fn with_nothing_named_it_goes_round_passes_pipelines_and_back_ends() {
    let folder = tempfile::tempdir().unwrap();
    let stats = || json(&folder.path().join("stats.json"));
    let passes = ["instcombine", "loop-interchange", "slp-vectorizer", "attributor", "codegen"];
    let ran = Running::campaign(folder.path(), &[]).stop_when("each has run", || {
        let stats = stats();
        passes.iter().all(|pass| stats["blocks_by_pass"][pass].as_u64() > Some(0))
    });
    assert!(
        matches!(ran.status, Some(0 | 1 | 3)) && !ran.stdout.contains("faults in irmut"),
        "{}",
        ran.stderr
    );
    assert!(stats()["pipelines"].as_array().unwrap().len() > 100);
}
