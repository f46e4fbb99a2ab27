//! Small steps from which an intrinsic without an operation of its own is put together.

use super::Lowering;
use super::calls::CallSite;
use super::function::Body;
use crate::bits::Bits;
use crate::program::{Addressing, IntOp, LaneOp, Offsets, Op, Orders, Predicate, Promises, Sign, Slot};
use crate::value::{Origin, Scalar};

impl<'m> Body<'_, 'm> {
    pub(super) fn int(&mut self, op: IntOp, width: u32, args: &[Slot]) -> Lowering<Slot> {
        self.computed(LaneOp::int(op, width), args)
    }

    pub(super) fn compared(
        &mut self,
        sign: Sign,
        orders: Orders,
        width: u32,
        args: [Slot; 2],
    ) -> Lowering<Slot> {
        self.int(IntOp::Compare(Predicate { sign, orders }), width, &args)
    }

    /// A register that holds `value` at this width, for all lanes.
    pub(super) fn signed(&mut self, value: i64, width: u32) -> Slot {
        self.constant(Scalar::new(Bits::from_signed(value, width)))
    }

    pub(super) fn poison(&mut self) -> Slot {
        self.constant(Scalar::poison(Origin::CONSTANT))
    }

    pub(super) fn selected(&mut self, condition: Slot, yes: Slot, no: Slot) -> Lowering<Slot> {
        let out = self.temporary(condition.len.max(yes.len).max(no.len))?;
        Ok(self.emit(Op::Select, out, &[condition, yes, no]))
    }

    /// These registers in a row.
    pub(super) fn picked(&mut self, registers: impl IntoIterator<Item = usize>) -> Lowering<Slot> {
        let registers: Vec<_> = registers.into_iter().collect();
        let out = self.temporary(registers.len() as u32)?;
        self.copy(out, registers);
        Ok(out)
    }

    /// The addresses that lie `indices` times `stride` after `base`.
    pub(super) fn indexed(&mut self, base: Slot, indices: Slot, width: u32, stride: u64) -> Lowering<Slot> {
        let steps = vec![(width, stride)];
        let offsets = Offsets { steps, in_bounds: false, no_signed_wrap: false, no_unsigned_wrap: false };
        let out = self.temporary(base.len.max(indices.len))?;
        Ok(self.emit(Op::Offset(Box::new(offsets)), out, &[base, indices]))
    }

    /// A pointer argument, which without `align` has the alignment of the type that is accessed.
    pub(super) fn aligned_for(
        &mut self,
        site: &CallSite<'m>,
        position: usize,
        ty: irmut_ir::Type<'m>,
    ) -> Lowering<Slot> {
        let is_stated = site.instruction.attributes(irmut_ir::Slot::Parameter(position)).has("align");
        let promises = Promises {
            align: if is_stated { 0 } else { self.unit.module.align_of(ty) },
            ..Promises::default()
        };
        let pointer = self.unit.ty(site.argument(position).ty())?;
        self.promised(promises, &pointer, site.args[position], None)
    }

    /// Loads into `out`, or without it stores. `args` are the pointers, the mask and the values.
    pub(super) fn masked_access(
        &mut self,
        lane: irmut_ir::Type<'m>,
        addressing: Addressing,
        args: [Slot; 3],
        out: Option<Slot>,
    ) -> Lowering {
        if !self.unit.kind(lane)?.width().is_multiple_of(8) {
            return Err(crate::Reason::unsupported("a masked access to lanes that do not fill bytes"));
        }
        // `align` has already made a misaligned pointer poison.
        let element = self.unit.transfer(lane, 1, false)?;
        self.emit(Op::Masked { store: out.is_none(), addressing, element }, out.unwrap_or_default(), &args);
        Ok(())
    }
}
