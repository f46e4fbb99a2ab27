//! Numbers with a far wider significand and exponent than any IR type.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_bigint::{BigInt, Sign};

use crate::bits::Bits;
use crate::compute::arithmetic;
use crate::compute::format::{Class, Format};
use crate::compute::soft::Exact;

/// Over twice the digits of `fp128`. Operations cut off what is beyond.
const DIGITS: u64 = 256;
/// Powers stay far enough within an `i64` for products of them to do so too.
const EXPONENT_LIMIT: u64 = 1 << 48;

/// `significand * 2^exponent`. There are no infinities, NaNs or signed zeros.
#[derive(Clone, Debug, Default)]
pub(super) struct Wide {
    significand: BigInt,
    exponent: i64,
}

impl Wide {
    fn new(significand: BigInt, exponent: i64) -> Self {
        let excess = significand.bits().saturating_sub(DIGITS);
        Self { significand: significand >> excess, exponent: exponent + excess as i64 }
    }

    pub fn power_of_two(exponent: i64) -> Self {
        Self { significand: 1.into(), exponent }
    }

    /// `None` for an infinity or a NaN.
    pub fn decode(format: Format, bits: &Bits) -> Option<Self> {
        (!matches!(format.class(bits), Class::Infinite | Class::Nan)).then(|| {
            let Exact { negative, magnitude, exponent } = Exact::decode(format, bits);
            Self::new(
                BigInt::from_biguint(if negative { Sign::Minus } else { Sign::Plus }, magnitude),
                exponent,
            )
        })
    }

    pub fn encode(&self, format: Format) -> Bits {
        Exact { exponent: self.exponent, ..Exact::from_integer(self.significand.clone()) }.encode(format)
    }

    pub fn to_double(&self) -> f64 {
        arithmetic::to_double(Format::DOUBLE, &self.encode(Format::DOUBLE))
    }

    pub fn from_double(value: f64) -> Option<Self> {
        Self::decode(Format::DOUBLE, &value.to_bits().into())
    }

    /// The floor of the magnitude's logarithm; `None` for zero.
    pub fn log2(&self) -> Option<i64> {
        (self.significand.sign() != Sign::NoSign).then(|| self.exponent + self.significand.bits() as i64 - 1)
    }

    /// Whether further products of it cannot overflow the exponent.
    pub fn is_moderate(&self) -> bool {
        self.exponent.unsigned_abs() < EXPONENT_LIMIT
    }

    pub fn is_negative(&self) -> bool {
        self.significand.sign() == Sign::Minus
    }

    pub fn abs(&self) -> Self {
        if self.is_negative() { -self } else { self.clone() }
    }

    /// Times `2^power`.
    pub fn scaled(&self, power: i64) -> Self {
        Self { significand: self.significand.clone(), exponent: self.exponent + power }
    }

    /// The root of its magnitude.
    pub fn sqrt(&self) -> Self {
        let shift = 2 * DIGITS as i64 + self.exponent.rem_euclid(2);
        Self::new((self.significand.magnitude() << shift).sqrt().into(), (self.exponent - shift) / 2)
    }

    /// `None` if the exponent would grow beyond all use.
    pub fn pow(&self, power: u32) -> Option<Self> {
        (0..u32::BITS - power.leading_zeros()).rev().try_fold(Self::power_of_two(0), |result, bit| {
            let square = &result * &result;
            Some(if power >> bit & 1 == 1 { &square * self } else { square }).filter(Self::is_moderate)
        })
    }
}

impl Neg for &Wide {
    type Output = Wide;
    fn neg(self) -> Wide {
        Wide { significand: -&self.significand, exponent: self.exponent }
    }
}

impl Add for &Wide {
    type Output = Wide;
    fn add(self, other: Self) -> Wide {
        let (large, small) = if self.log2() >= other.log2() { (self, other) } else { (other, self) };
        if large.log2().zip(small.log2()).is_none_or(|(large, small)| large.abs_diff(small) > DIGITS) {
            return large.clone();
        }
        let exponent = self.exponent.min(other.exponent);
        let aligned = |term: &Wide| &term.significand << (term.exponent - exponent);
        Wide::new(aligned(self) + aligned(other), exponent)
    }
}

impl Sub for &Wide {
    type Output = Wide;
    fn sub(self, other: Self) -> Wide {
        self + &-other
    }
}

impl Mul for &Wide {
    type Output = Wide;
    fn mul(self, other: Self) -> Wide {
        Wide::new(&self.significand * &other.significand, self.exponent + other.exponent)
    }
}

impl Div for &Wide {
    type Output = Wide;
    /// The divisor must not be zero.
    fn div(self, divisor: Self) -> Wide {
        let shift = DIGITS + divisor.significand.bits();
        Wide::new(
            (&self.significand << shift) / &divisor.significand,
            self.exponent - divisor.exponent - shift as i64,
        )
    }
}

impl PartialEq for Wide {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Wide {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        (self - other).significand.sign().partial_cmp(&Sign::NoSign)
    }
}

impl fmt::Display for Wide {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.log2() {
            Some(log) if log.abs() > 1000 => write!(out, "{:?} * 2^{log}", self.scaled(-log).to_double()),
            _ => write!(out, "{:?}", self.to_double()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Wide;
    use rand::{RngExt, SeedableRng};

    #[test]
    fn rounded_to_a_double_it_agrees_with_the_hardware() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(5);
        for _ in 0..2000 {
            let [a, b] =
                [(); 2].map(|()| rng.random_range(-2.0..2.0) * 2f64.powi(rng.random_range(-200..200)));
            let [x, y] = [a, b].map(|value| Wide::from_double(value).unwrap());
            let wide = [&x + &y, &x - &y, &x * &y, &x / &y, x.sqrt(), x.pow(2).unwrap()];
            assert_eq!(
                wide.map(|value| value.to_double()),
                [a + b, a - b, a * b, a / b, a.abs().sqrt(), a * a]
            );
            assert_eq!(x.partial_cmp(&y), a.partial_cmp(&b));
        }
    }

    #[test]
    fn it_keeps_what_a_double_loses() {
        let [one, two, huge] = [1.0, 2.0, 1e30].map(|value| Wide::from_double(value).unwrap());
        assert_eq!(&(&one + &huge) - &huge, one);
        let vast = two.pow(3_500_000_000).unwrap();
        assert_eq!(vast.to_string(), "1.0 * 2^3500000000");
        assert_eq!(vast.pow(u32::MAX), None);
    }
}
