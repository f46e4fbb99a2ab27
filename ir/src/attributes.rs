//! Attributes of functions and calls, and metadata attached to instructions.

use llvm_sys::core::*;
use llvm_sys::prelude::*;

use crate::sys::{self, Bytes, llvm};
use crate::{Function, Instruction, Type, Value, version};

unsafe extern "C" {
    fn irmut_initializes_attribute(context: LLVMContextRef, low: i64, high: i64) -> LLVMAttributeRef;
}

/// The part of a function or call that an attribute is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// The function or call as a whole.
    Function,
    /// Its result.
    Return,
    /// A parameter or argument, counted from 0.
    Parameter(usize),
}

/// One attribute.
#[derive(Clone, Copy)]
pub struct Attribute<'m> {
    pub(crate) raw: LLVMAttributeRef,
    holder: Value<'m>,
}

impl<'m> Attribute<'m> {
    /// A number that just the equal attributes of its module share. It is an address, so no choice may depend on its order.
    pub fn identity(self) -> usize {
        self.raw.addr()
    }

    /// Its keyword, or the key of a string attribute.
    pub fn name(self) -> &'m str {
        let mut name = Bytes::new("");
        llvm!(sys::irmut_attribute_name(self.raw, &mut name));
        // SAFETY: attributes live as long as their context.
        version::attribute_name(std::str::from_utf8(unsafe { name.get() }).unwrap_or_default())
    }

    /// The number in `align`, `dereferenceable`, `nofpclass`, `memory` and their like, as the newest LLVM packs it.
    pub fn number(self) -> Option<u64> {
        let mut number = 0;
        let own = llvm!(sys::irmut_attribute_int(self.raw, &mut number)).then_some(number);
        version::attribute_number(|| self.name(), own)
    }

    /// Whether it is written as a keyword, and not as a string.
    pub fn is_keyword(self) -> bool {
        llvm!(LLVMIsStringAttribute(self.raw)) == 0
    }

    /// The value of a string attribute.
    pub fn text(self) -> Option<String> {
        (!self.is_keyword()).then(|| {
            llvm!(sys::text(|size| {
                let mut length = 0;
                let text = LLVMGetStringAttributeValue(self.raw, &mut length);
                *size = length as usize;
                text
            }))
        })
    }

    /// The type in `byval`, `sret` and their like.
    pub fn ty(self) -> Option<Type<'m>> {
        (llvm!(LLVMIsTypeAttribute(self.raw)) != 0)
            .then(|| Type::wrap(llvm!(LLVMGetTypeAttributeValue(self.raw))))
    }

    /// The bounds of `range`, the upper one excluded.
    pub fn range(self) -> Option<(Value<'m>, Value<'m>)> {
        let bound =
            |upper| Value::maybe(llvm!(sys::irmut_range_bound(self.holder.ty().context(), self.raw, upper)));
        bound(false).zip(bound(true))
    }
}

/// The attributes in one slot of a function or call. A call's do not include its callee's.
#[derive(Clone, Copy)]
pub struct Attributes<'m> {
    holder: Value<'m>,
    index: u32,
}

impl<'m> Attributes<'m> {
    fn new(holder: Value<'m>, slot: Slot) -> Self {
        let index = match slot {
            Slot::Function => llvm_sys::LLVMAttributeFunctionIndex,
            Slot::Return => llvm_sys::LLVMAttributeReturnIndex,
            Slot::Parameter(index) => index as u32 + 1,
        };
        Self { holder, index }
    }

    fn pick<T>(self, for_function: T, for_call: T) -> T {
        if self.holder.as_function().is_some() { for_function } else { for_call }
    }

    /// All of them.
    pub fn list(self) -> Vec<Attribute<'m>> {
        let count = self.pick::<unsafe extern "C" fn(_, _) -> _>(
            LLVMGetAttributeCountAtIndex,
            LLVMGetCallSiteAttributeCount,
        );
        let fill =
            self.pick::<unsafe extern "C" fn(_, _, _)>(LLVMGetAttributesAtIndex, LLVMGetCallSiteAttributes);
        let mut raw = vec![std::ptr::null_mut(); llvm!(count(self.holder.0, self.index)) as usize];
        llvm!(fill(self.holder.0, self.index, raw.as_mut_ptr()));
        if let (Some(call), Some(argument)) = (self.holder.as_instruction(), self.index.checked_sub(1)) {
            raw.extend(call.implied_attribute(argument as usize));
        }
        raw.into_iter().map(|raw| Attribute { raw, holder: self.holder }).collect()
    }

    /// The one with this name.
    pub fn get(self, name: &str) -> Option<Attribute<'m>> {
        self.list().into_iter().find(|attribute| attribute.name() == name)
    }

    /// Whether one has this name.
    pub fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    fn insert(self, raw: LLVMAttributeRef) {
        let add =
            self.pick::<unsafe extern "C" fn(_, _, _)>(LLVMAddAttributeAtIndex, LLVMAddCallSiteAttribute);
        llvm!(add(self.holder.edit(), self.index, raw));
    }

    /// Adds a keyword attribute, with its [number](Attribute::number) if it takes one.
    pub fn add(self, name: &str, number: u64) {
        let (name, number) = version::own_attribute(name, number);
        let raw = llvm!(sys::irmut_plain_attribute(self.holder.ty().context(), Bytes::new(name), number));
        assert!(!raw.is_null(), "LLVM has no attribute {name} that takes a number or nothing");
        self.insert(raw);
    }

    /// Adds one that names a type, such as `byval`.
    pub fn add_type(self, name: &str, ty: Type<'m>) {
        let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
        assert!(
            matches!(name, "byval" | "sret" | "byref")
                && ty.is_sized()
                && ty.context() == self.holder.ty().context()
        );
        self.insert(llvm!(LLVMCreateTypeAttribute(ty.context(), kind, ty.0)));
    }

    /// Adds `"key"="value"`.
    pub fn add_text(self, key: &str, value: &str) {
        let context = self.holder.ty().context();
        let (key_size, value_size) = (key.len() as u32, value.len() as u32);
        self.insert(llvm!(LLVMCreateStringAttribute(
            context,
            key.as_ptr().cast(),
            key_size,
            value.as_ptr().cast(),
            value_size
        )));
    }

    /// Adds `range(low, high)`. Equal bounds would make text that LLVM cannot read back.
    pub fn add_range(self, low: Value<'m>, high: Value<'m>) {
        assert!(low != high && low.ty() == high.ty() && low.as_int().is_some() && high.as_int().is_some());
        self.holder.edit_with(&[low, high]);
        self.insert(llvm!(sys::irmut_range_attribute(low.ty().context(), low.0, high.0)));
    }

    /// Adds `initializes((low, high))`.
    pub fn add_initializes(self, low: i64, high: i64) {
        assert!(low < high);
        self.insert(llvm!(irmut_initializes_attribute(self.holder.ty().context(), low, high)));
    }

    /// Adds all that `other` has.
    pub fn add_all(self, other: Self) {
        self.holder.edit_with(&[other.holder]);
        other.list().into_iter().for_each(|attribute| self.insert(attribute.raw));
    }

    /// Removes the one with this name, if there is one.
    pub fn remove(self, name: &str) {
        let Some(attribute) = self.get(name) else { return };
        if attribute.text().is_some() {
            let remove = self.pick::<unsafe extern "C" fn(_, _, _, _)>(
                LLVMRemoveStringAttributeAtIndex,
                LLVMRemoveCallSiteStringAttribute,
            );
            llvm!(remove(self.holder.edit(), self.index, name.as_ptr().cast(), name.len() as u32));
        } else {
            let remove = self.pick::<unsafe extern "C" fn(_, _, _)>(
                LLVMRemoveEnumAttributeAtIndex,
                LLVMRemoveCallSiteEnumAttribute,
            );
            llvm!(remove(self.holder.edit(), self.index, LLVMGetEnumAttributeKind(attribute.raw)));
        }
    }
}

impl<'m> Function<'m> {
    /// The attributes in one slot.
    pub fn attributes(self, slot: Slot) -> Attributes<'m> {
        Attributes::new(*self, slot)
    }
}

impl<'m> Instruction<'m> {
    /// The attributes in one slot of a call.
    pub fn attributes(self, slot: Slot) -> Attributes<'m> {
        assert!(self.opcode().is_call());
        Attributes::new(*self, slot)
    }

    pub(crate) fn metadata_kind(self, name: &str) -> u32 {
        llvm!(LLVMGetMDKindIDInContext(self.ty().context(), name.as_ptr().cast(), name.len() as u32))
    }

    /// The constants in an attached node, such as `range` or `noundef`; other members are left out.
    pub fn metadata(self, name: &str) -> Option<Vec<Value<'m>>> {
        let members = self.metadata_node(name)?.node_members();
        Some(members.into_iter().flatten().filter(|member| member.is_constant()).collect())
    }

    /// Attaches a node of constants, or with `None` removes the attachment.
    pub fn set_metadata(self, name: &str, constants: Option<&[Value<'m>]>) {
        assert!(name != "dbg", "a debug location is no list of constants");
        let raw = constants.map_or_else(|| self.edit(), |constants| self.edit_with(constants));
        let context = self.ty().context();
        let node = constants.map_or(std::ptr::null_mut(), |constants| {
            assert!(constants.iter().all(|member| member.is_constant()));
            let mut members: Vec<_> =
                constants.iter().map(|member| llvm!(LLVMValueAsMetadata(member.0))).collect();
            llvm!(LLVMMetadataAsValue(
                context,
                LLVMMDNodeInContext2(context, members.as_mut_ptr(), members.len())
            ))
        });
        llvm!(LLVMSetMetadata(raw, self.metadata_kind(name), node));
    }
}
