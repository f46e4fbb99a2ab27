//! Whether a run has set `errno`. Its value, and who reads it, are not followed.

use super::{Machine, Step};
use crate::compute::format::Class;
use crate::program::{Access, ErrnoRule};
use crate::value::Scalar;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Errno {
    #[default]
    Untouched,
    MayBeSet,
    Set,
}

impl Machine<'_> {
    /// Follows a function of `math.h`. `values` are its result and its operands.
    pub(super) fn note_errno(&mut self, rule: ErrnoRule, values: &[Scalar]) -> Step {
        let (class, operands) = (|value: &Scalar| rule.format.class(&value.bits), &values[1..]);
        let has = |wanted| operands.iter().any(|operand| class(operand) == wanted);
        let is_open =
            rule.is_open || operands.iter().any(|operand| operand.is_loose() || !operand.is_concrete());
        match class(&values[0]) {
            _ if is_open => self.set_errno(Errno::MayBeSet),
            Class::Nan if !has(Class::Nan) => self.set_errno(Errno::Set),
            Class::Infinite if rule.on_infinity && !has(Class::Infinite) => self.set_errno(Errno::Set),
            Class::Normal => Ok(()),
            _ => self.set_errno(Errno::MayBeSet),
        }
    }

    pub(super) fn set_errno(&mut self, mut errno: Errno) -> Step {
        if errno == Errno::Set
            && self.frames.iter().any(|frame| !frame.behaviour.effects.errno.contains(Access::WRITE))
        {
            self.breach("a function sets errno against its memory attribute")?;
            errno = Errno::MayBeSet;
        }
        self.notes.errno = self.notes.errno.max(errno);
        Ok(())
    }
}
