//! The checks that every edit starts with, for what lifetimes cannot say.
//!
//! Two modules can be borrowed for the same lifetime, so the compiler lets a value of one into the
//! other, where it would dangle once its own is dropped. And a watcher of a pipeline holds the same
//! kind of borrow as an editor, while the passes keep pointers into the module.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use llvm_sys::prelude::*;

use crate::sys::llvm;
use crate::{Module, Type, Value};

unsafe extern "C" {
    fn irmut_owner(value: LLVMValueRef, detached: &mut LLVMValueRef) -> LLVMModuleRef;
}

/// What a handle cannot learn from LLVM. No module leaves its thread.
pub(crate) struct Ledger {
    /// The modules that passes are running on.
    pub watched: Vec<LLVMModuleRef>,
    /// The parameters that [`Module::settle`] has yet to give to a function.
    pub future_parameters: Vec<(LLVMValueRef, LLVMModuleRef)>,
}

pub(crate) fn with_ledger<R>(work: impl FnOnce(&mut Ledger) -> R) -> R {
    thread_local! {
        // Never dropped, since another thread-local may hold a module and be dropped later.
        static LEDGER: ManuallyDrop<RefCell<Ledger>> = const {
            ManuallyDrop::new(RefCell::new(Ledger { watched: Vec::new(), future_parameters: Vec::new() }))
        };
    }
    LEDGER.with(|ledger| work(&mut ledger.borrow_mut()))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    /// A constant or metadata that refers into no module. All modules of the context share it.
    Context,
    Module(LLVMModuleRef),
    /// It was erased, and is about to be freed.
    Nobody,
}

#[track_caller]
fn assert_unwatched(module: LLVMModuleRef) {
    let is_watched = with_ledger(|ledger| ledger.watched.contains(&module));
    assert!(!is_watched, "a module cannot be edited while passes run on it");
}

#[track_caller]
fn assert_fit(parts: &[Value<'_>], module: LLVMModuleRef, context: LLVMContextRef) {
    for part in parts {
        match part.owner() {
            Owner::Context => assert!(part.ty().context() == context, "{part} is of another context"),
            Owner::Module(owner) => assert!(owner == module, "{part} is of another module"),
            Owner::Nobody => panic!("an erased value cannot be used"),
        }
    }
}

/// For the members of a new constant, which must not tie two modules together.
#[track_caller]
pub(crate) fn assert_one_owner(members: &[Value<'_>], context: LLVMContextRef) {
    let module = members.iter().find_map(|member| match member.owner() {
        Owner::Module(module) => Some(module),
        Owner::Context | Owner::Nobody => None,
    });
    assert_fit(members, module.unwrap_or(null_mut()), context);
}

#[track_caller]
pub(crate) fn assert_in_context(types: &[Type<'_>], context: LLVMContextRef) {
    for ty in types {
        assert!(ty.context() == context, "{ty} is of another context");
    }
}

impl Value<'_> {
    pub(crate) fn owner(self) -> Owner {
        let mut detached = null_mut();
        match llvm!(irmut_owner(self.0, &mut detached)) {
            module if !module.is_null() => Owner::Module(module),
            _ if detached.is_null() => Owner::Context,
            _ => with_ledger(|ledger| {
                let entry = ledger.future_parameters.iter().find(|entry| entry.0 == detached);
                entry.map_or(Owner::Nobody, |entry| Owner::Module(entry.1))
            }),
        }
    }

    /// The pointer for a call that changes this value.
    #[track_caller]
    pub(crate) fn edit(self) -> LLVMValueRef {
        if let Owner::Module(module) = self.owner() {
            assert_unwatched(module);
        }
        self.0
    }

    /// The pointer for a call that makes this value refer to `parts`.
    #[track_caller]
    pub(crate) fn edit_with(self, parts: &[Value<'_>]) -> LLVMValueRef {
        let Owner::Module(module) = self.owner() else { panic!("an erased value cannot be edited") };
        assert_unwatched(module);
        assert_fit(parts, module, self.ty().context());
        self.0
    }
}

impl Module {
    /// The pointer for a call that changes this module, with or at `parts`.
    #[track_caller]
    pub(crate) fn edit_with(&self, parts: &[Value<'_>]) -> LLVMModuleRef {
        assert_unwatched(self.raw());
        assert_fit(parts, self.raw(), self.context());
        self.raw()
    }

    /// The pointer of a type that this module may keep. Even asking for a size leaves the type in a cache.
    #[track_caller]
    pub(crate) fn own_type(&self, ty: Type<'_>) -> LLVMTypeRef {
        assert_in_context(&[ty], self.context());
        ty.0
    }
}
