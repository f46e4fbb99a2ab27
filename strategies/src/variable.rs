//! Values that may be assigned anywhere. The phis that they need are made when the step ends.

use irmut_ir::{Function, Instruction, Module, Type, Value};

#[derive(Clone, Copy)]
pub struct Variable<'m> {
    module: &'m Module,
    slot: Value<'m>,
    pub ty: Type<'m>,
}

impl<'m> Variable<'m> {
    /// It holds `initial`, a constant or a parameter, until it is assigned.
    pub fn new(module: &'m Module, function: Function<'m>, initial: Value<'m>) -> Self {
        Self { module, slot: module.add_variable(function, initial), ty: initial.ty() }
    }

    pub fn get(self, before: Instruction<'m>) -> Value<'m> {
        *self.module.before(before).load(self.ty, self.slot)
    }

    pub fn set(self, before: Instruction<'m>, value: Value<'m>) {
        self.module.before(before).store(value, self.slot);
    }
}
