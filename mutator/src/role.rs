//! What an operand is for, which decides what may take its place and leave a function that runs.

use irmut_ir::{Instruction, Opcode, Value};

/// The part that an operand plays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Any value of the type will do.
    Plain,
    /// Zero is undefined behaviour.
    Divisor,
    /// The width or more gives poison.
    ShiftAmount,
    /// An index into a vector of this many lanes.
    Lane(u32),
    /// An index or a length in memory, which must stay small.
    Extent,
    /// A pointer, which must stay valid.
    Address,
    /// Decides a branch; a constant would cut off code.
    Condition,
    /// Must hold, as in `llvm.assume`.
    Assumption,
    /// Cannot be replaced.
    Fixed,
}

impl Role {
    /// The role of operand `index` of `user`.
    pub fn of(user: Instruction<'_>, index: usize) -> Self {
        if !user.operand_is_free(index) {
            return Self::Fixed;
        }
        let ty = user.operand(index).ty();
        if ty.scalar().is_pointer() {
            return Self::Address;
        }
        match (user.opcode(), index) {
            (opcode, 1) if opcode.is_int_division() => Self::Divisor,
            (opcode, 1) if opcode.is_shift() => Self::ShiftAmount,
            (Opcode::ExtractElement, 1) | (Opcode::InsertElement, 2) => {
                Self::Lane(user.operand(0).ty().lanes().unwrap_or(1))
            }
            (Opcode::GetElementPtr | Opcode::IntToPtr, _) => Self::Extent,
            (Opcode::Br | Opcode::Switch, _) => Self::Condition,
            (Opcode::Call | Opcode::Invoke, _) => Self::of_argument(user, index),
            _ => Self::Plain,
        }
    }

    fn of_argument(call: Instruction<'_>, index: usize) -> Self {
        let touches_memory = || {
            call.ty().is_pointer() || (0..call.argument_count()).any(|i| call.operand(i).ty().is_pointer())
        };
        let may_be_length = matches!(call.operand(index).ty().int_width(), Some(32 | 64))
            && !call.operand(index).ty().is_vector();
        match call.intrinsic() {
            Some("llvm.assume") => Self::Assumption,
            Some("llvm.sshl.sat" | "llvm.ushl.sat") if index == 1 => Self::ShiftAmount,
            _ if may_be_length
                && touches_memory()
                && call.callee().is_some_and(|callee| callee.is_declaration()) =>
            {
                Self::Extent
            }
            _ => Self::Plain,
        }
    }

    /// Whether putting `value` here is free of certain undefined behaviour and wild accesses.
    pub fn accepts(self, value: Value<'_>) -> bool {
        let lanes_all = |test: fn(i128) -> bool| {
            value.lane_values().is_some_and(|lanes| lanes.iter().all(|lane| lane.as_int().is_some_and(test)))
        };
        match self {
            Self::Plain => true,
            Self::Fixed | Self::Address | Self::Assumption => false,
            Self::Extent => lanes_all(|n| (0..=16).contains(&n)),
            Self::Divisor if !value.is_constant() => value.as_instruction().is_none(),
            _ if !value.is_constant() => true,
            Self::Divisor => lanes_all(|n| n != 0),
            Self::Lane(count) => value.as_int().is_some_and(|n| (0..count.into()).contains(&n)),
            Self::ShiftAmount => value.lane_values().is_some_and(|lanes| {
                let width = value.ty().int_width().unwrap_or(0).into();
                lanes.iter().all(|lane| lane.as_int().is_some_and(|n| (0..width).contains(&n)))
            }),
            Self::Condition => false,
        }
    }
}
