//! Adds a small function.

use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::recipe::computed;

pub const FUNCTION: Edit = Edit::new("function", Growth::Grows, mutate, "Adds a small function");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, ty) = (mutation.new_function(), mutation.number_type());
    let values: Vec<_> = (0..mutation.rng().between(1, 4)).map(|_| computed(&site, ty)).collect();
    site.sink(values[values.len() - 1]);
    mutation.erase_unused(values);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn takes_a_free_name_and_returns_what_it_computes() {
        let made = mutants(&FUNCTION, "declare void @f()", 50);
        assert!(made.iter().all(|mutant| mutant.contains("declare void @f()")
            && mutant.contains(" @f.1(")
            && !mutant.contains("ret void")));
    }
}
