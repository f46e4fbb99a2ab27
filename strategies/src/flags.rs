//! What the flag strategies share.

use irmut_ir::{Flags, Instruction, Value};
use irmut_mutation::{Mutation, Outcome, Rng};

/// Flips one of the flags that `flippable` gives for some instruction.
pub fn flip_one<'m>(mutation: &Mutation<'m>, flippable: impl Fn(Instruction<'m>) -> Flags) -> Outcome {
    let instruction = mutation.pick_instruction(|instruction| !flippable(instruction).is_empty())?;
    flip(instruction, mutation.rng().pick(flippable(instruction).iter())?);
    Ok(())
}

pub fn flip(instruction: Instruction<'_>, flag: Flags) {
    let mut flags = instruction.flags() ^ flag;
    if flag == Flags::NUSW {
        // inbounds would bring nusw straight back.
        flags.remove(Flags::INBOUNDS);
    }
    instruction.set_flags(flags);
}

/// The fast-math flags that make a promise about values. The others only let results vary, which hides a bug.
pub const TELLING: Flags = Flags::NNAN.union(Flags::NINF).union(Flags::NSZ);

/// How a group of new instructions gets its flags. Many folds need the same flag on every
/// instruction that they match, which independent draws would rarely give.
#[derive(Clone, Copy)]
pub struct FlagPolicy {
    common: Flags,
    extra: Extra,
}

#[derive(Clone, Copy)]
enum Extra {
    /// Each flag with this percentage.
    Any(u32),
    /// At most one flag. A fold that moves it to another instruction is right if that one had it too.
    Lone,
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
        let float = rng.weighted(&[
            (45, Flags::empty()),
            (20, Flags::FAST),
            (20, some(Flags::FAST)),
            (15, some(TELLING)),
        ]);
        let extra = rng.weighted(&[
            (25, Extra::Any(0)),
            (15, Extra::Any(8)),
            (20, Extra::Any(25)),
            (40, Extra::Lone),
        ]);
        Self { common: integer | float, extra }
    }

    pub fn apply<'m>(self, rng: &Rng, instruction: Instruction<'m>) -> Value<'m> {
        let allowed = instruction.allowed_flags();
        let extra = match self.extra {
            Extra::Any(percent) => allowed.iter().filter(|_| rng.chance(percent)).collect(),
            Extra::Lone if rng.chance(40) => {
                rng.pick((allowed - (Flags::FAST - TELLING)).iter()).unwrap_or_default()
            }
            Extra::Lone => Flags::empty(),
        };
        instruction.set_flags(self.common | extra);
        *instruction
    }
}
