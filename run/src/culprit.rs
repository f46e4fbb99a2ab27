//! Naming the pass at fault in a finding.

use irmut_ir::Module;
use irmut_oracle::{Baseline, Report, Verdict};

use crate::{Harness, Outcome, Probe, Unusable};

/// A miscompile that took a lucky input to find must not slip past the pass that made it, yet a
/// full search after each pass would take minutes. So the search is a few times as long as was needed.
const INPUTS_PER_TRIED: usize = 4;
const LEAST_INPUTS: usize = 256;

/// In a larger module, a function is only checked again when its own text has changed.
const SMALL_MODULE: usize = 500;

/// The pass that broke a function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Culprit {
    /// Its name in a pipeline.
    pub pass: String,
    /// The function as the pass got it.
    pub before: String,
    /// The function as the pass left it.
    pub after: String,
}

impl Harness {
    pub(crate) fn blame_miscompile(
        &mut self,
        input: &[u8],
        function: &str,
        Report { verdict, inputs, .. }: &Report,
        probe: &mut dyn Probe,
    ) -> Result<Option<Culprit>, Unusable> {
        let mut settings = self.oracle_settings();
        settings.enough = irmut_oracle::Severity::FinePrint;
        let tried = (inputs.compared + inputs.undefined + inputs.undecided.values().sum::<u64>()) as usize;
        settings.inputs = (INPUTS_PER_TRIED * tried).clamp(LEAST_INPUTS, settings.inputs.max(LEAST_INPUTS));
        let text = |module: &Module| {
            module.function(function).map(|function| function.to_string()).unwrap_or_default()
        };
        let (module, mut culprit) = (self.load(input)?, None);
        let (source, mut before) = (Baseline::new(&module), text(&module));
        let is_small = module.instructions().nth(SMALL_MODULE).is_none();
        let damage = |module: &Module| {
            let after = text(module);
            let is_broken = (is_small || after != before)
                && module.verify().is_ok()
                && match source.check_function(module, function, &settings) {
                    Verdict::Suspicious(_) => matches!(verdict, Verdict::Suspicious(_)),
                    other => matches!(other, Verdict::Miscompile(_)),
                };
            let before = std::mem::replace(&mut before, after.clone());
            is_broken.then_some((before, after))
        };
        self.stage.blame(module, damage, |blame, (before, after)| {
            probe.blamed(blame.position);
            culprit = Some(Culprit { pass: blame.pass, before, after });
        })?;
        Ok(culprit)
    }

    pub(crate) fn blame_invalid(
        &mut self,
        input: &[u8],
        complaint: String,
        probe: &mut dyn Probe,
    ) -> Result<Outcome, Unusable> {
        let (module, mut outcome) = (self.load(input)?, Outcome::InvalidIr { pass: None, complaint });
        self.stage.blame_invalid(module, |blame, complaint| {
            probe.blamed(blame.position);
            outcome = Outcome::InvalidIr { pass: Some(blame.pass), complaint };
        })?;
        Ok(outcome)
    }
}
