//! Cuts a function down to one value and the last few operations that lead to it.

use irmut_ir::{Instruction, Opcode, TypeKind, Value};
use irmut_mutation::{Growth, Mutation, NotApplicable, Outcome};

use crate::Edit;
use crate::code::end_of;

/// One step must leave a user's large function recognisable.
const MAX_INSTRUCTIONS: usize = 200;

pub const EXCERPT: Edit = Edit::new(
    "excerpt",
    Growth::Shrinks,
    mutate,
    "Cuts a function down to one value and the last few operations that lead to it",
);

fn mutate<'m>(mutation: &Mutation<'m>) -> Outcome {
    let (module, rng) = (mutation.module(), mutation.rng());
    // Peepholes match two operations or more.
    let root = mutation.pick_instruction(|root| {
        stands_alone(root) && root.operands().filter_map(Value::as_instruction).any(stands_alone)
    })?;
    let function = root.function();
    let kept = in_order_of_use(gather(root, rng.choose(&[2, 3, 3, 4, 4, 6]))).ok_or(NotApplicable)?;
    let rest: Vec<_> = function.instructions().filter(|other| !kept.contains(other)).collect();
    let is_plain = |other: &Instruction<'m>| {
        !other.opcode().is_pad() && other.block().users().iter().all(|user| user.as_instruction().is_some())
    };
    if !(2..=MAX_INSTRUCTIONS).contains(&rest.len())
        || !rest.iter().all(is_plain)
        || !mutation.may_reshape(function)
    {
        return Err(NotApplicable);
    }

    let blocks: Vec<_> = function.blocks().collect();
    let end = module.before(end_of(blocks[0])).ret(Some(*root));
    kept.iter().for_each(|instruction| instruction.move_before(end));
    let is_input = |value: Value<'m>| kept.iter().any(|user| user.operands().any(|operand| operand == value));
    for spare in function.parameters().filter(|&parameter| !is_input(parameter)) {
        module.remove_parameter(function, spare);
    }
    for other in rest {
        if is_input(*other) {
            other.replace_uses_with(module.add_parameter(function, other.ty()));
        }
        module.erase(*other);
    }
    blocks[1..].iter().for_each(|block| module.erase(**block));
    module.retype_result(function);
    Ok(())
}

/// Whether it can be moved anywhere, with parameters for its operands.
fn stands_alone(instruction: Instruction<'_>) -> bool {
    let is_ordinary = |value: Value<'_>| {
        !matches!(value.ty().kind(), TypeKind::Void | TypeKind::Other) && !value.is_swift_error()
    };
    let opcode = instruction.opcode();
    !matches!(opcode, Opcode::Phi | Opcode::Alloca)
        && !opcode.is_terminator()
        && !opcode.is_pad()
        && (opcode != Opcode::Call || instruction.callee().is_some_and(|callee| callee.is_declaration()))
        && is_ordinary(*instruction)
        && instruction.operands().all(is_ordinary)
}

/// `root` and its operands, `depth` levels in all.
fn gather(root: Instruction<'_>, depth: usize) -> Vec<Instruction<'_>> {
    let (mut kept, mut done) = (vec![root], 0);
    for _ in 1..depth {
        for user in std::mem::replace(&mut done, kept.len())..done {
            for operand in kept[user].operands().filter_map(Value::as_instruction) {
                if stands_alone(operand) && !kept.contains(&operand) {
                    kept.push(operand);
                }
            }
        }
    }
    kept
}

/// Each after its operands. `None` for a cycle, which unreachable code may have.
fn in_order_of_use<'m>(mut waiting: Vec<Instruction<'m>>) -> Option<Vec<Instruction<'m>>> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |user: &Instruction<'m>| {
            !user.operands().filter_map(Value::as_instruction).any(|operand| waiting.contains(&operand))
        };
        ordered.push(waiting.remove(waiting.iter().rposition(is_ready)?));
    }
    Some(ordered)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn what_is_cut_off_becomes_a_parameter() {
        let input = "define void @f(i8 %x, i1 %c, ptr %p) {\n a:\n br i1 %c, label %b, label %d\n b:\n br label %d
            d:\n %m = phi i8 [ %x, %a ], [ 1, %b ]\n %y = add i8 %m, 1\n %z = mul i8 %y, %m\n store i8 %z, ptr %p\n ret void }";
        let wanted = "define i8 @f(i8 %0) {\na:\n  %y = add i8 %0, 1\n  %z = mul i8 %y, %0\n  ret i8 %z\n}\n";
        assert_eq!(mutants(&EXCERPT, input, 1), [wanted]);
    }

    #[test]
    fn refuses_what_is_all_one_excerpt_a_cycle_and_a_function_in_use() {
        assert_refuses(&EXCERPT, "define i8 @f(i8 %x) { %a = add i8 %x, 1\n %b = mul i8 %a, 3\n ret i8 %b }");
        assert_refuses(&EXCERPT, &function("", "ret void; dead:; %a = add i8 %b, 1; %b = add i8 %a, 1"));
        let used = function("i8 %x, ptr %p", "%a = add i8 %x, 1; %b = mul i8 %a, 3; store i8 %b, ptr %p");
        assert_refuses(&EXCERPT, &format!("@g = global ptr @f\n{used}"));
    }
}
