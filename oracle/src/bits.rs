//! Bit patterns of any width, with no allocation up to 64 bits.

use std::sync::Arc;

use num_bigint::BigUint;

/// An unsigned bit pattern. Its width is known from its type, not stored.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Bits {
    Word(u64),
    /// Always above `u64::MAX`, so that equal patterns compare equal.
    Wide(Arc<BigUint>),
}

use Bits::{Wide, Word};

/// Keeps big-integer code out of line, so that the code for words can be inlined.
#[cold]
#[inline(never)]
fn wide(compute: impl FnOnce() -> BigUint) -> Bits {
    Bits::from(compute())
}

impl Bits {
    pub const ZERO: Self = Word(0);

    #[inline]
    pub fn ones(width: u32) -> Self {
        match width {
            0 => Word(0),
            1..=64 => Word(u64::MAX >> (64 - width)),
            _ => wide(|| (BigUint::from(1u8) << width) - 1u8),
        }
    }

    #[inline]
    pub fn bit(index: u32) -> Self {
        Word(1).shl(index)
    }

    pub fn big(&self) -> BigUint {
        match self {
            Word(word) => BigUint::from(*word),
            Wide(wide) => (**wide).clone(),
        }
    }

    /// The low 64 bits.
    #[inline]
    pub fn low(&self) -> u64 {
        match self {
            Word(word) => *word,
            Wide(wide) => wide.iter_u64_digits().next().unwrap_or(0),
        }
    }

    /// The value, or `u64::MAX` if it is larger.
    pub fn saturated(&self) -> u64 {
        match self {
            Word(word) => *word,
            Wide(_) => u64::MAX,
        }
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self, Word(0))
    }

    #[inline]
    pub fn test(&self, index: u32) -> bool {
        match self {
            Word(word) => index < 64 && word >> index & 1 == 1,
            Wide(wide) => wide.bit(index.into()),
        }
    }

    pub fn count_ones(&self) -> u32 {
        match self {
            Word(word) => word.count_ones(),
            Wide(wide) => wide.count_ones() as u32,
        }
    }

    /// The position of the highest set bit, plus one.
    pub fn length(&self) -> u32 {
        match self {
            Word(word) => 64 - word.leading_zeros(),
            Wide(wide) => wide.bits() as u32,
        }
    }

    pub fn lowest_set(&self) -> Option<u32> {
        match self {
            Word(word) => (*word != 0).then(|| word.trailing_zeros()),
            Wide(wide) => wide.trailing_zeros().map(|count| count as u32),
        }
    }

    #[inline]
    pub fn and(&self, other: &Self) -> Self {
        match (self, other) {
            (Wide(a), Wide(b)) => wide(|| &**a & &**b),
            _ => Word(self.low() & other.low()),
        }
    }

    #[inline]
    pub fn or(&self, other: &Self) -> Self {
        match (self, other) {
            (Word(a), Word(b)) => Word(a | b),
            _ => wide(|| self.big() | other.big()),
        }
    }

    #[inline]
    pub fn xor(&self, other: &Self) -> Self {
        match (self, other) {
            (Word(a), Word(b)) => Word(a ^ b),
            _ => wide(|| self.big() ^ other.big()),
        }
    }

    #[inline]
    pub fn without(&self, other: &Self) -> Self {
        self.xor(&self.and(other))
    }

    /// Shifts left, losing nothing.
    #[inline]
    pub fn shl(&self, count: u32) -> Self {
        match self {
            Word(0) => Word(0),
            Word(word) if count <= word.leading_zeros() => Word(word << count),
            _ => wide(|| self.big() << count),
        }
    }

    #[inline]
    pub fn shr(&self, count: u32) -> Self {
        match self {
            Word(word) => Word(word.checked_shr(count).unwrap_or(0)),
            Wide(big) => wide(|| &**big >> count),
        }
    }

    #[inline]
    pub fn truncate(&self, width: u32) -> Self {
        match self {
            Word(word) => Word(word & !u64::MAX.checked_shl(width).unwrap_or(0)),
            Wide(_) => self.and(&Self::ones(width)),
        }
    }

    #[inline]
    pub fn field(&self, start: u32, width: u32) -> Self {
        self.shr(start).truncate(width)
    }

    /// Sign-extends or truncates.
    #[inline]
    pub fn resize_signed(&self, from: u32, to: u32) -> Self {
        if to > from && self.test(from - 1) {
            self.or(&Self::ones(to - from).shl(from))
        } else {
            self.truncate(to)
        }
    }

    pub fn wrapping_add(&self, other: &Self, width: u32) -> Self {
        match (self, other) {
            (Word(a), Word(b)) if width <= 64 => Word(a.wrapping_add(*b)),
            _ => wide(|| self.big() + other.big()),
        }
        .truncate(width)
    }

    pub fn not(&self, width: u32) -> Self {
        self.xor(&Self::ones(width))
    }

    pub fn negate(&self, width: u32) -> Self {
        self.not(width).wrapping_add(&Word(1), width)
    }

    pub fn from_signed(value: i64, width: u32) -> Self {
        Word(value as u64).resize_signed(64, width)
    }

    pub fn below(&self, other: &Self) -> bool {
        match (self, other) {
            (Word(a), Word(b)) => a < b,
            _ => self.big() < other.big(),
        }
    }
}

impl From<BigUint> for Bits {
    fn from(value: BigUint) -> Self {
        u64::try_from(&value).map_or_else(|_| Wide(Arc::new(value)), Word)
    }
}

impl From<u64> for Bits {
    fn from(value: u64) -> Self {
        Word(value)
    }
}

impl From<bool> for Bits {
    fn from(value: bool) -> Self {
        Word(value.into())
    }
}
