//! Library functions beyond the core of `string.h`: number parsing, BSD's copies, and the tests
//! that fortified functions make.

use num_bigint::BigInt;

use super::{Machine, Step, Stop};
use crate::compute::integer;
use crate::memory::{self, Byte};
use crate::program::Sign;
use crate::value::Scalar;
use crate::verdict::Reason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extension {
    /// `atoi` and its kin.
    Decimal,
    /// `strtol` and its kin.
    Number(Sign),
    /// `memccpy`.
    CopyUntil,
    /// `strlcpy`, or `strlcat` if it `appends`.
    CopyWithin { appends: bool },
    /// Stops unless the last argument, an object's size, has room for what the function needs.
    Fortify(Need),
}

/// The bytes that a fortified function needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    /// As many as its third argument says.
    Count,
    /// A terminator, and the strings in this range of its arguments.
    Strings(usize, usize),
}

const BAD_ARGUMENT: &str = "a library function given poison or undef";

impl Machine<'_> {
    pub(super) fn call_extension(
        &mut self,
        function: Extension,
        width: u32,
        arguments: &[Scalar],
    ) -> Step<Scalar> {
        let first = &arguments[0];
        match function {
            Extension::Decimal => {
                let (number, _) = parse_number(&self.string(first, u64::MAX)?, 10);
                integer::from_number(&number, width, Sign::Signed)
                    .map(Scalar::new)
                    .or_else(|_| self.undefined("a number too large for atoi"))
            }
            Extension::Number(sign) => {
                let base @ (0 | 2..=36) = self.required(&arguments[2], BAD_ARGUMENT)? else {
                    return Err(Stop::Undecided(Reason::unsupported("strtol with an invalid base")));
                };
                let (number, length) = parse_number(&self.string(first, u64::MAX)?, base as u32);
                if self.required(&arguments[1], BAD_ARGUMENT)? != 0 {
                    let (end, target) = (self.advance(first, length as u64), self.target());
                    let size = target.pointer_bytes() as u64;
                    self.note_stored(first, &arguments[1]);
                    memory::encode(&end, self.writable(&arguments[1], size, size)?, target);
                }
                // An unsigned result is negated only after its range has been checked.
                let negates = sign == Sign::Unsigned && number < BigInt::ZERO;
                Ok(Scalar::new(
                    match integer::from_number(&if negates { -number } else { number }, width, sign) {
                        Ok(bits) if negates => bits.negate(width),
                        Ok(bits) | Err(bits) => bits,
                    },
                ))
            }
            Extension::CopyUntil => {
                let (wanted, limit) = (
                    self.required(&arguments[2], BAD_ARGUMENT)?,
                    self.required(&arguments[3], BAD_ARGUMENT)?,
                );
                let found = self.find_byte(&arguments[1], wanted as u8, 0..limit)?;
                let size = found.map_or(limit, |index| index + 1);
                self.require_apart(first, &arguments[1], size)?;
                let bytes = self.read(&arguments[1], size, 1)?;
                self.write(first, &bytes)?;
                Ok(found.map_or_else(Scalar::null, |_| self.advance(first, size)))
            }
            Extension::CopyWithin { appends } => {
                let (room, text) =
                    (self.required(&arguments[2], BAD_ARGUMENT)?, self.string(&arguments[1], u64::MAX)?);
                let start = if appends { self.string(first, room)?.len() as u64 } else { 0 };
                if start < room {
                    let kept = &text[..(text.len() as u64).min(room - start - 1) as usize];
                    self.require_apart(first, &arguments[1], start + text.len() as u64 + 1)?;
                    let bytes: Vec<_> =
                        kept.iter().chain([&0]).map(|&character| Byte::new(character)).collect();
                    self.write(&self.advance(first, start), &bytes)?;
                }
                Ok(Scalar::new(start + text.len() as u64))
            }
            Extension::Fortify(need) => {
                let room = self.required(&arguments[arguments.len() - 1], BAD_ARGUMENT)?;
                let needed = match need {
                    _ if room == self.target().wrap(u64::MAX) => 0,
                    Need::Count => self.required(&arguments[2], BAD_ARGUMENT)?,
                    Need::Strings(from, to) => arguments[from..to]
                        .iter()
                        .try_fold(1, |sum, text| Ok(sum + self.string(text, u64::MAX)?.len() as u64))?,
                };
                if needed > room {
                    Err(Stop::Undecided(Reason::unsupported("a fortified function that may abort")))
                } else {
                    Ok(Scalar::null())
                }
            }
        }
    }
}

/// The number at the start of `text`, and how many characters it takes up.
fn parse_number(text: &[u8], base: u32) -> (BigInt, usize) {
    let spaces = text.iter().take_while(|character| b" \t\n\x0b\x0c\r".contains(character)).count();
    let unsigned = spaces + usize::from(matches!(text.get(spaces), Some(b'+' | b'-')));
    let (base, start) = match (base, &text[unsigned..]) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => (16, unsigned + 2),
        (0, [b'0', ..]) => (8, unsigned),
        (0, _) => (10, unsigned),
        _ => (base, unsigned),
    };
    let end =
        start + text[start..].iter().take_while(|&&character| char::from(character).is_digit(base)).count();
    match BigInt::parse_bytes(&text[start..end], base) {
        Some(number) if text[spaces] == b'-' => (-number, end),
        Some(number) => (number, end),
        None => (BigInt::ZERO, 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_as_strtol_reads_them() {
        for (text, base, number, length) in [
            (" -0x1Fg", 0, -31, 6),
            ("0xg", 16, 0, 1),
            ("019", 0, 1, 2),
            ("+z", 36, 35, 2),
            (" -", 10, 0, 0),
            ("", 10, 0, 0),
        ] {
            assert_eq!(parse_number(text.as_bytes(), base), (number.into(), length), "{text:?}");
        }
    }
}
