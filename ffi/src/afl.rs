//! AFL++'s hooks. Each takes the state that `afl_custom_init` returned, which owns every buffer
//! that a hook hands out, until the next call.

use std::ffi::{OsString, c_char, c_int, c_uint, c_void};

use irmut_mutation::Rng;

use crate::engine::Engine;
use crate::{bytes, without_unwinding};

/// Each costs a run of the target, once for each entry of the queue.
const TRIM_STEPS: c_int = 8;

struct State {
    engine: Engine,
    rng: Rng,
    /// AFL++ cuts an input to this after the mutator has returned it, and tells the mutator a larger limit.
    max_length: usize,
    /// The latest mutant, or the cut that is on trial.
    output: Vec<u8>,
    /// Whether the latest mutant entered the queue.
    was_kept: bool,
    description: Vec<u8>,
    /// The smallest form so far of the entry that is being trimmed.
    trimmed: Vec<u8>,
    trim_step: c_int,
}

impl State {
    /// Prepares the next cut, and returns its number; `TRIM_STEPS` if there is none.
    fn next_cut(&mut self) -> c_int {
        let cut =
            (self.trim_step < TRIM_STEPS).then(|| self.engine.mutator.trim(&self.trimmed, self.rng.bits()));
        match cut.flatten() {
            Some(cut) => self.output = cut,
            None => self.trim_step = TRIM_STEPS,
        }
        self.trim_step
    }
}

/// From `afl-fuzz`'s own command line, where `-G` overrides the variable.
fn max_length(command_line: impl Iterator<Item = OsString>, variable: Option<String>) -> usize {
    let words: Vec<_> = command_line
        .map(|word| word.to_string_lossy().into_owned())
        .take_while(|word| word != "--")
        .collect();
    let given = words.iter().enumerate().rev().find_map(|(at, word)| match word.strip_prefix("-G")? {
        "" => words.get(at + 1).cloned(),
        attached => Some(attached.to_owned()),
    });
    given.or(variable).and_then(|length| length.parse().ok()).unwrap_or(usize::MAX)
}

fn with<R: Default>(state: Option<&mut State>, work: impl FnOnce(&mut State) -> R) -> R {
    without_unwinding(|| state.map(work).unwrap_or_default())
}

#[unsafe(no_mangle)]
extern "C" fn afl_custom_init(_afl: *mut c_void, seed: c_uint) -> Option<Box<State>> {
    without_unwinding(|| {
        Some(Box::new(State {
            engine: Engine::start("AFL++"),
            rng: Rng::new(seed.into()),
            max_length: max_length(std::env::args_os(), std::env::var("AFL_INPUT_LEN_MAX").ok()),
            output: Vec::new(),
            was_kept: false,
            description: Vec::new(),
            trimmed: Vec::new(),
            trim_step: 0,
        }))
    })
}

/// # Safety
/// `input` and `other` must be null or have as many bytes as the size after each.
#[unsafe(no_mangle)]
unsafe extern "C" fn afl_custom_fuzz(
    state: Option<&mut State>,
    input: *mut u8,
    size: usize,
    out: &mut *const u8,
    other: *const u8,
    other_size: usize,
    max_size: usize,
) -> usize {
    // AFL++ takes null for a fatal error, even with a size of 0.
    *out = input;
    // SAFETY: the caller's promise. They are copied because a caller may pass the last output back in.
    let (parent, donor) = unsafe { (bytes(input, size).to_vec(), bytes(other, other_size).to_vec()) };
    with(state, |state| {
        state.engine.mutator.feedback(std::mem::take(&mut state.was_kept));
        let donor = (!donor.is_empty()).then_some(&donor[..]);
        state.output = state.engine.mutant(&parent, donor, state.rng.bits(), max_size.min(state.max_length));
        *out = state.output.as_ptr();
        state.output.len()
    })
}

/// Puts the strategies into the names of the queue's files.
#[unsafe(no_mangle)]
extern "C" fn afl_custom_describe(state: Option<&mut State>, max_length: usize) -> *const c_char {
    let description = with(state, |state| {
        state.description = format!("irmut:{}", state.engine.mutator.latest_steps().join("+")).into_bytes();
        state.description.truncate(max_length.saturating_sub(1));
        state.description.push(0);
        Some(state.description.as_ptr().cast())
    });
    description.unwrap_or(c"".as_ptr())
}

/// Returns 0, for "the file was not changed".
#[unsafe(no_mangle)]
extern "C" fn afl_custom_queue_new_entry(
    state: Option<&mut State>,
    _new: *const c_char,
    parent: *const c_char,
) -> u8 {
    with(state, |state| state.was_kept |= !parent.is_null());
    0
}

/// Without these three, AFL++ trims by cutting out bytes, which corrupts bitcode.
///
/// # Safety
/// `input` must be null or have `size` bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn afl_custom_init_trim(state: Option<&mut State>, input: *const u8, size: usize) -> c_int {
    // SAFETY: the caller's promise.
    let input = unsafe { bytes(input, size) }.to_vec();
    with(state, |state| {
        (state.trimmed, state.trim_step) = (input, 0);
        TRIM_STEPS - state.next_cut()
    })
}

#[unsafe(no_mangle)]
extern "C" fn afl_custom_trim(state: Option<&mut State>, out: &mut *const u8) -> usize {
    with(state, |state| {
        *out = state.output.as_ptr();
        state.output.len()
    })
}

#[unsafe(no_mangle)]
extern "C" fn afl_custom_post_trim(state: Option<&mut State>, has_same_coverage: u8) -> c_int {
    let step = with(state, |state| {
        if has_same_coverage != 0 {
            state.trimmed = std::mem::take(&mut state.output);
        }
        state.trim_step += 1;
        Some(state.next_cut())
    });
    step.unwrap_or(TRIM_STEPS)
}

#[unsafe(no_mangle)]
extern "C" fn afl_custom_deinit(mut state: Option<Box<State>>) {
    with(state.as_deref_mut(), |state| state.engine.write_stats());
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::ptr::{null, null_mut};

    use irmut_ir::Module;

    use super::*;

    fn fuzz(state: &mut State, input: &mut [u8], max_size: usize) -> Vec<u8> {
        let mut out = null();
        // SAFETY: the sizes are those of the buffers.
        unsafe {
            let size =
                afl_custom_fuzz(Some(state), input.as_mut_ptr(), input.len(), &mut out, null(), 0, max_size);
            assert!(!out.is_null());
            bytes(out, size).to_vec()
        }
    }

    #[test]
    fn a_mutant_is_described_within_the_limit_and_no_room_is_no_error() {
        let mut state = afl_custom_init(null_mut(), 1).unwrap();
        assert!(Module::parse(fuzz(&mut state, &mut [0], 4096)).unwrap().instructions().count() > 0);
        // SAFETY: a description is a C string.
        let mut describe =
            |limit| unsafe { CStr::from_ptr(afl_custom_describe(Some(&mut state), limit)) }.to_owned();
        assert!(describe(200).count_bytes() > "irmut:".len());
        assert_eq!(describe(4).as_c_str(), c"irm");
        assert!(fuzz(&mut state, &mut [0], 100).is_empty());
        afl_custom_deinit(Some(state));
    }

    #[test]
    fn the_length_limit_is_that_of_afl_and_not_of_its_target() {
        let limit = |line: &str, variable: Option<&str>| {
            max_length(line.split(' ').map(Into::into), variable.map(Into::into))
        };
        assert_eq!(limit("afl-fuzz -G 2001 -- host -G 5", Some("7")), 2001);
        assert_eq!(limit("afl-fuzz -G2001", None), 2001);
        assert_eq!(limit("afl-fuzz -- host -G 5", Some("7")), 7);
        assert_eq!(limit("afl-fuzz -- host", None), usize::MAX);
    }

    #[test]
    fn trimming_goes_on_from_accepted_cuts_only() {
        let stores: String = (0..99).map(|n| format!("store i32 {n}, ptr %p\n")).collect();
        let input =
            Module::parse(format!("define void @f(ptr %p) {{ {stores} ret void }}")).unwrap().to_bitcode();
        let mut state = afl_custom_init(null_mut(), 1).unwrap();
        // SAFETY: the size is that of the buffer.
        let steps = unsafe { afl_custom_init_trim(Some(&mut state), input.as_ptr(), input.len()) };
        let (mut step, mut best) = (0, input.len());
        while step < steps {
            let mut out = null();
            let size = afl_custom_trim(Some(&mut state), &mut out);
            // SAFETY: the hook gave that many bytes.
            assert!(size < best && Module::parse(unsafe { bytes(out, size) }).is_ok());
            let is_accepted = step % 2 == 0;
            best = if is_accepted { size } else { best };
            step = afl_custom_post_trim(Some(&mut state), is_accepted.into());
        }
        assert_eq!((steps, state.trimmed.len()), (TRIM_STEPS, best));
        // SAFETY: as above.
        assert_eq!(unsafe { afl_custom_init_trim(Some(&mut state), b"junk".as_ptr(), 4) }, 0);
    }
}
