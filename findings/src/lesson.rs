//! What a campaign learns from one reduction about a back end.

use irmut_ir::Codegen;
use serde::{Deserialize, Serialize};

/// What a back end does with some pattern.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reaction {
    /// It refuses it, with these words.
    Refuses(String),
    /// It makes wrong code.
    Miscompiles,
    /// It runs out of time or memory.
    RunsAway,
}

/// Something that a back end cannot handle.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lesson {
    /// The target.
    pub triple: String,
    /// The plainest settings that were seen to show it.
    pub codegen: Codegen,
    /// What the reduced module has, in the words of `--exclude`.
    pub pattern: String,
    /// What comes of it.
    pub reaction: Reaction,
    /// The reduced module.
    pub module: String,
}

impl Lesson {
    /// Whether it is no bug.
    pub fn is_refusal(&self) -> bool {
        matches!(self.reaction, Reaction::Refuses(_))
    }

    /// Whether it should hold under these settings too.
    pub fn holds_for(&self, triple: &str, codegen: &Codegen) -> bool {
        let own = &self.codegen;
        let has = |feature: &str| codegen.features.split(',').any(|other| other == feature);
        self.triple == triple
            && match self.reaction {
                Reaction::RunsAway => own == codegen,
                Reaction::Refuses(_) => (&own.cpu, &own.features) == (&codegen.cpu, &codegen.features),
                Reaction::Miscompiles => {
                    (own.cpu.is_empty() || own.cpu == codegen.cpu)
                        && own.features.split_terminator(',').all(has)
                        && (own.level > 0 || codegen.level == 0)
                        && (!own.global_isel || codegen.global_isel || codegen.level == 0)
                }
            }
    }
}
