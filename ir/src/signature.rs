//! Giving a function and its calls other arguments.

use std::ops::Range;

use crate::sys::{self, llvm};
use crate::value::raw_values;
use crate::{Function, Instruction, Module, Opcode, Type, Value};

impl Instruction<'_> {
    /// Whether [`Module::replace_arguments`] takes it: a direct call or invoke of a variadic
    /// function, not `musttail`, whose result and fixed arguments have the callee's types.
    pub fn has_free_arguments(self) -> bool {
        self.callee().is_some_and(|callee| {
            let fixed = callee.parameters().count();
            callee.is_variadic()
                && self.opcode() != Opcode::CallBr
                && !self.is_musttail()
                && self.ty() == callee.return_type()
                && fixed <= self.argument_count()
                && callee.parameters().zip(self.operands()).all(|(wanted, given)| wanted.ty() == given.ty())
        })
    }
}

impl<'m> Function<'m> {
    /// Its calls and invokes, if it has no other use, and each has its type.
    pub fn only_calls(self) -> Option<Vec<Instruction<'m>>> {
        let is_plain = |call: &Instruction<'_>| {
            matches!(call.opcode(), Opcode::Call | Opcode::Invoke)
                && call.called_signature() == self.signature()
                && call.operands().filter(|&operand| operand == *self).count() == 1
                && call.callee() == Some(self)
        };
        self.users().into_iter().map(|user| user.as_instruction().filter(is_plain)).collect()
    }
}

impl Module {
    /// Replaces a call that [has free arguments](Instruction::has_free_arguments) with one that
    /// passes `arguments`. Those that stay in place keep their attributes.
    pub fn replace_arguments<'m>(
        &'m self,
        call: Instruction<'m>,
        arguments: &[Value<'m>],
    ) -> Instruction<'m> {
        let callee = call.callee().filter(|_| call.has_free_arguments());
        let callee = callee.unwrap_or_else(|| panic!("the arguments of {call:?} are fixed"));
        let new = self.replace_call(call, callee, arguments, 0..0);
        assert!(new.has_free_arguments(), "{new:?} does not fit its callee");
        new
    }

    /// Replaces a function that has [only calls](Function::only_calls) with one that has parameters of
    /// type `ty` at the places `added` too. `argument` gives a call one value for them at a time.
    pub fn insert_parameters<'m>(
        &'m self,
        function: Function<'m>,
        added: Range<usize>,
        ty: Type<'m>,
        argument: impl Fn(Instruction<'m>) -> Value<'m>,
    ) -> Function<'m> {
        self.edit_with(&[*function]);
        let calls = function.only_calls().expect("a function with other uses keeps its type");
        assert!(added.start <= function.parameters().count(), "{added:?} leaves a gap");
        // These may be the function's own parameters, so they are made before those move.
        let values =
            Vec::from_iter(calls.iter().map(|&call| Vec::from_iter(added.clone().map(|_| argument(call)))));
        assert!(values.iter().flatten().all(|value| value.ty() == ty), "an argument is no {ty}");
        let new = Function::wrap(llvm!(sys::irmut_with_parameters(
            function.0,
            added.start,
            self.own_type(ty),
            added.len()
        )));
        let moved = |value| {
            let index = function.parameters().position(|had| had == value);
            let index = index.map(|index| if index < added.start { index } else { index + added.len() });
            index.and_then(|index| new.parameters().nth(index)).unwrap_or(value)
        };
        for (call, values) in calls.into_iter().zip(values) {
            let mut arguments = Vec::from_iter(call.operands().take(call.argument_count()));
            arguments.splice(added.start..added.start, values.into_iter().map(moved));
            self.replace_call(call, new, &arguments, added.clone());
        }
        self.erase(*function);
        new
    }

    fn replace_call<'m>(
        &'m self,
        call: Instruction<'m>,
        callee: Function<'m>,
        arguments: &[Value<'m>],
        added: Range<usize>,
    ) -> Instruction<'m> {
        self.edit_with(&[&[*call], arguments].concat());
        let (values, count) = (raw_values(arguments), arguments.len());
        let new = Instruction::wrap(llvm!(sys::irmut_copy_call(
            call.0,
            callee.0,
            values,
            count,
            added.start,
            added.len()
        )));
        if !call.ty().is_void() {
            call.replace_uses_with(*new);
        }
        self.erase(*call);
        new
    }
}
