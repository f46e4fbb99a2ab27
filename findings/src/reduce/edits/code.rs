//! Edits that remove instructions.

use irmut_ir::{Dominators, Function, Instruction, Module, Opcode, Type, TypeKind, Value, ValueKind};

use super::constants::plain_values;
use super::{Places, runs};

/// Single instructions have edits of their own, so runs are only for large modules.
const SHORTEST_RUN: usize = 24;

fn is_data(ty: Type<'_>) -> bool {
    !matches!(ty.kind(), TypeKind::Void | TypeKind::Function | TypeKind::Other)
}

fn is_removable(instruction: Instruction<'_>) -> bool {
    !instruction.opcode().is_terminator() && !instruction.opcode().is_pad()
}

/// Whether a value can be replaced by a new parameter.
fn can_be_passed(function: Function<'_>, ty: Type<'_>) -> bool {
    is_data(ty) && !function.is_used()
}

/// The oracle only judges visible functions, so a bug in an internal one needs its callers until then.
pub(super) fn expose_functions<'m>(module: &'m Module, places: &mut Places<'m>) {
    for function in module.functions().into_iter().filter(|function| function.is_internal()) {
        places.offer(move || function.set_internal(false));
    }
}

pub(super) fn inline<'m>(module: &'m Module, places: &mut Places<'m>) {
    // Only a leaf, or recursion would make this endless.
    let calls_a_definition =
        |call: &Instruction<'_>| call.callee().is_some_and(|callee| !callee.is_declaration());
    for call in module.instructions().filter(calls_a_definition) {
        let is_leaf = |callee: &Function<'_>| !callee.instructions().any(|it| calls_a_definition(&it));
        if let Some(callee) = call.callee().filter(|callee| is_leaf(callee) && !callee.has_several_uses()) {
            places.offer(move || {
                callee.set_internal(true);
                module.inline(call);
            });
        }
    }
}

/// Takes out many instructions at once. What still needs their values gets parameters.
pub(super) fn remove_runs<'m>(module: &'m Module, places: &mut Places<'m>) {
    for run in runs(module.instructions().count(), SHORTEST_RUN) {
        places.offer(move || {
            let doomed: Vec<_> = module.instructions().skip(run.start).take(run.len()).collect();
            for instruction in doomed.into_iter().rev().filter(|&it| is_removable(it)) {
                let (function, ty) = (instruction.function(), instruction.ty());
                if instruction.is_used() && can_be_passed(function, ty) {
                    instruction.replace_uses_with(module.add_parameter(function, ty));
                }
                if !instruction.is_used() {
                    module.erase(*instruction);
                }
            }
        });
    }
}

/// Gives each `ret` the value that `result` has for it.
pub(super) fn set_result<'m>(
    module: &'m Module,
    function: Function<'m>,
    result: impl Fn(Instruction<'m>) -> Option<Value<'m>>,
) {
    for old in function.instructions().filter(|it| it.opcode() == Opcode::Ret).collect::<Vec<_>>() {
        module.before(old).ret(result(old));
        module.erase(*old);
    }
    module.retype_result(function);
}

/// The values that a function could return instead.
fn results(module: &Module) -> impl Iterator<Item = Instruction<'_>> {
    module.instructions().filter(|it| is_removable(*it) && !it.function().is_used())
}

/// Ends the function right after an instruction, with its value.
pub(super) fn return_early<'m>(module: &'m Module, places: &mut Places<'m>) {
    for last in results(module).filter(|it| it.opcode() != Opcode::Alloca) {
        let rest = std::iter::successors(last.next(), |it| it.next()).find(|it| it.opcode() != Opcode::Phi);
        let Some(rest) = rest.filter(|rest| !rest.opcode().is_pad()) else { continue };
        places.offer(move || {
            let (block, value) = (last.block(), is_data(last.ty()).then_some(*last));
            set_result(module, last.function(), |_| value.map(|value| value.ty().zero()));
            // The edit has replaced `rest` if it was a `ret`.
            let rest = if rest.is_erased() { block.terminator() } else { Some(rest) };
            rest.map(Instruction::split_block);
            block.terminator().inspect(|jump| module.erase(**jump));
            module.at_end(block).ret(value);
        });
    }
}

/// Returns another value, or none, and leaves the rest of the function as it is.
pub(super) fn return_another<'m>(module: &'m Module, places: &mut Places<'m>) {
    for function in module.functions().into_iter().filter(|it| !it.is_declaration() && !it.is_used()) {
        places.offer(move || set_result(module, function, |_| None));
    }
    for value in results(module).filter(|value| is_data(value.ty()) && value.opcode() != Opcode::Alloca) {
        places.offer(move || {
            let dominators = Dominators::new(value.function());
            set_result(module, value.function(), |ret| {
                let mut dominating = std::iter::once(ret.block()).chain(dominators.above(ret.block()));
                Some(if dominating.any(|block| block == value.block()) { *value } else { value.ty().zero() })
            });
        });
    }
}

/// Replaces an instruction with a parameter, an operand or a constant; the last comes first.
pub(super) fn remove_instructions<'m>(module: &'m Module, places: &mut Places<'m>) {
    let instructions: Vec<_> = module.instructions().filter(|it| is_removable(*it)).collect();
    for instruction in instructions.into_iter().rev() {
        let (function, ty) = (instruction.function(), instruction.ty());
        if !instruction.is_used() {
            places.offer(move || module.erase(*instruction));
            continue;
        }
        let replace = move |value| {
            instruction.replace_uses_with(value);
            module.erase(*instruction);
        };
        if can_be_passed(function, ty) {
            places.offer(move || replace(module.add_parameter(function, ty)));
        }
        let is_defined = |value: &Value<'_>| !matches!(value.kind(), ValueKind::Undef | ValueKind::Poison);
        let is_callee = |value: &Value<'_>| instruction.callee().is_some_and(|callee| *callee == *value);
        let operands =
            instruction.operands().filter(|it| it.ty() == ty && *it != *instruction && !is_callee(it));
        let parameters = function.parameters().filter(|it| it.ty() == ty && function.is_used());
        // A sound fold may only have made the constant that the faulty one needs, as from `(6 + y) - y`.
        let inner = instruction.operands().filter_map(Value::as_instruction).flat_map(|it| it.operands());
        let inner =
            inner.filter(|it| it.ty() == ty && it.splat_value().is_some_and(|it| it.ty().is_number()));
        for value in operands.filter(is_defined).chain(parameters).chain(plain_values(ty)).chain(inner) {
            places.offer(move || replace(value));
        }
    }
}

/// Frees one use of a value that has others, or of a symbol, by giving it a parameter of its own.
pub(super) fn cut_operands<'m>(module: &'m Module, places: &mut Places<'m>) {
    for instruction in module.instructions() {
        for (index, operand) in instruction.operands().enumerate() {
            let is_wanted = match operand.kind() {
                ValueKind::Instruction => operand.has_several_uses(),
                ValueKind::GlobalVariable | ValueKind::ConstantExpression | ValueKind::Function => true,
                ValueKind::Undef | ValueKind::Poison => !is_unused_input(instruction, index),
                _ => false,
            };
            let (function, ty) = (instruction.function(), operand.ty());
            if is_wanted && instruction.operand_is_free(index) && can_be_passed(function, ty) {
                places.offer(move || instruction.set_operand(index, module.add_parameter(function, ty)));
            }
        }
    }
}

/// Where poison is the usual way to write a vector that is not needed.
pub(super) fn is_unused_input(instruction: Instruction<'_>, index: usize) -> bool {
    matches!((instruction.opcode(), index), (Opcode::ShuffleVector, 1))
}
