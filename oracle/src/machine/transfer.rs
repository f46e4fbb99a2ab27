//! Loads and stores of typed values.

use smallvec::smallvec;

use super::access::{Bytes, Location};
use super::{Action, Machine, Step, Stop};
use crate::bits::Bits;
use crate::compute::format::Format;
use crate::memory::{self, Byte, Storage};
use crate::program::{Access, Addressing, Instruction, Manner, Piece, Transfer};
use crate::random::Random;
use crate::severity::Corners;
use crate::value::{LaneType, Marks, Origin, Provenance, Scalar};
use crate::verdict::Reason;

/// Later invariant loads of a run are taken at their word.
const INVARIANT_LOADS: usize = 16;

impl Machine<'_> {
    #[inline]
    fn begin_access(&mut self, transfer: &Transfer, pointer: &Scalar) {
        self.manner = transfer.manner;
        if !transfer.volatile && !self.volatile_objects.is_empty() {
            self.doubt_after_volatile_load(pointer);
        }
    }

    pub(super) fn load(&mut self, transfer: &Transfer, pointer: &Scalar, out: &mut [Scalar]) -> Step {
        self.begin_access(transfer, pointer);
        self.load_lanes(transfer, pointer, out)?;
        self.manner = Manner::Plain;
        if transfer.invariant {
            self.hold_invariant(transfer, pointer, out);
        }
        if self.notes.trail.is_some() {
            let mut out = out.iter_mut();
            for piece in &transfer.pieces {
                for (index, lane) in (0..piece.lanes)
                    .zip(&mut out)
                    .filter(|_| piece.lanes == 1 || piece.kind.width().is_multiple_of(8))
                {
                    self.trace_load(
                        pointer,
                        piece.offset + (index * piece.kind.width() / 8) as usize,
                        piece.kind,
                        lane,
                    );
                }
            }
        }
        Ok(())
    }

    fn hold_invariant(&mut self, transfer: &Transfer, pointer: &Scalar, out: &mut [Scalar]) {
        let Some(index) = self.reached_object(pointer) else { return };
        let object = &self.memory.objects[index];
        if let Some(source) = self.source {
            let is_changed = |byte: &Byte| byte.origin != Origin::UNREAD && byte.is_concrete();
            if matches!(object.storage, Storage::Caller { .. }) && !source.notes.invariant.contains(&index) {
                if self.peek(pointer).iter().take(transfer.size as usize).any(is_changed) {
                    out.fill(self.poison());
                } else if self.newly_invariant.len() < INVARIANT_LOADS {
                    let bytes = self.peek(pointer).iter().take(transfer.size as usize).copied().collect();
                    self.newly_invariant.push((self.site, pointer.clone(), bytes));
                }
            }
        } else if object.is_written {
            self.doubt(Reason::unsupported("a write to an object with an invariant load"));
        }
        if !self.notes.invariant.contains(&index) {
            self.notes.invariant.push(index);
        }
    }

    /// The source's callees leave such an object alone. In the target it is taken at its word.
    pub(super) fn mark_invariant(&mut self, pointer: &Scalar, starts: bool) {
        let Some(object) = self.reached_object(pointer).filter(|_| self.is_source()) else { return };
        self.notes.invariant.retain(|&other| other != object);
        self.notes.invariant.extend(starts.then_some(object));
    }

    /// Comes at the end of a run. What the target alone has loaded as invariant must still be there.
    pub(super) fn check_invariants(&self) -> Step {
        let differs =
            |(old, new): (&Byte, &Byte)| old.is_concrete() && new.is_concrete() && old.value != new.value;
        match self
            .newly_invariant
            .iter()
            .find(|(_, pointer, old)| old.iter().zip(self.peek(pointer)).any(differs))
        {
            Some(&(site, ..)) => {
                Err(super::Stop::Undefined { site, why: "memory changes after an invariant load" })
            }
            None => Ok(()),
        }
    }

    /// Whether a volatile access goes to an address outside all objects, such as a device's register.
    fn is_device(&self, transfer: &Transfer, pointer: &Scalar) -> bool {
        transfer.volatile
            && pointer.is_concrete()
            && pointer.provenance.is_wild()
            && pointer.address().is_multiple_of(transfer.align)
            && self.reached_object(pointer).is_none()
    }

    /// Shows the address, and all that is stored there.
    fn access_device(&mut self, action: Action, pointer: &Scalar, stored: &[Byte]) -> Step {
        self.notes.used_device = true;
        self.admit_volatile()?;
        let byte = |byte: &[Byte]| (LaneType::Int(8), memory::decode(byte, LaneType::Int(8), self.target()));
        if stored.iter().any(|byte| byte.ragged != 0 || self.memory.private(byte.provenance).is_some()) {
            return Err(Stop::Undecided(Reason::Choices));
        }
        let lanes =
            [(self.pointer_kind(), pointer.clone())].into_iter().chain(stored.chunks(1).map(byte)).collect();
        self.show(action, lanes, self.is_in_movable_call())
    }

    fn load_lanes(&mut self, transfer: &Transfer, pointer: &Scalar, out: &mut [Scalar]) -> Step {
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
        let bytes = if self.is_device(transfer, pointer) {
            self.access_device(Action::VolatileLoad(transfer.size), pointer, &[])?;
            let position = self.notes.events.len() + self.notes.repeated;
            crate::inputs::filler(&mut Random::new(self.input.seed ^ position as u64), transfer.size as usize)
                .into()
        } else {
            let bytes = self.read_untraced(pointer, transfer.size, transfer.align)?;
            let seed = if transfer.volatile {
                self.volatile(Action::VolatileLoad(transfer.size), pointer, 0)?
            } else {
                None
            };
            // Little could be done with a pointer of any bits.
            let is_number = |piece: &Piece| {
                !piece.kind.is_pointer() && ragged_tag(piece) == 0 && piece.kind != LaneType::X87
            };
            match seed.filter(|_| transfer.pieces.iter().all(is_number)) {
                Some(seed) => {
                    self.volatile_objects.extend(self.reached_object(pointer));
                    crate::inputs::filler(&mut Random::new(seed), transfer.size as usize).into()
                }
                None => bytes,
            }
        };
        let mut out = out.iter_mut();
        for piece in &transfer.pieces {
            let (bytes, width) = (&bytes[piece.offset..][..piece_size(piece)], piece.kind.width());
            if piece.kind == LaneType::X87 {
                for (lane, out) in bytes.chunks(10).zip(&mut out) {
                    let bits = self.decode(lane, LaneType::Int(80), 0);
                    *out = self.extended_number(&bits)?;
                }
            } else if width.is_multiple_of(8) {
                for (lane, out) in bytes.chunks(width as usize / 8).zip(&mut out) {
                    *out = self.decode(lane, piece.kind, 0);
                }
            } else {
                self.unpack_lanes(bytes, piece).into_iter().zip(&mut out).for_each(|(lane, out)| *out = lane);
            }
        }
        Ok(())
    }

    /// Lanes that do not fill bytes, with poison only in those whose own bits have it.
    fn unpack_lanes(&mut self, bytes: &[Byte], piece: &Piece) -> Vec<Scalar> {
        let is_poison = |byte: &Byte| byte.marks.contains(Marks::POISON);
        let Some(poison) = bytes.iter().find(|byte| is_poison(byte) && piece.lanes > 1) else {
            return self.unpack(bytes, piece);
        };
        let [values, mask] = [false, true].map(|is_mask| {
            let part = |byte: &Byte| match (is_poison(byte), is_mask) {
                (false, false) => *byte,
                (false, true) => Byte::new(0),
                (true, false) => Byte { ragged: byte.ragged, ..Byte::new(byte.value & byte.unknown) },
                (true, true) => Byte::new(!byte.unknown),
            };
            Vec::from_iter(bytes.iter().map(part))
        });
        let bits = piece.kind.width() * piece.lanes;
        let mask = Scalar::new(memory::decode(&mask, LaneType::Int(bits), self.target()).bits.truncate(bits));
        let lanes =
            self.unpack(&values, piece).into_iter().zip(self.regroup(&[mask], bits, piece.kind.width()));
        let poison = Scalar::poison(poison.origin).marked(poison.marks & Marks::LOOSENESS);
        lanes.map(|(lane, mask)| if mask.bits.is_zero() { lane } else { poison.clone() }).collect()
    }

    fn unpack(&mut self, bytes: &[Byte], piece: &Piece) -> Vec<Scalar> {
        let width = piece.kind.width();
        if ragged_tag(piece) == 0 {
            let bytes: Vec<_> = bytes.chunks(1).map(|byte| self.decode(byte, LaneType::Int(8), 0)).collect();
            self.regroup(&bytes, 8, width)
        } else {
            let packed = self.decode(bytes, LaneType::Int(width * piece.lanes), ragged_tag(piece));
            self.regroup(&[packed], width * piece.lanes, width)
        }
    }

    /// Writes lanes that do not fill bytes. A byte with a lane of poison keeps the bits of its other lanes.
    fn pack_lanes(&self, lanes: &[Scalar], piece: &Piece, place: &mut [Byte]) {
        let Some(poison) =
            lanes.iter().find(|lane| lane.is_poison() && lanes.iter().any(|it| !it.is_poison()))
        else {
            return self.pack(lanes, piece, place);
        };
        let (mut mask, ones) = (place.to_vec(), Scalar::new(Bits::ones(piece.kind.width())));
        let marked = lanes.iter().map(|lane| if lane.is_poison() { ones.clone() } else { Scalar::null() });
        self.pack(&Vec::from_iter(marked), piece, &mut mask);
        self.pack(
            &Vec::from_iter(
                lanes.iter().map(|lane| if lane.is_poison() { Scalar::null() } else { lane.clone() }),
            ),
            piece,
            place,
        );
        for (byte, mask) in place.iter_mut().zip(mask).filter(|(_, mask)| mask.value != 0) {
            // There is no room to say that a bit is undef, so the source has poison there, and the target zero.
            let lost = mask.value | if self.is_source() { byte.unknown } else { 0 };
            *byte = Byte { unknown: !lost, marks: poison.marks, origin: poison.origin, ..*byte };
        }
    }

    fn pack(&self, lanes: &[Scalar], piece: &Piece, place: &mut [Byte]) {
        let width = piece.kind.width();
        if ragged_tag(piece) == 0 {
            for (byte, place) in self.regroup(lanes, width, 8).iter().zip(place.chunks_mut(1)) {
                memory::encode(byte, place, self.target());
            }
        } else {
            memory::encode(&self.regroup(lanes, width, width * piece.lanes)[0], place, self.target());
            place.iter_mut().for_each(|byte| byte.ragged = ragged_tag(piece));
        }
    }

    /// The type of the lanes, if they are words of whole bytes and the access has nothing more to it.
    #[inline]
    fn plain_lanes(&self, transfer: &Transfer) -> Option<LaneType> {
        let [piece] = &transfer.pieces[..] else { return None };
        let is_plain = !transfer.volatile && !self.target().big_endian;
        let fills_it = u64::from(piece.kind.width() / 8 * piece.lanes) == transfer.size;
        (is_plain && fills_it && matches!(piece.kind.width(), 8 | 16 | 32 | 64)).then_some(piece.kind)
    }

    /// The number that 80 bits stand for.
    pub(super) fn extended_number(&self, value: &Scalar) -> Step<Scalar> {
        if value.is_poison() {
            return Ok(value.clone());
        }
        let unknown = value.unknown.shr(64).shl(63).or(&value.unknown.truncate(63));
        let is_open = value.unknown.shr(63).truncate(16).length() > 0;
        let bits = match Format::from_x87(&value.bits) {
            _ if is_open => value.bits.shr(64).shl(63).or(&value.bits.truncate(63)),
            bits => bits.ok_or_else(|| Stop::Undecided(Reason::odd_x87_number()))?,
        };
        Ok(Scalar { bits, unknown, ..value.clone() })
    }

    fn decode(&mut self, bytes: &[Byte], kind: LaneType, ragged: u8) -> Scalar {
        let mut value = memory::decode(bytes, kind, self.target());
        self.notes.loaded_padding |= bytes.iter().any(|byte| ragged != 0 && byte.ragged != ragged)
            && (!value.is_concrete() || value.bits.length() > kind.width());
        if value.is_poison() {
            if bytes.iter().any(|byte| !byte.marks.contains(Marks::POISON) || byte.unknown != 0) {
                self.chooser.corners |= Corners::SPREAD_POISON;
            }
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

    pub(super) fn store(&mut self, transfer: &Transfer, pointer: &Scalar, values: &[Scalar]) -> Step {
        self.begin_access(transfer, pointer);
        self.store_lanes(transfer, pointer, values)?;
        self.manner = Manner::Plain;
        Ok(())
    }

    /// Notes that the bits of these lanes can now be seen.
    #[inline]
    pub(super) fn note_exposed(&mut self, lanes: &[Scalar], kind: LaneType) {
        if matches!(kind, LaneType::Float(format) if lanes.iter().any(|lane| format.is_nan(&lane.bits))) {
            self.chooser.corners |= Corners::EXPOSED_NAN;
        }
    }

    /// The lanes with their stray pointers marked, if they have any. A target may keep such a pointer as a number.
    fn mark_strays(&self, transfer: &Transfer, values: &[Scalar]) -> Option<Vec<Scalar>> {
        let kinds =
            transfer.pieces.iter().flat_map(|piece| std::iter::repeat_n(piece.kind, piece.lanes as usize));
        let is_stray = |(kind, lane): (LaneType, &Scalar)| {
            kind.is_pointer() && lane.provenance == Provenance::NONE && !lane.bits.is_zero()
        };
        let marked = |(kind, lane): (LaneType, &Scalar)| match is_stray((kind, lane)) {
            true => Scalar { provenance: Provenance::STRAY, ..lane.clone() },
            false => lane.clone(),
        };
        (self.is_source() && kinds.clone().zip(values).any(is_stray))
            .then(|| kinds.zip(values).map(marked).collect())
    }

    fn store_lanes(&mut self, transfer: &Transfer, pointer: &Scalar, values: &[Scalar]) -> Step {
        let (target, marked) = (self.target(), self.mark_strays(transfer, values));
        let mut values = marked.as_deref().unwrap_or(values);
        for value in values {
            self.note_stored(value, pointer);
            self.notes.stored_undef |= value.marks.contains(Marks::UNDEF);
        }
        if let [piece] = &transfer.pieces[..] {
            self.note_exposed(values, piece.kind);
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
            // Such lanes share their bytes.
            if !width.is_multiple_of(8) && lanes.iter().any(|lane| lane.is_poison() != lanes[0].is_poison()) {
                self.chooser.corners |= Corners::SPREAD_POISON;
            }
            if piece.kind == LaneType::X87 {
                for (lane, place) in lanes.iter().zip(place.chunks_mut(10)) {
                    memory::encode(&memory::to_x87(lane), place, target);
                }
            } else if width.is_multiple_of(8) {
                for (lane, place) in lanes.iter().zip(place.chunks_mut(width as usize / 8)) {
                    memory::encode(lane, place, target);
                }
            } else {
                self.pack_lanes(lanes, piece, place);
            }
        }
        if self.is_device(transfer, pointer) {
            return self.access_device(Action::VolatileStore(transfer.size), pointer, &bytes);
        }
        self.writable(pointer, transfer.size, transfer.align)?.copy_from_slice(&bytes);
        if transfer.volatile {
            self.volatile(Action::VolatileStore(transfer.size), pointer, transfer.size)?;
        }
        Ok(())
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
}

fn piece_size(piece: &Piece) -> usize {
    let width = if piece.kind == LaneType::X87 { 80 } else { piece.kind.width() };
    (width * piece.lanes).div_ceil(8) as usize
}

fn ragged_tag(piece: &Piece) -> u8 {
    let bits = piece.kind.width() * piece.lanes;
    if bits.is_multiple_of(8) { 0 } else { ((bits + 16 * (piece.lanes - 1)) % 255) as u8 + 1 }
}
