//! Gives a function more parameters, which moves the later ones to other registers or to the stack.

use irmut_ir::{Function, Instruction, Slot};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::convention::{TAIL, calls_of};

pub const SIGNATURE: Edit = Edit::new(
    "signature",
    Growth::Neutral,
    mutate,
    "Gives a function that is called more parameters, often wide ones, at both ends of each call",
);

const MOST_PARAMETERS: usize = 16;

/// Attributes that count parameters, or need theirs in a certain place.
const POSITIONAL: [&str; 4] = ["allocsize", "inalloca", "preallocated", "naked"];

fn may_change<'m>(mutation: &Mutation<'m>, function: Function<'m>, calls: &[Instruction<'m>]) -> bool {
    let count = function.parameters().count();
    let slots = (0..count).map(Slot::Parameter).chain([Slot::Function]);
    // `musttail` needs the same parameters at both ends, except under `tailcc`.
    let is_tied =
        calls.iter().any(|call| call.is_musttail()) || function.blocks().any(|it| !it.has_free_end());
    count < MOST_PARAMETERS
        && !calls.is_empty()
        && (!is_tied || function.calling_convention() == TAIL)
        && calls.iter().all(|call| mutation.may_grow(call.function()))
        && !slots.flat_map(|slot| function.attributes(slot).list()).any(|it| POSITIONAL.contains(&it.name()))
}

fn mutate<'m>(mutation: &Mutation<'m>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let is_free = |it: &Function<'m>| calls_of(*it).is_some_and(|calls| may_change(mutation, *it, &calls));
    let function = rng.pick(module.functions().into_iter().filter(is_free))?;
    let ty = if rng.chance(65) {
        module.int_type(rng.choose(&[32, 64, 128, 256]))
    } else {
        mutation.number_type()
    };
    // A slot for the result must be the first or the second parameter.
    let count = function.parameters().count();
    let first = (0..count).position(|index| function.attributes(Slot::Parameter(index)).has("sret"));
    let first = first.map_or(0, |index| index + 1);
    let at = first + rng.below(count - first + 1);
    let added = at..at + rng.choose(&[1, 1, 2, 2, 4, 8]).min(MOST_PARAMETERS - count);
    let argument = |call| {
        let existing = mutation.site_before(call).existing(|value| value.ty() == ty);
        existing.filter(|_| rng.chance(50)).unwrap_or_else(|| mutation.constant(ty))
    };
    let function = module.insert_parameters(function, added.clone(), ty, argument);
    let point = rng.pick(function.blocks().take(1).flat_map(|entry| entry.insertion_points())).ok();
    let used = function.parameters().nth(added.end - 1).filter(|_| rng.chance(50));
    if let Some((point, parameter)) = point.zip(used).filter(|_| mutation.may_grow(function)) {
        mutation.site_before(point).sink(parameter);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn both_ends_get_the_parameters_and_the_old_ones_keep_their_attributes() {
        let input = "declare void @ext(ptr sret(i8), i8 signext)\n".to_owned()
            + &function("ptr %p, i8 %x", "call void @ext(ptr sret(i8) %p, i8 signext %x)");
        assert_sweep_sees(
            &SIGNATURE,
            &input,
            200,
            &["@ext(ptr sret(i8), i256, i256, i8 signext)", "i8 signext, i64)"],
        );
        for mutant in mutants(&SIGNATURE, &input, 200) {
            assert!(
                mutant.contains("@ext(ptr sret(i8) %p, ") && mutant.contains("i8 signext %x"),
                "{mutant}"
            );
        }
    }

    #[test]
    fn a_function_that_calls_itself_can_pass_its_own_parameter() {
        let input = "define i64 @f(i64 %x) { %r = call i64 @f(i64 %x)\n ret i64 %r }";
        assert_sweep_sees(&SIGNATURE, input, 200, &["call i64 @f(i64 %x, i64 %x)"]);
    }

    #[test]
    fn only_tailcc_lets_the_ends_of_a_musttail_call_differ() {
        let input = "declare tailcc i8 @g(i8)\n define tailcc i8 @f(i8 %x) { %r = musttail call tailcc i8 @g(i8 %x)\n ret i8 %r }";
        assert_sweep_sees(&SIGNATURE, input, 50, &["musttail call tailcc i8 @g(i8 %x, "]);
        assert_refuses(&SIGNATURE, &input.replace("tailcc ", ""));
    }
}
