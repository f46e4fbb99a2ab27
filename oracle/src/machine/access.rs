//! Loads and stores.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::{Action, Machine, Step, Stop};
use crate::memory::{self, Byte, Life, Storage};
use crate::program::{Access, Addressing, Instruction, Piece, Transfer};
use crate::value::{Kind, Marks, Provenance, Scalar};
use crate::verdict::Reason;

pub(super) type Bytes = SmallVec<[Byte; 16]>;

/// Bytes handled for one unit of fuel.
const BYTES_PER_FUEL: u64 = 16;

/// Where a valid access lands.
struct Location {
    object: usize,
    offset: usize,
    /// The offsets in the object that read as poison.
    spoiled: Vec<usize>,
}

impl Machine<'_> {
    pub(super) fn reached_object(&self, pointer: &Scalar) -> Option<usize> {
        if self.null_is_valid && pointer.provenance == Provenance::NONE {
            self.memory.at_address(pointer.address())
        } else {
            self.memory.object_of(pointer)
        }
    }

    /// `None` for a read of a dead object, which gives poison.
    fn locate(&mut self, pointer: &Scalar, size: u64, align: u64, access: Access) -> Step<Option<Location>> {
        let address = self.required(pointer, "access through poison or undef")?;
        let Some(index) = self.reached_object(pointer) else {
            return self.undefined("access through a pointer to no object");
        };
        let object = &self.memory.objects[index];
        if !object.holds(address, size) {
            return self.undefined("access out of bounds");
        }
        if !self.is_aligned(pointer, align) {
            return self.undefined("misaligned access");
        }
        if object.life != Life::Live {
            let is_harmless = access == Access::READ && object.storage == Storage::Stack;
            return if is_harmless { Ok(None) } else { self.undefined("access to a dead object") };
        }
        if access == Access::WRITE && !object.is_writable() {
            return self.undefined("write to a constant");
        }
        object.bytes.as_ref().map_err(|reason| Stop::Undecided(reason.clone()))?;
        let offset = (address - object.address) as usize;
        self.burn(size / BYTES_PER_FUEL)?;
        let spoiled = self.admit(pointer, index, offset..offset + size as usize, access)?;
        Ok(Some(Location { object: index, offset, spoiled }))
    }

    pub(super) fn read(&mut self, pointer: &Scalar, size: u64, align: u64) -> Step<Bytes> {
        if size == 0 {
            return Ok(Bytes::new());
        }
        Ok(match self.locate(pointer, size, align, Access::READ)? {
            Some(Location { object, offset, spoiled }) => {
                let bytes = &self.memory.objects[object].bytes_from(pointer.address())[..size as usize];
                self.notes.loaded_poison |= bytes.iter().any(|byte| byte.marks.contains(Marks::POISON));
                let mut bytes = Bytes::from_slice(bytes);
                spoiled.into_iter().for_each(|at| bytes[at - offset] = Byte::poison(self.site));
                bytes
            }
            None => smallvec![Byte::poison(self.site); size as usize],
        })
    }

    /// The bytes to overwrite.
    pub(super) fn writable(&mut self, pointer: &Scalar, size: u64, align: u64) -> Step<&mut [Byte]> {
        let place = if size == 0 { None } else { self.locate(pointer, size, align, Access::WRITE)? };
        Ok(match place.map(|place| (&mut self.memory.objects[place.object].bytes, place.offset)) {
            Some((Ok(bytes), offset)) => &mut Arc::make_mut(bytes)[offset..][..size as usize],
            _ => &mut [],
        })
    }

    pub(super) fn write(&mut self, pointer: &Scalar, bytes: &[Byte]) -> Step {
        self.notes.stored_undef |= bytes.iter().any(|byte| byte.marks.contains(Marks::UNDEF));
        self.writable(pointer, bytes.len() as u64, 1)?.copy_from_slice(bytes);
        Ok(())
    }

    pub(super) fn load(&mut self, transfer: &Transfer, pointer: &Scalar, out: &mut [Scalar]) -> Step {
        if let Some(kind) =
            self.plain_lanes(transfer).filter(|kind| !kind.is_pointer() && self.notes.tape.is_none())
            && let Some(Location { object, offset, spoiled }) =
                self.locate(pointer, transfer.size, transfer.align, Access::READ)?
            && spoiled.is_empty()
            && let Ok(bytes) = &self.memory.objects[object].bytes
            && bytes[offset..]
                .chunks(kind.width() as usize / 8)
                .zip(&mut *out)
                .all(|(lane, out)| memory::decode_plain(lane).map(|word| *out = Scalar::new(word)).is_some())
        {
            return Ok(());
        }
        let bytes = self.read(pointer, transfer.size, transfer.align)?;
        self.note_alias_tag(transfer, pointer, false);
        if transfer.volatile {
            self.volatile(Action::VolatileLoad(transfer.size), pointer, 0)?;
        }
        let mut out = out.iter_mut();
        for piece in &transfer.pieces {
            let (bytes, width) = (&bytes[piece.offset..][..piece_size(piece)], piece.kind.width());
            if width.is_multiple_of(8) {
                for (lane, out) in bytes.chunks(width as usize / 8).zip(&mut out) {
                    *out = self.decode(lane, piece.kind, 0);
                }
            } else if ragged_tag(piece) == 0 {
                // Byte by byte, so that poison reaches only the lanes that share a byte with it.
                let bytes: Vec<_> = bytes.chunks(1).map(|byte| self.decode(byte, Kind::Int(8), 0)).collect();
                self.regroup(&bytes, 8, width).into_iter().zip(&mut out).for_each(|(lane, out)| *out = lane);
            } else {
                let packed = self.decode(bytes, Kind::Int(width * piece.lanes), ragged_tag(piece));
                for (lane, out) in
                    self.regroup(&[packed], width * piece.lanes, width).into_iter().zip(&mut out)
                {
                    *out = lane;
                }
            }
        }
        Ok(())
    }

    /// The type of the lanes, if they are words of whole bytes and the access has nothing more to it.
    #[inline]
    fn plain_lanes(&self, transfer: &Transfer) -> Option<Kind> {
        let [piece] = &transfer.pieces[..] else { return None };
        let is_plain = !transfer.volatile && transfer.alias_tag == 0 && !self.target().big_endian;
        let fills_it = u64::from(piece.kind.width() / 8 * piece.lanes) == transfer.size;
        (is_plain && fills_it && matches!(piece.kind.width(), 8 | 16 | 32 | 64)).then_some(piece.kind)
    }

    /// Accesses with the same alias metadata may always overlap. Whether others may is not worked out.
    fn note_alias_tag(&mut self, transfer: &Transfer, pointer: &Scalar, writes: bool) {
        const SEVERAL: u32 = u32::MAX;
        if transfer.alias_tag == 0 || !self.is_source() {
            return;
        }
        for address in pointer.address()..pointer.address() + transfer.size {
            let (tag, written) = self.alias_tags.entry(address).or_insert((transfer.alias_tag, false));
            *written |= writes;
            if *tag != transfer.alias_tag {
                *tag = SEVERAL;
            }
            if *tag == SEVERAL && *written {
                return self.doubt(Reason::unsupported("overlapping accesses with different alias metadata"));
            }
        }
    }

    fn decode(&mut self, bytes: &[Byte], kind: Kind, ragged: u8) -> Scalar {
        let mut value = memory::decode(bytes, kind, self.target());
        self.notes.loaded_padding |= bytes.iter().any(|byte| ragged != 0 && byte.ragged != ragged)
            && (!value.is_concrete() || value.bits.length() > kind.width());
        if value.is_poison() {
            return value;
        }
        // A type that does not fill its bytes can only read back what the same type stored.
        let is_foreign = |byte: &Byte| byte.ragged != 0 && byte.ragged != ragged;
        if self.is_source() && (bytes.iter().any(is_foreign) || value.bits.length() > kind.width()) {
            return Scalar::undef(kind.width());
        }
        (value.bits, value.unknown) =
            (value.bits.truncate(kind.width()), value.unknown.truncate(kind.width()));
        if value.provenance.object().is_none()
            && bytes.iter().any(|byte| self.memory.private(byte.provenance).is_some())
        {
            // Part of an address that the run chose.
            self.chooser.consulted = true;
            if self.chooser.covers() {
                return self.give_up_lane();
            }
        }
        value.marked(Marks::empty())
    }

    pub(super) fn store(&mut self, transfer: &Transfer, pointer: &Scalar, mut values: &[Scalar]) -> Step {
        let target = self.target();
        for value in values {
            self.note_capture(value);
            self.notes.stored_undef |= value.marks.contains(Marks::UNDEF);
        }
        if let Some(kind) = self.plain_lanes(transfer) {
            let places =
                self.writable(pointer, transfer.size, transfer.align)?.chunks_mut(kind.width() as usize / 8);
            values.iter().zip(places).for_each(|(lane, place)| memory::encode(lane, place, target));
            return Ok(());
        }
        let mut bytes: Bytes = smallvec![Byte::UNDEF; transfer.size as usize];
        for piece in &transfer.pieces {
            let (place, width) = (&mut bytes[piece.offset..][..piece_size(piece)], piece.kind.width());
            let lanes;
            (lanes, values) = values.split_at(piece.lanes as usize);
            if width.is_multiple_of(8) {
                for (lane, place) in lanes.iter().zip(place.chunks_mut(width as usize / 8)) {
                    memory::encode(lane, place, target);
                }
            } else if ragged_tag(piece) == 0 {
                for (byte, place) in self.regroup(lanes, width, 8).iter().zip(place.chunks_mut(1)) {
                    memory::encode(byte, place, target);
                }
            } else {
                memory::encode(&self.regroup(lanes, width, width * piece.lanes)[0], place, target);
                place.iter_mut().for_each(|byte| byte.ragged = ragged_tag(piece));
            }
        }
        self.writable(pointer, transfer.size, transfer.align)?.copy_from_slice(&bytes);
        self.note_alias_tag(transfer, pointer, true);
        if transfer.volatile {
            self.volatile(Action::VolatileStore(transfer.size), pointer, transfer.size)
        } else {
            Ok(())
        }
    }

    /// The arguments are the pointer or pointers, the mask, and the values to store or pass through.
    pub(super) fn masked(
        &mut self,
        store: bool,
        addressing: Addressing,
        element: &Transfer,
        instruction: &Instruction,
        registers: &mut [Scalar],
    ) -> Step {
        if addressing != Addressing::PointerPerLane
            && !registers[instruction.args[0].lane(0)].is_well_defined()
        {
            // Passes take the pointer to be as aligned as promised, even if no lane is enabled.
            self.doubt_source(Reason::unsupported("a masked access through poison or undef"));
        }
        let mut skipped = 0;
        for lane in 0..instruction.args[1].len as usize {
            let [base, enabled, mut value] =
                [0, 1, 2].map(|index| registers[instruction.args[index].lane(lane)].clone());
            let position = match addressing {
                Addressing::Consecutive => lane,
                Addressing::Compressed => lane - skipped,
                Addressing::PointerPerLane => 0,
            };
            if enabled.is_poison() && !store && !self.is_source() {
                value = enabled;
            } else if !enabled.is_concrete() && !self.is_source() && !enabled.is_poison()
                || self.required(&enabled, "a mask that is poison or undef")? == 0
            {
                skipped += 1;
            } else {
                let pointer = self.advance(&base, position as u64 * element.size);
                if store {
                    self.store(element, &pointer, &[value.clone()])?;
                } else {
                    self.load(element, &pointer, std::slice::from_mut(&mut value))?;
                }
            }
            if !store {
                registers[instruction.out.lane(lane)] = value;
            }
        }
        Ok(())
    }

    pub(super) fn advance(&self, pointer: &Scalar, bytes: u64) -> Scalar {
        if !pointer.is_concrete() {
            return pointer.clone();
        }
        Scalar { bits: self.target().wrap(pointer.address().wrapping_add(bytes)).into(), ..pointer.clone() }
    }
}

fn piece_size(piece: &Piece) -> usize {
    (piece.kind.width() * piece.lanes).div_ceil(8) as usize
}

fn ragged_tag(piece: &Piece) -> u8 {
    let bits = piece.kind.width() * piece.lanes;
    if bits.is_multiple_of(8) { 0 } else { ((bits + 16 * (piece.lanes - 1)) % 255) as u8 + 1 }
}
