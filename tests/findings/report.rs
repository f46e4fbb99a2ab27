//! `irmut report`

use std::fs;

use irmut_findings::{CampaignStats, Known, Sample, Store};

use crate::common::{ADD, irmut};
use crate::new_record;

const MARKUP: &str = "</pre><script>alert(1)</script>";

#[test]
fn the_page_has_coverage_strategies_and_findings_and_names_stay_text() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().to_str().unwrap();
    let refused = irmut(&["report", path], "");
    assert!(refused.status == Some(2) && refused.stderr.contains("not a campaign's folder"));

    let mut store = Store::open(folder.path(), Known::default()).unwrap();
    let empty = irmut(&["report", path, "-o", "-"], "").stdout;
    assert!(empty.contains("Nothing has been found") && !empty.contains("NaN"), "{empty}");

    let record = new_record(&mut store, "function(trigger-verifier-error)", ADD);
    let stored = folder.path().join("findings").join(record.id);
    fs::write(stored.join("reduced.ll"), ADD.replace("@f", &format!("@\"{MARKUP}\""))).unwrap();
    let json = fs::read_to_string(stored.join("finding.json")).unwrap();
    fs::write(stored.join("finding.json"), json.replace("trigger-verifier-error", MARKUP)).unwrap();
    fs::rename(&stored, stored.with_file_name("\"><script>")).unwrap();
    let mut counts = irmut_mutation::Counts::default();
    (counts.applied, counts.rewarded) = (2000, 25);
    let stats = CampaignStats {
        pipelines: vec![MARKUP.to_owned()],
        strategies: [(MARKUP.to_owned(), counts)].into(),
        history: vec![Sample::default(), Sample { seconds: 60.0, execs: 9, blocks: 41_000, findings: 1 }],
        ..CampaignStats::default()
    };
    stats.save(folder.path()).unwrap();

    assert_eq!(irmut(&["report", path], "").status, Some(0));
    let page = fs::read_to_string(folder.path().join("report.html")).unwrap();
    for part in
        ["41,000 blocks after 1 min", "<circle", ">12.5<", "add i8 %x, 1", "<ins>", "&#60;script&#62;"]
    {
        assert!(page.contains(part), "no {part} in {page}");
    }
    assert!(["<script", "src=", "http:", "https:"].iter().all(|part| !page.contains(part)), "{page}");
}
