//! How each strategy has fared.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The counts of one strategy. What was tried but neither applied nor rejected found no site.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Counts {
    /// Times it was chosen.
    pub tried: u64,
    /// Times it changed the module and passed the verifier.
    pub applied: u64,
    /// Times it was undone. Each is a bug in the strategy.
    pub rejected: u64,
    /// Times that a fuzzer reached new code with a mutant that it was a step of.
    pub rewarded: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, more: Self) {
        self.tried += more.tried;
        self.applied += more.applied;
        self.rejected += more.rejected;
        self.rewarded += more.rewarded;
    }
}

/// The counts of every registered strategy.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    format: u32,
    /// By name.
    pub strategies: BTreeMap<&'static str, Counts>,
    /// The strategy and the cause of the latest rejection.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_rejection: Option<String>,
}

impl Stats {
    pub(crate) fn new(strategies: BTreeMap<&'static str, Counts>, last_rejection: Option<String>) -> Self {
        Self { format: 1, strategies, last_rejection }
    }

    /// The sums over all strategies.
    pub fn total(&self) -> Counts {
        let mut sum = Counts::default();
        self.strategies.values().for_each(|&counts| sum += counts);
        sum
    }

    /// What `IRMUT_STATS` gets.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("numbers and strings always serialise")
    }
}
