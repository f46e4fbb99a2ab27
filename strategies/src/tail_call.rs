//! Lets a back end make a call a jump, or demands it.

use irmut_ir::{Instruction, Opcode, Slot};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::convention::{C, TAIL};

pub const TAIL_CALL: Edit = Edit::new(
    "tail-call",
    Growth::Neutral,
    mutate,
    "Makes a call in front of a return tail, musttail or neither",
);

/// The back ends that can make any call a jump, if its values are plain.
pub const PROMISING_TARGETS: [&str; 2] = ["x86_64", "aarch64"];

/// Whether its result is returned at once, from a frame that the callee cannot need.
fn is_last(call: Instruction<'_>) -> bool {
    let function = call.function();
    let returns_it =
        |ret: Instruction<'_>| ret.opcode() == Opcode::Ret && ret.operands().all(|it| it == *call);
    call.opcode() == Opcode::Call
        && call.callee().is_some_and(|callee| callee.intrinsic().is_none())
        && call.next().is_some_and(returns_it)
        && !function.instructions().any(|it| it.opcode() == Opcode::Alloca)
        && !(0..function.parameters().count()).any(|at| function.attributes(Slot::Parameter(at)).has("byval"))
}

/// A back end that cannot keep the promise dies, which would be no bug.
fn can_promise(mutation: &Mutation<'_>, call: Instruction<'_>) -> bool {
    let (own, Some(callee)) = (call.function(), call.callee()) else { return false };
    let slots = |count| (0..count).map(Slot::Parameter).chain([Slot::Return]);
    let of_call =
        slots(call.argument_count()).flat_map(|slot| [call.attributes(slot), callee.attributes(slot)]);
    let of_caller = slots(own.parameters().count()).map(|slot| own.attributes(slot));
    let (result, convention) = (own.return_type(), own.calling_convention());
    let is_small =
        !result.is_vector() && !result.is_aggregate() && result.lane_bits().is_none_or(|bits| bits <= 64);
    mutation.module().is_for(&PROMISING_TARGETS)
        && is_small
        && result == call.ty()
        && convention == callee.calling_convention()
        && (convention == TAIL || convention == C && own.signature() == call.called_signature())
        && !own.is_variadic()
        && !callee.is_variadic()
        && !callee.is_library_function()
        && call.operands().all(|value| !value.ty().is_vector() && !value.ty().is_aggregate())
        && of_call.chain(of_caller).all(|attributes| attributes.list().is_empty())
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let call = mutation.pick_instruction(is_last)?;
    if !call.is_musttail() && can_promise(mutation, call) && mutation.rng().chance(50) {
        call.set_musttail();
    } else {
        call.set_tail_call(!call.is_tail_call());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    fn calling(triple: &str, convention: &str, before: &str) -> String {
        format!(
            "target triple = \"{triple}\"\n declare {convention} i8 @g(i8, i8)
            define {convention} i8 @f(i8 %x) {{ {before}\n %r = call {convention} i8 @g(i8 %x, i8 1)\n ret i8 %r }}"
        )
    }

    #[test]
    fn demands_a_jump_only_where_a_back_end_can_promise_it() {
        let is_demanded = |triple, convention| {
            let made = mutants(&TAIL_CALL, &calling(triple, convention, ""), 30);
            assert!(made.iter().any(|mutant| mutant.contains("= tail call")));
            made.iter().any(|mutant| mutant.contains("musttail"))
        };
        assert!(is_demanded("x86_64", "tailcc"));
        assert!(!is_demanded("x86_64", "ccc") && !is_demanded("i686", "tailcc"));
    }

    #[test]
    fn refuses_a_caller_with_a_stack_slot() {
        assert_refuses(&TAIL_CALL, &calling("x86_64", "ccc", "%slot = alloca i8"));
    }
}
