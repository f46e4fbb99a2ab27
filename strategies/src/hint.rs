//! Gives a loop the hints of a pragma, or a branch its weights.

use irmut_ir::{Instruction, Opcode};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const HINT: Edit = Edit::new(
    "hint",
    Growth::Neutral,
    mutate,
    "Gives a loop the hints of a pragma, or a branch or select its weights",
);

/// A name after `llvm.loop.`, the width of its number if it has one, and the numbers to choose from.
const HINTS: [(&str, u32, &[i128]); 16] = [
    ("vectorize.enable", 1, &[1]),
    ("vectorize.width", 32, &[1, 2, 2, 4, 4, 8]),
    ("vectorize.predicate.enable", 1, &[1]),
    ("vectorize.scalable.enable", 1, &[0, 1]),
    ("interleave.count", 32, &[1, 2, 3, 4]),
    ("isvectorized", 32, &[1]),
    ("unroll.count", 32, &[2, 3, 4]),
    ("unroll.enable", 0, &[0]),
    ("unroll.full", 0, &[0]),
    ("unroll.disable", 0, &[0]),
    ("unroll.runtime.disable", 0, &[0]),
    ("unroll_and_jam.count", 32, &[2, 4]),
    ("distribute.enable", 1, &[1]),
    ("peeled.count", 32, &[1]),
    ("disable_nonforced", 0, &[0]),
    ("mustprogress", 0, &[0]),
];

fn jumps_back(branch: Instruction<'_>) -> bool {
    let mut earlier =
        branch.function().blocks().take_while(|&block| block != branch.block()).chain([branch.block()]);
    earlier.any(|block| branch.successors().contains(&block))
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let ways = |it: Instruction<'_>| match it.opcode() {
        Opcode::Select => 2,
        Opcode::Br | Opcode::Switch => it.successors().len(),
        _ => 0,
    };
    let chosen =
        rng.pick(mutation.instructions().filter(|&it| ways(it) > 1 && it.metadata_node("prof").is_none()))?;
    if chosen.opcode() == Opcode::Br && chosen.loop_hints().is_empty() && jumps_back(chosen) && rng.chance(80)
    {
        let hints = Vec::from_iter((0..rng.between(1, 3)).map(|_| {
            let (name, bits, numbers) = rng.choose(&HINTS);
            // A cost model aborts on scalable vectors that its target lacks.
            let number = if name.contains("scalable") && !mutation.allows_scalable_vectors() {
                0
            } else {
                rng.choose(numbers)
            };
            (format!("llvm.loop.{name}"), (bits > 0).then(|| module.int_type(bits).const_int(number)))
        }));
        chosen.set_loop_hints(&hints);
    } else {
        let weight = |_| module.int_type(32).const_int(rng.choose(&[0, 1, 1, 3, 20, 2000, u32::MAX.into()]));
        chosen.set_branch_weights(&Vec::from_iter((0..ways(chosen)).map(weight)));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn hints_at_loops_and_weighs_branches() {
        let input = function("i1 %c", "br label %again; again:; br i1 %c, label %again, label %done; done:");
        assert_sweep_sees(
            &HINT,
            &input,
            300,
            &["\"llvm.loop.vectorize.width\", i32 4", "!llvm.loop", "\"branch_weights\", i32 2000"],
        );
    }
}
