//! Puts a run of computations in another order that keeps their dependences.

use irmut_ir::Instruction;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

const MAX_RUN: usize = 24;

pub const SHUFFLE_BLOCK: Edit = Edit::new(
    "shuffle-block",
    Growth::Neutral,
    mutate,
    "Puts a run of computations in another order that keeps their dependences",
)
.preserving_semantics();

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    // Two neighbours that can change places are what guarantees a change.
    let can_swap = |first: Instruction<'_>| {
        is_free(first)
            && first.next().is_some_and(|next| is_free(next) && !uses(next, first) && !is_same(first, next))
    };
    let first = mutation.pick_instruction(can_swap)?;
    let mut waiting: Vec<_> =
        std::iter::successors(Some(first), |i| i.next()).take_while(|&i| is_free(i)).take(MAX_RUN).collect();
    let end = waiting[waiting.len() - 1].next().expect("a terminator follows");
    let mut chosen = 1;
    loop {
        waiting.remove(chosen).move_before(end);
        let ready =
            (0..waiting.len()).filter(|&i| !waiting[..i].iter().any(|&earlier| uses(waiting[i], earlier)));
        let Ok(next) = mutation.rng().pick(ready) else { return Ok(()) };
        chosen = next;
    }
}

fn is_free(instruction: Instruction<'_>) -> bool {
    crate::code::is_pure(instruction)
}

fn uses<'m>(user: Instruction<'m>, used: Instruction<'m>) -> bool {
    user.operands().any(|operand| operand == *used)
}

fn is_same<'m>(one: Instruction<'m>, other: Instruction<'m>) -> bool {
    one.opcode() == other.opcode() && one.operands().eq(other.operands())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn reaches_the_orders_that_dependences_allow() {
        let input = function("i8 %x", "%a = add i8 %x, 1; %b = add i8 %x, 2; %c = add i8 %b, 3");
        let order = |mutant: &String| {
            mutant.lines().filter_map(|line| line.strip_prefix("  %")?.chars().next()).collect::<String>()
        };
        let orders: std::collections::BTreeSet<_> =
            mutants(&SHUFFLE_BLOCK, &input, 50).iter().map(order).collect();
        assert_eq!(orders, ["bac".to_owned(), "bca".to_owned()].into());
    }

    #[test]
    fn refuses_a_chain_and_memory() {
        assert_refuses(
            &SHUFFLE_BLOCK,
            &function(
                "i8 %x, ptr %p",
                "%a = add i8 %x, 1; %b = add i8 %a, 2; store i8 0, ptr %p; %c = load i8, ptr %p",
            ),
        );
    }
}
