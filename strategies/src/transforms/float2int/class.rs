//! Finding the graphs of floating-point operations that are exact on integers.

use std::collections::HashMap;

use irmut_ir::Opcode::{FAdd, FCmp, FMul, FNeg, FPToSI, FPToUI, FSub, SIToFP, UIToFP};
use irmut_ir::{Dominators, Flags, FloatClass, Function, Instruction, Predicate, Value};

use super::range::{Range, exact_integer};

/// Graphs that share a node, and can all move to one integer type.
pub(crate) struct Class<'m> {
    /// Operands come before their users.
    pub(super) nodes: Vec<Instruction<'m>>,
    /// The signed bits that every node and constant fits in.
    pub(super) bits: u32,
}

/// The classes of a function that convert within `max_bits`.
pub(crate) fn convertible(function: Function<'_>, max_bits: u32) -> Vec<Class<'_>> {
    let mut roots: Vec<_> = function.instructions().filter(|&instruction| is_root(instruction)).collect();
    if roots.is_empty() {
        return Vec::new();
    }
    let dominators = Dominators::new(function);
    roots.retain(|root| dominators.is_reachable(root.block()));
    let graph = Graph::above(&roots);
    let classes = graph.classes().into_iter().filter_map(|nodes| {
        let bits = graph.whole_range(&nodes)?.signed_bits();
        let precision = nodes.last()?.operand(0).ty().float_kind()?.precision();
        (bits < precision && bits <= max_bits).then_some(Class { nodes, bits })
    });
    classes.collect()
}

/// The signed comparison that an `fcmp` amounts to where there is no NaN.
pub(super) fn integer_predicate(predicate: Predicate) -> Option<Predicate> {
    use Predicate::*;
    match predicate {
        FOeq | FUeq => Some(Eq),
        FOne | FUne => Some(Ne),
        FOgt | FUgt => Some(Sgt),
        FOge | FUge => Some(Sge),
        FOlt | FUlt => Some(Slt),
        FOle | FUle => Some(Sle),
        _ => None,
    }
}

pub(super) fn is_root(instruction: Instruction<'_>) -> bool {
    let ends_graph = match instruction.opcode() {
        FPToSI | FPToUI => true,
        FCmp => instruction.predicate().and_then(integer_predicate).is_some(),
        _ => false,
    };
    ends_graph && !instruction.ty().is_vector()
}

/// The operands of a node that are nodes too.
fn inputs(node: Instruction<'_>) -> impl Iterator<Item = Instruction<'_>> {
    let floats = node.operands().filter_map(Value::as_instruction);
    floats.filter(|input| matches!(input.opcode(), FAdd | FSub | FMul | FNeg | SIToFP | UIToFP))
}

/// All that a walk up from the roots reaches.
struct Graph<'m> {
    /// Operands come before their users.
    order: Vec<Instruction<'m>>,
    position: HashMap<Instruction<'m>, usize>,
}

impl<'m> Graph<'m> {
    /// Reachable code has no cycle that avoids a phi, so the walk ends.
    fn above(roots: &[Instruction<'m>]) -> Self {
        let mut graph = Self { order: Vec::new(), position: HashMap::new() };
        let mut path: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(&node) = path.last() {
            if let Some(input) = inputs(node).find(|input| !graph.position.contains_key(input)) {
                path.push(input);
            } else {
                graph.position.insert(node, graph.order.len());
                graph.order.push(node);
                path.pop();
            }
        }
        graph
    }

    /// The connected parts, by union-find. Each keeps the graph's order, so it ends in a root.
    fn classes(&self) -> Vec<Vec<Instruction<'m>>> {
        fn leader(parents: &mut [usize], mut index: usize) -> usize {
            while parents[index] != index {
                parents[index] = parents[parents[index]];
                index = parents[index];
            }
            index
        }
        let mut parents: Vec<_> = (0..self.order.len()).collect();
        for (index, &node) in self.order.iter().enumerate() {
            for input in inputs(node) {
                let joined = leader(&mut parents, self.position[&input]);
                parents[joined] = index;
            }
        }
        let mut classes = vec![Vec::new(); self.order.len()];
        for (index, &node) in self.order.iter().enumerate() {
            classes[leader(&mut parents, index)].push(node);
        }
        classes.retain(|class| !class.is_empty());
        classes
    }

    /// A range that holds every node and constant of a class; `None` if the class is refused.
    fn whole_range(&self, nodes: &[Instruction<'m>]) -> Option<Range> {
        let mut ranges = HashMap::new();
        let mut whole = Range::single(0);
        for &node in nodes {
            let mut operand = |index| {
                let operand: Value<'m> = node.operand(index);
                let range = ranges.get(&operand).copied().or_else(|| constant_range(operand, node))?;
                whole = whole.union(range);
                Some(range)
            };
            let range = match node.opcode() {
                opcode @ (SIToFP | UIToFP) => {
                    Range::of_type(node.operand(0).ty().int_width()?, opcode == SIToFP)?
                }
                FPToSI | FPToUI => operand(0)?,
                FCmp => operand(0)?.union(operand(1)?),
                FNeg => operand(0)?.negated()?,
                opcode => operand(0)?.combine(opcode, operand(1)?)?,
            };
            if !is_root(node) && !node.users().into_iter().all(|user| self.holds(user)) {
                return None;
            }
            // A node that is no root is counted where it is used.
            ranges.insert(*node, range);
        }
        Some(whole)
    }

    fn holds(&self, value: Value<'m>) -> bool {
        value.as_instruction().is_some_and(|node| self.position.contains_key(&node))
    }
}

fn constant_range(constant: Value<'_>, user: Instruction<'_>) -> Option<Range> {
    // A conversion to an integer cannot carry nsz, and has no use for the sign.
    let sign_matters = (user.allowed_flags() - user.flags()).contains(Flags::NSZ);
    if sign_matters && constant.float_class()? == FloatClass::NEGATIVE_ZERO {
        return None;
    }
    exact_integer(constant).map(Range::single)
}
