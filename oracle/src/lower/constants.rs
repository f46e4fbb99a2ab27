//! Constants. Numbers go straight into the register file; addresses are computed on entry.

use irmut_ir::{Value, ValueKind};
use num_bigint::BigUint;

use super::Lowering;
use super::function::Body;
use crate::bits::Bits;
use crate::compute::format::Format;
use crate::program::{Op, Slot};
use crate::value::{LaneType, Origin, Scalar};
use crate::verdict::Reason;

/// Enough to steer the inputs; more would only dilute them.
const REMEMBERED_CONSTANTS: usize = 256;

/// The bits of an integer or floating-point constant.
pub(super) fn bits_of(value: Value<'_>) -> Lowering<Bits> {
    Ok(match value.bits().ok_or_else(|| Reason::unsupported("an operand that must be a constant"))?[..] {
        [word] => word.into(),
        ref words => {
            BigUint::new(words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect()).into()
        }
    })
}

/// Whether it is the address of a variable, a function or a block.
pub(super) fn has_address(value: Value<'_>) -> bool {
    matches!(value.kind(), ValueKind::GlobalVariable | ValueKind::Function)
        || value.addressed_block().is_some()
}

impl<'m> Body<'_, 'm> {
    pub(super) fn materialise(&mut self, value: Value<'m>, slot: Slot) -> Lowering {
        let ty = value.ty();
        match value.kind() {
            ValueKind::Zero | ValueKind::Null => self.registers[slot.range()].fill(Scalar::new(0)),
            ValueKind::Poison => self.registers[slot.range()].fill(Scalar::poison(Origin::CONSTANT)),
            ValueKind::Undef => {
                for (register, kind) in self.registers[slot.range()].iter_mut().zip(self.unit.ty(ty)?.kinds())
                {
                    *register = Scalar::undef(kind.width());
                }
            }
            ValueKind::Int | ValueKind::Float => {
                let mut bits = bits_of(value)?;
                if self.unit.kind(ty)? == LaneType::X87 {
                    bits = Format::from_x87(&bits).ok_or_else(Reason::odd_x87_number)?;
                }
                self.remember(self.unit.kind(ty)?, &bits);
                self.registers[slot.range()].fill(Scalar::new(bits));
            }
            ValueKind::Aggregate => {
                let mut done = 0;
                for member in (0..ty.member_count()).filter_map(|index| value.member(index)) {
                    let lanes = self.unit.ty(member.ty())?.lanes();
                    self.materialise(member, slot.part(done, lanes))?;
                    done += lanes;
                }
            }
            _ if has_address(value) => {
                if value.as_global().is_some_and(|global| global.symbol().absolute) {
                    return Err(Reason::unsupported("!absolute_symbol metadata"));
                }
                let global = self.unit.global_number(value);
                self.on_entry(|body| Ok(body.emit(Op::GlobalAddress(global), slot, &[])))?;
            }
            ValueKind::ConstantExpression => match value.splat_value().filter(|_| ty.is_vector()) {
                Some(lane) => {
                    (0..slot.len).try_for_each(|index| self.materialise(lane, slot.part(index, 1)))?
                }
                None => self.on_entry(|body| body.operation(value, slot).map(|()| slot)).map(drop)?,
            },
            ValueKind::Alias => {
                self.materialise(value.aliasee().ok_or_else(|| Reason::unsupported("a weak alias"))?, slot)?
            }
            _ => return Err(Reason::unsupported("a constant of a rare kind")),
        }
        Ok(())
    }

    pub(super) fn remember(&mut self, kind: LaneType, bits: &Bits) {
        if self.constants.len() < REMEMBERED_CONSTANTS
            && !self.constants.iter().any(|known| (known.0, &known.1) == (kind, bits))
        {
            self.constants.push((kind, bits.clone()));
        }
    }

    /// A register that holds `value`, for all lanes.
    pub(super) fn number(&mut self, value: u64) -> Slot {
        self.constant(Scalar::new(value))
    }

    pub(super) fn constant(&mut self, value: Scalar) -> Slot {
        self.registers.push(value);
        Slot { start: self.registers.len() as u32 - 1, len: 1 }
    }

    /// The lanes 0, 1, 2, ...
    pub(super) fn lane_numbers(&mut self, lanes: u32, width: u32) -> Slot {
        let start = self.registers.len() as u32;
        self.registers
            .extend((0..lanes).map(|lane| Scalar::new(Bits::from(u64::from(lane)).truncate(width))));
        Slot { start, len: lanes }
    }
}
