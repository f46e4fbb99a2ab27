//! Combines an instruction with a slightly different copy of itself.

use irmut_ir::Opcode;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::{is_pure, point_after, variation};
use crate::flags::FlagPolicy;

pub const TWIN: Edit = Edit::new(
    "twin",
    Growth::Grows,
    mutate,
    "Combines an instruction with a slightly different copy of itself",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    use Opcode::*;
    let original = mutation
        .pick_instruction(|i| is_pure(i) && point_after(i).is_some() && mutation.may_grow(i.function()))?;
    let (site, rng, ty) =
        (mutation.site_before(point_after(original).unwrap_or(original)), mutation.rng(), original.ty());
    let twin = variation(&site, original, 50);
    if twin.predicate().is_some_and(|_| rng.chance(60)) {
        twin.set_predicate(mutation.predicate_for(twin.operand(0).ty()));
    }
    let (left, right, builder) = (*original, *twin, site.builder());
    let combined = match rng.between(0, 9) {
        0..=2 if ty.int_width() == Some(1) => builder.select(left, right, ty.zero()),
        3..=4 if ty.int_width() == Some(1) => builder.select(left, ty.const_int(1), right),
        0 | 1 => builder.compare(mutation.predicate_for(ty), left, right),
        2 => builder.select(site.live(ty.with_int_width(1)), left, right),
        3 if ty.is_int() => builder.intrinsic(
            rng.choose(&["llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"]),
            ty,
            &[left, right],
        ),
        _ => builder.binary(
            rng.choose(if ty.is_int() {
                &[Add, Sub, Mul, And, Or, Xor][..]
            } else {
                &[FAdd, FSub, FMul, FDiv]
            }),
            left,
            right,
        ),
    };
    site.sink(FlagPolicy::new(rng).apply(rng, combined));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn pairs_two_comparisons_of_one_value() {
        let input = "define i1 @f(i8 %x) { %c = icmp ult i8 %x, 9\n ret i1 %c }";
        assert_sweep_sees(
            &TWIN,
            input,
            400,
            &["%1 = icmp sgt i8 %x, ", "and i1 %c, %1", "select i1 %c, i1 %1, i1 false"],
        );
    }

    #[test]
    fn refuses_what_touches_memory() {
        assert_refuses(&TWIN, &function("ptr %p", "%v = load i8, ptr %p"));
    }
}
