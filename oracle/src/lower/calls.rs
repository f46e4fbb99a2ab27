//! What all calls share: attributes, bundles, and telling the kinds of callee apart.

use irmut_ir::{Attribute, Instruction, Value};

use super::function::Body;
use super::{Lowering, attributes};
use crate::program::{Call, Op, Promises, Slot, Type};
use crate::verdict::Reason;

/// A call whose arguments have been held to their attributes.
pub(super) struct Site<'m> {
    pub instruction: Instruction<'m>,
    pub args: Vec<Slot>,
    pub out: Slot,
}

/// Attributes that make LLVM treat a declared function as more than an unknown one.
const SPECIAL_CALLEES: [&str; 4] = ["allockind", "allocsize", "returns_twice", "vector-function-abi-variant"];

/// Those of the call, and of its callee if that is only declared. A definition applies its own.
pub(super) fn attributes_at(call: Instruction<'_>, slot: irmut_ir::Slot) -> Vec<Attribute<'_>> {
    let mut list = call.attributes(slot).list();
    list.extend(
        call.callee()
            .filter(|callee| callee.is_declaration())
            .iter()
            .flat_map(|callee| callee.attributes(slot).list()),
    );
    list
}

impl<'m> Body<'_, 'm> {
    pub(super) fn call(&mut self, instruction: Instruction<'m>, out: Slot) -> Lowering {
        let (callee, intrinsic) = (instruction.callee(), instruction.intrinsic());
        if intrinsic.is_some_and(super::intrinsics::does_nothing) {
            return Ok(());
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
        let is_library = intrinsic.is_none() && callee.is_some_and(|callee| callee.is_library_function());
        for (tag, operands) in instruction.bundles() {
            match intrinsic {
                Some("llvm.assume") => self.assume_bundle(&tag, &operands)?,
                _ => return Err(Reason::unsupported(format!("the operand bundle {tag:?}"))),
            }
        }
        let mut site = Site { instruction, args: Vec::new(), out };
        let (mut arguments, mut returned_argument, mut reachable) = (Vec::new(), None, Vec::new());
        for (position, argument) in instruction.operands().take(instruction.argument_count()).enumerate() {
            let attributes = attributes_at(instruction, irmut_ir::Slot::Parameter(position));
            let (slot, ty) = match (self.slot(argument), intrinsic) {
                (Err(Reason::Unsupported(_)), Some(name)) if !argument.ty().is_sized() => {
                    return Err(Reason::unsupported(name));
                }
                (slot, _) => (slot?, self.unit.ty(argument.ty())?),
            };
            let (promises, rules) = (self.promises(&attributes)?, self.pointer_rules(&attributes)?);
            site.args.push(self.promised(promises, &ty, slot, None)?);
            self.joint_promises(instruction, irmut_ir::Slot::Parameter(position), &ty, slot)?;
            reachable.extend((argument.ty().is_pointer() && rules.by_value.is_none()).then_some(slot));
            returned_argument =
                returned_argument.or(attributes::has(&attributes, "returned").then_some(position));
            arguments.push((ty, rules));
        }
        if instruction.is_tail_call() && !reachable.is_empty() {
            self.emit(Op::TailArguments, Slot::default(), &reachable);
        }

        let result_attributes = attributes_at(instruction, irmut_ir::Slot::Return);
        let result = self.unit.ty(instruction.ty())?;
        match (intrinsic, callee) {
            (Some(name), _) => self.intrinsic(name, &site)?,
            (_, Some(callee))
                if is_library
                    && callee.is_declaration()
                    && instruction.calling_convention() == callee.calling_convention() =>
            {
                self.emit(Op::LibraryValues, Slot::default(), &site.args);
                self.library_call(&callee.name(), &site)?;
            }
            _ => {
                let attributes = attributes_at(instruction, irmut_ir::Slot::Function);
                if let Some(name) = SPECIAL_CALLEES.iter().find(|name| attributes::has(&attributes, name)) {
                    return Err(Reason::unsupported(format!("a callee with {name}")));
                }
                if is_library {
                    self.emit(
                        Op::Doubt(Reason::unsupported("a definition of a library function")),
                        Slot::default(),
                        &[],
                    );
                }
                let call = Call {
                    callee: callee.map(|callee| self.unit.functions[&*callee]),
                    behaviour: attributes::behaviour(&attributes),
                    arguments,
                    result: result.clone(),
                    returned_argument,
                    returns_fresh_memory: attributes::has(&result_attributes, "noalias"),
                    calling_convention: instruction.calling_convention(),
                    tail: instruction.is_tail_call(),
                };
                self.ordinary_call(call, &site)?;
            }
        }
        let mut promises = self.promises(&result_attributes)?;
        self.add_metadata(instruction, &mut promises)?;
        self.promised(promises, &result, out, Some(out))?;
        self.joint_promises(instruction, irmut_ir::Slot::Return, &result, out)?;
        if is_library {
            self.emit(Op::LibraryValues, Slot::default(), &[out]);
        }
        Ok(())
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

    fn ordinary_call(&mut self, call: Call, Site { instruction, args, out }: &Site<'m>) -> Lowering {
        let mut operands = args.clone();
        if call.callee.is_none() {
            operands.push(self.slot(instruction.operand(instruction.operand_count() - 1))?);
        }
        let returned =
            call.returned_argument.map(|position| args[position]).filter(|argument| argument.len == out.len);
        self.emit(Op::Call(Box::new(call)), *out, &operands);
        if let Some(argument) = returned {
            self.emit(Op::Returned, Slot::default(), &[argument, *out]);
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
