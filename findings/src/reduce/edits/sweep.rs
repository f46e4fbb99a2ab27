//! Removing what nothing needs.

use std::collections::HashSet;

use irmut_ir::{Module, Opcode, Value};

use super::{Places, runs};

/// Removes all of one kind of litter, and says whether there was any.
pub(super) type Sweep = fn(&mut Module) -> bool;

/// Each may leave work for those after it.
pub(super) const SWEEPS: [Sweep; 4] =
    [Module::remove_unreachable_blocks, dead_code, unused_symbols, unused_parameters];

fn dead_code(module: &mut Module) -> bool {
    let mut pending: Vec<_> = module
        .instructions()
        .filter(|it| it.opcode().is_terminator() || it.opcode().is_pad() || it.has_side_effects())
        .collect();
    let mut live: HashSet<_> = pending.iter().copied().collect();
    while let Some(instruction) = pending.pop() {
        pending
            .extend(instruction.operands().filter_map(Value::as_instruction).filter(|&it| live.insert(it)));
    }
    let dead: Vec<_> = module.instructions().filter(|it| !live.contains(it)).collect();
    dead.iter().for_each(|&instruction| module.erase(*instruction));
    let found = !dead.is_empty();
    module.settle();
    found
}

/// A visible function is what the passes work on, so it counts as used.
fn removable_symbols(module: &Module) -> Vec<Value<'_>> {
    let functions = module.functions().into_iter().filter(|it| it.is_declaration() || it.is_internal());
    let symbols =
        functions.map(|function| *function).chain(module.globals().into_iter().map(|global| *global));
    symbols.filter(|symbol| !symbol.is_used() && symbol.may_be_erased()).collect()
}

fn unused_symbols(module: &mut Module) -> bool {
    let mut found = false;
    while let symbols @ [_, ..] = &removable_symbols(module)[..] {
        symbols.iter().for_each(|&symbol| module.erase(symbol));
        found = true;
    }
    module.settle();
    found
}

fn removable_parameters(module: &Module) -> Vec<(irmut_ir::Function<'_>, Value<'_>)> {
    let functions = module.functions().into_iter().filter(|it| !it.is_declaration() && !it.is_used());
    let parameters = functions.flat_map(|function| function.parameters().map(move |it| (function, it)));
    parameters.filter(|(_, parameter)| !parameter.is_used()).collect()
}

fn unused_parameters(module: &mut Module) -> bool {
    let unused = removable_parameters(module);
    unused.iter().for_each(|&(function, parameter)| module.remove_parameter(function, parameter));
    let found = !unused.is_empty();
    module.settle();
    found
}

/// All sweeps at once, then each alone.
pub(super) fn one_sweep(module: &mut Module, place: usize) -> bool {
    let sweeps = if place == 0 { Some(&SWEEPS[..]) } else { SWEEPS.get(place - 1..place) };
    sweeps.inspect(|sweeps| sweeps.iter().for_each(|sweep| _ = sweep(module))).is_some()
}

/// For when the bug needs some of what a sweep would take.
pub(super) fn unused_singly<'m>(module: &'m Module, places: &mut Places<'m>) {
    for symbol in removable_symbols(module) {
        places.offer(move || module.erase(symbol));
    }
    for (function, parameter) in removable_parameters(module) {
        places.offer(move || module.remove_parameter(function, parameter));
    }
    for function in module.functions().into_iter().filter(|function| !function.is_used()) {
        let returns: Vec<_> = function.instructions().filter(|it| it.opcode() == Opcode::Ret).collect();
        if returns.iter().any(|it| it.operand_count() == 1)
            && returns.iter().all(|it| it.operands().all(|value| value.as_instruction().is_none()))
        {
            places.offer(move || super::code::set_result(module, function, |_| None));
        }
    }
}

/// Turns runs of definitions into declarations.
pub(super) fn bodies(module: &mut Module, place: usize) -> bool {
    let count = module.functions().iter().filter(|function| !function.is_declaration()).count();
    runs(count, 1).nth(place).filter(|_| count > 1).map(|run| module.remove_bodies(run)).is_some()
}
