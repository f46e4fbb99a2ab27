//! The packed integer intrinsics of SSE2 to AVX-512 that have no mask.

use super::Lowering;
use super::calls::CallSite;
use super::function::Body;
use crate::program::Sign::{Signed, Unsigned};
use crate::program::{Basic, IntOp, Op, Orders, Sign, Slot};
use crate::value::LaneType;

const EXTENSIONS: [&str; 5] = ["x86.sse2.", "x86.ssse3.", "x86.sse41.", "x86.avx2.", "x86.avx512."];
const ADD: IntOp = IntOp::Wrapping(Basic::Add);
const MULTIPLY: IntOp = IntOp::Wrapping(Basic::Mul);
/// Shuffles, packs and horizontal operations work within parts of this many bits.
const PART: u32 = 128;

impl<'m> Body<'_, 'm> {
    /// False for any other intrinsic.
    pub(super) fn x86(&mut self, name: &str, site: &CallSite<'m>) -> Lowering<bool> {
        let name = EXTENSIONS.iter().find_map(|extension| name.strip_prefix(extension));
        let (Some(name), &[a, b]) = (name, &site.args[..]) else { return Ok(false) };
        let LaneType::Int(width) = self.unit.kind(site.argument(0).ty())? else { return Ok(false) };
        // One lane stands for a register of MMX.
        let Some((operation, rest)) = name.split_once('.').or(Some((name, ""))).filter(|_| a.len > 1) else {
            return Ok(false);
        };
        let result = match operation {
            "pavg" => {
                let (sum, one) = (self.widened(ADD, [Unsigned; 2], width, [a, b])?, self.number(1));
                let sum = self.int(ADD, 2 * width, &[sum, one])?;
                self.high_part(sum, 1, width)?
            }
            "pmulh" | "pmulhu" => {
                let sign = if operation == "pmulh" { Signed } else { Unsigned };
                let product = self.widened(MULTIPLY, [sign; 2], width, [a, b])?;
                self.high_part(product, width, width)?
            }
            "pmadd" | "pmaddw" | "pmaddubs" => {
                let (first, add) = if width == 8 {
                    (Unsigned, IntOp::Saturating(Basic::Add, Signed))
                } else {
                    (Signed, ADD)
                };
                let products = self.widened(MULTIPLY, [first, Signed], width, [a, b])?;
                self.pairwise(add, 2 * width, products)?
            }
            "phadd" | "phsub" => {
                let basic = if operation == "phadd" { Basic::Add } else { Basic::Sub };
                let op = if rest.starts_with("sw") {
                    IntOp::Saturating(basic, Signed)
                } else {
                    IntOp::Wrapping(basic)
                };
                let both = self.by_parts(a, b, width)?;
                self.pairwise(op, width, both)?
            }
            "packsswb" | "packssdw" | "packuswb" | "packusdw" => {
                let (half, both) = (width / 2, self.by_parts(a, b, width)?);
                let least = if operation.starts_with("packss") { -1 << (half - 1) } else { 0 };
                let [least, greatest] =
                    [least, least + (1 << half) - 1].map(|bound| self.signed(bound, width));
                let raised = self.int(IntOp::Max(Signed), width, &[both, least])?;
                let clamped = self.int(IntOp::Min(Signed), width, &[raised, greatest])?;
                self.int(IntOp::Truncate(half), width, &[clamped])?
            }
            "psign" => {
                let zero = self.number(0);
                let negated = self.int(IntOp::Wrapping(Basic::Sub), width, &[zero, a])?;
                let is_negative = self.compared(Signed, Orders::LESS, width, [b, zero])?;
                let is_zero = self.compared(Signed, Orders::EQUAL, width, [b, zero])?;
                let signed = self.selected(is_negative, negated, a)?;
                self.selected(is_zero, zero, signed)?
            }
            "pshuf" if width == 8 => self.shuffled_bytes(a, b)?,
            _ => match operation.split_at_checked(4) {
                Some((shift @ ("psll" | "psrl" | "psra"), form @ ("" | "i" | "v"))) => {
                    self.shifted(shift, form, width, a, b)?
                }
                _ => return Ok(false),
            },
        };
        self.copy(site.out, result.range());
        Ok(true)
    }

    /// `op` at twice the width.
    fn widened(&mut self, op: IntOp, signs: [Sign; 2], width: u32, [a, b]: [Slot; 2]) -> Lowering<Slot> {
        let a = self.int(IntOp::Extend(signs[0], 2 * width), width, &[a])?;
        let b = self.int(IntOp::Extend(signs[1], 2 * width), width, &[b])?;
        self.int(op, 2 * width, &[a, b])
    }

    fn high_part(&mut self, wide: Slot, skipped: u32, width: u32) -> Lowering<Slot> {
        let skipped = self.number(skipped.into());
        let shifted = self.int(IntOp::ShiftRight(Unsigned), 2 * width, &[wide, skipped])?;
        self.int(IntOp::Truncate(width), 2 * width, &[shifted])
    }

    /// `op` on each even lane and the next.
    fn pairwise(&mut self, op: IntOp, width: u32, lanes: Slot) -> Lowering<Slot> {
        let (even, odd) =
            (self.picked(lanes.range().step_by(2))?, self.picked(lanes.range().skip(1).step_by(2))?);
        self.int(op, width, &[even, odd])
    }

    /// A part of `a`, then the same part of `b`, and so on.
    fn by_parts(&mut self, a: Slot, b: Slot, width: u32) -> Lowering<Slot> {
        let lanes = (PART / width).min(a.len);
        self.picked(
            (0..a.len)
                .step_by(lanes as usize)
                .flat_map(|start| a.part(start, lanes).range().chain(b.part(start, lanes).range())),
        )
    }

    fn shuffled_bytes(&mut self, bytes: Slot, control: Slot) -> Lowering<Slot> {
        let (lanes, zero, picked) = (PART / 8, self.number(0), self.temporary(bytes.len)?);
        let low_bits = self.number(u64::from(lanes) - 1);
        let indices = self.int(IntOp::And, 8, &[control, low_bits])?;
        for lane in 0..bytes.len {
            self.emit(
                Op::ExtractElement,
                picked.part(lane, 1),
                &[bytes.part(lane / lanes * lanes, lanes), indices.part(lane, 1)],
            );
        }
        let is_cleared = self.compared(Signed, Orders::LESS, 8, [control, zero])?;
        self.selected(is_cleared, zero, picked)
    }

    /// The count is a number, one for each lane, or the low 64 bits of a vector. A large one is no poison.
    fn shifted(
        &mut self,
        shift: &str,
        form: &str,
        width: u32,
        value: Slot,
        mut count: Slot,
    ) -> Lowering<Slot> {
        if form.is_empty() {
            let (low, whole) = (count.part(0, 64 / width), self.temporary(1)?);
            count =
                self.emit(Op::Bitcast { from: LaneType::Int(width), to: LaneType::Int(64) }, whole, &[low]);
        }
        let (most, zero) = (self.number(u64::from(width) - 1), self.number(0));
        let clamped = self.int(IntOp::Min(Unsigned), 64, &[count, most])?;
        let op = match shift {
            "psll" => IntOp::Wrapping(Basic::Shl),
            "psrl" => IntOp::ShiftRight(Unsigned),
            _ => return self.int(IntOp::ShiftRight(Signed), width, &[value, clamped]),
        };
        let shifted = self.int(op, width, &[value, clamped])?;
        let is_large = self.compared(Unsigned, Orders::GREATER, 64, [count, most])?;
        self.selected(is_large, zero, shifted)
    }
}
