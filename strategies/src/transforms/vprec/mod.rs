//! Sends a module's floating-point operations and calls through the VPREC runtime.

mod operations;
mod report;
mod sites;
mod slots;

use irmut_ir::{Builder, Function, Instruction, Module, Slot, Type, Value};

/// The operations that Verificarlo, too, instruments only on request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VprecExtras {
    /// Scalar `llvm.fma` and `llvm.fmuladd`.
    pub fma: bool,
    /// Scalar `fptrunc` from `double` to `float`.
    pub cast: bool,
}

const PREFIX: &str = "irmut_vprec_";

/// Instruments a valid module for `libirmut_vprec`. The warnings name what is left unrounded.
pub fn instrument_for_vprec(module: &mut Module, extras: VprecExtras) -> Vec<String> {
    let mut warnings = Vec::new();
    let mut functions = module.functions();
    functions
        .retain(|function| !function.is_declaration() && !function.attributes(Slot::Function).has("naked"));
    if ["start", "enter", "depth"].iter().any(|hook| module.function(&format!("{PREFIX}{hook}")).is_some()) {
        warnings.push("the module's calls are instrumented already, and were left as they are".into());
    } else {
        // Sites are described first, as what a callee uses must not include our own code.
        report::apply(module, &functions, &sites::list(module, &functions));
    }
    warnings.extend(operations::apply(module, &functions, extras));
    forget_purity(module);
    module.settle();
    warnings
}

/// Calls a function of the runtime, named without its prefix.
fn call_runtime<'m>(
    builder: Builder<'m>,
    name: &str,
    result: Type<'m>,
    arguments: &[Value<'m>],
) -> Instruction<'m> {
    let (module, name) = (builder.module(), format!("{PREFIX}{name}"));
    let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    let signature = result.function(&parameters, false);
    let callee = module.function(&name).filter(|known| known.signature() == signature).unwrap_or_else(|| {
        let declared = module.add_function(&name, signature);
        declared.attributes(Slot::Function).add("nounwind", 0);
        declared
    });
    builder.call(callee, arguments)
}

/// A function that calls the runtime depends on its state, so its calls may not be merged or moved.
fn forget_purity(module: &Module) {
    let is_ours = |function: &Function<'_>| !function.is_declaration();
    let definitions =
        module.functions().into_iter().filter(is_ours).map(|function| function.attributes(Slot::Function));
    let calls = module
        .instructions()
        .filter(|call| call.callee().as_ref().is_some_and(is_ours))
        .map(|call| call.attributes(Slot::Function));
    for attributes in definitions.chain(calls) {
        for name in ["memory", "speculatable", "nosync", "nofree"] {
            attributes.remove(name);
        }
    }
}
