//! Removes unused declarations, globals and parameters, or one function of several.

use irmut_ir::Function;
use irmut_mutation::{Growth, Mutation, NotApplicable, Outcome};

use crate::Edit;

pub const PRUNE: Edit = Edit::new(
    "prune",
    Growth::Shrinks,
    mutate,
    "Removes unused declarations, globals and parameters, or one function of several",
);

fn mutate<'m>(mutation: &Mutation<'m>) -> Outcome {
    let (module, rng) = (mutation.module(), mutation.rng());
    let (declarations, definitions): (Vec<_>, Vec<_>) =
        module.functions().into_iter().partition(|function| function.is_declaration());
    // Something must stay for a caller to see.
    let visible = definitions.iter().filter(|function| !function.is_internal()).count();
    let is_spare = |function: &Function<'m>| {
        if function.is_internal() { definitions.len() > 1 } else { visible > 1 }
    };
    let victim = rng
        .pick(
            definitions
                .iter()
                .copied()
                .filter(|function| is_spare(function) && !function.is_used() && function.may_be_erased()),
        )
        .ok();
    let mut changed = victim.is_some();
    if let Some(victim) = victim {
        module.erase(*victim);
    }
    // A few at a time, so that a user's large module keeps its character.
    let globals = module.globals().into_iter().filter(|global| global.is_plain()).map(|global| *global);
    let leftovers = declarations.iter().map(|function| **function).chain(globals);
    for leftover in leftovers.filter(|value| !value.is_used() && value.may_be_erased()).take(16) {
        module.erase(leftover);
        changed = true;
    }
    let has_spare = |function: &Function<'m>| {
        function.parameters().any(|p| !p.is_used()) && mutation.may_reshape(*function)
    };
    let editable = mutation.definitions();
    if let Ok(function) = rng.pick(editable.into_iter().filter(has_spare)) {
        function
            .parameters()
            .filter(|p| !p.is_used())
            .for_each(|spare| module.remove_parameter(function, spare));
        changed = true;
    }
    changed.then_some(()).ok_or(NotApplicable)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn removes_what_nothing_uses() {
        let input = "@g = global i8 0\n declare void @h()\n define i8 @f(i1 %spare, i8 %x) { ret i8 %x }";
        assert_eq!(mutants(&PRUNE, input, 1), ["define i8 @f(i8 %x) {\n  ret i8 %x\n}\n"]);
    }

    #[test]
    fn removes_either_of_two_functions() {
        let made = mutants(&PRUNE, "define void @a() { ret void }\n define void @b() { ret void }", 20);
        assert!(
            made.iter().any(|mutant| !mutant.contains("@a"))
                && made.iter().any(|mutant| !mutant.contains("@b"))
        );
    }

    #[test]
    fn refuses_the_last_function() {
        assert_refuses(&PRUNE, "define i8 @f(i8 %x) { ret i8 %x }");
    }
}
