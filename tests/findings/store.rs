//! The folder of findings, known bugs, and `irmut replay` on both.

use std::fs;
use std::path::Path;
use std::time::Duration;

use irmut_findings::{CampaignStats, Known, Record, Store, StoreError, Triaged};
use irmut_process::Limits;
use irmut_run::Kind;

use crate::common::{ADD, irmut, run};
use crate::{new_record, triage};

const FILES: [&str; 6] =
    ["finding.json", "optimized.ll", "original.ll", "reduced.ll", "report.md", "test.ll"];

fn names(folder: &Path) -> Vec<String> {
    let entries =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = entries.collect();
    names.sort();
    names
}

#[test]
fn a_cause_is_stored_once_and_counted_across_restarts() {
    let folder = tempfile::tempdir().unwrap();
    let open = || Store::open(folder.path(), Known::default()).unwrap();
    let record = new_record(&mut open(), "sroa,trigger-crash-function", ADD);
    assert_eq!(
        (record.kind, &*record.passes, record.instructions),
        (Kind::Crash, "trigger-crash-function", 1)
    );
    let stored = folder.path().join("findings").join(&record.id);
    assert_eq!(names(&stored), FILES);

    // As a killed process would leave it.
    fs::create_dir(folder.path().join(".finding")).unwrap();
    fs::write(folder.path().join(".finding/reduced.ll"), "def").unwrap();
    let mut store = open();
    assert_eq!(names(folder.path()), ["findings"]);
    let again = triage(&mut store, "trigger-crash-function", &ADD.replace("add i8", "mul nsw i8"));
    assert!(matches!(again, Triaged::Again(Record { hits: 2, .. })), "{again:?}");
    assert_eq!(triage(&mut store, "instcombine", ADD), Triaged::Unconfirmed);
    new_record(&mut store, "trigger-crash-module", ADD);
    let hits: Vec<_> = Store::records(folder.path()).unwrap().iter().map(|record| record.hits).collect();
    assert_eq!(hits, [2, 1]);

    let json: serde_json::Value =
        serde_json::from_slice(&fs::read(stored.join("finding.json")).unwrap()).unwrap();
    assert!(json["format"] == 1 && json["kind"] == "crash" && json["hits"] == 2, "{json}");
    let report = fs::read_to_string(stored.join("report.md")).unwrap();
    let command = report.lines().find(|line| line.contains(" -passes=")).unwrap();
    let opt = run("sh", &["-c", &format!("cd '{}' && {command}", stored.display())], b"");
    assert!(opt.stderr.contains("Stack dump") && report.contains("Backtrace"), "{report}");
}

#[test]
fn a_smaller_reproducer_takes_over_unless_the_user_has_added_a_file() {
    for has_notes in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let open = || Store::open(folder.path(), Known::default()).unwrap();
        let stored =
            folder.path().join("findings").join(new_record(&mut open(), "trigger-crash-function", ADD).id);
        let json = fs::read_to_string(stored.join("finding.json")).unwrap();
        fs::write(stored.join("finding.json"), json.replace("\"instructions\": 1", "\"instructions\": 2"))
            .unwrap();
        fs::write(stored.join("reduced.ll"), ADD).unwrap();
        if has_notes {
            fs::write(stored.join("notes.txt"), "filed").unwrap();
        }
        let Triaged::Again(record) = triage(&mut open(), "trigger-crash-function", ADD) else { panic!() };
        assert_eq!((record.hits, record.instructions), (2, if has_notes { 2 } else { 1 }));
        assert_eq!(fs::read_to_string(stored.join("reduced.ll")).unwrap() == ADD, has_notes);
        assert_eq!(names(&stored).len(), FILES.len() + usize::from(has_notes));
    }
}

#[test]
fn a_store_that_is_killed_again_and_again_holds_only_whole_findings() {
    let folder = tempfile::tempdir().unwrap();
    let mut hits = 0;
    for round in 1.. {
        let limits = Limits { time: Duration::from_micros(1700 * round), memory_bytes: 8 << 30 };
        let killed = irmut_process::child::run::<()>(limits, |_| {
            let mut store = Store::open(folder.path(), Known::default()).unwrap();
            loop {
                triage(&mut store, "function(trigger-verifier-error)", ADD);
            }
        });
        assert_eq!(killed.unwrap().ending, irmut_process::Ending::TimedOut);
        for record in Store::records(folder.path()).unwrap() {
            assert_eq!(names(&folder.path().join("findings").join(&record.id)), FILES);
            assert!(record.hits >= std::mem::replace(&mut hits, record.hits));
        }
        if hits >= 15 {
            break;
        }
    }
}

#[test]
fn a_full_disk_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink("/dev/full", folder.path().join("stats.json")).unwrap();
    let error = CampaignStats::default().save(folder.path()).unwrap_err().to_string();
    assert!(error.contains("stats.json: the disk is full"), "{error}");
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(CampaignStats::load(folder.path()).unwrap(), CampaignStats::default());
    let stats = CampaignStats { execs: 7, ..CampaignStats::default() };
    stats.save(folder.path()).unwrap();
    assert_eq!(CampaignStats::load(folder.path()).unwrap(), stats);

    fs::create_dir_all(folder.path().join("findings/x")).unwrap();
    for file in ["stats.json", "findings/x/finding.json"] {
        fs::write(folder.path().join(file), r#"{"format": 2, "kind": [1]}"#).unwrap();
    }
    assert!(matches!(CampaignStats::load(folder.path()), Err(StoreError::NewerFormat { format: 2, .. })));
    let error = Store::open(folder.path(), Known::default()).err().unwrap().to_string();
    assert!(error.contains("x/finding.json has format 2, from a newer irmut"), "{error}");
}

#[test]
fn a_known_bug_is_set_aside_whichever_way_it_is_given() {
    let [first, second] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (passes, text) = ("trigger-crash-function", ADD);
    let record = new_record(&mut Store::open(first.path(), Known::default()).unwrap(), passes, text);
    let stored = first.path().join("findings").join(&record.id);
    for path in [first.path(), &first.path().join("findings"), &stored, &stored.join("original.ll")] {
        let mut store = Store::open(
            second.path(),
            Known::load(&irmut_run::Subject::default(), &[path.to_owned()]).unwrap(),
        )
        .unwrap();
        let triaged = triage(&mut store, passes, text);
        assert!(matches!(&triaged, Triaged::Known(name) if name.contains(&record.id)), "{triaged:?}");
    }
    assert_eq!(Store::records(second.path()).unwrap(), []);
    let mut store =
        Store::open(second.path(), Known::load(&irmut_run::Subject::default(), &[stored]).unwrap()).unwrap();
    new_record(&mut store, "trigger-crash-module", text);
}

#[test]
fn replay_says_which_findings_still_fire() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    let mut store = Store::open(folder.path(), Known::default()).unwrap();
    fs::create_dir(folder.path().join("corpus")).unwrap();
    fs::write(folder.path().join("corpus/input"), "not replayed").unwrap();
    assert_eq!(irmut(&["replay", path], "").status, Some(0));

    let record = new_record(&mut store, "function(trigger-verifier-error)", ADD);
    let ran = irmut(&["replay", path], "");
    assert!(
        ran.status == Some(1) && ran.stdout.contains(&format!("{}: still fires", record.id)),
        "{}",
        ran.stdout
    );
    let ran = irmut(&["replay", path, "--passes", "gvn"], "");
    assert!(
        ran.status == Some(0) && ran.stdout.contains("no longer fires\nfiles=1 findings=0"),
        "{}",
        ran.stdout
    );
}
