//! irmut's strategies, one to a file, and the one table of their weights.

#![forbid(unsafe_code)]

mod denan;
mod exact;
mod fast_math;
mod flags;
mod float2int_demote;
mod float2int_inject;
mod int2float_promote;
mod poison_flags;
mod predicate;
mod printf;
mod shuffle_operands;
#[cfg(test)]
mod testkit;
mod transforms;
mod wrap_flags;

use irmut_mutation::{Registry, SettingsError};

pub use transforms::{Transform, float2int_within};

/// The built-in strategies with their default weights.
pub fn registry() -> Registry {
    table().expect("the built-in names are distinct and well formed")
}

#[rustfmt::skip]
fn table() -> Result<Registry, SettingsError> {
    let mut table = Registry::default();
    table.register(fast_math::FastMath, 30)?;
    table.register(wrap_flags::WrapFlags, 30)?;
    table.register(exact::Exact, 10)?;
    table.register(poison_flags::PoisonFlags, 15)?;
    table.register(predicate::ChangePredicate, 40)?;
    table.register(shuffle_operands::ShuffleOperands, 30)?;
    table.register(denan::DeNan, 4)?;
    table.register(float2int_inject::Float2IntInject, 10)?;
    table.register(float2int_demote::Float2IntDemote, 3)?;
    table.register(int2float_promote::Int2FloatPromote, 6)?;
    table.register(printf::Printf, 6)?;
    Ok(table)
}
