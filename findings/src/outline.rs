//! What a reduced loop or tree has that a reduction would have removed, had its bug not needed it.

use std::collections::BTreeSet;

use irmut_ir::{Block, Dominators, Function, Module, Opcode};

/// The number of a function's loops, and of its blocks that can go more than one way.
fn loops_and_forks<'m>(function: Function<'m>) -> (usize, usize) {
    let (blocks, dominators) = (Vec::from_iter(function.blocks()), Dominators::new(function));
    let jumps_back =
        |from: Block<'m>, to: Block<'m>| from == to || dominators.above(from).any(|above| above == to);
    let latches = |&header: &Block<'m>| {
        blocks.iter().any(|&from| from.successors().contains(&header) && jumps_back(from, header))
    };
    (
        blocks.iter().filter(|header| latches(header)).count(),
        blocks.iter().filter(|block| block.successors().len() > 1).count(),
    )
}

pub(crate) fn of(module: &Module) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for function in module.functions().into_iter().filter(|function| !function.is_declaration()) {
        let (loops, forks) = loops_and_forks(function);
        words.extend([None, Some("a loop"), Some("several loops")][loops.min(2)]);
        words.extend((forks > loops).then_some("a branch"));
    }
    words.extend(module.instructions().filter_map(|instruction| match instruction.opcode() {
        opcode if opcode.is_int_division() => Some("a division"),
        Opcode::Trunc | Opcode::ZExt | Opcode::SExt => Some("a change of width"),
        Opcode::Select => Some("a select"),
        Opcode::ExtractElement => Some("an extracted lane"),
        _ => None,
    }));
    words.into_iter().map(str::to_owned).collect()
}
