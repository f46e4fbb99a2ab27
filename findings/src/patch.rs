//! Which lines of a patch a finding's reproducer runs.

use std::collections::BTreeSet;

use irmut_run::{Job, RunError, Sandbox};
use serde::{Deserialize, Serialize};

/// The caption of a [`listing`].
pub(crate) const RAN_LINES: &str = "The changed lines that it runs";

/// A changed line that has code in the LLVM under test.
#[derive(Clone, Debug)]
pub struct PatchLine {
    /// As `FILE:LINE`.
    pub place: String,
    /// Its text.
    pub code: String,
    /// The blocks of which any shows that it ran, as the subject's coverage numbers them.
    pub blocks: Vec<u32>,
}

/// A changed line that a reproducer runs. Stored files have these fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RanLine {
    /// As `FILE:LINE`.
    pub place: String,
    /// Its text.
    pub code: String,
}

pub(crate) fn blocks_of(patch: &[PatchLine]) -> Vec<u32> {
    Vec::from_iter(BTreeSet::from_iter(patch.iter().flat_map(|line| line.blocks.iter().copied())))
}

/// The lines that the passes run on a [vetted](irmut_ir::Reader::vet) input.
pub(crate) fn lines_run(
    patch: &[PatchLine],
    job: &Job,
    input: &[u8],
    sandbox: Sandbox,
) -> Result<Vec<RanLine>, RunError> {
    let reached = if patch.is_empty() {
        BTreeSet::new()
    } else {
        sandbox.blocks_reached(job, input, &blocks_of(patch))?
    };
    let ran = patch.iter().filter(|line| line.blocks.iter().any(|block| reached.contains(block)));
    Ok(ran.map(|line| RanLine { place: line.place.clone(), code: line.code.clone() }).collect())
}

/// One line of text for each.
pub(crate) fn listing(lines: &[RanLine]) -> String {
    lines.iter().map(|line| format!("{}: {}\n", line.place, line.code)).collect()
}
