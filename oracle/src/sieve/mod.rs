//! A quick look at an input of two functions that only compute, on machine words with no bookkeeping.
//!
//! It can only say that the target plainly refines the source. All else is left to the interpreter.

use crate::bits::Bits;
use crate::choice::{Chooser, Policy};
use crate::compute::float::Environment;
use crate::compute::format::Format;
use crate::compute::{Computed, integer, plain};
use crate::edition::Edition;
use crate::inputs::Input;
use crate::machine::Subject;
use crate::program::{Denormals, FloatOp, Function, Instruction, IntOp, LaneOp, Op, Promises, Vows};
use crate::value::{LaneType, Marks, Scalar};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Lane {
    Word(u64),
    Poison,
    /// A computed NaN with the preferred payload and either sign. The number tells it from the run's others.
    Nan(u32),
}

impl Lane {
    fn of(value: &Scalar) -> Option<Self> {
        if value.is_poison() { Some(Self::Poison) } else { value.word(Marks::empty()).map(Self::Word) }
    }
}

/// One function, with the registers of its latest run.
struct Side<'a> {
    function: &'a Function,
    registers: Vec<Lane>,
    /// Any one choice of the source's will do, where all of the target's must.
    is_source: bool,
    edition: Edition,
    nans: u32,
}

pub(crate) struct Sieve<'a> {
    sides: [Side<'a>; 2],
    result: Vec<LaneType>,
    /// The fuel that the interpreter would burn on both sides.
    pub fuel: u64,
}

fn is_a_word(kind: LaneType) -> bool {
    kind.width() <= 64 && !kind.is_pointer()
}

fn is_simple(Instruction { op, args, .. }: &Instruction) -> bool {
    let computes_words = |op: LaneOp| match op {
        LaneOp::Int { op: IntOp::Fixed(_), .. } | LaneOp::Float { op: FloatOp::MulAdd, .. } => false,
        LaneOp::Int { width, .. } => width <= 64 && is_a_word(op.result()),
        LaneOp::Float { format, .. } => format.width() <= 64 && is_a_word(op.result()),
    };
    match op {
        &Op::Lanewise(op) => computes_words(op),
        &Op::Reduce(op) => computes_words(op) && args.iter().map(|slot| slot.len).sum::<u32>() > 1,
        Op::Bitcast { from, to } => from.width() == to.width() && is_a_word(*from) && is_a_word(*to),
        Op::Promise(_, kind) | Op::SourcePromise(_, kind) => is_a_word(*kind),
        Op::Permute(_) | Op::ExtractElement | Op::InsertElement | Op::Select | Op::Freeze(_) | Op::Return => {
            true
        }
        _ => false,
    }
}

fn has_preferred_payload(format: Format, word: u64) -> bool {
    word & (u64::MAX >> (65 - format.width())) == format.preferred_nan().low()
}

/// `None` if breaking the promises is undefined behaviour.
fn held(promises: &Promises, kind: LaneType, lane: Lane) -> Option<Lane> {
    let is_kept = match (lane, kind) {
        (Lane::Word(word), _) => promises.admit(kind, &word.into()),
        (Lane::Nan(_), LaneType::Float(format)) => promises.admit(kind, &format.preferred_nan()),
        _ => false,
    };
    if is_kept { Some(lane) } else { (!promises.well_defined).then_some(Lane::Poison) }
}

impl<'a> Side<'a> {
    fn new(subject: &Subject<'a>, is_source: bool) -> Option<Self> {
        let function = subject.entry();
        let takes_words = || {
            let mut kinds = function.parameters.iter().flat_map(|parameter| parameter.ty.kinds());
            kinds.all(is_a_word)
        };
        let is_fit = function.code.iter().all(is_simple)
            && function.denormals == Denormals::default()
            && function.calling_convention == subject.palette.calling_convention
            && !function.behaviour.has(Vows::NO_RETURN | Vows::NO_NEW_POISON)
            && takes_words();
        let registers = is_fit.then(|| function.registers.iter().map(Lane::of).collect::<Option<_>>())??;
        Some(Self { function, registers, is_source, edition: subject.edition, nans: 0 })
    }

    fn run(&mut self, arguments: &[Scalar]) -> Option<()> {
        let (function, mut arguments) = (self.function, arguments.iter());
        self.nans = 0;
        for parameter in &function.parameters {
            for (register, value) in parameter.slot.range().zip(&mut arguments) {
                let lane = Lane::of(value)?;
                self.registers[register] = match parameter.ty.element() {
                    Some(kind) if !parameter.promises.is_empty() => held(&parameter.promises, kind, lane)?,
                    _ => lane,
                };
            }
        }
        function.code.iter().take_while(|it| !matches!(it.op, Op::Return)).try_for_each(|it| self.step(it))
    }

    fn returned(&self) -> impl Iterator<Item = Lane> {
        let slots =
            self.function.code.iter().find(|it| matches!(it.op, Op::Return)).map_or(&[][..], |it| &it.args);
        slots.iter().flat_map(|slot| &self.registers[slot.range()]).copied()
    }

    fn step(&mut self, Instruction { op, out, args, .. }: &Instruction) -> Option<()> {
        if let Op::SourcePromise(promises, kind) = op {
            let lanes = self.registers[args[0].range()].iter().filter(|_| self.is_source);
            return lanes.copied().try_for_each(|lane| held(promises, *kind, lane).map(drop));
        }
        for (lane, register) in out.range().enumerate() {
            let arg = |index: usize| self.registers[args[index.min(args.len() - 1)].lane(lane)];
            let place = |index: Lane, lanes: u32| match index {
                Lane::Word(index) if index < lanes.into() => Some(index as usize),
                _ => None,
            };
            self.registers[register] = match op {
                &Op::Lanewise(op) => self.compute(op, [arg(0), arg(1), arg(2)], args.len())?,
                &Op::Reduce(op) => {
                    let mut places = args.iter().flat_map(|slot| slot.range());
                    let first = self.registers[places.next()?];
                    places.try_fold(first, |total, at| {
                        self.compute(op, [total, self.registers[at], self.registers[at]], 2)
                    })?
                }
                Op::Select => match arg(0) {
                    Lane::Word(0) => arg(2),
                    Lane::Word(_) => arg(1),
                    _ => Lane::Poison,
                },
                Op::Permute(sources) => sources[lane].map_or(Lane::Poison, |at| self.registers[at as usize]),
                Op::ExtractElement => {
                    place(arg(1), args[0].len).map_or(Lane::Poison, |at| self.registers[args[0].lane(at)])
                }
                Op::InsertElement => {
                    place(arg(2), out.len).map_or(Lane::Poison, |at| arg(usize::from(at == lane)))
                }
                Op::Bitcast { .. } => Some(arg(0)).filter(|lane| !matches!(lane, Lane::Nan(_)))?,
                Op::Freeze(_) if arg(0) == Lane::Poison => self.is_source.then_some(Lane::Word(0))?,
                Op::Freeze(_) => arg(0),
                Op::Promise(promises, kind) => held(promises, *kind, arg(0))?,
                _ => return None,
            };
        }
        Some(())
    }

    /// Operands beyond `count` repeat the last.
    #[inline]
    fn compute(&mut self, op: LaneOp, lanes: [Lane; 3], count: usize) -> Option<Lane> {
        if let [Lane::Word(a), Lane::Word(b), Lane::Word(c)] = lanes
            && let Some(word) = match op {
                LaneOp::Int { op, width, flags } => plain::integer(op, width, flags, a, b),
                LaneOp::Float { op, format, flags } => plain::float(op, format, flags, [a, b, c]),
            }
        {
            return Some(Lane::Word(word));
        }
        self.compute_in_general(op, lanes, count)
    }

    #[inline(never)]
    fn compute_in_general(&mut self, op: LaneOp, lanes: [Lane; 3], count: usize) -> Option<Lane> {
        if lanes.contains(&Lane::Poison) {
            let divides = matches!(op, LaneOp::Int { op: IntOp::Divide(_) | IntOp::Remainder(_), .. });
            return (!divides).then_some(Lane::Poison);
        }
        let operands = lanes.map(|lane| match (lane, op) {
            (Lane::Word(word), _) => Bits::from(word),
            (_, LaneOp::Float { format, .. }) => format.preferred_nan(),
            _ => Bits::ZERO,
        });
        let mut chooser = Chooser::new(Policy::First);
        let computed = match op {
            LaneOp::Int { op, width, flags } => integer::compute(op, width, flags, operands.each_ref()),
            LaneOp::Float { op, format, flags } => {
                let (denormals, every_reading, edition) =
                    (Denormals::default(), self.is_source, self.edition);
                let mut environment = Environment {
                    rounding: crate::program::Rounding::NearestEven,
                    chooser: &mut chooser,
                    denormals,
                    every_reading,
                    edition,
                };
                environment.compute(op, format, flags, &operands.each_ref()[..count])
            }
        };
        let has_open_sign = lanes.iter().any(|lane| matches!(lane, Lane::Nan(_)));
        let lane = match (computed, op, op.result()) {
            (Computed::Arbitrary | Computed::Undefined(_), ..) => return None,
            (Computed::Poison | Computed::PoisonOperand, ..) => Lane::Poison,
            (_, LaneOp::Float { op: FloatOp::Identity, .. }, _) if has_open_sign => lanes[0],
            (_, LaneOp::Float { op: FloatOp::Negate | FloatOp::Abs | FloatOp::CopySign, .. }, _)
                if has_open_sign =>
            {
                return None;
            }
            (Computed::Value(bits), LaneOp::Float { op, format, .. }, LaneType::Float(to))
                if !op.is_bitwise() && to.is_nan(&bits) =>
            {
                let is_plain = |(index, bits): (usize, &Bits)| {
                    !op.takes_float_at(index)
                        || !format.is_nan(bits)
                        || has_preferred_payload(format, bits.low())
                };
                self.nans += 1;
                return operands[..count].iter().enumerate().all(is_plain).then_some(Lane::Nan(self.nans));
            }
            (Computed::Value(bits), ..) => Lane::Word(bits.low()),
        };
        (self.is_source || !chooser.consulted).then_some(lane)
    }
}

impl<'a> Sieve<'a> {
    /// `None` unless both functions are one block of operations on words, and nothing else can change a run.
    pub fn new(source: &Subject<'a>, target: &Subject<'a>) -> Option<Self> {
        if source.palette.has_surroundings || source.entry().abi != target.entry().abi {
            return None;
        }
        let sides = [Side::new(source, true)?, Side::new(target, false)?];
        let burnt = |Side { function, .. }: &Side| {
            function.registers.len() as u64 / 8
                + function.code.iter().map(|it| u64::from(it.cost)).sum::<u64>()
        };
        let result = source.entry().result.kinds();
        result.iter().copied().all(is_a_word).then(|| Self {
            fuel: sides.iter().map(burnt).sum(),
            sides,
            result,
        })
    }

    /// Whether the source is defined on the input, and allows whatever the target may return.
    pub fn passes(&mut self, input: &Input) -> bool {
        if !self.sides.iter_mut().all(|side| side.run(&input.arguments).is_some()) {
            return false;
        }
        let [source, target] = &self.sides;
        let is_allowed = |((expected, found), kind): ((Lane, Lane), &LaneType)| match (expected, found, kind)
        {
            (Lane::Poison, ..) => true,
            // Two copies of one NaN have one sign.
            (Lane::Nan(_), ..) if source.returned().filter(|&other| other == expected).count() > 1 => false,
            (Lane::Nan(_), Lane::Nan(_), _) => true,
            (Lane::Nan(_), Lane::Word(word), &LaneType::Float(format)) => has_preferred_payload(format, word),
            _ => expected == found,
        };
        source.returned().zip(target.returned()).zip(&self.result).all(is_allowed)
    }
}

#[cfg(test)]
mod tests;
