//! Makes an access volatile or not, changes its ordering, lowers its alignment, or gives an atomic update another width.

use irmut_ir::{Instruction, Opcode, Ordering, Type};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const ACCESS: Edit = Edit::new(
    "access",
    Growth::Neutral,
    mutate,
    "Makes an access volatile or not, changes its ordering, lowers its alignment, or gives an atomic update another width",
);

const ATOMIC_WIDTHS: [u32; 5] = [8, 16, 32, 64, 128];

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let access = mutation.pick_instruction(|instruction| !orderings(instruction.opcode()).is_empty())?;
    let (opcode, ordering) = (access.opcode(), access.ordering());
    let is_atomic = ordering != Ordering::NotAtomic;
    let is_update =
        matches!(opcode, Opcode::CmpXchg | Opcode::AtomicRMW) && mutation.may_grow(access.function());
    let width =
        is_update.then(|| access.operand(1).ty()).filter(|ty| !ty.is_vector()).and_then(Type::int_width);
    let other =
        width.and_then(|old| mutation.int_type_where(|bits| bits != old && ATOMIC_WIDTHS.contains(&bits)));
    if let Some(ty) = other.filter(|_| rng.chance(50)) {
        // Twice the width takes other instructions, with registers of their own.
        let double = width.map(|old| 2 * old).filter(|bits| ATOMIC_WIDTHS.contains(bits) && rng.chance(50));
        resize(mutation, access, double.map_or(ty, |bits| ty.with_int_width(bits)));
    } else if opcode == Opcode::Fence
        || may_be_atomic(mutation, access) && rng.chance(if is_atomic { 60 } else { 15 })
    {
        access.set_ordering(*rng.pick(orderings(opcode).iter().filter(|&&other| other != ordering))?);
    } else if opcode == Opcode::CmpXchg && rng.chance(50) {
        access.set_weak(!access.is_weak());
    } else if access.alignment() > 1 && !is_atomic && rng.chance(60) {
        // A higher alignment would be a promise that nobody can keep.
        access.set_alignment(1 << rng.between(0, access.alignment().ilog2() - 1));
    } else {
        access.set_volatile(!access.is_volatile());
    }
    Ok(())
}

fn resize<'m>(mutation: &Mutation<'m>, access: Instruction<'m>, ty: Type<'m>) {
    let (site, old) = (mutation.site_before(access), access.operand(1).ty());
    let (builder, pointer, operand) =
        (site.builder(), access.operand(0), |index| site.convert(access.operand(index), ty));
    let (new, result) = if access.opcode() == Opcode::CmpXchg {
        let new = builder.compare_exchange(pointer, operand(1), operand(2));
        let parts =
            [site.convert(*builder.extract_value(*new, &[0]), old), *builder.extract_value(*new, &[1])];
        (
            new,
            (0..)
                .zip(parts)
                .fold(access.ty().poison(), |pair, (at, part)| *builder.insert_value(pair, part, &[at])),
        )
    } else {
        let new = builder.atomic_rmw(access.atomic_op(), pointer, operand(1));
        (new, site.convert(*new, old))
    };
    new.set_ordering(access.ordering());
    new.set_alignment(ty.int_width().unwrap_or(8) / 8);
    access.replace_uses_with(result);
    mutation.module().erase(*access);
    mutation.erase_unused([result].into_iter().filter(|&it| it != *new));
}

fn orderings(opcode: Opcode) -> &'static [Ordering] {
    use Ordering::*;
    match opcode {
        Opcode::Load => &[Unordered, Monotonic, Acquire, SeqCst],
        Opcode::Store => &[Unordered, Monotonic, Release, SeqCst],
        Opcode::AtomicRMW | Opcode::CmpXchg => &[Monotonic, Acquire, Release, AcqRel, SeqCst],
        Opcode::Fence => &[Acquire, Release, AcqRel, SeqCst],
        _ => &[],
    }
}

/// Whether it is atomic already, or moves an aligned word.
fn may_be_atomic(mutation: &Mutation<'_>, access: Instruction<'_>) -> bool {
    let ty = if access.opcode() == Opcode::Store { access.operand(0).ty() } else { access.ty() };
    let is_word = |bits: u32| matches!(bits, 8 | 16 | 32 | 64) && 8 * access.alignment() >= bits;
    let bits = if ty.is_pointer() { Some(mutation.module().pointer_bits()) } else { ty.lane_bits() };
    access.ordering() != Ordering::NotAtomic || !ty.is_vector() && bits.is_some_and(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_each_edit() {
        let edits = [
            "%v = load volatile i32, ptr %p, align 4",
            "%v = load i32, ptr %p, align 2",
            "%v = load i32, ptr %p, align 1",
            "%v = load atomic i32, ptr %p unordered, align 4",
            "%v = load atomic i32, ptr %p monotonic, align 4",
            "%v = load atomic i32, ptr %p acquire, align 4",
            "%v = load atomic i32, ptr %p seq_cst, align 4",
        ];
        assert_edits(&ACCESS, &function("ptr %p", "%v = load i32, ptr %p, align 4"), &edits);
    }

    #[test]
    fn an_update_gets_another_width_and_its_users_keep_theirs() {
        let input = "define i64 @f(ptr %p, i64 %x) { %a = cmpxchg ptr %p, i64 0, i64 %x acquire monotonic
            %b = extractvalue { i64, i1 } %a, 0\n %c = atomicrmw add ptr %p, i64 %b seq_cst\n ret i64 %c }";
        assert_sweep_sees(
            &ACCESS,
            input,
            200,
            &["cmpxchg ptr %p, i128", "atomicrmw add ptr %p, i8", "align 16"],
        );
    }

    #[test]
    fn reaches_every_atomic_instruction() {
        let body = "%a = cmpxchg ptr %p, i8 0, i8 1 monotonic monotonic; %b = atomicrmw add ptr %p, i8 1 seq_cst; fence acquire";
        let seen = [
            "cmpxchg weak",
            "cmpxchg volatile",
            "release monotonic",
            "atomicrmw volatile",
            "i8 1 acq_rel",
            "fence seq_cst",
        ];
        assert_sweep_sees(&ACCESS, &function("ptr %p", body), 300, &seen);
    }

    #[test]
    fn refuses_a_stack_slot() {
        assert_refuses(&ACCESS, &function("", "%a = alloca i32"));
    }
}
