//! The kind of code that a pass works on, and how its mutants are kept of that kind.

use serde::Deserialize;

use crate::tuning::SizePolicy;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shape {
    Any,
    Integers,
    Floats,
    Vectors,
    /// Like operations side by side.
    Rows,
    Memory,
    Branches,
    Loops,
    /// Loops for the passes that reason about how they count.
    Counters,
    Calls,
}

impl Shape {
    pub fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    /// Whether the built-in seed of this name has the shape.
    pub fn fits(self, seed: &str) -> bool {
        let starts: &[&str] = match self {
            Self::Any => &[""],
            Self::Integers => &["integer/", "control/"],
            Self::Floats => &["float/", "calls/math"],
            Self::Vectors => &["vector/"],
            Self::Rows => &["vector/slp-", "vector/dot-", "vector/extract-", "memory/adjacent-"],
            Self::Memory => &["memory/", "calls/escaped-", "calls/c", "calls/heap-", "calls/return-"],
            Self::Branches => &["control/", "memory/conditional-", "memory/partly-", "loops/state-"],
            Self::Loops | Self::Counters => &["loops/"],
            Self::Calls => &["calls/", "memory/internal-", "memory/global-", "memory/constant-"],
        };
        starts.iter().any(|start| seed.starts_with(start))
    }

    /// Factors on the weights of the strategies that make or vary the shape.
    pub fn emphasis(self) -> &'static [(&'static str, u32)] {
        match self {
            Self::Any => &[],
            Self::Integers => &[("integer-idiom", 2), ("compare-idiom", 2), ("wrap-flags", 2), ("assume", 2)],
            Self::Floats => {
                &[("float-idiom", 3), ("fast-math", 3), ("float2int-inject", 10), ("int2float-promote", 5)]
            }
            Self::Vectors => &[
                ("vector-idiom", 8),
                ("immediate", 8),
                ("retype", 2),
                ("wrap-flags", 2),
                ("poison-flags", 2),
            ],
            Self::Rows => &[
                ("row", 2),
                ("opcode", 6),
                ("operand", 10),
                ("blank", 30),
                ("constant", 3),
                ("shuffle-operands", 5),
                ("wrap-flags", 3),
                ("fast-math", 2),
                ("resize", 5),
                ("retype", 2),
                ("second-use", 6),
                ("move", 8),
                ("phi", 4),
                ("edge", 10),
                ("unwind", 6),
                ("address", 3),
            ],
            Self::Memory => &[
                ("memory", 10),
                ("spill", 8),
                ("repeat", 8),
                ("constant-expression", 5),
                ("address", 12),
                ("edge", 2),
                ("access", 10),
                ("gep", 6),
                ("pointer-idiom", 4),
                ("call", 3),
                ("metadata", 6),
                ("alias-metadata", 4),
                ("attributes", 2),
                ("unwind", 3),
                ("move", 3),
            ],
            Self::Branches => &[
                ("branch", 6),
                ("bail-out", 4),
                ("switch", 6),
                ("phi", 6),
                ("edge", 12),
                ("hint", 4),
                ("twin", 3),
                ("repeat", 20),
                ("relay", 6),
                ("predicate", 2),
                ("metadata", 3),
            ],
            Self::Loops => &[
                ("induction", 16),
                ("relay", 20),
                ("edge", 10),
                ("address", 10),
                ("hint", 5),
                ("bail-out", 8),
                ("blank", 6),
                ("move", 4),
                ("phi", 3),
                ("wrap-flags", 3),
                ("predicate", 2),
                ("constant", 2),
                ("memory", 3),
                ("gep", 4),
                ("access", 3),
                ("call", 2),
                ("operand", 2),
                ("second-use", 2),
            ],
            Self::Counters => &[
                ("induction", 16),
                ("relay", 8),
                ("edge", 10),
                ("phi", 3),
                ("wrap-flags", 5),
                ("poison-flags", 5),
                ("predicate", 4),
                ("constant", 3),
                ("opcode", 3),
                ("operand", 4),
                ("assume", 2),
                ("bail-out", 12),
                ("move", 4),
                ("resize", 3),
            ],
            Self::Calls => &[
                ("call", 8),
                ("convention", 6),
                ("linkage", 10),
                ("attributes", 10),
                ("promises", 8),
                ("function", 3),
                ("unwind", 5),
                ("memory", 3),
                ("metadata", 4),
            ],
        }
    }

    /// The policy for a lone pass on this shape.
    pub fn size_policy(self) -> SizePolicy {
        match self {
            Self::Any | Self::Integers | Self::Floats | Self::Vectors => SizePolicy::LEAN,
            Self::Memory | Self::Branches | Self::Calls => SizePolicy::REGION,
            Self::Rows => SizePolicy::TREES,
            Self::Loops => SizePolicy::LOOPS,
            Self::Counters => SizePolicy::COUNTERS,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Shape::*;

    #[test]
    fn each_shape_has_seeds_and_names_real_strategies() {
        let registry = irmut_strategies::registry();
        for shape in [Integers, Floats, Vectors, Rows, Memory, Branches, Loops, Counters, Calls] {
            assert!(irmut_corpus::SEEDS.iter().filter(|seed| shape.fits(seed.name)).count() > 4, "{shape:?}");
            for (name, _) in shape.emphasis().iter().chain(crate::tuning::sweep::EMPHASIS) {
                assert!(registry.entries().iter().any(|entry| entry.strategy.name() == *name), "{name}");
            }
        }
    }
}
