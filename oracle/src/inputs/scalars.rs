//! Integers and floats that are likely to matter.

use crate::bits::Bits;
use crate::compute::arithmetic;
use crate::compute::format::Format;
use crate::program::Arithmetic;
use crate::random::Random;
use crate::value::LaneType;

pub(crate) fn boundary_integer(random: &mut Random, width: u32) -> Bits {
    let small = |value: i64| Bits::from_signed(value, width);
    let position = random.below(width as usize) as u32;
    match random.below(16) {
        0 | 1 => Bits::ZERO,
        2 => small(1),
        3 => small(-1),
        4 => Bits::bit(width - 1),
        5 => Bits::ones(width - 1),
        6 => nudged(random, &Bits::bit(width - 1), width),
        7 => Bits::bit(position),
        8 => nudged(random, &Bits::bit(position), width),
        9 => Bits::bit(position).negate(width),
        10 => small(random.below(17) as i64 - 8),
        11 => small(random.below(width as usize + 2) as i64),
        12 if width > 16 && random.one_in(2) => {
            let top = width - 2 - random.below(4) as u32;
            near_tie(random, top)
        }
        12 | 13 => random.bits(width),
        _ => ordinary_integer(random, width),
    }
}

/// One of any length and either sign. A bug that most numbers show can hide from all the special ones.
fn ordinary_integer(random: &mut Random, width: u32) -> Bits {
    let length = 1 + random.below(width as usize) as u32;
    random.bits(length).resize_signed(length, width)
}

/// A number with this top bit that a narrower float rounds one way, and the other way if it is rounded twice.
fn near_tie(random: &mut Random, top: u32) -> Bits {
    let tie = Bits::bit(top).or(&Bits::bit(top.saturating_sub(*random.pick(&[8, 11, 24, 24, 53]))));
    nudged(random, &tie, top + 1)
}

pub(crate) fn boundary_float(random: &mut Random, format: Format) -> Bits {
    let number = |value: f64| arithmetic::from_double(format, value);
    let width = format.width();
    let magnitude = match random.below(20) {
        0..=2 => Bits::ZERO,
        3 | 4 => format.infinity(),
        5 => format.preferred_nan(),
        6 => format.infinity().or(&random.bits(format.fraction_bits)).or(&Bits::bit(0)),
        7 => number(1.0),
        8 => [Bits::bit(0), Bits::ones(format.fraction_bits), random.bits(format.fraction_bits)]
            [random.below(3)]
        .clone(),
        9 => Bits::bit(format.fraction_bits),
        10 => format.infinity().wrapping_add(&Bits::ones(width), width),
        11 | 12 => number(random.below(20) as f64 / 2.0),
        13 | 14 => {
            let power =
                number(2f64.powi(*random.pick(&[0, 7, 8, 11, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64])));
            if random.one_in(2) { power } else { nudged(random, &power, width) }
        }
        15..=17 => {
            let exponent = format.bias() - 8 + random.below(20) as i64;
            let fraction = match format.fraction_bits > 16 && random.one_in(6) {
                true => near_tie(random, format.fraction_bits).truncate(format.fraction_bits),
                false => random.bits(format.fraction_bits),
            };
            Bits::from(exponent as u64).shl(format.fraction_bits).or(&fraction)
        }
        _ => random.bits(width),
    };
    format.with_sign(&magnitude, random.one_in(2))
}

/// A value with which loops end and nothing overflows.
pub(super) fn tame(random: &mut Random, kind: LaneType) -> Bits {
    let bound = *random.pick(&[3, 9, 9, 40]);
    let value = random.below(bound);
    match kind {
        LaneType::Float(format) => arithmetic::from_double(format, value as f64 * 0.75 - 1.5),
        _ => Bits::from(value as u64).truncate(kind.width()),
    }
}

/// One of the few values at which a flag such as `ninf` or `nsw` starts to matter.
pub(super) fn corner(random: &mut Random, kind: LaneType) -> Bits {
    let width = kind.width();
    let LaneType::Float(format) = kind else {
        return match random.below(8) {
            0 => Bits::bit(width - 1),
            1 => Bits::ones(width - 1),
            6 | 7 => ordinary_integer(random, width),
            other => Bits::from_signed([0, 0, 1, -1][other - 2], width),
        };
    };
    let magnitude = match random.below(12) {
        0..=3 => format.infinity(),
        4..=6 => Bits::ZERO,
        7 | 8 => format.preferred_nan(),
        9 => format.infinity().wrapping_add(&Bits::ones(width), width),
        10 => Bits::bit(0),
        _ => arithmetic::from_double(format, 1.0),
    };
    format.with_sign(&magnitude, random.one_in(2))
}

pub(super) fn boundary(random: &mut Random, kind: LaneType) -> Bits {
    match kind {
        LaneType::Float(format) => boundary_float(random, format),
        _ => boundary_integer(random, kind.width()),
    }
}

fn nudged(random: &mut Random, bits: &Bits, width: u32) -> Bits {
    bits.wrapping_add(&Bits::from_signed(*random.pick(&[-1, 1, -1, 1, -2, 2]), width), width)
}

/// The same number in another type, as nearly as it fits.
pub(super) fn converted(random: &mut Random, (from, bits): &(LaneType, Bits), to: LaneType) -> Bits {
    match (*from, to) {
        (LaneType::Float(from), LaneType::Float(to)) => arithmetic::convert(from, to, bits),
        (LaneType::Float(from), _) => Bits::from_signed(arithmetic::to_double(from, bits) as i64, to.width()),
        (_, LaneType::Float(to)) => {
            arithmetic::from_double(to, bits.resize_signed(from.width(), 64).low() as i64 as f64)
        }
        _ if random.one_in(4) => bits.truncate(to.width()),
        _ => bits.resize_signed(from.width(), to.width()),
    }
}

/// `value` itself, a neighbour, or what it makes with `other`.
pub(super) fn related(random: &mut Random, kind: LaneType, value: &Bits, other: &Bits) -> Bits {
    let width = kind.width();
    match (random.below(10), kind) {
        (0..=3, _) => value.clone(),
        (4 | 5, _) => nudged(random, value, width),
        (6, LaneType::Float(format)) => value.xor(&format.sign_bit()),
        (_, LaneType::Float(format)) => {
            let op = *random.pick(&[Arithmetic::Add, Arithmetic::Sub, Arithmetic::Mul, Arithmetic::Div]);
            arithmetic::compute(op, format, &[value.clone(), other.clone()])
        }
        (6, _) if random.one_in(2) => value.negate(width),
        (6, _) => value.not(width),
        (7, _) => value.wrapping_add(other, width),
        (8, _) => other.wrapping_add(&value.negate(width), width),
        _ if random.one_in(2) => value.xor(other),
        _ => value.xor(&Bits::bit(width - 1)),
    }
}
