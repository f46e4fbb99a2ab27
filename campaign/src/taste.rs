//! How small a pipeline's mutants are kept, and how far they stray.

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
    /// The least and the most. The first runs of a walk find most.
    pub runs_per_walk: (u32, u32),
    pub percent_crossovers: u32,
}

impl Taste {
    /// A lone pass costs what its input's size costs, and small functions reach just as much of it.
    pub const LEAN: Self = Self {
        instructions: 7,
        bytes: 250.0,
        slowness_power: 2,
        max_slowness: 1.5,
        runs_per_walk: (2, 4),
        percent_crossovers: 5,
    };

    /// A whole pipeline or back end has a high fixed cost, which a larger function spreads.
    pub const ROOMY: Self = Self {
        instructions: 40,
        bytes: 350.0,
        slowness_power: 1,
        max_slowness: f32::INFINITY,
        runs_per_walk: (1, 2),
        percent_crossovers: 15,
    };

    pub fn of(harness: &Harness) -> Self {
        let names_a_level = harness.passes().contains("<O");
        if names_a_level || harness.settings().codegen.is_some() { Self::ROOMY } else { Self::LEAN }
    }
}
