//! The arguments of a variadic definition. They all lie in one block, as if the registers had run out.

use std::sync::Arc;

use super::{Machine, Step, Stop};
use crate::inputs;
use crate::memory::{self, Byte, Storage};
use crate::program::{Transfer, Type, VariadicList};
use crate::random::Random;
use crate::value::{LaneType, Scalar};
use crate::verdict::Reason;

/// What the outermost caller passes beyond the named arguments.
const UNNAMED_BYTES: usize = 256;

impl VariadicList {
    /// Its size, and where in it the pointer to the next argument lies.
    fn shape(self, pointer_bytes: usize) -> (u64, u64) {
        match self {
            Self::Pointer => (pointer_bytes as u64, 0),
            Self::X86_64 => (24, 8),
            Self::Aarch64 => (32, 0),
        }
    }
}

impl Machine<'_> {
    /// Lays out the unnamed arguments of a call, or makes some up for the outermost.
    pub(super) fn pass_variadic(&mut self, unnamed: Option<(&[&Type], &[Scalar])>) -> Step<Scalar> {
        let layout = self.target();
        let mut bytes = Vec::new();
        match unnamed {
            None => bytes = inputs::filler(&mut Random::new(self.input.seed), UNNAMED_BYTES),
            Some((types, values)) => {
                for (ty, value) in types.iter().zip(values) {
                    let (Type::Scalar(kind), 8 | 16 | 32 | 64) =
                        (ty, ty.element().map_or(0, LaneType::width))
                    else {
                        return Err(Stop::Undecided(Reason::unsupported("a variadic argument of this type")));
                    };
                    let (start, size) = (bytes.len(), kind.width() as usize / 8);
                    bytes.resize(start + size.next_multiple_of(layout.pointer_bytes()), Byte::UNDEF);
                    memory::encode(value, &mut bytes[start..][..size], layout);
                }
            }
        }
        Ok(self.memory.add(Storage::Global { constant: true }, bytes.len() as u64, 16, Ok(Arc::new(bytes))))
    }

    pub(super) fn start_variadic(&mut self, layout: VariadicList, list: &Scalar) -> Step {
        let Some(arguments) = self.frames.last().and_then(|frame| frame.unnamed.clone()) else {
            return self.undefined("va_start in a function that is not variadic");
        };
        let target = self.target();
        let (size, cursor) = layout.shape(target.pointer_bytes());
        let place = self.writable(list, size, 1)?;
        place.fill(Byte::new(0));
        memory::encode(&arguments, &mut place[cursor as usize..][..target.pointer_bytes()], target);
        if layout == VariadicList::X86_64 {
            // The offsets at which the saved integer and vector registers end.
            memory::encode(&Scalar::new(48 | 176 << 32), &mut place[..8], target);
        }
        Ok(())
    }

    /// The arguments are the new list and the old.
    pub(super) fn copy_variadic(&mut self, layout: VariadicList, lists: &[Scalar]) -> Step {
        let bytes = self.read(&lists[1], layout.shape(self.target().pointer_bytes()).0, 1)?;
        self.write(&lists[0], &bytes)
    }

    /// Leaves the source a list that it cannot use. Passes delete a list that is only started and ended.
    pub(super) fn end_variadic(&mut self, list: &Scalar) -> Step {
        let (size, poison) = (self.target().pointer_bytes() as u64, Byte::poison(self.site));
        if self.is_source() {
            self.writable(list, size, 1)?.fill(poison);
        }
        Ok(())
    }

    pub(super) fn next_variadic(
        &mut self,
        layout: VariadicList,
        list: &Scalar,
        value: &Transfer,
        out: &mut [Scalar],
    ) -> Step {
        let (target, size) = (self.target(), self.target().pointer_bytes() as u64);
        let place = self.advance(list, layout.shape(size as usize).1);
        let cursor = memory::decode(&self.read(&place, size, 1)?, self.pointer_kind(), target);
        if self.memory.object_of(&cursor).is_some_and(|object| self.memory.objects[object].is_writable()) {
            // Passes take `va_arg` to access nothing but the list.
            self.doubt(Reason::unsupported("va_arg on the caller's va_list"));
        }
        self.load(value, &cursor, out)?;
        let next = self.advance(&cursor, value.size.next_multiple_of(size));
        memory::encode(&next, self.writable(&place, size, 1)?, target);
        Ok(())
    }
}
