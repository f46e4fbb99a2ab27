//! A campaign's `stats.json`.

use std::collections::BTreeMap;
use std::path::Path;

use irmut_mutation::Counts;
use serde::{Deserialize, Serialize};

use crate::files::{Format, read_json, to_json};
use crate::{LastCampaign, Reach, StoreError, set_aside, write_atomically};

const FILE: &str = "stats.json";

/// What a campaign has done, over all the times that it ran. This type is the format, so it only ever
/// gains fields that have defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CampaignStats {
    /// The version of this layout.
    pub format: Format,
    /// LLVM's version.
    pub llvm: String,
    /// What it fuzzes.
    pub pipelines: Vec<String>,
    /// How long it has run, by the clock.
    pub seconds: f64,
    /// Inputs run.
    pub execs: u64,
    /// Blocks of LLVM reached.
    pub blocks: u64,
    /// Inputs kept.
    pub corpus: u64,
    /// Runs that the oracle was asked about.
    pub judged: u64,
    /// Runs on which the oracle could not tell.
    pub inconclusive: u64,
    /// Runs that looked like a finding.
    pub alarms: u64,
    /// The workers' time inside LLVM's passes.
    pub seconds_in_passes: f64,
    /// All of the workers' time.
    pub seconds_running: f64,
    /// Each strategy's counts, by its name.
    pub strategies: BTreeMap<String, Counts>,
    /// The samples, oldest first.
    pub history: Vec<Sample>,
    /// How far the last campaign got.
    #[serde(rename = "last_campaign")]
    pub last: Option<LastCampaign>,
    /// Where the last campaign's runs went.
    #[serde(flatten)]
    pub reach: Reach,
}

/// How far a campaign had come at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sample {
    /// Since it first started, without pauses.
    pub seconds: f64,
    /// Inputs run.
    pub execs: u64,
    /// Blocks of LLVM reached.
    pub blocks: u64,
    /// Distinct findings.
    pub findings: u64,
}

impl CampaignStats {
    /// Of a folder that has no figures for its last campaign alone, all campaigns stand in for that.
    pub fn last_campaign(&self) -> LastCampaign {
        self.last.clone().unwrap_or(LastCampaign { runs: self.execs, ..LastCampaign::default() })
    }

    /// Reads a campaign's folder, which may have no figures yet.
    pub fn load(campaign_dir: &Path) -> Result<Self, StoreError> {
        let path = campaign_dir.join(FILE);
        if path.exists() { read_json(&path) } else { Ok(Self::default()) }
    }

    /// As [`Self::load`] for the campaign that holds the folder, which sets a damaged file aside and
    /// starts afresh. Also returns what to tell the user.
    pub fn load_or_set_aside(campaign_dir: &Path) -> Result<(Self, Option<String>), StoreError> {
        match Self::load(campaign_dir) {
            Err(error) if error.is_damage() => {
                Ok((Self::default(), Some(set_aside(campaign_dir, &campaign_dir.join(FILE), &error)?)))
            }
            stats => Ok((stats?, None)),
        }
    }

    /// Replaces a campaign's `stats.json`, whole or not at all.
    pub fn save(&self, campaign_dir: &Path) -> Result<(), StoreError> {
        let path = campaign_dir.join(FILE);
        write_atomically(&path, to_json(self).as_bytes()).map_err(|error| StoreError::writing(&path, error))
    }
}
