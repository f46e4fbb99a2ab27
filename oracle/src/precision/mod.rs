//! Decides whether a difference in a loose value is more than rounding can explain.
//!
//! It is if all of these hold: the source's value survives reruns at reduced precision; it agrees
//! with the source in wide arithmetic; and there the sides still differ, far outside their margins.

mod estimate;
pub(crate) mod tape;
mod wide;

use std::fmt;

use self::tape::{Tape, usable_bits};
use self::wide::Wide;
use crate::bits::Bits;
use crate::choice::{Chooser, Policy};
use crate::compute::format::{Class, Format};
use crate::inputs::Input;
use crate::machine::{Machine, Run, Stop, Subject};
use crate::memory;
use crate::program::Target;
use crate::refine::{self, Difference, Flaw, Observation};
use crate::search::Witness;
use crate::value::{LaneType, Origin, Scalar};
use crate::verdict::Miscompile;

/// The bits that each rerun of the source does without.
const REDUCTIONS: [u32; 3] = [1, 2, 4];

/// A value that fast-math flags or an inexact function let vary, but that has varied beyond all rounding.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Suspicion {
    /// The input, the place and the two values.
    pub difference: Miscompile,
    /// Why rounding does not explain it.
    pub evidence: Evidence,
}

/// What reruns at other precisions showed about one value.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Evidence {
    /// The bits of the value's significand.
    pub bits: u32,
    /// How many of the source's are stable on this input.
    pub stable_bits: u32,
    /// How many of the source's the target kept.
    pub kept_bits: u32,
    /// The source's value in wide arithmetic.
    pub wide_source: String,
    /// The target's value in wide arithmetic.
    pub wide_target: String,
}

impl fmt::Display for Suspicion {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Evidence { bits, stable_bits, kept_bits, wide_source, wide_target } = &self.evidence;
        let Miscompile { function, place, .. } = &self.difference;
        writeln!(out, "@{function} changes in {place} by more than rounding explains")?;
        self.difference.write_details(out)?;
        writeln!(
            out,
            "\n  bits:      {stable_bits} of {bits} are stable in the source; the target kept {kept_bits}"
        )?;
        write!(out, "  unrounded: {wide_source} in the source, {wide_target} in the target")
    }
}

/// Where a run leaves a float for others to see.
#[derive(Clone, Copy)]
enum Spot {
    Result { lane: usize },
    Memory { object: usize, offset: usize },
    Argument { event: usize, lane: usize },
}

impl Spot {
    fn read(self, run: &Run, format: Format, layout: Target) -> Option<Scalar> {
        match self {
            Self::Result { lane } => run.end.as_ref().ok()?.get(lane).cloned(),
            Self::Memory { object, offset } => {
                let bytes = run.memory.objects[object].bytes.as_ref().ok().filter(|_| run.end.is_ok())?;
                Some(memory::decode(
                    bytes.get(offset..offset + format.width() as usize / 8)?,
                    LaneType::Float(format),
                    layout,
                ))
            }
            Self::Argument { event, lane } => {
                Some(run.notes.events.get(event)?.arguments.get(lane)?.1.clone())
            }
        }
    }
}

/// A float in which the sides differ.
struct Candidate {
    spot: Spot,
    format: Format,
    source: Scalar,
    target: Scalar,
}

/// The leading bits of `expected` that `found` has too.
fn agreeing_bits(format: Format, expected: &Bits, found: &Bits) -> u32 {
    let all = format.fraction_bits + 1;
    let Some((a, b)) = Wide::decode(format, expected).zip(Wide::decode(format, found)) else {
        return if expected == found { all } else { 0 };
    };
    match (a.log2(), (&a - &b).log2()) {
        (_, None) => all,
        (None, _) => 0,
        (Some(size), Some(error)) => (size - error).clamp(0, all.into()) as u32,
    }
}

/// Examines inputs on which two functions differ in a loose value.
pub(crate) struct Assay<'a> {
    source: &'a Subject<'a>,
    target: &'a Subject<'a>,
    /// Its own, so that it takes none from the search for a miscompile.
    fuel: u64,
}

impl<'a> Assay<'a> {
    pub fn new(source: &'a Subject<'a>, target: &'a Subject<'a>, fuel: u64) -> Self {
        Self { source, target, fuel }
    }

    /// `None` if the run made a choice or raised a doubt, since that might explain the difference.
    fn run(&mut self, input: &Input, against: Option<&Run>, dropped_bits: u32) -> Option<Run> {
        let mut chooser = Chooser::new(Policy::First);
        let subject = if against.is_some() { self.target } else { self.source };
        let machine =
            Machine::new(subject, input, &mut chooser, self.fuel).recording(Tape::dropping(dropped_bits));
        let run = if let Some(source) = against { machine.against(source).run() } else { machine.run() };
        self.fuel = self.fuel.saturating_sub(run.notes.fuel_used);
        // What a declared function returns is made up from its arguments, and so jumps with them.
        let is_plain =
            run.notes.floating.is_empty() && run.notes.events.iter().all(|event| !event.is_movable);
        (is_plain && !chooser.consulted && run.notes.doubt.is_none()).then_some(run)
    }

    pub fn examine(&mut self, input: &Input) -> Option<(Witness, Evidence)> {
        let source = self.run(input, None, 0).filter(|run| run.end.is_ok())?;
        let target = self.run(input, Some(&source), 0)?;
        let mut candidates = self.candidates(&source, &target);
        // Most differences are in the last bits, and are not worth wide arithmetic.
        candidates.retain(|Candidate { format, source, target, .. }| {
            source.is_concrete()
                && target.is_concrete()
                && 4 * agreeing_bits(*format, &source.bits, &target.bits) < 3 * usable_bits(*format)
        });
        candidates.first()?;
        let replays = [source.notes.tape.as_ref()?.replay()?, target.notes.tape.as_ref()?.replay()?];
        let (candidate, evidence) = candidates.into_iter().find_map(|candidate| {
            let evidence = self.weigh(input, &candidate, &replays)?;
            Some((candidate, evidence))
        })?;

        let Candidate { spot, format, source: expected, target: found } = candidate;
        let (place, offset) = match spot {
            Spot::Result { .. } => (Observation::Result, None),
            Spot::Memory { object, offset } => (Observation::Memory(Some(object)), Some(offset)),
            Spot::Argument { event, lane } => {
                (Observation::Argument(source.notes.events[event].action.clone(), lane), None)
            }
        };
        let flaw = Flaw::Lane { kind: LaneType::Float(format), source: expected, target: found };
        let difference = Box::new(Difference { offset, ..Difference::new(place, flaw, Origin::INPUT) });
        Some((Witness { input: input.clone(), source, target, difference }, evidence))
    }

    fn candidates(&self, source: &Run, target: &Run) -> Vec<Candidate> {
        if let Err(Stop::Diverged(difference)) = &target.end {
            return argument_candidate(source, difference).into_iter().collect();
        }
        let program = self.source.program;
        let kinds = program.functions[self.source.function].result.kinds();
        let mut spots: Vec<_> = (0..)
            .zip(kinds)
            .filter_map(|(lane, kind)| {
                if let LaneType::Float(format) = kind { Some((Spot::Result { lane }, format)) } else { None }
            })
            .collect();
        for (object, contents) in source.memory.objects[..source.memory.shared].iter().enumerate() {
            let (Ok(bytes), Some(tape)) = (&contents.bytes, &source.notes.tape) else { continue };
            if refine::same_bytes(contents, &target.memory.objects[object]) {
                continue;
            }
            let mut offset = 0;
            while let Some(byte) = bytes.get(offset) {
                let format = tape.format_at(byte.origin);
                spots.extend(format.map(|format| (Spot::Memory { object, offset }, format)));
                offset += format.map_or(1, |format| format.width() as usize / 8);
            }
        }
        let both = |(spot, format): (Spot, Format)| {
            let [source, target] = [source, target].map(|run| spot.read(run, format, program.target));
            Some(Candidate { spot, format, source: source?, target: target? })
        };
        spots.into_iter().filter_map(both).collect()
    }

    fn weigh(
        &mut self,
        input: &Input,
        candidate: &Candidate,
        replays: &[tape::Replay; 2],
    ) -> Option<Evidence> {
        let Candidate { spot, format, ref source, ref target } = *candidate;
        let (wide_source, wide_target) =
            (replays[0].estimate(format, source)?, replays[1].estimate(format, target)?);
        let [ideal_source, ideal_target] =
            [&wide_source, &wide_target].map(|estimate| estimate.value.encode(format));
        let is_tiny = |bits: &Bits| matches!(format.class(bits), Class::Zero | Class::Subnormal);
        // The format cannot tell apart two values that are both beyond the same end of its range.
        let looks_alike = ideal_source == ideal_target || is_tiny(&ideal_source) && is_tiny(&ideal_target);
        if looks_alike || !wide_source.is_far_from(&wide_target) {
            return None;
        }

        let bits = format.fraction_bits + 1;
        let mut stable_bits = agreeing_bits(format, &source.bits, &ideal_source);
        for dropped_bits in REDUCTIONS {
            let rerun =
                spot.read(&self.run(input, None, dropped_bits)?, format, self.source.program.target)?;
            let agreeing =
                if rerun.is_concrete() { agreeing_bits(format, &source.bits, &rerun.bits) } else { 0 };
            stable_bits = stable_bits.min(agreeing + dropped_bits);
        }
        let kept_bits = agreeing_bits(format, &source.bits, &target.bits);
        (2 * stable_bits >= usable_bits(format) && kept_bits + usable_bits(format) / 4 < stable_bits).then(
            || Evidence {
                bits,
                stable_bits,
                kept_bits,
                wide_source: wide_source.value.to_string(),
                wide_target: wide_target.value.to_string(),
            },
        )
    }
}

/// The float that made the target's call differ from the source's.
fn argument_candidate(run: &Run, difference: &Difference) -> Option<Candidate> {
    let (Observation::Argument(_, lane), Flaw::Lane { kind: LaneType::Float(format), source, target }) =
        (&difference.place, &difference.flaw)
    else {
        return None;
    };
    let has_it =
        |event: &crate::machine::Event| event.arguments.get(*lane).is_some_and(|(_, value)| value == source);
    let spot = Spot::Argument { event: run.notes.events.iter().position(has_it)?, lane: *lane };
    Some(Candidate { spot, format: *format, source: source.clone(), target: target.clone() })
}
