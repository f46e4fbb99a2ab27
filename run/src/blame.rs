//! Finding the first pass that did the damage, and the module as that pass got it. Looking after
//! each pass is too slow for every input, so it takes a run of its own.
//!
//! Each method hands its result to `found` at once, since a later pass may end the process.

use irmut_ir::{Module, PassEvent};

use crate::stage::Step;
use crate::{Stage, Unusable};

/// In a module of up to this many instructions, no pass is believed when it says that it changed nothing.
const SMALL_MODULE: usize = 500;

/// A pass at fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blame {
    /// Its name in a pipeline.
    pub pass: String,
    /// How many passes had started before it.
    pub position: usize,
}

impl Stage {
    /// Finds the first pass whose result fails the verifier, and the verifier's complaint.
    pub fn blame_invalid(
        &mut self,
        module: Module,
        found: impl FnOnce(Blame, String),
    ) -> Result<(), Unusable> {
        let complaint = |_, result: Result<&Module, &str>| match result {
            Ok(module) => module.verify().err(),
            Err(complaint) => Some(complaint.to_owned()),
        };
        self.first_with(module, complaint, found)
    }

    /// Finds the first pass in whose result `damage` sees something. That result may be invalid.
    pub fn blame<D>(
        &mut self,
        module: Module,
        mut damage: impl FnMut(&Module) -> Option<D>,
        found: impl FnOnce(Blame, D),
    ) -> Result<(), Unusable> {
        let mut fingerprint = is_small(&module).then(|| module.fingerprint());
        let damage = |event, result: Result<&Module, &str>| {
            let module = result.ok()?;
            // Some passes, such as loop-idiom, change a function and say that they did not.
            let now = fingerprint.map(|_| module.fingerprint());
            let differs = std::mem::replace(&mut fingerprint, now) != now;
            (event == PassEvent::Changed || differs).then(|| damage(module))?
        };
        self.first_with(module, damage, found)
    }

    /// Finds the module as the pass at a [position](Blame::position) gets it.
    pub fn input_of(
        &mut self,
        module: Module,
        position: usize,
        mut found: impl FnMut(&Module),
    ) -> Result<(), Unusable> {
        self.engine.trace(&self.settings, module, &mut |step| {
            if (step.event, step.position) == (PassEvent::Starting, position) {
                (step.module)(&mut |module| module.into_iter().for_each(&mut found));
            }
        })
    }

    fn first_with<D>(
        &mut self,
        module: Module,
        mut damage: impl FnMut(PassEvent, Result<&Module, &str>) -> Option<D>,
        found: impl FnOnce(Blame, D),
    ) -> Result<(), Unusable> {
        let mut found = Some(found);
        self.engine.trace(&self.settings, module, &mut |Step { event, pass, position, module }| {
            if event != PassEvent::Starting && found.is_some() {
                module(&mut |result| {
                    if let Some(damage) = damage(event, result)
                        && let Some(found) = found.take()
                    {
                        found(Blame { pass: pass.to_owned(), position }, damage);
                    }
                });
            }
        })
    }
}

fn is_small(module: &Module) -> bool {
    module.instructions().nth(SMALL_MODULE).is_none()
}
