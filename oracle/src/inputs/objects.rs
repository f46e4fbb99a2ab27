//! The memory of an input: globals, and what pointer arguments point to.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Draw, Input, Palette, SharedGlobal, Style};
use crate::memory::{self, AddressSpace, Byte, Life, MEMORY_LIMIT, Object, Storage};
use crate::program::{Contents, Parameter, Program};
use crate::value::{Kind, Provenance, Scalar, Site};
use crate::verdict::Reason;

const GLOBALS_START: u64 = 0x1_0000;
const CALLER_START: u64 = 0x2000_0000;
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

pub(super) fn place_globals(sides: &[(&Program, usize)]) -> Vec<SharedGlobal> {
    let mut addresses = AddressSpace(GLOBALS_START);
    let shared = sides[0].0.globals.iter().filter(|global| global.shared);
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
            let object =
                Object { address: addresses.place(size, align), size, storage, life: Life::Live, bytes };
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

    /// Adds zeroed memory to `input` until it has the caller's object of this number.
    pub fn caller_object(&self, input: &mut Input, number: usize) -> usize {
        while input.objects.len() <= self.globals.len() + number {
            let address = CALLER_START + 0x1_0000 * input.objects.len() as u64;
            let storage = Storage::Caller { freeable: true };
            input.objects.push(Object {
                address,
                size: LARGE_SIZE,
                storage,
                life: Life::Live,
                bytes: zeros(LARGE_SIZE),
            });
        }
        self.globals.len() + number
    }
}

pub(super) struct CallerMemory {
    addresses: AddressSpace,
    arguments: Vec<Scalar>,
}

impl CallerMemory {
    pub fn new(draw: &mut Draw, input: &mut Input) -> Self {
        // Some inputs lie in the upper half of the address space, where addresses are negative.
        let upper_half = u64::from(draw.random.one_in(8)) << (draw.palette.layout.pointer_width - 1);
        let start = if upper_half == 0 { CALLER_START } else { upper_half | 0x7000_0000 };
        let mut memory = Self { addresses: AddressSpace(start), arguments: Vec::new() };
        if draw.palette.null_is_valid {
            let storage = Storage::Caller { freeable: false };
            input.objects.push(Object {
                address: 0,
                size: USUAL_SIZE,
                storage,
                life: Life::Live,
                bytes: Ok(Arc::default()),
            });
        }
        for _ in 0..if draw.palette.needs_spare_pointers { SPARE_OBJECTS } else { 0 } {
            let pointer = memory.fresh(draw, input, 0, 0);
            input.spare_pointers.push(pointer);
        }
        memory
    }

    /// A pointer into a new object, with at least `size` bytes after it.
    fn fresh(&mut self, draw: &mut Draw, input: &mut Input, size: u64, align: u64) -> Scalar {
        let random = &mut *draw.random;
        let is_awkward = draw.style != Style::Tame;
        let after = match random.below(10) {
            0 | 1 if is_awkward => {
                if size > 0 {
                    size
                } else {
                    *random.pick(&[0, 1, 2, 4, 4, 8, 16])
                }
            }
            2 => LARGE_SIZE,
            _ => USUAL_SIZE,
        };
        let before = if random.one_in(4) { *random.pick(&[64, 64, 64, 32, 16, 8, 4, 28]) } else { 0 };
        let keeps_promise = !random.one_in(8);
        let natural = if is_awkward && random.one_in(4) { 1 << random.below(5) } else { 64 };
        let align = if keeps_promise { align.clamp(natural, MEMORY_LIMIT) } else { natural };
        let total = before + after.max(size).min(MEMORY_LIMIT);
        let mut address = self.addresses.place(total + before, align)
            + before.next_multiple_of(align.min(before).max(1))
            - before;
        if random.one_in(2) {
            // Later objects need not lie higher.
            address ^= 0x0800_0000;
        }
        // Passes take a dereferenceable argument to stay so throughout the call.
        let storage = Storage::Caller { freeable: size == 0 };
        input.objects.push(Object {
            address,
            size: total,
            storage,
            life: Life::Live,
            bytes: Ok(Arc::default()),
        });
        Scalar::pointer(address + before, Provenance::of(input.objects.len() - 1))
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
            _ => self.fresh(draw, input, size, promises.align),
        };
        if let Some(Object { storage: Storage::Caller { freeable }, .. }) =
            pointer.provenance.object().map(|object| &mut input.objects[object])
        {
            *freeable &= size == 0;
        }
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
            let Object { size, ref bytes, .. } = input.objects[index];
            if bytes.is_err() || size == 0 || draw.palette.is_initialised(index, input) {
                continue;
            }
            // Passes copy bytes as integers, which would spread poison from one byte to its neighbours.
            // So an object is either all poison or has none.
            let bytes = if draw.style != Style::Tame && draw.random.one_in(24) {
                vec![Byte::poison(Site::INPUT); size as usize]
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
    let mut kind = Kind::Int(64);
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
        bytes.resize(start + (kind.width().div_ceil(8) as usize).next_power_of_two(), Byte::new(0));
        memory::encode(&value, &mut bytes[start..][..kind.width().div_ceil(8) as usize], draw.palette.layout);
    }
}
