//! What a reducer needs: edits that make a module smaller or plainer.
//!
//! The edits may leave the module invalid.

use std::ptr::null_mut;

use llvm_sys::core::LLVMSetValueName2;
use llvm_sys::prelude::*;

use crate::sys::{Bytes, llvm};
use crate::{FloatKind, Module, Value};

#[allow(improper_ctypes, reason = "the shim only hands a sink back to Rust")]
unsafe extern "C" {
    fn irmut_cut(module: LLVMModuleRef, cut: i32, index: usize) -> bool;
    fn irmut_remove_unreachable(module: LLVMModuleRef) -> bool;
    fn irmut_remove_bodies(module: LLVMModuleRef, first: usize, end: usize);
    fn irmut_retype(
        module: LLVMModuleRef,
        from: LLVMTypeRef,
        to: LLVMTypeRef,
        from_lanes: u32,
        to_lanes: u32,
        first_lane: u32,
    );
    fn irmut_write_text_with_use_order(module: LLVMModuleRef, out: &mut Vec<u8>);
    fn irmut_pair(module: LLVMModuleRef, code: Bytes, name: Bytes) -> bool;
    fn irmut_limit_visits(visits: u32) -> i64;
}

/// Something that [`Module::cut`] removes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// All edges of a terminator but one.
    Branch,
    /// A case of a `switch`.
    Case,
    /// A block, by merging it into a neighbour.
    Block,
    /// An alias, or an unused ifunc.
    Alias,
    /// Debug info, inline assembly, all metadata on instructions, or a named node.
    ModuleData,
    /// One node attached to an instruction.
    Attachment,
    /// The linkage, visibility, section, comdat and the like of a function or variable.
    Linkage,
    /// A calling convention, or a `tail` marker.
    Convention,
}

/// A change of type throughout a module's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are described with their variant")]
pub enum Retyping {
    /// Integers of `from` bits get `to`.
    Int { from: u32, to: u32 },
    /// One floating-point format becomes another.
    Float { from: FloatKind, to: FloatKind },
    /// Vectors of `from` lanes keep `to` of them, starting at `first`. With 0, lane `first` is a scalar.
    Lanes { from: u32, to: u32, first: u32 },
}

impl Module {
    /// With the function `name` as `@src`, and its namesake in `after` as `@tgt`.
    pub fn into_pair(mut self, after: &Module, name: &str) -> Option<Self> {
        self.settle();
        let code = after.to_bitcode();
        let is_linked = llvm!(irmut_pair(self.raw(), Bytes::new(&code), Bytes::new(name.as_bytes())));
        Some(self).filter(|pair| is_linked && pair.verify().is_ok())
    }

    /// Makes a cut at one of the places where it fits. False if there are only `index` or fewer.
    pub fn cut(&mut self, cut: Cut, index: usize) -> bool {
        self.settle();
        llvm!(irmut_cut(self.raw(), cut as i32, index))
    }

    /// Removes the blocks that no path leads to, and says whether there were any.
    pub fn remove_unreachable_blocks(&mut self) -> bool {
        self.settle();
        llvm!(irmut_remove_unreachable(self.raw()))
    }

    /// Turns these of its definitions, counted from 0, into declarations.
    pub fn remove_bodies(&mut self, definitions: std::ops::Range<usize>) {
        self.settle();
        llvm!(irmut_remove_bodies(self.raw(), definitions.start, definitions.end));
    }

    /// The text of the module with one type changed, which may not be valid. The module is used
    /// up, since its intrinsics are left with names that only the parser puts right.
    pub fn into_retyped_text(mut self, retyping: Retyping) -> String {
        self.settle();
        let (from, to, [from_lanes, to_lanes, first]) = match retyping {
            Retyping::Int { from, to } => (self.int_type(from).0, self.int_type(to).0, [0; 3]),
            Retyping::Float { from, to } => (self.float_type(from).0, self.float_type(to).0, [0; 3]),
            Retyping::Lanes { from, to, first } => {
                assert!(first + to.max(1) <= from, "there are only {from} lanes");
                (null_mut(), null_mut(), [from, to, first])
            }
        };
        llvm!(irmut_retype(self.raw(), from, to, from_lanes, to_lanes, first));
        self.to_text()
    }

    /// As [`Self::to_text`], with the directives that give each value's uses their present order.
    pub fn to_text_with_use_order(&self) -> String {
        let mut bytes = Vec::new();
        llvm!(irmut_write_text_with_use_order(self.raw(), &mut bytes));
        String::from_utf8_lossy(&bytes).trim_start().to_owned()
    }
}

impl Value<'_> {
    /// Names a value that is not void. LLVM adds a number to a name that is taken.
    pub fn set_name(self, name: &str) {
        assert!(!self.ty().is_void(), "{self} cannot have a name");
        llvm!(LLVMSetValueName2(self.edit(), name.as_ptr().cast(), name.len()));
    }
}

/// Has instcombine stop after `visits` instructions from now on, and returns how many it wanted to
/// visit since the last call. `None` if this LLVM cannot stop it.
pub fn limit_instcombine_visits(visits: u32) -> Option<u64> {
    u64::try_from(llvm!(irmut_limit_visits(visits))).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retyped(text: &str, retyping: Retyping) -> String {
        Module::parse(Module::parse(text).unwrap().into_retyped_text(retyping)).unwrap().to_text()
    }

    #[test]
    fn narrowed_constants_keep_their_role() {
        let text = "define i32 @f(i32 %x) { %s = ashr i32 %x, 31
                    %m = call i32 @llvm.smax.i32(i32 %s, i32 2147483647)\n ret i32 %m }";
        let narrow = retyped(text, Retyping::Int { from: 32, to: 8 });
        assert!(narrow.contains("ashr i8 %x, 7") && narrow.contains("smax.i8(i8 %s, i8 127)"), "{narrow}");
    }

    #[test]
    fn a_vector_keeps_the_chosen_lanes() {
        let text = "define i8 @f(<4 x i8> %x) { %a = add <4 x i8> %x, <i8 1, i8 2, i8 3, i8 4>
                    %e = extractelement <4 x i8> %a, i64 3\n ret i8 %e }";
        let half = retyped(text, Retyping::Lanes { from: 4, to: 2, first: 2 });
        assert!(half.contains("<i8 3, i8 4>") && half.contains("<2 x i8> %a, i64 1"), "{half}");
        let scalar = retyped(text, Retyping::Lanes { from: 4, to: 0, first: 3 });
        assert!(scalar.contains("add i8 %x, 4") && scalar.contains("ret i8 %a"), "{scalar}");
    }
}
