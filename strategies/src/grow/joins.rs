//! Rows of phis, with the branches, switches and small loops that they need.

use irmut_ir::{Block, Opcode, Predicate, Type, Value};
use irmut_mutation::Site;

use super::{Grower, Row};
use crate::code::{block_to, cut, end_of};

impl<'m> Grower<'_, 'm> {
    /// `depth` is that of the incoming rows.
    pub(super) fn joined(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        self.budget -= width as i32 + 2;
        if self.rng.chance(30) {
            self.carried(site, ty, width, depth)
        } else {
            self.merged(site, ty, width, depth)
        }
    }

    /// The phis of `block`, in an order of their own.
    fn phis(&self, block: Block<'m>, ty: Type<'m>, width: usize) -> Row<'m> {
        let mut phis =
            Vec::from_iter((0..width).map(|_| *self.mutation.module().before(end_of(block)).phi(ty)));
        match self.rng.below(4) {
            0 => self.rng.shuffle(&mut phis),
            1 => {}
            _ => phis.reverse(),
        }
        phis
    }

    fn arrive(phis: &[Value<'m>], row: &[Value<'m>], from: Block<'m>) {
        for (phi, &value) in phis.iter().filter_map(|phi| phi.as_instruction()).zip(row) {
            phi.add_incoming(value, from);
        }
    }

    fn merged(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        let (rng, mutation, module) = (self.rng, self.mutation, self.mutation.module());
        // Each way is an arm of its own, or an edge straight to the join.
        let has_arms: &[bool] = rng.weighted(&[
            (8, &[true, false][..]),
            (6, &[true, true]),
            (2, &[true]),
            (1, &[false, false]),
            (2, &[true, false, false]),
            (1, &[true, true, true]),
        ]);
        let selector =
            if has_arms.len() > 2 { self.scalar(site, module.int_type(32)) } else { self.condition(site) };
        self.made.push(selector);
        let direct = if has_arms.contains(&false) {
            self.row(site, ty, width, rng.between(0, depth))
        } else {
            Default::default()
        };
        let gap = cut(site);
        let mut ways = Vec::from_iter(
            has_arms.iter().map(|&has| if has { block_to(mutation, gap.head, gap.tail) } else { gap.tail }),
        );
        rng.shuffle(&mut ways);
        match ways[..] {
            [only] => _ = module.at_end(gap.head).jump(only),
            [yes, no] => _ = module.at_end(gap.head).branch(selector, yes, no),
            _ => {
                let switch = module.at_end(gap.head).switch(selector, ways[0]);
                (0..)
                    .zip(&ways[1..])
                    .for_each(|(case, &way)| switch.add_case(selector.ty().const_int(case), way));
            }
        }
        // No path leads to this one.
        ways.extend(
            rng.chance(self.style.percent_constants / 3).then(|| block_to(mutation, gap.head, gap.tail)),
        );
        let mut incoming = Vec::new();
        for (position, &way) in ways.iter().enumerate() {
            incoming.push(if way == gap.tail {
                (direct.clone(), gap.head)
            } else {
                let (inside, mark) = (mutation.site_before(end_of(way)), self.mark());
                let row = match position < has_arms.len() {
                    true => self.row(&inside, ty, width, depth),
                    false => (0..width).map(|_| rng.choose(&[ty.zero(), ty.poison()])).collect(),
                };
                self.forget_since(mark);
                (row, inside.point().block())
            });
        }
        let phis = self.phis(gap.tail, ty, width);
        incoming.iter().for_each(|(row, from)| Self::arrive(&phis, row, *from));
        phis
    }

    /// A loop of a few rounds, each of which computes a row from that of the last.
    fn carried(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, width: usize, depth: u32) -> Row<'m> {
        let (rng, mutation, module) = (self.rng, self.mutation, self.mutation.module());
        let first = self.row(site, ty, width, rng.between(0, depth.min(1)));
        let gap = cut(site);
        let header = block_to(mutation, gap.head, gap.tail);
        module.at_end(gap.head).jump(header);
        let (phis, inside) = (self.phis(header, ty, width), mutation.site_before(end_of(header)));
        Self::arrive(&phis, &first, gap.head);
        self.offer(&phis);
        let usual_reuse = std::mem::replace(&mut self.style.percent_reuse, 40);
        let early_exit = rng.chance(30).then(|| {
            let (row, test) = (self.row(&inside, ty, width, rng.between(0, 1)), self.condition(&inside));
            let fork = cut(&inside);
            module.at_end(fork.head).branch(test, gap.tail, fork.tail);
            (row, fork.head, self.mark())
        });
        let next = match ty.is_number() && rng.chance(self.style.percent_tangles) {
            true => self.tangle(&inside, ty, width, 0),
            false => self.row(&inside, ty, width, depth.max(1)),
        };
        // What leaves the loop need not be what goes round, nor in its order.
        let last = match rng.below(if early_exit.is_some() { 4 } else { 2 }) {
            0 => phis.clone(),
            1 => next.clone(),
            _ => self.row(&inside, ty, width, rng.between(0, 1)),
        };
        self.style.percent_reuse = usual_reuse;

        let (latch, builder) = (inside.point().block(), inside.builder());
        let goes_on = if rng.chance(self.style.percent_constants) {
            module.int_type(1).const_int(rng.chance(15).into())
        } else {
            let counter = self.phis(header, module.int_type(32), 1);
            let (round, int) = (counter[0], |number| module.int_type(32).const_int(number));
            let later = *builder.binary(Opcode::Add, round, int(1));
            Self::arrive(&counter, &[int(0)], gap.head);
            Self::arrive(&counter, &[later], latch);
            *builder.compare(Predicate::Ult, round, int(rng.choose(&[1, 2, 3])))
        };
        Self::arrive(&phis, &next, latch);
        module.erase(*end_of(latch));
        module.at_end(latch).branch(goes_on, header, gap.tail);
        let Some((early, from, mark)) = early_exit else { return last };
        self.forget_since(mark);
        let results = self.phis(gap.tail, ty, width);
        Self::arrive(&results, &early, from);
        Self::arrive(&results, &last, latch);
        results
    }
}
