//! printf: each call's arguments are made to fit its format.

pub(crate) mod fit;

use std::collections::HashMap;

use irmut_ir::{Instruction, Module, Slot, TypeKind, Value};
use irmut_printf::{Abi, Conversion, Format, Kind, Length};

use fit::Fit;

/// The functions that take a format, and which argument it is. The values follow it.
const FAMILY: [(&str, usize); 12] = [
    ("printf", 0),
    ("fprintf", 1),
    ("dprintf", 1),
    ("sprintf", 1),
    ("asprintf", 1),
    ("snprintf", 2),
    ("__printf_chk", 1),
    ("__fprintf_chk", 2),
    ("__sprintf_chk", 3),
    ("__snprintf_chk", 4),
    // OpenCL's, as SPIR mangles them.
    ("_Z6printfPU3AS2Kcz", 0),
    ("_Z6printfPU3AS2cz", 0),
];

/// A call in the printf family whose format is a constant.
pub(crate) struct FormatCall<'m> {
    pub(crate) call: Instruction<'m>,
    pub(crate) callee: &'static str,
    format_index: usize,
    pub(crate) text: Vec<u8>,
}

impl<'m> FormatCall<'m> {
    pub(crate) fn of(call: Instruction<'m>) -> Option<Self> {
        // An internal function only shares the library's name.
        let name = call.callee().filter(|callee| !callee.is_internal())?.name();
        let &(callee, format_index) = FAMILY.iter().find(|(known, _)| *known == name)?;
        let text = (format_index < call.argument_count()).then(|| call.operand(format_index))?.c_string()?;
        Some(Self { call, callee, format_index, text })
    }

    pub(crate) fn format_pointer(&self) -> Value<'m> {
        self.call.operand(self.format_index)
    }

    /// The arguments in front of the format.
    pub(crate) fn leading(&self) -> Vec<Value<'m>> {
        self.call.operands().take(self.format_index).collect()
    }

    /// The arguments after the format.
    pub(crate) fn values(&self) -> Vec<Value<'m>> {
        self.call.operands().take(self.call.argument_count()).skip(self.format_index + 1).collect()
    }

    /// Whether the call may be given other values.
    pub(crate) fn is_editable(&self) -> bool {
        let fixed = self.call.callee().map(|callee| callee.parameters().count());
        self.call.has_free_arguments() && fixed == Some(self.format_index + 1)
    }

    /// The format, if it parses and the call has as many values as it takes.
    pub(crate) fn format(&self) -> Result<Format, String> {
        let format = Format::parse(&self.text).map_err(|error| error.to_string())?;
        match (format.argument_count(), self.values().len()) {
            (wanted, given) if wanted == given => Ok(format),
            (wanted, given) => {
                Err(format!("wrong argument count: the format takes {wanted} and the call passes {given}"))
            }
        }
    }

    /// Fits every value or none. `Ok` has the warnings about values that it changed.
    /// `null_strings` has the `(null)` that calls share in each address space.
    fn fit_values(
        &self,
        module: &'m Module,
        abi: Abi,
        null_strings: &mut HashMap<u32, Value<'m>>,
    ) -> Result<Vec<String>, String> {
        let format = self.format()?;
        let values = self.values();
        let (mut fits, mut warnings) = (Vec::new(), Vec::new());
        for (index, (conversion, &value)) in
            format.conversions().flat_map(parameters).zip(&values).enumerate()
        {
            let position = self.format_index + 1 + index;
            let subject = || format!("argument {} ({})", position + 1, value.ty());
            if is_null_string(conversion, value) {
                fits.push(None);
                continue;
            }
            let fit = Fit::plan(module, abi, conversion, value)
                .filter(|_| !self.call.attributes(Slot::Parameter(position)).has("byval"))
                .ok_or_else(|| format!("{} cannot fit {conversion}", subject()))?;
            warnings
                .extend(fit.surprise().map(|change| format!("{} is {change} for {conversion}", subject())));
            fits.push(Some(fit));
        }
        if fits.iter().zip(&values).all(|(fit, &value)| fit.is_some_and(|fit| fit.keeps(value))) {
            return Ok(warnings);
        }
        if !self.is_editable() {
            return Err("its arguments do not fit, and musttail or the callee's type fixes them".into());
        }
        let space = address_space(self.format_pointer());
        let mut arguments = self.leading();
        arguments.push(self.format_pointer());
        arguments.extend(fits.into_iter().map(|fit| match fit {
            Some(fit) => fit.build(self.call, module),
            None => *null_strings.entry(space).or_insert_with(|| *module.add_c_string(b"(null)", space)),
        }));
        module.replace_arguments(self.call, &arguments);
        Ok(warnings)
    }
}

fn is_null_string(conversion: Conversion, value: Value<'_>) -> bool {
    let is_scalar = !value.ty().is_vector() && !value.ty().is_aggregate();
    conversion.kind == Kind::String && conversion.length == Length::Default && is_scalar && value.is_zero()
}

/// What each argument of a conversion has to fit: an `int` for each `*`, then the conversion itself.
pub(crate) fn parameters(conversion: Conversion) -> impl Iterator<Item = Conversion> {
    std::iter::repeat_n(Conversion::new(Kind::Decimal), conversion.argument_count() - 1).chain([conversion])
}

pub(crate) fn abi(module: &Module) -> Abi {
    Abi::new(&module.triple(), module.pointer_bits())
}

pub(crate) fn address_space(pointer: Value<'_>) -> u32 {
    match pointer.ty().kind() {
        TypeKind::Pointer { address_space } => address_space,
        _ => 0,
    }
}

pub(super) fn apply(module: &Module) -> Vec<String> {
    let abi = abi(module);
    let calls: Vec<_> = module.instructions().filter_map(FormatCall::of).collect();
    let (mut warnings, mut null_strings) = (Vec::new(), HashMap::new());
    for call in calls.iter().filter(|call| !call.text.is_empty()) {
        let place =
            format!("@{}: {}(\"{}\")", call.call.function().name(), call.callee, call.text.escape_ascii());
        match call.fit_values(module, abi, &mut null_strings) {
            Ok(changes) => warnings.extend(changes.iter().map(|change| format!("{place}: {change}"))),
            Err(cause) => warnings.push(format!("{place} stays as it was: {cause}")),
        }
    }
    warnings
}
