//! Spells a getelementptr another way: in bytes, through an array, or in two steps.

use irmut_ir::{Instruction, Opcode};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const GEP: Edit = Edit::new(
    "gep",
    Growth::Neutral,
    mutate,
    "Spells a getelementptr another way: in bytes, through an array, or in two steps",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (module, rng) = (mutation.module(), mutation.rng());
    let is_simple = |gep: Instruction<'_>| {
        gep.opcode() == Opcode::GetElementPtr && gep.ty().is_pointer() && gep.operand_count() >= 2
    };
    let old = rng.pick(
        mutation.instructions().filter(|&gep| is_simple(gep) && module.size_of(gep.element_type()).is_some()),
    )?;
    let (builder, element, base) = (module.before(old), old.element_type(), old.operand(0));
    let indices: Vec<_> = old.operands().skip(1).collect();
    let (first, zero) = (indices[0], indices[0].ty().zero());
    let flagged = |gep: Instruction<'_>| gep.set_flags(old.flags());
    let new = match rng.between(0, 2) {
        0 => builder.gep(element.array(rng.choose(&[0, 4, 64])), base, &[&[zero], &indices[..]].concat()),
        1 if indices.len() == 1 => {
            let size = first.ty().const_int(module.size_of(element).unwrap_or(0).into());
            builder.gep(module.int_type(8), base, &[*builder.binary(Opcode::Mul, first, size)])
        }
        _ => {
            let outer = builder.gep(element, base, &[first]);
            flagged(outer);
            builder.gep(element, *outer, &[&[zero], &indices[1..]].concat())
        }
    };
    flagged(new);
    mutation.replace(old, *new);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn makes_each_spelling() {
        let seen = [
            "getelementptr inbounds [4 x i32], ptr %p, i64 0, i64 %i",
            "%1 = mul i64 %i, 4; %2 = getelementptr inbounds i8, ptr %p, i64 %1",
            "i32, ptr %1, i64 0",
        ];
        assert_sweep_sees(
            &GEP,
            &function("ptr %p, i64 %i", "%q = getelementptr inbounds i32, ptr %p, i64 %i"),
            60,
            &seen,
        );
    }

    #[test]
    fn refuses_vectors_of_pointers() {
        assert_refuses(
            &GEP,
            &function("ptr %p, <2 x i64> %i", "%q = getelementptr i32, ptr %p, <2 x i64> %i"),
        );
    }
}
