//! Calls of functions that are only declared.
//!
//! The source's run [invents](super::invent) each callee's behaviour and records it. The target gets
//! the behaviour of a record that its call refines, whatever its own attributes claim. A call that
//! writes where the module cannot see is an effect, and must come in its turn. Any other floats.

use std::sync::Arc;

use super::events::{EVENT_LIMIT, Reply};
use super::invent::FRESH_VIEW;
use super::views::{Handle, View};
use super::{Action, Errno, Event, Machine, Run, Step, Stop};
use crate::inputs::Spot;
use crate::memory::{Byte, Storage};
use crate::program::{Access, Call, Fame, Manner, PointerRules, Role, Vows};
use crate::random::Random;
use crate::refine::Refiner;
use crate::value::{LaneType, Scalar};
use crate::verdict::Reason;

const FRESH_ALIGN: u64 = 256;

/// One lane of a call's arguments.
pub(super) struct Passed<'a> {
    pub kind: LaneType,
    pub rules: &'a PointerRules,
    pub value: Scalar,
}

impl<'a> Machine<'a> {
    pub(super) fn call_external(
        &mut self,
        action: Action,
        call: &Call,
        arguments: &[Scalar],
    ) -> Step<Vec<Scalar>> {
        let kinds = call
            .arguments
            .iter()
            .flat_map(|(ty, rules)| ty.kinds().into_iter().map(move |kind| (kind, rules)));
        let passed: Vec<_> = kinds
            .zip(arguments)
            .map(|((kind, rules), value)| Passed { kind, rules, value: value.clone() })
            .collect();
        self.burn(8 + passed.len() as u64)?;
        passed
            .iter()
            .filter(|lane| lane.rules.writable > 0)
            .try_for_each(|lane| self.require_writable(lane))?;
        match self.source {
            None => self.call_first(action, call, &passed),
            Some(source) => self.call_again(source, &action, call, &passed, arguments),
        }
    }

    /// A callee may store what it has loaded through a `writable` argument.
    fn require_writable(&mut self, Passed { value, rules, .. }: &Passed) -> Step {
        let Some(index) = self.memory.object_of(value).filter(|_| value.is_concrete()) else { return Ok(()) };
        let object = &self.memory.objects[index];
        if !object.is_writable() {
            self.wish_object(value, rules.writable, 1);
            return self.undefined("a writable argument points to a constant");
        }
        if self.is_source() {
            let start = value.address().wrapping_sub(object.address) as usize;
            self.notes.footprint.write(
                index,
                start..start.saturating_add(rules.writable as usize),
                Manner::Plain,
            );
        }
        Ok(())
    }

    fn call_first(&mut self, action: Action, call: &Call, passed: &[Passed]) -> Step<Vec<Scalar>> {
        let (event, is_effect) = self.invent(action, call, passed)?;
        let others = if is_effect { &self.notes.floating } else { &self.notes.events };
        if others.iter().any(|other| other.action == event.action) {
            // Without its attributes, the target's call could be either.
            self.doubt(Reason::MovableCalls);
        }
        if !is_effect && matches!(event.reply, Reply::Fresh(_)) {
            self.doubt(Reason::unsupported("a noalias result of a function without effects"));
        }
        let pointers: Vec<_> = event.views.iter().map(|view| view.pointer.clone()).collect();
        let result = self.perform(&event, call, passed, &pointers);
        if is_effect {
            let occasion = Some(event.id).filter(|_| event.calls_back && result.is_ok());
            self.record(event)?;
            occasion.into_iter().try_for_each(|occasion| self.call_companions(occasion))?;
        } else if self.notes.floating.len() == EVENT_LIMIT {
            return Err(Stop::Undecided(Reason::Fuel));
        } else {
            self.notes.floating.push(event);
        }
        result
    }

    fn call_again(
        &mut self,
        source: &'a Run,
        action: &Action,
        call: &Call,
        passed: &[Passed],
        arguments: &[Scalar],
    ) -> Step<Vec<Scalar>> {
        let is_next =
            source.notes.events.get(self.notes.repeated).is_some_and(|event| event.action == *action);
        let floating = if is_next { None } else { self.find_floating(source, action, arguments).transpose() };
        let (event, pointers) = match floating {
            Some(Ok(found)) => found,
            Some(Err(stop @ Stop::Undecided(_))) => return Err(stop),
            _ if !is_next && call.behaviour.has(Vows::SPECULATABLE) => return Ok(self.speculate(call)),
            _ if !is_next && call.fame != Fame::Unknown => {
                return Err(Stop::Undecided(Reason::unsupported(format!("a new {action}"))));
            }
            Some(Err(stop)) => return Err(stop),
            // The source may have made this call after the one that ended its run.
            None if !is_next && source.end.is_err() && call.behaviour.may_change_places() => {
                self.doubt(Reason::MovableCalls);
                self.repeat(source, action, arguments)?
            }
            None => self.repeat(source, action, arguments)?,
        };
        if call.fame == Fame::Unknown {
            self.hold_callee_to_promises(event, call, passed, &pointers)?;
        }
        let result = self.perform(event, call, passed, &pointers)?;
        if event.calls_back {
            self.call_companions(event.id)?;
        }
        Ok(result)
    }

    /// Whether a call now could be the one that `event` records, going by all but values.
    pub(super) fn may_stand_for(&self, event: &Event, action: &Action, arguments: &[Scalar]) -> bool {
        event.action == *action
            && event.arguments.len() == arguments.len()
            && (event.era == self.era || !event.unseen.inaccessible.contains(Access::READ))
    }

    /// A record that the call refines. `None` if the source made no call that could be this one.
    fn find_floating(
        &mut self,
        source: &'a Run,
        action: &Action,
        arguments: &[Scalar],
    ) -> Step<Option<(&'a Event, Vec<Scalar>)>> {
        self.burn(source.notes.floating.len() as u64 / 2)?;
        let (mut found, mut difference, mut is_ambiguous) = (None::<(&Event, _)>, None, false);
        for event in source.notes.floating.iter().filter(|event| self.may_stand_for(event, action, arguments))
        {
            let refiner = Refiner::new(&source.memory, &self.memory, self.target());
            match (self.refine_event(refiner, event, arguments), &found) {
                (Ok(pointers), None) => found = Some((event, pointers)),
                (Ok(_), Some((first, _))) => {
                    // Two calls of one callee may have made different promises, and so have done different things.
                    let accesses =
                        |it: &Event| (it.unseen, Vec::from_iter(it.views.iter().map(|view| view.access)));
                    is_ambiguous |= first.id != event.id
                        || first.fate() != event.fate()
                        || first.writes != event.writes
                        || first.returned() != event.returned()
                        || accesses(first) != accesses(event)
                }
                (Err(other), _) => {
                    // Of several records, the one that it was meant for may be any with an excuse.
                    if difference.is_none() || other.excuse(source, &self.notes).is_some() {
                        difference = Some(other);
                    }
                }
            }
        }
        if is_ambiguous {
            self.doubt(Reason::MovableCalls);
        }
        match (found, difference) {
            (None, Some(difference)) => Err(Stop::Diverged(difference)),
            (found, _) => Ok(found),
        }
    }

    /// The result of a call that only the target makes, as `speculatable` allows.
    fn speculate(&mut self, call: &Call) -> Vec<Scalar> {
        if !call.result_promises.is_empty() || call.returned_argument.is_some() {
            self.doubt(Reason::unsupported("attributes on the result of a speculated call"));
        }
        let mut random = Random::new(self.input.seed);
        let lanes = self.subject.palette.reply(&call.result.kinds(), self.input, &mut random, &|_| None);
        lanes.into_iter().map(|(_, lane)| if lane.is_poison() { Scalar::null() } else { lane }).collect()
    }

    /// The source's callee kept the source's promises, but the target may have made more.
    fn hold_callee_to_promises(
        &self,
        event: &Event,
        call: &Call,
        passed: &[Passed],
        pointers: &[Scalar],
    ) -> Step {
        let mut promised = self.promised(call.behaviour);
        promised.vows.set(Vows::NO_RECURSE, self.frames[0].behaviour.has(Vows::NO_RECURSE));
        if !promised.effects.inaccessible.contains(event.unseen.inaccessible)
            || !promised.effects.other.contains(event.unseen.other)
            || !promised.effects.errno.contains(event.unseen.errno & Access::WRITE)
        {
            return self.undefined("the callee accesses memory that attributes rule out");
        }
        if promised.has(event.broken) {
            return self.undefined("the callee frees, synchronises or recurses against an attribute");
        }
        if event.calls_back && call.behaviour.has(Vows::NO_CALLBACK) {
            return self.undefined("a nocallback callee calls back");
        }
        if event.abi != call.abi && call.role == Role::Plain {
            return self.undefined("the call and the callee disagree about how a value is passed");
        }
        for (view, pointer) in event.views.iter().zip(pointers) {
            let Some(object) = pointer.provenance.object() else { continue };
            let (allowed, rules) = match view.handle {
                Handle::Argument(lane) if passed[lane].rules.by_value.is_some() => continue,
                Handle::Argument(lane) => (call.behaviour.effects.arguments, passed[lane].rules),
                _ => (call.behaviour.effects.other, &PointerRules::NONE),
            };
            // Passes know that a constant does not change, so they do not count reading it.
            let used = if self.memory.objects[object].is_writable() {
                view.access
            } else {
                view.access - Access::READ
            };
            let mut enclosing = self.allowed_access(pointer.provenance, object);
            // A function that only writes may read back what it wrote, as where it has dropped a temporary.
            if enclosing == Access::WRITE && view.object >= self.memory.shared {
                enclosing = Access::all();
            }
            if !(allowed & rules.access & enclosing).contains(used) {
                return self.undefined("the callee accesses memory that attributes rule out");
            }
            if call.tail && !view.access.is_empty() && self.is_own_stack(object) {
                return self.undefined("a tail call's callee accesses the caller's stack");
            }
            if !(rules.kept & self.may_keep(pointer.provenance)).contains(view.kept) {
                return self.undefined("the callee keeps a pointer that must not be captured");
            }
            if view.is_freed && rules.no_free {
                return self.undefined("the callee frees a nofree argument");
            }
        }
        match &event.reply {
            Reply::Argument(lanes)
                if call.returned_argument.is_none() && !passed[lanes.start].rules.may_return =>
            {
                self.undefined("the callee returns a pointer that must not be captured")
            }
            Reply::Unwind(_) if call.behaviour.has(Vows::NO_UNWIND) => {
                self.undefined("a nounwind call unwinds")
            }
            _ => Ok(()),
        }
    }

    fn perform(
        &mut self,
        event: &Event,
        call: &Call,
        passed: &[Passed],
        pointers: &[Scalar],
    ) -> Step<Vec<Scalar>> {
        self.era += usize::from(event.unseen.inaccessible.contains(Access::WRITE));
        if event.unseen.errno.contains(Access::WRITE) {
            // A call that is an effect is compared as one.
            let is_effect = (event.unseen.inaccessible | event.unseen.other).contains(Access::WRITE);
            self.set_errno(if is_effect { Errno::MayBeSet } else { Errno::Set })?;
        }
        for write in &event.writes {
            let spot = Spot::Written { call: event.id, view: event.views[write.view].key, offset: 0 };
            let origin = self.note_writer(spot, pointers[write.view].address());
            let place = self.advance(&pointers[write.view], write.offset as u64);
            let place = self.writable(&place, write.bytes.len() as u64, 1)?;
            place.iter_mut().zip(&write.bytes).for_each(|(byte, new)| *byte = Byte { origin, ..*new });
        }
        for (View { kept, is_freed, .. }, pointer) in event.views.iter().zip(pointers) {
            if !kept.is_empty() {
                self.notes.kept.push((pointer.clone(), *kept));
            }
            if let Some(object) = self.memory.object_of(pointer).filter(|_| *is_freed) {
                let start = Scalar::pointer(self.memory.objects[object].address, pointer.provenance);
                self.free(&start)?;
            }
        }
        let unwinds = matches!(event.reply, Reply::Unwind(_));
        for lane in passed.iter().filter(|_| self.source.is_none()).collect::<Vec<_>>() {
            if lane.rules.dead_on_return || lane.rules.dead_on_unwind && unwinds {
                self.spoil_from(&lane.value);
            }
        }
        self.deliver(event, call, passed)
    }

    fn deliver(&mut self, event: &Event, call: &Call, passed: &[Passed]) -> Step<Vec<Scalar>> {
        self.note_call(event.id);
        let result = match &event.reply {
            Reply::Never => return self.halt(call.behaviour.has(Vows::WILL_RETURN)),
            Reply::Unwind(lanes) => return Err(Stop::Unwound(self.read_reply(event.id, lanes.clone()))),
            _ if call.behaviour.has(Vows::NO_RETURN) => {
                return self.undefined("return from a noreturn function");
            }
            Reply::Value(lanes) => self.read_reply(event.id, lanes.clone()),
            Reply::Argument(lanes) => {
                passed[lanes.clone()].iter().map(|lane| (lane.kind, lane.value.clone())).collect()
            }
            Reply::Fresh(bytes) => {
                let align = FRESH_ALIGN.max(call.result_promises.align);
                let pointer = self.allocate(Storage::Heap, bytes.len() as u64, align, Byte::UNDEF)?;
                let spot = Spot::Written { call: event.id, view: FRESH_VIEW, offset: 0 };
                let origin = self.note_writer(spot, pointer.address());
                if let Some(object) = self.memory.objects.last_mut() {
                    object.bytes = Ok(Arc::new(bytes.iter().map(|byte| Byte { origin, ..*byte }).collect()));
                }
                self.read_reply(event.id, vec![(self.pointer_kind(), pointer)])
            }
        };
        if result.len() != call.result.lanes() as usize {
            return Err(Stop::Undecided(Reason::unsupported("calls of one function with different types")));
        }
        let result: Vec<_> = result.into_iter().map(|lane| lane.1).collect();
        if call.returns_fresh_memory && call.fame == Fame::Unknown && !matches!(event.reply, Reply::Fresh(_))
        {
            self.require_fresh(&result, self.memory.objects.len())?;
        }
        Ok(result)
    }
}
