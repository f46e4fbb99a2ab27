//! The functions that a fuzzing run starts from, embedded so that an installed `irmut` has them.
//!
//! A seed is small, well defined on ordinary inputs and quick to run, and names no target.
//! To add one, put a `.ll` file under `seeds/` whose first line says what it is.

#![forbid(unsafe_code)]

/// One module of the seed corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seed {
    /// The file's path below `seeds/`, such as `loops/search.ll`.
    pub name: &'static str,
    /// The module, as textual IR.
    pub text: &'static str,
}

/// Every seed, sorted by name.
pub static SEEDS: &[Seed] = include!(concat!(env!("OUT_DIR"), "/seeds.rs"));

/// The bugs in LLVM that irmut has found, by which a campaign labels its findings. They are never mutated.
pub static REGRESSIONS: &[Seed] = include!(concat!(env!("OUT_DIR"), "/regressions.rs"));

/// The seeds, with or without those that have scalable vectors.
pub fn seeds(scalable_vectors: bool) -> impl Iterator<Item = &'static Seed> {
    SEEDS.iter().filter(move |seed| scalable_vectors || !seed.text.contains("<vscale x"))
}

#[cfg(test)]
mod tests {
    use super::SEEDS;

    #[test]
    fn seeds_are_sorted_and_named_by_their_path() {
        assert!(SEEDS.is_sorted_by(|a, b| a.name < b.name));
        let search = SEEDS.iter().find(|seed| seed.name == "loops/search.ll").unwrap();
        assert_eq!(search.text, include_str!("../seeds/loops/search.ll"));
    }

    #[test]
    fn seeds_say_what_they_are_and_hold_no_undef_or_target() {
        for seed in SEEDS {
            assert!(seed.text.starts_with("; "), "{} has no comment", seed.name);
            let mut words = seed.text.split(|c: char| !c.is_alphanumeric());
            assert!(!words.any(|word| word == "undef"), "{} uses undef", seed.name);
            assert!(!seed.text.contains("\ntarget "), "{} names a target", seed.name);
        }
    }
}
