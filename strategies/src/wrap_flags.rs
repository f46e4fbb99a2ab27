//! Flips nsw or nuw on add, sub, mul, shl or trunc.

use irmut_ir::Flags;
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const WRAP_FLAGS: Edit =
    Edit::new("wrap-flags", Growth::Neutral, mutate, "Flips nsw or nuw on add, sub, mul, shl or trunc");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    // A getelementptr has nuw but no nsw, and belongs to `poison-flags`.
    crate::flags::flip_one(mutation, |instruction| {
        Some(instruction.allowed_flags()).filter(|flags| flags.contains(Flags::NSW)).unwrap_or_default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn flips_either_flag_on_every_opcode() {
        for opcode in ["add", "sub", "mul", "shl"] {
            let input = function("i8 %x", &format!("%r = {opcode} nsw i8 %x, 1"));
            assert_edits(
                &WRAP_FLAGS,
                &input,
                &[&format!("%r = {opcode} i8 %x, 1"), &format!("%r = {opcode} nuw nsw i8 %x, 1")],
            );
        }
        let input = function("i8 %x", "%r = trunc nuw i8 %x to i4");
        assert_edits(&WRAP_FLAGS, &input, &["%r = trunc i8 %x to i4", "%r = trunc nuw nsw i8 %x to i4"]);
    }

    #[test]
    fn refuses_or_and_getelementptr() {
        assert_refuses(
            &WRAP_FLAGS,
            &function("i8 %x, ptr %p", "%a = or i8 %x, 1; %b = getelementptr i8, ptr %p, i8 %x"),
        );
    }
}
