//! A place for new code, and the values to be had there.

use std::cell::{Cell, OnceCell, RefCell, RefMut};

use irmut_ir::{Builder, Dominators, Function, Instruction, Module, Type, TypeKind, Value, ValueKind};

use crate::{Mutation, Rng, Role};

/// Beyond this a function gets its inputs from what it has.
const MAX_PARAMETERS: usize = 8;

/// A place in front of an instruction.
pub struct Site<'a, 'm> {
    pub(crate) mutation: &'a Mutation<'m>,
    point: Cell<Instruction<'m>>,
    values: OnceCell<RefCell<Vec<Value<'m>>>>,
}

impl<'a, 'm> Site<'a, 'm> {
    pub(crate) fn new(mutation: &'a Mutation<'m>, point: Instruction<'m>) -> Self {
        Self { mutation, point: Cell::new(point), values: OnceCell::new() }
    }

    /// The step that this site belongs to.
    pub fn mutation(&self) -> &'a Mutation<'m> {
        self.mutation
    }

    /// The step's random stream.
    pub fn rng(&self) -> &'a Rng {
        self.mutation.rng()
    }

    /// The module.
    pub fn module(&self) -> &'m Module {
        self.mutation.module()
    }

    /// The instruction that new code goes in front of.
    pub fn point(&self) -> Instruction<'m> {
        self.point.get()
    }

    /// Keeps the site valid when `old` gives way to `new`.
    pub(crate) fn move_off(&self, old: Instruction<'m>, new: Instruction<'m>) {
        if self.point() == old {
            self.point.set(new);
        }
    }

    /// The function that it is in.
    pub fn function(&self) -> Function<'m> {
        self.point().function()
    }

    /// Builds here.
    pub fn builder(&self) -> Builder<'m> {
        self.module().before(self.point())
    }

    fn known(&self) -> RefMut<'_, Vec<Value<'m>>> {
        self.values.get_or_init(|| RefCell::new(self.dominating_values())).borrow_mut()
    }

    fn dominating_values(&self) -> Vec<Value<'m>> {
        let (function, block) = (self.function(), self.point().block());
        let mut above = Vec::new();
        if function.blocks().next() != Some(block) {
            above.extend(Dominators::new(function).above(block));
        }
        // The result of a terminator exists on only one of its edges.
        let earlier =
            above.iter().rev().flat_map(|block| block.instructions()).filter(|i| !i.opcode().is_terminator());
        let here = block.instructions().take_while(|&instruction| instruction != self.point());
        let usable = |value: &Value<'m>| {
            !matches!(value.ty().kind(), TypeKind::Void | TypeKind::Other)
                && !value.is_swift_error()
                && !self.module().is_variable(*value)
        };
        function
            .parameters()
            .chain(earlier.chain(here).map(|instruction| *instruction))
            .filter(usable)
            .collect()
    }

    /// The parameters and instructions that can be used here, oldest first.
    pub fn values(&self) -> Vec<Value<'m>> {
        self.known().clone()
    }

    /// Makes a value that was built here one of [`Self::values`].
    pub fn offer(&self, value: Value<'m>) {
        let mut known = self.known();
        if !value.is_constant() && !value.ty().is_void() && known.last() != Some(&value) {
            known.push(value);
        }
    }

    /// One of the values that `fits`. Recent ones are likelier, which makes chains that folds can match.
    pub fn existing(&self, fits: impl Fn(Value<'m>) -> bool) -> Option<Value<'m>> {
        let fitting: Vec<_> = self.known().iter().copied().filter(|&value| fits(value)).collect();
        if fitting.is_empty() {
            return None;
        }
        let recent = fitting.iter().rev().take(3).find(|_| self.rng().chance(33));
        Some(recent.copied().unwrap_or_else(|| self.rng().choose(&fitting)))
    }

    /// A value of `ty` that is no constant: an existing one, a converted one, or a new input.
    pub fn live(&self, ty: Type<'m>) -> Value<'m> {
        self.live_except(ty, &[])
    }

    /// As [`Self::live`], but none of `taken`.
    pub fn live_except(&self, ty: Type<'m>, taken: &[Value<'m>]) -> Value<'m> {
        let existing = self.existing(|value| value.ty() == ty && !taken.contains(&value));
        if let Some(value) = existing.filter(|_| self.rng().chance(92)) {
            return value;
        }
        let convertible = || {
            self.existing(|value| {
                value.ty().is_number() && value.ty() != ty && value.ty().lanes() == ty.lanes()
            })
        };
        let percent = if ty.int_width() == Some(1) { 75 } else { 25 };
        let converted = (ty.is_number() && self.rng().chance(percent))
            .then(convertible)
            .flatten()
            .map(|value| self.convert(value, ty));
        let value = converted.or_else(|| self.parameter(ty)).or(existing).unwrap_or_else(|| self.loaded(ty));
        self.offer(value);
        value
    }

    /// A parameter of `ty` where one can be had. Unlike a computed value it can be anything, so a
    /// division by it, or an assumption about it, holds on some input.
    pub fn input(&self, ty: Type<'m>) -> Value<'m> {
        let existing = self.existing(|value| value.ty() == ty && value.kind() == ValueKind::Argument);
        existing.or_else(|| self.parameter(ty)).unwrap_or_else(|| self.live(ty))
    }

    /// A live value or a constant, fit for `role`.
    pub fn operand(&self, ty: Type<'m>, role: Role) -> Value<'m> {
        let percent_constant = match role {
            Role::Extent => 100,
            Role::Lane(_) => 85,
            Role::Divisor | Role::ShiftAmount => 65,
            Role::Plain => 35,
            _ => 0,
        };
        match role {
            _ if self.rng().chance(percent_constant) => self.mutation.constant_for(ty, role),
            Role::Divisor => self.input(ty),
            _ => self.live(ty),
        }
    }

    /// A new parameter, if the function can take one.
    pub fn parameter(&self, ty: Type<'m>) -> Option<Value<'m>> {
        let count = self.known().iter().filter(|value| value.kind() == ValueKind::Argument).count();
        (count < MAX_PARAMETERS && self.mutation.may_reshape(self.function())).then(|| {
            let parameter = self.module().add_parameter(self.function(), ty);
            self.offer(parameter);
            parameter
        })
    }

    /// An input that needs no parameter.
    fn loaded(&self, ty: Type<'m>) -> Value<'m> {
        if ty.is_pointer() {
            return self.new_global(self.module().int_type(64).array(8)).pointer;
        }
        if ty.is_scalable() && ty.is_number() {
            return self.convert(self.live(ty.scalar()), ty);
        }
        match self.module().size_of(ty) {
            Some(1..=256) => *self.new_global(ty).load(self.builder(), ty),
            _ => *self.builder().freeze(self.mutation.constant(ty)),
        }
    }
}
