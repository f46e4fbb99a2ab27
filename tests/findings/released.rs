//! A campaign's folder as the first release wrote it, which every later one must open whole.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use irmut_findings::{CampaignStats, Known, Record, Store, Triaged};

use crate::common::{ADD, has_the_real_bugs, irmut, project, run};
use crate::{new_record, triage};

fn copy_of_the_released_campaign() -> (tempfile::TempDir, PathBuf) {
    let (folder, released) = (tempfile::tempdir().unwrap(), project("tests/data/released/c563ded"));
    let copy = folder.path().join("campaign");
    assert_eq!(run("cp", &[Path::new("-r"), &released, &copy], b"").status, Some(0));
    (folder, copy)
}

fn hits(campaign: &Path) -> BTreeMap<String, u64> {
    Store::records(campaign).unwrap().into_iter().map(|record| (record.id, record.hits)).collect()
}

#[test]
fn the_released_campaign_is_replayed_and_reported() {
    let (_folder, campaign) = copy_of_the_released_campaign();
    let path = campaign.to_str().unwrap();
    let (replayed, page) =
        (irmut(&["replay", path], "").stdout, irmut(&["report", path, "-o", "-"], "").stdout);
    let ids: Vec<_> = hits(&campaign).into_keys().collect();
    assert_eq!(ids.len(), 4);
    assert!(ids.iter().all(|id| replayed.contains(id) && page.contains(id)), "{replayed}{page}");
    assert!(replayed.ends_with(" unusable=0\n"), "{replayed}");
    assert!(!has_the_real_bugs() || replayed.matches(": still fires: ").count() == 4, "{replayed}");
}

#[cfg(feature = "campaign")]
#[test]
fn the_released_campaign_resumes_with_nothing_lost_and_no_bug_reported_again() {
    use crate::common::running::{Running, names, stat};
    let (_folder, campaign) = copy_of_the_released_campaign();
    let (before, corpus, stats) =
        (hits(&campaign), names(&campaign.join("corpus")), CampaignStats::load(&campaign).unwrap());
    // An alarm that was still waiting, in the layout of that release.
    let settings =
        r#"{"format":1,"passes":"trigger-crash-function","triple":null,"codegen":null,"oracle_seed":7}"#;
    let alarm = [settings.as_bytes(), b"\n", &irmut::ir::Module::parse(ADD).unwrap().to_bitcode()].concat();
    fs::create_dir(campaign.join("pending")).unwrap();
    fs::write(campaign.join("pending/0000000000000007-0000000000000001"), alarm).unwrap();
    let originals = before.keys().map(|id| format!("{}/findings/{id}/original.ll", campaign.display()));
    let originals: Vec<_> = originals.collect();
    let mut arguments = vec!["--passes=instcombine", "--strategy=exact", "--seed=1"];
    arguments.extend(originals.iter().map(|file| &**file));
    let is_live = has_the_real_bugs();
    let is_done = || {
        let after = hits(&campaign);
        after.keys().any(|id| id.contains("trigger-crash"))
            && (!is_live || before.iter().all(|(id, hits)| after.get(id) > Some(hits)))
            && stat(&campaign, "execs") > stats.execs
    };
    let ran = Running::campaign(&campaign, &arguments).stop_when("each bug is met again", is_done);
    ran.said(1, &[&format!("resuming from {} inputs", corpus.len())]);
    assert!(is_done() && corpus.is_subset(&names(&campaign.join("corpus"))));
    let now = CampaignStats::load(&campaign).unwrap();
    assert!(now.execs > stats.execs && now.history.starts_with(&stats.history));
    let mut causes: Vec<_> =
        Store::records(&campaign).unwrap().into_iter().map(|old| old.cause.to_string()).collect();
    let count = causes.len();
    causes.sort();
    causes.dedup();
    assert_eq!(causes.len(), count);
}

#[test]
fn a_cause_from_another_grouping_or_build_is_worked_out_again() {
    let (passes, folder) = ("trigger-crash-function", tempfile::tempdir().unwrap());
    let open = || Store::open(folder.path(), Known::default()).unwrap();
    let first = new_record(&mut open(), passes, ADD);
    let stored = folder.path().join("findings").join(&first.id);
    for (hits, (field, other)) in (2..).zip([("grouping", 1.into()), ("build_id", "0123".into())]) {
        let mut json = serde_json::to_value(&Store::records(folder.path()).unwrap()[0]).unwrap();
        (json[field], json["cause"]["what"]) = (other, "SIGABRT at libLLVM.so+0x1234".into());
        fs::write(stored.join("finding.json"), json.to_string()).unwrap();
        assert_eq!(
            Known::load(&irmut_run::Subject::default(), std::slice::from_ref(&stored))
                .unwrap()
                .name_of(&first.cause),
            stored.to_str()
        );

        let Triaged::Again(Record { id, cause, .. }) = triage(&mut open(), passes, ADD) else {
            panic!("{field}")
        };
        assert_eq!((id, cause), (first.id.clone(), first.cause.clone()));
        assert_eq!(self::hits(folder.path()), [(first.id.clone(), hits)].into());
    }
}
