//! Choosing types: mostly the everyday ones, sometimes the odd ones.

use irmut_ir::{FloatKind, Type};

use crate::Mutation;

#[rustfmt::skip]
const WIDTHS: &[(u32, u32)] = &[
    (5, 1), (24, 8), (10, 16), (32, 32), (16, 64), (3, 128), (1, 2), (1, 3), (2, 4), (1, 5), (1, 7), (1, 12), (1, 24), (1, 33), (1, 65),
];

const FORMATS: &[(u32, FloatKind)] = &[
    (40, FloatKind::Float),
    (40, FloatKind::Double),
    (10, FloatKind::Half),
    (4, FloatKind::BFloat),
    (3, FloatKind::Fp128),
];

const LANES: &[(u32, u32)] = &[(3, 1), (36, 2), (5, 3), (40, 4), (12, 8), (3, 16)];

// A back end goes wrong most where it must widen, split or soften a type.
#[rustfmt::skip]
const BACK_END_WIDTHS: &[(u32, u32)] = &[
    (7, 1), (16, 8), (14, 16), (16, 32), (16, 64), (11, 128), (1, 2), (1, 3), (2, 4), (1, 7), (1, 12), (2, 24), (2, 33), (2, 48), (2, 65),
    (1, 96), (1, 129), (2, 256),
];

const BACK_END_FORMATS: &[(u32, FloatKind)] = &[
    (22, FloatKind::Float),
    (20, FloatKind::Double),
    (27, FloatKind::Half),
    (23, FloatKind::BFloat),
    (8, FloatKind::Fp128),
];

const BACK_END_LANES: &[(u32, u32)] =
    &[(8, 1), (24, 2), (12, 3), (24, 4), (3, 5), (2, 6), (2, 7), (14, 8), (8, 16), (3, 32)];

impl<'m> Mutation<'m> {
    fn widths(&self) -> &'static [(u32, u32)] {
        if self.is_for_back_end { BACK_END_WIDTHS } else { WIDTHS }
    }

    fn formats(&self) -> &'static [(u32, FloatKind)] {
        if self.is_for_back_end { BACK_END_FORMATS } else { FORMATS }
    }

    /// A scalar integer type.
    pub fn int_type(&self) -> Type<'m> {
        self.module().int_type(self.rng().weighted(self.widths()))
    }

    /// A scalar integer type whose width `fits`, if any usual one does.
    pub fn int_type_where(&self, fits: impl Fn(u32) -> bool) -> Option<Type<'m>> {
        let weights = self.widths().iter().map(|&(weight, bits)| if fits(bits) { weight.into() } else { 0 });
        self.rng().weighted_index(weights).map(|index| self.module().int_type(self.widths()[index].1))
    }

    /// A scalar floating-point type.
    pub fn float_type(&self) -> Type<'m> {
        self.module().float_type(self.rng().weighted(self.formats()))
    }

    /// C's `long double`, if the module is for a target that has a type of its own for it.
    pub fn long_double(&self) -> Option<Type<'m>> {
        self.module().is_for(&["x86_64", "i686"]).then(|| self.module().float_type(FloatKind::X86Fp80))
    }

    /// A scalar floating-point type whose size in bits `fits`, if any usual one does.
    pub fn float_type_where(&self, fits: impl Fn(u32) -> bool) -> Option<Type<'m>> {
        let weights =
            self.formats().iter().map(|&(weight, kind)| if fits(kind.bits()) { weight.into() } else { 0 });
        self.rng().weighted_index(weights).map(|index| self.module().float_type(self.formats()[index].1))
    }

    /// A number of lanes.
    pub fn lane_count(&self) -> u32 {
        self.rng().weighted(if self.is_for_back_end { BACK_END_LANES } else { LANES })
    }

    /// A vector of `scalar`, now and then a scalable one.
    pub fn vector_type(&self, scalar: Type<'m>) -> Type<'m> {
        let lanes = self.lane_count();
        scalar.vector(lanes, self.scalable_vectors && lanes.is_power_of_two() && self.rng().chance(6))
    }

    /// An integer or floating-point type, scalar or vector.
    pub fn number_type(&self) -> Type<'m> {
        let (percent_int, percent_vector) = if self.is_for_back_end { (55, 55) } else { (70, 22) };
        let scalar = if self.rng().chance(percent_int) { self.int_type() } else { self.float_type() };
        if self.rng().chance(percent_vector) { self.vector_type(scalar) } else { scalar }
    }
}
