//! Objects, their bytes, and how values are laid out in them.

use std::sync::Arc;

use crate::bits::Bits;
use crate::compute::format::Format;
use crate::program::Target;
use crate::value::{LaneType, Marks, Origin, Provenance, Scalar};
use crate::verdict::Reason;

/// The largest object, and the most that one run may allocate, in bytes.
pub(crate) const MEMORY_LIMIT: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Byte {
    pub value: u8,
    /// The bits that may be 0 or 1. In a byte that is poison, the bits that are not.
    pub unknown: u8,
    pub marks: Marks,
    /// Non-zero if it was stored as a type that does not fill its bytes; then it names the type.
    pub ragged: u8,
    pub provenance: Provenance,
    pub origin: Origin,
}

impl Byte {
    pub const UNDEF: Self = Self { unknown: 0xff, marks: Marks::UNDEF, ..Self::new(0) };

    pub const fn new(value: u8) -> Self {
        Self {
            value,
            unknown: 0,
            marks: Marks::empty(),
            ragged: 0,
            provenance: Provenance::NONE,
            origin: Origin::INPUT,
        }
    }

    pub const fn poison(origin: Origin) -> Self {
        Self { marks: Marks::POISON, origin, ..Self::new(0) }
    }

    /// Whether both hold the same, and no part of a pointer.
    #[inline]
    pub fn is_same_data(&self, other: &Self) -> bool {
        let data =
            |byte: &Self| u32::from_le_bytes([byte.value, byte.unknown, byte.marks.bits(), byte.ragged]);
        data(self) == data(other) && self.provenance.object().is_none()
    }

    /// Whether both hold the same, wherever it came from.
    pub fn is_same(&self, other: &Self) -> bool {
        *self == Self { origin: self.origin, ..*other }
    }

    pub fn is_concrete(self) -> bool {
        self.unknown == 0 && !self.marks.contains(Marks::POISON)
    }
}

/// Writes `value` across all of `bytes`.
#[inline]
pub(crate) fn encode(value: &Scalar, bytes: &mut [Byte], target: Target) {
    if let (Bits::Word(word), true, false) = (&value.bits, value.unknown.is_zero(), target.big_endian) {
        let plain =
            Byte { marks: value.marks, provenance: value.provenance, origin: value.origin, ..Byte::new(0) };
        let values = word.to_le_bytes().into_iter().chain(std::iter::repeat(0));
        return bytes.iter_mut().zip(values).for_each(|(byte, value)| *byte = Byte { value, ..plain });
    }
    let last = bytes.len().saturating_sub(1);
    for (index, byte) in bytes.iter_mut().enumerate() {
        let shift = 8 * if target.big_endian { last - index } else { index } as u32;
        let unknown = value.unknown.shr(shift).low() as u8;
        *byte = Byte {
            value: value.bits.shr(shift).low() as u8,
            unknown,
            marks: if unknown == 0 { value.marks - Marks::UNDEF } else { value.marks },
            ragged: 0,
            provenance: value.provenance,
            origin: value.origin.of_byte(shift / 8),
        };
    }
}

/// Reads all of `bytes` as one lane. A pointer pieced together from other data is wild.
pub(crate) fn decode(bytes: &[Byte], kind: LaneType, target: Target) -> Scalar {
    let mut value = Scalar::new(0);
    for index in 0..bytes.len() {
        let byte = bytes[if target.big_endian { index } else { bytes.len() - 1 - index }];
        value.bits = value.bits.shl(8).or(&Bits::from(u64::from(byte.value)));
        value.unknown = value.unknown.shl(8).or(&Bits::from(u64::from(byte.unknown)));
        value.marks |= byte.marks;
        if byte.marks.contains(Marks::POISON) {
            value.origin = byte.origin;
        }
    }
    if value.is_poison() {
        return Scalar::poison(value.origin).marked(value.looseness());
    }
    if let (LaneType::Float(_), [first, ..]) = (kind, bytes) {
        // Names the operation that made it, in a run that keeps a tape.
        value.origin = if first.origin.as_frozen().is_none() { first.origin } else { Origin::INPUT };
    }
    if kind.is_pointer() {
        value.provenance = match whole_pointer(bytes) {
            Some(provenance) => provenance,
            None if value.bits.is_zero() => Provenance::NONE,
            None if bytes.iter().all(|byte| byte.provenance == Provenance::STRAY) => Provenance::NONE,
            None => Provenance::WILD,
        };
    }
    value
}

/// Reads up to 8 little-endian bytes, if they hold nothing but a known number.
#[inline]
pub(crate) fn decode_plain(bytes: &[Byte]) -> Option<u64> {
    bytes.iter().rev().try_fold(0, |word, byte| {
        let is_plain =
            (byte.unknown | byte.marks.bits() | byte.ragged) == 0 && byte.provenance == Provenance::NONE;
        is_plain.then_some(word << 8 | u64::from(byte.value))
    })
}

/// The 80 bits of an extended number.
pub(crate) fn to_x87(value: &Scalar) -> Scalar {
    let [is_set, is_open] =
        [&value.bits, &value.unknown].map(|bits| Format::EXTENDED.biased_exponent(bits) != 0);
    let (bits, unknown) =
        (Format::to_x87(&value.bits, is_set), Format::to_x87(&value.unknown, is_open && !is_set));
    Scalar { bits, unknown, ..value.clone() }
}

/// The provenance of `bytes`, if they all came from pointers into one object.
pub(crate) fn whole_pointer(bytes: &[Byte]) -> Option<Provenance> {
    let first = bytes.first()?.provenance;
    (first.object().is_some() && bytes.iter().all(|byte| byte.provenance == first)).then_some(first)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    /// Memory that the caller provides.
    Caller {
        freeable: bool,
    },
    Global {
        constant: bool,
    },
    Function,
    Stack,
    Heap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Life {
    Live,
    /// On the stack, but outside its lifetime markers.
    Dormant,
    Gone,
}

#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub address: u64,
    pub size: u64,
    pub storage: Storage,
    pub life: Life,
    /// Shared until written, which makes runs cheap to start and to compare. A large object of the
    /// caller's may have only its first bytes.
    pub bytes: Result<Arc<Vec<Byte>>, Reason>,
    /// Whether the run has written to it, or was promised that it may.
    pub is_written: bool,
    /// Numbers a function or variable that both sides have for themselves under one name; 0 for any other.
    pub identity: u32,
}

impl Object {
    pub fn new(address: u64, size: u64, storage: Storage, bytes: Result<Arc<Vec<Byte>>, Reason>) -> Self {
        Self { address, size, storage, life: Life::Live, bytes, is_written: false, identity: 0 }
    }

    /// Whether `size` bytes from `address` lie inside. With 0, the end counts too.
    pub fn holds(&self, address: u64, size: u64) -> bool {
        address >= self.address && size <= self.size && address - self.address <= self.size - size
    }

    pub fn is_writable(&self) -> bool {
        !matches!(self.storage, Storage::Global { constant: true } | Storage::Function)
    }

    /// The bytes from `address` to the end; none if that is outside.
    pub fn bytes_from(&self, address: u64) -> &[Byte] {
        let start = usize::try_from(address.wrapping_sub(self.address)).unwrap_or(usize::MAX);
        self.bytes.as_ref().ok().and_then(|bytes| bytes.get(start..)).unwrap_or_default()
    }
}

/// Hands out addresses with a gap between objects, and never more aligned than was asked for, so
/// that code which assumes more is caught.
pub(crate) struct AddressSpace(pub u64);

impl AddressSpace {
    const GAP: u64 = 4096;

    pub fn place(&mut self, size: u64, align: u64) -> u64 {
        let align = align.max(1);
        let address = (self.0 + Self::GAP).next_multiple_of(2 * align.max(Self::GAP)) + align;
        self.0 = address + size.min(MEMORY_LIMIT);
        address
    }
}

pub(crate) struct Memory {
    pub objects: Vec<Object>,
    /// The first objects come from the input, so both sides give them the same number and address.
    /// The address of any other is the run's own choice.
    pub shared: usize,
    pub addresses: AddressSpace,
}

impl Memory {
    pub fn new(shared: Vec<Object>) -> Self {
        Self { shared: shared.len(), objects: shared, addresses: AddressSpace(0x4000_0000) }
    }

    pub fn add(
        &mut self,
        storage: Storage,
        size: u64,
        align: u64,
        bytes: Result<Arc<Vec<Byte>>, Reason>,
    ) -> Scalar {
        let address = self.addresses.place(size, align);
        self.objects.push(Object::new(address, size, storage, bytes));
        self.start_of(self.objects.len() - 1)
    }

    pub fn start_of(&self, object: usize) -> Scalar {
        Scalar::pointer(self.objects[object].address, Provenance::of(object))
    }

    pub fn at_address(&self, address: u64) -> Option<usize> {
        self.objects.iter().position(|object| object.holds(address, 0))
    }

    pub fn object_of(&self, pointer: &Scalar) -> Option<usize> {
        if pointer.provenance.is_wild() {
            self.at_address(pointer.address())
        } else {
            pointer.provenance.object()
        }
    }

    /// The object behind `provenance`, if its address is the run's own choice.
    pub fn private(&self, provenance: Provenance) -> Option<&Object> {
        provenance.object().filter(|&object| object >= self.shared).map(|object| &self.objects[object])
    }
}
