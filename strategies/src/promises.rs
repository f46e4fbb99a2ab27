//! Adds and removes the attributes that say what a function does with memory and with its pointers.

use irmut_ir::{Attributes, Function, Instruction, Opcode, Slot, Value};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;
use crate::call::is_callable;

const OF_CALLEES: [&str; 10] = [
    "memory",
    "memory",
    "memory",
    "nounwind",
    "willreturn",
    "nofree",
    "nosync",
    "nocallback",
    "norecurse",
    "nocreateundeforpoison",
];
const OF_POINTERS: [&str; 11] = [
    "captures",
    "captures",
    "readonly",
    "writeonly",
    "readnone",
    "nofree",
    "noalias",
    "initializes",
    "writable",
    "dead_on_unwind",
    "dead_on_return",
];
/// Of each group, a pointer may have only one.
const RIVALS: [&[&str]; 3] = [
    &["readonly", "writeonly", "readnone"],
    &["readonly", "readnone", "writable"],
    &["readonly", "readnone", "initializes"],
];
/// Two bits for each of arguments, inaccessible memory, `errno` and the rest: 1 reads and 2 writes.
const MEMORY: [u64; 12] = [0, 0x01, 0x02, 0x03, 0x03, 0x04, 0x08, 0x0c, 0x0f, 0x55, 0x57, 0xaa];
/// `none`, `address`, `ret: address, provenance`, and `address, read_provenance`.
const CAPTURES: [u64; 6] = [0, 0, 0, 0x33, 0x0f, 0x77];

pub const PROMISES: Edit = Edit::new(
    "promises",
    Growth::Neutral,
    mutate,
    "Adds or removes memory, captures, nounwind, tail or another promise about what a function does",
);

#[derive(Clone, Copy)]
enum Choice<'m> {
    Toggle(Attributes<'m>, &'static str),
    Tail(Instruction<'m>),
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let mut edits = Vec::new();
    // What a library function or an intrinsic does is known, so a promise about it could be false.
    let is_unknown = |callee: &Function| {
        callee.is_declaration()
            && callee.intrinsic().is_none()
            && !callee.is_library_function()
            && is_callable(*callee)
    };
    for call in mutation.instructions().filter(|call| matches!(call.opcode(), Opcode::Call | Opcode::Invoke))
    {
        let Some(callee) = call.callee().filter(is_unknown).filter(|_| !call.is_musttail()) else {
            continue;
        };
        for holder in [&|slot| callee.attributes(slot), &|slot| call.attributes(slot)] as [&dyn Fn(_) -> _; 2]
        {
            edits.extend(OF_CALLEES.map(|name| Choice::Toggle(holder(Slot::Function), name)));
            edits.extend(call.ty().is_pointer().then(|| Choice::Toggle(holder(Slot::Return), "noalias")));
            for position in
                (0..call.argument_count()).filter(|&position| call.operand(position).ty().is_pointer())
            {
                // `writable` would also need a `memory` that allows it.
                let names = OF_POINTERS.into_iter().filter(|&name| name != "writable");
                edits.extend(names.map(|name| Choice::Toggle(holder(Slot::Parameter(position)), name)));
            }
        }
        let has_stack = call.function().instructions().any(|slot| slot.opcode() == Opcode::Alloca);
        edits.extend(
            (call.opcode() == Opcode::Call && (call.is_tail_call() || !has_stack))
                .then_some(Choice::Tail(call)),
        );
    }
    for function in mutation.definitions().into_iter().filter(|&function| is_callable(function)) {
        edits.extend(kept_by(function));
    }
    match mutation.rng().pick(edits.into_iter().filter(is_allowed))? {
        Choice::Tail(call) => call.set_tail_call(!call.is_tail_call()),
        Choice::Toggle(attributes, name) if attributes.has(name) => attributes.remove(name),
        Choice::Toggle(attributes, name) => add(mutation, attributes, name),
    }
    Ok(())
}

fn is_allowed(edit: &Choice<'_>) -> bool {
    let Choice::Toggle(attributes, name) = *edit else { return true };
    let is_too_new = irmut_ir::LLVM_MAJOR < 22 && matches!(name, "nocreateundeforpoison" | "dead_on_return");
    let mut rivals = RIVALS.iter().filter(|group| group.contains(&name)).flat_map(|group| *group);
    !is_too_new && (attributes.has(name) || !rivals.any(|rival| attributes.has(rival)))
}

/// The promises that a definition is not known to break.
fn kept_by(function: Function<'_>) -> Vec<Choice<'_>> {
    let own = function.attributes(Slot::Function);
    let is_leaf = function.instructions().all(|call| !call.opcode().is_call() || call.intrinsic().is_some());
    let mut edits: Vec<_> = ["willreturn", "nofree", "norecurse"]
        .into_iter()
        .filter(|_| is_leaf)
        .map(|name| Choice::Toggle(own, name))
        .collect();
    edits.extend(own.has("memory").then_some(Choice::Toggle(own, "memory")));
    for (position, pointer) in
        function.parameters().enumerate().filter(|(_, pointer)| pointer.ty().is_pointer())
    {
        let (attributes, uses) = (function.attributes(Slot::Parameter(position)), accesses(pointer, 0));
        let is_only = |opcode| uses.as_ref().is_some_and(|uses| uses.iter().all(|&used| used == opcode));
        let is_kept = |name: &&str| match *name {
            _ if attributes.has(name) => true,
            "readonly" => is_only(Opcode::Load),
            "writeonly" => is_only(Opcode::Store),
            "captures" => uses.is_some(),
            "writable" => !own.has("memory"),
            "nofree" | "dead_on_unwind" | "dead_on_return" => true,
            _ => false,
        };
        edits.extend(OF_POINTERS.into_iter().filter(is_kept).map(|name| Choice::Toggle(attributes, name)));
    }
    edits
}

/// The kinds of access through `pointer`; `None` if it has any other use.
fn accesses(pointer: Value<'_>, depth: u32) -> Option<Vec<Opcode>> {
    let of = |user: Value<'_>| match user.operation()? {
        Opcode::Load => Some(vec![Opcode::Load]),
        Opcode::Store if user.operand(0) != pointer => Some(vec![Opcode::Store]),
        Opcode::GetElementPtr if depth < 4 => accesses(user, depth + 1),
        _ => None,
    };
    Some(pointer.users().into_iter().map(of).collect::<Option<Vec<_>>>()?.concat())
}

fn add(mutation: &Mutation<'_>, attributes: Attributes<'_>, name: &str) {
    let rng = mutation.rng();
    match name {
        "memory" => attributes.add(name, rng.choose(&MEMORY)),
        "captures" => attributes.add(name, if irmut_ir::LLVM_MAJOR < 22 { 0 } else { rng.choose(&CAPTURES) }),
        "initializes" => attributes.add_initializes(0, rng.choose(&[1, 4, 8])),
        _ => attributes.add(name, 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn a_declared_callee_and_its_calls_may_promise_anything() {
        let input = format!("declare ptr @mine(ptr)\n{}", function("ptr %p", "%r = call ptr @mine(ptr %p)"));
        let seen = [
            "memory(argmem: read)",
            "memory(inaccessiblemem: write)",
            "nosync",
            "tail call",
            "declare noalias ptr",
            "(ptr initializes((0, 4)) %p)",
            "(ptr writeonly)",
        ];
        assert_sweep_sees(&PROMISES, &input, 1000, &seen);
    }

    #[test]
    fn a_definition_promises_nothing_that_it_plainly_breaks() {
        let input = function("ptr %p, ptr %q", "store ptr %q, ptr %p");
        assert_sweep_sees(
            &PROMISES,
            &input,
            200,
            &["ptr writeonly %p", "ptr dead_on_unwind %q", "willreturn"],
        );
        let is_broken = |mutant: &String| {
            ["readonly", "only %q", "capture %q", ") %q"].iter().any(|text| mutant.contains(text))
        };
        assert_eq!(mutants(&PROMISES, &input, 200).into_iter().find(is_broken), None);
    }

    #[test]
    fn refuses_the_c_library() {
        assert_refuses(
            &PROMISES,
            &format!("declare void @exit(i32)\n{}", function("", "call void @exit(i32 0)")),
        );
    }
}
