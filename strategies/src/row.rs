//! Adds a tree of rows of like scalar operations, for the SLP vectoriser.

use irmut_ir::{Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Site};

use crate::Edit;
use crate::code::cutting_site;
use crate::grow::{Grower, Row};

pub const ROW: Edit = Edit::new(
    "row",
    Growth::Grows,
    mutate,
    "Adds a tree of rows of like scalar operations, for the SLP vectoriser",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng) = (cutting_site(mutation), mutation.rng());
    let (mut grower, mut results) =
        (Grower::new(mutation, rng.choose(&[4, 8, 8, 14, 14, 24, 40])), Vec::new());
    // The code that is there already can be a part of the tree.
    let is_scalar = |value: &Value<'_>| value.ty().is_number() && !value.ty().is_vector();
    let old = site.values();
    old.iter().copied().rev().filter(is_scalar).take(8).for_each(|value| grower.offer(&[value]));
    for _ in 0..rng.weighted(&[(15, 1), (4, 2), (1, 3)]) {
        let ty = match rng.between(0, 99) {
            0..14 => mutation.module().int_type(1),
            14..18 => mutation.module().pointer_type(),
            _ => grower.some_type(),
        };
        let width = rng.weighted(&[(14, 2), (2, 3), (14, 4), (1, 5), (1, 6), (2, 8)]);
        let row = grower.row(&site, ty, width, rng.weighted(&[(1, 0), (3, 1), (4, 2), (4, 3), (2, 4)]));
        results.extend(root(&mut grower, &site, row));
    }
    // Each user outside the tree needs its lane taken out of a vector again.
    let outside = rng.weighted(&[(5, 0), (3, 1), (2, 2), (1, 4)]);
    results.extend((0..outside).filter_map(|_| grower.earlier(|lane| lane.as_instruction().is_some())));
    if rng.chance(30) {
        grower.interleave();
    }
    // Passes also meet code that nothing uses.
    if rng.chance(6)
        && results.iter().any(|value| value.as_instruction().is_some_and(|it| !old.contains(&*it)))
    {
        return Ok(());
    }
    results.into_iter().for_each(|value| site.sink(value));
    grower.finish();
    Ok(())
}

/// One of the things from which the vectoriser starts. Gives its result, if it has one.
fn root<'m>(grower: &mut Grower<'_, 'm>, site: &Site<'_, 'm>, mut row: Row<'m>) -> Option<Value<'m>> {
    let (rng, module, ty) = (site.rng(), site.module(), row[0].ty());
    let is_bit = ty.int_width() == Some(1);
    Some(match rng.between(0, if ty.is_pointer() { 11 } else { 21 }) {
        ..7 if !is_bit => {
            grower.store(site, &row);
            return None;
        }
        7..10 => {
            let lanes = if rng.chance(80) { row.len() } else { (row.len() + 1).next_power_of_two() };
            let vector = ty.vector(lanes as u32, false);
            let base = if rng.chance(70) { vector.poison() } else { grower.input(site, vector) };
            let mut places = Vec::from_iter(0..lanes as i128);
            if rng.chance(20) {
                rng.shuffle(&mut places);
            }
            let insert = |vector, (value, lane)| {
                *site.builder().insert_element(vector, value, module.int_type(64).const_int(lane))
            };
            row.into_iter().zip(places).fold(base, insert)
        }
        10 if !is_bit => {
            let insert = |array, (lane, value)| *site.builder().insert_value(array, value, &[lane]);
            (0..).zip(row.iter().copied()).fold(ty.array(row.len() as u64).poison(), insert)
        }
        11 => *site.builder().compare(site.mutation().predicate_for(ty), row[0], row[1]),
        12 if ty.is_int() && !is_bit => {
            let (array, byte) = (grower.array(site), module.int_type(8));
            let load = |lane| {
                let index = site.builder().binary(Opcode::And, lane, ty.const_int(15));
                *site.builder().load(byte, *site.builder().gep(byte, array, &[*index]))
            };
            let bytes = Vec::from_iter(row.into_iter().map(load));
            return root(grower, site, bytes);
        }
        _ => {
            for _ in 0..rng.weighted(&[(5, 0), (2, 1), (1, 2), (1, 4)]) {
                let extra = if rng.chance(50) { rng.choose(&row) } else { grower.scalar(site, ty) };
                row.insert(rng.below(row.len() + 1), extra);
            }
            if rng.chance(30) {
                row.extend(if rng.chance(30) {
                    row.clone()
                } else {
                    grower.row(site, ty, rng.choose(&[2, 4]), 1)
                });
            }
            reduction(grower, site, row)
        }
    })
}

/// A chain or a tree of one operation over all lanes.
fn reduction<'m>(grower: &mut Grower<'_, 'm>, site: &Site<'_, 'm>, mut row: Row<'m>) -> Value<'m> {
    let (rng, ty) = (site.rng(), row[0].ty());
    let (fold, other, percent_balanced) = (grower.fold(ty), grower.fold(ty), rng.choose(&[0, 0, 50, 100]));
    while let [.., left, right] = row[..] {
        row.truncate(row.len() - 2);
        let (left, right) = if rng.chance(70) { (right, left) } else { (left, right) };
        let folded = if rng.chance(3) { other } else { fold }.apply(site, left, right);
        row.insert(if rng.chance(percent_balanced) { 0 } else { row.len() }, folded);
        if rng.chance(10) {
            grower.offer(&[folded]);
        }
    }
    row[0]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn the_vectoriser_takes_many_of_its_trees() {
        assert!(share_changed_by(&ROW, "slp-vectorizer", |text| text.contains(" x ")) >= 25);
    }

    #[test]
    fn has_each_shape() {
        let seen = [
            "load i32",
            "extractelement",
            "store i32",
            "insertelement",
            "insertvalue",
            "llvm.smin",
            "i1 true, i1 %",
            "= phi i32",
            "switch i32",
            "br i1 false",
            "sext i8",
            "bitcast i64",
            "i32 poison",
            "No predecessors",
        ];
        assert_sweep_sees(&ROW, "", 1500, &seen);
    }
}
