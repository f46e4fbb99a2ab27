//! Where the IR differs between the supported versions of LLVM; `shim/version.h` has the C++ API.
//!
//! The other crates are written for the newest. What an older LLVM only spells differently is
//! translated here, and what it lacks they must ask about.

use llvm_sys::core::{LLVMCreateEnumAttribute, LLVMGetEnumAttributeKindForName};
use llvm_sys::prelude::LLVMAttributeRef;

use crate::sys::llvm;
use crate::{AtomicOp, Instruction, Module, Value};

/// The major version of the LLVM in use.
pub const LLVM_MAJOR: u32 = if cfg!(feature = "llvm22") { 22 } else { 19 };

const IS_19: bool = LLVM_MAJOR == 19;

/// Whether the LLVM in use is too old for this instruction or intrinsic, written without `llvm.`.
/// It knows those that irmut builds.
pub fn llvm_lacks(operation: &str) -> bool {
    IS_19
        && matches!(
            operation,
            "ptrtoaddr" | "atan2" | "clmul" | "maximumnum" | "minimumnum" | "modf" | "sincos"
        )
}

impl AtomicOp {
    /// The operations that the LLVM in use has.
    pub fn available() -> &'static [Self] {
        if IS_19 { &Self::ALL[..17] } else { &Self::ALL }
    }

    /// Its number in the C++ class, which once had the order of the C API.
    pub(crate) fn number(self) -> i32 {
        let position = Self::available().iter().position(|&known| known == self);
        let position = position.unwrap_or_else(|| panic!("LLVM {LLVM_MAJOR} has no atomicrmw {self:?}"));
        if IS_19 { position as i32 } else { self as i32 }
    }
}

pub(crate) fn intrinsic_name(own: &'static str) -> &'static str {
    if IS_19 && own == "llvm.experimental.stepvector" { "llvm.stepvector" } else { own }
}

pub(crate) fn attribute_name(own: &str) -> &str {
    if IS_19 && own == "nocapture" { "captures" } else { own }
}

/// The two bits of `memory` for `errno`, which was once part of the location after it.
const ERRNO_BITS: u64 = 0b11 << 4;

/// `name` is the newest.
pub(crate) fn attribute_number<'a>(name: impl FnOnce() -> &'a str, own: Option<u64>) -> Option<u64> {
    match IS_19.then(name) {
        Some("captures") => Some(0),
        Some("memory") => own.map(|packed| packed | (packed & ERRNO_BITS) << 2),
        _ => own,
    }
}

/// The inverse of [`attribute_name`] and [`attribute_number`].
pub(crate) fn own_attribute(name: &str, number: u64) -> (&str, u64) {
    match (name, number) {
        ("captures", 0) if IS_19 => ("nocapture", 0),
        ("memory", _) if IS_19 => (name, number & 0b11_1111 | number >> 2 & ERRNO_BITS),
        _ => (name, number),
    }
}

/// An argument of an intrinsic that the newest LLVM has dropped.
#[derive(Clone, Copy)]
enum Dropped {
    /// The size of a lifetime marker's object.
    Size,
    /// The alignment of the pointer before it, which now has an attribute instead.
    Alignment,
}

fn dropped_argument(intrinsic: &str) -> Option<(usize, Dropped)> {
    match intrinsic {
        _ if !IS_19 => None,
        "llvm.lifetime.start" | "llvm.lifetime.end" => Some((0, Dropped::Size)),
        "llvm.masked.load" | "llvm.masked.gather" => Some((1, Dropped::Alignment)),
        "llvm.masked.store" | "llvm.masked.scatter" => Some((2, Dropped::Alignment)),
        _ => None,
    }
}

/// The arguments that the LLVM in use wants for those of the newest.
pub(crate) fn own_arguments<'m>(
    module: &'m Module,
    intrinsic: &str,
    arguments: &[Value<'m>],
) -> Vec<Value<'m>> {
    let mut arguments = arguments.to_vec();
    match dropped_argument(intrinsic) {
        Some((position, Dropped::Size)) => arguments.insert(position, module.int_type(64).const_int(-1)),
        Some((position, Dropped::Alignment)) => arguments.insert(position, module.int_type(32).const_int(1)),
        None => {}
    }
    arguments
}

impl Instruction<'_> {
    fn dropped_argument(self) -> Option<(usize, Dropped)> {
        IS_19.then(|| dropped_argument(self.intrinsic()?))?
    }

    /// The index of the operand that, in the newest LLVM, is this call's argument number `position`.
    pub fn argument_index(self, position: usize) -> usize {
        position + usize::from(self.dropped_argument().is_some_and(|(dropped, _)| dropped <= position))
    }

    /// The attribute that the newest LLVM would have on an argument, in place of a dropped one.
    pub(crate) fn implied_attribute(self, argument: usize) -> Option<LLVMAttributeRef> {
        let (position, Dropped::Alignment) = self.dropped_argument()? else { return None };
        let bytes = self.operand(position).as_int().filter(|&bytes| argument + 1 == position && bytes > 1)?;
        let kind = llvm!(LLVMGetEnumAttributeKindForName(c"align".as_ptr(), "align".len()));
        Some(llvm!(LLVMCreateEnumAttribute(self.ty().context(), kind, bytes as u64)))
    }
}
