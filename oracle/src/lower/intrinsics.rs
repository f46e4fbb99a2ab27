//! Target-independent intrinsics.

use irmut_ir::Value;

use super::Lowering;
use super::calls::CallSite;
use super::function::Body;
use super::instructions::{fast_math, format_of};
use crate::compute::format::Format;
use crate::machine::library::Library;
use crate::program::Sign::{Signed, Unsigned};
use crate::program::{
    Addressing, Arithmetic, Basic, FixedPoint, FloatOp, IntFlags, IntOp, LaneOp, Manner, NanRule, Op, Orders,
    OutOfRange, Predicate, Rounding, Sign, Slot,
};
use crate::random::mix;
use crate::value::LaneType;
use crate::verdict::Reason;

pub(super) fn does_nothing(name: &str) -> bool {
    let name = name.trim_start_matches("llvm.");
    name.starts_with("dbg.")
        || matches!(
            name,
            "donothing"
                | "sideeffect"
                | "pseudoprobe"
                | "prefetch"
                | "fake.use"
                | "pcmarker"
                | "codeview.annotation"
                | "reloc.none"
                | "var.annotation"
        )
}

/// Whether passes know no more of it than of a declared function with its attributes.
pub(super) fn is_like_a_declaration(name: &str) -> bool {
    let name = name.trim_start_matches("llvm.");
    matches!(
        name,
        "debugtrap"
            | "readcyclecounter"
            | "readsteadycounter"
            | "clear_cache"
            | "thread.pointer"
            | "x86.sse2.pause"
    )
}

/// Whether it gives either value of an `i1`, whatever its arguments.
pub(super) fn is_either_bit(name: &str) -> bool {
    name.starts_with("llvm.allow.") || name == "llvm.experimental.widenable.condition"
}

/// Splits `sadd` or `umin` into its sign and the rest.
fn signed_name(name: &str) -> Option<(Sign, &str)> {
    name.strip_prefix('s').map(|rest| (Signed, rest)).or(name.strip_prefix('u').map(|rest| (Unsigned, rest)))
}

fn basic(name: &str) -> Option<Basic> {
    [("add", Basic::Add), ("sub", Basic::Sub), ("mul", Basic::Mul), ("shl", Basic::Shl)]
        .into_iter()
        .find(|pair| pair.0 == name)
        .map(|pair| pair.1)
}

pub(super) fn int_operation(name: &str, result_width: u32) -> Option<IntOp> {
    Some(match (name, signed_name(name)) {
        ("and", _) => IntOp::And,
        ("or", _) => IntOp::Or,
        ("xor", _) => IntOp::Xor,
        ("add" | "mul", _) => IntOp::Wrapping(basic(name)?),
        ("abs", _) => IntOp::Abs,
        ("fshl", _) => IntOp::FunnelLeft,
        ("fshr", _) => IntOp::FunnelRight,
        ("ctpop", _) => IntOp::CountOnes,
        ("ctlz", _) => IntOp::LeadingZeros,
        ("cttz", _) => IntOp::TrailingZeros,
        ("bswap", _) => IntOp::SwapBytes,
        ("bitreverse", _) => IntOp::ReverseBits,
        ("clmul", _) => IntOp::CarrylessMultiply,
        (_, Some((sign, "min"))) => IntOp::Min(sign),
        (_, Some((sign, "max"))) => IntOp::Max(sign),
        (_, Some((sign, "cmp"))) => IntOp::ThreeWay(sign, result_width),
        (_, Some((sign, rest))) => IntOp::Saturating(basic(rest.strip_suffix(".sat")?)?, sign),
        _ => return None,
    })
}

/// Functions that the C library and the intrinsics know by one name. `width` is that of the
/// integer that the function takes or gives, if any.
pub(super) fn float_operation(name: &str, width: u32) -> Option<FloatOp> {
    let round = |rounding| FloatOp::Exact(Arithmetic::Round(rounding));
    let to_int = |sign, rounding, out_of_range| FloatOp::ToInt { sign, width, rounding, out_of_range };
    let extremum = |nans| FloatOp::Extremum { max: name.contains("max"), nans };
    Some(match name {
        "sqrt" => FloatOp::Exact(Arithmetic::Sqrt),
        "fma" => FloatOp::Exact(Arithmetic::Fma),
        "fmod" => FloatOp::Exact(Arithmetic::Rem),
        "fmuladd" => FloatOp::MulAdd,
        "fabs" => FloatOp::Abs,
        "copysign" => FloatOp::CopySign,
        "canonicalize" => FloatOp::Canonicalize,
        "floor" => round(Rounding::Down),
        "ceil" => round(Rounding::Up),
        "trunc" => round(Rounding::TowardZero),
        "rint" | "nearbyint" | "roundeven" => round(Rounding::NearestEven),
        "round" => round(Rounding::NearestAway),
        "lround" | "llround" => to_int(Signed, Rounding::NearestAway, OutOfRange::Arbitrary),
        "lrint" | "llrint" => to_int(Signed, Rounding::NearestEven, OutOfRange::Arbitrary),
        "fptosi.sat" => to_int(Signed, Rounding::TowardZero, OutOfRange::Saturate),
        "fptoui.sat" => to_int(Unsigned, Rounding::TowardZero, OutOfRange::Saturate),
        "minnum" | "maxnum" | "fmin" | "fmax" => extremum(NanRule::IgnoreQuiet),
        "minimum" | "maximum" | "fminimum" | "fmaximum" => extremum(NanRule::Propagate),
        "minimumnum" | "maximumnum" | "fminimum_num" | "fmaximum_num" => extremum(NanRule::Ignore),
        "ilogb" => FloatOp::IntegerLog(width),
        "powi" => FloatOp::PowInt(width),
        "ldexp" | "scalbn" | "scalbln" => FloatOp::Scale(width),
        _ => FloatOp::Inexact(super::library::inexact_function(name)?),
    })
}

impl<'m> CallSite<'m> {
    pub fn argument(&self, position: usize) -> Value<'m> {
        self.instruction.operand(position)
    }

    /// An `immarg`, zero-extended.
    pub fn immediate(&self, position: usize) -> Lowering<u64> {
        super::constants::bits_of(self.argument(position)).map(|bits| bits.saturated())
    }
}

impl<'m> Body<'_, 'm> {
    pub(super) fn intrinsic(&mut self, full_name: &str, site: &CallSite<'m>) -> Lowering {
        let name = full_name.trim_start_matches("llvm.");
        let CallSite { args, out, .. } = site;
        let block = |function| Ok(Op::Library { function, volatile: site.immediate(3)? != 0, result: None });
        let op = match name {
            "assume" => Op::Assume,
            "trap" | "ubsantrap" => Op::Trap,
            "lifetime.start" | "lifetime.end" => return self.lifetime(name == "lifetime.start", site),
            "memcpy" | "memcpy.inline" => block(Library::Copy)?,
            "memmove" => block(Library::Move)?,
            "memset" | "memset.inline" => block(Library::Set)?,
            "memcpy.element.unordered.atomic" => return self.atomic_block(Library::Copy, site),
            "memmove.element.unordered.atomic" => return self.atomic_block(Library::Move, site),
            "memset.element.unordered.atomic" => return self.atomic_block(Library::Set, site),
            "experimental.memset.pattern" if site.immediate(3)? == 0 => {
                let ty = site.argument(1).ty();
                Op::Fill(self.unit.transfer(ty, 1, false)?, self.unit.footprint(ty)?.allocated)
            }
            "load.relative" => return self.relative_address(site),
            "convert.to.fp16" | "convert.from.fp16" => {
                let [from, to] = [site.argument(0).ty(), site.instruction.ty()]
                    .map(|ty| self.unit.kind(ty).map(|kind| format_of(kind).unwrap_or(Format::HALF)));
                Op::Lanewise(LaneOp::Float {
                    op: FloatOp::Convert(to?),
                    format: from?,
                    flags: fast_math(*site.instruction),
                })
            }
            "ptrmask" => Op::MaskPointer,
            "objectsize" => {
                let width = self.unit.kind(site.instruction.ty())?.width();
                Op::ObjectSize(crate::bits::Bits::ones(if site.immediate(1)? == 0 { width } else { 0 }))
            }
            "is.constant" => Op::EitherBit,
            "stacksave" => Op::SaveStack,
            "stackrestore" => Op::RestoreStack,
            "va_start" => {
                if !super::variadic::is_opaque(self.unit.module, site.instruction) {
                    self.unit.idealise("a va_list that is not just read in the order of the arguments");
                }
                Op::StartVariadic(self.unit.variadic_list()?)
            }
            "va_end" => Op::EndVariadic,
            "va_copy" => Op::CopyVariadic(self.unit.variadic_list()?),
            "eh.typeid.for" => {
                self.unit.idealise("exceptions");
                // Any number will do that differs between types and not between the sides.
                let id = site.argument(0).name().bytes().fold(0, |id, byte| mix(id, byte.into())) >> 34 | 1;
                self.remember(LaneType::Int(32), &id.into());
                Op::Permute(vec![Some(self.number(id).start)])
            }
            "invariant.start" | "invariant.end" => {
                self.emit(
                    Op::Invariant { starts: name.ends_with("start") },
                    Slot::default(),
                    &args[args.len() - 1..],
                );
                return Ok(());
            }
            _ if name.starts_with("masked.") => return self.masked(name, site),
            _ => {
                let is_known =
                    if let Some(name) = name.trim_start_matches("experimental.").strip_prefix("vp.") {
                        self.predicated(name, site)?
                    } else if name.starts_with("x86.") {
                        self.x86(name, site)?
                    } else {
                        self.fixed_point(name, site)?
                            || self.rearrangement(name, site)?
                            || self.pair_of_results(name, site)?
                            || self.arithmetic(name, site)?
                            || self.vector_intrinsic(name, site)?
                    };
                return if is_known { Ok(()) } else { Err(Reason::unsupported(full_name)) };
            }
        };
        self.emit(op, *out, args);
        Ok(())
    }

    fn atomic_block(&mut self, function: Library, site: &CallSite<'m>) -> Lowering {
        self.emit(Op::Manner(Manner::Unordered), Slot::default(), &[]);
        self.emit(Op::Library { function, volatile: false, result: None }, site.out, &site.args);
        self.emit(Op::Manner(Manner::Plain), Slot::default(), &[]);
        Ok(())
    }

    fn lifetime(&mut self, starts: bool, site: &CallSite<'m>) -> Lowering {
        let index = site.instruction.argument_index(0);
        let object = site.argument(index);
        // An older LLVM takes any pointer, with a meaning that depends on what stack colouring can work out.
        let is_alloca = object.as_instruction().is_some_and(|slot| slot.opcode() == irmut_ir::Opcode::Alloca);
        if !is_alloca && object.kind() != irmut_ir::ValueKind::Poison {
            return Err(Reason::unsupported("a lifetime marker on what is not an alloca"));
        }
        self.emit(Op::Lifetime { starts }, site.out, &[site.args[index]]);
        Ok(())
    }

    fn masked(&mut self, name: &str, site: &CallSite<'m>) -> Lowering {
        let (store, addressing) = match name.trim_start_matches("masked.") {
            "load" => (false, Addressing::Consecutive),
            "store" => (true, Addressing::Consecutive),
            "gather" => (false, Addressing::PointerPerLane),
            "scatter" => (true, Addressing::PointerPerLane),
            "expandload" => (false, Addressing::Compressed),
            "compressstore" => (true, Addressing::Compressed),
            _ => return Err(Reason::unsupported(format!("llvm.{name}"))),
        };
        let positions = if store { [1, 2, 0] } else { [0, 1, 2] };
        let [pointer, mask, values] = positions.map(|position| site.instruction.argument_index(position));
        let lane = site.argument(values).ty().scalar();
        let args = [pointer, mask, values].map(|position| site.args[position]);
        self.masked_access(lane, addressing, args, (!store).then_some(site.out))?;
        self.apply_fast_math(*site.instruction, site.out)
    }

    /// Intrinsics that only move or number lanes. False for any other, as with the two below.
    fn rearrangement(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<bool> {
        let CallSite { args, out, .. } = site;
        let (out, lanes) = (*out, out.len as usize);
        let all = || args.iter().flat_map(|slot| slot.range());
        let part_start = |body: &mut Self, part: Value<'m>, position, whole: Slot, len: u32| {
            let factor = if part.ty().is_scalable() { body.unit.vscale() } else { 1 };
            let start = site.immediate(position)?.saturating_mul(factor.into());
            (start.saturating_add(len.into()) <= whole.len.into())
                .then_some(start as u32)
                .ok_or(Reason::unsupported("a subvector beyond the vector's end"))
        };
        match name {
            "expect"
            | "expect.with.probability"
            | "ssa.copy"
            | "preserve.static.offset"
            | "arithmetic.fence"
            | "annotation"
            | "ptr.annotation"
            | "threadlocal.address"
            | "launder.invariant.group"
            | "strip.invariant.group" => self.copy(out, args[0].range()),
            "experimental.vector.compress" => _ = self.emit(Op::Compress, out, args),
            "vector.reverse" => self.copy(out, args[0].range().rev()),
            "vector.splice.left" | "vector.splice.right" => {
                let shift = (site.immediate(2)? as usize).min(lanes);
                self.copy(
                    out,
                    all().skip(if name.ends_with("left") { shift } else { lanes - shift }).take(lanes),
                );
            }
            "vector.extract" => {
                let start = part_start(self, *site.instruction, 1, args[0], out.len)?;
                self.copy(out, args[0].part(start, out.len).range());
            }
            "vector.insert" => {
                let start = part_start(self, site.argument(1), 2, out, args[1].len)?;
                self.splice(out, args[0], start, args[1]);
            }
            _ if name.starts_with("vector.interleave") => {
                self.copy(out, (0..lanes).map(|lane| args[lane % args.len()].lane(lane / args.len())))
            }
            _ if name.starts_with("vector.deinterleave") => {
                let ways = site.instruction.ty().member_count() as usize;
                self.copy(out, (0..ways).flat_map(|way| args[0].range().skip(way).step_by(ways)));
            }
            "vscale" | "stepvector" => {
                let width = self.unit.kind(site.instruction.ty())?.width();
                let vscale = u64::from(self.unit.vscale());
                let numbers =
                    if name == "vscale" { self.number(vscale) } else { self.lane_numbers(out.len, width) };
                let fits = |register: usize| self.registers[register].bits.length() <= width;
                self.emit(
                    Op::Permute(
                        numbers.range().map(|register| fits(register).then_some(register as u32)).collect(),
                    ),
                    out,
                    &[],
                );
            }
            "get.active.lane.mask" => {
                let width = self.unit.kind(site.argument(0).ty())?.width();
                let wide = width + 16;
                let numbers = self.lane_numbers(out.len, wide);
                let indices =
                    self.computed(LaneOp::int(IntOp::Wrapping(Basic::Add), wide), &[args[0], numbers])?;
                let below = IntOp::Compare(Predicate { sign: Unsigned, orders: Orders::LESS });
                let count = self.temporary(1)?;
                self.emit(Op::TripCount, count, &args[1..]);
                self.emit(Op::Lanewise(LaneOp::int(below, wide)), out, &[indices, count]);
            }
            _ => return Ok(false),
        }
        self.apply_fast_math(*site.instruction, out)?;
        Ok(true)
    }

    fn fixed_point(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<bool> {
        let Some((sign, operation @ ("mul.fix" | "div.fix"))) = signed_name(name.trim_end_matches(".sat"))
        else {
            return Ok(false);
        };
        let width = self.unit.kind(site.instruction.ty())?.width();
        let op = FixedPoint {
            divides: operation == "div.fix",
            sign,
            scale: site.immediate(2)? as u32,
            saturates: name.ends_with(".sat"),
        };
        // Which way it rounds is unspecified, and so a frozen bit for each lane.
        let lanes = site.out.len;
        let (open, rounds_up) = (self.temporary(lanes)?, self.temporary(lanes)?);
        self.registers[open.range()].fill(crate::value::Scalar::undef(1));
        self.emit(Op::Freeze(vec![LaneType::Int(1); lanes as usize]), rounds_up, &[open]);
        self.emit(
            Op::Lanewise(LaneOp::int(IntOp::Fixed(op), width)),
            site.out,
            &[site.args[0], site.args[1], rounds_up],
        );
        Ok(true)
    }

    fn pair_of_results(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<bool> {
        let ty = site.instruction.ty();
        if !ty.is_aggregate() || ty.member_count() != 2 || site.args.is_empty() {
            return Ok(false);
        }
        let (kind, second) = (self.unit.kind(site.argument(0).ty())?, self.unit.kind(ty.member(1))?);
        let float = |op| {
            format_of(kind).map(|format| LaneOp::Float { op, format, flags: fast_math(*site.instruction) })
        };
        let overflow = name
            .strip_suffix(".with.overflow")
            .and_then(signed_name)
            .and_then(|(sign, rest)| Some((sign, basic(rest)?)));
        let ops = match (name, overflow) {
            (_, Some((sign, basic))) => [IntOp::Wrapping(basic), IntOp::Overflows(basic, sign)]
                .map(|op| LaneOp::int(op, kind.width())),
            ("frexp", _) => [float(FloatOp::Significand)?, float(FloatOp::Exponent(second.width()))?],
            ("modf", _) => {
                [float(FloatOp::Fraction)?, float(FloatOp::Exact(Arithmetic::Round(Rounding::TowardZero)))?]
            }
            ("sincospi", _) => [
                float(FloatOp::Inexact(|x, _| libm::sin(x % 2.0 * std::f64::consts::PI)))?,
                float(FloatOp::Inexact(|x, _| libm::cos(x % 2.0 * std::f64::consts::PI)))?,
            ],
            ("sincos", _) => {
                [float(FloatOp::Inexact(|x, _| libm::sin(x)))?, float(FloatOp::Inexact(|x, _| libm::cos(x)))?]
            }
            _ => return Ok(false),
        };
        let half = site.out.len / 2;
        for (op, skip) in ops.into_iter().zip([0, half]) {
            self.emit(Op::Lanewise(op), site.out.part(skip, half), &site.args);
        }
        Ok(true)
    }

    fn arithmetic(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<bool> {
        if site.args.is_empty() || !site.instruction.ty().is_number() {
            return Ok(false);
        }
        let reduced = name.strip_prefix("vector.reduce.");
        let name = reduced.unwrap_or(name);
        let (kind, result) = (self.unit.kind(site.argument(0).ty())?, self.unit.kind(site.instruction.ty())?);
        let mut args = &site.args[..];
        let op = match kind {
            LaneType::Int(width) => {
                let Some(op) = int_operation(name, result.width()) else { return Ok(false) };
                let mut flags = IntFlags::empty();
                if matches!(op, IntOp::Abs | IntOp::LeadingZeros | IntOp::TrailingZeros) {
                    flags.set(IntFlags::EDGE_IS_POISON, site.immediate(1)? != 0);
                    args = &args[..1];
                }
                LaneOp::Int { op, width, flags }
            }
            LaneType::Float(format) => {
                let op = match name {
                    "fadd" => Some(FloatOp::Exact(Arithmetic::Add)),
                    "fmul" => Some(FloatOp::Exact(Arithmetic::Mul)),
                    "is.fpclass" => {
                        args = &args[..1];
                        Some(FloatOp::IsClass(site.immediate(1)? as u32))
                    }
                    _ => float_operation(name, self.integer_width(site)?),
                };
                let Some(op) = op else { return Ok(false) };
                LaneOp::Float { op, format, flags: fast_math(*site.instruction) }
            }
            LaneType::Pointer(_) => return Ok(false),
        };
        self.emit(if reduced.is_some() { Op::Reduce(op) } else { Op::Lanewise(op) }, site.out, args);
        Ok(true)
    }

    /// The width of a floating-point function's integer result, or else of its last argument.
    pub(super) fn integer_width(&mut self, site: &CallSite<'m>) -> Lowering<u32> {
        let ty = site.instruction.ty();
        Ok(self.unit.kind(if ty.is_int() { ty } else { site.argument(site.args.len() - 1).ty() })?.width())
    }
}
