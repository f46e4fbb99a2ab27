//! Keeps going after a finding, and groups findings by their signature.

use std::collections::BTreeMap;
use std::time::Duration;

use irmut_process::Limits;
use irmut_process::child;
use irmut_run::Harness;

use crate::isolated::MEMORY_BYTES;
use crate::{Finding, RunError, Signature, Verdict, run_isolated};

/// The findings with one signature.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Group {
    /// How many inputs showed it.
    pub hits: u64,
    /// The smallest of them.
    pub input: Vec<u8>,
    /// What that one showed.
    pub finding: Finding,
}

/// What many inputs have shown.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Survey {
    /// Inputs by the [name](Verdict::name) of their verdict.
    pub verdicts: BTreeMap<&'static str, u64>,
    /// The inconclusive ones, by their reason in words.
    pub reasons: BTreeMap<String, u64>,
    /// The findings.
    pub groups: BTreeMap<Signature, Group>,
}

impl Survey {
    /// Runs [vetted](irmut_ir::Reader::vet) inputs, counts their verdicts and returns them.
    ///
    /// One child runs as many as it can, since a fork costs more than a small input. The input on
    /// which it dies or runs out of time is run again alone.
    pub fn run(
        &mut self,
        harness: &mut Harness,
        inputs: &[Vec<u8>],
        timeout: Duration,
    ) -> Result<Vec<Verdict>, RunError> {
        let mut verdicts = Vec::new();
        while verdicts.len() < inputs.len() {
            let rest = &inputs[verdicts.len()..];
            let child = child::run(Limits { time: timeout, memory_bytes: MEMORY_BYTES }, |parent| {
                let outcomes = rest.iter().map_while(|input| harness.run(input, &mut ()).ok());
                outcomes.for_each(|outcome| parent.send(&Verdict::from(outcome)));
            })?;
            verdicts.extend(child.messages);
            if let Some(input) = inputs.get(verdicts.len()) {
                verdicts.push(run_isolated(harness, input, timeout)?);
            }
        }
        inputs.iter().zip(&verdicts).for_each(|(input, verdict)| self.add(input, verdict));
        Ok(verdicts)
    }

    /// Counts a verdict that was reached elsewhere.
    pub fn add(&mut self, input: &[u8], verdict: &Verdict) {
        *self.verdicts.entry(verdict.name()).or_default() += 1;
        match verdict {
            Verdict::Inconclusive { detail, .. } => *self.reasons.entry(detail.clone()).or_default() += 1,
            Verdict::Found(finding) => {
                let group = |hits| Group { hits, input: input.to_vec(), finding: finding.clone() };
                let known = self.groups.entry(finding.signature()).or_insert_with(|| group(0));
                known.hits += 1;
                if input.len() < known.input.len() {
                    *known = group(known.hits);
                }
            }
            _ => {}
        }
    }
}
