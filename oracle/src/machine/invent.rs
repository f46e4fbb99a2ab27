//! Makes up what a declared function does in the source's run, within what its attributes allow.

use std::sync::Arc;

use super::events::{Reply, Write};
use super::external::Passed;
use super::views::{Handle, View};
use super::{Action, Event, Machine, Step};
use crate::inputs::{self, Spot};
use crate::memory::{self, Byte, Storage};
use crate::program::{Access, Behaviour, Call, Effects, Fame, Vows};
use crate::random::{Random, mix};
use crate::refine::Refiner;
use crate::value::{LaneType, Marks, Scalar};
use crate::verdict::Reason;

/// The most that a callee writes to one object of its own accord.
const WINDOW: usize = 256;
const FRESH_SIZE: u64 = 256;
/// The key of the view of a new object.
pub(super) const FRESH_VIEW: u64 = u64::MAX;

impl Machine<'_> {
    /// What a call and all that are running have promised together.
    pub(super) fn promised(&self, call: Behaviour) -> Behaviour {
        const INHERITED: Vows = Vows::WILL_RETURN.union(Vows::NO_FREE).union(Vows::NO_SYNC);
        self.frames.iter().fold(call, |promised, frame| {
            promised.and(Behaviour { vows: frame.behaviour.vows & INHERITED, ..frame.behaviour })
        })
    }

    /// A name for this visit of the site, which other inputs that get here will share.
    pub(super) fn next_id(&mut self) -> u64 {
        let visits = self.visits.entry(self.site.0).or_default();
        *visits += 1;
        u64::from(self.site.0) << 32 | u64::from(*visits)
    }

    /// The event, and whether it is an effect. Any other is a function of what the callee sees.
    pub(super) fn invent(&mut self, action: Action, call: &Call, passed: &[Passed]) -> Step<(Event, bool)> {
        let mut own = call.behaviour;
        if own.has(Vows::SPECULATABLE) {
            // LLVM's own intrinsics take this to go with reading memory or not, but never with writing.
            own = own.and(Behaviour { effects: Effects::NONE, vows: Vows::WILL_RETURN | Vows::NO_UNWIND });
        }
        let promised = self.promised(own);
        let unseen = Effects { arguments: Access::empty(), ..promised.effects };
        let is_effect = (unseen.inaccessible | unseen.other).contains(Access::WRITE);
        let arguments = passed
            .iter()
            .map(|lane| (lane.rules.by_value.is_none().then_some(lane.kind), lane.value.clone()));
        let mut event =
            Event { era: self.era, abi: call.abi.clone(), ..Event::new(action, arguments.collect()) };
        event.id = if is_effect { None } else { self.like_call(&event)? }.unwrap_or_else(|| self.next_id());
        let mut random = Random::new(mix(self.input.seed, event.id));
        if let Fame::Library { may_fold } = call.fame {
            // Passes may give it any attribute that is true of the real one.
            let vows = promised.vows | Vows::NO_UNWIND | Vows::WILL_RETURN | Vows::NO_NEW_POISON;
            event.reply = self.reply(call, Behaviour { vows, ..promised }, passed, event.id, &mut random)?;
            let is_repeated = self.notes.events.iter().any(|earlier| earlier.action == event.action);
            event.is_movable = !own.has(Vows::NO_RETURN) && (may_fold || !call.is_result_used || is_repeated);
            event.has_consequences = call.is_result_used;
            return Ok((event, is_effect));
        }

        self.notes.may_have_captured |= passed.iter().any(|lane| {
            let is_limited = self.may_keep(lane.value.provenance).is_empty()
                || lane.value.is_null() && self.null_limits_capture;
            lane.kind.is_pointer() && is_limited && !lane.rules.kept.is_empty()
        });
        event.unseen = unseen;
        event.views = self.survey(passed, own.effects, call.tail)?;
        self.burn(View::cost(&event.views))?;
        if is_effect {
            event.broken = (Vows::NO_FREE | Vows::NO_SYNC) - promised.vows;
            let forbids_recursion = own.has(Vows::NO_RECURSE | Vows::NO_CALLBACK)
                || self.frames.iter().any(|frame| frame.behaviour.has(Vows::NO_RECURSE));
            event.broken.set(Vows::NO_RECURSE, !forbids_recursion && promised.effects == Effects::ANY);
            // A call that does not read what it writes does the same each time, so all but the first may go.
            let reads = unseen.inaccessible.contains(Access::READ)
                || [own.effects.arguments, unseen.other].contains(&Access::all());
            event.may_change_places = own.may_change_places();
            let is_alike = |earlier: &Event| {
                let mut refiner = Refiner::new(&self.memory, &self.memory, self.target()).either_way();
                let mut lanes = earlier.arguments.iter().zip(passed);
                earlier.action == event.action
                    && lanes.all(|((_, old), new)| refiner.lane(new.kind, old, &new.value).is_ok())
            };
            event.is_movable = !unseen.inaccessible.contains(Access::WRITE)
                || !reads && self.notes.events.iter().any(is_alike);
            // A companion might break any promise of the callee's.
            event.calls_back = self.input.calls_companions
                && promised.effects == Effects::ANY
                && !promised.has(Vows::all() - Vows::NO_UNWIND - Vows::MUST_PROGRESS)
                && !self.claims.is_active()
                && passed.iter().all(|lane| !lane.rules.no_alias)
                && self.input.temper.writes;
            self.choose_captures(&mut event.views, passed, promised, &mut random);
        }
        self.initialise(&mut event, passed, &mut random);
        let owed = event.writes.len();
        self.choose_writes(&mut event, is_effect)?;
        // A callee that makes no progress and has no effect does not exist under `mustprogress`.
        let must_return = !is_effect && promised.has(Vows::MUST_PROGRESS);
        let vows = if must_return { promised.vows | Vows::WILL_RETURN } else { promised.vows };
        event.reply = self.reply(call, Behaviour { vows, ..promised }, passed, event.id, &mut random)?;
        // `initializes` says nothing of a callee that unwinds.
        if matches!(event.reply, Reply::Unwind(_)) && owed > 0 && random.one_in(2) {
            event.writes.clear();
        }
        Ok((event, is_effect))
    }

    /// Writes what `initializes` promises, and reads nothing there.
    fn initialise(&mut self, event: &mut Event, passed: &[Passed], random: &mut Random) {
        for (lane, Passed { rules, .. }) in passed
            .iter()
            .enumerate()
            .filter(|(_, lane)| !lane.rules.initializes.is_empty() && lane.rules.by_value.is_none())
        {
            let may_write =
                |view: &View| view.handle == Handle::Argument(lane) && view.access.contains(Access::WRITE);
            let Some(position) = event.views.iter().position(may_write) else {
                self.doubt(Reason::unsupported(
                    "initializes on a pointer that the callee may not write through",
                ));
                continue;
            };
            let view = &mut event.views[position];
            (view.access, view.seen) = (Access::WRITE, None);
            for &(low, high) in &rules.initializes {
                let size = high.saturating_sub(low).clamp(0, view.extent.len() as i64 + 1) as usize;
                event.writes.push(Write { view: position, offset: low, bytes: inputs::filler(random, size) });
            }
        }
    }

    /// The behaviour of an earlier call that passes could take for the same as this one.
    fn like_call(&mut self, event: &Event) -> Step<Option<u64>> {
        self.burn(self.notes.floating.len() as u64 / 2)?;
        let arguments: Vec<_> = event.arguments.iter().map(|lane| lane.1.clone()).collect();
        let is_like = |earlier: &&Event| {
            let refiner = Refiner::new(&self.memory, &self.memory, self.target()).either_way();
            self.may_stand_for(earlier, &event.action, &arguments)
                && self.refine_event(refiner, earlier, &arguments).is_ok()
        };
        Ok(self.notes.floating.iter().find(is_like).map(|earlier| earlier.id))
    }

    fn choose_captures(
        &self,
        views: &mut [View],
        passed: &[Passed],
        promised: Behaviour,
        random: &mut Random,
    ) {
        let mut may_free = !promised.has(Vows::NO_FREE) && self.input.temper.frees;
        for view in views {
            let (provenance, object) = (view.pointer.provenance, &self.memory.objects[view.object]);
            let rules =
                if let Handle::Argument(lane) = view.handle { Some(passed[lane].rules) } else { None };
            if rules.is_some_and(|rules| rules.by_value.is_some()) {
                continue;
            }
            let is_kept = self.notes.kept.iter().any(|kept| kept.0.provenance.object() == Some(view.object));
            if matches!(view.handle, Handle::Argument(_) | Handle::Found { .. })
                && !is_kept
                && !random.one_in(4)
            {
                view.kept = rules.map_or(Access::all(), |rules| rules.kept) & self.may_keep(provenance);
            }
            view.is_freed = may_free
                && object.storage == (Storage::Caller { freeable: true })
                && view.access.contains(Access::WRITE)
                && !rules.is_some_and(|rules| rules.no_free)
                && !self.notes.pinned.contains(&view.object)
                && self.may_free(&view.pointer, view.object)
                && random.one_in(3);
            may_free &= !view.is_freed;
        }
    }

    /// Adds writes to the views that allow them. Only an effect's may depend on what they overwrite,
    /// since one record of any other call stands for all that are like it.
    pub(super) fn choose_writes(&mut self, event: &mut Event, is_effect: bool) -> Step {
        let (temper, count) = (self.input.temper, event.views.len());
        for (position, view) in
            event.views.iter().enumerate().filter(|(_, view)| view.access.contains(Access::WRITE))
        {
            let mut random = Random::new(mix(self.input.seed ^ view.key, event.id));
            let is_argument = matches!(view.handle, Handle::Argument(_));
            let is_rewritten =
                (temper.writes || !is_effect) && random.below(if is_argument { 4 } else { count.max(4) }) < 3;
            let is_filled = view.object >= self.memory.shared && !random.one_in(8);
            let add = |start: usize, bytes: &[Byte]| Write {
                view: position,
                offset: start as i64 - view.offset as i64,
                bytes: bytes.to_vec(),
            };
            if is_rewritten || is_effect && is_filled {
                let last_start = view.extent.len().saturating_sub(WINDOW);
                let start = if random.one_in(4) {
                    random.below(last_start + 1) & !7
                } else {
                    view.offset.min(last_start)
                };
                let object = &self.memory.objects[view.object];
                let old = &object.bytes_from(object.address)[start..view.extent.end.min(start + WINDOW)];
                // Pointers mostly stay, or little of the run would be defined.
                let is_replaced = |byte: &Byte| match (is_effect, is_rewritten) {
                    (false, _) => true,
                    (_, true) => temper.scrambles || byte.provenance.object().is_none(),
                    (_, false) => byte.marks.contains(Marks::UNDEF),
                };
                let (new, mut done) = (inputs::filler(&mut random, old.len()), 0);
                for run in old.chunk_by(|a, b| is_replaced(a) == is_replaced(b)) {
                    if is_replaced(&run[0]) {
                        event.writes.push(add(start + done, &new[done..done + run.len()]));
                    }
                    done += run.len();
                }
            }
            for (spot, kind, value) in &self.input.script {
                let size = kind.width().div_ceil(8) as usize;
                if let Spot::Written { call, view: key, offset } = *spot
                    && (call, key) == (event.id, view.key)
                    && let Some(start) = view.offset.checked_add_signed(offset as isize)
                    && start + size <= view.extent.end
                {
                    let mut bytes = vec![Byte::UNDEF; size];
                    inputs::put(value, *kind, &mut bytes, self.target());
                    event.writes.push(add(start, &bytes));
                }
            }
        }
        Ok(())
    }

    fn reply(
        &mut self,
        call: &Call,
        promised: Behaviour,
        passed: &[Passed],
        id: u64,
        random: &mut Random,
    ) -> Step<Reply> {
        let (input, palette) = (self.input, self.subject.palette);
        let scripted = |lane| input.scripted(Spot::Reply { call: id, lane });
        let is_caught = call.landing.is_some()
            || self.frames.last().is_some_and(|frame| !frame.behaviour.has(Vows::NO_UNWIND));
        let may_unwind = !promised.has(Vows::NO_UNWIND) && is_caught;
        let (stops, prefers_unwinding) = (input.temper.stops && random.one_in(4), random.one_in(2));
        let no_return = promised.has(Vows::NO_RETURN);
        if may_unwind
            && (input.scripted(Spot::Unwinds(id)).is_some() || prefers_unwinding && (stops || no_return))
        {
            let mut exception =
                palette.reply(&[self.pointer_kind(), LaneType::Int(32)], input, random, &scripted);
            exception.iter_mut().filter(|lane| lane.1.is_poison()).for_each(|lane| lane.1 = Scalar::null());
            return Ok(Reply::Unwind(exception));
        }
        if no_return || stops && !promised.has(Vows::WILL_RETURN) {
            return Ok(Reply::Never);
        }
        if let Some(position) =
            call.returned_argument.filter(|&position| call.arguments[position].0 == call.result)
        {
            return Ok(Reply::Argument(call.lanes_of(position)));
        }
        let (kinds, promises) = (call.result.kinds(), &call.result_promises);
        let is_pointer = kinds == [self.pointer_kind()];
        if is_pointer
            && (call.returns_fresh_memory || !call.size_arguments.is_empty() || call.fame != Fame::Unknown)
        {
            let may_fail = !promises.non_null && promises.dereferenceable == 0;
            return match scripted(0).map_or_else(|| may_fail && random.one_in(16), Scalar::is_null) {
                true => Ok(Reply::Value(vec![(kinds[0], Scalar::null())])),
                false => self.fresh_reply(call, passed, id, random),
            };
        }
        let may_come_back =
            |lane: &Passed| lane.kind.is_pointer() && lane.rules.may_return && lane.rules.by_value.is_none();
        if let Some(lane) = passed
            .iter()
            .position(may_come_back)
            .filter(|_| is_pointer && random.one_in(6) && scripted(0).is_none())
        {
            return Ok(Reply::Argument(lane..lane + 1));
        }
        let mut lanes = palette.reply(&kinds, input, random, &scripted);
        if promises.well_defined || promised.has(Vows::NO_NEW_POISON) {
            lanes.iter_mut().filter(|lane| lane.1.is_poison()).for_each(|lane| lane.1 = Scalar::null());
        }
        Ok(Reply::Value(lanes))
    }

    fn fresh_reply(&mut self, call: &Call, passed: &[Passed], id: u64, random: &mut Random) -> Step<Reply> {
        let promises = &call.result_promises;
        let mut size = if call.size_arguments.is_empty() { FRESH_SIZE } else { 1 };
        for &position in &call.size_arguments {
            let factor = &passed[call.lanes_of(position).start].value;
            self.wish_small(factor);
            size = size.saturating_mul(self.required(factor, "a size that is poison or undef")?);
        }
        let size = size.max(promises.dereferenceable).max(promises.dereferenceable_or_null);
        if size > memory::MEMORY_LIMIT {
            return Err(super::Stop::Undecided(Reason::Memory));
        }
        let mut bytes = inputs::filler(random, size as usize);
        for (spot, kind, value) in &self.input.script {
            if let Spot::Written { call, view: FRESH_VIEW, offset } = *spot
                && call == id
            {
                inputs::put(
                    value,
                    *kind,
                    bytes.get_mut(offset as usize..).unwrap_or_default(),
                    self.target(),
                );
            }
        }
        Ok(Reply::Fresh(Arc::new(bytes)))
    }
}
