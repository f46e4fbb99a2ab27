//! Turns NaN into +0.0 in one value, or throughout one function.

use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::transforms::denan::{guard_function, guard_value, unguarded};

pub const DENAN: Edit =
    Edit::new("denan", Growth::Grows, mutate, "Turns NaN into +0.0 in one value, or throughout one function");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let functions = mutation.definitions().into_iter();
    let sites =
        functions.flat_map(|function| unguarded(function).into_iter().map(move |value| (function, value)));
    let (function, value) = mutation.rng().pick(sites)?;
    // Guarding a whole function can triple its size.
    if mutation.rng().chance(15) {
        guard_function(mutation.module(), function);
    } else {
        guard_value(mutation.module(), function, value);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn guards_the_parameter_or_the_result_or_both() {
        let parameter = "%1 = fcmp ord float %x, %x; %2 = select i1 %1, float %x, float 0.000000e+00";
        let result = |test: u32| {
            let guard = test + 1;
            format!(
                "%{test} = fcmp ord float %y, %y; %{guard} = select i1 %{test}, float %y, float 0.000000e+00; \
                 ret float %{guard}"
            )
        };
        assert_edits(
            &DENAN,
            "define float @f(float %x) { %y = fdiv nnan float %x, %x\n ret float %y }",
            &[
                &format!("{parameter}; %y = fdiv nnan float %2, %2"),
                &format!("%y = fdiv float %x, %x; {}", result(1)),
                &format!("{parameter}; %y = fdiv float %2, %2; {}", result(3)),
            ],
        );
    }

    #[test]
    fn refuses_what_is_guarded_unused_or_never_a_nan() {
        let body = "%t = fcmp uno float %x, 0.0; %g = select i1 %t, float 0.0, float %x; \
                    %n = sitofp i8 %i to float; %unused = fadd float %g, %n";
        assert_refuses(&DENAN, &function("float %x, i8 %i", body));
    }

    #[test]
    fn refuses_the_result_of_a_musttail_call() {
        assert_refuses(&DENAN, "define float @f() { %r = musttail call float @f()\n ret float %r }");
    }
}
