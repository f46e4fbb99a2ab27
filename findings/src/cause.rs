//! What reduced findings with one bug behind them have in common.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use irmut_ir::{Instruction, Module, Opcode};
use serde::{Deserialize, Serialize};

use crate::message::gist;
use crate::{Finding, Kind};

/// How many of a crash's innermost frames tell it from another.
const TELLING_FRAMES: usize = 3;

/// The key by which findings are grouped.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cause {
    /// What kind of fault.
    pub kind: Kind,
    /// The pass at fault, or for code generation the architecture.
    pub place: String,
    /// What went wrong there.
    pub what: String,
}

impl Cause {
    /// A name for a folder, the same on every machine with this LLVM.
    pub fn id(&self) -> String {
        let words = self.place.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let place: String = words.collect::<Vec<_>>().join("-").to_lowercase().chars().take(40).collect();
        let hash = xxhash_rust::xxh3::xxh3_64(self.to_string().as_bytes());
        format!("{}-{place}-{:08x}", self.kind.name(), hash >> 32)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} in {}: {}", self.kind.name(), self.place, self.what)
    }
}

/// What a crash said, without names, numbers and types; else its signal.
fn crash_message(finding: &Finding) -> String {
    let mut lines = finding.detail.lines();
    let signal = lines.next().unwrap_or_default();
    lines.next().map(gist).filter(|gist| !gist.is_empty()).unwrap_or_else(|| signal.to_owned())
}

/// Whether it ran out of time or memory. Where that happens says little about why.
pub(crate) fn is_runaway(finding: &Finding) -> bool {
    let is_said = |words: &&str| finding.detail.contains(*words);
    finding.kind == Kind::Hang
        || finding.kind == Kind::Crash
            && ["out of memory", "bad_alloc", "memory allocation of"].iter().any(is_said)
}

/// What two crashes share if they are the same.
pub(crate) fn crash_site(finding: &Finding) -> String {
    if let Some(banner) = finding.detail.lines().find(|line| line.starts_with("# After ")) {
        return format!("{} {}", crash_message(finding), gist(banner));
    }
    let frames = finding.backtrace.iter().take(TELLING_FRAMES).map(|frame| &*frame.function);
    let message = crash_message(finding);
    format!(
        "{} at {}",
        message.rsplit("verified: ").next().unwrap_or_default(),
        frames.collect::<Vec<_>>().join(", ")
    )
}

/// How often each operation occurs in a module.
pub(crate) type Operations = BTreeMap<String, usize>;

pub(crate) fn operations(module: &Module) -> Operations {
    let mut counts = Operations::new();
    for instruction in module.instructions().filter(|instruction| instruction.opcode() != Opcode::Ret) {
        *counts.entry(operation(instruction)).or_default() += 1;
    }
    counts
}

fn operation(instruction: Instruction<'_>) -> String {
    match (instruction.intrinsic(), instruction.callee().filter(|callee| callee.is_library_function())) {
        (Some(name), _) => name.trim_start_matches("llvm.").to_owned(),
        (_, Some(callee)) => callee.name(),
        _ => instruction.opcode().name().to_owned(),
    }
}

/// The name that an operation shares with its near twins, which one fold tends to handle together.
fn family(operation: &str) -> &str {
    const FAMILIES: [&[&str]; 18] = [
        &["add", "sub"],
        &["fadd", "fsub"],
        &["and", "or", "xor"],
        &["shl", "lshr", "ashr"],
        &["udiv", "sdiv", "urem", "srem"],
        &["zext", "sext"],
        &["sitofp", "uitofp"],
        &["fptosi", "fptoui"],
        &["smax", "smin", "umax", "umin"],
        &["maxnum", "minnum", "maximum", "minimum", "maximumnum", "minimumnum"],
        &["uadd.sat", "sadd.sat", "usub.sat", "ssub.sat"],
        &["uadd.with.overflow", "sadd.with.overflow", "usub.with.overflow", "ssub.with.overflow"],
        &["umul.with.overflow", "smul.with.overflow"],
        &["fshl", "fshr"],
        &["ctlz", "cttz"],
        &["scmp", "ucmp"],
        &["fma", "fmuladd"],
        &["floor", "ceil", "round", "roundeven", "rint", "nearbyint"],
    ];
    FAMILIES.iter().find(|family| family.contains(&operation)).map_or(operation, |family| family[0])
}

fn families(operations: &Operations) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for (operation, count) in operations {
        *counts.entry(family(operation)).or_default() += count;
    }
    counts
}

fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
}

fn change(before: &Operations, after: &Operations) -> String {
    let (before, after) = (families(before), families(after));
    let more = |these: &BTreeMap<&str, usize>, than: &BTreeMap<&str, usize>| {
        listed(
            these.iter().filter(|(name, count)| than.get(*name).unwrap_or(&0) < count).map(|(name, _)| *name),
        )
    };
    match (more(&before, &after), more(&after, &before)) {
        (removed, added) if removed.is_empty() && added.is_empty() => {
            format!("changes {}", listed(before.into_keys()))
        }
        (removed, added) => format!("[{removed}] to [{added}]"),
    }
}

/// The cause of a reduced finding, and a title for it.
pub(crate) fn explain(
    finding: &Finding,
    place: &str,
    before: &Operations,
    after: Option<&Operations>,
) -> (Cause, String) {
    let involved = listed(before.keys().map(String::as_str).take(6));
    let change = after.map_or_else(|| listed(families(before).into_keys()), |after| change(before, after));
    let named = finding.backtrace.iter().find(|frame| frame.is_named());
    let within =
        named.map(|frame| format!(" in {}", frame.function.trim_start_matches("llvm::"))).unwrap_or_default();
    let (what, title) = match (&finding.witness, finding.kind) {
        (Some(witness), kind) => {
            let noun = if kind == Kind::Suspicious { "Suspicious fold" } else { "Miscompile" };
            (
                format!("{}: {change}", witness.fault.name()),
                format!("{noun} of {involved}: {}", witness.fault.name()),
            )
        }
        _ if is_runaway(finding) => (change, format!("Hang{within} on {involved}")),
        (_, Kind::Crash) => (crash_site(finding), format!("Crash{within}: {}", crash_message(finding))),
        _ => {
            let complaint = gist(finding.detail.lines().next().unwrap_or_default());
            (format!("{complaint}: {change}"), format!("Invalid IR from {involved}: {complaint}"))
        }
    };
    (Cause { kind: finding.kind, place: place.to_owned(), what }, format!("[{place}] {title}"))
}
