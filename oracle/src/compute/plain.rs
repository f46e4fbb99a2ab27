//! The commonest operations on machine words, where the result is one plain value.
//!
//! Most steps of most runs are of this kind. `None` leaves the case to `integer` or `float`.

use super::arithmetic::{from_double, in_double, to_double};
use super::format::{Class, Format};
use crate::bits::Bits;
use crate::program::Sign::{Signed, Unsigned};
use crate::program::{Arithmetic, Basic, FastMath, FloatOp, IntFlags, IntOp};

#[inline]
pub(crate) fn sign_extended(word: u64, width: u32) -> i64 {
    (word << (64 - width)) as i64 >> (64 - width)
}

/// `b` is ignored by an operation with one operand.
#[inline]
pub(crate) fn integer(op: IntOp, width: u32, flags: IntFlags, a: u64, b: u64) -> Option<u64> {
    if width > 64 {
        return None;
    }
    let mask = |width: u32| u64::MAX >> (64 - width);
    let (signed_a, signed_b) = (sign_extended(a, width), sign_extended(b, width));
    let order = |sign| if sign == Signed { signed_a.cmp(&signed_b) } else { a.cmp(&b) };
    // Each pair is a result in 64 bits, and whether it overflowed those.
    let wrapped = |(unsigned, carried): (u64, bool), (signed, overflowed): (i64, bool), to: u32| {
        let breaks = flags.contains(IntFlags::NO_UNSIGNED_WRAP) && (carried || unsigned > mask(to))
            || flags.contains(IntFlags::NO_SIGNED_WRAP)
                && (overflowed || sign_extended(signed as u64, to) != signed);
        (!breaks).then_some(unsigned & mask(to))
    };
    let unless = |flag, holds: bool, word: u64| (!(flags.contains(flag) && holds)).then_some(word);
    match op {
        IntOp::Wrapping(Basic::Add) => {
            wrapped(a.overflowing_add(b), signed_a.overflowing_add(signed_b), width)
        }
        IntOp::Wrapping(Basic::Sub) => {
            wrapped(a.overflowing_sub(b), signed_a.overflowing_sub(signed_b), width)
        }
        IntOp::Wrapping(Basic::Mul) => {
            wrapped(a.overflowing_mul(b), signed_a.overflowing_mul(signed_b), width)
        }
        IntOp::Wrapping(Basic::Shl) if b < width.into() => {
            wrapped((a << b, a << b >> b != a), (signed_a << b, signed_a << b >> b != signed_a), width)
        }
        IntOp::ShiftRight(sign) if b < width.into() => {
            let shifted = if sign == Signed { (signed_a >> b) as u64 & mask(width) } else { a >> b };
            unless(IntFlags::EXACT, a >> b << b != a, shifted)
        }
        IntOp::Divide(Unsigned) if b != 0 => unless(IntFlags::EXACT, !a.is_multiple_of(b), a / b),
        IntOp::Remainder(Unsigned) if b != 0 => Some(a % b),
        IntOp::And => Some(a & b),
        IntOp::Or => unless(IntFlags::DISJOINT, a & b != 0, a | b),
        IntOp::Xor => Some(a ^ b),
        IntOp::Min(sign) => Some(if order(sign).is_le() { a } else { b }),
        IntOp::Max(sign) => Some(if order(sign).is_ge() { a } else { b }),
        IntOp::Compare(predicate) => {
            let holds = predicate.orders.admit(Some(order(predicate.sign)));
            unless(IntFlags::SAME_SIGN, signed_a ^ signed_b < 0, holds.into())
        }
        IntOp::Truncate(to) => wrapped((a, false), (signed_a, false), to),
        IntOp::Extend(Signed, to @ ..=64) => Some(signed_a as u64 & mask(to)),
        IntOp::Extend(Unsigned, _) => unless(IntFlags::NON_NEGATIVE, signed_a < 0, a),
        _ => None,
    }
}

/// Ordinary numbers in and out leave nothing to choose, flush or poison. Operands that the
/// operation does not have must repeat one that it has.
#[inline]
pub(crate) fn float(op: FloatOp, format: Format, flags: FastMath, operands: [u64; 3]) -> Option<u64> {
    let is_ordinary = |format: Format, word: u64| match format.class(&word.into()) {
        Class::Normal => true,
        Class::Zero => !flags.contains(FastMath::NO_SIGNED_ZEROS),
        _ => false,
    };
    if format.width() > 64 || !operands.iter().all(|&word| is_ordinary(format, word)) {
        return None;
    }
    let number = |index: usize| to_double(format, &Bits::from(operands[index]));
    let sign = 1 << (format.width() - 1);
    let (to, result) = match op {
        FloatOp::Compare(orders) => return Some(orders.admit(number(0).partial_cmp(&number(1))).into()),
        FloatOp::Identity => return Some(operands[0]),
        FloatOp::Negate => return Some(operands[0] ^ sign),
        FloatOp::Abs => return Some(operands[0] & !sign),
        FloatOp::Exact(op) if op != Arithmetic::Fma || format == Format::DOUBLE => {
            (format, in_double(op, [number(0), number(1), number(2)]))
        }
        FloatOp::Convert(to) if to.width() <= 64 => (to, number(0)),
        _ => return None,
    };
    Some(from_double(to, result).low()).filter(|&word| is_ordinary(to, word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::choice::{Chooser, Policy};
    use crate::compute::float::Environment;
    use crate::compute::{Computed, integer as general};
    use crate::inputs::{boundary_float, boundary_integer};
    use crate::program::{Denormals, Flush, Orders, Predicate, Rounding};
    use crate::random::Random;

    #[test]
    fn integers_agree_with_the_general_path() {
        let (mut random, mut answered) = (Random::new(3), 0);
        for _ in 0..100_000 {
            let (width, sign) = (*random.pick(&[1, 2, 7, 32, 63, 64]), *random.pick(&[Signed, Unsigned]));
            let orders = Orders::from_bits_truncate(random.word() as u8);
            let ops = [
                IntOp::Wrapping(*random.pick(&[Basic::Add, Basic::Sub, Basic::Mul, Basic::Shl])),
                *random.pick(&[IntOp::And, IntOp::Or, IntOp::Xor, IntOp::Min(sign), IntOp::Max(sign)]),
                *random.pick(&[IntOp::ShiftRight(sign), IntOp::Divide(sign), IntOp::Remainder(sign)]),
                IntOp::Compare(Predicate { sign, orders }),
                IntOp::Truncate(1 + random.below(width as usize) as u32),
                IntOp::Extend(sign, width + random.below(40) as u32),
            ];
            let op = *random.pick(&ops);
            let flags = IntFlags::from_bits_truncate((random.word() & random.word()) as u8);
            let [a, b] = [(); 2].map(|()| boundary_integer(&mut random, width));
            if let Some(word) = integer(op, width, flags, a.low(), b.low()) {
                let expected = general::compute(op, width, flags, [&a, &b, &b]);
                assert_eq!(Computed::Value(word.into()), expected, "{op:?} {flags:?} i{width} {a:?} {b:?}");
                answered += 1;
            }
        }
        assert!(answered > 50_000, "{answered}");
    }

    #[test]
    fn floats_agree_with_the_general_path_and_skip_no_choice() {
        use Arithmetic::*;
        let formats = [Format::HALF, Format::BFLOAT, Format::FLOAT, Format::DOUBLE];
        let (mut random, mut answered) = (Random::new(4), 0);
        for _ in 0..100_000 {
            let ops = [
                (FloatOp::Exact(*random.pick(&[Add, Sub, Mul, Div, Rem])), 2),
                (FloatOp::Exact(*random.pick(&[Sqrt, Round(Rounding::Up)])), 1),
                (FloatOp::Exact(Fma), 3),
                (FloatOp::Compare(Orders::from_bits_truncate(random.word() as u8)), 2),
                (FloatOp::Convert(*random.pick(&formats)), 1),
                (*random.pick(&[FloatOp::Identity, FloatOp::Negate, FloatOp::Abs]), 1),
            ];
            let ((op, arity), format) = (*random.pick(&ops), *random.pick(&formats));
            let flags = FastMath::from_bits_truncate(random.word() as u8);
            let values = [(); 3].map(|()| boundary_float(&mut random, format));
            let words = [0, 1, 2].map(|index: usize| values[index.min(arity - 1)].low());
            let Some(word) = float(op, format, flags, words) else { continue };
            let mut denormals = Denormals::default();
            (denormals.float.results, denormals.others.inputs) = (Flush::PositiveZero, Flush::PreserveSign);
            let mut chooser = Chooser::new(Policy::First);
            let mut environment = Environment {
                rounding: crate::program::Rounding::NearestEven,
                chooser: &mut chooser,
                denormals,
                every_reading: true,
                edition: crate::edition::Edition::BUILT_IN,
            };
            let expected = environment.compute(op, format, flags, &values.each_ref()[..arity]);
            assert_eq!(Computed::Value(word.into()), expected, "{op:?} {flags:?} {format:?} {values:?}");
            assert!(!chooser.consulted, "{op:?} {flags:?} {format:?} {values:?}");
            answered += 1;
        }
        assert!(answered > 20_000, "{answered}");
    }
}
