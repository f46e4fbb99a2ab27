//! The interpreter: its state, and one file for each family of instructions.
//!
//! Where the LangRef is unclear, the source gets the reading with more poison and undefined
//! behaviour, and the target the one with less. Either way an alarm can only be lost.

mod access;
mod control;
mod cover;
mod events;
mod extensions;
mod external;
mod heap;
mod lanes;
pub(crate) mod library;
mod pointer;
pub(crate) mod printing;
mod promises;
mod scopes;
mod strings;
mod vector;
mod vprec;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use events::{Action, Event};

use crate::choice::Chooser;
use crate::edition::Edition;
use crate::inputs::{Input, Palette};
use crate::memory::{self, Memory, Storage};
use crate::precision::tape::Tape;
use crate::program::{Contents, Denormals, Instruction, Op, Program};
use crate::refine::Difference;
use crate::value::{Scalar, Site};
use crate::verdict::{Reason, Settings};

/// Why a run ended without returning.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    Undefined {
        site: Site,
        why: &'static str,
    },
    /// It trapped, or called something that never returned.
    Halted,
    Undecided(Reason),
    /// The target did something that the source's record does not allow.
    Diverged(Box<Difference>),
}

type Step<T = ()> = Result<T, Stop>;

/// A function to run, and how its module's globals map onto the objects of an input.
pub(crate) struct Subject<'a> {
    pub program: &'a Program,
    pub function: usize,
    pub palette: &'a Palette,
    edition: Edition,
    shared_globals: Vec<Option<usize>>,
}

/// What a run leaves behind.
pub(crate) struct Run {
    pub end: Step<Vec<Scalar>>,
    pub memory: Memory,
    pub notes: Notes,
}

#[derive(Default)]
pub(crate) struct Notes {
    /// The source's effects, in order.
    pub events: Vec<Event>,
    /// How many of the source's effects the target has repeated.
    pub repeated: usize,
    /// How many bytes of the next one it has printed, if that is output.
    pub printed: usize,
    /// Declared functions that were called with no effect.
    pub pure_callees: Vec<Action>,
    /// Why a difference from this run would prove nothing.
    pub doubt: Option<Reason>,
    /// Whether covering the choices took in results that no choice gives.
    pub approximated: bool,
    pub saw_loose: bool,
    pub stored_undef: bool,
    pub loaded_poison: bool,
    /// Whether a type that does not fill its bytes was loaded from bytes whose other bits may be set.
    pub loaded_padding: bool,
    /// A hash of the operands of each operation that was given a NaN or an infinity.
    pub special_operands: FxHashSet<u64>,
    pub fuel_used: u64,
    /// Floating-point operations that were given a NaN, if watched for.
    pub nan_consumers: Option<Vec<Site>>,
    /// The floating-point operations, if they are being recorded.
    pub tape: Option<Box<Tape>>,
    /// Why the VPREC runtime halted the run.
    pub vprec_failure: Option<Box<irmut_vprec::SessionError>>,
}

pub(crate) struct Machine<'a> {
    subject: &'a Subject<'a>,
    input: &'a Input,
    /// The source's run, when this is the target's.
    source: Option<&'a Run>,
    chooser: &'a mut Chooser,
    memory: Memory,
    /// The object of each global.
    globals: SmallVec<[usize; 4]>,
    frames: SmallVec<[control::Frame; 2]>,
    scopes: Vec<scopes::Scope>,
    /// For each address, the alias metadata of its accesses, and whether one of them wrote.
    alias_tags: FxHashMap<u64, (u32, bool)>,
    vprec: Option<Box<vprec::Runtime<'a>>>,
    notes: Notes,
    fuel: u64,
    allocated: u64,
    site: Site,
    /// Of the floating-point operation in hand.
    lane_number: usize,
    denormals: Denormals,
    null_is_valid: bool,
    /// Whether a null, which has no scope to say so, was passed with a `captures` attribute.
    null_limits_capture: bool,
}

impl<'a> Subject<'a> {
    pub fn new(program: &'a Program, function: usize, palette: &'a Palette) -> Self {
        let shared_globals =
            program.globals.iter().map(|global| palette.object_of_global(&global.name)).collect();
        Self { program, function, palette, edition: Edition::BUILT_IN, shared_globals }
    }

    /// Applies the rules of the LLVM that `settings` name.
    pub fn under(self, settings: &Settings) -> Self {
        Self { edition: Edition(settings.llvm_major), ..self }
    }
}

impl<'a> Machine<'a> {
    pub fn new(subject: &'a Subject<'a>, input: &'a Input, chooser: &'a mut Chooser, fuel: u64) -> Self {
        let mut machine = Self {
            subject,
            input,
            source: None,
            chooser,
            memory: Memory::new(input.objects.clone()),
            globals: SmallVec::new(),
            frames: SmallVec::new(),
            scopes: Vec::new(),
            alias_tags: FxHashMap::default(),
            vprec: None,
            notes: Notes { doubt: subject.program.doubt.clone(), ..Notes::default() },
            fuel,
            allocated: 0,
            site: Site::INPUT,
            lane_number: 0,
            denormals: Denormals::default(),
            null_is_valid: false,
            null_limits_capture: false,
        };
        machine.place_globals();
        machine
    }

    /// Makes this the target's run, which must repeat the effects of `source`.
    pub fn against(self, source: &'a Run) -> Self {
        Self { source: Some(source), ..self }
    }

    pub fn watching_nans(mut self) -> Self {
        self.notes.nan_consumers = Some(Vec::new());
        self
    }

    pub fn recording(mut self, tape: Tape) -> Self {
        self.notes.tape = Some(Box::new(tape));
        self
    }

    pub fn shared_objects(&self) -> &[memory::Object] {
        &self.memory.objects[..self.memory.shared]
    }

    pub fn run(mut self) -> Run {
        let end = self.invoke(self.subject.function, &self.input.arguments, None);
        Run { end, memory: self.memory, notes: self.notes }
    }

    fn place_globals(&mut self) {
        let program = self.subject.program;
        for (global, shared) in program.globals.iter().zip(&self.subject.shared_globals) {
            let object = shared.unwrap_or_else(|| {
                let (storage, bytes) = match &global.contents {
                    Contents::Function(_) => (Storage::Function, Ok(Arc::default())),
                    Contents::Unavailable(reason) => {
                        (Storage::Global { constant: global.constant }, Err(reason.clone()))
                    }
                    _ => (
                        Storage::Global { constant: global.constant },
                        Err(Reason::unsupported("a global that only the target has")),
                    ),
                };
                self.memory.add(storage, global.size, global.align, bytes);
                self.memory.objects.len() - 1
            });
            self.globals.push(object);
        }
        for (global, &object) in program.globals.iter().zip(&self.globals) {
            let Contents::Image { bytes, relocations } = &global.contents else { continue };
            if object < self.memory.shared && !global.constant && !self.input.globals_are_initial {
                continue;
            }
            let mut bytes = bytes.clone();
            for relocation in relocations {
                let base = self.memory.start_of(self.globals[relocation.global]);
                let address = program.target.wrap(base.address().wrapping_add(relocation.offset));
                let place = &mut Arc::make_mut(&mut bytes)[relocation.at..][..program.target.pointer_bytes()];
                memory::encode(&Scalar::pointer(address, base.provenance), place, program.target);
            }
            self.memory.objects[object].size = global.size;
            self.memory.objects[object].bytes = Ok(bytes);
        }
    }

    /// Runs any instruction but a terminator or plain arithmetic.
    #[inline(never)]
    fn step(&mut self, instruction: &'a Instruction, registers: &mut [Scalar]) -> Step {
        let Instruction { op, out, args, .. } = instruction;
        let first = || args[0].start as usize;
        match op {
            Op::Reduce(op) => registers[out.start as usize] = self.reduce(*op, args, registers)?,
            Op::Permute(sources) => self.permute(sources, *out, registers),
            Op::Bitcast { from, to } => {
                let lanes = self.regroup(&registers[args[0].range()], from.width(), to.width());
                registers[out.range()].clone_from_slice(&lanes);
            }
            Op::ExtractElement => self.extract_element(instruction, registers),
            Op::InsertElement => self.insert_element(instruction, registers),
            Op::Compress => self.compress(instruction, registers),
            Op::TripCount => {
                let count = &registers[first()];
                let is_poison = count.bits.is_zero() && self.subject.edition.empty_lane_mask_is_poison();
                registers[out.start as usize] = if is_poison { self.poison() } else { count.clone() };
            }
            Op::Select => self.select(instruction, registers),
            Op::Freeze(kinds) => {
                return self.map_lanes(instruction, registers, |machine, lane, values| {
                    Ok(machine.freeze(values[0], kinds[lane]))
                });
            }
            Op::Promise(promises, kind) => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    machine.hold_to(promises, *kind, values[0])
                });
            }
            Op::SourcePromise(promises, kind) if self.is_source() => registers[args[0].range()]
                .iter()
                .try_for_each(|lane| self.hold_to(promises, *kind, lane).map(drop))?,
            Op::SourcePromise(..) => {}
            Op::EitherBit => registers[out.start as usize] = Scalar::new(self.chooser.flip()),
            Op::ObjectSize(unknown) => {
                registers[out.start as usize] = self.object_size(&registers[first()], unknown)
            }
            Op::GlobalAddress(global) => {
                registers[out.start as usize] = self.memory.start_of(self.globals[*global])
            }
            Op::Offset(offsets) => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    Ok(machine
                        .plain_offset(offsets, values)
                        .unwrap_or_else(|| machine.offset(offsets, values)))
                });
            }
            Op::ComparePointers(predicate, flags) => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    machine.compare_pointers(*predicate, *flags, values[0], values[1])
                });
            }
            Op::PointerToInt { width } => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    Ok(machine.pointer_to_int(values[0], *width))
                });
            }
            Op::IntToPointer => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    Ok(machine.int_to_pointer(values[0]))
                });
            }
            Op::MaskPointer => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    machine.mask_pointer(values[0], values[1])
                });
            }
            Op::Alloca { element_size, align, starts_dead } => {
                registers[out.start as usize] =
                    self.alloca(&registers[first()], *element_size, *align, *starts_dead)?;
            }
            Op::Lifetime { starts } => self.mark_lifetime(&registers[first()], *starts)?,
            Op::Load(transfer) => {
                let pointer = registers[first()].clone();
                self.load(transfer, &pointer, &mut registers[out.range()])?;
            }
            Op::Store(transfer) => self.store(transfer, &registers[first()], &registers[args[1].range()])?,
            Op::Masked { store, addressing, element } => {
                self.masked(*store, *addressing, element, instruction, registers)?
            }
            Op::Call(call) => {
                let result = self.call(call, gather(instruction, registers))?;
                registers[out.range()].clone_from_slice(&result);
            }
            Op::Library { function, volatile, result } => {
                let value =
                    self.call_library(*function, *volatile, *result, &gather(instruction, registers))?;
                registers[out.range()].fill(value);
            }
            Op::Print(call) => {
                let value = self.call_printer(call, &gather(instruction, registers))?;
                registers[out.range()].fill(value);
            }
            Op::Assume => self.assume(&registers[first()])?,
            Op::AssumeAligned => self.assume_aligned(&gather(instruction, registers))?,
            Op::AssumeDereferenceable => self.assume_dereferenceable(&gather(instruction, registers))?,
            Op::TailArguments => self
                .doubt_stack_pointers(&gather(instruction, registers), "a tail call given a stack address"),
            Op::LibraryValues => {
                if args.iter().flat_map(|slot| &registers[slot.range()]).any(|lane| !lane.is_well_defined()) {
                    self.doubt_source(Reason::unsupported("poison or undef in a call of the C library"));
                }
            }
            Op::Returned => {
                self.require_returned(&registers[args[0].range()], &registers[args[1].range()])?
            }
            Op::Trap => return self.trap(),
            Op::Doubt(reason) => self.doubt_source(reason.clone()),
            Op::Undecided(reason) => return Err(Stop::Undecided(reason.clone())),
            Op::Unreachable => return self.undefined("reached unreachable"),
            Op::Lanewise(_) | Op::Jump(_) | Op::Branch(_) | Op::Switch { .. } | Op::Return => {
                unreachable!("`execute` runs these")
            }
        }
        Ok(())
    }

    /// Fills each lane of the result from that lane of each argument.
    #[inline]
    fn map_lanes(
        &mut self,
        instruction: &Instruction,
        registers: &mut [Scalar],
        mut each: impl FnMut(&mut Self, usize, &[&Scalar]) -> Step<Scalar>,
    ) -> Step {
        for (lane, out) in instruction.out.range().enumerate() {
            let at = |slot: &crate::program::Slot| &registers[slot.lane(lane)];
            registers[out] = match &instruction.args[..] {
                [a] => each(self, lane, &[at(a)]),
                [a, b] => each(self, lane, &[at(a), at(b)]),
                more => each(self, lane, &more.iter().map(at).collect::<SmallVec<[_; 4]>>()),
            }?;
        }
        Ok(())
    }

    fn is_source(&self) -> bool {
        self.source.is_none()
    }

    fn target(&self) -> crate::program::Target {
        self.subject.program.target
    }

    fn undefined<T>(&self, why: &'static str) -> Step<T> {
        Err(Stop::Undefined { site: self.site, why })
    }

    fn poison(&self) -> Scalar {
        Scalar::poison(self.site)
    }

    /// Stands for anything at all, where covering the choices more closely would cost too much.
    fn give_up_lane(&mut self) -> Scalar {
        self.notes.approximated = true;
        self.poison()
    }

    fn doubt(&mut self, reason: Reason) {
        self.notes.doubt.get_or_insert(reason);
    }

    /// For promises that are not checked. One in the target, taken as kept, can only lose an alarm.
    fn doubt_source(&mut self, reason: Reason) {
        if self.is_source() {
            self.doubt(reason);
        }
    }

    /// Notes that what happens next depends on `value`.
    fn steer_by(&mut self, value: &Scalar) {
        if value.is_loose() && !self.notes.tape.as_ref().is_some_and(|tape| tape.vouches_for(value)) {
            self.doubt(Reason::Loose);
        }
    }

    /// A value that must be well defined and, to go on, known.
    fn required(&mut self, value: &Scalar, why: &'static str) -> Step<u64> {
        self.steer_by(value);
        if !value.is_well_defined() {
            self.undefined(why)
        } else if value.is_concrete() {
            Ok(value.bits.saturated())
        } else {
            Err(Stop::Undecided(Reason::Choices))
        }
    }

    #[inline]
    fn burn(&mut self, fuel: u64) -> Step {
        self.notes.fuel_used += fuel;
        if self.notes.fuel_used > self.fuel { Err(Stop::Undecided(Reason::Fuel)) } else { Ok(()) }
    }
}

/// The lanes of all arguments in one row.
fn gather(instruction: &Instruction, registers: &[Scalar]) -> Vec<Scalar> {
    let mut lanes = Vec::new();
    instruction.args.iter().for_each(|slot| lanes.extend_from_slice(&registers[slot.range()]));
    lanes
}
