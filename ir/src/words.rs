//! What the built-in LLVM makes of single words of IR, for translating another LLVM's text.

use llvm_sys::core::{LLVMGetEnumAttributeKindForName, LLVMLookupIntrinsicID};

use crate::FloatKind;
use crate::sys::{self, Bytes, llvm};

unsafe extern "C" {
    fn irmut_intrinsic_count() -> u32;
    fn irmut_float_bits(kind: u32, literal: Bytes, words: &mut [u64; 2]) -> bool;
}

/// Whether a word is an attribute.
pub fn has_attribute(name: &str) -> bool {
    llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len())) != 0
}

/// `id` must be that of an intrinsic.
pub(crate) fn intrinsic_name(id: u32) -> &'static str {
    let mut name = Bytes::new("");
    llvm!(sys::irmut_intrinsic_name(id, &mut name));
    // SAFETY: the name is in one of LLVM's static tables.
    std::str::from_utf8(unsafe { name.get() }).unwrap_or_default()
}

/// Whether there is an intrinsic of just this name, with `llvm.` and without types.
pub fn has_intrinsic(name: &str) -> bool {
    let id =
        name.starts_with("llvm.").then(|| llvm!(LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len())));
    id.is_some_and(|id| id != 0 && intrinsic_name(id) == name)
}

/// The names of all intrinsics.
pub fn intrinsics() -> impl Iterator<Item = &'static str> {
    (1..llvm!(irmut_intrinsic_count())).map(intrinsic_name)
}

/// Those that belong to no target.
pub fn generic_intrinsics() -> impl Iterator<Item = &'static str> {
    // Generic intrinsics come first, in the order of their names, which starts afresh with the first target's.
    let mut last = "";
    intrinsics().take_while(move |&name| std::mem::replace(&mut last, name) < name)
}

/// The bits of the float that is nearest to a literal such as `0.1`, `0x1p3`, `-inf` or `snan(0x1)`.
pub fn float_bits(kind: FloatKind, literal: &str) -> Option<u128> {
    let mut words = [0; 2];
    let is_number =
        !literal.is_empty() && llvm!(irmut_float_bits(kind as u32, Bytes::new(literal), &mut words));
    is_number.then(|| u128::from(words[1]) << 64 | u128::from(words[0]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generic_intrinsics_end_where_the_targets_begin() {
        let names: Vec<_> = generic_intrinsics().collect();
        assert!(names.contains(&"llvm.abs") && names.contains(&"llvm.vscale"));
        assert!(!names.iter().any(|name| name.starts_with("llvm.aarch64.")));
        assert!(has_intrinsic("llvm.smax") && !has_intrinsic("llvm.smax.i8") && !has_intrinsic("smax"));
    }
}
