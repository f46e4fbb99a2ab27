//! Making and reading constants. On a vector type, the scalar makers give a splat.

use llvm_sys::core::*;

use crate::ownership::assert_one_owner;
use crate::sys::{self, llvm};
use crate::value::raw_values;
use crate::{Module, Type, TypeKind, Value, ValueKind};

bitflags::bitflags! {
    /// Classes of floating-point values, numbered as in `nofpclass` and `llvm.is.fpclass`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct FloatClass: u32 {
        /// Signalling and quiet NaNs.
        const NAN = 0x3;
        /// Both infinities.
        const INFINITE = 0x204;
        /// Normal numbers of either sign.
        const NORMAL = 0x108;
        /// Subnormal numbers of either sign.
        const SUBNORMAL = 0x90;
        /// Both zeros.
        const ZERO = 0x60;
        /// -0.0.
        const NEGATIVE_ZERO = 0x20;
    }
}

/// Floating-point values that depend on the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Extreme {
    Largest,
    SmallestNormal,
    SmallestSubnormal,
    QuietNan,
    SignallingNan,
}

impl<'m> Type<'m> {
    /// An integer, truncated or sign-extended to fit.
    pub fn const_int(self, value: i128) -> Value<'m> {
        let bits = self.int_width().unwrap_or_else(|| panic!("{self} is no integer type"));
        let low = [value as u64, (value >> 64) as u64];
        if bits <= 128 {
            return self.const_bits(&low);
        }
        let mut words = low.to_vec();
        words.resize(bits.div_ceil(64) as usize, (value >> 127) as u64);
        self.const_bits(&words)
    }

    /// An integer or float from its bits, least significant word first.
    pub fn const_bits(self, words: &[u64]) -> Value<'m> {
        assert!(self.is_number() && !words.is_empty(), "{self} has no bits");
        Value::wrap(llvm!(sys::irmut_const_bits(self.0, words.as_ptr(), words.len())))
    }

    /// The nearest float of this type.
    pub fn const_float(self, value: f64) -> Value<'m> {
        assert!(self.is_float(), "{self} is no floating-point type");
        Value::wrap(llvm!(LLVMConstReal(self.0, value)))
    }

    /// A limit of this floating-point format.
    pub fn const_extreme(self, which: Extreme, negative: bool) -> Value<'m> {
        assert!(self.is_float(), "{self} is no floating-point type");
        Value::wrap(llvm!(sys::irmut_const_extreme(self.0, which as i32, negative)))
    }

    /// Zero, null or `zeroinitializer`.
    pub fn zero(self) -> Value<'m> {
        assert!(!matches!(self.kind(), TypeKind::Void | TypeKind::Function | TypeKind::Other));
        Value::wrap(llvm!(LLVMConstNull(self.0)))
    }

    /// `poison`.
    pub fn poison(self) -> Value<'m> {
        Value::wrap(llvm!(LLVMGetPoison(self.0)))
    }

    /// `undef`.
    pub fn undef(self) -> Value<'m> {
        Value::wrap(llvm!(LLVMGetUndef(self.0)))
    }

    /// `lane` in every lane; on a scalar type, `lane` itself.
    pub fn splat(self, lane: Value<'m>) -> Value<'m> {
        assert!(lane.is_constant() && lane.ty() == self.scalar(), "{lane} is no lane of {self}");
        assert_one_owner(&[lane], self.context());
        if self.is_vector() { Value::wrap(llvm!(sys::irmut_splat(self.0, lane.0))) } else { lane }
    }

    /// The address of a constant pointer, as an integer of this type.
    pub fn const_address(self, pointer: Value<'m>) -> Value<'m> {
        assert!(
            pointer.is_constant() && pointer.ty().is_pointer() && self.is_int(),
            "{pointer} cannot be {self}"
        );
        assert_one_owner(&[pointer], self.context());
        Value::wrap(llvm!(LLVMConstPtrToInt(pointer.0, self.0)))
    }

    /// A `getelementptr` of constants, over elements of this type.
    pub fn const_gep(self, base: Value<'m>, indices: &[Value<'m>], is_in_bounds: bool) -> Value<'m> {
        assert!(base.is_constant() && indices.iter().all(|index| index.is_constant()));
        assert_one_owner(&[&[base], indices].concat(), self.context());
        let (list, count) = (raw_values(indices), indices.len() as u32);
        Value::wrap(match is_in_bounds {
            true => llvm!(LLVMConstInBoundsGEP2(self.0, base.0, list, count)),
            false => llvm!(LLVMConstGEP2(self.0, base.0, list, count)),
        })
    }

    /// A fixed vector, array or struct from its constant members.
    pub fn const_aggregate(self, members: &[Value<'m>]) -> Value<'m> {
        assert_eq!(members.len() as u64, self.member_count(), "members of {self}");
        assert!((0..).zip(members).all(|(i, member)| member.is_constant() && member.ty() == self.member(i)));
        assert_one_owner(members, self.context());
        let (list, count) = (raw_values(members), members.len());
        Value::wrap(match self.kind() {
            TypeKind::Vector { scalable: false, .. } => llvm!(LLVMConstVector(list, count as u32)),
            TypeKind::Array { element, .. } => llvm!(LLVMConstArray2(element.0, list, count as u64)),
            TypeKind::Struct => llvm!(LLVMConstNamedStruct(self.0, list, count as u32)),
            _ => panic!("{self} has no members"),
        })
    }
}

impl<'m> Value<'m> {
    /// The bits of a scalar integer or float constant, least significant word first.
    pub fn bits(self) -> Option<Vec<u64>> {
        if !matches!(self.kind(), ValueKind::Int | ValueKind::Float) {
            return None;
        }
        let mut words = vec![0; self.ty().lane_bits()?.div_ceil(64) as usize];
        llvm!(sys::irmut_scalar_bits(self.0, words.as_mut_ptr()));
        Some(words)
    }

    /// A scalar integer constant, sign-extended; of a wider one, its low 128 bits.
    pub fn as_int(self) -> Option<i128> {
        let spare = 128 - self.ty().int_width()?.min(128);
        let words = self.bits()?;
        let low = i128::from(words[0]) | i128::from(words.get(1).copied().unwrap_or(0)) << 64;
        Some(low << spare >> spare)
    }

    /// A scalar float constant as the nearest `f64`.
    pub fn as_float(self) -> Option<f64> {
        (self.kind() == ValueKind::Float).then(|| llvm!(LLVMConstRealGetDouble(self.0, &mut 0)))
    }

    /// The class of a scalar float constant.
    pub fn float_class(self) -> Option<FloatClass> {
        (self.kind() == ValueKind::Float)
            .then(|| FloatClass::from_bits_retain(llvm!(sys::irmut_float_class(self.0))))
    }

    /// A constant whose bits are all zero.
    pub fn is_zero(self) -> bool {
        llvm!(LLVMIsNull(self.0)) != 0
    }

    /// A member or lane of a constant; `None` for a constant expression.
    pub fn member(self, index: u64) -> Option<Value<'m>> {
        if !self.is_constant() || index >= self.ty().member_count() {
            return None;
        }
        Value::maybe(llvm!(LLVMGetAggregateElement(self.0, u32::try_from(index).ok()?)))
    }

    /// The value of every lane of a constant; a scalar is its own.
    pub fn splat_value(self) -> Option<Value<'m>> {
        match (self.is_constant(), self.ty().is_vector()) {
            (false, _) => None,
            (true, false) => Some(self),
            (true, true) => Value::maybe(llvm!(sys::irmut_splat_value(self.0))),
        }
    }

    /// The lanes of a constant: one for a scalar or a splat.
    pub fn lane_values(self) -> Option<Vec<Value<'m>>> {
        match self.splat_value() {
            Some(lane) => Some(vec![lane]),
            None if self.ty().member_count() == 0 => None,
            None => (0..self.ty().member_count()).map(|lane| self.member(lane)).collect(),
        }
    }
}

impl Module {
    /// An `[N x i8]` with these bytes and a closing NUL.
    pub fn const_string(&self, text: &[u8]) -> Value<'_> {
        Value::wrap(llvm!(LLVMConstStringInContext2(self.context(), text.as_ptr().cast(), text.len(), 0)))
    }
}
