//! The choice of what steers a fuzzer.

use std::str::FromStr;

/// What `IRMUT_COVERAGE` asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Guidance {
    /// LLVM's blocks, where they can be had.
    #[default]
    Blocks,
    /// Which passes changed the module. It sets no breakpoints.
    Passes,
    /// Blocks are counted but steer nothing: the control for a benchmark.
    Blind,
}

impl FromStr for Guidance {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name {
            "blocks" => Ok(Self::Blocks),
            "passes" => Ok(Self::Passes),
            "blind" => Ok(Self::Blind),
            other => Err(format!("{other:?} is not blocks, passes or blind")),
        }
    }
}
