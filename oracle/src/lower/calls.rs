//! What all calls share: attributes, bundles, and telling the kinds of callee apart.

use irmut_ir::{Attribute, Instruction, Opcode, Value};

use super::function::Body;
use super::instructions::fast_math;
use super::{Lowering, allocation, attributes};
use crate::program::{Call, Fame, Op, Promises, Slot, Type, Vows};
use crate::verdict::Reason;

/// A call whose arguments have been held to their attributes.
pub(super) struct CallSite<'m> {
    pub instruction: Instruction<'m>,
    pub args: Vec<Slot>,
    pub out: Slot,
}

/// Whether a library function that is not modelled can be run as one that touches no memory. Passes
/// must not know what it writes or allocates, or the value of a number that it computes.
fn is_opaque(name: &str, call: Instruction<'_>) -> bool {
    NEVER_RETURNING.contains(&name)
        || !["mem", "str", "stp", "wcs", "bz", "vec_", "_Z", "?"].iter().any(|start| name.starts_with(start))
            && !["alloc", "align", "_chk", "atomic", "sincos"].iter().any(|part| name.contains(part))
            && (call.ty().is_void() || call.ty().is_int() || call.ty().is_pointer())
}

/// Passes may mark these `noreturn`, whether or not their declarations are.
const NEVER_RETURNING: [&str; 5] = ["abort", "exit", "_Exit", "_ZSt9terminatev", "__cxa_throw"];

/// Those of the call, and of its callee if that body is not run. One that is applies its own.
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

impl<'m> Body<'_, 'm> {
    pub(super) fn call(&mut self, instruction: Instruction<'m>, out: Slot) -> Lowering {
        let (callee, intrinsic) = (instruction.callee(), instruction.intrinsic());
        if intrinsic == Some("llvm.experimental.noalias.scope.decl") {
            self.emit(Op::DeclareScope, out, &[]);
            return Ok(());
        }
        if intrinsic.is_some_and(super::intrinsics::is_either_bit) {
            self.emit(Op::EitherBit, out, &[]);
            return Ok(());
        }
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
        let intrinsic = intrinsic.filter(|name| !super::intrinsics::is_like_a_declaration(name));
        let attributes = attributes_at(instruction, irmut_ir::Slot::Function);
        let may_fold = attributes::has(&attributes, "builtin") || !attributes::has(&attributes, "nobuiltin");
        let is_library = intrinsic.is_none()
            && callee.is_some_and(|callee| {
                callee.is_library_function()
                    && callee.name() != "__cxa_throw"
                    && (may_fold || !callee.attributes(irmut_ir::Slot::Function).has("nobuiltin"))
            });
        self.doubt(attributes::doubt(&attributes));
        if attributes::has(&attributes, "vector-function-abi-variant") {
            return Err(Reason::unsupported("a callee with vector-function-abi-variant"));
        }
        for (tag, operands) in instruction.bundles() {
            match intrinsic {
                Some("llvm.assume") => self.assume_bundle(&tag, &operands)?,
                _ => return Err(Reason::unsupported(format!("the operand bundle {tag:?}"))),
            }
        }
        let mut site = CallSite { instruction, args: Vec::new(), out };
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
        let result_attributes = attributes_at(instruction, irmut_ir::Slot::Return);
        let result = self.unit.ty(instruction.ty())?;
        let mut promises = self.promises(&result_attributes)?;
        self.add_metadata(instruction, &mut promises)?;
        let is_fresh = attributes::has(&result_attributes, "noalias");
        let is_declared = callee.is_some_and(|callee| {
            callee.is_declaration() && instruction.calling_convention() == callee.calling_convention()
        });
        if instruction.is_tail_call()
            && !reachable.is_empty()
            && (is_library || intrinsic.is_some() || !is_declared)
        {
            self.emit(Op::TailArguments, Slot::default(), &reachable);
        }
        let name = callee.filter(|_| is_library).map(|callee| callee.name()).unwrap_or_default();
        if is_library && is_declared {
            self.emit(Op::LibraryValues, Slot::default(), &site.args);
        }
        if let Some(name) = intrinsic {
            self.intrinsic(name, &site)?;
        } else if is_library && is_declared && may_fold && self.library_call(&name, &site)? {
            if is_fresh && !["alloc", "dup", "_Zn"].iter().any(|part| name.contains(part)) {
                self.emit(Op::FreshResult, Slot::default(), &[out]);
            }
        } else if let Some(kind) = attributes::number(&attributes, "allockind") {
            self.doubt(
                (!is_declared).then(|| Reason::unsupported("allockind on a definition or an indirect call")),
            );
            self.allocator_call(kind, &site)?;
        } else if is_library && is_declared && !is_opaque(&name, instruction) {
            return Err(Reason::unsupported(format!("the library function {name}")));
        } else {
            self.doubt(
                (is_library && !is_declared)
                    .then(|| Reason::unsupported("a definition of a library function")),
            );
            let (successors, mut behaviour) = (instruction.successors(), attributes::behaviour(&attributes));
            if is_declared && callee.is_some_and(|callee| NEVER_RETURNING.contains(&&*callee.name())) {
                behaviour.vows |= Vows::NO_RETURN;
            }
            let call = Call {
                callee: callee.map(|callee| self.unit.functions[&*callee]),
                behaviour,
                arguments,
                result: result.clone(),
                returned_argument,
                returns_fresh_memory: is_fresh,
                size_arguments: allocation::size_arguments(&attributes),
                result_promises: promises.clone(),
                is_result_used: instruction.is_used(),
                flags: fast_math(*instruction),
                fame: if is_library { Fame::Library { may_fold } } else { Fame::Unknown },
                calling_convention: instruction.calling_convention(),
                tail: instruction.is_tail_call(),
                landing: (instruction.opcode() == Opcode::Invoke)
                    .then(|| self.edge(instruction.block(), successors[1]))
                    .transpose()?,
            };
            self.ordinary_call(call, &site)?;
        }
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

    fn ordinary_call(&mut self, call: Call, CallSite { instruction, args, out }: &CallSite<'m>) -> Lowering {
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
