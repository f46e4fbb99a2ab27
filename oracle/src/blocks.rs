//! Sets of basic blocks.

use smallvec::SmallVec;

/// Blocks by their position in the module, counting through all functions.
#[derive(Clone, Default)]
pub(crate) struct Blocks(SmallVec<[u64; 2]>);

impl Blocks {
    #[inline]
    pub fn insert(&mut self, block: u32) {
        let word = block as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (block % 64);
    }

    #[inline]
    pub fn contains(&self, block: u32) -> bool {
        self.0.get(block as usize / 64).is_some_and(|word| word >> (block % 64) & 1 == 1)
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.0.iter().enumerate().all(|(index, word)| word & !self.0.get(index).unwrap_or(&0) == 0)
    }

    pub fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, word)| *own |= word);
    }
}
