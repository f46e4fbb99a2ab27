//! Whether a folder is a campaign's, or may become one without harm to what is in it.

use std::fs;
use std::path::{Path, PathBuf};

use irmut_findings::{LOCK, SET_ASIDE};

use crate::folder::{CORPUS, FAULTS, PENDING, UNCONFIRMED, bucket_in_name};
use crate::lessons::LESSONS;
use crate::reached::REACHED;
use crate::seeds::looks_like_ir;

const FINDINGS: &str = "findings";
const STATS: &str = "stats.json";
const STAGING: &str = ".finding";

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Any one sign will do, since a copy may have lost its hidden or empty parts, and a file may be damaged.
fn is_a_campaigns(root: &Path) -> bool {
    let has_our_stats = |text: String| text.contains("\"format\"") && text.contains("\"execs\"");
    [LOCK, CORPUS, PENDING, FINDINGS].iter().all(|name| root.join(name).exists())
        || fs::read_to_string(root.join(STATS)).is_ok_and(has_our_stats)
        || entries(&root.join(FINDINGS)).any(|finding| finding.join("finding.json").exists())
}

/// Something in `root` that has one of a campaign's names but is not a campaign's.
pub fn foreign_name(root: &Path) -> Option<PathBuf> {
    let has_contents = |name: &str| {
        let path = root.join(name);
        if path.is_dir() {
            entries(&path).next().is_some()
        } else {
            path.metadata().is_ok_and(|file| file.len() > 0)
        }
    };
    let is_foreign = |name: &&str| match *name {
        // A user may fill these before the first campaign.
        CORPUS => !entries(&root.join(name)).any(|file| looks_like_ir(&file)),
        PENDING => !entries(&root.join(name)).any(|file| bucket_in_name(&file).is_some()),
        _ => true,
    };
    let names: &[&str] = match is_a_campaigns(root) {
        true => &[],
        false => &[
            LOCK,
            STATS,
            LESSONS,
            REACHED,
            STAGING,
            CORPUS,
            PENDING,
            FINDINGS,
            FAULTS,
            UNCONFIRMED,
            SET_ASIDE,
        ],
    };
    names.iter().copied().filter(|name| has_contents(name)).find(is_foreign).map(|name| root.join(name))
}
