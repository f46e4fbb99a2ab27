//! What the metadata of loops promises and allows.

use irmut_ir::{Block, Function, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::program::InBoundLoop;

/// LLVM takes a request to vectorise for leave to reorder floating-point operations.
pub(super) fn allows_reordering(module: &Module) -> bool {
    let ends = module.functions().into_iter().flat_map(Function::blocks).filter_map(Block::terminator);
    ends.flat_map(|end| end.loop_hints()).any(|hint| match hint {
        ("llvm.loop.vectorize.enable", number) => number != Some(0),
        ("llvm.loop.vectorize.width", Some(width)) => width > 1,
        _ => false,
    })
}

/// The loops of one function that must make progress.
#[derive(Default)]
pub(super) struct BoundLoops<'m> {
    /// The latch and the header of each.
    ends: Vec<(Block<'m>, Block<'m>)>,
    /// The loops that each block is in.
    around: FxHashMap<Block<'m>, SmallVec<[usize; 2]>>,
}

impl<'m> BoundLoops<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let is_bound = |block: &Block<'m>| {
            block
                .terminator()
                .is_some_and(|end| end.loop_hints().iter().any(|hint| hint.0 == "llvm.loop.mustprogress"))
        };
        let (latches, mut loops) = (Vec::from_iter(function.blocks().filter(is_bound)), Self::default());
        let mut predecessors = FxHashMap::<_, Vec<_>>::default();
        for block in function.blocks().filter(|_| !latches.is_empty()) {
            block.successors().into_iter().for_each(|next| predecessors.entry(next).or_default().push(block));
        }
        for (latch, header) in
            latches.into_iter().flat_map(|it| it.successors().into_iter().map(move |next| (it, next)))
        {
            let (mut body, mut waiting) = (FxHashSet::from_iter([header]), vec![latch]);
            while let Some(block) = waiting.pop() {
                if body.insert(block) {
                    waiting.extend(predecessors.get(&block).into_iter().flatten());
                }
            }
            // The way back from the latch gets past a successor that is no header.
            if function.blocks().next().is_some_and(|entry| !body.contains(&entry)) {
                body.into_iter()
                    .for_each(|block| loops.around.entry(block).or_default().push(loops.ends.len()));
                loops.ends.push((latch, header));
            }
        }
        loops
    }

    pub fn place_of(&self, from: Block<'m>, to: Block<'m>) -> InBoundLoop {
        let (Some(left), Some(entered)) = (self.around.get(&from), self.around.get(&to)) else {
            return InBoundLoop::No;
        };
        let place = |&number: &usize| {
            if self.ends[number] == (from, to) { InBoundLoop::Latch } else { InBoundLoop::Inside }
        };
        left.iter().filter(|number| entered.contains(number)).map(place).max().unwrap_or_default()
    }
}
