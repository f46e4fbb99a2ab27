//! Gives one flag to all of a block's instructions that can have it. Many folds need it on each that they match.

use irmut_ir::{Flags, Instruction};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const COMMON_FLAG: Edit = Edit::new(
    "common-flag",
    Growth::Neutral,
    mutate,
    "Gives one flag to all of a block's instructions that can have it",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let lacking =
        |instruction: Instruction<'_>| -> Flags { instruction.allowed_flags() - instruction.flags() };
    let chosen = mutation.pick_instruction(|instruction| !lacking(instruction).is_empty())?;
    let flag = mutation.rng().pick(lacking(chosen).iter())?;
    for instruction in
        chosen.block().instructions().filter(|&it| lacking(it).contains(flag) && !mutation.spares(it))
    {
        instruction.set_flags(instruction.flags() | flag);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn all_that_can_have_the_flag_get_it() {
        assert_edits(
            &COMMON_FLAG,
            &function("i8 %x", "%a = mul i8 %x, %x; %b = add nuw i8 %a, 1; %r = xor i8 %a, %b"),
            &["%a = mul nsw i8 %x, %x; %b = add nuw nsw i8 %a, 1", "%a = mul nuw i8 %x, %x"],
        );
    }

    #[test]
    fn refuses_what_has_all_its_flags() {
        assert_refuses(&COMMON_FLAG, &function("i8 %x", "%a = mul nuw nsw i8 %x, %x; %r = xor i8 %a, 1"));
    }
}
