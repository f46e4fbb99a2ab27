//! Changes how a function is called, at both ends of each call.

use irmut_ir::{Function, Instruction, Opcode, Slot};
use irmut_mutation::{Growth, Mutation, Outcome};

use crate::Edit;

pub const CONVENTION: Edit = Edit::new(
    "convention",
    Growth::Neutral,
    mutate,
    "Changes a calling convention, or how one value is passed, at both ends of each call",
);

/// C and `fastcc`, which every target has.
const EVERYWHERE: [u32; 2] = [0, 8];
/// By the start of the triple: `coldcc`, `preserve_mostcc`, `preserve_allcc` and `tailcc`.
const OF_TARGETS: [(&str, &[u32]); 2] = [("x86_64", &[9, 14, 15, 18]), ("aarch64", &[14, 15, 18])];

/// Its calls, if it has no other use, and they may change with it.
fn calls_of(function: Function<'_>) -> Option<Vec<Instruction<'_>>> {
    let is_ours = if function.is_declaration() {
        function.name().starts_with("ext")
    } else {
        !function.is_library_function()
    };
    let is_plain = |call: &Instruction<'_>| {
        matches!(call.opcode(), Opcode::Call | Opcode::Invoke)
            && !call.is_tail_call()
            && call.called_signature() == function.signature()
            && (0..call.argument_count()).all(|index| call.operand(index) != *function)
    };
    let is_free = is_ours && !function.is_variadic() && function.blocks().all(|block| block.has_free_end());
    function
        .users()
        .into_iter()
        .map(|user| user.as_instruction().filter(is_plain))
        .collect::<Option<_>>()
        .filter(|_| is_free)
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module, triple) = (mutation.rng(), mutation.module(), mutation.module().triple());
    let own = OF_TARGETS.iter().filter(|(start, _)| triple.starts_with(start)).flat_map(|target| target.1);
    let conventions = Vec::from_iter(EVERYWHERE.iter().chain(own).copied());
    let functions =
        module.functions().into_iter().filter(|it| conventions.contains(&it.calling_convention()));
    let (function, calls) = rng.pick(functions.filter_map(|it| Some((it, calls_of(it)?))))?;
    let values = function.parameters().enumerate().map(|(index, it)| (Slot::Parameter(index), it.ty()));
    let values = values.chain([(Slot::Return, function.return_type())]).filter(|&(slot, _)| {
        let ends = calls.iter().map(|call| call.attributes(slot)).chain([function.attributes(slot)]);
        ends.flat_map(|end| end.list()).all(|attribute| matches!(attribute.name(), "noundef" | "range"))
    });
    let ways = values.flat_map(|(slot, ty)| {
        let names: &[_] = match ty.int_width() {
            Some(..=32) if !ty.is_vector() => &["signext", "zeroext"],
            _ if ty != module.pointer_type() || slot == Slot::Return => &[],
            _ if slot == Slot::Parameter(0) && function.return_type().is_void() => &["byval", "sret"],
            _ => &["byval"],
        };
        names.iter().map(move |&name| (slot, name))
    });
    match rng.pick(ways).ok().filter(|_| rng.chance(65)) {
        Some((slot, name)) => {
            let pointee = module.int_type(rng.choose(&[8, 32, 64])).array(rng.choose(&[1, 3, 4]));
            for end in calls.iter().map(|call| call.attributes(slot)).chain([function.attributes(slot)]) {
                if name.ends_with("ext") { end.add(name, 0) } else { end.add_type(name, pointee) }
            }
        }
        None => function.set_calling_convention(
            rng.pick(conventions.into_iter().filter(|&it| it != function.calling_convention()))?,
        ),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn both_ends_of_a_call_agree() {
        let input = "target triple = \"x86_64\"\n declare void @ext(ptr, i8)\n".to_owned()
            + &function("ptr %p, i8 %x", "call void @ext(ptr %p, i8 %x)");
        assert_sweep_sees(
            &CONVENTION,
            &input,
            300,
            &["call preserve_allcc", "i8 signext %x", "ptr byval(", "ptr sret("],
        );
        for mutant in mutants(&CONVENTION, &input, 300) {
            let [callee, call] = ["declare ", "  call "]
                .map(|start| mutant.lines().find_map(|it| it.strip_prefix(start)).unwrap());
            assert_eq!(callee, call.replace(" %p", "").replace(" %x", ""));
        }
    }

    #[test]
    fn refuses_a_function_whose_address_is_taken() {
        assert_refuses(&CONVENTION, &function("ptr %p", "store ptr @f, ptr %p"));
    }
}
