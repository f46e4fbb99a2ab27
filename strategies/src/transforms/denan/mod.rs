//! DeNaN: nothing but a guard consumes a NaN.

mod constants;
mod guard;
mod placement;

use std::collections::HashSet;

use irmut_ir::{Attributes, Flags, FloatClass, Function, Instruction, Module, Opcode, Slot, Value};

use constants::{Cleaner, is_opaque};
use guard::{Guards, holds_float};
use placement::Placement;

/// Guards every definition and cleans every initialiser.
pub(super) fn apply(module: &Module) -> Vec<String> {
    Cleaner::default().clean_globals(module);
    let definitions = module.functions().into_iter().filter(|function| !function.is_declaration());
    definitions.flat_map(|function| guard_function(module, function)).collect()
}

/// Guards one definition, and returns a warning for each value that it had to leave.
pub(crate) fn guard_function<'m>(module: &'m Module, function: Function<'m>) -> Vec<String> {
    let warning = |cause: &str| format!("@{}: {cause}", function.name());
    if function.attributes(Slot::Function).has("naked") {
        let has_floats = sources(function).next().is_some();
        return Vec::from_iter(has_floats.then(|| warning("no guard may stand in a naked function")));
    }
    // First, since a cleaned constant can complete the shape of a guard.
    Cleaner::default().clean_operands(function);
    allow_nan(function.attributes(Slot::Return));

    let guards = Guards::find(function);
    let consumed = guards.consumed_values(function);
    let mut placement = Placement::new(module, function);
    let mut warnings = Vec::new();
    for source in sources(function).collect::<Vec<_>>() {
        match obstacle(source) {
            None => {
                drop_promises(function, source);
                if consumed.contains(&source) {
                    placement.guard(source);
                }
            }
            Some(cause) if consumed.contains(&source) => warnings.push(warning(cause)),
            Some(_) => {}
        }
    }
    if !placement.finish(&guards, is_opaque) {
        warnings.push(warning("a value is left unguarded, since no guard may stand before its user"));
    }
    warnings
}

/// The parameters and results that may be NaNs, reach something other than a guard, and can have one.
pub(crate) fn unguarded(function: Function<'_>) -> Vec<Value<'_>> {
    let mut values: Vec<_> = sources(function).filter(|value| value.is_used()).collect();
    if !values.is_empty() {
        let consumed: HashSet<_> = Guards::find(function).consumed_values(function);
        values.retain(|&value| consumed.contains(&value) && obstacle(value).is_none());
    }
    values
}

/// Guards one of the values that [`unguarded`] lists.
pub(crate) fn guard_value<'m>(module: &'m Module, function: Function<'m>, value: Value<'m>) {
    let guards = Guards::find(function);
    drop_promises(function, value);
    let mut placement = Placement::new(module, function);
    placement.guard(value);
    placement.finish(&guards, |_| false);
}

/// The parameters and results through which a NaN can enter.
fn sources(function: Function<'_>) -> impl Iterator<Item = Value<'_>> {
    let results = function.instructions().filter(|&instruction| can_make_nan(instruction));
    function.parameters().chain(results.map(|result| *result)).filter(|value| holds_float(value.ty()))
}

fn can_make_nan(instruction: Instruction<'_>) -> bool {
    use Opcode::*;
    let passes_along = matches!(
        instruction.opcode(),
        Phi | Select | FNeg | ShuffleVector | ExtractElement | InsertElement | InsertValue
    );
    !passes_along && !matches!(instruction.opcode(), SIToFP | UIToFP)
}

/// Why a source can have no guard.
fn obstacle(source: Value<'_>) -> Option<&'static str> {
    if let Some(instruction) = source.as_instruction() {
        let call = match instruction.opcode() {
            Opcode::BitCast => instruction.operand(0).as_instruction().unwrap_or(instruction),
            _ => instruction,
        };
        if call.is_musttail() {
            return Some(
                "the result of a musttail call is left unguarded, since it must be returned at once",
            );
        }
        if call.intrinsic() == Some("llvm.experimental.deoptimize") {
            return Some(
                "the result of a deoptimize call is left unguarded, since it must be returned at once",
            );
        }
    }
    (source.ty().is_aggregate() && guard::float_paths(source.ty()).is_none())
        .then_some("an aggregate is left unguarded as a whole, since it has too many floating-point members")
}

/// Removes what would make a NaN poison, or let LLVM delete the guard.
fn drop_promises<'m>(function: Function<'m>, source: Value<'m>) {
    function.attributes(Slot::Function).remove("no-nans-fp-math");
    if let Some(instruction) = source.as_instruction() {
        instruction.set_flags(instruction.flags() - Flags::NNAN);
        if instruction.opcode().is_call() {
            allow_nan(instruction.attributes(Slot::Return));
        }
    } else if let Some(index) = function.parameters().position(|parameter| parameter == source) {
        let attributes = function.attributes(Slot::Parameter(index));
        allow_nan(attributes);
        // For a NaN the function now returns something else.
        attributes.remove("returned");
    }
}

fn allow_nan(attributes: Attributes<'_>) {
    let Some(excluded) = attributes.get("nofpclass").and_then(|attribute| attribute.number()) else { return };
    attributes.remove("nofpclass");
    let rest = excluded & !u64::from(FloatClass::NAN.bits());
    if rest != 0 {
        attributes.add("nofpclass", rest);
    }
}
