//! NaN and undef constants become zero at compile time.

use std::collections::HashMap;

use irmut_ir::{FloatClass, Function, Module, Opcode, Type, TypeKind, Value, ValueKind};

use super::guard::holds_float;

/// Cleans constants, each distinct one once.
#[derive(Default)]
pub(super) struct Cleaner<'m> {
    cleaned: HashMap<Value<'m>, Value<'m>>,
}

impl<'m> Cleaner<'m> {
    pub(super) fn clean_globals(&mut self, module: &'m Module) {
        let triple = module.triple();
        let on_gpu = ["amdgcn", "r600", "nvptx"].iter().any(|gpu| triple.starts_with(gpu));
        for global in module.globals() {
            // These back ends refuse any initialiser but undef in work-group memory.
            let shared = on_gpu && global.ty().kind() == TypeKind::Pointer { address_space: 3 };
            if let Some(initializer) = global.initializer().filter(|_| !shared) {
                global.set_initializer(self.clean(initializer));
            }
        }
    }

    pub(super) fn clean_operands(&mut self, function: Function<'m>) {
        for user in function.instructions() {
            for (index, operand) in user.operands().enumerate().filter(|(_, operand)| operand.is_constant()) {
                let clean = self.clean(operand);
                // After a musttail call, `ret undef` is valid and `ret 0.0` is not.
                if clean != operand && (user.opcode() != Opcode::Ret || user.operand_is_free(index)) {
                    user.set_operand(index, clean);
                }
            }
        }
    }

    fn clean(&mut self, constant: Value<'m>) -> Value<'m> {
        let ty = constant.ty();
        if !holds_float(ty) {
            return constant;
        }
        if let Some(lane) = constant.splat_value().filter(|_| ty.is_float()) {
            let is_nan = lane.float_class().is_some_and(|class| class.intersects(FloatClass::NAN));
            return if is_nan || lane.kind() == ValueKind::Undef { ty.zero() } else { constant };
        }
        if let Some(&clean) = self.cleaned.get(&constant) {
            return clean;
        }
        let clean = match constant.kind() {
            // An undef array can be far larger than its spelling.
            ValueKind::Undef if ty.kind() != TypeKind::Struct && has_zero(ty) => ty.zero(),
            ValueKind::Undef | ValueKind::Aggregate if ty.member_count() > 0 => {
                let members = (0..ty.member_count()).map(|index| Some(self.clean(constant.member(index)?)));
                members.collect::<Option<Vec<_>>>().map_or(constant, |members| ty.const_aggregate(&members))
            }
            _ => constant,
        };
        self.cleaned.insert(constant, clean);
        clean
    }
}

/// Not every target extension type has a `zeroinitializer`.
fn has_zero(ty: Type<'_>) -> bool {
    match ty.kind() {
        TypeKind::Struct => (0..ty.member_count()).all(|index| has_zero(ty.member(index))),
        TypeKind::Array { element, .. } => has_zero(element),
        kind => kind != TypeKind::Other,
    }
}

/// Whether a float in this constant is known only at link time, as the bits of an address are.
pub(super) fn is_opaque(value: Value<'_>) -> bool {
    match value.kind() {
        ValueKind::ConstantExpression => {
            value.ty().is_float() && value.splat_value().is_none_or(|lane| lane == value || is_opaque(lane))
        }
        ValueKind::Aggregate => value.operands().any(is_opaque),
        _ => false,
    }
}
