//! Moves a graph of floating-point operations that is exact on integers to an integer type.

use irmut_mutation::{Mutation, Outcome, Strategy};

use crate::transforms::float2int::{DEFAULT_MAX_BITS, convertible, demote, legal_widths};

pub struct Float2IntDemote;

impl Strategy for Float2IntDemote {
    fn name(&self) -> &'static str {
        "float2int-demote"
    }

    fn summary(&self) -> &'static str {
        "Moves a graph of floating-point operations that is exact on integers to an integer type"
    }

    fn preserves_semantics(&self) -> bool {
        true
    }

    fn mutate(&self, mutation: &Mutation<'_>) -> Outcome {
        let functions = mutation.definitions().into_iter();
        let class =
            mutation.rng().pick(functions.flat_map(|function| convertible(function, DEFAULT_MAX_BITS)))?;
        demote(mutation.module(), &class, &legal_widths(mutation.module()));
        Ok(())
    }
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
            &Float2IntDemote,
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
        assert_refuses(&Float2IntDemote, &function("i32 %x", body));
    }
}
