//! How a loop counts. Any start, step, bound and width will do, as long as running the counter shows that it ends.

use irmut_ir::{Flags, Predicate};
use irmut_mutation::Rng;

/// A longer loop would use up the oracle's steps.
const MAX_ROUNDS: u32 = 80;

/// The numbers are signed, and fit the width.
#[derive(Clone, Copy, Debug)]
pub struct Count {
    pub bits: u32,
    pub start: i128,
    pub step: i128,
    pub limit: i128,
    /// The loop goes on while this holds of the counter and the limit.
    pub predicate: Predicate,
    /// Whether the test is of the counter after its step.
    pub tests_next: bool,
    /// The flags that are true of each step.
    pub flags: Flags,
    /// Whether the counter stays small enough for an index.
    pub is_small: bool,
}

pub fn wrapped(number: i128, bits: u32) -> i128 {
    number << (128 - bits) >> (128 - bits)
}

pub fn unsigned(number: i128, bits: u32) -> i128 {
    number & ((1 << bits) - 1)
}

pub fn holds(predicate: Predicate, [left, right]: [i128; 2], bits: u32) -> bool {
    use Predicate::*;
    let (signed, unsigned) = (left.cmp(&right), unsigned(left, bits).cmp(&unsigned(right, bits)));
    match predicate {
        Eq => signed.is_eq(),
        Ugt => unsigned.is_gt(),
        Uge => unsigned.is_ge(),
        Ult => unsigned.is_lt(),
        Ule => unsigned.is_le(),
        Sgt => signed.is_gt(),
        Sge => signed.is_ge(),
        Slt => signed.is_lt(),
        Sle => signed.is_le(),
        _ => signed.is_ne(),
    }
}

impl Count {
    /// A count as programs mostly have it.
    pub fn plain(rng: &Rng, bits: u32, most_rounds: i128) -> Self {
        use Predicate::*;
        let step = rng.weighted(&[(14, 1), (2, 2), (1, 3), (1, 4), (4, -1), (1, -2)]);
        let (near, rounds) = (
            rng.weighted(&[(8, 0), (2, 1), (1, 3)]),
            rng.choose(&[2, 3, 4, 5, 8, 9, 13, 16, 17, 20, 24, 33]),
        );
        let far = near + rounds.min(most_rounds) * i128::abs(step);
        let (start, limit, predicate) = match step > 0 {
            true => (near, far, rng.choose(&[Ne, Ne, Ult, Slt, Slt, Sle, Ule])),
            false => (far, near, rng.choose(&[Ne, Sgt, Sgt, Sge, Ugt])),
        };
        Self::first_that_ends(bits, std::iter::once((start, step, limit, predicate, rng.chance(75))))
    }

    /// A count that starts or ends near a wrap, or takes large steps.
    pub fn wild(rng: &Rng, bits: u32, most_rounds: i128) -> Self {
        let (half, small) = (1 << (bits - 1), || i128::from(rng.between(0, 8)) - 4);
        let draw = || {
            let size = match rng.below(8) {
                ..3 => rng.choose(&[1, 1, 1, 2, 3]),
                3 => rng.choose(&[4, 5, 7, 8, 16]),
                4 => half >> rng.between(0, 4).min(bits - 1),
                5 => (half >> rng.between(0, 4).min(bits - 1)) + small(),
                6 => 1 << rng.between(0, bits - 1),
                _ => i128::from(rng.bits()),
            };
            let (step, rounds) = (
                wrapped(if rng.chance(45) { -size } else { size }, bits),
                1 + rng.below(most_rounds.min(20) as usize) as i128,
            );
            let edge = rng.choose(&[0, 0, half, half, half / 2, 128, 256, 1 << 31])
                + small() * i128::from(rng.chance(60));
            // The edge is at the start, at the end or on the way.
            let start = edge - step * rng.choose(&[0, rounds, rng.below(rounds as usize) as i128]);
            let limit = match rng.below(5) {
                0 => rng.choose(&[0, -1, half, half - 1]) + small() * i128::from(rng.chance(40)),
                1 => start + step * rounds + small(),
                _ => start + step * rounds,
            };
            (start, step, limit, rng.choose(&Predicate::INT), rng.chance(60))
        };
        // One that ends at once is seldom of interest.
        let goes_round = |&(start, _, limit, predicate, _): &_| {
            holds(predicate, [start, limit].map(|it| wrapped(it, bits)), bits) || rng.chance(6)
        };
        Self::first_that_ends(bits, std::iter::repeat_with(draw).take(24).filter(goes_round))
    }

    fn first_that_ends(
        bits: u32,
        candidates: impl Iterator<Item = (i128, i128, i128, Predicate, bool)>,
    ) -> Self {
        let count = |(start, step, limit, predicate, tests_next)| {
            let [start, step, limit] = [start, step, limit].map(|number| wrapped(number, bits));
            Self {
                bits,
                start,
                step,
                limit,
                predicate,
                tests_next,
                flags: Flags::NSW | Flags::NUW,
                is_small: true,
            }
        };
        let once = count((0, 1, 1, Predicate::Ne, true));
        candidates.map(count).find_map(Self::run).unwrap_or(Self { flags: Flags::empty(), ..once })
    }

    /// With what running it shows, if it ends.
    fn run(mut self) -> Option<Self> {
        let mut counter = self.start;
        for _ in 0..MAX_ROUNDS {
            let next = wrapped(counter + self.step, self.bits);
            if next != counter + self.step {
                self.flags -= Flags::NSW;
            }
            if unsigned(next, self.bits) < unsigned(counter, self.bits) {
                self.flags -= Flags::NUW;
            }
            self.is_small &= (0..160).contains(&counter);
            if !holds(self.predicate, [if self.tests_next { next } else { counter }, self.limit], self.bits) {
                return Some(self);
            }
            counter = next;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wild_counts_end_and_many_of_them_wrap() {
        let rng = Rng::new(1);
        let counts = Vec::from_iter(
            [1, 8, 16, 32, 64].repeat(200).into_iter().map(|bits| Count::wild(&rng, bits, 40)),
        );
        assert!(counts.iter().all(|count| count.run().is_some()));
        let share = |has: fn(&Count) -> bool| counts.iter().filter(|count| has(count)).count() / 10;
        assert!(share(|it| !it.flags.contains(Flags::NSW)) > 15 && share(|it| it.step <= -64) > 8);
    }
}
