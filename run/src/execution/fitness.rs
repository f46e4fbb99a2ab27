//! Modules whose machine code may rightly do something other than the IR says.

use irmut_ir::{Function, Instruction, Module, Slot, Target, Value, processor};
use irmut_machine::{Processor, Quirks};
use irmut_oracle::observed::is_a_jump;

use super::caller::PROCESSOR_ATTRIBUTES;
use crate::Job;
use crate::facts::is_among;

/// Attributes that change how a function is entered, left or given its floats, unseen by the interpreter.
const UNFIT_ATTRIBUTES: [&str; 5] =
    ["naked", "interrupt", "split-stack", "shadowcallstack", "use-soft-float"];

/// Options that promise a length of vectors, a mode or an unwinder that the machine need not have.
const UNFIT_OPTIONS: &str = "*vector-bits-* *force-streaming* *-exception-model*";

/// Module flags that change how functions are called, and the values that mean what no flag does.
const ABI_FLAGS: [&str; 4] = ["target-abi", "override-stack-alignment", "NumRegisterParameters", "float-abi"];
const USUAL_ABIS: [&str; 2] = ["!\"lp64d\"", "i32 0"];

/// Whether LLVM may repeat a constant's one byte into padding, where the interpreter has zeros.
fn fills_padding(module: &Module, value: Value<'_>) -> bool {
    let ty = value.ty();
    if value.is_zero() {
        false
    } else if ty.is_aggregate() {
        let has_vectors = |index: &u64| ty.member(*index).is_aggregate() || ty.member(*index).is_vector();
        let mut members = (0..ty.member_count()).filter(has_vectors).filter_map(|index| value.member(index));
        members.any(|member| fills_padding(module, member))
    } else {
        let is_padded = module.footprint(ty).is_some_and(|size| size.stored < size.allocated);
        ty.is_vector() && is_padded && value.splat_value().is_some()
    }
}

fn holds_floats(ty: irmut_ir::Type<'_>) -> bool {
    ty.is_float()
        || ty.is_aggregate() && (0..ty.member_count().min(64)).any(|index| holds_floats(ty.member(index)))
}

fn passes_a_bare_int(call: Instruction<'_>) -> bool {
    let callee = call.opcode().is_call().then(|| call.callee()).flatten();
    let Some(callee) = callee.filter(|it| it.is_library_function() || is_a_jump(&it.name())) else {
        return false;
    };
    (0..call.argument_count()).any(|index| {
        let (ty, slot) = (call.operand(index).ty(), Slot::Parameter(index));
        let is_extended = [call.attributes(slot), callee.attributes(slot)].iter().any(|it| it.has("signext"));
        !ty.is_vector() && ty.int_width().is_some_and(|bits| bits <= 32) && !is_extended
    })
}

/// LLVM takes any width for a `long` and any float for a `long double`, but the library has only the target's.
fn has_another_long(module: &Module, function: Function<'_>) -> bool {
    const TAKING: &str = "labs ffsl flsl";
    const GIVING: &str = "atol strtol strtoul lrint* lround*";
    let (name, Some(first)) = (function.name(), function.parameters().next().map(|it| it.ty())) else {
        return false;
    };
    let long_double = match () {
        () if module.is_for(&["x86_64", "i386", "i486", "i586", "i686"]) => "x86_fp80",
        () if module.is_for(&["powerpc", "ppc"]) => "ppc_fp128",
        () if module.pointer_bits() == 32 => "double",
        () => "fp128",
    };
    let is_long = |ty: irmut_ir::Type<'_>| ty.int_width() == Some(module.pointer_bits());
    function.is_library_function()
        && (is_among(&name, TAKING) && !is_long(first)
            || is_among(&name, GIVING) && !is_long(function.return_type())
            || first.is_float() && name.ends_with('l') && name != "ceil" && first.to_string() != long_double)
}

/// The type and the alignment of a `byval` argument decide where it lies on the stack, so both ends need the same.
fn copies_otherwise_than_its_callee(call: Instruction<'_>) -> bool {
    let Some(callee) = call.opcode().is_call().then(|| call.callee()).flatten() else { return false };
    (0..call.argument_count()).map(Slot::Parameter).any(|slot| {
        let [at_call, own] = [call.attributes(slot), callee.attributes(slot)]
            .map(|end| Some((end.get("byval")?.ty(), end.get("align").and_then(|it| it.number()))));
        at_call.zip(own).is_some_and(|(at_call, own)| at_call != own)
    })
}

/// Arm's back end then assumes a word's alignment of the original, as the LangRef lets it.
fn copies_without_an_alignment(function: Function<'_>) -> bool {
    let mut parameters =
        (0..function.parameters().count()).map(|at| function.attributes(Slot::Parameter(at)));
    parameters.any(|it| it.has("byval") && !it.has("align"))
}

/// The first thing in the module that rules out running it on `machine`, in words.
pub fn flaw(module: &Module, job: &Job, machine: Processor) -> Option<String> {
    if let Some(option) = job.options.iter().find(|option| is_among(option, UNFIT_OPTIONS)) {
        return Some(format!("code made with {option}"));
    }
    // `llc` reads a module's triple by position, so without a vendor it has no system. The 32-bit targets then get
    // another ABI than the caller and the libraries have.
    let triple = module.triple();
    if module.pointer_bits() == 32
        && let Some(full) = Target::forced(&triple).ok().filter(|full| full.triple() != triple)
    {
        return Some(format!("code for {triple}, which has another ABI than {}", full.triple()));
    }
    let codegen = job.back_end();
    // The libraries that the code calls take floats in their own registers.
    if codegen.features.split(',').any(|feature| feature.starts_with("+soft-float")) {
        return Some("code with soft floats".to_owned());
    }
    // The caller is a module of its own, without these.
    let is_unusual =
        |flag: &&str| module.flag(flag).is_some_and(|value| !USUAL_ABIS.contains(&value.as_str()));
    if let Some(flag) = ABI_FLAGS.into_iter().find(is_unusual) {
        return Some(format!("a module with the flag {flag}"));
    }
    let definitions: Vec<_> =
        module.functions().into_iter().filter(|function| !function.is_declaration()).collect();
    let processor_of = |function: &Function<'_>| {
        PROCESSOR_ATTRIBUTES
            .map(|name| function.attributes(Slot::Function).get(name).and_then(|found| found.text()))
    };
    if module
        .globals()
        .into_iter()
        .filter_map(|global| global.initializer())
        .any(|value| fills_padding(module, value))
    {
        return Some("a global with a splat in its padding".to_owned());
    }
    let has_floats = |it: Instruction<'_>| it.operands().chain([*it]).any(|value| holds_floats(value.ty()));
    if machine.quirks().contains(Quirks::X87)
        && module.instructions().any(has_floats)
        && !processor::implied_features(&triple, &codegen)
            .is_some_and(|all| all.iter().any(|it| it == "sse2"))
    {
        return Some("floats without SSE2, which have the x87's excess precision".to_owned());
    }
    if machine.quirks().contains(Quirks::NO_COPIED_ARGUMENTS) && module.to_text().contains(" byval(") {
        return Some("byval, which this target's ABI lacks".to_owned());
    }
    if module.is_for(&["arm", "thumb"]) && module.functions().into_iter().any(copies_without_an_alignment) {
        return Some("byval without an alignment on Arm".to_owned());
    }
    if machine.quirks().contains(Quirks::EXTENDED_INTS) && module.instructions().any(passes_a_bare_int) {
        return Some("a call that gives the C library an int without signext".to_owned());
    }
    if let Some(callee) =
        module.functions().into_iter().find(|&it| it.is_used() && has_another_long(module, it))
    {
        return Some(format!("a call of {} with another long than the target's", callee.name()));
    }
    if module.instructions().any(copies_otherwise_than_its_callee) {
        return Some("a call whose byval has another type or alignment than its callee's".to_owned());
    }
    let asks_for_vscale =
        module.functions().iter().any(|function| function.intrinsic() == Some("llvm.vscale"));
    if asks_for_vscale && codegen.cpu.is_empty() && !codegen.has_scalable_vectors() {
        return Some("vscale on a processor without scalable vectors".to_owned());
    }
    for function in &definitions {
        // The back end's own calls of the library would end up there.
        if function.is_library_function() || function.name().starts_with("__") {
            return Some("a definition of a library function".to_owned());
        }
        // A function's only operands are its personality, prefix and prologue.
        if function.operand_count() > 0 && function.to_string().contains(" prologue ") {
            return Some("a function with a prologue".to_owned());
        }
        // This flag of the module's moves such a parameter to another register, and a caller's module lacks it.
        let is_nested = |index| function.attributes(Slot::Parameter(index)).has("nest");
        if (0..function.parameters().count()).any(is_nested) && module.flag("cf-protection-branch").is_some()
        {
            return Some("a nested function with protected branches".to_owned());
        }
        for attribute in function.attributes(Slot::Function).list() {
            let (name, is_off) = (attribute.name(), attribute.text().as_deref() == Some("false"));
            if !is_off && UNFIT_ATTRIBUTES.contains(&name) || name.starts_with("aarch64_") {
                return Some(format!("the attribute {name}"));
            }
        }
        let own = processor_of(function);
        let mut callees =
            function.instructions().filter(|call| call.opcode().is_call()).filter_map(|call| call.callee());
        if callees.any(|callee| !callee.is_declaration() && processor_of(&callee) != own) {
            return Some("a call between functions for different processors".to_owned());
        }
        let [cpu, features, ..] = own;
        if cpu.is_some() || features.is_some() {
            let mut own = codegen.clone();
            (own.cpu, own.features) = (cpu.unwrap_or(own.cpu), features.unwrap_or(own.features));
            let needed = processor::implied_features(&triple, &own).map(|all| Processor::new(&triple, &all));
            if needed != Some(Ok(machine)) {
                return Some("a function for another processor".to_owned());
            }
        }
    }
    None
}
