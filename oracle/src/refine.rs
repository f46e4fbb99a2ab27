//! Whether one run of the target is allowed by one run of the source.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::footprint::Race;
use crate::inputs::Palette;
use crate::machine::{
    Action, Errno, Notes, RETURNS_AN_ALIAS, RETURNS_UNCAPTURED, Run, STORES_UNCAPTURED, Stop,
};
use crate::memory::{self, Byte, Life, Memory, Object, Storage};
use crate::program::{Manner, Target};
use crate::value::{LaneType, Marks, Origin, Scalar};
use crate::verdict::Reason;

#[derive(Clone, Debug)]
pub(crate) enum Observation {
    Result,
    /// An object of the input; `None` for memory that a pointer leads to.
    Memory(Option<usize>),
    /// A lane of an effect's arguments.
    Argument(Action, usize),
    /// Memory as an effect sees it.
    MemoryAt(Action),
    Effects,
}

#[derive(Clone, Debug)]
pub(crate) enum Flaw {
    Lane {
        kind: LaneType,
        source: Scalar,
        target: Scalar,
    },
    Undefined(&'static str),
    Effect {
        expected: Option<Action>,
        found: Option<Action>,
    },
    Freed,
    /// One side returns, unwinds or never ends, and the other does not.
    Ending,
    /// The target accesses memory that may be read-only, or in use by another thread.
    Race(Race),
    /// A pointer to the module's own memory is this instead.
    Object(&'static str),
    /// Only one side sets `errno`; the source, if this is true.
    Errno(bool),
}

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub place: Observation,
    /// Where in the memory, if the place is memory.
    pub offset: Option<usize>,
    pub flaw: Flaw,
    /// The target's instruction that is to blame, if one is known.
    pub site: Origin,
}

type Refines = Result<(), Box<Difference>>;

impl Difference {
    pub fn new(place: Observation, flaw: Flaw, site: Origin) -> Self {
        Self { place, offset: None, flaw, site }
    }

    pub fn at(mut self: Box<Self>, place: Observation) -> Box<Self> {
        self.place = place;
        self
    }

    /// Why the difference may be no fault of the target's, if there is a reason.
    pub fn excuse(&self, source: &Run, target: &Notes) -> Option<Reason> {
        if let Some(doubt) = source.notes.doubt.as_ref().or(target.doubt.as_ref()) {
            Some(doubt.clone())
        } else if self.arises_from_looseness(source) {
            Some(Reason::Loose)
        } else if self.keeps_poison_for_undef(source, target) {
            Some(Reason::unsupported("undef stored over poison"))
        } else if self.splits_a_volatile_block() {
            Some(Reason::unsupported("a volatile block operation that is split"))
        } else if source.notes.may_have_captured
            && matches!((&self.place, &self.flaw), (Observation::Argument(..), Flaw::Lane { target, .. }) if target.is_poison())
        {
            Some(Reason::unsupported("a pointer that must not be captured, given to a callee that may"))
        } else if source.notes.left_poison
            && matches!(self.flaw, Flaw::Undefined(RETURNS_AN_ALIAS | RETURNS_UNCAPTURED | STORES_UNCAPTURED))
        {
            // Any sound fold may refine poison to a pointer that is based on the argument.
            Some(Reason::unsupported("poison refined to a pointer that attributes rule out"))
        } else {
            self.may_have_moved(source, target).then_some(Reason::MovableCalls)
        }
    }

    /// The LangRef leaves open which accesses make up such an operation.
    fn splits_a_volatile_block(&self) -> bool {
        let Flaw::Effect { expected: Some(Action::VolatileBlock(whole)), found: Some(found) } = &self.flaw
        else {
            return false;
        };
        match found {
            Action::VolatileLoad(part) | Action::VolatileStore(part) => part <= whole,
            Action::VolatileBlock(part) => part < whole,
            _ => false,
        }
    }

    /// Why it may be no fault of the target's, going by the shape of both sides.
    fn excuse_by_shape(&self, source: &Notes, target: &Notes, palette: &Palette) -> Option<Reason> {
        let pair = palette.pair.as_ref()?;
        if source.spun && !target.spun && pair.may_assume_progress {
            // Pairs that are written for a checker which unrolls loops take every loop to end.
            return Some(Reason::unsupported("an endless loop that only the source has"));
        }
        let lacks_an_ordering = matches!(self.flaw, Flaw::Effect { expected: Some(Action::Atomic(_)), .. });
        (lacks_an_ordering && pair.has_new_fences && pair.has_new_blocks)
            .then(|| Reason::unsupported("an ordering that is made of fences in other blocks"))
    }

    /// Whether it could come from an effect that was dropped, merged or moved, as passes may.
    fn may_have_moved(&self, source: &Run, target: &Notes) -> bool {
        let (done, due) = source.notes.events.split_at(target.repeated);
        let comes_later = |action: &Action| due.iter().any(|event| event.action == *action);
        let may_come_later =
            |action: &Action| comes_later(action) || source.end.is_err() && *action != Action::Trap;
        let found = if let Flaw::Effect { found, .. } = &self.flaw { found.as_ref() } else { None };
        let is_stray_trap = found == Some(&Action::Trap) && !comes_later(&Action::Trap);
        // If one was dropped, a later one of its kind was matched with the wrong record.
        done.iter().any(|event| event.is_movable && comes_later(&event.action))
            || due
                .iter()
                .take_while(|event| event.is_movable)
                .any(|event| event.has_consequences || !is_stray_trap)
            || due
                .iter()
                .skip(1)
                .any(|event| (event.is_movable || event.may_change_places) && Some(&event.action) == found)
            || due.first().is_some_and(|event| event.may_change_places) && found.is_some_and(may_come_later)
    }

    /// LLVM deletes stores of undef, knowing that this is wrong where memory held poison.
    /// Poison that is kept in place of undef may then be loaded, and lead anywhere.
    fn keeps_poison_for_undef(&self, source: &Run, target: &Notes) -> bool {
        let may_have_spread = source.notes.stored_undef && target.loaded_poison;
        match &self.flaw {
            Flaw::Lane { source, target, .. } if target.is_poison() => {
                may_have_spread || self.offset.is_some() && source.marks.contains(Marks::UNDEF)
            }
            Flaw::Undefined(_) => may_have_spread,
            _ => false,
        }
    }

    fn arises_from_looseness(&self, source: &Run) -> bool {
        match &self.flaw {
            Flaw::Lane { kind, source, target } => differ_loosely(*kind, source, target),
            // A rewritten value may have been folded to poison, which no longer looks loose.
            Flaw::Undefined(_) => source.notes.saw_loose,
            _ => false,
        }
    }
}

fn differ_loosely(kind: LaneType, source: &Scalar, target: &Scalar) -> bool {
    if !target.is_poison() {
        return source.is_loose() || target.is_loose();
    }
    // Regrouped constants may overflow, and `ninf` then folds the result to poison, and its
    // store may go. And where the source has a loose NaN, the target may have had an infinity.
    let may_be_rewritten = [Origin::CONSTANT, Origin::INPUT].contains(&target.origin)
        || matches!(kind, LaneType::Float(format) if format.is_nan(&source.bits));
    target.is_loose() || source.marks.contains(Marks::STEERED) || source.is_loose() && may_be_rewritten
}

pub(crate) enum Judgement {
    Allowed,
    /// The target's run came to no end.
    Undecided(Reason),
    /// There is a difference, but it proves nothing.
    Excused(Reason),
    Differs(Box<Difference>),
}

/// `source` must have returned, unwound or halted.
pub(crate) fn judge(source: &Run, target: &Run, result: &[LaneType], palette: &Palette) -> Judgement {
    let layout = palette.layout;
    let missing = source.notes.events.get(target.notes.repeated).map(|event| event.action.clone());
    let flawed = |flaw, site| Err(Box::new(Difference::new(Observation::Effects, flaw, site)));
    let refiner =
        || Refiner::new(&source.memory, &target.memory, layout).with_kept(&source.notes, &target.notes);
    let outcome = match (&source.end, &target.end) {
        // The source got through without it, so it is a difference, and other inputs do not outweigh it.
        (_, Err(Stop::Undecided(reason @ Reason::Unsupported(_)))) => {
            return Judgement::Excused(reason.clone());
        }
        (_, Err(Stop::Undecided(reason))) => return Judgement::Undecided(reason.clone()),
        (_, Err(Stop::Undefined { site, why })) => flawed(Flaw::Undefined(why), *site),
        (_, Err(Stop::Diverged(difference))) => Err(difference.clone()),
        _ if missing.is_some() => flawed(Flaw::Effect { expected: missing, found: None }, Origin::INPUT),
        (Ok(expected), Ok(found)) => refiner().on_return(result.iter().copied().zip(expected).zip(found)),
        (Err(Stop::Unwound(expected)), Err(Stop::Unwound(found))) => refiner().on_return(
            expected.iter().zip(found).map(|((kind, expected), found)| ((*kind, expected), &found.1)),
        ),
        // A loop that waits for another thread must go on looking.
        (Err(Stop::Halted), Err(Stop::Halted)) if !source.notes.waits || target.notes.waits => Ok(()),
        _ => flawed(Flaw::Ending, Origin::INPUT),
    };
    let has_ended = !matches!(source.end, Err(Stop::Halted));
    let outcome = outcome.and_then(|()| {
        palette
            .pair
            .as_ref()
            .filter(|_| has_ended)
            .map_or(Ok(()), |pair| traces(source, target, pair.weakest_kept_load))
    });
    match outcome {
        Ok(()) => target.notes.may_be_undefined.clone().map_or(Judgement::Allowed, Judgement::Excused),
        Err(difference) => difference
            .excuse(source, &target.notes)
            .or_else(|| difference.excuse_by_shape(&source.notes, &target.notes, palette))
            .map_or(Judgement::Differs(difference), Judgement::Excused),
    }
}

/// Compares what two runs that ended alike have left beside values: races, `errno`, and captured addresses.
fn traces(source: &Run, target: &Run, weakest_kept_load: Manner) -> Refines {
    let (shared, [source, target]) = (source.memory.shared, [&source.notes, &target.notes]);
    let (place, flaw, site) = if let Some((object, race)) =
        target.footprint.race_beyond(&source.footprint, shared, weakest_kept_load)
    {
        (Observation::Memory(Some(object)), Flaw::Race(race), Origin::INPUT)
    } else if let Some(site) = target.captured_at {
        (Observation::Effects, Flaw::Undefined("it looks at an address that must not be captured"), site)
    } else if let (Errno::Set, Errno::Untouched) | (Errno::Untouched, Errno::Set) =
        (source.errno, target.errno)
    {
        (Observation::Effects, Flaw::Errno(source.errno == Errno::Set), Origin::INPUT)
    } else {
        return Ok(());
    };
    Err(Box::new(Difference::new(place, flaw, site)))
}

pub(crate) fn same_bytes(a: &Object, b: &Object) -> bool {
    matches!((&a.bytes, &b.bytes), (Ok(a), Ok(b)) if Arc::ptr_eq(a, b))
}

pub(crate) struct Refiner<'a> {
    source: &'a Memory,
    target: &'a Memory,
    layout: Target,
    /// Pointers into objects that each side placed for itself, met in the same place.
    paired: Vec<(Scalar, Scalar)>,
    /// Whether to look past a difference in a loose value, since an exact one may follow.
    looks_further: bool,
    first_loose: Option<Box<Difference>>,
    /// Whether to ask only if some third value could refine both.
    is_symmetric: bool,
}

impl<'a> Refiner<'a> {
    pub fn new(source: &'a Memory, target: &'a Memory, layout: Target) -> Self {
        Self {
            source,
            target,
            layout,
            paired: Vec::new(),
            looks_further: false,
            first_loose: None,
            is_symmetric: false,
        }
    }

    /// For two calls in one run, which passes may make alike.
    pub fn either_way(self) -> Self {
        Self { is_symmetric: true, ..self }
    }

    /// What declared functions have kept a pointer to can be seen after the return.
    fn with_kept(mut self, source: &Notes, target: &Notes) -> Self {
        for (expected, found) in source.kept.iter().zip(&target.kept) {
            self.allows(&expected.0, &found.0);
        }
        self
    }

    fn on_return<'l>(
        &mut self,
        lanes: impl Iterator<Item = ((LaneType, &'l Scalar), &'l Scalar)>,
    ) -> Refines {
        self.looks_further = true;
        for ((kind, expected), found) in lanes {
            self.lane(kind, expected, found).map_err(|difference| difference.at(Observation::Result))?;
        }
        for index in 0..self.source.shared {
            let [expected, found] = [self.source, self.target].map(|memory| &memory.objects[index]);
            self.object((expected, expected.address), (found, found.address))
                .map_err(|difference| difference.at(Observation::Memory(Some(index))))?;
        }
        let mut next = 0;
        while let Some((expected, found)) = self.paired.get(next).cloned() {
            next += 1;
            if let (Some(source), Some(target)) =
                (self.source.object_of(&expected), self.target.object_of(&found))
            {
                if let Some(flaw) = self.misplacement([source, target], [&expected, &found]) {
                    return Err(Box::new(Difference::new(
                        Observation::Effects,
                        Flaw::Object(flaw),
                        Origin::INPUT,
                    )));
                }
                let (source, target) = (&self.source.objects[source], &self.target.objects[target]);
                self.object((source, expected.address()), (target, found.address()))?;
            }
        }
        self.first_loose.take().map_or(Ok(()), Err)
    }

    /// What is wrong with a pointer that the caller gets to the module's own memory, beyond what it points to.
    fn misplacement(&self, objects: [usize; 2], [expected, found]: [&Scalar; 2]) -> Option<&'static str> {
        let (source, target) = (&self.source.objects[objects[0]], &self.target.objects[objects[1]]);
        let is_block = |object: &Object| object.storage == Storage::Heap && object.life == Life::Live;
        let is_named = source.identity != 0 && target.identity != 0;
        let is_merged_or_split = |(expected, found): &(Scalar, Scalar)| {
            let other =
                self.source.object_of(expected).filter(|&other| is_block(&self.source.objects[other]));
            other
                .zip(self.target.object_of(found))
                .is_some_and(|(a, b)| (a == objects[0]) != (b == objects[1]))
        };
        if !expected.is_concrete() || !found.is_concrete() || !is_block(source) && !is_named {
            None
        } else if source.identity != target.identity && is_named {
            Some("a pointer to another function or variable")
        } else if expected.address().wrapping_sub(source.address)
            != found.address().wrapping_sub(target.address)
        {
            Some("a pointer to another place in the object")
        } else if target.size < source.size {
            Some("a pointer to less memory")
        } else {
            (is_block(source) && self.paired.iter().any(is_merged_or_split))
                .then_some("a pointer that shares its block with other pointers than in the source")
        }
    }

    /// For pointers that one callee captures, and so may compare: two stack slots must not have become one.
    pub fn keeps_slots_apart<'p>(&self, pointers: impl Iterator<Item = (&'p Scalar, &'p Scalar)>) -> Refines {
        let mut seen = FxHashMap::default();
        for (expected, found) in pointers {
            let is_slot =
                self.source.private(expected.provenance).is_some_and(|it| it.storage == Storage::Stack);
            if is_slot
                && seen.insert(found.address(), expected.address()).is_some_and(|it| it != expected.address())
            {
                let flaw = Flaw::Object("one address for two stack slots");
                return Err(Box::new(Difference::new(Observation::Effects, flaw, Origin::INPUT)));
            }
        }
        Ok(())
    }

    fn object(&mut self, (expected, from): (&Object, u64), (found, found_from): (&Object, u64)) -> Refines {
        if expected.life != Life::Live || same_bytes(expected, found) {
            Ok(())
        } else if found.life != Life::Live {
            Err(Box::new(Difference::new(Observation::Memory(None), Flaw::Freed, Origin::INPUT)))
        } else {
            self.bytes(expected.bytes_from(from), found.bytes_from(found_from))
        }
    }

    /// Compares as many bytes as both have.
    pub fn bytes(&mut self, expected: &[Byte], found: &[Byte]) -> Refines {
        let pointer = LaneType::Pointer(self.layout.pointer_width);
        let length = expected.len().min(found.len());
        let mut offset = 0;
        while offset < length {
            let (source, target) = (&expected[offset], &found[offset]);
            if source.is_same_data(target) {
                offset += 1;
                continue;
            }
            let is_private = self.source.private(source.provenance).is_some();
            let word = offset..offset + self.layout.pointer_bytes();
            let (kind, range) = if source == target && !is_private {
                offset += 1;
                continue;
            } else if word.end <= length && memory::whole_pointer(&expected[word.clone()]).is_some() {
                (pointer, word)
            } else if is_private || source.ragged != 0 && source.ragged != target.ragged {
                // Part of an address, or bits whose place is unspecified.
                offset += 1;
                continue;
            } else {
                (LaneType::Int(8), offset..offset + 1)
            };
            let [source, target] =
                [expected, found].map(|bytes| memory::decode(&bytes[range.clone()], kind, self.layout));
            self.lane(kind, &source, &target)
                .map_err(|difference| Difference { offset: Some(offset), ..*difference })?;
            offset = range.end;
        }
        Ok(())
    }

    pub fn lane(&mut self, kind: LaneType, source: &Scalar, target: &Scalar) -> Refines {
        if source.is_poison()
            || self.allows(source, target)
            || self.is_symmetric && self.could_meet(source, target)
        {
            return Ok(());
        }
        let is_deferred = self.looks_further && differ_loosely(kind, source, target);
        if is_deferred && self.first_loose.is_some() {
            return Ok(());
        }
        let site = if target.is_poison() { target.origin } else { Origin::INPUT };
        let flaw = Flaw::Lane { kind, source: source.clone(), target: target.clone() };
        let difference = Box::new(Difference::new(Observation::Memory(None), flaw, site));
        if is_deferred {
            self.first_loose = Some(difference);
            return Ok(());
        }
        Err(difference)
    }

    fn could_meet(&mut self, a: &Scalar, b: &Scalar) -> bool {
        let known = a.bits.xor(&b.bits).without(&a.unknown.or(&b.unknown));
        b.is_poison() || a.is_loose() || b.is_loose() || known.is_zero() || self.allows(b, a)
    }

    fn allows(&mut self, source: &Scalar, target: &Scalar) -> bool {
        if target.is_poison() {
            return false;
        }
        if let Some(object) = self.source.private(source.provenance) {
            // Passes merge, split and replace such objects, so only their contents can be held to.
            let points_somewhere = target.is_concrete() && !target.bits.is_zero();
            let pair = (source.clone(), target.clone());
            if object.storage != Storage::Stack && !self.paired.contains(&pair) {
                self.paired.push(pair);
            }
            return points_somewhere || !source.is_concrete() || !object.holds(source.address(), 0);
        }
        let may_vary = if source.marks.contains(Marks::UNDEF) {
            target.unknown.without(&source.unknown)
        } else {
            target.unknown.clone()
        };
        let same_object = match (source.provenance.object(), target.provenance.object()) {
            (Some(source), Some(target)) => source == target,
            _ => true,
        };
        may_vary.is_zero() && target.bits.without(&source.unknown) == source.bits && same_object
    }
}
