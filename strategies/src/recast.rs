//! Gives a cast another source type or result type.

use irmut_ir::{FloatKind, Instruction, Module, Opcode, Type};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const RECAST: Edit =
    Edit::new("recast", Growth::Neutral, mutate, "Gives a cast another source type or result type");

/// Draws of a type, for one that the cast can take.
const DRAWS: usize = 16;

fn mutate<'m>(mutation: &Mutation<'m>) -> Outcome {
    let is_between_numbers =
        |i: Instruction<'m>| i.opcode().is_cast() && i.ty().is_number() && i.operand(0).ty().is_number();
    let old = mutation.pick_instruction(|i| is_between_numbers(i) && mutation.may_grow(i.function()))?;
    let (opcode, source, to) = (old.opcode(), old.operand(0), old.ty());
    let draw = |_| {
        let changes_source = mutation.rng().chance(50);
        let new = other_type(mutation, opcode, if changes_source { source.ty() } else { to })?;
        let types = if changes_source { (new, to) } else { (source.ty(), new) };
        (types != (source.ty(), to) && is_valid(opcode, types)).then_some(types)
    };
    let (from, new_to) = mutation.rng().pick((0..DRAWS).find_map(draw))?;
    let site = mutation.site_before(old);
    let input = if from == source.ty() { source } else { site.input(from) };
    let new = *site.builder().cast(opcode, input, new_to);
    let (function, users) = (old.function(), old.users());
    let only_return = users.first().and_then(|user| user.as_instruction()).filter(|_| {
        let returns = function.instructions().filter(|i| i.opcode() == Opcode::Ret);
        users.len() == 1 && returns.map(|ret| *ret).eq([users[0]]) && mutation.may_reshape(function)
    });
    match only_return.filter(|_| new_to != to) {
        Some(ret) => {
            mutation.module().before(ret).ret(Some(new));
            mutation.module().erase(*ret);
            mutation.module().retype_result(function);
            mutation.module().erase(*old);
        }
        None => mutation.replace(old, site.convert(new, to)),
    }
    mutation.erase_unused([source]);
    Ok(())
}

fn other_type<'m>(mutation: &Mutation<'m>, opcode: Opcode, old: Type<'m>) -> Option<Type<'m>> {
    match opcode {
        Opcode::BitCast => mutation.rng().pick(of_same_size(mutation.module(), old)).ok(),
        _ => Some(old.with_scalar(if old.is_int() { mutation.int_type() } else { mutation.float_type() })),
    }
}

fn of_same_size<'m>(module: &'m Module, ty: Type<'m>) -> impl Iterator<Item = Type<'m>> {
    use FloatKind::*;
    let total = ty.lane_bits().unwrap_or(0).saturating_mul(ty.lanes().unwrap_or(1));
    let ints = [1, 8, 16, 32, 64, total.min(256)].map(|width| module.int_type(width));
    let floats = [Half, BFloat, Float, Double, Fp128].map(|kind| module.float_type(kind));
    ints.into_iter().chain(floats).filter_map(move |lane| {
        let bits = lane.lane_bits().filter(|&bits| total.is_multiple_of(bits) && total / bits <= 64)?;
        Some(if total == bits && !ty.is_scalable() {
            lane
        } else {
            lane.vector(total / bits, ty.is_scalable())
        })
    })
}

fn is_valid(opcode: Opcode, (from, to): (Type<'_>, Type<'_>)) -> bool {
    match opcode {
        Opcode::Trunc | Opcode::FPTrunc => from.lane_bits() > to.lane_bits(),
        Opcode::ZExt | Opcode::SExt | Opcode::FPExt => from.lane_bits() < to.lane_bits(),
        _ => from != to,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn changes_either_end_and_the_signature_with_it() {
        let input = "define half @f(double %x) { %r = fptrunc double %x to half\n ret half %r }";
        assert_sweep_sees(&RECAST, input, 200, &["fptrunc double %x to bfloat; ret bfloat", "fptrunc fp128"]);
        let input =
            "define i16 @f(half %x) { %r = bitcast half %x to i16\n %s = add i16 %r, 1\n ret i16 %s }";
        assert_sweep_sees(&RECAST, input, 200, &["bitcast bfloat %0 to i16", "bitcast half %x to <16 x i1>"]);
    }

    #[test]
    fn refuses_addresses() {
        assert_refuses(&RECAST, &function("ptr %p", "%a = ptrtoint ptr %p to i64"));
    }
}
