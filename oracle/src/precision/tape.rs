//! The floating-point operations of one run, taken down so that they can be redone in wide arithmetic.
//!
//! A value that is not poison has no use for its `origin`, so here that names the entry which made it.
//! It follows the value through registers and memory at no cost to other runs.

use smallvec::SmallVec;

use super::estimate::Estimate;
use crate::bits::Bits;
use crate::compute::format::Format;
use crate::compute::{arithmetic, integer};
use crate::program::{Arithmetic, FloatOp, LaneOp, Sign};
use crate::value::{LaneType, Origin, Scalar};

/// Longer runs are not judged: their margins would say nothing anyway.
const LENGTH_LIMIT: usize = 4096;

struct TapeEntry {
    op: LaneOp,
    operands: SmallVec<[Scalar; 2]>,
    result: Scalar,
}

#[derive(Default)]
pub(crate) struct Tape {
    entries: Vec<TapeEntry>,
    /// The bits of precision that each result is to lose.
    dropped_bits: u32,
    /// Whether the run did something with a loose value that wide arithmetic cannot follow.
    is_broken: bool,
}

/// The fraction bits that the reruns at reduced precision start from. VPREC ends at a double's.
pub(super) fn usable_bits(format: Format) -> u32 {
    format.fraction_bits.min(Format::DOUBLE.fraction_bits)
}

fn reduce(format: Format, bits: &Bits, dropped_bits: u32) -> Bits {
    use irmut_vprec::{Direction, Width};
    let precision = usable_bits(format).saturating_sub(dropped_bits).max(1);
    let range = format.exponent_bits.min(Format::DOUBLE.exponent_bits);
    let reduced =
        irmut_vprec::Format::new(Width::Binary64, precision.into(), range.into()).expect("it fits a double");
    let value = arithmetic::to_double(format, bits);
    arithmetic::from_double(
        format,
        irmut_vprec::Arithmetic::default().round(value, reduced, Direction::Output),
    )
}

impl Tape {
    pub fn dropping(dropped_bits: u32) -> Self {
        Self { dropped_bits, ..Self::default() }
    }

    /// Takes down an operation, and gives its result as the run is to see it.
    pub fn record(&mut self, op: LaneOp, operands: &[&Scalar], mut result: Scalar) -> Scalar {
        let takes_integer = |index| !matches!(op, LaneOp::Float { op, .. } if op.takes_float_at(index));
        let is_stray =
            |(index, operand): (usize, &&Scalar)| takes_integer(index) && !self.vouches_for(operand);
        // Whether a loose operation gives poison depends on its rounding.
        let is_lost = !result.is_concrete() && result.is_loose();
        self.is_broken |=
            operands.iter().enumerate().any(is_stray) || is_lost || self.entries.len() == LENGTH_LIMIT;
        if self.is_broken || !result.is_concrete() {
            return result;
        }
        if let (LaneType::Float(format), 1..) = (op.result(), self.dropped_bits) {
            result.bits = reduce(format, &result.bits, self.dropped_bits);
        }
        result.origin = Origin(self.entries.len() as u32);
        let operands = operands.iter().map(|&operand| operand.clone()).collect();
        self.entries.push(TapeEntry { op, operands, result: result.clone() });
        result
    }

    fn entry_of(&self, value: &Scalar) -> Option<&TapeEntry> {
        self.entries
            .get(value.origin.0 as usize)
            .filter(|entry| value.is_concrete() && entry.result.bits == value.bits)
    }

    /// Whether an integer is exact, or comes from comparisons that [`Self::replay`] checks.
    pub fn vouches_for(&self, value: &Scalar) -> bool {
        !value.is_loose()
            || self.entry_of(value).is_some_and(|entry| matches!(entry.op.result(), LaneType::Int(_)))
    }

    /// The format of the value whose bytes carry this origin.
    pub(super) fn format_at(&self, origin: Origin) -> Option<Format> {
        match self.entries.get(origin.0 as usize)?.op.result() {
            LaneType::Float(format) => Some(format),
            _ => None,
        }
    }

    /// Redoes the run. `None` if rounding could have sent it another way.
    pub(super) fn replay(&self) -> Option<Replay<'_>> {
        let mut replay = (!self.is_broken).then(|| Replay { tape: self, estimates: Vec::new() })?;
        for entry in &self.entries {
            let estimate = match (entry.op, entry.op.result()) {
                (LaneOp::Float { op, format, .. }, LaneType::Float(to)) => {
                    replay.compute(op, format, entry).and_then(|estimate| estimate.rounded(to))
                }
                (LaneOp::Float { op, format, .. }, _) if entry.result.is_loose() => {
                    replay.confirm(op, format, entry)?;
                    None
                }
                _ => None,
            };
            replay.estimates.push(estimate);
        }
        Some(replay)
    }
}

/// An estimate for each entry of a tape.
pub(super) struct Replay<'a> {
    tape: &'a Tape,
    estimates: Vec<Option<Estimate>>,
}

impl Replay<'_> {
    pub fn estimate(&self, format: Format, value: &Scalar) -> Option<Estimate> {
        match self.tape.entry_of(value) {
            Some(entry) if entry.op.result() == LaneType::Float(format) => {
                self.estimates.get(value.origin.0 as usize)?.clone()
            }
            _ if value.is_loose() || !value.is_concrete() => None,
            _ => Estimate::given(format, &value.bits),
        }
    }

    /// Checks that a loose comparison was no close call, and came out as it does in wide arithmetic.
    fn confirm(
        &self,
        op: FloatOp,
        format: Format,
        TapeEntry { operands, result, .. }: &TapeEntry,
    ) -> Option<()> {
        let FloatOp::Compare(orders) = op else { return None };
        let (a, b) = (self.estimate(format, &operands[0])?, self.estimate(format, &operands[1])?);
        (a.is_far_from(&b) && orders.admit(a.value.partial_cmp(&b.value)) == result.bits.test(0))
            .then_some(())
    }

    fn compute(
        &self,
        op: FloatOp,
        format: Format,
        TapeEntry { operands, result, .. }: &TapeEntry,
    ) -> Option<Estimate> {
        let operand = |index: usize| self.estimate(format, &operands[index.min(operands.len() - 1)]);
        let (a, b) = (|| operand(0), || operand(1));
        let power = |width| i32::try_from(integer::to_number(&operands[1].bits, width, Sign::Signed)).ok();
        Some(match op {
            FloatOp::Exact(Arithmetic::Add) => a()?.plus(&b()?, format),
            FloatOp::Exact(Arithmetic::Sub) => a()?.plus(&b()?.negated(), format),
            FloatOp::Exact(Arithmetic::Mul) => a()?.times(&b()?),
            FloatOp::Exact(Arithmetic::Div) => a()?.times(&b()?.reciprocal()?),
            FloatOp::Exact(Arithmetic::Sqrt) => a()?.sqrt()?,
            FloatOp::Exact(Arithmetic::Fma) | FloatOp::MulAdd => a()?.times(&b()?).plus(&operand(2)?, format),
            FloatOp::Exact(Arithmetic::Round(_)) if operands[0].is_loose() => a()?.near_an_integer(),
            FloatOp::Inexact(function) => Estimate::through(function, &a()?, &b()?, format)?,
            // No pass rounds the base of a power, and a large power would leave nothing of one that was.
            FloatOp::PowInt(width)
                if self.tape.entry_of(&operands[0]).is_none() && !operands[0].is_loose() =>
            {
                Estimate::exact(format, &operands[0].bits)?.pow(power(width)?)?
            }
            FloatOp::PowInt(width) => a()?.pow(power(width)?)?,
            FloatOp::Scale(width) => {
                let factor =
                    arithmetic::scale(format, &arithmetic::from_double(format, 1.0), power(width)?.into());
                a()?.times(&Estimate::exact(format, &factor).filter(|_| !factor.is_zero())?)
            }
            FloatOp::Extremum { max, .. } => a()?.extremum(&b()?, max),
            FloatOp::Canonicalize | FloatOp::Identity | FloatOp::Convert(_) => a()?,
            FloatOp::Negate => a()?.negated(),
            FloatOp::Abs => a()?.abs(),
            FloatOp::CopySign => a()?.with_sign_of(&b()?)?,
            FloatOp::FromInt { .. } => Estimate::exact(format, &result.bits)?,
            // What is left jumps, so it means something only for exact operands.
            _ if operands.iter().any(Scalar::is_loose) => return None,
            _ => Estimate::exact(format, &result.bits)?,
        })
    }
}
