//! Formats, faults and targets with known answers.

use irmut_printf::{Abi, Conversion, Count, Fault, Flags, Format, Kind, Length, LongDouble, Piece};

fn conversion(text: &str) -> Conversion {
    Format::parse(text.as_bytes()).unwrap().conversions().next().unwrap()
}

#[test]
fn every_part_of_a_conversion_is_read() {
    let mut expected = Conversion::new(Kind::General);
    expected.flags = Flags::all();
    expected.width = Some(Count::Fixed(12));
    expected.precision = Some(Count::Argument);
    expected.lanes = Some(16);
    expected.length = Length::Word;
    expected.capitals = true;
    let format = Format::parse(b"5%% of %0# +-012.*v16hlG\xFF\0%").unwrap();
    let pieces = [Piece::Text(b"5% of ".into()), Piece::Conversion(expected), Piece::Text(vec![0xFF])];
    assert_eq!(format.pieces, pieces);
    assert_eq!(format.argument_count(), 2);
    assert_eq!(conversion("%.f").precision, Some(Count::Fixed(0)));
    assert_eq!(Format::parse(b"").unwrap().pieces, []);
}

#[test]
fn faults_are_named_and_placed() {
    for (text, fault) in [
        ("%", Fault::Unfinished),
        ("%-5.2l", Fault::Unfinished),
        ("%n", Fault::UnknownKind(b'n')),
        ("%D", Fault::UnknownKind(b'D')),
        ("%5%", Fault::UnknownKind(b'%')),
        ("%1$d", Fault::UnknownKind(b'$')),
        ("%llld", Fault::UnknownKind(b'l')),
        ("%2147483648d", Fault::TooLarge),
        ("%.99999999999999999999f", Fault::TooLarge),
        ("%v5hld", Fault::Lanes),
        ("%vd", Fault::Lanes),
        ("%v4s", Fault::Mismatch),
        ("%v4hhf", Fault::Mismatch),
        ("%v2lld", Fault::Mismatch),
        ("%hld", Fault::Mismatch),
        ("%hf", Fault::Mismatch),
        ("%Ld", Fault::Mismatch),
        ("%lp", Fault::Mismatch),
    ] {
        let error = Format::parse(format!("%d {text}").as_bytes()).unwrap_err();
        assert_eq!((error.offset, error.fault), (3, fault), "{text}");
    }
    let message = Format::parse(b"a%\n").unwrap_err().to_string();
    assert_eq!(message, r"the conversion at byte 1 ends in '\n', which is not supported");
}

#[test]
fn lengths_follow_the_target() {
    let formats = ["%hhd", "%d", "%ld", "%lld", "%zu", "%lc", "%v2hhd", "%v2ld"];
    for (triple, pointer_bits, passed, long_double) in [
        ("x86_64-pc-linux-gnu", 64, [32, 32, 64, 64, 64, 32, 8, 64], LongDouble::X87),
        ("x86_64-pc-windows-msvc", 64, [32, 32, 32, 64, 64, 32, 8, 64], LongDouble::Double),
        ("i686-pc-linux-gnu", 32, [32, 32, 32, 64, 32, 32, 8, 64], LongDouble::X87),
        ("aarch64-unknown-linux-gnu", 64, [32, 32, 64, 64, 64, 32, 8, 64], LongDouble::Quad),
        ("arm64-apple-macosx", 64, [32, 32, 64, 64, 64, 32, 8, 64], LongDouble::Double),
        ("powerpc64le-unknown-linux-gnu", 64, [32, 32, 64, 64, 64, 32, 8, 64], LongDouble::DoubleDouble),
        ("avr", 16, [16, 16, 32, 64, 16, 16, 8, 64], LongDouble::Double),
        ("spir-unknown-unknown", 32, [32, 32, 64, 64, 32, 32, 8, 64], LongDouble::Double),
    ] {
        let abi = Abi::new(triple, pointer_bits);
        assert_eq!(formats.map(|text| abi.passed_bits(conversion(text))), passed, "{triple}");
        assert_eq!(abi.long_double, long_double, "{triple}");
        assert_eq!(abi.printed_bits(conversion("%hhd")), 8);
        assert_eq!(abi.opencl, triple.starts_with("spir"));
    }
}

#[test]
fn a_precision_beyond_every_digit_is_filled_with_zeros() {
    let printed = conversion("%.70000f").print_float(0.5);
    assert_eq!(printed, [b"0.5".as_slice(), &[b'0'; 69_999]].concat());
}

/// Some versions of the GNU C library drop these zeros, so the property test leaves the case out.
#[test]
fn alternate_g_keeps_its_zeros_when_rounding_adds_a_digit() {
    assert_eq!(conversion("%#.3g").print_float(999.9), b"1.00e+03");
}
