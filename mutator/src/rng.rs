//! The only source of chance.

use std::cell::RefCell;

use rand::{Rng as _, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::NotApplicable;

/// A ChaCha stream, the same on every platform. Draws take `&self`, so that they can nest.
pub struct Rng(RefCell<ChaCha8Rng>);

impl Rng {
    /// The stream for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(RefCell::new(ChaCha8Rng::seed_from_u64(seed)))
    }

    /// 64 random bits.
    pub fn bits(&self) -> u64 {
        self.0.borrow_mut().next_u64()
    }

    /// A number in `0..bound`, which must not be empty.
    pub fn below(&self, bound: usize) -> usize {
        self.0.borrow_mut().random_range(0..bound as u64) as usize
    }

    /// A number in `low..=high`.
    pub fn between(&self, low: u32, high: u32) -> u32 {
        self.0.borrow_mut().random_range(low..=high)
    }

    /// True `percent` times in a hundred.
    pub fn chance(&self, percent: u32) -> bool {
        self.between(0, 99) < percent
    }

    /// One of `items`, which must not be empty.
    pub fn choose<T: Copy>(&self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// One of `sites`, if there is any.
    pub fn pick<T>(&self, sites: impl IntoIterator<Item = T>) -> Result<T, NotApplicable> {
        let mut sites: Vec<T> = sites.into_iter().collect();
        if sites.is_empty() { Err(NotApplicable) } else { Ok(sites.swap_remove(self.below(sites.len()))) }
    }

    /// An index, each as likely as its weight; `None` if all are zero.
    pub fn weighted_index(&self, weights: impl Iterator<Item = u64> + Clone) -> Option<usize> {
        let total: u64 = weights.clone().sum();
        let mut left = (total > 0).then(|| self.0.borrow_mut().random_range(0..total))?;
        weights.into_iter().position(|weight| left.checked_sub(weight).map(|rest| left = rest).is_none())
    }

    /// One of `items`, each as likely as its weight.
    pub fn weighted<T: Copy>(&self, items: &[(u32, T)]) -> T {
        items[self.weighted_index(items.iter().map(|item| item.0.into())).expect("some weight is not zero")].1
    }

    /// Puts `items` in a random order.
    pub fn shuffle<T>(&self, items: &mut [T]) {
        rand::seq::SliceRandom::shuffle(items, &mut *self.0.borrow_mut());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_their_weights() {
        let rng = Rng::new(1);
        let mut drawn = [0; 3];
        for _ in 0..4000 {
            drawn[rng.weighted(&[(1, 0), (0, 1), (3, 2)])] += 1;
        }
        assert!((900..1100).contains(&drawn[0]) && drawn[1] == 0, "{drawn:?}");
        assert_eq!(rng.weighted_index([0, 0].into_iter()), None);
    }
}
