//! The blocks that a folder's corpus reaches, kept so that the next campaign need not run it again. The file only
//! saves time: without it, or when anything that it rests on has changed, the corpus is run.

use std::path::Path;

use irmut_coverage::Ledger;
use irmut_findings::write_through_draft;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Campaign;
use crate::pipeline::Pipeline;

pub const REACHED: &str = ".reached";

#[derive(Serialize, Deserialize)]
struct Stored {
    setting: u64,
    corpus: u64,
    blocks: Vec<u32>,
}

pub struct Reached {
    /// A hash of all but the corpus that decides what a run of the corpus would show.
    setting: u64,
}

impl Reached {
    /// `None` for a campaign that must see the corpus run, to learn which inputs reach its patch.
    pub fn of(campaign: &Campaign, pipelines: &[Pipeline]) -> Option<Self> {
        let jobs = Vec::from_iter(pipelines.iter().map(|it| (it.label, it.harness.job().oracle.is_some())));
        let setting = (env!("CARGO_PKG_VERSION"), campaign.subject().build_id(), campaign.guidance, jobs);
        campaign.patch.is_none().then(|| Self { setting: xxh3_64(format!("{setting:?}").as_bytes()) })
    }

    /// Enters the stored blocks, if they are those of the inputs with these [keys](crate::message::Input::key).
    pub fn restore(&self, root: &Path, keys: impl Iterator<Item = u64>, ledger: &Ledger) -> bool {
        let stored = std::fs::read(root.join(REACHED))
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Stored>(&bytes).ok());
        let stored =
            stored.filter(|it| (it.setting, it.corpus) == (self.setting, keys.fold(0, u64::wrapping_add)));
        stored.inspect(|stored| stored.blocks.iter().for_each(|&block| _ = ledger.claim(block))).is_some()
    }

    pub fn save(&self, root: &Path, keys: impl Iterator<Item = u64>, ledger: &Ledger) {
        let stored = Stored {
            setting: self.setting,
            corpus: keys.fold(0, u64::wrapping_add),
            blocks: ledger.features(),
        };
        let _ = write_through_draft(
            root,
            &root.join(REACHED),
            &serde_json::to_vec(&stored).unwrap_or_default(),
            false,
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_come_back_only_for_the_same_corpus_and_setting() {
        let (folder, ledger) = (tempfile::tempdir().unwrap(), Ledger::new().unwrap());
        for block in [3, 70_000] {
            ledger.claim(block);
        }
        Reached { setting: 1 }.save(folder.path(), [10, 20].into_iter(), &ledger);
        let restored = |setting, keys: &[u64]| {
            let fresh = Ledger::new().unwrap();
            (Reached { setting }.restore(folder.path(), keys.iter().copied(), &fresh), fresh.features())
        };
        assert_eq!(restored(1, &[20, 10]), (true, vec![3, 70_000]));
        assert_eq!([restored(2, &[10, 20]), restored(1, &[10])], [(false, vec![]), (false, vec![])]);
        std::fs::write(folder.path().join(REACHED), "{\"setting\":1,").unwrap();
        assert_eq!(restored(1, &[10, 20]), (false, vec![]));
    }
}
