//! A finding's `finding.json`.

use std::path::Path;

use irmut_ir::{Codegen, llvm_version};
use serde::{Deserialize, Serialize};

use crate::files::{FORMAT, read_json};
use crate::{Cause, Finding, Kind, Reduced, StoreError};

pub(crate) const RECORD: &str = "finding.json";
pub(crate) const ORIGINAL: &str = "original.ll";
pub(crate) const REDUCED: &str = "reduced.ll";
pub(crate) const OPTIMIZED: &str = "optimized.ll";
pub(crate) const REPORT: &str = "report.md";

/// A stored group of findings, and what its reproducer shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    format: u32,
    /// The name of its folder.
    pub id: String,
    /// What kind of fault.
    pub kind: Kind,
    /// One line, fit for an issue.
    pub title: String,
    /// A pipeline that shows it on `reduced.ll`; `codegen` for code generation.
    pub passes: String,
    /// How many inputs showed it.
    pub hits: u64,
    /// The size of `reduced.ll`.
    pub instructions: usize,
    /// What its findings share.
    pub cause: Cause,
    /// The version of the LLVM that showed it.
    pub llvm: String,
    /// The triple of `reduced.ll`.
    pub target: String,
    /// How code is generated, if that is where it shows.
    pub codegen: Option<Codegen>,
    /// The pipeline that shows it on `original.ll`.
    pub original_passes: String,
    /// What `reduced.ll` shows.
    pub finding: Finding,
}

impl Record {
    pub(crate) fn new(reduced: &Reduced, hits: u64) -> Self {
        Self {
            format: FORMAT,
            id: reduced.cause.id(),
            kind: reduced.finding.kind,
            title: reduced.title.clone(),
            passes: reduced.passes.clone(),
            hits,
            instructions: reduced.instructions,
            cause: reduced.cause.clone(),
            llvm: llvm_version(),
            target: reduced.triple.clone(),
            codegen: reduced.codegen.clone(),
            original_passes: reduced.original_passes.clone(),
            finding: Finding { change: None, ..reduced.finding.clone() },
        }
    }

    /// The one in a finding's folder. The folder's name wins over the stored one, so it can be renamed.
    pub(crate) fn load(folder: &Path) -> Result<Self, StoreError> {
        let record: Self = read_json(&folder.join(RECORD))?;
        let id = folder.file_name().map(|name| name.to_string_lossy().into_owned());
        Ok(Self { id: id.unwrap_or(record.id), ..record })
    }
}
