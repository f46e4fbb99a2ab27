//! Adds a switch with dense, strided or scattered cases that meet in a phi.

use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::{arm_value, block_to, cut, cutting_site, end_of, join, likely_type};

pub const SWITCH: Edit = Edit::new(
    "switch",
    Growth::Grows,
    mutate,
    "Adds a switch with dense, strided or scattered cases that meet in a phi",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng) = (cutting_site(mutation), mutation.rng());
    let is_selector = |ty: irmut_ir::Type<'_>| !ty.is_vector() && ty.int_width().is_some_and(|bits| bits > 1);
    let selector = site
        .existing(|value| is_selector(value.ty()))
        .unwrap_or_else(|| site.live(mutation.module().int_type(32)));
    let ty = likely_type(&site);
    let gap = cut(&site);
    let mut arms = Vec::new();
    for _ in 0..rng.between(2, 5) {
        arms.push(block_to(mutation, *arms.last().unwrap_or(&gap.head), gap.tail));
    }
    let switch = mutation.module().at_end(gap.head).switch(selector, arms[0]);

    let (start, stride, layout) =
        (rng.choose(&[0, 0, 0, 1, -2, 10, 48]), rng.choose(&[1, 1, 1, 2, 4, 16]), rng.between(0, 4));
    let mut taken = Vec::new();
    for index in 0..arms.len() - 1 + rng.below(3) {
        let value = match layout {
            0 => mutation.constant(selector.ty()),
            1 => selector.ty().const_int(1 << index),
            _ => selector.ty().const_int(start + stride * index as i128),
        };
        if !taken.contains(&value) {
            taken.push(value);
            switch.add_case(value, arms[1 + index % (arms.len() - 1)]);
        }
    }

    // All constants make a lookup table, and constants on a line make arithmetic.
    let (results, slope) = (rng.between(0, 3), rng.choose(&[1, 1, 2, -1, 3]));
    let value = |(index, arm): (i128, _)| match results {
        0 if ty.is_int() => (ty.const_int(start + slope * index), arm),
        0 | 1 => (mutation.constant(ty), arm),
        _ => (arm_value(&mutation.site_before(end_of(arm)), ty), arm),
    };
    let values: Vec<_> = (0..).zip(arms).map(value).collect();
    join(mutation, gap.tail, &values);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn has_dense_and_strided_cases() {
        assert_sweep_sees(
            &SWITCH,
            "define i8 @f(i8 %x) { ret i8 %x }",
            300,
            &["switch i8 %x", "i8 0, label", "i8 49, label", "i8 32, label", "phi i8 [ 0,"],
        );
    }

    #[test]
    fn never_repeats_a_case_in_a_tiny_type() {
        assert!(
            mutants(&SWITCH, "define i2 @f(i2 %x) { ret i2 %x }", 200)
                .iter()
                .all(|mutant| mutant.matches("    i2 ").count() <= 4)
        );
    }
}
