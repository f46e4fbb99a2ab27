//! Allocation on the stack and the heap.

use std::sync::Arc;

use super::{Machine, Step, Stop};
use crate::memory::{Byte, Life, MEMORY_LIMIT, Object, Storage};
use crate::program::{Access, Manner};
use crate::value::Scalar;
use crate::verdict::Reason;

const MALLOC_ALIGN: u64 = 16;
/// Keeps the run's own addresses inside 32 bits.
const ADDRESS_LIMIT: u64 = 0x8000_0000;

impl Machine<'_> {
    pub(super) fn allocate(&mut self, storage: Storage, size: u64, align: u64, fill: Byte) -> Step<Scalar> {
        self.allocated = self.allocated.saturating_add(size);
        if self.allocated > MEMORY_LIMIT || align > MEMORY_LIMIT || self.memory.addresses.0 > ADDRESS_LIMIT {
            return Err(Stop::Undecided(Reason::Memory));
        }
        self.burn(size / 64)?;
        Ok(self.memory.add(storage, size, align, Ok(Arc::new([fill].repeat(size as usize)))))
    }

    pub(super) fn alloca(
        &mut self,
        count: &Scalar,
        element_size: u64,
        align: u64,
        starts_dead: bool,
    ) -> Step<Scalar> {
        self.wish_small(count);
        let size = self.required(count, "alloca of a poison or undef size")?.saturating_mul(element_size);
        let pointer = self.allocate(Storage::Stack, size, align, Byte::UNDEF)?;
        if let (true, Some(object)) = (starts_dead, self.memory.objects.last_mut()) {
            object.life = Life::Dormant;
        }
        Ok(pointer)
    }

    /// Marks the top of the stack with an empty object.
    pub(super) fn save_stack(&mut self) -> Step<Scalar> {
        self.allocate(Storage::Stack, 0, 1, Byte::UNDEF)
    }

    pub(super) fn restore_stack(&mut self, mark: &Scalar) {
        match mark.provenance.object().filter(|&object| self.is_own_stack(object)) {
            Some(object) => self.release_stack(object + 1),
            _ => self.doubt_source(Reason::unsupported("stackrestore of what stacksave did not give")),
        }
    }

    pub(super) fn mark_lifetime(&mut self, pointer: &Scalar, starts: bool) -> Step {
        let Some(object) = pointer.provenance.object().map(|object| &mut self.memory.objects[object]) else {
            return Ok(());
        };
        object.life = if starts { Life::Live } else { Life::Dormant };
        if let Ok(bytes) = &mut object.bytes {
            *bytes = Arc::new([Byte::UNDEF].repeat(bytes.len()));
        }
        let size = object.size;
        pointer.provenance.object().inspect(|&object| self.claims.forget(object));
        self.burn(size / 64)
    }

    /// Never fails, since passes may take an allocation away together with its failure.
    pub(super) fn malloc(&mut self, size: u64, fill: Byte) -> Step<Scalar> {
        self.malloc_aligned(size, 1, fill)
    }

    pub(super) fn malloc_aligned(&mut self, size: u64, align: u64, fill: Byte) -> Step<Scalar> {
        if self.frames.iter().skip(1).any(|frame| frame.behaviour.effects.inaccessible != Access::all()) {
            self.doubt_source(Reason::unsupported("allocation in a function whose attributes rule it out"));
        }
        self.allocate(Storage::Heap, size, align.max(MALLOC_ALIGN), fill)
    }

    /// Returns what the object held.
    pub(super) fn free(&mut self, pointer: &Scalar) -> Step<Arc<Vec<Byte>>> {
        let address = self.required(pointer, "free of poison or undef")?;
        if address == 0 {
            return Ok(Arc::default());
        }
        let is_freeable = |&index: &usize| {
            let object = &self.memory.objects[index];
            let storage_fits = matches!(object.storage, Storage::Heap | Storage::Caller { freeable: true });
            storage_fits
                && object.address == address
                && object.life == Life::Live
                && self.may_free(pointer, index)
        };
        let Some(index) = self.memory.object_of(pointer).filter(is_freeable) else {
            self.wish_object(pointer, 0, 1);
            return self.undefined("free of something that may not be freed");
        };
        let size = self.memory.objects[index].size;
        self.admit(pointer, index, 0..size.min(MEMORY_LIMIT) as usize, Access::WRITE)?;
        let object = &mut self.memory.objects[index];
        (object.life, object.is_written) = (Life::Gone, true);
        self.notes.footprint.write(index, 0..size as usize, Manner::Plain);
        self.allocated = self.allocated.saturating_sub(size);
        std::mem::replace(&mut object.bytes, Err(Reason::Memory)).map_err(Stop::Undecided)
    }

    pub(super) fn realloc(&mut self, pointer: &Scalar, size: u64, align: u64) -> Step<Scalar> {
        if size == 0 {
            return Err(Stop::Undecided(Reason::unsupported("realloc to no bytes")));
        }
        let is_held =
            |object: &Object| object.bytes_from(object.address).len() as u64 >= object.size.min(size);
        let is_held =
            self.memory.object_of(pointer).is_none_or(|object| is_held(&self.memory.objects[object]));
        let old = self.free(pointer)?;
        if !is_held {
            return Err(Stop::Undecided(Reason::Memory));
        }
        let new = self.malloc_aligned(size, align, Byte::UNDEF)?;
        self.write(&new, &old[..old.len().min(size as usize)])?;
        Ok(new)
    }
}
