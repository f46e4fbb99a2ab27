//! Proves that a loop never ends, by seeing its state repeat.

use super::{Machine, Step};
use crate::memory::Object;
use crate::program::{Function, Vows};
use crate::refine::same_bytes;
use crate::value::Scalar;

/// Shorter loops are not worth a snapshot.
const FIRST_SNAPSHOT: u64 = 32;

struct Snapshot {
    place: usize,
    effects: usize,
    registers: Vec<Scalar>,
    objects: Vec<Object>,
    /// The register that differed last time, and is likely to again.
    suspect: usize,
}

/// Compares the state at each backward jump of one call with that at the last power of two.
#[derive(Default)]
pub(super) struct Laps {
    count: u64,
    snapshot: Option<Box<Snapshot>>,
}

fn is_same(a: &Scalar, b: &Scalar) -> bool {
    (&a.bits, &a.unknown, a.marks, a.provenance) == (&b.bits, &b.unknown, b.marks, b.provenance)
}

fn holds_same(a: &Object, b: &Object) -> bool {
    let [old, new] = [a, b].map(|object| object.bytes_from(object.address));
    a.life == b.life && (same_bytes(a, b) || old.iter().zip(new).all(|(old, new)| old.is_same(new)))
}

impl Machine<'_> {
    /// Follows a backward jump to `place`.
    #[inline]
    pub(super) fn lap(
        &mut self,
        laps: &mut Laps,
        function: &Function,
        place: usize,
        registers: &[Scalar],
    ) -> Step {
        if !self.is_source() {
            self.claims.renew_scopes();
        }
        laps.count += 1;
        if laps.count < FIRST_SNAPSHOT { Ok(()) } else { self.watch(laps, function, place, registers) }
    }

    fn watch(&mut self, laps: &mut Laps, function: &Function, place: usize, registers: &[Scalar]) -> Step {
        if let Some(old) =
            laps.snapshot.as_mut().filter(|old| (old.place, old.effects) == (place, self.effects))
        {
            let differs = |&index: &usize| !is_same(&old.registers[index], &registers[index]);
            match (old.suspect..registers.len()).chain(0..old.suspect).find(differs) {
                Some(index) => old.suspect = index,
                None if old.objects.len() == self.memory.objects.len()
                    && old.objects.iter().zip(&self.memory.objects).all(|(a, b)| holds_same(a, b)) =>
                {
                    return self.spin(function);
                }
                None => self.burn((registers.len() + old.objects.len()) as u64 / 4)?,
            }
        }
        if laps.count.is_power_of_two() {
            let (registers, objects) = (registers.to_vec(), self.memory.objects.clone());
            laps.snapshot =
                Some(Box::new(Snapshot { place, effects: self.effects, registers, objects, suspect: 0 }));
        }
        Ok(())
    }

    fn spin(&mut self, function: &Function) -> Step {
        self.notes.spun = true;
        let must_progress = if self.is_source() {
            function.has_loop_hints || self.is_under(Vows::MUST_PROGRESS)
        } else {
            function.behaviour.has(Vows::MUST_PROGRESS)
        };
        if must_progress {
            self.undefined("a loop that must make progress never does")
        } else {
            self.halt(false)
        }
    }
}
