//! The strategies that a mutator may use, with their weights.

use std::sync::Arc;

use crate::{Settings, SettingsError, Strategy};

/// A strategy and its weight.
#[derive(Clone)]
#[non_exhaustive]
pub struct Entry {
    /// The strategy.
    pub strategy: Arc<dyn Strategy>,
    /// Larger is likelier; 0 is never.
    pub weight: u32,
}

/// Weighted strategies, in the order of registration. The default has none.
#[derive(Clone, Default)]
pub struct Registry {
    entries: Vec<Entry>,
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
        self.entries.push(Entry { strategy: Arc::new(strategy), weight });
        Ok(())
    }

    /// What is registered.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Keeps only the strategies that `settings` selects, and sets the weights that it gives.
    pub fn configured(mut self, settings: &Settings) -> Result<Self, SettingsError> {
        let selected: Vec<usize> =
            settings.strategies.iter().map(|name| self.position(name)).collect::<Result<_, _>>()?;
        for &index in &selected {
            // Asking for a strategy that is off by default turns it on.
            self.entries[index].weight = self.entries[index].weight.max(1);
        }
        for (name, weight) in &settings.weights {
            let index = self.position(name)?;
            self.entries[index].weight = *weight;
        }
        for (index, entry) in self.entries.iter_mut().enumerate() {
            if !selected.is_empty() && !selected.contains(&index) {
                entry.weight = 0;
            }
        }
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
