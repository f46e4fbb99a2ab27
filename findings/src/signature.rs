//! What groups findings before they are reduced.

use std::fmt;

use irmut_run::last_words::stable_words;
use irmut_run::{Finding, Symptom};
use serde::Serialize;

/// The kind of a finding, the pass at fault and the symptom, without names, numbers or types.
///
/// It is the same on every run and machine. Two bugs in one pass may share it, and one bug may
/// show under a few; a [`Cause`](crate::Cause) tells them apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(transparent)]
pub struct Signature(String);

const SYMPTOM_WORDS: usize = 8;

impl Signature {
    /// The signature of a finding.
    pub fn of(finding: &Finding) -> Self {
        let symptom = match (&finding.symptom, finding.witness()) {
            (_, Some(witness)) => {
                format!(
                    "{} {}",
                    witness.fault.name(),
                    witness.origin_kind.as_ref().map_or("", |it| it.name())
                )
            }
            (Symptom::Crash(crash) | Symptom::Unverifiable(crash), _) => {
                format!("{} {}", crash.signal, crash.words.text.lines().next().unwrap_or_default())
            }
            (Symptom::InvalidIr(complaint), _) => complaint.lines().next().unwrap_or_default().to_owned(),
            // The time limit says nothing about the cause of a hang.
            _ => String::new(),
        };
        let words = stable_words(&symptom).take(SYMPTOM_WORDS);
        let parts =
            [finding.kind().name(), finding.pass().unwrap_or("unknown-pass")].into_iter().chain(words);
        let plain = parts
            .flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric()))
            .filter(|part| !part.is_empty());
        Self(plain.collect::<Vec<_>>().join("-").to_lowercase())
    }
}

impl fmt::Display for Signature {
    /// Only lower-case letters, digits and hyphens, so that it can name a file.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use irmut_run::Crash;

    use super::*;

    #[test]
    fn names_and_numbers_do_not_split_a_group() {
        let crash = |signal, said| {
            let symptom = Symptom::Crash(Crash::new(signal, said));
            Signature::of(&Finding { blame: Some("gvn".into()), ..symptom.into() }).to_string()
        };
        for said in ["LLVM ERROR: no slot for %a at 0x12", "LLVM ERROR: no slot for %bc at 0x7"] {
            assert_eq!(crash("SIGABRT", said), "crash-gvn-sigabrt-llvm-error-no-slot-for-at");
        }
        assert_ne!(crash("SIGABRT", ""), crash("SIGSEGV", ""));
    }
}
