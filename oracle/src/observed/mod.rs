//! Judges what machine code was seen to do by what its source allows.
//!
//! The interpreter goes first, and only inputs on which it returns are run. What the machine leaves
//! is then held to the source like a run of any other target.

mod guard;
mod quieting;
mod ties;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use irmut_ir::Module;
use irmut_machine::{Call, Ending, Obstacle, Processor, Quirks, Region};
use num_bigint::BigUint;

use crate::bits::Bits;
use crate::choice::{Chooser, Hardware, Odometer, Policy};
use crate::compute::format::Format;
use crate::effort::FuelBudget;
use crate::inputs::{Input, Palette, Temper};
use crate::lower::Lowered;
use crate::machine::{Action, Machine, Notes, Run, Stop, Subject};
use crate::memory::{self, Byte, Life, Memory, Storage};
use crate::program::{Contents, Denormals, Program};
use crate::refine::{self, Difference, Judgement};
use crate::search::Witness;
use crate::severity::Corners;
use crate::show;
use crate::undefined::UndefinedRuns;
use crate::value::{LaneType, Origin, Scalar};
use crate::verdict::{Fault, Miscompile, NO_RETURN, Reason, Report, Settings, Tally, Verdict};
use crate::{FinePrint, Severity};

pub use crate::machine::jumps::is_a_jump;

/// Inputs that go to the machine together, at first and at the most. Wrong code mostly shows on the first few.
const FIRST_BATCH: usize = 8;
const LARGEST_BATCH: usize = 256;
/// Inputs drawn for each one wanted, when most cannot be run.
const DRAWS_PER_INPUT: usize = 4;
/// Runs of the source to cover its choices on one input.
const REPLAY_LIMIT: usize = 128;
/// The steps that take as long as starting and judging a run.
const STEPS_TO_START: u64 = 32;

/// One function's machine code, ready to run.
pub trait MachineCode {
    /// What it runs on.
    fn processor(&self) -> Processor;

    /// Where a visible global lies while it runs.
    fn address_of(&self, global: &str) -> Option<u64>;

    /// As [`irmut_machine::Machine::run`]. A buffer has the lanes of the arguments, or of the result,
    /// one after the other, each in [`lane_bytes`].
    fn run(&mut self, calls: &[Call]) -> Result<Vec<Ending>, Obstacle>;
}

/// The room for a lane of this many bits in a call's buffer. No padding bit is ever in question.
pub fn lane_bytes(bits: u32) -> usize {
    bits.div_ceil(8).next_power_of_two() as usize
}

/// What a module allows its machine code to do. It outlives the module, which a back end changes.
pub struct Allowed(Lowered);

impl Allowed {
    /// Takes down a module that has passed the verifier, and has its target's data layout.
    pub fn new(source: &Module) -> Self {
        Self(Lowered::for_machine(source))
    }

    /// Checks the code of one function. A miscompile comes with the call that shows it.
    pub fn check(
        &self,
        name: &str,
        code: &mut dyn MachineCode,
        settings: &Settings,
    ) -> (Report, Option<Call>) {
        let (mut inputs, mut witness) = (Tally::default(), None);
        // A fuzzer calls this from C, and a fault of ours must not pass for one of LLVM's.
        let verdict = catch_unwind(AssertUnwindSafe(|| {
            let (program, function) = self.find(name, code.processor())?;
            let palette = palette(program, function, code)?;
            let quirks = code.processor().quirks();
            let hardware = Hardware { any_nan: true, may_flush: quirks.contains(Quirks::FLUSHES_SUBNORMALS) };
            let subject = Subject::new(program, function, &palette).under(settings);
            let size: usize = subject.functions().map(|function| function.code.len()).sum();
            let steps = settings.steps_per_change.saturating_mul(size as u64 + 2);
            let steps = steps.min(settings.fuel.saturating_mul(8));
            let mut search = Search {
                subject,
                hardware,
                quirks,
                result: program.functions[function].result.kinds(),
                budget: FuelBudget::new(steps, settings),
                steps_left: steps,
                tally: &mut inputs,
                undefined: UndefinedRuns::default(),
            };
            search.run(code, settings, &mut witness)
        }));
        let verdict = verdict.unwrap_or(Err(Reason::Failed)).unwrap_or_else(Verdict::Inconclusive);
        (Report { verdict, inputs }, witness)
    }

    fn find(&self, name: &str, processor: Processor) -> Result<(&Program, usize), Reason> {
        let vscale = processor.vscale().unwrap_or(1);
        let program = self.0.at(vscale);
        let function = program.definition(name).ok_or(Reason::NothingToCompare)?;
        let is_lowered = Lowered::vscales_for((&self.0, name), &self.0).contains(&vscale);
        if let Some(what) = program.idealised {
            return Err(Reason::unsupported(format!("machine code with {what}")));
        }
        let reached =
            program.reach(function, []).functions.into_iter().map(|index| &program.functions[index]);
        for reached in reached.filter(|reached| !reached.code.is_empty()) {
            let (least, greatest) = reached.vscale_range;
            if !(least..=greatest).contains(&vscale) || program.uses_vscale && !is_lowered {
                return Err(Reason::unsupported("a vscale_range other than the processor's"));
            }
            // The attribute describes the processor's mode, and does not set it.
            if reached.denormals != Denormals::default() {
                return Err(Reason::unsupported("machine code under a denormal mode"));
            }
        }
        program.functions[function].obstacle.clone().map_or(Ok((program, function)), Err)
    }
}

/// The interpreter's globals get the machine's addresses, so that pointers to them can be compared.
fn palette(program: &Program, function: usize, code: &dyn MachineCode) -> Result<Palette, Reason> {
    let mut palette = Palette::new(&[(program, function)]);
    for global in program.globals.iter().filter(|global| global.shared) {
        let unplaced = || match global.contents {
            Contents::Function(_) => Reason::unsupported("the address of a library function"),
            _ => Reason::unsupported("a global without a symbol"),
        };
        palette.move_global(&global.name, code.address_of(&global.name).ok_or_else(unplaced)?);
    }
    Ok(palette)
}

/// An input on which the source returns.
struct Trial {
    input: Input,
    source: Run,
    has_choices: bool,
    /// The object behind each region of the call.
    objects: Vec<usize>,
}

enum Outcome {
    Allowed,
    SourceUndefined,
    Undecided(Reason),
    Differs(Box<(Run, Run, Box<Difference>)>),
}

struct Search<'a> {
    subject: Subject<'a>,
    hardware: Hardware,
    quirks: Quirks,
    result: Vec<LaneType>,
    budget: FuelBudget,
    steps_left: u64,
    tally: &'a mut Tally,
    undefined: UndefinedRuns,
}

impl Search<'_> {
    fn run(
        &mut self,
        code: &mut dyn MachineCode,
        settings: &Settings,
        witness: &mut Option<Call>,
    ) -> Result<Verdict, Reason> {
        let function = &self.subject.program.functions[self.subject.function];
        let affordable = self.steps_left / (function.code.len() as u64 + STEPS_TO_START);
        let (mut wanted, inputs) = self.subject.palette.inputs(
            &function.parameters,
            settings.seed,
            settings.inputs,
            affordable as usize,
        );
        // No other thread writes while the code runs.
        let inputs = inputs.map(|input| Input { temper: Temper::default(), ..input });
        let kinds: Vec<_> = function.parameters.iter().flat_map(|parameter| parameter.ty.kinds()).collect();
        let inputs = inputs.map(|input| ties::aim_at_ties(input, &kinds));
        let given = |text: &String| {
            crate::parse::input(text, &function.parameters, self.subject.palette, settings.seed).ok()
        };
        let inputs = settings.arguments.as_ref().and_then(given).into_iter().chain(inputs);
        let mut inputs = inputs.take(wanted.saturating_mul(DRAWS_PER_INPUT)).filter(can_be_given);
        let (mut was_excused, mut fine_print) = (None, None);
        for batch in std::iter::successors(Some(FIRST_BATCH), |size| Some(LARGEST_BATCH.min(8 * size))) {
            let (mut trials, mut calls) = (Vec::new(), Vec::new());
            while trials.len() < wanted.min(batch)
                && self.steps_left > 0
                && let Some(input) = inputs.next()
            {
                let input = if trials.len() % guard::EVERY == 1 { self.before_a_gap(input) } else { input };
                match self.prepare(input, &kinds) {
                    Ok((trial, call)) => _ = (trials.push(trial), calls.push(call)),
                    Err(outcome) => self.count(outcome),
                }
            }
            if trials.is_empty() {
                break;
            }
            wanted -= trials.len();
            let endings = code.run(&calls).map_err(|obstacle| Reason::unsupported(obstacle.to_string()))?;
            for ((trial, call), ending) in trials.into_iter().zip(calls).zip(endings) {
                // A new child takes long to start, and would most likely die too.
                wanted *= usize::from(matches!(ending, Ending::Returned { .. }));
                let input = trial.input.clone();
                match self.judge(trial, &ending) {
                    Outcome::Differs(runs) if self.is_the_x87s_doing(&runs) => {
                        self.count(Outcome::SourceUndefined)
                    }
                    Outcome::Differs(runs) => {
                        let found = self.miscompile(input, *runs, &ending);
                        if found.severity() > Severity::FinePrint {
                            *witness = Some(call);
                            return Ok(Verdict::Miscompile(found));
                        }
                        // So common a fault must not hide a worse one.
                        fine_print.get_or_insert((found, call));
                    }
                    outcome => {
                        if let Outcome::Undecided(reason) = &outcome {
                            was_excused.get_or_insert_with(|| reason.clone());
                        }
                        self.count(outcome);
                    }
                }
            }
        }
        if let Some((found, call)) = fine_print {
            *witness = Some(call);
            return Ok(Verdict::Miscompile(found));
        }
        match (was_excused, self.tally.compared) {
            (Some(reason), _) => Err(reason),
            (None, 0) => Err(self.tally.undecided.keys().next().cloned().unwrap_or_else(|| {
                self.tally.undefined_at = self.undefined.commonest();
                Reason::AlwaysUndefined
            })),
            _ => Ok(Verdict::Ok),
        }
    }

    /// The ABI returns floats on the x87's stack, and so cannot keep a signalling NaN.
    fn is_the_x87s_doing(&self, (source, target, difference): &(Run, Run, Box<Difference>)) -> bool {
        self.quirks.contains(Quirks::X87)
            && (source.notes.corners.contains(Corners::SIGNALLING_NAN)
                || quieting::only_quiets_a_nan(source, target, difference, self.subject.program.target)
                || show::fault(&difference.flaw) == Fault::NanBits)
    }

    fn count(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Allowed => self.tally.compared += 1,
            Outcome::Undecided(reason) => *self.tally.undecided.entry(reason).or_default() += 1,
            _ => self.tally.undefined += 1,
        }
    }

    /// A run of the source that the machine could repeat.
    fn run_source(&mut self, input: &Input, chooser: &mut Chooser) -> Result<Run, Outcome> {
        let run = Machine::new(&self.subject, input, chooser, self.budget.fuel).run();
        self.steps_left = self.steps_left.saturating_sub(run.notes.fuel_used + STEPS_TO_START);
        let unsupported = |what| Err(Outcome::Undecided(Reason::unsupported(what)));
        let is_access = |action: &Action| {
            matches!(action, Action::VolatileLoad(_) | Action::VolatileStore(_) | Action::VolatileBlock(_))
                || matches!(action, Action::Atomic(_) | Action::Fence)
        };
        match &run.end {
            Err(Stop::Undefined { .. }) if run.notes.approximated => Err(Outcome::Undecided(Reason::Choices)),
            &Err(Stop::Undefined { site, why }) => {
                self.undefined.add(site, why);
                Err(Outcome::SourceUndefined)
            }
            Err(Stop::Undecided(reason)) => Err(Outcome::Undecided(reason.clone())),
            Ok(_) if run.notes.loaded_padding || !run.notes.breaches.is_empty() => {
                Err(Outcome::SourceUndefined)
            }
            Ok(_)
                if run.memory.objects[..run.memory.shared].iter().any(|object| object.life != Life::Live) =>
            {
                unsupported("machine code that frees its caller's memory")
            }
            Ok(_)
                if run.notes.floating.is_empty()
                    && !run.notes.used_device
                    && run.notes.events.iter().all(|event| is_access(&event.action)) =>
            {
                run.notes.doubt.clone().map_or(Ok(run), |doubt| Err(Outcome::Undecided(doubt)))
            }
            _ => unsupported("machine code that prints, traps or calls a declared function"),
        }
    }

    fn prepare(&mut self, input: Input, kinds: &[LaneType]) -> Result<(Trial, Call), Outcome> {
        let mut chooser = Chooser::new(Policy::First).on(self.hardware);
        let source = self.run_source(&input, &mut chooser);
        match &source {
            Ok(run) => self.budget.note_finished(run.notes.fuel_used),
            Err(Outcome::Undecided(Reason::Fuel)) => self.budget.note_starved(),
            Err(_) => {}
        }
        let source = source?;
        let mut call = Call { steps: source.notes.fuel_used, ..Call::default() };
        for (kind, lane) in kinds.iter().zip(&input.arguments) {
            let lane = if *kind == LaneType::X87 { &memory::to_x87(lane) } else { lane };
            let bytes = (0..lane_bytes(kind.width()) as u32).map(|byte| lane.bits.shr(8 * byte).low() as u8);
            call.buffer.extend(bytes);
        }
        let mut objects = Vec::new();
        for (index, object) in input.objects.iter().enumerate() {
            let is_initialised = self.subject.palette.is_initialised(index, &input);
            let Ok(bytes) = &object.bytes else { continue };
            if bytes.is_empty() || is_initialised && !object.is_writable() {
                continue;
            }
            call.memory.push(Region {
                address: object.address,
                size: bytes.len(),
                bytes: (!is_initialised).then(|| bytes.iter().map(|byte| byte.value).collect()),
            });
            objects.push(index);
        }
        Ok((Trial { input, source, has_choices: chooser.consulted, objects }, call))
    }

    /// What the machine did, as a run that repeats the effects of `source`.
    fn as_run(&self, ending: &Ending, source: &Run, objects: &[usize]) -> Run {
        let mut memory = Memory::new(source.memory.objects[..source.memory.shared].to_vec());
        let end = match ending {
            Ending::Returned { buffer, memory: regions } => {
                for (&object, bytes) in objects.iter().zip(regions) {
                    let object = &mut memory.objects[object];
                    let is_same =
                        |(expected, &found): (&Byte, &u8)| expected.is_concrete() && expected.value == found;
                    if !object.bytes_from(object.address).iter().zip(bytes).all(is_same) {
                        object.bytes = Ok(Arc::new(bytes.iter().map(|&byte| Byte::new(byte)).collect()));
                    }
                }
                let mut rest = &buffer[..];
                let lane = |kind: &LaneType| {
                    let bytes = rest.split_off(..lane_bytes(kind.width())).unwrap_or_default();
                    let bits = match *kind {
                        LaneType::X87 => Format::from_x87(&bits_of(bytes).truncate(80)),
                        _ => Some(bits_of(bytes).truncate(kind.width())),
                    };
                    bits.map(Scalar::new).ok_or(Stop::Undecided(Reason::odd_x87_number()))
                };
                self.result.iter().map(lane).collect()
            }
            Ending::Unknown(obstacle) => Err(Stop::Undecided(Reason::unsupported(obstacle.to_string()))),
            _ => Err(Stop::Undefined { site: Origin::INPUT, why: "it does not return" }),
        };
        Run { end, memory, notes: Notes { repeated: source.notes.events.len(), ..Notes::default() } }
    }

    fn judge(&mut self, Trial { input, source, has_choices, objects }: Trial, ending: &Ending) -> Outcome {
        let judged = |search: &Self, source: Run| {
            let target = search.as_run(ending, &source, &objects);
            match refine::judge(&source, &target, &search.result, search.subject.palette) {
                Judgement::Allowed if source.notes.approximated => Outcome::Undecided(Reason::Choices),
                Judgement::Allowed => Outcome::Allowed,
                Judgement::Undecided(reason) | Judgement::Excused(reason) => Outcome::Undecided(reason),
                Judgement::Differs(difference) => Outcome::Differs(Box::new((source, target, difference))),
            }
        };
        let plain = judged(self, source);
        if !has_choices || matches!(plain, Outcome::Allowed) || matches!(ending, Ending::Unknown(_)) {
            return plain;
        }
        let mut chooser = Chooser::new(Policy::Cover(Odometer::default())).on(self.hardware);
        let mut so_far = None;
        for _ in 0..REPLAY_LIMIT {
            match self.run_source(&input, &mut chooser).map(|source| judged(self, source)) {
                Ok(outcome @ Outcome::Differs(_)) => so_far = so_far.or(Some(outcome)),
                Ok(Outcome::Allowed) => return Outcome::Allowed,
                Ok(outcome) => so_far = Some(outcome),
                Err(outcome) => return outcome,
            }
            if !chooser.advance() {
                return so_far.unwrap_or(plain);
            }
        }
        Outcome::Undecided(Reason::Choices)
    }

    fn miscompile(
        &self,
        input: Input,
        runs: (Run, Run, Box<Difference>),
        ending: &Ending,
    ) -> Box<Miscompile> {
        let (source, target, difference) = runs;
        let is_quieted =
            quieting::only_quiets_a_nan(&source, &target, &difference, self.subject.program.target);
        let mut found = show::miscompile(&self.subject, &Witness { input, source, target, difference }, None);
        match ending {
            Ending::Signal(signal) => found.target = irmut_process::signal_name(*signal).to_owned(),
            Ending::SpoiltRegister => found.target = "changes a callee-saved register".to_owned(),
            Ending::Endless => found.target = NO_RETURN.to_owned(),
            _ if is_quieted => {
                found.fault = Fault::NanBits;
                found.mark_as(FinePrint::SignallingNan);
            }
            _ => {}
        }
        // A machine has no poison or undefined behaviour: what it did, a user would see.
        if found.severity() == Severity::Poison {
            found.severity = Some(Severity::WrongValue);
        }
        Box::new(found)
    }
}

/// A machine has no poison to give, and any bits in its place make another input that allows less.
fn can_be_given(input: &Input) -> bool {
    input.arguments.iter().all(Scalar::is_concrete)
        && input.objects.iter().all(|object| {
            let is_placed = !matches!(object.storage, Storage::Caller { .. })
                || irmut_machine::Machine::has_room_at(object.address, object.size);
            let is_whole = object.bytes.as_ref().map_or(true, |bytes| bytes.len() as u64 == object.size);
            is_placed && is_whole && object.bytes_from(object.address).iter().all(|byte| byte.is_concrete())
        })
}

fn bits_of(bytes: &[u8]) -> Bits {
    match bytes.len() {
        ..=8 => Bits::from(bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))),
        _ => Bits::from(BigUint::from_bytes_le(bytes)),
    }
}
