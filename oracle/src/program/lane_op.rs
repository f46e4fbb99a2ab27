//! Operations that make one lane from up to three.

use bitflags::bitflags;

use crate::compute::format::Format;
use crate::value::LaneType;

#[derive(Clone, Copy, Debug)]
pub(crate) enum LaneOp {
    /// `width` is that of the operands.
    Int { op: IntOp, width: u32, flags: IntFlags },
    /// `format` is that of the floating-point operands, or of the result if there are none.
    Float { op: FloatOp, format: Format, flags: FastMath },
}

impl LaneOp {
    pub fn int(op: IntOp, width: u32) -> Self {
        Self::Int { op, width, flags: IntFlags::empty() }
    }

    pub fn result(self) -> LaneType {
        match self {
            Self::Int { op, width, .. } => LaneType::Int(match op {
                IntOp::Compare(_) | IntOp::Overflows(..) => 1,
                IntOp::Truncate(to) | IntOp::Extend(_, to) | IntOp::ThreeWay(_, to) => to,
                _ => width,
            }),
            Self::Float { op, format, .. } => match op {
                FloatOp::Compare(_) | FloatOp::IsClass(_) => LaneType::Int(1),
                FloatOp::ToInt { width, .. } | FloatOp::Exponent(width) | FloatOp::IntegerLog(width) => {
                    LaneType::Int(width)
                }
                FloatOp::Convert(to) => LaneType::Float(to),
                _ => LaneType::Float(format),
            },
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sign {
    Unsigned,
    Signed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Basic {
    Add,
    Sub,
    Mul,
    Shl,
}

/// A comparison holds if the operands' order is one of those set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Predicate {
    pub sign: Sign,
    pub orders: Orders,
}

impl Predicate {
    pub const EQUAL: Self = Self { sign: Sign::Unsigned, orders: Orders::EQUAL };

    pub fn is_equality(self) -> bool {
        self.orders.contains(Orders::LESS) == self.orders.contains(Orders::GREATER)
    }
}

bitflags! {
    /// The bits are those of LLVM's `fcmp` predicates.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Orders: u8 {
        const EQUAL = 1;
        const GREATER = 2;
        const LESS = 4;
        const UNORDERED = 8;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct IntFlags: u8 {
        const NO_UNSIGNED_WRAP = 1;
        const NO_SIGNED_WRAP = 2;
        const EXACT = 4;
        const DISJOINT = 8;
        const NON_NEGATIVE = 16;
        const SAME_SIGN = 32;
        /// Zero for `ctlz` and `cttz`, or the least integer for `abs`, gives poison.
        const EDGE_IS_POISON = 64;
    }

    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct FastMath: u8 {
        const NO_NANS = 1;
        const NO_INFINITIES = 2;
        const NO_SIGNED_ZEROS = 4;
        /// Any of `reassoc`, `contract`, `arcp` and `afn`.
        const REWRITABLE = 8;
    }
}

impl Orders {
    #[inline]
    pub fn admit(self, order: Option<std::cmp::Ordering>) -> bool {
        self.contains(match order {
            Some(std::cmp::Ordering::Less) => Self::LESS,
            Some(std::cmp::Ordering::Equal) => Self::EQUAL,
            Some(std::cmp::Ordering::Greater) => Self::GREATER,
            None => Self::UNORDERED,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum IntOp {
    Wrapping(Basic),
    Saturating(Basic, Sign),
    Overflows(Basic, Sign),
    Divide(Sign),
    Remainder(Sign),
    ShiftRight(Sign),
    And,
    Or,
    Xor,
    Nand,
    Min(Sign),
    Max(Sign),
    Abs,
    Compare(Predicate),
    /// `scmp` and `ucmp`, with the result's width.
    ThreeWay(Sign, u32),
    FunnelLeft,
    FunnelRight,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    ReverseBits,
    CarrylessMultiply,
    Truncate(u32),
    Extend(Sign, u32),
    /// The remaining operations of `atomicrmw`.
    IncrementWrap,
    DecrementWrap,
    SubtractIfNoBorrow,
    /// Its third operand says whether to round up.
    Fixed(FixedPoint),
    /// C's `ffs`.
    FirstSet,
}

/// A multiplication or division of numbers with `scale` bits after the point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FixedPoint {
    pub divides: bool,
    pub sign: Sign,
    pub scale: u32,
    pub saturates: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Down,
    Up,
    TowardZero,
    NearestEven,
    NearestAway,
}

/// Operations whose result IEEE 754 fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Sqrt,
    Fma,
    Round(Rounding),
}

/// What a minimum or maximum does with a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NanRule {
    /// `minimum`.
    Propagate,
    /// `minimumnum`.
    Ignore,
    /// `minnum`, on whose signalling NaNs and zeros LLVM's versions disagree.
    IgnoreQuiet,
}

/// What a conversion gives for a number that does not fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutOfRange {
    Poison,
    Saturate,
    Arbitrary,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum FloatOp {
    Exact(Arithmetic),
    MulAdd,
    /// A library function that need not be correctly rounded.
    Inexact(fn(f64, f64) -> f64),
    /// `powi` and `ldexp`, with the width of the integer.
    PowInt(u32),
    Scale(u32),
    /// The two results of `frexp`.
    Significand,
    Exponent(u32),
    /// `ilogb`.
    IntegerLog(u32),
    /// The first result of `modf`.
    Fraction,
    Canonicalize,
    Extremum {
        max: bool,
        nans: NanRule,
    },
    Compare(Orders),
    Convert(Format),
    FromInt {
        sign: Sign,
        width: u32,
        non_negative: bool,
    },
    ToInt {
        sign: Sign,
        width: u32,
        rounding: Rounding,
        out_of_range: OutOfRange,
    },
    IsClass(u32),
    Negate,
    Abs,
    CopySign,
    /// Only applies the flags, as `select` and `phi` do.
    Identity,
}

impl FloatOp {
    /// Whether it works on the representation, and so keeps NaNs and subnormals as they are.
    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::IsClass(_) | Self::Negate | Self::Abs | Self::CopySign | Self::Identity)
    }

    pub fn takes_float_at(self, index: usize) -> bool {
        match self {
            Self::FromInt { .. } => false,
            Self::PowInt(_) | Self::Scale(_) => index == 0,
            _ => true,
        }
    }
}
