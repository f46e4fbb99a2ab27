//! What all calls share: attributes, bundles, and telling the kinds of callee apart.

use irmut_ir::{Attribute, Instruction, Opcode, Value};

use super::callee::{Callee, called_value};
use super::function::Body;
use super::instructions::fast_math;
use super::{Lowering, allocation, attributes, buffers, glossary};
use crate::machine::jumps;
use crate::program::{
    Access, Call, Destination, Fame, Indirect, Op, Passing, PointerRules, Promises, Role, Slot, Type, Vows,
};
use crate::verdict::Reason;

/// A call whose arguments have been held to their attributes.
pub(super) struct CallSite<'m> {
    pub instruction: Instruction<'m>,
    pub args: Vec<Slot>,
    pub out: Slot,
    /// The type of each argument, and what the callee may do with it.
    rules: Vec<(Type, PointerRules)>,
    returned_argument: Option<usize>,
    role: Role,
}

/// The attributes of a call, and of a callee whose body is not run. A body that runs applies its own.
pub(super) fn attributes_at(call: Instruction<'_>, slot: irmut_ir::Slot) -> Vec<Attribute<'_>> {
    let mut list = call.attributes(slot).list();
    list.extend(
        call.callee()
            .filter(|callee| callee.is_declaration() || callee.symbol().replaceable)
            .iter()
            .flat_map(|callee| callee.attributes(slot).list()),
    );
    list
}

fn abi_of(call: Instruction<'_>) -> crate::program::Abi {
    let mut abi = attributes::abi(call.argument_count(), |slot| attributes_at(call, slot));
    if abi.iter().any(|passing| !passing.is_empty()) {
        let own = attributes::abi(call.argument_count(), |slot| call.attributes(slot).list());
        abi.iter_mut().zip(own).for_each(|(joint, own)| joint.set(Passing::CALLEE_ONLY, *joint != own));
    }
    abi
}

fn returns_fresh_memory(call: Instruction<'_>) -> bool {
    attributes::has(&attributes_at(call, irmut_ir::Slot::Return), "noalias")
}

impl<'m> Body<'_, 'm> {
    pub(super) fn call(&mut self, instruction: Instruction<'m>, out: Slot) -> Lowering {
        let (callee, intrinsic) = (instruction.callee(), instruction.intrinsic());
        if intrinsic == Some("llvm.experimental.noalias.scope.decl") {
            let scopes = self.unit.scopes(Some(instruction.operand(0)));
            self.emit(Op::DeclareScopes(scopes.into_iter().map(|scope| scope.1).collect()), out, &[]);
            return Ok(());
        }
        if let Some(name) = intrinsic.and_then(|name| name.strip_prefix(super::constrained::PREFIX)) {
            self.constrained(name, instruction, out)?;
            let promises = self.promises(&instruction.attributes(irmut_ir::Slot::Return).list())?;
            let result = self.unit.ty(instruction.ty())?;
            return self.promised(promises, &result, out, Some(out)).map(drop);
        }
        if intrinsic.is_some_and(super::intrinsics::is_either_bit) {
            self.emit(Op::EitherBit, out, &[]);
            return Ok(());
        }
        if intrinsic.is_some_and(super::intrinsics::does_nothing) {
            return Ok(());
        }
        if intrinsic.is_some() && returns_fresh_memory(instruction) {
            return Err(Reason::unsupported("a noalias result of an intrinsic"));
        }
        // A newer LLVM's intrinsic looks like any declared function.
        if let Some(name) = callee.filter(|_| intrinsic.is_none()).map(|callee| callee.name())
            && name.starts_with("llvm.")
        {
            return Err(Reason::unsupported(name));
        }
        if callee.is_some_and(|callee| callee.signature() != instruction.called_signature()) {
            return Err(Reason::unsupported("a call that does not match its callee's type"));
        }
        let role = match intrinsic {
            Some("llvm.experimental.guard") => Role::Guards,
            Some("llvm.experimental.deoptimize") => Role::Deoptimises,
            _ => Role::Plain,
        };
        let intrinsic =
            intrinsic.filter(|name| role == Role::Plain && !super::intrinsics::is_like_a_declaration(name));
        let mut site = CallSite { role, ..self.call_site(instruction, out)? };
        for (tag, operands) in instruction.bundles() {
            match (intrinsic, tag.as_str()) {
                (Some("llvm.assume"), _) => self.assume_bundle(&tag, &operands)?,
                (None, "deopt")
                    if callee.is_some_and(|it| it.is_declaration() && !it.is_library_function()) =>
                {
                    self.pass_state(&mut site, &operands)?
                }
                _ => return Err(Reason::unsupported(format!("the operand bundle {tag:?}"))),
            }
        }
        if role == Role::Guards {
            site.rules.remove(0);
            site.args.rotate_left(1);
        }
        let result = self.unit.ty(instruction.ty())?;
        let mut promises = self.promises(&attributes_at(instruction, irmut_ir::Slot::Return))?;
        self.add_metadata(instruction, &mut promises)?;
        let is_library = match intrinsic {
            Some(name) => {
                self.note_tail_arguments(&site);
                self.intrinsic(name, &site).map(|()| false)?
            }
            None => self.function_call(site, &promises)?,
        };
        self.promised(promises, &result, out, Some(out))?;
        self.joint_promises(instruction, irmut_ir::Slot::Return, &result, out)?;
        if is_library {
            self.emit(Op::LibraryValues, Slot::default(), &[out]);
        }
        Ok(())
    }

    /// Holds the arguments to their attributes.
    fn call_site(&mut self, instruction: Instruction<'m>, out: Slot) -> Lowering<CallSite<'m>> {
        let mut site = CallSite {
            instruction,
            args: Vec::new(),
            out,
            rules: Vec::new(),
            returned_argument: None,
            role: Role::Plain,
        };
        for (position, argument) in instruction.operands().take(instruction.argument_count()).enumerate() {
            let attributes = attributes_at(instruction, irmut_ir::Slot::Parameter(position));
            let (slot, ty) = match self.slot(argument) {
                Err(reason) if !argument.ty().is_sized() => {
                    return Err(instruction.intrinsic().map_or(reason, Reason::unsupported));
                }
                slot => (slot?, self.unit.ty(argument.ty())?),
            };
            let (promises, rules) = (self.promises(&attributes)?, self.pointer_rules(&attributes)?);
            site.args.push(self.promised(promises, &ty, slot, None)?);
            self.joint_promises(instruction, irmut_ir::Slot::Parameter(position), &ty, slot)?;
            site.returned_argument =
                site.returned_argument.or(attributes::has(&attributes, "returned").then_some(position));
            site.rules.push((ty, rules));
        }
        Ok(site)
    }

    /// Gives the callee the operands of a `deopt` bundle, to read and not to keep.
    fn pass_state(&mut self, site: &mut CallSite<'m>, operands: &[Value<'m>]) -> Lowering {
        self.unit.idealise("deoptimisation");
        for &operand in operands {
            let rules = PointerRules {
                access: Access::READ,
                kept: Access::empty(),
                may_return: false,
                ..PointerRules::NONE
            };
            site.args.push(self.slot(operand)?);
            site.rules.push((self.unit.ty(operand.ty())?, rules));
        }
        Ok(())
    }

    /// For a callee that is not made up, and so may use the stack that `tail` denies it.
    fn note_tail_arguments(&mut self, site: &CallSite<'m>) {
        let is_reachable = |&position: &usize| {
            site.argument(position).ty().is_pointer() && site.rules[position].1.by_value.is_none()
        };
        if site.instruction.is_tail_call() {
            let pointers: Vec<_> =
                (0..site.args.len()).filter(is_reachable).map(|position| site.args[position]).collect();
            if !pointers.is_empty() {
                self.emit(Op::TailArguments, Slot::default(), &pointers);
            }
        }
    }

    /// `setjmp` and `longjmp` are only followed for machine code, since passes may keep any variable in a register across them.
    fn jump(&self, call: Instruction<'m>) -> Option<Op> {
        let callee = call
            .callee()
            .filter(|it| self.unit.is_for_machine && it.is_declaration() && call.opcode() == Opcode::Call)?;
        let returns_twice = attributes::has(&attributes_at(call, irmut_ir::Slot::Function), "returns_twice");
        match (&*callee.name(), &*callee.signature().to_string()) {
            (jumps::SET, "i32 (ptr)") if returns_twice => {
                Some(Op::SetJump(jumps::buffer_bytes(&self.unit.module.triple())))
            }
            (jumps::LONG, "void (ptr, i32)") => Some(Op::LongJump),
            _ => None,
        }
    }

    /// A call of anything but an intrinsic. Says whether it is of a library function.
    fn function_call(&mut self, site: CallSite<'m>, result_promises: &Promises) -> Lowering<bool> {
        let instruction = site.instruction;
        if let Some(op) = self.jump(instruction) {
            self.emit(op, site.out, &site.args);
            return Ok(false);
        }
        let attributes = attributes_at(instruction, irmut_ir::Slot::Function);
        self.unchecked(attributes::doubt(&attributes));
        self.unchecked(glossary::doubt_on_call(&instruction.attributes(irmut_ir::Slot::Function).list()));
        if instruction.callee().is_some_and(|callee| !callee.is_declaration()) {
            self.unchecked(glossary::doubt_on_definition(&attributes));
        }
        if attributes::has(&attributes, "vector-function-abi-variant") {
            return Err(Reason::unsupported("a callee with vector-function-abi-variant"));
        }
        let callee = Callee::of(instruction, &attributes);
        let is_fresh = returns_fresh_memory(instruction);
        let is_built_in = callee.is_library() && callee.is_declared;
        if callee.is_library() || !callee.is_declared {
            self.note_tail_arguments(&site);
        }
        if is_built_in {
            self.emit(Op::LibraryValues, Slot::default(), &site.args);
        }
        if is_built_in
            && callee.fame == (Fame::Library { may_fold: true })
            && self.library_call(&callee.name, &site)?
        {
            if is_fresh && !callee.allocates() {
                self.emit(Op::FreshResult, Slot::default(), &[site.out]);
            }
        } else if let Some(kind) = attributes::number(&attributes, "allockind") {
            self.doubt(
                (!callee.is_declared)
                    .then(|| Reason::unsupported("allockind on a definition or an indirect call")),
            );
            self.allocator_call(kind, &site)?;
        } else if is_built_in && !callee.is_opaque(instruction.ty()) {
            return Err(Reason::unsupported(format!("the library function {}", callee.name)));
        } else {
            if callee.is_copy_of_a_parser {
                self.emit(Op::FoldableArguments, Slot::default(), &site.args);
            } else if callee.is_library() && !is_built_in {
                self.doubt(Some(Reason::unsupported("a definition of a library function")));
            }
            let mut behaviour = attributes::behaviour(&attributes);
            if callee.never_returns() || site.role != Role::Plain {
                behaviour.vows |= Vows::NO_RETURN;
            }
            if site.role != Role::Plain {
                behaviour.vows |= Vows::NO_UNWIND;
            }
            let is_invoke = instruction.opcode() == Opcode::Invoke;
            let mut call = Call {
                destination: self.destination(instruction)?,
                behaviour,
                arguments: site.rules.clone(),
                result: self.unit.ty(instruction.ty())?,
                returned_argument: site.returned_argument,
                returns_fresh_memory: is_fresh,
                size_arguments: allocation::size_arguments(&attributes),
                result_promises: result_promises.clone(),
                is_result_used: instruction.is_used(),
                flags: fast_math(*instruction),
                fame: callee.fame,
                calling_convention: instruction.calling_convention(),
                abi: abi_of(instruction),
                role: site.role,
                signature: self.unit.signature_number(instruction.called_signature()),
                tail: instruction.is_tail_call(),
                landing: is_invoke
                    .then(|| self.edge(instruction.block(), instruction.successors()[1]))
                    .transpose()?,
            };
            if is_built_in && !self.unit.is_for_machine {
                buffers::model(&callee.name, &mut call);
            }
            self.ordinary_call(call, &site)?;
        }
        Ok(callee.is_library())
    }

    fn destination(&self, call: Instruction<'m>) -> Lowering<Destination> {
        let number = |function: Value<'m>| self.unit.functions.get(&function).copied();
        let called = called_value(call);
        if let Some(callee) = call.callee() {
            Ok(Destination::Function(self.unit.functions[&*callee]))
        } else if !called.is_assembly() {
            let callees = call.metadata("callees").map(|listed| {
                let numbers = listed.into_iter().map(number).collect::<Option<_>>();
                numbers.ok_or_else(|| Reason::unsupported("this form of !callees"))
            });
            let attributes = attributes::placed(call.argument_count(), |slot| call.attributes(slot).list());
            Ok(Destination::Pointer(Indirect { callees: callees.transpose()?, attributes }))
        } else if self.unit.is_for_machine {
            Err(Reason::unsupported("inline assembly"))
        } else {
            Ok(Destination::Assembly(called.to_string().trim_start_matches("ptr ").into()))
        }
    }

    /// Passes read a call's attributes and its callee's as one set, so `noundef` on either makes
    /// it undefined to break `range` on the other.
    fn joint_promises(
        &mut self,
        call: Instruction<'m>,
        place: irmut_ir::Slot,
        ty: &Type,
        value: Slot,
    ) -> Lowering {
        let Some(callee) = call.callee().filter(|callee| !callee.is_declaration()) else { return Ok(()) };
        let promises =
            self.promises(&[call.attributes(place).list(), callee.attributes(place).list()].concat())?;
        if let (true, Some(kind)) = (promises.well_defined, ty.element()) {
            self.emit(Op::SourcePromise(Box::new(promises), kind), Slot::default(), &[value]);
        }
        Ok(())
    }

    fn ordinary_call(
        &mut self,
        call: Call,
        CallSite { instruction, args, out, .. }: &CallSite<'m>,
    ) -> Lowering {
        let mut operands = args.clone();
        if let Destination::Pointer(_) = call.destination {
            operands.push(self.slot(called_value(*instruction))?);
        }
        let returned =
            call.returned_argument.map(|position| args[position]).filter(|argument| argument.len == out.len);
        self.emit(Op::Call(Box::new(call)), *out, &operands);
        if let Some(argument) = returned {
            self.emit(Op::Returned, Slot::default(), &[argument, *out]);
        }
        let names_alignment = |&position: &usize| {
            let slot = irmut_ir::Slot::Parameter(position);
            instruction.attributes(slot).has("allocalign")
                || instruction.callee().is_some_and(|callee| callee.attributes(slot).has("allocalign"))
        };
        if instruction.ty().is_pointer() && out.len == 1 {
            for position in (0..instruction.argument_count()).filter(names_alignment) {
                self.emit(Op::AssumeAligned, Slot::default(), &[*out, args[position]]);
            }
        }
        self.apply_fast_math(**instruction, *out)
    }

    fn assume_bundle(&mut self, tag: &str, operands: &[Value<'m>]) -> Lowering {
        let args = self.slots(operands.iter().copied())?;
        let are_scalars = args.iter().all(|slot| slot.len == 1);
        let op = match (tag, args.len()) {
            ("ignore" | "cold", _) => return Ok(()),
            ("align", 2 | 3) if are_scalars => Op::AssumeAligned,
            ("dereferenceable", 2) if are_scalars => Op::AssumeDereferenceable,
            ("nonnull" | "noundef", 1) => {
                let promises =
                    Promises { well_defined: true, non_null: tag == "nonnull", ..Promises::default() };
                let ty = self.unit.ty(operands[0].ty())?;
                return self.promised(promises, &ty, args[0], None).map(|_| ());
            }
            _ => Op::Doubt(Reason::unsupported(format!("the assumption {tag:?}"))),
        };
        self.emit(op, Slot::default(), &args);
        Ok(())
    }
}
