//! A value in wide arithmetic, with the margin within which rounding and legal rewriting can move it.
//!
//! Each operand and result is taken to be off by one unit in its last place. Summed that way, the
//! margin covers any order of evaluation, and constants that a pass has folded and rounded.
//! `None` means that anything may legally come out.

use super::wide::Wide;
use crate::bits::Bits;
use crate::compute::format::Format;

/// A margin is small if it is this many powers of two below what it is compared with.
const SMALL: i64 = 6;
/// Two values are far apart if their distance is this many powers of two above their margins.
const FAR: i64 = 4;

#[derive(Clone, Debug)]
pub(super) struct Estimate {
    pub value: Wide,
    margin: Wide,
    /// The least and greatest exponents that a product of some of its factors can have. Beyond the
    /// format's, regrouping may overflow or underflow, as `(x * 1e-30) * 1e-30` does in `x * 0.0`.
    reach: (i64, i64),
}

fn normal_exponents(format: Format) -> std::ops::Range<i64> {
    1 - format.bias()..format.bias()
}

impl Estimate {
    /// A value with no history, such as an argument or a constant.
    pub fn given(format: Format, bits: &Bits) -> Option<Self> {
        Self::exact(format, bits)?.rounded(format)
    }

    pub fn exact(format: Format, bits: &Bits) -> Option<Self> {
        let value = Wide::decode(format, bits)?;
        let log = value.log2().unwrap_or(0);
        Some(Self { value, margin: Wide::default(), reach: (log.min(0), (log + 1).max(0)) })
    }

    /// Allows for one more rounding to `format`.
    pub fn rounded(mut self, format: Format) -> Option<Self> {
        let normal = normal_exponents(format);
        if let Some(log) = self.value.log2().filter(|log| normal.contains(log)) {
            self.reach = (self.reach.0.min(log), self.reach.1.max(log + 1));
        }
        self.margin = &self.margin + &self.value.abs().scaled(-i64::from(format.fraction_bits));
        let is_usable = self.value.is_moderate() && self.margin.is_moderate();
        (is_usable && normal.contains(&self.reach.0) && normal.contains(&self.reach.1)).then_some(self)
    }

    fn reach_with(&self, other: &Self) -> (i64, i64) {
        (self.reach.0.min(other.reach.0), self.reach.1.max(other.reach.1))
    }

    /// Whether it is so far from zero that its sign and size are certain.
    fn is_clear_of_zero(&self) -> bool {
        self.margin.scaled(SMALL) < self.value.abs()
    }

    pub fn is_far_from(&self, other: &Self) -> bool {
        (&self.value - &other.value).abs() > (&self.margin + &other.margin).scaled(FAR)
    }

    pub fn negated(&self) -> Self {
        Self { value: -&self.value, ..self.clone() }
    }

    pub fn abs(&self) -> Self {
        Self { value: self.value.abs(), ..self.clone() }
    }

    pub fn with_sign_of(&self, other: &Self) -> Option<Self> {
        other
            .is_clear_of_zero()
            .then(|| if other.value.is_negative() { self.abs().negated() } else { self.abs() })
    }

    pub fn plus(&self, other: &Self, format: Format) -> Self {
        let (value, mut margin) = (&self.value + &other.value, &self.margin + &other.margin);
        // What cancellation leaves may be subnormal, and so flushed.
        let least = normal_exponents(format).start;
        if value.log2() < Some(least) {
            margin = &margin + &Wide::power_of_two(least);
        }
        Self { value, margin, reach: self.reach_with(other) }
    }

    pub fn times(&self, other: &Self) -> Self {
        let margin =
            &(&self.margin * &(&other.value.abs() + &other.margin)) + &(&other.margin * &self.value.abs());
        let reach = (self.reach.0 + other.reach.0, self.reach.1 + other.reach.1);
        Self { value: &self.value * &other.value, margin, reach }
    }

    /// `value`, with `factor` times the relative margin of `self`, which must be clear of zero.
    fn magnified(&self, value: Wide, factor: &Wide) -> Option<Self> {
        let relative = &(&self.margin / &self.value.abs()) * factor;
        let margin = &value.abs() * &relative.scaled(1);
        (relative < Wide::power_of_two(-2)).then_some(Self { value, margin, reach: self.reach })
    }

    pub fn reciprocal(&self) -> Option<Self> {
        let one = self.is_clear_of_zero().then(|| Wide::power_of_two(0))?;
        Some(Self { reach: (-self.reach.1, -self.reach.0), ..self.magnified(&one / &self.value, &one)? })
    }

    pub fn sqrt(&self) -> Option<Self> {
        let half = (self.is_clear_of_zero() && !self.value.is_negative()).then(|| Wide::power_of_two(-1))?;
        self.magnified(self.value.sqrt(), &half)
    }

    /// A power may leave the format's range: the wide value still says where it went.
    pub fn pow(&self, power: i32) -> Option<Self> {
        let base = if power < 0 {
            self.reciprocal()?
        } else {
            Some(self).filter(|base| base.is_clear_of_zero())?.clone()
        };
        let power = power.unsigned_abs();
        base.magnified(base.value.pow(power)?, &Wide::from_double(power.into())?)
    }

    pub fn extremum(&self, other: &Self, max: bool) -> Self {
        let value = if (self.value > other.value) == max { &self.value } else { &other.value }.clone();
        Self { value, margin: &self.margin + &other.margin, reach: self.reach_with(other) }
    }

    /// Rounding to an integer moves it by less than one, in a direction that any error can change.
    pub fn near_an_integer(&self) -> Self {
        Self { margin: &self.margin + &Wide::power_of_two(0), ..self.clone() }
    }

    /// A library function, which is known only in double precision. Its margin is how far it
    /// moves between the ends of its operands' margins, which must be too narrow to hold a period.
    pub fn through(function: fn(f64, f64) -> f64, a: &Self, b: &Self, format: Format) -> Option<Self> {
        let scale = [Wide::power_of_two(0), a.value.abs(), b.value.abs()];
        let is_sharp = |operand: &Self| scale.iter().all(|scale| operand.margin.scaled(SMALL) < *scale);
        let ends = |operand: &Self| {
            let margin = &operand.margin + &operand.value.abs().scaled(-51);
            [&operand.value - &margin, &operand.value + &margin].map(|end| end.to_double())
        };
        let middle = function(a.value.to_double(), b.value.to_double());
        let value = Wide::from_double(middle).filter(|_| is_sharp(a) && is_sharp(b) && middle.is_normal())?;
        let mut margin = value.abs().scaled(2 - i64::from(format.fraction_bits.min(52)));
        for (x, y) in ends(a).into_iter().flat_map(|x| ends(b).map(|y| (x, y))) {
            margin = &margin + &Wide::from_double((function(x, y) - middle).abs())?;
        }
        let is_normal = normal_exponents(format).contains(&value.log2()?);
        is_normal.then(|| Self { value, margin, reach: a.reach_with(b) })
    }
}
