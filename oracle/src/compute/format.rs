//! IEEE 754 binary interchange formats.

use crate::bits::Bits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Format {
    pub exponent_bits: u32,
    /// Not counting the implicit bit.
    pub fraction_bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Zero,
    Subnormal,
    Normal,
    Infinite,
    Nan,
}

impl Format {
    pub const HALF: Self = Self { exponent_bits: 5, fraction_bits: 10 };
    pub const BFLOAT: Self = Self { exponent_bits: 8, fraction_bits: 7 };
    pub const FLOAT: Self = Self { exponent_bits: 8, fraction_bits: 23 };
    pub const DOUBLE: Self = Self { exponent_bits: 11, fraction_bits: 52 };
    /// `x86_fp80` without its integer bit, which only memory and `bitcast` show.
    pub const EXTENDED: Self = Self { exponent_bits: 15, fraction_bits: 63 };
    pub const QUAD: Self = Self { exponent_bits: 15, fraction_bits: 112 };

    #[inline]
    pub fn width(self) -> u32 {
        1 + self.exponent_bits + self.fraction_bits
    }

    /// The 80 bits of an [extended](Self::EXTENDED) number, with `integer_bit` put in.
    pub fn to_x87(bits: &Bits, integer_bit: bool) -> Bits {
        bits.shr(63).shl(1).or(&integer_bit.into()).shl(63).or(&bits.truncate(63))
    }

    /// `None` for a pattern that no operation makes, on which LLVM and the processor disagree.
    pub fn from_x87(bits: &Bits) -> Option<Bits> {
        let number = bits.shr(64).shl(63).or(&bits.truncate(63));
        (bits.test(63) == (Self::EXTENDED.biased_exponent(&number) != 0)).then_some(number)
    }

    pub fn bias(self) -> i64 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    pub fn sign_bit(self) -> Bits {
        Bits::bit(self.width() - 1)
    }

    pub fn quiet_bit(self) -> Bits {
        Bits::bit(self.fraction_bits - 1)
    }

    pub fn infinity(self) -> Bits {
        Bits::ones(self.exponent_bits).shl(self.fraction_bits)
    }

    pub fn preferred_nan(self) -> Bits {
        self.infinity().or(&self.quiet_bit())
    }

    #[inline]
    pub fn is_negative(self, bits: &Bits) -> bool {
        bits.test(self.width() - 1)
    }

    pub fn with_sign(self, bits: &Bits, negative: bool) -> Bits {
        if self.is_negative(bits) == negative { bits.clone() } else { bits.xor(&self.sign_bit()) }
    }

    #[inline]
    pub fn biased_exponent(self, bits: &Bits) -> u64 {
        bits.field(self.fraction_bits, self.exponent_bits).low()
    }

    #[inline]
    pub fn fraction(self, bits: &Bits) -> Bits {
        bits.truncate(self.fraction_bits)
    }

    #[inline]
    pub fn class(self, bits: &Bits) -> Class {
        let (exponent, fraction_is_zero) = match bits {
            Bits::Word(word) if self.width() <= 64 => (
                word >> self.fraction_bits & ((1 << self.exponent_bits) - 1),
                word.trailing_zeros() >= self.fraction_bits,
            ),
            _ => (self.biased_exponent(bits), self.fraction(bits).is_zero()),
        };
        match (exponent == 0, exponent == (1 << self.exponent_bits) - 1, fraction_is_zero) {
            (true, _, true) => Class::Zero,
            (true, _, false) => Class::Subnormal,
            (_, true, true) => Class::Infinite,
            (_, true, false) => Class::Nan,
            _ => Class::Normal,
        }
    }

    pub fn is_nan(self, bits: &Bits) -> bool {
        self.class(bits) == Class::Nan
    }

    pub fn is_signalling(self, bits: &Bits) -> bool {
        self.is_nan(bits) && !bits.test(self.fraction_bits - 1)
    }

    /// The bit that stands for this number in a mask of `llvm.is.fpclass`.
    pub fn class_mask(self, bits: &Bits) -> u32 {
        let rank = match self.class(bits) {
            Class::Nan => return if self.is_signalling(bits) { 1 } else { 2 },
            Class::Zero => 0,
            Class::Subnormal => 1,
            Class::Normal => 2,
            Class::Infinite => 3,
        };
        if self.is_negative(bits) { 32 >> rank } else { 64 << rank }
    }
}
