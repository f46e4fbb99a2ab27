//! The decisions that the LangRef leaves open, and how a run takes them.

use crate::bits::Bits;
use crate::random::Random;
use crate::severity::Corners;

/// Walks a tree of decisions depth first, one leaf for each replay.
#[derive(Default)]
pub(crate) struct Odometer {
    /// The option taken and the number of options, for each decision so far.
    digits: Vec<(usize, usize)>,
    next: usize,
}

impl Odometer {
    fn pick(&mut self, options: usize) -> usize {
        if self.next == self.digits.len() {
            self.digits.push((0, options));
        }
        self.next += 1;
        self.digits[self.next - 1].0
    }

    /// Moves to the next leaf. False once all have been visited.
    pub fn advance(&mut self) -> bool {
        self.digits.truncate(self.next);
        self.next = 0;
        while let Some((taken, options)) = self.digits.pop() {
            if taken + 1 < options {
                self.digits.push((taken + 1, options));
                return true;
            }
        }
        false
    }
}

pub(crate) enum Policy {
    /// Always the first option, which is what hardware most often does.
    First,
    Random(Random),
    /// Stand for every option: by unknown bits where that will do, else by replays.
    Cover(Odometer),
}

/// Choices beyond the LangRef's, which a processor or its libraries take and LLVM accepts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hardware {
    /// A computed NaN may have any payload, as GCC's soft floats give one of all ones.
    pub any_nan: bool,
    /// A subnormal may count as zero.
    pub may_flush: bool,
}

pub(crate) struct Chooser {
    pub policy: Policy,
    pub hardware: Hardware,
    /// Whether another policy could have made the run differ.
    pub consulted: bool,
    /// The corners of the run in hand, which takes them when it ends.
    pub corners: Corners,
    /// For each wide `freeze` of a covering run, the value that it must have in the bits of a mask.
    pub forced: Vec<(u64, u64)>,
}

impl Chooser {
    pub fn new(policy: Policy) -> Self {
        Self {
            policy,
            hardware: Hardware::default(),
            consulted: false,
            corners: Corners::empty(),
            forced: Vec::new(),
        }
    }

    pub fn on(self, hardware: Hardware) -> Self {
        Self { hardware, ..self }
    }

    #[inline]
    pub fn covers(&self) -> bool {
        matches!(self.policy, Policy::Cover(_))
    }

    pub fn pick(&mut self, options: usize) -> usize {
        self.consulted = true;
        match &mut self.policy {
            Policy::First => 0,
            Policy::Random(random) => random.below(options),
            Policy::Cover(odometer) => odometer.pick(options),
        }
    }

    pub fn flip(&mut self) -> bool {
        self.pick(2) == 1
    }

    /// Some of the bits of `mask`. Covering takes a replay for each subset, so keep it small.
    pub fn subset(&mut self, mask: &Bits) -> Bits {
        self.consulted = true;
        match &mut self.policy {
            Policy::First => Bits::ZERO,
            Policy::Random(random) => match random.below(5) {
                0 => mask.clone(),
                1 => mask.and(&Bits::bit(mask.length().saturating_sub(1))),
                2 => mask.and(&mask.shr(1)),
                _ => mask.and(&random.bits(mask.length())),
            },
            Policy::Cover(odometer) => (0..mask.length())
                .filter(|&index| mask.test(index) && odometer.pick(2) == 1)
                .fold(Bits::ZERO, |chosen, index| chosen.or(&Bits::bit(index))),
        }
    }

    /// Whether a covering run has made no choice by replay, and so stands for all.
    pub fn is_only_replay(&self) -> bool {
        matches!(&self.policy, Policy::Cover(odometer) if odometer.digits.is_empty())
    }

    /// Prepares the next replay of a covering run. False when there is none.
    pub fn advance(&mut self) -> bool {
        match &mut self.policy {
            Policy::Cover(odometer) => odometer.advance(),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn covering_visits_each_leaf_of_an_uneven_tree_once() {
        let mut chooser = Chooser::new(Policy::Cover(Odometer::default()));
        let mut leaves = Vec::new();
        loop {
            let first = chooser.pick(3);
            leaves.push((first, (first == 1).then(|| chooser.subset(&Bits::from(0b101)).low())));
            if !chooser.advance() {
                break;
            }
        }
        let middle = [0, 4, 1, 5].map(|subset| (1, Some(subset)));
        assert_eq!(leaves, [&[(0, None)], &middle[..], &[(2, None)]].concat());
    }
}
