//! What calls into the C library need: constant strings and free names.

use llvm_sys::core::*;
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};

use crate::sys::{self, llvm};
use crate::{Global, Module, Type, Value};

impl Value<'_> {
    /// The bytes before the NUL, if this points into a constant that has one.
    pub fn c_string(self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        (self.ty().is_pointer() && llvm!(sys::irmut_c_string(self.0, &mut bytes))).then_some(bytes)
    }
}

impl Module {
    /// Whether no function, variable or alias has this name.
    pub fn name_is_free(&self, name: &str) -> bool {
        self.free_name(name).as_bytes() == name.as_bytes()
    }

    /// `ptr addrspace(N)`.
    pub fn pointer_type_in(&self, address_space: u32) -> Type<'_> {
        Type::wrap(llvm!(LLVMPointerTypeInContext(self.context(), address_space)))
    }

    /// Adds a private constant with these bytes and a closing NUL, as a C compiler does for a literal.
    pub fn add_c_string(&self, text: &[u8], address_space: u32) -> Global<'_> {
        let (initializer, name) = (self.const_string(text), self.free_name("str"));
        let raw = llvm!(LLVMAddGlobalInAddressSpace(
            self.edit_with(&[]),
            initializer.ty().0,
            name.as_ptr(),
            address_space
        ));
        llvm!(LLVMSetLinkage(raw, LLVMLinkage::LLVMPrivateLinkage));
        llvm!(LLVMSetUnnamedAddress(raw, LLVMUnnamedAddr::LLVMGlobalUnnamedAddr));
        let global = Global::wrap(raw);
        global.set_initializer(initializer);
        global.set_read_only(true);
        global
    }

    /// A metadata string as an operand, such as the rounding mode of a constrained intrinsic.
    pub fn metadata_string(&self, text: &str) -> Value<'_> {
        let string = llvm!(LLVMMDStringInContext2(self.context(), text.as_ptr().cast(), text.len()));
        Value::wrap(llvm!(LLVMMetadataAsValue(self.context(), string)))
    }
}
