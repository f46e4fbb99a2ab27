//! Effects that the outside world sees. The source records them; the target must repeat them.

use std::fmt;
use std::sync::Arc;

use super::{Machine, Step, Stop};
use crate::memory::{Byte, Object};
use crate::program::Effects;
use crate::refine::{Difference, Flaw, Place, Refiner};
use crate::value::{Kind, Scalar};
use crate::verdict::Reason;

/// Each event keeps the memory that it saw, so their number bounds the run's footprint.
const EVENT_LIMIT: usize = 1024;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Call(Arc<str>),
    CallAddress(u64),
    VolatileLoad(u64),
    VolatileStore(u64),
    /// A volatile `memcpy`, `memmove` or `memset`.
    VolatileBlock(u64),
    /// Bytes written to standard output.
    Output(Vec<u8>),
    Trap,
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Call(name) => write!(out, "call of @{name}"),
            Self::CallAddress(address) => write!(out, "call of the function at {address:#x}"),
            Self::VolatileLoad(size) => write!(out, "volatile load of {size} bytes"),
            Self::VolatileStore(size) | Self::VolatileBlock(size) => {
                write!(out, "volatile write of {size} bytes")
            }
            Self::Output(text) => write!(out, "output of \"{}\"", text.escape_ascii()),
            Self::Trap => write!(out, "trap"),
        }
    }
}

/// Memory, named so that either side can find it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Handle {
    /// What this lane of the arguments points to.
    Argument(usize),
    Shared(usize),
}

/// Memory as an event saw it.
pub(super) struct View {
    pub handle: Handle,
    pub object: Object,
    pub address: u64,
    pub size: u64,
}

pub(super) enum Reply {
    Never,
    Value(Vec<(Kind, Scalar)>),
    /// These lanes of the arguments.
    Argument(std::ops::Range<usize>),
    FreshMemory,
}

pub(crate) struct Event {
    pub action: Action,
    /// A `byval` argument has no kind: only what it points to matters.
    pub arguments: Vec<(Option<Kind>, Scalar)>,
    /// Whether attributes let passes drop, merge or move it.
    pub is_movable: bool,
    pub(super) views: Vec<View>,
    pub(super) writes: Vec<(Handle, Vec<Byte>)>,
    pub(super) reply: Reply,
}

impl Event {
    /// The value that was made up for the call, if there is one.
    pub fn returned(&self) -> &[(Kind, Scalar)] {
        if let Reply::Value(lanes) = &self.reply { lanes } else { &[] }
    }

    pub(super) fn new(action: Action) -> Self {
        Self {
            action,
            arguments: Vec::new(),
            is_movable: false,
            views: Vec::new(),
            writes: Vec::new(),
            reply: Reply::Never,
        }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn record(&mut self, event: Event) -> Step {
        if self.notes.events.len() == EVENT_LIMIT {
            return Err(Stop::Undecided(Reason::Fuel));
        }
        self.burn(event.views.iter().map(|view| view.object.size / 64).sum())?;
        self.notes.events.push(event);
        Ok(())
    }

    /// Whether a running function has promised something that an effect would break.
    pub(super) fn effects_are_restricted(&self) -> bool {
        self.frames.iter().any(|frame| frame.behaviour.effects != Effects::ANY)
    }

    pub(super) fn pointer_for(&self, handle: Handle, arguments: &[Scalar]) -> Scalar {
        match handle {
            Handle::Argument(lane) => arguments[lane].clone(),
            Handle::Shared(object) => self.memory.start_of(object),
        }
    }

    /// The source's next event, if the target's `action` on `arguments` refines it.
    pub(super) fn repeat(
        &mut self,
        source: &'a super::Run,
        action: &Action,
        arguments: &[Scalar],
    ) -> Step<&'a Event> {
        let expected = source.notes.events.get(self.notes.repeated);
        let Some(event) =
            expected.filter(|event| event.action == *action && event.arguments.len() == arguments.len())
        else {
            let flaw = Flaw::Effect {
                expected: expected.map(|event| event.action.clone()),
                found: Some(action.clone()),
            };
            return Err(Stop::Diverged(Box::new(Difference::new(Place::Effects, flaw, self.site))));
        };
        let mut refiner = Refiner::new(&source.memory, &self.memory, self.target());
        let diverged = |place: Place| move |difference: Box<Difference>| Stop::Diverged(difference.at(place));
        for (lane, ((kind, expected), found)) in event.arguments.iter().zip(arguments).enumerate() {
            if let Some(kind) = kind {
                refiner
                    .lane(*kind, expected, found)
                    .map_err(diverged(Place::Argument(action.clone(), lane)))?;
            }
        }
        for view in &event.views {
            let pointer = self.pointer_for(view.handle, arguments);
            let expected = view.object.bytes_from(view.address);
            let expected = &expected[..expected.len().min(view.size as usize)];
            let found = self
                .memory
                .object_of(&pointer)
                .map_or(&[][..], |object| self.memory.objects[object].bytes_from(pointer.address()));
            refiner.bytes(expected, found).map_err(diverged(Place::MemoryAt(action.clone())))?;
        }
        self.notes.repeated += 1;
        Ok(event)
    }

    /// Follows a volatile access that wrote `written` bytes.
    pub(super) fn volatile(&mut self, action: Action, pointer: &Scalar, written: u64) -> Step {
        self.note_capture(pointer);
        if let Some(source) = self.source {
            return self.repeat(source, &action, std::slice::from_ref(pointer)).map(drop);
        }
        // Passes split block operations, and retype accesses to the stack.
        let is_movable = matches!(action, Action::VolatileBlock(_))
            || self.effects_are_restricted() && self.frames.len() > 1;
        let view = |object: usize| View {
            handle: Handle::Argument(0),
            object: self.memory.objects[object].clone(),
            address: pointer.address(),
            size: written,
        };
        self.record(Event {
            arguments: vec![(Some(Kind::Pointer(self.target().pointer_width)), pointer.clone())],
            views: self.reached_object(pointer).filter(|_| written > 0).map(view).into_iter().collect(),
            is_movable,
            ..Event::new(action)
        })
    }

    pub(super) fn trap(&mut self) -> Step {
        match self.source {
            Some(source) => self.repeat(source, &Action::Trap, &[]).map(|_| ())?,
            None => self.record(Event {
                is_movable: self.effects_are_restricted() && self.frames.len() > 1,
                ..Event::new(Action::Trap)
            })?,
        }
        self.halt(false)
    }

    pub(super) fn halt<T>(&self, will_return: bool) -> Step<T> {
        if will_return || self.frames.iter().any(|frame| frame.behaviour.will_return) {
            self.undefined("a willreturn call does not return")
        } else {
            Err(Stop::Halted)
        }
    }
}
