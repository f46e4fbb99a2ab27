//! Changes to an input.

use std::sync::Arc;

use super::objects::FIRST_BYTES;
use super::{Draw, Input, Palette, Style, filler};
use crate::memory::{self, Byte, Storage};
use crate::random::Random;
use crate::value::{LaneType, Origin, Provenance, Scalar};

/// A place in an input. Calls are named by their site and by how often it has been visited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spot {
    /// This lane of the arguments.
    Argument(usize),
    Memory {
        object: usize,
        address: u64,
    },
    /// This lane of a declared function's result or exception.
    Reply {
        call: u64,
        lane: usize,
    },
    /// What a callee writes, at an offset from one of the pointers that it sees.
    Written {
        call: u64,
        view: u64,
        offset: i64,
    },
    /// Whether a callee unwinds.
    Unwinds(u64),
}

impl Spot {
    /// The spot that lies some bytes further on in memory.
    pub fn after(self, bytes: u32) -> Self {
        match self {
            Self::Memory { object, address } => Self::Memory { object, address: address + u64::from(bytes) },
            Self::Written { call, view, offset } => {
                Self::Written { call, view, offset: offset + i64::from(bytes) }
            }
            _ => self,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Edit {
    Set {
        spot: Spot,
        kind: LaneType,
        value: Scalar,
    },
    /// Draws any value that is likely to matter.
    Redraw {
        spot: Spot,
        kind: LaneType,
    },
    /// Draws a value with which loops end and nothing overflows.
    Tame {
        spot: Spot,
        kind: LaneType,
    },
    /// Makes a pointer lead to a new object with at least `size` bytes.
    NewObject {
        spot: Spot,
        kind: LaneType,
        size: u64,
        align: u64,
    },
    /// Grows an object until it has `size` bytes at `address`.
    Room {
        object: usize,
        address: u64,
        size: u64,
    },
}

impl Edit {
    /// In bytes, how far an object grows readily, and how far at most.
    pub const NEAR: u64 = 4096;
    pub const FAR: u64 = 1 << 19;

    pub fn place(&self) -> Option<(Spot, LaneType)> {
        match *self {
            Self::Set { spot, kind, .. }
            | Self::Redraw { spot, kind }
            | Self::Tame { spot, kind }
            | Self::NewObject { spot, kind, .. } => Some((spot, kind)),
            Self::Room { .. } => None,
        }
    }
}

impl Input {
    pub fn scripted(&self, spot: Spot) -> Option<&Scalar> {
        self.script.iter().find(|line| line.0 == spot).map(|line| &line.2)
    }
}

impl Palette {
    pub fn apply(&self, edit: &Edit, input: &mut Input, random: &mut Random) {
        let style = if matches!(edit, Edit::Redraw { .. }) { Style::Mixed } else { Style::Tame };
        let mut draw = Draw { palette: self, random, style, drawn: Vec::new() };
        let value = match *edit {
            Edit::Room { object, address, size } => return grow(input, object, address, size, draw.random),
            Edit::Set { ref value, .. } => value.clone(),
            Edit::NewObject { size, align, .. } => draw.filled_object(input, size, align),
            Edit::Redraw { kind: LaneType::Pointer(_), .. }
            | Edit::Tame { kind: LaneType::Pointer(_), .. } => {
                match (draw.random.below(4), draw.random.below(input.objects.len().max(1))) {
                    (0, _) => Scalar::null(),
                    (1, object) if object < input.objects.len() => {
                        Scalar::pointer(input.objects[object].address, Provenance::of(object))
                    }
                    _ => draw.filled_object(input, 0, 0),
                }
            }
            Edit::Redraw { kind, .. } | Edit::Tame { kind, .. } => Scalar::new(draw.number(kind)),
        };
        if let Some((spot, kind)) = edit.place() {
            self.set(input, spot, kind, value);
        }
    }

    fn set(&self, input: &mut Input, spot: Spot, kind: LaneType, value: Scalar) {
        let provenance = match value.provenance {
            _ if !kind.is_pointer() => Provenance::NONE,
            Provenance::NONE if !value.is_null() => Provenance::WILD,
            known => known.object().map_or(known, Provenance::of),
        };
        let value = Scalar { provenance, ..Scalar::new(value.bits.truncate(kind.width())) };
        match spot {
            Spot::Argument(lane) => input.arguments[lane] = value,
            Spot::Memory { object, address } => {
                let object = &mut input.objects[object];
                let start = address.wrapping_sub(object.address) as usize;
                if let Ok(bytes) = &mut object.bytes {
                    // Objects have poison everywhere or nowhere.
                    if bytes.first().is_some_and(|byte| !byte.is_concrete()) {
                        *bytes = Arc::new(vec![Byte { origin: Origin::UNREAD, ..Byte::new(0) }; bytes.len()]);
                    }
                    put(&value, kind, Arc::make_mut(bytes).get_mut(start..).unwrap_or_default(), self.layout);
                }
            }
            _ => {
                input.script.retain(|line| line.0 != spot);
                input.script.push((spot, kind, value));
            }
        }
    }
}

/// Writes a value of the input at the start of `bytes`, if it fits.
pub(crate) fn put(value: &Scalar, kind: LaneType, bytes: &mut [Byte], layout: crate::program::Target) {
    if let Some(place) = bytes.get_mut(..kind.width().div_ceil(8) as usize) {
        let value = if kind == LaneType::X87 { &memory::to_x87(value) } else { value };
        memory::encode(&Scalar { origin: Origin::UNREAD, ..value.clone() }, place, layout);
    }
}

impl Draw<'_> {
    fn filled_object(&mut self, input: &mut Input, size: u64, align: u64) -> Scalar {
        let pointer = self.fresh_object(input, size, align);
        if let Some(object) = pointer.provenance.object().map(|object| &mut input.objects[object]) {
            object.bytes = Ok(Arc::new(filler(self.random, object.size.min(FIRST_BYTES) as usize)));
        }
        pointer
    }
}

/// It grows by half as much again, so that a loop over it does not come back for each element.
fn grow(input: &mut Input, object: usize, address: u64, size: u64, random: &mut Random) {
    let object = &mut input.objects[object];
    let (Ok(old), Storage::Caller { .. }, 1..) = (&object.bytes, object.storage, object.address) else {
        return;
    };
    let before = object.address.saturating_sub(address);
    let held = old.len() as u64;
    let after = (address + size).saturating_sub(object.address + held);
    let after = if after > 0 && !random.one_in(4) { after + held / 2 + 16 } else { after };
    if held + before + after > Edit::FAR {
        return;
    }
    let is_poison = old.first().is_some_and(|byte| !byte.is_concrete());
    let mut more =
        |size: u64| if is_poison { vec![old[0]; size as usize] } else { filler(random, size as usize) };
    let bytes = [&more(before)[..], old, &more(after)].concat();
    (object.address, object.size) = (object.address - before, (object.size + before).max(bytes.len() as u64));
    object.bytes = Ok(Arc::new(bytes));
}
