//! What a running call has promised about memory: `memory`, `noalias`, `readonly`, `captures`
//! and their kin. A pointer parameter opens a scope, and pointers based on it carry its number.

use std::ops::Range;
use std::sync::Arc;

use bitflags::bitflags;

use super::{Machine, Step};
use crate::memory::{Byte, Storage};
use crate::program::{Access, Behaviour, Effects, PointerRules};
use crate::value::{Provenance, Scalar};
use crate::verdict::Reason;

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
    is_open: bool,
    /// The bytes of the parameter's object, as far as any has been touched.
    touched: Vec<Touched>,
}

impl Scope {
    fn tracks_bytes(&self) -> bool {
        self.rules.no_alias || self.rules.dead_on_return || !self.rules.initializes.is_empty()
    }
}

/// These bytes of `touched`, which grows to hold them.
fn span(touched: &mut Vec<Touched>, bytes: Range<usize>) -> &mut [Touched] {
    touched.resize(touched.len().max(bytes.end), Touched::empty());
    touched.get_mut(bytes).unwrap_or_default()
}

impl Machine<'_> {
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
            self.null_limits_capture |= rules.limits_capture;
            return Ok(value);
        };
        if rules == PointerRules::NONE && behaviour.effects == Effects::ANY {
            return Ok(value);
        }
        let object = &self.memory.objects[object];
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
        if rules.writable > 0 && self.is_source() {
            if !object.is_writable() {
                return self.undefined("a writable argument points to a constant");
            }
            let writable = span(&mut touched, offsets(0, rules.writable as i64));
            writable
                .iter_mut()
                .filter(|byte| byte.is_empty())
                .for_each(|byte| *byte = Touched::WRITTEN_THROUGH);
        }
        self.burn(touched.len() as u64 / 16)?;
        self.scopes.push(Scope { outer: value.provenance, rules, is_open: true, touched });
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
        let (is_source, mut spoiled) = (self.is_source(), Vec::new());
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

    fn allowed_access(&self, provenance: Provenance, object: usize) -> Access {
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

    fn is_own_copy(&self, frame: &super::control::Frame, object: usize) -> bool {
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

    /// A source that looks at a pointer which it promised not to capture may be undefined.
    pub(super) fn note_capture(&mut self, pointer: &Scalar) {
        let is_null = pointer.provenance == Provenance::NONE && pointer.bits.is_zero();
        if is_null && self.null_limits_capture
            || self.open_rules(pointer.provenance).any(|rules| rules.limits_capture)
        {
            self.doubt_source(Reason::unsupported("a possible capture against the captures attribute"));
        }
    }

    pub(super) fn may_free(&self, pointer: &Scalar, object: usize) -> bool {
        self.allowed_access(pointer.provenance, object).contains(Access::WRITE)
            && !self.open_rules(pointer.provenance).any(|rules| rules.no_free)
            && !self.frames.iter().any(|frame| frame.behaviour.no_free && object < frame.first_object)
    }

    /// Ends the scopes of the innermost call.
    pub(super) fn close_scopes(&mut self, result: &[Scalar]) -> Step {
        for index in self.frames.last().map_or(0..0, |frame| frame.scopes.clone()) {
            let rules = &self.scopes[index].rules;
            let is_based = |provenance: Provenance| {
                provenance.scope != 0 && self.lineage(provenance).any(|scope| scope == index)
            };
            if !rules.may_return && result.iter().any(|lane| is_based(lane.provenance)) {
                return self.undefined("return of a pointer that must not be captured");
            }
            // Objects that are still the input's own cannot hold a pointer with a scope.
            let mut written = self
                .memory
                .objects
                .iter()
                .zip(&self.input.objects)
                .filter(|(now, before)| !crate::refine::same_bytes(now, before));
            if !rules.may_store
                && written.any(|(object, _)| {
                    object.bytes_from(object.address).iter().any(|byte| is_based(byte.provenance))
                })
            {
                return self.undefined("a pointer that must not be captured is left in memory");
            }
            let (site, is_source) = (self.site, self.is_source());
            let scope = &mut self.scopes[index];
            scope.is_open = false;
            let Some(Ok(bytes)) = scope.outer.object().map(|object| &mut self.memory.objects[object].bytes)
            else {
                continue;
            };
            for (offset, touched) in std::mem::take(&mut scope.touched).into_iter().enumerate() {
                if !touched.contains(Touched::WRITTEN_THROUGH) {
                    if touched.contains(Touched::OWED) && is_source {
                        Arc::make_mut(bytes)[offset] = Byte::UNDEF;
                    }
                } else if scope.rules.dead_on_return {
                    Arc::make_mut(bytes)[offset] = Byte::poison(site);
                }
            }
        }
        Ok(())
    }
}
