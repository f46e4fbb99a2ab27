//! Lets a [declared function](super::callees) throw, so that landing pads and unwind tables are run.
//!
//! The machine's exception is a forced unwinding under C's personality. That needs no C++ library, and it
//! enters every landing pad, as the interpreter does. To the interpreter the exception's value is poison.

use std::collections::HashSet;

use irmut_ir::{Function, Instruction, Module, Opcode, PERSONALITY, Slot, Value};

/// Ends a body for the interpreter.
pub const INTERPRETED_THROW: &str = "resume { ptr, i32 } poison";
/// Ends a body for the machine, which must also have [`SUPPORT`].
pub const THROW: &str =
    "call i32 @_Unwind_ForcedUnwind(ptr @irmut_exception, ptr @irmut_go_on, ptr null)\n  unreachable";

pub const SUPPORT: &str = "\
@irmut_exception = internal global [8 x i64] zeroinitializer, align 16
declare i32 @_Unwind_ForcedUnwind(ptr, ptr, ptr)
declare i32 @__gcc_personality_v0(i32 signext, i32 signext, i64, ptr, ptr)

define internal signext i32 @irmut_go_on() nounwind {
  ret i32 0
}

define signext i32 @__gxx_personality_v0(i32 %version, i32 %actions, i64 %class, ptr %exception, ptr %context) nounwind {
  %next = call i32 @__gcc_personality_v0(i32 signext %version, i32 signext %actions, i64 %class, ptr %exception, ptr %context)
  ret i32 %next
}
";

/// C and `fastcc`. Other conventions preserve registers that the unwinder does not restore.
const CONVENTIONS: [u32; 2] = [0, 8];

/// Whether a value is a landing pad's own, which is the only one that the machine can throw again.
fn is_as_caught<'m>(value: Value<'m>, seen: &mut HashSet<Value<'m>>) -> bool {
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match value.as_instruction().map(|it| (it.opcode(), it)) {
            _ if !seen.insert(value) => {}
            Some((Opcode::Phi, phi)) => pending.extend(phi.operands()),
            Some((Opcode::LandingPad, _)) => {}
            _ => return false,
        }
    }
    true
}

fn unwinds_as_interpreted(function: Function<'_>) -> bool {
    let all = |opcode| function.instructions().filter(move |it| it.opcode() == opcode);
    // A back end deletes a `resume` that only follows a pad which catches.
    let (only_cleans_up, mut seen) = (all(Opcode::LandingPad).all(Instruction::is_cleanup), HashSet::new());
    function.takes_landing_pads()
        && all(Opcode::Resume).all(|resume| only_cleans_up && is_as_caught(resume.operand(0), &mut seen))
}

/// The declared functions that an `invoke` leads to. There are none if the machine might rightly unwind in another way.
pub fn throwers(module: &Module) -> Vec<Function<'_>> {
    let mut calls = Vec::from_iter(module.instructions().filter(|it| it.opcode() == Opcode::Invoke));
    if calls.is_empty()
        || !module.function(PERSONALITY).is_some_and(|it| it.is_declaration())
        || !module.functions().into_iter().all(unwinds_as_interpreted)
    {
        return Vec::new();
    }
    let mut reached = HashSet::new();
    while let Some(call) = calls.pop() {
        match call.callee() {
            Some(callee) if callee.attributes(Slot::Function).has("nounwind") => {}
            Some(callee) if CONVENTIONS.contains(&callee.calling_convention()) => {
                if reached.insert(callee) {
                    calls.extend(callee.instructions().filter(|it| it.opcode().is_call()));
                }
            }
            _ => return Vec::new(),
        }
    }
    reached.into_iter().filter(|it| it.is_declaration()).collect()
}
