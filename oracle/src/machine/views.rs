//! The memory that a declared function, or another thread, can get to.
//!
//! It is found in the source's run, and is never more than passes must allow for: only pointers that
//! really were given, left in memory or kept count.

use std::ops::Range;
use std::sync::Arc;

use super::external::Passed;
use super::{Action, Event, Machine, Step, Stop};
use crate::memory::{self, Byte, Life, Storage};
use crate::program::{Access, Effects};
use crate::random::mix;
use crate::refine::{Difference, Flaw, Observation, Refiner};
use crate::value::{Origin, Scalar};

/// Beyond this many, a callee overlooks the objects that it could find.
const VIEW_LIMIT: usize = 192;

/// A pointer, named so that either side can find it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handle {
    /// This lane of the arguments.
    Argument(usize),
    /// The start of this object of the input.
    Shared(usize),
    /// This one of the pointers that earlier callees kept.
    Kept(usize),
    /// The one that lies at an offset from the pointer of an earlier view.
    Found { view: usize, offset: i64 },
}

/// One object as an event saw it.
pub(super) struct View {
    pub handle: Handle,
    /// Names the handle, whatever other views there are.
    pub key: u64,
    pub pointer: Scalar,
    pub object: usize,
    /// Where the pointer points in the object, and the part that is in sight.
    pub offset: usize,
    pub extent: Range<usize>,
    is_whole: bool,
    /// The object's bytes, if they are read.
    pub seen: Option<Arc<Vec<Byte>>>,
    pub access: Access,
    /// What later callees may do through the pointer.
    pub kept: Access,
    pub is_freed: bool,
}

impl View {
    pub fn cost(views: &[Self]) -> u64 {
        views.iter().map(|view| 1 + view.extent.len() as u64 / 128).sum()
    }
}

impl Machine<'_> {
    /// The whole object of `pointer`, or `size` bytes of it, if that is live and not empty.
    pub(super) fn view(
        &self,
        handle: Handle,
        pointer: &Scalar,
        size: Option<u64>,
        access: Access,
    ) -> Option<View> {
        let index = pointer.provenance.object().filter(|_| pointer.is_concrete())?;
        let object = &self.memory.objects[index];
        let bytes = object.bytes.as_ref().ok().filter(|_| object.life == Life::Live)?;
        let offset = usize::try_from(pointer.address().wrapping_sub(object.address)).ok()?;
        let extent =
            size.map_or(0..bytes.len(), |size| offset..offset.saturating_add(size as usize).min(bytes.len()));
        let key = match handle {
            Handle::Argument(lane) => 4 * lane as u64,
            Handle::Shared(object) => 4 * object as u64 + 1,
            Handle::Kept(position) => 4 * position as u64 + 2,
            Handle::Found { .. } => 3,
        };
        let seen = access.contains(Access::READ).then(|| bytes.clone());
        (offset <= bytes.len() && !extent.is_empty()).then(|| View {
            handle,
            key,
            pointer: pointer.clone(),
            object: index,
            offset,
            extent,
            is_whole: size.is_none(),
            seen,
            access,
            kept: Access::empty(),
            is_freed: false,
        })
    }

    /// All that a callee with these arguments and effects can get to.
    pub(super) fn survey(&mut self, passed: &[Passed], effects: Effects, tail: bool) -> Step<Vec<View>> {
        let mut views = Vec::new();
        let object_of =
            |lane: &Passed| lane.value.provenance.object().filter(|_| lane.rules.by_value.is_none());
        let exclusive: Vec<_> =
            passed.iter().filter(|lane| lane.rules.no_alias).filter_map(object_of).collect();
        for (index, lane) in passed.iter().enumerate().filter(|(_, lane)| lane.kind.is_pointer()) {
            let handle = Handle::Argument(index);
            if let Some((size, _)) = lane.rules.by_value {
                self.read(&lane.value, size, 1)?;
                views.extend(self.view(handle, &lane.value, Some(size), Access::READ));
                continue;
            }
            let mut access = effects.arguments & lane.rules.access;
            let is_passed_twice =
                passed.iter().filter(|other| object_of(other) == object_of(lane)).count() > 1;
            if is_passed_twice && object_of(lane).is_some_and(|object| exclusive.contains(&object)) {
                access -= Access::WRITE;
            }
            views.extend(self.permitted_view(handle, &lane.value, access, tail)?);
        }
        // Alias scopes on a call say what it leaves alone, which only later accesses may reveal.
        if effects.other.is_empty() || self.claims.is_active() {
            return Ok(views);
        }
        let shared = (0..self.memory.shared)
            .filter(|&object| self.memory.objects[object].is_writable())
            .map(|object| (Handle::Shared(object), self.memory.start_of(object), Access::all()));
        let kept = self.notes.kept.iter().enumerate();
        let kept =
            kept.map(|(position, (pointer, access))| (Handle::Kept(position), pointer.clone(), *access));
        let (mut waiting, mut searched): (Vec<_>, _) = (shared.chain(kept).collect(), 0);
        loop {
            for (handle, pointer, access) in waiting.drain(..) {
                let (object, access) = (pointer.provenance.object(), access & effects.other);
                let is_seen = |view: &View| {
                    Some(view.object) == object && view.access.contains(access) && view.is_whole
                };
                if views.len() < VIEW_LIMIT
                    && !object.is_some_and(|object| exclusive.contains(&object))
                    && !views.iter().any(is_seen)
                    && let Some(mut view) = self.permitted_view(handle, &pointer, access, tail)?
                {
                    if let Handle::Found { view: holder, offset } = handle {
                        view.key = mix(views[holder].key, offset as u64);
                    }
                    views.push(view);
                }
            }
            let Some(view) = views.get(searched) else { return Ok(views) };
            waiting.extend(self.pointers_in(view, searched));
            searched += 1;
        }
    }

    /// A view with as much of `access` as the promises in force allow.
    fn permitted_view(
        &mut self,
        handle: Handle,
        pointer: &Scalar,
        mut access: Access,
        tail: bool,
    ) -> Step<Option<View>> {
        let Some(index) = pointer.provenance.object() else { return Ok(None) };
        if tail && self.is_own_stack(index) || self.is_reserved(pointer.provenance, index) {
            return Ok(None);
        }
        access &= self.allowed_access(pointer.provenance, index);
        if !self.memory.objects[index].is_writable() || self.notes.invariant.contains(&index) {
            access -= Access::WRITE;
        }
        let Some(mut view) = self.view(handle, pointer, None, access) else { return Ok(None) };
        if access.contains(Access::READ) {
            match self.admit(pointer, index, view.extent.clone(), Access::READ) {
                Ok(spoiled) if spoiled.is_empty() => {}
                Err(stop @ Stop::Undecided(_)) => return Err(stop),
                _ => (view.access, view.seen) = (access - Access::READ, None),
            }
        }
        Ok(Some(view))
    }

    /// The pointers in a view that may lead somewhere new. Unwritten input leads only to input.
    fn pointers_in(&self, view: &View, position: usize) -> Vec<(Handle, Scalar, Access)> {
        let (layout, mut found) = (self.target(), Vec::new());
        let is_input = view.object < self.memory.shared && !self.memory.objects[view.object].is_written;
        let Some(bytes) = view.seen.as_ref().filter(|_| !is_input) else { return found };
        let mut at = view.extent.start;
        while let Some(word) = bytes[..view.extent.end].get(at..at + layout.pointer_bytes()) {
            if memory::whole_pointer(word).is_some() {
                let handle = Handle::Found { view: position, offset: at as i64 - view.offset as i64 };
                found.push((handle, memory::decode(word, self.pointer_kind(), layout), Access::all()));
                at += word.len();
            } else {
                at += 1;
            }
        }
        found
    }

    /// What the handles of `views` stand for in this run. Null is for one that leads nowhere.
    pub(super) fn pointers_of(&self, views: &[View], arguments: &[Scalar]) -> Vec<Scalar> {
        let mut pointers: Vec<Scalar> = Vec::with_capacity(views.len());
        for view in views {
            let pointer = match view.handle {
                Handle::Argument(lane) => arguments.get(lane).cloned(),
                Handle::Shared(object) => Some(self.memory.start_of(object)),
                Handle::Kept(position) => self.notes.kept.get(position).map(|kept| kept.0.clone()),
                Handle::Found { view, offset } => {
                    let word = self.peek(&self.advance(&pointers[view], offset as u64));
                    let word = word.get(..self.target().pointer_bytes());
                    word.map(|word| memory::decode(word, self.pointer_kind(), self.target()))
                }
            };
            pointers.push(pointer.unwrap_or_else(Scalar::null));
        }
        pointers
    }

    /// Compares what a view of the event saw with what lies around `pointer` now.
    pub(super) fn compare_view(
        &self,
        refiner: &mut Refiner,
        view: &View,
        pointer: &Scalar,
        event: &Event,
    ) -> Result<(), Box<Difference>> {
        let flawed = |flaw| Err(Box::new(Difference::new(Observation::Effects, flaw, Origin::INPUT)));
        let Some(object) = self.memory.object_of(pointer).map(|index| &self.memory.objects[index]) else {
            return Ok(());
        };
        let is_callees = view.is_whole && view.object >= self.memory.shared && !view.access.is_empty();
        if self.source.is_some()
            && is_callees
            && pointer.is_concrete()
            && !object.holds(pointer.address().wrapping_sub(view.offset as u64), view.extent.end as u64)
        {
            return flawed(Flaw::Object("a pointer to less memory"));
        }
        let Some(seen) = &view.seen else { return Ok(()) };
        if object.life != Life::Live {
            return flawed(Flaw::Freed);
        }
        let Ok(bytes) = &object.bytes else { return Ok(()) };
        // Passes replace an object with a part of another, so the two line up at their pointers.
        let shift = (pointer.address().wrapping_sub(object.address) as i64).wrapping_sub(view.offset as i64);
        if shift == 0 && Arc::ptr_eq(seen, bytes) {
            return Ok(());
        }
        let start = view.extent.start.max(shift.saturating_neg().max(0) as usize);
        let found = bytes.get(start.wrapping_add_signed(shift as isize)..).unwrap_or_default();
        let part = start..view.extent.end;
        let outcome = refiner.bytes(seen.get(part.clone()).unwrap_or_default(), found);
        let Some(source) = self.source.filter(|_| !event.ordering.is_empty() && outcome.is_err()) else {
            return outcome;
        };
        // To read what this thread stores before it next hears of the others would be a race, so such stores may move up.
        let hears = |later: &&Event| later.ordering.acquires() && later.action != Action::Fence;
        let until =
            source.notes.events[self.notes.repeated + 1..].iter().find(hears).map(|later| later.moment);
        let mut seen = seen.to_vec();
        for bytes in source.notes.footprint.written(view.object, event.moment, until) {
            seen.iter_mut()
                .take(bytes.end)
                .skip(bytes.start)
                .for_each(|byte| *byte = Byte::poison(Origin::INPUT));
        }
        refiner.bytes(seen.get(part).unwrap_or_default(), found)
    }

    /// Whether the object is on the stack of the function that is running.
    pub(super) fn is_own_stack(&self, object: usize) -> bool {
        self.memory.objects[object].storage == Storage::Stack
            && self.frames.last().is_some_and(|frame| object >= frame.first_slot)
    }
}
