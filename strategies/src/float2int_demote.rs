//! Moves a graph of floating-point operations that is exact on integers to an integer type.

use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::transforms::float2int::{DEFAULT_MAX_BITS, convertible, demote, legal_widths};

pub const FLOAT2INT_DEMOTE: Edit = Edit::new(
    "float2int-demote",
    Growth::Neutral,
    mutate,
    "Moves a graph of floating-point operations that is exact on integers to an integer type",
)
.preserving_semantics();

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let functions = mutation.definitions().into_iter();
    let class =
        mutation.rng().pick(functions.flat_map(|function| convertible(function, DEFAULT_MAX_BITS)))?;
    demote(mutation.module(), &class, &legal_widths(mutation.module()));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn demotes_one_class_at_a_time() {
        let body = "%a = sitofp i8 %x to float; %b = fmul float %a, 3.0; %c = fptosi float %b to i64; \
                    %d = uitofp i8 %x to double; %e = fcmp ult double %d, 7.0";
        assert_edits(
            &FLOAT2INT_DEMOTE,
            &function("i8 %x", body),
            &[
                "%1 = sext i8 %x to i32; %2 = mul i32 %1, 3; %3 = sext i32 %2 to i64",
                "%1 = zext i8 %x to i32; %2 = icmp slt i32 %1, 7",
            ],
        );
    }

    #[test]
    fn refuses_a_sum_that_rounds() {
        let body = "%a = sitofp i32 %x to float; %b = fadd float %a, 1.0; %c = fptosi float %b to i32";
        assert_refuses(&FLOAT2INT_DEMOTE, &function("i32 %x", body));
    }
}
