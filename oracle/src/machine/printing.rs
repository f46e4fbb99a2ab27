//! `printf`, `fputs` and their kin, which write streams of bytes, and `sprintf` and `snprintf`.

use irmut_printf::{Abi, Conversion, Count, Format, Length, Piece};

use super::{Action, Event, Machine, Step, Stop};
use crate::bits::Bits;
use crate::compute::arithmetic::to_double;
use crate::compute::format::Format as FloatFormat;
use crate::program::Type;
use crate::refine::{Difference, Flaw, Observation};
use crate::value::{LaneType, Scalar};
use crate::verdict::Reason;

const BAD_ARGUMENT: &str = "a printing function given poison or undef";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Printer {
    Printf,
    Puts,
    Putchar,
    Sprintf,
    Snprintf,
    Fprintf,
    Fputs,
    Fputc,
    Fwrite,
}

impl Printer {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "printf" => Some(Self::Printf),
            "puts" => Some(Self::Puts),
            "putchar" => Some(Self::Putchar),
            "sprintf" => Some(Self::Sprintf),
            "snprintf" => Some(Self::Snprintf),
            "fprintf" => Some(Self::Fprintf),
            "fputs" => Some(Self::Fputs),
            "fputc" | "putc" => Some(Self::Fputc),
            "fwrite" => Some(Self::Fwrite),
            _ => None,
        }
    }

    /// The position of the argument that is its stream.
    pub fn stream(self) -> Option<usize> {
        match self {
            Self::Fprintf => Some(0),
            Self::Fputs | Self::Fputc | Self::Fwrite => Some(self.fixed_arguments() - 1),
            _ => None,
        }
    }

    pub fn writes_memory(self) -> bool {
        matches!(self, Self::Sprintf | Self::Snprintf)
    }

    /// The arguments of its prototype. A format is the last.
    fn fixed_arguments(self) -> usize {
        match self {
            Self::Printf | Self::Puts | Self::Putchar => 1,
            Self::Sprintf | Self::Fprintf | Self::Fputs | Self::Fputc => 2,
            Self::Snprintf => 3,
            Self::Fwrite => 4,
        }
    }
}

/// One call.
#[derive(Debug)]
pub(crate) struct Print {
    pub printer: Printer,
    pub abi: Abi,
    pub arguments: Vec<Type>,
}

/// The variadic arguments that no conversion has taken yet.
struct Remaining<'a> {
    types: &'a [Type],
    lanes: &'a [Scalar],
}

impl<'a> Remaining<'a> {
    /// The next argument, if it has the shape that `conversion` asks for.
    fn take(&mut self, conversion: Conversion) -> Step<(LaneType, &'a [Scalar])> {
        let (kind, count) = match (self.types.split_off_first(), conversion.lanes) {
            (Some(&Type::Scalar(kind)), None) => (kind, 1),
            (Some(&Type::Vector(kind, count)), Some(lanes)) if count == lanes => (kind, count),
            _ => return mismatch(),
        };
        Ok((kind, self.lanes.split_off(..count as usize).unwrap_or_default()))
    }
}

/// C leaves it undefined, but programs do it and passes fold some cases, so no verdict is safe.
fn mismatch<T>() -> Step<T> {
    unsupported("arguments that do not fit their format")
}

fn unsupported<T>(what: &'static str) -> Step<T> {
    Err(Stop::Undecided(Reason::unsupported(what)))
}

impl Machine<'_> {
    pub(super) fn call_printer(&mut self, call: &Print, lanes: &[Scalar]) -> Step<Scalar> {
        let (fixed, variadic) = lanes.split_at(call.printer.fixed_arguments());
        // LLVM infers noundef for these, even for a buffer that stays untouched.
        if self.is_source() && !fixed.iter().all(Scalar::is_well_defined) {
            return self.undefined(BAD_ARGUMENT);
        }
        let text = match call.printer {
            Printer::Putchar | Printer::Fputc => vec![self.required(&fixed[0], BAD_ARGUMENT)? as u8],
            Printer::Puts => [self.string(&fixed[0], u64::MAX)?, vec![b'\n']].concat(),
            Printer::Fputs => self.string(&fixed[0], u64::MAX)?,
            Printer::Fwrite => {
                fixed[1..3].iter().for_each(|factor| self.wish_small(factor));
                let size = self
                    .required(&fixed[1], BAD_ARGUMENT)?
                    .saturating_mul(self.required(&fixed[2], BAD_ARGUMENT)?);
                (0..size).map(|index| self.character_at(&fixed[0], index)).collect::<Step<_>>()?
            }
            _ => {
                let rest = Remaining { types: &call.arguments[fixed.len()..], lanes: variadic };
                self.formatted(call.abi, &fixed[fixed.len() - 1], rest)?
            }
        };
        if call.printer.writes_memory() {
            let room = if call.printer == Printer::Snprintf {
                self.required(&fixed[1], BAD_ARGUMENT)?
            } else {
                u64::MAX
            };
            self.print_to_memory(&fixed[0], room, &text, &lanes[1..])?;
        } else {
            self.print_to_stream(&text, call.printer.stream().map(|position| &fixed[position]))?;
        }
        let result = match call.printer {
            Printer::Putchar | Printer::Fputc => text[0].into(),
            Printer::Fwrite => return Ok(if text.is_empty() { Scalar::null() } else { fixed[2].clone() }),
            _ => text.len() as i64,
        };
        Ok(Scalar::new(Bits::from_signed(result, call.abi.int_bits)))
    }

    fn formatted(&mut self, abi: Abi, format: &Scalar, mut rest: Remaining) -> Step<Vec<u8>> {
        let Ok(format) = Format::parse(&self.string(format, u64::MAX)?) else {
            return unsupported("a format that does not parse");
        };
        let mut text = Vec::new();
        for piece in format.pieces {
            match piece {
                Piece::Text(literal) => text.extend(literal),
                Piece::Conversion(conversion) if conversion.lanes.is_some() && !abi.opencl => {
                    return unsupported("an OpenCL vector in a C format");
                }
                Piece::Conversion(conversion) => {
                    let conversion = self.with_counts(abi, conversion, &mut rest)?;
                    let (kind, lanes) = rest.take(conversion)?;
                    let fields = lanes.iter().map(|lane| self.field(abi, conversion, kind, lane));
                    text.extend(fields.collect::<Step<Vec<_>>>()?.join(&b','));
                }
            }
        }
        Ok(text)
    }

    /// Fills in each `*`.
    fn with_counts(
        &mut self,
        abi: Abi,
        mut conversion: Conversion,
        rest: &mut Remaining,
    ) -> Step<Conversion> {
        let mut next = || match rest.take(Conversion::new(irmut_printf::Kind::Decimal))? {
            (LaneType::Int(width), [count]) if width == abi.int_bits => {
                let spare = 32 - width;
                Ok((self.required(count, BAD_ARGUMENT)? as i32) << spare >> spare)
            }
            _ => mismatch(),
        };
        if conversion.width == Some(Count::Argument) {
            conversion = conversion.with_width(next()?);
        }
        if conversion.precision == Some(Count::Argument) {
            conversion = conversion.with_precision(next()?);
        }
        Ok(conversion)
    }

    /// What a conversion prints for one lane.
    fn field(&mut self, abi: Abi, conversion: Conversion, kind: LaneType, value: &Scalar) -> Step<Vec<u8>> {
        use irmut_printf::Kind::{Char, Pointer, String};
        let [width, precision] = [conversion.width, conversion.precision].map(|count| match count {
            Some(Count::Fixed(count)) => Some(u64::from(count)),
            _ => None,
        });
        // Paid in advance, which bounds the output. A string's precision only shortens it.
        self.burn(width.unwrap_or(0) + precision.filter(|_| conversion.kind != String).unwrap_or(0))?;
        match (conversion.kind, kind) {
            (Char | String, _) if conversion.length != Length::Default => unsupported("wide characters"),
            (Pointer, _) => unsupported("a printed address"),
            (String, LaneType::Pointer(_)) => {
                self.required(value, BAD_ARGUMENT)?;
                Ok(conversion.print_string(&self.string(value, precision.unwrap_or(u64::MAX))?))
            }
            (letter, LaneType::Int(bits))
                if (letter.is_int() || letter == Char) && bits == abi.passed_bits(conversion) =>
            {
                Ok(conversion.print_int(self.required(value, BAD_ARGUMENT)?, abi.printed_bits(conversion)))
            }
            _ if conversion.length == Length::LongDouble => unsupported("a printed long double"),
            (letter, LaneType::Float(format))
                if letter.is_float()
                    && (format == FloatFormat::DOUBLE || abi.opencl && format.width() <= 64) =>
            {
                Ok(conversion.print_float(self.printed_float(format, value)?))
            }
            _ => mismatch(),
        }
    }

    fn printed_float(&mut self, format: FloatFormat, value: &Scalar) -> Step<f64> {
        if !value.is_well_defined() || !format.is_nan(&value.bits) {
            return Ok(to_double(format, &Bits::from(self.required(value, BAD_ARGUMENT)?)));
        }
        // Only the sign of a NaN shows, so its other open bits need no covering.
        self.steer_by(value);
        let negative = if format.is_negative(&value.unknown) {
            self.chooser.flip()
        } else {
            format.is_negative(&value.bits)
        };
        Ok(f64::NAN.copysign(if negative { -1.0 } else { 1.0 }))
    }

    /// Writes as much of `text` as fits in `room` bytes with a terminator.
    fn print_to_memory(&mut self, buffer: &Scalar, room: u64, text: &[u8], inputs: &[Scalar]) -> Step {
        let Some(most) = room.checked_sub(1) else { return Ok(()) };
        let object = self.memory.object_of(buffer);
        if object.is_some() && inputs.iter().any(|input| input.provenance.object() == object) {
            self.doubt_source(Reason::unsupported("printing into an object that is also printed"));
        }
        let kept = &text[..most.min(text.len() as u64) as usize];
        self.put_string(buffer, kept, kept.len() as u64 + 1)
    }

    /// All that is printed to one stream between two other effects is one event, however the calls divide it.
    fn print_to_stream(&mut self, text: &[u8], stream: Option<&Scalar>) -> Step {
        if text.is_empty() {
            return Ok(());
        }
        self.burn(text.len() as u64 / 4)?;
        self.effects += 1;
        if self.forbids_hidden_writes() {
            self.breach("output against a memory attribute")?;
        }
        if stream
            .is_some_and(|stream| !stream.is_concrete() || self.memory.private(stream.provenance).is_some())
        {
            return unsupported("a stream that the C library did not make");
        }
        let is_to_stream =
            |event: &Event| event.arguments.first().map(|it| it.1.address()) == stream.map(Scalar::address);
        let Some(source) = self.source else {
            if self.effects_are_restricted() {
                self.doubt(Reason::unsupported("output from a function that limits its effects"));
            }
            if let Some(Event { action: Action::Output(earlier), .. }) =
                self.notes.events.last_mut().filter(|it| is_to_stream(it))
            {
                earlier.extend(text);
                return Ok(());
            }
            let arguments = Vec::from_iter(stream.map(|stream| (Some(self.pointer_kind()), stream.clone())));
            return self.record(Event::new(Action::Output(text.to_vec()), arguments));
        };
        let next = source.notes.events.get(self.notes.repeated);
        let expected = next.map(|event| &event.action);
        let whole = if let Some(Action::Output(whole)) = expected { &whole[..] } else { &[] };
        if !whole.is_empty() && !next.is_some_and(is_to_stream) {
            return self.undefined("output to another stream");
        }
        let (done, due) = whole.split_at(self.notes.printed);
        if !due.starts_with(text) {
            let flaw = Flaw::Effect {
                expected: expected.cloned(),
                found: Some(Action::Output([done, text].concat())),
            };
            return Err(Stop::Diverged(Box::new(Difference::new(Observation::Effects, flaw, self.site))));
        }
        self.notes.printed += text.len();
        if self.notes.printed == whole.len() {
            (self.notes.repeated, self.notes.printed) = (self.notes.repeated + 1, 0);
        }
        Ok(())
    }
}
