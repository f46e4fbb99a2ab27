//! What reduced findings with one bug behind them have in common.

use std::collections::BTreeSet;
use std::fmt;

use irmut_ir::{Instruction, Module, Opcode};
use irmut_oracle::{Fault, FinePrint, Miscompile, OriginKind};
use irmut_run::facts::{checks_overlap, engine, infers_attributes, is_experimental, rewrites_regions};
use irmut_run::last_words::gist;
use irmut_run::{Crash, Finding, Frame, Kind, Symptom, Topic};
use serde::{Deserialize, Serialize};

use crate::change::{Change, computing, families, family};
use crate::fold::{Culprit, Fate};

/// The version of the rules in this file, and of the reductions that they see. It is stored with each
/// cause, and goes up with any change that can give an old finding another one.
pub(crate) const GROUPING: u32 = 9;

/// How many of a crash's innermost frames tell it from another.
const TELLING_FRAMES: usize = 3;

/// Parts of messages for which SelectionDAG's legaliser is to blame, whichever back end it serves. The
/// second is a constant that it gave a float's type.
const LEGALISER_FAULTS: [&str; 2] = ["this operator", "Cannot select: Constant "];

const BRANCH_ON_POISON: &str = "a branch on poison";

/// The key by which findings are grouped. Stored files have these fields.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

    /// Whether they are the same, or differ only in places that share the code at fault.
    pub(crate) fn is_one_with(&self, other: &Self) -> bool {
        let is_in_the_legaliser =
            self.kind == Kind::Crash && LEGALISER_FAULTS.iter().any(|words| self.what.contains(words));
        let is_in_an_overlap_check =
            self.what == BRANCH_ON_POISON && checks_overlap(&self.place) && checks_overlap(&other.place);
        (self.kind, &self.what) == (other.kind, &other.what)
            && (engine(&self.place) == engine(&other.place) || is_in_the_legaliser || is_in_an_overlap_check)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} in {}: {}", self.kind.name(), self.place, self.what)
    }
}

/// What two crashes share if they are the same.
pub(crate) fn crash_site(crash: &Crash, backtrace: &[Frame]) -> String {
    site(crash, backtrace, TELLING_FRAMES)
}

fn site(crash: &Crash, backtrace: &[Frame], frames: usize) -> String {
    if let Topic::BadMachineCode { after: Some(banner) } = &crash.words.topic {
        return format!("{} {banner}", crash.gist());
    }
    format!("{} at {}", crash.gist(), listed(backtrace.iter().take(frames).map(|frame| &frame.function)))
}

/// What tells one miscompile by a pass that [rewrites regions](rewrites_regions) from another: where the
/// fault began, and the kinds of operation that are not in every loop or tree.
fn of_region(witness: &Miscompile, module: &Module, change: &Change, culprit: Option<&Culprit>) -> String {
    let origin = witness.origin_kind.as_ref();
    match (witness.fine_print, culprit.map(|culprit| &*culprit.name)) {
        // This comes of how the pass treats any float operation.
        (Some(FinePrint::NanBits | FinePrint::SignallingNan), _) => return "a NaN's bits".to_owned(),
        // A check or a test that the pass made up lacks a `freeze`, whatever the loop computes.
        (None, None) if origin.is_some_and(|it| it.name() == "br") => {
            return BRANCH_ON_POISON.to_owned();
        }
        // So does the trip count that it works out.
        (None, None)
            if origin.is_some_and(|it| family(it.name()) == "udiv") && change.added.contains("udiv") =>
        {
            return "a division by poison".to_owned();
        }
        (_, Some("nnan" | "ninf"))
            if origin.is_some_and(|it| !matches!(it, OriginKind::Call | OriginKind::Intrinsic(_))) =>
        {
            return "nnan or ninf on arithmetic".to_owned();
        }
        // Few places in one pass handle these, whatever the poison then reaches.
        (_, Some(flag @ ("samesign" | "disjoint" | "nneg" | "exact"))) => return format!("a wrong {flag}"),
        (None, None)
            if witness.fault == Fault::Poison
                && change.removed.contains("select")
                && is_logical_chain(module) =>
        {
            return "poison in a chain of logical and or or".to_owned();
        }
        _ => {}
    }
    let kind = |name: &String| match Opcode::from_name(name) {
        Some(opcode) if opcode.is_float_binary() || opcode == Opcode::FNeg => {
            Some("float arithmetic".to_owned())
        }
        Some(_) => None,
        // These also come from working out a trip count, or are how any loop is vectorised.
        None if name == "smax" || ["masked.", "vector."].iter().any(|start| name.starts_with(start)) => None,
        None => Some(name.clone()),
    };
    let mut kinds: BTreeSet<_> = change.removed.union(&change.added).filter_map(kind).collect();
    kinds.extend(crate::outline::of(module));
    // Lanes of unlike operations are given one, by a rule for each that is given up.
    let is_arithmetic = |name: &&String| Opcode::from_name(name).is_some_and(Opcode::is_int_binary);
    let lost = change.removed.difference(&change.added).filter(is_arithmetic);
    let is_of_lanes = kinds.is_empty() && change.added.iter().any(|name| is_arithmetic(&name));
    kinds.extend(lost.filter(|_| is_of_lanes).map(|name| format!("no more {name}")));
    let origin = origin.map(|origin| format!(" from {}", family(origin.name())));
    format!("{}{}: [{}]", witness.fault.name(), origin.unwrap_or_default(), listed(&kinds))
}

/// Whether a module selects among truth values alone, and never branches on one.
fn is_logical_chain(module: &Module) -> bool {
    module.instructions().all(|it| match it.opcode() {
        Opcode::Select => it.ty() == it.operand(0).ty(),
        Opcode::Br => it.block().successors().len() == 1,
        _ => true,
    })
}

fn listed<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(names.into_iter().map(String::as_str)).join(", ")
}

/// What tells one fold from another.
fn of_fold(symptom: &str, Change { removed, added, context, rests_on_float_bits }: &Change) -> String {
    let changed = format!("{symptom}: [{}] to [{}]", listed(removed), listed(added));
    match removed.len() + added.len() {
        // Any integer fold can trust a wrong idea of a float's sign, and fail in any way.
        _ if *rests_on_float_bits => format!("the bits of [{}]", listed(context)),
        // So small a change says little, and is mostly the work of an analysis of its operands.
        1 if !context.is_empty() => format!("{changed} given [{}]", listed(context)),
        _ => changed,
    }
}

fn names_a_missing_lane(instruction: Instruction<'_>) -> bool {
    let index = match instruction.opcode() {
        Opcode::ExtractElement => instruction.operand(1),
        Opcode::InsertElement => instruction.operand(2),
        _ => return false,
    };
    let lanes = instruction.operand(0).ty().lanes().unwrap_or_default();
    index.as_int().is_some_and(|index| !(0..lanes.into()).contains(&index))
}

fn operations(module: &Module) -> String {
    listed(&families(&computing(module).collect::<Vec<_>>()))
}

fn of_crash(crash: &Crash, backtrace: &[Frame], module: &Module) -> String {
    match crash.words.topic {
        // An assertion in a header, as in `cast`, serves all of LLVM, so its callers say which bug it is.
        Topic::Assertion { is_in_header: true } => crash_site(crash, backtrace),
        Topic::Assertion { is_in_header: false } => crash.gist(),
        // LLVM reads beyond an array, and where that kills it is chance.
        Topic::Silence if module.instructions().any(names_a_missing_lane) => {
            "a lane that the vector does not have".to_owned()
        }
        // A jump to a wild address leaves no frames.
        _ if backtrace.is_empty() || crash.words.topic == Topic::UnnamedOperator => {
            format!("{} on [{}]", crash.gist(), operations(module))
        }
        // A fatal error has its own words, so who called the function that raised it matters less.
        Topic::Fatal => site(crash, backtrace, 1),
        _ => crash_site(crash, backtrace),
    }
}

fn of_miscompile(
    witness: &Miscompile,
    place: &str,
    module: &Module,
    change: &Change,
    culprit: Option<&Culprit>,
) -> String {
    let fault = witness.fault.name();
    if witness.fine_print == Some(FinePrint::Denormals) {
        // LLVM ignores the mode by design, in any fold that drops or changes an operation.
        "a denormal mode".to_owned()
    } else if infers_attributes(place) && witness.source_never_returns() {
        // The caller may then return, or be taken for unreachable.
        "takes an endless call to end".to_owned()
    } else if infers_attributes(place) {
        culprit.map_or(fault.to_owned(), |culprit| format!("infers {}", culprit.name))
    } else if is_experimental(engine(place)) && culprit.is_some_and(|it| it.fate == Fate::Unmoved) {
        // A pass that is still being written tends to drop none of them.
        "keeps a promise".to_owned()
    } else if rewrites_regions(place) {
        of_region(witness, module, change, culprit)
    } else if witness.fine_print == Some(FinePrint::ZeroSign)
        && !culprit.is_some_and(|it| it.name == "nsz" && it.fate != Fate::Unmoved)
    {
        // Any fold can trust the analysis that overlooks `nsz`.
        "the sign of a zero under nsz".to_owned()
    } else if culprit.is_some_and(|culprit| !culprit.is_a_flag()) {
        // A fold that forgets a call's attributes is not one that goes wrong without any.
        of_fold(&format!("{fault} by an attribute"), change)
    } else {
        of_fold(fault, change)
    }
}

fn of_invalid_ir(complaint: String, place: &str, change: &Change) -> String {
    if complaint.contains("type") && change.removed.contains("load") {
        // Whichever instruction uses a value of the wrong type has a complaint of its own.
        "a loaded value of the wrong type".to_owned()
    } else if rewrites_regions(place) {
        complaint
    } else {
        of_fold(&complaint, change)
    }
}

/// The cause of a reduced finding. `change` is `None` if the passes did not finish.
pub(crate) fn cause_of(
    finding: &Finding,
    place: &str,
    module: &Module,
    change: Option<&Change>,
    culprit: Option<&Culprit>,
) -> Cause {
    let complaint = match &finding.symptom {
        Symptom::InvalidIr(complaint) => gist(complaint),
        Symptom::Unverifiable(crash) => format!("the result cannot be verified: {}", crash.signal),
        _ => finding.witness().map(|witness| witness.fault.name().to_owned()).unwrap_or_default(),
    };
    let what = match (&finding.symptom, finding.witness(), change) {
        _ if finding.is_runaway() && rewrites_regions(place) => "runs away".to_owned(),
        _ if finding.is_runaway() => format!("runs away on [{}]", operations(module)),
        (Symptom::Crash(crash), ..) => of_crash(crash, &finding.backtrace, module),
        (_, Some(witness), Some(change)) => of_miscompile(witness, place, module, change, culprit),
        (_, None, Some(change)) => of_invalid_ir(complaint, place, change),
        (_, _, None) if rewrites_regions(place) => {
            format!("{complaint} on [{}]", listed(&crate::outline::of(module)))
        }
        (_, _, None) => format!("{complaint} on [{}]", operations(module)),
    };
    Cause { kind: finding.kind(), place: place.to_owned(), what }
}
