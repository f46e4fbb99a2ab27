//! Leaning on some strategies for a while.

use std::sync::Arc;

use crate::Mutator;

/// A factor on each strategy's weight, in the order of one mutator's registry. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Emphasis(Arc<[u64]>);

impl Emphasis {
    pub(crate) fn factor(&self, entry: usize) -> u64 {
        self.0.get(entry).copied().unwrap_or(1)
    }
}

impl Mutator {
    /// These factors for the strategies of these names, and 1 for the rest. A name that it lacks is passed over.
    #[doc(hidden)]
    pub fn emphasis(&self, factors: &[(&str, u32)]) -> Emphasis {
        let factor =
            |name| factors.iter().find(|factor| factor.0 == name).map_or(1, |factor| factor.1.into());
        Emphasis(self.registry.entries().iter().map(|entry| factor(entry.strategy.name())).collect())
    }

    /// It holds for the choice of later steps, and not for repeating earlier ones.
    #[doc(hidden)]
    pub fn set_emphasis(&mut self, emphasis: &Emphasis) {
        self.emphasis = emphasis.clone();
    }
}
