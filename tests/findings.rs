//! Reducing, grouping, storing, replaying and reporting, on bugs that LLVM has or can be made to have.

mod common;

use std::fs;
use std::path::Path;

use common::{ADD, irmut, project, run};
use irmut::ir::Module;
use irmut_findings::{CampaignStats, Kind, Known, Record, Store, StoreError, Triaged};
use irmut_harness::Settings;

fn settings(passes: &str) -> Settings {
    let mut settings = Settings::default();
    settings.passes = passes.to_owned();
    settings
}

fn triage(store: &mut Store, passes: &str, text: &str) -> Triaged {
    store.triage(&settings(passes), &Module::parse(text).unwrap().to_bitcode()).unwrap()
}

fn new_record(store: &mut Store, passes: &str, text: &str) -> Record {
    match triage(store, passes, text) {
        Triaged::New(record) => record,
        other => panic!("{other:?}"),
    }
}

fn names(folder: &Path) -> Vec<String> {
    let entries =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = entries.collect();
    names.sort();
    names
}

fn bug(name: &str) -> String {
    fs::read_to_string(project("tests/data/bugs").join(name).join("before.ll")).unwrap()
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
    assert_eq!(names(&stored), ["finding.json", "optimized.ll", "original.ll", "reduced.ll", "report.md"]);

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
    let (passes, text) = ("vector-combine", bug("vector-combine-nuw-leak"));
    let record = new_record(&mut Store::open(first.path(), Known::default()).unwrap(), passes, &text);
    let stored = first.path().join("findings").join(&record.id);
    for path in [first.path(), &first.path().join("findings"), &stored, &stored.join("original.ll")] {
        let mut store = Store::open(second.path(), Known::load(&[path.to_owned()]).unwrap()).unwrap();
        let triaged = triage(&mut store, passes, &text);
        assert!(matches!(&triaged, Triaged::Known(name) if name.contains(&record.id)), "{triaged:?}");
    }
    assert_eq!(Store::records(second.path()).unwrap(), []);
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
