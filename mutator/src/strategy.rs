//! What a strategy is.

use crate::Mutation;

/// The module offers this strategy nothing to edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotApplicable;

/// `Ok` means that the module changed.
pub type Outcome = Result<(), NotApplicable>;

/// What a strategy does to a module's size. Its weight shifts with that size, to keep modules small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Growth {
    /// It adds code, and is chosen less as the module grows.
    Grows,
    /// It edits in place.
    Neutral,
    /// It removes code, and is chosen more as the module grows.
    Shrinks,
}

/// One kind of edit.
///
/// A strategy owes the mutator three things:
/// - It lists where it could apply before it edits, so [`NotApplicable`] leaves the module as it was.
/// - `Ok` means that the module changed and is still valid.
/// - Its choices come from [`Mutation::rng`] and the module's order alone: never from addresses,
///   hash order, use lists or state of its own. The mutator relies on being able to repeat a step.
///
/// A step that breaks the first two, or panics, is undone and counted as rejected.
pub trait Strategy: Send + Sync {
    /// The name in `--strategy` and `--weights`: letters, digits, `-` and `_`.
    fn name(&self) -> &'static str;

    /// One line for `irmut strategies`.
    fn summary(&self) -> &'static str;

    /// Whether every mutant refines its input.
    fn preserves_semantics(&self) -> bool {
        false
    }

    /// What it does to the module's size.
    fn growth(&self) -> Growth {
        Growth::Neutral
    }

    /// Whether it takes code from [`Mutation::donor`], and so serves as a crossover.
    fn crosses_over(&self) -> bool {
        false
    }

    /// Makes one edit.
    fn mutate(&self, mutation: &Mutation<'_>) -> Outcome;
}
