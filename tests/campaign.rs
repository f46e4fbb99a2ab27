//! `irmut fuzz`, as a user meets it. A campaign may find a real bug at any moment, so no test counts on finding none.

#![cfg(feature = "campaign")]

mod common;

use std::collections::BTreeSet;
use std::path::Path;

use common::running::{Running, files, json, processes, stat, wait_until};
use common::{ADD, irmut, planted_plugin, project};
use irmut::ir::Module;

#[test]
fn a_campaign_has_its_folder_to_itself_and_resumes_after_any_death() {
    let folder = tempfile::tempdir().unwrap();
    let (out, arguments) =
        (folder.path(), ["--passes=instcombine", "--no-oracle", "--jobs", "2", "--seed=1"]);
    let first = Running::start(out, &arguments);
    wait_until("mutants are kept", || stat(out, "corpus") > 300);
    let second = irmut(&["fuzz", "--out", out.to_str().unwrap()], "");
    assert!(
        second.status == Some(2) && second.stderr.contains("another campaign is using"),
        "{}",
        second.stderr
    );

    drop(first);
    wait_until("its processes end", || processes(out).is_empty());
    let (kept, execs) = (files(&out.join("corpus")), stat(out, "execs"));
    assert!(kept.iter().all(|file| Module::parse(std::fs::read(file).unwrap()).is_ok()));

    let mut third = Running::start(out, &arguments);
    assert!(third.line_with("resuming").contains(&format!("from {} inputs", kept.len())));
    wait_until("it goes on", || files(&out.join("corpus")).len() > kept.len());
    let (status, summary) = third.interrupt();
    assert!(status < 2 && summary.contains(" blocks, "), "{status} {summary}");
    assert!(processes(out).is_empty());
    let now_kept = files(&out.join("corpus"));
    assert!(kept.is_subset(&now_kept) && stat(out, "execs") > execs && stat(out, "format") == 1);
    assert_eq!(stat(out, "corpus"), now_kept.len() as u64);
}

#[test]
fn a_crash_and_a_miscompile_are_stored_while_the_worker_carries_on() {
    let folder = tempfile::tempdir().unwrap();
    let (out, again) = (folder.path().join("first"), folder.path().join("again"));
    let seeds = project("tests/data/planted");
    let arguments = [
        seeds.to_str().unwrap(),
        "--plugin",
        planted_plugin(),
        "--passes=sroa,planted",
        "--strategy=exact",
        "--seed=1",
    ];
    let has = |out: &Path, kind: &str, operation: &str| {
        files(&out.join("findings")).iter().any(|finding| {
            json(&finding.join("finding.json"))["kind"] == kind
                && std::fs::read_to_string(finding.join("reduced.ll")).unwrap().contains(operation)
        })
    };
    let mut campaign = Running::start(&out, &arguments);
    wait_until("both are found", || has(&out, "crash", "frem") && has(&out, "miscompile", "sdiv"));
    wait_until("the search goes on", || stat(&out, "execs") > 1000);
    let (status, summary) = campaign.interrupt();
    assert!(status == 1 && summary.contains("report.md"), "{status} {summary}");

    let mut campaign =
        Running::start(&again, &[&arguments[..], &["--known", out.to_str().unwrap()]].concat());
    wait_until("both are met again", || {
        stat(&again, "execs") > 200 && files(&again.join("pending")).is_empty()
    });
    assert!(campaign.interrupt().1.contains("known bugs"));
    assert!(!has(&again, "crash", "frem") && !has(&again, "miscompile", "sdiv"));
}

#[test]
fn joined_campaigns_exchange_inputs_and_one_outlives_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let [listening, joining] = ["listening", "joining"].map(|name| folder.path().join(name));
    let common = ["--passes=instsimplify", "--no-oracle"];
    let mut listener = Running::start(&listening, &[&common[..], &["--listen=0", "--seed=1"]].concat());
    let line = listener.line_with("listening on 127.0.0.1:");
    let address = line.rsplit(' ').next().unwrap();
    let mut joiner =
        Running::start(&joining, &[&common[..], &["--connect", address, "--codegen", "--seed=2"]].concat());

    // Only one of them generates code, so only it can be the source of a second label.
    let labels = |out: &Path| -> BTreeSet<_> {
        files(&out.join("corpus"))
            .iter()
            .map(|file| file.file_name().unwrap().to_str().unwrap()[..8].to_owned())
            .collect()
    };
    wait_until("inputs reach the listener", || labels(&listening).len() > 1);
    let names = |out: &Path| -> BTreeSet<_> {
        files(&out.join("corpus")).iter().map(|file| file.file_name().unwrap().to_owned()).collect()
    };
    let sent = names(&listening);
    wait_until("inputs reach the joiner", || sent.is_subset(&names(&joining)));

    drop(listener);
    let execs = stat(&joining, "execs");
    wait_until("the joiner goes on", || stat(&joining, "execs") > execs + 1000);
    let (status, summary) = joiner.interrupt();
    assert!(status < 2 && summary.contains("inputs from other campaigns"), "{status} {summary}");
}

#[test]
fn what_cannot_work_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let [out, junk, seed] =
        ["out", "junk.ll", "seed.ll"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&junk, "junk").unwrap();
    std::fs::write(&seed, ADD).unwrap();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for (arguments, cause) in [
        (&["--out", &out, "--passes=nonsense"][..], "unknown pass name 'nonsense'"),
        (&["--out", &out, "--codegen", "-mtriple=aarch64", "-mcpu=haswell"], "no CPU named haswell"),
        (&["--out", &out, "missing.ll"], "cannot read missing.ll"),
        (&["--out", &out, &junk], "junk.ll: line 1"),
        (&["--out", &seed], "cannot create"),
        (&["--out", &out, "--listen", &port], "cannot listen on port"),
        (&["--out", &out, "--connect", "127.0.0.1:port"], "cannot join the campaign"),
    ] {
        let ran = irmut(&[&["fuzz", "--time=5"], arguments].concat(), "");
        assert!(ran.status == Some(2) && ran.stderr.contains(cause), "{arguments:?}: {}", ran.stderr);
    }
}

#[test]
fn with_nothing_named_it_goes_round_passes_pipelines_and_back_ends() {
    let folder = tempfile::tempdir().unwrap();
    let mut campaign = Running::start(folder.path(), &[]);
    let stats = || common::running::json(&folder.path().join("stats.json"));
    let passes = ["instcombine", "loop-interchange", "slp-vectorizer", "attributor", "codegen"];
    wait_until("each has run", || {
        passes.iter().all(|pass| stats()["blocks_by_pass"][pass].as_u64() > Some(0))
    });
    let (status, summary) = campaign.interrupt();
    assert!(status < 2 && !summary.contains("faults in irmut"), "{status} {summary}");
    assert!(stats()["pipelines"].as_array().unwrap().len() > 100);
}
