//! A fault of LLVM's on one input, as facts. Only reports put them into words.

use std::fmt;
use std::time::Duration;

use irmut_oracle::{Fault, FinePrint, Miscompile, Severity, Suspicion};
use serde::{Deserialize, Serialize};

use crate::last_words::{LastWords, Topic, gist};
use crate::{Blame, Frame};

/// The kind of a fault. Stored files have these names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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

    /// Whether it takes the oracle to see a fault of this kind.
    pub fn is_of_meaning(self) -> bool {
        matches!(self, Self::Miscompile | Self::Suspicious)
    }
}

/// The sudden end of a process.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    /// The signal's name, or that `exit` was called.
    pub signal: String,
    /// What LLVM said.
    pub words: LastWords,
}

impl Crash {
    /// A crash by `signal`, of a process that had printed `stderr`.
    pub fn new(signal: &str, stderr: &str) -> Self {
        Self { signal: signal.to_owned(), words: LastWords::read(stderr) }
    }

    /// What LLVM said, without names, numbers and types; else the signal.
    pub fn gist(&self) -> String {
        Some(gist(self.words.headline())).filter(|gist| !gist.is_empty()).unwrap_or(self.signal.clone())
    }
}

/// How a fault shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Symptom {
    /// The passes crashed.
    Crash(Crash),
    /// The passes were stopped after this time, and had said this.
    Hang(Duration, LastWords),
    /// The verifier has this complaint of the result.
    InvalidIr(String),
    /// The result is so broken that the verifier crashed.
    Unverifiable(Crash),
    /// The oracle has an input on which the result is wrong.
    Miscompile(Box<Miscompile>),
    /// The oracle has an input on which the result differs by more than rounding explains.
    Suspicious(Box<Suspicion>),
}

impl fmt::Display for Symptom {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (what, words) = match self {
            Self::Crash(crash) => (crash.signal.clone(), &crash.words),
            Self::Hang(time, words) => (format!("still running after {} s", time.as_secs_f32()), words),
            Self::Unverifiable(it) => (format!("the result cannot be verified: {}", it.signal), &it.words),
            Self::InvalidIr(complaint) => return complaint.fmt(out),
            Self::Miscompile(witness) => return witness.fmt(out),
            Self::Suspicious(suspicion) => return suspicion.fmt(out),
        };
        out.write_str(format!("{what}\n{}", words.text).trim_end())
    }
}

/// A fault of LLVM's on one input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// How it shows.
    pub symptom: Symptom,
    /// The pass at fault, where known.
    pub blame: Option<Blame>,
    /// LLVM's frames at a crash, innermost first. For a hang, those that it never left.
    pub backtrace: Vec<Frame>,
}

impl From<Symptom> for Finding {
    fn from(symptom: Symptom) -> Self {
        Self { symptom, blame: None, backtrace: Vec::new() }
    }
}

impl Finding {
    /// What kind of fault it is.
    pub fn kind(&self) -> Kind {
        match self.symptom {
            Symptom::Crash(_) => Kind::Crash,
            Symptom::Hang(..) => Kind::Hang,
            Symptom::InvalidIr(_) | Symptom::Unverifiable(_) => Kind::InvalidIr,
            Symptom::Miscompile(_) => Kind::Miscompile,
            Symptom::Suspicious(_) => Kind::Suspicious,
        }
    }

    /// The name of the pass at fault, where known.
    pub fn pass(&self) -> Option<&str> {
        self.blame.as_ref().map(|blame| &*blame.pass)
    }

    /// The input on which the two sides differ, and what each makes of it.
    pub fn witness(&self) -> Option<&Miscompile> {
        match &self.symptom {
            Symptom::Miscompile(witness) => Some(witness),
            Symptom::Suspicious(suspicion) => Some(&suspicion.difference),
            _ => None,
        }
    }

    /// What LLVM's last words were about, if the passes crashed.
    pub fn topic(&self) -> Option<&Topic> {
        if let Symptom::Crash(crash) = &self.symptom { Some(&crash.words.topic) } else { None }
    }

    /// How much the fault matters.
    pub fn severity(&self) -> Severity {
        self.witness().map_or(Severity::Crash, Miscompile::severity)
    }

    /// The corner of the LangRef that the fault needs, if any.
    pub fn fine_print(&self) -> Option<FinePrint> {
        self.witness()?.fine_print
    }

    /// Whether LLVM ran out of time or memory. Where that happens says little about why.
    pub fn is_runaway(&self) -> bool {
        self.kind() == Kind::Hang || self.topic() == Some(&Topic::OutOfMemory)
    }

    /// Whether LLVM died only to say, in so many words, that it does not support the input.
    pub fn is_refusal(&self) -> bool {
        self.topic() == Some(&Topic::Refusal)
    }

    /// Whether LLVM died of a complaint of the machine verifier.
    pub fn fails_machine_verifier(&self) -> bool {
        matches!(self.topic(), Some(Topic::BadMachineCode { .. }))
    }

    /// Whether the fault is a miscompile of just a NaN's bits.
    pub fn changes_only_a_nan(&self) -> bool {
        self.witness().is_some_and(|witness| witness.fault == Fault::NanBits)
    }
}
