//! Gives a value another use, in later code or in a store.

use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::point_after;

pub const SECOND_USE: Edit =
    Edit::new("second-use", Growth::Grows, mutate, "Gives a value another use, in later code or in a store");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let candidates = mutation
        .instructions()
        .filter(|value| value.ty().is_number())
        .filter_map(|value| Some((value, point_after(value)?)));
    let (value, point) =
        mutation.rng().pick(candidates.filter(|(value, _)| mutation.may_grow(value.function())))?;
    let site = mutation.site_before(point);
    if mutation.rng().chance(65) {
        site.store_away(*value)
    } else {
        site.sink(*value)
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn stores_or_mixes_in() {
        let input = "define i8 @f(i8 %x) { %a = add i8 %x, 1\n %b = mul i8 %a, 3\n ret i8 %b }";
        assert_sweep_sees(&SECOND_USE, input, 200, &["store i8 %a, ptr @g", "i8 %b, %a"]);
    }

    #[test]
    fn refuses_a_musttail_result() {
        assert_refuses(&SECOND_USE, "define i8 @f() { %r = musttail call i8 @f()\n ret i8 %r }");
    }
}
