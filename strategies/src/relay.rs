//! Hands an operand on through phis that have only that one value, as loop passes and the removal of edges leave them.

use irmut_ir::{Block, Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::predecessors;

pub const RELAY: Edit = Edit::new(
    "relay",
    Growth::Grows,
    mutate,
    "Hands an operand on through phis that have only that one value, as loop passes leave them behind a loop",
);

/// The block at whose start a phi could stand in for an operand.
fn block_of_use(user: Instruction<'_>, index: usize) -> Block<'_> {
    if user.opcode() == Opcode::Phi { user.incoming_block(index) } else { user.block() }
}

/// Whether a value that is used in `block` is there on each edge into it.
fn comes_from_outside<'m>(value: Value<'m>, block: Block<'m>) -> bool {
    value.as_instruction().is_some_and(|it| it.block() != block && !it.opcode().is_terminator())
}

fn mutate<'m>(mutation: &Mutation<'m>) -> Outcome {
    let rng = mutation.rng();
    let (user, index) = rng.pick(mutation.free_operands().filter(|&(user, index)| {
        let value = user.operand(index);
        (value.ty().is_number() || value.ty().is_pointer())
            && mutation.may_grow(user.function())
            && comes_from_outside(value, block_of_use(user, index))
    }))?;
    let (value, mut block) = (user.operand(index), block_of_use(user, index));
    let (mut last, edges) = (None::<Instruction<'m>>, predecessors(user.function().blocks()));
    while let Some((first, from)) = block.instructions().next().zip(edges.get(&block)) {
        let phi = mutation.module().before(first).phi(value.ty());
        from.iter().for_each(|&from| phi.add_incoming(value, from));
        match last.replace(phi) {
            None => mutation.set_operand(user, index, *phi),
            Some(later) => later.set_operand(0, *phi),
        }
        match from[..] {
            [only] if comes_from_outside(value, only) && rng.chance(80) => block = only,
            _ => break,
        }
    }
    last.map(drop).ok_or(irmut_mutation::NotApplicable)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_one_phi_or_a_chain() {
        let input = "define i8 @f(i8 %x) {\n a:\n %y = add i8 %x, 1\n br label %b\n b:\n br label %c\n c:\n ret i8 %y }";
        let edits = [
            "%0 = phi i8 [ %y, %b ]; ret i8 %0",
            "%0 = phi i8 [ %y, %a ]; %1 = phi i8 [ %0, %b ]; ret i8 %1",
        ];
        assert_edits(&RELAY, input, &edits);
    }

    #[test]
    fn refuses_straight_code() {
        assert_refuses(&RELAY, &function("i8 %x", "%y = add i8 %x, 1; %z = add i8 %y, 1"));
    }
}
