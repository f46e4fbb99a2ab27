//! Finding the first pass that did the damage. Looking after each pass is too slow for every input,
//! so it waits for a second run.

use irmut_ir::{Module, PassEvent};
use irmut_oracle::{Baseline, Report, Verdict};

use crate::{Harness, Outcome, Unusable};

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
        source: &Baseline,
        function: &str,
        Report { verdict, inputs, .. }: &Report,
        mut settings: irmut_oracle::Settings,
    ) -> Result<Option<Culprit>, Unusable> {
        let tried = (inputs.compared + inputs.undefined + inputs.undecided.values().sum::<u64>()) as usize;
        settings.inputs = (INPUTS_PER_TRIED * tried).clamp(LEAST_INPUTS, settings.inputs.max(LEAST_INPUTS));
        let text = |module: &Module| {
            module.function(function).map(|function| function.to_string()).unwrap_or_default()
        };
        let (mut module, mut culprit) = (self.load(input)?, None);
        let (mut before, is_small) = (text(&module), module.instructions().nth(SMALL_MODULE).is_none());
        let mut fingerprint = module.fingerprint();
        self.stage.run(&mut module, |event, pass, module| {
            if event == PassEvent::Starting || culprit.is_some() {
                return;
            }
            // Some passes, such as loop-idiom, change a function and say that they did not.
            let is_same =
                is_small && std::mem::replace(&mut fingerprint, module.fingerprint()) == fingerprint;
            if event == PassEvent::Unchanged && (is_same || !is_small) {
                return;
            }
            let after = text(module);
            let is_broken = || {
                module.verify().is_ok()
                    && match source.check_function(module, function, &settings) {
                        Verdict::Suspicious(_) => matches!(verdict, Verdict::Suspicious(_)),
                        other => matches!(other, Verdict::Miscompile(_)),
                    }
            };
            if (is_small || after != before) && is_broken() {
                culprit = Some(Culprit { pass: pass.to_owned(), before: std::mem::take(&mut before), after });
            } else {
                before = after;
            }
        })?;
        Ok(culprit)
    }

    pub(crate) fn blame_invalid(&mut self, input: &[u8], complaint: String) -> Result<Outcome, Unusable> {
        let (mut module, mut first) = (self.load(input)?, None);
        self.stage.run(&mut module, |event, pass, module| {
            if event != PassEvent::Starting && first.is_none() {
                first = module.verify().err().map(|complaint| (Some(pass.to_owned()), complaint));
            }
        })?;
        let (pass, complaint) = first.unwrap_or((None, complaint));
        Ok(Outcome::InvalidIr { pass, complaint })
    }
}
