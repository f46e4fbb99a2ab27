//! The second run of a module, for the code that no input got to in the first.
//!
//! Such code lies in an internal function that its callers never enter that way, or behind a callee that needs
//! more sense from a declared function than a made-up answer has. So the second run judges functions on their own.

use std::collections::HashSet;

use irmut::ir::{Function, Instruction, Module, Slot};
use irmut_run::{Job, Outcome};

use crate::internal::Internal;

pub struct SecondRun {
    pub job: Job,
    pub input: Vec<u8>,
}

impl SecondRun {
    /// What a reader must know of a finding in it.
    pub const REMARK: &str = "No input showed this in the module as it is, so irmut made internal functions visible \
                              and only declared some callees. The bug is LLVM's, but the program may not meet it.";

    /// `None` if it would add nothing to the first run, which had this outcome.
    pub fn after(job: &Job, input: &[u8], outcome: &Outcome) -> Option<Self> {
        let mut oracle = job.oracle.clone().filter(|_| !outcome.functions().is_empty())?;
        let module = Module::parse(input).ok()?;
        let reports = outcome.functions().iter().filter(|it| it.finding().is_none()).map(|it| &it.report);
        let unfinished = reports.filter(|it| it.blocks_compared < it.blocks && !job.generates_code());
        let unfinished = Vec::from_iter(unfinished.filter_map(|report| module.function(&report.name)));

        let mut due = Vec::new();
        if oracle.functions.is_empty() {
            let Internal { compared, not_compared, .. } = Internal::new(&module, outcome);
            let names = not_compared.iter().chain(compared.iter().filter(|_| !unfinished.is_empty()));
            due.extend(names.filter_map(|name| module.function(name)).filter(|function| function.is_used()));
            due.iter().for_each(|function| function.expose());
        }
        if !unfinished.is_empty() {
            let callers = declare_callees_that_leave(&module);
            due.extend(unfinished.into_iter().filter(|function| callers.contains(function)));
        }
        oracle.functions = due.iter().map(|function| function.name()).collect();
        (!due.is_empty()).then(|| Self {
            job: Job { oracle: Some(oracle), ..job.clone() },
            input: module.to_text().into_bytes(),
        })
    }
}

fn calls_of(function: Function<'_>) -> impl Iterator<Item = Instruction<'_>> {
    let users = function.users().into_iter().filter_map(|user| user.as_instruction());
    users.filter(move |user| user.callee() == Some(function))
}

/// The definitions whose work depends on what an unknown function gives back, in the module's order.
fn functions_that_leave(module: &Module) -> Vec<Function<'_>> {
    let returns = |function: &Function<'_>| !function.attributes(Slot::Function).has("noreturn");
    let is_unknown = |function: &Function<'_>| {
        function.is_declaration() && !function.name().starts_with("llvm.") && !function.is_library_function()
    };
    let mut pending = Vec::from_iter(module.functions().into_iter().filter(is_unknown));
    let mut leaving = HashSet::new();
    while let Some(callee) = pending.pop() {
        let callers = calls_of(callee).filter(|_| returns(&callee)).map(|call| call.function());
        pending.extend(callers.filter(|&caller| leaving.insert(caller)));
    }
    module.functions().into_iter().filter(|function| leaving.contains(function)).collect()
}

/// Sends the calls of each such function to a declaration like it, and returns the functions that make those calls.
/// Other callees stay, since a bug may need them inlined.
fn declare_callees_that_leave(module: &Module) -> HashSet<Function<'_>> {
    let mut callers = HashSet::new();
    for function in functions_that_leave(module) {
        let declared = module.add_function(&format!("{}.declared", function.name()), function.signature());
        declared.set_calling_convention(function.calling_convention());
        let parameters = (0..function.parameters().count()).map(Slot::Parameter);
        for slot in parameters.chain([Slot::Return, Slot::Function]) {
            declared.attributes(slot).add_all(function.attributes(slot));
        }
        // A function in an address space of its own has another type.
        for call in calls_of(function).filter(|_| declared.ty() == function.ty()) {
            call.set_operand(call.operand_count() - 1, *declared);
            callers.insert(call.function());
        }
    }
    callers
}
