//! What an interpreter needs to know about layout, linkage and calls.

use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::{LLVMByteOrder, LLVMByteOrdering, LLVMGetModuleDataLayout};
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr};

use crate::sys::{self, Bytes, llvm};
use crate::{
    Attribute, Block, Function, Global, Instruction, Module, Opcode, Type, TypeKind, Value, ValueKind,
};

unsafe extern "C" {
    fn irmut_footprint(module: LLVMModuleRef, ty: LLVMTypeRef) -> Footprint;
    fn irmut_member_offset(module: LLVMModuleRef, ty: LLVMTypeRef, index: u32) -> u64;
    fn irmut_has_plain_pointers(module: LLVMModuleRef, address_space: u32) -> bool;
    fn irmut_is_absolute_symbol(global: LLVMValueRef) -> bool;
    fn irmut_attribute_kind_name(index: u32, name: &mut Bytes) -> bool;
    fn irmut_fixed_metadata_name(kind: u32, name: &mut Bytes) -> bool;
    fn irmut_attached_metadata_name(instruction: LLVMValueRef, index: u32, name: &mut Bytes) -> bool;
    fn irmut_known_alignment(global: LLVMValueRef) -> u64;
    fn irmut_is_library_function(function: LLVMValueRef) -> bool;
    fn irmut_initialized_range(raw: LLVMAttributeRef, index: usize, low: &mut i64, high: &mut i64) -> bool;
}

/// The bytes that a type takes up.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Footprint {
    /// What a store may overwrite.
    pub stored: u64,
    /// The distance between neighbours in an array.
    pub allocated: u64,
    /// Whether both are to be multiplied by `vscale`.
    pub scalable: bool,
}

/// How a function or global variable appears to other modules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Other modules can name it.
    pub visible: bool,
    /// Passes may delete its definition.
    pub discardable: bool,
    /// It is `available_externally`: a copy of a definition that another module has.
    pub copied: bool,
    /// It is `unnamed_addr`, and so may be merged with its like.
    pub mergeable: bool,
    /// The alignment in bytes that passes may assume.
    pub align: u64,
    /// The linker may replace its definition with a different one.
    pub replaceable: bool,
    /// It is `extern_weak`, and so null if nothing defines it.
    pub optional: bool,
    /// `!absolute_symbol` restricts its address.
    pub absolute: bool,
}

/// The names that `get` gives for 0, 1, 2, ... until it fails. They are static, or belong to a context
/// that outlives `'a`.
fn names<'a>(get: impl Fn(u32, &mut Bytes) -> bool) -> impl Iterator<Item = &'a str> {
    (0..).map_while(move |index| {
        let mut name = Bytes::new("");
        // SAFETY: each of the callers in this file names a lifetime that suits its names.
        get(index, &mut name).then(|| std::str::from_utf8(unsafe { name.get() }).unwrap_or_default())
    })
}

/// The keyword of each attribute that the LLVM in use has, as [`Attribute::name`] gives it.
pub fn attribute_keywords() -> Vec<&'static str> {
    let own = names(|index, name| llvm!(irmut_attribute_kind_name(index, name)));
    own.map(crate::version::attribute_name).collect()
}

/// The kinds of metadata that are built into the LLVM in use.
pub fn metadata_kinds() -> Vec<&'static str> {
    names(|kind, name| llvm!(irmut_fixed_metadata_name(kind, name))).collect()
}

fn symbol(global: LLVMValueRef) -> Symbol {
    use LLVMLinkage::*;
    let visible = !crate::function::is_internal(global);
    let linkage = llvm!(LLVMGetLinkage(global));
    let discardable =
        matches!(linkage, LLVMLinkOnceAnyLinkage | LLVMLinkOnceODRLinkage | LLVMAvailableExternallyLinkage);
    Symbol {
        visible,
        discardable: discardable || !visible,
        copied: linkage == LLVMAvailableExternallyLinkage,
        mergeable: llvm!(LLVMGetUnnamedAddress(global)) == LLVMUnnamedAddr::LLVMGlobalUnnamedAddr,
        align: llvm!(irmut_known_alignment(global)),
        replaceable: matches!(linkage, LLVMWeakAnyLinkage | LLVMLinkOnceAnyLinkage | LLVMCommonLinkage),
        optional: linkage == LLVMExternalWeakLinkage,
        absolute: llvm!(irmut_is_absolute_symbol(global)),
    }
}

impl Module {
    /// The size of a type; `None` if it has none.
    pub fn footprint(&self, ty: Type<'_>) -> Option<Footprint> {
        ty.is_sized().then(|| llvm!(irmut_footprint(self.raw(), self.own_type(ty))))
    }

    /// Where a member of a sized struct starts; times `vscale` if the struct is scalable.
    pub fn member_offset(&self, ty: Type<'_>, index: u32) -> u64 {
        assert!(ty.kind() == TypeKind::Struct && ty.is_sized() && u64::from(index) < ty.member_count());
        llvm!(irmut_member_offset(self.raw(), self.own_type(ty), index))
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        llvm!(LLVMByteOrder(LLVMGetModuleDataLayout(self.raw()))) == LLVMByteOrdering::LLVMBigEndian
    }

    /// Whether a pointer in address space 0 is an address and nothing more.
    pub fn has_plain_pointers(&self) -> bool {
        self.has_plain_pointers_in(0)
    }

    /// Whether a pointer in this address space is an address as wide as one in space 0, and nothing more.
    pub fn has_plain_pointers_in(&self, address_space: u32) -> bool {
        llvm!(irmut_has_plain_pointers(self.raw(), address_space))
    }
}

impl Global<'_> {
    /// How it appears to other modules.
    pub fn symbol(self) -> Symbol {
        symbol(self.0)
    }

    /// Whether something else may set it before the program starts.
    pub fn is_externally_initialized(self) -> bool {
        llvm!(LLVMIsExternallyInitialized(self.0)) != 0
    }
}

impl Function<'_> {
    /// How it appears to other modules.
    pub fn symbol(self) -> Symbol {
        symbol(self.0)
    }

    /// LLVM's number for its calling convention.
    pub fn calling_convention(self) -> u32 {
        llvm!(LLVMGetFunctionCallConv(self.0))
    }

    /// Whether LLVM knows a library function of this name and type, and so may fold its calls.
    pub fn is_library_function(self) -> bool {
        llvm!(irmut_is_library_function(self.0))
    }
}

impl<'m> Instruction<'m> {
    /// LLVM's number for a call's calling convention.
    pub fn calling_convention(self) -> u32 {
        llvm!(LLVMGetInstructionCallConv(self.expect(&[Opcode::Call, Opcode::Invoke, Opcode::CallBr])))
    }

    /// The name of each hint in a branch's `!llvm.loop`, with its number if it has one.
    pub fn loop_hints(self) -> Vec<(&'m str, Option<i128>)> {
        let node = self.has_metadata().then(|| self.metadata_node("llvm.loop")).flatten();
        let hint = |hint: Option<Value<'m>>| {
            let members = hint?.node_members();
            let number =
                members.get(1).copied().flatten().filter(|it| it.is_constant()).and_then(Value::as_int);
            Some((members.first().copied()??.metadata_text()?, number))
        };
        node.map(Value::node_members).unwrap_or_default().into_iter().skip(1).filter_map(hint).collect()
    }

    /// The type that a call takes its callee to have.
    pub fn called_signature(self) -> Type<'m> {
        Type::wrap(llvm!(LLVMGetCalledFunctionType(self.expect(&[
            Opcode::Call,
            Opcode::Invoke,
            Opcode::CallBr
        ]))))
    }

    /// A `tail` or `musttail` call.
    pub fn is_tail_call(self) -> bool {
        self.opcode() == Opcode::Call && llvm!(LLVMIsTailCall(self.0)) != 0
    }

    /// Marks a `call` as `tail` or not.
    pub fn set_tail_call(self, tail: bool) {
        self.expect(&[Opcode::Call]);
        llvm!(LLVMSetTailCall(self.edit(), tail.into()));
    }

    /// Marks a `call` as `musttail`.
    pub fn set_musttail(self) {
        self.expect(&[Opcode::Call]);
        llvm!(LLVMSetTailCallKind(self.edit(), llvm_sys::LLVMTailCallKind::LLVMTailCallKindMustTail));
    }

    /// The tag and operands of each of a call's operand bundles.
    pub fn bundles(self) -> Vec<(String, Vec<Value<'m>>)> {
        let call = self.expect(&[Opcode::Call, Opcode::Invoke, Opcode::CallBr]);
        let read = |index| {
            let bundle = llvm!(LLVMGetOperandBundleAtIndex(call, index));
            let tag = llvm!(sys::text(|size| LLVMGetOperandBundleTag(bundle, size)));
            let operand = |index| Value::wrap(llvm!(LLVMGetOperandBundleArgAtIndex(bundle, index)));
            let operands = (0..llvm!(LLVMGetNumOperandBundleArgs(bundle))).map(operand).collect();
            llvm!(LLVMDisposeOperandBundle(bundle));
            (tag, operands)
        };
        (0..llvm!(LLVMGetNumOperandBundles(call))).map(read).collect()
    }

    /// Whether any metadata is attached.
    pub fn has_metadata(self) -> bool {
        llvm!(LLVMHasMetadata(self.0)) != 0
    }

    /// The kinds of metadata that are attached, but for the debug location.
    pub fn metadata_names(self) -> impl Iterator<Item = &'m str> {
        names(move |index, name| llvm!(irmut_attached_metadata_name(self.0, index, name)))
    }

    /// Whether a `cmpxchg` may fail for no reason.
    pub fn is_weak(self) -> bool {
        llvm!(LLVMGetWeak(self.expect(&[Opcode::CmpXchg]))) != 0
    }

    /// Sets what [`Self::is_weak`] returns.
    pub fn set_weak(self, weak: bool) {
        self.expect(&[Opcode::CmpXchg]);
        llvm!(LLVMSetWeak(self.edit(), weak.into()));
    }

    /// The attached node of this kind. Equal nodes are equal values.
    pub fn metadata_node(self, name: &str) -> Option<Value<'m>> {
        Value::maybe(llvm!(LLVMGetMetadata(self.0, self.metadata_kind(name))))
    }
}

impl<'m> Value<'m> {
    /// The operation of an instruction or constant expression.
    pub fn operation(self) -> Option<Opcode> {
        match self.kind() {
            ValueKind::ConstantExpression => Some(Opcode::from_raw(llvm!(LLVMGetConstOpcode(self.0)))),
            _ => self.as_instruction().map(Instruction::opcode),
        }
    }

    /// Whether it is inline assembly, which stands in the place of a call's callee.
    pub fn is_assembly(self) -> bool {
        !llvm!(LLVMIsAInlineAsm(self.0)).is_null()
    }

    /// The members of a metadata node; none for any other value. Strings and nodes are values too.
    pub fn node_members(self) -> Vec<Option<Value<'m>>> {
        if llvm!(LLVMIsAMDNode(self.0)).is_null() {
            return Vec::new();
        }
        let mut members = vec![std::ptr::null_mut(); llvm!(LLVMGetMDNodeNumOperands(self.0)) as usize];
        llvm!(LLVMGetMDNodeOperands(self.0, members.as_mut_ptr()));
        members.into_iter().map(Value::maybe).collect()
    }

    /// The text of a string of metadata, be it a node's member or a call's argument.
    pub fn metadata_text(self) -> Option<&'m str> {
        let mut size = 0;
        let text = Some(llvm!(LLVMGetMDString(self.0, &mut size))).filter(|text| !text.is_null())?;
        str::from_utf8(llvm!(std::slice::from_raw_parts(text.cast(), size as usize))).ok()
    }

    /// The block that a `blockaddress` names.
    pub fn addressed_block(self) -> Option<Block<'m>> {
        let address = Value::maybe(llvm!(LLVMIsABlockAddress(self.0)))?;
        Some(Block::wrap(llvm!(LLVMGetBlockAddressBasicBlock(address.0))))
    }

    /// What an alias stands for, unless the linker may replace it.
    pub fn aliasee(self) -> Option<Value<'m>> {
        use LLVMLinkage::{LLVMLinkOnceAnyLinkage, LLVMWeakAnyLinkage};
        let is_fixed =
            || !matches!(llvm!(LLVMGetLinkage(self.0)), LLVMWeakAnyLinkage | LLVMLinkOnceAnyLinkage);
        (self.kind() == ValueKind::Alias && is_fixed()).then(|| self.operand(0))
    }

    /// The type that a `getelementptr`, instruction or constant, steps over.
    pub fn indexed_type(self) -> Type<'m> {
        assert_eq!(self.operation(), Some(Opcode::GetElementPtr));
        Type::wrap(llvm!(LLVMGetGEPSourceElementType(self.0)))
    }
}

impl Attribute<'_> {
    /// The half-open ranges of `initializes`.
    pub fn initialized_ranges(self) -> Vec<(i64, i64)> {
        let range = |index| {
            let (mut low, mut high) = (0, 0);
            llvm!(irmut_initialized_range(self.raw, index, &mut low, &mut high)).then_some((low, high))
        };
        (0..).map_while(range).collect()
    }
}
