//! Adds or removes an attribute of a function, parameter, result or call.

use irmut_ir::{Attributes, Opcode, Slot, Type};
use irmut_mutation::{Growth, Mutation, NotApplicable, Outcome};

use crate::Edit;

/// On a function with a body: hints, and modes that are never wrong.
const OF_FUNCTIONS: [&str; 12] = [
    "uwtable",
    "ssp",
    "inlinehint",
    "frame-pointer",
    "nounwind",
    "mustprogress",
    "optsize",
    "minsize",
    "cold",
    "null_pointer_is_valid",
    "denormal-fp-math",
    "vscale_range",
];
const DENORMAL_MODES: [&str; 5] = [
    "preserve-sign,preserve-sign",
    "positive-zero,positive-zero",
    "ieee,preserve-sign",
    "preserve-sign,ieee",
    "dynamic,dynamic",
];

/// By the start of the triple. Their cost models lead the vectorisers and the unroller different ways.
const PROCESSORS: [(&str, &[&str]); 3] = [
    ("x86_64", &["x86-64-v2", "x86-64-v3", "x86-64-v4", "skylake", "znver4"]),
    ("aarch64", &["cortex-a53", "apple-m1", "neoverse-n1", "neoverse-v2"]),
    ("riscv64", &["sifive-u74", "sifive-x280", "sifive-p670"]),
];
const PERCENT_PROCESSORS: u32 = 20;
/// A fold edits a call in place, and may forget what the call promises. It seldom looks at the function's own attributes.
const PERCENT_ON_CALLS: u32 = 55;

pub const ATTRIBUTES: Edit = Edit::new(
    "attributes",
    Growth::Neutral,
    mutate,
    "Adds or removes an attribute of a function, parameter, result or call",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let rng = mutation.rng();
    if mutation.allows_any_processor() && rng.chance(PERCENT_PROCESSORS) && change_processor(mutation).is_ok()
    {
        return Ok(());
    }
    let mut holders = Vec::new();
    for function in mutation.definitions().into_iter().filter(|function| function.has_plain_convention()) {
        holders.push((function.attributes(Slot::Function), None));
        holders.push((function.attributes(Slot::Return), Some(function.return_type())));
        holders.extend(
            function
                .parameters()
                .enumerate()
                .map(|(i, p)| (function.attributes(Slot::Parameter(i)), Some(p.ty()))),
        );
    }
    let of_functions = holders.len();
    for call in mutation.instructions().filter(|call| call.opcode() == Opcode::Call && !call.is_musttail()) {
        holders.push((call.attributes(Slot::Return), Some(call.ty())));
        let free = (0..call.argument_count()).filter(|&i| call.operand_is_free(i) && !is_marker(call));
        holders.extend(free.map(|i| (call.attributes(Slot::Parameter(i)), Some(call.operand(i).ty()))));
    }
    let pick_from = |first: usize| {
        rng.pick(holders[first..].iter().copied().filter(|holder| !names(holder.0, holder.1).is_empty()))
    };
    let (attributes, ty) =
        pick_from(if rng.chance(PERCENT_ON_CALLS) { of_functions } else { 0 }).or_else(|_| pick_from(0))?;
    // There each processor has a least `vscale` of its own, and LLVM refuses a lower one.
    let is_riscv = mutation.module().is_for(&["riscv"]);
    let name =
        *rng.pick(names(attributes, ty).iter().filter(|&&name| !is_riscv || name != "vscale_range"))?;
    match attributes.has(name) {
        true => attributes.remove(name),
        false => add(mutation, attributes, name, ty),
    }
    Ok(())
}

/// Whether it is an intrinsic that only tells passes something about its arguments.
fn is_marker(call: irmut_ir::Instruction<'_>) -> bool {
    call.intrinsic().is_some_and(|name| call.ty().is_void() && !name.starts_with("llvm.mem"))
}

/// Of every function, so that they can still be inlined into each other.
fn change_processor(mutation: &Mutation<'_>) -> Outcome {
    let (triple, functions) = (mutation.module().triple(), mutation.definitions());
    let old = functions.first().ok_or(NotApplicable)?.attributes(Slot::Function).get("target-cpu");
    let old = old.and_then(|attribute| attribute.text());
    let known = PROCESSORS.iter().filter(|(architecture, _)| triple.starts_with(architecture));
    let new = mutation
        .rng()
        .pick(known.flat_map(|(_, names)| *names).filter(|&&name| Some(name) != old.as_deref()))?;
    functions.iter().for_each(|function| function.attributes(Slot::Function).add_text("target-cpu", new));
    Ok(())
}

/// The attributes that suit a value of `ty`, or with `None` a whole function.
fn names(attributes: Attributes<'_>, ty: Option<Type<'_>>) -> &'static [&'static str] {
    match ty {
        None if ["optnone", "hot", "optdebug", "sspstrong", "sspreq"]
            .iter()
            .any(|name| attributes.has(name)) =>
        {
            &[]
        }
        None => &OF_FUNCTIONS,
        Some(ty) if ty.is_int() => &["noundef", "range", "range"],
        Some(ty) if ty.is_float() => &["noundef", "nofpclass", "nofpclass"],
        Some(ty) if ty.is_pointer() && attributes.list().iter().all(|known| known.ty().is_none()) => {
            &["noundef", "nonnull", "align", "dereferenceable", "dereferenceable_or_null", "noalias"]
        }
        Some(_) => &[],
    }
}

fn add<'m>(mutation: &Mutation<'m>, attributes: Attributes<'m>, name: &str, ty: Option<Type<'m>>) {
    let rng = mutation.rng();
    match (name, ty) {
        ("range", Some(ty)) => {
            let (low, high) = crate::metadata::range(mutation, ty.scalar());
            attributes.add_range(low, high);
        }
        // Never every class, which would leave only poison.
        ("nofpclass", _) => attributes.add(
            name,
            rng.choose(&[3, 516, 519, 32, 96, 144, 60, 63, 960, rng.between(1, 1022) & !256 | 1]).into(),
        ),
        ("align" | "dereferenceable" | "dereferenceable_or_null", _) => {
            attributes.add(name, rng.choose(&[1, 2, 4, 8]))
        }
        ("denormal-fp-math", _) => attributes.add_text(name, rng.choose(&DENORMAL_MODES)),
        ("frame-pointer", _) => attributes.add_text(name, rng.choose(&["all", "non-leaf"])),
        ("uwtable", _) => attributes.add(name, 2),
        // The minimum and the maximum, packed.
        ("vscale_range", _) => attributes.add(name, 1 << 32 | rng.choose(&[1, 2, 16])),
        _ => attributes.add(name, 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn adds_what_suits_each_type_and_removes_what_is_there() {
        let input = "declare i8 @g(i8)\n define i8 @f(i8 noundef %x, float %y, ptr %p) { %r = call i8 @g(i8 %x)\n ret i8 %r }";
        let seen = [
            "@f(i8 %x,",
            "i8 noundef range(i8 ",
            "float nofpclass(",
            "ptr nonnull %p",
            "ptr align 8 %p",
            "call range(",
            "@g(i8 noundef %x)",
            "denormal-fp-math",
            "vscale_range(1,2)",
        ];
        assert_sweep_sees(&ATTRIBUTES, input, 1500, &seen);
    }

    #[test]
    fn a_processor_fits_the_triple_and_is_chosen_only_if_allowed() {
        let mut registry = irmut_mutation::Registry::default();
        registry.register(ATTRIBUTES, 1).unwrap();
        let mut mutator = irmut_mutation::Mutator::new(registry).unwrap();
        for (triple, is_allowed, expected) in [
            ("x86_64", true, [true, false]),
            ("aarch64", true, [false, true]),
            ("x86_64", false, [false; 2]),
            ("mips", true, [false; 2]),
        ] {
            mutator.set_any_processor(is_allowed);
            let input = format!("target triple = \"{triple}\"\n{}", function("", ""));
            let all: String = (0..100)
                .map(|seed| mutator.mutate(input.as_bytes(), seed, 1).unwrap().module.to_text())
                .collect();
            assert_eq!(
                ["\"x86-64-v4\"", "\"neoverse-v2\""].map(|name| all.contains(name)),
                expected,
                "{triple}"
            );
        }
    }

    #[test]
    fn leaves_vscale_to_the_processor_on_riscv() {
        let made = mutants(&ATTRIBUTES, &format!("target triple = \"riscv64\"\n{}", function("", "")), 100);
        assert!(!made.iter().any(|mutant| mutant.contains("vscale_range")));
    }

    #[test]
    fn refuses_an_optnone_function_with_no_values() {
        assert_refuses(&ATTRIBUTES, "define void @f() noinline optnone { ret void }");
    }
}
