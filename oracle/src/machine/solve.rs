//! Works back from a branch to edits of the input that may send it another way.

use super::Machine;
use crate::bits::Bits;
use crate::compute::{Computed, integer};
use crate::inputs::{Edit, Spot};
use crate::program::{Function, Instruction, IntFlags, IntOp, LaneOp, Op};
use crate::random::mix;
use crate::value::{LaneType, Scalar};

/// How far back a register's definition is looked for, and through how many operations.
const LOOKBACK: usize = 48;
const DEPTH: u32 = 6;
/// Forks that one run notes in the function itself, and in all together. The first are dear.
const FORK_LIMITS: [usize; 2] = [8, 24];
const EDIT_LIMIT: usize = 8;

/// A function's state at one of its instructions.
#[derive(Clone, Copy)]
pub(super) struct Scene<'s> {
    pub function: &'s Function,
    pub registers: &'s [Scalar],
    pub at: usize,
}

impl<'s> Scene<'s> {
    /// The instruction that computes a register, and the scene there.
    fn definition(self, register: usize) -> Option<(&'s Instruction, Self)> {
        let computes = |&at: &usize| self.function.code[at].out.range() == (register..register + 1);
        let at = (self.at.saturating_sub(LOOKBACK)..self.at).rev().find(computes)?;
        Some((&self.function.code[at], Self { at, ..self }))
    }

    /// The values that its test could have, and the block that each leads to.
    fn ways(self) -> Vec<(Bits, Option<u32>)> {
        match &self.function.code[self.at].op {
            Op::Branch(edges) => vec![(1.into(), Some(edges[0].block)), (0.into(), Some(edges[1].block))],
            Op::Switch { cases, default } => {
                let unlisted = (0..).map(Bits::from).find(|value| cases.iter().all(|case| case.0 != *value));
                let listed = cases.iter().map(|(value, edge)| (value.clone(), Some(edge.block)));
                listed.chain(unlisted.map(|value| (value, Some(default.block)))).collect()
            }
            _ => vec![(1.into(), None)],
        }
    }
}

impl Machine<'_> {
    /// Notes ways into the blocks that the branch does not take, and that the guide wants.
    pub(super) fn plan_forks(&mut self, scene: Scene, taken: u32) {
        let is_wanted = |machine: &Self, block: u32| {
            let (Some(guide), Some(trail)) = (machine.guide, &machine.notes.trail) else { return false };
            let limit = FORK_LIMITS[usize::from(machine.frames.len() == 1)];
            block != taken
                && !guide.settled.contains(block)
                && trail.forks.len() < limit
                && trail.forks.iter().all(|fork| fork.0 != block)
        };
        if matches!(&scene.function.code[scene.at].op, Op::Branch(edges) if !edges.iter().any(|edge| is_wanted(self, edge.block)))
        {
            return;
        }
        for (value, block) in scene.ways() {
            if let Some(block) = block.filter(|&block| is_wanted(self, block)) {
                let edits = self.edits_for(scene, value);
                self.notes.trail.iter_mut().for_each(|trail| trail.forks.push((block, edits.clone())));
            }
        }
    }

    /// Notes that the landing pad of an `invoke` that returned is entered if the last callee unwinds.
    pub(super) fn plan_unwinding(&mut self, pad: u32) {
        if let (Some(guide), Some(trail)) = (self.guide, &mut self.notes.trail)
            && let Some(call) = trail.last_call
            && !guide.settled.contains(pad)
            && trail.forks.iter().all(|fork| fork.0 != pad)
        {
            let edit = Edit::Set { spot: Spot::Unwinds(call), kind: LaneType::Int(1), value: Scalar::new(1) };
            trail.forks.push((pad, vec![edit]));
        }
    }

    /// Notes a way to avoid what came after the last test, unless a callee has found one.
    pub(super) fn plan_retreat(&mut self, scene: Scene) {
        let Some(trail) = self.notes.trail.as_ref().filter(|trail| trail.retreats.is_empty()) else { return };
        let tested = &scene.registers[scene.function.code[scene.at].args[0].start as usize];
        let mut others: Vec<_> = scene.ways().into_iter().filter(|way| way.0 != tested.bits).collect();
        if !others.is_empty() {
            let edits = self.edits_for(scene, others.swap_remove(trail.salt as usize % others.len()).0);
            self.notes.trail.iter_mut().for_each(|trail| trail.retreats = edits.clone());
        }
    }

    fn edits_for(&self, scene: Scene, value: Bits) -> Vec<Edit> {
        let (tested, mut edits) = (scene.function.code[scene.at].args[0].start as usize, Vec::new());
        let kind = LaneType::Int(
            value.length().max(scene.registers[tested].bits.length()).next_power_of_two().max(8),
        );
        self.solve(scene, tested, kind, &Scalar::new(value), DEPTH, &mut edits);
        edits
    }

    /// Adds edits of which each may give the register the value `wanted`.
    fn solve(
        &self,
        scene: Scene,
        register: usize,
        kind: LaneType,
        wanted: &Scalar,
        depth: u32,
        edits: &mut Vec<Edit>,
    ) {
        let held = &scene.registers[register];
        if held.bits == wanted.bits || edits.len() >= EDIT_LIMIT {
            return;
        }
        let Some((Instruction { op, args, .. }, scene)) = scene.definition(register).filter(|_| depth > 0)
        else {
            return edits.extend(self.edit_of_leaf(held, kind, wanted));
        };
        let operand = |side: usize| &scene.registers[args[side].start as usize];
        let mut follow = |side: usize, kind: LaneType, wanted: &Scalar| {
            self.solve(scene, args[side].start as usize, kind, wanted, depth - 1, edits)
        };
        let pointer = self.pointer_kind();
        match op {
            Op::Lanewise(LaneOp::Int { op, width, .. }) if args.len() <= 2 => {
                for side in 0..args.len() {
                    let other = &operand(args.len() - 1 - side).bits;
                    if let Some(value) =
                        inverse(*op, *width, side, [&operand(side).bits, other], [&held.bits, &wanted.bits])
                    {
                        follow(side, LaneType::Int(*width), &Scalar::new(value));
                    }
                }
            }
            Op::Lanewise(LaneOp::Float { format, .. }) if args.len() == 2 => {
                (0..2).for_each(|side| follow(side, LaneType::Float(*format), operand(1 - side)))
            }
            Op::ComparePointers(predicate, _) => {
                // The elements between two pointers most often have one of these sizes.
                let gap: u64 = [8, 16, 24, 32, 48, 64, 96][self.salt(scene) % 7];
                for side in 0..2 {
                    let other = operand(1 - side);
                    let gives_it = |candidate: &Scalar| {
                        let order = candidate.address().cmp(&other.address());
                        predicate.orders.admit(Some(if side == 0 { order } else { order.reverse() }))
                            != wanted.is_null()
                    };
                    let candidates = [0, gap, gap.wrapping_neg()].map(|gap: u64| self.advance(other, gap));
                    candidates
                        .into_iter()
                        .find(gives_it)
                        .into_iter()
                        .for_each(|candidate| follow(side, pointer, &candidate));
                }
            }
            Op::Distance(_) => {
                follow(0, pointer, &self.advance(operand(1), wanted.address()));
                follow(1, pointer, &self.advance(operand(0), wanted.address().wrapping_neg()));
            }
            Op::Offset(_) => {
                let base = self.advance(wanted, operand(0).address().wrapping_sub(held.address()));
                follow(0, pointer, &base);
            }
            Op::Select => {
                follow(0, LaneType::Int(1), &Scalar::new(operand(0).bits.is_zero()));
                follow(if operand(0).bits.is_zero() { 2 } else { 1 }, kind, wanted);
            }
            Op::Promise(..) | Op::Freeze(_) | Op::IntToPointer => follow(0, kind, wanted),
            Op::PointerToInt { .. } => follow(0, pointer, wanted),
            Op::Permute(sources) => {
                let sources = sources.iter().flatten();
                sources.for_each(|&source| self.solve(scene, source as usize, kind, wanted, depth - 1, edits))
            }
            _ => edits.extend(self.edit_of_leaf(held, kind, wanted)),
        }
    }

    fn salt(&self, scene: Scene) -> usize {
        mix(self.notes.trail.as_ref().map_or(0, |trail| trail.salt), scene.at as u64) as usize
    }

    /// Moves the part of the input that `held` depends on as far as `held` should move.
    fn edit_of_leaf(&self, held: &Scalar, kind: LaneType, wanted: &Scalar) -> Option<Edit> {
        let (spot, own_kind, old) = self.notes.trail.as_ref()?.source_of(held, kind)?;
        let (width, own_width) = (kind.width(), own_kind.width());
        let step = wanted.bits.wrapping_add(&held.bits.negate(width), width).resize_signed(width, own_width);
        let moved = old.bits.wrapping_add(&step, own_width);
        let value = match (own_kind, wanted.provenance.object()) {
            (LaneType::Pointer(_), _) if wanted.is_null() => Scalar::null(),
            (LaneType::Pointer(_), Some(object)) if object < self.memory.shared => {
                Scalar::pointer(moved.low(), crate::value::Provenance::of(object))
            }
            (LaneType::Pointer(_), _) => {
                return Some(Edit::NewObject { spot, kind: own_kind, size: 0, align: 1 });
            }
            _ => Scalar::new(moved),
        };
        Some(Edit::Set { spot, kind: own_kind, value })
    }
}

/// A value for operand `side` that gives the result `wanted`, or else at least another than `held`.
fn inverse(
    op: IntOp,
    width: u32,
    side: usize,
    [own, other]: [&Bits; 2],
    [held, wanted]: [&Bits; 2],
) -> Option<Bits> {
    let (own, other, held, goal) = (own.low(), other.low(), held.low(), wanted.low());
    let near = [other, other.wrapping_add(1), other.wrapping_sub(1)];
    let moved = [
        own ^ held ^ goal,
        own.wrapping_add(goal.wrapping_sub(held)),
        own.wrapping_sub(goal.wrapping_sub(held)),
        goal,
        goal.wrapping_shl(other as u32),
        goal.wrapping_shr(other as u32),
        goal.wrapping_mul(other),
        goal.checked_div(other).unwrap_or(0),
        own | other,
    ];
    let extremes = [0, 1, u64::MAX, u64::MAX >> 1 >> 64u32.saturating_sub(width)];
    let likeliest = if matches!(op, IntOp::Compare(_)) { &near[..] } else { &moved };
    let candidates = likeliest.iter().chain(&extremes).map(|&value| Bits::from(value).truncate(width));
    let other = Bits::from(other);
    let result = |candidate: &Bits| {
        let is_unary = matches!(op, IntOp::Truncate(_) | IntOp::Extend(..));
        let [a, b] = if side == 0 || is_unary { [candidate, &other] } else { [&other, candidate] };
        match integer::compute(op, width, IntFlags::empty(), [a, b, b]) {
            Computed::Value(bits) => Some(bits.low()),
            _ => None,
        }
    };
    let exact = candidates.clone().find(|candidate| result(candidate) == Some(goal));
    exact.or_else(|| {
        candidates.clone().find(|candidate| result(candidate).is_some_and(|result| result != held))
    })
}
