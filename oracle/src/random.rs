//! Seeded random draws. Runs start many short streams, so the generator must be cheap to seed.

use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::bits::Bits;

#[derive(Clone)]
pub(crate) struct Random(SplitMix64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.word()) * bound as u128) >> 64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    /// One of `items`, which must not be empty.
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }

    pub fn bits(&mut self, width: u32) -> Bits {
        if width <= 64 {
            return Bits::from(self.word()).truncate(width);
        }
        let digits = (0..width.div_ceil(32)).map(|_| self.word() as u32).collect();
        Bits::from(num_bigint::BigUint::new(digits)).truncate(width)
    }
}

/// A seed that depends on both arguments.
pub(crate) fn mix(seed: u64, value: u64) -> u64 {
    Random::new(Random::new(seed).word() ^ value).word()
}
