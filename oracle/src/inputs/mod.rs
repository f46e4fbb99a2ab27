//! Makes the inputs that both sides run on: arguments, memory and the outside world's behaviour.

mod objects;
mod scalars;

use std::sync::Arc;

#[cfg(test)]
pub(crate) use scalars::{boundary_float, boundary_integer};

use crate::bits::Bits;
use crate::memory::Object;
use crate::program::{Contents, Flush, Function, Op, Parameter, Program, Target, Type};
use crate::random::{Random, mix};
use crate::value::{Kind, Scalar, Site};

/// Inputs that follow an exhaustive sweep, to try poison.
const AFTER_SWEEP: usize = 16;
/// A sweep of this many values is made even if fewer inputs were asked for.
const SHORT_SWEEP: usize = 256;

#[derive(Clone)]
pub(crate) struct Input {
    /// The lanes of all arguments.
    pub arguments: Vec<Scalar>,
    /// The shared globals, then the caller's memory.
    pub objects: Vec<Object>,
    /// Pointers that memory holds and declared functions return.
    pub spare_pointers: Vec<Scalar>,
    /// Whether writable globals still hold their initialisers.
    pub globals_are_initial: bool,
    /// The mode behind `"denormal-fp-math"="dynamic"`.
    pub flush: Flush,
    /// Decides what declared functions do.
    pub seed: u64,
}

struct SharedGlobal {
    name: Arc<str>,
    object: Object,
    is_defined: bool,
}

/// What the inputs for one function are drawn from.
pub(crate) struct Palette {
    layout: Target,
    constants: Vec<(Kind, Bits)>,
    /// The types that are read from memory.
    loaded: Vec<Kind>,
    globals: Vec<SharedGlobal>,
    needs_spare_pointers: bool,
    null_is_valid: bool,
    /// Whether anything but the arguments can change a run.
    has_surroundings: bool,
}

/// How the values of one input are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Tame,
    Mixed,
    Boundary,
}

struct Draw<'a> {
    palette: &'a Palette,
    random: &'a mut Random,
    style: Style,
    drawn: Vec<(Kind, Bits)>,
}

impl Palette {
    /// Takes constants from every side, and the globals from the first.
    pub fn new(sides: &[(&Program, usize)]) -> Self {
        let (source, function) = sides[0];
        let mut palette = Self {
            layout: source.target,
            constants: Vec::new(),
            loaded: Vec::new(),
            globals: objects::place_globals(sides),
            needs_spare_pointers: false,
            null_is_valid: source.functions[function].null_is_valid,
            has_surroundings: false,
        };
        for &(program, function) in sides {
            program.reached_from(function).for_each(|function| palette.learn_from(function));
            palette.has_surroundings |= program
                .globals
                .iter()
                .any(|global| !matches!(global.contents, Contents::Image { .. }) || global.shared);
        }
        palette
    }

    fn learn_from(&mut self, function: &Function) {
        self.constants.extend(function.constants.iter().cloned());
        let denormals = function.denormals;
        self.has_surroundings |= function.code.is_empty()
            || function.null_is_valid
            || denormals.resolved(Flush::Keep) != denormals;
        for instruction in &function.code {
            match &instruction.op {
                Op::Load(transfer) | Op::Masked { element: transfer, .. } => {
                    self.loaded.extend(transfer.pieces.iter().map(|piece| piece.kind))
                }
                Op::Library { .. } | Op::Print(_) => self.loaded.push(Kind::Int(8)),
                Op::Call(call) => {
                    self.needs_spare_pointers |= call.result.kinds().iter().any(|kind| kind.is_pointer());
                }
                _ => {}
            }
        }
        self.needs_spare_pointers |= self.loaded.iter().any(|kind| kind.is_pointer());
    }

    pub fn object_of_global(&self, name: &str) -> Option<usize> {
        self.globals.iter().position(|global| *global.name == *name)
    }

    pub fn move_global(&mut self, name: &str, address: u64) {
        self.object_of_global(name)
            .into_iter()
            .for_each(|global| self.globals[global].object.address = address);
    }

    /// `@name` for a global, `m0`, `m1`, ... for the caller's memory.
    pub fn object_name(&self, object: usize) -> String {
        self.globals
            .get(object)
            .map_or_else(|| format!("m{}", object - self.globals.len()), |global| format!("@{}", global.name))
    }

    /// The number of inputs that tries every value of the arguments, if `budget` allows.
    fn sweep(parameters: &[Parameter], budget: usize) -> Option<usize> {
        let kinds = parameters.iter().flat_map(|parameter| parameter.ty.kinds());
        let bits: u64 = kinds.map(|kind| u64::from(kind.width())).sum();
        (bits <= budget.max(1).ilog2().min(24).into()).then(|| 1 << bits)
    }

    /// The inputs for a function, and how many of them are worth running to the end. There is
    /// time for about `affordable`.
    pub fn inputs<'a>(
        &'a self,
        parameters: &'a [Parameter],
        seed: u64,
        budget: usize,
        affordable: usize,
    ) -> (usize, impl Iterator<Item = Input> + 'a) {
        let sweep = Self::sweep(parameters, budget.max(SHORT_SWEEP).min(affordable));
        let wanted = match sweep {
            Some(sweep) if !self.has_surroundings => sweep + AFTER_SWEEP,
            _ => budget.max(sweep.map_or(0, |sweep| sweep + AFTER_SWEEP)),
        };
        let lanes =
            |parameter: &'a Parameter| parameter.ty.kinds().into_iter().map(move |kind| (kind, parameter));
        let lanes: Vec<_> = parameters.iter().flat_map(lanes).collect();
        let mut backgrounds = objects::Backgrounds::default();
        let inputs = (0..).map(move |index: usize| {
            self.input(
                &lanes,
                &mut backgrounds,
                mix(seed, index as u64),
                sweep.filter(|&sweep| index < sweep).map(|_| index),
            )
        });
        (wanted, inputs)
    }

    fn input(
        &self,
        lanes: &[(Kind, &Parameter)],
        backgrounds: &mut objects::Backgrounds,
        seed: u64,
        swept: Option<usize>,
    ) -> Input {
        let mut random = Random::new(seed);
        let style = *random.pick(&[Style::Tame, Style::Mixed, Style::Mixed, Style::Mixed, Style::Boundary]);
        let mut draw = Draw { palette: self, random: &mut random, style, drawn: Vec::with_capacity(16) };
        let mut input = self.blank_input(seed);
        input.globals_are_initial = draw.random.one_in(3);
        input.flush = *draw.random.pick(&[Flush::Keep, Flush::PreserveSign, Flush::PositiveZero]);
        let mut heap = objects::CallerMemory::new(&mut draw, &mut input);
        let has_poison = swept.is_none() && draw.random.one_in(8);
        let mut digits = swept.map(|index| Bits::from(index as u64));
        input.arguments.reserve_exact(lanes.len());
        for &(kind, parameter) in lanes {
            let lane = if let Some(digits) = &mut digits {
                let bits = digits.truncate(kind.width());
                *digits = digits.shr(kind.width());
                Scalar::new(bits)
            } else if has_poison && !parameter.promises.well_defined && draw.random.one_in(2) {
                Scalar::poison(Site::INPUT)
            } else if kind.is_pointer() {
                heap.argument(&mut draw, &mut input, parameter)
            } else {
                Scalar::new(draw.argument(kind, parameter))
            };
            input.arguments.push(lane);
        }
        backgrounds.fill(&mut draw, &mut input);
        input
    }

    /// An input with the globals as initialised and nothing else.
    pub fn blank_input(&self, seed: u64) -> Input {
        Input {
            arguments: Vec::new(),
            objects: self.globals.iter().map(|global| global.object.clone()).collect(),
            spare_pointers: Vec::new(),
            globals_are_initial: true,
            flush: Flush::Keep,
            seed,
        }
    }

    /// A result for a declared function.
    pub fn reply(&self, ty: &Type, input: &Input, random: &mut Random) -> Vec<(Kind, Scalar)> {
        let mut draw = Draw { palette: self, random, style: Style::Mixed, drawn: Vec::new() };
        let lane = |kind| {
            (kind, if draw.random.one_in(32) { Scalar::poison(Site::INPUT) } else { draw.lane(kind, input) })
        };
        ty.kinds().into_iter().map(lane).collect()
    }
}

impl Draw<'_> {
    fn lane(&mut self, kind: Kind, input: &Input) -> Scalar {
        match kind {
            Kind::Pointer(_) if input.spare_pointers.is_empty() || self.random.one_in(8) => Scalar::null(),
            Kind::Pointer(_) => self.random.pick(&input.spare_pointers).clone(),
            _ => Scalar::new(self.number(kind)),
        }
    }

    /// Mostly keeps to the parameter's `range`, outside which little is left to compare.
    fn argument(&mut self, kind: Kind, parameter: &Parameter) -> Bits {
        let bits = self.number(kind);
        match parameter.promises.ranges.first().and_then(|ranges| ranges.first()) {
            Some((low, high)) if low != high && !self.random.one_in(4) => {
                let span = high.wrapping_add(&low.negate(kind.width()), kind.width());
                low.wrapping_add(&Bits::from(bits.big() % span.big()), kind.width())
            }
            _ => bits,
        }
    }

    fn number(&mut self, kind: Kind) -> Bits {
        let random = &mut *self.random;
        let constants = &self.palette.constants;
        let model = match (self.style, random.below(10)) {
            (Style::Tame, _) | (Style::Mixed, 0) => {
                return self.remember(kind, |random| scalars::tame(random, kind));
            }
            (Style::Mixed, 1..=3) if !constants.is_empty() => random.pick(constants),
            (_, 4 | 5) if !self.drawn.is_empty() => random.pick(&self.drawn),
            _ => return self.remember(kind, |random| scalars::boundary(random, kind)),
        };
        let value = scalars::converted(random, model, kind);
        let partners = if random.one_in(2) { constants } else { &self.drawn };
        let other = if partners.is_empty() || random.one_in(3) {
            scalars::boundary(random, kind)
        } else {
            let partner = random.pick(partners);
            scalars::converted(random, partner, kind)
        };
        self.remember(kind, |random| scalars::related(random, kind, &value, &other))
    }

    fn remember(&mut self, kind: Kind, make: impl FnOnce(&mut Random) -> Bits) -> Bits {
        let bits = make(self.random);
        self.drawn.push((kind, bits.clone()));
        bits
    }
}
