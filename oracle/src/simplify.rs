//! Makes a witness as plain as it can be while it still shows the same fault.

use crate::bits::Bits;
use crate::compute::arithmetic;
use crate::inputs::{Edit, Input, Spot, Temper};
use crate::program::Rounding;
use crate::random::Random;
use crate::search::Witness;
use crate::severity::rank;
use crate::show::fault;
use crate::trial::{Comparison, Trial};
use crate::value::{LaneType, Scalar};

/// The parts of an input that are looked at, and the tries in all.
const SPOT_LIMIT: usize = 64;
const TRY_LIMIT: usize = 512;

struct Simplifier<'t, 'a> {
    trial: &'t mut Trial<'a>,
    best: Witness,
    tries: usize,
    last_step: u64,
}

/// The runs of the result have their trails. It takes about `steps` more.
pub(crate) fn witness(trial: &mut Trial, best: Witness, steps: u64) -> Witness {
    let last_step = trial.steps_used + steps.max(trial.fuel);
    let mut simplifier = Simplifier { trial, best, tries: 0, last_step };
    simplifier.attempt(|_| {});
    simplifier.attempt(|input| input.earlier_calls = 0);
    simplifier.attempt(|input| input.calls_companions = false);
    simplifier.attempt(|input| input.rounding = Rounding::NearestEven);
    simplifier.attempt(|input| input.temper = Temper::default());
    simplifier.attempt(|input| input.lacks_optional_symbols = false);
    let mut done = Vec::new();
    while let Some((spot, kind, value)) = simplifier.next_reading(&done).filter(|_| done.len() < SPOT_LIMIT) {
        done.push(spot);
        let palette = simplifier.trial.source.palette;
        simpler(kind, &value).into_iter().any(|value| {
            simplifier
                .attempt(|input| palette.apply(&Edit::Set { spot, kind, value }, input, &mut Random::new(0)))
        });
    }
    simplifier.best
}

impl Simplifier<'_, '_> {
    /// Keeps the change if the fault stays, and is no less severe.
    fn attempt(&mut self, change: impl FnOnce(&mut Input)) -> bool {
        self.tries += 1;
        if self.tries > TRY_LIMIT || self.trial.steps_used > self.last_step {
            return false;
        }
        let mut input = self.best.input.clone();
        change(&mut input);
        let Comparison::Differs(runs) = self.trial.try_input(&input, [Some(None); 2]) else { return false };
        let (mut source, mut target, difference) = *runs;
        let is_same = (fault(&difference.flaw), difference.site)
            == (fault(&self.best.difference.flaw), self.best.difference.site)
            && rank(&input, &source, &target, &difference).0 >= self.best.rank().0;
        if is_same {
            [source.notes.trail, target.notes.trail] =
                self.trial.paths.each_mut().map(|path| path.trail.take());
            self.best = Witness { input, source, target, difference };
        }
        is_same
    }

    fn next_reading(&self, done: &[Spot]) -> Option<(Spot, LaneType, Scalar)> {
        let readings = self.best.source.notes.trail.iter().flat_map(|trail| &trail.readings);
        readings
            .filter(|reading| !done.contains(&reading.spot))
            .find_map(|reading| reading.value.clone().map(|(kind, value)| (reading.spot, kind, value)))
    }
}

/// Values that are plainer than `value`, the plainest first.
fn simpler(kind: LaneType, value: &Scalar) -> Vec<Scalar> {
    let width = kind.width();
    let mut candidates: Vec<Bits> = match kind {
        LaneType::Pointer(_) => vec![Bits::ZERO],
        LaneType::Float(format) => [0.0, 1.0, -0.0, -1.0, 2.0, 0.5, f64::INFINITY, f64::NEG_INFINITY]
            .into_iter()
            .map(|number| arithmetic::from_double(format, number))
            .chain([format.preferred_nan()])
            .collect(),
        LaneType::Int(_) => {
            let small = [0, 1, -1, 2, 3, 4, -2].map(|number| Bits::from_signed(number, width));
            let top = Bits::bit(value.bits.length().saturating_sub(1));
            small.into_iter().chain([top.shr(4), top, Bits::ones(width - 1)]).collect()
        }
    };
    candidates.truncate(
        candidates.iter().position(|bits| value.is_concrete() && *bits == value.bits).unwrap_or(usize::MAX),
    );
    candidates.into_iter().map(Scalar::new).collect()
}
