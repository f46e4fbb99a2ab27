//! Adding a call.

use irmut_ir::{Function, Module, Slot, Type, Value};
use irmut_mutation::{Mutation, Outcome};
use irmut_printf::Abi;

use super::item::{Item, Writer};
use crate::transforms::printf::{abi, address_space};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Printer {
    Printf,
    Sprintf,
    Snprintf,
    Puts,
}

impl Printer {
    fn name(self) -> &'static str {
        match self {
            Self::Printf => "printf",
            Self::Sprintf => "sprintf",
            Self::Snprintf => "snprintf",
            Self::Puts => "puts",
        }
    }

    fn signature<'m>(self, module: &'m Module, abi: Abi, string: Type<'m>) -> Type<'m> {
        let parameters = match self {
            Self::Printf | Self::Puts => vec![string],
            Self::Sprintf => vec![string, string],
            Self::Snprintf => vec![string, module.int_type(abi.size_bits), string],
        };
        module.int_type(abi.int_bits).function(&parameters, self != Self::Puts)
    }

    /// Whether its name is free, or is the library's function already.
    fn is_available<'m>(self, module: &'m Module, abi: Abi, string: Type<'m>) -> bool {
        match module.function(self.name()) {
            _ if abi.opencl && self != Self::Printf => false,
            Some(known) => known.is_declaration() && known.signature() == self.signature(module, abi, string),
            None => module.name_is_free(self.name()),
        }
    }
}

pub(super) fn add_call(mutation: &Mutation<'_>) -> Outcome {
    use Printer::*;
    let (module, rng) = (mutation.module(), mutation.rng());
    let abi = abi(module);
    let address_space = string_space(module, abi);
    let string = module.pointer_type_in(address_space);
    let printers = [Printf, Printf, Printf, Sprintf, Snprintf, Snprintf, Puts];
    let printer =
        rng.pick(printers.into_iter().filter(|printer| printer.is_available(module, abi, string)))?;

    let functions = mutation.definitions();
    let site = if functions.is_empty() {
        mutation.new_function()
    } else {
        let open =
            functions.into_iter().filter(|&function| mutation.may_grow(function) && may_print(function));
        mutation.site_before(
            rng.pick(open.flat_map(Function::blocks).flat_map(|block| block.insertion_points()))?,
        )
    };
    let writer = Writer { site, abi, address_space };
    let arguments = if printer == Puts {
        vec![writer.string()]
    } else {
        let items = writer.items();
        [destination(printer, &writer, &items), writer.arguments(&items)].concat()
    };
    let declare = || module.add_function(printer.name(), printer.signature(module, abi, string));
    let call =
        writer.site.builder().call(module.function(printer.name()).unwrap_or_else(declare), &arguments);
    // LLVM folds printf and puts only when nothing reads the count.
    if printer != Puts && rng.chance(if printer == Printf { 15 } else { 60 }) {
        writer.site.sink(*call);
    }
    Ok(())
}

/// A function that promises what it touches would break its promise.
fn may_print(function: Function<'_>) -> bool {
    let attributes = function.attributes(Slot::Function).list();
    !attributes.iter().any(|attribute| matches!(attribute.name(), "memory" | "speculatable"))
}

/// OpenCL keeps formats in its constant address space.
fn string_space(module: &Module, abi: Abi) -> u32 {
    match module.function("printf").and_then(|printf| printf.parameters().next()) {
        _ if !abi.opencl => 0,
        Some(format) => address_space(format),
        None if module.triple().starts_with("spir") => 2,
        None => 4,
    }
}

/// The arguments in front of the format: a buffer that the caller can see, and that is large enough.
fn destination<'m>(printer: Printer, writer: &Writer<'_, 'm>, items: &[Item<'m>]) -> Vec<Value<'m>> {
    let (module, rng) = (writer.site.module(), writer.site.rng());
    let buffer = |bytes| *module.add_global("buffer", module.int_type(8).array(bytes).zero());
    let size = |bytes: u64| module.int_type(writer.abi.size_bits).const_int(bytes.into());
    match printer {
        Printer::Sprintf => vec![buffer(items.iter().map(Item::most_bytes).sum::<u64>() + 1)],
        Printer::Snprintf if rng.chance(15) => vec![module.pointer_type().zero(), size(0)],
        Printer::Snprintf => vec![buffer(32), size(rng.choose(&[0, 1, 2, 3, 5, 6, 32, 32]))],
        Printer::Printf | Printer::Puts => Vec::new(),
    }
}
