//! Where a campaign's runs went: the lines of a patch, and the passes. It is part of `stats.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What the last campaign in a folder reached.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    /// The lines of its patch that have code, in order.
    pub changed_lines: Vec<ChangedLine>,
    /// The blocks that each pass was the first to reach. Where passes do not report, a pipeline stands for them.
    pub blocks_by_pass: BTreeMap<String, u64>,
}

/// One line of a patch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedLine {
    /// As `FILE:LINE`. Without line tables, a description of what stood in for the patch.
    pub place: String,
    /// Its text.
    pub code: String,
    /// The runs that executed some of its code.
    pub reached: u64,
    /// How many of those runs there were on which the oracle gave a verdict.
    pub judged: u64,
}

impl Reach {
    /// Adds the runs of another campaign.
    pub(crate) fn add(&mut self, other: Self) {
        for line in other.changed_lines {
            match self
                .changed_lines
                .iter_mut()
                .find(|known| (&known.place, &known.code) == (&line.place, &line.code))
            {
                Some(known) => {
                    (known.reached, known.judged) = (known.reached + line.reached, known.judged + line.judged)
                }
                None => self.changed_lines.push(line),
            }
        }
        for (pass, blocks) in other.blocks_by_pass {
            let most = self.blocks_by_pass.entry(pass).or_default();
            *most = blocks.max(*most);
        }
    }

    /// One sentence on the changed lines; `None` without a patch.
    pub fn headline(&self) -> Option<String> {
        let count =
            |runs: fn(&ChangedLine) -> u64| self.changed_lines.iter().filter(|line| runs(line) > 0).count();
        let (all, reached, judged) =
            (self.changed_lines.len(), count(|line| line.reached), count(|line| line.judged));
        (all > 0)
            .then(|| format!("Of {all} changed lines with code, {reached} were reached and {judged} judged."))
    }
}
