//! Findings: meeting one without dying of it, reducing it, grouping it by cause, storing it, and
//! describing it to a compiler engineer.

#![forbid(unsafe_code)]

mod advice;
mod catalogue;
mod cause;
mod change;
mod comment;
mod crash_probe;
mod describe;
mod files;
mod fold;
mod functions;
mod html;
mod isolated;
mod known;
mod lesson;
mod lit;
mod location;
mod lock;
mod machine_check;
mod markdown;
mod novelty;
mod origin;
mod pattern;
mod ranking;
mod reach;
mod record;
mod reduce;
mod reduced;
mod refusal;
mod reproducer;
mod set_aside;
mod signature;
mod stats;
mod store;
mod survey;
mod title;
mod verdict;
mod wrong_code;

use irmut_oracle::{Evidence, Miscompile};
use irmut_run::Death;
use serde::{Deserialize, Serialize};

pub use advice::{Advice, fold_advice};
pub use catalogue::KnownBug;
pub use cause::Cause;
pub use comment::markdown_comment;
pub use crash_probe::CrashProbe;
pub use describe::{describe, describe_function, opt_command};
pub use files::{StoreError, is_draft, write_atomically, write_through_draft};
pub use functions::{FunctionVerdict, judge_each_function};
pub use html::{html_report, is_html_report, merged_html_report};
pub use irmut_oracle::{FinePrint, Severity};
pub use irmut_run::Frame;
pub use isolated::{DEFAULT_TIMEOUT, RunError, run_isolated};
pub use known::Known;
#[doc(hidden)]
pub use lesson::{Lesson, Reaction};
pub use lit::{LitTest, Part, Run};
#[doc(hidden)]
pub use lock::{LOCK, lock_folder};
pub use novelty::Novelty;
pub use origin::Origin;
#[doc(hidden)]
pub use ranking::by_severity;
pub use reach::{ChangedLine, Reach};
pub use record::Record;
pub use reduce::Reducer;
pub use reduced::Reduced;
pub use reproducer::{Header, Reproducer};
pub use set_aside::{SET_ASIDE, set_aside};
pub use signature::Signature;
pub use stats::{CampaignStats, Sample};
pub use store::{Store, Triaged};
pub use survey::{Group, Survey};
pub use verdict::{Inputs, Verdict};

/// The former name of [`CrashProbe`].
#[deprecated(note = "it is now called `CrashProbe`")]
pub type Scout = CrashProbe;

/// The kind of a fault in LLVM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A signal, a fatal error or a failed allocation.
    Crash,
    /// The result fails the verifier.
    InvalidIr,
    /// The passes did not finish.
    Hang,
    /// The result does not mean what the input meant.
    Miscompile,
    /// A value that fast-math lets vary has changed by more than rounding explains.
    Suspicious,
}

impl Kind {
    /// The name in reports and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::InvalidIr => "invalid-ir",
            Self::Hang => "hang",
            Self::Miscompile => "miscompile",
            Self::Suspicious => "suspicious",
        }
    }
}

/// A fault of LLVM's on one input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What kind of fault.
    pub kind: Kind,
    /// The pass at fault, where known.
    pub pass: Option<String>,
    /// The signal, what LLVM said, or the miscompile in words.
    pub detail: String,
    /// The input that shows a miscompile, and what each side makes of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<Box<Miscompile>>,
    /// Why rounding does not explain a suspicious witness.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
    /// The miscompiled function before and after the pass at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<(String, String)>,
    /// LLVM's frames at a crash, innermost first. For a hang, those that it never left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backtrace: Vec<Frame>,
    /// How many passes had started before the one at fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    position: Option<usize>,
}

impl Finding {
    /// A finding with these parts.
    pub fn new(kind: Kind, pass: Option<String>, detail: String) -> Self {
        Self {
            kind,
            pass,
            detail,
            witness: None,
            evidence: None,
            change: None,
            backtrace: Vec::new(),
            position: None,
        }
    }

    /// The finding in a death inside `pass`.
    #[doc(hidden)]
    pub fn from_death(death: Death, pass: Option<String>) -> Self {
        let (kind, detail, backtrace) = match death {
            Death::Crash { detail, backtrace } => (Kind::Crash, detail, backtrace),
            Death::Hang { detail, backtrace } => (Kind::Hang, detail, backtrace),
        };
        Self { backtrace, ..Self::new(kind, pass, detail) }
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.witness.as_ref().map_or(Severity::Crash, |witness| match self.kind {
            Kind::Suspicious => Severity::FinePrint,
            _ => witness.severity(),
        })
    }

    /// The corner of the LangRef that it needs, if any.
    pub fn fine_print(&self) -> Option<FinePrint> {
        self.witness.as_ref()?.fine_print
    }

    /// Whether LLVM died in the allocator or at a wild address, which another process may not.
    pub(crate) fn may_depend_on_the_heap(&self) -> bool {
        let is_allocators =
            ["free(): ", "malloc(): ", "corrupted "].iter().any(|words| self.detail.contains(words));
        self.kind == Kind::Crash && (is_allocators || self.detail == "SIGSEGV" && self.backtrace.is_empty())
    }

    /// Whether LLVM died of a complaint of the machine verifier.
    pub(crate) fn fails_machine_verifier(&self) -> bool {
        self.kind == Kind::Crash && self.detail.contains(irmut_run::message::BAD_MACHINE_CODE)
    }

    /// Whether it is a miscompile of just a NaN's bits.
    #[doc(hidden)]
    pub fn changes_only_a_nan(&self) -> bool {
        self.witness.as_ref().is_some_and(|witness| witness.fault == irmut_oracle::Fault::NanBits)
    }

    /// Whether LLVM died only to say, in so many words, that it does not support the input.
    #[doc(hidden)]
    pub fn is_refusal(&self) -> bool {
        self.kind == Kind::Crash && irmut_run::message::is_refusal(&self.detail)
    }

    /// The finding in an outcome, if there is one.
    pub fn from_outcome(outcome: irmut_run::Outcome) -> Option<Self> {
        Verdict::from(outcome).into_finding()
    }
}
