//! `llvm.experimental.constrained.*`, in any rounding mode. The flags of exceptions are not observed.

use irmut_ir::Instruction;

use super::Lowering;
use super::function::Body;
use super::instructions::{fast_math, format_of};
use super::intrinsics::float_operation;
use crate::program::Sign::{Signed, Unsigned};
use crate::program::{Arithmetic, FloatOp, LaneOp, Op, Orders, OutOfRange, Rounding, Slot};
use crate::verdict::Reason;

pub(super) const PREFIX: &str = "llvm.experimental.constrained.";

/// In the order of LLVM's numbers for them, from 1.
const PREDICATES: [&str; 14] =
    ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"];

fn mode(text: &str) -> Option<Rounding> {
    Some(match text {
        "round.tonearest" => Rounding::NearestEven,
        "round.downward" => Rounding::Down,
        "round.upward" => Rounding::Up,
        "round.towardzero" => Rounding::TowardZero,
        "round.tonearestaway" => Rounding::NearestAway,
        _ => return None,
    })
}

impl<'m> Body<'_, 'm> {
    pub(super) fn constrained(&mut self, name: &str, call: Instruction<'m>, out: Slot) -> Lowering {
        let unsupported = || Reason::unsupported(format!("{PREFIX}{name}"));
        let (values, texts): (Vec<_>, Vec<_>) =
            call.operands().take(call.argument_count()).partition(|operand| operand.ty().is_sized());
        let texts = Vec::from_iter(texts.into_iter().filter_map(|text| text.metadata_text()));
        let (first, last) = values.first().zip(values.last()).ok_or_else(unsupported)?;
        let [from, last, to] = [first.ty(), last.ty(), call.ty()].map(|ty| self.unit.kind(ty));
        let (from, last, to) = (from?, last?, to?);
        let sign = if name.contains("ui") { Unsigned } else { Signed };
        let op = match name {
            "fadd" => FloatOp::Exact(Arithmetic::Add),
            "fsub" => FloatOp::Exact(Arithmetic::Sub),
            "fmul" => FloatOp::Exact(Arithmetic::Mul),
            "fdiv" => FloatOp::Exact(Arithmetic::Div),
            "frem" => FloatOp::Exact(Arithmetic::Rem),
            "fpext" | "fptrunc" => FloatOp::Convert(format_of(to)?),
            "sitofp" | "uitofp" => FloatOp::FromInt { sign, width: from.width(), non_negative: false },
            "fptosi" | "fptoui" => FloatOp::ToInt {
                sign,
                width: to.width(),
                rounding: Rounding::TowardZero,
                out_of_range: OutOfRange::Poison,
            },
            "fcmp" | "fcmps" => {
                let number = PREDICATES.iter().position(|it| texts.contains(it)).ok_or_else(unsupported)?;
                FloatOp::Compare(Orders::from_bits_truncate(number as u8 + 1))
            }
            _ => float_operation(name, if call.ty().is_int() { to } else { last }.width())
                .ok_or_else(unsupported)?,
        };
        let is_followed = !name.ends_with("int") && !matches!(op, FloatOp::Scale(_));
        let assumed = texts.iter().find_map(|text| mode(text));
        self.emit(Op::Rounding { assumed, is_followed }, Slot::default(), &[]);
        let (format, args) = (format_of(from).or(format_of(to))?, self.slots(values)?);
        let before = self.unit.floats.unconstrained;
        self.emit(Op::Lanewise(LaneOp::Float { op, format, flags: fast_math(*call) }), out, &args);
        (self.unit.floats.constrained, self.unit.floats.unconstrained) = (true, before);
        Ok(())
    }
}
