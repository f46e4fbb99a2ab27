//! The interpreter: its state, and one file for each family of instructions.
//!
//! Where the LangRef is unclear, the source gets the reading with more poison and undefined
//! behaviour, and the target the one with less. Either way an alarm can only be lost.

mod access;
mod atomics;
mod calls;
mod claims;
mod companions;
mod control;
mod cover;
mod errno;
mod events;
mod extensions;
mod external;
mod heap;
mod invent;
pub(crate) mod jumps;
mod lanes;
pub(crate) mod library;
mod pointer;
pub(crate) mod printing;
mod promises;
mod scopes;
mod solve;
mod spin;
mod step;
mod strings;
mod subject;
mod trail;
mod transfer;
mod variadic;
mod vector;
mod views;
mod volatile;
mod vprec;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(crate) use calls::RETURNS_AN_ALIAS;
pub(crate) use errno::Errno;
pub(crate) use events::{Action, Event, Lanes};
pub(crate) use scopes::{RETURNS_UNCAPTURED, STORES_UNCAPTURED};
pub(crate) use subject::Subject;
pub(crate) use trail::{Guide, Reading, Trail};

use crate::blocks::Blocks;
use crate::choice::Chooser;
use crate::footprint::Footprint;
use crate::inputs::Input;
use crate::memory::{self, Memory};
use crate::precision::tape::Tape;
use crate::program::{Denormals, Manner};
use crate::refine::Difference;
use crate::value::{Origin, Scalar};
use crate::verdict::Reason;

/// Why a run ended without returning.
#[derive(Clone, Debug)]
pub(crate) enum Stop {
    Undefined {
        site: Origin,
        why: &'static str,
    },
    /// It trapped, went round in circles, or called something that never returned.
    Halted,
    /// With this exception.
    Unwound(Lanes),
    /// It is on its way to the last [mark](jumps::Mark), which is to return this.
    Jumped(u64),
    Undecided(Reason),
    /// The target did something that the source's record does not allow.
    Diverged(Box<Difference>),
}

type Step<T = ()> = Result<T, Stop>;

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
    /// The source's calls of declared functions that are no effects, and so may be merged or moved.
    pub floating: Vec<Event>,
    /// The pointers that declared functions have kept, and what they may do through each.
    pub kept: Vec<(Scalar, crate::program::Access)>,
    /// The objects that the source was promised to be dereferenceable.
    pub pinned: SmallVec<[usize; 4]>,
    /// The objects that were loaded from as `!invariant.load`.
    pub invariant: Vec<usize>,
    pub footprint: Footprint,
    pub errno: Errno,
    /// The promises of its own that the source broke, in ways that LLVM overlooks in its input.
    pub breaches: Vec<&'static str>,
    /// A bit for each object, modulo 64, whose address was looked at, and for each that was only tested for null.
    pub inspected: [u64; 2],
    /// Where the target looked at an address that it newly promises not to capture.
    pub captured_at: Option<Origin>,
    /// How often a covering run has met a `freeze`.
    pub freezes: usize,
    /// What the target showed where the source showed such a value.
    pub shown_for_frozen: Vec<(Origin, u64, u32)>,
    pub blocks: Blocks,
    /// What it read of the input, if that is being traced.
    pub trail: Option<Box<Trail>>,
    /// Why a difference from this run would prove nothing.
    pub doubt: Option<Reason>,
    /// Why the target may be wrong even if it does as the source does. A difference still counts.
    pub may_be_undefined: Option<Reason>,
    /// Whether covering the choices took in results that no choice gives.
    pub approximated: bool,
    /// Whether it ended in a loop whose state repeats.
    pub spun: bool,
    /// Whether that loop loads atomically, and so ends if another thread wants it to.
    pub waits: bool,
    /// Whether a declared function that may capture was given a pointer that must not be.
    pub may_have_captured: bool,
    /// Whether a call returned poison, or left it in memory, where it could not have left a pointer argument.
    pub left_poison: bool,
    /// Whether a volatile access went to an address outside all objects.
    pub used_device: bool,
    pub corners: crate::severity::Corners,
    pub saw_loose: bool,
    /// Whether a fast-math flag let some operation be rewritten.
    pub saw_rewritable: bool,
    pub stored_undef: bool,
    pub loaded_poison: bool,
    /// Whether a type that does not fill its bytes was loaded from bytes whose other bits may be set.
    pub loaded_padding: bool,
    /// A hash of the operands of each operation that was given a NaN or an infinity.
    pub special_operands: FxHashSet<u64>,
    pub fuel_used: u64,
    /// Floating-point operations that were given a NaN, if watched for.
    pub nan_consumers: Option<Vec<Origin>>,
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
    frames: SmallVec<[calls::Frame; 2]>,
    scopes: Vec<scopes::Scope>,
    claims: claims::Claims,
    guide: Option<Guide<'a>>,
    /// The exception on its way to a landing pad.
    exception: Lanes,
    marks: Vec<jumps::Mark>,
    /// How often each site has called a declared function.
    visits: FxHashMap<u32, u32>,
    /// Counts the effects so far.
    effects: usize,
    /// Counts those that wrote to inaccessible memory.
    era: usize,
    /// A bit for each object, modulo 64, that has been accessed plainly since the last release.
    unsynchronised: u64,
    /// That of the access in hand.
    manner: Manner,
    /// Counts the loads that can see another thread's stores.
    atomic_loads: usize,
    /// The objects from which a volatile load has given something that memory does not hold.
    volatile_objects: Vec<usize>,
    /// The site, the pointer and the bytes of each load that only the target calls invariant.
    newly_invariant: Vec<(Origin, Scalar, access::Bytes)>,
    recursion: Option<Box<spin::Snapshot>>,
    has_failed_weakly: bool,
    vprec: Option<Box<vprec::Runtime<'a>>>,
    notes: Notes,
    fuel: u64,
    allocated: u64,
    site: Origin,
    /// The lane of the floating-point operation in hand.
    lane_number: usize,
    denormals: Denormals,
    null_is_valid: bool,
    /// Whether a null, which has no scope to say so, was passed with a `captures` attribute.
    null_limits_capture: bool,
}

impl<'a> Machine<'a> {
    pub fn new(subject: &'a Subject<'a>, input: &'a Input, chooser: &'a mut Chooser, fuel: u64) -> Self {
        let mut machine = Self {
            subject,
            input,
            source: None,
            chooser,
            memory: Memory::new(input.objects.clone()),
            frames: SmallVec::new(),
            scopes: Vec::new(),
            claims: claims::Claims::default(),
            guide: None,
            exception: Lanes::new(),
            marks: Vec::new(),
            visits: FxHashMap::default(),
            effects: 0,
            era: 0,
            unsynchronised: 0,
            manner: Manner::Plain,
            atomic_loads: 0,
            volatile_objects: Vec::new(),
            newly_invariant: Vec::new(),
            recursion: None,
            has_failed_weakly: false,
            vprec: None,
            notes: Notes { doubt: subject.palette.doubt.clone(), ..Notes::default() },
            fuel,
            allocated: 0,
            site: Origin::INPUT,
            lane_number: 0,
            denormals: Denormals::default(),
            null_is_valid: false,
            null_limits_capture: false,
        };
        machine.place_globals();
        machine
    }

    /// Makes this the target's run, which must repeat the effects of `source`.
    pub fn against(mut self, source: &'a Run) -> Self {
        self.notes.doubt = None;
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
        let end = self.call_subject().and_then(|result| self.check_invariants().map(|()| result));
        self.notes.corners = std::mem::take(&mut self.chooser.corners);
        Run { end, memory: self.memory, notes: self.notes }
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

    /// Breaks a promise that input often breaks too. Only one that is new in the target is undefined behaviour.
    fn breach(&mut self, what: &'static str) -> Step {
        match self.source {
            Some(source) if !source.notes.breaches.contains(&what) => return self.undefined(what),
            None if !self.notes.breaches.contains(&what) => self.notes.breaches.push(what),
            _ => {}
        }
        Ok(())
    }

    /// The same for one that passes may have built on.
    fn doubtful_breach(&mut self, what: &'static str) -> Step {
        if self.subject.palette.pair.is_some() {
            self.doubt_source(Reason::unsupported(what));
        }
        self.breach(what)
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
