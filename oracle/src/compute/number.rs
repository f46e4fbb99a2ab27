//! Mathematical integers, so that each operation is written once for all widths.

use std::ops::{Add, Div, Neg, Rem, Shl, Shr, Sub};

use num_bigint::BigInt;

use crate::bits::Bits;
use crate::program::Sign;

pub(crate) trait Number:
    Clone
    + Ord
    + From<u8>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Div<Output = Self>
    + Rem<Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    fn read(bits: &Bits, width: u32, sign: Sign) -> Self;
    /// The low bits of the two's complement.
    fn wrap(&self, width: u32) -> Bits;
    fn times(self, other: Self) -> Self;

    /// The least and the greatest value of a type.
    #[inline]
    fn limits(width: u32, sign: Sign) -> (Self, Self) {
        let one = || Self::from(1);
        match sign {
            Sign::Unsigned => (Self::from(0), (one() << width) - one()),
            Sign::Signed => (-(one() << (width - 1)), (one() << (width - 1)) - one()),
        }
    }

    #[inline]
    fn fits(&self, width: u32, sign: Sign) -> bool {
        let (least, greatest) = Self::limits(width, sign);
        least <= *self && *self <= greatest
    }
}

/// For widths up to 64.
impl Number for i128 {
    #[inline]
    fn read(bits: &Bits, width: u32, sign: Sign) -> Self {
        match sign {
            Sign::Unsigned => bits.low().into(),
            Sign::Signed => ((bits.low() << (64 - width)) as i64 >> (64 - width)).into(),
        }
    }

    #[inline]
    fn wrap(&self, width: u32) -> Bits {
        Bits::from(*self as u64 & (u64::MAX >> (64 - width)))
    }

    /// Only an unsigned product can need bit 127. Clearing it keeps the low bits, and setting
    /// bit 126 keeps the product too large for any type.
    #[inline]
    fn times(self, other: Self) -> Self {
        self.checked_mul(other).unwrap_or_else(|| self.wrapping_mul(other) & Self::MAX | 1 << 126)
    }
}

impl Number for BigInt {
    fn read(bits: &Bits, width: u32, sign: Sign) -> Self {
        let value = Self::from(bits.big());
        if sign == Sign::Signed && bits.test(width - 1) { value - (Self::from(1) << width) } else { value }
    }

    fn wrap(&self, width: u32) -> Bits {
        Bits::from((self & Self::from(Bits::ones(width).big())).into_parts().1)
    }

    fn times(self, other: Self) -> Self {
        self * other
    }
}
