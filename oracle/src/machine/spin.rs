//! Proves that a loop or a recursion never ends, by seeing its state repeat.

use super::{Machine, Step};
use crate::memory::Object;
use crate::program::{Edge, InBoundLoop, Vows};
use crate::refine::same_bytes;
use crate::value::Scalar;

/// Shorter loops and shallower recursions are not worth a snapshot.
const FIRST_SNAPSHOT: u64 = 32;

pub(super) struct Snapshot {
    /// An instruction, or a function.
    place: usize,
    depth: usize,
    effects: usize,
    atomic_loads: usize,
    registers: Vec<Scalar>,
    objects: Vec<Object>,
    /// The register that differed last time, and is likely to again.
    suspect: usize,
    /// The least and the most that the backward jumps since then were in a loop that must make progress.
    in_bound_loop: (InBoundLoop, InBoundLoop),
}

/// Compares the state at each backward jump of one call with that at the last power of two.
#[derive(Default)]
pub(super) struct Laps {
    count: u64,
    snapshot: Option<Box<Snapshot>>,
}

fn is_same(a: &Scalar, b: &Scalar) -> bool {
    (&a.bits, &a.unknown, a.marks, a.provenance.object())
        == (&b.bits, &b.unknown, b.marks, b.provenance.object())
}

fn holds_same(a: &Object, b: &Object) -> bool {
    let [old, new] = [a, b].map(|object| object.bytes_from(object.address));
    a.life == b.life && (same_bytes(a, b) || old.iter().zip(new).all(|(old, new)| old.is_same(new)))
}

impl Machine<'_> {
    /// Follows a backward jump.
    #[inline]
    pub(super) fn lap(&mut self, laps: &mut Laps, edge: &Edge, registers: &[Scalar]) -> Step {
        if !self.is_source() {
            self.claims.renew_undeclared_scopes();
        }
        laps.count += 1;
        if laps.count < FIRST_SNAPSHOT { Ok(()) } else { self.watch(laps, edge, registers) }
    }

    fn watch(&mut self, laps: &mut Laps, edge: &Edge, registers: &[Scalar]) -> Step {
        if let Some(old) = &mut laps.snapshot {
            let (least, most) = old.in_bound_loop;
            old.in_bound_loop = (least.min(edge.in_bound_loop), most.max(edge.in_bound_loop));
            if old.objects.len() == self.memory.objects.len() && self.repeats(old, edge.to, registers)? {
                // Inlining can put a loop that need not end into one that must, so the target answers only for the latter.
                let (least, most) = old.in_bound_loop;
                let is_bound = least > InBoundLoop::No && (self.is_source() || most == InBoundLoop::Latch);
                return self.spin(old, is_bound);
            }
        }
        if laps.count.is_power_of_two() {
            laps.snapshot = Some(self.snapshot(edge.to, registers));
        }
        Ok(())
    }

    /// Comes before each call of a defined function.
    #[inline]
    pub(super) fn descend(&mut self, function: usize, arguments: &[Scalar]) -> Step {
        if (self.frames.len() as u64) < FIRST_SNAPSHOT {
            return Ok(());
        }
        let mut old = self.recursion.take().unwrap_or_else(|| self.snapshot(function, arguments));
        if old.depth < self.frames.len() && self.repeats(&mut old, function, arguments)? {
            return self.spin(&old, false);
        }
        self.recursion = Some(old);
        Ok(())
    }

    /// Follows each return.
    #[inline]
    pub(super) fn ascend(&mut self) {
        let depth = self.frames.len();
        self.recursion.take_if(|old| old.depth >= depth);
    }

    fn snapshot(&self, place: usize, registers: &[Scalar]) -> Box<Snapshot> {
        Box::new(Snapshot {
            place,
            depth: self.frames.len(),
            effects: self.effects,
            atomic_loads: self.atomic_loads,
            registers: registers.to_vec(),
            objects: self.memory.objects.clone(),
            suspect: 0,
            in_bound_loop: (InBoundLoop::Latch, InBoundLoop::No),
        })
    }

    fn repeats(&mut self, old: &mut Snapshot, place: usize, registers: &[Scalar]) -> Step<bool> {
        if (old.place, old.effects, old.registers.len()) != (place, self.effects, registers.len()) {
            return Ok(false);
        }
        let differs = |&index: &usize| !is_same(&old.registers[index], &registers[index]);
        if let Some(index) = (old.suspect..registers.len()).chain(0..old.suspect).find(differs) {
            old.suspect = index;
            return Ok(false);
        }
        self.burn((registers.len() + old.objects.len()) as u64 / 4)?;
        Ok(old.objects.iter().zip(&self.memory.objects).all(|(a, b)| holds_same(a, b)))
    }

    fn spin(&mut self, since: &Snapshot, is_in_bound_loop: bool) -> Step {
        (self.notes.spun, self.notes.waits) = (true, self.atomic_loads > since.atomic_loads);
        // A function that must make progress may call one that need not.
        let mut running = self.frames[since.depth - 1..].iter();
        let is_bound = |frame: &super::calls::Frame| frame.behaviour.has(Vows::MUST_PROGRESS);
        let is_bound =
            is_in_bound_loop || if self.is_source() { running.any(is_bound) } else { running.all(is_bound) };
        if is_bound && !self.notes.waits {
            self.undefined("a loop that must make progress never does")
        } else {
            self.halt(false)
        }
    }
}
