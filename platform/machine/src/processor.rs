//! The processor, real or emulated, that code needs.

use crate::Obstacle;
use crate::architecture::{Architecture, Quirks, Runtime, X86_64};

/// What code is to run on. Settings that give equal processors can share a [`Machine`](crate::Machine).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Processor {
    pub(crate) architecture: &'static Architecture,
    /// The length of a scalable vector register.
    pub(crate) vector_bits: u32,
    /// Whether a frame's size may depend on RISC-V's `vlenb`, on which the unwinder of libgcc 12 aborts.
    has_riscv_vectors: bool,
}

impl Processor {
    /// For code that is compiled with all these features, named without a `+`.
    pub fn new(triple: &str, features: &[String]) -> Result<Self, Obstacle> {
        /// Their instructions are valid on the emulated processor too, with another meaning.
        const CLASHING: [&str; 8] =
            ["zfinx", "zdinx", "zhinx", "zhinxmin", "zcmp", "zcmt", "e", "v8.1m.main"];
        let architecture = Architecture::of(triple).ok_or_else(|| Obstacle::Target(triple.to_owned()))?;
        let is_native = *architecture == X86_64;
        if is_native && !cfg!(target_arch = "x86_64") {
            return Err(Obstacle::Target(format!("{triple} on this processor")));
        }
        let clashes =
            |feature: &&String| CLASHING.contains(&feature.as_str()) || is_native && is_misread_here(feature);
        if let Some(feature) = features.iter().find(clashes) {
            return Err(Obstacle::Target(format!("{triple} with +{feature} here")));
        }
        let least_length = |feature: &String| feature.strip_prefix("zvl")?.strip_suffix('b')?.parse().ok();
        let least = architecture.scalable_bits.map_or(0, |bits| bits.1);
        let vector_bits = features.iter().filter_map(least_length).fold(least, u32::max);
        let has_riscv_vectors = features.iter().any(|feature| feature == "v" || feature.starts_with("zve"));
        Ok(Self { architecture, vector_bits, has_riscv_vectors })
    }

    /// The value of `llvm.vscale`, if it has scalable vectors.
    pub fn vscale(self) -> Option<u32> {
        self.architecture.scalable_bits.map(|(unit, _)| self.vector_bits / unit)
    }

    /// What looks like a bug on it, and is none.
    pub fn quirks(self) -> Quirks {
        self.architecture.quirks | if self.has_riscv_vectors { Quirks::NO_UNWINDER } else { Quirks::empty() }
    }

    /// The triple of the C library that the code runs with.
    pub fn library_triple(self) -> &'static str {
        self.architecture.triple
    }

    /// Whether the code runs with no library, and only has [irmut's few functions](Self::support).
    pub fn is_freestanding(self) -> bool {
        matches!(self.architecture.runtime, Runtime::Freestanding(_))
    }

    /// The number that a word of its memory holds.
    pub fn number(self, word: &[u8]) -> u64 {
        self.architecture.number(word)
    }
}

/// Other missing instructions raise a signal, but an old processor takes these for `bsr` and `bsf`.
fn is_misread_here(feature: &str) -> bool {
    #[cfg(target_arch = "x86_64")]
    return feature == "lzcnt" && !is_x86_feature_detected!("lzcnt")
        || feature == "bmi" && !is_x86_feature_detected!("bmi1");
    #[cfg(not(target_arch = "x86_64"))]
    ["lzcnt", "bmi"].contains(&feature)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn vectors_are_as_long_as_the_features_demand() {
        let vscale = |features: &[&str]| {
            let features: Vec<_> = features.iter().map(|&name| name.to_owned()).collect();
            Processor::new("riscv64", &features).map(Processor::vscale)
        };
        assert_eq!(vscale(&["v", "zvl64b"]), Ok(Some(2)));
        assert_eq!(vscale(&["zvl512b", "zvl128b"]), Ok(Some(8)));
        assert!(vscale(&["zfinx"]).is_err());
    }
}
