//! Global variables, and the details of instructions that touch memory.

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::{LLVMAtomicOrdering, LLVMLinkage};

use crate::Opcode::{Alloca, AtomicRMW, CmpXchg, Fence, GetElementPtr, Load, Store};
use crate::sys::{handle, is_a_value, llvm};
use crate::{Instruction, Module, Type, Value};

handle!(
    /// A global variable. As a [`Value`] it is its address: write `*global`.
    Global,
    LLVMValueRef
);
is_a_value!(Global);

/// The ordering of an atomic instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "LLVM's own names")]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

const ORDERINGS: [(Ordering, LLVMAtomicOrdering); 7] = [
    (Ordering::NotAtomic, LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic),
    (Ordering::Unordered, LLVMAtomicOrdering::LLVMAtomicOrderingUnordered),
    (Ordering::Monotonic, LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic),
    (Ordering::Acquire, LLVMAtomicOrdering::LLVMAtomicOrderingAcquire),
    (Ordering::Release, LLVMAtomicOrdering::LLVMAtomicOrderingRelease),
    (Ordering::AcqRel, LLVMAtomicOrdering::LLVMAtomicOrderingAcquireRelease),
    (Ordering::SeqCst, LLVMAtomicOrdering::LLVMAtomicOrderingSequentiallyConsistent),
];

/// The operation of an `atomicrmw`, numbered as in LLVM's C++ class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "LLVM's own names")]
#[rustfmt::skip]
pub enum AtomicOp {
    Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, FMaximum, FMinimum,
    UIncWrap, UDecWrap, USubCond, USubSat,
}

impl AtomicOp {
    /// All of them, in the order of the C API.
    #[rustfmt::skip]
    pub(crate) const ALL: [Self; 21] = {
        use AtomicOp::*;
        [Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, FAdd, FSub, FMax, FMin, UIncWrap, UDecWrap,
         USubCond, USubSat, FMaximum, FMinimum]
    };

    /// Whether it computes on floats.
    pub fn is_float(self) -> bool {
        (Self::FAdd as u8..=Self::FMinimum as u8).contains(&(self as u8))
    }
}

fn ordering_of(raw: llvm_sys::LLVMAtomicOrdering) -> Ordering {
    ORDERINGS.iter().find(|pair| pair.1 == raw).map_or(Ordering::NotAtomic, |pair| pair.0)
}

/// The threads with which an operation synchronises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyncScope {
    /// Only its own thread's signal handlers.
    SingleThread,
    /// Some that the target defines.
    OfTheTarget,
    /// All.
    System,
}

unsafe extern "C" {
    fn irmut_sync_scope(instruction: llvm_sys::prelude::LLVMValueRef) -> u32;
}

impl<'m> Instruction<'m> {
    /// The alignment in bytes of an `alloca` or of an access.
    pub fn alignment(self) -> u32 {
        llvm!(LLVMGetAlignment(self.expect(&[Alloca, Load, Store, AtomicRMW, CmpXchg])))
    }

    /// Sets the alignment, a power of two.
    pub fn set_alignment(self, bytes: u32) {
        assert!(bytes.is_power_of_two());
        self.expect(&[Alloca, Load, Store, AtomicRMW, CmpXchg]);
        llvm!(LLVMSetAlignment(self.edit(), bytes));
    }

    /// Whether an access is volatile.
    pub fn is_volatile(self) -> bool {
        llvm!(LLVMGetVolatile(self.expect(&[Load, Store, AtomicRMW, CmpXchg]))) != 0
    }

    /// Makes an access volatile or not.
    pub fn set_volatile(self, volatile: bool) {
        self.expect(&[Load, Store, AtomicRMW, CmpXchg]);
        llvm!(LLVMSetVolatile(self.edit(), volatile.into()));
    }

    /// The ordering of an access or fence; of a `cmpxchg`, on success.
    pub fn ordering(self) -> Ordering {
        let get = if self.opcode() == CmpXchg { LLVMGetCmpXchgSuccessOrdering } else { LLVMGetOrdering };
        ordering_of(llvm!(get(self.expect(&[Load, Store, AtomicRMW, CmpXchg, Fence]))))
    }

    /// The ordering of a `cmpxchg` that fails.
    pub fn failure_ordering(self) -> Ordering {
        ordering_of(llvm!(LLVMGetCmpXchgFailureOrdering(self.expect(&[CmpXchg]))))
    }

    /// The threads with which an atomic access or a fence synchronises.
    pub fn sync_scope(self) -> SyncScope {
        match llvm!(irmut_sync_scope(self.expect(&[Load, Store, AtomicRMW, CmpXchg, Fence]))) {
            0 => SyncScope::SingleThread,
            1 => SyncScope::System,
            _ => SyncScope::OfTheTarget,
        }
    }

    /// Sets what [`Self::ordering`] returns.
    pub fn set_ordering(self, ordering: Ordering) {
        let set = if self.opcode() == CmpXchg { LLVMSetCmpXchgSuccessOrdering } else { LLVMSetOrdering };
        self.expect(&[Load, Store, AtomicRMW, CmpXchg, Fence]);
        llvm!(set(self.edit(), ORDERINGS[ordering as usize].1));
    }

    /// The operation of an `atomicrmw`.
    pub fn atomic_op(self) -> AtomicOp {
        AtomicOp::ALL[llvm!(LLVMGetAtomicRMWBinOp(self.expect(&[AtomicRMW]))) as usize]
    }

    /// The type that an `alloca` allocates or a `getelementptr` steps over.
    pub fn element_type(self) -> Type<'m> {
        let get = if self.opcode() == Alloca { LLVMGetAllocatedType } else { LLVMGetGEPSourceElementType };
        Type::wrap(llvm!(get(self.expect(&[Alloca, GetElementPtr]))))
    }
}

impl<'m> Global<'m> {
    /// The type of what it holds.
    pub fn value_type(self) -> Type<'m> {
        Type::wrap(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    /// Its first value; `None` for a declaration.
    pub fn initializer(self) -> Option<Value<'m>> {
        Value::maybe(llvm!(LLVMGetInitializer(self.0)))
    }

    /// Sets its first value.
    pub fn set_initializer(self, value: Value<'m>) {
        assert!(value.is_constant() && value.ty() == self.value_type());
        llvm!(LLVMSetInitializer(self.edit_with(&[value]), value.0));
    }

    /// Whether it is marked `constant`.
    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.0)) != 0
    }

    /// Marks it `constant` or not.
    pub fn set_read_only(self, read_only: bool) {
        llvm!(LLVMSetGlobalConstant(self.edit(), read_only.into()));
    }

    /// Whether only this module can see it.
    pub fn is_internal(self) -> bool {
        crate::function::is_internal(self.0)
    }

    /// Its stated alignment in bytes.
    pub fn alignment(self) -> Option<u32> {
        Some(llvm!(LLVMGetAlignment(self.0))).filter(|&bytes| bytes > 0)
    }

    /// Whether it is ordinary data: not thread-local, weak, or one of LLVM's own such as `llvm.used`.
    pub fn is_plain(self) -> bool {
        (self.is_internal() || llvm!(LLVMGetLinkage(self.0)) == LLVMLinkage::LLVMExternalLinkage)
            && llvm!(LLVMIsThreadLocal(self.0)) == 0
            && !self.name().starts_with("llvm.")
    }

    /// Gives it internal or external linkage.
    pub fn set_internal(self, internal: bool) {
        crate::function::set_internal(self.edit(), internal);
    }
}

impl Module {
    /// The global variables in order.
    pub fn globals(&self) -> Vec<Global<'_>> {
        std::iter::successors(Global::maybe(llvm!(LLVMGetFirstGlobal(self.raw()))), |last| {
            Global::maybe(llvm!(LLVMGetNextGlobal(last.0)))
        })
        .collect()
    }

    /// Adds a visible, writable variable, named `stem` or the nearest name that is free. It is in
    /// address space 0 whatever the layout prefers, so that its address is a plain `ptr`.
    pub fn add_global<'m>(&'m self, stem: &str, initializer: Value<'m>) -> Global<'m> {
        let name = self.free_name(stem);
        let global = Global::wrap(llvm!(LLVMAddGlobalInAddressSpace(
            self.edit_with(&[initializer]),
            initializer.ty().0,
            name.as_ptr(),
            0
        )));
        global.set_initializer(initializer);
        global
    }
}
