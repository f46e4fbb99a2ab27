//! Reads arguments as `show` writes them.

use num_bigint::BigInt;

use crate::bits::Bits;
use crate::compute::format::Format;
use crate::compute::{arithmetic, integer};
use crate::inputs::{Input, Palette};
use crate::memory::{Byte, encode};
use crate::program::{Parameter, Sign, Type};
use crate::value::{LaneType, Origin, Provenance, Scalar};

const CALLER_OBJECT_LIMIT: usize = 64;
const PUNCTUATION: [char; 7] = [',', '<', '>', '[', ']', '{', '}'];

struct Parser<'a> {
    rest: &'a str,
    palette: &'a Palette,
    input: Input,
}

/// An input with these arguments, separated by commas. For parameters like those of `main`, they may also be the words
/// of a command line. The error says what was expected.
pub(crate) fn input(
    text: &str,
    parameters: &[Parameter],
    palette: &Palette,
    seed: u64,
) -> Result<Input, String> {
    let is_like_main = matches!(
        Vec::from_iter(parameters.iter().map(|parameter| &parameter.ty))[..],
        [Type::Scalar(LaneType::Int(32)), Type::Scalar(LaneType::Pointer(_))]
            | [
                Type::Scalar(LaneType::Int(32)),
                Type::Scalar(LaneType::Pointer(_)),
                Type::Scalar(LaneType::Pointer(_))
            ]
    );
    values(text, parameters, palette, seed).or_else(|error| {
        let words = shlex::split(text).filter(|_| is_like_main && !text.contains(", ")).ok_or(error)?;
        Ok(command_line(&words, parameters.len(), palette, seed))
    })
}

/// `argc`, `argv` and an empty environment. The list of pointers is `m0`, and the text of the words is `m1`.
fn command_line(words: &[String], count: usize, palette: &Palette, seed: u64) -> Input {
    let mut input = palette.blank_input(seed);
    let [list, text] = [0, 1].map(|number| palette.caller_object(&mut input, number));
    let at = |object: usize, offset: usize| {
        Scalar::pointer(input.objects[object].address + offset as u64, Provenance::of(object))
    };
    let (word_bytes, mut contents) = (palette.layout.pointer_width as usize / 8, [Vec::new(), Vec::new()]);
    for word in ["program"].into_iter().chain(words.iter().map(String::as_str)) {
        let mut pointer = vec![Byte::new(0); word_bytes];
        encode(&at(text, contents[1].len()), &mut pointer, palette.layout);
        contents[0].extend(pointer);
        contents[1].extend(word.bytes().chain([0]).map(Byte::new));
    }
    let arguments = [Scalar::new(words.len() as u64 + 1), at(list, 0), at(list, contents[0].len())];
    contents[0].extend(vec![Byte::new(0); word_bytes]);
    input.arguments.extend_from_slice(&arguments[..count]);
    for (object, bytes) in [list, text].into_iter().zip(contents) {
        (input.objects[object].size, input.objects[object].bytes) = (bytes.len() as u64, Ok(bytes.into()));
    }
    input
}

fn values(text: &str, parameters: &[Parameter], palette: &Palette, seed: u64) -> Result<Input, String> {
    let mut parser = Parser { rest: text, palette, input: palette.blank_input(seed) };
    let count = || {
        format!(
            "the function takes {} argument{}",
            parameters.len(),
            if parameters.len() == 1 { "" } else { "s" }
        )
    };
    for (position, parameter) in parameters.iter().enumerate() {
        if parser.rest.trim().is_empty() {
            return Err(format!("{}, but got {position}", count()));
        }
        let separated = if position > 0 { parser.expect(',') } else { Ok(()) };
        separated
            .and_then(|()| parser.value(&parameter.ty))
            .map_err(|error| format!("argument {} (%{}): {error}", position + 1, parameter.name))?;
    }
    match parser.rest.trim() {
        "" => Ok(parser.input),
        rest => Err(format!("{}, but `{rest}` follows", count())),
    }
}

impl Parser<'_> {
    fn expect(&mut self, mark: char) -> Result<(), String> {
        self.rest = self
            .rest
            .trim_start()
            .strip_prefix(mark)
            .ok_or_else(|| format!("expected `{mark}` at `{}`", self.rest.trim()))?;
        Ok(())
    }

    fn value(&mut self, ty: &Type) -> Result<(), String> {
        let (word, after) = self.rest.split_at(self.rest.find(PUNCTUATION).unwrap_or(self.rest.len()));
        let lanes: Vec<_> = match (word.trim(), ty) {
            ("poison", _) => ty.kinds().iter().map(|_| Scalar::poison(Origin::INPUT)).collect(),
            ("undef", _) => ty.kinds().iter().map(|kind| Scalar::undef(kind.width())).collect(),
            ("zeroinitializer", _) => ty.kinds().iter().map(|_| Scalar::new(0)).collect(),
            (word, Type::Scalar(kind)) => vec![self.lane(word, *kind)?],
            (_, Type::Vector(kind, count)) => {
                return self.list('<', '>', &vec![Type::Scalar(*kind); *count as usize]);
            }
            (_, Type::Array(element, count)) => {
                return self.list('[', ']', &vec![(**element).clone(); *count as usize]);
            }
            (_, Type::Struct(members)) => return self.list('{', '}', members),
        };
        self.rest = after;
        self.input.arguments.extend(lanes);
        Ok(())
    }

    fn list(&mut self, open: char, close: char, members: &[Type]) -> Result<(), String> {
        self.expect(open)?;
        for (position, member) in members.iter().enumerate() {
            if position > 0 {
                self.expect(',')?;
            }
            self.value(member)?;
        }
        self.expect(close)
    }

    fn lane(&mut self, word: &str, kind: LaneType) -> Result<Scalar, String> {
        match kind {
            LaneType::Int(width) => whole_number(word, width)
                .map(Scalar::new)
                .ok_or_else(|| format!("`{word}` is not an integer that fits i{width}")),
            LaneType::Float(format) => float(word, format)
                .map(Scalar::new)
                .ok_or_else(|| format!("`{word}` is not a number such as -1.5, inf, nan or bits(0x1)")),
            LaneType::Pointer(width) => self
                .pointer(word, width)
                .ok_or_else(|| format!("`{word}` is not a pointer such as null, m0, m1+8 or @global")),
        }
    }

    fn pointer(&mut self, word: &str, width: u32) -> Option<Scalar> {
        if word == "null" {
            return Some(Scalar::null());
        }
        if let Some(address) = whole_number(word, width) {
            return Some(Scalar::pointer(address.low(), Provenance::WILD));
        }
        let (name, offset) = word.split_at(word.find(['+', '-']).unwrap_or(word.len()));
        let offset: i64 = if offset.is_empty() { 0 } else { offset.parse().ok()? };
        let object = match name.strip_prefix('@') {
            Some(global) => self.palette.object_of_global(global)?,
            None => {
                let number =
                    name.strip_prefix('m')?.parse().ok().filter(|&number| number < CALLER_OBJECT_LIMIT)?;
                self.palette.caller_object(&mut self.input, number)
            }
        };
        let address =
            Bits::from(self.input.objects[object].address.wrapping_add_signed(offset)).truncate(width);
        Some(Scalar::pointer(address.low(), Provenance::of(object)))
    }
}

fn whole_number(word: &str, width: u32) -> Option<Bits> {
    let number = match (word, word.strip_prefix("0x")) {
        ("true" | "false", _) if width == 1 => BigInt::from(u8::from(word == "true")),
        (_, Some(digits)) => BigInt::parse_bytes(digits.as_bytes(), 16)?,
        _ => word.parse().ok()?,
    };
    [Sign::Signed, Sign::Unsigned]
        .into_iter()
        .find_map(|sign| integer::from_number(&number, width, sign).ok())
}

fn float(word: &str, format: Format) -> Option<Bits> {
    if let Some((name @ ("nan" | "bits"), rest)) = word.split_once('(') {
        return whole_number(rest.strip_suffix(')')?, format.width())
            .filter(|bits| name == "bits" || format.is_nan(bits));
    }
    let value: f64 = word.parse().ok()?;
    let bits = if value.is_nan() { format.preferred_nan() } else { arithmetic::from_double(format, value) };
    Some(format.with_sign(&bits, word.starts_with('-')))
}
