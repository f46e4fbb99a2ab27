//! Changes how a function is called, at both ends of each call.

use irmut_ir::{Function, Instruction, Slot};
use irmut_mutation::{Growth, Mutation, Outcome, Rng};

use crate::Edit;

pub const CONVENTION: Edit = Edit::new(
    "convention",
    Growth::Neutral,
    mutate,
    "Changes a calling convention, or how one value is passed, at both ends of each call",
);

pub const C: u32 = 0;
pub const FAST: u32 = 8;
pub const TAIL: u32 = 18;

/// Each has its weight, its number, and the starts of the triples that take it. With none, all do.
#[rustfmt::skip]
const CONVENTIONS: [(u32, u32, &[&str]); 15] = [
    (30, C, &[]),
    (10, FAST, &[]),
    (1, 9, &["x86_64", "powerpc64"]),                      // coldcc
    (6, 14, &["x86_64", "aarch64", "arm", "thumb"]),       // preserve_mostcc
    (7, 15, &["x86_64", "aarch64"]),                       // preserve_allcc
    (2, 16, &["x86_64", "aarch64", "arm", "s390x"]),       // swiftcc
    (10, TAIL, &["x86_64", "aarch64", "i686", "arm"]),
    (2, 20, &["x86_64", "aarch64"]),                       // swifttailcc
    (6, 21, &["x86_64", "aarch64"]),                       // preserve_nonecc
    (4, 64, &["i686"]),                                    // x86_stdcallcc
    (4, 65, &["i686"]),                                    // x86_fastcallcc
    (4, 67, &["arm", "thumb"]),                            // arm_aapcscc
    (3, 79, &["x86_64"]),                                  // win64cc
    (2, 92, &["x86_64", "i686"]),                          // x86_regcallcc
    (2, 97, &["aarch64"]),                                 // aarch64_vector_pcs
];

/// The attributes without a type that say how a value is passed. A value can have only one way.
const PASSING: [&str; 9] =
    ["signext", "zeroext", "noext", "inreg", "nest", "returned", "swiftself", "swifterror", "swiftasync"];

/// The conventions that a triple takes, with their weights.
fn conventions_of(triple: &str) -> Vec<(u32, u32)> {
    let takes = |starts: &[&str]| {
        starts.is_empty()
            || starts.iter().any(|start| triple.starts_with(start) && !triple.starts_with("arm64"))
    };
    CONVENTIONS.iter().filter(|row| takes(row.2)).map(|row| (row.0, row.1)).collect()
}

pub fn some_convention(rng: &Rng, triple: &str) -> u32 {
    rng.weighted(&conventions_of(triple))
}

/// Its calls, if it has no other use, and its signature is the module's to choose.
pub fn calls_of(function: Function<'_>) -> Option<Vec<Instruction<'_>>> {
    // Such names are the C library's and the runtime's, whose conventions are fixed.
    let is_reserved = function.is_declaration() && function.name().starts_with('_');
    let is_ours = !function.is_library_function() && function.intrinsic().is_none() && !is_reserved;
    function.only_calls().filter(|_| is_ours && !function.is_variadic())
}

/// The same, if no tail call ties its convention to another function's.
fn untied_calls_of(function: Function<'_>) -> Option<Vec<Instruction<'_>>> {
    calls_of(function).filter(|calls| {
        !calls.iter().any(|call| call.is_tail_call()) && function.blocks().all(|block| block.has_free_end())
    })
}

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (rng, module, triple) = (mutation.rng(), mutation.module(), mutation.module().triple());
    let conventions = Vec::from_iter(conventions_of(&triple).into_iter().map(|(_, convention)| convention));
    let functions =
        module.functions().into_iter().filter(|it| conventions.contains(&it.calling_convention()));
    let (function, calls) = rng.pick(functions.filter_map(|it| Some((it, untied_calls_of(it)?))))?;
    let values = function.parameters().enumerate().map(|(index, it)| (Slot::Parameter(index), it.ty()));
    let values = values.chain([(Slot::Return, function.return_type())]).filter(|&(slot, _)| {
        let ends = calls.iter().map(|call| call.attributes(slot)).chain([function.attributes(slot)]);
        ends.flat_map(|end| end.list())
            .all(|attribute| attribute.ty().is_none() && !PASSING.contains(&attribute.name()))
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
    fn a_value_with_promises_can_still_be_copied() {
        let input =
            "declare void @fill(ptr writeonly)\n".to_owned() + &function("ptr %p", "call void @fill(ptr %p)");
        assert_sweep_sees(&CONVENTION, &input, 100, &["@fill(ptr writeonly byval("]);
    }

    #[test]
    fn refuses_a_function_whose_address_is_taken() {
        assert_refuses(&CONVENTION, &function("ptr %p", "store ptr @f, ptr %p"));
    }
}
