//! Reading a format.

use crate::format::FLAGS;
use crate::{Conversion, Count, Flags, Format, Kind, Length, Piece};

/// Why bytes are no format.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the conversion at byte {offset} {fault}")]
pub struct ParseError {
    /// Where the conversion's `%` is, counted from 0.
    pub offset: usize,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The format ends inside it.
    #[error("is cut short")]
    Unfinished,
    /// It ends in this byte, which names no [`Kind`].
    #[error("ends in '{}', which is not supported", .0.escape_ascii())]
    UnknownKind(u8),
    /// Its width or precision is more than an `int` holds.
    #[error("has a width or precision that is too large")]
    TooLarge,
    /// OpenCL has no such vector.
    #[error("needs 2, 3, 4, 8 or 16 lanes")]
    Lanes,
    /// See [`Conversion::is_well_formed`].
    #[error("has a length or vector size that does not go with its letter")]
    Mismatch,
}

impl Format {
    /// Reads `bytes` up to the first NUL.
    pub fn parse(bytes: &[u8]) -> Result<Self, ParseError> {
        let whole = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        let mut rest = Cursor(whole);
        let mut pieces = Vec::new();
        while let Some(byte) = rest.next() {
            if byte == b'%' && !rest.eat(b"%") {
                let offset = whole.len() - rest.0.len() - 1;
                pieces.push(Piece::Conversion(
                    rest.conversion().map_err(|fault| ParseError { offset, fault })?,
                ));
            } else if let Some(Piece::Text(text)) = pieces.last_mut() {
                text.push(byte);
            } else {
                pieces.push(Piece::Text(vec![byte]));
            }
        }
        Ok(Self { pieces })
    }
}

/// The bytes not yet read.
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    fn next(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    /// Saturates, so that a long run of digits is too large and not some other number.
    fn number(&mut self) -> Option<u32> {
        let (digits, rest) = self.0.split_at(self.0.iter().take_while(|byte| byte.is_ascii_digit()).count());
        self.0 = rest;
        let values = digits.iter().map(|digit| u32::from(digit - b'0'));
        values.reduce(|number, digit| number.saturating_mul(10).saturating_add(digit))
    }

    fn count(&mut self) -> Result<Option<Count>, Fault> {
        if self.eat(b"*") {
            return Ok(Some(Count::Argument));
        }
        match self.number() {
            Some(number) if i32::try_from(number).is_err() => Err(Fault::TooLarge),
            number => Ok(number.map(Count::Fixed)),
        }
    }

    /// What follows a `%`.
    fn conversion(&mut self) -> Result<Conversion, Fault> {
        let mut flags = Flags::empty();
        while let Some((_, flag)) = FLAGS.iter().find(|(symbol, _)| self.eat(&[*symbol])) {
            flags |= *flag;
        }
        let width = self.count()?;
        let precision = if self.eat(b".") { self.count()?.or(Some(Count::Fixed(0))) } else { None };
        let lanes = match self.eat(b"v").then(|| self.number()) {
            None => None,
            Some(lanes @ Some(2 | 3 | 4 | 8 | 16)) => lanes,
            Some(_) => return Err(Fault::Lanes),
        };
        let length = Length::ALL.iter().copied().find(|length| self.eat(length.spelling().as_bytes()));
        let length = length.unwrap_or(Length::Default);

        let letter = self.next().ok_or(Fault::Unfinished)?;
        let capitals = letter.is_ascii_uppercase();
        let spelled =
            |kind: &Kind| *kind as u8 == letter.to_ascii_lowercase() && (kind.has_capital() || !capitals);
        let kind = Kind::ALL.into_iter().find(spelled).ok_or(Fault::UnknownKind(letter))?;
        let conversion = Conversion { flags, width, precision, lanes, length, kind, capitals };
        if conversion.is_well_formed() { Ok(conversion) } else { Err(Fault::Mismatch) }
    }
}
