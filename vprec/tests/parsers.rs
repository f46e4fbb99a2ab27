//! Options and profiles: what is accepted, what the errors say, and that printing undoes parsing.

use irmut_vprec::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const EDITED: &str = include_str!("data/reference/edited.profile");

fn options(text: &str) -> Options {
    text.parse().unwrap()
}

#[test]
fn options_are_spelled_as_for_getopt_and_apply_in_order() {
    let long =
        options("--mode=full --error-mode=abs --daz --ftz --instrument=all --max-abs-error-exponent=-9");
    assert_eq!(options("-dfm FULL -eAbs -i all --max -9"), long);
    assert_eq!(options("  --mo Full\t--err=abs --d --f --inst ALL --max-abs=-9 "), long);

    let formats = options("--range-binary64=3 --preset=fp24 --precision-binary32 2").arithmetic.formats;
    assert_eq!(formats.binary32, Format::new(Width::Binary32, 2, 7).unwrap());
    assert_eq!(formats.binary64, Format::new(Width::Binary64, 16, 7).unwrap());
}

#[test]
fn a_bad_option_is_named() {
    let cases = [
        ("--precision-binary32=24", "--precision-binary32: 24 is outside 1 to 23"),
        ("--precision-binary64=0", "--precision-binary64: 0 is outside 1 to 52"),
        ("--range-binary64=1", "--range-binary64: 1 is outside 2 to 11"),
        ("--range-binary32=5x", "--range-binary32: \"5x\" is not an integer"),
        ("--max-abs-error-exponent=abc", "--max-abs-error-exponent: \"abc\" is not an integer"),
        ("--preset=pxr24", "--preset: \"pxr24\" is none of binary16,"),
        ("--preset=binary64", "--preset: \"binary64\" is none of"),
        ("-i full", "--instrument: \"full\" is none of none, arguments, operations, all"),
        ("--prec-log-file=", "--prec-log-file: the file name is empty"),
        ("--range=3", "--range could be --range-binary32 or --range-binary64"),
        ("--daz=1", "--daz"),
        ("--mode", "--mode"),
        ("--speed", "--speed"),
        ("binary16", "binary16"),
        ("--help", "--max-abs-error-exponent=VALUE"),
    ];
    for (text, expected) in cases {
        let message = text.parse::<Options>().unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn verificarlos_profiles_load_and_print_unchanged() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/reference")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "profile");
    assert_eq!(paths.len(), 11);
    for path in paths {
        let text = std::fs::read_to_string(path).unwrap();
        assert_eq!(Profile::parse(text.as_bytes()).unwrap().to_string(), text);
    }
}

#[test]
fn what_editors_do_to_a_profile_is_forgiven() {
    let windows = format!("\u{feff}{}", EDITED.replace('\n', "\r\n \t\r\n\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let padded = EDITED.replace('\n', " \t \n");
    for bytes in [windows.as_bytes(), &utf16, padded.as_bytes(), EDITED.trim_end().as_bytes()] {
        assert_eq!(Profile::parse(bytes).unwrap().to_string(), EDITED);
    }
}

#[test]
fn a_malformed_profile_gets_its_line_and_field() {
    let cases = [
        ("f 0 0 0 1 53 11 23 8 0 0 1", "line 1, field 6 (binary64 precision): 53 is outside 1 to 52"),
        ("\nf 0 2 0 1 52 11 23 8 0 0 1", "line 2, field 3 (intrinsic): \"2\" is neither 0 nor 1"),
        ("f 0 0 0 1 52 11 23 8 0 0", "line 1, field 12 (call count): it is missing"),
        ("f 0 0 0 1 52 11 23 8 0 0 1 1", "line 1, field 13 (extra)"),
        ("f 0 0 0 1 52 11 23 8 -1 0 1", "line 1, field 10 (input count): -1 is negative"),
        ("f 0 0 0 1 52 11 23 8 0 99999999999 1", "line 1, field 11 (output count): it is 99999999999, but"),
        ("f 0 0 0 1 52 11 23 8 0 0 1\ninput: x 1 52 11 0 1", "line 2, field 1 (id): an \"input:\" line"),
        (
            "f 0 0 0 1 52 11 23 8 1 0 1\noutput: x 1 52 11 0 1",
            "line 2, field 1 (direction): line 1 announces",
        ),
        (
            "f 0 0 0 1 52 11 23 8 1 0 1\ninput: x 0 52 8 0 1",
            "line 2, field 4 (precision): 52 is outside 1 to 23",
        ),
        ("f 0 0 0 1 52 11 23 8 1 0 1\ninput: x 2 52 11 0 1", "line 2, field 3 (type)"),
        (
            "f 0 0 0 1 52 11 23 8 1 0 1\ninput: x 1 52 11 0 2147483648",
            "line 2, field 7 (max): 2147483648 is out",
        ),
        (
            "f 0 0 0 1 52 11 23 8 0 0 1\nf 0 0 0 1 52 11 23 8 0 0 1",
            "line 2, field 1 (id): f already has a record",
        ),
    ];
    for (text, expected) in cases {
        let message = Profile::parse(text.replace(' ', "\t").as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{text}: {message}");
    }
    let spaced = Profile::parse(EDITED.replace('\t', " ").as_bytes()).unwrap_err().to_string();
    assert_eq!(spaced, "line 1, field 2 (library): it is missing; fields are separated by tabs");
}

fn format(width: Width) -> impl Strategy<Value = Format> {
    (1..=width.full().precision(), 2..=width.full().range())
        .prop_map(move |(precision, range)| Format::new(width, precision.into(), range.into()).unwrap())
}

fn argument() -> impl Strategy<Value = Argument> {
    let width = prop_oneof![Just(Width::Binary32), Just(Width::Binary64)];
    let typed = width.prop_flat_map(|width| (Just(width), format(width)));
    (typed, "(?s).{0,8}", any::<(bool, i32, i32)>()).prop_map(
        |((width, format), name, (pointer, min, max))| {
            let mut argument = Argument::new(&name, Kind { width, pointer });
            (argument.format, argument.min, argument.max) = (format, min, max);
            argument
        },
    )
}

prop_compose! {
    fn record()(
        id in "[a-z]/(?s).{0,400}",
        flags in any::<[bool; 4]>(),
        (binary32, binary64) in (format(Width::Binary32), format(Width::Binary64)),
        inputs in prop::collection::vec(argument(), 0..4),
        outputs in prop::collection::vec(argument(), 0..4),
        calls in any::<u64>(),
    ) -> Record {
        let mut record = Record::new(&id);
        [record.library, record.intrinsic, record.uses_float, record.uses_double] = flags;
        record.formats = Formats { binary32, binary64 };
        (record.inputs, record.outputs, record.calls) = (inputs, outputs, calls);
        record
    }
}

const OPTION_WORD: &str = "--(precision|range)-binary(32|64)[= ][0-9]|--preset=(fp24|binary16)|-[df]|-m ?(ib|ieee|x)|\
                           -e (abs|all)|-i (all|arguments)|--max=-?[0-9]{1,7}|--prec-(log|input|output)-file=[!-~]{1,4}|-{0,2}.{0,2}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn a_printed_record_parses_to_itself(record in record()) {
        prop_assert_eq!(Profile::parse(record.to_string().as_bytes()).unwrap().records, [record]);
    }

    #[test]
    fn a_damaged_profile_loads_or_is_refused_at_a_line_that_it_has(
        edits in prop::collection::vec((0..EDITED.len(), prop_oneof![any::<u8>(), Just(b'\t'), Just(b'\n'), b'0'..=b'9']), 1..4),
    ) {
        let mut bytes = EDITED.as_bytes().to_vec();
        edits.into_iter().for_each(|(index, byte)| bytes[index] = byte);
        match Profile::parse(&bytes) {
            Ok(profile) => prop_assert_eq!(Profile::parse(profile.to_string().as_bytes()), Ok(profile)),
            Err(error) => prop_assert!((1..=bytes.split(|&byte| byte == b'\n').count()).contains(&error.line)),
        }
    }

    #[test]
    fn accepted_options_print_as_options_that_mean_the_same(words in prop::collection::vec(OPTION_WORD, 0..5)) {
        if let Ok(options) = words.join(" ").parse::<Options>() {
            prop_assert_eq!(options.to_string().parse(), Ok(options));
        }
    }
}
