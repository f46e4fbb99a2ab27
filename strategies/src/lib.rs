//! irmut's strategies, one to a file, and the one table of their weights.

#![forbid(unsafe_code)]

mod exact;
mod fast_math;
mod flags;
mod poison_flags;
mod predicate;
mod shuffle_operands;
#[cfg(test)]
mod testkit;
mod wrap_flags;

use irmut_mutation::{Registry, SettingsError};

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
    Ok(table)
}
