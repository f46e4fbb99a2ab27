//! The parts of a format, and their spelling.

use std::fmt;

/// A parsed format string.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Format {
    /// Its text and conversions in order.
    pub pieces: Vec<Piece>,
}

/// A stretch of a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Bytes printed as they are; `%%` is here as one `%`.
    Text(Vec<u8>),
    /// A place where an argument is printed.
    Conversion(Conversion),
}

/// One conversion: `%[flags][width][.precision][vN][length]kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conversion {
    /// Its flags.
    pub flags: Flags,
    /// The least number of bytes printed.
    pub width: Option<Count>,
    /// A number of digits, or for a string the most bytes.
    pub precision: Option<Count>,
    /// The lanes of an OpenCL vector.
    pub lanes: Option<u32>,
    /// The size of the argument.
    pub length: Length,
    /// How the argument is printed.
    pub kind: Kind,
    /// Whether it is spelled `X`, `F`, `E`, `G` or `A`. The other kinds have no capital.
    pub capitals: bool,
}

bitflags::bitflags! {
    /// The flags of a conversion.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u8 {
        /// `-`
        const LEFT = 1;
        /// `+`
        const PLUS = 1 << 1;
        /// A space.
        const SPACE = 1 << 2;
        /// `#`
        const ALTERNATE = 1 << 3;
        /// `0`
        const ZERO = 1 << 4;
    }
}

pub(crate) const FLAGS: [(u8, Flags); 5] = [
    (b'-', Flags::LEFT),
    (b'+', Flags::PLUS),
    (b' ', Flags::SPACE),
    (b'#', Flags::ALTERNATE),
    (b'0', Flags::ZERO),
];

/// A width or a precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// A number in the format.
    Fixed(u32),
    /// `*`: an `int` argument in front of the value.
    Argument,
}

/// A length modifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    /// No modifier.
    Default,
    /// `hh`
    Char,
    /// `h`
    Short,
    /// `hl`: 32-bit lanes of an OpenCL vector.
    Word,
    /// `l`
    Long,
    /// `ll`
    LongLong,
    /// `j`
    Max,
    /// `z`
    Size,
    /// `t`
    Difference,
    /// `L`
    LongDouble,
}

impl Length {
    /// All of them, each ahead of any whose spelling starts its own.
    #[rustfmt::skip]
    pub const ALL: &[Self] = &[
        Self::Char, Self::Word, Self::Short, Self::LongLong, Self::Long, Self::Max, Self::Size,
        Self::Difference, Self::LongDouble, Self::Default,
    ];

    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::Default => "",
            Self::Char => "hh",
            Self::Short => "h",
            Self::Word => "hl",
            Self::Long => "l",
            Self::LongLong => "ll",
            Self::Max => "j",
            Self::Size => "z",
            Self::Difference => "t",
            Self::LongDouble => "L",
        }
    }
}

/// How a conversion prints its argument. There is no `%n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// `d`
    Decimal = b'd',
    /// `i`, which prints as `d` does.
    Integer = b'i',
    /// `o`
    Octal = b'o',
    /// `u`
    Unsigned = b'u',
    /// `x` and `X`
    Hex = b'x',
    /// `c`
    Char = b'c',
    /// `s`
    String = b's',
    /// `p`
    Pointer = b'p',
    /// `f` and `F`
    Fixed = b'f',
    /// `e` and `E`
    Exponent = b'e',
    /// `g` and `G`
    General = b'g',
    /// `a` and `A`
    HexFloat = b'a',
}

impl Kind {
    /// All of them.
    #[rustfmt::skip]
    pub const ALL: [Self; 12] = [
        Self::Decimal, Self::Integer, Self::Octal, Self::Unsigned, Self::Hex, Self::Char, Self::String,
        Self::Pointer, Self::Fixed, Self::Exponent, Self::General, Self::HexFloat,
    ];

    /// `d`, `i`, `o`, `u` or `x`.
    pub fn is_int(self) -> bool {
        self.is_signed() || matches!(self, Self::Octal | Self::Unsigned | Self::Hex)
    }

    /// `d` or `i`.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Decimal | Self::Integer)
    }

    /// `f`, `e`, `g` or `a`.
    pub fn is_float(self) -> bool {
        matches!(self, Self::Fixed | Self::Exponent | Self::General | Self::HexFloat)
    }

    /// Whether it has a spelling in capitals.
    pub fn has_capital(self) -> bool {
        self == Self::Hex || self.is_float()
    }
}

impl Conversion {
    /// A bare conversion, such as `%d`.
    pub fn new(kind: Kind) -> Self {
        let (flags, length) = (Flags::empty(), Length::Default);
        Self { flags, width: None, precision: None, lanes: None, length, kind, capitals: false }
    }

    /// The arguments that it takes: one for each `*`, then the value.
    pub fn argument_count(self) -> usize {
        1 + [self.width, self.precision].iter().filter(|&&count| count == Some(Count::Argument)).count()
    }

    /// Whether C or OpenCL gives a meaning to its kind with its length and lanes.
    pub fn is_well_formed(self) -> bool {
        use Length::*;
        match (self.lanes, self.length) {
            (Some(_), Default | Short | Word | Long) => self.kind.is_int() || self.kind.is_float(),
            (Some(_), Char) => self.kind.is_int(),
            (Some(_), _) | (None, Word) => false,
            (None, Default) => true,
            (None, Long) => self.kind != Kind::Pointer,
            (None, LongDouble) => self.kind.is_float(),
            (None, _) => self.kind.is_int(),
        }
    }
}

impl Format {
    /// Its conversions in order.
    pub fn conversions(&self) -> impl Iterator<Item = Conversion> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Conversion(conversion) => Some(*conversion),
            Piece::Text(_) => None,
        })
    }

    /// The arguments that it takes.
    pub fn argument_count(&self) -> usize {
        self.conversions().map(Conversion::argument_count).sum()
    }

    /// Its spelling, without a closing NUL.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => {
                    let escaped = |&byte| std::iter::repeat_n(byte, if byte == b'%' { 2 } else { 1 });
                    bytes.extend(text.iter().flat_map(escaped));
                }
                Piece::Conversion(conversion) => bytes.extend(conversion.to_string().bytes()),
            }
        }
        bytes
    }
}

impl fmt::Display for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("%")?;
        for (symbol, _) in FLAGS.iter().filter(|(_, flag)| self.flags.contains(*flag)) {
            write!(f, "{}", char::from(*symbol))?;
        }
        match self.width {
            // A written 0 would be the flag.
            None | Some(Count::Fixed(0)) => {}
            Some(Count::Fixed(width)) => write!(f, "{width}")?,
            Some(Count::Argument) => f.write_str("*")?,
        }
        match self.precision {
            None => {}
            Some(Count::Fixed(precision)) => write!(f, ".{precision}")?,
            Some(Count::Argument) => f.write_str(".*")?,
        }
        if let Some(lanes) = self.lanes {
            write!(f, "v{lanes}")?;
        }
        let letter = char::from(self.kind as u8);
        let capital = self.capitals && self.kind.has_capital();
        write!(f, "{}{}", self.length.spelling(), if capital { letter.to_ascii_uppercase() } else { letter })
    }
}
