//! Changes how a loop that is there counts: its start, step, bound or width.

use irmut_ir::{Flags, Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::code::{end_of, point_after};
use crate::loops::count::Count;

pub const INDUCTION: Edit = Edit::new(
    "induction",
    Growth::Neutral,
    mutate,
    "Changes the start, step, bound or width of a loop's counter",
);

/// A phi that has itself plus something as one of its two values.
struct Counter<'m> {
    phi: Instruction<'m>,
    next: Instruction<'m>,
    /// The index of the phi's other value.
    start: usize,
}

impl<'m> Counter<'m> {
    fn of(phi: Instruction<'m>) -> Option<Self> {
        let is_word = !phi.ty().is_vector() && matches!(phi.ty().int_width(), Some(2..=64));
        let is_next = |next: &Instruction<'m>| next.opcode() == Opcode::Add && next.operand(0) == *phi;
        (0..2).filter(|_| phi.opcode() == Opcode::Phi && phi.operand_count() == 2 && is_word).find_map(
            |start| {
                let has_two_ways = phi.incoming_block(0) != phi.incoming_block(1);
                Some(Self {
                    phi,
                    next: phi.operand(1 - start).as_instruction().filter(is_next).filter(|_| has_two_ways)?,
                    start,
                })
            },
        )
    }

    /// The branch that ends the loop, and whether the loop goes on if its condition holds.
    fn exit(&self) -> Option<(Instruction<'m>, bool)> {
        let (header, latch) = (self.phi.block(), end_of(self.phi.incoming_block(1 - self.start)));
        let ways = latch.successors();
        (latch.opcode() == Opcode::Br && ways.len() == 2).then(|| (latch, ways[0] == header))
    }
}

fn mutate<'m>(mutation: &Mutation<'m>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let counter = rng.pick(
        mutation.instructions().filter(|it| mutation.may_grow(it.function())).filter_map(Counter::of),
    )?;
    let (phi, next, ty) = (counter.phi, counter.next, counter.phi.ty());
    let other_bits = rng.pick([8, 16, 32, 64].into_iter().filter(|&bits| Some(bits) != ty.int_width()))?;
    match (rng.below(10), counter.exit()) {
        (..4, Some((branch, goes_on))) => {
            let is_in_place = rng.chance(50);
            let bits = if is_in_place { ty.int_width().unwrap_or(8) } else { other_bits };
            let count = if rng.chance(75) { Count::wild(rng, bits, 24) } else { Count::plain(rng, bits, 24) };
            let [start, step, limit] =
                [count.start, count.step, count.limit].map(|it| module.int_type(bits).const_int(it));
            let (new, later) = twin(mutation, &counter, start, step, branch);
            later.set_flags(if rng.chance(50) { count.flags } else { Flags::empty() });
            let predicate = if goes_on { count.predicate } else { count.predicate.inverse() };
            let (old, tested) = (branch.operand(0), if count.tests_next { *later } else { *new });
            branch.set_operand(0, *module.before(branch).compare(predicate, tested, limit));
            // A counter that takes the place of its like might be no change.
            if is_in_place && (start, step) != (phi.operand(counter.start), next.operand(1)) {
                mutation.replace(phi, *new);
                next.set_operand(1, step);
                next.set_flags(later.flags());
            }
            mutation.erase_unused([old, *next]);
        }
        // The loop counts in another width, and what used the counter gets it cast.
        (4 | 5, _) => {
            let other = module.int_type(other_bits);
            let resized = |value: Value<'m>, before: Instruction<'m>| match value.as_int() {
                Some(number) => other.const_int(number),
                None => mutation.site_before(before).convert(value, other),
            };
            let first = point_after(phi).ok_or(irmut_mutation::NotApplicable)?;
            let entry = end_of(phi.incoming_block(counter.start));
            if phi.operand(counter.start) == *entry {
                return Err(irmut_mutation::NotApplicable);
            }
            let (start, step) = (resized(phi.operand(counter.start), entry), resized(next.operand(1), next));
            let (new, later) = twin(mutation, &counter, start, step, next);
            later.set_flags(if rng.chance(50) { next.flags() } else { Flags::empty() });
            let first = point_after(phi).unwrap_or(first);
            mutation.replace(phi, mutation.site_before(first).convert(*new, ty));
            mutation.erase_unused([*next]);
        }
        (choice, _) => {
            let (user, index) = if choice % 2 == 0 { (phi, counter.start) } else { (next, 1) };
            let (old, site) = (user.operand(index), mutation.site_of_operand(phi, counter.start));
            let near = old.as_int().unwrap_or(1);
            // A step that is almost the largest overflows in the arithmetic of a trip count.
            let (edge, gap) = (1 << (ty.int_width().unwrap_or(8) - 1), i128::from(rng.between(1, 8)));
            let near = [near + 1, near - 1, -near, 2 * near, 0, 3, -64, edge - gap, gap - edge]
                .map(|number| ty.const_int(number));
            let hidden = site
                .existing(|value| value.ty() == ty && value.as_instruction().is_none())
                .filter(|_| rng.chance(25));
            let choices = near.into_iter().chain([mutation.constant(ty)]).filter(|&new| new != old);
            user.set_operand(index, hidden.filter(|&new| new != old).map_or_else(|| rng.pick(choices), Ok)?);
            mutation.erase_unused([old]);
        }
    }
    Ok(())
}

/// Another counter of the same loop, and its next value, which is computed in front of `before`.
fn twin<'m>(
    mutation: &Mutation<'m>,
    Counter { phi, start: entry, .. }: &Counter<'m>,
    start: Value<'m>,
    step: Value<'m>,
    before: Instruction<'m>,
) -> (Instruction<'m>, Instruction<'m>) {
    let new = mutation.module().before(*phi).phi(start.ty());
    let later = mutation.module().before(before).binary(Opcode::Add, *new, step);
    (0..2).for_each(|index| {
        new.add_incoming(if index == *entry { start } else { *later }, phi.incoming_block(index))
    });
    (new, later)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn changes_each_part_of_a_count() {
        let input = "define i32 @f(i32 %x) {\n a:\n br label %b\n b:\n %i = phi i32 [ 0, %a ], [ %n, %b ]\n %n = add i32 %i, 1
            %c = icmp ult i32 %n, 9\n br i1 %c, label %b, label %d\n d:\n ret i32 %i }";
        let seen = [
            "phi i8 [",
            "sext i16",
            "%i, -64",
            "%i, -21474836",
            "phi i32 [ %x,",
            "phi i32 [ 214748",
            "icmp sgt",
        ];
        assert_sweep_sees(&INDUCTION, input, 1500, &seen);
    }

    #[test]
    fn refuses_code_without_a_counter() {
        assert_refuses(&INDUCTION, &function("i32 %x", "%y = add i32 %x, 1"));
    }
}
