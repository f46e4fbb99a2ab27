//! Operations of few kinds on each other's results, in no order. The rows that a vectoriser finds in them overlap and depend on each other.

use irmut_ir::{Opcode, Type};
use irmut_mutation::{Role, Site};

use super::{Grower, Row};

impl<'m> Grower<'_, 'm> {
    /// Gives the last of its values. `depth` is that of the row that it starts from.
    pub(super) fn tangle(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        let rng = self.rng;
        let opcodes =
            if ty.is_int() { self.style.opcodes } else { [Opcode::FMul, Opcode::FAdd, Opcode::FSub] };
        let (opcodes, count) =
            (&opcodes[..rng.weighted(&[(3, 1), (5, 2), (2, 3)])], width * rng.between(2, 5) as usize);
        let mut values = self.row(site, ty, rng.choose(&[2, width]), rng.between(0, depth));
        for _ in 0..count {
            let opcode = rng.choose(opcodes);
            let mut operand = || match rng.between(0, 99) {
                chance if chance < self.style.percent_constants / 2 => self.constant(ty, Role::Plain),
                ..85 => values[rng.below(values.len()).max(rng.below(values.len()))],
                _ => self.scalar(site, ty),
            };
            let (left, right) = (operand(), operand());
            let right = match (opcode.is_shift(), opcode.is_int_division()) {
                (true, _) => self.constant(ty, Role::ShiftAmount),
                (_, true) => self.constant(ty, Role::Divisor),
                _ => right,
            };
            values.push(self.flagged(site.builder().binary(opcode, left, right)));
        }
        self.budget -= count as i32 / 2;
        values.chunks(width).for_each(|row| self.offer(row));
        let mut row = values.split_off(values.len() - width - rng.below(width));
        rng.shuffle(&mut row);
        row.truncate(width);
        row
    }
}
