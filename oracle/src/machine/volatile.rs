//! Volatile accesses. Each is an effect, a load may give anything, and a run may end at one.

use super::views::Handle;
use super::{Action, Event, Machine, Step};
use crate::memory::Storage;
use crate::program::{Access, Manner, Vows};
use crate::random::{Random, mix};
use crate::value::Scalar;
use crate::verdict::Reason;

impl Machine<'_> {
    /// Holds a volatile access to the promises of the calls that are running.
    pub(super) fn admit_volatile(&mut self) -> Step {
        if self.is_under(Vows::NO_SYNC) && self.subject.edition.volatile_synchronises() {
            self.breach("a nosync function makes a volatile access")?;
        }
        if self.forbids_hidden_writes() {
            self.breach("a volatile access against a memory attribute")?;
        }
        Ok(())
    }

    /// Follows a volatile access that wrote `written` bytes. For a load that is to give something
    /// other than what memory holds, gives the seed of that.
    pub(super) fn volatile(&mut self, action: Action, pointer: &Scalar, written: u64) -> Step<Option<u64>> {
        self.note_address_use(pointer);
        self.note_special_access(pointer);
        let object = self.reached_object(pointer).map(|object| &self.memory.objects[object]);
        let (is_on_stack, is_writable) =
            object.map_or((false, false), |object| (object.storage == Storage::Stack, object.is_writable()));
        let is_block = matches!(action, Action::VolatileBlock(_));
        if !is_on_stack && !is_block {
            self.admit_volatile()?;
        }
        let (halts, seed) = match self.source {
            Some(source) => {
                let (event, _) = self.repeat(source, &action, std::slice::from_ref(pointer))?;
                (event.halts, event.varies.then_some(event.id))
            }
            None => {
                // Passes retype and split accesses to the stack.
                let is_movable = is_block && is_on_stack || self.is_in_movable_call();
                let is_free = self.subject.palette.pair.is_some()
                    && !is_movable
                    && !is_block
                    && self.manner != Manner::Update;
                let (id, temper, is_load) = (self.next_id(), self.input.temper, written == 0);
                let halts = is_free
                    && temper.stops
                    && !is_on_stack
                    && !self.has_noalias_scope()
                    && (!is_load || self.subject.edition.volatile_load_may_trap())
                    && !self.is_under(Vows::WILL_RETURN)
                    && !self.forbids_hidden_writes()
                    && Random::new(mix(self.input.seed, id)).one_in(3);
                let varies = is_free && is_load && temper.writes && is_writable;
                let views = self
                    .view(Handle::Argument(0), pointer, Some(written), Access::READ)
                    .into_iter()
                    .collect();
                let arguments = vec![(Some(self.pointer_kind()), pointer.clone())];
                self.record(Event { views, is_movable, halts, varies, id, ..Event::new(action, arguments) })?;
                (halts, varies.then_some(id))
            }
        };
        if halts {
            return self.halt(false);
        }
        Ok(seed.map(|id| mix(self.input.seed, id)))
    }

    /// For an access that is not volatile. Passes may give it the value of a volatile load, or that of memory.
    pub(super) fn doubt_after_volatile_load(&mut self, pointer: &Scalar) {
        if self.reached_object(pointer).is_some_and(|object| self.volatile_objects.contains(&object)) {
            self.doubt_source(Reason::unsupported("a plain access after a volatile load of the same object"));
        }
    }
}
