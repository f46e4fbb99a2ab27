//! Calls of functions that are only declared.
//!
//! For the source, the input's seed makes up a behaviour that the attributes allow. The target
//! gets the same behaviour, whatever its own attributes claim.

use super::events::{Handle, Reply, View};
use super::{Action, Event, Machine, Step};
use crate::memory::{Byte, Life, Storage};
use crate::program::{Access, Call, PointerRules};
use crate::random::{Random, mix};
use crate::value::{Kind, Marks, Scalar};
use crate::verdict::Reason;

/// The most that a made-up callee writes in one place.
const WRITE_SIZE: u64 = 8;
const FRESH_SIZE: u64 = 256;

/// One lane of a call's arguments.
struct Passed<'a> {
    kind: Kind,
    rules: &'a PointerRules,
    value: &'a Scalar,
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
        let passed: Vec<_> =
            kinds.zip(arguments).map(|((kind, rules), value)| Passed { kind, rules, value }).collect();
        self.burn(4 + passed.len() as u64)?;
        for Passed { rules, value, .. } in &passed {
            if rules.may_store || rules.may_return {
                self.note_capture(value);
            }
            if rules.dead_on_return || !rules.initializes.is_empty() {
                self.doubt_source(Reason::unsupported(
                    "initializes or dead_on_return on a declared function",
                ));
            }
        }
        let has_effects = call.behaviour.effects.writes() || call.behaviour.no_return;
        let Some(source) = self.source else {
            if !has_effects {
                return self.call_pure(action, call, &passed);
            }
            let event = self.invent(action, call, &passed)?;
            let result = self.perform(&event, call, &passed, arguments);
            self.record(event)?;
            return result;
        };
        // Passes may drop the attributes that made a call pure, but then it is still pure.
        let is_next =
            source.notes.events.get(self.notes.repeated).is_some_and(|event| event.action == action);
        if !has_effects || !is_next && source.notes.pure_callees.contains(&action) {
            return self.call_pure(action, call, &passed);
        }
        let event = self.repeat(source, &action, arguments)?;
        self.perform(event, call, &passed, arguments)
    }

    fn invent(&mut self, action: Action, call: &Call, passed: &[Passed]) -> Step<Event> {
        let mut random = Random::new(mix(self.input.seed, self.notes.events.len() as u64));
        let (behaviour, effects) = (call.behaviour, call.behaviour.effects);
        let is_restricted = self.effects_are_restricted();
        let mut event = Event::new(action);
        event.is_movable = behaviour.will_return
            || !behaviour.no_return && effects != crate::program::Effects::ANY
            || is_restricted && self.frames.len() > 1;
        event.arguments = passed
            .iter()
            .map(|lane| (lane.rules.by_value.is_none().then_some(lane.kind), lane.value.clone()))
            .collect();

        let through_arguments =
            passed.iter().enumerate().filter(|(_, lane)| lane.kind.is_pointer()).map(|(index, lane)| {
                match lane.rules.by_value {
                    Some((size, _)) => (Handle::Argument(index), lane.value.clone(), Access::READ, size),
                    None => (
                        Handle::Argument(index),
                        lane.value.clone(),
                        effects.arguments & lane.rules.access,
                        u64::MAX,
                    ),
                }
            });
        let globals = (0..self.memory.shared)
            .filter(|&object| self.memory.objects[object].storage == Storage::Global { constant: false });
        let through_globals = globals
            .map(|object| (Handle::Shared(object), self.memory.start_of(object), effects.other, u64::MAX));
        // A callee that also went past a noalias argument would be undefined, so it only looks.
        let has_no_alias = passed.iter().any(|lane| lane.rules.no_alias);
        for (handle, pointer, mut access, size) in
            through_arguments.chain(through_globals).collect::<Vec<_>>()
        {
            let Some(index) = pointer.provenance.object().filter(|_| pointer.is_concrete()) else { continue };
            let object = self.memory.objects[index].clone();
            let available = (object.bytes_from(pointer.address()).len() as u64).min(size);
            if object.life != Life::Live || available == 0 {
                continue;
            }
            let is_passed_twice =
                passed.iter().filter(|lane| lane.value.provenance.object() == Some(index)).count()
                    > usize::from(matches!(handle, Handle::Argument(_)));
            if has_no_alias && is_passed_twice {
                access -= Access::WRITE;
            }
            if access.contains(Access::WRITE) && object.is_writable() && random.one_in(2) {
                let size = available.min(1 << random.below(WRITE_SIZE.ilog2() as usize + 1));
                event.writes.push((handle, (0..size).map(|_| Byte::new(random.word() as u8)).collect()));
            }
            let start = (pointer.address() - object.address) as usize;
            if access.contains(Access::READ)
                && object.is_writable()
                && self
                    .admit(&pointer, index, start..start + available as usize, Access::READ)
                    .is_ok_and(|spoiled| spoiled.is_empty())
            {
                event.views.push(View { handle, object, address: pointer.address(), size: available });
            }
        }

        let may_halt = !behaviour.will_return && !self.frames.iter().any(|frame| frame.behaviour.will_return);
        event.reply = if behaviour.no_return || may_halt && random.one_in(12) {
            Reply::Never
        } else {
            self.reply(call, &mut random)
        };
        Ok(event)
    }

    fn reply(&self, call: &Call, random: &mut Random) -> Reply {
        let lanes_before =
            |position: usize| call.arguments[..position].iter().map(|(ty, _)| ty.lanes() as usize).sum();
        match call.returned_argument {
            Some(position) if call.arguments[position].0 == call.result => {
                Reply::Argument(lanes_before(position)..lanes_before(position + 1))
            }
            _ if call.returns_fresh_memory => Reply::FreshMemory,
            _ => Reply::Value(self.subject.palette.reply(&call.result, self.input, random)),
        }
    }

    fn perform(
        &mut self,
        event: &Event,
        call: &Call,
        passed: &[Passed],
        arguments: &[Scalar],
    ) -> Step<Vec<Scalar>> {
        for (handle, bytes) in &event.writes {
            let allowed = match *handle {
                Handle::Argument(lane) => call.behaviour.effects.arguments & passed[lane].rules.access,
                Handle::Shared(_) => call.behaviour.effects.other,
            };
            if !allowed.contains(Access::WRITE) {
                return self.undefined("the callee writes where attributes forbid it");
            }
            self.write(&self.pointer_for(*handle, arguments), bytes)?;
        }
        self.deliver(&event.reply, call, arguments)
    }

    fn deliver(&mut self, reply: &Reply, call: &Call, arguments: &[Scalar]) -> Step<Vec<Scalar>> {
        let result = match reply {
            Reply::Never => return self.halt(call.behaviour.will_return),
            _ if call.behaviour.no_return => return self.undefined("return from a noreturn function"),
            Reply::Value(lanes) => lanes.iter().map(|(_, lane)| lane.clone()).collect(),
            Reply::Argument(lanes) => arguments[lanes.clone()].to_vec(),
            Reply::FreshMemory => vec![self.allocate(Storage::Heap, FRESH_SIZE, FRESH_SIZE, Byte::new(1))?],
        };
        if result.len() == call.result.lanes() as usize {
            Ok(result)
        } else {
            Err(super::Stop::Undecided(Reason::unsupported("calls of one function with different types")))
        }
    }

    /// The result is a hash of what the callee can see, so the call may be dropped, merged or moved.
    fn call_pure(&mut self, action: Action, call: &Call, passed: &[Passed]) -> Step<Vec<Scalar>> {
        let mut seed = action.to_string().bytes().fold(self.input.seed, |seed, byte| mix(seed, byte.into()));
        let (mut is_known, mut marks) = (true, Marks::empty());
        for Passed { rules, value, .. } in passed {
            marks |= value.looseness();
            is_known &= value.is_concrete();
            if self.memory.object_of(value).is_none_or(|object| object < self.memory.shared)
                && rules.by_value.is_none()
            {
                seed = mix(seed, value.bits.low());
            }
            let object = self
                .memory
                .object_of(value)
                .filter(|_| (call.behaviour.effects.arguments & rules.access).contains(Access::READ));
            if object
                .is_some_and(|object| !self.memory.objects[object].bytes_from(value.address()).is_empty())
            {
                let byte = self.read(value, 1, 1)?[0];
                marks |= byte.marks & Marks::LOOSENESS;
                is_known &=
                    byte.is_concrete() && byte.ragged == 0 && self.memory.private(byte.provenance).is_none();
                seed = mix(seed, byte.value.into());
            }
        }
        if call.returns_fresh_memory {
            self.doubt(Reason::unsupported("a noalias result of a function without effects"));
        }
        if !self.notes.pure_callees.contains(&action) {
            self.notes.pure_callees.push(action);
        }
        if !is_known {
            // The target may pass anything in that place, and so get anything back.
            self.chooser.consulted = true;
            if self.chooser.covers() {
                return Ok(vec![self.give_up_lane(); call.result.lanes() as usize]);
            }
        }
        let arguments: Vec<_> = passed.iter().map(|lane| lane.value.clone()).collect();
        let result = self.deliver(&self.reply(call, &mut Random::new(seed)), call, &arguments)?;
        Ok(result.into_iter().map(|lane| lane.marked(marks)).collect())
    }
}
