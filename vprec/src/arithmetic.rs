//! The settings of rounding, and the operations under them.

use crate::rounder::Rounder;
use crate::{Float, Format, Formats, Width};

/// Which values of an operation or call are rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// None.
    Ieee,
    /// Operands and arguments: `ib`.
    Inbound,
    /// Results: `ob`.
    Outbound,
    /// Both.
    Full,
}

impl Mode {
    pub(crate) fn rounds(self, direction: Direction) -> bool {
        match direction {
            Direction::Input => matches!(self, Self::Inbound | Self::Full),
            Direction::Output => matches!(self, Self::Outbound | Self::Full),
        }
    }
}

/// What limits the bits that a value keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorMode {
    /// The precision.
    Relative,
    /// [`Arithmetic::absolute_exponent`].
    Absolute,
    /// Whichever keeps fewer.
    All,
}

/// Whether a value goes into an operation or call, or comes out of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Direction {
    Input,
    Output,
}

/// How operations are rounded. The default rounds nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arithmetic {
    /// The formats of operations.
    pub formats: Formats,
    /// Which values are rounded.
    pub mode: Mode,
    /// What limits their bits.
    pub error_mode: ErrorMode,
    /// Unless the error mode is relative, values are multiples of two to this power.
    pub absolute_exponent: i16,
    /// Whether subnormal inputs become zero.
    pub daz: bool,
    /// Whether subnormal outputs become zero.
    pub ftz: bool,
}

impl Default for Arithmetic {
    fn default() -> Self {
        Self {
            formats: Formats::FULL,
            mode: Mode::Outbound,
            error_mode: ErrorMode::Relative,
            absolute_exponent: -1022,
            daz: false,
            ftz: false,
        }
    }
}

impl Arithmetic {
    /// Rounds `value` to `format`, whatever the mode.
    pub fn round<T: Float>(&self, value: T, format: Format, direction: Direction) -> T {
        Rounder::new(self, T::WIDTH, format).round(value, direction)
    }

    pub(crate) fn rounder(&self, width: Width) -> Rounder {
        Rounder::new(self, width, self.formats.of(width))
    }

    /// Runs a native operation between the roundings that the mode asks for.
    pub fn apply<T: Float, const N: usize>(&self, operands: [T; N], native: impl FnOnce([T; N]) -> T) -> T {
        self.rounder(T::WIDTH).apply(operands, native)
    }

    /// `a + b`.
    pub fn add<T: Float>(&self, a: T, b: T) -> T {
        self.apply([a, b], |[a, b]| a + b)
    }

    /// `a - b`.
    pub fn sub<T: Float>(&self, a: T, b: T) -> T {
        self.apply([a, b], |[a, b]| a - b)
    }

    /// `a * b`.
    pub fn mul<T: Float>(&self, a: T, b: T) -> T {
        self.apply([a, b], |[a, b]| a * b)
    }

    /// `a / b`.
    pub fn div<T: Float>(&self, a: T, b: T) -> T {
        self.apply([a, b], |[a, b]| a / b)
    }

    /// `a * b + c`, fused.
    pub fn fma<T: Float>(&self, a: T, b: T, c: T) -> T {
        self.apply([a, b, c], |[a, b, c]| a.fused(b, c))
    }

    /// Converts a `double` to a `float`. The `double` is rounded, once, and then converted natively.
    pub fn cast(&self, value: f64) -> f32 {
        self.cast_rounder().cast(value)
    }

    pub(crate) fn cast_rounder(&self) -> Rounder {
        let (operand, limit) = (self.formats.binary64, Width::Binary32.full());
        let narrowed = Format {
            precision: operand.precision.min(limit.precision),
            range: operand.range.min(limit.range),
        };
        Rounder::new(
            self,
            Width::Binary64,
            if self.mode == Mode::Inbound { narrowed } else { self.formats.binary32 },
        )
    }
}
