//! Leaning on some strategies for a while.

use std::sync::Arc;

use crate::Mutator;

/// A factor on each strategy's weight, in the order of one mutator's registry. The default has none.
#[derive(Clone, Debug, Default)]
pub struct Emphasis {
    factors: Arc<[u64]>,
    ignores_luck: bool,
    pub(crate) is_bold: bool,
}

impl Emphasis {
    /// The same, whichever strategies have [reached new code](Mutator::feedback). Those that only
    /// change a flag or an attribute seldom do.
    pub fn ignoring_luck(self) -> Self {
        Self { ignores_luck: true, ..self }
    }

    /// The same, with more steps that do not [spare](crate::Mutation::spares) what steers accesses and loops.
    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    /// `boost` is the strategy's luck.
    pub(crate) fn factor(&self, entry: usize, boost: u64) -> u64 {
        self.factors.get(entry).unwrap_or(&1) * if self.ignores_luck { 1 } else { boost }
    }
}

impl Mutator {
    /// These factors for the strategies of these names, and 1 for the rest. A name that it lacks is passed over.
    pub fn emphasis(&self, factors: &[(&str, u32)]) -> Emphasis {
        let factor =
            |name| factors.iter().find(|factor| factor.0 == name).map_or(1, |factor| factor.1.into());
        let factors = self.registry.entries().iter().map(|entry| factor(entry.strategy.name())).collect();
        Emphasis { factors, ..Emphasis::default() }
    }

    /// It holds for the choice of later steps, and not for repeating earlier ones.
    pub fn set_emphasis(&mut self, emphasis: &Emphasis) {
        self.emphasis = emphasis.clone();
    }
}
