//! Declarations of the C++ shim, and the plumbing that every handle shares.

use std::ffi::{c_char, c_int, c_uint, c_void};

use llvm_sys::LLVMOpcode;
use llvm_sys::prelude::*;

/// Borrowed bytes, as the shim takes and gives them.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Bytes {
    data: *const u8,
    size: usize,
}

/// A [`Target`](crate::Target) for the shim.
#[repr(C)]
pub struct Choice {
    pub triple: Bytes,
    pub layout: Bytes,
    pub is_forced: bool,
}

impl Bytes {
    pub fn new(bytes: &(impl AsRef<[u8]> + ?Sized)) -> Self {
        let bytes = bytes.as_ref();
        Self { data: bytes.as_ptr(), size: bytes.len() }
    }

    /// # Safety
    /// The bytes must live for `'a`.
    pub unsafe fn get<'a>(self) -> &'a [u8] {
        // SAFETY: the caller vouches for the bytes; LLVM may give null for none.
        if self.size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.data, self.size) } }
    }
}

/// Copies the text that `get` returns as a pointer and a length.
///
/// # Safety
/// `get` must return that many readable bytes.
pub unsafe fn text(get: impl FnOnce(&mut usize) -> *const c_char) -> String {
    let mut size = 0;
    let data = get(&mut size).cast();
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(unsafe { Bytes { data, size }.get() }).into_owned()
}

/// Copies and frees a message that LLVM allocated.
///
/// # Safety
/// `message` must come from the C API and not be used again.
pub unsafe fn take_message(message: *mut c_char) -> String {
    // SAFETY: the caller's promise.
    unsafe {
        let text = std::ffi::CStr::from_ptr(message).to_string_lossy().into_owned();
        llvm_sys::core::LLVMDisposeMessage(message);
        text
    }
}

pub fn lossy(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn irmut_sink_append(sink: &mut Vec<u8>, bytes: Bytes) {
    // SAFETY: the shim passes bytes that outlive the call.
    sink.extend_from_slice(unsafe { bytes.get() });
}

/// Calls LLVM on handles. Each use must see to three things:
/// - The objects are allocated. A handle's lifetime ensures that.
/// - They are of the class that the function expects. The handle's type or an assertion ensures that.
/// - A call that edits first passes the checks of [`crate::ownership`], unless it has `&mut Module`.
///   So no module refers into another, and none changes under a running pass.
///
/// It cannot answer for LLVM's own bugs, or for what LLVM does with IR that its verifier rejects.
macro_rules! llvm {
    ($call:expr) => {{
        // SAFETY: see the macro's documentation.
        unsafe { $call }
    }};
}
pub(crate) use llvm;

/// Defines a non-null, copyable handle that borrows a module.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $raw:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'m>(pub(crate) $raw, std::marker::PhantomData<&'m crate::Module>);

        impl $name<'_> {
            #[allow(dead_code, reason = "not every handle is ever optional")]
            pub(crate) fn maybe(raw: $raw) -> Option<Self> {
                (!raw.is_null()).then_some(Self(raw, std::marker::PhantomData))
            }

            #[track_caller]
            pub(crate) fn wrap(raw: $raw) -> Self {
                assert!(!raw.is_null(), concat!("no such ", stringify!($name), ": it was erased, or does not fit"));
                Self(raw, std::marker::PhantomData)
            }
        }
    };
}
pub(crate) use handle;

/// Lets a handle on a subclass of `llvm::Value` be used as a [`Value`](crate::Value).
macro_rules! is_a_value {
    ($name:ident) => {
        impl<'m> std::ops::Deref for $name<'m> {
            type Target = crate::Value<'m>;
            fn deref(&self) -> &Self::Target {
                // SAFETY: both are transparent wrappers of one pointer to an `llvm::Value`.
                unsafe { &*std::ptr::from_ref(self).cast() }
            }
        }

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}
pub(crate) use is_a_value;

pub type Sink = *mut Vec<u8>;
pub type Listener = unsafe extern "C" fn(*mut c_void, c_int, Bytes);
type V = LLVMValueRef;
type B = LLVMBasicBlockRef;

#[allow(improper_ctypes, reason = "C++ only passes a sink back to Rust")]
unsafe extern "C" {
    pub fn irmut_set_target(module: LLVMModuleRef, target: &Choice);
    pub fn irmut_check_layout(layout: Bytes, message: &mut Vec<u8>) -> bool;
    pub fn irmut_limit_passes(count: i64);
    pub fn irmut_parse_text(
        context: LLVMContextRef,
        text: Bytes,
        target: &Choice,
        message: Sink,
        line: *mut c_uint,
        column: *mut c_uint,
        unverified: *mut bool,
    ) -> LLVMModuleRef;
    pub fn irmut_parse_bitcode(context: LLVMContextRef, code: Bytes, message: Sink) -> LLVMModuleRef;
    pub fn irmut_write_bitcode(module: LLVMModuleRef, keep_use_order: bool, out: Sink);
    pub fn irmut_import(
        module: LLVMModuleRef,
        code: Bytes,
        choice: u64,
        name: Bytes,
        has_structs: &mut bool,
    ) -> V;
    pub fn irmut_named_function(module: LLVMModuleRef, name: Bytes) -> V;
    pub fn irmut_write_text(module: LLVMModuleRef, out: Sink);
    pub fn irmut_verify(module: LLVMModuleRef, message: Sink) -> bool;
    pub fn irmut_fingerprint(module: LLVMModuleRef) -> u64;
    pub fn irmut_fixed_size(module: LLVMModuleRef, ty: LLVMTypeRef, size: *mut u64) -> bool;

    pub fn irmut_build(
        block: B,
        before: V,
        opcode: LLVMOpcode,
        operands: *const V,
        count: usize,
        ty: LLVMTypeRef,
        extra: *const c_int,
        extra_count: usize,
    ) -> V;
    pub fn irmut_build_copy(block: B, before: V, original: V) -> V;
    pub fn irmut_build_assume(block: B, before: V, tag: Bytes, operands: *const V, count: usize) -> V;
    pub fn irmut_intrinsic(module: LLVMModuleRef, name: Bytes, signature: LLVMTypeRef) -> V;
    pub fn irmut_intrinsic_name(id: c_uint, out: *mut Bytes);
    pub fn irmut_allowed_flags(value: V) -> c_uint;
    pub fn irmut_flags(value: V) -> c_uint;
    pub fn irmut_set_flags(instruction: V, flags: c_uint);
    pub fn irmut_predicate(instruction: V) -> c_int;
    pub fn irmut_set_predicate(instruction: V, predicate: c_int);
    pub fn irmut_operand_is_free(instruction: V, index: c_uint) -> bool;
    pub fn irmut_block_tail(block: B) -> V;
    pub fn irmut_has_side_effects(instruction: V) -> bool;
    pub fn irmut_is_swift_error(value: V) -> bool;
    pub fn irmut_move_before(instruction: V, before: V);
    pub fn irmut_remove_incoming(phi: V, index: c_uint);
    pub fn irmut_set_incoming_block(phi: V, index: c_uint, block: B);
    pub fn irmut_split_before(instruction: V) -> B;
    pub fn irmut_case_value(switch: V, index: c_uint) -> V;
    pub fn irmut_dominators(function: V, out: *mut c_int);
    pub fn irmut_may_erase(global: V) -> bool;
    pub fn irmut_retire(value: V);
    pub fn irmut_delete(value: V);
    pub fn irmut_new_argument(ty: LLVMTypeRef) -> V;
    pub fn irmut_reshape(function: V, parameters: *const V, count: usize);
    pub fn irmut_promote(slots: *const V, count: usize);
    pub fn irmut_inline(call: V) -> bool;
    pub fn irmut_const_bits(ty: LLVMTypeRef, words: *const u64, count: usize) -> V;
    pub fn irmut_scalar_bits(constant: V, words: *mut u64);
    pub fn irmut_float_class(constant: V) -> c_uint;
    pub fn irmut_const_extreme(ty: LLVMTypeRef, which: c_int, negative: bool) -> V;
    pub fn irmut_splat(ty: LLVMTypeRef, lane: V) -> V;
    pub fn irmut_splat_value(constant: V) -> V;
    pub fn irmut_range_attribute(context: LLVMContextRef, low: V, high: V) -> LLVMAttributeRef;
    pub fn irmut_range_bound(context: LLVMContextRef, attribute: LLVMAttributeRef, upper: bool) -> V;
    pub fn irmut_attribute_name(attribute: LLVMAttributeRef, out: *mut Bytes);
    pub fn irmut_attribute_int(attribute: LLVMAttributeRef, out: *mut u64) -> bool;
    pub fn irmut_plain_attribute(context: LLVMContextRef, name: Bytes, number: u64) -> LLVMAttributeRef;

    pub fn irmut_c_string(pointer: V, out: Sink) -> bool;
    pub fn irmut_with_parameters(function: V, at: usize, ty: LLVMTypeRef, added: usize) -> V;
    pub fn irmut_copy_call(
        call: V,
        callee: V,
        arguments: *const V,
        count: usize,
        at: usize,
        added: usize,
    ) -> V;

    pub fn irmut_initialize_targets();
    pub fn irmut_optimiser_new(
        triple: Bytes,
        cpu: Bytes,
        features: Bytes,
        plugins: *const usize,
        count: usize,
    ) -> *mut c_void;
    pub fn irmut_optimiser_expand(optimiser: *mut c_void, pipeline: Bytes, out: Sink) -> bool;
    pub fn irmut_pass_of_class(class: Bytes, out: Sink);
    pub fn irmut_optimiser_free(optimiser: *mut c_void);
    pub fn irmut_optimiser_run(
        optimiser: *mut c_void,
        pipeline: Bytes,
        module: LLVMModuleRef,
        listen: Option<Listener>,
        user: *mut c_void,
        message: Sink,
    ) -> bool;
}
