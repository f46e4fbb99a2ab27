//! The variadic definitions whose machine code must do what the interpreter does, although their lists look different.

use irmut_ir::{Instruction, Module, Opcode, Slot};

/// The back ends that lower `va_arg`, and the types that C passes to it.
const TARGETS: [&str; 3] = ["x86_64", "i686", "riscv64"];
const TYPES: [&str; 4] = ["i32", "i64", "double", "ptr"];

/// Whether nothing looks into the list that this `va_start` starts, and each `va_arg` takes the type that every call passes.
pub(super) fn is_opaque(module: &Module, start: Instruction<'_>) -> bool {
    let (function, list) = (start.function(), start.operand(0));
    // With no call or branch between them, each runs once and in this order.
    let later = std::iter::successors(start.next(), |it| it.next());
    let straight = later.take_while(|it| !it.opcode().is_call() || it.intrinsic().is_some());
    let reads = Vec::from_iter(straight.filter(|it| it.opcode() == Opcode::VAArg && it.operand(0) == list));
    let is_own_use = |user: Instruction<'_>| {
        user == start || reads.contains(&user) || user.intrinsic() == Some("llvm.va_end")
    };
    let passes_them = |call: &Instruction<'_>| {
        let unnamed = call.operands().take(call.argument_count()).skip(function.parameters().count());
        unnamed.take(reads.len()).map(|it| it.ty()).eq(reads.iter().map(|it| it.ty()))
    };
    list.as_instruction().is_some_and(|slot| slot.opcode() == Opcode::Alloca && slot.alignment() >= 8)
        && list.users().into_iter().all(|user| user.as_instruction().is_some_and(is_own_use))
        && function.calling_convention() == 0
        && !function.attributes(Slot::Function).has("noimplicitfloat")
        && (reads.is_empty() || module.is_for(&TARGETS))
        && reads.iter().all(|it| TYPES.contains(&&*it.ty().to_string()))
        && function.only_calls().is_some_and(|calls| calls.iter().all(passes_them))
}
