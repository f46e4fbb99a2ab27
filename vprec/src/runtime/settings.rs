//! The arithmetic in force, kept so that an operation takes no lock.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::rounder::Rounder;
use crate::{Arithmetic, Float, Width};

/// A [`Rounder`] for `float`, one for `double` and one for casts. Zero stands for none.
type Words<T> = [T; 3];
const CAST: usize = 2;

/// What holds outside any call site.
static PROCESS: Words<AtomicU64> = [const { AtomicU64::new(0) }; 3];
/// The same, but only while no call site can override it, which spares reading `THREAD`.
static EVERYWHERE: Words<AtomicU64> = [const { AtomicU64::new(0) }; 3];

thread_local! {
    /// What a call site has set for this thread.
    static THREAD: Cell<Words<u64>> = const { Cell::new([0; 3]) };
}

fn words(arithmetic: &Arithmetic) -> Words<u64> {
    [arithmetic.rounder(Width::Binary32), arithmetic.rounder(Width::Binary64), arithmetic.cast_rounder()]
        .map(Rounder::to_word)
}

/// Puts `arithmetic` in force. The caller holds the runtime's lock.
pub fn set_for_process(arithmetic: &Arithmetic, sites_override: bool) {
    for (index, word) in words(arithmetic).into_iter().enumerate() {
        PROCESS[index].store(word, Relaxed);
        EVERYWHERE[index].store(if sites_override { 0 } else { word }, Relaxed);
    }
}

pub fn set_for_thread(arithmetic: Option<Arithmetic>) {
    THREAD.set(arithmetic.as_ref().map(words).unwrap_or_default());
}

/// The first use starts the runtime.
#[inline(always)]
fn current(index: usize) -> Rounder {
    if PROCESS[index].load(Relaxed) == 0 {
        super::state::start();
    }
    let words = [EVERYWHERE[index].load(Relaxed), THREAD.get()[index], PROCESS[index].load(Relaxed)];
    Rounder::from_word(words.into_iter().find(|&word| word != 0).unwrap_or(0))
}

/// One operation under the arithmetic of this thread.
#[inline(always)]
pub fn apply<T: Float, const N: usize>(operands: [T; N], native: impl Fn([T; N]) -> T) -> T {
    // Out of line, so that the usual path saves no registers.
    #[inline(never)]
    fn look_up<T: Float, const N: usize>(operands: [T; N], native: impl Fn([T; N]) -> T) -> T {
        current(T::WIDTH as usize).apply(operands, native)
    }
    match EVERYWHERE[T::WIDTH as usize].load(Relaxed) {
        0 => look_up(operands, native),
        word => Rounder::from_word(word).apply(operands, native),
    }
}

pub fn cast(value: f64) -> f32 {
    current(CAST).cast(value)
}
