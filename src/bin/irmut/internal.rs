//! Internal functions. Passes may change what one does in step with its callers, so it is judged as they
//! run it, or else in a [second run](crate::second_run).

use std::collections::HashSet;

use irmut::ir::Module;
use irmut_run::Outcome;

/// The names of a module's internal functions, by what an outcome has seen of them.
#[derive(Default, serde::Serialize)]
pub struct Internal {
    /// A caller ran these.
    pub compared: Vec<String>,
    /// These have a verdict of their own.
    pub judged_alone: Vec<String>,
    pub not_compared: Vec<String>,
}

impl Internal {
    pub fn new(module: &Module, outcome: &Outcome) -> Self {
        let reports = || outcome.functions().iter().map(|function| &function.report);
        let ran = HashSet::<&String>::from_iter(reports().flat_map(|report| &report.callees_compared));
        let judged = HashSet::<&String>::from_iter(reports().map(|report| &report.name));
        let mut all = Self::default();
        let internal = module.functions().into_iter().filter(|it| !it.is_declaration() && it.is_internal());
        for name in internal.map(|function| function.name()) {
            let list = match (judged.contains(&name), ran.contains(&name)) {
                (true, _) => &mut all.judged_alone,
                (_, true) => &mut all.compared,
                _ => &mut all.not_compared,
            };
            list.push(name);
        }
        all
    }
}
