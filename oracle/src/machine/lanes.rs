//! Arithmetic on lanes that may be poison, undef or loose.

use smallvec::SmallVec;

use super::{Machine, Step};
use crate::bits::Bits;
use crate::compute::arithmetic::to_double;
use crate::compute::float::Environment;
use crate::compute::format::Class;
use crate::compute::{Computed, integer, plain};
use crate::program::{
    Arithmetic, Basic, FastMath, FloatOp, Instruction, IntOp, LaneOp, Rounding, Sign, Slot,
};
use crate::random::mix;
use crate::value::{LaneType, Marks, Origin, Scalar};

/// A freeze of this many bits is covered by replays, which keep its uses consistent.
const REPLAYED_FREEZE_BITS: u32 = 2;
/// Thousands of these still add up to an integer that a `float` holds.
const SMALL_INTEGER: f64 = 1024.0;

impl Machine<'_> {
    #[inline]
    pub(super) fn lanewise(
        &mut self,
        op: LaneOp,
        instruction: &Instruction,
        registers: &mut [Scalar],
    ) -> Step {
        let (args, last) = (&instruction.args[..], instruction.args.len() - 1);
        let slots = [args[0], args[last.min(1)], args[last]];
        for (lane, out) in instruction.out.range().enumerate() {
            let values = slots.map(|slot| &registers[slot.lane(lane)]);
            let op = self.exact_if_small(op, values[0], values[1]);
            registers[out] = match self.plain_lane(op, values) {
                Some((word, marks)) => Scalar {
                    marks,
                    origin: values[0].origin.or_reading(values[1].origin),
                    ..Scalar::new(word)
                },
                None => {
                    self.lane_number = lane;
                    self.lane(op, &values[..=last])?
                }
            };
        }
        Ok(())
    }

    /// Small integers add up to the same in any order, so regrouping cannot excuse a difference in their sum.
    /// Any other arithmetic could have made them of numbers that are not.
    #[inline]
    fn exact_if_small(&self, op: LaneOp, a: &Scalar, b: &Scalar) -> LaneOp {
        match op {
            LaneOp::Float { op: op @ FloatOp::Exact(_), format, flags }
                if self.subject.program.has_only_loose_sums =>
            {
                let is_small = |value: &Scalar| {
                    let number = value.word(Marks::empty()).map(|word| to_double(format, &word.into()));
                    number.is_some_and(|it| {
                        it.fract() == 0.0 && it.abs() <= SMALL_INTEGER && it.to_bits() != (-0f64).to_bits()
                    })
                };
                let is_exact = matches!(format.width(), 32 | 64) && is_small(a) && is_small(b);
                LaneOp::Float {
                    op,
                    format,
                    flags: if is_exact { flags - FastMath::REWRITABLE } else { flags },
                }
            }
            _ => op,
        }
    }

    /// Most steps are on plain words, which need none of the bookkeeping of `lane`.
    #[inline]
    fn plain_lane(&mut self, op: LaneOp, [a, b, c]: [&Scalar; 3]) -> Option<(u64, Marks)> {
        match op {
            LaneOp::Int { op, width, flags } => {
                let word =
                    plain::integer(op, width, flags, a.word(Marks::empty())?, b.word(Marks::empty())?)?;
                Some((word, Marks::empty()))
            }
            LaneOp::Float { op: float, format, flags }
                if self.notes.tape.is_none() && self.input.rounding == Rounding::NearestEven =>
            {
                let words = [a.word(Marks::LOOSENESS)?, b.word(Marks::LOOSENESS)?, c.word(Marks::LOOSENESS)?];
                let word = plain::float(float, format, flags, words)?;
                Some((word, self.own_looseness(op) | inherited_looseness(op, a.marks | b.marks | c.marks)))
            }
            LaneOp::Float { .. } => None,
        }
    }

    pub(super) fn reduce(&mut self, op: LaneOp, args: &[Slot], registers: &[Scalar]) -> Step<Scalar> {
        let mut lanes = args.iter().flat_map(|slot| &registers[slot.range()]);
        let first = lanes.next().cloned().unwrap_or_else(|| self.poison());
        match op {
            // A lone lane is still held to the flags, and may be quieted.
            LaneOp::Float { .. } if args.len() == 1 && args[0].len == 1 && self.is_source() => {
                self.lane(op, &[&first, &first])
            }
            _ => lanes.try_fold(first, |total, lane| {
                self.lane(self.exact_if_small(op, &total, lane), &[&total, lane])
            }),
        }
    }

    #[inline(never)]
    pub(super) fn lane(&mut self, op: LaneOp, values: &[&Scalar]) -> Step<Scalar> {
        // The direction of a fixed-point result is the target's to fix, and LLVM's folds and back
        // ends all round down. Only the source is allowed both.
        if let (LaneOp::Int { op: IntOp::Fixed(_), .. }, [a, b, rounds_up]) = (op, values)
            && !self.is_source()
            && !rounds_up.bits.is_zero()
        {
            return self.lane(op, &[a, b, &Scalar::new(0)]);
        }
        let marks = values.iter().fold(Marks::empty(), |marks, value| marks | value.marks);
        if marks.contains(Marks::POISON) {
            return self.poisoned(op, values);
        }
        let known = values.iter().all(|value| value.unknown.is_zero());
        if let (true, LaneOp::Int { op: int, width, flags }) = (known && marks.is_empty(), op) {
            let bits = |index: usize| &values[index.min(values.len() - 1)].bits;
            let computed = integer::compute(int, width, flags, [bits(0), bits(1), bits(2)]);
            let last = values[values.len() - 1];
            if matches!(computed, Computed::Undefined(_)) {
                self.wish_other(last, LaneType::Int(width));
            }
            let mut result = self.settle(op, computed)?;
            if !result.is_poison() {
                result.origin = values[0].origin.or_reading(last.origin);
            }
            return Ok(result);
        }
        if let (LaneOp::Int { op: int, width, flags }, &[a, b]) = (op, values)
            && marks.is_empty()
        {
            // Whichever value was frozen, it cancels itself, and a zero leaves it as it is.
            let is_twice =
                std::ptr::eq(a, b) || a.origin.as_frozen().is_some() && a.origin == b.origin && a == b;
            let zero =
                [(a, b), (b, a)].into_iter().find(|(zero, _)| zero.is_concrete() && zero.bits.is_zero());
            match (int, zero) {
                (IntOp::Wrapping(Basic::Sub) | IntOp::Xor | IntOp::Compare(_), _) if is_twice => {
                    return self.settle(op, integer::compute(int, width, flags, [&a.bits; 3]));
                }
                (IntOp::Wrapping(Basic::Add) | IntOp::Xor | IntOp::Or, Some((_, other))) => {
                    return Ok(other.clone());
                }
                _ => {}
            }
        }
        self.watch_for_nans(op, values);
        if marks.contains(Marks::UNDEF) {
            self.chooser.corners |= crate::severity::Corners::UNDEF;
        }
        let is_open_test =
            marks.contains(Marks::UNDEF) && matches!(op, LaneOp::Int { op: IntOp::Compare(_), .. });
        let result = if self.chooser.covers() {
            self.cover(op, values)
        } else if is_open_test && !self.is_source() && self.may_go_either_way(op, values) {
            Ok(Scalar::undef(1))
        } else if let (true, [a, b]) = (known, values) {
            let computed = self.compute(op, &[a.bits.clone(), b.bits.clone()]);
            self.settle(op, computed)
        } else {
            let operands: SmallVec<[Bits; 3]> = values.iter().map(|value| self.choose_bits(value)).collect();
            let computed = self.compute(op, &operands);
            self.settle(op, computed)
        };
        match result {
            Ok(value) => {
                let regrouped = self.looseness_of_regrouping(op, values, &value);
                let value = value.marked(marks & Marks::UNDEF | inherited_looseness(op, marks) | regrouped);
                Ok(if let Some(tape) = &mut self.notes.tape { tape.record(op, values, value) } else { value })
            }
            Err(stop) => {
                values.iter().for_each(|value| self.steer_by(value));
                Err(stop)
            }
        }
    }

    /// Whether some choices for undef make a comparison true, and others false.
    fn may_go_either_way(&mut self, op: LaneOp, values: &[&Scalar]) -> bool {
        let [a, b] = [values[0], values[1]];
        let filled = |value: &Scalar, with: &Bits| value.bits.or(&with.and(&value.unknown));
        let outcomes = [
            [filled(a, &b.bits), filled(b, &a.bits)],
            [filled(a, &a.unknown), b.bits.clone()],
            [a.bits.clone(), filled(b, &b.unknown)],
            [a.bits.clone(), b.bits.clone()],
        ]
        .map(|operands| self.compute(op, &operands));
        [0, 1].iter().all(|&bit| outcomes.contains(&Computed::Value(Bits::from(bit))))
    }

    pub(super) fn compute(&mut self, op: LaneOp, operands: &[Bits]) -> Computed {
        let all = [0, 1, 2].map(|index: usize| &operands[index.min(operands.len() - 1)]);
        match op {
            LaneOp::Int { op, width, flags } => integer::compute(op, width, flags, all),
            LaneOp::Float { op, format, flags } => {
                let every_reading = self.is_source();
                let mut environment = Environment {
                    chooser: self.chooser,
                    denormals: self.denormals,
                    every_reading,
                    rounding: self.input.rounding,
                    edition: self.subject.edition,
                };
                environment.compute(op, format, flags, &all[..operands.len()])
            }
        }
    }

    #[inline]
    pub(super) fn settle(&mut self, op: LaneOp, computed: Computed) -> Step<Scalar> {
        let looseness = self.own_looseness(op);
        Ok(match computed {
            Computed::Value(bits) => Scalar::new(bits).marked(looseness),
            Computed::Poison => self.poison().marked(looseness),
            Computed::PoisonOperand => self.poison(),
            // LLVM has folded such results to undef.
            Computed::Arbitrary if self.chooser.covers() => {
                Scalar::undef(op.result().width()).marked(looseness)
            }
            Computed::Arbitrary => {
                Scalar::new(self.chooser.subset(&Bits::ones(op.result().width()))).marked(looseness)
            }
            Computed::Undefined(why) => return self.undefined(why),
        })
    }

    #[inline]
    pub(super) fn own_looseness(&mut self, op: LaneOp) -> Marks {
        match op {
            LaneOp::Float { op: float, flags, .. }
                if flags.contains(FastMath::REWRITABLE)
                    || matches!(float, FloatOp::Inexact(_) | FloatOp::PowInt(_)) =>
            {
                self.notes.saw_loose = true;
                self.notes.saw_rewritable |= flags.contains(FastMath::REWRITABLE);
                inherited_looseness(op, Marks::LOOSE)
            }
            _ => Marks::empty(),
        }
    }

    /// Rewriting may bring a NaN or an infinity to an operation that the source did not have. So the
    /// poison that this causes is exact only if the source worked on the same operands.
    fn looseness_of_regrouping(&mut self, op: LaneOp, values: &[&Scalar], result: &Scalar) -> Marks {
        let LaneOp::Float { op, format, flags } = op else { return Marks::empty() };
        const QUOTIENT: u64 = 3;
        // Equal arguments can give a new product the operands of an old quotient.
        let family = match op {
            FloatOp::Exact(Arithmetic::Add | Arithmetic::Sub) => 1,
            FloatOp::Exact(Arithmetic::Mul) => 2,
            FloatOp::Exact(Arithmetic::Div) => QUOTIENT,
            _ => 0,
        };
        // An argument may equal a constant, so the lane and the side of a quotient count too.
        // Otherwise it is a sum, because passes swap operands freely.
        let lane = self.lane_number as u64;
        let operands = || {
            (0..).zip(values).fold(0u64, |sum, (side, value)| {
                let place = lane << 8 | family << 4 | if family == QUOTIENT { side } else { 0 };
                sum.wrapping_add(mix(place, value.bits.low() ^ value.bits.shr(64).low()))
            })
        };
        match self.source {
            None if values
                .iter()
                .any(|value| matches!(format.class(&value.bits), Class::Nan | Class::Infinite)) =>
            {
                self.notes.special_operands.insert(operands());
            }
            Some(source)
                if result.is_poison()
                    // Regrouped arithmetic gets only the flags that all its parts had.
                    && (flags.contains(FastMath::REWRITABLE) || family != 0 && source.notes.saw_rewritable)
                    && !source.notes.special_operands.contains(&operands()) =>
            {
                return Marks::LOOSE;
            }
            _ => {}
        }
        Marks::empty()
    }

    fn poisoned(&mut self, op: LaneOp, values: &[&Scalar]) -> Step<Scalar> {
        if let LaneOp::Int { op: IntOp::Divide(sign) | IntOp::Remainder(sign), width, .. } = op {
            let divisor = values[1];
            let may_overflow = sign == Sign::Signed && divisor.bits.or(&divisor.unknown) == Bits::ones(width);
            if divisor.is_poison() || divisor.bits.is_zero() || may_overflow && self.is_source() {
                self.steer_by(divisor);
                return self.undefined(if divisor.is_poison() {
                    "division by poison"
                } else if may_overflow {
                    "signed division overflows"
                } else {
                    "division by zero"
                });
            }
        }
        // Poison that no rewriting could remove outweighs any that it could.
        let cause = values.iter().filter(|value| value.is_poison()).min_by_key(|value| value.is_loose());
        Ok(cause.map_or_else(|| self.poison(), |&cause| cause.clone()))
    }

    /// The value's bits, with a choice made for those that are unknown.
    #[inline]
    pub(super) fn choose_bits(&mut self, value: &Scalar) -> Bits {
        if value.unknown.is_zero() {
            value.bits.clone()
        } else {
            value.bits.or(&self.chooser.subset(&value.unknown))
        }
    }

    /// The value with its unknown bits chosen; `None` while covering.
    pub(super) fn chosen(&mut self, value: &Scalar) -> Option<Bits> {
        (value.unknown.is_zero() || !self.chooser.covers()).then(|| self.choose_bits(value))
    }

    pub(super) fn freeze(&mut self, value: &Scalar, kind: LaneType) -> Scalar {
        // Each is counted, since a forced value can decide whether a later one has anything to freeze.
        let number = self.notes.freezes;
        self.notes.freezes += usize::from(self.chooser.covers());
        if value.is_well_defined() {
            return value.clone();
        }
        let open = if value.is_poison() { Scalar::undef(kind.width()) } else { value.clone() };
        let frozen = if self.chooser.covers() && open.unknown.count_ones() > REPLAYED_FREEZE_BITS {
            let (value, mask) = self.chooser.forced.get(number).copied().unwrap_or_default();
            let forced = open.unknown.and(&mask.into());
            let frozen =
                Scalar::partly_known(open.bits.or(&forced.and(&value.into())), open.unknown.without(&forced));
            let is_followed = kind.width() <= 64 && !frozen.is_concrete() && !self.target().big_endian;
            Scalar { origin: if is_followed { Origin::frozen(number) } else { Origin::INPUT }, ..frozen }
        } else {
            Scalar::new(self.choose_bits(&open))
        };
        frozen.marked(value.looseness())
    }

    fn watch_for_nans(&mut self, op: LaneOp, values: &[&Scalar]) {
        let (Some(consumers), LaneOp::Float { op, format, .. }) = (&mut self.notes.nan_consumers, op) else {
            return;
        };
        let is_nan =
            |(index, value): (usize, &&Scalar)| op.takes_float_at(index) && format.is_nan(&value.bits);
        if !consumers.contains(&self.site) && values.iter().enumerate().any(is_nan) {
            consumers.push(self.site);
        }
    }
}

#[inline]
fn inherited_looseness(op: LaneOp, operands: Marks) -> Marks {
    if operands.contains(Marks::LOOSE) && matches!(op.result(), LaneType::Int(_)) {
        Marks::LOOSENESS
    } else {
        operands & Marks::LOOSENESS
    }
}
