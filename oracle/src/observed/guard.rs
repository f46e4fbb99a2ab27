//! Inputs in which an object ends where the source's last access does, and no memory follows.
//! Machine code that reaches further dies of it, as it would at the end of a page.

use std::sync::Arc;

use irmut_machine::Quirks;

use super::{Search, can_be_given};
use crate::choice::{Chooser, Policy};
use crate::inputs::{Input, SLOT_SIZE};
use crate::memory::Storage;
use crate::program::Passing;
use crate::value::Scalar;

/// One input in this many is made so, since that takes a dozen runs of the source.
pub(super) const EVERY: usize = 16;
/// The end of each object's slot is never mapped.
const GAP: u64 = 64 << 10;
const LONGEST: u64 = 256;
const ALIGNMENTS: [u64; 5] = [1, 4, 8, 16, 64];

/// The input with an object cut down to `size` bytes, and moved by `distance`.
fn reshaped(input: &Input, index: usize, size: u64, distance: u64) -> Input {
    let mut input = input.clone();
    let object = &mut input.objects[index];
    object.bytes = Ok(Arc::new(object.bytes_from(object.address)[..size as usize].to_vec()));
    (object.size, object.address) = (size, object.address.wrapping_add(distance));
    for pointer in input.arguments.iter_mut().filter(|lane| lane.provenance.object() == Some(index)) {
        *pointer = Scalar::pointer(pointer.address().wrapping_add(distance), pointer.provenance);
    }
    input
}

impl Search<'_> {
    /// Does that to one of the objects that only arguments point to, if the source stays defined.
    pub(super) fn before_a_gap(&mut self, input: Input) -> Input {
        let is_alone = |&index: &usize| {
            let mut bytes = input.objects.iter().flat_map(|object| object.bytes_from(object.address));
            matches!(input.objects[index].storage, Storage::Caller { freeable: true })
                && bytes.all(|byte| byte.provenance.object() != Some(index))
        };
        let objects = Vec::from_iter(
            input.arguments.iter().filter_map(|lane| lane.provenance.object()).filter(is_alone),
        );
        // A `byval` argument is read by the caller, which is not under test.
        let function = &self.subject.program.functions[self.subject.function];
        let is_copied = function.abi.iter().any(|passing| passing.contains(Passing::BY_VALUE));
        if objects.is_empty() || is_copied || self.quirks.contains(Quirks::READS_MASKED_LANES) {
            return input;
        }
        let index = objects[input.seed as usize % objects.len()];
        let object = &input.objects[index];
        let mut is_defined = |input: &Input| {
            self.run_source(input, &mut Chooser::new(Policy::First).on(self.hardware)).is_ok()
        };
        let (mut too_few, mut size) = (0, (object.bytes_from(object.address).len() as u64).min(LONGEST));
        while size > too_few + 1 {
            let middle = (too_few + size) / 2;
            *if is_defined(&reshaped(&input, index, middle, 0)) { &mut size } else { &mut too_few } = middle;
        }
        let room = ((object.address | (SLOT_SIZE - 1)) + 1 - GAP).wrapping_sub(object.address + size);
        let mut moved =
            ALIGNMENTS.into_iter().map(|alignment| reshaped(&input, index, size, room & !(alignment - 1)));
        moved.find(|moved| can_be_given(moved) && is_defined(moved)).unwrap_or(input)
    }
}
