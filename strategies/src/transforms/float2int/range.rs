//! Integer ranges, and the exact integer that a floating-point constant stands for.

use irmut_ir::{FloatKind, Opcode, Value};

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

impl Range {
    pub(crate) fn single(value: i128) -> Self {
        Self { low: value, high: value }
    }

    /// Every value of an integer type; `None` if that is too wide to matter.
    pub(crate) fn of_type(bits: u32, signed: bool) -> Option<Self> {
        let count = (bits < 127).then(|| 1i128 << bits)?;
        let low = if signed { -count / 2 } else { 0 };
        Some(Self { low, high: low + count - 1 })
    }

    /// The range of a sum, difference or product, integer or floating; `None` on overflow.
    pub(crate) fn combine(self, opcode: Opcode, other: Self) -> Option<Self> {
        let operation = match opcode {
            Opcode::Add | Opcode::FAdd => i128::checked_add,
            Opcode::Sub | Opcode::FSub => i128::checked_sub,
            Opcode::Mul | Opcode::FMul => i128::checked_mul,
            _ => return None,
        };
        // All three are monotonic in each operand, so the extremes are at the corners.
        let corner = |left, right| operation(left, right).map(Self::single);
        let edge = |left| Some(corner(left, other.low)?.union(corner(left, other.high)?));
        Some(edge(self.low)?.union(edge(self.high)?))
    }

    pub(crate) fn negated(self) -> Option<Self> {
        Self::single(0).combine(Opcode::Sub, self)
    }

    /// The smallest range that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The width of the narrowest signed type that holds it.
    pub(crate) fn signed_bits(self) -> u32 {
        let bits = |value: i128| 129 - (value ^ (value >> 127)).leading_zeros();
        bits(self.low).max(bits(self.high))
    }
}

/// The value of a scalar floating-point constant, if it is an integer below 2^127 in size.
pub(crate) fn exact_integer(constant: Value<'_>) -> Option<i128> {
    let nearest = constant.as_float()?;
    // Rounding to `f64` would hide the fraction or the low bits of the wider formats.
    let words = constant.bits()?;
    let wide = || u128::from(words[1]) << 64 | u128::from(words[0]);
    let (head, significand, fraction_bits) = match constant.ty().float_kind()? {
        FloatKind::X86Fp80 => (words[1], words[0].into(), 63),
        FloatKind::Fp128 => (words[1] >> 48, wide() << 16 >> 16 | 1 << 112, 112),
        FloatKind::PpcFp128 => {
            return integral(f64::from_bits(words[0]))?.checked_add(integral(f64::from_bits(words[1]))?);
        }
        _ => return integral(nearest),
    };
    if wide() == u128::from(head & 0x8000) << if fraction_bits == 63 { 64 } else { 112 } {
        return Some(0);
    }
    let exponent = u32::try_from(head & 0x7FFF).ok()?.checked_sub(16383).filter(|&power| power < 127)?;
    let size = match exponent.checked_sub(fraction_bits) {
        Some(up) => significand << up,
        None if significand.trailing_zeros() >= fraction_bits - exponent => {
            significand >> (fraction_bits - exponent)
        }
        None => return None,
    };
    let size = i128::try_from(size).ok()?;
    // An x87 "unnormal", whose leading bit is clear, is no number.
    (significand >> fraction_bits == 1).then_some(if head & 0x8000 == 0 { size } else { -size })
}

fn integral(value: f64) -> Option<i128> {
    (value.fract() == 0.0 && value.abs() < 2f64.powi(127)).then_some(value as i128)
}

#[cfg(test)]
mod tests {
    use irmut_ir::Module;

    use super::*;

    #[test]
    fn ranges_hold_every_result_and_reach_both_ends() {
        let ranges: Vec<_> = (-4..4).flat_map(|low| (low..4).map(move |high| Range { low, high })).collect();
        type Operation = fn(i128, i128) -> i128;
        let operations: [(_, Operation); 3] =
            [(Opcode::FAdd, |a, b| a + b), (Opcode::FSub, |a, b| a - b), (Opcode::FMul, |a, b| a * b)];
        for (opcode, operation) in operations {
            for (left, right) in ranges.iter().flat_map(|left| ranges.iter().map(move |right| (left, right)))
            {
                let results = (left.low..=left.high)
                    .flat_map(|a| (right.low..=right.high).map(move |b| Range::single(operation(a, b))));
                assert_eq!(left.combine(opcode, *right), results.reduce(Range::union));
            }
        }
        assert_eq!(Range::single(1 << 100).combine(Opcode::FMul, Range::single(1 << 27)), None);
    }

    #[test]
    fn signed_bits_count_both_ends() {
        let bits = |low, high| Range { low, high }.signed_bits();
        assert_eq!(
            [bits(0, 0), bits(-1, 0), bits(-128, 127), bits(-128, 128), bits(-129, 0)],
            [1, 1, 8, 9, 9]
        );
        assert_eq!(Range::of_type(1, true), Some(Range { low: -1, high: 0 }));
        assert_eq!(Range::of_type(8, false), Some(Range { low: 0, high: 255 }));
    }

    #[test]
    fn constants_of_every_format_are_read_exactly() {
        for (constant, expected) in [
            ("half -3.0", Some(-3)),
            ("float 0.5", None),
            ("double 1.0e300", None),
            ("double 0x7FF0000000000000", None),
            ("double 0x7FF8000000000000", None),
            ("x86_fp80 0xK403D8000000000000002", Some((1 << 62) + 1)),
            ("x86_fp80 0xK403D8000000000000001", None),
            ("x86_fp80 0xK80000000000000000000", Some(0)),
            ("fp128 0xL0004000000000000C03D000000000000", Some(-(1 << 62) - 1)),
            ("fp128 0xL00000000000000013FFF000000000000", None),
            ("fp128 0xL00000000000000010000000000000000", None),
            ("fp128 0xL00000000000000000000000000000000", Some(0)),
            ("ppc_fp128 0xM43D00000000000003FF0000000000000", Some((1 << 62) + 1)),
            ("ppc_fp128 0xM43D00000000000003FE0000000000000", None),
        ] {
            let module = Module::parse(format!("@g = global {constant}")).unwrap();
            assert_eq!(exact_integer(module.globals()[0].initializer().unwrap()), expected, "{constant}");
        }
    }
}
