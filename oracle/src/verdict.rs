//! What the oracle is asked, and what it answers.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{FinePrint, Severity};

/// How hard to look.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// The same seed gives the same inputs.
    pub seed: u64,
    /// Inputs to try for each function. More are drawn while most leave the source undefined.
    pub inputs: usize,
    /// Steps that one run may take. All runs of one function together get at most 8 times as many.
    pub fuel: u64,
    /// Steps that all runs of one function get for each instruction that the passes changed.
    /// When they are spent, fewer than `inputs` have been tried.
    pub steps_per_change: u64,
    /// The major version of the LLVM whose LangRef applies. By default it is the built-in one's.
    pub llvm_major: u32,
    /// The search of a function ends at a witness this severe. After a lesser one it looks for a worse.
    pub enough: Severity,
    /// If a module has any of these visible functions, only they are judged.
    pub functions: Vec<String>,
    /// Arguments to try first on each function that they fit, written as for [`Interpreter::run`](crate::Interpreter::run).
    pub arguments: Option<String>,
    /// How many of a module's functions are judged at once.
    pub threads: usize,
}

impl Settings {
    /// For a fuzzer's inner loop.
    pub fn quick() -> Self {
        let (llvm_major, enough) = (irmut_ir::LLVM_MAJOR, Severity::FinePrint);
        Self {
            seed: 0,
            inputs: 64,
            fuel: 10_000,
            steps_per_change: 1000,
            llvm_major,
            enough,
            functions: Vec::new(),
            arguments: None,
            threads: 1,
        }
    }

    /// For one pair at a time.
    pub fn thorough() -> Self {
        let enough = Severity::WrongValue;
        Self { inputs: 8192, fuel: 1_000_000, steps_per_change: u64::MAX, enough, ..Self::quick() }
    }

    /// Leaves of a module's functions those that are to be judged.
    pub fn select<T>(&self, functions: &mut Vec<T>, name: impl Fn(&T) -> &str) {
        let is_named = |function: &T| self.functions.iter().any(|named| named == name(function));
        if functions.iter().any(is_named) {
            functions.retain(is_named);
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::thorough()
    }
}

/// The outcome of a check.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The worst verdict of any function.
    pub verdict: Verdict,
    /// What became of the inputs, over all functions.
    pub inputs: Tally,
}

impl From<Reason> for Report {
    /// The report of a check that could not start.
    fn from(reason: Reason) -> Self {
        Self { verdict: Verdict::Inconclusive(reason), inputs: Tally::default() }
    }
}

/// The outcome for one function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionReport {
    /// Its name in the source, without `@`.
    pub name: String,
    /// Its own verdict.
    pub verdict: Verdict,
    /// What became of its inputs.
    pub inputs: Tally,
    /// The number of its basic blocks in the target.
    pub blocks: u32,
    /// How many of them ran on an input that was compared to the end.
    pub blocks_compared: u32,
    /// The source's other functions that ran on such an input.
    pub callees_compared: Vec<String>,
    #[serde(skip)]
    pub(crate) lead: crate::lead::Lead,
}

impl FunctionReport {
    /// The report on a function whose blocks are not known, such as one in machine code.
    pub fn without_blocks(name: &str, Report { verdict, inputs }: Report) -> Self {
        Self {
            name: name.to_owned(),
            verdict,
            inputs,
            lead: Default::default(),
            blocks: 0,
            blocks_compared: 0,
            callees_compared: Vec::new(),
        }
    }
}

impl FromIterator<FunctionReport> for Report {
    /// Takes the first of the worst verdicts, and adds up the inputs.
    fn from_iter<I: IntoIterator<Item = FunctionReport>>(functions: I) -> Self {
        let (mut worst, mut inputs) = (None, Tally::default());
        for function in functions {
            inputs.compared += function.inputs.compared;
            inputs.undefined += function.inputs.undefined;
            inputs.undefined_at = inputs.undefined_at.or(function.inputs.undefined_at);
            for (reason, count) in function.inputs.undecided {
                *inputs.undecided.entry(reason).or_default() += count;
            }
            worst = Some(function.verdict.after(worst));
        }
        Self { verdict: worst.unwrap_or(Verdict::Inconclusive(Reason::NothingToCompare)), inputs }
    }
}

/// Whether the target refines the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Verdict {
    /// No input showed a difference, and each block that a defined input entered was compared.
    Ok,
    /// The target does something that the source does not allow.
    Miscompile(Box<Miscompile>),
    /// The sides differ in a value that may vary, but by more than rounding explains.
    Suspicious(Box<crate::Suspicion>),
    /// No miscompile was seen, but one could have been missed.
    Inconclusive(Reason),
}

impl Verdict {
    /// This one, unless an earlier one is as bad.
    pub(crate) fn after(self, earlier: Option<Self>) -> Self {
        let rank = |verdict: &Self| match verdict {
            Self::Ok => 0,
            Self::Inconclusive(_) => 1,
            Self::Suspicious(_) => 2,
            Self::Miscompile(_) => 3,
        };
        earlier.filter(|earlier| rank(earlier) >= rank(&self)).unwrap_or(self)
    }
}

/// Counts of inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// Both sides ran, and the target refined the source.
    pub compared: u64,
    /// The source had undefined behaviour, which allows anything.
    pub undefined: u64,
    /// Nothing could be told, by reason.
    pub undecided: BTreeMap<Reason, u64>,
    /// If the source was undefined on every input: where it most often was.
    pub undefined_at: Option<Box<crate::Undefined>>,
}

/// Why nothing could be told.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Reason {
    /// A run took too many steps.
    Fuel,
    /// A run needed too much memory.
    Memory,
    /// Calls nested too deeply.
    Depth,
    /// The named construct is not modelled.
    Unsupported(Arc<str>),
    /// The source has too many choices to rule out that one of them explains a difference.
    Choices,
    /// The sides differ in a value that fast-math flags or an inexact function let vary.
    Loose,
    /// The sides differ in calls that their attributes allow to be dropped or moved.
    MovableCalls,
    /// The source had undefined behaviour on every input.
    AlwaysUndefined,
    /// The two sides have no externally visible function in common, or its type differs.
    NothingToCompare,
    /// The oracle itself failed, which is a bug in irmut.
    Failed,
    /// The module did not get to the LLVM under test, or its result did not get back, for this cause.
    NotCarried(Arc<str>),
    /// The function is `optnone`, and the passes left it as it was.
    Skipped,
    /// The process in which the oracle ran was stopped for taking too long.
    Time,
}

impl Reason {
    pub(crate) fn unsupported(what: impl Into<Arc<str>>) -> Self {
        Self::Unsupported(what.into())
    }

    pub(crate) fn odd_x87_number() -> Self {
        Self::unsupported("an x86_fp80 whose integer bit does not fit its exponent")
    }

    /// A short name that does not change between versions.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Fuel => "fuel",
            Self::Memory => "memory",
            Self::Depth => "depth",
            Self::Unsupported(_) => "unsupported",
            Self::Choices => "choices",
            Self::Loose => "loose",
            Self::MovableCalls => "movable-calls",
            Self::AlwaysUndefined => "always-undefined",
            Self::NothingToCompare => "nothing-to-compare",
            Self::Failed => "failed",
            Self::NotCarried(_) => "not-carried",
            Self::Skipped => "optnone",
            Self::Time => "time",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Fuel => "the limit on steps was reached",
            Self::Memory => "the limit on memory was reached",
            Self::Depth => "the limit on nested calls was reached",
            Self::Unsupported(what) => return write!(out, "not supported: {what}"),
            Self::Choices => "the source has more choices than can be covered",
            Self::Loose => "the sides differ in a value that fast-math flags or an inexact function let vary",
            Self::MovableCalls => "the sides differ in calls that may be dropped or moved",
            Self::AlwaysUndefined => "the source has undefined behaviour on every input tried",
            Self::NothingToCompare => "the sides share no externally visible function of one type",
            Self::Failed => "the oracle failed, which is a bug in irmut",
            Self::NotCarried(cause) => cause,
            Self::Skipped => "the passes skip a function that is optnone, as all are after `clang -O0`",
            Self::Time => "the oracle ran out of time",
        })
    }
}

/// The way in which a target is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Fault {
    /// Another value.
    Value,
    /// A NaN with a sign or payload that the source cannot give.
    NanBits,
    /// A zero of the other sign.
    ZeroSign,
    /// Undef where the source has a value.
    Undef,
    /// Poison where the source has none.
    Poison,
    /// Undefined behaviour where the source has none.
    #[serde(rename = "undefined-behaviour")]
    Undefined,
    /// A call, volatile access or `free` is missing, added or out of order, or the function ends in another way.
    Effect,
}

impl Fault {
    /// How much a fault of this sort matters, where nothing more is known of it.
    pub fn usual_severity(self) -> Severity {
        match self {
            Self::Value | Self::Effect => Severity::WrongValue,
            Self::Poison | Self::Undefined => Severity::Poison,
            Self::NanBits | Self::ZeroSign | Self::Undef => Severity::FinePrint,
        }
    }

    /// A short name that does not change between versions.
    pub fn name(self) -> &'static str {
        match self {
            Self::Value => "value",
            Self::NanBits => "nan-bits",
            Self::ZeroSign => "zero-sign",
            Self::Undef => "undef",
            Self::Poison => "poison",
            Self::Undefined => "undefined-behaviour",
            Self::Effect => "effect",
        }
    }
}

/// What poison or undefined behaviour began at.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum OriginKind {
    /// Poison in the input.
    Input,
    /// A poison constant.
    Constant,
    /// An attribute of a parameter.
    Parameter,
    /// A call of a function that is no intrinsic.
    Call,
    /// A call of this intrinsic, which is named without `llvm.` and its types.
    Intrinsic(String),
    /// Any other instruction, with this opcode.
    Instruction(String),
}

impl OriginKind {
    /// One word: the opcode or the intrinsic, if there is one.
    pub fn name(&self) -> &str {
        match self {
            Self::Input => "input",
            Self::Constant => "constant",
            Self::Parameter => "parameter",
            Self::Call => "call",
            Self::Intrinsic(name) | Self::Instruction(name) => name,
        }
    }
}

/// An input on which the target does not refine the source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Miscompile {
    /// The source function's name, without `@`.
    pub function: String,
    /// What is wrong.
    pub fault: Fault,
    /// Each parameter's name and value. Joined by commas, the values suit [`crate::Interpreter::run`].
    pub arguments: Vec<(String, String)>,
    /// The rest of the input: memory, `vscale` and the denormal mode, where they matter.
    pub surroundings: Vec<String>,
    /// Where the sides differ, such as `the result`.
    pub place: String,
    /// What the source has there.
    pub source: String,
    /// What the target has there.
    pub target: String,
    /// Where in the target the poison or undefined behaviour began.
    pub origin: Option<String>,
    /// What kind of thing the origin is.
    #[serde(default)]
    pub origin_kind: Option<OriginKind>,
    /// The corner of the LangRef that it needs, if any.
    #[serde(default)]
    pub fine_print: Option<FinePrint>,
    /// `None` in a witness that was stored before irmut ranked them.
    #[serde(default)]
    pub(crate) severity: Option<Severity>,
}

impl fmt::Display for Miscompile {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "@{} is miscompiled in {}", self.function, self.place)?;
        self.write_details(out)
    }
}

/// What a witness has for a side that runs for ever or halts.
pub(crate) const NO_RETURN: &str = "does not return";

impl Miscompile {
    /// Whether the source runs for ever, or halts, on this input.
    pub fn source_never_returns(&self) -> bool {
        self.source == NO_RETURN
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity.unwrap_or(self.fault.usual_severity())
    }

    pub(crate) fn mark_as(&mut self, fine_print: FinePrint) {
        (self.severity, self.fine_print) = (Some(Severity::FinePrint), Some(fine_print));
    }

    pub(crate) fn write_details(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let arguments: Vec<_> =
            self.arguments.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        writeln!(
            out,
            "  arguments: {}",
            if arguments.is_empty() { "none".into() } else { arguments.join(", ") }
        )?;
        for line in &self.surroundings {
            writeln!(out, "  given:     {line}")?;
        }
        write!(out, "  source:    {}\n  target:    {}", self.source, self.target)?;
        self.origin.iter().try_for_each(|origin| write!(out, "\n  began at:  {origin}"))
    }
}
