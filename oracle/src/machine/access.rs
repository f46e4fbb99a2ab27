//! Reads and writes of bytes, and what makes one undefined.

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::{Machine, Step, Stop};
use crate::memory::{Byte, Life, Storage};
use crate::program::{Access, Manner};
use crate::value::{Marks, Provenance, Scalar};
use crate::verdict::Reason;

pub(super) type Bytes = SmallVec<[Byte; 16]>;

/// Bytes handled for one unit of fuel.
const BYTES_PER_FUEL: u64 = 16;

/// Where a valid access lands.
pub(super) struct Location {
    pub object: usize,
    pub offset: usize,
    /// The offsets in the object that read as poison.
    pub spoiled: Vec<usize>,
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
    pub(super) fn locate(
        &mut self,
        pointer: &Scalar,
        size: u64,
        align: u64,
        access: Access,
    ) -> Step<Option<Location>> {
        let address = self.required(pointer, "access through poison or undef")?;
        let Some(index) = self.reached_object(pointer) else {
            self.wish_object(pointer, size, align);
            return self.undefined("access through a pointer to no object");
        };
        let object = &self.memory.objects[index];
        if !object.holds(address, size) {
            self.wish_room(pointer, address, size);
            return self.undefined("access out of bounds");
        }
        if !self.is_aligned(pointer, align) {
            self.wish_object(pointer, size, align);
            return self.undefined("misaligned access");
        }
        if object.life != Life::Live {
            // Passes take what was once dereferenceable to stay so.
            let is_pinned = |source: &super::Run| {
                source
                    .notes
                    .pinned
                    .iter()
                    .any(|&pinned| pinned == index || pinned.min(index) >= self.memory.shared)
            };
            let is_harmless = access == Access::READ
                && (object.storage == Storage::Stack || self.source.is_some_and(is_pinned));
            return if is_harmless { Ok(None) } else { self.undefined("access to a dead object") };
        }
        if access == Access::WRITE && !object.is_writable() {
            self.wish_object(pointer, size, align);
            return self.undefined("write to a constant");
        }
        let held = object.bytes.as_ref().map_err(|reason| Stop::Undecided(reason.clone()))?.len();
        let offset = (address - object.address) as usize;
        if offset + size as usize > held {
            self.wish_room(pointer, address, size);
            return Err(Stop::Undecided(Reason::Memory));
        }
        self.burn(size / BYTES_PER_FUEL)?;
        let spoiled =
            self.admit(pointer, index, offset..offset + size as usize, access).inspect_err(|_| {
                self.wish_object(pointer, size, align);
            })?;
        self.unsynchronised |= u64::from(self.manner < Manner::Atomic) << (index % 64);
        let (bytes, is_shared) = (offset..offset + size as usize, index < self.memory.shared);
        if access == Access::READ && is_shared && self.subject.palette.has_atomics {
            self.atomic_loads += usize::from(self.manner >= Manner::Atomic);
            // No thread writes to a constant.
            if self.memory.objects[index].is_writable() {
                self.notes.footprint.read(index, bytes, self.manner);
            }
        } else if access == Access::WRITE {
            self.memory.objects[index].is_written = true;
            // A callee's writes to its caller's own memory decide what it may read under `writeonly`.
            if is_shared || self.frames.len() > 1 {
                self.notes.footprint.write(index, bytes, self.manner);
            }
            if self.notes.invariant.contains(&index) {
                self.doubt_source(Reason::unsupported("a write to an object with an invariant load"));
            }
        }
        Ok(Some(Location { object: index, offset, spoiled }))
    }

    /// The contents of an object from `pointer` on, without the checks of an access.
    pub(super) fn peek(&self, pointer: &Scalar) -> &[Byte] {
        self.reached_object(pointer)
            .map_or(&[], |object| self.memory.objects[object].bytes_from(pointer.address()))
    }

    /// Makes poison of an object from `pointer` on.
    pub(super) fn spoil_from(&mut self, pointer: &Scalar) {
        let (count, poison) = (self.peek(pointer).len(), Byte::poison(self.site));
        if let Some(index) = pointer.provenance.object()
            && let object = &mut self.memory.objects[index]
            && object.is_writable()
            && let Ok(bytes) = &mut object.bytes
        {
            Arc::make_mut(bytes).iter_mut().rev().take(count).for_each(|byte| *byte = poison);
            object.is_written = true;
            self.notes.footprint.write(index, bytes.len() - count..bytes.len(), Manner::Plain);
        }
    }

    pub(super) fn read(&mut self, pointer: &Scalar, size: u64, align: u64) -> Step<Bytes> {
        self.doubt_after_volatile_load(pointer);
        let mut bytes = self.read_untraced(pointer, size, align)?;
        if self.notes.trail.is_some() {
            self.trace_bytes(pointer, &mut bytes);
        }
        Ok(bytes)
    }

    pub(super) fn read_untraced(&mut self, pointer: &Scalar, size: u64, align: u64) -> Step<Bytes> {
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

    pub(super) fn advance(&self, pointer: &Scalar, bytes: u64) -> Scalar {
        if !pointer.is_concrete() {
            return pointer.clone();
        }
        Scalar { bits: self.target().wrap(pointer.address().wrapping_add(bytes)).into(), ..pointer.clone() }
    }
}
