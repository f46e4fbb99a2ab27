//! What calls into the C library need: constant strings, and other variadic arguments.

use llvm_sys::core::*;
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};

use crate::sys::{self, llvm};
use crate::value::raw_values;
use crate::{Global, Instruction, Module, Opcode, Type, Value};

impl Value<'_> {
    /// The bytes before the NUL, if this points into a constant that has one.
    pub fn c_string(self) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        (self.ty().is_pointer() && llvm!(sys::irmut_c_string(self.0, &mut bytes))).then_some(bytes)
    }
}

impl Instruction<'_> {
    /// Whether [`Module::replace_arguments`] takes it: a direct call or invoke of a variadic
    /// function, not `musttail`, whose result and fixed arguments have the callee's types.
    pub fn has_free_arguments(self) -> bool {
        self.callee().is_some_and(|callee| {
            let fixed = callee.parameters().count();
            callee.is_variadic()
                && self.opcode() != Opcode::CallBr
                && !self.is_musttail()
                && self.ty() == callee.return_type()
                && fixed <= self.argument_count()
                && callee.parameters().zip(self.operands()).all(|(wanted, given)| wanted.ty() == given.ty())
        })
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

    /// Replaces a call that [has free arguments](Instruction::has_free_arguments) with one that
    /// passes `arguments`. Those that stay in place keep their attributes.
    pub fn replace_arguments<'m>(
        &'m self,
        call: Instruction<'m>,
        arguments: &[Value<'m>],
    ) -> Instruction<'m> {
        self.edit_with(&[&[*call], arguments].concat());
        assert!(call.has_free_arguments(), "the arguments of {call:?} are fixed");
        let new =
            Instruction::wrap(llvm!(sys::irmut_copy_call(call.0, raw_values(arguments), arguments.len())));
        assert!(new.has_free_arguments(), "{new:?} does not fit its callee");
        if !call.ty().is_void() {
            call.replace_uses_with(*new);
        }
        self.erase(*call);
        new
    }
}
