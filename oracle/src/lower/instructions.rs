//! Instructions that compute, and constant expressions.

use irmut_ir::{Flags, Opcode, TypeKind, Value};

use super::function::Body;
use super::{Lowering, glossary};
use crate::compute::format::Format;
use crate::program::Sign::{Signed, Unsigned};
use crate::program::{
    Arithmetic, Basic, FastMath, FloatOp, IntFlags, IntOp, LaneOp, Op, Orders, OutOfRange, Predicate,
    Promises, Rounding, Slot,
};
use crate::value::LaneType;
use crate::verdict::Reason;

fn int_flags(flags: Flags) -> IntFlags {
    let pairs = [
        (Flags::NUW, IntFlags::NO_UNSIGNED_WRAP),
        (Flags::NSW, IntFlags::NO_SIGNED_WRAP),
        (Flags::EXACT, IntFlags::EXACT),
        (Flags::DISJOINT, IntFlags::DISJOINT),
        (Flags::NNEG, IntFlags::NON_NEGATIVE),
        (Flags::SAMESIGN, IntFlags::SAME_SIGN),
    ];
    pairs.into_iter().filter(|pair| flags.contains(pair.0)).map(|pair| pair.1).collect()
}

pub(super) fn fast_math(value: Value<'_>) -> FastMath {
    let pairs = [
        (Flags::NNAN, FastMath::NO_NANS),
        (Flags::NINF, FastMath::NO_INFINITIES),
        (Flags::NSZ, FastMath::NO_SIGNED_ZEROS),
        (Flags::REASSOC | Flags::ARCP | Flags::CONTRACT | Flags::AFN, FastMath::REWRITABLE),
    ];
    let flags = value.flags();
    pairs.into_iter().filter(|pair| flags.intersects(pair.0)).map(|pair| pair.1).collect()
}

fn int_predicate(predicate: irmut_ir::Predicate) -> Predicate {
    use irmut_ir::Predicate::*;
    let orders = match predicate {
        Eq => Orders::EQUAL,
        Ugt | Sgt => Orders::GREATER,
        Uge | Sge => Orders::GREATER | Orders::EQUAL,
        Ult | Slt => Orders::LESS,
        Ule | Sle => Orders::LESS | Orders::EQUAL,
        _ => Orders::LESS | Orders::GREATER,
    };
    Predicate { sign: if matches!(predicate, Sgt | Sge | Slt | Sle) { Signed } else { Unsigned }, orders }
}

pub(super) fn format_of(kind: LaneType) -> Lowering<Format> {
    if let LaneType::Float(format) = kind {
        Ok(format)
    } else {
        Err(Reason::unsupported("a floating-point operation on another type"))
    }
}

impl<'m> Body<'_, 'm> {
    pub(super) fn instruction(&mut self, instruction: irmut_ir::Instruction<'m>) -> Lowering {
        let opcode = instruction.opcode();
        if instruction.has_metadata() {
            self.unchecked(instruction.metadata_names().find_map(glossary::doubt_of_metadata));
            match self.unit.tag_of(instruction) {
                Ok(tag) => self.tag = tag,
                Err(reason) => self.unchecked(Some(reason)),
            }
            self.unchecked(self.unit.padding_of_copy(instruction, self.tag));
        }
        if opcode.is_terminator() && opcode != Opcode::Invoke {
            return self.terminator(instruction);
        }
        let out = self.slot(*instruction)?;
        match opcode {
            Opcode::Phi => self.apply_fast_math(*instruction, out),
            Opcode::Call => self.call(instruction, out),
            Opcode::Invoke => self.call(instruction, out).and_then(|()| self.terminator(instruction)),
            Opcode::LandingPad => {
                let kinds = self.unit.ty(instruction.ty())?.kinds();
                self.emit(Op::LandingPad(kinds), out, &[]);
                Ok(())
            }
            Opcode::Alloca | Opcode::Load | Opcode::Store | Opcode::AtomicRMW | Opcode::CmpXchg => {
                self.access(instruction, out)
            }
            Opcode::Fence => {
                self.order(instruction, 0, &[]);
                Ok(())
            }
            Opcode::VAArg => {
                let (list, layout) = (self.slot(instruction.operand(0))?, self.unit.variadic_list()?);
                let value = self.unit.transfer(instruction.ty(), 1, false)?;
                self.emit(Op::NextVariadic(layout, value), out, &[list]);
                Ok(())
            }
            Opcode::PtrToInt
                if instruction.is_used()
                    && instruction.users().into_iter().all(|user| self.is_distance(user)) =>
            {
                Ok(())
            }
            Opcode::Sub if self.is_distance(*instruction) => {
                let pointers = self.slots(instruction.operands().map(|address| address.operand(0)))?;
                self.emit(Op::Distance(int_flags(instruction.flags())), out, &pointers);
                Ok(())
            }
            Opcode::ShuffleVector => {
                let both: Vec<_> =
                    self.slots(instruction.operands().take(2))?.into_iter().flat_map(Slot::range).collect();
                let mask = instruction.shuffle_mask();
                // A scalable mask is the same in all lanes.
                let lanes = (0..out.len as usize)
                    .map(|lane| mask[lane % mask.len()].map(|picked| both[picked as usize] as u32));
                self.emit(Op::Permute(lanes.collect()), out, &[]);
                Ok(())
            }
            Opcode::ExtractValue | Opcode::InsertValue => self.member(instruction, out),
            _ => self.operation(*instruction, out),
        }
    }

    /// Whether it subtracts one whole address from another.
    fn is_distance(&self, value: Value<'m>) -> bool {
        let is_address = |operand: Value<'m>| {
            operand.as_instruction().is_some_and(|cast| cast.opcode() == Opcode::PtrToInt)
                && operand.ty().int_width() == Some(self.unit.target.pointer_width)
        };
        value.operation() == Some(Opcode::Sub) && value.operands().all(is_address)
    }

    fn member(&mut self, instruction: irmut_ir::Instruction<'m>, out: Slot) -> Lowering {
        let whole = self.slot(instruction.operand(0))?;
        let (mut ty, mut skipped) = (instruction.operand(0).ty(), 0);
        for index in instruction.member_path() {
            if ty.kind() == TypeKind::Struct {
                for earlier in 0..index {
                    skipped += self.unit.ty(ty.member(earlier.into()))?.lanes();
                }
            } else {
                skipped += index * self.unit.ty(ty.member(0))?.lanes();
            }
            ty = ty.member(index.into());
        }
        if instruction.opcode() == Opcode::ExtractValue {
            self.copy(out, whole.part(skipped, out.len).range());
        } else {
            let member = self.slot(instruction.operand(1))?;
            self.splice(out, whole, skipped, member);
        }
        Ok(())
    }

    /// Copies `whole`, with `part` in place of its lanes from `start`.
    pub(super) fn splice(&mut self, out: Slot, whole: Slot, start: u32, part: Slot) {
        let after = whole.range().skip((start + part.len) as usize);
        self.copy(out, whole.range().take(start as usize).chain(part.range()).chain(after));
    }

    /// For `select`, `phi` and calls, whose flags are about the result.
    pub(super) fn apply_fast_math(&mut self, value: Value<'m>, out: Slot) -> Lowering {
        let flags = fast_math(value);
        if !flags.is_empty()
            && let Some(LaneType::Float(format)) = self.unit.ty(value.ty())?.element()
        {
            self.emit(Op::Lanewise(LaneOp::Float { op: FloatOp::Identity, format, flags }), out, &[out]);
        }
        Ok(())
    }

    pub(super) fn operation(&mut self, value: Value<'m>, out: Slot) -> Lowering {
        let opcode = value.operation().ok_or_else(|| Reason::unsupported("a constant expression"))?;
        let op = match opcode {
            Opcode::GetElementPtr => return self.offset(value, out),
            Opcode::Select => Op::Select,
            Opcode::Freeze => Op::Freeze(self.unit.ty(value.ty())?.kinds()),
            Opcode::ExtractElement => Op::ExtractElement,
            Opcode::InsertElement => Op::InsertElement,
            Opcode::IntToPtr => Op::IntToPointer,
            _ if opcode.is_binary()
                || opcode.is_cast()
                || matches!(opcode, Opcode::FNeg | Opcode::ICmp | Opcode::FCmp) =>
            {
                self.lane_operation(value, opcode)?
            }
            _ => return Err(Reason::unsupported(opcode.name())),
        };
        let args = self.slots(value.operands())?;
        self.emit(op, out, &args);
        if let Some(cast) = value.as_instruction().filter(|_| opcode == Opcode::IntToPtr) {
            let (mut promises, ty) = (Promises::default(), self.unit.ty(value.ty())?);
            self.add_metadata(cast, &mut promises)?;
            self.promised(promises, &ty, out, Some(out))?;
        }
        if opcode == Opcode::Select { self.apply_fast_math(value, out) } else { Ok(()) }
    }

    fn lane_operation(&mut self, value: Value<'m>, opcode: Opcode) -> Lowering<Op> {
        let (from, to) = (self.unit.kind(value.operand(0).ty())?, self.unit.kind(value.ty())?);
        let flags = int_flags(value.flags());
        let int = |op| Ok(Op::Lanewise(LaneOp::Int { op, width: from.width(), flags }));
        let float = |op, kind| {
            Ok(Op::Lanewise(LaneOp::Float { op, format: format_of(kind)?, flags: fast_math(value) }))
        };
        let exact = |op| float(FloatOp::Exact(op), from);
        let to_int = |sign| {
            float(
                FloatOp::ToInt {
                    sign,
                    width: to.width(),
                    rounding: Rounding::TowardZero,
                    out_of_range: OutOfRange::Poison,
                },
                from,
            )
        };
        let from_int = |sign| {
            float(
                FloatOp::FromInt {
                    sign,
                    width: from.width(),
                    non_negative: flags.contains(IntFlags::NON_NEGATIVE),
                },
                to,
            )
        };
        match (opcode, value.as_instruction().and_then(|instruction| instruction.predicate())) {
            (Opcode::ICmp, Some(predicate)) if from.is_pointer() => {
                Ok(Op::ComparePointers(int_predicate(predicate), flags))
            }
            (Opcode::ICmp, Some(predicate)) => int(IntOp::Compare(int_predicate(predicate))),
            (Opcode::FCmp, Some(predicate)) => {
                float(FloatOp::Compare(Orders::from_bits_truncate(predicate as u8)), from)
            }
            (Opcode::Add, _) => int(IntOp::Wrapping(Basic::Add)),
            (Opcode::Sub, _) => int(IntOp::Wrapping(Basic::Sub)),
            (Opcode::Mul, _) => int(IntOp::Wrapping(Basic::Mul)),
            (Opcode::Shl, _) => int(IntOp::Wrapping(Basic::Shl)),
            (Opcode::UDiv, _) => int(IntOp::Divide(Unsigned)),
            (Opcode::SDiv, _) => int(IntOp::Divide(Signed)),
            (Opcode::URem, _) => int(IntOp::Remainder(Unsigned)),
            (Opcode::SRem, _) => int(IntOp::Remainder(Signed)),
            (Opcode::LShr, _) => int(IntOp::ShiftRight(Unsigned)),
            (Opcode::AShr, _) => int(IntOp::ShiftRight(Signed)),
            (Opcode::And, _) => int(IntOp::And),
            (Opcode::Or, _) => int(IntOp::Or),
            (Opcode::Xor, _) => int(IntOp::Xor),
            (Opcode::Trunc, _) => int(IntOp::Truncate(to.width())),
            (Opcode::ZExt, _) => int(IntOp::Extend(Unsigned, to.width())),
            (Opcode::SExt, _) => int(IntOp::Extend(Signed, to.width())),
            (Opcode::FAdd, _) => exact(Arithmetic::Add),
            (Opcode::FSub, _) => exact(Arithmetic::Sub),
            (Opcode::FMul, _) => exact(Arithmetic::Mul),
            (Opcode::FDiv, _) => exact(Arithmetic::Div),
            (Opcode::FRem, _) => exact(Arithmetic::Rem),
            (Opcode::FNeg, _) => float(FloatOp::Negate, from),
            (Opcode::FPTrunc | Opcode::FPExt, _) => float(FloatOp::Convert(format_of(to)?), from),
            (Opcode::FPToUI, _) => to_int(Unsigned),
            (Opcode::FPToSI, _) => to_int(Signed),
            (Opcode::UIToFP, _) => from_int(Unsigned),
            (Opcode::SIToFP, _) => from_int(Signed),
            (Opcode::PtrToInt | Opcode::PtrToAddr, _) => Ok(Op::PointerToInt { width: to.width() }),
            (Opcode::BitCast | Opcode::AddrSpaceCast, _) => Ok(Op::Bitcast { from, to }),
            _ => Err(Reason::unsupported(opcode.name())),
        }
    }
}
