//! Edits that make constants plainer.

use irmut_ir::{Instruction, Module, Opcode, Type, Value, ValueKind};

use super::Places;
use super::code::is_unused_input;

/// A longer vector only becomes a splat or loses all its poison at once.
const MAX_LANES_ONE_BY_ONE: u64 = 16;

/// The plainest constants of a type, plainest first. A pointer has none: null invites undefined behaviour.
pub(super) fn plain_values(ty: Type<'_>) -> Vec<Value<'_>> {
    match ty.int_width() {
        Some(1) => vec![ty.zero(), ty.const_int(1)],
        Some(_) => [0, 1, -1, 2].map(|value| ty.const_int(value)).to_vec(),
        None if ty.is_float() => vec![ty.zero(), ty.const_float(1.0), ty.const_float(2.0)],
        None if ty.is_aggregate() && ty.is_sized() => vec![ty.zero()],
        None => Vec::new(),
    }
}

fn is_doubtful(value: Value<'_>) -> bool {
    matches!(value.kind(), ValueKind::Undef | ValueKind::Poison)
}

fn plainer(constant: Value<'_>) -> Vec<Value<'_>> {
    let ty = constant.ty();
    let mut plainer: Vec<_> = plain_values(ty).into_iter().take_while(|plain| *plain != constant).collect();
    let Some(lanes) = constant.lane_values().filter(|lanes| lanes.len() > 1) else { return plainer };
    let mut defined: Vec<_> = lanes.iter().copied().filter(|lane| !is_doubtful(*lane)).collect();
    defined.dedup();
    plainer.extend(defined.iter().take(MAX_LANES_ONE_BY_ONE as usize).map(|&lane| ty.splat(lane)));
    if ty.member_count() <= MAX_LANES_ONE_BY_ONE {
        for (index, &lane) in lanes.iter().enumerate() {
            for plain in plain_values(ty.scalar()).into_iter().take(2).take_while(|plain| *plain != lane) {
                plainer.push(ty.const_aggregate(&[&lanes[..index], &[plain], &lanes[index + 1..]].concat()));
            }
        }
    }
    plainer
}

/// Whether this operand would make the instruction undefined.
fn is_harmful(instruction: Instruction<'_>, index: usize, value: Value<'_>) -> bool {
    let has_zero = || value.lane_values().into_iter().flatten().any(Value::is_zero);
    match instruction.opcode() {
        opcode if opcode.is_int_division() => index == 1 && has_zero(),
        Opcode::Call => instruction.intrinsic() == Some("llvm.assume") && has_zero(),
        _ => false,
    }
}

pub(super) fn operands<'m>(module: &'m Module, places: &mut Places<'m>) {
    for instruction in module.instructions() {
        for (index, operand) in instruction.operands().enumerate() {
            let is_flag = instruction.intrinsic().is_some() && operand.ty().int_width() == Some(1);
            let is_free =
                is_flag || instruction.operand_is_free(index) && !is_unused_input(instruction, index);
            if operand.is_constant() && is_free {
                for value in plainer(operand).into_iter().filter(|it| !is_harmful(instruction, index, *it)) {
                    places.offer(move || instruction.set_operand(index, value));
                }
            }
        }
    }
}

/// The oracle tries each input many times over for as long as the code has an undef.
pub(super) fn undefs<'m>(module: &'m Module, places: &mut Places<'m>) {
    for instruction in module.instructions() {
        for (index, operand) in
            instruction.operands().enumerate().filter(|it| it.1.kind() == ValueKind::Undef)
        {
            let mut values = plain_values(operand.ty()).into_iter();
            if let Some(value) = values.find(|&it| !is_harmful(instruction, index, it)) {
                places.offer(move || instruction.set_operand(index, value));
            }
        }
    }
}

pub(super) fn initializers<'m>(module: &'m Module, places: &mut Places<'m>) {
    for global in module.globals() {
        for value in global.initializer().into_iter().flat_map(plainer) {
            places.offer(move || global.set_initializer(value));
        }
    }
}
