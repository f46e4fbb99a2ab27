//! Verificarlo's profile: a tab-separated record for each call site.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use crate::options::integer;
use crate::{Direction, Format, Formats, Width};

/// The type of an argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    /// The type of the value, or of what it points to.
    pub width: Width,
    /// Whether it is a pointer.
    pub pointer: bool,
}

impl Kind {
    fn code(self) -> u8 {
        u8::from(self.width == Width::Binary64) + 3 * u8::from(self.pointer)
    }

    fn from_code(code: &str) -> Result<Self, String> {
        let (width, pointer) = match code {
            "0" => (Width::Binary32, false),
            "1" => (Width::Binary64, false),
            "3" => (Width::Binary32, true),
            "4" => (Width::Binary64, true),
            _ => return Err(format!("{code:?} is none of 0 (float), 1 (double), 3 (float*), 4 (double*)")),
        };
        Ok(Self { width, pointer })
    }
}

/// One input or output of a call site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    /// The parameter's name, or `return_value`.
    pub name: String,
    /// Its type.
    pub kind: Kind,
    /// What it is rounded to.
    pub format: Format,
    /// The floor of the least finite value seen; `i32::MAX` before any.
    pub min: i32,
    /// The ceiling of the greatest finite value seen; `i32::MIN` before any.
    pub max: i32,
}

impl Argument {
    /// An argument at full width that has had no value yet.
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: printable(name), kind, format: kind.width.full(), min: i32::MAX, max: i32::MIN }
    }

    pub(crate) fn observe(&mut self, value: f64) {
        if value.is_finite() {
            self.min = self.min.min(value.floor() as i32);
            self.max = self.max.max(value.ceil() as i32);
        }
    }
}

/// A field cannot hold a tab or a line break.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "_")
}

/// What is known about one call site.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// `FILE/CALLER/CALLEE/LINE/N`.
    pub id: String,
    /// Whether LLVM knows the callee as a library function.
    pub library: bool,
    /// Whether the callee is an LLVM intrinsic.
    pub intrinsic: bool,
    /// Whether the callee handles `float`.
    pub uses_float: bool,
    /// Whether the callee handles `double`.
    pub uses_double: bool,
    /// The formats of the callee's operations.
    pub formats: Formats,
    /// The floating-point arguments, and pointers to such values.
    pub inputs: Vec<Argument>,
    /// The result if it is floating-point, then the pointers again.
    pub outputs: Vec<Argument>,
    /// How often the site has run.
    pub calls: u64,
}

impl Record {
    /// A site at full width, with no arguments, that has never run.
    pub fn new(id: &str) -> Self {
        Self {
            id: printable(id),
            library: false,
            intrinsic: false,
            uses_float: false,
            uses_double: false,
            formats: Formats::FULL,
            inputs: Vec::new(),
            outputs: Vec::new(),
            calls: 0,
        }
    }

    /// Its inputs or its outputs.
    pub fn arguments(&self, direction: Direction) -> &[Argument] {
        match direction {
            Direction::Input => &self.inputs,
            Direction::Output => &self.outputs,
        }
    }

    pub(crate) fn arguments_mut(&mut self, direction: Direction) -> &mut Vec<Argument> {
        match direction {
            Direction::Input => &mut self.inputs,
            Direction::Output => &mut self.outputs,
        }
    }

    /// The four fields for the operations, as both the profile and the log have them.
    pub(crate) fn format_fields(&self) -> String {
        let Formats { binary32, binary64 } = self.formats;
        format!("{}\t{}\t{}\t{}", binary64.precision, binary64.range, binary32.precision, binary32.range)
    }
}

impl Direction {
    pub(crate) const BOTH: [Self; 2] = [Self::Input, Self::Output];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Output => "output",
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.id)?;
        for flag in [self.library, self.intrinsic, self.uses_float, self.uses_double] {
            write!(f, "\t{}", u8::from(flag))?;
        }
        writeln!(
            f,
            "\t{}\t{}\t{}\t{}",
            self.format_fields(),
            self.inputs.len(),
            self.outputs.len(),
            self.calls
        )?;
        for direction in Direction::BOTH {
            for Argument { name, kind, format: Format { precision, range }, min, max } in
                self.arguments(direction)
            {
                writeln!(
                    f,
                    "{}:\t{name}\t{}\t{precision}\t{range}\t{min}\t{max}",
                    direction.name(),
                    kind.code()
                )?;
            }
        }
        Ok(())
    }
}

/// The records of a program. It prints as the file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// One for each call site; no two have the same id.
    pub records: Vec<Record>,
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.records.iter().try_for_each(|record| record.fmt(f))
    }
}

/// Where a profile is malformed, and how.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, field {field} ({name}): {problem}")]
pub struct ProfileError {
    /// The line, counted from 1.
    pub line: usize,
    /// The field, counted from 1.
    pub field: usize,
    name: &'static str,
    problem: String,
}

/// The fields of one line, read from left to right.
struct Fields<'a> {
    line: usize,
    read: usize,
    rest: std::str::Split<'a, char>,
}

impl<'a> Fields<'a> {
    fn next<T, E: ToString>(
        &mut self,
        name: &'static str,
        parse: impl FnOnce(&'a str) -> Result<T, E>,
    ) -> Result<T, ProfileError> {
        self.read += 1;
        let parsed = match self.rest.next() {
            Some(text) => parse(text).map_err(|problem| problem.to_string()),
            None => Err("it is missing; fields are separated by tabs".into()),
        };
        parsed.map_err(|problem| ProfileError { line: self.line, field: self.read, name, problem })
    }

    fn flag(&mut self, name: &'static str) -> Result<bool, ProfileError> {
        self.next(name, |text| match text {
            "0" | "1" => Ok(text == "1"),
            _ => Err(format!("{text:?} is neither 0 nor 1")),
        })
    }

    fn format(
        &mut self,
        width: Width,
        [precision, range]: [&'static str; 2],
    ) -> Result<Format, ProfileError> {
        let format = self.next(precision, |text| {
            width.full().with_precision(width, integer(text)?).map_err(|error| error.to_string())
        })?;
        self.next(range, |text| format.with_range(width, integer(text)?).map_err(|error| error.to_string()))
    }

    fn end(mut self) -> Result<(), ProfileError> {
        let Some(text) = self.rest.next() else { return Ok(()) };
        let problem = format!("{text:?} follows the last field");
        Err(ProfileError { line: self.line, field: self.read + 1, name: "extra", problem })
    }

    fn argument(mut self, direction: Direction, record_line: usize) -> Result<Argument, ProfileError> {
        let expected = direction.name();
        self.next("direction", |text| match text.strip_suffix(':') == Some(expected) {
            true => Ok(()),
            false => Err(format!("line {record_line} announces another \"{expected}:\", not {text:?}")),
        })?;
        let name = self.next("name", Ok::<_, String>)?;
        let mut argument = Argument::new(name, self.next("type", Kind::from_code)?);
        argument.format = self.format(argument.kind.width, ["precision", "range"])?;
        argument.min = self.next("min", integer)?;
        argument.max = self.next("max", integer)?;
        self.end().map(|()| argument)
    }

    /// Reads this line as a record, and its arguments from `lines`.
    fn record(mut self, lines: &mut impl Iterator<Item = Self>) -> Result<Record, ProfileError> {
        // Files that were joined have a mark in front of each part.
        let mut record = self.next("id", |id| match id.trim_start_matches(BYTE_ORDER_MARK) {
            "input:" | "output:" => Err(format!("an \"{id}\" line that no record's count announces")),
            "" => Err("it is empty".into()),
            id => Ok(Record::new(id)),
        })?;
        record.library = self.flag("library")?;
        record.intrinsic = self.flag("intrinsic")?;
        record.uses_float = self.flag("uses float")?;
        record.uses_double = self.flag("uses double")?;
        record.formats.binary64 = self.format(Width::Binary64, ["binary64 precision", "binary64 range"])?;
        record.formats.binary32 = self.format(Width::Binary32, ["binary32 precision", "binary32 range"])?;
        let mut counts = Vec::new();
        for name in ["input count", "output count"] {
            counts.push((self.next(name, integer::<u64>)?, name, self.read));
        }
        record.calls = self.next("call count", integer)?;
        let line = self.line;
        self.end()?;

        for (direction, (count, name, field)) in Direction::BOTH.into_iter().zip(counts) {
            for found in 0..count {
                let problem = || format!("it is {count}, but the file ends after {found}");
                let fields =
                    lines.next().ok_or_else(|| ProfileError { line, field, name, problem: problem() })?;
                record.arguments_mut(direction).push(fields.argument(direction, line)?);
            }
        }
        Ok(record)
    }
}

const BYTE_ORDER_MARK: char = '\u{feff}';

/// UTF-8, or UTF-16 behind its byte-order mark. Ids are decoded as lossily as the instrumentation's.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let unit = match bytes {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes),
    };
    let units: Vec<_> = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xfffd, unit)).collect();
    String::from_utf16_lossy(&units).into()
}

impl Profile {
    /// Reads and validates a file's contents. Blank lines, white space at a line's end and a byte-order mark are accepted.
    pub fn parse(bytes: &[u8]) -> Result<Self, ProfileError> {
        let text = decode(bytes);
        let mut lines = (1..)
            .zip(text.trim_start_matches(BYTE_ORDER_MARK).lines())
            .filter(|(_, text)| !text.trim().is_empty())
            .map(|(line, text)| Fields { line, read: 0, rest: text.trim_end().split('\t') });
        let mut records = Vec::new();
        let mut first_lines = HashMap::new();
        while let Some(fields) = lines.next() {
            let line = fields.line;
            let record = fields.record(&mut lines)?;
            if let Some(first) = first_lines.insert(record.id.clone(), line) {
                let problem = format!("{} already has a record, on line {first}", record.id);
                return Err(ProfileError { line, field: 1, name: "id", problem });
            }
            records.push(record);
        }
        Ok(Self { records })
    }
}
