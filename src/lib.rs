//! A mutator for LLVM IR whose every mutant passes the verifier.
//!
//! ```
//! let mut mutator = irmut::Mutator::new(irmut::registry())?;
//! let input = b"define i8 @f(i8 %x) { %y = add i8 %x, 1  ret i8 %y }";
//! let mutant = mutator.mutate(input, /* seed */ 7, /* steps */ 3)?;
//! assert_eq!(mutant.strategies.len(), 3);
//! println!("{}", mutant.module.to_text());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Mutator::mutate_in_place`] takes an `inkwell` module, [`ArbitraryModule`] gives other fuzz
//! targets valid IR, and a [`Strategy`] of your own goes into the [`Registry`].
//! [`oracle::check`] says whether optimised IR still means what its source meant.

#![forbid(unsafe_code)]

mod arbitrary_module;

pub use arbitrary_module::ArbitraryModule;
#[cfg(feature = "campaign")]
pub use irmut_campaign as campaign;
pub use irmut_ir as ir;
pub use irmut_ir::inkwell;
pub use irmut_mutation::{
    Counts, Entry, Exclusions, Growth, Mutant, MutateError, Mutation, Mutator, NotApplicable, Outcome, Place,
    Registry, Rng, Role, Settings, SettingsError, Site, Stats, Strategy,
};
pub use irmut_oracle as oracle;
pub use irmut_strategies::{Transform, float2int_within, registry};

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct ManualExamples;
