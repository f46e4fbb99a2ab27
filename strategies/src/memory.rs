//! Adds a load, store, atomic operation, stack slot or global.

use irmut_ir::{AtomicOp, Flags, Opcode, Ordering, Type};
use irmut_mutation::{Growth, Mutation, Outcome, Place, Role, Site};

use crate::Edit;
use crate::code::likely_type;

pub const MEMORY: Edit =
    Edit::new("memory", Growth::Grows, mutate, "Adds a load, store, atomic operation, stack slot or global");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng, module) = (mutation.site(), mutation.rng(), mutation.module());
    let ty = Some(likely_type(&site))
        .filter(|&ty| module.size_of(ty).is_some_and(|bytes| bytes <= 64))
        .unwrap_or(module.int_type(32));
    match rng.between(0, 19) {
        0..=5 => site.sink(*element(&site, ty).load(site.builder(), ty)),
        6..=9 => _ = element(&site, ty).store(site.builder(), site.operand(ty, Role::Plain)),
        10..=13 => through_new_memory(&site, ty),
        14..=15 => lookup(&site, ty),
        _ => atomic(&site),
    }
    Ok(())
}

/// A place for a `ty`, at times a few elements in, by a constant or a masked index.
fn element<'m>(site: &Site<'_, 'm>, ty: Type<'m>) -> Place<'m> {
    let size = site.module().size_of(ty).unwrap_or(1);
    let place = site.place(size);
    indexed(site, place, ty, site.rng().chance(50))
}

fn indexed<'m>(site: &Site<'_, 'm>, place: Place<'m>, ty: Type<'m>, wanted: bool) -> Place<'m> {
    let (rng, builder, wide) = (site.rng(), site.builder(), site.module().int_type(64));
    let size = site.module().size_of(ty).unwrap_or(1);
    let room = (place.bytes / size).min(16);
    if room < 2 || !wanted {
        return place;
    }
    let mask = (1 << room.ilog2()) - 1;
    let index = match rng.chance(40) {
        true => *builder.binary(Opcode::And, site.live(wide), wide.const_int(mask)),
        false => wide.const_int(rng.between(1, mask as u32).into()),
    };
    let pointer = builder.gep(ty, place.pointer, &[index]);
    pointer.set_flags(rng.choose(&[Flags::empty(), Flags::INBOUNDS, Flags::INBOUNDS | Flags::NUW]));
    place.moved(*pointer, size, size * mask as u64)
}

/// A store and a load, perhaps of another type, in memory that passes can take apart.
fn through_new_memory<'m>(site: &Site<'_, 'm>, ty: Type<'m>) {
    let (rng, module) = (site.rng(), site.module());
    let other = Some(site.mutation().number_type())
        .filter(|other| !other.is_scalable() && rng.chance(50))
        .unwrap_or(ty);
    let whole = match rng.between(0, 3) {
        0 if ty == other => ty,
        1 if ty == other => ty.array(4),
        _ => module.struct_type(&[ty, other, ty]),
    };
    let place = if rng.chance(70) { site.new_local(whole) } else { site.new_global(whole) };
    if let Some(global) = place.pointer.as_global() {
        global.set_internal(true);
    }
    indexed(site, place, ty, rng.chance(50)).store(site.builder(), site.live(ty));
    site.sink(*indexed(site, place, other, rng.chance(50)).load(site.builder(), other));
}

/// A load from a constant table.
fn lookup<'m>(site: &Site<'_, 'm>, ty: Type<'m>) {
    let table = site.new_global(ty.array(site.rng().choose(&[2, 4, 8, 16])));
    table.pointer.as_global().into_iter().for_each(|global| global.set_read_only(true));
    let read = if site.rng().chance(25) { site.module().int_type(8) } else { ty };
    site.sink(*indexed(site, table, read, true).load(site.builder(), read));
}

fn atomic(site: &Site<'_, '_>) {
    use Ordering::*;
    let (rng, builder, module) = (site.rng(), site.builder(), site.module());
    let op = rng.choose(AtomicOp::available());
    let int = module.int_type(rng.choose(&[8, 16, 32, 64]));
    let float = module.float_type(rng.choose(&[irmut_ir::FloatKind::Float, irmut_ir::FloatKind::Double]));
    let place = site.place(8);
    let operand = |ty| site.operand(ty, Role::Plain);
    let (access, orderings): (_, &[_]) = match rng.between(0, 9) {
        0 | 1 => (place.load(builder, int), &[Unordered, Monotonic, Acquire, SeqCst]),
        2 | 3 => (place.store(builder, operand(int)), &[Unordered, Monotonic, Release, SeqCst]),
        4 => (
            builder.compare_exchange(place.pointer, operand(int), operand(int)),
            &[Monotonic, Acquire, AcqRel, SeqCst],
        ),
        5 => (builder.fence(), &[Acquire, Release, AcqRel, SeqCst]),
        _ => (
            builder.atomic_rmw(op, place.pointer, operand(if op.is_float() { float } else { int })),
            &[Monotonic, Release, SeqCst],
        ),
    };
    if access.opcode() != Opcode::Fence {
        access.set_alignment(access.alignment().min(place.alignment));
    }
    access.set_ordering(rng.choose(orderings));
    site.sink(*access);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_each_kind_of_access() {
        let seen = [
            "load i",
            "store i",
            "alloca",
            "internal global",
            "= constant [",
            "getelementptr",
            "load atomic",
            "store atomic",
            "cmpxchg",
            "atomicrmw fadd",
            "fence",
        ];
        assert_sweep_sees(&MEMORY, "define i8 @f(i8 %x) { ret i8 %x }", 1500, &seen);
    }

    #[test]
    fn refuses_memory_that_is_read_only_or_scoped() {
        let input =
            function("ptr readonly %p", "%a = alloca [64 x i8]; call void @llvm.lifetime.start.p0(ptr %a)")
                + "@k = constant [64 x i8] zeroinitializer";
        for mutant in mutants(&MEMORY, &input, 200) {
            assert!(
                !mutant.contains(", ptr %p") && !mutant.contains(", ptr %a") && !mutant.contains(", ptr @k"),
                "{mutant}"
            );
        }
    }
}
