//! Branches.

use super::solve::Scene;
use super::spin::Laps;
use super::step::gather;
use super::{Machine, Step, Stop};
use crate::bits::Bits;
use crate::program::{Contents, Edge, Function, Op};
use crate::value::Scalar;
use crate::verdict::Reason;

impl<'a> Machine<'a> {
    pub(super) fn execute(&mut self, function: &'a Function, registers: &mut [Scalar]) -> Step<Vec<Scalar>> {
        let mut last_test = None;
        self.notes.blocks.insert(function.blocks.start);
        let end = self.follow(function, registers, &mut last_test);
        if let (
            Err(Stop::Undefined { .. } | Stop::Undecided(Reason::Fuel | Reason::Memory | Reason::Depth)),
            Some(at),
        ) = (&end, last_test)
        {
            self.plan_retreat(Scene { function, registers, at });
        }
        end
    }

    /// `last_test` is kept at the last instruction that took one way of several.
    fn follow(
        &mut self,
        function: &'a Function,
        registers: &mut [Scalar],
        last_test: &mut Option<usize>,
    ) -> Step<Vec<Scalar>> {
        let (mut at, mut laps) = (0, Laps::default());
        let mut moving = Vec::new();
        loop {
            let instruction = &function.code[at];
            self.site = instruction.site;
            self.burn(instruction.cost.into())?;
            let condition = || &registers[instruction.args[0].start as usize];
            let edge = match &instruction.op {
                Op::Return => return Ok(gather(instruction, registers)),
                Op::Jump(edge) => edge,
                Op::Branch(edges) => {
                    self.branch_on(condition())?;
                    *last_test = Some(at);
                    &edges[usize::from(self.choose_bits(condition()).is_zero())]
                }
                Op::Switch { cases, default } => {
                    let edge = self.switch(condition(), cases, default)?;
                    *last_test = Some(at);
                    edge
                }
                Op::IndirectBranch(edges) => self.jump_to(condition(), edges)?,
                Op::Lanewise(op) => {
                    self.lanewise(*op, instruction, registers)?;
                    at += 1;
                    continue;
                }
                &Op::SetJump(size) => {
                    self.set_jump(condition(), size, at)?;
                    registers[instruction.out.start as usize] = Scalar::new(0u64);
                    at += 1;
                    continue;
                }
                op => match (self.step(instruction, registers), op) {
                    (Ok(()), op) => {
                        if let Op::Call(call) = op {
                            call.landing.iter().for_each(|landing| self.plan_unwinding(landing.block));
                        }
                        at += 1;
                        continue;
                    }
                    (Err(Stop::Unwound(exception)), Op::Call(call)) => {
                        let Some(landing) = &call.landing else { return Err(Stop::Unwound(exception)) };
                        self.exception = exception;
                        landing
                    }
                    (Err(Stop::Jumped(value)), _) => {
                        let mark = self
                            .marks
                            .last()
                            .filter(|mark| mark.depth == self.frames.len())
                            .ok_or(Stop::Jumped(value))?;
                        registers[function.code[mark.at].out.start as usize] = Scalar::new(value);
                        at = mark.at + 1;
                        continue;
                    }
                    (Err(stop), op) => {
                        *last_test = if matches!(op, Op::Assume) { Some(at) } else { *last_test };
                        return Err(stop);
                    }
                },
            };
            if *last_test == Some(at) && self.guide.is_some() {
                self.plan_forks(Scene { function, registers, at }, edge.block);
            }
            self.notes.blocks.insert(edge.block);
            self.burn(edge.moves.len() as u64 / 4)?;
            if edge.moves_overlap {
                // Phis read all their inputs before any of them is written.
                moving.extend(edge.moves.iter().map(|&(_, from)| registers[from].clone()));
                edge.moves.iter().zip(moving.drain(..)).for_each(|(&(to, _), value)| registers[to] = value);
            } else {
                edge.moves.iter().for_each(|&(to, from)| registers[to] = registers[from].clone());
            }
            if edge.to <= at {
                self.forget_marks();
                self.lap(&mut laps, edge, registers)?;
            }
            at = edge.to;
        }
    }

    #[inline]
    fn branch_on(&mut self, condition: &Scalar) -> Step {
        self.steer_by(condition);
        if condition.is_well_defined() { Ok(()) } else { self.undefined("branch on poison or undef") }
    }

    fn switch(&mut self, value: &Scalar, cases: &'a [(Bits, Edge)], default: &'a Edge) -> Step<&'a Edge> {
        self.branch_on(value)?;
        let mut possible = cases.iter().filter(|(case, _)| case.without(&value.unknown) == value.bits);
        let taken = if value.is_concrete() { 0 } else { self.chooser.pick(possible.clone().count() + 1) };
        Ok(possible.nth(taken).map_or(default, |(_, edge)| edge))
    }

    fn jump_to(&mut self, address: &Scalar, edges: &'a [Edge]) -> Step<&'a Edge> {
        self.required(address, "branch on poison or undef")?;
        let block =
            if let Some(&Contents::Block(block)) = self.global_at(address) { Some(block) } else { None };
        match edges.iter().find(|edge| Some(edge.block) == block) {
            Some(edge) => Ok(edge),
            None => self.undefined("indirectbr to a block that it does not list"),
        }
    }
}
