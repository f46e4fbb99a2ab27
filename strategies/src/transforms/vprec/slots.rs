//! Finds the floating-point array, if any, that a pointer leads into.
//!
//! Pointers have no element type, so only a stack slot of the caller can tell.

use irmut_ir::{FloatKind, Instruction, Opcode, Type, TypeKind, Value};
use irmut_vprec::Width;

/// `count` values of type `ty` at `base`, which hold nothing but floats of one width.
#[derive(Clone, Copy)]
pub struct Array<'m> {
    pub base: Value<'m>,
    pub ty: Type<'m>,
    /// `None` for one.
    pub count: Option<Value<'m>>,
    pub width: Width,
}

pub fn width_of(ty: Type<'_>) -> Option<Width> {
    match ty.kind() {
        TypeKind::Float(FloatKind::Float) => Some(Width::Binary32),
        TypeKind::Float(FloatKind::Double) => Some(Width::Binary64),
        _ => None,
    }
}

fn element_width(ty: Type<'_>) -> Option<Width> {
    match ty.kind() {
        TypeKind::Array { element, .. } => element_width(element),
        _ => width_of(ty),
    }
}

/// The struct member that a `getelementptr` ends at.
fn member<'m>(address: Instruction<'m>) -> Option<Type<'m>> {
    let (mut ty, mut is_member) = (address.element_type(), false);
    for index in address.operands().skip(2) {
        (ty, is_member) = match ty.kind() {
            TypeKind::Struct => (ty.member(index.as_int()?.try_into().ok()?), true),
            TypeKind::Array { element, .. } => (element, false),
            _ => return None,
        };
    }
    is_member.then_some(ty)
}

/// The stack slot, or else the member of a struct on the stack, that `pointer` was computed from.
pub fn array_behind(pointer: Value<'_>) -> Option<Array<'_>> {
    if pointer.ty().kind() != (TypeKind::Pointer { address_space: 0 }) {
        return None;
    }
    let mut steps = Vec::new();
    let mut slot = pointer.as_instruction()?;
    // In unreachable code an address can be computed from itself.
    while slot.opcode() == Opcode::GetElementPtr && !steps.contains(&slot) {
        steps.push(slot);
        slot = slot.operand(0).as_instruction()?;
    }
    if slot.opcode() != Opcode::Alloca {
        return None;
    }
    let members = steps.iter().rev().filter_map(|&step| Some((*step, member(step)?, None)));
    std::iter::once((*slot, slot.element_type(), Some(slot.operand(0))))
        .chain(members)
        .find_map(|(base, ty, count)| Some(Array { base, ty, count, width: element_width(ty)? }))
}
