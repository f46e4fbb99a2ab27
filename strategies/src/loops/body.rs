//! What a loop does in each round.

use irmut_ir::{Flags, Opcode, Type, Value};
use irmut_mutation::{Role, Site};

use super::Loops;
use crate::code::{block_to, cut, end_of};
use crate::variable::Variable;

#[derive(Clone, Copy)]
enum Statement {
    Store,
    /// Stores of several neighbouring elements.
    Group,
    Reduction,
    /// A variable that keeps the value of the last round in which a condition held.
    LastMatch,
    Branch,
    Exit,
    /// A value that is used after the loop.
    Result,
    Call,
}

pub const KINDS: usize = 8;

impl<'m> Loops<'_, 'm> {
    /// Builds the body of the innermost open loop, with up to `depth - 1` further loops in it.
    pub(super) fn fill(&mut self, site: &Site<'_, 'm>, depth: u32) {
        let rng = site.rng();
        let is_perfect_nest = depth > 1 && rng.chance(50);
        let mut recurrences = Vec::new();
        for _ in 0..if is_perfect_nest {
            0
        } else {
            rng.weighted(&[(12, 0), (7, 1), (2 * self.scale, 2), (self.scale, 3)])
        } {
            if rng.chance(50) { self.induction(site) } else { recurrences.push(self.recurrence(site)) }
        }
        let count =
            if is_perfect_nest { 0 } else { 1 + rng.between(0, 2 * self.scale).max(rng.chance(25).into()) };
        let inner_at = (depth > 1).then(|| rng.between(0, count));
        for position in 0..=count {
            if inner_at == Some(position) {
                let bounds = self.bounds(site, true);
                self.add(site, bounds, depth - 1);
            }
            if position < count {
                self.statement(site, 1 + self.scale / 2);
            }
        }
        for variable in recurrences {
            let value = self.grower.value(site, variable.ty, rng.between(0, 1));
            variable.set(site.point(), value);
        }
    }

    fn statement(&mut self, site: &Site<'_, 'm>, nesting: u32) {
        use Statement::*;
        let (rng, ty) = (site.rng(), self.grower.some_type());
        let (depth, branches) = (rng.weighted(&[(2, 0), (4, 1), (4, 2), (1, 3)]), 7 * nesting.min(1));
        let (stores, others) = if self.has_memory { (1, 1) } else { (0, 4) };
        let kinds = [
            (28 * stores, Store),
            (6 * stores, Group),
            (12 + 10 * stores, Reduction),
            (6, LastMatch),
            (2 * branches * others.min(2), Branch),
            (6 * others, Exit),
            (9 * others, Result),
            (1, Call),
        ];
        let weights = kinds.iter().zip(self.habits).map(|(kind, habit)| u64::from(kind.0 * habit));
        match rng.weighted_index(weights).map_or(Result, |index| kinds[index].1) {
            kind @ (Store | Group) => {
                let width = if matches!(kind, Group) { rng.choose(&[2, 2, 3, 4]) } else { 1 };
                let row = self.grower.row(site, ty, width, depth);
                self.grower.store(site, &row);
            }
            Reduction => self.reduction(site, ty, depth),
            LastMatch => self.last_match(site, ty),
            Branch => self.branch(site, nesting - 1),
            Exit => self.exit(site),
            Call => {
                let (module, value) = (site.module(), self.grower.value(site, ty, depth));
                let callee = module.add_function("ext", module.void_type().function(&[ty], false));
                site.builder().call(callee, &[value]);
            }
            Result => {
                let mut value =
                    if rng.chance(25) { self.test(site) } else { self.grower.value(site, ty, depth) };
                if ty.is_int() && rng.chance(35) {
                    value = site.convert(value, site.module().int_type(rng.choose(&[16, 32, 64, 64])));
                }
                let result = self.variable(site, value.ty());
                result.set(site.point(), value);
                self.results.push(result);
            }
        }
    }

    /// A variable that starts afresh with one of the open loops, mostly the innermost.
    fn carried(&mut self, site: &Site<'_, 'm>, ty: Type<'m>) -> Variable<'m> {
        let rng = site.rng();
        let open = if rng.chance(60) { self.open[self.open.len() - 1] } else { rng.choose(&self.open) };
        let variable = self.variable(site, ty);
        variable.set(open.entry, self.invariant(site, open, ty));
        variable
    }

    /// A value that does not change in the loop.
    fn invariant(&mut self, site: &Site<'_, 'm>, open: super::Open<'m>, ty: Type<'m>) -> Value<'m> {
        match site.rng().below(6) {
            _ if ty.is_pointer() => self.grower.array(site),
            0 | 1 => ty.zero(),
            2 | 3 => self.grower.constant(ty, Role::Plain),
            _ => self.grower.input(&site.mutation().site_before(open.entry), ty),
        }
    }

    /// The same, but computed in the loop, where it may be defined only because of the tests in front of it.
    fn invariant_here(&mut self, site: &Site<'_, 'm>, ty: Type<'m>) -> Value<'m> {
        let (rng, open) = (site.rng(), self.open[self.open.len() - 1]);
        let input = self.grower.input(&site.mutation().site_before(open.entry), ty);
        let (other, opcode) = (self.invariant(site, open, ty), rng.choose(&self.grower.style.opcodes));
        let (left, right) =
            if opcode.is_int_division() || rng.chance(50) { (other, input) } else { (input, other) };
        self.grower.flagged(site.builder().binary(opcode, left, right))
    }

    fn induction(&mut self, site: &Site<'_, 'm>) {
        let (rng, module, open) = (site.rng(), site.module(), self.open[self.open.len() - 1]);
        let ty = match rng.below(10) {
            ..3 if self.has_memory => module.pointer_type(),
            3 | 4 => module.int_type(rng.choose(&[8, 8, 16, 32, 64])),
            _ => self.grower.some_type(),
        };
        let variable = self.carried(site, ty);
        let (now, builder) = (variable.get(site.point()), site.builder());
        let next = if ty.is_pointer() {
            let step = module.int_type(64).const_int(rng.choose(&[1, 2, 4, 4, 8, 8, 12, -4, -8]));
            self.grower.element(site, module.int_type(8), now, step)
        } else {
            let step = match rng.below(8) {
                ..4 if ty.is_int() => ty.const_int(rng.choose(&[1, 1, -1, 2, 3, 4])),
                4 => self.grower.scalar(site, ty),
                _ => self.invariant(site, open, ty),
            };
            let opcode = if ty.is_float() {
                Opcode::FAdd
            } else {
                rng.weighted(&[(12, Opcode::Add), (2, Opcode::Sub), (1, Opcode::Mul), (1, Opcode::Xor)])
            };
            let next = builder.binary(opcode, now, step);
            next.set_flags(rng.weighted(&[
                (5, Flags::empty()),
                (2, Flags::NSW | Flags::FAST),
                (1, Flags::NUW),
            ]));
            *next
        };
        variable.set(site.point(), next);
        let shown = if rng.chance(30) { next } else { now };
        if ty.is_pointer() || ty.int_width() == Some(8) {
            self.grower.indices.push(shown);
        }
        if !ty.is_pointer() {
            self.grower.offer(&[shown]);
            self.results.extend(rng.chance(40).then_some(variable));
        }
    }

    /// A variable that holds what the round before computed. The caller gives it its next value.
    fn recurrence(&mut self, site: &Site<'_, 'm>) -> Variable<'m> {
        let (rng, ty) = (site.rng(), self.grower.some_type());
        let variable = self.carried(site, ty);
        let mut old = variable.get(site.point());
        self.grower.offer(&[old]);
        if rng.chance(25) {
            let older = self.carried(site, ty);
            let oldest = older.get(site.point());
            older.set(site.point(), std::mem::replace(&mut old, oldest));
            self.grower.offer(&[old]);
        }
        if self.has_memory && rng.chance(50) {
            self.grower.store(site, &[old]);
        } else if rng.chance(50) {
            let result = self.variable(site, ty);
            result.set(site.point(), old);
            self.results.push(result);
        }
        variable
    }

    fn reduction(&mut self, site: &Site<'_, 'm>, ty: Type<'m>, depth: u32) {
        let rng = site.rng();
        let ty = if rng.chance(6) { site.module().int_type(1) } else { ty };
        let shared =
            rng.pick(self.results.iter().copied().filter(|it| it.ty == ty)).ok().filter(|_| rng.chance(15));
        let (variable, fold) = (shared.unwrap_or_else(|| self.carried(site, ty)), self.grower.fold(ty));
        let terms = self.grower.row(site, ty, rng.weighted(&[(8, 1), (2, 2), (1, 4)]), depth);
        let guard = rng.chance(15).then(|| self.grower.condition(site));
        let old = variable.get(site.point());
        let mut total = old;
        // C does arithmetic on a narrow variable in a wider type.
        if ty.int_width() > Some(16) && rng.chance(8) {
            total = *site.builder().binary(Opcode::And, total, ty.const_int(rng.choose(&[1, 255, 65_535])));
        }
        for term in terms {
            total =
                if rng.chance(80) { fold.apply(site, total, term) } else { fold.apply(site, term, total) };
        }
        if let Some(guard) = guard {
            total = *site.builder().select(guard, total, old);
        }
        variable.set(site.point(), total);
        match rng.below(20) {
            0 => self.grower.offer(&[rng.choose(&[old, total])]),
            1 if self.has_memory => site.builder().store(total, self.grower.array(site)).set_alignment(1),
            _ => {}
        }
        self.results.extend(shared.is_none().then_some(variable));
    }

    fn last_match(&mut self, site: &Site<'_, 'm>, ty: Type<'m>) {
        let (rng, open) = (site.rng(), self.open[self.open.len() - 1]);
        let value = match rng.below(4) {
            0 | 1 => open.counter,
            2 => self.invariant(site, open, ty),
            _ => self.grower.value(site, ty, 1),
        };
        let (variable, test) = (self.carried(site, value.ty()), self.grower.condition(site));
        let old = variable.get(site.point());
        let (yes, no) = if rng.chance(70) { (value, old) } else { (old, value) };
        variable.set(site.point(), *site.builder().select(test, yes, no));
        self.results.push(variable);
    }

    fn test(&mut self, site: &Site<'_, 'm>) -> Value<'m> {
        let (rng, open) = (site.rng(), self.open[self.open.len() - 1]);
        match rng.below(12) {
            ..3 | 10 => {
                let ty = open.counter.ty();
                let bound = match rng.below(5) {
                    ..2 => ty.const_int(rng.between(0, 12).into()),
                    2 => self.invariant(site, open, ty),
                    _ => self.invariant_here(site, ty),
                };
                let counted = if rng.chance(50) { open.counter } else { self.grower.value(site, ty, 1) };
                self.grower.flagged(site.builder().compare(site.mutation().predicate_for(ty), counted, bound))
            }
            11 => self.grower.fold(site.module().int_type(1)).apply(site, self.test(site), self.test(site)),
            3 => self.grower.input(&site.mutation().site_before(open.entry), site.module().int_type(1)),
            _ => self.grower.condition(site),
        }
    }

    fn branch(&mut self, site: &Site<'_, 'm>, nesting: u32) {
        let (mutation, rng) = (site.mutation(), site.rng());
        let (count, int) = (rng.weighted(&[(12, 1), (6, 2), (2, 3)]), self.grower.int_type());
        let selector = if count > 2 { self.grower.value(site, int, 1) } else { self.test(site) };
        let gap = cut(site);
        let arms = Vec::from_iter((0..count).map(|_| block_to(mutation, gap.head, gap.tail)));
        let builder = site.module().at_end(gap.head);
        match arms[..] {
            [only] => _ = builder.branch(selector, only, gap.tail),
            [yes, no] => _ = builder.branch(selector, yes, no),
            _ => {
                let switch = builder.switch(selector, rng.choose(&[arms[0], gap.tail]));
                (0..).zip(&arms).for_each(|(case, &arm)| switch.add_case(int.const_int(case), arm));
            }
        }
        for arm in arms {
            let mark = self.grower.mark();
            self.statement(&mutation.site_before(end_of(arm)), nesting);
            self.grower.forget_since(mark);
        }
    }

    /// Leaves one of the open loops, at times by a block of its own that notes a value.
    fn exit(&mut self, site: &Site<'_, 'm>) {
        let (mutation, rng) = (site.mutation(), site.rng());
        let (open, test) = (rng.choose(&self.open), self.test(site));
        let noted = self.grower.earlier(|_| true).unwrap_or(open.counter);
        let (gap, mut out) = (cut(site), open.exit);
        if rng.chance(60) {
            let result = self.variable(site, noted.ty());
            out = block_to(mutation, gap.head, open.exit);
            result.set(end_of(out), noted);
            self.results.push(result);
        }
        let (yes, no) = if rng.chance(50) { (out, gap.tail) } else { (gap.tail, out) };
        site.module().at_end(gap.head).branch(test, yes, no);
    }
}
