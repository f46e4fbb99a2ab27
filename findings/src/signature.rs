//! A finding's symptom, which is known before it is reduced.

use std::fmt;

use irmut_run::message::stable_words;
use serde::{Deserialize, Serialize};

use crate::{Finding, Kind};

/// The kind of a finding, the pass at fault and the symptom, without names, numbers or types.
///
/// It is the same on every run and machine. Two bugs in one pass may share it, and one bug may
/// show under a few; a [`Cause`](crate::Cause) tells them apart.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Signature(String);

const SYMPTOM_WORDS: usize = 8;

impl Finding {
    /// What other findings with this symptom will share.
    pub fn signature(&self) -> Signature {
        let symptom = match (&self.witness, self.kind) {
            (Some(witness), _) => [Some(witness.fault.name()), witness.origin.as_deref().map(operation)]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" "),
            // The time limit says nothing about the cause.
            (_, Kind::Hang) => String::new(),
            // A crash has the signal on its first line, and any message on the next.
            (_, Kind::Crash) => self.detail.lines().take(2).collect::<Vec<_>>().join(" "),
            _ => self.detail.lines().next().unwrap_or_default().to_owned(),
        };
        let words = stable_words(&symptom).take(SYMPTOM_WORDS);
        let parts =
            [self.kind.name(), self.pass.as_deref().unwrap_or("unknown-pass")].into_iter().chain(words);
        let plain = parts
            .flat_map(|part| part.split(|c: char| !c.is_ascii_alphanumeric()))
            .filter(|part| !part.is_empty());
        Signature(plain.collect::<Vec<_>>().join("-").to_lowercase())
    }
}

/// The opcode or intrinsic in an instruction's text. For other origins, the word that tells them apart.
pub(crate) fn operation(origin: &str) -> &str {
    if let Some((_, name)) = origin.split_once("@llvm.") {
        let mut name = name.split('(').next().unwrap_or_default();
        while let Some((stem, _)) =
            name.rsplit_once('.').filter(|(_, last)| last.contains(|c: char| c.is_ascii_digit()))
        {
            name = stem;
        }
        return name;
    }
    match origin.split_once(" = ") {
        Some((_, instruction)) => instruction.split(' ').find(|word| !word.ends_with("tail")),
        None if origin.contains([',', '%', '@']) => origin.split(' ').find(|word| !word.ends_with("tail")),
        None => origin.rsplit(' ').next(),
    }
    .unwrap_or_default()
}

impl fmt::Display for Signature {
    /// Only lower-case letters, digits and hyphens, so that it can name a file.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_cut_down_to_its_operation() {
        for (origin, expected) in [
            ("%r = add nsw i32 %x, 1", "add"),
            ("%1 = tail call <2 x i8> @llvm.uadd.sat.v2i8(<2 x i8> %a, <2 x i8> %b)", "uadd.sat"),
            ("%v = tail call i8 @g(i8 0)", "call"),
            ("br i1 %c, label %a, label %b", "br"),
            ("unreachable", "unreachable"),
            ("poison in the input", "input"),
        ] {
            assert_eq!(operation(origin), expected);
        }
    }

    #[test]
    fn names_and_numbers_do_not_split_a_group() {
        let crash = |detail: &str| Finding::new(Kind::Crash, Some("gvn".into()), detail.into()).signature();
        assert_eq!(
            crash("SIGABRT\nLLVM ERROR: no slot for %a at 0x12").to_string(),
            "crash-gvn-sigabrt-llvm-error-no-slot-for-at"
        );
        assert_eq!(
            crash("SIGABRT\nLLVM ERROR: no slot for %a at 0x12"),
            crash("SIGABRT\nLLVM ERROR: no slot for %bc at 0x7")
        );
        assert_ne!(crash("SIGABRT"), crash("SIGSEGV"));
    }
}
