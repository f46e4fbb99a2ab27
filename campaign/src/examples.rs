//! The size of the smallest input that is known to reach each block.
//!
//! A breakpoint fires once, and the first input to reach a fold is often a large one in which it is one
//! of many. No study would then come to that fold. So a block whose example is large gets its breakpoint
//! back a few times, and a smaller function that trips it is a find again.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

use irmut_coverage::Shared;

use crate::tuning::examples::{CHANCES, SMALL_ENOUGH};

/// More than any LLVM has blocks. Pages that are never touched cost nothing.
const BLOCKS: usize = 1 << 24;

/// All workers share it, and an update that is lost between two does no harm.
pub struct Examples {
    /// The instructions of each block's example, or 0 if it has none.
    sizes: Shared<AtomicU8>,
    /// The [`CHANCES`] that each block has used up.
    spent: Shared<AtomicU8>,
    /// One more than the highest block with an example.
    end: Shared<AtomicU64>,
}

impl Examples {
    pub fn new() -> io::Result<Self> {
        Ok(Self { sizes: Shared::new(BLOCKS)?, spent: Shared::new(BLOCKS)?, end: Shared::new(1)? })
    }

    fn size(&self, block: u32) -> usize {
        self.sizes[block as usize % BLOCKS].load(Relaxed).into()
    }

    /// An input of this many instructions is now the example of these blocks.
    pub fn set(&self, blocks: &[u32], size: usize) {
        for slot in blocks.iter().map(|&block| block as usize % BLOCKS) {
            self.sizes[slot].store(size.try_into().unwrap_or(u8::MAX), Relaxed);
            self.end[0].fetch_max(slot as u64 + 1, Relaxed);
        }
    }

    /// Those of the blocks that an input of this many instructions would be a better example of.
    pub fn improved_by(&self, blocks: &[u32], size: usize) -> Vec<u32> {
        blocks.iter().copied().filter(|&block| self.size(block) > size.max(SMALL_ENOUGH)).collect()
    }

    /// Takes `cost` of its chances from each block.
    pub fn charge(&self, blocks: &[u32], cost: u8) {
        for spent in blocks.iter().map(|&block| &self.spent[block as usize % BLOCKS]) {
            spent.store(spent.load(Relaxed).saturating_add(cost), Relaxed);
        }
    }

    /// Whether the block is still worth a breakpoint.
    pub fn is_wanted(&self, block: u32) -> bool {
        self.size(block) > SMALL_ENOUGH && self.spent[block as usize % BLOCKS].load(Relaxed) < CHANCES
    }

    pub fn all_wanted(&self) -> impl Iterator<Item = u32> {
        (0..self.end[0].load(Relaxed) as u32).filter(|&block| self.is_wanted(block))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_wanted_until_its_example_is_small_or_its_chances_are_gone() {
        let examples = Examples::new().unwrap();
        examples.set(&[3, 5, 8], 1000);
        examples.set(&[9], SMALL_ENOUGH + 2);
        assert_eq!(examples.improved_by(&[2, 3, 9], SMALL_ENOUGH + 2), [3]);
        assert_eq!(examples.improved_by(&[2, 3, 9], SMALL_ENOUGH + 1), [3, 9]);
        examples.set(&[3], SMALL_ENOUGH);
        examples.charge(&[5, 8], CHANCES - 1);
        examples.charge(&[5], 1);
        assert_eq!(Vec::from_iter(examples.all_wanted()), [8, 9]);
        assert!(examples.improved_by(&[3], 1).is_empty());
    }
}
