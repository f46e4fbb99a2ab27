//! `llvm.vp.*`: operations on the lanes that a mask and a length enable.

use super::Lowering;
use super::calls::CallSite;
use super::function::Body;
use super::instructions::{fast_math, format_of};
use super::intrinsics::{float_operation, int_operation};
use crate::program::Sign::{Signed, Unsigned};
use crate::program::{Addressing, Arithmetic, Basic, FloatOp, IntOp, LaneOp, Op, Orders, Slot};
use crate::value::LaneType;

/// Moving lanes by a length takes the square of their number in steps.
const MOVED_LANES: u32 = 64;

impl<'m> Body<'_, 'm> {
    /// False if it is not modelled. The last two arguments are the mask and the length.
    pub(super) fn predicated(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<bool> {
        let (out, [args @ .., length]) = (site.out, &site.args[..]) else { return Ok(false) };
        let (mask, args) = match (name, args) {
            ("splice", [args @ .., mask, _]) => (*mask, args),
            ("select" | "merge", [mask, args @ ..]) | (_, [args @ .., mask]) if !args.is_empty() => {
                (*mask, args)
            }
            _ => return Ok(false),
        };
        if matches!(name, "reverse" | "splice") && mask.len > MOVED_LANES {
            return Ok(false);
        }
        let (numbers, count) = (self.lane_numbers(mask.len, 32), self.number(mask.len.into()));
        let fits = self.compared(Unsigned, Orders::LESS | Orders::EQUAL, 32, [*length, count])?;
        self.emit(Op::Assume, Slot::default(), &[fits]);
        let is_within = self.compared(Unsigned, Orders::LESS, 32, [numbers, *length])?;
        let (no, poison) = (self.number(0), self.poison());
        let enabled = self.selected(is_within, mask, no)?;
        let addressing = if matches!(name, "load" | "store") {
            Addressing::Consecutive
        } else {
            Addressing::PointerPerLane
        };
        let result = match name {
            "load" | "gather" => {
                let ty = site.instruction.ty();
                let pointer = self.aligned_for(site, 0, if name == "load" { ty } else { ty.scalar() })?;
                return self
                    .masked_access(ty.scalar(), addressing, [pointer, enabled, poison], Some(out))
                    .map(|()| true);
            }
            "store" | "scatter" => {
                let ty = site.argument(0).ty();
                let pointer = self.aligned_for(site, 1, if name == "store" { ty } else { ty.scalar() })?;
                return self
                    .masked_access(ty.scalar(), addressing, [pointer, enabled, args[0]], None)
                    .map(|()| true);
            }
            "reverse" | "splice" => {
                let (first, mut moved) = (args[0], poison);
                // The length that decides which lane goes where.
                let (length, offset) = match name {
                    "splice" => (site.args[4], Some(site.argument(2).as_int().unwrap_or(0) as i32)),
                    _ => (*length, None),
                };
                for count in 1..=first.len {
                    let lanes = first.part(0, count).range();
                    let lanes: Vec<_> = match offset {
                        None => lanes.rev().collect(),
                        Some(offset) => {
                            let start = if offset < 0 { count as i32 + offset } else { offset };
                            lanes
                                .chain(args[1].range())
                                .skip(usize::try_from(start).unwrap_or(usize::MAX))
                                .collect()
                        }
                    };
                    let rest = std::iter::repeat(poison.start as usize);
                    let candidate = self.picked(lanes.into_iter().chain(rest).take(first.len as usize))?;
                    let count = self.number(count.into());
                    let is_it = self.compared(Unsigned, Orders::EQUAL, 32, [length, count])?;
                    moved = self.selected(is_it, candidate, moved)?;
                }
                self.selected(enabled, moved, poison)?
            }
            "merge" => self.selected(enabled, args[0], args[1])?,
            "select" => {
                let chosen = self.selected(mask, args[0], args[1])?;
                self.selected(is_within, chosen, poison)?
            }
            _ => {
                let reduced = name.strip_prefix("reduce.");
                let Some(op) = self.predicated_operation(reduced.unwrap_or(name), site)? else {
                    return Ok(false);
                };
                if reduced.is_some() {
                    (0..mask.len).try_fold(args[0], |total, lane| {
                        let next = self.computed(op, &[total, args[1].part(lane, 1)])?;
                        self.selected(enabled.part(lane, 1), next, total)
                    })?
                } else {
                    let mut args = args.to_vec();
                    if let LaneOp::Int { op: IntOp::Divide(_) | IntOp::Remainder(_), .. } = op {
                        let one = self.number(1);
                        args[1] = self.selected(enabled, args[1], one)?;
                    }
                    let all = self.computed(op, &args)?;
                    self.selected(enabled, all, poison)?
                }
            }
        };
        self.copy(out, result.range());
        self.apply_fast_math(*site.instruction, out).map(|()| true)
    }

    fn predicated_operation(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<Option<LaneOp>> {
        let (from, to) = (self.unit.kind(site.argument(0).ty())?, self.unit.kind(site.instruction.ty())?);
        if let LaneType::Float(format) = from {
            let op = match name {
                "fadd" => Some(FloatOp::Exact(Arithmetic::Add)),
                "fsub" => Some(FloatOp::Exact(Arithmetic::Sub)),
                "fmul" => Some(FloatOp::Exact(Arithmetic::Mul)),
                "fdiv" => Some(FloatOp::Exact(Arithmetic::Div)),
                "frem" => Some(FloatOp::Exact(Arithmetic::Rem)),
                "fneg" => Some(FloatOp::Negate),
                "fpext" | "fptrunc" => Some(FloatOp::Convert(format_of(to)?)),
                _ => float_operation(name, to.width()),
            };
            return Ok(op.map(|op| LaneOp::Float { op, format, flags: fast_math(*site.instruction) }));
        }
        let op = match name {
            "sub" => Some(IntOp::Wrapping(Basic::Sub)),
            "shl" => Some(IntOp::Wrapping(Basic::Shl)),
            "lshr" => Some(IntOp::ShiftRight(Unsigned)),
            "ashr" => Some(IntOp::ShiftRight(Signed)),
            "udiv" => Some(IntOp::Divide(Unsigned)),
            "sdiv" => Some(IntOp::Divide(Signed)),
            "urem" => Some(IntOp::Remainder(Unsigned)),
            "srem" => Some(IntOp::Remainder(Signed)),
            "trunc" => Some(IntOp::Truncate(to.width())),
            "zext" => Some(IntOp::Extend(Unsigned, to.width())),
            "sext" => Some(IntOp::Extend(Signed, to.width())),
            // These take a flag too.
            "abs" | "ctlz" | "cttz" => None,
            _ => int_operation(name, to.width()),
        };
        Ok(op.filter(|_| !from.is_pointer()).map(|op| LaneOp::int(op, from.width())))
    }
}
