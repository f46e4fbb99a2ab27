//! Instructions that touch memory or compute addresses.

use irmut_ir::{AtomicOp, Flags, Instruction, Opcode, SyncScope, TypeKind, Value};

use super::function::Body;
use super::instructions::format_of;
use super::{Lowering, Unit};
use crate::program::Sign::{Signed, Unsigned};
use crate::program::{
    Arithmetic, Basic, FastMath, FloatOp, IntFlags, IntOp, LaneOp, Manner, NanRule, Offsets, Op, Order,
    Ordering, Predicate, Promises, Slot, Transfer,
};
use crate::value::LaneType;
use crate::verdict::Reason;

impl<'m> Unit<'m> {
    /// The index and stride of each step of a `getelementptr`. A struct's member is no index, and
    /// its offset as the stride.
    pub(super) fn steps(&mut self, gep: Value<'m>) -> Lowering<Vec<(Option<Value<'m>>, u64)>> {
        let mut ty = gep.indexed_type();
        let mut steps = Vec::new();
        for index in gep.operands().skip(1) {
            let step = match ty.kind() {
                _ if steps.is_empty() => (Some(index), self.footprint(ty)?.allocated),
                TypeKind::Array { element, .. } => {
                    ty = element;
                    (Some(index), self.footprint(ty)?.allocated)
                }
                // Lanes are packed, whatever their alignment.
                TypeKind::Vector { element, .. } if self.kind(element)?.width().is_multiple_of(8) => {
                    ty = element;
                    (Some(index), self.footprint(ty)?.stored)
                }
                TypeKind::Struct => {
                    let member = index
                        .splat_value()
                        .and_then(Value::as_int)
                        .ok_or(Reason::unsupported("this struct index"))?;
                    let offset = self.member_offset(ty, member as u64)?;
                    ty = ty.member(member as u64);
                    (None, offset)
                }
                _ => return Err(Reason::unsupported(format!("getelementptr into {ty}"))),
            };
            steps.push(step);
        }
        Ok(steps)
    }
}

impl<'m> Body<'_, 'm> {
    pub(super) fn offset(&mut self, gep: Value<'m>, out: Slot) -> Lowering {
        let (mut args, mut steps) = (vec![self.slot(gep.operand(0))?], Vec::new());
        for (index, stride) in self.unit.steps(gep)? {
            let (slot, width) = match index {
                Some(index) => (self.slot(index)?, self.unit.kind(index.ty())?.width()),
                None => (self.number(1), 32),
            };
            args.push(slot);
            steps.push((width, stride));
        }
        let [in_bounds, no_signed_wrap, no_unsigned_wrap] =
            [Flags::INBOUNDS, Flags::NUSW, Flags::NUW].map(|flag| gep.flags().contains(flag));
        self.emit(
            Op::Offset(Box::new(Offsets {
                steps,
                in_bounds,
                no_signed_wrap: no_signed_wrap || in_bounds,
                no_unsigned_wrap,
            })),
            out,
            &args,
        );
        Ok(())
    }

    /// Tells other threads of a fence, or of an atomic access.
    pub(super) fn order(&mut self, instruction: Instruction<'m>, size: u64, pointer: &[Slot]) {
        let (mut ordering, can_fail) = (ordering_of(instruction), instruction.opcode() == Opcode::CmpXchg);
        // Fences in a row that have one scope are one fence, which orders all that any of them does.
        let scope = ordering & Ordering::SCOPE;
        let is_its_like = |other: &Instruction<'m>| {
            [instruction, *other].map(Instruction::opcode) == [Opcode::Fence; 2]
                && ordering_of(*other) & Ordering::SCOPE == scope
        };
        if instruction.next().is_some_and(|next| is_its_like(&next)) {
            return;
        }
        let earlier = std::iter::successors(instruction.previous(), |it| it.previous());
        ordering = earlier.take_while(is_its_like).map(ordering_of).fold(ordering, Ordering::union);
        let fence = |mut neighbours: &mut dyn Iterator<Item = Instruction<'m>>| {
            let is_memory = |it: &Instruction<'m>| it.has_side_effects() || it.opcode() == Opcode::Load;
            let fence = Iterator::find(&mut neighbours, is_memory)
                .filter(|it| it.opcode() == Opcode::Fence)
                .map(ordering_of);
            fence.filter(|fence| fence.contains(ordering & Ordering::SCOPE)).unwrap_or_default()
        };
        let before = fence(&mut std::iter::successors(instruction.previous(), |it| it.previous()));
        let after = fence(&mut std::iter::successors(instruction.next(), |it| it.next()));
        let fenced = ((before - Ordering::ACQUIRE) | (after - Ordering::RELEASE)) - Ordering::SCOPE;
        self.emit(
            Op::Order(Order { ordering, fenced: fenced.even_on_failure(), can_fail, size }),
            Slot::default(),
            pointer,
        );
    }

    pub(super) fn access(&mut self, instruction: Instruction<'m>, out: Slot) -> Lowering {
        let (opcode, align) = (instruction.opcode(), instruction.alignment().into());
        let args = self.slots(instruction.operands())?;
        if opcode == Opcode::Alloca {
            let element_size = self.unit.footprint(instruction.element_type())?.allocated;
            let starts_lifetime = |user: &Value| {
                user.as_instruction().and_then(Instruction::intrinsic) == Some("llvm.lifetime.start")
            };
            self.emit(
                Op::Alloca {
                    element_size,
                    align,
                    starts_dead: instruction.users().iter().any(starts_lifetime),
                },
                out,
                &args,
            );
            return Ok(());
        }
        let ty = match opcode {
            Opcode::Load => instruction.ty(),
            Opcode::Store => instruction.operand(0).ty(),
            _ => instruction.operand(1).ty(),
        };
        let manner = match (instruction.ordering(), opcode) {
            (irmut_ir::Ordering::NotAtomic, _) => Manner::Plain,
            (irmut_ir::Ordering::Unordered, _) => Manner::Unordered,
            _ if instruction.sync_scope() == SyncScope::SingleThread => Manner::Unordered,
            (_, Opcode::Load | Opcode::Store) => Manner::Atomic,
            _ => Manner::Update,
        };
        let invariant = instruction.has_metadata() && instruction.metadata_node("invariant.load").is_some();
        let transfer = |body: &mut Self| {
            body.unit
                .transfer(ty, align, instruction.is_volatile())
                .map(|transfer| Box::new(Transfer { manner, invariant, ..*transfer }))
        };
        if !matches!(instruction.ordering(), irmut_ir::Ordering::NotAtomic | irmut_ir::Ordering::Unordered) {
            let size = self.unit.footprint(ty)?.stored;
            self.order(instruction, size, &[args[usize::from(opcode == Opcode::Store)]]);
        }
        if opcode == Opcode::Store {
            let store = Op::Store(transfer(self)?);
            self.emit(store, out, &[args[1], args[0]]);
            return Ok(());
        }
        // With one thread, an atomic update is a load and a store.
        let (load, old) = (
            Op::Load(transfer(self)?),
            if opcode == Opcode::CmpXchg { out.part(0, out.len - 1) } else { out },
        );
        self.emit(load, old, &args[..1]);
        let new = match opcode {
            Opcode::AtomicRMW => match atomic_operation(instruction.atomic_op(), self.unit.kind(ty)?)? {
                Some(op) => self.computed(op, &[old, args[1]])?,
                None => args[1],
            },
            Opcode::CmpXchg if !ty.is_vector() => {
                let compare = match self.unit.kind(ty)? {
                    LaneType::Pointer(_) => Op::ComparePointers(Predicate::EQUAL, IntFlags::empty()),
                    kind => Op::Lanewise(LaneOp::int(IntOp::Compare(Predicate::EQUAL), kind.width())),
                };
                let (equal, new) = (self.emit(compare, out.part(1, 1), &[old, args[1]]), self.temporary(1)?);
                if instruction.is_weak() {
                    let works = self.temporary(1)?;
                    self.emit(Op::WeakSuccess, works, &[]);
                    self.emit(Op::Lanewise(LaneOp::int(IntOp::And, 1)), equal, &[equal, works]);
                }
                self.emit(Op::Select, new, &[equal, args[2], old])
            }
            Opcode::CmpXchg => return Err(Reason::unsupported("cmpxchg of a vector")),
            _ => {
                let (mut promises, ty) = (Promises::default(), self.unit.ty(ty)?);
                self.add_metadata(instruction, &mut promises)?;
                return self.promised(promises, &ty, out, Some(out)).map(drop);
            }
        };
        let store = Op::Store(transfer(self)?);
        self.emit(store, Slot::default(), &[args[0], new]);
        Ok(())
    }
}

fn ordering_of(instruction: Instruction<'_>) -> Ordering {
    use irmut_ir::Ordering::*;
    let own = match (instruction.ordering(), instruction.opcode()) {
        (NotAtomic | Unordered | Monotonic, _) => Ordering::empty(),
        (Acquire, _) => Ordering::ACQUIRE,
        (Release, _) => Ordering::RELEASE,
        (AcqRel, _) => Ordering::ACQUIRE | Ordering::RELEASE,
        (SeqCst, Opcode::Load) => Ordering::ACQUIRE | Ordering::TOTAL,
        (SeqCst, Opcode::Store) => Ordering::RELEASE | Ordering::TOTAL,
        (SeqCst, _) => Ordering::ACQUIRE | Ordering::RELEASE | Ordering::TOTAL,
    };
    let on_failure = match (instruction.opcode() == Opcode::CmpXchg).then(|| instruction.failure_ordering()) {
        Some(Acquire) => Ordering::FAILED_ACQUIRE,
        Some(SeqCst) => Ordering::FAILED_ACQUIRE | Ordering::FAILED_TOTAL,
        _ => Ordering::empty(),
    };
    let scope = match instruction.sync_scope() {
        SyncScope::SingleThread => Ordering::empty(),
        SyncScope::OfTheTarget => Ordering::SOME_THREADS,
        SyncScope::System => Ordering::SCOPE,
    };
    own | on_failure | scope
}

/// `None` for an exchange.
fn atomic_operation(op: AtomicOp, kind: LaneType) -> Lowering<Option<LaneOp>> {
    let int = |op| Ok(Some(LaneOp::int(op, kind.width())));
    let float = |op| Ok(Some(LaneOp::Float { op, format: format_of(kind)?, flags: FastMath::empty() }));
    match op {
        AtomicOp::Xchg => Ok(None),
        AtomicOp::Add => int(IntOp::Wrapping(Basic::Add)),
        AtomicOp::Sub => int(IntOp::Wrapping(Basic::Sub)),
        AtomicOp::And => int(IntOp::And),
        AtomicOp::Nand => int(IntOp::Nand),
        AtomicOp::Or => int(IntOp::Or),
        AtomicOp::Xor => int(IntOp::Xor),
        AtomicOp::Max => int(IntOp::Max(Signed)),
        AtomicOp::Min => int(IntOp::Min(Signed)),
        AtomicOp::UMax => int(IntOp::Max(Unsigned)),
        AtomicOp::UMin => int(IntOp::Min(Unsigned)),
        AtomicOp::UIncWrap => int(IntOp::IncrementWrap),
        AtomicOp::UDecWrap => int(IntOp::DecrementWrap),
        AtomicOp::USubCond => int(IntOp::SubtractIfNoBorrow),
        AtomicOp::USubSat => int(IntOp::Saturating(Basic::Sub, Unsigned)),
        AtomicOp::FAdd => float(FloatOp::Exact(Arithmetic::Add)),
        AtomicOp::FSub => float(FloatOp::Exact(Arithmetic::Sub)),
        AtomicOp::FMax | AtomicOp::FMin => {
            float(FloatOp::Extremum { max: op == AtomicOp::FMax, nans: NanRule::IgnoreQuiet })
        }
        AtomicOp::FMaximum | AtomicOp::FMinimum => {
            float(FloatOp::Extremum { max: op == AtomicOp::FMaximum, nans: NanRule::Propagate })
        }
    }
}
