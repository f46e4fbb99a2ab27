//! What attributes and metadata promise.

use bitflags::bitflags;

use crate::bits::Bits;

/// Promises about one value.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Promises {
    pub well_defined: bool,
    pub non_null: bool,
    /// 0 for no promise, as for the sizes below.
    pub align: u64,
    pub dereferenceable: u64,
    pub dereferenceable_or_null: u64,
    /// Whether the object holds a value that is passed in memory, and so cannot be freed.
    pub is_passed_in_memory: bool,
    /// A mask as for `llvm.is.fpclass`.
    pub excluded_classes: u32,
    /// The value lies in one wrapping half-open range of each list.
    pub ranges: Vec<Vec<(Bits, Bits)>>,
}

impl Promises {
    #[inline]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether a number is in its ranges, and of no excluded class.
    pub fn admit(&self, kind: crate::value::LaneType, bits: &Bits) -> bool {
        let in_range = |(low, high): &(Bits, Bits)| {
            let (from_low, below_high) = (!bits.below(low), bits.below(high));
            if high.below(low) { from_low || below_high } else { from_low && below_high }
        };
        match kind {
            crate::value::LaneType::Float(format) => format.class_mask(bits) & self.excluded_classes == 0,
            _ => self.ranges.iter().all(|ranges| ranges.iter().any(in_range)),
        }
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Access: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

/// What a callee may do with one pointer argument.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PointerRules {
    pub access: Access,
    pub no_alias: bool,
    pub no_free: bool,
    pub writable: u64,
    pub dead_on_return: bool,
    pub dead_on_unwind: bool,
    /// Whether `captures` forbids looking at the address, and even testing it for null.
    pub hides_address: bool,
    pub hides_null: bool,
    /// What may be done through a copy that outlives the call.
    pub kept: Access,
    pub may_return: bool,
    pub initializes: Vec<(i64, i64)>,
    /// The size and alignment of the callee's copy.
    pub by_value: Option<(u64, u64)>,
}

impl PointerRules {
    pub const NONE: Self = Self {
        access: Access::all(),
        no_alias: false,
        no_free: false,
        writable: 0,
        dead_on_return: false,
        dead_on_unwind: false,
        hides_address: false,
        hides_null: false,
        kept: Access::all(),
        may_return: true,
        initializes: Vec::new(),
        by_value: None,
    };

    pub fn and(&self, other: &Self) -> Self {
        Self {
            access: self.access & other.access,
            no_alias: self.no_alias || other.no_alias,
            no_free: self.no_free || other.no_free,
            writable: self.writable.max(other.writable),
            dead_on_return: self.dead_on_return || other.dead_on_return,
            dead_on_unwind: self.dead_on_unwind || other.dead_on_unwind,
            hides_address: self.hides_address || other.hides_address,
            hides_null: self.hides_null || other.hides_null,
            kept: self.kept & other.kept,
            may_return: self.may_return && other.may_return,
            initializes: [&self.initializes[..], &other.initializes[..]].concat(),
            by_value: self.by_value.or(other.by_value),
        }
    }
}

/// The `memory` attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effects {
    pub arguments: Access,
    pub inaccessible: Access,
    pub errno: Access,
    pub other: Access,
}

impl Effects {
    pub const ANY: Self = Self::everywhere(Access::all());
    pub const NONE: Self = Self::everywhere(Access::empty());

    pub const fn everywhere(access: Access) -> Self {
        Self { arguments: access, inaccessible: access, errno: access, other: access }
    }
}

bitflags! {
    /// The attributes of a parameter or a result that say how it is passed. Both ends of a call must have the same.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Passing: u16 {
        const SIGN_EXTENDED = 1;
        const ZERO_EXTENDED = 1 << 1;
        const IN_REGISTER = 1 << 2;
        const BY_VALUE = 1 << 3;
        const STRUCT_RESULT = 1 << 4;
        const NEST = 1 << 5;
        const SWIFT_SELF = 1 << 6;
        const SWIFT_ASYNC = 1 << 7;
        const BY_REFERENCE = 1 << 8;
        /// The call lacks one of these that its callee has.
        const CALLEE_ONLY = 1 << 9;
    }
}

/// How the result is passed, and then each argument.
pub(crate) type Abi = smallvec::SmallVec<[Passing; 8]>;

/// How far other threads can rely on an access. Each is stronger than the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Manner {
    #[default]
    Plain,
    /// Also any atomic access that only its own thread can rely on.
    Unordered,
    Atomic,
    /// Either half of an `atomicrmw` or a `cmpxchg`.
    Update,
}

bitflags! {
    /// Function attributes that are either there or not.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Vows: u16 {
        const WILL_RETURN = 1;
        const NO_RETURN = 1 << 1;
        const NO_FREE = 1 << 2;
        const NO_RECURSE = 1 << 3;
        const NO_UNWIND = 1 << 4;
        const NO_SYNC = 1 << 5;
        const NO_CALLBACK = 1 << 6;
        const MUST_PROGRESS = 1 << 7;
        const SPECULATABLE = 1 << 8;
        const NO_NEW_POISON = 1 << 9;
    }
}

/// Promises about a whole call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Behaviour {
    pub effects: Effects,
    pub vows: Vows,
}

impl Behaviour {
    pub fn and(self, other: Self) -> Self {
        Self {
            effects: Effects {
                arguments: self.effects.arguments & other.effects.arguments,
                inaccessible: self.effects.inaccessible & other.effects.inaccessible,
                errno: self.effects.errno & other.effects.errno,
                other: self.effects.other & other.effects.other,
            },
            vows: self.vows | other.vows,
        }
    }

    /// Whether a call that is an effect may still be put before or after other effects.
    pub fn may_change_places(self) -> bool {
        self.has(Vows::WILL_RETURN)
            && self.effects.other.is_empty()
            && self.effects.inaccessible.contains(Access::WRITE)
    }

    pub fn has(self, any_of: Vows) -> bool {
        self.vows.intersects(any_of)
    }
}

bitflags! {
    /// What an atomic access or a fence guarantees beyond being atomic.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Ordering: u8 {
        const ACQUIRE = 1;
        const RELEASE = 2;
        const TOTAL = 4;
        /// The same two for a `cmpxchg` that fails.
        const FAILED_ACQUIRE = 8;
        const FAILED_TOTAL = 16;
        /// Its scope has some other threads, or all.
        const SOME_THREADS = 32;
        const ALL_THREADS = 64;
        const SCOPE = Self::SOME_THREADS.bits() | Self::ALL_THREADS.bits();
    }
}

impl Ordering {
    pub fn acquires(self) -> bool {
        self.intersects(Self::ACQUIRE | Self::FAILED_ACQUIRE)
    }

    /// What it guarantees for an operation that cannot fail.
    pub fn even_on_failure(mut self) -> Self {
        self.set(Self::FAILED_ACQUIRE, self.acquires());
        self.set(Self::FAILED_TOTAL, self.intersects(Self::TOTAL | Self::FAILED_TOTAL));
        self
    }
}

/// What becomes of a subnormal number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Flush {
    #[default]
    Keep,
    PreserveSign,
    PositiveZero,
    Dynamic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DenormalMode {
    pub results: Flush,
    pub inputs: Flush,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Denormals {
    pub float: DenormalMode,
    pub others: DenormalMode,
}

impl Denormals {
    /// Replaces `Dynamic` with the mode that the environment is in.
    pub fn resolved(self, environment: Flush) -> Self {
        let flush = |flush| if flush == Flush::Dynamic { environment } else { flush };
        let mode =
            |mode: DenormalMode| DenormalMode { results: flush(mode.results), inputs: flush(mode.inputs) };
        Self { float: mode(self.float), others: mode(self.others) }
    }
}
