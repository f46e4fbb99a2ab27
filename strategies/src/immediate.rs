//! Changes a number that is part of an operation: a shuffle's mask, a switch's case, or a set of classes.

use irmut_ir::{Instruction, Opcode};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const IMMEDIATE: Edit = Edit::new(
    "immediate",
    Growth::Neutral,
    mutate,
    "Changes a shuffle's mask, the value of a switch's case, or the classes that is.fpclass tests",
);

/// The classes of floats, from a signalling NaN to positive infinity.
const CLASSES: usize = 10;
const TRIES: usize = 64;

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let chosen = mutation.pick_instruction(|it| match it.opcode() {
        Opcode::ShuffleVector => true,
        Opcode::Switch => !it.cases().is_empty(),
        _ => it.intrinsic() == Some("llvm.is.fpclass"),
    })?;
    match chosen.opcode() {
        Opcode::ShuffleVector => change_mask(mutation, chosen),
        Opcode::Switch => change_case(mutation, chosen),
        _ => {
            let (old, class) = (chosen.operand(1), mutation.rng().below(CLASSES));
            // Most folds go by a class together with its other sign, or by both kinds of NaN.
            let partner = if class < 2 { 1 - class } else { CLASSES + 1 - class };
            let flipped = 1 << class | i128::from(mutation.rng().chance(50)) << partner;
            chosen.set_operand(1, old.ty().const_int(old.as_int().unwrap_or(0) ^ flipped));
            Ok(())
        }
    }
}

fn change_mask<'m>(mutation: &Mutation<'m>, old: Instruction<'m>) -> Outcome {
    let (rng, mask, ty) = (mutation.rng(), old.shuffle_mask(), old.operand(0).ty());
    let width = ty.lanes().unwrap_or(1);
    let candidate = || {
        let (mut new, lane) = (mask.clone(), rng.below(mask.len()));
        let of_other = |index: u32| (index + width) % (2 * width);
        match rng.below(12) {
            // A scalable vector's mask is all poison, or all the first lane.
            _ if ty.is_scalable() => new.fill(mask[0].is_none().then_some(0)),
            0..3 => new[lane] = None,
            3..6 => new[lane] = Some(rng.between(0, 2 * width - 1)),
            6 | 7 => new[lane] = mask[lane].map(of_other),
            8 => new.swap(lane, rng.below(mask.len())),
            9 => new.fill(mask[lane]),
            10 => new.rotate_left(lane),
            _ => new.iter_mut().flatten().for_each(|index| *index = of_other(*index)),
        }
        new
    };
    let new = rng.pick(std::iter::repeat_with(candidate).take(TRIES).filter(|new| *new != mask).take(1))?;
    mutation.replace(old, *mutation.module().before(old).shuffle(old.operand(0), old.operand(1), &new));
    Ok(())
}

fn change_case<'m>(mutation: &Mutation<'m>, old: Instruction<'m>) -> Outcome {
    let (rng, ty, mut cases) = (mutation.rng(), old.operand(0).ty(), old.cases());
    // Tables and range checks are made of cases that lie next to each other.
    let candidate = || match rng.choose(&cases).0.as_int().filter(|_| rng.chance(50)) {
        Some(neighbour) => ty.const_int(neighbour.wrapping_add(rng.choose(&[-1, 1]))),
        None => mutation.constant(ty),
    };
    let candidates = std::iter::repeat_with(candidate).take(TRIES);
    let value = rng.pick(candidates.filter(|&new| cases.iter().all(|case| case.0 != new)).take(1))?;
    let changed = rng.below(cases.len());
    cases[changed].0 = value;
    let new = mutation.module().before(old).switch(old.operand(0), old.successors()[0]);
    cases.into_iter().for_each(|(value, block)| new.add_case(value, block));
    mutation.module().erase(*old);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn a_lane_of_a_mask_becomes_poison_or_comes_from_the_other_vector() {
        let body = "%r = shufflevector <2 x i8> %x, <2 x i8> %y, <2 x i32> <i32 0, i32 1>";
        let seen = ["<i32 poison, i32 1>", "<i32 0, i32 3>", "<i32 1, i32 0>", "<i32 2, i32 3>"];
        assert_sweep_sees(&IMMEDIATE, &function("<2 x i8> %x, <2 x i8> %y", body), 200, &seen);
    }

    #[test]
    fn a_scalable_mask_stays_a_splat() {
        let body = "%r = shufflevector <vscale x 2 x i8> %x, <vscale x 2 x i8> %x, <vscale x 2 x i32> zeroinitializer";
        assert_sweep_sees(&IMMEDIATE, &function("<vscale x 2 x i8> %x", body), 20, &["i32> poison"]);
    }

    #[test]
    fn a_case_takes_a_value_that_no_other_has() {
        let input = "define void @f(i2 %x) { switch i2 %x, label %a [ i2 0, label %b\n i2 1, label %b\n i2 -1, label %a ]
            a: ret void\n b: ret void }";
        assert_edits(&IMMEDIATE, input, &["i2 -2, label %a", "i2 -2, label %b"]);
    }

    #[test]
    fn a_class_comes_or_goes_alone_or_with_its_other_sign() {
        let body = "%r = call i1 @llvm.is.fpclass.f32(float %x, i32 3)";
        assert_sweep_sees(
            &IMMEDIATE,
            &function("float %x", body),
            200,
            &["i32 2)", "i32 0)", "i32 519)", "i32 99)"],
        );
    }
}
