//! Adds a phi where control flow meets.

use std::collections::HashMap;

use irmut_ir::Block;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::{arm_value, end_of, join, likely_type, predecessors};

pub const PHI: Edit = Edit::new("phi", Growth::Grows, mutate, "Adds a phi where control flow meets");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let functions = mutation.definitions().into_iter().filter(|&function| mutation.may_grow(function));
    let blocks: Vec<_> = functions.flat_map(|function| function.blocks()).collect();
    let edges = predecessors(blocks.iter().copied());
    let has_room = |block: &Block<'_>| block.insertion_points().next().is_some();
    let is_join =
        |block: &&Block<'_>| edges.get(block).is_some_and(|from| from.len() > 1 && from.iter().all(has_room));
    let block = *mutation.rng().pick(blocks.iter().filter(is_join).filter(|block| has_room(block)))?;

    let from = &edges[&block];
    let ty = likely_type(&mutation.site_before(end_of(mutation.rng().choose(from))));
    let mut values = HashMap::new();
    let incoming = |&from| {
        (*values.entry(from).or_insert_with(|| arm_value(&mutation.site_before(end_of(from)), ty)), from)
    };
    join(mutation, block, &from.iter().map(incoming).collect::<Vec<_>>());
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn gives_two_edges_from_one_block_one_value() {
        let input =
            "define i8 @f(i8 %x) {\n a:\n switch i8 %x, label %b [ i8 1, label %b ]\n b:\n ret i8 %x }";
        assert_sweep_sees(&PHI, input, 100, &["phi i8 [ %x, %a ], [ %x, %a ]"]);
    }

    #[test]
    fn refuses_straight_code() {
        assert_refuses(&PHI, &function("", "br label %next; next:"));
    }
}
