//! Gives a call a landing pad.

use irmut_ir::{Instruction, Opcode, Slot};
use irmut_mutation::{Growth, Mutation, Outcome, Role};

use crate::Edit;
use crate::call;

pub const UNWIND: Edit = Edit::new(
    "unwind",
    Growth::Grows,
    mutate,
    "Makes a call an invoke, whose landing pad cleans up or catches",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module) = (mutation.rng(), mutation.module());
    let has_room = |point: &_| has_room(mutation, *point);
    let call = match rng.pick(mutation.instructions().filter(may_unwind).filter(has_room)) {
        Ok(call) => call,
        Err(_) => {
            let site = mutation.site_before(rng.pick(mutation.insertion_points().filter(has_room))?);
            call::call(
                &site,
                module.add_function("ext", module.void_type().function(&[module.pointer_type()], false)),
            )
        }
    };
    let (function, block) = (call.function(), call.block());
    let normal = call.next().expect("a call is no terminator").split_block();
    let pad = function.add_block(Some(block));
    module.erase(*block.terminator().expect("the split leaves a jump"));
    let invoke = module.at_end(block).invoke_like(call, normal, pad);
    for slot in (0..call.argument_count()).map(Slot::Parameter).chain([Slot::Function, Slot::Return]) {
        invoke.attributes(slot).add_all(call.attributes(slot));
    }

    let catches = rng.chance(50) || function.attributes(Slot::Function).has("nounwind");
    let exception = module.at_end(pad).landing_pad(catches);
    let end = if catches { module.at_end(pad).jump(normal) } else { module.at_end(pad).resume(*exception) };
    let merges = catches && !call.ty().is_void();
    let result = match normal.instructions().next().filter(|_| merges) {
        Some(first) => {
            let phi = module.before(first).phi(call.ty());
            phi.add_incoming(*invoke, block);
            phi.add_incoming(call.ty().zero(), pad);
            phi
        }
        None => invoke,
    };
    if !call.ty().is_void() {
        call.replace_uses_with(*result);
    }
    module.erase(*call);
    if !merges || rng.chance(50) {
        let (site, int) = (mutation.site_before(end), module.int_type(32));
        site.place(4).store(site.builder(), site.operand(int, Role::Plain));
    }
    Ok(())
}

fn has_room<'m>(mutation: &Mutation<'m>, point: Instruction<'m>) -> bool {
    mutation.may_grow(point.function())
        && point.function().takes_landing_pads()
        && point.block().has_free_end()
}

fn may_unwind(call: &Instruction<'_>) -> bool {
    call.opcode() == Opcode::Call
        && !call.is_musttail()
        && call.bundles().is_empty()
        && call.callee().is_some_and(|callee| {
            callee.intrinsic().is_none()
                && call::is_callable(callee)
                && !callee.attributes(Slot::Function).has("nounwind")
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn catches_or_resumes_and_keeps_the_calls_attributes() {
        let input = "declare i8 @g(i8)\n define i8 @f(i8 %x) { %r = call i8 @g(i8 noundef %x)\n ret i8 %r }";
        let seen =
            ["invoke i8 @g(i8 noundef %x)", "catch ptr null", "phi i8", "cleanup", "resume", "store i32"];
        assert_sweep_sees(&UNWIND, input, 40, &seen);
    }

    #[test]
    fn adds_a_call_where_there_is_none() {
        assert_sweep_sees(&UNWIND, &function("", ""), 20, &["invoke void @ext(ptr"]);
    }

    #[test]
    fn refuses_another_personality() {
        assert_refuses(
            &UNWIND,
            "declare i32 @other(...)\n define void @f() personality ptr @other { ret void }",
        );
    }
}
