//! Arguments that bring a result next to a tie. Back ends compute in a wider format and round twice,
//! or round with integer arithmetic, and ordinary inputs show either about once in a million runs.

use crate::bits::Bits;
use crate::compute::format::Format;
use crate::inputs::Input;
use crate::random::{Random, mix};
use crate::value::LaneType;

/// The precisions of `bfloat`, `half`, `float` and `double`.
const PRECISIONS: [u32; 4] = [8, 11, 24, 53];

/// Gives every fourth input such arguments. `kinds` are those of its lanes.
pub(super) fn aim_at_ties(mut input: Input, kinds: &[LaneType]) -> Input {
    let mut random = Random::new(mix(input.seed, kinds.len() as u64));
    if random.one_in(4) {
        for (lane, &kind) in input.arguments.iter_mut().zip(kinds) {
            match kind {
                LaneType::Float(format) => lane.bits = float(&mut random, format),
                LaneType::Int(width @ 32..) if random.one_in(3) => {
                    let length = width - random.below(width as usize / 4) as u32;
                    lane.bits = Bits::bit(length - 1).or(&beside_a_tie(&mut random, length - 1));
                }
                _ => {}
            }
        }
    }
    input
}

/// The `length` bits after a leading one, which are just above or below a tie at some precision.
fn beside_a_tie(random: &mut Random, length: u32) -> Bits {
    let Some(dropped) = length.checked_sub(*random.pick(&PRECISIONS) - 1).filter(|&dropped| dropped > 1)
    else {
        return random.bits(length);
    };
    let tail =
        if random.one_in(2) { Bits::bit(dropped - 1).or(&Bits::bit(0)) } else { Bits::ones(dropped - 1) };
    random.bits(length).shr(dropped).shl(dropped).or(&tail)
}

fn float(random: &mut Random, format: Format) -> Bits {
    let length = format.fraction_bits;
    let exponent = Bits::from((format.bias() + random.below(8) as i64) as u64).shl(length);
    let magnitude = match random.below(16) {
        // The product of two of these is exact but for its last bit or so.
        0..=7 => exponent.or(&random.bits(length / 2 + 1).shl(length - length / 2 - 1)),
        8..=11 => Bits::bit(0),
        12..=14 => exponent.or(&beside_a_tie(random, length)),
        // Rounding carries out of this NaN's payload.
        _ => Bits::ones(format.width() - 1),
    };
    format.with_sign(&magnitude, random.one_in(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_twice_often_differs_from_rounding_once() {
        let mut random = Random::new(1);
        let to_half = |format, bits: &Bits| crate::compute::arithmetic::convert(format, Format::HALF, bits);
        let differs = |_: &u32| {
            let double = float(&mut random, Format::DOUBLE);
            let single = crate::compute::arithmetic::convert(Format::DOUBLE, Format::FLOAT, &double);
            to_half(Format::DOUBLE, &double) != to_half(Format::FLOAT, &single)
        };
        let count = (0..1000).filter(differs).count();
        assert!(count >= 10, "{count}");
    }
}
