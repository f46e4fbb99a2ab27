//! Makes the inputs that both sides run on: arguments, memory and the outside world's behaviour.

mod edit;
mod objects;
mod pair;
mod scalars;

use std::sync::Arc;

pub(crate) use edit::{Edit, Spot, put};
pub(crate) use objects::{SLOT_SIZE, filler};
#[cfg(test)]
pub(crate) use scalars::{boundary_float, boundary_integer};

pub(crate) use self::pair::Pair;
use crate::bits::Bits;
use crate::memory::Object;
use crate::program::{Abi, Flush, Function, Manner, Op, Parameter, Program, Rounding, Target};
use crate::random::{Random, mix};
use crate::value::{LaneType, Origin, Provenance, Scalar};
use crate::verdict::Reason;

/// Inputs that follow an exhaustive sweep, to try poison.
const AFTER_SWEEP: usize = 16;
/// A sweep of this many values is made even if fewer inputs were asked for.
const SHORT_SWEEP: usize = 256;
const FEW_GLOBALS: usize = 16;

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
    /// Whether `extern_weak` symbols are null.
    pub lacks_optional_symbols: bool,
    /// How often the function has been called before, with the same arguments.
    pub earlier_calls: u32,
    /// Whether the module's other visible functions are called too.
    pub calls_companions: bool,
    /// The mode in which constrained operations round.
    pub rounding: Rounding,
    /// Decides what declared functions do, unless the script does.
    pub seed: u64,
    pub temper: Temper,
    pub script: Vec<(Spot, LaneType, Scalar)>,
}

/// What declared functions are inclined to do. If all did all that they may, few runs would get far.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Temper {
    /// Overwrite numbers in the memory that they can get to.
    pub writes: bool,
    /// Overwrite pointers too.
    pub scrambles: bool,
    pub frees: bool,
    /// Unwind, or never return.
    pub stops: bool,
}

impl Temper {
    pub fn draw(random: &mut Random) -> Self {
        let [writes, scrambles, frees, stops] = [2, 4, 8, 4].map(|odds| random.one_in(odds));
        Self { writes, scrambles, frees, stops }
    }
}

#[derive(Clone)]
struct SharedGlobal {
    name: Arc<str>,
    object: Object,
    is_defined: bool,
}

/// What the inputs for one function are drawn from.
#[derive(Clone)]
pub(crate) struct Palette {
    pub layout: Target,
    constants: Vec<(LaneType, Bits)>,
    /// The types that are read from memory.
    loaded: Vec<LaneType>,
    globals: Vec<SharedGlobal>,
    needs_spare_pointers: bool,
    has_branches: bool,
    pub has_loops: bool,
    compares_pointers: bool,
    has_offsets: bool,
    null_is_valid: bool,
    /// Not where passes may build a result in place of an undef temporary, which poison would only excuse.
    memory_may_be_poison: bool,
    /// Whether anything but the arguments can change a run.
    pub has_surroundings: bool,
    /// Whether the source promises a `noalias` result.
    pub result_is_fresh: bool,
    /// How the source's callers call it.
    pub calling_convention: u32,
    pub abi: Abi,
    /// `None` unless there is a target in IR.
    pub pair: Option<Pair>,
    pub has_atomics: bool,
    /// Something about the sides' modules that may explain any difference.
    pub doubt: Option<Reason>,
    /// The modes to draw from, if the source can run in more than one.
    rounding_modes: Vec<Rounding>,
    /// The functions whose body the source runs, where the target only declares them.
    lost_bodies: Vec<Arc<str>>,
}

/// How the values of one input are drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Tame,
    Mixed,
    Boundary,
    /// So few values that each pair of them soon comes up.
    Corner,
}

const STYLES: [Style; 8] = {
    use Style::*;
    [Tame, Mixed, Mixed, Mixed, Boundary, Corner, Corner, Corner]
};
/// Corners would make most loops endless or empty.
const STYLES_WITH_BRANCHES: usize = 5;

/// An input's place in or after an exhaustive sweep.
enum Turn {
    Swept(usize),
    AfterSweep(usize),
}

struct Draw<'a> {
    palette: &'a Palette,
    random: &'a mut Random,
    style: Style,
    drawn: Vec<(LaneType, Bits)>,
}

impl Palette {
    /// Takes constants from every side, and from the first the globals that some side can get to.
    pub fn new(sides: &[(&Program, usize)]) -> Self {
        let (source, pair) = (sides[0].0, sides.try_into().ok().map(Pair::new));
        let companions = pair.iter().flat_map(|pair| &pair.companions);
        let companions = companions
            .flat_map(|name| sides.iter().filter_map(|side| Some((side.0, side.0.definition(name)?))));
        let sides = &Vec::from_iter(sides.iter().copied().chain(companions));
        let named_by_others = sides[1..].iter().flat_map(|&(program, function)| {
            let globals =
                program.reach(function, []).globals.into_iter().map(|global| &program.globals[global]);
            globals.filter_map(|global| {
                source.globals.iter().position(|own| own.shared && own.name == global.name)
            })
        });
        // A few more cost little, and a pass could have changed their initialisers.
        let others = (0..source.globals.len()).filter(|_| source.globals.len() <= FEW_GLOBALS);
        let mut palette = Self::with_globals(sides, others.chain(named_by_others).collect());
        if pair.is_none() || !source.takes_any_rounding {
            palette.rounding_modes.clear();
        }
        Self { pair, ..palette }
    }

    /// For the same source and another target. An input of this palette does the same under that one.
    pub fn for_other(&self, sides: &[(&Program, usize)]) -> Self {
        let Self { pair, lost_bodies, .. } = Self::new(sides);
        Self { pair, lost_bodies, ..self.clone() }
    }

    /// With all globals of the module, so that arguments may name any.
    pub fn of_whole_module(side: (&Program, usize)) -> Self {
        Self::with_globals(&[side], (0..side.0.globals.len()).collect())
    }

    fn with_globals(sides: &[(&Program, usize)], roots: Vec<usize>) -> Self {
        let (source, function) = sides[0];
        let mut globals = source.reach(function, roots).globals;
        globals.sort_unstable();
        // A pass that runs a constructor puts the result into the initialisers, and takes it off the list.
        let keeps_constructors =
            sides.len() > 1 && sides.iter().all(|side| side.0.constructors == source.constructors);
        let is_variable = |&global: &usize| !source.globals[global].constant;
        let may_be_constructed =
            source.constructors.is_some() && !keeps_constructors && globals.iter().any(is_variable);
        let mut palette = Self {
            doubt: source
                .doubt
                .clone()
                .or(may_be_constructed.then(|| Reason::unsupported("global constructors"))),
            layout: source.target,
            constants: Vec::new(),
            loaded: Vec::new(),
            globals: objects::place_globals(sides, &globals),
            needs_spare_pointers: false,
            has_branches: false,
            has_loops: false,
            compares_pointers: false,
            has_offsets: false,
            memory_may_be_poison: source.functions[function]
                .parameters
                .iter()
                .all(|parameter| parameter.rules.writable == 0),
            null_is_valid: source.functions[function].null_is_valid,
            has_surroundings: globals
                .iter()
                .any(|&global| source.globals[global].shared || !source.globals[global].constant),
            result_is_fresh: source.functions[function].returns_fresh_memory,
            calling_convention: source.functions[function].calling_convention,
            abi: source.functions[function].abi.clone(),
            pair: None,
            has_atomics: false,
            rounding_modes: Vec::new(),
            lost_bodies: Vec::new(),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        for (side, &(program, function)) in sides.iter().enumerate() {
            for function in
                program.reach(function, []).functions.into_iter().map(|index| &program.functions[index])
            {
                // The sides after the first two are companions, which get to much the same functions.
                if !seen.insert(std::ptr::from_ref(function)) && side > 1 {
                    continue;
                }
                palette.learn_from(function);
                let is_run = |index: usize| !source.functions[index].replaceable;
                if side > 0
                    && function.code.is_empty()
                    && source.definition(&function.name).is_some_and(is_run)
                {
                    palette.lost_bodies.push(function.name.clone());
                }
            }
        }
        // An index can lead from a global to null.
        let first = palette.globals.first().map(|global| global.object.address.wrapping_neg());
        let width = source.target.pointer_width;
        palette
            .constants
            .extend(first.map(|index| (LaneType::Int(width), Bits::from(index).truncate(width))));
        palette
    }

    pub fn is_defined_by_source(&self, name: &str) -> bool {
        self.lost_bodies.iter().any(|lost| **lost == *name)
    }

    fn learn_from(&mut self, function: &Function) {
        self.constants.extend(function.constants.iter().cloned());
        let denormals = function.denormals;
        self.has_surroundings |= function.code.is_empty()
            || function.replaceable
            || function.is_variadic
            || function.null_is_valid
            || denormals.resolved(Flush::Keep) != denormals;
        for (position, instruction) in function.code.iter().enumerate() {
            self.has_loops |= match &instruction.op {
                Op::Jump(edge) => edge.to <= position,
                Op::Branch(edges) => edges.iter().any(|edge| edge.to <= position),
                _ => false,
            };
            if let Op::Load(transfer) | Op::Store(transfer) = &instruction.op {
                self.has_surroundings |= transfer.volatile;
                self.has_atomics |= transfer.manner > Manner::Plain;
            }
            match &instruction.op {
                Op::Load(transfer) | Op::Masked { element: transfer, .. } => {
                    self.loaded.extend(transfer.pieces.iter().map(|piece| piece.kind))
                }
                Op::Branch(_) | Op::Switch { .. } => self.has_branches = true,
                Op::ComparePointers(predicate, _) => self.compares_pointers |= predicate.is_equality(),
                Op::Offset(_) => self.has_offsets = true,
                Op::LandingPad(_) => self.needs_spare_pointers = true,
                Op::Library { .. } | Op::Print(_) => self.loaded.push(LaneType::Int(8)),
                Op::Order(_) => self.has_surroundings = true,
                Op::Manner(_) => self.has_atomics = true,
                Op::Rounding { assumed, .. } => {
                    const ALL: [Rounding; 4] =
                        [Rounding::NearestEven, Rounding::Down, Rounding::Up, Rounding::TowardZero];
                    self.has_surroundings = true;
                    self.rounding_modes.extend(assumed.map_or(ALL, |mode| [mode; 4]));
                }
                Op::Call(call) => {
                    self.has_surroundings |= call.function().is_none();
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

    /// The number of inputs that tries every value of the arguments, if [`Self::inputs`] starts so.
    pub fn sweep(parameters: &[Parameter], budget: usize, affordable: usize) -> Option<usize> {
        let kinds = parameters.iter().flat_map(|parameter| parameter.ty.kinds());
        let bits: u64 = kinds.map(|kind| u64::from(kind.width())).sum();
        (bits <= budget.max(SHORT_SWEEP).min(affordable).max(1).ilog2().min(24).into()).then(|| 1 << bits)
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
        let sweep = Self::sweep(parameters, budget, affordable);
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
                sweep.map(|sweep| index.checked_sub(sweep).map_or(Turn::Swept(index), Turn::AfterSweep)),
            )
        });
        (wanted, inputs)
    }

    fn input(
        &self,
        lanes: &[(LaneType, &Parameter)],
        backgrounds: &mut objects::Backgrounds,
        seed: u64,
        turn: Option<Turn>,
    ) -> Input {
        let mut random = Random::new(seed);
        let style = *random.pick(if self.has_branches { &STYLES[..STYLES_WITH_BRANCHES] } else { &STYLES });
        let mut draw = Draw { palette: self, random: &mut random, style, drawn: Vec::with_capacity(16) };
        let mut input = self.blank_input(seed);
        input.globals_are_initial = draw.random.one_in(3);
        input.flush = *draw.random.pick(&[Flush::Keep, Flush::PreserveSign, Flush::PositiveZero]);
        if self.has_surroundings {
            (input.temper, input.lacks_optional_symbols) = (Temper::draw(draw.random), draw.random.one_in(4));
        }
        if !self.rounding_modes.is_empty() {
            input.rounding = *draw.random.pick(&self.rounding_modes);
        }
        let mut heap = objects::CallerMemory::new(&mut draw, &mut input);
        let (has_poison, mut digits) = match turn {
            Some(Turn::Swept(index)) => (false, Some(Bits::from(index as u64))),
            Some(Turn::AfterSweep(..AFTER_SWEEP)) => (true, None),
            _ => (draw.random.one_in(8), None),
        };
        input.arguments.reserve_exact(lanes.len());
        for &(kind, parameter) in lanes {
            let lane = if let Some(digits) = &mut digits {
                let bits = digits.truncate(kind.width());
                *digits = digits.shr(kind.width());
                Scalar::new(bits)
            } else if has_poison && !parameter.promises.well_defined && draw.random.one_in(2) {
                Scalar::poison(Origin::INPUT)
            } else if kind.is_pointer() {
                heap.argument(&mut draw, &mut input, parameter)
            } else {
                Scalar::new(draw.argument(kind, parameter))
            };
            input.arguments.push(lane);
        }
        if self.has_offsets && self.pair.is_some() && turn.is_none() && draw.random.one_in(32) {
            draw.aim_at_null(lanes, &mut input.arguments);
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
            lacks_optional_symbols: false,
            earlier_calls: 0,
            calls_companions: false,
            rounding: Rounding::NearestEven,
            seed,
            temper: Temper::default(),
            script: Vec::new(),
        }
    }

    /// A result for a declared function, but for the lanes that are `scripted`.
    pub fn reply<'i>(
        &self,
        kinds: &[LaneType],
        input: &Input,
        random: &mut Random,
        scripted: &dyn Fn(usize) -> Option<&'i Scalar>,
    ) -> Vec<(LaneType, Scalar)> {
        let style =
            if input.temper.writes { Style::Mixed } else { *random.pick(&[Style::Mixed, Style::Tame]) };
        let mut draw = Draw { palette: self, random, style, drawn: Vec::new() };
        let lane = |(index, &kind): (usize, &LaneType)| {
            let drawn =
                if draw.random.one_in(32) { Scalar::poison(Origin::INPUT) } else { draw.lane(kind, input) };
            // The script may have been written for the exception and not the result, or the reverse.
            let fits = |value: &&Scalar| {
                value.bits.length() <= kind.width()
                    && (kind.is_pointer() || value.provenance == Provenance::NONE)
            };
            (kind, scripted(index).filter(fits).cloned().unwrap_or(drawn))
        };
        kinds.iter().enumerate().map(lane).collect()
    }
}

impl Draw<'_> {
    fn lane(&mut self, kind: LaneType, input: &Input) -> Scalar {
        match kind {
            LaneType::Pointer(_) if input.spare_pointers.is_empty() || self.random.one_in(8) => {
                Scalar::null()
            }
            LaneType::Pointer(_) => self.random.pick(&input.spare_pointers).clone(),
            _ => Scalar::new(self.number(kind)),
        }
    }

    /// Makes one argument the index that takes another to null, which no random number does.
    fn aim_at_null(&mut self, lanes: &[(LaneType, &Parameter)], arguments: &mut [Scalar]) {
        let [pointer, index] = [(); 2].map(|()| self.random.below(lanes.len().max(1)));
        if let (Some(&(LaneType::Pointer(width), _)), Some((kind, _))) =
            (lanes.get(pointer), lanes.get(index))
            && *kind == LaneType::Int(width)
        {
            let elements = arguments[pointer].address() >> self.random.below(4);
            arguments[index] = Scalar::new(Bits::from(elements).negate(width));
        }
    }

    /// Mostly keeps to the parameter's `range`, outside which little is left to compare.
    fn argument(&mut self, kind: LaneType, parameter: &Parameter) -> Bits {
        let bits = self.number(kind);
        match parameter.promises.ranges.first().and_then(|ranges| ranges.first()) {
            Some((low, high)) if low != high && !self.random.one_in(4) => {
                let span = high.wrapping_add(&low.negate(kind.width()), kind.width());
                low.wrapping_add(&Bits::from(bits.big() % span.big()), kind.width())
            }
            _ => bits,
        }
    }

    fn number(&mut self, kind: LaneType) -> Bits {
        let random = &mut *self.random;
        let constants = &self.palette.constants;
        let model = match (self.style, random.below(10)) {
            (Style::Tame, _) | (Style::Mixed, 0) => {
                return self.remember(kind, |random| scalars::tame(random, kind));
            }
            (Style::Corner, 0..=2) if !self.drawn.is_empty() => {
                let twin = random.pick(&self.drawn).clone();
                return self.remember(kind, |random| scalars::converted(random, &twin, kind));
            }
            (Style::Corner, _) => return self.remember(kind, |random| scalars::corner(random, kind)),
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

    fn remember(&mut self, kind: LaneType, make: impl FnOnce(&mut Random) -> Bits) -> Bits {
        let bits = make(self.random);
        self.drawn.push((kind, bits.clone()));
        bits
    }
}
