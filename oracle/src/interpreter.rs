//! Runs one function and says what it did.

use std::fmt;

use irmut_ir::Module;
use irmut_vprec::Session;

use crate::choice::{Chooser, Policy};
use crate::inputs::{Input, Palette};
use crate::lower::Lowered;
use crate::machine::{Machine, Stop, Subject};
use crate::program::Program;
use crate::show::{self, Printer};
use crate::value::{Origin, Scalar};
use crate::verdict::{Reason, Settings};
use crate::{parse, refine};

/// Runs the functions of one module.
///
/// Where the LangRef leaves a choice, it takes the plainest: 0 for a frozen value, the first
/// operand's payload for a NaN, the least `vscale`. What declared functions do follows from the seed.
///
/// ```
/// use irmut_oracle::{Ending, Interpreter, Settings};
///
/// let module = irmut_ir::Module::parse("define float @f(float %x) { %y = fneg float %x\n ret float %y }")?;
/// let execution = Interpreter::new(&module, Settings::default()).run("f", "0.0")?;
/// assert_eq!(execution.ending, Ending::Returned("-0.0".into()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Interpreter<'m> {
    module: &'m Module,
    lowered: Lowered,
    settings: Settings,
}

/// A request that cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RunError {
    /// The module defines no function of this name.
    #[error("no function @{0} is defined")]
    NoSuchFunction(String),
    /// The arguments do not fit the function.
    #[error("{0}")]
    Arguments(String),
    /// The function's type, or the module's data layout, cannot be handled.
    #[error("{0}")]
    CannotRun(Reason),
    /// The VPREC session could not go on.
    #[error(transparent)]
    Vprec(Box<irmut_vprec::SessionError>),
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// With this result, or `void`.
    Returned(String),
    /// In undefined behaviour of this kind.
    Undefined(String),
    /// In a trap, an endless loop, or a call that did not return.
    Halted,
    /// Not at all, for this reason.
    Inconclusive(Reason),
    /// In an exception that nothing caught.
    Unwound,
}

/// One run of one function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Execution {
    /// The arguments, as [`Interpreter::run`] takes them.
    pub arguments: String,
    /// How it ended.
    pub ending: Ending,
    /// Where the undefined behaviour, or poison in the result, began.
    pub origin: Option<String>,
    /// Calls of declared functions and volatile accesses, in order.
    pub effects: Vec<String>,
    /// The first bytes of each visible object that was written.
    pub memory: Vec<String>,
    /// Each lane of the arguments as bits, unless one is poison, undef or wider than 128 bits.
    pub argument_bits: Option<Vec<u128>>,
    /// The same for the result.
    pub result_bits: Option<Vec<u128>>,
    /// Whether the LangRef allows no other run on this input.
    pub is_determined: bool,
    /// The floating-point instructions that were given a NaN.
    pub nan_consumers: Vec<String>,
}

impl<'m> Interpreter<'m> {
    /// Prepares a module that has passed the verifier.
    pub fn new(module: &'m Module, settings: Settings) -> Self {
        Self { module, lowered: Lowered::new(module), settings }
    }

    /// Runs a function on arguments such as `1, -0.0, <1, poison>, null, m0+4`. The names `m0`,
    /// `m1`, ... stand for separate blocks of zeroed memory.
    pub fn run(&self, function: &str, arguments: &str) -> Result<Execution, RunError> {
        self.run_with_vprec(function, arguments, None)
    }

    /// As [`Self::run`]. In a module instrumented for VPREC, `session` stands in for the runtime.
    pub fn run_with_vprec(
        &self,
        function: &str,
        arguments: &str,
        session: Option<&mut Session>,
    ) -> Result<Execution, RunError> {
        let side = self.find(function)?;
        let palette = Palette::of_whole_module(side);
        let parameters = &side.0.functions[side.1].parameters;
        let input =
            parse::input(arguments, parameters, &palette, self.settings.seed).map_err(RunError::Arguments)?;
        self.execute(&Subject::new(side.0, side.1, &palette).under(&self.settings), &input, session)
    }

    /// Whether the function takes these arguments. It is not run.
    pub fn check_arguments(&self, function: &str, arguments: &str) -> Result<(), RunError> {
        let side = self.find(function)?;
        let parameters = &side.0.functions[side.1].parameters;
        parse::input(arguments, parameters, &Palette::new(&[side]), 0).map(drop).map_err(RunError::Arguments)
    }

    /// Runs a function on inputs like those that a check would try.
    pub fn sample(&self, function: &str) -> Result<Vec<Execution>, RunError> {
        let side = self.find(function)?;
        let palette = Palette::new(&[side]);
        let subject = Subject::new(side.0, side.1, &palette).under(&self.settings);
        let (wanted, inputs) = palette.inputs(
            &side.0.functions[side.1].parameters,
            self.settings.seed,
            self.settings.inputs,
            usize::MAX,
        );
        inputs
            .take(wanted.min(self.settings.inputs))
            .map(|input| self.execute(&subject, &input, None))
            .collect()
    }

    fn find(&self, name: &str) -> Result<(&Program, usize), RunError> {
        let vscale = Lowered::vscales_for((&self.lowered, name), &self.lowered).first().copied();
        let program = self.lowered.at(vscale.unwrap_or(1));
        let function = program.definition(name).ok_or_else(|| RunError::NoSuchFunction(name.into()))?;
        program.functions[function]
            .obstacle
            .clone()
            .map_or(Ok((program, function)), |reason| Err(RunError::CannotRun(reason)))
    }

    fn execute(
        &self,
        subject: &Subject,
        input: &Input,
        session: Option<&mut Session>,
    ) -> Result<Execution, RunError> {
        let mut chooser = Chooser::new(Policy::First);
        let machine = Machine::new(subject, input, &mut chooser, self.settings.fuel)
            .watching_nans()
            .with_vprec(session);
        let before = machine.shared_objects().to_vec();
        let mut run = machine.run();
        if let Some(failure) = run.notes.vprec_failure.take() {
            return Err(RunError::Vprec(failure));
        }
        let function = &subject.program.functions[subject.function];
        let printer = Printer { palette: subject.palette, input };
        let text_of = |site: Origin| Some(show::origin(site, Some(self.module))?.1);
        let (ending, site) = match &run.end {
            Ok(lanes) => (
                Ending::Returned(printer.result(&function.result, lanes)),
                lanes.iter().find(|lane| lane.is_poison()).map(|lane| lane.origin),
            ),
            Err(Stop::Undefined { site, why }) => (Ending::Undefined((*why).into()), Some(*site)),
            Err(Stop::Undecided(reason)) => (Ending::Inconclusive(reason.clone()), None),
            Err(Stop::Unwound(_)) => (Ending::Unwound, None),
            Err(Stop::Halted | Stop::Diverged(_) | Stop::Jumped(_)) => (Ending::Halted, None),
        };
        let changed = run
            .memory
            .objects
            .iter()
            .zip(&before)
            .enumerate()
            .filter(|(_, (now, before))| now.bytes.is_ok() && !refine::same_bytes(now, before));
        let arguments: Vec<_> = printer.arguments(function).into_iter().map(|(_, value)| value).collect();
        Ok(Execution {
            arguments: arguments.join(", "),
            ending,
            origin: site.and_then(text_of),
            effects: run.notes.events.iter().map(|event| printer.event(event)).collect(),
            memory: changed.map(|(index, (object, _))| printer.object(index, object)).collect(),
            argument_bits: bits_of(&input.arguments),
            result_bits: run.end.as_deref().ok().and_then(bits_of),
            is_determined: !chooser.consulted && !run.notes.saw_loose && run.notes.doubt.is_none(),
            nan_consumers: run
                .notes
                .nan_consumers
                .iter()
                .flatten()
                .filter_map(|&site| text_of(site))
                .collect(),
        })
    }
}

fn bits_of(lanes: &[Scalar]) -> Option<Vec<u128>> {
    lanes.iter().map(|lane| lane.bits.big().try_into().ok().filter(|_| lane.is_concrete())).collect()
}

impl fmt::Display for Execution {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.ending {
            Ending::Returned(value) => write!(out, "{value}"),
            Ending::Undefined(why) => write!(out, "undefined behaviour: {why}"),
            Ending::Unwound => write!(out, "unwinds"),
            Ending::Halted => write!(out, "does not return"),
            Ending::Inconclusive(reason) => write!(out, "inconclusive: {reason}"),
        }?;
        self.origin.iter().try_for_each(|origin| write!(out, "\n  began at: {origin}"))?;
        self.effects.iter().try_for_each(|effect| write!(out, "\n  effect:   {effect}"))?;
        self.memory.iter().try_for_each(|object| write!(out, "\n  memory:   {object}"))
    }
}
