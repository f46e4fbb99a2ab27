//! Draws a plan: its recurrences first, and then exits that a run shows to be taken.

use irmut_ir::{Opcode, Predicate};
use irmut_mutation::Rng;

use super::plan::{Id, Kind, Node, Plan, Step, Trace};
use crate::loops::count::wrapped;

/// The exits that are tried on one body before another is drawn.
const ATTEMPTS: usize = 6;
pub const MAX_PROBES: u64 = 10;

#[rustfmt::skip]
const OPCODES: [(u32, Opcode); 13] = {
    use Opcode::*;
    [(20, Add), (8, Sub), (8, Mul), (4, Shl), (8, UDiv), (5, URem), (2, SDiv), (2, SRem), (3, LShr), (2, AShr), (5, And), (2, Or), (2, Xor)]
};

/// A plan that is defined and ends on its input, with its trace.
pub fn plan(rng: &Rng) -> (Plan, Trace) {
    let bodies = std::iter::repeat_with(|| Drawer::body(rng));
    let mut plans = bodies.flat_map(|body| std::iter::repeat_n(body, ATTEMPTS).map(Drawer::with_exits));
    // Most draws leave in the first round, and that is only of interest now and then.
    let is_wanted = |trace: &Trace| trace.rounds.is_some_and(|rounds| rounds > 0 || rng.chance(25));
    plans
        .find_map(|plan| Some(plan.run()).filter(is_wanted).map(|trace| (plan, trace)))
        .expect("the draws never end")
}

#[derive(Clone)]
struct Drawer<'r> {
    rng: &'r Rng,
    plan: Plan,
    /// The usual width.
    bits: u32,
    inputs: Vec<Id>,
    /// The phis and the computed nodes that the next step can use.
    visible: Vec<Id>,
    /// Where the next step goes.
    position: usize,
    /// Each position outside the arms, with how many nodes are visible there.
    gaps: Vec<(usize, usize)>,
}

impl<'r> Drawer<'r> {
    fn body(rng: &'r Rng) -> Self {
        let bits = rng.weighted(&[(4, 8), (3, 16), (9, 32), (4, 64)]);
        let mut it = Self {
            rng,
            plan: Plan::default(),
            bits,
            inputs: Vec::new(),
            visible: Vec::new(),
            position: 0,
            gaps: Vec::new(),
        };
        for _ in 0..rng.weighted(&[(5, 0), (4, 1), (2, 2)]) {
            let input = it.node(it.width(), Kind::Input(rng.choose(&[0, 1, 1, 2, 3, 5, 8, -1])));
            it.inputs.push(input);
        }
        let phis = Vec::from_iter((0..rng.weighted(&[(8, 1), (8, 2), (4, 3), (1, 4)])).map(|_| it.phi()));
        it.note_gap();
        let (early, late): (Vec<_>, Vec<_>) = phis.iter().partition(|&&phi| phi == phis[0] && rng.chance(40));
        early.into_iter().for_each(|phi| it.advance(phi, true));
        for _ in 0..rng.weighted(&[(2, 0), (5, 1), (6, 2), (4, 3), (2, 5)]) {
            if rng.chance(14) {
                it.arm()
            } else {
                it.operation()
            }
            it.note_gap();
        }
        (0..rng.weighted(&[(3, 0), (2, 1), (2, 4), (3, MAX_PROBES)])).for_each(|_| it.probe());
        late.into_iter().for_each(|phi| it.advance(phi, phi == phis[0]));
        it.note_gap();
        it
    }

    fn note_gap(&mut self) {
        self.gaps.push((self.position, self.visible.len()));
    }

    fn width(&self) -> u32 {
        if self.rng.chance(82) { self.bits } else { self.rng.choose(&[8, 16, 32, 64]) }
    }

    fn bits_of(&self, id: Id) -> u32 {
        self.plan.nodes[id].bits
    }

    fn node(&mut self, bits: u32, kind: Kind) -> Id {
        self.plan.nodes.push(Node { bits, kind });
        self.plan.nodes.len() - 1
    }

    fn step(&mut self, step: Step) {
        self.plan.steps.insert(self.position, step);
        self.position += 1;
    }

    fn computed(&mut self, bits: u32, kind: Kind) -> Id {
        let id = self.node(bits, kind);
        self.step(Step::Compute(id));
        id
    }

    fn number(&mut self, bits: u32, number: i128) -> Id {
        self.node(bits, Kind::Constant(wrapped(number, bits)))
    }

    /// Mostly a small number, and else one near a place where some width wraps.
    fn constant(&mut self, bits: u32) -> Id {
        let (rng, small) = (self.rng, i128::from(self.rng.between(0, 12)) - 4);
        let number = match rng.below(20) {
            ..7 => rng.choose(&[0, 0, 1, 1, 1, -1, 2]),
            7..14 => small,
            14..16 => i128::from(rng.between(0, 80)) - 40,
            16..19 => (1 << rng.choose(&[bits - 1, bits - 1, bits - 2, 7, 8, bits / 2])) - small,
            _ => rng.bits().into(),
        };
        self.number(bits, number)
    }

    fn recent(&self) -> Id {
        let count = self.visible.len();
        self.visible[if self.rng.chance(70) { count - 1 } else { self.rng.below(count) }]
    }

    fn resized(&mut self, id: Id, bits: u32) -> Id {
        match self.bits_of(id).cmp(&bits) {
            std::cmp::Ordering::Equal => id,
            std::cmp::Ordering::Less => {
                self.computed(bits, Kind::Cast(self.rng.choose(&[Opcode::ZExt, Opcode::SExt]), id))
            }
            std::cmp::Ordering::Greater => self.computed(bits, Kind::Cast(Opcode::Trunc, id)),
        }
    }

    fn invariant(&mut self, bits: u32, percent_inputs: u32) -> Id {
        let input = self.rng.pick(self.inputs.iter().copied().filter(|&it| self.bits_of(it) == bits));
        input.ok().filter(|_| self.rng.chance(percent_inputs)).unwrap_or_else(|| self.constant(bits))
    }

    fn operand(&mut self, bits: u32) -> Id {
        match self.rng.below(10) {
            0 => self.resized(self.recent(), bits),
            1..4 => self.resized(self.rng.choose(&self.visible), bits),
            4 if !self.inputs.is_empty() => self.resized(self.rng.choose(&self.inputs), bits),
            _ => self.invariant(bits, 25),
        }
    }

    fn phi(&mut self) -> Id {
        let bits = self.width();
        let start = self.invariant(bits, 30);
        let phi = self.node(bits, Kind::Phi { start, next: start });
        self.visible.push(phi);
        phi
    }

    /// Gives a phi its value for the next round.
    fn advance(&mut self, phi: Id, is_counter: bool) {
        let (rng, bits) = (self.rng, self.bits_of(phi));
        let others = Vec::from_iter(self.visible.iter().copied().filter(|&it| it != phi));
        let value = if !others.is_empty() && rng.chance(if is_counter { 8 } else { 60 }) {
            self.resized(if rng.chance(50) { others[others.len() - 1] } else { rng.choose(&others) }, bits)
        } else {
            let step = match rng.below(10) {
                ..5 => self.number(bits, rng.choose(&[1, 1, 1, -1, -1, 2])),
                _ if is_counter => self.invariant(bits, 20),
                _ => self.operand(bits),
            };
            let opcode = if rng.chance(88) { Opcode::Add } else { rng.weighted(&OPCODES) };
            let next = self.computed(bits, Kind::Binary(opcode, phi, step));
            self.visible.push(next);
            next
        };
        if let Kind::Phi { next, .. } = &mut self.plan.nodes[phi].kind {
            *next = value;
        }
    }

    fn arithmetic(&mut self, left: Id, right: Id) -> Id {
        let (rng, bits, opcode) = (self.rng, self.bits_of(left), self.rng.weighted(&OPCODES));
        let (left, right) = match opcode {
            _ if opcode.is_shift() && rng.chance(85) => {
                (left, self.number(bits, rng.choose(&[1, 1, 2, 3, bits - 1]).into()))
            }
            _ if opcode.is_int_division() && rng.chance(50) => {
                (left, self.number(bits, rng.choose(&[2, 2, 3, 4, 8, 10, -2])))
            }
            Opcode::Sub | Opcode::UDiv | Opcode::URem | Opcode::SDiv if rng.chance(35) => (right, left),
            _ => (left, right),
        };
        self.computed(bits, Kind::Binary(opcode, left, right))
    }

    fn test(&mut self) -> Id {
        let left = self.recent();
        let right = self.operand(self.bits_of(left));
        self.computed(1, Kind::Compare(self.rng.choose(&Predicate::INT), left, right))
    }

    fn operation(&mut self) {
        let (rng, left) = (self.rng, self.recent());
        let bits = self.bits_of(left);
        let result = match rng.below(100) {
            ..18 => self.resized(
                left,
                rng.pick([8, 16, 32, 64].into_iter().filter(|&it| it != bits)).unwrap_or(bits),
            ),
            18..27 => {
                let test = self.test();
                self.resized(test, bits)
            }
            kind => {
                let right = self.operand(bits);
                match kind {
                    ..33 => {
                        let test = self.test();
                        self.computed(bits, Kind::Select(test, left, right))
                    }
                    33..38 => {
                        let predicate =
                            rng.choose(&[Predicate::Slt, Predicate::Sgt, Predicate::Ult, Predicate::Ugt]);
                        self.computed(bits, Kind::Extremum(predicate, left, right))
                    }
                    _ => self.arithmetic(left, right),
                }
            }
        };
        self.visible.push(result);
    }

    /// An expression that nothing else in the loop uses. A run costs much the same with ten as with one.
    fn probe(&mut self) {
        let (rng, known) = (self.rng, self.visible.len());
        self.visible.push(rng.choose(&self.visible));
        (0..rng.weighted(&[(4, 1), (4, 2), (1, 3)])).for_each(|_| self.operation());
        let mut value = self.visible[self.visible.len() - 1];
        if rng.chance(40) {
            value = self.resized(value, (2 * self.bits_of(value)).min(64));
        }
        self.step(if rng.chance(12) { Step::Show(value) } else { Step::Keep(value) });
        self.visible.truncate(known);
    }

    fn arm(&mut self) {
        let (test, known, bits) = (self.test(), self.visible.len(), self.bits);
        let skipped = self.operand(bits);
        self.step(Step::Arm(test));
        (0..self.rng.weighted(&[(1, 0), (4, 1), (1, 2)])).for_each(|_| self.operation());
        let taken = self.resized(self.recent(), bits);
        self.visible.truncate(known);
        let join = self.computed(bits, Kind::Join { taken, skipped });
        self.visible.push(join);
    }

    /// A comparison with a bound that the value meets in some round, or with one that only the input decides.
    fn exit_test(&mut self, trace: &Trace) -> Id {
        let (rng, tested) = (self.rng, self.rng.choose(&self.visible));
        let (bits, seen) = (self.bits_of(tested), &trace.seen[tested]);
        let bound = match rng.below(10) {
            ..4 if !self.inputs.is_empty() => {
                let (input, other) = (self.resized(rng.choose(&self.inputs), bits), self.constant(bits));
                if rng.chance(55) { input } else { self.arithmetic(input, other) }
            }
            4 => self.operand(bits),
            _ if seen.is_empty() => self.constant(bits),
            _ => self.number(
                bits,
                seen[rng.below(seen.len()).min(rng.below(seen.len()))] + rng.choose(&[0, 0, 0, 1, -1]),
            ),
        };
        self.computed(1, Kind::Compare(rng.choose(&Predicate::INT), tested, bound))
    }

    fn with_exits(mut self) -> Plan {
        let (rng, trace, last) = (self.rng, self.plan.run(), self.gaps.len() - 1);
        let mut gaps =
            Vec::from_iter((0..rng.weighted(&[(11, 1), (7, 2), (1, 3)])).map(|_| rng.choose(&self.gaps)));
        if rng.chance(75) {
            gaps[0] = self.gaps[last];
        }
        // From the last to the first, so that new steps leave the other positions as they are.
        gaps.sort_by_key(|&gap| std::cmp::Reverse(gap));
        let (tells_exits_apart, mut width) = (gaps.len() > 1 && rng.chance(45), None);
        for (number, (position, visible)) in (0..).zip(gaps) {
            self.position = position;
            self.visible.truncate(visible);
            let test = match rng.below(100) {
                ..10 => self.number(1, 1),
                10..22 => {
                    let (first, second) = (self.exit_test(&trace), self.exit_test(&trace));
                    let (no, opcode) = (self.number(1, 0), rng.choose(&[Opcode::And, Opcode::Or]));
                    self.computed(
                        1,
                        if rng.chance(50) {
                            Kind::Select(first, second, no)
                        } else {
                            Kind::Binary(opcode, first, second)
                        },
                    )
                }
                _ => self.exit_test(&trace),
            };
            let is_plain = |&&id: &&Id| !matches!(self.plan.nodes[id].kind, Kind::Binary(_, left, _) if self.is_advanced_by(left, id));
            let result = self
                .visible
                .iter()
                .rfind(is_plain)
                .copied()
                .filter(|_| rng.chance(55))
                .unwrap_or(self.recent());
            let bits = *width.get_or_insert(self.bits_of(result));
            let result =
                if tells_exits_apart { self.number(bits, number) } else { self.resized(result, bits) };
            self.step(Step::Exit { test, leaves_on: rng.chance(50), result });
        }
        self.plan
    }

    fn is_advanced_by(&self, phi: Id, value: Id) -> bool {
        matches!(self.plan.nodes[phi].kind, Kind::Phi { next, .. } if next == value)
    }
}
