//! Copies of a module, which cost a fraction of reading it again, and pieces of one.

use std::rc::Rc;
use std::sync::Arc;

use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef, LLVMValueRef};

use crate::sys::llvm;
use crate::{Module, ReadError, Target};

unsafe extern "C" {
    fn irmut_copy(module: LLVMModuleRef) -> LLVMModuleRef;
    fn irmut_context_names(context: LLVMContextRef) -> usize;
    fn irmut_discard_local_names(module: LLVMModuleRef);
    fn irmut_extract(function: LLVMValueRef) -> LLVMModuleRef;
}

/// Reading has a high fixed cost, and above this size little else to lose to copying.
const MAX_COPIED_BYTES: usize = 64 << 10;

/// A context never frees a constant or metadata, so it serves copies of this many bytes in all.
const BYTES_PER_CONTEXT: usize = 1 << 20;

/// A module that has been read once, to be copied many times. A copy does not depend on what became
/// of earlier ones: where one has left a trace in the context that they share, it is read again.
pub struct Template {
    source: Arc<[u8]>,
    target: Option<Target>,
    keeps_names: bool,
    original: Option<Original>,
}

struct Original {
    module: Module,
    context_names: usize,
    bytes_copied: usize,
}

impl Original {
    fn is_pristine(&self) -> bool {
        self.module
            .own_context()
            .is_some_and(|own| Rc::strong_count(own) == 1 && !own.has_imported_structs.get())
            && self.bytes_copied < BYTES_PER_CONTEXT
            && self.context_names == llvm!(irmut_context_names(self.module.context()))
    }
}

impl Template {
    /// For input that [`Module::parse_for`] can be given. It is read when first copied.
    pub fn new(source: Arc<[u8]>, target: Option<Target>) -> Self {
        Self { source, target, keeps_names: true, original: None }
    }

    /// Its copies have no local names, and take none from a strategy or a pass, which saves time.
    pub fn without_local_names(self) -> Self {
        Self { keeps_names: false, original: None, ..self }
    }

    /// The input.
    pub fn source(&self) -> &[u8] {
        &self.source
    }

    /// A module of one's own to edit.
    pub fn copy(&mut self) -> Result<Module, ReadError> {
        let read = || {
            let module = Module::parse_for(&self.source, self.target.as_ref())?;
            if !self.keeps_names {
                llvm!(irmut_discard_local_names(module.raw()));
            }
            Ok(module)
        };
        if self.source.len() > MAX_COPIED_BYTES {
            return read();
        }
        let original = match self.original.take().filter(Original::is_pristine) {
            Some(original) => original,
            None => {
                let module = read()?;
                Original {
                    context_names: llvm!(irmut_context_names(module.context())),
                    module,
                    bytes_copied: 0,
                }
            }
        };
        let original = self.original.insert(original);
        original.bytes_copied += self.source.len().max(1 << 10);
        original.module.copy()
    }
}

impl Module {
    /// A copy of a valid, [settled](Self::settle) module, in the same context where that can be.
    pub fn copy(&self) -> Result<Self, ReadError> {
        let clone = self.own_context().map(|_| llvm!(irmut_copy(self.raw()))).filter(|raw| !raw.is_null());
        clone.map_or_else(|| Self::parse(self.to_bitcode()), |raw| Ok(self.sibling(raw)))
    }

    /// The name of each function with a body, and a module for it without debug info. Small callees and variables
    /// come along, and the rest are declared. A function that cannot stand alone is left out.
    pub fn split(mut self, mut take: impl FnMut(String, &Module)) {
        self.drop_debug_info();
        for function in self.functions().into_iter().filter(|function| !function.is_declaration()) {
            let piece = self.sibling(llvm!(irmut_extract(function.0)));
            if piece.verify().is_ok() {
                take(function.name(), &piece);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_does_not_depend_on_what_became_of_earlier_ones() {
        let donor = "%s = type { i8 }\n define void @g(ptr %p) { store %s zeroinitializer, ptr %p, !custom !{}\n ret void }";
        let donor = Module::parse(donor).unwrap().to_bitcode();
        let mut template = Template::new(b"define void @f() { ret void }"[..].into(), None);
        let mut copy = |imports: bool| {
            let module = template.copy().unwrap();
            assert!(!imports || module.import_function(&donor, 0).is_some());
            module.to_bitcode()
        };
        let (plain, spliced) = (copy(false), copy(true));
        assert_eq!([copy(true), copy(false), copy(false)], [spliced, plain.clone(), plain]);
    }

    #[test]
    fn a_copy_outlives_its_template() {
        let copy = Template::new(b"declare void @f()"[..].into(), None).copy().unwrap();
        assert_eq!(copy.to_text(), "declare void @f()\n");
    }

    #[test]
    fn a_copy_has_block_addresses_of_its_own() {
        let text =
            "@table = constant ptr blockaddress(@f, %b)\n define void @f() { br label %b\n b: ret void }";
        let original = Module::parse(text).unwrap();
        let copy = original.copy().unwrap();
        let expected = original.to_text();
        drop(original);
        assert_eq!(copy.to_text(), expected);
    }

    #[test]
    fn a_piece_has_one_function_and_the_small_things_that_it_uses() {
        let whole = "@small = private constant i8 7\n @big = global [9999 x i8] zeroinitializer
            define internal i8 @leaf() { %v = load i8, ptr @small\n ret i8 %v }
            define void @root() { %v = call i8 @leaf()\n store i8 %v, ptr @big\n ret void }
            define void @other() { ret void }";
        let mut pieces = Vec::new();
        Module::parse(whole).unwrap().split(|_, piece| pieces.push(piece.to_text()));
        let has = |part| pieces.iter().map(|piece| piece.contains(part)).collect::<Vec<_>>();
        assert_eq!(has("@small = private constant i8 7"), [true, true, false]);
        assert_eq!(has("@big = external global"), [false, true, false]);
        assert_eq!(has("define internal i8 @leaf"), [false, true, false]);
        assert_eq!(has("@other"), [false, false, true]);
    }
}
