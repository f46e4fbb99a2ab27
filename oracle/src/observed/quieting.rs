//! Telling the commonest fault of back ends, a signalling NaN that comes out quiet, from the rest.

use super::bits_of;
use crate::compute::format::Format;
use crate::machine::Run;
use crate::program::Target;
use crate::refine::{Difference, Flaw, Observation};
use crate::value::LaneType;

/// Whether a difference in memory or in an integer is just the quiet bit of what could be a signalling NaN.
pub(super) fn only_quiets_a_nan(source: &Run, target: &Run, difference: &Difference, layout: Target) -> bool {
    let bytes_of = |run: &Run, object: usize| {
        let object = &run.memory.objects[object];
        let mut bytes = Vec::from_iter(object.bytes_from(object.address).iter().map(|byte| byte.value));
        layout.big_endian.then(|| bytes.reverse());
        bytes
    };
    let [expected, found] = match (&difference.flaw, &difference.place) {
        (Flaw::Lane { .. }, &Observation::Memory(Some(object))) => {
            [source, target].map(|run| bytes_of(run, object))
        }
        (Flaw::Lane { kind: LaneType::Int(_), source, target }, _) => {
            [source, target].map(|lane| lane.bits.big().to_bytes_le())
        }
        _ => return false,
    };
    let differing = || expected.iter().zip(&found).position(|(expected, found)| expected != found);
    let Some(at) = difference.offset.filter(|_| !layout.big_endian).or_else(differing) else { return false };
    [Format::HALF, Format::BFLOAT, Format::FLOAT, Format::DOUBLE].into_iter().any(|format| {
        let start = at.checked_sub((format.fraction_bits as usize - 1) / 8);
        let read = |bytes: &[u8]| Some(bits_of(bytes.get(start?..)?.get(..format.width() as usize / 8)?));
        read(&expected).zip(read(&found)).is_some_and(|(expected, found)| {
            format.is_signalling(&expected) && found == expected.or(&format.quiet_bit())
        })
    })
}
