//! The memory of an input: globals, and what pointer arguments point to.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Draw, Edit, Input, Palette, SharedGlobal, Style, put};
use crate::memory::{AddressSpace, Byte, MEMORY_LIMIT, Object, Storage};
use crate::program::{Contents, Parameter, Program};
use crate::random::{Random, mix};
use crate::value::{LaneType, Origin, Provenance, Scalar};
use crate::verdict::Reason;

const GLOBALS_START: u64 = 0x1_0000;
const CALLER_START: u64 = 0x2000_0000;
/// Each of the caller's objects has a slot of the address space to grow in, both ways.
const SLOTS: u64 = 256;
pub(crate) const SLOT_SIZE: u64 = 1 << 21;
/// An object too large for a slot lies far above them all.
const HUGE_SIZE: u64 = 1 << 40;
/// Of a larger object, the later bytes are left out until a run needs them.
pub(super) const FIRST_BYTES: u64 = 2048;
const GREATEST_ALIGN: u64 = 1 << 18;
/// Contents repeat after this many bytes. It is no power of two, so strides do not hide in it.
const PATTERN_SIZE: usize = 96;
/// The start of each object is drawn anew for each input.
const CAREFUL_SIZE: usize = 16;
/// The inputs that one background serves.
const BACKGROUND_USES: u32 = 6;
const USUAL_SIZE: u64 = 128;
const LARGE_SIZE: u64 = 1200;
const SPARE_OBJECTS: usize = 2;

fn zeros(size: u64) -> Result<Arc<Vec<Byte>>, Reason> {
    if size > MEMORY_LIMIT { Err(Reason::Memory) } else { Ok(Arc::new(vec![Byte::new(0); size as usize])) }
}

/// `globals` are those of the first side that the input is to have.
pub(super) fn place_globals(sides: &[(&Program, usize)], globals: &[usize]) -> Vec<SharedGlobal> {
    let mut addresses = AddressSpace(GLOBALS_START);
    let shared = globals.iter().map(|&global| &sides[0].0.globals[global]).filter(|global| global.shared);
    shared
        .map(|global| {
            let is_defined = !matches!(global.contents, Contents::External);
            // Passes may raise the alignment of a global that the module defines.
            let namesakes = sides
                .iter()
                .flat_map(|(program, _)| &program.globals)
                .filter(|other| is_defined && other.name == global.name);
            let align = namesakes.fold(global.align, |align, other| align.max(other.align));
            // A declaration such as `[0 x i8]` does not say how large the object is.
            let size = if is_defined || global.size > 0 { global.size } else { USUAL_SIZE };
            let (storage, bytes) = match &global.contents {
                Contents::Function(_) => (Storage::Function, zeros(0)),
                Contents::Unavailable(reason) => {
                    (Storage::Global { constant: global.constant }, Err(reason.clone()))
                }
                _ => (Storage::Global { constant: global.constant }, zeros(size)),
            };
            let object = Object::new(addresses.place(size, align), size, storage, bytes);
            SharedGlobal { name: global.name.clone(), object, is_defined }
        })
        .collect()
}

impl Palette {
    /// Whether the object is a global that holds its initialiser in this input.
    pub fn is_initialised(&self, object: usize, input: &Input) -> bool {
        self.globals.get(object).is_some_and(|global| {
            global.is_defined && (input.globals_are_initial || !global.object.is_writable())
        })
    }

    /// The objects of the globals that the source defines.
    pub fn defined_globals(&self) -> Vec<usize> {
        let is_variable =
            |global: &SharedGlobal| global.is_defined && global.object.storage != Storage::Function;
        (0..self.globals.len()).filter(|&object| is_variable(&self.globals[object])).collect()
    }

    /// Adds zeroed memory to `input` until it has the caller's object of this number.
    pub fn caller_object(&self, input: &mut Input, number: usize) -> usize {
        while input.objects.len() <= self.globals.len() + number {
            let address = CALLER_START + 0x1_0000 * input.objects.len() as u64;
            let storage = Storage::Caller { freeable: true };
            input.objects.push(Object::new(address, LARGE_SIZE, storage, zeros(LARGE_SIZE)));
        }
        self.globals.len() + number
    }
}

/// Bytes that are mostly zeros and small numbers, as real memory is.
pub(crate) fn filler(random: &mut Random, size: usize) -> Vec<Byte> {
    let mut bytes = Vec::with_capacity(size + 8);
    while bytes.len() < size {
        let word = random.word();
        let word = match word >> 61 {
            0 | 1 => 0,
            2 | 3 => word & 7,
            4 => word & 0x3f,
            5 => word & 0x7_0000_0007,
            6 => word & 0x0101_0101_0101_0101,
            _ => random.word(),
        };
        bytes.extend(word.to_le_bytes().map(|value| Byte { origin: Origin::UNREAD, ..Byte::new(value) }));
    }
    bytes.truncate(size);
    bytes
}

impl Draw<'_> {
    /// A pointer into a new object with no contents yet, and at least `size` bytes after it.
    pub(super) fn fresh_object(&mut self, input: &mut Input, size: u64, align: u64) -> Scalar {
        let number = (input.objects.len() - self.palette.globals.len()) as u64;
        if number >= SLOTS {
            return Scalar::null();
        }
        let random = &mut *self.random;
        let is_awkward = self.style != Style::Tame;
        let after = match random.below(10) {
            0 | 1 if is_awkward && size > 0 => size,
            0 | 1 if is_awkward => *random.pick(&[0, 1, 2, 4, 4, 8, 16]),
            2 if is_awkward => LARGE_SIZE,
            _ => USUAL_SIZE,
        };
        let before =
            if is_awkward && random.one_in(3) { *random.pick(&[64, 64, 64, 32, 16, 8, 4, 28]) } else { 0 };
        let keeps_promise = !is_awkward || !random.one_in(8);
        let natural = if is_awkward && random.one_in(4) { 1 << random.below(5) } else { 64 };
        let align = if keeps_promise { align.clamp(natural, GREATEST_ALIGN) } else { natural };
        // Later objects need not lie higher, and some inputs lie where addresses are negative.
        let placement = mix(input.seed, 0);
        let upper_half = u64::from(placement >> 61 == 0) << (self.palette.layout.pointer_width - 1);
        let slot = number.wrapping_mul(placement | 1) % SLOTS;
        // Never more aligned than was asked for, so that code which assumes more is caught.
        let address = upper_half + CALLER_START + slot * SLOT_SIZE + Edit::FAR + align;
        let storage = Storage::Caller { freeable: true };
        let is_huge = size > MEMORY_LIMIT && self.palette.layout.pointer_width == 64;
        let address = if is_huge { address + (number + 1) * HUGE_SIZE * 2 } else { address };
        let total = before + after.max(size).min(if is_huge { HUGE_SIZE } else { MEMORY_LIMIT });
        input.objects.push(Object::new(address - before, total, storage, Ok(Arc::default())));
        Scalar::pointer(address, Provenance::of(input.objects.len() - 1))
    }
}

pub(super) struct CallerMemory {
    arguments: Vec<Scalar>,
}

impl CallerMemory {
    pub fn new(draw: &mut Draw, input: &mut Input) -> Self {
        if draw.palette.null_is_valid {
            let storage = Storage::Caller { freeable: false };
            input.objects.push(Object::new(0, USUAL_SIZE, storage, Ok(Arc::default())));
        }
        for _ in 0..if draw.palette.needs_spare_pointers { SPARE_OBJECTS } else { 0 } {
            let pointer = draw.fresh_object(input, 0, 0);
            input.spare_pointers.push(pointer);
        }
        Self { arguments: Vec::new() }
    }

    pub fn argument(&mut self, draw: &mut Draw, input: &mut Input, parameter: &Parameter) -> Scalar {
        let promises = &parameter.promises;
        let size = promises.dereferenceable.max(promises.dereferenceable_or_null);
        let globals = draw.palette.globals.len();
        let pointer = match draw.random.below(12) {
            0 if draw.style != Style::Tame => Scalar::null(),
            1..=3 if !self.arguments.is_empty() => {
                let other = draw.random.pick(&self.arguments).clone();
                let step = if other.provenance == Provenance::NONE {
                    0
                } else {
                    *draw.random.pick(&[0, 0, 0, 0, 1, 2, 4, 4, 8, 16])
                };
                Scalar::pointer(other.address() + step, other.provenance)
            }
            4 if globals > 0 => {
                let global = draw.random.below(globals);
                Scalar::pointer(input.objects[global].address, Provenance::of(global))
            }
            5 if !input.spare_pointers.is_empty() => draw.random.pick(&input.spare_pointers).clone(),
            // One object may lie just past the end of another, so equal pointers need not reach the same memory.
            6 if draw.style != Style::Tame
                && draw.palette.compares_pointers
                && draw.palette.pair.is_some()
                && !self.arguments.is_empty() =>
            {
                let address = draw.random.pick(&self.arguments).address();
                Scalar { bits: address.into(), ..draw.fresh_object(input, size, promises.align) }
            }
            // A pointer may lie in front of its object, and only `inbounds` says that it does not.
            7 if draw.style != Style::Tame
                && draw.palette.has_offsets
                && draw.palette.pair.is_some()
                && (size, promises.align.max(1)) == (0, 1) =>
            {
                let inside = draw.fresh_object(input, 0, 0);
                let start = inside.provenance.object().map(|object| input.objects[object].address);
                let distance = *draw.random.pick(&[1, 2, 4, 4, 8, 16]);
                start.map_or(inside.clone(), |start| Scalar::pointer(start - distance, inside.provenance))
            }
            _ => draw.fresh_object(input, size, promises.align),
        };
        self.arguments.push(pointer.clone());
        pointer
    }
}

/// Contents for objects. Drawing all of them anew for each input would take longer than the runs,
/// so a few are kept, and only the bytes that are likeliest to be loaded are drawn again.
#[derive(Default)]
pub(super) struct Backgrounds {
    /// By the object's number, and whether the values are tame.
    kept: FxHashMap<(usize, bool), Background>,
}

#[derive(Default)]
struct Background {
    bytes: Vec<Byte>,
    uses: u32,
}

impl Backgrounds {
    /// Gives contents to every object that has no initialiser in force.
    pub fn fill(&mut self, draw: &mut Draw, input: &mut Input) {
        for index in 0..input.objects.len() {
            let Object { size, ref bytes, storage, .. } = input.objects[index];
            let size = if matches!(storage, Storage::Caller { .. }) { size.min(FIRST_BYTES) } else { size };
            if bytes.is_err() || size == 0 || draw.palette.is_initialised(index, input) {
                continue;
            }
            // Passes copy bytes as integers, which would spread poison from one byte to its neighbours.
            // So an object is either all poison or has none.
            let bytes =
                if draw.style != Style::Tame && draw.palette.memory_may_be_poison && draw.random.one_in(24) {
                    vec![Byte::poison(Origin::INPUT); size as usize]
                } else {
                    self.contents(draw, input, index, size as usize)
                };
            input.objects[index].bytes = Ok(Arc::new(bytes));
        }
    }

    fn contents(&mut self, draw: &mut Draw, input: &Input, object: usize, size: usize) -> Vec<Byte> {
        let background = self.kept.entry((object, draw.style == Style::Tame)).or_default();
        // Pointers in memory lead to this input's own objects.
        let holds_pointers = draw.palette.loaded.iter().any(|kind| kind.is_pointer());
        if holds_pointers || background.uses.is_multiple_of(BACKGROUND_USES) {
            background.bytes.clear();
            draw_values(draw, input, &mut background.bytes, PATTERN_SIZE);
        }
        background.uses += 1;
        let mut bytes = Vec::with_capacity(size);
        if !holds_pointers && !draw.palette.loaded.is_empty() {
            draw_values(draw, input, &mut bytes, CAREFUL_SIZE.min(size));
            bytes.truncate(size);
        }
        while bytes.len() < size {
            let rest = &background.bytes[bytes.len() % background.bytes.len()..];
            bytes.extend_from_slice(&rest[..rest.len().min(size - bytes.len())]);
        }
        bytes
    }
}

/// Fills the empty `bytes` with at least `size` bytes of values of the types that the function loads.
fn draw_values(draw: &mut Draw, input: &Input, bytes: &mut Vec<Byte>, size: usize) {
    let loaded = &draw.palette.loaded;
    let is_uniform = draw.random.one_in(2);
    let mut kind = LaneType::Int(64);
    while bytes.len() < size {
        let start = bytes.len();
        if !loaded.is_empty() && (start == 0 || !is_uniform && start.is_multiple_of(8)) {
            kind = *draw.random.pick(loaded);
        }
        // Careful values are slow to draw, and matter most where loads usually land.
        let value = if start < 2 * CAREFUL_SIZE || kind.is_pointer() || !kind.width().is_multiple_of(8) {
            draw.lane(kind, input)
        } else if draw.style == Style::Tame || draw.random.one_in(4) {
            Scalar::new(super::scalars::tame(draw.random, kind))
        } else {
            Scalar::new(draw.random.bits(kind.width()))
        };
        bytes.resize(
            start + (kind.width().div_ceil(8) as usize).next_power_of_two(),
            Byte { origin: Origin::UNREAD, ..Byte::new(0) },
        );
        put(&value, kind, &mut bytes[start..], draw.palette.layout);
    }
}
