//! Adds a row of like scalar operations, for the SLP vectoriser.

use irmut_ir::{Flags, Opcode, Type, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Place, Role, Site};

use crate::Edit;
use crate::flags::FlagPolicy;

pub const ROW: Edit =
    Edit::new("row", Growth::Grows, mutate, "Adds a row of like scalar operations, for the SLP vectoriser");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng) = (mutation.site(), mutation.rng());
    let ty = if rng.chance(65) {
        mutation.module().int_type(rng.choose(&[8, 16, 32, 32, 64]))
    } else {
        mutation.float_type()
    };
    let width = rng.weighted(&[(5, 2), (1, 3), (10, 4), (2, 8)]);
    let mut row = sources(&site, ty, width);
    for _ in 0..rng.between(1, 2) {
        row = step(&site, &row);
    }
    finish(&site, &row);
    Ok(())
}

fn index<'m>(site: &Site<'_, 'm>, lane: usize) -> Value<'m> {
    site.module().int_type(64).const_int(lane as i128)
}

/// Neighbouring elements of some array, mostly in order.
fn places<'m>(site: &Site<'_, 'm>, ty: Type<'m>, width: usize) -> Vec<Place<'m>> {
    let size = site.module().size_of(ty).unwrap_or(16);
    let stride = if site.rng().chance(10) { 2 } else { 1 };
    let base = site.place(size * (width * stride) as u64);
    let element = |lane: usize| {
        if lane == 0 {
            return base;
        }
        let pointer = site.builder().gep(ty, base.pointer, &[index(site, lane * stride)]);
        pointer.set_flags(Flags::INBOUNDS);
        let offset = size * (lane * stride) as u64;
        base.moved(*pointer, offset, offset)
    };
    let mut places: Vec<_> = (0..width).map(element).collect();
    if site.rng().chance(15) {
        site.rng().shuffle(&mut places);
    }
    places
}

fn sources<'m>(site: &Site<'_, 'm>, ty: Type<'m>, width: usize) -> Vec<Value<'m>> {
    if site.rng().chance(60) {
        return places(site, ty, width).into_iter().map(|place| *place.load(site.builder(), ty)).collect();
    }
    let vector = site.live(ty.vector(width as u32, false));
    let lane = |lane| if site.rng().chance(10) { site.rng().below(width) } else { lane };
    (0..width).map(|at| *site.builder().extract_element(vector, index(site, lane(at)))).collect()
}

fn step<'m>(site: &Site<'_, 'm>, row: &[Value<'m>]) -> Vec<Value<'m>> {
    use Opcode::*;
    let (rng, builder, ty) = (site.rng(), site.builder(), row[0].ty());
    if ty.int_width() == Some(1) || rng.chance(15) {
        let to = site.module().int_type(rng.choose(&[8, 16, 32, 64]));
        let first = site.convert(row[0], to);
        let like_first = |&value: &Value<'m>| match first.as_instruction().filter(|_| first != row[0]) {
            Some(cast) => *builder.cast(cast.opcode(), value, to),
            None => value,
        };
        return [first].into_iter().chain(row[1..].iter().map(like_first)).collect();
    }
    let opcodes = if ty.is_int() {
        &[Add, Add, Sub, Sub, Mul, And, Or, Xor, Shl, LShr, AShr, UDiv, SDiv][..]
    } else {
        &[FAdd, FSub, FMul, FDiv]
    };
    let (main, other, policy) = (rng.choose(opcodes), rng.choose(&opcodes[..4]), FlagPolicy::new(rng));
    let (form, alternates) = (rng.between(0, 9), rng.chance(20));
    let role = if main.is_shift() {
        Role::ShiftAmount
    } else if main.is_int_division() {
        Role::Divisor
    } else {
        Role::Plain
    };
    let right: Vec<_> = match rng.between(0, 3) {
        0 | 1 if role == Role::Plain => sources(site, ty, row.len()),
        2 => vec![site.operand(ty, role); row.len()],
        _ => row.iter().map(|_| site.mutation().constant_for(ty, role)).collect(),
    };
    let predicate = site.mutation().predicate_for(ty);
    let intrinsic = rng.choose(if ty.is_int() {
        &["llvm.smin", "llvm.umax", "llvm.uadd.sat"]
    } else {
        &["llvm.minnum", "llvm.maximum", "llvm.copysign"]
    });
    let lane = |(lane, (&left, &right)): (usize, (&Value<'m>, &Value<'m>))| {
        let (left, right) = if role == Role::Plain && rng.chance(12) { (right, left) } else { (left, right) };
        let instruction = match form {
            0 => builder.compare(predicate, left, right),
            1 => builder.select(*builder.compare(predicate, left, right), left, right),
            2 => builder.intrinsic(intrinsic, ty, &[left, right]),
            _ => builder.binary(if alternates && lane % 2 == 1 { other } else { main }, left, right),
        };
        policy.apply(rng, instruction)
    };
    row.iter().zip(&right).enumerate().map(lane).collect()
}

/// The three things from which the vectoriser starts: stores, a vector being built, or a reduction.
fn finish<'m>(site: &Site<'_, 'm>, row: &[Value<'m>]) {
    let (rng, builder, ty) = (site.rng(), site.builder(), row[0].ty());
    match rng.between(0, 2) {
        0 => places(site, ty, row.len())
            .into_iter()
            .zip(row)
            .for_each(|(place, &value)| _ = place.store(builder, value)),
        1 => {
            let insert = |vector, (lane, &value): (usize, &Value<'m>)| {
                *builder.insert_element(vector, value, index(site, lane))
            };
            site.sink(row.iter().enumerate().fold(ty.vector(row.len() as u32, false).poison(), insert));
        }
        _ => {
            use Opcode::*;
            let (opcode, policy) = (
                rng.choose(if ty.is_int() { &[Add, Add, Mul, And, Or, Xor][..] } else { &[FAdd, FMul] }),
                FlagPolicy::new(rng),
            );
            site.sink(
                row[1..]
                    .iter()
                    .fold(row[0], |sum, &value| policy.apply(rng, builder.binary(opcode, sum, value))),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn the_vectoriser_takes_many_of_its_rows() {
        let target = irmut_ir::Target::forced("x86_64-unknown-linux-gnu").unwrap();
        let mut pipeline = irmut_ir::Pipeline::new("slp-vectorizer", &target, &[], ["", ""]).unwrap();
        let is_taken = |mutant: &&String| {
            let mut module = irmut_ir::Module::parse_for(mutant.as_bytes(), Some(&target)).unwrap();
            let before = module.fingerprint();
            pipeline.run(&mut module, |_, _, _| ()).unwrap();
            module.fingerprint() != before
        };
        assert!(mutants(&ROW, "", 100).iter().filter(is_taken).count() >= 33);
    }

    #[test]
    fn starts_and_ends_in_each_way() {
        assert_sweep_sees(
            &ROW,
            "",
            200,
            &["load i32", "extractelement", "store i32", "insertelement", "llvm.smin", "select"],
        );
    }
}
