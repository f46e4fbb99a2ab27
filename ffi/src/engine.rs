//! The mutator as both fuzzers get it: set up from the environment, and reporting on standard error.

use std::error::Error;
use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;

use irmut_ir::{Module, llvm_version, triple_has_scalable_vectors};
use irmut_mutation::{FuzzMutator, Mutator, Settings, env_setting};

const BAD_USAGE: i32 = 2;

pub struct Engine {
    pub mutator: FuzzMutator,
    stats_file: Option<PathBuf>,
    has_warned: bool,
}

/// `eprintln!` would panic on a closed stream.
fn say(message: impl Display) {
    let _ = writeln!(std::io::stderr(), "irmut: {message}");
}

impl Engine {
    /// Exits on bad settings, since neither fuzzer lets a mutator report an error.
    pub fn start(fuzzer: &str) -> Self {
        let engine = Self::from_env().unwrap_or_else(|error| {
            say(error);
            std::process::exit(BAD_USAGE)
        });
        // A wrong link silently keeps the host's own mutator, so the right one must be audible.
        let version = env!("CARGO_PKG_VERSION");
        say(format_args!("mutator {version} is active under {fuzzer}, with LLVM {}", llvm_version()));
        engine
    }

    fn from_env() -> Result<Self, Box<dyn Error>> {
        let settings = Settings::from_env()?;
        let mut mutator = Mutator::new(irmut_strategies::registry_without_passes().configured(&settings)?)?;
        // The host's passes are unknown, and most abort on a scalable vector that the target lacks.
        let scalable =
            env_setting("IRMUT_MTRIPLE")?.is_some_and(|triple| triple_has_scalable_vectors(&triple));
        mutator.set_scalable_vectors(scalable);
        let seeds: Result<Vec<_>, _> =
            irmut_corpus::seeds(scalable).map(|seed| Module::parse(seed.text)).collect();
        let mutator = FuzzMutator::new(mutator, seeds?).without_opening_seeds();
        Ok(Self { mutator, stats_file: settings.stats_file, has_warned: false })
    }

    /// At most `max_size` bytes; none if there is no mutant.
    pub fn mutant(&mut self, parent: &[u8], donor: Option<&[u8]>, seed: u64, max_size: usize) -> Vec<u8> {
        let mutant = match donor {
            Some(donor) => self.mutator.cross_over(parent, donor, seed, max_size),
            None => self.mutator.next(parent, seed, max_size),
        };
        let is_too_tight = || Module::parse("").is_ok_and(|empty| empty.to_bitcode().len() > max_size);
        if mutant.is_none() && !self.has_warned && is_too_tight() {
            self.has_warned = true;
            say(format_args!(
                "no bitcode fits in {max_size} bytes: raise -max_len (AFL++: -G) to 4096 or more"
            ));
        }
        mutant.filter(|mutant| mutant.len() <= max_size).unwrap_or_default()
    }

    pub fn write_stats(&mut self) {
        let Some(path) = &self.stats_file else { return };
        if let Err(error) = std::fs::write(path, self.mutator.mutator().stats().to_json()) {
            say(format_args!("cannot write {}: {error}", path.display()));
        }
    }
}
