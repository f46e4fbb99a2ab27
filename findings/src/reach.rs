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
    /// Each way that one of its branches never went, though the branch ran.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ways_not_taken: Vec<Way>,
}

/// One of the two ways of a branch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Way {
    /// The column of the condition, or 0.
    pub column: u64,
    /// The line to which it leads, if that is another one of the same file.
    pub to_line: Option<u64>,
}

impl ChangedLine {
    /// Whether it is no line, and stands for all of a patch whose lines cannot be watched.
    pub fn stands_in(&self) -> bool {
        !self.place.contains(':')
    }

    /// What its branches never did, in words; empty if they went both ways.
    pub fn one_way(&self) -> String {
        let words = |Way { column, to_line }: &Way| {
            let place = if *column > 0 { format!(" at column {column}") } else { String::new() };
            to_line.map_or(format!("went only one way{place}"), |line| {
                format!("went only one way{place}, never to line {line}")
            })
        };
        Vec::from_iter(self.ways_not_taken.iter().map(words)).join("; ")
    }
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
                    if known.reached == 0 {
                        known.ways_not_taken = line.ways_not_taken;
                    } else if line.reached > 0 {
                        known.ways_not_taken.retain(|way| line.ways_not_taken.contains(way));
                    }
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

    /// A sentence or two on the changed lines; `None` without a patch.
    pub fn headline(&self) -> Option<String> {
        let count =
            |runs: fn(&ChangedLine) -> u64| self.changed_lines.iter().filter(|line| runs(line) > 0).count();
        let (all, reached, judged) =
            (self.changed_lines.len(), count(|line| line.reached), count(|line| line.judged));
        let one_way = match count(|line| line.ways_not_taken.len() as u64) {
            0 => String::new(),
            lines => format!(" On {lines} of them a branch went only one way."),
        };
        Some(match self.changed_lines.first()? {
            line if line.stands_in() => format!("{} runs reached {}.", line.reached, line.place),
            _ => format!(
                "Of {all} changed lines with code, {reached} were reached and {judged} judged.{one_way}"
            ),
        })
    }
}
