//! What each lane operation gives for operands whose bits are all known.
//!
//! None of it uses LLVM's constant folder or APFloat, whose bugs it must be able to see.

pub(crate) mod arithmetic;
pub(crate) mod float;
pub(crate) mod format;
pub(crate) mod integer;
mod number;
pub(crate) mod plain;
pub(crate) mod soft;

use crate::bits::Bits;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Computed {
    Value(Bits),
    Poison,
    /// Poison that an operand causes, whatever rounding or rewriting makes of the result.
    PoisonOperand,
    /// Any value, but not poison.
    Arbitrary,
    Undefined(&'static str),
}
