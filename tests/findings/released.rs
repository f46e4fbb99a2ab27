//! A campaign's folder as each release wrote it, which every later one must open whole.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use irmut_findings::{CampaignStats, Known, Record, Store, Triaged};
use irmut_run::{Job, Subject};
use serde_json::{Value, to_value};

use crate::common::running::json;
use crate::common::{ADD, has_the_real_bugs, irmut, project, run, text};
use crate::{new_record, triage};

/// Each release, and the number of findings in its folder. Each folder also has an alarm of a planted crash.
const RELEASES: [(&str, usize); 2] = [("c563ded", 4), ("d806e45", 6)];

fn copy_of(release: &str) -> (tempfile::TempDir, PathBuf) {
    let (folder, released) = (tempfile::tempdir().unwrap(), project("tests/data/released").join(release));
    let copy = folder.path().join("campaign");
    run("cp", &[Path::new("-r"), &released, &copy], b"").said(0, &[]);
    (folder, copy)
}

fn hits(campaign: &Path) -> BTreeMap<String, u64> {
    Store::records(campaign).unwrap().into_iter().map(|record| (record.id, record.hits)).collect()
}

fn has_all_of(new: &Value, old: &Value) -> bool {
    old.as_object().map_or(new == old, |old| old.iter().all(|(field, old)| has_all_of(&new[field], old)))
}

#[test]
fn a_released_campaign_is_read_whole_replayed_and_reported() {
    for (release, count) in RELEASES {
        let (_folder, campaign) = copy_of(release);
        let replayed = irmut(&["replay", text(&campaign)], "").stdout;
        let page = irmut(&["report", text(&campaign), "-o", "-"], "").stdout;
        let (records, stats) = (Store::records(&campaign).unwrap(), CampaignStats::load(&campaign).unwrap());
        assert!(records.len() == count && replayed.ends_with(" unusable=0\n"), "{replayed}");
        assert!(!has_the_real_bugs() || replayed.matches(": still fires: ").count() == count, "{replayed}");
        assert!(has_all_of(&to_value(stats).unwrap(), &json(&campaign.join("stats.json"))));
        for record in records {
            let stored = json(&campaign.join("findings").join(&record.id).join("finding.json"));
            assert!(has_all_of(&to_value(&record).unwrap(), &stored), "{record:?}");
            assert!(replayed.contains(&record.id) && page.contains(&record.id), "{replayed}{page}");
        }
    }
}

#[cfg(feature = "campaign")]
#[test]
fn a_released_campaign_resumes_with_nothing_lost_and_no_bug_reported_again() {
    use crate::common::running::{brief_campaign, finding_with, names};
    for (release, _) in RELEASES {
        let (_folder, campaign) = copy_of(release);
        let (before, corpus) = (hits(&campaign), names(&campaign.join("corpus")));
        let stats = CampaignStats::load(&campaign).unwrap();
        brief_campaign("", &campaign, &["--passes=no-op-module", "--strategy=exact", "--seed=1"])
            .said(1, &[&format!("resuming from {} inputs", corpus.len())]);
        assert!(finding_with(&campaign, "reduced.ll", &["; passes: trigger-crash-function"]).is_some());
        let now = CampaignStats::load(&campaign).unwrap();
        assert!(now.execs > stats.execs && now.history.starts_with(&stats.history));
        assert!(
            corpus.is_subset(&names(&campaign.join("corpus"))) && hits(&campaign).len() == before.len() + 1
        );

        let mut store = Store::open(&campaign, Known::default()).unwrap();
        for (id, earlier) in before.iter().filter(|_| has_the_real_bugs()) {
            let input = fs::read(campaign.join("findings").join(id).join("original.ll")).unwrap();
            let job = Job::default().with_comments(&input).unwrap();
            let Triaged::Again(record) = store.triage(&job, &input, None).unwrap().0 else { panic!("{id}") };
            assert_eq!((&record.id, record.hits), (id, earlier + 1));
        }
    }
}

#[test]
fn a_cause_from_another_grouping_or_build_is_worked_out_again() {
    let (passes, folder) = ("trigger-crash-function", tempfile::tempdir().unwrap());
    let open = || Store::open(folder.path(), Known::default()).unwrap();
    let first = new_record(&mut open(), passes, ADD);
    let stored = folder.path().join("findings").join(&first.id);
    for (hits, (field, other)) in (2..).zip([("grouping", 1.into()), ("build_id", "0123".into())]) {
        let mut json = to_value(&Store::records(folder.path()).unwrap()[0]).unwrap();
        (json[field], json["cause"]["what"]) = (other, "SIGABRT at libLLVM.so+0x1234".into());
        fs::write(stored.join("finding.json"), json.to_string()).unwrap();
        assert_eq!(
            Known::load(&Subject::default(), std::slice::from_ref(&stored)).unwrap().name_of(&first.cause),
            stored.to_str()
        );

        let Triaged::Again(Record { id, cause, .. }) = triage(&mut open(), passes, ADD) else {
            panic!("{field}")
        };
        assert_eq!((id, cause), (first.id.clone(), first.cause.clone()));
        assert_eq!(self::hits(folder.path()), [(first.id.clone(), hits)].into());
    }
}
