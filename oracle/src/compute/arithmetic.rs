//! The one place where floating-point numbers are computed and rounded.
//!
//! Flags, NaN payloads and flushing are the business of `float`.

use std::cmp::Ordering;

use super::format::{Class, Format};
use super::integer;
use super::number::Number;
use super::soft::{self, Exact};
use crate::bits::Bits;
use crate::program::{Arithmetic, Rounding, Sign};

/// The correctly rounded result, or some NaN.
pub(crate) fn compute(op: Arithmetic, format: Format, operands: &[Bits]) -> Bits {
    // A double has over twice the digits of the smaller formats, so rounding twice is harmless,
    // except after a fused multiply-add.
    let in_hardware = format == Format::DOUBLE || format.width() <= 32 && op != Arithmetic::Fma;
    if !in_hardware {
        return soft::compute(op, format, operands);
    }
    let mut values = [0.0; 3];
    for (value, bits) in values.iter_mut().zip(operands) {
        *value = to_double(format, bits);
    }
    from_double(format, in_double(op, values))
}

#[inline]
pub(super) fn in_double(op: Arithmetic, [a, b, c]: [f64; 3]) -> f64 {
    match op {
        Arithmetic::Add => a + b,
        Arithmetic::Sub => a - b,
        Arithmetic::Mul => a * b,
        Arithmetic::Div => a / b,
        Arithmetic::Rem => a % b,
        Arithmetic::Sqrt => a.sqrt(),
        Arithmetic::Fma => a.mul_add(b, c),
        Arithmetic::Round(Rounding::Down) => a.floor(),
        Arithmetic::Round(Rounding::Up) => a.ceil(),
        Arithmetic::Round(Rounding::TowardZero) => a.trunc(),
        Arithmetic::Round(Rounding::NearestEven) => a.round_ties_even(),
        Arithmetic::Round(Rounding::NearestAway) => a.round(),
    }
}

#[inline]
pub(crate) fn to_double(format: Format, bits: &Bits) -> f64 {
    match format {
        Format::DOUBLE => f64::from_bits(bits.low()),
        Format::FLOAT => f32::from_bits(bits.low() as u32).into(),
        Format::BFLOAT => f32::from_bits((bits.low() as u32) << 16).into(),
        // Read as a float its exponent is 112 too small, whether or not it is subnormal.
        Format::HALF if format.biased_exponent(bits) < 31 => {
            let half = bits.low() as u32;
            f64::from(f32::from_bits((half & 0x8000) << 16 | (half & 0x7fff) << 13)) * 2f64.powi(112)
        }
        _ => f64::from_bits(convert_in_software(format, Format::DOUBLE, bits).low()),
    }
}

#[inline]
pub(crate) fn from_double(format: Format, value: f64) -> Bits {
    match format {
        Format::DOUBLE => value.to_bits().into(),
        Format::FLOAT => u64::from((value as f32).to_bits()).into(),
        _ => narrowed(format, value)
            .map_or_else(|| convert_in_software(Format::DOUBLE, format, &value.to_bits().into()), Bits::from),
    }
}

/// Rounds to a 16-bit format, if `value` is zero or within its normal exponents.
fn narrowed(format: Format, value: f64) -> Option<u64> {
    let (bits, dropped) = (value.abs().to_bits(), 52u32.checked_sub(format.fraction_bits)?);
    let sign = u64::from(value.is_sign_negative()) << (format.width() - 1);
    if bits == 0 {
        return Some(sign);
    }
    (1 - format.bias()..=format.bias()).contains(&((bits >> 52) as i64 - 1023)).then(|| {
        // Ties go to even, and a carry runs into the exponent.
        let rounded = (bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
        sign | (rounded - (((1023 - format.bias()) as u64) << format.fraction_bits))
    })
}

pub(crate) fn convert(from: Format, to: Format, bits: &Bits) -> Bits {
    if from != to && from.width() <= 64 {
        from_double(to, to_double(from, bits))
    } else {
        convert_in_software(from, to, bits)
    }
}

fn convert_in_software(from: Format, to: Format, bits: &Bits) -> Bits {
    match from.class(bits) {
        _ if from == to => bits.clone(),
        Class::Nan => to.preferred_nan(),
        Class::Infinite => to.with_sign(&to.infinity(), from.is_negative(bits)),
        _ => Exact::decode(from, bits).encode(to),
    }
}

pub(crate) fn from_integer(format: Format, bits: &Bits, width: u32, sign: Sign) -> Bits {
    match format {
        Format::DOUBLE if width <= 64 => from_double(format, i128::read(bits, width, sign) as f64),
        Format::FLOAT if width <= 64 => from_double(format, (i128::read(bits, width, sign) as f32).into()),
        _ => Exact::from_integer(integer::to_number(bits, width, sign)).encode(format),
    }
}

/// The integer, or else what saturation gives.
pub(crate) fn to_integer(
    format: Format,
    bits: &Bits,
    rounding: Rounding,
    width: u32,
    sign: Sign,
) -> Result<Bits, Bits> {
    let beyond_all =
        || Exact { negative: format.is_negative(bits), magnitude: 2u8.into(), exponent: width.into() };
    let number = match format.class(bits) {
        Class::Nan => return Err(Bits::ZERO),
        _ if width <= 64 && format.width() <= 64 => {
            let rounded = in_double(Arithmetic::Round(rounding), [to_double(format, bits); 3]);
            return integer::from_number(&(rounded as i128), width, sign);
        }
        Class::Infinite => beyond_all(),
        _ => Exact::decode(format, bits),
    };
    integer::from_number(&number.to_integer(rounding), width, sign)
}

/// Multiplies by `2^power`.
pub(crate) fn scale(format: Format, bits: &Bits, power: i64) -> Bits {
    if matches!(format.class(bits), Class::Nan | Class::Infinite) {
        return bits.clone();
    }
    let number = Exact::decode(format, bits);
    Exact { exponent: number.exponent + power, ..number }.encode(format)
}

pub(crate) fn compare(format: Format, a: &Bits, b: &Bits) -> Option<Ordering> {
    match (format.class(a), format.class(b)) {
        (Class::Nan, _) | (_, Class::Nan) => None,
        (Class::Zero, Class::Zero) => Some(Ordering::Equal),
        _ if a == b => Some(Ordering::Equal),
        _ if precedes(format, a, b) => Some(Ordering::Less),
        _ => Some(Ordering::Greater),
    }
}

/// Orders numbers, with -0.0 before +0.0.
pub(crate) fn precedes(format: Format, a: &Bits, b: &Bits) -> bool {
    match (format.is_negative(a), format.is_negative(b)) {
        (false, false) => a.below(b),
        (true, true) => b.below(a),
        (a_is_negative, _) => a_is_negative,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_at_and_around_each_tie_narrow_as_in_software() {
        for format in [Format::HALF, Format::BFLOAT] {
            for bits in 0..1 << 16 {
                let exact = to_double(format, &Bits::from(bits)).to_bits();
                let tie = exact | 1 << (51 - format.fraction_bits);
                for double in [exact, tie - 1, tie, tie + 1] {
                    assert_eq!(
                        from_double(format, f64::from_bits(double)),
                        convert_in_software(Format::DOUBLE, format, &double.into())
                    );
                }
            }
        }
    }

    #[test]
    fn every_half_widens_as_in_software() {
        for bits in (0..1 << 16).map(Bits::from) {
            assert_eq!(
                convert(Format::HALF, Format::DOUBLE, &bits),
                convert_in_software(Format::HALF, Format::DOUBLE, &bits)
            );
        }
    }
}
