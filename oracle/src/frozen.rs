//! One `freeze` gives one value to all its uses.
//!
//! A covering run leaves a wide frozen value open, which alone would allow another one in each place. But where the
//! source shows such a value as it is, the target says what it must have been, and the source is run again with that.

use crate::machine::Run;
use crate::value::{LaneType, Marks, Origin, Scalar};

/// The frozen value that the source shows in a lane, with the target's bits there and their number.
pub(crate) fn shown(kind: LaneType, source: &Scalar, target: &Scalar) -> Option<(Origin, u64, u32)> {
    let is_open = source.origin.as_frozen().is_some() && source.marks.is_empty() && kind.width() <= 64;
    // An address of the target's own is its choice too.
    let word = target.word(Marks::empty()).filter(|_| is_open && target.provenance.object().is_none())?;
    Some((source.origin, word, kind.width()))
}

/// For each `freeze` of the source, a value and the mask of the bits that the target's run has shown.
pub(crate) fn forced(source: &Run, target: &Run, result: &[LaneType]) -> Vec<(u64, u64)> {
    let mut seen = target.notes.shown_for_frozen.clone();
    if let (Ok(expected), Ok(found)) = (&source.end, &target.end) {
        seen.extend(result.iter().zip(expected).zip(found).filter_map(|((&kind, a), b)| shown(kind, a, b)));
        for (expected, found) in
            source.memory.objects[..source.memory.shared].iter().zip(&target.memory.objects)
        {
            let bytes = expected.bytes_from(expected.address).iter().zip(found.bytes_from(found.address));
            let is_plain = |byte: &crate::memory::Byte| {
                byte.marks.is_empty() && byte.ragged == 0 && byte.provenance.object().is_none()
            };
            let open = bytes.filter(|(a, b)| {
                a.origin.as_frozen().is_some() && is_plain(a) && is_plain(b) && b.unknown == 0
            });
            seen.extend(open.map(|(a, b)| (a.origin, b.value.into(), 8)));
        }
    }
    let mut forced = vec![(0, 0); if seen.is_empty() { 0 } else { source.notes.freezes }];
    for (origin, word, width) in seen {
        let Some((number, byte)) = origin.as_frozen() else { continue };
        let (value, mask) = &mut forced[number];
        let new = u64::MAX >> (64 - width) << (8 * byte) & !*mask;
        (*value, *mask) = (*value | word << (8 * byte) & new, *mask | new);
    }
    forced
}
