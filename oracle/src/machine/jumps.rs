//! `_setjmp` and `_longjmp`, as the GNU C library has them.

use super::{Machine, Step, Stop};
use crate::memory::Byte;
use crate::value::Scalar;
use crate::verdict::Reason;

pub(crate) const SET: &str = "_setjmp";
pub(crate) const LONG: &str = "_longjmp";

/// Whether a declared function is one of the two, which machine code gets from the C library.
pub fn is_a_jump(name: &str) -> bool {
    name == SET || name == LONG
}

/// At least the size of a `jmp_buf`.
pub(crate) fn buffer_bytes(triple: &str) -> u64 {
    if triple.starts_with("x86_64") { 200 } else { 656 }
}

/// A call of `_setjmp` that a later jump may return from again.
#[derive(Clone)]
pub(super) struct Mark {
    buffer: Scalar,
    size: u64,
    /// The number of frames, and the instruction in the last.
    pub depth: usize,
    pub at: usize,
}

impl Machine<'_> {
    pub(super) fn set_jump(&mut self, buffer: &Scalar, size: u64, at: usize) -> Step {
        self.writable(buffer, size, 8)?.fill(Byte::UNDEF);
        self.marks.retain(|mark| mark.buffer.address() != buffer.address());
        self.marks.push(Mark { buffer: buffer.clone(), size, depth: self.frames.len(), at });
        Ok(())
    }

    /// A frame's marks go when it returns, and also when it loops, since a `phi` may then hold either its old or its new value.
    pub(super) fn forget_marks(&mut self) {
        let depth = self.frames.len();
        self.marks.retain(|mark| mark.depth < depth);
    }

    pub(super) fn long_jump(&mut self, buffer: &Scalar, value: &Scalar) -> Step {
        let value = self.required(value, "a jump with poison or undef")?.max(1);
        let unmarked =
            || Stop::Undecided(Reason::unsupported("a jump to a place that is not known to be set"));
        let position = self
            .marks
            .iter()
            .position(|mark| mark.buffer.address() == buffer.address())
            .ok_or_else(unmarked)?;
        // A later mark is in code that may now run again.
        self.marks.truncate(position + 1);
        if !self.writable(buffer, self.marks[position].size, 8)?.iter().all(|byte| byte.is_same(&Byte::UNDEF))
        {
            return Err(unmarked());
        }
        Err(Stop::Jumped(value))
    }
}
