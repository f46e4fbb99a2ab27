//! Traces what a run reads of its input, and what would have taken it further.
//!
//! It only suggests other inputs. No verdict depends on it.

use super::{Lanes, Machine};
use crate::blocks::Blocks;
use crate::inputs::{Edit, Spot};
use crate::memory::{Byte, Storage};
use crate::value::{LaneType, Origin, Scalar};

/// A long run is traced no further than this.
const READING_LIMIT: usize = 2048;
const WISH_LIMIT: usize = 4;

/// Where the search wants runs to go.
#[derive(Clone, Copy)]
pub(crate) struct Guide<'a> {
    /// The blocks that need no more inputs.
    pub settled: &'a Blocks,
}

/// A part of the input that was read.
pub(crate) struct Reading {
    /// The number of its first byte among all that were read.
    first: u32,
    pub spot: Spot,
    pub size: u32,
    /// `None` if it was only copied.
    pub value: Option<(LaneType, Scalar)>,
}

#[derive(Default)]
pub(crate) struct Trail {
    pub readings: Vec<Reading>,
    /// For each write by a callee, its spot and the address that the spot's offset counts from.
    writers: Vec<(Spot, u64)>,
    /// Varies the suggestions between runs.
    pub(super) salt: u64,
    pub(super) last_call: Option<u64>,
    /// Edits that may cure the undefined behaviour that the run met.
    pub repairs: Vec<Edit>,
    /// Edits that may take the run another way before it gets there.
    pub retreats: Vec<Edit>,
    /// Blocks that it went past, and edits that may lead into each.
    pub forks: Vec<(u32, Vec<Edit>)>,
}

impl Trail {
    fn add(&mut self, spot: Spot, size: u32, value: Option<(LaneType, Scalar)>) -> Origin {
        let first = self.readings.last().map_or(0, |last| last.first + last.size);
        if self.readings.len() == READING_LIMIT || first > 1 << 28 {
            return Origin::INPUT;
        }
        self.readings.push(Reading { first, spot, size, value });
        Origin::reading(first)
    }

    /// The spot that `value` depends on, its type and what it held. Copied bytes are taken to be `value`.
    pub(super) fn source_of(&self, value: &Scalar, kind: LaneType) -> Option<(Spot, LaneType, Scalar)> {
        let number = value.origin.as_reading().filter(|_| !value.is_poison())?;
        let reading = self
            .readings
            .get(self.readings.partition_point(|reading| reading.first <= number).checked_sub(1)?)?;
        let (kind, held) = reading.value.clone().unwrap_or_else(|| (kind, value.clone()));
        Some((reading.spot.after(number - reading.first), kind, held))
    }
}

impl<'a> Machine<'a> {
    /// Makes the run leave a trail, with edits towards the blocks that `guide` has not settled.
    pub fn tracing(mut self, salt: u64, guide: Option<Guide<'a>>) -> Self {
        self.notes.trail = Some(Box::new(Trail { salt, ..Trail::default() }));
        Self { guide, ..self }
    }

    fn read_lane(&mut self, spot: Spot, kind: LaneType, lane: &mut Scalar) {
        if let Some(trail) = &mut self.notes.trail {
            let origin = trail.add(spot, kind.width().div_ceil(8), Some((kind, lane.clone())));
            lane.origin = if lane.is_poison() { lane.origin } else { origin };
        }
    }

    pub(super) fn read_arguments(&mut self) -> std::borrow::Cow<'a, [Scalar]> {
        if self.notes.trail.is_none() {
            return (&self.input.arguments[..]).into();
        }
        let mut arguments = self.input.arguments.clone();
        let kinds = self.subject.entry().parameters.iter().flat_map(|parameter| parameter.ty.kinds());
        for (index, (kind, lane)) in kinds.zip(&mut arguments).enumerate() {
            self.read_lane(Spot::Argument(index), kind, lane);
        }
        arguments.into()
    }

    pub(super) fn read_reply(&mut self, call: u64, mut lanes: Lanes) -> Lanes {
        for (lane, (kind, value)) in lanes.iter_mut().enumerate() {
            self.read_lane(Spot::Reply { call, lane }, *kind, value);
        }
        lanes
    }

    pub(super) fn note_call(&mut self, id: u64) {
        self.notes.trail.iter_mut().for_each(|trail| trail.last_call = Some(id));
    }

    /// The origin for bytes that a callee writes around `address`.
    pub(super) fn note_writer(&mut self, spot: Spot, address: u64) -> Origin {
        self.notes.trail.as_mut().map_or(Origin::INPUT, |trail| {
            trail.writers.push((spot, address));
            Origin::unread(trail.writers.len() as u32)
        })
    }

    fn spot_at(&self, pointer: &Scalar, offset: usize, writer: u32) -> Option<Spot> {
        let address = pointer.address() + offset as u64;
        match writer.checked_sub(1) {
            None => Some(Spot::Memory {
                object: self.reached_object(pointer).filter(|&object| object < self.memory.shared)?,
                address,
            }),
            Some(writer) => match *self.notes.trail.as_ref()?.writers.get(writer as usize)? {
                (Spot::Written { call, view, .. }, base) => {
                    Some(Spot::Written { call, view, offset: address.wrapping_sub(base) as i64 })
                }
                _ => None,
            },
        }
    }

    /// Gives a lane that was loaded from `offset` after `pointer` its origin.
    pub(super) fn trace_load(&mut self, pointer: &Scalar, offset: usize, kind: LaneType, lane: &mut Scalar) {
        let Some(origin) = self.peek(pointer).get(offset).map(|byte| byte.origin) else { return };
        match origin.as_unread().and_then(|writer| self.spot_at(pointer, offset, writer)) {
            Some(spot) => self.read_lane(spot, kind, lane),
            None if !lane.is_poison() => lane.origin = origin.or_reading(origin),
            None => {}
        }
    }

    /// Gives bytes that were read at `pointer` their origins.
    pub(super) fn trace_bytes(&mut self, pointer: &Scalar, bytes: &mut [Byte]) {
        let mut offset = 0;
        for run in bytes.chunk_by_mut(|a, b| a.origin == b.origin) {
            let spot = run[0].origin.as_unread().and_then(|writer| self.spot_at(pointer, offset, writer));
            if let (Some(spot), Some(trail)) = (spot, &mut self.notes.trail) {
                let first = trail.add(spot, run.len() as u32, None).as_reading();
                for (index, byte) in (0..).zip(&mut *run) {
                    byte.origin = first.map_or(Origin::INPUT, |first| Origin::reading(first + index));
                }
            }
            offset += run.len();
        }
    }

    fn wish(&mut self, edit: impl FnOnce(&Trail) -> Option<Edit>) {
        if let Some(trail) = self.notes.trail.as_mut().filter(|trail| trail.repairs.len() < WISH_LIMIT) {
            let edit = edit(trail).filter(|edit| !trail.repairs.contains(edit));
            trail.repairs.extend(edit);
        }
    }

    /// Wishes that `pointer` led to an object of its own.
    pub(super) fn wish_object(&mut self, pointer: &Scalar, size: u64, align: u64) {
        let kind = self.pointer_kind();
        self.wish(|trail| {
            trail.source_of(pointer, kind).map(|(spot, kind, _)| Edit::NewObject { spot, kind, size, align })
        });
    }

    /// Wishes that an index or a size were small, unless it is.
    pub(super) fn wish_small(&mut self, value: &Scalar) {
        if value.bits.saturated() > Edit::NEAR {
            self.wish_other(value, LaneType::Int(32));
        }
    }

    pub(super) fn wish_other(&mut self, value: &Scalar, kind: LaneType) {
        self.wish(|trail| trail.source_of(value, kind).map(|(spot, kind, _)| Edit::Tame { spot, kind }));
    }

    pub(super) fn wish_value(&mut self, value: &Scalar, kind: LaneType, wanted: Scalar) {
        self.wish(|trail| {
            trail.source_of(value, kind).map(|(spot, kind, _)| Edit::Set { spot, kind, value: wanted })
        });
    }

    /// Wishes that the object of `pointer` held `size` bytes at `address`. False if it cannot.
    pub(super) fn wish_room(&mut self, pointer: &Scalar, address: u64, size: u64) -> bool {
        let is_callers =
            |&object: &usize| matches!(self.memory.objects[object].storage, Storage::Caller { .. });
        match pointer.provenance.object() {
            None => self.wish_object(pointer, size, 1),
            Some(object)
                if !is_callers(&object)
                    && object < self.memory.shared
                    && pointer.origin.as_reading().is_some() =>
            {
                self.wish_object(pointer, size, 1)
            }
            Some(object) => {
                let start = self.memory.objects[object].address;
                if !is_callers(&object) || address.abs_diff(start).saturating_add(size) > Edit::FAR {
                    return false;
                }
                self.wish(|_| Some(Edit::Room { object, address, size }));
            }
        }
        true
    }
}
