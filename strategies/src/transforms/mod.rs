//! Rewrites of a whole module that make no random choice.

pub(crate) mod denan;
pub(crate) mod float2int;
pub(crate) mod printf;
mod vprec;

use irmut_ir::Module;

pub use float2int::float2int_within;
pub use vprec::{VprecExtras, instrument_for_vprec};

/// A rewrite of a whole module, as `irmut apply` runs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Transform {
    /// Turns every NaN into +0.0 before anything else sees it.
    DeNan,
    /// Moves floating-point arithmetic that is exact on integers to an integer type.
    Float2Int,
    /// Makes the arguments of each call in the printf family fit its format.
    Printf,
    /// Sends floating-point operations and calls through the variable-precision runtime.
    Vprec,
}

impl Transform {
    /// Every transform.
    pub const ALL: &[Self] = &[Self::DeNan, Self::Float2Int, Self::Printf, Self::Vprec];

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::DeNan => "denan",
            Self::Float2Int => "float2int",
            Self::Printf => "printf",
            Self::Vprec => "vprec",
        }
    }

    /// Rewrites a valid module. Each warning names something that had to stay as it was, or that
    /// the user may not have meant.
    pub fn apply(self, module: &mut Module) -> Vec<String> {
        let warnings = match self {
            Self::DeNan => denan::apply(module),
            Self::Float2Int => {
                float2int_within(module, float2int::DEFAULT_MAX_BITS);
                Vec::new()
            }
            Self::Printf => printf::apply(module),
            Self::Vprec => instrument_for_vprec(module, VprecExtras::default()),
        };
        module.settle();
        warnings
    }
}
