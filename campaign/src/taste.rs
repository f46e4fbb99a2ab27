//! How small a pipeline's mutants are kept.

use irmut_harness::Harness;

#[derive(Clone, Copy)]
pub struct Taste {
    /// See [`irmut_mutation::Mutator::set_comfortable_size`].
    pub instructions: u16,
    /// What a parent may add to the bitcode of an empty module before it is picked less.
    pub bytes: f64,
    /// How hard a parent's run time counts against it.
    pub slowness_power: i32,
    /// A walk ends at a run that takes this many times the usual.
    pub max_slowness: f32,
}

impl Taste {
    /// A lone pass costs what its input's size costs, and small functions reach just as much of it.
    pub const LEAN: Self = Self { instructions: 10, bytes: 330.0, slowness_power: 2, max_slowness: 1.5 };

    /// A whole pipeline or back end has a high fixed cost, which a larger function spreads.
    pub const ROOMY: Self =
        Self { instructions: 20, bytes: 450.0, slowness_power: 1, max_slowness: f32::INFINITY };

    pub fn of(harness: &Harness) -> Self {
        let names_a_level = harness.passes().contains("<O");
        if names_a_level || harness.settings().codegen.is_some() { Self::ROOMY } else { Self::LEAN }
    }
}
