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

/// Whether `llvm.get.active.lane.mask` gives poison for a trip count of zero.
pub const EMPTY_LANE_MASK_IS_POISON: bool = IS_19;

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
    /// Those that the LLVM in use has.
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
    /// Of a lifetime marker's object.
    Size,
    /// Of the pointer before it, which now has an attribute instead.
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Slot, llvm_version};

    /// In the oldest spelling, which a newer LLVM upgrades as it reads.
    const OLD: &str = "
        declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32, <2 x i1>, <2 x i8>)
        declare <2 x i8> @llvm.experimental.stepvector.v2i8()
        define void @f(ptr nocapture %p, <2 x i1> %mask) memory(read, argmem: readwrite) {
          %v = call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 16, <2 x i1> %mask, <2 x i8> poison)
          %s = call <2 x i8> @llvm.experimental.stepvector.v2i8()
          ret void
        }";

    #[test]
    fn the_feature_names_the_llvm_that_is_loaded() {
        assert!(llvm_version().starts_with(&format!("{LLVM_MAJOR}.")));
    }

    #[test]
    fn every_version_shows_the_newest_spelling() {
        let module = Module::parse(OLD).unwrap();
        let (function, calls) = (module.function("f").unwrap(), module.instructions().collect::<Vec<_>>());
        let number = |attributes: crate::Attributes<'_>, name| attributes.get(name).unwrap().number();
        assert_eq!(number(function.attributes(Slot::Parameter(0)), "captures"), Some(0));
        assert_eq!(number(function.attributes(Slot::Function), "memory"), Some(0b01_01_01_11));
        assert_eq!(number(calls[0].attributes(Slot::Parameter(0)), "align"), Some(16));
        assert_eq!(calls[0].operand(calls[0].argument_index(1)).name(), "mask");
        assert_eq!(calls[1].intrinsic(), Some("llvm.stepvector"));

        function.attributes(Slot::Function).add("memory", 0b10_10_00_00);
        assert!(module.to_text().contains("memory(write, argmem: none, inaccessiblemem: none)"));
    }

    #[test]
    fn each_available_atomic_operation_is_built_as_itself() {
        let module = Module::parse(OLD).unwrap();
        let (first, byte) = (module.instructions().next().unwrap(), module.int_type(8).zero());
        for &op in AtomicOp::available() {
            let value = if op.is_float() { module.float_type(crate::FloatKind::Float).zero() } else { byte };
            assert_eq!(module.before(first).atomic_rmw(op, first.operand(0), value).atomic_op(), op);
        }
    }
}
