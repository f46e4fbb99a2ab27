//! Keeps going after a finding, and groups findings by their signature.

use std::collections::BTreeMap;

use irmut_run::{Harness, Outcome, RunError, Sandbox};

use crate::Signature;
use crate::examine::unless_refused;

/// What many inputs have shown.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The number of inputs, by the [name](Outcome::name) of their outcome.
    pub outcomes: BTreeMap<&'static str, u64>,
    /// The number of inconclusive inputs, by their reason in words.
    pub reasons: BTreeMap<String, u64>,
    /// The number of findings, by their signature.
    pub groups: BTreeMap<Signature, u64>,
}

impl Survey {
    /// Runs and counts [vetted](irmut_ir::Reader::vet) inputs. Returns the signature of each that has a finding.
    pub fn run(
        &mut self,
        harness: &mut Harness,
        inputs: &[Vec<u8>],
    ) -> Result<Vec<Option<Signature>>, RunError> {
        let outcomes = Sandbox::default().run_each(harness, inputs)?;
        Ok(outcomes
            .into_iter()
            .zip(inputs)
            .map(|(it, input)| self.add(&unless_refused(it, harness, input)))
            .collect())
    }

    fn add(&mut self, outcome: &Outcome) -> Option<Signature> {
        *self.outcomes.entry(outcome.name()).or_default() += 1;
        outcome.doubt().inspect(|reason| *self.reasons.entry(reason.to_string()).or_default() += 1);
        let signature = Signature::of(&outcome.finding()?);
        *self.groups.entry(signature.clone()).or_default() += 1;
        Some(signature)
    }
}
