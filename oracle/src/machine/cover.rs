//! Finds one value, with unknown bits, that stands for every result of a lane operation.
//!
//! It may stand for too many results, never too few.

use smallvec::SmallVec;

use super::{Machine, Step};
use crate::bits::Bits;
use crate::choice::{Odometer, Policy};
use crate::program::{Basic, FastMath, FloatOp, IntFlags, IntOp, LaneOp, OutOfRange, Predicate, Sign};
use crate::value::Scalar;

/// Up to this many unknown bits, all their values are tried.
const ENUMERATED_BITS: u32 = 8;

/// The independent unknowns of an operand: each mask is either all set or all clear.
type Unknowns = SmallVec<[Bits; 2]>;

impl Machine<'_> {
    pub(super) fn cover(&mut self, op: LaneOp, values: &[&Scalar]) -> Step<Scalar> {
        let corners: Option<Vec<Unknowns>> =
            (0..values.len()).map(|index| deciding_unknowns(op, index, values)).collect();
        if let Some(corners) = corners {
            return self.join_outcomes(op, values, &corners);
        }
        if values.iter().map(|value| value.unknown.count_ones()).sum::<u32>() <= ENUMERATED_BITS {
            return self.join_outcomes(
                op,
                values,
                &values.iter().map(|value| single_bits(&value.unknown)).collect::<Vec<_>>(),
            );
        }
        self.widen(op, values).map(|value| value.marked(self.own_looseness(op)))
    }

    fn join_outcomes(&mut self, op: LaneOp, values: &[&Scalar], unknowns: &[Unknowns]) -> Step<Scalar> {
        let replays = std::mem::replace(&mut self.chooser.policy, Policy::Cover(Odometer::default()));
        let mut joined = self.one_outcome(op, values, unknowns);
        while let (Ok(so_far), true) = (&joined, self.chooser.advance()) {
            joined = self.one_outcome(op, values, unknowns).map(|outcome| so_far.join(&outcome));
        }
        self.chooser.policy = replays;
        joined
    }

    fn one_outcome(&mut self, op: LaneOp, values: &[&Scalar], unknowns: &[Unknowns]) -> Step<Scalar> {
        self.burn(1)?;
        let operands: SmallVec<[Bits; 3]> = (values.iter().zip(unknowns))
            .map(|(value, masks)| {
                masks
                    .iter()
                    .filter(|_| self.chooser.flip())
                    .fold(value.bits.clone(), |bits, mask| bits.or(mask))
            })
            .collect();
        let computed = self.compute(op, &operands);
        self.settle(op, computed)
    }

    /// For operands with too many values to try.
    fn widen(&mut self, op: LaneOp, values: &[&Scalar]) -> Step<Scalar> {
        let anything = Scalar::partly_known(Bits::ZERO, Bits::ones(op.result().width()));
        let may_be_poison = match op {
            LaneOp::Int { op, width, flags } => {
                let [a, b] = [values[0], values[values.len().min(2) - 1]];
                let greatest_b = b.bits.or(&b.unknown);
                match op {
                    IntOp::Compare(predicate @ Predicate { orders, .. })
                        if flags.is_empty() && predicate.is_equality() =>
                    {
                        let differ = !a.bits.xor(&b.bits).without(&a.unknown.or(&b.unknown)).is_zero();
                        return Ok(if differ {
                            Scalar::new(orders.admit(Some(std::cmp::Ordering::Less)))
                        } else {
                            anything
                        });
                    }
                    IntOp::Wrapping(Basic::Add | Basic::Sub)
                        if flags.is_empty()
                            && [a, b].iter().any(|value| value.unknown == anything.unknown) =>
                    {
                        return Ok(anything);
                    }
                    IntOp::Divide(sign) | IntOp::Remainder(sign)
                        if b.bits.is_zero() || sign == Sign::Signed && greatest_b == Bits::ones(width) =>
                    {
                        return self.undefined("division by a value that may be 0 or -1");
                    }
                    IntOp::Wrapping(Basic::Shl) | IntOp::Saturating(Basic::Shl, _) | IntOp::ShiftRight(_) => {
                        !flags.is_empty() || greatest_b.saturated() >= width.into()
                    }
                    IntOp::Fixed(op) if op.divides => {
                        return self.undefined("division by a value that may be 0");
                    }
                    IntOp::Fixed(op) => !op.saturates,
                    _ => !flags.is_empty(),
                }
            }
            LaneOp::Float { op, flags, .. } => {
                flags.intersects(FastMath::NO_NANS | FastMath::NO_INFINITIES)
                    || matches!(
                        op,
                        FloatOp::ToInt { out_of_range: OutOfRange::Poison, .. }
                            | FloatOp::FromInt { non_negative: true, .. }
                    )
            }
        };
        self.notes.approximated = true;
        Ok(if may_be_poison { self.poison() } else { anything })
    }
}

fn single_bits(mask: &Bits) -> Unknowns {
    (0..mask.length()).filter(|&index| mask.test(index)).map(Bits::bit).collect()
}

/// A few groups of an operand's unknown bits whose extremes bring out every result, if the
/// operation has such: one that only moves bits, an ordering, or anything done to a NaN.
fn deciding_unknowns(op: LaneOp, index: usize, values: &[&Scalar]) -> Option<Unknowns> {
    let value = values[index];
    if value.unknown.is_zero() {
        return Some(Unknowns::new());
    }
    let split = |apart: Bits| {
        [value.unknown.and(&apart), value.unknown.without(&apart)]
            .into_iter()
            .filter(|mask| !mask.is_zero())
            .collect()
    };
    let is_decided = match op {
        LaneOp::Int { flags, .. } if flags.intersects(IntFlags::NO_SIGNED_WRAP) => false,
        LaneOp::Int { op, .. } => match op {
            IntOp::And
            | IntOp::Or
            | IntOp::Xor
            | IntOp::Truncate(_)
            | IntOp::Extend(..)
            | IntOp::SwapBytes
            | IntOp::ReverseBits => true,
            IntOp::Wrapping(Basic::Shl) | IntOp::ShiftRight(_) => index == 0,
            IntOp::FunnelLeft | IntOp::FunnelRight => index < 2,
            IntOp::Compare(predicate) => !predicate.is_equality(),
            _ => false,
        },
        LaneOp::Float { op, format, flags } => {
            let moves_bits =
                matches!(op, FloatOp::Negate | FloatOp::Abs | FloatOp::CopySign | FloatOp::Identity)
                    && (flags - FastMath::REWRITABLE).is_empty();
            let is_nan = op.takes_float_at(index) && format.is_nan(&value.bits);
            // With the quiet bit unknown too, a signalling payload lies between the extremes.
            moves_bits || is_nan && !value.unknown.test(format.fraction_bits - 1)
        }
    };
    let width = match op {
        LaneOp::Int { width, .. } => width,
        LaneOp::Float { format, .. } => format.width(),
    };
    is_decided.then(|| split(Bits::bit(width - 1)))
}
