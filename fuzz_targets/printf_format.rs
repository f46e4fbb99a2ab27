//! Fuzzes the printf format parser and printer.

#![no_main]

use irmut_printf::{Abi, Count, Format};

/// Output is as long as a width or precision asks.
const MAX_COUNT: u32 = 2000;

libfuzzer_sys::fuzz_target!(|input: (u64, &[u8])| {
    let (value, bytes) = input;
    let format = match Format::parse(bytes) {
        Ok(format) => format,
        Err(error) => return assert_eq!(bytes[error.offset], b'%'),
    };
    assert_eq!(Format::parse(&format.to_bytes()).as_ref(), Ok(&format));

    for conversion in format.conversions() {
        let [width, precision] = [conversion.width, conversion.precision].map(|count| match count {
            Some(Count::Fixed(count)) => count,
            _ => 0,
        });
        if width.max(precision) > MAX_COUNT {
            continue;
        }
        let printed = match conversion.kind {
            kind if kind.is_float() => conversion.print_float(f64::from_bits(value)),
            kind if kind.is_int() => conversion.print_int(value, Abi::new("", 64).printed_bits(conversion)),
            _ => conversion.print_string(bytes),
        };
        assert!(printed.len() >= width as usize);
    }
});
