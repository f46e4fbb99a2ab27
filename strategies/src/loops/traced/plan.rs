//! A small loop as data, and running it on one input.

use irmut_ir::{Flags, Opcode, Predicate};

use crate::loops::count::{holds, unsigned, wrapped};

/// A longer loop would cost the oracle more than it shows.
const MAX_ROUNDS: usize = 20;

/// A place in [`Plan::nodes`].
pub type Id = usize;

#[derive(Clone, Copy)]
pub enum Kind {
    Constant(i128),
    /// A parameter, with the value that the plan is run on.
    Input(i128),
    Phi {
        start: Id,
        next: Id,
    },
    Binary(Opcode, Id, Id),
    Cast(Opcode, Id),
    Compare(Predicate, Id, Id),
    Select(Id, Id, Id),
    /// The first operand if the predicate holds of the two, and else the second.
    Extremum(Predicate, Id, Id),
    /// Ends an [arm](Step::Arm), with one value if it was taken and another if not.
    Join {
        taken: Id,
        skipped: Id,
    },
}

#[derive(Clone, Copy)]
pub struct Node {
    pub bits: u32,
    pub kind: Kind,
}

/// One thing that each round does.
#[derive(Clone, Copy)]
pub enum Step {
    Compute(Id),
    /// The steps up to the next [join](Kind::Join) are taken only if this node is true.
    Arm(Id),
    /// Leaves the loop with a result if the test has this outcome.
    Exit {
        test: Id,
        leaves_on: bool,
        result: Id,
    },
    /// Lets the caller see a node in each round.
    Show(Id),
    /// Lets the caller see the last value that a node had.
    Keep(Id),
}

#[derive(Clone, Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    pub steps: Vec<Step>,
}

/// What a run showed. Numbers are signed, so true is -1.
pub struct Trace {
    /// Each node's value in each round that computed it.
    pub seen: Vec<Vec<i128>>,
    /// The flags that held of each node every time.
    pub flags: Vec<Flags>,
    /// The rounds before the one that left the loop. `None` if the run was undefined or too long.
    pub rounds: Option<usize>,
}

impl Plan {
    pub fn run(&self) -> Trace {
        let given = |node: &Node| {
            if let Kind::Constant(number) | Kind::Input(number) = node.kind { number } else { 0 }
        };
        let mut values = Vec::from_iter(self.nodes.iter().map(given));
        let seen = Vec::from_iter(
            self.nodes
                .iter()
                .map(|node| Vec::from_iter(matches!(node.kind, Kind::Input(_)).then(|| given(node)))),
        );
        let mut trace = Trace { seen, flags: vec![Flags::all(); values.len()], rounds: None };
        for round in 0..MAX_ROUNDS {
            let earlier = values.clone();
            for (id, node) in self.nodes.iter().enumerate() {
                if let Kind::Phi { start, next } = node.kind {
                    values[id] = earlier[if round == 0 { start } else { next }];
                    trace.seen[id].push(values[id]);
                }
            }
            let mut is_skipping = false;
            for &step in &self.steps {
                match step {
                    Step::Compute(id) => {
                        let computed = match self.nodes[id].kind {
                            Kind::Join { taken, skipped } => Some((
                                values[if std::mem::take(&mut is_skipping) { skipped } else { taken }],
                                Flags::empty(),
                            )),
                            _ if is_skipping => continue,
                            _ => self.compute(id, &values),
                        };
                        let Some((value, flags)) = computed else { return trace };
                        values[id] = wrapped(value, self.nodes[id].bits);
                        trace.seen[id].push(values[id]);
                        trace.flags[id] &= flags;
                    }
                    Step::Arm(test) => is_skipping = values[test] == 0,
                    Step::Exit { test, leaves_on, .. } if (values[test] != 0) == leaves_on => {
                        return Trace { rounds: Some(round), ..trace };
                    }
                    Step::Exit { .. } | Step::Show(_) | Step::Keep(_) => {}
                }
            }
        }
        trace
    }

    /// The node's value, and the flags that hold of it. `None` if it is undefined or poison.
    fn compute(&self, id: Id, values: &[i128]) -> Option<(i128, Flags)> {
        let (Node { bits, kind }, none) = (self.nodes[id], Flags::empty());
        let is_true = |predicate, left: Id, right: Id| {
            holds(predicate, [values[left], values[right]], self.nodes[left].bits)
        };
        Some(match kind {
            Kind::Binary(opcode, left, right) => binary(opcode, [values[left], values[right]], bits)?,
            Kind::Cast(opcode, from) => {
                let (value, plain) = (values[from], unsigned(values[from], self.nodes[from].bits));
                let flags = wrap_flags(Some(value), Some(plain), bits) | given(value >= 0, Flags::NNEG);
                (if opcode == Opcode::ZExt { plain } else { value }, flags)
            }
            Kind::Compare(predicate, left, right) => (
                is_true(predicate, left, right).into(),
                given((values[left] < 0) == (values[right] < 0), Flags::SAMESIGN),
            ),
            Kind::Select(test, yes, no) => (values[if values[test] != 0 { yes } else { no }], none),
            Kind::Extremum(predicate, left, right) => {
                (values[if is_true(predicate, left, right) { left } else { right }], none)
            }
            Kind::Constant(_) | Kind::Input(_) | Kind::Phi { .. } | Kind::Join { .. } => (values[id], none),
        })
    }
}

fn given(condition: bool, flag: Flags) -> Flags {
    if condition { flag } else { Flags::empty() }
}

/// The flags of an operation whose exact results, with signs and without, are these.
fn wrap_flags(signed: Option<i128>, plain: Option<i128>, bits: u32) -> Flags {
    given(signed.is_some_and(|it| it == wrapped(it, bits)), Flags::NSW)
        | given(plain.is_some_and(|it| it == unsigned(it, bits)), Flags::NUW)
}

fn binary(opcode: Opcode, [left, right]: [i128; 2], bits: u32) -> Option<(i128, Flags)> {
    use Opcode::*;
    let [plain_left, plain_right] = [left, right].map(|number| unsigned(number, bits));
    let overflows = right == -1 && wrapped(-left, bits) != -left;
    if opcode.is_shift() && plain_right >= bits.into() || matches!(opcode, SDiv | SRem) && overflows {
        return None;
    }
    let wrapping = |signed: i128, plain| (signed, wrap_flags(Some(signed), plain, bits));
    let exact = |value, rest: i128| (value, given(rest == 0, Flags::EXACT));
    Some(match opcode {
        Add => wrapping(left + right, Some(plain_left + plain_right)),
        Sub => wrapping(left - right, Some(plain_left - plain_right)),
        Mul => wrapping(left * right, plain_left.checked_mul(plain_right)),
        Shl => wrapping(left << plain_right, Some(plain_left << plain_right)),
        UDiv => exact(plain_left.checked_div(plain_right)?, plain_left % plain_right),
        SDiv => exact(left.checked_div(right)?, left % right),
        URem => (plain_left.checked_rem(plain_right)?, Flags::empty()),
        SRem => (left.checked_rem(right)?, Flags::empty()),
        LShr => exact(plain_left >> plain_right, plain_left % (1 << plain_right)),
        AShr => exact(left >> plain_right, plain_left % (1 << plain_right)),
        And => (left & right, Flags::empty()),
        Or => (left | right, given(left & right == 0, Flags::DISJOINT)),
        _ => (left ^ right, Flags::empty()),
    })
}
