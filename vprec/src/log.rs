//! The text of Verificarlo's trace of calls. Its uneven layout is kept, for the scripts that read it.

use crate::{Argument, Direction, Record, Width};

/// The lines for one entry or exit. They are written at once, so that threads do not cut into them.
pub(crate) struct Event {
    text: String,
    indent: String,
    id: String,
    direction: Direction,
}

impl Event {
    pub fn new(record: &Record, direction: Direction, depth: usize) -> Self {
        let (indent, id, formats) = ("\t".repeat(depth), record.id.clone(), record.format_fields());
        let text = match direction {
            Direction::Input => format!("{indent}\n{indent}enter in {id}\t{formats}\n"),
            Direction::Output => format!("{indent}exit of {id}\t{formats}\n"),
        };
        Self { text, indent, id, direction }
    }

    pub fn value(&mut self, argument: &Argument, element: usize, before: f64, after: f64) {
        let Self { indent, id, direction, .. } = self;
        let Argument { name, kind, format, .. } = argument;
        let (index, suffix) =
            if kind.pointer { (format!("[{element}]"), "_ptr") } else { (String::new(), "") };
        let (ty, space) = match (kind.width, *direction) {
            (Width::Binary32, _) => ("float", " "),
            (Width::Binary64, Direction::Input) => ("double", " "),
            (Width::Binary64, Direction::Output) => ("double", ""),
        };
        let (direction, before, after) = (direction.name(), hexadecimal(before), hexadecimal(after));
        let (precision, range) = (format.precision, format.range);
        self.text += &format!(
            "{indent} - {id}\t{direction}{index}\t{ty}{suffix}\t{name}\t{before}\t->\t{indent}{after}\t\
             ({precision},{space}{range})\n"
        );
    }

    pub fn finish(self) -> String {
        match self.direction {
            Direction::Input => self.text,
            Direction::Output => self.text + &self.indent + "\n",
        }
    }
}

/// As glibc prints `%a`.
fn hexadecimal(value: f64) -> String {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    let (field, fraction) = ((value.to_bits() >> 52 & 0x7ff) as i32, value.to_bits() & ((1 << 52) - 1));
    let (leading, exponent) = match (field, fraction) {
        (0x7ff, 0) => return format!("{sign}inf"),
        (0x7ff, _) => return format!("{sign}nan"),
        (0, 0) => (0, 0),
        (0, _) => (0, -1022),
        _ => (1, field - 1023),
    };
    let digits = format!(".{fraction:013x}");
    format!("{sign}0x{leading}{}p{exponent:+}", digits.trim_end_matches('0').trim_end_matches('.'))
}

#[test]
fn values_print_as_in_c() {
    let cases = [
        (1.0, "0x1p+0"),
        (-0.0, "-0x0p+0"),
        (0.1, "0x1.999999999999ap-4"),
        (-272.0, "-0x1.1p+8"),
        (5e-324, "0x0.0000000000001p-1022"),
        (f64::NEG_INFINITY, "-inf"),
        (f64::NAN.copysign(-1.0), "-nan"),
    ];
    for (value, text) in cases {
        assert_eq!(hexadecimal(value), text);
    }
}
