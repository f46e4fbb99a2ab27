//! Replaces several operands with zero, poison or undef, as inlining and unrolling leave them for later passes.

use irmut_mutation::{Growth, Mutation, NotApplicable, Outcome, Role};

use crate::Edit;

pub const BLANK: Edit = Edit::new(
    "blank",
    Growth::Shrinks,
    mutate,
    "Replaces several operands with zero, poison or undef, and leaves their users unfolded",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let mut sites = Vec::from_iter(mutation.free_operands().filter(|&(user, index)| {
        let old = user.operand(index);
        old.ty().is_number()
            && !old.is_constant()
            && matches!(Role::of(user, index), Role::Plain | Role::ShiftAmount)
    }));
    if sites.is_empty() {
        return Err(NotApplicable);
    }
    rng.shuffle(&mut sites);
    sites.truncate(rng.between(1, 4) as usize);
    let olds = Vec::from_iter(sites.iter().map(|&(user, index)| user.operand(index)));
    for (&(user, index), old) in sites.iter().zip(&olds) {
        mutation.set_operand(
            user,
            index,
            rng.weighted(&[(42, old.ty().zero()), (6, old.ty().poison()), (2, old.ty().undef())]),
        );
    }
    mutation.erase_unused(olds);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn blanks_any_operands_but_a_divisor() {
        let input = function("i8 %x", "%a = udiv i8 %x, %x");
        assert_edits(
            &BLANK,
            &input,
            &["%a = udiv i8 0, %x", "%a = udiv i8 poison, %x", "%a = udiv i8 undef, %x"],
        );
    }
}
