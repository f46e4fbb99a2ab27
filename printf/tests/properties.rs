//! Seeded properties of the parser, and the printer against the C library.

use irmut_printf::{Conversion, Count, Flags, Format, Kind, Length, Piece};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn count(least: u32) -> impl Strategy<Value = Option<Count>> {
    prop_oneof![
        Just(None),
        Just(Some(Count::Argument)),
        (least..24).prop_map(|count| Some(Count::Fixed(count)))
    ]
}

fn scalar_conversion(kinds: Vec<Kind>) -> impl Strategy<Value = Conversion> {
    (select(kinds), 0..32u8, count(1), count(0), any::<bool>()).prop_map(
        |(kind, flags, width, precision, capitals)| {
            let mut conversion = Conversion::new(kind);
            conversion.flags = Flags::from_bits_truncate(flags);
            (conversion.width, conversion.precision) = (width, precision);
            conversion.capitals = capitals && kind.has_capital();
            conversion
        },
    )
}

fn any_conversion() -> impl Strategy<Value = Conversion> {
    let lanes = prop::option::of(select(vec![2, 3, 4, 8, 16]));
    (scalar_conversion(Kind::ALL.into()), lanes, select(Length::ALL)).prop_map(|(plain, lanes, length)| {
        let mut sized = plain;
        (sized.lanes, sized.length) = (lanes, length);
        if sized.is_well_formed() { sized } else { plain }
    })
}

fn any_format() -> impl Strategy<Value = Format> {
    let text = prop::collection::vec(prop_oneof![Just(b'%'), 1..=255u8], 0..4);
    prop::collection::vec((text, any_conversion()), 0..4).prop_map(|pairs| {
        let pieces = pairs
            .into_iter()
            .flat_map(|(text, conversion)| [Piece::Text(text), Piece::Conversion(conversion)]);
        Format { pieces: pieces.filter(|piece| *piece != Piece::Text(Vec::new())).collect() }
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_format_is_read_back_from_its_spelling(format in any_format()) {
        prop_assert_eq!(Format::parse(&format.to_bytes()), Ok(format));
    }

    #[test]
    fn any_bytes_give_a_stable_format_or_a_fault_at_a_percent_sign(
        bytes in prop::collection::vec(select(b"%%%%-+ #0149.*vhlLzdXsfn\0\xFF".as_slice()), 0..12)
    ) {
        match Format::parse(&bytes) {
            Ok(format) => prop_assert_eq!(Format::parse(&format.to_bytes()), Ok(format)),
            Err(error) => {
                prop_assert_eq!(bytes[error.offset], b'%');
                prop_assert!(Format::parse(&bytes[..error.offset]).is_ok());
            }
        }
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
mod against_the_c_library {
    use std::ffi::CString;

    use irmut_printf::Abi;

    use super::*;

    /// What `snprintf` prints for `conversion`, and the conversion with its stars filled in.
    macro_rules! native {
        ($conversion:expr, $stars:expr, $value:expr) => {{
            let (conversion, [width, precision]): (Conversion, [i32; 2]) = ($conversion, $stars);
            let format = CString::new(conversion.to_string()).unwrap();
            let mut buffer = [0u8; 512];
            let (out, room, format) = (buffer.as_mut_ptr().cast(), buffer.len(), format.as_ptr());
            let starred =
                [conversion.width, conversion.precision].map(|count| count == Some(Count::Argument));
            // SAFETY: the arguments are those that the format asks for, and `room` is the buffer's size.
            let (size, filled) = unsafe {
                match starred {
                    [false, false] => (libc::snprintf(out, room, format, $value), conversion),
                    [true, false] => {
                        (libc::snprintf(out, room, format, width, $value), conversion.with_width(width))
                    }
                    [false, true] => (
                        libc::snprintf(out, room, format, precision, $value),
                        conversion.with_precision(precision),
                    ),
                    [true, true] => (
                        libc::snprintf(out, room, format, width, precision, $value),
                        conversion.with_width(width).with_precision(precision),
                    ),
                }
            };
            (buffer[..size as usize].escape_ascii().to_string(), filled)
        }};
    }

    fn kinds(wanted: fn(Kind) -> bool) -> Vec<Kind> {
        Kind::ALL.into_iter().filter(|&kind| wanted(kind)).collect()
    }

    fn stars() -> impl Strategy<Value = [i32; 2]> {
        [-20..20, -2..20]
    }

    fn doubles() -> impl Strategy<Value = f64> {
        prop_oneof![
            any::<u64>().prop_map(f64::from_bits),
            // Short fractions make ties.
            (-4000..4000, 0..12).prop_map(|(top, shift)| f64::from(top) / f64::from(1 << shift)),
            (-8..20, -1..=1i64).prop_map(|(power, step)| f64::from_bits(
                10f64.powi(power).to_bits().wrapping_add_signed(step)
            )),
            select(vec![
                0.0,
                -0.0,
                f64::INFINITY,
                f64::NEG_INFINITY,
                f64::NAN,
                -f64::NAN,
                f64::MAX,
                5e-324,
                2e-308
            ]),
        ]
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn integers(
            plain in scalar_conversion(kinds(|kind| kind.is_int() || kind == Kind::Char)),
            length in select(Length::ALL),
            stars in stars(),
            value in prop_oneof![any::<u64>(), (-2..3i64).prop_map(i64::cast_unsigned), (0..64).prop_map(|bit| 1u64 << bit)],
        ) {
            let mut conversion = plain;
            conversion.length = length;
            if !conversion.is_well_formed() || plain.kind == Kind::Char {
                conversion = plain;
            }
            let abi = Abi::new("", 64);
            let (expected, filled) = match abi.passed_bits(conversion) {
                32 => native!(conversion, stars, value as u32),
                _ => native!(conversion, stars, value),
            };
            let printed = filled.print_int(value, abi.printed_bits(conversion));
            prop_assert_eq!(printed.escape_ascii().to_string(), expected, "{}", filled);
        }

        #[test]
        fn floats(conversion in scalar_conversion(kinds(Kind::is_float)), stars in stars(), value in doubles()) {
            let (expected, filled) = native!(conversion, stars, value);
            let may_have_lost_zeros = conversion.kind == Kind::General && expected.to_lowercase().contains("1.e+");
            if !may_have_lost_zeros {
                prop_assert_eq!(filled.print_float(value).escape_ascii().to_string(), expected, "{}", filled);
            }
        }

        #[test]
        fn strings(
            conversion in scalar_conversion(vec![Kind::String]),
            stars in stars(),
            text in prop::collection::vec(1..=255u8, 0..12),
        ) {
            let closed = CString::new(text.clone()).unwrap();
            let (expected, filled) = native!(conversion, stars, closed.as_ptr());
            prop_assert_eq!(filled.print_string(&text).escape_ascii().to_string(), expected, "{}", filled);
        }
    }
}
