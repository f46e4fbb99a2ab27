//! Deletes an instruction, and what only it used.

use irmut_ir::{Instruction, Opcode, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Role};

use crate::Edit;

pub const DELETE: Edit =
    Edit::new("delete", Growth::Shrinks, mutate, "Deletes an instruction, and what only it used");

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    let mut candidates: Vec<_> = mutation.targets().filter(|&instruction| may_go(instruction)).collect();
    rng.shuffle(&mut candidates);
    let plans = candidates.into_iter().take(64).filter_map(|victim| match victim.is_used() {
        true => Some((victim, Some(stand_in(mutation, victim)?))),
        false => Some((victim, None)),
    });
    let (victim, replacement) = rng.pick(plans.take(1))?;
    let operands: Vec<_> = victim.operands().collect();
    match replacement {
        Some(replacement) => mutation.replace(victim, replacement),
        None => mutation.module().erase(*victim),
    }
    mutation.erase_unused(operands);
    Ok(())
}

fn may_go(instruction: Instruction<'_>) -> bool {
    let opcode = instruction.opcode();
    let is_pinned = opcode == Opcode::Call && !instruction.block().has_free_end();
    let initialises_slot = || {
        let address = match opcode {
            Opcode::Store => Some(instruction.operand(1)),
            _ => {
                instruction.intrinsic().filter(|name| *name == "llvm.memset").map(|_| instruction.operand(0))
            }
        };
        address
            .and_then(Value::as_instruction)
            .is_some_and(|slot| slot.opcode() == Opcode::Alloca && slot.has_several_uses())
    };
    !opcode.is_terminator() && !opcode.is_pad() && !is_pinned && !initialises_slot()
}

/// A value that every user of `victim` can take in its place.
fn stand_in<'m>(mutation: &Mutation<'m>, victim: Instruction<'m>) -> Option<Value<'m>> {
    let (ty, site) = (victim.ty(), mutation.site_before(victim));
    let users: Vec<_> = victim.users().into_iter().filter_map(Value::as_instruction).collect();
    let uses = users.iter().flat_map(|&user| {
        (0..user.operand_count()).filter(move |&i| user.operand(i) == *victim).map(move |i| (user, i))
    });
    let roles: Vec<_> = uses.map(|(user, index)| Role::of(user, index)).collect();
    if victim.opcode() == Opcode::GetElementPtr
        && victim.operand(0).ty() == ty
        && roles.iter().all(|&role| role == Role::Address)
    {
        return Some(victim.operand(0)).filter(|&base| base != *victim);
    }
    let fits = |value: Value<'m>| {
        value.ty() == ty && value != *victim && roles.iter().all(|role| role.accepts(value))
    };
    // The operands of a phi need not dominate its users.
    let own = victim
        .operands()
        .filter(|&operand| victim.opcode() != Opcode::Phi && !operand.is_constant() && fits(operand));
    let constant = || {
        (ty.is_number() || ty.is_aggregate())
            .then(|| mutation.constant(ty))
            .filter(|&constant| fits(constant))
    };
    mutation.rng().pick(own).ok().or_else(|| site.existing(fits)).or_else(constant)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn users_take_an_operand_of_the_deleted_instruction() {
        let input = "define i8 @f(i8 %x) { %a = add i8 %x, 1\n %b = mul i8 %a, 3\n ret i8 %b }";
        assert_edits(&DELETE, input, &["%b = mul i8 %x, 3", "ret i8 %a"]);
    }

    #[test]
    fn a_store_takes_its_computation_with_it() {
        let made =
            mutants(&DELETE, &function("i8 %x, ptr %p", "%w = zext i8 %x to i16; store i16 %w, ptr %p"), 40);
        assert!(made.iter().any(|mutant| mutant.ends_with("{\n  ret void\n}\n")));
        assert!(made.iter().any(|mutant| mutant.contains("store i16") && !mutant.contains("zext")));
    }

    #[test]
    fn refuses_terminators_musttail_calls_and_memory_in_use() {
        assert_refuses(&DELETE, "define i8 @f() { %r = musttail call i8 @f()\n ret i8 %r }");
        assert_refuses(&DELETE, "define ptr @f() { %a = alloca i8\n store i8 0, ptr %a\n ret ptr %a }");
    }
}
