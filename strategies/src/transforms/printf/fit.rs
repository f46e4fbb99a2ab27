//! Making one value fit one conversion.

use irmut_ir::{Builder, Extreme, FloatKind, Instruction, Module, Opcode, Slot, Type, Value, ValueKind};
use irmut_printf::{Abi, Conversion, Kind, Length, LongDouble};

use crate::transforms::float2int::resize;

/// How to get an argument from a value. Planning one changes nothing in the module.
#[derive(Clone, Copy)]
pub(crate) enum Fit<'m> {
    /// The value itself, or a constant that stands for it.
    Pass(Value<'m>),
    Convert {
        value: Value<'m>,
        to: Type<'m>,
        signed: bool,
    },
}

impl<'m> Fit<'m> {
    /// `None` if the value cannot fit.
    pub(crate) fn plan(
        module: &'m Module,
        abi: Abi,
        conversion: Conversion,
        value: Value<'m>,
    ) -> Option<Self> {
        let from = value.ty();
        let lane = match conversion.kind {
            Kind::String | Kind::Pointer => return from.is_pointer().then_some(Self::Pass(value)),
            kind if kind.is_float() => module.float_type(float_kind(abi, conversion, from.float_kind())),
            _ => module.int_type(abi.passed_bits(conversion)),
        };
        let to = conversion.lanes.map_or(lane, |lanes| lane.vector(lanes, false));
        if to.is_float() && is_undefined(value) {
            return Some(Self::Pass(to.const_extreme(Extreme::QuietNan, false)));
        }
        // The two 128-bit formats have no conversion between them.
        let both_quad = [from, to].iter().all(|ty| ty.is_float() && ty.lane_bits() == Some(128));
        if !from.is_number() || from.is_scalable() || from.lanes() != to.lanes() || both_quad && from != to {
            return None;
        }
        let value = if to.is_float() { undefined_lanes_as_nan(value) } else { value };
        // An i1 is a truth value, and true prints as 1.
        let signed = (conversion.kind.is_signed() || to.is_float()) && from.int_width() != Some(1);
        Some(if from == to { Self::Pass(value) } else { Self::Convert { value, to, signed } })
    }

    pub(crate) fn keeps(self, value: Value<'m>) -> bool {
        matches!(self, Self::Pass(passed) if passed == value)
    }

    /// What happens to the value, if the call's author is unlikely to have meant it.
    pub(crate) fn surprise(self) -> Option<String> {
        let Self::Convert { value, to, .. } = self else { return None };
        match (value.ty().float_kind(), to.float_kind()) {
            (None, Some(_)) => Some(format!("an integer, and is converted to {to}")),
            (Some(_), None) => Some(format!("floating-point, and is converted to {to}")),
            (Some(from), Some(kind)) if from.bits() >= kind.bits() => Some(format!("rounded to {to}")),
            _ => None,
        }
    }

    /// Builds the argument in front of `point`.
    pub(crate) fn build(self, point: Instruction<'m>, module: &'m Module) -> Value<'m> {
        let (value, to, signed) = match self {
            Self::Pass(value) => return value,
            Self::Convert { value, to, signed } => (value, to, signed),
        };
        let at = module.before(point);
        let strict = point.function().attributes(Slot::Function).has("strictfp");
        let cast = |opcode, value, to| {
            if strict { constrained(at, opcode, value, to) } else { *at.cast(opcode, value, to) }
        };
        let from = value.ty();
        match (from.is_float(), to.is_float()) {
            (false, false) => resize(at, value, to, signed),
            (false, true) => cast(if signed { Opcode::SIToFP } else { Opcode::UIToFP }, value, to),
            (true, false) if strict => cast(if signed { Opcode::FPToSI } else { Opcode::FPToUI }, value, to),
            // Saturating, since a plain conversion that is out of range would print poison.
            (true, false) => {
                *at.intrinsic(if signed { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" }, to, &[value])
            }
            _ if from.lane_bits() < to.lane_bits() => cast(Opcode::FPExt, value, to),
            _ if from.lane_bits() > to.lane_bits() => cast(Opcode::FPTrunc, value, to),
            _ => {
                let wide = cast(Opcode::FPExt, value, to.with_scalar(module.float_type(FloatKind::Float)));
                cast(Opcode::FPTrunc, wide, to)
            }
        }
    }
}

/// The format in which a floating-point conversion takes a value, or each lane of one.
fn float_kind(abi: Abi, conversion: Conversion, given: Option<FloatKind>) -> FloatKind {
    match (conversion.lanes, conversion.length) {
        (Some(_), Length::Short) => FloatKind::Half,
        (Some(_), Length::Long) => FloatKind::Double,
        (Some(_), _) => FloatKind::Float,
        (None, Length::LongDouble) => match abi.long_double {
            LongDouble::Double => FloatKind::Double,
            LongDouble::X87 => FloatKind::X86Fp80,
            LongDouble::DoubleDouble if given != Some(FloatKind::Fp128) => FloatKind::PpcFp128,
            LongDouble::DoubleDouble | LongDouble::Quad => FloatKind::Fp128,
        },
        // An OpenCL device may have no doubles, so nothing becomes one.
        _ if abi.opencl && given.is_none_or(|kind| kind.bits() <= 32) => FloatKind::Float,
        _ => FloatKind::Double,
    }
}

fn is_undefined(value: Value<'_>) -> bool {
    matches!(value.kind(), ValueKind::Undef | ValueKind::Poison)
}

fn undefined_lanes_as_nan(value: Value<'_>) -> Value<'_> {
    let ty = value.ty();
    if value.kind() != ValueKind::Aggregate || !ty.is_float() {
        return value;
    }
    let nan = ty.scalar().const_extreme(Extreme::QuietNan, false);
    let lanes = (0..ty.member_count())
        .map(|lane| value.member(lane).filter(|&lane| !is_undefined(lane)).unwrap_or(nan));
    ty.const_aggregate(&lanes.collect::<Vec<_>>())
}

/// A cast as a `strictfp` function needs it.
fn constrained<'m>(at: Builder<'m>, opcode: Opcode, value: Value<'m>, to: Type<'m>) -> Value<'m> {
    let mut arguments = vec![value];
    if matches!(opcode, Opcode::FPTrunc | Opcode::SIToFP | Opcode::UIToFP) {
        arguments.push(at.module().metadata_string("round.dynamic"));
    }
    arguments.push(at.module().metadata_string("fpexcept.strict"));
    let call = at.intrinsic(&format!("llvm.experimental.constrained.{}", opcode.name()), to, &arguments);
    call.attributes(Slot::Function).add("strictfp", 0);
    *call
}
