//! The two native types, and the narrower formats that they can emulate.

use std::ops::{Add, Div, Mul, RangeInclusive, Sub};

/// A native floating-point type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// `float`.
    Binary32,
    /// `double`.
    Binary64,
}

impl Width {
    /// The type's own format, which rounds nothing.
    pub const fn full(self) -> Format {
        match self {
            Self::Binary32 => Format { precision: 23, range: 8 },
            Self::Binary64 => Format { precision: 52, range: 11 },
        }
    }

    /// The size of a value.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Binary32 => 4,
            Self::Binary64 => 8,
        }
    }
}

/// A precision or range that its type cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{value} is outside {} to {}", .limits.start(), .limits.end())]
pub struct LimitError {
    value: i64,
    limits: RangeInclusive<u8>,
}

fn within(value: i64, limits: RangeInclusive<u8>) -> Result<u8, LimitError> {
    u8::try_from(value).ok().filter(|value| limits.contains(value)).ok_or(LimitError { value, limits })
}

/// The field sizes of a binary floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub(crate) precision: u8,
    pub(crate) range: u8,
}

impl Format {
    /// A format that fits in `width`.
    pub fn new(width: Width, precision: i64, range: i64) -> Result<Self, LimitError> {
        width.full().with_precision(width, precision)?.with_range(width, range)
    }

    /// The fraction bits, without the hidden one.
    pub fn precision(self) -> u8 {
        self.precision
    }

    /// The exponent bits.
    pub fn range(self) -> u8 {
        self.range
    }

    pub(crate) fn with_precision(self, width: Width, precision: i64) -> Result<Self, LimitError> {
        Ok(Self { precision: within(precision, 1..=width.full().precision)?, ..self })
    }

    pub(crate) fn with_range(self, width: Width, range: i64) -> Result<Self, LimitError> {
        Ok(Self { range: within(range, 2..=width.full().range)?, ..self })
    }

    pub(crate) const fn max_exponent(self) -> i32 {
        (1 << (self.range - 1)) - 1
    }
}

/// A format for each native type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Formats {
    /// What `float` emulates.
    pub binary32: Format,
    /// What `double` emulates.
    pub binary64: Format,
}

impl Formats {
    /// Both types at their own width.
    pub const FULL: Self = Self { binary32: Width::Binary32.full(), binary64: Width::Binary64.full() };

    #[inline]
    pub(crate) fn of(self, width: Width) -> Format {
        if width == Width::Binary32 { self.binary32 } else { self.binary64 }
    }

    pub(crate) fn of_mut(&mut self, width: Width) -> &mut Format {
        match width {
            Width::Binary32 => &mut self.binary32,
            Width::Binary64 => &mut self.binary64,
        }
    }
}

/// `f32` or `f64`.
pub trait Float:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + sealed::Bits
{
}

pub(crate) mod sealed {
    pub trait Bits {
        const WIDTH: super::Width;
        fn bits(self) -> u64;
        fn with_bits(bits: u64) -> Self;
        fn fused(self, factor: Self, addend: Self) -> Self;
    }
}

macro_rules! float {
    ($float:ty, $width:ident) => {
        impl Float for $float {}

        impl sealed::Bits for $float {
            const WIDTH: Width = Width::$width;
            #[inline]
            fn bits(self) -> u64 {
                self.to_bits().into()
            }
            #[inline]
            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }
            #[inline]
            fn fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }
        }
    };
}
float!(f32, Binary32);
float!(f64, Binary64);
