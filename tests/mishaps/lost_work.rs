//! Users' files, their notes, and stored files that are damaged.

use std::fs;
use std::path::Path;

use crate::common::running::{files, json};
use crate::common::{irmut, text};
use crate::{CRASHES, HARMLESS, brief_campaign, plant_alarm, store_finding};

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn a_campaign_leaves_a_users_files_alone() {
    let out = tempfile::tempdir().unwrap();
    let names = [".irmutrc", ".irmutconfig", ".irmut-notes.txt", ".irmut-draft", "report.html"];
    names.iter().for_each(|name| write(&out.path().join(name), "mine"));
    store_finding(out.path());
    write(&out.path().join("pending/2024-notes"), "mine");
    assert_eq!(brief_campaign(out.path(), &[]).status, Some(1));
    assert!(irmut(&["report", text(out.path())], "").stderr.contains("irmut did not write this"));
    for name in names.iter().chain(&["pending/2024-notes"]) {
        assert_eq!(fs::read_to_string(out.path().join(name)).unwrap(), "mine", "{name}");
    }
}

#[test]
fn a_folder_in_which_our_names_are_someone_elses_is_refused_untouched() {
    for name in
        [".lock", ".finding/report.md", "stats.json", "findings/q3.txt", "pending/todo", "corpus/a.txt"]
    {
        let out = tempfile::tempdir().unwrap();
        write(&out.path().join(name), r#"{"format": 1}"#);
        let (before, ran) = (files(out.path()), brief_campaign(out.path(), &[]));
        let named = format!("{} is not irmut's", name.split('/').next().unwrap());
        ran.said(2, &[&named]);
        assert_eq!(fs::read_to_string(out.path().join(name)).unwrap(), r#"{"format": 1}"#);
        assert_eq!(files(out.path()), before);
    }
}

#[test]
fn edits_to_a_finding_outlast_a_hit_under_another_llvm() {
    for (name, stays) in [("report.md", true), ("reduced.ll", false)] {
        let out = tempfile::tempdir().unwrap();
        let finding = store_finding(out.path());
        let mut record = json(&finding.join("finding.json"));
        record["llvm"] = "1.0.0".into();
        write(&finding.join("finding.json"), &record.to_string());
        let edited = fs::read_to_string(finding.join(name)).unwrap() + "; filed yesterday\n";
        write(&finding.join(name), &edited);

        assert_eq!(store_finding(out.path()), finding);
        let kept = if stays {
            finding.join(name)
        } else {
            files(&out.path().join("set-aside")).pop_first().unwrap()
        };
        assert_eq!(fs::read_to_string(kept).unwrap(), edited);
        assert_eq!(json(&finding.join("finding.json"))["hits"], 2);
    }
}

#[test]
fn an_unconfirmed_alarm_is_kept_and_a_damaged_one_is_named_and_set_aside() {
    let out = tempfile::tempdir().unwrap();
    plant_alarm(out.path(), HARMLESS, 1);
    let damaged = [2, 3, 4].map(|number| plant_alarm(out.path(), CRASHES, number));
    let whole = fs::read(&damaged[0]).unwrap();
    for (path, length) in damaged.iter().zip([0, 20, whole.len() - 99]) {
        fs::write(path, &whole[..length]).unwrap();
    }
    let ran = brief_campaign(out.path(), &[]);
    assert!(damaged.iter().all(|path| ran.stderr.contains(text(path))), "{}", ran.stderr);
    assert!(!ran.stderr.contains("fault") && !out.path().join("faults").exists(), "{}", ran.stderr);
    assert_eq!(files(&out.path().join("set-aside")).len(), 3);

    let kept = fs::read_to_string(files(&out.path().join("unconfirmed")).first().unwrap()).unwrap();
    assert!(kept.starts_with("; passes: no-op-module\n") && kept.contains("@planted1"), "{kept}");
}

#[test]
fn a_damaged_file_is_named_and_stops_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [out, other] = ["out", "other"].map(|name| folder.path().join(name));
    let finding = store_finding(&out);
    let cause = json(&finding.join("finding.json"))["cause"].clone();
    write(&out.join("stats.json"), "");
    write(&finding.join("finding.json"), "{\"format\": 1, \"id");

    irmut(&["report", text(&out)], "").said(0, &["stats.json: it is empty"]);
    assert!(fs::read_to_string(out.join("report.html")).unwrap().contains("finding.json"));
    irmut(&["replay", text(&out)], "").said(1, &["finding.json"]);
    plant_alarm(&other, CRASHES, 1);
    brief_campaign(&other, &["--known", text(&out)])
        .said(0, &["finding.json"])
        .printed(0, &["known bugs: 1"]);

    let ran = brief_campaign(&out, &[]);
    assert!(ran.status == Some(1) && ran.stderr.matches("; it is now ").count() == 2, "{}", ran.stderr);
    assert_eq!(json(&finding.join("finding.json"))["cause"], cause);
    assert_eq!(files(&out.join("set-aside")).len(), 2);
}

#[test]
fn a_report_of_several_folders_has_each_cause_once() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "<second>"].map(|name| folder.path().join(name));
    plant_alarm(&second, "function(trigger-verifier-error)", 2);
    let record = store_finding(&first).join("finding.json");
    store_finding(&second);
    // As another build of LLVM would have it.
    let mut other_build = json(&record);
    (other_build["build_id"], other_build["cause"]["place"]) = ("other".into(), "elsewhere".into());
    write(&record, &other_build.to_string());

    let ran = irmut(&["report", text(&first), text(&second), text(&first), "-o", "-"], "");
    assert_eq!(ran.stdout.matches("class=\"finding\"").count(), 2, "{}", ran.stderr);
    assert!(ran.stdout.contains(", 2 hits") && !ran.stdout.contains("<second>"));
}
