//! Types, and their sizes under a module's data layout.

use std::fmt;

use llvm_sys::LLVMTypeKind as K;
use llvm_sys::core::*;
use llvm_sys::prelude::*;
use llvm_sys::target::*;

use crate::Module;
use crate::sys::{handle, llvm, take_message};

handle!(
    /// A type. Equal types are the same handle.
    Type,
    LLVMTypeRef
);

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "LLVM's own names")]
pub enum FloatKind {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

impl FloatKind {
    /// The size of a value.
    pub fn bits(self) -> u32 {
        match self {
            Self::Half | Self::BFloat => 16,
            Self::Float => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        }
    }

    /// The bits of the significand, the implicit one included.
    pub fn precision(self) -> u32 {
        match self {
            Self::Half => 11,
            Self::BFloat => 8,
            Self::Float => 24,
            Self::Double => 53,
            Self::X86Fp80 => 64,
            Self::Fp128 => 113,
            Self::PpcFp128 => 106,
        }
    }
}

/// What a type is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "LLVM's own names")]
pub enum TypeKind<'m> {
    Void,
    Int(u32),
    Float(FloatKind),
    Pointer {
        address_space: u32,
    },
    Vector {
        element: Type<'m>,
        lanes: u32,
        scalable: bool,
    },
    Array {
        element: Type<'m>,
        length: u64,
    },
    Struct,
    Function,
    /// Labels, metadata, tokens, `x86_amx` and target extension types.
    Other,
}

impl<'m> Type<'m> {
    /// What the type is made of.
    pub fn kind(self) -> TypeKind<'m> {
        let element = || Type::wrap(llvm!(LLVMGetElementType(self.0)));
        match llvm!(LLVMGetTypeKind(self.0)) {
            K::LLVMVoidTypeKind => TypeKind::Void,
            K::LLVMIntegerTypeKind => TypeKind::Int(llvm!(LLVMGetIntTypeWidth(self.0))),
            K::LLVMHalfTypeKind => TypeKind::Float(FloatKind::Half),
            K::LLVMBFloatTypeKind => TypeKind::Float(FloatKind::BFloat),
            K::LLVMFloatTypeKind => TypeKind::Float(FloatKind::Float),
            K::LLVMDoubleTypeKind => TypeKind::Float(FloatKind::Double),
            K::LLVMX86_FP80TypeKind => TypeKind::Float(FloatKind::X86Fp80),
            K::LLVMFP128TypeKind => TypeKind::Float(FloatKind::Fp128),
            K::LLVMPPC_FP128TypeKind => TypeKind::Float(FloatKind::PpcFp128),
            K::LLVMPointerTypeKind => {
                TypeKind::Pointer { address_space: llvm!(LLVMGetPointerAddressSpace(self.0)) }
            }
            kind @ (K::LLVMVectorTypeKind | K::LLVMScalableVectorTypeKind) => TypeKind::Vector {
                element: element(),
                lanes: llvm!(LLVMGetVectorSize(self.0)),
                scalable: kind == K::LLVMScalableVectorTypeKind,
            },
            K::LLVMArrayTypeKind => {
                TypeKind::Array { element: element(), length: llvm!(LLVMGetArrayLength2(self.0)) }
            }
            K::LLVMStructTypeKind => TypeKind::Struct,
            K::LLVMFunctionTypeKind => TypeKind::Function,
            _ => TypeKind::Other,
        }
    }

    /// A vector's lane type, or else the type itself.
    pub fn scalar(self) -> Self {
        match self.kind() {
            TypeKind::Vector { element, .. } => element,
            _ => self,
        }
    }

    /// The width of an integer, or of each lane of an integer vector.
    pub fn int_width(self) -> Option<u32> {
        match self.scalar().kind() {
            TypeKind::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// The format of a float, or of each lane of a float vector.
    pub fn float_kind(self) -> Option<FloatKind> {
        match self.scalar().kind() {
            TypeKind::Float(kind) => Some(kind),
            _ => None,
        }
    }

    /// The bits in each lane of an integer or float type.
    pub fn lane_bits(self) -> Option<u32> {
        self.int_width().or_else(|| self.float_kind().map(FloatKind::bits))
    }

    /// The lanes of a vector; for a scalable one, those at vscale 1.
    pub fn lanes(self) -> Option<u32> {
        match self.kind() {
            TypeKind::Vector { lanes, .. } => Some(lanes),
            _ => None,
        }
    }

    /// An integer, or a vector of them.
    pub fn is_int(self) -> bool {
        self.int_width().is_some()
    }

    /// A float, or a vector of them.
    pub fn is_float(self) -> bool {
        self.float_kind().is_some()
    }

    /// An integer or a float, or a vector of them.
    pub fn is_number(self) -> bool {
        self.lane_bits().is_some()
    }

    /// One pointer, not a vector of them.
    pub fn is_pointer(self) -> bool {
        matches!(self.kind(), TypeKind::Pointer { .. })
    }

    /// A fixed or scalable vector.
    pub fn is_vector(self) -> bool {
        self.lanes().is_some()
    }

    /// A scalable vector.
    pub fn is_scalable(self) -> bool {
        matches!(self.kind(), TypeKind::Vector { scalable: true, .. })
    }

    /// `ptr addrspace(N)`.
    pub fn pointer_type_in(&self, address_space: u32) -> Type<'_> {
        assert!(address_space < 1 << 24);
        Type::wrap(llvm!(LLVMPointerTypeInContext(self.context(), address_space)))
    }

    /// `void`.
    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::Void
    }

    /// A struct or an array.
    pub fn is_aggregate(self) -> bool {
        matches!(self.kind(), TypeKind::Struct | TypeKind::Array { .. })
    }

    /// Whether values of the type can be in memory.
    pub fn is_sized(self) -> bool {
        llvm!(LLVMTypeIsSized(self.0)) != 0
    }

    /// The number of members of an aggregate or lanes of a fixed vector; otherwise 0.
    pub fn member_count(self) -> u64 {
        match self.kind() {
            TypeKind::Struct => llvm!(LLVMCountStructElementTypes(self.0)).into(),
            TypeKind::Array { length, .. } => length,
            TypeKind::Vector { lanes, scalable: false, .. } => lanes.into(),
            _ => 0,
        }
    }

    /// The type of a member or lane.
    pub fn member(self, index: u64) -> Self {
        assert!(index < self.member_count(), "{self} has no member {index}");
        match self.kind() {
            TypeKind::Struct => Self::wrap(llvm!(LLVMStructGetTypeAtIndex(self.0, index as u32))),
            _ => Self::wrap(llvm!(LLVMGetElementType(self.0))),
        }
    }

    /// A vector of this scalar type.
    pub fn vector(self, lanes: u32, scalable: bool) -> Self {
        assert!(lanes > 0 && !self.is_vector() && (self.is_number() || self.is_pointer()));
        let make = if scalable { LLVMScalableVectorType } else { LLVMVectorType };
        Self::wrap(llvm!(make(self.0, lanes)))
    }

    /// An array of this type.
    pub fn array(self, length: u64) -> Self {
        Self::wrap(llvm!(LLVMArrayType2(self.0, length)))
    }

    /// This type's shape, scalar or vector, with another lane type.
    pub fn with_scalar(self, scalar: Self) -> Self {
        match self.kind() {
            TypeKind::Vector { lanes, scalable, .. } => scalar.vector(lanes, scalable),
            _ => scalar,
        }
    }

    /// This type's shape with integer lanes.
    pub fn with_int_width(self, bits: u32) -> Self {
        self.with_scalar(int_type(self.context(), bits))
    }

    /// The type of a function that returns this type.
    pub fn function(self, parameters: &[Self], variadic: bool) -> Self {
        let (list, count) = raw_list(parameters, self.context());
        Self::wrap(llvm!(LLVMFunctionType(self.0, list, count, variadic.into())))
    }

    pub(crate) fn context(self) -> LLVMContextRef {
        llvm!(LLVMGetTypeContext(self.0))
    }
}

#[track_caller]
fn raw_list(types: &[Type<'_>], context: LLVMContextRef) -> (*mut LLVMTypeRef, u32) {
    crate::ownership::assert_in_context(types, context);
    (types.as_ptr().cast_mut().cast(), types.len() as u32)
}

fn int_type<'m>(context: LLVMContextRef, bits: u32) -> Type<'m> {
    assert!((1..=1 << 23).contains(&bits), "LLVM has no i{bits}");
    Type::wrap(llvm!(LLVMIntTypeInContext(context, bits)))
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&llvm!(take_message(LLVMPrintTypeToString(self.0))))
    }
}

impl fmt::Debug for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Module {
    /// `iN`.
    pub fn int_type(&self, bits: u32) -> Type<'_> {
        int_type(self.context(), bits)
    }

    /// A floating-point type.
    pub fn float_type(&self, kind: FloatKind) -> Type<'_> {
        let get = match kind {
            FloatKind::Half => LLVMHalfTypeInContext,
            FloatKind::BFloat => LLVMBFloatTypeInContext,
            FloatKind::Float => LLVMFloatTypeInContext,
            FloatKind::Double => LLVMDoubleTypeInContext,
            FloatKind::X86Fp80 => LLVMX86FP80TypeInContext,
            FloatKind::Fp128 => LLVMFP128TypeInContext,
            FloatKind::PpcFp128 => LLVMPPCFP128TypeInContext,
        };
        Type::wrap(llvm!(get(self.context())))
    }

    /// `ptr`, in address space 0.
    pub fn pointer_type(&self) -> Type<'_> {
        self.pointer_type_in(0)
    }

    /// `void`.
    pub fn void_type(&self) -> Type<'_> {
        Type::wrap(llvm!(LLVMVoidTypeInContext(self.context())))
    }

    /// A literal struct.
    pub fn struct_type<'m>(&'m self, members: &[Type<'m>]) -> Type<'m> {
        let (list, count) = raw_list(members, self.context());
        Type::wrap(llvm!(LLVMStructTypeInContext(self.context(), list, count, 0)))
    }

    fn layout(&self) -> LLVMTargetDataRef {
        llvm!(LLVMGetModuleDataLayout(self.raw()))
    }

    /// The bytes between array elements of this type; `None` if it has no fixed size.
    pub fn size_of(&self, ty: Type<'_>) -> Option<u64> {
        let mut size = 0;
        llvm!(crate::sys::irmut_fixed_size(self.raw(), self.own_type(ty), &mut size)).then_some(size)
    }

    /// The ABI alignment of a sized type, in bytes.
    pub fn align_of(&self, ty: Type<'_>) -> u64 {
        assert!(ty.is_sized(), "{ty} has no alignment");
        llvm!(LLVMABIAlignmentOfType(self.layout(), self.own_type(ty))).into()
    }

    /// The width of a pointer in address space 0.
    pub fn pointer_bits(&self) -> u32 {
        llvm!(LLVMPointerSize(self.layout())) * 8
    }
}
