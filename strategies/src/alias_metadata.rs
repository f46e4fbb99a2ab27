//! Tells passes which accesses do not overlap.

use irmut_ir::{Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const ALIAS_METADATA: Edit = Edit::new(
    "alias-metadata",
    Growth::Neutral,
    mutate,
    "Gives the accesses through one pointer a !tbaa type or an alias scope of their own",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let chosen = mutation.pick_instruction(|access| base_of(access).is_some())?;
    // Accesses through one pointer do overlap, so they are always treated alike.
    let accesses = chosen.function().instructions().filter(|&other| base_of(other).is_some());
    let (own, mut others): (Vec<_>, Vec<_>) = accesses.partition(|&other| base_of(other) == base_of(chosen));
    others.retain(|_| rng.chance(85));
    if chosen.metadata_node("alias.scope").is_some() && rng.chance(50) {
        chosen.set_metadata("alias.scope", None);
    } else if chosen.metadata_node("tbaa").is_none() && (others.is_empty() || rng.chance(50)) {
        let [name, other_name] = rng.choose(&[["int", "float"], ["long", "int"], ["float", "char"]]);
        own.iter().for_each(|access| access.set_access_type(name));
        let untyped = others.iter().filter(|access| access.metadata_node("tbaa").is_none());
        untyped.for_each(|access| access.set_access_type(other_name));
    } else if chosen.metadata_node("alias.scope").is_none() {
        own.iter().for_each(|access| access.set_metadata("noalias", None));
        chosen.set_alias_scope(&own, &others);
    } else {
        chosen.set_metadata("alias.scope", None);
    }
    Ok(())
}

/// The pointer that a load or store's address is computed from.
fn base_of(access: Instruction<'_>) -> Option<Value<'_>> {
    let pointer = match access.opcode() {
        Opcode::Load => access.operand(0),
        Opcode::Store => access.operand(1),
        _ => return None,
    };
    let is_step =
        |pointer: &&Value| matches!(pointer.operation(), Some(Opcode::GetElementPtr | Opcode::AddrSpaceCast));
    // Dead code may compute an address from itself.
    std::iter::successors(Some(pointer), |pointer| Some(pointer).filter(is_step).map(|step| step.operand(0)))
        .take(8)
        .last()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn sets_accesses_through_one_pointer_apart_from_the_others() {
        let input =
            function("ptr %p, ptr %q", "store i8 0, ptr %p; %v = load i8, ptr %p; store i8 1, ptr %q");
        assert_sweep_sees(
            &ALIAS_METADATA,
            &input,
            60,
            &["!tbaa", "!\"float\"", "!alias.scope", "!noalias", "distinct !{"],
        );
        for mutant in mutants(&ALIAS_METADATA, &input, 60) {
            let marks = |start: &str| {
                mutant.lines().find_map(|line| line.trim().strip_prefix(start)).unwrap().to_owned()
            };
            let [store, load] = ["store i8 0, ptr %p", "%v = load i8, ptr %p"].map(marks);
            assert!(store == load || [store, load].contains(&", align 1".into()), "{mutant}");
        }
    }

    #[test]
    fn refuses_a_function_with_no_access() {
        assert_refuses(&ALIAS_METADATA, &function("", "%a = alloca i32"));
    }
}
