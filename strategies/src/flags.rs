//! What the flag strategies share.

use irmut_ir::{Flags, Instruction};
use irmut_mutation::{Mutation, Outcome};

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
