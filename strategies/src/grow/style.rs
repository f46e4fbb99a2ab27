//! The habits of one piece of new code. Bugs need many of one thing in one place, which even odds would seldom give.

use irmut_ir::{FloatKind, Opcode};
use irmut_mutation::Rng;

use crate::flags::FlagPolicy;

pub struct Style {
    /// The usual types.
    pub bits: u32,
    pub float: FloatKind,
    /// The usual operations on integers.
    pub opcodes: [Opcode; 3],
    pub flags: Option<FlagPolicy>,
    pub percent_floats: u32,
    pub percent_other_widths: u32,
    /// The share of leaves that are constants, and the shares of those that are zero and poison.
    pub percent_constants: u32,
    pub percent_zeros: u32,
    pub percent_poison: u32,
    pub percent_loads: u32,
    pub percent_extracts: u32,
    /// The share of rows that are earlier ones again.
    pub percent_reuse: u32,
    /// The share of rows that repeat lanes or have two unlike halves.
    pub percent_uneven: u32,
    /// The share of rows in which some lane does something else.
    pub percent_odd_lanes: u32,
    pub percent_phis: u32,
    pub percent_tangles: u32,
    /// The share of constant operands that leave the other operand as it is.
    pub percent_identities: u32,
    /// The weights of these kinds of operation, where plain arithmetic has 50.
    pub casts: u32,
    pub selects: u32,
    pub intrinsics: u32,
}

impl Style {
    pub fn draw(rng: &Rng) -> Self {
        use Opcode::*;
        #[rustfmt::skip]
        let opcodes = [
            (10, Add), (6, Sub), (4, Mul), (5, And), (6, Or), (4, Xor), (4, Shl), (3, LShr), (2, AShr),
            (1, UDiv), (1, SDiv), (1, URem), (1, SRem),
        ];
        Self {
            bits: rng.weighted(&[(2, 8), (2, 16), (10, 32), (4, 64)]),
            float: rng.choose(&[FloatKind::Float, FloatKind::Double]),
            opcodes: [(); 3].map(|()| rng.weighted(&opcodes)),
            flags: rng.chance(35).then(|| FlagPolicy::new(rng)),
            percent_floats: rng.weighted(&[(15, 0), (2, 30), (3, 95)]),
            percent_other_widths: 25,
            percent_constants: rng.choose(&[5, 15, 15, 30, 50, 75]),
            percent_zeros: rng.choose(&[5, 30, 75]),
            percent_poison: rng.choose(&[0, 0, 0, 0, 8, 25]),
            percent_loads: rng.choose(&[0, 20, 50, 85]),
            percent_extracts: rng.choose(&[0, 0, 20, 70]),
            percent_reuse: rng.choose(&[5, 15, 35]),
            percent_uneven: rng.choose(&[0, 12, 30]),
            percent_odd_lanes: rng.choose(&[0, 15, 30, 55]),
            percent_phis: rng.choose(&[0, 0, 12, 30]),
            percent_tangles: rng.choose(&[0, 0, 15, 60]),
            percent_identities: rng.choose(&[0, 15, 50]),
            casts: rng.choose(&[0, 10, 30, 70]),
            selects: rng.choose(&[0, 0, 8, 30]),
            intrinsics: rng.choose(&[0, 0, 6, 25]),
        }
    }
}
