//! Internal functions. Passes may change what one does in step with its callers, so it is first judged only as
//! they run it. Those that no caller has run are then made visible, and the module is run a second time.

use std::collections::HashSet;

use irmut::ir::Module;
use irmut_run::{Job, Outcome};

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

/// The second run of a module.
pub struct SecondRun {
    pub job: Job,
    pub input: Vec<u8>,
}

impl SecondRun {
    /// What a reader must know of a finding in it.
    pub const REMARK: &str = "No caller ran this internal code, so irmut made it visible, as --function does. \
                              The bug may not show while it is internal.";

    /// `None` if the first run has left out no function that is in use, or was for named functions alone.
    pub fn after(job: &Job, input: &[u8], outcome: &Outcome) -> Option<Self> {
        let mut oracle = job.oracle.clone().filter(|oracle| oracle.functions.is_empty())?;
        let module = Module::parse(input).ok().filter(|_| !outcome.functions().is_empty())?;
        let missed = Internal::new(&module, outcome).not_compared;
        let missed = missed.iter().filter_map(|name| module.function(name));
        let missed = Vec::from_iter(missed.filter(|function| function.is_used()));
        missed.iter().for_each(|function| function.expose());
        oracle.functions = missed.iter().map(|function| function.name()).collect();
        (!missed.is_empty()).then(|| Self {
            job: Job { oracle: Some(oracle), ..job.clone() },
            input: module.to_text().into_bytes(),
        })
    }
}
