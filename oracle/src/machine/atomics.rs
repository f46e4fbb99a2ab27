//! What other threads see and do. They look at a release, and write at an acquire.

use super::{Action, Event, Machine, Step};
use crate::inputs::Spot;
use crate::memory::Byte;
use crate::program::{Access, Effects, Order, Ordering, Vows};
use crate::value::Scalar;

impl Machine<'_> {
    /// Comes before an atomic access through the one of `pointer`, or is a fence if there is none.
    pub(super) fn order(
        &mut self,
        Order { mut ordering, fenced, can_fail, size }: Order,
        pointer: &[Scalar],
    ) -> Step {
        let action = if pointer.is_empty() { Action::Fence } else { Action::Atomic(size) };
        if let [pointer] = pointer {
            self.note_special_access(pointer);
            // Passes make accesses plain where no other thread can be.
            let is_visible =
                |&object: &usize| object < self.memory.shared && self.memory.objects[object].is_writable();
            if self.memory.object_of(pointer).filter(is_visible).is_none() {
                return Ok(());
            }
        }
        let orders = !(ordering - Ordering::SCOPE).is_empty();
        if orders && ordering.contains(Ordering::SOME_THREADS) && self.is_under(Vows::NO_SYNC) {
            return self.undefined("a nosync function synchronises");
        }
        let Some(source) = self.source else {
            return if orders { self.first_order(action, ordering, pointer) } else { Ok(()) };
        };
        if !can_fail {
            ordering = ordering.even_on_failure();
        }
        if !pointer.is_empty() && self.subject.palette.pair.as_ref().is_some_and(|pair| pair.has_new_fences) {
            ordering |= fenced;
        }
        // The target may order more than the source does.
        let is_next = |event: &&Event| {
            event.action == action
                && ordering.contains(event.ordering)
                && event.arguments.iter().map(|lane| lane.1.address()).eq(pointer.iter().map(Scalar::address))
        };
        if source.notes.events.get(self.notes.repeated).filter(is_next).is_some() {
            let (event, pointers) = self.repeat(source, &action, pointer)?;
            self.let_others_write(event, &pointers);
        }
        Ok(())
    }

    fn first_order(&mut self, action: Action, ordering: Ordering, pointer: &[Scalar]) -> Step {
        let arguments = pointer.iter().map(|pointer| (Some(self.pointer_kind()), pointer.clone())).collect();
        let mut event = Event {
            ordering,
            id: self.next_id(),
            moment: self.notes.footprint.now(),
            ..Event::new(action, arguments)
        };
        event.is_movable = self.is_in_movable_call();
        // Neighbouring fences may merge, and so may accesses to one place.
        if let Some(last) = self.notes.events.last_mut()
            && last.action == event.action
            && last.arguments.iter().map(|lane| lane.1.address()).eq(pointer.iter().map(Scalar::address))
        {
            (last.is_movable, event.is_movable) = (true, true);
        }
        // Passes infer a callee's `memory` from its own accesses, whatever their ordering.
        if self.frames.len() == 1 {
            let mut other = Access::empty();
            other.set(Access::READ, ordering.contains(Ordering::RELEASE));
            other.set(Access::WRITE, ordering.acquires());
            event.views = self.survey(&[], Effects { other, ..Effects::NONE }, false)?;
            event.views.retain(|view| view.object < self.memory.shared);
            self.burn(super::views::View::cost(&event.views))?;
            // To write what this thread has accessed and not yet released would be a race.
            for view in
                event.views.iter_mut().filter(|view| self.unsynchronised >> (view.object % 64) & 1 == 1)
            {
                view.access -= Access::WRITE;
            }
            event.views.iter_mut().for_each(|view| view.handle = super::views::Handle::Shared(view.object));
            event.views.retain(|view| view.offset == 0);
            self.choose_writes(&mut event, true)?;
        }
        if ordering.contains(Ordering::RELEASE) {
            self.unsynchronised = 0;
        }
        let pointers: Vec<_> = event.views.iter().map(|view| view.pointer.clone()).collect();
        self.let_others_write(&event, &pointers);
        self.record(event)
    }

    /// Another thread is bound by none of this one's promises.
    fn let_others_write(&mut self, event: &Event, pointers: &[Scalar]) {
        for write in &event.writes {
            let view = &event.views[write.view];
            let spot = Spot::Written { call: event.id, view: view.key, offset: 0 };
            let origin = self.note_writer(spot, pointers[write.view].address());
            let object = &mut self.memory.objects[view.object];
            object.is_written = true;
            if let Ok(bytes) = &mut object.bytes {
                let place = std::sync::Arc::make_mut(bytes).iter_mut().skip(write.offset as usize);
                place.zip(&write.bytes).for_each(|(byte, new)| *byte = Byte { origin, ..*new });
            }
        }
    }

    /// One failure in a run shows all that more would, and keeps a retrying loop's choices few.
    pub(super) fn weak_success(&mut self) -> bool {
        let fails = !self.has_failed_weakly && self.chooser.flip();
        self.has_failed_weakly |= fails;
        !fails
    }
}
