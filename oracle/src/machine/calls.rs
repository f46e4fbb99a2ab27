//! Calls of defined functions, and how they end.

use std::ops::Range;

use super::{Action, Machine, Step, Stop};
use crate::compute::format::Class;
use crate::memory::{Life, Object, Storage};
use crate::program::{
    Behaviour, Call, Contents, Destination, FastMath, Indirect, Passing, PointerRules, Role, Type, Vows,
};
use crate::value::{LaneType, Marks, Origin, Scalar};
use crate::verdict::Reason;

pub(crate) const RETURNS_AN_ALIAS: &str = "a noalias result points to what the caller can already reach";

/// Calls nest on the host's stack, so this must suit a small thread.
const DEPTH_LIMIT: usize = 64;

pub(super) struct Frame {
    pub function: usize,
    /// When it began, by the run's footprint.
    pub moment: usize,
    pub behaviour: Behaviour,
    /// Objects from this one on were made during the call.
    pub first_object: usize,
    /// The same, with its `byval` copies.
    pub first_slot: usize,
    /// The scopes of its pointer parameters.
    pub scopes: Range<usize>,
    pub tail: bool,
    /// Where a variadic function's other arguments lie.
    pub unnamed: Option<Scalar>,
}

impl<'a> Machine<'a> {
    /// Calls the function as often as the input says, so that it meets what it left in internal globals.
    pub(super) fn call_subject(&mut self) -> Step<Vec<Scalar>> {
        let (function, arguments) = (self.subject.function, self.read_arguments());
        if self.subject.entry().calling_convention != self.subject.palette.calling_convention {
            return self.undefined("its callers use another calling convention");
        }
        if self.subject.entry().abi != self.subject.palette.abi {
            return self.undefined("its callers pass a value in another way");
        }
        let (least, most) = self.subject.entry().vscale_range;
        if !self.is_source()
            && !(least..=most).contains(&self.subject.program.vscale)
            && self.subject.program.uses_vscale
        {
            return self.undefined("vscale is outside the function's vscale_range");
        }
        for _ in 0..self.input.earlier_calls {
            let result = self.invoke(function, &arguments, None)?;
            self.doubt_left_poison();
            self.show(
                Action::Return,
                self.subject.entry().result.kinds().into_iter().zip(result).collect(),
                false,
            )?;
        }
        if !self.input.calls_companions {
            return self.invoke(function, &arguments, None);
        }
        self.call_companions(0)?;
        self.doubt_left_poison();
        let result = self.invoke(function, &arguments, None)?;
        self.call_companions(1).map(|()| result)
    }

    /// Passes load neighbouring bytes together, so no call is given memory that is partly poison.
    pub(super) fn doubt_left_poison(&mut self) {
        let has_poison = |object: &Object| {
            object.bytes_from(object.address).iter().any(|byte| byte.marks.contains(Marks::POISON))
        };
        if self.memory.objects.iter().any(|object| object.is_written && has_poison(object)) {
            self.doubt_source(Reason::unsupported("poison that an earlier call left in memory"));
        }
    }

    pub(super) fn is_under(&self, vow: Vows) -> bool {
        self.frames.iter().any(|frame| frame.behaviour.has(vow))
    }

    pub(super) fn call(&mut self, call: &'a Call, mut arguments: Vec<Scalar>) -> Step<Vec<Scalar>> {
        if call.role != Role::Plain {
            return self.deoptimise(call, arguments);
        }
        let pointer = arguments.pop_if(|_| matches!(call.destination, Destination::Pointer(_)));
        let breaks_flags =
            self.is_source() && !call.flags.is_empty() && self.poison_excluded(call, &mut arguments);
        let result = match &call.destination {
            Destination::Function(callee) => self.call_function(*callee, call, &arguments),
            Destination::Assembly(text) => {
                self.call_external(Action::Assembly(text.clone()), call, &arguments)
            }
            Destination::Pointer(indirect) => {
                self.call_through(&pointer.unwrap_or_else(Scalar::null), indirect, call, &arguments)
            }
        }?;
        Ok(if breaks_flags { vec![self.poison(); result.len()] } else { result })
    }

    /// What the runtime does from there on is not compared, only the state that it gets.
    fn deoptimise(&mut self, call: &Call, mut arguments: Vec<Scalar>) -> Step<Vec<Scalar>> {
        if let Some(condition) = arguments.pop_if(|_| call.role == Role::Guards)
            && self.required(&condition, "a guard on poison or undef")? != 0
            && !(self.is_source() && self.chooser.flip())
        {
            return Ok(Vec::new());
        }
        self.call_external(Action::Call("llvm.experimental.deoptimize".into()), call, &arguments)
    }

    /// Makes poison of the arguments that the call's `nnan` or `ninf` rules out. True if there is one.
    fn poison_excluded(&self, call: &Call, arguments: &mut [Scalar]) -> bool {
        let mut found = false;
        for (kind, value) in call.arguments.iter().flat_map(|(ty, _)| ty.kinds()).zip(arguments) {
            let LaneType::Float(format) = kind else { continue };
            let excluded = match format.class(&value.bits) {
                _ if !value.is_concrete() => FastMath::NO_NANS | FastMath::NO_INFINITIES,
                Class::Nan => FastMath::NO_NANS,
                Class::Infinite => FastMath::NO_INFINITIES,
                _ => continue,
            };
            if call.flags.intersects(excluded) {
                (*value, found) = (self.poison(), true);
            }
        }
        found
    }

    fn call_through(
        &mut self,
        pointer: &Scalar,
        Indirect { callees, attributes }: &Indirect,
        call: &'a Call,
        arguments: &[Scalar],
    ) -> Step<Vec<Scalar>> {
        const NOT_LISTED: &str = "call of a function that !callees does not list";
        let address = self.required(pointer, "call through poison or undef")?;
        match (
            self.global_at(pointer),
            self.memory.object_of(pointer).map(|object| self.memory.objects[object].storage),
        ) {
            (Some(Contents::Function(function)), _)
                if callees.as_ref().is_some_and(|it| !it.contains(function)) =>
            {
                self.undefined(NOT_LISTED)
            }
            (None, Some(Storage::Caller { .. })) if callees.is_some() => self.undefined(NOT_LISTED),
            (Some(&Contents::Function(function)), _) => {
                let callee = &self.subject.program.functions[function];
                // Once it is made direct, the call gets the callee's attributes and its meaning.
                if !callee
                    .owed_by_pointer
                    .as_ref()
                    .is_some_and(|owed| owed.iter().all(|it| attributes.contains(it)))
                {
                    self.wish_object(pointer, 0, 1);
                    return Err(Stop::Undecided(Reason::unsupported("an indirect call of a known function")));
                }
                if callee.signature != call.signature {
                    return Err(Stop::Undecided(Reason::unsupported(
                        "a call that does not match its callee's type",
                    )));
                }
                self.call_function(function, call, arguments)
            }
            (None, Some(Storage::Caller { .. })) => {
                self.call_external(Action::CallAddress(address), call, arguments)
            }
            (None, Some(Storage::Function)) if !self.is_source() => Err(Stop::Undecided(
                Reason::unsupported("a call of a function whose address only the source takes"),
            )),
            _ => {
                self.wish_object(pointer, 0, 1);
                self.undefined("call through a pointer to no function")
            }
        }
    }

    fn call_function(&mut self, callee: usize, call: &'a Call, arguments: &[Scalar]) -> Step<Vec<Scalar>> {
        let function = &self.subject.program.functions[callee];
        if function.calling_convention != call.calling_convention {
            return self.undefined("call with the wrong calling convention");
        }
        if function.optional && self.input.lacks_optional_symbols {
            return self.undefined("call of an extern_weak function that is not there");
        }
        if function.code.is_empty() || function.replaceable {
            if let Some(result) = self.call_vprec(&function.name, call.result.lanes(), arguments) {
                return result;
            }
            if self.subject.palette.is_defined_by_source(&function.name) {
                return Err(Stop::Undecided(Reason::unsupported("a callee that only the source defines")));
            }
            let action = Action::Call(function.name.clone());
            return match call.function() {
                Some(_) => self.call_external(action, call, arguments),
                None => self.call_external(
                    action,
                    &Call { behaviour: call.behaviour.and(function.behaviour), ..call.clone() },
                    arguments,
                ),
            };
        }
        if let Some(reason) = &function.obstacle {
            return Err(Stop::Undecided(reason.clone()));
        }
        for (&own, &at_call) in function.abi.iter().zip(&call.abi).filter(|(own, at_call)| own != at_call) {
            const DISAGREEMENT: &str = "a call and its callee disagree about how a value is passed";
            // Passes and back ends read an attribute that only the callee has as the call's too.
            match at_call.is_empty() && !own.contains(Passing::BY_VALUE) {
                true => self.breach(DISAGREEMENT)?,
                false => self.doubtful_breach(DISAGREEMENT)?,
            }
        }
        self.invoke(callee, arguments, Some(call))
    }

    pub(super) fn invoke(
        &mut self,
        index: usize,
        arguments: &[Scalar],
        call: Option<&'a Call>,
    ) -> Step<Vec<Scalar>> {
        let function = &self.subject.program.functions[index];
        if self.frames.len() == DEPTH_LIMIT {
            return Err(Stop::Undecided(Reason::Depth));
        }
        if self.frames.iter().any(|frame| frame.function == index && frame.behaviour.has(Vows::NO_RECURSE)) {
            return self.undefined("recursion in a norecurse function");
        }
        self.burn(function.registers.len() as u64 / 8)?;
        self.descend(index, arguments)?;
        let caller = (self.site, self.denormals, self.null_is_valid, self.claims.instance);
        self.denormals = function.denormals.resolved(self.input.flush);
        self.null_is_valid = function.null_is_valid;
        if call.is_some() && (self.denormals, self.null_is_valid) != (caller.1, caller.2) {
            self.doubt(Reason::unsupported("a call into another floating-point or null-pointer mode"));
        }
        if call.is_none() {
            self.site = Origin::PARAMETER;
        }
        let mut registers = function.registers.clone();
        let frame = self.enter(index, arguments, call, &mut registers)?;
        let (behaviour, first_slot) = (frame.behaviour, frame.first_slot);
        self.frames.push(frame);
        self.claims.renew_scopes();

        let end = self.execute(function, &mut registers);

        match &end {
            Ok(result) => {
                self.check_result(behaviour, arguments, result)?;
                // The outermost function's promise is to callers that are not run, so only a new one counts.
                let is_new = call.is_some() || !self.subject.palette.result_is_fresh;
                if function.returns_fresh_memory && is_new
                    || call.is_some_and(|call| call.returns_fresh_memory)
                {
                    self.require_fresh(result, first_slot)?;
                }
                self.close_scopes(Some(result))?;
            }
            Err(Stop::Unwound(_)) if behaviour.has(Vows::NO_UNWIND) => {
                return self.undefined("a nounwind function unwinds");
            }
            Err(Stop::Unwound(_) | Stop::Jumped(_)) => self.close_scopes(None)?,
            Err(_) => return end,
        }
        self.forget_marks();
        self.frames.pop();
        self.ascend();
        self.release_stack(first_slot);
        (self.site, self.denormals, self.null_is_valid, self.claims.instance) = caller;
        end
    }

    /// Passes the arguments.
    fn enter(
        &mut self,
        index: usize,
        arguments: &[Scalar],
        call: Option<&'a Call>,
        registers: &mut [Scalar],
    ) -> Step<Frame> {
        let function = &self.subject.program.functions[index];
        let behaviour = call.map_or(function.behaviour, |call| call.behaviour.and(function.behaviour));
        let (first_slot, first_scope) = (self.memory.objects.len(), self.scopes.len());
        let mut arguments = arguments.iter();
        for (position, parameter) in function.parameters.iter().enumerate() {
            let at_call = call.map(|call| &call.arguments[position].1);
            for (register, value) in registers[parameter.slot.range()].iter_mut().zip(&mut arguments) {
                let value = match parameter.ty.element() {
                    Some(kind) if !parameter.promises.is_empty() => {
                        self.hold_to(&parameter.promises, kind, value)?
                    }
                    _ => value.clone(),
                };
                *register = match parameter.ty {
                    Type::Scalar(LaneType::Int(_) | LaneType::Float(_))
                    | Type::Vector(LaneType::Int(_) | LaneType::Float(_), _) => value,
                    _ => self.open_scope(value, &parameter.rules, at_call, behaviour)?,
                };
            }
        }
        let mut unnamed = None;
        if function.is_variadic {
            let rest = call.map(|call| &call.arguments[function.parameters.len()..]).unwrap_or_default();
            if rest.iter().any(|(_, rules)| rules.by_value.is_some()) {
                return Err(Stop::Undecided(Reason::unsupported("byval on a variadic argument")));
            } else if rest.iter().any(|(_, rules)| *rules != PointerRules::NONE) {
                self.doubt_source(Reason::unsupported("attributes on a variadic argument"));
            }
            let types: Vec<_> = rest.iter().map(|(ty, _)| ty).collect();
            unnamed = Some(self.pass_variadic(call.map(|_| (&types[..], arguments.as_slice())))?);
        }
        // A byval copy counts as the caller's memory, but no write to it can show.
        let first_object = if self.is_source() { self.memory.objects.len() } else { first_slot };
        let (scopes, tail) = (first_scope..self.scopes.len(), call.is_some_and(|call| call.tail));
        Ok(Frame {
            function: index,
            moment: self.notes.footprint.now(),
            behaviour,
            first_object,
            first_slot,
            scopes,
            tail,
            unnamed,
        })
    }

    fn check_result(&mut self, behaviour: Behaviour, arguments: &[Scalar], result: &[Scalar]) -> Step {
        if behaviour.has(Vows::NO_RETURN) {
            return self.undefined("return from a noreturn function");
        }
        if behaviour.has(Vows::NO_NEW_POISON)
            && arguments.iter().all(Scalar::is_well_defined)
            && !result.iter().all(Scalar::is_well_defined)
        {
            return self.undefined("a nocreateundeforpoison function makes poison or undef");
        }
        self.doubt_stack_pointers(result, "a returned stack address");
        Ok(())
    }

    /// Holds a result to `noalias`: it points to no object before `first_new`, and has not escaped.
    pub(super) fn require_fresh(&mut self, result: &[Scalar], first_new: usize) -> Step {
        self.notes.left_poison |= result.iter().any(Scalar::is_poison);
        for pointer in result.iter().filter(|lane| lane.is_concrete() && !lane.is_null()) {
            match pointer.provenance.object() {
                // Passes infer it for a wrapper of an allocator, so the target answers only for the input.
                Some(object) if object < self.memory.shared || self.is_source() && object < first_new => {
                    return self.undefined(RETURNS_AN_ALIAS);
                }
                Some(object) if !self.is_source() && self.is_stored_before(object, first_new) => {
                    return self.undefined(RETURNS_AN_ALIAS);
                }
                Some(object) if self.is_source() && !self.has_escaped(object, first_new) => {}
                _ => self.doubt_source(Reason::unsupported("a noalias result that may have an alias")),
            }
        }
        Ok(())
    }

    fn has_escaped(&self, object: usize, first_new: usize) -> bool {
        self.notes.kept.iter().any(|kept| kept.0.provenance.object() == Some(object))
            || self.is_stored_before(object, first_new)
    }

    /// Whether an object before `first_new` holds a pointer to `object`.
    fn is_stored_before(&self, object: usize, first_new: usize) -> bool {
        let mut older = self.memory.objects[..first_new].iter().filter(|older| older.is_written);
        older.any(|older| {
            older.bytes_from(older.address).iter().any(|byte| byte.provenance.object() == Some(object))
        })
    }

    /// Ends the life of the stack objects from `first` on.
    pub(super) fn release_stack(&mut self, first: usize) {
        let is_due = |object: &&mut Object| object.storage == Storage::Stack && object.life != Life::Gone;
        for object in self.memory.objects[first..].iter_mut().filter(is_due) {
            object.life = Life::Gone;
            object.bytes = Err(Reason::Memory);
            self.allocated = self.allocated.saturating_sub(object.size);
        }
    }

    /// Gives the exception to a landing pad. Every pad is entered, and sees the same selector: passes
    /// merge the clauses of pads as they inline, and leave the choice to the code that follows.
    pub(super) fn land(&mut self, kinds: &[LaneType], out: &mut [Scalar]) -> Step {
        if !self.exception.iter().map(|lane| lane.0).eq(kinds.iter().copied()) {
            return Err(Stop::Undecided(Reason::unsupported("a landing pad of this type")));
        }
        out.iter_mut().zip(self.exception.drain(..)).for_each(|(out, lane)| *out = lane.1);
        Ok(())
    }

    pub(super) fn doubt_stack_pointers(&mut self, values: &[Scalar], what: &str) {
        let is_own = |value: &Scalar| {
            value.provenance.object().is_some_and(|object| {
                self.is_own_stack(object)
                    && self.frames.last().is_some_and(|frame| object >= frame.first_object)
            })
        };
        if values.iter().any(is_own) {
            self.doubt_source(Reason::unsupported(what));
        }
    }
}
