//! Where guards stand, and handing their results to the users. All of it is batched into a fixed
//! number of walks over the function, since a phi may have 100,000 operands.

use std::collections::{HashMap, HashSet};

use irmut_ir::{Block, Function, Instruction, Module, Opcode, Slot, Value};

use super::guard::{self, Guards};

/// The guards being added to one function.
pub(super) struct Placement<'m> {
    module: &'m Module,
    function: Function<'m>,
    strict: bool,
    /// Taken before any guard is built, so that guards keep their raw operands.
    users: Vec<Instruction<'m>>,
    parameter_point: Option<Instruction<'m>>,
    guarded: HashMap<Value<'m>, Value<'m>>,
    /// A `callbr` result is live on every edge out of its block, so no one place serves all users.
    guarded_at_each_use: HashSet<Value<'m>>,
    /// The blocks put on the edges from one block to another.
    split_edges: HashMap<(Block<'m>, Block<'m>), Vec<Block<'m>>>,
}

impl<'m> Placement<'m> {
    pub(super) fn new(module: &'m Module, function: Function<'m>) -> Self {
        let mut entry_points = function.blocks().take(1).flat_map(Block::insertion_points);
        Self {
            module,
            function,
            strict: function.attributes(Slot::Function).has("strictfp"),
            users: function.instructions().collect(),
            parameter_point: entry_points.find(|point| point.opcode() != Opcode::Alloca),
            guarded: HashMap::new(),
            guarded_at_each_use: HashSet::new(),
            split_edges: HashMap::new(),
        }
    }

    /// Guards a parameter or a result.
    pub(super) fn guard(&mut self, source: Value<'m>) {
        let point = match source.as_instruction() {
            None => self.parameter_point,
            Some(invoke) if invoke.opcode() == Opcode::Invoke => {
                Some(self.split_edge(invoke, 0, invoke.successors()[0]))
            }
            Some(callbr) if callbr.opcode() == Opcode::CallBr => {
                for (edge, to) in callbr.successors().into_iter().enumerate() {
                    if to.phis().next().is_some() {
                        self.split_edge(callbr, edge, to);
                    }
                }
                self.guarded_at_each_use.insert(source);
                None
            }
            Some(instruction) => instruction.next(),
        };
        if let Some(point) = point {
            self.guarded.insert(source, guard::build(self.module.before(point), source, self.strict));
        }
    }

    /// Puts a block on an edge, and returns its jump.
    fn split_edge(&mut self, terminator: Instruction<'m>, edge: usize, to: Block<'m>) -> Instruction<'m> {
        let from = terminator.block();
        let between = self.function.add_block(Some(from));
        terminator.set_successor(edge, between);
        self.split_edges.entry((from, to)).or_default().push(between);
        self.module.at_end(between).jump(to)
    }

    /// Gives each user the guarded value, and guards the constants that `needs_guard` picks.
    /// Returns whether every use had room for its guard.
    pub(super) fn finish(self, existing: &Guards<'m>, needs_guard: impl Fn(Value<'m>) -> bool) -> bool {
        let mut complete = true;
        // Entries of a phi that come from one block must agree.
        let mut built = HashMap::new();
        for &user in &self.users {
            if user.opcode() == Opcode::Phi {
                self.follow_split_edges(user);
            }
            for (index, operand) in user.operands().enumerate() {
                if let Some(&guarded) = self.guarded.get(&operand) {
                    if !existing.accepts_nan(user, index) {
                        user.set_operand(index, guarded);
                    }
                } else if (self.guarded_at_each_use.contains(&operand) || needs_guard(operand))
                    && !existing.accepts_nan(user, index)
                {
                    let Some(point) = point_of_use(user, index) else {
                        complete = false;
                        continue;
                    };
                    let build = || guard::build(self.module.before(point), operand, self.strict);
                    user.set_operand(index, *built.entry((point, operand)).or_insert_with(build));
                }
            }
        }
        complete
    }

    fn follow_split_edges(&self, phi: Instruction<'m>) {
        let mut unclaimed = HashMap::new();
        for index in 0..phi.operand_count() {
            let from = phi.incoming_block(index);
            if let Some(blocks) = self.split_edges.get(&(from, phi.block()))
                && let Some(&between) = unclaimed.entry(from).or_insert_with(|| blocks.iter()).next()
            {
                phi.set_incoming_block(index, between);
            }
        }
    }
}

/// The instruction in front of which one operand can be computed.
fn point_of_use(user: Instruction<'_>, index: usize) -> Option<Instruction<'_>> {
    let point = if user.opcode() == Opcode::Phi { user.incoming_block(index).terminator()? } else { user };
    let may_vary = !user.operand(index).is_constant() || user.operand_is_free(index);
    (may_vary && !point.opcode().is_pad()).then_some(point)
}
