//! Floating point in software: compute exactly with big integers, then round once.

use num_bigint::{BigInt, BigUint, Sign as BigSign};

use super::format::{Class, Format};
use crate::bits::Bits;
use crate::program::{Arithmetic, Rounding};

/// The finite number `magnitude * 2^exponent`, with a sign even when it is zero.
#[derive(Clone, Debug)]
pub(crate) struct Exact {
    pub negative: bool,
    pub magnitude: BigUint,
    pub exponent: i64,
}

impl Exact {
    /// `bits` must be finite.
    pub fn decode(format: Format, bits: &Bits) -> Self {
        let biased = format.biased_exponent(bits) as i64;
        let mut magnitude = format.fraction(bits).big();
        magnitude.set_bit(format.fraction_bits.into(), biased != 0);
        let exponent = biased.max(1) - format.bias() - i64::from(format.fraction_bits);
        Self { negative: format.is_negative(bits), magnitude, exponent }
    }

    pub fn from_integer(integer: BigInt) -> Self {
        let (sign, magnitude) = integer.into_parts();
        Self { negative: sign == BigSign::Minus, magnitude, exponent: 0 }
    }

    /// The `e` for which the magnitude lies in `[2^(e-1), 2^e)`.
    pub fn binade(&self) -> i64 {
        self.exponent + self.magnitude.bits() as i64
    }

    /// The magnitude in whole units of `2^unit`.
    fn in_units(&self, unit: i64, rounding: Rounding) -> BigUint {
        if unit <= self.exponent {
            return &self.magnitude << (self.exponent - unit) as u64;
        }
        let dropped = (unit - self.exponent) as u64;
        let kept = &self.magnitude >> dropped;
        let half = self.magnitude.bit(dropped - 1);
        let rest = self.magnitude.trailing_zeros().is_some_and(|zeros| zeros < dropped - 1);
        let away = match rounding {
            Rounding::NearestEven => half && (rest || kept.bit(0)),
            Rounding::NearestAway => half,
            Rounding::TowardZero => false,
            Rounding::Down => self.negative && (half || rest),
            Rounding::Up => !self.negative && (half || rest),
        };
        kept + u8::from(away)
    }

    fn signed(&self, magnitude: BigUint) -> BigInt {
        BigInt::from_biguint(if self.negative { BigSign::Minus } else { BigSign::Plus }, magnitude)
    }

    pub fn to_integer(&self, rounding: Rounding) -> BigInt {
        self.signed(self.in_units(0, rounding))
    }

    /// Rounds to nearest, ties to even.
    pub fn encode(&self, format: Format) -> Bits {
        self.encode_in(format, Rounding::NearestEven)
    }

    pub fn encode_in(&self, format: Format, rounding: Rounding) -> Bits {
        let inwards = [Rounding::TowardZero, if self.negative { Rounding::Up } else { Rounding::Down }];
        let magnitude = if self.magnitude == BigUint::ZERO {
            Bits::ZERO
        } else if self.binade() > format.bias() + 1 {
            Bits::from(format.infinity().big() - u8::from(inwards.contains(&rounding)))
        } else {
            let leading = (self.binade() - 1).max(1 - format.bias());
            let significand = self.in_units(leading - i64::from(format.fraction_bits), rounding);
            // The implicit bit, and any carry out of rounding, add themselves to the exponent field.
            let field = BigUint::from((leading + format.bias() - 1) as u64);
            Bits::from((field << format.fraction_bits) + significand)
        };
        format.with_sign(&magnitude, self.negative)
    }

    fn plus(&self, other: &Self, rounding: Rounding) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let [a, b] = [self, other].map(|term| term.signed(term.in_units(exponent, Rounding::TowardZero)));
        let sum = Self::from_integer(a + b);
        // A sum of zero has its terms' sign if they agree, and else that of the way in which the mode rounds.
        let cancels_down =
            rounding == Rounding::Down && sum.magnitude == BigUint::ZERO && self.negative != other.negative;
        Self { negative: sum.negative || self.negative && other.negative || cancels_down, exponent, ..sum }
    }

    fn times(&self, other: &Self) -> Self {
        Self {
            negative: self.negative != other.negative,
            magnitude: &self.magnitude * &other.magnitude,
            exponent: self.exponent + other.exponent,
        }
    }

    /// Appends a bit that says whether anything was cut off, which is all that rounding needs.
    fn truncated(negative: bool, magnitude: BigUint, exponent: i64, inexact: bool) -> Self {
        Self { negative, magnitude: (magnitude << 1u8) + u8::from(inexact), exponent: exponent - 1 }
    }

    fn over(&self, divisor: &Self, precision: u32) -> Self {
        let extra = divisor.magnitude.bits() + u64::from(precision) + 2;
        let dividend = &self.magnitude << extra;
        let quotient = &dividend / &divisor.magnitude;
        let inexact = &quotient * &divisor.magnitude != dividend;
        let exponent = self.exponent - divisor.exponent - extra as i64;
        Self::truncated(self.negative != divisor.negative, quotient, exponent, inexact)
    }

    fn root(&self, precision: u32) -> Self {
        let extra = 2 * (i64::from(precision) + 2) + (self.exponent & 1);
        let square = &self.magnitude << extra as u64;
        let root = square.sqrt();
        let inexact = &root * &root != square;
        Self::truncated(self.negative, root, (self.exponent - extra) / 2, inexact)
    }

    fn modulo(&self, divisor: &Self) -> Self {
        let exponent = self.exponent.min(divisor.exponent);
        let [a, b] = [self, divisor].map(|term| term.in_units(exponent, Rounding::TowardZero));
        Self { negative: self.negative, magnitude: a % b, exponent }
    }
}

/// The correctly rounded result. A NaN comes back as the preferred one.
pub(crate) fn compute(op: Arithmetic, format: Format, operands: &[Bits]) -> Bits {
    compute_in(op, format, operands, Rounding::NearestEven)
}

pub(crate) fn compute_in(op: Arithmetic, format: Format, operands: &[Bits], mode: Rounding) -> Bits {
    if let Some(special) = special_case(op, format, operands) {
        return special;
    }
    let operand = |index: usize| Exact::decode(format, &operands[index]);
    let (a, precision) = (operand(0), format.fraction_bits + 1);
    match op {
        Arithmetic::Add => a.plus(&operand(1), mode),
        Arithmetic::Sub => a.plus(&Exact { negative: !format.is_negative(&operands[1]), ..operand(1) }, mode),
        Arithmetic::Mul => a.times(&operand(1)),
        Arithmetic::Div => a.over(&operand(1), precision),
        Arithmetic::Rem => a.modulo(&operand(1)),
        Arithmetic::Sqrt => a.root(precision),
        Arithmetic::Fma => a.times(&operand(1)).plus(&operand(2), mode),
        Arithmetic::Round(rounding) => Exact { magnitude: a.in_units(0, rounding), exponent: 0, ..a },
    }
    .encode_in(format, mode)
}

/// Settles infinities, NaNs and zero divisors. Only signs and classes matter there, so the
/// hardware can answer for any format, with 1 standing for each finite number but zero.
fn special_case(op: Arithmetic, format: Format, operands: &[Bits]) -> Option<Bits> {
    let mut proxies = [0.0; 3];
    for (proxy, bits) in proxies.iter_mut().zip(operands) {
        let magnitude = match format.class(bits) {
            Class::Zero => 0.0,
            Class::Subnormal | Class::Normal => 1.0,
            Class::Infinite => f64::INFINITY,
            Class::Nan => return Some(format.preferred_nan()),
        };
        *proxy = if format.is_negative(bits) { -magnitude } else { magnitude };
    }
    let result = super::arithmetic::in_double(op, proxies);
    if result.is_nan() {
        Some(format.preferred_nan())
    } else if result.is_infinite() {
        Some(format.with_sign(&format.infinity(), result < 0.0))
    } else if !proxies[1].is_infinite() {
        None
    } else if op == Arithmetic::Rem {
        Some(operands[0].clone())
    } else {
        Some(format.with_sign(&Bits::ZERO, result.is_sign_negative()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compute::arithmetic;
    use crate::inputs::boundary_float;
    use crate::random::Random;

    #[test]
    fn software_agrees_with_the_hardware_path() {
        use Arithmetic::*;
        use Rounding::*;
        let mut ops = vec![Add, Sub, Mul, Div, Rem, Sqrt, Fma];
        ops.extend([Down, Up, TowardZero, NearestEven, NearestAway].map(Round));
        let mut random = Random::new(2);
        for _ in 0..100_000 {
            let op = *random.pick(&ops);
            let format = *random.pick(&[Format::HALF, Format::BFLOAT, Format::FLOAT, Format::DOUBLE]);
            let arity = match op {
                Sqrt | Round(_) => 1,
                Fma => 3,
                _ => 2,
            };
            let operands: Vec<_> = (0..arity).map(|_| boundary_float(&mut random, format)).collect();
            let [soft, hard] = [compute, arithmetic::compute].map(|path| path(op, format, &operands));
            assert!(
                soft == hard || format.is_nan(&soft) && format.is_nan(&hard),
                "{op:?} {format:?} {operands:x?}"
            );
        }
    }
}
