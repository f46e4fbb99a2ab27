//! A campaign's `stats.json`.

use std::collections::BTreeMap;
use std::path::Path;

use irmut_mutation::Counts;
use serde::{Deserialize, Serialize};

use crate::files::{FORMAT, read_json};
use crate::{StoreError, set_aside};

pub(crate) const FILE: &str = "stats.json";

/// What a campaign has done, over all the times that it ran.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CampaignStats {
    /// The version of this layout.
    pub format: u32,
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

impl Default for CampaignStats {
    fn default() -> Self {
        Self {
            format: FORMAT,
            llvm: String::new(),
            pipelines: Vec::new(),
            seconds: 0.0,
            execs: 0,
            blocks: 0,
            corpus: 0,
            judged: 0,
            inconclusive: 0,
            alarms: 0,
            seconds_in_passes: 0.0,
            seconds_running: 0.0,
            strategies: BTreeMap::new(),
            history: Vec::new(),
        }
    }
}

impl CampaignStats {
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
}
