//! The arithmetic against Verificarlo's tables and against IEEE conversion.

use std::ffi::{CString, c_char, c_int};

use irmut_vprec::{Arithmetic, Direction, Format, Options, Width};

unsafe extern "C" {
    fn irmut_vprec_configure(options: *const c_char) -> c_int;
    safe fn irmut_vprec_add_f32(a: f32, b: f32) -> f32;
    safe fn irmut_vprec_sub_f32(a: f32, b: f32) -> f32;
    safe fn irmut_vprec_mul_f32(a: f32, b: f32) -> f32;
    safe fn irmut_vprec_div_f32(a: f32, b: f32) -> f32;
    safe fn irmut_vprec_fma_f32(a: f32, b: f32, c: f32) -> f32;
    safe fn irmut_vprec_add_f64(a: f64, b: f64) -> f64;
    safe fn irmut_vprec_sub_f64(a: f64, b: f64) -> f64;
    safe fn irmut_vprec_mul_f64(a: f64, b: f64) -> f64;
    safe fn irmut_vprec_div_f64(a: f64, b: f64) -> f64;
    safe fn irmut_vprec_fma_f64(a: f64, b: f64, c: f64) -> f64;
    safe fn irmut_vprec_cast_f64_f32(value: f64) -> f32;
    safe fn interflop_call(request: c_int, value: c_int);
}

/// The C runtime has one configuration for the whole process.
static RUNTIME: std::sync::Mutex<()> = std::sync::Mutex::new(());

fn configure(options: &str) -> c_int {
    let options = CString::new(options).unwrap();
    // SAFETY: it is a C string.
    unsafe { irmut_vprec_configure(options.as_ptr()) }
}

fn rows<const N: usize>(table: &str) -> Vec<[&str; N]> {
    let rows: Vec<_> =
        table.lines().skip(1).map(|row| Vec::from_iter(row.split('\t')).try_into().unwrap()).collect();
    assert_eq!(rows.len(), 3000);
    rows
}

fn bits(hex: &str) -> u64 {
    if hex == "-" { 0 } else { u64::from_str_radix(hex, 16).unwrap() }
}

fn single(hex: &str) -> f32 {
    f32::from_bits(bits(hex) as u32)
}

fn double(hex: &str) -> f64 {
    f64::from_bits(bits(hex))
}

#[test]
fn every_rounding_gives_the_repaired_value() {
    for row in rows(include_str!("data/round.tsv")) {
        let [ty, precision, range, daz, ftz, error_mode, exponent, is_input, input, _, _, repaired] = row;
        let options = format!("--error-mode={error_mode} --max-abs-error-exponent={exponent}");
        let mut arithmetic = options.parse::<Options>().unwrap().arithmetic;
        (arithmetic.daz, arithmetic.ftz) = (daz == "1", ftz == "1");
        let format =
            Format::new(Width::Binary64, precision.parse().unwrap(), range.parse().unwrap()).unwrap();
        let direction = if is_input == "1" { Direction::Input } else { Direction::Output };
        let rounded = match ty {
            "binary32" => arithmetic.round(single(input), format, direction).to_bits().into(),
            _ => arithmetic.round(double(input), format, direction).to_bits(),
        };
        assert_eq!(rounded, bits(repaired), "{row:?} gave {rounded:x}");
    }
}

#[test]
fn every_operation_gives_the_repaired_value_in_rust_and_in_c() {
    let _runtime = RUNTIME.lock();
    for row in rows(include_str!("data/ops.tsv")) {
        let [operation, ty, mode, options, a, b, c, _, _, repaired] = row;
        let options = format!("--mode={mode} {}", options.trim_end_matches('-'));
        assert_eq!(configure(&options), 0);
        let rust = options.parse::<Options>().unwrap().arithmetic;
        let ([x, y, z], [a, b, c]) = ([a, b, c].map(single), [a, b, c].map(double));
        let widen = |results: [f32; 2]| (results.map(f64::from), single(repaired).into());
        let (results, expected) = match (operation, ty) {
            ("cast", _) => widen([rust.cast(a), irmut_vprec_cast_f64_f32(a)]),
            ("add", "binary32") => widen([rust.add(x, y), irmut_vprec_add_f32(x, y)]),
            ("sub", "binary32") => widen([rust.sub(x, y), irmut_vprec_sub_f32(x, y)]),
            ("mul", "binary32") => widen([rust.mul(x, y), irmut_vprec_mul_f32(x, y)]),
            ("div", "binary32") => widen([rust.div(x, y), irmut_vprec_div_f32(x, y)]),
            ("fma", "binary32") => widen([rust.fma(x, y, z), irmut_vprec_fma_f32(x, y, z)]),
            ("add", _) => ([rust.add(a, b), irmut_vprec_add_f64(a, b)], double(repaired)),
            ("sub", _) => ([rust.sub(a, b), irmut_vprec_sub_f64(a, b)], double(repaired)),
            ("mul", _) => ([rust.mul(a, b), irmut_vprec_mul_f64(a, b)], double(repaired)),
            ("div", _) => ([rust.div(a, b), irmut_vprec_div_f64(a, b)], double(repaired)),
            ("fma", _) => ([rust.fma(a, b, c), irmut_vprec_fma_f64(a, b, c)], double(repaired)),
            _ => panic!("unknown operation in {row:?}"),
        };
        for result in results {
            let same = result.to_bits() == expected.to_bits() || result.is_nan() && expected.is_nan();
            assert!(same, "{row:?} gave {result:e}, not {expected:e}");
        }
    }
}

#[test]
fn configuring_starts_from_the_defaults_and_a_failure_changes_nothing() {
    let _runtime = RUNTIME.lock();
    let third = || irmut_vprec_div_f64(1.0, 3.0);
    assert_eq!((configure("--preset=binary16"), third()), (0, 0.333251953125));
    assert_eq!((configure("--precision-binary64=2 --mode=sideways"), third()), (1, 0.333251953125));
    assert_eq!((configure("--sideways"), third()), (64, 0.333251953125));
    assert_eq!((configure(""), third()), (0, 1.0 / 3.0));
    interflop_call(3, 2);
    assert_eq!((third(), irmut_vprec_div_f32(1.0, 3.0)), (0.3125, 1.0 / 3.0));
    interflop_call(4, 2);
    assert_eq!((irmut_vprec_add_f32(2.0, 2.0), irmut_vprec_add_f64(2.0, 2.0)), (f32::INFINITY, 4.0));
}

fn assert_ieee_conversion(patterns: impl Iterator<Item = u32> + Clone) {
    let _runtime = RUNTIME.lock();
    let half: fn(f32) -> f32 = |value| half::f16::from_f32(value).to_f32();
    let bfloat: fn(f32) -> f32 = |value| half::bf16::from_f32(value).to_f32();
    for (options, convert) in [("--preset=binary16", half), ("--preset=bfloat16", bfloat)] {
        assert_eq!(configure(options), 0);
        let arithmetic: Arithmetic = options.parse::<Options>().unwrap().arithmetic;
        for value in patterns.clone().map(f32::from_bits).filter(|value| !value.is_nan()) {
            let rounded = arithmetic.round(value, arithmetic.formats.binary32, Direction::Output);
            let results = [rounded, irmut_vprec_mul_f32(value, 1.0)].map(f32::to_bits);
            assert!(results == [convert(value).to_bits(); 2], "{value:e} under {options} gave {results:x?}");
        }
    }
}

#[test]
fn a_sample_of_floats_rounds_as_half_and_bfloat_do() {
    // Every tie of both formats is a multiple of 2^12.
    let around_ties = (0..=u32::MAX).step_by(1 << 12).flat_map(|tie| [tie.wrapping_sub(1), tie, tie + 1]);
    assert_ieee_conversion(around_ties.chain((0..=u32::MAX).step_by(10_007)));
}

#[test]
#[ignore = "takes minutes; run it with --release"]
fn every_float_rounds_as_half_and_bfloat_do() {
    assert_ieee_conversion(0..=u32::MAX);
}
