//! The functions of `string.h` that LLVM folds.

use super::{Machine, Step};
use crate::bits::Bits;
use crate::memory::Byte;
use crate::value::{Marks, Scalar};

/// `bounded` ones take a greatest length as their last argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StringFunction {
    Length {
        bounded: bool,
    },
    Compare {
        bounded: bool,
    },
    /// `memcmp`, or `bcmp` if not `ordered`.
    CompareBytes {
        ordered: bool,
    },
    Find {
        last: bool,
    },
    FindByte {
        last: bool,
    },
    FindString,
    /// `strspn`, or `strcspn` if not `inside`.
    Span {
        inside: bool,
    },
    FindAny,
    Copy {
        bounded: bool,
        returns_end: bool,
    },
    Append {
        bounded: bool,
    },
    Duplicate {
        bounded: bool,
    },
}

/// In bytes, as far as an expanded `memcmp` goes.
const WIDEST_COMPARISON: usize = 256;
const BAD_ARGUMENT: &str = "a string function given poison or undef";

impl Machine<'_> {
    pub(super) fn call_string(
        &mut self,
        function: StringFunction,
        width: u32,
        arguments: &[Scalar],
    ) -> Step<Scalar> {
        use StringFunction::*;
        let (first, second) = (&arguments[0], &arguments[1.min(arguments.len() - 1)]);
        let limit = match function {
            Length { bounded: true }
            | Compare { bounded: true }
            | Copy { bounded: true, .. }
            | Append { bounded: true }
            | Duplicate { bounded: true }
            | CompareBytes { .. }
            | FindByte { .. } => self.required(&arguments[arguments.len() - 1], BAD_ARGUMENT)?,
            _ => u64::MAX,
        };
        let found = |machine: &Self, index: Option<usize>| {
            index.map_or_else(Scalar::null, |index| machine.advance(first, index as u64))
        };
        if matches!(function, Compare { .. } | FindString) {
            [first, second].into_iter().for_each(|text| self.doubt_poison_behind(text));
        }
        Ok(match function {
            Length { .. } => Scalar::new(self.string(first, limit)?.len() as u64),
            Compare { .. } => {
                let [mut a, mut b] = [self.string(first, limit)?, self.string(second, limit)?];
                a.push(0);
                b.push(0);
                self.order_of(&a, &b, true, width)
            }
            CompareBytes { ordered } => {
                let [a, b] = [self.read(first, limit, 1)?, self.read(second, limit, 1)?];
                // The source may be turned into wide loads, so none of its bytes may be in doubt.
                if self.is_source() && !a.iter().chain(&b).all(|byte| byte.is_concrete()) {
                    return Ok(self.poison());
                }
                let [a, b] =
                    [a, b].map(|bytes| bytes.iter().map(|byte| self.character(*byte)).collect::<Vec<_>>());
                self.order_of(&a, &b, ordered, width)
            }
            Find { last } => {
                let wanted = self.required(second, BAD_ARGUMENT)? as u8;
                let mut text = self.string(first, limit)?;
                text.push(0);
                let is_wanted = |&byte: &u8| byte == wanted;
                found(
                    self,
                    if last { text.iter().rposition(is_wanted) } else { text.iter().position(is_wanted) },
                )
            }
            FindByte { last } => {
                let wanted = self.required(second, BAD_ARGUMENT)? as u8;
                if self.is_source() && last {
                    self.read(first, limit, 1)?;
                }
                let index = self.find_byte(
                    first,
                    wanted,
                    (0..limit).map(|step| if last { limit - 1 - step } else { step }),
                )?;
                found(self, index.map(|index| index as usize))
            }
            FindString => {
                let [text, part] = [self.string(first, limit)?, self.string(second, limit)?];
                found(self, (0..=text.len()).find(|&start| text[start..].starts_with(&part)))
            }
            Span { inside } => {
                let [text, set] = [self.string(first, limit)?, self.string(second, limit)?];
                Scalar::new(text.iter().take_while(|byte| set.contains(byte) == inside).count() as u64)
            }
            FindAny => {
                let [text, set] = [self.string(first, limit)?, self.string(second, limit)?];
                found(self, text.iter().position(|byte| set.contains(byte)))
            }
            Copy { bounded, returns_end } => {
                let text = self.string(second, limit)?;
                let size = if bounded { limit } else { text.len() as u64 + 1 };
                self.require_apart(first, second, if self.is_source() { size } else { 0 })?;
                self.put_string(first, &text, size)?;
                self.advance(first, if returns_end { text.len() as u64 } else { 0 })
            }
            Append { .. } => {
                let (length, text) =
                    (self.string(first, u64::MAX)?.len() as u64, self.string(second, limit)?);
                let size = text.len() as u64 + 1;
                self.require_apart(first, second, if self.is_source() { length + size } else { 0 })?;
                self.put_string(&self.advance(first, length), &text, size)?;
                first.clone()
            }
            Duplicate { .. } => {
                let text = self.string(first, limit)?;
                let copy = self.malloc(text.len() as u64 + 1, Byte::UNDEF)?;
                self.put_string(&copy, &text, text.len() as u64 + 1)?;
                copy
            }
        })
    }

    /// The characters before the terminator, or the first `limit`.
    pub(super) fn string(&mut self, pointer: &Scalar, limit: u64) -> Step<Vec<u8>> {
        let mut text = Vec::new();
        for index in 0..limit {
            match self.character_at(pointer, index)? {
                0 => break,
                character => text.push(character),
            }
        }
        Ok(text)
    }

    /// The first of `indices` at which the byte is `wanted`.
    pub(super) fn find_byte(
        &mut self,
        pointer: &Scalar,
        wanted: u8,
        indices: impl Iterator<Item = u64>,
    ) -> Step<Option<u64>> {
        for index in indices {
            if self.character_at(pointer, index)? == wanted {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Passes compare strings as integers, past their end, which spreads any poison that lies there.
    fn doubt_poison_behind(&mut self, text: &Scalar) {
        if self.peek(text).iter().take(WIDEST_COMPARISON).any(|byte| byte.marks.contains(Marks::POISON)) {
            self.doubt_source(crate::verdict::Reason::unsupported(
                "a comparison of a string with poison behind it",
            ));
        }
    }

    pub(super) fn character_at(&mut self, pointer: &Scalar, index: u64) -> Step<u8> {
        self.burn(1)?;
        let byte = self.read(&self.advance(pointer, index), 1, 1)?[0];
        if !byte.is_concrete() && (self.is_source() || byte.marks.contains(Marks::POISON)) {
            return self.undefined("a string holds poison or undef");
        }
        Ok(self.character(byte))
    }

    fn character(&mut self, byte: Byte) -> u8 {
        if byte.marks.contains(Marks::LOOSE) {
            self.doubt(crate::verdict::Reason::Loose);
        }
        if byte.ragged != 0 || self.memory.private(byte.provenance).is_some() {
            self.doubt(crate::verdict::Reason::Choices);
        }
        byte.value
    }

    /// Writes `text`, then zeros up to `size`.
    pub(super) fn put_string(&mut self, to: &Scalar, text: &[u8], size: u64) -> Step {
        let padded = text.iter().copied().chain(std::iter::repeat(0));
        self.writable(to, size, 1)?
            .iter_mut()
            .zip(padded)
            .for_each(|(byte, character)| *byte = Byte::new(character));
        Ok(())
    }

    /// C fixes only the sign of the result, and for `bcmp` only that it is not zero.
    fn order_of(&mut self, a: &[u8], b: &[u8], ordered: bool, width: u32) -> Scalar {
        let Some(difference) =
            a.iter().zip(b).map(|(&a, &b)| i64::from(a) - i64::from(b)).find(|&difference| difference != 0)
        else {
            return Scalar::new(0);
        };
        if !self.chooser.covers() {
            return Scalar::new(Bits::from_signed(
                if self.chooser.flip() { difference.signum() } else { difference },
                width,
            ));
        }
        if ordered && difference < 0 {
            return Scalar::partly_known(Bits::bit(width - 1), Bits::ones(width - 1));
        }
        // One replay for each place of the lowest set bit covers all values but zero.
        let free = width - u32::from(ordered);
        let lowest = self.chooser.pick(free as usize) as u32;
        Scalar::partly_known(Bits::bit(lowest), Bits::ones(free).without(&Bits::ones(lowest + 1)))
    }
}
