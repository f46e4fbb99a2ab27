//! Flips exact on udiv, sdiv, lshr or ashr.

use irmut_ir::Flags;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const EXACT: Edit =
    Edit::new("exact", Growth::Neutral, mutate, "Flips exact on udiv, sdiv, lshr or ashr");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    crate::flags::flip_one(mutation, |instruction| instruction.allowed_flags() & Flags::EXACT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn sets_and_clears_on_every_opcode() {
        for opcode in ["udiv", "sdiv", "lshr", "ashr"] {
            let (plain, exact) = (format!("%r = {opcode} i8 %x, 2"), format!("%r = {opcode} exact i8 %x, 2"));
            assert_edits(&EXACT, &function("i8 %x", &plain), &[&exact]);
            assert_edits(&EXACT, &function("i8 %x", &exact), &[&plain]);
        }
    }

    #[test]
    fn refuses_remainders_and_shl() {
        assert_refuses(&EXACT, &function("i8 %x", "%a = urem i8 %x, 2; %b = shl i8 %x, 2"));
    }
}
