//! Effects that the outside world sees. The source records them; the target must repeat them.

use std::fmt;
use std::sync::Arc;

use super::views::View;
use super::{Machine, Run, Step, Stop};
use crate::frozen;
use crate::memory::Byte;
use crate::program::{Abi, Access, Effects, Ordering, Vows};
use crate::refine::{Difference, Flaw, Observation, Refiner};
use crate::value::{LaneType, Scalar};
use crate::verdict::Reason;

/// Each event keeps the memory that it saw, so their number bounds the run's footprint.
pub(super) const EVENT_LIMIT: usize = 1024;

pub(crate) type Lanes = Vec<(LaneType, Scalar)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Call(Arc<str>),
    CallAddress(u64),
    /// Inline assembly with this text.
    Assembly(Arc<str>),
    VolatileLoad(u64),
    VolatileStore(u64),
    /// A volatile `memcpy`, `memmove` or `memset`.
    VolatileBlock(u64),
    Atomic(u64),
    Fence,
    /// Bytes written to the stream that is its argument, or to standard output.
    Output(Vec<u8>),
    Trap,
    /// The end of a call that another one follows.
    Return,
    /// The end of a call of a [companion](super::companions), with these arguments.
    Companion(Arc<str>, Vec<u64>),
}

impl fmt::Display for Action {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Call(name) => write!(out, "call of @{name}"),
            Self::Assembly(text) => write!(out, "{text}"),
            Self::CallAddress(address) => write!(out, "call of the function at {address:#x}"),
            Self::VolatileLoad(size) => write!(out, "volatile load of {size} bytes"),
            Self::VolatileStore(size) | Self::VolatileBlock(size) => {
                write!(out, "volatile write of {size} bytes")
            }
            Self::Atomic(size) => write!(out, "synchronising access to {size} bytes"),
            Self::Fence => write!(out, "fence"),
            Self::Output(text) => write!(out, "output of \"{}\"", text.escape_ascii()),
            Self::Trap => write!(out, "trap"),
            Self::Return => write!(out, "return"),
            Self::Companion(name, arguments) => {
                write!(
                    out,
                    "return from @{name}({})",
                    Vec::from_iter(arguments.iter().map(|it| format!("{it:#x}"))).join(", ")
                )
            }
        }
    }
}

pub(super) enum Reply {
    Never,
    Unwind(Lanes),
    Value(Lanes),
    /// These lanes of the arguments.
    Argument(std::ops::Range<usize>),
    /// A new object with these contents.
    Fresh(Arc<Vec<Byte>>),
}

/// Bytes that a callee or another thread writes, at an offset from the pointer of a view.
#[derive(PartialEq)]
pub(super) struct Write {
    pub view: usize,
    pub offset: i64,
    pub bytes: Vec<Byte>,
}

pub(crate) struct Event {
    pub action: Action,
    /// A `byval` argument has no kind: only what it points to matters.
    pub arguments: Vec<(Option<LaneType>, Scalar)>,
    /// Whether passes may drop, merge or move it.
    pub is_movable: bool,
    /// Whether it must stay, but need not keep its turn: its inaccessible memory may be its own.
    pub may_change_places: bool,
    /// Whether the rest of the run could be different without it.
    pub has_consequences: bool,
    /// Names the callee's behaviour in the input.
    pub(super) id: u64,
    pub(super) era: usize,
    /// What the callee does to memory that the module knows nothing of.
    pub(super) unseen: Effects,
    /// The promises that the callee breaks, out of sight.
    pub(super) broken: Vows,
    pub(super) abi: Abi,
    /// Whether the callee calls the [companions](super::companions).
    pub(super) calls_back: bool,
    /// Whether the run ends at this volatile access, and whether it loads what memory does not hold.
    pub(super) halts: bool,
    pub(super) varies: bool,
    pub(super) ordering: Ordering,
    /// When it happened, by the run's footprint.
    pub(super) moment: usize,
    pub(super) views: Vec<View>,
    pub(super) writes: Vec<Write>,
    pub(super) reply: Reply,
}

impl Event {
    /// The value that was made up for the call, if there is one.
    pub fn returned(&self) -> &[(LaneType, Scalar)] {
        if let Reply::Value(lanes) = &self.reply { lanes } else { &[] }
    }

    /// How the callee ended, if it did not return.
    pub fn fate(&self) -> Option<&'static str> {
        match (&self.action, &self.reply) {
            (Action::Call(_) | Action::CallAddress(_), Reply::Never) => Some("never returns"),
            _ if self.halts => Some("never returns"),
            _ if self.varies => Some("gives another value than memory holds"),
            (Action::Companion(..), _) => Some("comes in between"),
            (_, Reply::Unwind(_)) => Some("unwinds"),
            _ => None,
        }
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub(super) fn new(action: Action, arguments: Vec<(Option<LaneType>, Scalar)>) -> Self {
        Self {
            action,
            arguments,
            is_movable: false,
            may_change_places: false,
            has_consequences: true,
            id: 0,
            era: 0,
            unseen: Effects::NONE,
            broken: Vows::empty(),
            abi: Abi::new(),
            calls_back: false,
            halts: false,
            varies: false,
            ordering: Ordering::empty(),
            moment: 0,
            views: Vec::new(),
            writes: Vec::new(),
            reply: Reply::Never,
        }
    }
}

impl<'a> Machine<'a> {
    pub(super) fn record(&mut self, mut event: Event) -> Step {
        // No other thread sees a `noalias` object, so a volatile access to it may cross a fence or its like.
        if self.has_noalias_scope()
            && let Some(last) = self.notes.events.last_mut()
            && let (Action::Atomic(_) | Action::Fence, other) | (other, Action::Atomic(_) | Action::Fence) =
                (&last.action, &event.action)
            && matches!(other, Action::VolatileLoad(_) | Action::VolatileStore(_))
        {
            (last.is_movable, event.is_movable) = (true, true);
        }
        if self.notes.events.len() == EVENT_LIMIT {
            return Err(Stop::Undecided(Reason::Fuel));
        }
        self.effects += 1;
        self.notes.events.push(event);
        Ok(())
    }

    /// Whether a running function has promised something that an effect would break.
    pub(super) fn effects_are_restricted(&self) -> bool {
        self.frames.iter().any(|frame| frame.behaviour.effects != Effects::ANY)
    }

    /// Whether a running function has promised to write no memory that the module cannot see.
    pub(super) fn forbids_hidden_writes(&self) -> bool {
        self.frames.iter().any(|frame| !frame.behaviour.effects.inaccessible.contains(Access::WRITE))
    }

    /// Whether passes may take an effect here for none, by the attributes of a call that is running.
    pub(super) fn is_in_movable_call(&self) -> bool {
        self.effects_are_restricted() && self.frames.len() > 1
    }

    /// The pointer of each of the event's views on this side, if `arguments` and memory refine the event's.
    pub(super) fn refine_event(
        &self,
        mut refiner: Refiner,
        event: &Event,
        arguments: &[Scalar],
    ) -> Result<Vec<Scalar>, Box<Difference>> {
        for (lane, ((kind, expected), found)) in event.arguments.iter().zip(arguments).enumerate() {
            if let Some(kind) = kind {
                let place = || Observation::Argument(event.action.clone(), lane);
                refiner.lane(*kind, expected, found).map_err(|difference| difference.at(place()))?;
            }
        }
        let pointers = self.pointers_of(&event.views, arguments);
        for (view, pointer) in event.views.iter().zip(&pointers) {
            self.compare_view(&mut refiner, view, pointer, event)
                .map_err(|difference| difference.at(Observation::MemoryAt(event.action.clone())))?;
        }
        let kept = event.views.iter().zip(&pointers).filter(|(view, _)| !view.kept.is_empty());
        refiner.keeps_slots_apart(kept.map(|(view, found)| (&view.pointer, found)))?;
        Ok(pointers)
    }

    /// The source's next event and the pointers of its views, if the target's `action` refines it.
    pub(super) fn repeat(
        &mut self,
        source: &'a Run,
        action: &Action,
        arguments: &[Scalar],
    ) -> Step<(&'a Event, Vec<Scalar>)> {
        let expected = source.notes.events.get(self.notes.repeated);
        let Some(event) =
            expected.filter(|event| event.action == *action && event.arguments.len() == arguments.len())
        else {
            let flaw = Flaw::Effect {
                expected: expected.map(|event| event.action.clone()),
                found: Some(action.clone()),
            };
            return Err(Stop::Diverged(Box::new(Difference::new(Observation::Effects, flaw, self.site))));
        };
        let refiner = Refiner::new(&source.memory, &self.memory, self.target());
        let pointers = self.refine_event(refiner, event, arguments).map_err(Stop::Diverged)?;
        for ((kind, expected), found) in event.arguments.iter().zip(arguments) {
            self.notes.shown_for_frozen.extend(kind.and_then(|kind| frozen::shown(kind, expected, found)));
        }
        self.notes.repeated += 1;
        self.effects += 1;
        self.burn(View::cost(&event.views))?;
        Ok((event, pointers))
    }

    /// Makes an effect that shows nothing but `lanes`.
    pub(super) fn show(&mut self, action: Action, lanes: Lanes, is_movable: bool) -> Step {
        if let Some(source) = self.source {
            let values: Vec<_> = lanes.into_iter().map(|lane| lane.1).collect();
            return self.repeat(source, &action, &values).map(drop);
        }
        let arguments = lanes.into_iter().map(|(kind, lane)| (Some(kind), lane)).collect();
        self.record(Event { is_movable, ..Event::new(action, arguments) })
    }

    pub(super) fn pointer_kind(&self) -> LaneType {
        LaneType::Pointer(self.target().pointer_width)
    }

    pub(super) fn trap(&mut self) -> Step {
        self.show(Action::Trap, Lanes::new(), self.is_in_movable_call())?;
        self.halt(false)
    }

    pub(super) fn halt<T>(&self, will_return: bool) -> Step<T> {
        if will_return || self.is_under(Vows::WILL_RETURN) {
            self.undefined("a willreturn call does not return")
        } else {
            Err(Stop::Halted)
        }
    }
}
