//! What a running call has promised about memory: `memory`, `noalias`, `readonly`, `captures`
//! and their kin. A pointer parameter opens a scope, and pointers based on it carry its number.

use std::ops::Range;
use std::sync::Arc;

use bitflags::bitflags;

use super::{Machine, Step};
use crate::inputs::Pair;
use crate::memory::{Byte, Storage};
use crate::program::{Access, Behaviour, Effects, Manner, Op, PointerRules, Vows};
use crate::value::{Provenance, Scalar};
use crate::verdict::Reason;

/// The ways in which a function can itself break its promise not to capture a pointer.
pub(crate) const RETURNS_UNCAPTURED: &str = "return of a pointer that must not be captured";
pub(crate) const STORES_UNCAPTURED: &str = "a pointer that must not be captured is left in memory";

const CAPTURE: &str = "a possible capture against the captures attribute";

bitflags! {
    /// How a byte has been accessed since a scope opened: through it, or past it.
    #[derive(Clone, Copy, Default)]
    struct Touched: u8 {
        const READ_THROUGH = 1;
        const WRITTEN_THROUGH = 2;
        const READ_PAST = 4;
        const WRITTEN_PAST = 8;
        /// Named by `initializes`.
        const OWED = 16;
    }
}

pub(super) struct Scope {
    /// The parameter's provenance in the caller.
    outer: Provenance,
    rules: PointerRules,
    /// The parameter's address.
    start: u64,
    /// Objects from this one on were made while it was open.
    first_object: usize,
    is_open: bool,
    /// The bytes of the parameter's object, as far as any has been touched.
    touched: Vec<Touched>,
}

impl Scope {
    fn tracks_bytes(&self) -> bool {
        self.rules.no_alias
            || self.rules.dead_on_return
            || self.rules.dead_on_unwind
            || !self.rules.initializes.is_empty()
    }
}

/// These bytes of `touched`, which grows to hold them.
fn span(touched: &mut Vec<Touched>, bytes: Range<usize>) -> &mut [Touched] {
    touched.resize(touched.len().max(bytes.end), Touched::empty());
    touched.get_mut(bytes).unwrap_or_default()
}

impl Machine<'_> {
    pub(super) fn has_noalias_scope(&self) -> bool {
        self.scopes.iter().any(|scope| scope.is_open && scope.rules.no_alias)
    }

    /// Passes one lane of an argument.
    pub(super) fn open_scope(
        &mut self,
        mut value: Scalar,
        declared: &PointerRules,
        at_call: Option<&PointerRules>,
        behaviour: Behaviour,
    ) -> Step<Scalar> {
        let rules = at_call.map_or_else(|| declared.clone(), |at_call| declared.and(at_call));
        if let Some((size, align)) = rules.by_value {
            let bytes = self.read(&value, size, 1)?;
            value = self.allocate(Storage::Stack, size, align, Byte::UNDEF)?;
            self.write(&value, &bytes)?;
        }
        let reaches_any_object =
            value.provenance.is_wild() || self.null_is_valid && value.provenance == Provenance::NONE;
        if reaches_any_object && rules != PointerRules::NONE {
            self.doubt_source(Reason::unsupported(
                "attributes on a pointer made from an integer or a valid null",
            ));
        }
        let Some(object) = value.provenance.object() else {
            self.null_limits_capture |= rules.hides_null;
            return Ok(value);
        };
        if rules == PointerRules::NONE && behaviour.effects == Effects::ANY {
            return Ok(value);
        }
        let (index, object) = (object, &mut self.memory.objects[object]);
        // Only what the outermost function promises can be new in the target.
        if rules.writable > 0 && (self.source.is_none() || self.frames.is_empty()) {
            let start = value.address().wrapping_sub(object.address) as usize;
            object.is_written = true;
            self.notes.footprint.write(
                index,
                start..start.saturating_add(rules.writable as usize),
                Manner::Plain,
            );
        }
        let object = &*object;
        let start = value.address().wrapping_sub(object.address) as i64;
        let offsets = |low: i64, high: i64| {
            let clamp = |offset: i64| {
                start.saturating_add(offset).clamp(0, object.bytes_from(object.address).len() as i64) as usize
            };
            clamp(low)..clamp(high)
        };
        let mut touched = Vec::new();
        for &(low, high) in &rules.initializes {
            span(&mut touched, offsets(low, high)).fill(Touched::OWED);
        }
        if rules.writable > 0 && self.source.is_none() {
            if !object.is_writable() {
                self.wish_object(&value, rules.writable, 1);
                return self.undefined("a writable argument points to a constant");
            }
            let writable = span(&mut touched, offsets(0, rules.writable as i64));
            writable
                .iter_mut()
                .filter(|byte| byte.is_empty())
                .for_each(|byte| *byte = Touched::WRITTEN_THROUGH);
        }
        self.burn(touched.len() as u64 / 16)?;
        let (start, first_object) = (value.address(), self.memory.objects.len());
        self.scopes.push(Scope {
            outer: value.provenance,
            rules,
            start,
            first_object,
            is_open: true,
            touched,
        });
        value.provenance.scope = self.scopes.len() as u32;
        Ok(value)
    }

    /// The scopes that a pointer is based on, innermost first.
    fn lineage(&self, provenance: Provenance) -> impl Iterator<Item = usize> {
        let index = |provenance: Provenance| (provenance.scope as usize).checked_sub(1);
        std::iter::successors(index(provenance), move |&scope| index(self.scopes[scope].outer))
    }

    fn open_rules(&self, provenance: Provenance) -> impl Iterator<Item = &PointerRules> {
        self.lineage(provenance)
            .map(|scope| &self.scopes[scope])
            .filter(|scope| scope.is_open)
            .map(|scope| &scope.rules)
    }

    /// Checks an access against every promise in force. Gives the offsets that read as poison.
    pub(super) fn admit(
        &mut self,
        pointer: &Scalar,
        object: usize,
        bytes: Range<usize>,
        access: Access,
    ) -> Step<Vec<usize>> {
        let is_source = self.is_source();
        let mut spoiled =
            if self.claims.is_active() { self.claim(object, bytes.clone(), access)? } else { Vec::new() };
        let is_unrestricted = self.scopes.is_empty()
            && matches!(&self.frames[..], [frame] if frame.behaviour.effects == Effects::ANY);
        if is_unrestricted || pointer.provenance.object().is_none() && !is_source {
            return Ok(spoiled);
        }
        let allowed = self.allowed_access(pointer.provenance, object);
        if !allowed.contains(access) {
            // Passes may hoist a read whose result goes unused, and may read back what they wrote.
            if access == Access::WRITE || is_source && allowed.is_empty() {
                return self.undefined("an access that attributes forbid");
            }
            if is_source || allowed != Access::WRITE {
                spoiled.extend(bytes.clone());
            } else {
                spoiled.extend(self.unwritten(object, bytes.clone()));
            }
        }
        for depth in 0..self.frames.len() {
            for index in self.frames[depth].scopes.clone() {
                if self.scopes[index].tracks_bytes() && self.scopes[index].outer.object() == Some(object) {
                    let through = self.lineage(pointer.provenance).any(|scope| scope == index);
                    spoiled.extend(self.touch(index, through, bytes.clone(), access)?);
                }
            }
        }
        Ok(spoiled)
    }

    /// Those of these bytes that a function which may only write has surely not written yet.
    fn unwritten(&self, object: usize, bytes: Range<usize>) -> Vec<usize> {
        let outermost = &self.frames[0];
        let may_restrict = outermost.behaviour.effects != Effects::ANY || !outermost.scopes.is_empty();
        let since = match object < outermost.first_object && may_restrict {
            true => (object < self.memory.shared).then_some(0),
            false => self.frames.get(1).map(|frame| frame.moment),
        };
        let Some(since) = since else { return Vec::new() };
        let written = Vec::from_iter(self.notes.footprint.written(object, since, None));
        bytes.filter(|byte| written.iter().all(|part| !part.contains(byte))).collect()
    }

    pub(super) fn allowed_access(&self, provenance: Provenance, object: usize) -> Access {
        let mut allowed =
            self.open_rules(provenance).fold(Access::all(), |allowed, rules| allowed & rules.access);
        let storage = self.memory.objects[object].storage;
        if storage == (Storage::Global { constant: true }) {
            return allowed;
        }
        for (depth, frame) in self.frames.iter().enumerate().filter(|(_, frame)| object < frame.first_object)
        {
            let is_argument = || self.lineage(provenance).any(|scope| frame.scopes.contains(&scope));
            let effects = frame.behaviour.effects;
            if effects != Effects::ANY {
                allowed &= if is_argument() { effects.arguments } else { effects.other };
            }
            if frame.tail
                && storage == Storage::Stack
                && object >= self.frames[depth - 1].first_object
                && !self.is_own_copy(frame, object)
            {
                return Access::empty();
            }
        }
        allowed
    }

    fn is_own_copy(&self, frame: &super::calls::Frame, object: usize) -> bool {
        self.scopes[frame.scopes.clone()]
            .iter()
            .any(|scope| scope.rules.by_value.is_some() && scope.outer.object() == Some(object))
    }

    /// As [`Self::admit`], for one scope.
    fn touch(
        &mut self,
        index: usize,
        through: bool,
        bytes: Range<usize>,
        access: Access,
    ) -> Step<Vec<usize>> {
        let (is_source, writes) = (self.is_source(), access == Access::WRITE);
        self.burn((bytes.len() + bytes.end.saturating_sub(self.scopes[index].touched.len())) as u64 / 16)?;
        let through_flags = (Touched::READ_THROUGH, Touched::WRITTEN_THROUGH);
        let past_flags = (Touched::READ_PAST, Touched::WRITTEN_PAST);
        let ((read, written), (rival_read, rival_written)) =
            if through { (through_flags, past_flags) } else { (past_flags, through_flags) };
        let scope = &mut self.scopes[index];
        let (mut before, mut spoiled) = (Touched::empty(), Vec::new());
        for (offset, touched) in bytes.clone().zip(span(&mut scope.touched, bytes)) {
            before |= *touched;
            let is_owed = through && touched.contains(Touched::OWED) && !touched.contains(written);
            if !writes && (is_owed || scope.rules.no_alias && touched.contains(rival_written)) {
                spoiled.push(offset);
            }
            *touched |= if writes { written } else { read };
        }
        let conflicts = scope.rules.no_alias
            && (before.contains(rival_written) || writes && is_source && before.contains(rival_read));
        if conflicts && (writes || is_source) {
            return self.undefined("an access that noalias forbids");
        }
        Ok(spoiled)
    }

    /// Whether `noalias` keeps the object for pointers other than this one.
    pub(super) fn is_reserved(&self, provenance: Provenance, object: usize) -> bool {
        self.frames.iter().flat_map(|frame| frame.scopes.clone()).any(|index| {
            let scope = &self.scopes[index];
            scope.rules.no_alias
                && scope.outer.object() == Some(object)
                && self.lineage(provenance).all(|own| own != index)
        })
    }

    /// What `captures` lets a copy of the pointer be used for after the running calls.
    pub(super) fn may_keep(&self, provenance: Provenance) -> Access {
        self.open_rules(provenance).fold(Access::all(), |kept, rules| kept & rules.kept)
    }

    /// A source that looks at an address which it promised not to capture may be undefined.
    pub(super) fn note_address_use(&mut self, pointer: &Scalar) {
        self.note_inspection(pointer, false);
    }

    pub(super) fn note_comparison(&mut self, pointer: &Scalar, other: &Scalar) {
        if other.is_null() {
            self.note_inspection(pointer, true);
        } else if pointer.provenance != other.provenance {
            self.note_address_use(pointer);
        }
    }

    /// A copy on the stack of the function that made the promise is no capture.
    #[inline]
    pub(super) fn note_stored(&mut self, value: &Scalar, place: &Scalar) {
        let is_captured = |scope: &Scope| {
            let is_local = |object: usize| {
                object >= scope.first_object && self.memory.objects[object].storage == Storage::Stack
            };
            scope.is_open
                && (scope.rules.hides_address || scope.rules.kept.is_empty())
                && !place.provenance.object().is_some_and(is_local)
        };
        if value.provenance.scope != 0
            && self.lineage(value.provenance).any(|scope| is_captured(&self.scopes[scope]))
            || self.null_limits_capture && value.is_null()
        {
            self.doubt_source(Reason::unsupported(CAPTURE));
        }
    }

    fn note_inspection(&mut self, pointer: &Scalar, is_for_null: bool) {
        let is_forbidden =
            |rules: &PointerRules| if is_for_null { rules.hides_null } else { rules.hides_address };
        let bit = pointer.provenance.object().map_or(0, |object| 1 << (object % 64));
        let Some(source) = self.source else {
            self.notes.inspected[usize::from(is_for_null)] |= bit;
            let is_null = pointer.provenance == Provenance::NONE && pointer.bits.is_zero();
            if is_null && self.null_limits_capture || self.open_rules(pointer.provenance).any(is_forbidden) {
                self.doubt(Reason::unsupported(CAPTURE));
            }
            return;
        };
        let Some(frame) = self.frames.last().filter(|_| pointer.provenance.scope != 0) else { return };
        let is_broken = self
            .lineage(pointer.provenance)
            .any(|scope| frame.scopes.contains(&scope) && is_forbidden(&self.scopes[scope].rules));
        // The checks with which passes version a loop look at addresses, and change nothing that can be seen.
        // Later passes may merge blocks, so any new code for a loop may be such a check.
        let palette = self.subject.palette;
        let is_unversioned = |pair: &Pair| !pair.has_new_blocks && (pair.has_same_code || !palette.has_loops);
        let is_the_sources = source.notes.inspected[usize::from(is_for_null)] & bit != 0
            && source.notes.doubt.is_none()
            && palette.pair.as_ref().is_some_and(is_unversioned);
        if is_broken
            && is_the_sources
            && self.can_tell(frame)
            && (!is_for_null || self.subject.edition.null_test_captures())
        {
            self.notes.captured_at.get_or_insert(self.site);
        }
    }

    /// Whether a function has a way to tell its caller what it has seen.
    fn can_tell(&self, frame: &super::calls::Frame) -> bool {
        let (function, Effects { arguments, other, inaccessible, .. }) =
            (&self.subject.program.functions[frame.function], frame.behaviour.effects);
        (arguments | other | inaccessible).contains(Access::WRITE)
            || function.result.lanes() > 0 && function.code.iter().all(|it| !matches!(it.op, Op::Returned))
    }

    /// For a volatile or atomic access, which `initializes` forbids until the memory has been written.
    pub(super) fn note_special_access(&mut self, pointer: &Scalar) {
        if self.open_rules(pointer.provenance).any(|rules| !rules.initializes.is_empty()) {
            self.doubt_source(Reason::unsupported("a volatile or atomic access under initializes"));
        }
    }

    pub(super) fn may_free(&self, pointer: &Scalar, object: usize) -> bool {
        self.allowed_access(pointer.provenance, object).contains(Access::WRITE)
            && !self.open_rules(pointer.provenance).any(|rules| rules.no_free)
            && !self
                .frames
                .iter()
                .any(|frame| frame.behaviour.has(Vows::NO_FREE) && object < frame.first_object)
    }

    /// Ends the scopes of the innermost call, which has no result if it unwinds.
    pub(super) fn close_scopes(&mut self, result: Option<&[Scalar]>) -> Step {
        let (unwinds, result) = (result.is_none(), result.unwrap_or_default());
        for index in self.frames.last().map_or(0..0, |frame| frame.scopes.clone()) {
            let rules = &self.scopes[index].rules;
            let is_based = |provenance: Provenance| {
                provenance.scope != 0 && self.lineage(provenance).any(|scope| scope == index)
            };
            let mut left_poison = false;
            for lane in result.iter().filter(|_| !rules.may_return) {
                if is_based(lane.provenance) {
                    return self.undefined(RETURNS_UNCAPTURED);
                }
                left_poison |= lane.is_poison();
            }
            let shared = self.memory.objects[..self.memory.shared].iter();
            let written = shared.filter(|object| rules.kept.is_empty() && object.is_written);
            for byte in written.flat_map(|object| object.bytes_from(object.address)) {
                if is_based(byte.provenance) {
                    return self.undefined(STORES_UNCAPTURED);
                }
                left_poison |= byte.marks.contains(crate::value::Marks::POISON);
            }
            self.notes.left_poison |= left_poison;
            self.settle_scope(index, unwinds);
        }
        Ok(())
    }

    /// Leaves undef where `initializes` was not kept, and poison where the memory is now dead.
    fn settle_scope(&mut self, index: usize, unwinds: bool) {
        let (site, is_source) = (self.site, self.is_source());
        let scope = &mut self.scopes[index];
        scope.is_open = false;
        let is_dead = if unwinds { scope.rules.dead_on_unwind } else { scope.rules.dead_on_return };
        // Passes do not tell unwinding from returning for `dead_on_return`.
        let is_all_dead = is_source && (is_dead || scope.rules.dead_on_return);
        let (pointer, touched) =
            (Scalar::pointer(scope.start, scope.outer), std::mem::take(&mut scope.touched));
        let Some(Ok(bytes)) = scope.outer.object().map(|object| &mut self.memory.objects[object].bytes)
        else {
            return;
        };
        for (offset, touched) in touched.into_iter().enumerate() {
            if touched.contains(Touched::WRITTEN_THROUGH) {
                if is_dead || is_all_dead {
                    Arc::make_mut(bytes)[offset] = Byte::poison(site);
                }
            } else if touched.contains(Touched::OWED)
                && (is_source || !unwinds && !touched.contains(Touched::WRITTEN_PAST))
            {
                Arc::make_mut(bytes)[offset] = Byte::UNDEF;
            }
        }
        if is_all_dead && unwinds {
            self.spoil_from(&pointer);
        }
    }
}
