//! Verificarlo's options for VPREC, read as `getopt_long` would.

use std::fmt;
use std::num::IntErrorKind;
use std::path::PathBuf;
use std::str::FromStr;

use lexopt::Arg;

use crate::{Arithmetic, ErrorMode, Format, Formats, Mode, Width};

/// What the records of call sites decide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Instrument {
    /// Nothing: calls are only recorded.
    #[default]
    None,
    /// The formats of arguments and results.
    Arguments,
    /// The formats of the operations in the callee.
    Operations,
    /// Both.
    All,
}

/// Everything that the options can set. Parse it from text; it prints as options that give it back.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// How operations are rounded outside any call site.
    pub arithmetic: Arithmetic,
    /// What the records of call sites decide.
    pub instrument: Instrument,
    /// The profile to read at the start.
    pub input_file: Option<PathBuf>,
    /// The profile to write at the end.
    pub output_file: Option<PathBuf>,
    /// Where to trace calls.
    pub log_file: Option<PathBuf>,
}

/// Why options were not accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum OptionError {
    /// An unknown or ambiguous option, a missing value or a stray word.
    #[error("{0}; --help lists the options")]
    Usage(String),
    /// A value that the option does not take.
    #[error("--{option}: {problem}")]
    Value {
        /// The option's full name.
        option: &'static str,
        /// What is wrong with the value.
        problem: String,
    },
    /// `--help` was given. This prints as the list of options.
    #[error("{}", help())]
    Help,
}

impl From<lexopt::Error> for OptionError {
    fn from(error: lexopt::Error) -> Self {
        Self::Usage(error.to_string())
    }
}

type Names<T> = &'static [(&'static str, T)];

const MODES: Names<Mode> =
    &[("ieee", Mode::Ieee), ("ib", Mode::Inbound), ("ob", Mode::Outbound), ("full", Mode::Full)];
const ERROR_MODES: Names<ErrorMode> =
    &[("rel", ErrorMode::Relative), ("abs", ErrorMode::Absolute), ("all", ErrorMode::All)];
const INSTRUMENTS: Names<Instrument> = &[
    ("none", Instrument::None),
    ("arguments", Instrument::Arguments),
    ("operations", Instrument::Operations),
    ("all", Instrument::All),
];
const PRESETS: Names<Format> = &[
    ("binary16", Format { precision: 10, range: 5 }),
    ("binary32", Format { precision: 23, range: 8 }),
    ("bfloat16", Format { precision: 7, range: 8 }),
    ("tensorfloat", Format { precision: 10, range: 8 }),
    ("fp24", Format { precision: 16, range: 7 }),
    ("PXR24", Format { precision: 15, range: 8 }),
];

#[derive(Clone, Copy)]
enum Setting {
    Precision(Width),
    Range(Width),
    Preset,
    Mode,
    ErrorMode,
    AbsoluteExponent,
    Daz,
    Ftz,
    Instrument,
    InputFile,
    OutputFile,
    LogFile,
    Help,
}

/// A long name, a short one, and what it sets.
type OptionRow = (&'static str, Option<char>, Setting);

const OPTIONS: &[OptionRow] = &[
    ("precision-binary32", None, Setting::Precision(Width::Binary32)),
    ("precision-binary64", None, Setting::Precision(Width::Binary64)),
    ("range-binary32", None, Setting::Range(Width::Binary32)),
    ("range-binary64", None, Setting::Range(Width::Binary64)),
    ("preset", None, Setting::Preset),
    ("mode", Some('m'), Setting::Mode),
    ("error-mode", Some('e'), Setting::ErrorMode),
    ("max-abs-error-exponent", None, Setting::AbsoluteExponent),
    ("daz", Some('d'), Setting::Daz),
    ("ftz", Some('f'), Setting::Ftz),
    ("instrument", Some('i'), Setting::Instrument),
    ("prec-input-file", None, Setting::InputFile),
    ("prec-output-file", None, Setting::OutputFile),
    ("prec-log-file", None, Setting::LogFile),
    ("help", Some('?'), Setting::Help),
];

fn list<T>(names: Names<T>) -> String {
    names.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ")
}

fn name_of<T: PartialEq>(names: Names<T>, value: T) -> &'static str {
    names.iter().find(|(_, other)| *other == value).map_or("", |(name, _)| name)
}

fn choose<T: Copy>(names: Names<T>, text: &str, same: fn(&str, &str) -> bool) -> Result<T, String> {
    let found = names.iter().find(|(name, _)| same(name, text));
    found.map(|(_, value)| *value).ok_or_else(|| format!("{text:?} is none of {}", list(names)))
}

/// A decimal integer, with nothing around it.
pub(crate) fn integer<T: FromStr<Err = std::num::ParseIntError>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: std::num::ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => format!("{text} is out of range"),
        _ if text.parse::<i128>().is_ok() => format!("{text} is negative"),
        _ => format!("{text:?} is not an integer"),
    })
}

impl Setting {
    fn help(self) -> String {
        match self {
            Self::Precision(width) => format!("fraction bits, 1 to {}", width.full().precision),
            Self::Range(width) => format!("exponent bits, 2 to {}", width.full().range),
            Self::Preset => format!("the format of both types: {}", list(PRESETS)),
            Self::Mode => format!("what is rounded: {}", list(MODES)),
            Self::ErrorMode => format!("what limits a value's bits: {}", list(ERROR_MODES)),
            Self::AbsoluteExponent => "under abs and all, round to multiples of 2 to this power".into(),
            Self::Daz => "flush subnormal inputs to zero".into(),
            Self::Ftz => "flush subnormal outputs to zero".into(),
            Self::Instrument => format!("what a profile's records decide: {}", list(INSTRUMENTS)),
            Self::InputFile => "the profile to read at the start".into(),
            Self::OutputFile => "the profile to write at exit".into(),
            Self::LogFile => "the file in which to trace calls".into(),
            Self::Help => "print this list".into(),
        }
    }

    fn takes_value(self) -> bool {
        !matches!(self, Self::Daz | Self::Ftz | Self::Help)
    }
}

fn help() -> String {
    let line = |&(long, short, setting): &OptionRow| {
        let short = short.map_or(String::new(), |short| format!("-{short},"));
        let usage = format!("--{long}{}", if setting.takes_value() { "=VALUE" } else { "" });
        format!("\n  {short:3} {usage:31} {}", setting.help())
    };
    format!("VPREC options:{}", OPTIONS.iter().map(line).collect::<String>())
}

fn find(argument: Arg<'_>) -> Result<OptionRow, OptionError> {
    let named = |(long, short, _): &&OptionRow| match argument {
        Arg::Long(prefix) => long.starts_with(prefix),
        Arg::Short(letter) => *short == Some(letter),
        Arg::Value(_) => false,
    };
    let found: Vec<_> = OPTIONS.iter().filter(named).collect();
    match (&found[..], &argument) {
        ([only], _) => Ok(**only),
        ([_, _, ..], Arg::Long(prefix)) => {
            let names: Vec<_> = found.iter().map(|(long, ..)| format!("--{long}")).collect();
            Err(OptionError::Usage(format!("--{prefix} could be {}", names.join(" or "))))
        }
        _ => Err(argument.unexpected().into()),
    }
}

impl Options {
    fn set(&mut self, setting: Setting, text: &str) -> Result<(), String> {
        let arithmetic = &mut self.arithmetic;
        let path = || if text.is_empty() { Err("the file name is empty") } else { Ok(Some(text.into())) };
        match setting {
            Setting::Precision(width) => {
                let format = arithmetic.formats.of_mut(width);
                *format = format.with_precision(width, integer(text)?).map_err(|error| error.to_string())?;
            }
            Setting::Range(width) => {
                let format = arithmetic.formats.of_mut(width);
                *format = format.with_range(width, integer(text)?).map_err(|error| error.to_string())?;
            }
            Setting::Preset => {
                let format = choose(PRESETS, text, str::eq)?;
                arithmetic.formats = Formats { binary32: format, binary64: format };
            }
            Setting::Mode => arithmetic.mode = choose(MODES, text, str::eq_ignore_ascii_case)?,
            Setting::ErrorMode => {
                arithmetic.error_mode = choose(ERROR_MODES, text, str::eq_ignore_ascii_case)?
            }
            Setting::AbsoluteExponent => {
                // Exponents this far out are beyond every double, and all act alike.
                arithmetic.absolute_exponent =
                    integer::<i64>(text)?.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            }
            Setting::Daz => arithmetic.daz = true,
            Setting::Ftz => arithmetic.ftz = true,
            Setting::Instrument => self.instrument = choose(INSTRUMENTS, text, str::eq_ignore_ascii_case)?,
            Setting::InputFile => self.input_file = path()?,
            Setting::OutputFile => self.output_file = path()?,
            Setting::LogFile => self.log_file = path()?,
            Setting::Help => {}
        }
        Ok(())
    }
}

impl FromStr for Options {
    type Err = OptionError;

    /// Applies the options from left to right. They are split on white space, with no quoting.
    fn from_str(text: &str) -> Result<Self, OptionError> {
        let mut options = Self::default();
        let mut parser = lexopt::Parser::from_args(text.split_ascii_whitespace());
        while let Some(argument) = parser.next()? {
            let (option, _, setting) = find(argument)?;
            if matches!(setting, Setting::Help) {
                return Err(OptionError::Help);
            }
            let value = if setting.takes_value() { parser.value()? } else { Default::default() };
            options
                .set(setting, &value.to_string_lossy())
                .map_err(|problem| OptionError::Value { option, problem })?;
        }
        Ok(options)
    }
}

impl fmt::Display for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arithmetic = &self.arithmetic;
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| format!("={}", path.display()));
        let word = |&(long, _, setting): &OptionRow| {
            let value = match setting {
                Setting::Precision(width) => format!("={}", arithmetic.formats.of(width).precision),
                Setting::Range(width) => format!("={}", arithmetic.formats.of(width).range),
                Setting::Mode => format!("={}", name_of(MODES, arithmetic.mode)),
                Setting::ErrorMode => format!("={}", name_of(ERROR_MODES, arithmetic.error_mode)),
                Setting::AbsoluteExponent => format!("={}", arithmetic.absolute_exponent),
                Setting::Daz => arithmetic.daz.then(String::new)?,
                Setting::Ftz => arithmetic.ftz.then(String::new)?,
                Setting::Instrument => format!("={}", name_of(INSTRUMENTS, self.instrument)),
                Setting::InputFile => path(&self.input_file)?,
                Setting::OutputFile => path(&self.output_file)?,
                Setting::LogFile => path(&self.log_file)?,
                Setting::Preset | Setting::Help => return None,
            };
            Some(format!("--{long}{value}"))
        };
        f.write_str(&OPTIONS.iter().filter_map(word).collect::<Vec<_>>().join(" "))
    }
}
