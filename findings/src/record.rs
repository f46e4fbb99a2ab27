//! A finding's `finding.json`.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use irmut_ir::{Codegen, Module};
use irmut_run::{Job, Kind, Subject};
use serde::{Deserialize, Serialize};

use crate::cause::GROUPING;
use crate::files::{Format, read_json};
use crate::location::Location;
use crate::pattern::has_rare_types;
use crate::wrong_code::{ASSEMBLY, PROGRAM};
use crate::{Cause, KnownBug, Novelty, Origin, RanLine, Reduced, Severity, StoreError, StoredFinding};

pub(crate) const RECORD: &str = "finding.json";
pub(crate) const ORIGINAL: &str = "original.ll";
pub(crate) const REDUCED: &str = "reduced.ll";
pub(crate) const OPTIMIZED: &str = "optimized.ll";
pub(crate) const TEST: &str = "test.ll";
pub(crate) const PAIR: &str = "pair.ll";
pub(crate) const REPORT: &str = "report.md";
/// All that irmut puts in a finding's folder.
pub(crate) const FILES: &[&str] =
    &[RECORD, ORIGINAL, REDUCED, OPTIMIZED, TEST, PAIR, REPORT, ASSEMBLY, PROGRAM];

/// A stored group of findings, and what its reproducer shows. This type is the format, so it only ever
/// gains fields that have defaults.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    format: Format,
    /// The name of its folder.
    pub id: String,
    /// What kind of fault.
    pub kind: Kind,
    /// For other programs; `finding` has what it is worked out from.
    #[serde(default)]
    severity: Option<Severity>,
    /// One line, fit for an issue.
    pub title: String,
    /// A pipeline that shows it on `reduced.ll`; `codegen` for code generation.
    pub passes: String,
    /// How many inputs showed it.
    pub hits: u64,
    /// When the first and the latest of them were stored, in RFC 3339. An earlier irmut did not say.
    #[serde(default)]
    pub first_seen: Option<String>,
    /// See [`Self::first_seen`].
    #[serde(default)]
    pub last_seen: Option<String>,
    /// When it last became news: as it was first seen, came back, or turned out not to be the baseline's.
    #[serde(default)]
    pub(crate) news_since: Option<String>,
    /// How it stands to the last campaign in its folder, once it has been [placed](crate::LastCampaign::place).
    #[serde(skip)]
    pub age: Age,
    /// The size of `reduced.ll`.
    pub instructions: usize,
    /// Whether `reduced.ll` needs a type that few programs have, such as `i33` or `bfloat`.
    #[serde(default)]
    pub has_rare_types: bool,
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
    pub finding: StoredFinding,
    /// The options of LLVM's that it needs.
    #[serde(default)]
    pub options: Vec<String>,
    /// The version of the irmut that stored it; empty if that did not say.
    #[serde(default)]
    pub irmut: String,
    /// The [build](Subject::build_id) on which `cause` was worked out, whose offsets may be in it.
    #[serde(default)]
    pub build_id: String,
    /// The version of the rules that gave `cause`.
    #[serde(default = "first_grouping")]
    pub grouping: u32,
    /// Which of the user's tests it came from, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
    /// What a baseline said of it, if it was run on one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Novelty>,
    /// The version and the build of that baseline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_llvm: Option<(String, String)>,
    /// The [full name](Subject::full_name) of that baseline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_name: Option<String>,
    /// The lines of the campaign's patch that `reduced.ll` runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_lines: Vec<RanLine>,
    /// Whether the changed code has a part in it, by more than being on the way.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_in_patch: bool,
    /// Whether it no longer fires on the last build that a campaign in its folder tested.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_gone: bool,
    /// That build, if it is not the one of `build_id`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) replayed_on: Option<String>,
    /// The seed of the campaign that found it.
    #[serde(default)]
    pub seed: Option<u64>,
    /// The bug of irmut's own list that it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<KnownBug>,
    /// What it needs and where it may lie, in sentences with code between backticks.
    #[serde(default)]
    pub notes: Vec<String>,
    /// Where it lies in the build that `build_id` names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) location: Option<Location>,
    /// The causes of the findings that it stands for because they lie in the same place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) other_causes: Vec<Cause>,
    /// What shows it on this machine, inside its folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    /// The checksum of each file as irmut wrote it, to tell which ones a user has edited.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    checksums: BTreeMap<String, String>,
}

/// How a finding stands to the last campaign in its folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Age {
    /// That campaign found it.
    #[default]
    Recent,
    /// The folder had it before.
    Earlier,
    /// The folder had it before, and `--known` named it.
    SetAside,
}

/// The time in RFC 3339. Such texts sort as their times do.
pub fn now() -> String {
    humantime::format_rfc3339_millis(std::time::SystemTime::now()).to_string()
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

fn first_grouping() -> u32 {
    1
}

impl Record {
    pub(crate) fn new(reduced: &Reduced, hits: u64) -> Self {
        Self {
            format: Format::default(),
            id: reduced.cause.id(),
            kind: reduced.finding.kind(),
            severity: Some(reduced.finding.severity()),
            seed: None,
            known: reduced.known.clone(),
            notes: reduced.notes(),
            location: reduced.location().cloned(),
            other_causes: Vec::new(),
            title: reduced.title.clone(),
            passes: reduced.job.passes().to_owned(),
            hits,
            first_seen: Some(now()),
            last_seen: Some(now()),
            news_since: Some(now()),
            age: Age::default(),
            instructions: reduced.instructions,
            has_rare_types: Module::parse(&reduced.built_in_text).is_ok_and(|module| has_rare_types(&module)),
            cause: reduced.cause.clone(),
            llvm: reduced.job.subject.version(),
            target: reduced.triple.clone(),
            codegen: reduced.job.codegen(),
            original_passes: reduced.original_job.passes().to_owned(),
            finding: (&reduced.finding).into(),
            options: reduced.job.flags(),
            irmut: env!("CARGO_PKG_VERSION").to_owned(),
            build_id: reduced.job.subject.build_id(),
            grouping: GROUPING,
            origin: reduced.origin.clone(),
            baseline: reduced.novelty(),
            baseline_llvm: reduced.baseline.as_ref().map(|(_, llvm)| (llvm.version(), llvm.build_id())),
            baseline_name: reduced.baseline.as_ref().map(|(_, llvm)| llvm.full_name()),
            changed_lines: reduced.changed_lines.clone(),
            is_in_patch: reduced.is_in_patch,
            is_gone: false,
            replayed_on: None,
            command: reduced
                .job
                .command_without_tools(Path::new(REDUCED))
                .or_else(|| Some(reduced.command())),
            checksums: BTreeMap::new(),
        }
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.finding.severity()
    }

    pub(crate) fn causes(&self) -> impl Iterator<Item = &Cause> {
        [&self.cause].into_iter().chain(&self.other_causes)
    }

    pub(crate) fn note_written(&mut self, name: &str, text: &str) {
        self.checksums.insert(name.to_owned(), checksum(text.as_bytes()));
    }

    /// Whether a file of its folder may hold something that irmut did not write. An earlier irmut kept no checksums.
    pub(crate) fn may_be_edited(&self, folder: &Path, name: &str) -> bool {
        let is_edited =
            |bytes: Vec<u8>| !bytes.is_empty() && self.checksums.get(name) != Some(&checksum(&bytes));
        std::fs::read(folder.join(name)).map_or_else(|error| error.kind() != ErrorKind::NotFound, is_edited)
    }

    /// Whether its cause can be compared with those that are worked out now, on `subject`.
    pub(crate) fn has_current_cause(&self, subject: &Subject) -> bool {
        self.grouping == GROUPING && self.build_id == subject.build_id()
    }

    /// How `reduced.ll` is to be run on `subject`.
    pub(crate) fn job(&self, subject: &Subject) -> Job {
        Job::stored(subject, &self.passes, self.codegen.clone(), &self.options)
    }

    /// The shell command that shows it, inside its folder.
    pub(crate) fn command(&self) -> String {
        // A record without one is from an irmut that could test only its built-in LLVM.
        let built_in =
            || self.job(&Subject::default()).tool_command(&[], self.kind.is_of_meaning(), Path::new(REDUCED));
        self.command.clone().unwrap_or_else(built_in)
    }

    /// Reads a finding's folder. The folder's name wins over the stored one, so it can be renamed.
    pub(crate) fn load(folder: &Path) -> Result<Self, StoreError> {
        let record: Self = read_json(&folder.join(RECORD))?;
        let id = folder.file_name().map(|name| name.to_string_lossy().into_owned());
        Ok(Self { id: id.unwrap_or(record.id), ..record })
    }
}
