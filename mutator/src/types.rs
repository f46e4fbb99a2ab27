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

impl<'m> Mutation<'m> {
    /// A scalar integer type.
    pub fn int_type(&self) -> Type<'m> {
        self.module().int_type(self.rng().weighted(WIDTHS))
    }

    /// A scalar integer type whose width `fits`, if any usual one does.
    pub fn int_type_where(&self, fits: impl Fn(u32) -> bool) -> Option<Type<'m>> {
        let weights = WIDTHS.iter().map(|&(weight, bits)| if fits(bits) { weight.into() } else { 0 });
        self.rng().weighted_index(weights).map(|index| self.module().int_type(WIDTHS[index].1))
    }

    /// A scalar floating-point type.
    pub fn float_type(&self) -> Type<'m> {
        self.module().float_type(self.rng().weighted(FORMATS))
    }

    /// A scalar floating-point type whose size in bits `fits`, if any usual one does.
    pub fn float_type_where(&self, fits: impl Fn(u32) -> bool) -> Option<Type<'m>> {
        let weights = FORMATS.iter().map(|&(weight, kind)| if fits(kind.bits()) { weight.into() } else { 0 });
        self.rng().weighted_index(weights).map(|index| self.module().float_type(FORMATS[index].1))
    }

    /// A number of lanes.
    pub fn lane_count(&self) -> u32 {
        self.rng().weighted(LANES)
    }

    /// A vector of `scalar`, now and then a scalable one.
    pub fn vector_type(&self, scalar: Type<'m>) -> Type<'m> {
        let lanes = self.lane_count();
        scalar.vector(lanes, self.scalable_vectors && lanes.is_power_of_two() && self.rng().chance(6))
    }

    /// An integer or floating-point type, scalar or vector.
    pub fn number_type(&self) -> Type<'m> {
        let scalar = if self.rng().chance(70) { self.int_type() } else { self.float_type() };
        if self.rng().chance(22) { self.vector_type(scalar) } else { scalar }
    }
}
