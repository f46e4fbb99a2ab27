//! The mutator as a fuzzing engine wants it: any bytes in, a valid module of bounded size out.

use irmut_ir::Module;

use crate::{Mutator, Rng};

/// How often to try again when a mutant is too large or nothing applies.
const ATTEMPTS: usize = 6;

/// Makes a fuzzer's next input. It hands out its seeds first, so that a run needs no corpus.
pub struct FuzzMutator {
    mutator: Mutator,
    seeds: Vec<Vec<u8>>,
    seeds_given: usize,
}

impl FuzzMutator {
    /// Wraps `mutator`. `seeds` are modules to start from.
    pub fn new(mutator: Mutator, seeds: impl IntoIterator<Item = Module>) -> Self {
        Self { mutator, seeds: seeds.into_iter().map(|seed| seed.to_bitcode()).collect(), seeds_given: 0 }
    }

    /// The mutator inside.
    pub fn mutator(&mut self) -> &mut Mutator {
        &mut self.mutator
    }

    /// Bitcode of at most `max_size` bytes, mostly a mutant of `parent`. Junk counts as the empty
    /// module. `None` if nothing fits.
    pub fn next(&mut self, parent: &[u8], seed: u64, max_size: usize) -> Option<Vec<u8>> {
        while let Some(next) = self.seeds.get(self.seeds_given) {
            self.seeds_given += 1;
            if next.len() <= max_size {
                return Some(next.clone());
            }
        }
        let rng = Rng::new(seed);
        (0..ATTEMPTS).find_map(|attempt| {
            let fresh_start = attempt >= ATTEMPTS / 2 || rng.chance(3);
            let parent = match fresh_start {
                true => rng.pick(self.seeds.iter().map(Vec::as_slice)).unwrap_or_default(),
                false => parent,
            };
            let steps = rng.weighted(&[(3, 1), (3, 2), (2, 3), (2, 5)]);
            self.mutator
                .mutate_bytes(parent, rng.bits(), steps)
                .ok()
                .filter(|mutant| mutant.len() <= max_size)
        })
    }
}
