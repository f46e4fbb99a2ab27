//! Moves an access: to another offset, stride or base, or to another type, so that accesses overlap and alias.

use irmut_ir::{Flags, Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Site};

use crate::Edit;
use crate::code::condition;

pub const ADDRESS: Edit = Edit::new(
    "address",
    Growth::Neutral,
    mutate,
    "Changes the offset, stride, base or type of an access, so that accesses overlap and alias",
);

/// The index of a plain access's pointer.
fn pointer_index(access: Instruction<'_>) -> Option<usize> {
    let index = [Opcode::Load, Opcode::Store].iter().position(|&opcode| opcode == access.opcode())?;
    (access.ordering() == irmut_ir::Ordering::NotAtomic && !access.operand(index).is_swift_error())
        .then_some(index)
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let accesses = mutation.instructions().filter(|it| mutation.may_grow(it.function()));
    let (access, index) = rng.pick(accesses.filter_map(|it| Some((it, pointer_index(it)?))))?;
    let (site, old, wide) = (mutation.site_before(access), access.operand(index), module.int_type(64));
    let ty = if index == 0 { access.ty() } else { access.operand(0).ty() };
    let size = i128::from(module.size_of(ty).unwrap_or(4).max(1));
    let other = site.existing(|value| value.ty() == old.ty() && value != old);
    let gep =
        old.as_instruction().filter(|gep| gep.opcode() == Opcode::GetElementPtr && gep.operand_count() > 1);
    let moved = |base, offset| {
        let moved = site.builder().gep(module.int_type(8), base, &[offset]);
        moved.set_flags(rng.choose(&[Flags::empty(), Flags::INBOUNDS]));
        *moved
    };
    let new = match (rng.between(0, 19), other, gep) {
        (..5, Some(other), _) => other,
        (5 | 6, Some(other), _) => *site.builder().select(condition(&site), old, other),
        (7..11, _, Some(gep)) => respelt(&site, gep, other),
        (11..15, ..) if ty.is_number() && !ty.is_scalable() => {
            let to = module.int_type(rng.choose(&[8, 16, 32, 64]));
            let to = if to == ty || rng.chance(15) { to.vector(2, false) } else { to };
            if to != ty {
                retype(&site, access, to);
                return Ok(());
            }
            moved(old, wide.const_int(1))
        }
        (15, ..) if old.ty() == module.pointer_type() => {
            let mask = module.int_type(module.pointer_bits()).const_int(rng.choose(&[
                -2,
                -4,
                -8,
                -16,
                -1,
                (1 << 56) - 1,
            ]));
            *site.builder().intrinsic("llvm.ptrmask", old.ty(), &[old, mask])
        }
        _ => moved(
            old,
            wide.const_int(rng.choose(&[size, size, -size, 2 * size, -2 * size, 1, -1, (size + 1) / 2])),
        ),
    };
    // A copy with the same operands is no change.
    let is_same = new
        .as_instruction()
        .zip(gep)
        .is_some_and(|(new, gep)| new.opcode() == gep.opcode() && new.operands().eq(gep.operands()));
    access.set_operand(index, if is_same { moved(new, wide.const_int(size)) } else { new });
    access.set_alignment(1);
    mutation.erase_unused([old]);
    Ok(())
}

/// A copy of `gep` with another base, or with other arithmetic on its last index.
fn respelt<'m>(site: &Site<'_, 'm>, gep: Instruction<'m>, other: Option<Value<'m>>) -> Value<'m> {
    let (rng, builder, last) = (site.rng(), site.builder(), gep.operand_count() - 1);
    let (mut operands, index) = (Vec::from_iter(gep.operands()), gep.operand(last));
    let int = |number| index.ty().const_int(number);
    match (rng.below(8), other) {
        (0 | 1, Some(other)) if other.ty() == operands[0].ty() => operands[0] = other,
        _ if !gep.operand_is_free(last) => {}
        // An offset that is never chosen may be as large as it likes.
        (2, _) => {
            let far = if rng.chance(50) {
                site.mutation().constant(index.ty())
            } else {
                int(rng.choose(&[0, 1, 4]))
            };
            let (yes, no) = if rng.chance(50) { (index, far) } else { (far, index) };
            operands[last] = *builder.select(condition(site), yes, no);
        }
        (3, _) => operands[last] = site.existing(|value| value.ty() == index.ty()).unwrap_or(int(1)),
        (4, _) => operands[last] = *builder.binary(Opcode::Sub, int(rng.choose(&[0, 8, 32])), index),
        _ => {
            let opcode =
                rng.choose(&[Opcode::Mul, Opcode::Shl, Opcode::Add, Opcode::Sub, Opcode::LShr, Opcode::And]);
            operands[last] = *builder.binary(opcode, index, int(rng.choose(&[1, 2, 3])));
        }
    }
    let copy = builder.copy(gep);
    operands.into_iter().enumerate().for_each(|(at, operand)| copy.set_operand(at, operand));
    *copy
}

/// Accesses the same address as another type.
fn retype<'m>(site: &Site<'_, 'm>, access: Instruction<'m>, to: irmut_ir::Type<'m>) {
    let builder = site.builder();
    if access.opcode() == Opcode::Store {
        builder.store(site.convert(access.operand(0), to), access.operand(1)).set_alignment(1);
        site.module().erase(*access);
    } else {
        let load = builder.load(to, access.operand(0));
        load.set_alignment(1);
        site.mutation().replace(access, site.convert(*load, access.ty()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_each_move() {
        let body = "%a = getelementptr i32, ptr %p, i64 %i; %v = load i32, ptr %a; store i32 %v, ptr %q";
        let seen = [
            "load i32, ptr %q",
            "store i32 %v, ptr %a",
            "ptr %a, i64 -4",
            "load i8, ptr %a",
            "store i64",
            "mul i64 %i, 2",
            "llvm.ptrmask",
            "select i1",
        ];
        assert_sweep_sees(&ADDRESS, &function("ptr %p, ptr %q, i64 %i", body), 1500, &seen);
    }

    #[test]
    fn refuses_an_atomic_access() {
        assert_refuses(&ADDRESS, &function("ptr %p", "store atomic i8 0, ptr %p monotonic, align 1"));
    }
}
