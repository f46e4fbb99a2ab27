//! The one place for calls into the C library that touch memory, and the intrinsics like them.
//!
//! Functions that only compute are lowered to lane operations.

use super::strings::StringFunction;
use super::{Action, Machine, Step, Stop};
use crate::memory::Byte;
use crate::value::{LaneType, Marks, Scalar};
use crate::verdict::Reason;

pub(crate) use super::extensions::{Extension, Need};
pub(crate) use super::strings::StringFunction as Str;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Library {
    Copy,
    /// `mempcpy`.
    CopyToEnd,
    Move,
    Set,
    Malloc,
    Calloc,
    AlignedAlloc,
    /// Takes a size and an alignment.
    Allocate {
        zeroed: bool,
    },
    /// May take an alignment too.
    Realloc,
    Free,
    String(StringFunction),
    Extension(Extension),
}

const BAD_SIZE: &str = "a size that is poison or undef";

impl Machine<'_> {
    /// The arguments are those of the C prototype; `result` is `None` for `void`.
    pub(super) fn call_library(
        &mut self,
        function: Library,
        volatile: bool,
        result: Option<LaneType>,
        arguments: &[Scalar],
    ) -> Step<Scalar> {
        match function {
            Library::Copy | Library::CopyToEnd | Library::Move | Library::Set => {
                let (to, from) = (&arguments[0], &arguments[1]);
                let size = self.size(&arguments[2])?;
                if !to.is_well_defined() || function != Library::Set && !from.is_well_defined() {
                    self.doubt_source(Reason::unsupported("an empty copy or fill through poison or undef"));
                }
                if function == Library::Set {
                    let mut byte = [Byte::UNDEF];
                    crate::memory::encode(from, &mut byte, self.target());
                    self.notes.stored_undef |= byte[0].marks.contains(crate::value::Marks::UNDEF);
                    self.writable(to, size, 1)?.fill(byte[0]);
                } else {
                    let bytes = self.read(from, size, 1)?;
                    if function != Library::Move && to.address() != from.address() {
                        self.require_apart(to, from, size)?;
                    }
                    // LLVM has no type for raw bytes, so it copies them as integers, which spreads poison.
                    let poisoned = bytes.iter().filter(|byte| byte.marks.contains(Marks::POISON)).count();
                    if 0 < poisoned && poisoned < bytes.len() {
                        self.doubt_source(Reason::unsupported("a copy of bytes of which some are poison"));
                    }
                    self.write(to, &bytes)?;
                }
                if volatile && size > 0 {
                    self.volatile(Action::VolatileBlock(size), to, size)?;
                }
                Ok(self.advance(to, if function == Library::CopyToEnd { size } else { 0 }))
            }
            Library::Malloc => {
                let size = self.size(&arguments[0])?;
                self.malloc(size, Byte::UNDEF)
            }
            Library::Calloc => {
                let count = self.size(&arguments[0])?;
                let size = self.size(&arguments[1])?;
                self.malloc(count.saturating_mul(size), Byte::new(0))
            }
            Library::AlignedAlloc => {
                let align = self.size(&arguments[0])?;
                let size = self.size(&arguments[1])?;
                if !align.is_power_of_two() || !size.is_multiple_of(align) {
                    return self.undefined("aligned_alloc with a bad alignment");
                }
                self.malloc_aligned(size, align, Byte::UNDEF)
            }
            Library::Extension(function) => {
                self.call_extension(function, result.map_or(1, LaneType::width), arguments)
            }
            Library::Realloc => {
                let size = self.size(&arguments[1])?;
                let align = arguments.get(2).map_or(Ok(1), |align| self.alignment(align))?;
                self.realloc(&arguments[0], size, align)
            }
            Library::Allocate { zeroed } => {
                let (size, align) = (self.size(&arguments[0])?, self.alignment(&arguments[1])?);
                self.malloc_aligned(size, align, if zeroed { Byte::new(0) } else { Byte::UNDEF })
            }
            Library::Free => self.free(&arguments[0]).map(|_| Scalar::null()),
            Library::String(function) => {
                self.call_string(function, result.map_or(1, LaneType::width), arguments)
            }
        }
    }

    fn size(&mut self, value: &Scalar) -> Step<u64> {
        self.wish_small(value);
        self.required(value, BAD_SIZE)
    }

    fn alignment(&mut self, value: &Scalar) -> Step<u64> {
        let align = self.size(value)?;
        if !align.is_power_of_two() {
            self.wish_value(value, LaneType::Int(64), Scalar::new(8));
            return Err(Stop::Undecided(Reason::unsupported("an alignment that is no power of two")));
        }
        Ok(align)
    }

    pub(super) fn require_apart(&mut self, to: &Scalar, from: &Scalar, size: u64) -> Step {
        if to.address().abs_diff(from.address()) < size {
            self.wish_object(to, size, 1);
            self.undefined("a copy between overlapping ranges")
        } else {
            Ok(())
        }
    }
}
