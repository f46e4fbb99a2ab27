//! The types that a recipe accepts for its `T`.

use irmut_ir::{FloatKind, Type};
use irmut_mutation::Site;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Number,
    Scalar,
    Int,
    ScalarInt,
    /// From 8 to 64 bits, so that both narrower and wider types exist.
    Mid,
    /// 16, 32 or 64 bits: whole pairs of bytes, and the size of some float.
    Word,
    I32,
    I64,
    Bool,
    Float,
    /// float or double, so that both narrower and wider formats exist.
    MidFloat,
    /// A scalar float or double, as C's library takes them.
    CFloat,
    /// Fixed or scalable.
    AnyVector,
    Vector,
    IntVector,
    FloatVector,
}

use Class::*;

impl Class {
    pub const ALL: [Self; 16] = [
        Number,
        Scalar,
        Int,
        ScalarInt,
        Mid,
        Word,
        I32,
        I64,
        Bool,
        Float,
        MidFloat,
        CFloat,
        AnyVector,
        Vector,
        IntVector,
        FloatVector,
    ];
    const NAMES: [&str; 16] = [
        "num", "scalar", "int", "sint", "mid", "word", "i32", "i64", "bool", "float", "midfloat", "cfloat",
        "anyvec", "vec", "ivec", "fvec",
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
    }

    pub fn accepts(self, ty: Type<'_>) -> bool {
        let (width, lanes) = (ty.int_width().unwrap_or(0), ty.lanes());
        // Masks and constants are spelled out lane by lane.
        if !ty.is_number() || lanes.is_some_and(|lanes| lanes > 64) || width > 1024 {
            return false;
        }
        let is_fixed = lanes.is_some() && !ty.is_scalable();
        let is_c_format = matches!(ty.float_kind(), Some(FloatKind::Float | FloatKind::Double));
        match self {
            Number => true,
            Scalar => lanes.is_none(),
            Int => width > 0,
            ScalarInt => width > 1 && lanes.is_none(),
            Mid => (8..=64).contains(&width),
            Word => matches!(width, 16 | 32 | 64),
            I32 => width == 32 && lanes.is_none(),
            I64 => width == 64 && lanes.is_none(),
            Bool => width == 1,
            Float => width == 0,
            MidFloat => is_c_format,
            CFloat => is_c_format && lanes.is_none(),
            AnyVector => lanes.is_some(),
            Vector => is_fixed,
            IntVector => is_fixed && width > 0,
            FloatVector => is_fixed && width == 0,
        }
    }

    /// A type that it accepts, often one that the site already has.
    pub fn some_type<'m>(self, site: &Site<'_, 'm>) -> Type<'m> {
        let existing = site.existing(|value| self.accepts(value.ty())).filter(|_| site.rng().chance(60));
        existing.map(|value| value.ty()).unwrap_or_else(|| {
            std::iter::repeat_with(|| site.mutation().number_type())
                .find(|&ty| self.accepts(ty))
                .expect("the draws never end")
        })
    }
}
