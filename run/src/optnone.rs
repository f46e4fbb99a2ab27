//! Functions that are `optnone`. Nearly all passes skip them, so that they come out unchanged says nothing.

use std::collections::HashSet;

use irmut_ir::{Function, Module, Opcode, Slot};
use irmut_oracle::{Reason, Verdict};

use crate::{Outcome, Output};

/// The `optnone` functions of a module, as they were before the passes.
#[derive(Default)]
pub(crate) struct Optnone {
    /// The name and the body of each.
    functions: Vec<(String, Vec<Opcode>)>,
    is_whole_module: bool,
}

/// Printing a function takes time in the size of its module, so its operations stand in for its text.
fn body(function: Function<'_>) -> Vec<Opcode> {
    function.instructions().map(|instruction| instruction.opcode()).collect()
}

impl Optnone {
    pub fn of(module: Option<&Module>) -> Self {
        let mut definitions = module.map(Module::functions).unwrap_or_default();
        definitions.retain(|function| !function.is_declaration());
        let marked = definitions.iter().filter(|function| function.attributes(Slot::Function).has("optnone"));
        let functions = Vec::from_iter(marked.map(|&function| (function.name(), body(function))));
        Self { is_whole_module: !functions.is_empty() && functions.len() == definitions.len(), functions }
    }

    /// Makes the outcome inconclusive for each of them that the passes left as it was.
    pub fn without_credit(&self, mut outcome: Outcome, output: &Output) -> Outcome {
        match (&mut outcome, output) {
            (Outcome::Unjudged, _) if self.is_whole_module => return Outcome::Undecided(Reason::Skipped),
            (Outcome::Judged(judged), Output::Comparable(_, result)) if !self.functions.is_empty() => {
                let is_skipped =
                    |(name, before): &&(String, _)| result.function(name).map(body).as_ref() == Some(before);
                let skipped: HashSet<_> = self.functions.iter().filter(is_skipped).map(|it| &it.0).collect();
                for report in judged.iter_mut().map(|it| &mut it.report) {
                    if report.verdict == Verdict::Ok && skipped.contains(&report.name) {
                        (report.verdict, report.blocks) = (Verdict::Inconclusive(Reason::Skipped), 0);
                    }
                }
            }
            _ => {}
        }
        outcome
    }
}
