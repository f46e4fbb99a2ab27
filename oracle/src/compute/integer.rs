//! Integer instructions and intrinsics.

use num_bigint::BigInt;

use super::Computed::{self, Poison, Undefined, Value};
use super::number::Number;
use crate::bits::Bits;
use crate::program::Sign::{Signed, Unsigned};
use crate::program::{Basic, FixedPoint, IntFlags, IntOp, Sign};

/// Operands that the operation does not have are ignored.
#[inline]
pub(crate) fn compute(op: IntOp, width: u32, flags: IntFlags, operands: [&Bits; 3]) -> Computed {
    if width <= 64 {
        compute_in::<i128>(op, width, flags, operands)
    } else {
        compute_in::<BigInt>(op, width, flags, operands)
    }
}

pub(crate) fn to_number(bits: &Bits, width: u32, sign: Sign) -> BigInt {
    BigInt::read(bits, width, sign)
}

/// The number's bits, or else those of the nearest value that the type has.
pub(crate) fn from_number<N: Number>(number: &N, width: u32, sign: Sign) -> Result<Bits, Bits> {
    let (least, greatest) = N::limits(width, sign);
    let nearest = number.clamp(&least, &greatest);
    if nearest == number { Ok(number.wrap(width)) } else { Err(nearest.wrap(width)) }
}

fn unless(poison: bool, bits: Bits) -> Computed {
    if poison { Poison } else { Value(bits) }
}

fn compute_in<N: Number>(op: IntOp, width: u32, flags: IntFlags, [a, b, c]: [&Bits; 3]) -> Computed {
    let read = |bits, sign| N::read(bits, width, sign);
    let order = |sign| read(a, sign).cmp(&read(b, sign));
    let exactly = |basic, sign| match basic {
        Basic::Add => read(a, sign) + read(b, sign),
        Basic::Sub => read(a, sign) - read(b, sign),
        Basic::Mul => read(a, sign).times(read(b, sign)),
        Basic::Shl => read(a, sign) << b.low() as u32,
    };
    let breaks_wrap_flags = |value: &dyn Fn(Sign) -> N, to| {
        flags.contains(IntFlags::NO_UNSIGNED_WRAP) && !value(Unsigned).fits(to, Unsigned)
            || flags.contains(IntFlags::NO_SIGNED_WRAP) && !value(Signed).fits(to, Signed)
    };
    let either = |first: bool| Value(if first { a } else { b }.clone());
    let count = |count: u32| Bits::from(u64::from(count));
    let edge_is_poison = flags.contains(IntFlags::EDGE_IS_POISON);
    match op {
        IntOp::Wrapping(Basic::Shl) | IntOp::Saturating(Basic::Shl, _) | IntOp::ShiftRight(_)
            if b.saturated() >= width.into() =>
        {
            Poison
        }
        IntOp::Wrapping(basic) => unless(
            breaks_wrap_flags(&|sign| exactly(basic, sign), width),
            exactly(basic, Unsigned).wrap(width),
        ),
        IntOp::Saturating(basic, sign) => {
            let (least, greatest) = N::limits(width, sign);
            Value(exactly(basic, sign).clamp(least, greatest).wrap(width))
        }
        IntOp::Overflows(basic, sign) => Value((!exactly(basic, sign).fits(width, sign)).into()),
        IntOp::Divide(_) | IntOp::Remainder(_) if b.is_zero() => Undefined("division by zero"),
        IntOp::Divide(sign) | IntOp::Remainder(sign) => {
            let quotient = read(a, sign) / read(b, sign);
            let remainder = (read(a, sign) % read(b, sign)).wrap(width);
            if !quotient.fits(width, sign) {
                Undefined("signed division overflows")
            } else if op == IntOp::Remainder(sign) {
                Value(remainder)
            } else {
                unless(flags.contains(IntFlags::EXACT) && !remainder.is_zero(), quotient.wrap(width))
            }
        }
        IntOp::ShiftRight(sign) => {
            let amount = b.low() as u32;
            let inexact = flags.contains(IntFlags::EXACT) && !a.truncate(amount).is_zero();
            unless(inexact, (read(a, sign) >> amount).wrap(width))
        }
        IntOp::And => Value(a.and(b)),
        IntOp::Or => unless(flags.contains(IntFlags::DISJOINT) && !a.and(b).is_zero(), a.or(b)),
        IntOp::Xor => Value(a.xor(b)),
        IntOp::Nand => Value(a.and(b).not(width)),
        IntOp::Min(sign) => either(order(sign).is_le()),
        IntOp::Max(sign) => either(order(sign).is_ge()),
        IntOp::Abs => {
            let magnitude = if a.test(width - 1) { a.negate(width) } else { a.clone() };
            unless(edge_is_poison && magnitude.test(width - 1), magnitude)
        }
        IntOp::Compare(predicate) => unless(
            flags.contains(IntFlags::SAME_SIGN) && a.test(width - 1) != b.test(width - 1),
            predicate.orders.admit(Some(order(predicate.sign))).into(),
        ),
        IntOp::ThreeWay(sign, to) => Value(Bits::from_signed(order(sign) as i64, to)),
        IntOp::FunnelLeft | IntOp::FunnelRight => {
            let amount = (read(c, Unsigned) % read(&count(width), Unsigned)).wrap(width).low() as u32;
            let right = if op == IntOp::FunnelLeft { width - amount } else { amount };
            Value(a.truncate(right).shl(width - right).or(&b.shr(right)))
        }
        IntOp::CountOnes => Value(count(a.count_ones())),
        IntOp::LeadingZeros => unless(edge_is_poison && a.is_zero(), count(width - a.length())),
        IntOp::TrailingZeros => unless(edge_is_poison && a.is_zero(), count(a.lowest_set().unwrap_or(width))),
        IntOp::Fixed(op) => fixed_point(op, width, a, b, !c.is_zero()),
        IntOp::FirstSet => Value(count(a.lowest_set().map_or(0, |index| index + 1))),
        IntOp::SwapBytes => Value(reverse(a, width, 8)),
        IntOp::ReverseBits => Value(reverse(a, width, 1)),
        IntOp::CarrylessMultiply => Value(
            (0..width)
                .filter(|&index| b.test(index))
                .fold(Bits::ZERO, |sum, index| sum.xor(&a.truncate(width - index).shl(index))),
        ),
        IntOp::Truncate(to) => unless(breaks_wrap_flags(&|sign| read(a, sign), to), a.truncate(to)),
        IntOp::Extend(Signed, to) => Value(a.resize_signed(width, to)),
        IntOp::Extend(Unsigned, _) => {
            unless(flags.contains(IntFlags::NON_NEGATIVE) && a.test(width - 1), a.clone())
        }
        IntOp::IncrementWrap if a.below(b) => Value(a.wrapping_add(&count(1), width)),
        IntOp::IncrementWrap => Value(Bits::ZERO),
        IntOp::DecrementWrap if a.is_zero() || b.below(a) => Value(b.clone()),
        IntOp::DecrementWrap => Value(a.wrapping_add(&Bits::ones(width), width)),
        IntOp::SubtractIfNoBorrow if a.below(b) => Value(a.clone()),
        IntOp::SubtractIfNoBorrow => Value(exactly(Basic::Sub, Unsigned).wrap(width)),
    }
}

fn fixed_point(op: FixedPoint, width: u32, a: &Bits, b: &Bits, rounds_up: bool) -> Computed {
    let [a, b] = [a, b].map(|bits| to_number(bits, width, op.sign));
    let (dividend, divisor) =
        if op.divides { (a << op.scale, b) } else { (a * b, BigInt::from(1) << op.scale) };
    if divisor == BigInt::ZERO {
        return Undefined("division by zero");
    }
    let (toward_zero, is_negative) = (&dividend / &divisor, dividend.sign() != divisor.sign());
    let moves_away = &toward_zero * &divisor != dividend && rounds_up != is_negative;
    let result = toward_zero + i8::from(moves_away) * if is_negative { -1 } else { 1 };
    match from_number(&result, width, op.sign) {
        Ok(bits) => Value(bits),
        Err(nearest) if op.saturates => Value(nearest),
        // The LangRef calls it undefined, yet passes speculate these intrinsics.
        Err(_) => Poison,
    }
}

fn reverse(bits: &Bits, width: u32, unit: u32) -> Bits {
    (0..width / unit)
        .fold(Bits::ZERO, |reversed, index| reversed.shl(unit).or(&bits.field(index * unit, unit)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inputs::boundary_integer;
    use crate::program::Predicate;
    use crate::random::Random;

    #[test]
    fn machine_words_agree_with_big_integers() {
        let mut ops = vec![IntOp::Abs, IntOp::FunnelLeft, IntOp::FunnelRight, IntOp::Truncate(1)];
        for sign in [Signed, Unsigned] {
            ops.extend([
                IntOp::Divide(sign),
                IntOp::Remainder(sign),
                IntOp::ShiftRight(sign),
                IntOp::Min(sign),
            ]);
            ops.push(IntOp::Compare(Predicate { sign, orders: crate::program::Orders::LESS }));
            for basic in [Basic::Add, Basic::Sub, Basic::Mul, Basic::Shl] {
                ops.extend([IntOp::Wrapping(basic), IntOp::Saturating(basic, sign)]);
            }
            ops.push(IntOp::Overflows(Basic::Mul, sign));
        }
        let mut random = Random::new(1);
        for _ in 0..100_000 {
            let (op, width) = (*random.pick(&ops), *random.pick(&[1, 2, 7, 32, 63, 64]));
            let flags = IntFlags::from_bits_truncate((random.word() & random.word()) as u8);
            let values = [(); 3].map(|()| boundary_integer(&mut random, width));
            assert_eq!(
                compute_in::<i128>(op, width, flags, values.each_ref()),
                compute_in::<BigInt>(op, width, flags, values.each_ref()),
                "{op:?} {flags:?} i{width} {values:?}"
            );
        }
    }
}
