//! One function: its registers, parameters and control flow.

use irmut_ir::{Block, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::bits_of;
use super::loops::BoundLoops;
use super::{Lowering, Unit, attributes, glossary};
use crate::bits::Bits;
use crate::program::{
    Arithmetic, Edge, FastMath, FloatOp, Function, Instruction, LaneOp, Op, Parameter, Promises, Reach, Slot,
    Type,
};
use crate::value::{LaneType, Origin, Scalar};
use crate::verdict::Reason;

const REGISTER_LIMIT: usize = 1 << 19;

pub(super) struct Body<'u, 'm> {
    pub unit: &'u mut Unit<'m>,
    pub registers: Vec<Scalar>,
    pub constants: Vec<(LaneType, Bits)>,
    slots: FxHashMap<Value<'m>, Slot>,
    code: Vec<Instruction>,
    /// Computes the constants that hold addresses.
    entry: Vec<Instruction>,
    is_on_entry: bool,
    site: Origin,
    /// The alias metadata of the instruction in hand.
    pub tag: u32,
    result_promises: Promises,
    returned: Option<Slot>,
    bound_loops: BoundLoops<'m>,
}

pub(super) fn lower<'m>(unit: &mut Unit<'m>, function: irmut_ir::Function<'m>) -> Function {
    let first_site = unit.next_site;
    let size = function.instructions().count();
    unit.next_site += size as u32;
    let mut lowered = attributes::outline(function, unit.signature_number(function.signature()));
    if function.is_declaration() {
        return lowered;
    }
    let first_block = function.blocks().next().map_or(0, |entry| unit.blocks[&entry]);
    lowered.blocks = first_block..first_block + function.blocks().count() as u32;
    let mut body = Body {
        unit,
        registers: Vec::with_capacity(4 * size),
        constants: Vec::with_capacity(size),
        slots: FxHashMap::with_capacity_and_hasher(2 * size, Default::default()),
        code: Vec::with_capacity(2 * size),
        entry: Vec::new(),
        is_on_entry: false,
        site: Origin(first_site),
        tag: 0,
        result_promises: Promises::default(),
        returned: None,
        bound_loops: BoundLoops::of(function),
    };
    match body.signature(function, &mut lowered) {
        Ok(()) => body.blocks(function, &lowered),
        Err(reason) => {
            lowered.obstacle = Some(reason.clone());
            body.emit(Op::Undecided(reason), Slot::default(), &[]);
        }
    }
    Function {
        named: Reach::named_in(&body.code),
        code: body.code,
        registers: body.registers,
        constants: body.constants,
        ..lowered
    }
}

impl<'m> Body<'_, 'm> {
    fn signature(&mut self, function: irmut_ir::Function<'m>, lowered: &mut Function) -> Lowering {
        if !matches!(self.unit.target.pointer_width, 32 | 64) || !self.unit.module.has_plain_pointers() {
            return Err(Reason::unsupported("pointers other than plain ones of 32 or 64 bits"));
        }
        let own = function.attributes(irmut_ir::Slot::Function).list();
        self.unchecked(attributes::doubt(&own).or_else(|| glossary::doubt_on_definition(&own)));
        lowered.result = self.unit.ty(function.return_type())?;
        self.result_promises = self.promises(&function.attributes(irmut_ir::Slot::Return).list())?;
        let mut unnamed = 0..;
        for (position, parameter) in function.parameters().enumerate() {
            let attributes = function.attributes(irmut_ir::Slot::Parameter(position)).list();
            self.unchecked(glossary::doubt_on_definition(&attributes));
            let name = Some(parameter.name())
                .filter(|name| !name.is_empty())
                .or_else(|| unnamed.next().map(|number| number.to_string()));
            let (slot, ty) = (self.slot(parameter)?, self.unit.ty(parameter.ty())?);
            if attributes::has(&attributes, "returned") && ty == lowered.result {
                self.returned = Some(slot);
            }
            let (promises, rules) = (self.promises(&attributes)?, self.pointer_rules(&attributes)?);
            lowered.parameters.push(Parameter { name: name.unwrap_or_default(), slot, ty, promises, rules });
        }
        Ok(())
    }

    fn blocks(&mut self, function: irmut_ir::Function<'m>, lowered: &Function) {
        if !(lowered.vscale_range.0..=lowered.vscale_range.1).contains(&self.unit.vscale) {
            self.unit.vscale();
            self.emit(
                Op::Undecided(Reason::unsupported("functions with different vscale_range")),
                Slot::default(),
                &[],
            );
        }
        if attributes::relaxes_floating_point(function) {
            self.emit(Op::Doubt(Reason::Loose), Slot::default(), &[]);
        }
        let mut starts = Vec::new();
        for block in function.blocks() {
            starts.push(self.code.len());
            for instruction in block.instructions() {
                let before = self.code.len();
                if let Err(reason) = self.instruction(instruction) {
                    self.code.truncate(before);
                    self.emit(Op::Undecided(reason), Slot::default(), &[]);
                }
                (self.site.0, self.tag) = (self.site.0 + 1, 0);
            }
        }
        let shift = self.entry.len();
        for edge in self.code.iter_mut().flat_map(|instruction| instruction.op.edges_mut()) {
            edge.to = starts[(edge.block - lowered.blocks.start) as usize] + shift;
        }
        self.code.splice(0..0, std::mem::take(&mut self.entry));
    }

    pub fn terminator(&mut self, instruction: irmut_ir::Instruction<'m>) -> Lowering {
        let successors = instruction.successors();
        let mut edge = |index: usize| self.edge(instruction.block(), successors[index]);
        let (op, operand) = match (instruction.opcode(), successors.len()) {
            (Opcode::Ret, _) if instruction.operand_count() > 0 => {
                return self.return_value(instruction.operand(0));
            }
            (Opcode::Ret, _) => (Op::Return, None),
            (Opcode::Unreachable, _) => (Op::Unreachable, None),
            (Opcode::Br, 1) | (Opcode::Invoke, _) => (Op::Jump(edge(0)?), None),
            (Opcode::IndirectBr, count) => (
                Op::IndirectBranch((0..count).map(edge).collect::<Lowering<_>>()?),
                Some(instruction.operand(0)),
            ),
            (Opcode::Resume, _) => {
                (Op::Resume(self.unit.ty(instruction.operand(0).ty())?.kinds()), Some(instruction.operand(0)))
            }
            (Opcode::Br, _) => (Op::Branch(Box::new([edge(0)?, edge(1)?])), Some(instruction.operand(0))),
            (Opcode::Switch, _) => {
                let default = Box::new(edge(0)?);
                let cases = instruction
                    .cases()
                    .into_iter()
                    .zip(1..)
                    .map(|((value, _), index)| Ok((bits_of(value)?, edge(index)?)));
                let cases: Vec<_> = cases.collect::<Lowering<_>>()?;
                let kind = self.unit.kind(instruction.operand(0).ty())?;
                cases.iter().for_each(|(bits, _)| self.remember(kind, bits));
                (Op::Switch { cases, default }, Some(instruction.operand(0)))
            }
            (other, _) => return Err(Reason::unsupported(other.name())),
        };
        let operand = operand.map(|operand| self.slot(operand)).transpose()?;
        self.emit(op, Slot::default(), operand.as_slice());
        Ok(())
    }

    fn return_value(&mut self, value: Value<'m>) -> Lowering {
        let (slot, ty) = (self.slot(value)?, self.unit.ty(value.ty())?);
        if let Some(returned) = self.returned {
            self.emit(Op::Returned, Slot::default(), &[returned, slot]);
        }
        let slot = self.promised(self.result_promises.clone(), &ty, slot, None)?;
        self.emit(Op::Return, Slot::default(), &[slot]);
        Ok(())
    }

    /// It has no place to go to until all blocks have been lowered.
    pub fn edge(&mut self, from: Block<'m>, to: Block<'m>) -> Lowering<Edge> {
        let mut moves = Vec::new();
        for phi in to.phis() {
            if let Some(index) = (0..phi.operand_count()).find(|&index| phi.incoming_block(index) == from) {
                moves.extend(self.slot(*phi)?.range().zip(self.slot(phi.operand(index))?.range()));
            }
        }
        let mut written = FxHashSet::default();
        let moves_overlap = moves.len() > 1
            && moves.iter().any(|(to, from)| {
                written.insert(to);
                written.contains(from)
            });
        Ok(Edge {
            to: 0,
            block: self.unit.blocks[&to],
            moves,
            moves_overlap,
            in_bound_loop: self.bound_loops.place_of(from, to),
        })
    }

    pub fn slot(&mut self, value: Value<'m>) -> Lowering<Slot> {
        if let Some(&slot) = self.slots.get(&value) {
            return Ok(slot);
        }
        let lanes = self.unit.ty(value.ty())?.lanes();
        let slot = self.temporary(lanes)?;
        if !matches!(value.kind(), irmut_ir::ValueKind::Instruction | irmut_ir::ValueKind::Argument) {
            self.materialise(value, slot)?;
        }
        self.slots.insert(value, slot);
        Ok(slot)
    }

    pub fn slots(&mut self, values: impl IntoIterator<Item = Value<'m>>) -> Lowering<Vec<Slot>> {
        values.into_iter().map(|value| self.slot(value)).collect()
    }

    pub fn temporary(&mut self, len: u32) -> Lowering<Slot> {
        let start = self.registers.len();
        if start + len as usize > REGISTER_LIMIT {
            return Err(Reason::Memory);
        }
        self.registers.resize(start + len as usize, Scalar::new(0));
        Ok(Slot { start: start as u32, len })
    }

    /// Returns `out`.
    pub fn emit(&mut self, mut op: Op, out: Slot, args: &[Slot]) -> Slot {
        if let Op::Lanewise(LaneOp::Float { op, flags, .. }) | Op::Reduce(LaneOp::Float { op, flags, .. }) =
            &mut op
        {
            self.note_float_use(*op, flags);
        }
        let lanes = args.iter().map(|slot| slot.len).fold(out.len, u32::max).max(1);
        let cost = match &op {
            Op::Lanewise(op) | Op::Reduce(op) => lanes.saturating_mul(cost_of(*op)),
            Op::Switch { cases, .. } => 1 + cases.len() as u32 / 8,
            _ => lanes,
        };
        let code = if self.is_on_entry { &mut self.entry } else { &mut self.code };
        code.push(Instruction { op, out, args: args.into(), site: self.site, cost, tag: self.tag });
        out
    }

    fn note_float_use(&mut self, op: FloatOp, flags: &mut FastMath) {
        let is_sum = matches!(op, FloatOp::Exact(Arithmetic::Add | Arithmetic::Sub));
        let is_product = matches!(op, FloatOp::Exact(Arithmetic::Mul | Arithmetic::Div) | FloatOp::MulAdd);
        if self.unit.may_reorder && (is_sum || is_product) {
            *flags |= FastMath::REWRITABLE;
        }
        let (floats, rounds) =
            (&mut self.unit.floats, !op.is_bitwise() && !matches!(op, FloatOp::Compare(_)));
        let is_loose_sum = is_sum && flags.contains(FastMath::REWRITABLE);
        floats.loose_sums |= is_loose_sum;
        floats.other_than_loose_sums |= rounds && !is_loose_sum && !matches!(op, FloatOp::FromInt { .. });
        floats.unconstrained |= rounds;
    }

    /// As [`Self::doubt`], for a promise that is not modelled. A target that adds one is inconclusive too.
    pub fn unchecked(&mut self, reason: Option<Reason>) {
        if let Some(reason) = reason {
            self.emit(Op::Unchecked(reason), Slot::default(), &[]);
        }
    }

    /// If there is a reason, makes a difference after this point inconclusive.
    pub fn doubt(&mut self, reason: Option<Reason>) {
        if let Some(reason) = reason {
            self.emit(Op::Doubt(reason), Slot::default(), &[]);
        }
    }

    pub fn on_entry(&mut self, emit: impl FnOnce(&mut Self) -> Lowering<Slot>) -> Lowering<Slot> {
        let was_on_entry = std::mem::replace(&mut self.is_on_entry, true);
        let result = emit(self);
        self.is_on_entry = was_on_entry;
        result
    }

    /// Computes `op` into new registers.
    pub fn computed(&mut self, op: LaneOp, args: &[Slot]) -> Lowering<Slot> {
        let out = self.temporary(args.iter().map(|slot| slot.len).max().unwrap_or(1))?;
        Ok(self.emit(Op::Lanewise(op), out, args))
    }

    pub fn copy(&mut self, out: Slot, from: impl IntoIterator<Item = usize>) {
        self.emit(Op::Permute(from.into_iter().map(|register| Some(register as u32)).collect()), out, &[]);
    }

    /// Where `value` is once it has been held to `promises`: in `out`, or else in new registers.
    pub fn promised(
        &mut self,
        promises: Promises,
        ty: &Type,
        value: Slot,
        out: Option<Slot>,
    ) -> Lowering<Slot> {
        let Some(kind) = ty.element().filter(|_| !promises.is_empty()) else { return Ok(value) };
        let out = out.map_or_else(|| self.temporary(value.len), Ok)?;
        Ok(self.emit(Op::Promise(Box::new(promises), kind), out, &[value]))
    }
}

/// Roughly the time that one lane takes, with an addition of machine words as 1.
fn cost_of(op: LaneOp) -> u32 {
    use crate::program::IntOp::{CarrylessMultiply, ReverseBits, SwapBytes};
    let words = |width: u32| width.div_ceil(64);
    match op {
        LaneOp::Int { op: CarrylessMultiply | ReverseBits | SwapBytes, width, .. } => {
            width.div_ceil(8) * words(width)
        }
        LaneOp::Int { width, .. } => match words(width.max(op.result().width())) {
            1 => 1,
            words => 8 + words * words / 16,
        },
        LaneOp::Float { format, .. } if format.width() > 64 => 24,
        LaneOp::Float { .. } => 2,
    }
}
