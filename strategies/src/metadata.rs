//! Adds or removes !range, !noundef, !nonnull, !align or their like on a load.

use irmut_ir::{Instruction, Opcode, Type, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const METADATA: Edit = Edit::new(
    "metadata",
    Growth::Neutral,
    mutate,
    "Adds or removes !range, !noundef, !nonnull, !align or their like on a load",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let load = mutation.pick_instruction(|instruction| instruction.opcode() == Opcode::Load)?;
    toggle_one(mutation, load);
    Ok(())
}

pub fn toggle_one<'m>(mutation: &Mutation<'m>, load: Instruction<'m>) {
    let own = if load.ty().is_int() {
        "range"
    } else if load.ty().is_pointer() && !load.ty().is_vector() {
        mutation.rng().choose(&["nonnull", "nonnull", "align", "dereferenceable", "dereferenceable_or_null"])
    } else {
        "noundef"
    };
    let name =
        mutation.rng().choose(&[own, own, own, own, "noundef", "noundef", "nontemporal", "invariant.load"]);
    let members = || match name {
        "range" => <[_; 2]>::from(range(mutation, load.ty().scalar())).to_vec(),
        "nontemporal" => vec![mutation.module().int_type(32).const_int(1)],
        "align" | "dereferenceable" | "dereferenceable_or_null" => {
            vec![mutation.module().int_type(64).const_int(mutation.rng().choose(&[1, 4, 8]))]
        }
        _ => Vec::new(),
    };
    load.set_metadata(name, load.metadata(name).is_none().then(members).as_deref());
}

/// Bounds that differ. The range mostly holds zero, which is what fresh memory and simple inputs hold.
pub fn range<'m>(mutation: &Mutation<'m>, ty: Type<'m>) -> (Value<'m>, Value<'m>) {
    let low = if mutation.rng().chance(55) { ty.zero() } else { mutation.constant(ty) };
    let high = Some(mutation.constant(ty)).filter(|&high| high != low);
    (low, high.unwrap_or_else(|| ty.const_int(low.is_zero().into())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn adds_and_removes() {
        let input = function("ptr %p", "%a = load i1, ptr %p, !noundef !{}; %b = load ptr, ptr %p");
        assert_sweep_sees(
            &METADATA,
            &input,
            200,
            &["!range", "!{i1 false, i1 true}", "!nonnull", "!nontemporal", "!align", "!invariant.load"],
        );
        assert!(mutants(&METADATA, &input, 200).iter().any(|mutant| !mutant.contains('!')));
    }

    #[test]
    fn refuses_a_store() {
        assert_refuses(&METADATA, &function("ptr %p", "store i8 0, ptr %p"));
    }
}
