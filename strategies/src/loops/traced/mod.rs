//! Adds a small loop of integer recurrences. It is run on one input before it is built, so it is known to end, its
//! flags are true, and what would be undefined lies only where that run does not go.

mod draw;
mod plan;

use irmut_ir::{Block, Flags, Predicate, Value};
use irmut_mutation::{Growth, Mutation, Outcome, Site};

use self::plan::{Id, Kind, Node, Plan, Step, Trace};
use super::count::holds;
use crate::Edit;
use crate::code::{block_to, cut, cutting_site, end_of};
use crate::variable::Variable;

pub const TRACED_LOOP: Edit = Edit::new(
    "traced-loop",
    Growth::Grows,
    mutate,
    "Adds a small loop of integer recurrences, whose exits and flags are chosen by running it",
);

fn mutate(mutation: &Mutation<'_>) -> Outcome {
    let (site, rng, module) = (cutting_site(mutation), mutation.rng(), mutation.module());
    let (plan, trace) = draw::plan(rng);
    let gap = cut(&site);
    let preheader = block_to(mutation, gap.head, gap.tail);
    let header = block_to(mutation, preheader, gap.tail);
    end_of(preheader).set_successor(0, header);
    module.at_end(gap.head).jump(preheader);
    let (before, inside) = (mutation.site_before(end_of(gap.head)), mutation.site_before(end_of(header)));

    let first_value = |&Node { bits, kind }: &Node| match (module.int_type(bits), kind) {
        (ty, Kind::Constant(number)) => ty.const_int(number),
        (ty, Kind::Input(_)) => before.parameter(ty).unwrap_or_else(|| before.live(ty)),
        (ty, Kind::Phi { .. }) => *inside.builder().phi(ty),
        (ty, _) => ty.poison(),
    };
    let values = Vec::from_iter(plan.nodes.iter().map(first_value));
    let percent_flags = rng.choose(&[0, 0, 50, 100]);
    let mut builder =
        LoopBuilder { plan: &plan, trace, values, inside, percent_flags, result: None, kept: Vec::new() };
    builder.guard(gap.head, [preheader, gap.tail]);
    let latch = builder.body(header, gap.tail);
    for (node, value) in plan.nodes.iter().zip(&builder.values) {
        if let (Kind::Phi { start, next }, Some(phi)) = (node.kind, value.as_instruction()) {
            phi.add_incoming(builder.values[start], preheader);
            phi.add_incoming(builder.values[next], latch);
        }
    }
    store_apart(&site, &builder.kept);
    builder.result.into_iter().for_each(|result| site.sink(result.get(site.point())));
    let own = plan.nodes.iter().zip(builder.values).filter(|(node, _)| !matches!(node.kind, Kind::Input(_)));
    mutation.erase_unused(own.map(|(_, value)| value));
    Ok(())
}

/// Each variable gets a word of a new array, so that no wrong value can hide behind another.
fn store_apart<'m>(site: &Site<'_, 'm>, variables: &[Variable<'m>]) {
    let (word, mut array) = (site.module().int_type(64), None);
    for (index, variable) in (0..).zip(variables) {
        let array = *array
            .get_or_insert_with(|| *site.module().add_global("last", word.array(draw::MAX_PROBES).zero()));
        let place = site.builder().gep(word, array, &[word.const_int(index)]);
        site.builder().store(variable.get(site.point()), *place).set_alignment(1);
    }
}

struct LoopBuilder<'a, 'm> {
    plan: &'a Plan,
    trace: Trace,
    /// For each node. One that has not been built yet is poison.
    values: Vec<Value<'m>>,
    inside: Site<'a, 'm>,
    /// The share of the true flags that are written down.
    percent_flags: u32,
    result: Option<Variable<'m>>,
    kept: Vec<Variable<'m>>,
}

impl<'m> LoopBuilder<'_, 'm> {
    /// At times ends `block` in a test that holds of an input, which passes may then rely on.
    fn guard(&self, block: Block<'m>, [preheader, exit]: [Block<'m>; 2]) {
        let (rng, module) = (self.inside.rng(), self.inside.module());
        let inputs = self.plan.nodes.iter().zip(&self.values).filter_map(|(node, &value)| match node.kind {
            Kind::Input(number) => Some((value, number, node.bits)),
            _ => None,
        });
        let Some((input, number, bits)) = rng.pick(inputs).ok().filter(|_| rng.chance(35)) else { return };
        let (bound, predicate) = (rng.choose(&[0, 0, 1, -1, 4, 16, number]), rng.choose(&Predicate::INT));
        let predicate = if holds(predicate, [number, bound], bits) { predicate } else { predicate.inverse() };
        let test = module.before(end_of(block)).compare(predicate, input, input.ty().const_int(bound));
        module.erase(*end_of(block));
        module.at_end(block).branch(*test, preheader, exit);
    }

    /// Builds the steps, and gives the block that goes back to the header.
    fn body(&mut self, header: Block<'m>, exit: Block<'m>) -> Block<'m> {
        let (module, mut fork) = (self.inside.module(), header);
        for (position, &step) in self.plan.steps.iter().enumerate() {
            match step {
                Step::Compute(id) => self.values[id] = self.compute(id, fork),
                Step::Show(id) => self.inside.store_away(self.values[id]),
                Step::Keep(id) => {
                    let variable = Variable::new(module, self.inside.function(), self.values[id].ty().zero());
                    variable.set(self.inside.point(), self.values[id]);
                    self.kept.push(variable);
                }
                Step::Arm(test) => {
                    let gap = cut(&self.inside);
                    // The join takes the place of the second way.
                    module.at_end(gap.head).branch(self.values[test], gap.tail, gap.tail);
                    fork = gap.head;
                }
                Step::Exit { test, leaves_on, result } => {
                    let (result, function) = (self.values[result], self.inside.function());
                    let variable = self
                        .result
                        .get_or_insert_with(|| Variable::new(module, function, result.ty().zero()));
                    variable.set(self.inside.point(), result);
                    let is_last = position + 1 == self.plan.steps.len();
                    let (block, onward) = if is_last {
                        let latch = self.inside.point().block();
                        module.erase(*self.inside.point());
                        (latch, header)
                    } else {
                        let gap = cut(&self.inside);
                        (gap.head, gap.tail)
                    };
                    let (yes, no) = if leaves_on { (exit, onward) } else { (onward, exit) };
                    module.at_end(block).branch(self.values[test], yes, no);
                    if is_last {
                        return block;
                    }
                }
            }
        }
        self.inside.point().set_successor(0, header);
        self.inside.point().block()
    }

    /// `fork` is the block that the latest arm branches off from.
    fn compute(&self, id: Id, fork: Block<'m>) -> Value<'m> {
        let (Node { bits, kind }, builder, of) = (self.plan.nodes[id], self.inside.builder(), &self.values);
        let (module, rng) = (self.inside.module(), self.inside.rng());
        let ty = module.int_type(bits);
        let instruction = match kind {
            Kind::Binary(opcode, left, right) => builder.binary(opcode, of[left], of[right]),
            Kind::Cast(opcode, from) => builder.cast(opcode, of[from], ty),
            Kind::Compare(predicate, left, right) => builder.compare(predicate, of[left], of[right]),
            Kind::Select(test, yes, no) => builder.select(of[test], of[yes], of[no]),
            Kind::Extremum(predicate, left, right) => {
                let name = match predicate {
                    Predicate::Slt => "llvm.smin",
                    Predicate::Sgt => "llvm.smax",
                    Predicate::Ult => "llvm.umin",
                    _ => "llvm.umax",
                };
                builder.intrinsic(name, ty, &[of[left], of[right]])
            }
            Kind::Join { taken, skipped } => {
                let gap = cut(&self.inside);
                module.at_end(gap.head).jump(gap.tail);
                end_of(fork).set_successor(1, gap.tail);
                let phi = self.inside.builder().phi(ty);
                phi.add_incoming(of[taken], gap.head);
                phi.add_incoming(of[skipped], fork);
                phi
            }
            Kind::Constant(_) | Kind::Input(_) | Kind::Phi { .. } => return of[id],
        };
        let flags = (self.trace.flags[id] & instruction.allowed_flags()).iter();
        instruction.set_flags(flags.filter(|_| rng.chance(self.percent_flags)).collect::<Flags>());
        *instruction
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testkit::*;

    #[test]
    fn has_each_shape() {
        let seen = [
            "phi i8 [ -",
            "add nuw nsw i32",
            "udiv i32",
            "zext i1",
            "llvm.umin",
            "br i1 true",
            "icmp samesign",
            "select i1",
        ];
        assert_sweep_sees(&TRACED_LOOP, "", 600, &seen);
    }

    /// LLVM's own folding is the judge of what the plan's run claims.
    #[test]
    fn a_loop_without_inputs_ends_in_a_number() {
        let closed =
            Vec::from_iter(mutants(&TRACED_LOOP, "", 400).into_iter().filter(|it| it.contains("@f()")));
        let results = optimized("function(loop-simplify,loop-unroll<O3>,instsimplify,simplifycfg)", &closed);
        let mut folded = 0;
        for (text, result) in closed.iter().zip(results).filter_map(|(text, result)| Some((text, result?))) {
            assert!(!result.contains(" poison") && !result.contains("unreachable"), "{text}");
            folded += usize::from(!result.contains("phi"));
        }
        assert!(closed.len() > 100 && 2 * folded > closed.len(), "{folded} of {}", closed.len());
    }
}
