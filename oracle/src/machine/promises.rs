//! Holds values to their attributes, their metadata and `llvm.assume`.

use super::{Machine, Step};
use crate::inputs::Edit;
use crate::memory::{Life, Storage};
use crate::program::{FastMath, FloatOp, LaneOp, Promises};
use crate::value::{LaneType, Scalar};

impl Machine<'_> {
    pub(super) fn hold_to(&mut self, promises: &Promises, kind: LaneType, value: &Scalar) -> Step<Scalar> {
        let needs_object = promises.dereferenceable > 0 || promises.dereferenceable_or_null > 0;
        let must_be_defined = promises.well_defined || needs_object;
        let held = if value.is_poison() || !self.may_break(promises, kind, value)? {
            value.clone()
        } else {
            self.wish_kept(promises, kind, value);
            self.poison().marked(value.looseness())
        };
        if must_be_defined && !held.is_well_defined() {
            self.steer_by(&held);
            return self.undefined(if value.is_well_defined() {
                "a noundef value breaks its attributes"
            } else {
                "a noundef value is poison or undef"
            });
        }
        if needs_object {
            let lasts = promises.is_passed_in_memory || self.subject.edition.dereferenceable_lasts();
            self.require_dereferenceable(&held, promises.dereferenceable, lasts)?;
            if !held.is_concrete() || !held.bits.is_zero() {
                self.require_dereferenceable(&held, promises.dereferenceable_or_null, lasts)?;
            }
        }
        Ok(held)
    }

    fn wish_kept(&mut self, promises: &Promises, kind: LaneType, value: &Scalar) {
        match promises.ranges.first().and_then(|ranges| ranges.first()) {
            _ if kind.is_pointer() => self.wish_object(value, promises.dereferenceable, promises.align),
            Some((low, _)) => self.wish_value(value, kind, Scalar::new(low.clone())),
            None => self.wish_other(value, kind),
        }
    }

    fn may_break(&mut self, promises: &Promises, kind: LaneType, value: &Scalar) -> Step<bool> {
        if let (LaneType::Float(format), 1..) = (kind, promises.excluded_classes) {
            let op = LaneOp::Float {
                op: FloatOp::IsClass(promises.excluded_classes),
                format,
                flags: FastMath::empty(),
            };
            // This test is no operation of the program's, so it consumes no NaN.
            let consumers = self.notes.nan_consumers.take();
            let excluded = self.lane(op, &[value]);
            self.notes.nan_consumers = consumers;
            let excluded = excluded?;
            return Ok(excluded.bits.test(0) || !excluded.is_concrete());
        }
        if !promises.non_null && promises.align <= 1 && promises.ranges.is_empty() {
            return Ok(false);
        }
        let Some(bits) = self.chosen(value) else {
            self.notes.approximated = true;
            return Ok(true);
        };
        Ok(promises.non_null && bits.is_zero()
            || !self.is_aligned(&Scalar::pointer(bits.low(), value.provenance), promises.align)
            || !promises.admit(kind, &bits))
    }

    fn require_dereferenceable(&mut self, pointer: &Scalar, size: u64, lasts: bool) -> Step {
        if size == 0 {
            return Ok(());
        }
        self.steer_by(pointer);
        let is_usable = |&object: &usize| {
            let object = &self.memory.objects[object];
            pointer.is_concrete() && object.life != Life::Gone && object.holds(pointer.address(), size)
        };
        let Some(object) = self.reached_object(pointer).filter(is_usable) else {
            if size > Edit::NEAR || !self.wish_room(pointer, pointer.address(), size) {
                self.wish_object(pointer, size, 1);
            }
            return self.undefined("a pointer is not dereferenceable as promised");
        };
        if lasts
            && self.memory.objects[object].storage != Storage::Stack
            && !self.notes.pinned.contains(&object)
        {
            self.notes.pinned.push(object);
        }
        Ok(())
    }

    pub(super) fn require_returned(&self, argument: &[Scalar], result: &[Scalar]) -> Step {
        let differs = |(a, b): (&Scalar, &Scalar)| match (a.is_concrete(), b.is_concrete()) {
            (true, true) => a.bits != b.bits,
            _ => self.is_source() && a != b,
        };
        if argument.iter().zip(result).any(differs) {
            self.undefined("the result is not the argument marked returned")
        } else {
            Ok(())
        }
    }

    pub(super) fn assume(&mut self, condition: &Scalar) -> Step {
        self.steer_by(condition);
        if condition.is_concrete() && condition.bits.test(0) {
            Ok(())
        } else {
            self.undefined("a false assumption")
        }
    }

    /// The arguments are a pointer, an alignment, and perhaps an offset to subtract.
    pub(super) fn assume_aligned(&mut self, arguments: &[Scalar]) -> Step {
        let mut numbers = [0; 3];
        for (number, argument) in numbers.iter_mut().zip(arguments) {
            *number = self.required(argument, "an assumption about poison or undef")?;
        }
        let [address, align, offset] = numbers;
        let moved = Scalar::pointer(address.wrapping_sub(offset), arguments[0].provenance);
        let holds = if align.is_power_of_two() { self.is_aligned(&moved, align) } else { address == 0 };
        if !holds {
            self.wish_object(&arguments[0], 0, align);
        }
        self.assume(&Scalar::new(holds))
    }

    pub(super) fn assume_dereferenceable(&mut self, arguments: &[Scalar]) -> Step {
        let size = self.required(&arguments[1], "an assumption about poison or undef")?;
        self.require_dereferenceable(
            &arguments[0],
            size,
            self.subject.edition.assumed_dereferenceable_lasts(),
        )
    }
}
