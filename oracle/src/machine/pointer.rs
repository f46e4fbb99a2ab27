//! Address arithmetic, comparison and conversion.

use super::{Machine, Step};
use crate::bits::Bits;
use crate::compute::{Computed, integer, plain};
use crate::inputs::Edit;
use crate::memory::{Life, Object};
use crate::program::{Basic, IntFlags, IntOp, LaneOp, Offsets, Predicate, Sign};
use crate::value::{LaneType, Marks, Provenance, Scalar};

impl Machine<'_> {
    /// The usual `getelementptr`: 64-bit addresses, and small steps that stay inside an object.
    #[inline]
    pub(super) fn plain_offset(&self, offsets: &Offsets, values: &[&Scalar]) -> Option<Scalar> {
        let base = values[0];
        let (mut address, object) =
            (base.word(Marks::empty())?, &self.memory.objects[base.provenance.object()?]);
        (self.target().pointer_width == 64 && object.size < 1 << 32 && object.holds(address, 0))
            .then_some(())?;
        for (index, &(width, stride)) in values[1..].iter().zip(&offsets.steps) {
            let index = index.word(Marks::empty()).filter(|_| width <= 64)?;
            let index = i32::try_from(plain::sign_extended(index, width)).ok()?;
            address =
                address.checked_add_signed(i64::from(index) * i64::from(u16::try_from(stride).ok()?))?;
            (object.holds(address, 0) && (index >= 0 || !offsets.no_unsigned_wrap)).then_some(())?;
        }
        Some(Scalar { origin: base.origin, ..Scalar::pointer(address, base.provenance) })
    }

    pub(super) fn offset(&mut self, offsets: &Offsets, values: &[&Scalar]) -> Scalar {
        if let Some(poison) = values.iter().find(|value| value.is_poison()) {
            return (*poison).clone();
        }
        let marks = values.iter().fold(Marks::empty(), |marks, value| marks | value.marks);
        let Some(known) =
            values.iter().map(|value| self.chosen(value)).collect::<Option<smallvec::SmallVec<[Bits; 4]>>>()
        else {
            return self.give_up_lane();
        };
        let base = Scalar::pointer(known[0].low(), values[0].provenance);
        if self.notes.trail.is_some() {
            self.wish_in_bounds(offsets, values);
        }
        match self.walk(offsets, &base, &known[1..]) {
            Some(address) => Scalar { origin: values[0].origin, ..Scalar::pointer(address, base.provenance) },
            None => self.poison(),
        }
        .marked(marks & Marks::LOOSENESS)
    }

    /// Wishes for a larger object, or else for smaller indices, if the steps lead out of bounds.
    fn wish_in_bounds(&mut self, offsets: &Offsets, values: &[&Scalar]) {
        let steps = values[1..].iter().zip(&offsets.steps);
        let step = |(index, &(width, stride)): (&&Scalar, &(u32, u64))| {
            index.bits.resize_signed(width, 64).low().wrapping_mul(stride)
        };
        let address =
            self.target().wrap(steps.clone().map(step).fold(values[0].address(), u64::wrapping_add));
        let object = values[0].provenance.object().map(|object| &self.memory.objects[object]);
        if object.is_some_and(|object| object.holds(address, 0)) {
            return;
        }
        let is_near = address.abs_diff(values[0].address()) <= Edit::NEAR;
        // Large objects are slow, so most far indices are tamed.
        let may_grow = is_near || self.notes.trail.as_ref().is_some_and(|trail| trail.salt % 4 == 0);
        let has_no_object = object.is_none();
        if !((may_grow || has_no_object) && self.wish_room(values[0], address, 1))
            || has_no_object && !is_near
        {
            steps.for_each(|(index, &(width, _))| self.wish_other(index, LaneType::Int(width)));
        }
    }

    /// The address that the steps lead to, unless one breaks a flag.
    fn walk(&mut self, offsets: &Offsets, base: &Scalar, indices: &[Bits]) -> Option<u64> {
        let target = self.target();
        let width = target.pointer_width;
        let mut flags = IntFlags::empty();
        flags.set(IntFlags::NO_SIGNED_WRAP, offsets.no_signed_wrap);
        flags.set(IntFlags::NO_UNSIGNED_WRAP, offsets.no_unsigned_wrap);
        let checked = |op, width, a: &Bits, b: &Bits| match integer::compute(op, width, flags, [a, b, b]) {
            Computed::Value(bits) => Some(bits),
            _ => None,
        };
        // With inbounds the base itself must be in bounds as soon as any index is not zero.
        if offsets.in_bounds
            && indices.iter().zip(&offsets.steps).any(|(index, step)| !index.is_zero() && step.1 != 0)
        {
            self.in_bounds(base, base.address()).then_some(())?;
        }
        let (mut address, mut total) = (base.address(), Bits::ZERO);
        for (index, &(index_width, stride)) in indices.iter().zip(&offsets.steps) {
            let resize =
                if index_width > width { IntOp::Truncate(width) } else { IntOp::Extend(Sign::Signed, width) };
            let index = checked(resize, index_width, index, index)?;
            let step = checked(IntOp::Wrapping(Basic::Mul), width, &index, &target.wrap(stride).into())?;
            if step.is_zero() {
                continue;
            }
            total = checked(IntOp::Wrapping(Basic::Add), width, &total, &step)?;
            let next = target.wrap(address.wrapping_add(step.low()));
            let (went_down, is_negative) = (next < address, step.test(width - 1));
            if offsets.no_unsigned_wrap && went_down || offsets.no_signed_wrap && went_down != is_negative {
                return None;
            }
            if offsets.in_bounds && !self.in_bounds(base, next) {
                return None;
            }
            if !flags.is_empty()
                && self.memory.private(base.provenance).is_some_and(|object| !object.holds(next, 0))
            {
                // At some other address it would have wrapped.
                self.chooser.consulted = true;
                (!self.chooser.covers()).then_some(())?;
            }
            address = next;
        }
        Some(address)
    }

    fn in_bounds(&self, base: &Scalar, address: u64) -> bool {
        let any_object =
            base.provenance.is_wild() || self.null_is_valid && base.provenance == Provenance::NONE;
        if any_object && !self.is_source() {
            return true;
        }
        let object =
            if any_object { self.memory.at_address(base.address()) } else { base.provenance.object() };
        object.is_some_and(|object| self.memory.objects[object].holds(address, 0))
    }

    /// The pointer as an integer. Of an address that the run chose, only the alignment is known.
    pub(super) fn address_bits(&mut self, pointer: &Scalar) -> Scalar {
        let mut address = Scalar { provenance: Provenance::NONE, ..pointer.clone() };
        if let Some(object) = self.memory.private(pointer.provenance) {
            self.chooser.consulted = true;
            if self.chooser.covers() {
                self.notes.approximated = true;
                let known = Bits::ones(object.address.trailing_zeros());
                address.unknown = address.unknown.or(&known.not(self.target().pointer_width));
                address.bits = address.bits.without(&address.unknown);
            }
        }
        address
    }

    pub(super) fn pointer_to_int(&mut self, pointer: &Scalar, width: u32) -> Scalar {
        self.note_address_use(pointer);
        truncated(self.address_bits(pointer), width)
    }

    pub(super) fn distance(&mut self, flags: IntFlags, a: &Scalar, b: &Scalar) -> Step<Scalar> {
        let width = self.target().pointer_width;
        let is_inside = |pointer: &Scalar| {
            pointer
                .provenance
                .object()
                .is_some_and(|object| self.memory.objects[object].holds(pointer.address(), 0))
        };
        let [a, b] = match a.provenance.object() == b.provenance.object()
            && (flags.is_empty() || is_inside(a) && is_inside(b))
        {
            true => [a, b].map(|pointer| Scalar { provenance: Provenance::NONE, ..pointer.clone() }),
            false => [a, b].map(|pointer| self.pointer_to_int(pointer, width)),
        };
        self.lane(LaneOp::Int { op: IntOp::Wrapping(Basic::Sub), width, flags }, &[&a, &b])
    }

    pub(super) fn int_to_pointer(&self, integer: &Scalar) -> Scalar {
        let mut pointer = truncated(integer.clone(), self.target().pointer_width);
        if !pointer.bits.is_zero() {
            pointer.provenance = Provenance::WILD;
        }
        pointer
    }

    pub(super) fn mask_pointer(&mut self, pointer: &Scalar, mask: &Scalar) -> Step<Scalar> {
        let width = self.target().pointer_width;
        let keeps_offset = |object: &Object| mask.bits.not(width).length() <= object.address.trailing_zeros();
        let address = match self.memory.private(pointer.provenance) {
            Some(object) if keeps_offset(object) => {
                Scalar { provenance: Provenance::NONE, ..pointer.clone() }
            }
            _ => self.address_bits(pointer),
        };
        let masked = self.lane(LaneOp::int(IntOp::And, width), &[&address, mask])?;
        Ok(if masked.is_poison() { masked } else { Scalar { provenance: pointer.provenance, ..masked } })
    }

    pub(super) fn compare_pointers(
        &mut self,
        predicate: Predicate,
        flags: IntFlags,
        a: &Scalar,
        b: &Scalar,
    ) -> Step<Scalar> {
        self.note_comparison(a, b);
        self.note_comparison(b, a);
        let op = LaneOp::Int { op: IntOp::Compare(predicate), width: self.target().pointer_width, flags };
        if flags.is_empty() && self.holds_at_any_address(predicate, a, b) {
            return self.lane(op, &[a, b]);
        }
        let [a, b] = [a, b].map(|pointer| self.address_bits(pointer));
        self.lane(op, &[&a, &b])
    }

    /// Whether the comparison comes out the same wherever the run's own objects lie.
    fn holds_at_any_address(&self, predicate: Predicate, a: &Scalar, b: &Scalar) -> bool {
        let object =
            |pointer: &Scalar| pointer.provenance.object().map(|object| &self.memory.objects[object]);
        let within = |pointer: &Scalar, size| {
            object(pointer).is_some_and(|object| object.holds(pointer.address(), size))
        };
        // Masking a pointer leaves it with bits that depend on where its object lies.
        if !a.unknown.is_zero() || !b.unknown.is_zero() {
            return false;
        }
        if a.provenance.object() == b.provenance.object() {
            return predicate.is_equality()
                || predicate.sign == Sign::Unsigned && within(a, 0) && within(b, 0);
        }
        let is_null = |pointer: &Scalar| pointer.is_null() && !self.null_is_valid;
        if is_null(a) && within(b, 0) || is_null(b) && within(a, 0) {
            return predicate.is_equality();
        }
        // Constants and functions may be merged, and dead objects' addresses used again.
        let is_live = |pointer: &Scalar| {
            within(pointer, 1) && object(pointer).is_some_and(|object| object.life == Life::Live)
        };
        let is_writable = |pointer: &Scalar| object(pointer).is_some_and(Object::is_writable);
        predicate.is_equality() && is_live(a) && is_live(b) && is_writable(a) && is_writable(b)
    }

    /// The true size, "unknown", or any bound between them, depending on what passes can prove.
    pub(super) fn object_size(&mut self, pointer: &Scalar, unknown: &Bits) -> Scalar {
        let object = pointer.provenance.object().map(|object| &self.memory.objects[object]);
        let size = object
            .filter(|object| object.holds(pointer.address(), 0))
            .map(|object| object.address + object.size - pointer.address());
        match (self.chooser.pick(if self.chooser.covers() { 3 } else { 2 }), size) {
            (2, _) => self.give_up_lane(),
            (0, Some(size)) => Scalar::new(size),
            _ => Scalar::new(unknown.clone()),
        }
    }

    pub(super) fn is_aligned(&self, pointer: &Scalar, align: u64) -> bool {
        // The source's object could have been given any address with its alignment.
        let by_luck = |object: &Object| !object.address.is_multiple_of(align);
        align <= 1
            || pointer.address().is_multiple_of(align)
                && !(self.is_source() && self.memory.private(pointer.provenance).is_some_and(by_luck))
    }
}

fn truncated(value: Scalar, width: u32) -> Scalar {
    Scalar { bits: value.bits.truncate(width), unknown: value.unknown.truncate(width), ..value }
        .marked(Marks::empty())
}
