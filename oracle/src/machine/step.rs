//! Hands each instruction to the part of the machine that runs it.

use smallvec::SmallVec;

use super::{Machine, Step, Stop};
use crate::program::{Instruction, Op, Rounding};
use crate::severity::Corners;
use crate::value::Scalar;
use crate::verdict::Reason;

impl<'a> Machine<'a> {
    /// Runs any instruction but a terminator or plain arithmetic.
    #[inline(never)]
    pub(super) fn step(&mut self, instruction: &'a Instruction, registers: &mut [Scalar]) -> Step {
        if instruction.tag == 0 {
            return self.untagged_step(instruction, registers);
        }
        self.claims.enter(instruction.tag);
        let outcome = self.untagged_step(instruction, registers);
        self.claims.leave();
        outcome
    }

    fn untagged_step(&mut self, instruction: &'a Instruction, registers: &mut [Scalar]) -> Step {
        let Instruction { op, out, args, .. } = instruction;
        let first = || args[0].start as usize;
        match op {
            Op::Reduce(op) => registers[out.start as usize] = self.reduce(*op, args, registers)?,
            Op::Permute(sources) => self.permute(sources, *out, registers),
            Op::Bitcast { from, to } => {
                self.note_exposed(&registers[args[0].range()], *from);
                let lanes = self.bitcast(&registers[args[0].range()], *from, *to)?;
                if poisoned_bits(&lanes, *to) > poisoned_bits(&registers[args[0].range()], *from) {
                    self.chooser.corners |= Corners::SPREAD_POISON;
                }
                registers[out.range()].clone_from_slice(&lanes);
            }
            Op::ExtractElement => self.extract_element(instruction, registers),
            Op::InsertElement => self.insert_element(instruction, registers),
            Op::Compress => self.compress(instruction, registers),
            Op::TripCount => {
                let count = &registers[first()];
                let is_poison = count.bits.is_zero() && self.subject.edition.empty_lane_mask_is_poison();
                registers[out.start as usize] = if is_poison { self.poison() } else { count.clone() };
            }
            Op::Select => self.select(instruction, registers),
            Op::Freeze(kinds) => {
                return self.map_lanes(instruction, registers, |machine, lane, values| {
                    Ok(machine.freeze(values[0], kinds[lane]))
                });
            }
            Op::Promise(promises, kind) => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    machine.hold_to(promises, *kind, values[0])
                });
            }
            Op::SourcePromise(promises, kind) if self.is_source() => registers[args[0].range()]
                .iter()
                .try_for_each(|lane| self.hold_to(promises, *kind, lane).map(drop))?,
            Op::SourcePromise(..) => {}
            Op::EitherBit => registers[out.start as usize] = Scalar::new(self.chooser.flip()),
            Op::ObjectSize(unknown) => {
                registers[out.start as usize] = self.object_size(&registers[first()], unknown)
            }
            Op::GlobalAddress(global) => registers[out.start as usize] = self.address_of(*global),
            Op::Offset(offsets) => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    Ok(machine
                        .plain_offset(offsets, values)
                        .unwrap_or_else(|| machine.offset(offsets, values)))
                });
            }
            Op::ComparePointers(predicate, flags) => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    machine.compare_pointers(*predicate, *flags, values[0], values[1])
                });
            }
            Op::PointerToInt { width } => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    Ok(machine.pointer_to_int(values[0], *width))
                });
            }
            Op::Distance(flags) => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    machine.distance(*flags, values[0], values[1])
                });
            }
            Op::IntToPointer => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    Ok(machine.int_to_pointer(values[0]))
                });
            }
            Op::MaskPointer => {
                return self.map_lanes(instruction, registers, |machine, _, values| {
                    machine.mask_pointer(values[0], values[1])
                });
            }
            Op::Alloca { element_size, align, starts_dead } => {
                registers[out.start as usize] =
                    self.alloca(&registers[first()], *element_size, *align, *starts_dead)?;
            }
            Op::Lifetime { starts } => self.mark_lifetime(&registers[first()], *starts)?,
            Op::LongJump => self.long_jump(&registers[first()], &registers[args[1].lane(0)])?,
            Op::SaveStack => registers[out.start as usize] = self.save_stack()?,
            Op::RestoreStack => self.restore_stack(&registers[first()]),
            Op::DeclareScopes(scopes) => self.claims.declare(scopes),
            Op::Order(order) => self.order(*order, &gather(instruction, registers))?,
            Op::Manner(manner) => self.manner = *manner,
            Op::Errno(rule) => self.note_errno(*rule, &gather(instruction, registers))?,
            &Op::Rounding { assumed, is_followed } => {
                if assumed.is_some_and(|mode| mode != self.input.rounding) {
                    return self.undefined("a constrained operation in another rounding mode than it names");
                } else if !is_followed && self.input.rounding != Rounding::NearestEven {
                    return Err(Stop::Undecided(Reason::unsupported(
                        "this operation in a directed rounding mode",
                    )));
                }
            }
            Op::FoldableArguments => {
                let is_constant = |lane: &Scalar| {
                    self.memory.object_of(lane).is_some_and(|it| !self.memory.objects[it].is_writable())
                };
                if gather(instruction, registers).iter().any(is_constant) {
                    self.doubt_source(Reason::unsupported("a definition of a library function"));
                }
            }
            Op::WeakSuccess => registers[out.start as usize] = Scalar::new(self.weak_success()),
            Op::Load(transfer) => {
                let pointer = registers[first()].clone();
                self.load(transfer, &pointer, &mut registers[out.range()])?;
            }
            Op::Store(transfer) => self.store(transfer, &registers[first()], &registers[args[1].range()])?,
            Op::Fill(transfer, stride) => {
                self.wish_small(&registers[args[2].lane(0)]);
                for index in
                    0..self.required(&registers[args[2].lane(0)], "a count that is poison or undef")?
                {
                    self.burn(1)?;
                    self.store(
                        transfer,
                        &self.advance(&registers[first()], index * stride),
                        &registers[args[1].range()],
                    )?;
                }
            }
            Op::Masked { store, addressing, element } => {
                self.masked(*store, *addressing, element, instruction, registers)?
            }
            Op::Call(call) => {
                let result = self.call(call, gather(instruction, registers))?;
                registers[out.range()].clone_from_slice(&result);
            }
            Op::LandingPad(kinds) => self.land(kinds, &mut registers[out.range()])?,
            Op::Resume(kinds) => {
                let exception = kinds.iter().copied().zip(gather(instruction, registers)).collect();
                return Err(Stop::Unwound(exception));
            }
            Op::FreshResult if self.is_source() => {
                self.require_fresh(&registers[args[0].range()], self.memory.objects.len())?
            }
            Op::FreshResult => {}
            Op::StartVariadic(layout) => self.start_variadic(*layout, &registers[first()])?,
            Op::EndVariadic => self.end_variadic(&registers[first()])?,
            Op::CopyVariadic(layout) => self.copy_variadic(*layout, &gather(instruction, registers))?,
            Op::NextVariadic(layout, value) => {
                let list = registers[first()].clone();
                self.next_variadic(*layout, &list, value, &mut registers[out.range()])?;
            }
            Op::Library { function, volatile, result } => {
                let value =
                    self.call_library(*function, *volatile, *result, &gather(instruction, registers))?;
                registers[out.range()].fill(value);
            }
            Op::Print(call) => {
                let value = self.call_printer(call, &gather(instruction, registers))?;
                registers[out.range()].fill(value);
            }
            Op::Assume => self.assume(&registers[first()])?,
            Op::AssumeAligned => self.assume_aligned(&gather(instruction, registers))?,
            Op::AssumeDereferenceable => self.assume_dereferenceable(&gather(instruction, registers))?,
            Op::TailArguments => self
                .doubt_stack_pointers(&gather(instruction, registers), "a tail call given a stack address"),
            Op::LibraryValues => {
                if args.iter().flat_map(|slot| &registers[slot.range()]).any(|lane| !lane.is_well_defined()) {
                    self.doubt_source(Reason::unsupported("poison or undef in a call of the C library"));
                }
            }
            Op::Returned => {
                self.require_returned(&registers[args[0].range()], &registers[args[1].range()])?
            }
            Op::Trap => return self.trap(),
            Op::Doubt(reason) | Op::Unchecked(reason) => self.doubt_source(reason.clone()),
            Op::Invariant { starts } => self.mark_invariant(&registers[first()], *starts),
            Op::Undecided(reason) => return Err(Stop::Undecided(reason.clone())),
            Op::Unreachable => return self.undefined("reached unreachable"),
            Op::Lanewise(_)
            | Op::SetJump(_)
            | Op::Jump(_)
            | Op::Branch(_)
            | Op::Switch { .. }
            | Op::IndirectBranch(_)
            | Op::Return => {
                unreachable!("`execute` runs these")
            }
        }
        Ok(())
    }

    /// Fills each lane of the result from that lane of each argument.
    #[inline]
    fn map_lanes(
        &mut self,
        instruction: &Instruction,
        registers: &mut [Scalar],
        mut each: impl FnMut(&mut Self, usize, &[&Scalar]) -> Step<Scalar>,
    ) -> Step {
        for (lane, out) in instruction.out.range().enumerate() {
            let at = |slot: &crate::program::Slot| &registers[slot.lane(lane)];
            registers[out] = match &instruction.args[..] {
                [a] => each(self, lane, &[at(a)]),
                [a, b] => each(self, lane, &[at(a), at(b)]),
                more => each(self, lane, &more.iter().map(at).collect::<SmallVec<[_; 4]>>()),
            }?;
        }
        Ok(())
    }
}

/// The lanes of all arguments in one row.
pub(super) fn gather(instruction: &Instruction, registers: &[Scalar]) -> Vec<Scalar> {
    let mut lanes = Vec::new();
    instruction.args.iter().for_each(|slot| lanes.extend_from_slice(&registers[slot.range()]));
    lanes
}

fn poisoned_bits(lanes: &[Scalar], kind: crate::value::LaneType) -> usize {
    lanes.iter().filter(|lane| lane.is_poison()).count() * kind.width() as usize
}
