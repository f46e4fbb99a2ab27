//! What the flag strategies share.

use irmut_ir::{Flags, Instruction, Value};
use irmut_mutation::{Mutation, Outcome, Rng};

/// Flips one of the flags that `flippable` gives for some instruction.
pub fn flip_one<'m>(mutation: &Mutation<'m>, flippable: impl Fn(Instruction<'m>) -> Flags) -> Outcome {
    let instruction = mutation.pick_instruction(|instruction| !flippable(instruction).is_empty())?;
    let flag = mutation.rng().pick(flippable(instruction).iter())?;
    let mut flags = instruction.flags() ^ flag;
    if flag == Flags::NUSW {
        // inbounds would bring nusw straight back.
        flags.remove(Flags::INBOUNDS);
    }
    instruction.set_flags(flags);
    Ok(())
}

/// How a group of new instructions gets its flags. Many folds need the same flag on every
/// instruction that they match, which independent draws would rarely give.
#[derive(Clone, Copy)]
pub struct FlagPolicy {
    common: Flags,
    percent_extra: u32,
}

impl FlagPolicy {
    pub fn new(rng: &Rng) -> Self {
        let some = |of: Flags| of.iter().filter(|_| rng.chance(45)).collect();
        let integer = rng.weighted(&[
            (64, Flags::empty()),
            (14, Flags::NSW),
            (14, Flags::NUW),
            (8, some(Flags::all() - Flags::FAST)),
        ]);
        let float = rng.weighted(&[(35, Flags::empty()), (30, Flags::FAST), (35, some(Flags::FAST))]);
        Self { common: integer | float, percent_extra: rng.choose(&[0, 8, 25]) }
    }

    pub fn apply<'m>(self, rng: &Rng, instruction: Instruction<'m>) -> Value<'m> {
        let extra: Flags =
            instruction.allowed_flags().iter().filter(|_| rng.chance(self.percent_extra)).collect();
        instruction.set_flags(self.common | extra);
        *instruction
    }
}
