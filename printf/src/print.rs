//! What a conversion prints. Where C leaves it open, this follows the GNU C library.
//!
//! The output is as long as the width and precision ask, so bound those first. A `*` that has not
//! been filled in counts as absent.

use crate::{Conversion, Count, Flags, Kind};

/// No `f64` has a digit other than 0 this far after its point, or after its first digit.
const EXACT_DIGITS: usize = 1100;

fn fixed(count: Option<Count>) -> Option<usize> {
    match count? {
        Count::Fixed(count) => Some(count as usize),
        Count::Argument => None,
    }
}

impl Conversion {
    /// Fills in the width. A negative one aligns left.
    pub fn with_width(self, width: i32) -> Self {
        let flags = if width < 0 { self.flags | Flags::LEFT } else { self.flags };
        Self { flags, width: Some(Count::Fixed(width.unsigned_abs())), ..self }
    }

    /// Fills in the precision. A negative one is none.
    pub fn with_precision(self, precision: i32) -> Self {
        Self { precision: precision.try_into().ok().map(Count::Fixed), ..self }
    }

    /// Prints the low `bits` of `value`, 1 to 64 of them, as an integer or a character.
    pub fn print_int(self, value: u64, bits: u32) -> Vec<u8> {
        if self.kind == Kind::Char {
            return self.pad("", &[value as u8], false);
        }
        let spare = 64 - bits.clamp(1, 64);
        let signed = (value << spare).cast_signed() >> spare;
        let size = if self.kind.is_signed() { signed.unsigned_abs() } else { value << spare >> spare };
        let digits = match self.kind {
            _ if size == 0 => String::new(),
            Kind::Octal => format!("{size:o}"),
            Kind::Hex => format!("{size:x}"),
            _ => size.to_string(),
        };
        let alternate = self.flags.contains(Flags::ALTERNATE);
        let precision = fixed(self.precision);
        let zeros = precision.unwrap_or(1).saturating_sub(digits.len());
        let digits = "0".repeat(zeros.max(usize::from(alternate && self.kind == Kind::Octal))) + &digits;
        let prefix = match self.kind {
            Kind::Hex if alternate && size != 0 => "0x",
            kind if kind.is_signed() => self.sign(signed < 0),
            _ => "",
        };
        self.number(prefix, &digits, precision.is_none())
    }

    /// Prints a string, which has no closing NUL.
    pub fn print_string(self, text: &[u8]) -> Vec<u8> {
        self.pad("", &text[..text.len().min(fixed(self.precision).unwrap_or(usize::MAX))], false)
    }

    /// Prints a `double`.
    pub fn print_float(self, value: f64) -> Vec<u8> {
        let sign = self.sign(value.is_sign_negative());
        if !value.is_finite() {
            return self.number(sign, if value.is_nan() { "nan" } else { "inf" }, false);
        }
        let alternate = self.flags.contains(Flags::ALTERNATE);
        let (size, precision) = (value.abs(), fixed(self.precision));
        let (mut digits, exponent) = match self.kind {
            Kind::Exponent => scientific(size, precision.unwrap_or(6)),
            Kind::General => general(size, precision.unwrap_or(6).max(1), alternate),
            Kind::HexFloat => hexadecimal(size, precision),
            _ => (positional(size, precision.unwrap_or(6)), String::new()),
        };
        if alternate && !digits.contains('.') {
            digits.push('.');
        }
        let base = if self.kind == Kind::HexFloat { "0x" } else { "" };
        self.number(&format!("{sign}{base}"), &(digits + &exponent), true)
    }

    fn sign(self, negative: bool) -> &'static str {
        match negative {
            true => "-",
            false if self.flags.contains(Flags::PLUS) => "+",
            false if self.flags.contains(Flags::SPACE) => " ",
            false => "",
        }
    }

    fn number(self, prefix: &str, digits: &str, may_zero_fill: bool) -> Vec<u8> {
        let mut field =
            self.pad(prefix, digits.as_bytes(), may_zero_fill && self.flags.contains(Flags::ZERO));
        if self.capitals {
            field.make_ascii_uppercase();
        }
        field
    }

    fn pad(self, prefix: &str, body: &[u8], zero_fill: bool) -> Vec<u8> {
        let prefix = prefix.as_bytes();
        let missing = fixed(self.width).unwrap_or(0).saturating_sub(prefix.len() + body.len());
        if self.flags.contains(Flags::LEFT) {
            [prefix, body, &vec![b' '; missing]].concat()
        } else if zero_fill {
            [prefix, &vec![b'0'; missing], body].concat()
        } else {
            [&vec![b' '; missing], prefix, body].concat()
        }
    }
}

fn positional(size: f64, places: usize) -> String {
    let exact = places.min(EXACT_DIGITS);
    format!("{size:.exact$}") + &"0".repeat(places - exact)
}

/// The rounded digits, with `places` after the point, and their power of ten.
fn leading_digits(size: f64, places: usize) -> (String, i32) {
    let exact = places.min(EXACT_DIGITS);
    let text = format!("{size:.exact$e}");
    let (digits, power) = text.split_once('e').expect("a finite number has an exponent");
    (digits.to_owned() + &"0".repeat(places - exact), power.parse().expect("an exponent is a number"))
}

fn scientific(size: f64, places: usize) -> (String, String) {
    let (digits, power) = leading_digits(size, places);
    (digits, format!("e{power:+03}"))
}

fn general(size: f64, significant: usize, keep_zeros: bool) -> (String, String) {
    let power = leading_digits(size, significant - 1).1;
    let (digits, exponent) = match (significant - 1).checked_add_signed(-power as isize) {
        Some(places) if power >= -4 => (positional(size, places), String::new()),
        _ => scientific(size, significant - 1),
    };
    (if keep_zeros { digits } else { without_trailing_zeros(digits) }, exponent)
}

fn without_trailing_zeros(digits: String) -> String {
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.').to_owned() } else { digits }
}

fn hexadecimal(size: f64, places: Option<usize>) -> (String, String) {
    const NIBBLES: usize = 13;
    let (biased, fraction) = (size.to_bits() >> 52, size.to_bits() << 12 >> 12);
    let power = if size == 0.0 { 0 } else { biased.max(1).cast_signed() - 1023 };
    let mut significand = u64::from(biased != 0) << 52 | fraction;

    let kept = places.unwrap_or(NIBBLES).min(NIBBLES);
    let dropped_bits = 4 * (NIBBLES - kept);
    if dropped_bits > 0 {
        // To nearest, ties to even.
        let odd = significand >> dropped_bits & 1;
        significand = (significand + (1 << (dropped_bits - 1)) - 1 + odd) >> dropped_bits;
    }
    let mut digits = format!("{significand:0width$x}", width = kept + 1);
    if kept > 0 {
        digits.insert(1, '.');
    }
    let digits = match places {
        Some(places) => digits + &"0".repeat(places - kept),
        None => without_trailing_zeros(digits),
    };
    (digits, format!("p{power:+}"))
}
