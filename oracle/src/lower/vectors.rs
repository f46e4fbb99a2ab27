//! Intrinsics that search vectors, count in histograms, or treat vectors as matrices.

use irmut_ir::{Instruction, Opcode};

use super::Lowering;
use super::calls::CallSite;
use super::function::Body;
use super::instructions::fast_math;
use super::intrinsics::int_operation;
use crate::program::Sign::Unsigned;
use crate::program::{Addressing, Arithmetic, Basic, FastMath, FloatOp, IntOp, LaneOp, Op, Orders, Slot};
use crate::value::LaneType;
use crate::verdict::Reason;

const ADD: IntOp = IntOp::Wrapping(Basic::Add);
/// The products in one multiplication of matrices.
const PRODUCT_LIMIT: u32 = 4096;

/// Whether nothing but the sum of a vector's lanes can ever be seen.
fn is_only_summed(vector: Instruction<'_>) -> bool {
    let (mut met, mut done) = (vec![vector], 0);
    while let Some(&value) = met.get(done) {
        done += 1;
        for user in value.users().into_iter().filter_map(|user| user.as_instruction()) {
            let adds = user.intrinsic().is_some_and(|name| name.ends_with("vector.partial.reduce.add"))
                || matches!(user.opcode(), Opcode::Phi | Opcode::Add) && user.flags().is_empty();
            match adds {
                true if !met.contains(&user) => met.push(user),
                false if user.intrinsic() != Some("llvm.vector.reduce.add") => return false,
                _ => {}
            }
        }
    }
    true
}

impl<'m> Body<'_, 'm> {
    /// False for any other intrinsic.
    pub(super) fn vector_intrinsic(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<bool> {
        let (args, out) = (&site.args[..], site.out);
        let width_of =
            |body: &Self, position: usize| body.unit.kind(site.argument(position).ty()).map(LaneType::width);
        let result = match name.trim_start_matches("experimental.") {
            "cttz.elts" => {
                let (width, zero) = (self.unit.kind(site.instruction.ty())?.width(), self.number(0));
                if u64::from(args[0].len).checked_shr(width).is_some_and(|high| high > 0) {
                    return Err(Reason::unsupported("a count of lanes that does not fit its type"));
                }
                let is_zero = self.compared(Unsigned, Orders::EQUAL, width_of(self, 0)?, [args[0], zero])?;
                let none =
                    if site.immediate(1)? == 0 { self.number(args[0].len.into()) } else { self.poison() };
                (0..args[0].len).rev().try_fold(none, |later, lane| {
                    let count = self.number(lane.into());
                    self.selected(is_zero.part(lane, 1), later, count)
                })?
            }
            "vector.extract.last.active" => (0..args[0].len).try_fold(args[2], |earlier, lane| {
                self.selected(args[1].part(lane, 1), args[0].part(lane, 1), earlier)
            })?,
            "vector.match" => {
                let (width, no) = (width_of(self, 0)?, self.number(0));
                let found = (0..args[1].len).try_fold(no, |found, lane| {
                    let is_equal =
                        self.compared(Unsigned, Orders::EQUAL, width, [args[0], args[1].part(lane, 1)])?;
                    self.int(IntOp::Or, 1, &[found, is_equal])
                })?;
                self.selected(args[2], found, no)?
            }
            "vector.partial.reduce.add" => {
                let shows_lanes = !is_only_summed(site.instruction);
                self.doubt(shows_lanes.then(|| Reason::unsupported("the lanes of a partial reduction")));
                let width = width_of(self, 0)?;
                (0..args[1].len / out.len).try_fold(args[0], |sum, part| {
                    self.int(ADD, width, &[sum, args[1].part(part * out.len, out.len)])
                })?
            }
            "get.vector.length" => {
                self.doubt(Some(Reason::unsupported("a vector length that the target chooses")));
                let vscale = if site.immediate(2)? == 0 { 1 } else { self.unit.vscale() };
                let most = self.number(site.immediate(1)? * u64::from(vscale));
                self.int(IntOp::Min(Unsigned), width_of(self, 0)?.max(64), &[args[0], most])?
            }
            "matrix.transpose" => {
                let [rows, columns] = [site.immediate(1)? as usize, site.immediate(2)? as usize];
                self.picked(
                    (0..rows * columns).map(|lane| args[0].lane(lane % columns * rows + lane / columns)),
                )?
            }
            "matrix.multiply" => self.matrix_product(site)?,
            "matrix.column.major.load" => return self.matrix_access(site, Some(out)).map(|()| true),
            "matrix.column.major.store" => return self.matrix_access(site, None).map(|()| true),
            other => {
                let Some(update) = other.strip_prefix("vector.histogram.") else { return Ok(false) };
                let width = width_of(self, 1)?;
                let Some(op) = int_operation(update, width) else { return Ok(false) };
                let pointers = self.aligned_for(site, 0, site.argument(1).ty())?;
                for lane in 0..args[0].len {
                    let (pointer, enabled, old) =
                        (pointers.part(lane, 1), args[2].part(lane, 1), self.temporary(1)?);
                    let ty = site.argument(1).ty();
                    self.masked_access(
                        ty,
                        Addressing::PointerPerLane,
                        [pointer, enabled, args[1]],
                        Some(old),
                    )?;
                    let new = self.int(op, width, &[old, args[1]])?;
                    self.masked_access(ty, Addressing::PointerPerLane, [pointer, enabled, new], None)?;
                }
                return Ok(true);
            }
        };
        self.copy(out, result.range());
        self.apply_fast_math(*site.instruction, out).map(|()| true)
    }

    /// Matrices lie column by column.
    fn matrix_product(&mut self, site: &CallSite<'m>) -> Lowering<Slot> {
        let (rows, inner, lanes) =
            (site.immediate(2)? as usize, site.immediate(3)? as usize, site.out.len as usize);
        if site.out.len.saturating_mul(inner as u32) > PRODUCT_LIMIT {
            return Err(Reason::Memory);
        }
        // The order of the additions is open.
        let flags = fast_math(*site.instruction) | FastMath::REWRITABLE;
        let [add, multiply] = match self.unit.kind(site.instruction.ty())? {
            LaneType::Float(format) => [Arithmetic::Add, Arithmetic::Mul].map(|op| LaneOp::Float {
                op: FloatOp::Exact(op),
                format,
                flags,
            }),
            kind => [Basic::Add, Basic::Mul].map(|op| LaneOp::int(IntOp::Wrapping(op), kind.width())),
        };
        let mut sum = None;
        for step in 0..inner {
            let left = self.picked((0..lanes).map(|lane| site.args[0].lane(step * rows + lane % rows)))?;
            let right = self.picked((0..lanes).map(|lane| site.args[1].lane(lane / rows * inner + step)))?;
            let product = self.computed(multiply, &[left, right])?;
            sum = Some(sum.map_or(Ok(product), |sum| self.computed(add, &[sum, product]))?);
        }
        sum.ok_or_else(|| Reason::unsupported("an empty matrix"))
    }

    fn matrix_access(&mut self, site: &CallSite<'m>, out: Option<Slot>) -> Lowering {
        let first = usize::from(out.is_none());
        if site.immediate(first + 2)? != 0 {
            return Err(Reason::unsupported("a volatile access to a matrix"));
        }
        let (values, ty) =
            out.map_or((site.args[0], site.argument(0).ty()), |out| (out, site.instruction.ty()));
        let (rows, size) = (site.immediate(first + 3)? as u32, self.unit.footprint(ty.scalar())?.allocated);
        let (stride, width) = (site.args[first + 1], self.unit.kind(site.argument(first + 1).ty())?.width());
        let (mut column, yes) = (self.aligned_for(site, first, ty.scalar())?, self.number(1));
        let all = self.picked(std::iter::repeat_n(yes.lane(0), rows as usize))?;
        for start in (0..values.len).step_by(rows.max(1) as usize) {
            let part = values.part(start, rows);
            self.masked_access(ty.scalar(), Addressing::Consecutive, [column, all, part], out.map(|_| part))?;
            column = self.indexed(column, stride, width, size)?;
        }
        Ok(())
    }

    /// `llvm.load.relative`.
    pub(super) fn relative_address(&mut self, site: &CallSite<'m>) -> Lowering {
        let width = self.unit.kind(site.argument(1).ty())?.width();
        let (place, offset) = (self.indexed(site.args[0], site.args[1], width, 1)?, self.temporary(1)?);
        let load = self.unit.transfer(self.unit.module.int_type(32), 4, false)?;
        self.emit(Op::Load(load), offset, &[place]);
        let address = self.indexed(site.args[0], offset, 32, 1)?;
        // It leads to another object.
        self.emit(Op::IntToPointer, site.out, &[address]);
        Ok(())
    }
}
