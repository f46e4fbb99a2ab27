//! One lane of a value. Vectors and aggregates are rows of these.

use bitflags::bitflags;

use crate::bits::Bits;
use crate::compute::format::Format;

/// The type of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LaneType {
    Int(u32),
    Float(Format),
    Pointer(u32),
}

impl LaneType {
    /// `x86_fp80`, which lies in memory with one bit more than its lanes hold.
    pub const X87: Self = Self::Float(Format::EXTENDED);

    #[inline]
    pub fn width(self) -> u32 {
        match self {
            Self::Int(width) | Self::Pointer(width) => width,
            Self::Float(format) => format.width(),
        }
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Pointer(_))
    }
}

/// An instruction's position in its module, counting through all functions. The highest numbers
/// stand for places in the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin(pub u32);

impl Origin {
    /// The caller's arguments and memory.
    pub const INPUT: Self = Self(u32::MAX);
    /// A `poison` or `undef` written in the IR.
    pub const CONSTANT: Self = Self(u32::MAX - 1);
    /// An attribute on one of the function's own parameters.
    pub const PARAMETER: Self = Self(u32::MAX - 2);
    /// Memory as the caller left it.
    pub const UNREAD: Self = Self::unread(0);

    const FIRST_FROZEN: u32 = 0x4000_0000;
    const FIRST_READING: u32 = 0x8000_0000;
    const FIRST_UNREAD: u32 = 0xc000_0000;

    /// The value of a covering run's `freeze` of this number, just as it was frozen. Each of its eight bytes has its own.
    pub fn frozen(number: usize) -> Self {
        Self(Self::FIRST_FROZEN + 8 * number as u32)
    }

    /// The number of the `freeze`, and that of the byte.
    pub fn as_frozen(self) -> Option<(usize, u32)> {
        let place = self.0.checked_sub(Self::FIRST_FROZEN).filter(|_| self.0 < Self::FIRST_READING)?;
        Some((place as usize / 8, place % 8))
    }

    pub fn of_byte(self, byte: u32) -> Self {
        self.as_frozen().map_or(self, |_| if byte < 8 { Self(self.0 + byte) } else { Self::INPUT })
    }

    /// A byte of the input that a traced run has read.
    pub fn reading(number: u32) -> Self {
        Self(Self::FIRST_READING + number)
    }

    #[inline]
    pub fn as_reading(self) -> Option<u32> {
        (Self::FIRST_READING..Self::FIRST_UNREAD).contains(&self.0).then(|| self.0 - Self::FIRST_READING)
    }

    /// Bytes of the input that lie in memory. From 1 on, `writer` numbers the writes of callees.
    pub const fn unread(writer: u32) -> Self {
        Self(Self::FIRST_UNREAD + writer)
    }

    #[inline]
    pub fn as_unread(self) -> Option<u32> {
        (Self::FIRST_UNREAD..Self::PARAMETER.0).contains(&self.0).then(|| self.0 - Self::FIRST_UNREAD)
    }

    /// The origin of a value that is computed from two others: a reading, if either has one.
    #[inline]
    pub fn or_reading(self, other: Self) -> Self {
        [self, other].into_iter().find(|site| site.as_reading().is_some()).unwrap_or(Self::INPUT)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Marks: u8 {
        const POISON = 1;
        /// The unknown bits may differ at each use. Without this they are frozen.
        const UNDEF = 2;
        /// Rewrite flags or an inexact function allow other values here.
        const LOOSE = 4;
        /// A loose value was compared or made an integer on the way, so even poison is allowed.
        const STEERED = 8;
        const LOOSENESS = Self::LOOSE.bits() | Self::STEERED.bits();
    }
}

/// What a pointer may access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Provenance {
    object: u32,
    /// The innermost parameter that the pointer is based on, counted from 1; 0 for none.
    pub scope: u32,
}

impl Provenance {
    pub const NONE: Self = Self { object: u32::MAX, scope: 0 };
    /// Made from an integer: reaches whichever object lies at its address.
    pub const WILD: Self = Self { object: u32::MAX - 2, scope: 0 };
    /// Only on bytes: they are of a pointer to no object, which must not come back from memory as a wild one.
    pub const STRAY: Self = Self { object: u32::MAX - 1, scope: 0 };

    pub fn of(object: usize) -> Self {
        Self { object: object as u32, scope: 0 }
    }

    pub fn object(self) -> Option<usize> {
        (self.object < Self::WILD.object).then_some(self.object as usize)
    }

    pub fn is_wild(self) -> bool {
        self.object == Self::WILD.object
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scalar {
    /// Zero wherever `unknown` is set. A pointer's bits are its address.
    pub bits: Bits,
    /// The bits that may be either 0 or 1.
    pub unknown: Bits,
    pub marks: Marks,
    pub provenance: Provenance,
    /// Where the poison began. For any other value, a part of the input that it depends on.
    pub origin: Origin,
}

impl Scalar {
    #[inline]
    pub fn new(bits: impl Into<Bits>) -> Self {
        Self {
            bits: bits.into(),
            unknown: Bits::ZERO,
            marks: Marks::empty(),
            provenance: Provenance::NONE,
            origin: Origin::INPUT,
        }
    }

    pub fn pointer(address: u64, provenance: Provenance) -> Self {
        Self { provenance, ..Self::new(address) }
    }

    pub fn null() -> Self {
        Self::new(0)
    }

    pub fn poison(origin: Origin) -> Self {
        Self { marks: Marks::POISON, origin, ..Self::new(0) }
    }

    pub fn undef(width: u32) -> Self {
        Self::partly_known(Bits::ZERO, Bits::ones(width)).marked(Marks::UNDEF)
    }

    pub fn partly_known(bits: Bits, unknown: Bits) -> Self {
        let bits = bits.without(&unknown);
        Self { unknown, ..Self::new(bits) }
    }

    /// Adds `marks`, leaving out `UNDEF` when every bit is known.
    #[inline]
    pub fn marked(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        if self.unknown.is_zero() {
            self.marks -= Marks::UNDEF;
        }
        self
    }

    #[inline]
    pub fn is_poison(&self) -> bool {
        self.marks.contains(Marks::POISON)
    }

    pub fn is_null(&self) -> bool {
        self.is_concrete() && self.bits.is_zero()
    }

    pub fn is_loose(&self) -> bool {
        self.marks.contains(Marks::LOOSE)
    }

    /// Whether `noundef` holds.
    #[inline]
    pub fn is_well_defined(&self) -> bool {
        !self.marks.intersects(Marks::POISON | Marks::UNDEF)
    }

    #[inline]
    pub fn is_concrete(&self) -> bool {
        !self.is_poison() && self.unknown.is_zero()
    }

    /// The bits, if they are all known, fit a word, and have no marks but `allowed`.
    #[inline]
    pub fn word(&self, allowed: Marks) -> Option<u64> {
        match (&self.bits, &self.unknown) {
            (Bits::Word(word), Bits::Word(0)) if allowed.contains(self.marks) => Some(*word),
            _ => None,
        }
    }

    pub fn address(&self) -> u64 {
        self.bits.low()
    }

    pub fn looseness(&self) -> Marks {
        self.marks & Marks::LOOSENESS
    }

    /// A value that allows all that either does.
    pub fn join(&self, other: &Self) -> Self {
        let marks = self.marks | other.marks;
        if let Some(poison) = [self, other].into_iter().find(|side| side.is_poison()) {
            return Self::poison(poison.origin).marked(marks);
        }
        let unknown = self.unknown.or(&other.unknown).or(&self.bits.xor(&other.bits));
        Self { provenance: self.provenance, ..Self::partly_known(self.bits.clone(), unknown) }.marked(marks)
    }
}
