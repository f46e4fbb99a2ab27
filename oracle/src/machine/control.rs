//! Calls of defined functions, branches and returns.

use std::ops::Range;

use super::{Machine, Step, Stop};
use crate::bits::Bits;
use crate::memory::{Life, Storage};
use crate::program::{Behaviour, Call, Contents, Edge, Function, Op, Type};
use crate::value::{Kind, Scalar, Site};
use crate::verdict::Reason;

/// Calls nest on the host's stack, so this must suit a small thread.
const DEPTH_LIMIT: usize = 64;

pub(super) struct Frame {
    function: usize,
    pub behaviour: Behaviour,
    /// Objects from this one on were made during the call.
    pub first_object: usize,
    /// The scopes of its pointer parameters.
    pub scopes: Range<usize>,
    pub tail: bool,
}

impl<'a> Machine<'a> {
    pub(super) fn call(&mut self, call: &'a Call, mut arguments: Vec<Scalar>) -> Step<Vec<Scalar>> {
        let callee = match call.callee {
            Some(callee) => callee,
            None => {
                let pointer = arguments.pop().unwrap_or_else(|| self.poison());
                let address = self.required(&pointer, "call through poison or undef")?;
                let object = self
                    .memory
                    .object_of(&pointer)
                    .filter(|&object| self.memory.objects[object].address == address);
                let Some(object) = object else {
                    return self.undefined("call through a pointer to no function");
                };
                let global = self.globals.iter().position(|&global| global == object);
                match (
                    global.map(|global| &self.subject.program.globals[global].contents),
                    self.memory.objects[object].storage,
                ) {
                    (Some(Contents::Function(function)), _)
                        if !self.subject.program.functions[*function].code.is_empty() =>
                    {
                        *function
                    }
                    (None, Storage::Caller { .. }) => {
                        return self.call_external(super::Action::CallAddress(address), call, &arguments);
                    }
                    _ => {
                        return Err(Stop::Undecided(Reason::unsupported(
                            "an indirect call of a declared function",
                        )));
                    }
                }
            }
        };
        let function = &self.subject.program.functions[callee];
        if function.calling_convention != call.calling_convention {
            return self.undefined("call with the wrong calling convention");
        }
        if function.code.is_empty() {
            if let Some(result) = self.call_vprec(&function.name, call.result.lanes(), &arguments) {
                return result;
            }
            return self.call_external(super::Action::Call(function.name.clone()), call, &arguments);
        }
        if let Some(reason) = &function.obstacle {
            return Err(Stop::Undecided(reason.clone()));
        }
        let types = function.parameters.iter().map(|parameter| &parameter.ty);
        if function.result != call.result || !types.eq(call.arguments.iter().map(|(ty, _)| ty)) {
            return Err(Stop::Undecided(Reason::unsupported("a call that does not match its callee's type")));
        }
        self.invoke(callee, &arguments, Some(call))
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
        if function.behaviour.no_recurse && self.frames.iter().any(|frame| frame.function == index) {
            return self.undefined("recursion in a norecurse function");
        }
        self.burn(function.registers.len() as u64 / 8)?;
        let caller = (self.site, self.denormals, self.null_is_valid);
        self.denormals = function.denormals.resolved(self.input.flush);
        self.null_is_valid = function.null_is_valid;
        if call.is_some() && (self.denormals, self.null_is_valid) != (caller.1, caller.2) {
            self.doubt(Reason::unsupported("a call into another floating-point or null-pointer mode"));
        }
        if call.is_none() {
            self.site = Site::PARAMETER;
        }

        let behaviour = call.map_or(function.behaviour, |call| call.behaviour.and(function.behaviour));
        let mut registers = function.registers.clone();
        let (first_copy, first_scope) = (self.memory.objects.len(), self.scopes.len());
        let mut arguments = arguments.iter().cloned();
        for (position, parameter) in function.parameters.iter().enumerate() {
            let at_call = call.map(|call| &call.arguments[position].1);
            for (register, mut value) in registers[parameter.slot.range()].iter_mut().zip(&mut arguments) {
                if !parameter.promises.is_empty()
                    && let Some(kind) = parameter.ty.element()
                {
                    value = self.hold_to(&parameter.promises, kind, &value)?;
                }
                *register = match parameter.ty {
                    Type::Scalar(Kind::Int(_) | Kind::Float(_))
                    | Type::Vector(Kind::Int(_) | Kind::Float(_), _) => value,
                    _ => self.open_scope(value, &parameter.rules, at_call, behaviour)?,
                };
            }
        }
        // A byval copy counts as the caller's memory, but no write to it can show.
        let first_object = if self.is_source() { self.memory.objects.len() } else { first_copy };
        let tail = call.is_some_and(|call| call.tail);
        self.frames.push(Frame {
            function: index,
            behaviour,
            first_object,
            scopes: first_scope..self.scopes.len(),
            tail,
        });

        let result = self.execute(function, &mut registers)?;

        if behaviour.no_return {
            return self.undefined("return from a noreturn function");
        }
        self.doubt_stack_pointers(&result, "a returned stack address");
        self.close_scopes(&result)?;
        self.frames.pop();
        for object in self.memory.objects[first_copy..]
            .iter_mut()
            .filter(|object| object.storage == Storage::Stack && object.life != Life::Gone)
        {
            object.life = Life::Gone;
            object.bytes = Err(Reason::Memory);
            self.allocated = self.allocated.saturating_sub(object.size);
        }
        (self.site, self.denormals, self.null_is_valid) = caller;
        Ok(result)
    }

    fn execute(&mut self, function: &'a Function, registers: &mut [Scalar]) -> Step<Vec<Scalar>> {
        let mut next = 0;
        let mut moving = Vec::new();
        loop {
            let instruction = &function.code[next];
            self.site = instruction.site;
            self.burn(instruction.cost.into())?;
            let condition = || &registers[instruction.args[0].start as usize];
            let edge = match &instruction.op {
                Op::Return => return Ok(super::gather(instruction, registers)),
                Op::Jump(edge) => edge,
                Op::Branch(edges) => {
                    self.branch_on(condition())?;
                    &edges[usize::from(self.choose_bits(condition()).is_zero())]
                }
                Op::Switch { cases, default } => self.switch(condition(), cases, default)?,
                Op::Lanewise(op) => {
                    self.lanewise(*op, instruction, registers)?;
                    next += 1;
                    continue;
                }
                _ => {
                    self.step(instruction, registers)?;
                    next += 1;
                    continue;
                }
            };
            self.burn(edge.moves.len() as u64 / 4)?;
            if edge.moves_overlap {
                // Phis read all their inputs before any of them is written.
                moving.extend(edge.moves.iter().map(|&(_, from)| registers[from].clone()));
                edge.moves.iter().zip(moving.drain(..)).for_each(|(&(to, _), value)| registers[to] = value);
            } else {
                edge.moves.iter().for_each(|&(to, from)| registers[to] = registers[from].clone());
            }
            next = edge.to;
        }
    }

    #[inline]
    fn branch_on(&mut self, condition: &Scalar) -> Step {
        self.steer_by(condition);
        if condition.is_well_defined() { Ok(()) } else { self.undefined("branch on poison or undef") }
    }

    fn switch(&mut self, value: &Scalar, cases: &'a [(Bits, Edge)], default: &'a Edge) -> Step<&'a Edge> {
        self.branch_on(value)?;
        let mut possible = cases.iter().filter(|(case, _)| case.without(&value.unknown) == value.bits);
        let taken = if value.is_concrete() { 0 } else { self.chooser.pick(possible.clone().count() + 1) };
        Ok(possible.nth(taken).map_or(default, |(_, edge)| edge))
    }

    pub(super) fn doubt_stack_pointers(&mut self, values: &[Scalar], what: &str) {
        let on_stack = |value: &Scalar| {
            self.memory.private(value.provenance).is_some_and(|object| object.storage == Storage::Stack)
        };
        let own = |value: &&Scalar| {
            self.frames.last().is_some_and(|frame| value.provenance.object() >= Some(frame.first_object))
        };
        if values.iter().filter(own).any(on_stack) {
            self.doubt_source(Reason::unsupported(what));
        }
    }
}
