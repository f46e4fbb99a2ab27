//! Floating-point instructions and intrinsics: flags, NaNs, zeros and subnormals.

use smallvec::SmallVec;

use super::Computed::{self, Arbitrary, Poison, PoisonOperand, Value};
use super::format::{Class, Format};
use super::soft::{self, Exact};
use super::{arithmetic, integer};
use crate::bits::Bits;
use crate::choice::Chooser;
use crate::edition::Edition;
use crate::program::{
    Arithmetic, Denormals, FastMath, FloatOp, Flush, LaneOp, NanRule, OutOfRange, Rounding, Sign,
};
use crate::severity::Corners;
use crate::value::LaneType;

/// What an operation depends on besides its operands.
pub(crate) struct Environment<'a> {
    pub chooser: &'a mut Chooser,
    pub denormals: Denormals,
    /// Whether to allow what any version of LLVM allows, rather than what all do.
    pub every_reading: bool,
    pub edition: Edition,
    pub rounding: Rounding,
}

/// No format's exponents span more than this, so larger powers of two all act alike.
const POWER_LIMIT_WIDTH: u32 = 32;

impl Environment<'_> {
    pub fn compute(&mut self, op: FloatOp, format: Format, flags: FastMath, operands: &[&Bits]) -> Computed {
        // The sign of a zero cannot show in a comparison, so there is nothing to choose.
        let any_zero = flags.contains(FastMath::NO_SIGNED_ZEROS) && !matches!(op, FloatOp::Compare(_));
        // Another order of the operations may give the other zero, and `nsz` is what lets LLVM take it.
        let frees_result = self.edition.frees_sign_of_zero_result()
            || self.every_reading && flags.contains(FastMath::REWRITABLE);
        // The least or greatest of two is one of them, so only zeros of opposite signs leave a choice.
        let is_zero = |bits: &Bits| format.class(bits) == Class::Zero;
        let keeps_sign = matches!((op, operands), (FloatOp::Extremum { .. }, [a, b]) if a == b || !is_zero(a) || !is_zero(b));
        let any_zero = any_zero && (self.every_reading || !keeps_sign);
        let mut inputs = SmallVec::<[Bits; 3]>::new();
        for (index, &bits) in operands.iter().enumerate() {
            let mut bits = bits.clone();
            if op.takes_float_at(index) {
                let class = format.class(&bits);
                if is_excluded(flags, class) {
                    return PoisonOperand;
                }
                if class == Class::Nan {
                    self.note_nan(op, index, format.is_signalling(&bits));
                }
                if !op.is_bitwise() {
                    bits = self.flush_input(format, bits);
                }
                bits = self.vary_zero(any_zero, format, bits);
            }
            inputs.push(bits);
        }
        let computed = self.apply(op, format, &inputs);
        let (Value(bits), LaneType::Float(to)) = (&computed, LaneOp::Float { op, format, flags }.result())
        else {
            return computed;
        };
        let class = to.class(bits);
        if is_excluded(flags, class) {
            return Poison;
        }
        let bits = match class {
            _ if op.is_bitwise() => bits.clone(),
            Class::Nan => self.choose_nan(op, format, to, &inputs),
            _ => self.flush_result(to, bits.clone()),
        };
        // Where the result's sign is not free, a fold that changes it is still only about `nsz`.
        if any_zero && class == Class::Zero {
            self.chooser.corners |= Corners::FREE_ZERO;
        }
        Value(self.vary_zero(any_zero && frees_result, to, bits))
    }

    #[cold]
    fn note_nan(&mut self, op: FloatOp, operand: usize, is_signalling: bool) {
        if is_signalling && !op.is_bitwise() {
            self.chooser.corners |= Corners::SIGNALLING_NAN;
        }
        if matches!((op, operand), (FloatOp::CopySign, 1)) {
            self.chooser.corners |= Corners::EXPOSED_NAN;
        }
    }

    fn apply(&mut self, op: FloatOp, format: Format, inputs: &[Bits]) -> Computed {
        let a = &inputs[0];
        let b = inputs.get(1).unwrap_or(a);
        let (mode, is_directed) = (self.rounding, self.rounding != Rounding::NearestEven);
        let exact = |op, operands: &[Bits]| match is_directed {
            true => soft::compute_in(op, format, operands, mode),
            false => arithmetic::compute(op, format, operands),
        };
        let is_finite = || !matches!(format.class(a), Class::Nan | Class::Infinite);
        let binade = || if format.class(a) == Class::Zero { 0 } else { Exact::decode(format, a).binade() };
        let power = |width| {
            let number = integer::to_number(b, width, Sign::Signed);
            let (Ok(bits) | Err(bits)) = integer::from_number(&number, POWER_LIMIT_WIDTH, Sign::Signed);
            bits.low() as i32
        };
        Value(match op {
            FloatOp::Exact(op) => exact(op, inputs),
            FloatOp::MulAdd if self.chooser.flip() => exact(Arithmetic::Fma, inputs),
            FloatOp::MulAdd => {
                let product = self.flush_result(format, exact(Arithmetic::Mul, &inputs[..2]));
                exact(Arithmetic::Add, &[self.flush_input(format, product), inputs[2].clone()])
            }
            FloatOp::Inexact(function) => {
                let [a, b] = [a, b].map(|bits| arithmetic::to_double(format, bits));
                arithmetic::from_double(format, function(a, b))
            }
            FloatOp::PowInt(width) => arithmetic::from_double(
                format,
                libm::pow(arithmetic::to_double(format, a), power(width).into()),
            ),
            FloatOp::Scale(width) => arithmetic::scale(format, a, power(width).into()),
            FloatOp::Significand if is_finite() => arithmetic::scale(format, a, -binade()),
            FloatOp::Exponent(width) if is_finite() => Bits::from_signed(binade(), width),
            FloatOp::IntegerLog(width) if is_finite() && format.class(a) != Class::Zero => {
                Bits::from_signed(binade() - 1, width)
            }
            FloatOp::Exponent(_) | FloatOp::IntegerLog(_) => return Arbitrary,
            FloatOp::Fraction if format.class(a) == Class::Infinite => {
                format.with_sign(&Bits::ZERO, format.is_negative(a))
            }
            FloatOp::Fraction => exact(Arithmetic::Rem, &[a.clone(), arithmetic::from_double(format, 1.0)]),
            FloatOp::Significand | FloatOp::Canonicalize | FloatOp::Identity => a.clone(),
            FloatOp::Extremum { max, nans } => self.extremum(format, max, nans, a, b),
            FloatOp::Compare(orders) => orders.admit(arithmetic::compare(format, a, b)).into(),
            FloatOp::Convert(to) if is_directed && is_finite() => {
                Exact::decode(format, a).encode_in(to, mode)
            }
            FloatOp::Convert(to) => arithmetic::convert(format, to, a),
            FloatOp::FromInt { width, non_negative: true, .. } if a.test(width - 1) => return PoisonOperand,
            FloatOp::FromInt { sign, width, .. } if is_directed => {
                Exact::from_integer(integer::to_number(a, width, sign)).encode_in(format, mode)
            }
            FloatOp::FromInt { sign, width, .. } => arithmetic::from_integer(format, a, width, sign),
            FloatOp::ToInt { sign, width, rounding, out_of_range } => {
                match (arithmetic::to_integer(format, a, rounding, width, sign), out_of_range) {
                    (Ok(bits), _) | (Err(bits), OutOfRange::Saturate) => bits,
                    (Err(_), OutOfRange::Poison) => return Poison,
                    (Err(_), OutOfRange::Arbitrary) => return Arbitrary,
                }
            }
            FloatOp::IsClass(mask) => (format.class_mask(a) & mask != 0).into(),
            FloatOp::Negate => a.xor(&format.sign_bit()),
            FloatOp::Abs => format.with_sign(a, false),
            FloatOp::CopySign => format.with_sign(a, format.is_negative(b)),
        })
    }

    fn extremum(&mut self, format: Format, max: bool, nans: NanRule, a: &Bits, b: &Bits) -> Bits {
        let disputed = nans == NanRule::IgnoreQuiet && self.every_reading;
        for (nan, other) in [(a, b), (b, a)] {
            if format.is_nan(nan) {
                let wins = nans == NanRule::Propagate
                    || disputed && format.is_signalling(nan) && self.chooser.flip();
                return if wins { nan } else { other }.clone();
            }
        }
        let unlike_zeros = a != b && [a, b].iter().all(|bits| format.class(bits) == Class::Zero);
        let reversed = disputed && unlike_zeros && self.chooser.flip();
        if arithmetic::precedes(format, a, b) ^ max ^ reversed { a } else { b }.clone()
    }

    /// Either sign, and the preferred payload or that of an operand, quieted or not.
    fn choose_nan(&mut self, op: FloatOp, from: Format, to: Format, inputs: &[Bits]) -> Bits {
        let mut fractions = SmallVec::<[Bits; 8]>::new();
        for (index, input) in inputs.iter().enumerate() {
            if op.takes_float_at(index) && from.is_nan(input) {
                let fraction = from.fraction(input).shl(to.fraction_bits.saturating_sub(from.fraction_bits));
                let fraction = fraction.shr(from.fraction_bits.saturating_sub(to.fraction_bits));
                fractions.push(fraction.or(&to.quiet_bit()));
                let must_quiet = matches!(op, FloatOp::Canonicalize) && !self.every_reading;
                if from.is_signalling(input) && !fraction.is_zero() && !must_quiet {
                    fractions.push(fraction);
                }
            }
        }
        fractions.push(to.quiet_bit());
        fractions.extend(self.chooser.hardware.any_nan.then(|| Bits::ones(to.fraction_bits)));
        fractions.dedup();
        self.chooser.corners |= Corners::COMPUTED_NAN;
        let choice = self.chooser.pick(fractions.len() * 2);
        to.with_sign(&to.infinity().or(&fractions[choice / 2]), choice % 2 == 1)
    }

    fn vary_zero(&mut self, allowed: bool, format: Format, bits: Bits) -> Bits {
        if !allowed || format.class(&bits) != Class::Zero {
            return bits;
        }
        self.chooser.corners |= Corners::FREE_ZERO;
        if !self.chooser.flip() {
            return bits;
        }
        self.chooser.corners |= Corners::FLIPPED_ZERO;
        bits.xor(&format.sign_bit())
    }

    fn mode(&self, format: Format) -> crate::program::DenormalMode {
        if format == Format::FLOAT { self.denormals.float } else { self.denormals.others }
    }

    fn flush_as_hardware(&mut self, format: Format, bits: Bits) -> Bits {
        let flush = if self.chooser.hardware.may_flush { Flush::PreserveSign } else { Flush::Keep };
        flushed(flush, format, &bits).filter(|_| self.chooser.flip()).unwrap_or(bits)
    }

    fn flush_input(&mut self, format: Format, bits: Bits) -> Bits {
        let bits = self.flush_as_hardware(format, bits);
        self.flushed_by_mode(self.mode(format).inputs, format, &bits).unwrap_or(bits)
    }

    fn flush_result(&mut self, format: Format, bits: Bits) -> Bits {
        let bits = self.flush_as_hardware(format, bits);
        let zero = self.flushed_by_mode(self.mode(format).results, format, &bits);
        zero.filter(|_| self.chooser.flip()).unwrap_or(bits)
    }

    fn flushed_by_mode(&mut self, flush: Flush, format: Format, bits: &Bits) -> Option<Bits> {
        flushed(flush, format, bits).inspect(|_| self.chooser.corners |= Corners::DENORMAL)
    }
}

fn flushed(flush: Flush, format: Format, bits: &Bits) -> Option<Bits> {
    (flush != Flush::Keep && format.class(bits) == Class::Subnormal)
        .then(|| format.with_sign(&Bits::ZERO, flush == Flush::PreserveSign && format.is_negative(bits)))
}

fn is_excluded(flags: FastMath, class: Class) -> bool {
    match class {
        Class::Nan => flags.contains(FastMath::NO_NANS),
        Class::Infinite => flags.contains(FastMath::NO_INFINITIES),
        _ => false,
    }
}
