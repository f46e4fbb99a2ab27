//! The one form of a built-in strategy: a function, with its name and the facts that the mutator asks for.

use irmut_mutation::{Growth, Mutation, Outcome, Strategy};

type Mutate = fn(&Mutation<'_>) -> Outcome;

/// Each field is the answer to the method of [`Strategy`] that has its name.
pub struct Edit {
    name: &'static str,
    summary: &'static str,
    growth: Growth,
    preserves_semantics: bool,
    crosses_over: bool,
    mutate: Mutate,
}

impl Edit {
    pub const fn new(name: &'static str, growth: Growth, mutate: Mutate, summary: &'static str) -> Self {
        Self { name, summary, growth, preserves_semantics: false, crosses_over: false, mutate }
    }

    pub const fn preserving_semantics(self) -> Self {
        Self { preserves_semantics: true, ..self }
    }

    pub const fn crossing_over(self) -> Self {
        Self { crosses_over: true, ..self }
    }
}

impl Strategy for Edit {
    fn name(&self) -> &'static str {
        self.name
    }

    fn summary(&self) -> &'static str {
        self.summary
    }

    fn preserves_semantics(&self) -> bool {
        self.preserves_semantics
    }

    fn growth(&self) -> Growth {
        self.growth
    }

    fn crosses_over(&self) -> bool {
        self.crosses_over
    }

    fn mutate(&self, mutation: &Mutation<'_>) -> Outcome {
        (self.mutate)(mutation)
    }
}
