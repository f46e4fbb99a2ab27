//! Gives a block's computations another type throughout, or makes them vectors.

use irmut_ir::{Instruction, Opcode, Type, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::rebuild::{Rebuilder, is_generic};

pub const RETYPE: Edit = Edit::new(
    "retype",
    Growth::Neutral,
    mutate,
    "Gives a block's computations another type throughout, or makes them vectors",
);

const PERCENT_LONG_DOUBLE: u32 = 20;

/// What becomes of the type that an instruction [leads](leading_type) with.
#[derive(Clone, Copy)]
pub enum Change<'m> {
    /// Its lanes get this type.
    Lane(Type<'m>),
    /// It gets as many lanes as this type has, and so does every type that had as many as it.
    Shape(Type<'m>),
}

/// A cast alone could come out as it was.
pub fn can_lead(instruction: Instruction<'_>) -> bool {
    is_generic(instruction) && !instruction.opcode().is_cast()
}

/// The type that an instruction computes in, which for a comparison is that of its operands.
pub fn leading_type(chosen: Instruction<'_>) -> Type<'_> {
    if chosen.ty().int_width() == Some(1) { chosen.operand(0).ty() } else { chosen.ty() }
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let chosen = mutation.pick_instruction(|it| can_lead(it) && mutation.may_grow(it.function()))?;
    let (rng, old) = (mutation.rng(), leading_type(chosen));
    let other = match old.int_width() {
        Some(1) => None,
        Some(width) => mutation.int_type_where(|bits| bits > 1 && bits != width),
        None => {
            let long = mutation.long_double().filter(|_| !old.is_vector() && rng.chance(PERCENT_LONG_DOUBLE));
            Some(long.unwrap_or_else(|| mutation.float_type())).filter(|&ty| ty != old.scalar())
        }
    };
    let reshaped = || Change::Shape(if old.is_vector() { old.scalar() } else { mutation.vector_type(old) });
    apply(mutation, chosen, other.filter(|_| rng.chance(50)).map_or_else(reshaped, Change::Lane));
    Ok(())
}

/// Makes the change throughout the block of `chosen`, and in the function's signature where it may.
pub fn apply<'m>(mutation: &Mutation<'m>, chosen: Instruction<'m>, change: Change<'m>) {
    let (module, block, function, old) =
        (mutation.module(), chosen.block(), chosen.function(), leading_type(chosen));
    let same_shape = |ty: Type<'m>| ty.lanes() == old.lanes() && ty.is_scalable() == old.is_scalable();
    let map = |ty: Type<'m>| match change {
        Change::Lane(other) if ty.scalar() == old.scalar() => ty.with_scalar(other),
        Change::Shape(shape) if ty.is_number() && same_shape(ty) => shape.with_scalar(ty.scalar()),
        _ => ty,
    };
    let is_affected = |i: Instruction<'m>| match change {
        Change::Lane(_) => map(i.ty()) != i.ty() || map(i.operand(0).ty()) != i.operand(0).ty(),
        Change::Shape(_) => same_shape(i.ty()),
    };
    let affected: Vec<_> = block
        .instructions()
        .filter(|&i| is_generic(i) && is_affected(i) && !mutation.spares(i))
        .take(256)
        .collect();

    let mut rebuilder = Rebuilder::new(mutation, &map);
    let may_reshape = mutation.may_reshape(function);
    let is_only_input = |parameter: Value<'m>| {
        parameter.is_used()
            && parameter
                .users()
                .into_iter()
                .all(|user| user.as_instruction().is_some_and(|user| affected.contains(&user)))
    };
    for parameter in
        function.parameters().filter(|&p| may_reshape && map(p.ty()) != p.ty() && is_only_input(p))
    {
        rebuilder.counterparts.insert(parameter, module.add_parameter(function, map(parameter.ty())));
        module.remove_parameter(function, parameter);
    }
    let is_ret = |i: &Instruction<'m>| i.opcode() == Opcode::Ret && i.operand_count() == 1;
    let returns: Vec<_> = function.instructions().filter(is_ret).map(|ret| (ret, ret.operand(0))).collect();
    rebuilder.run(&affected);
    if let [(ret, returned)] = returns[..]
        && let Some(&new) = rebuilder
            .counterparts
            .get(&returned)
            .filter(|_| may_reshape && affected.iter().any(|&i| *i == returned))
    {
        let converted = ret.operand(0);
        module.before(ret).ret(Some(new));
        module.erase(*ret);
        module.retype_result(function);
        mutation.erase_unused([converted]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn changes_the_signature_with_the_body() {
        let input = "define i1 @f(i8 %x) { %a = xor i8 %x, -128\n %c = icmp slt i8 %a, 7\n ret i1 %c }";
        let seen = [
            "define i1 @f(i32 %0) {; %2 = xor i32 %0, -2147483648; %3 = icmp slt i32 %2, 31; ret i1 %3",
            "define <4 x i1> @f(<4 x i8> %0)",
        ];
        assert_sweep_sees(&RETYPE, input, 300, &seen);
        assert_sweep_sees(
            &RETYPE,
            "define <2 x half> @f(<2 x half> %x) { %r = fneg <2 x half> %x\n ret <2 x half> %r }",
            100,
            &["fneg half", "fneg <2 x double>"],
        );
    }

    #[test]
    fn refuses_what_depends_on_its_type() {
        assert_refuses(
            &RETYPE,
            &function("i16 %x", "%a = bitcast i16 %x to half; %b = call i16 @llvm.bswap.i16(i16 %x)"),
        );
    }
}
