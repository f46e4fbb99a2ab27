//! The strategies that a mutator may use, with their weights.

use std::sync::Arc;

use crate::{Exclusions, Settings, SettingsError, Strategy};

/// A strategy and its weight.
#[derive(Clone)]
pub struct Entry {
    /// The strategy.
    pub strategy: Arc<dyn Strategy>,
    /// Larger is likelier; 0 is never.
    pub weight: u32,
    /// The weight while mutants are [for a back end](crate::Mutator::set_for_back_end).
    pub back_end_weight: u32,
}

/// Weighted strategies, in the order of registration. The default has none.
#[derive(Clone, Default)]
pub struct Registry {
    entries: Vec<Entry>,
    pub(crate) exclusions: Exclusions,
}

impl Registry {
    /// Adds a strategy under a name that is still free.
    pub fn register(&mut self, strategy: impl Strategy + 'static, weight: u32) -> Result<(), SettingsError> {
        let name = strategy.name();
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
            return Err(SettingsError::BadName(name.to_owned()));
        }
        if self.position(name).is_ok() {
            return Err(SettingsError::DuplicateStrategy(name.to_owned()));
        }
        self.entries.push(Entry { strategy: Arc::new(strategy), weight, back_end_weight: weight });
        Ok(())
    }

    /// Gives a strategy another weight for back ends than for passes.
    pub fn weigh_for_back_ends(&mut self, name: &str, weight: u32) -> Result<(), SettingsError> {
        self.position(name).map(|index| self.entries[index].back_end_weight = weight)
    }

    /// Adds to what mutants must not have.
    pub fn exclude(&mut self, more: &Exclusions) {
        self.exclusions.extend(more);
    }

    /// What mutants must not have.
    pub fn exclusions(&self) -> &Exclusions {
        &self.exclusions
    }

    /// What is registered.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Keeps only the strategies that `settings` selects, and takes its weights and exclusions.
    pub fn configured(mut self, settings: &Settings) -> Result<Self, SettingsError> {
        let selected: Vec<usize> =
            settings.strategies.iter().map(|name| self.position(name)).collect::<Result<_, _>>()?;
        for &index in &selected {
            // Asking for a strategy that is off by default turns it on.
            let Entry { weight, back_end_weight, .. } = &mut self.entries[index];
            (*weight, *back_end_weight) = (1.max(*weight), 1.max(*back_end_weight));
        }
        for (name, weight) in &settings.weights {
            let index = self.position(name)?;
            (self.entries[index].weight, self.entries[index].back_end_weight) = (*weight, *weight);
        }
        for (index, entry) in self.entries.iter_mut().enumerate() {
            if !selected.is_empty() && !selected.contains(&index) {
                (entry.weight, entry.back_end_weight) = (0, 0);
            }
        }
        self.exclusions.extend(&settings.exclusions);
        Ok(self)
    }

    fn position(&self, name: &str) -> Result<usize, SettingsError> {
        let names = || self.entries.iter().map(|entry| entry.strategy.name());
        names().position(|known| known == name).ok_or_else(|| SettingsError::UnknownStrategy {
            name: name.to_owned(),
            known: names().collect::<Vec<_>>().join(", "),
        })
    }
}
