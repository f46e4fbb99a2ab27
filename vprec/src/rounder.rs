//! Rounding itself, with all that depends only on the settings worked out beforehand.

use crate::{Arithmetic, Direction, ErrorMode, Float, Format, Width};

/// How to round the values of one native type. Exponents are held as that type's exponent fields.
///
/// It fits in a word, so that the C runtime can read it without a lock.
#[derive(Clone, Copy)]
pub(crate) struct Rounder {
    /// The low bits that a normal value loses.
    dropped_bits: u8,
    flags: u8,
    /// The least and greatest exponents of the format's normal values.
    lowest: u16,
    highest: u16,
    /// The exponent of the values whose last place is the absolute step.
    absolute: i16,
}

const ROUNDS: [u8; 2] = [1, 2];
const FLUSHES: [u8; 2] = [4, 8];
const ABSOLUTE: u8 = 16;

/// The nearest multiple of `2^dropped`, ties to even.
#[inline(always)]
fn drop_bits(value: u64, dropped: u32) -> u64 {
    let low = (1 << dropped) - 1;
    let odd = (value >> dropped) & 1 & low;
    (value + (low >> 1) + odd) & !low
}

impl Rounder {
    pub fn new(arithmetic: &Arithmetic, width: Width, format: Format) -> Self {
        let native = width.full();
        let (bias, max_exponent) = (native.max_exponent(), format.max_exponent().min(native.max_exponent()));
        let is_absolute = arithmetic.error_mode != ErrorMode::Relative;
        let flags = [
            (ROUNDS[0], arithmetic.mode.rounds(Direction::Input)),
            (ROUNDS[1], arithmetic.mode.rounds(Direction::Output)),
            (FLUSHES[0], arithmetic.daz),
            (FLUSHES[1], arithmetic.ftz),
            (ABSOLUTE, is_absolute),
        ];
        let offset = (bias + i32::from(native.precision)) as i16;
        Self {
            dropped_bits: match arithmetic.error_mode {
                ErrorMode::Absolute => 0,
                ErrorMode::Relative | ErrorMode::All => native.precision.saturating_sub(format.precision),
            },
            flags: flags.iter().filter(|(_, set)| *set).map(|(flag, _)| flag).sum(),
            lowest: (bias + 1 - max_exponent) as u16,
            highest: (bias + max_exponent) as u16,
            absolute: if is_absolute { arithmetic.absolute_exponent.saturating_add(offset) } else { 0 },
        }
    }

    /// Never zero.
    pub fn to_word(self) -> u64 {
        let parts = [
            u16::from_le_bytes([self.dropped_bits, self.flags]),
            self.lowest,
            self.highest,
            self.absolute as u16,
        ];
        parts.iter().rev().fold(0, |word, &part| word << 16 | u64::from(part))
    }

    #[inline(always)]
    pub fn from_word(word: u64) -> Self {
        Self {
            dropped_bits: word as u8,
            flags: (word >> 8) as u8,
            lowest: (word >> 16) as u16,
            highest: (word >> 32) as u16,
            absolute: (word >> 48) as i16,
        }
    }

    /// Rounds `value`, whatever the mode.
    #[inline(always)]
    pub fn round<T: Float>(self, value: T, direction: Direction) -> T {
        let Format { precision: fraction_bits, range } = T::WIDTH.full();
        let special = (1 << range) - 1;
        let exponent = (value.bits() >> fraction_bits) as i32 & special;
        let (lowest, highest) = (i32::from(self.lowest), i32::from(self.highest));
        if (lowest..highest).contains(&exponent) && self.flags & ABSOLUTE == 0 {
            // Most values: normal, and with room for a carry into the exponent.
            return T::with_bits(drop_bits(value.bits(), self.dropped_bits.into()));
        }

        let sign = value.bits() & (1 << (fraction_bits + range));
        let infinity = T::with_bits(sign | (special as u64) << fraction_bits);
        if exponent > highest {
            return if exponent == special { value } else { infinity };
        }
        if exponent < lowest && self.flags & FLUSHES[direction as usize] != 0 {
            return T::with_bits(sign);
        }

        // A native subnormal has the scale of exponent 1, without the hidden bit.
        let scale = exponent.max(1);
        let above_significand = ((scale - 1) as u64) << fraction_bits;
        let relative = i32::from(self.dropped_bits) + (lowest - scale).max(0);
        let dropped = relative.max(i32::from(self.absolute) - scale).min(i32::from(fraction_bits) + 2);
        let magnitude = match drop_bits((value.bits() ^ sign) - above_significand, dropped as u32) {
            0 => 0,
            significand => above_significand + significand,
        };
        if (magnitude >> fraction_bits) as i32 > highest { infinity } else { T::with_bits(sign | magnitude) }
    }

    /// Rounds `value` if the mode asks for it.
    #[inline(always)]
    pub fn pass<T: Float>(self, value: T, direction: Direction) -> T {
        if self.flags & ROUNDS[direction as usize] != 0 { self.round(value, direction) } else { value }
    }

    /// Runs a native operation between the roundings that the mode asks for.
    #[inline(always)]
    pub fn apply<T: Float, const N: usize>(
        self,
        mut operands: [T; N],
        native: impl FnOnce([T; N]) -> T,
    ) -> T {
        for operand in &mut operands {
            *operand = self.pass(*operand, Direction::Input);
        }
        self.pass(native(operands), Direction::Output)
    }

    /// Converts a `double` with a rounder from [`Arithmetic::cast_rounder`].
    pub fn cast(self, value: f64) -> f32 {
        let rounds_output = self.flags & ROUNDS[Direction::Output as usize] != 0;
        self.pass(value, if rounds_output { Direction::Output } else { Direction::Input }) as f32
    }
}
