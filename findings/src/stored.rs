//! A finding as `finding.json` and `irmut check --json` have it. These types are the format, so they
//! only ever gain fields that have defaults. The working types behind them are free to change.

use irmut_oracle::{Fault, FinePrint, Miscompile, Severity};
use irmut_run::{Finding, Frame, Kind, Symptom};
use serde::{Deserialize, Serialize};

/// What a reproducer shows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredFinding {
    /// What kind of fault it is.
    pub kind: Kind,
    /// The pass at fault, where known.
    pub pass: Option<String>,
    /// The signal, what LLVM said, or the miscompile in words.
    pub detail: String,
    /// The input that shows a miscompile, and what each side makes of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub witness: Option<StoredWitness>,
    /// Why rounding does not explain a suspicious witness.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<StoredEvidence>,
    /// LLVM's frames at a crash, innermost first. For a hang, those that it never left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub backtrace: Vec<Frame>,
}

/// The stored form of a [`Miscompile`], which describes the fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredWitness {
    pub(crate) function: String,
    fault: Fault,
    arguments: Vec<(String, String)>,
    surroundings: Vec<String>,
    place: String,
    source: String,
    target: String,
    origin: Option<String>,
    #[serde(default)]
    fine_print: Option<FinePrint>,
    /// `None` in a witness that was stored before irmut ranked them.
    #[serde(default)]
    severity: Option<Severity>,
}

/// The stored form of an [`irmut_oracle::Evidence`], which describes the fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredEvidence {
    bits: u32,
    stable_bits: u32,
    kept_bits: u32,
    wide_source: String,
    wide_target: String,
}

impl From<&Finding> for StoredFinding {
    fn from(finding: &Finding) -> Self {
        let witness = finding.witness().cloned().map(|witness| {
            let severity = Some(witness.severity());
            let Miscompile { function, fault, arguments, surroundings, place, source, target, .. } = witness;
            let Miscompile { origin, fine_print, .. } = witness;
            StoredWitness {
                function,
                fault,
                arguments,
                surroundings,
                place,
                source,
                target,
                origin,
                fine_print,
                severity,
            }
        });
        let evidence = match finding.symptom.clone() {
            Symptom::Suspicious(suspicion) => {
                let irmut_oracle::Evidence { bits, stable_bits, kept_bits, wide_source, wide_target, .. } =
                    suspicion.evidence;
                Some(StoredEvidence { bits, stable_bits, kept_bits, wide_source, wide_target })
            }
            _ => None,
        };
        let (pass, detail) = (finding.pass().map(str::to_owned), finding.symptom.to_string());
        Self { kind: finding.kind(), pass, detail, witness, evidence, backtrace: finding.backtrace.clone() }
    }
}

impl StoredFinding {
    /// How much the fault matters.
    pub fn severity(&self) -> Severity {
        match &self.witness {
            None => Severity::Crash,
            Some(_) if self.kind == Kind::Suspicious => Severity::FinePrint,
            Some(witness) => witness.severity.unwrap_or(witness.fault.usual_severity()),
        }
    }

    /// The corner of the LangRef that the fault needs, if any.
    pub fn fine_print(&self) -> Option<FinePrint> {
        self.witness.as_ref()?.fine_print
    }
}
