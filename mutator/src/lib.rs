//! The mutation loop: a weighted [`Registry`] of [`Strategy`]s, a seeded [`Rng`], and LLVM's
//! verifier after every step. It knows no particular strategy and no fuzzing engine.

#![forbid(unsafe_code)]

mod constants;
mod convert;
mod emphasis;
mod exclusions;
mod feedback;
mod fuzzing;
mod mutation;
mod mutator;
mod place;
mod registry;
mod repertoire;
mod rng;
mod role;
mod settings;
mod shrink;
mod sink;
mod site;
mod stats;
mod steering;
mod strategy;
mod templates;
mod types;

pub use emphasis::Emphasis;
pub use exclusions::Exclusions;
pub use fuzzing::FuzzMutator;
pub use mutation::Mutation;
pub use mutator::{Mutant, MutateError, Mutator, Step};
pub use place::Place;
pub use registry::{Entry, Registry};
pub use repertoire::Repertoire;
pub use rng::Rng;
pub use role::Role;
pub use settings::{Settings, SettingsError, env_choice, env_setting};
pub use site::Site;
pub use stats::{Counts, Stats};
pub use strategy::{Growth, NotApplicable, Outcome, Strategy};
