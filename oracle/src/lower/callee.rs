//! What LLVM knows of a callee by its name.

use irmut_ir::{Attribute, Instruction, Slot, Value};

use super::attributes::has;
use crate::program::Fame;

/// Passes may mark these `noreturn`, whether or not their declarations are.
const NEVER_RETURNING: [&str; 5] = ["abort", "exit", "_Exit", "_ZSt9terminatev", THROW];
/// LLVM knows it by name, but takes it to do anything.
const THROW: &str = "__cxa_throw";
/// Passes know of these only that they keep no pointer, and which they only read through.
const UNFOLDED_STRING_FUNCTIONS: &str =
    "strcasecmp strcoll strncasecmp strtod strtof strtok strtok_r strtold strxfrm";

pub(super) fn called_value(call: Instruction<'_>) -> Value<'_> {
    call.operand(call.operand_count() - 1)
}

/// The function that a call names, unless that is an intrinsic.
pub(super) struct Callee {
    /// Empty for a call through a pointer, and for inline assembly.
    pub name: String,
    /// Whether the module has no body for it, and the call has its calling convention.
    pub is_declared: bool,
    pub fame: Fame,
    /// Whether it is the C library's own inline copy of `atoi` or its kin, which passes fold only for a constant text.
    pub is_copy_of_a_parser: bool,
}

impl Callee {
    /// `attributes` are those of the call and the callee.
    pub fn of(call: Instruction<'_>, attributes: &[Attribute<'_>]) -> Self {
        let Some(function) = call.callee() else {
            // Like the C library, assembly gets attributes from passes, and a few know some of it, such as `bswap`.
            let fame = if called_value(call).is_assembly() {
                Fame::Library { may_fold: true }
            } else {
                Fame::Unknown
            };
            return Self { name: String::new(), is_declared: false, fame, is_copy_of_a_parser: false };
        };
        let name = function.name();
        let may_fold = has(attributes, "builtin") || !has(attributes, "nobuiltin");
        let is_library = (function.is_library_function() || NEVER_RETURNING.contains(&&*name))
            && name != THROW
            && (may_fold || !function.attributes(Slot::Function).has("nobuiltin"));
        Self {
            is_copy_of_a_parser: is_library && function.symbol().copied && name.starts_with("ato"),
            name,
            is_declared: function.is_declaration()
                && call.calling_convention() == function.calling_convention(),
            fame: if is_library { Fame::Library { may_fold } } else { Fame::Unknown },
        }
    }

    pub fn is_library(&self) -> bool {
        self.fame != Fame::Unknown && !self.name.is_empty()
    }

    pub fn never_returns(&self) -> bool {
        self.is_declared && NEVER_RETURNING.contains(&&*self.name)
    }

    pub fn allocates(&self) -> bool {
        ["alloc", "dup", "_Zn"].iter().any(|part| self.name.contains(part))
    }

    /// Whether a library function that is not modelled can be run as one that touches no memory. Passes
    /// must not know what it writes or allocates, or the value of a number that it computes.
    pub fn is_opaque(&self, result: irmut_ir::Type<'_>) -> bool {
        let is_known = ["mem", "str", "stp", "wcs", "bz", "vec_", "_Z", "?"]
            .iter()
            .any(|start| self.name.starts_with(start))
            || ["alloc", "align", "_chk", "atomic", "sincos"].iter().any(|part| self.name.contains(part));
        self.never_returns()
            || UNFOLDED_STRING_FUNCTIONS.split(' ').any(|name| name == self.name)
            || !is_known && (result.is_void() || result.is_int() || result.is_pointer())
    }
}
