use irmut_ir::Module;
use irmut_mutation::Mutation;
use irmut_strategies::Transform;

use crate::{apply, assert_gives, native_output, strategy};

const LINUX: &str = "x86_64-pc-linux-gnu";
const OPENCL: &str = "spir64-unknown-unknown";

/// A function that passes `%x` or a constant, as `argument` has it, to printf.
fn call(triple: &str, format: &str, argument: &str) -> String {
    let parameter = if argument.contains("%x") { argument } else { "" };
    let (size, comma) = (format.len() + 1, if argument.is_empty() { "" } else { "," });
    format!(
        "target triple = \"{triple}\"
        @format = constant [{size} x i8] c\"{format}\\00\"
        declare i32 @printf(ptr, ...)
        define i32 @f({parameter}) {{
          %n = call i32 (ptr, ...) @printf(ptr @format{comma} {argument})
          ret i32 %n
        }}"
    )
}

/// A program that makes these calls of printf, each followed by a `|`.
fn program(calls: &[(&str, &str)]) -> String {
    let mut text = String::from("@text = constant [6 x i8] c\"hello\\00\"\ndeclare i32 @printf(ptr, ...)\n");
    let mut body = String::new();
    for (index, (format, arguments)) in calls.iter().enumerate() {
        text += &format!("@f{index} = constant [{} x i8] c\"{format}|\\00\"\n", format.len() + 2);
        body += &format!("call i32 (ptr, ...) @printf(ptr @f{index}, {arguments})\n");
    }
    format!("{text} define i32 @main() {{ {body} ret i32 0 }}")
}

#[test]
fn arguments_are_cast_to_what_the_target_expects() {
    for (triple, format, argument, expected, warns) in [
        (LINUX, "%d", "i8 %x", "sext i8 %x to i32", false),
        (LINUX, "%hhx", "i8 %x", "zext i8 %x to i32", false),
        (LINUX, "%c", "i8 %x", "zext i8 %x to i32", false),
        (LINUX, "%d", "i1 %x", "zext i1 %x to i32", false),
        (LINUX, "%hd", "i64 %x", "trunc i64 %x to i32", false),
        (LINUX, "%li", "i32 %x", "sext i32 %x to i64", false),
        (LINUX, "%zu", "i32 %x", "zext i32 %x to i64", false),
        ("x86_64-pc-windows-msvc", "%ld", "i64 %x", "trunc i64 %x to i32", false),
        (LINUX, "%f", "float %x", "fpext float %x to double", false),
        (LINUX, "%La", "double %x", "fpext double %x to x86_fp80", false),
        ("aarch64-linux-gnu", "%Lg", "half %x", "fpext half %x to fp128", false),
        (LINUX, "%e", "fp128 %x", "fptrunc fp128 %x to double", true),
        (LINUX, "%f", "i32 %x", "sitofp i32 %x to double", true),
        (LINUX, "%d", "float %x", "@llvm.fptosi.sat.i32.f32(float %x)", true),
        (LINUX, "%llu", "double %x", "@llvm.fptoui.sat.i64.f64(double %x)", true),
        (LINUX, "%f", "i8 undef", "double 0x7FF8000000000000)", false),
        (LINUX, "%s", "ptr null", "c\"(null)\\00\"", false),
        (LINUX, "%s", "i32 0", "c\"(null)\\00\"", false),
        (OPENCL, "%f", "half %x", "fpext half %x to float", false),
        (OPENCL, "%f", "i32 %x", "sitofp i32 %x to float", true),
        (OPENCL, "%v4hlf", "<4 x i32> %x", "sitofp <4 x i32> %x to <4 x float>", true),
        (OPENCL, "%v3hhu", "<3 x i32> %x", "trunc <3 x i32> %x to <3 x i8>", false),
        (OPENCL, "%v2ld", "<2 x i8> %x", "sext <2 x i8> %x to <2 x i64>", false),
        (OPENCL, "%v8lf", "<8 x float> %x", "fpext <8 x float> %x to <8 x double>", false),
        (OPENCL, "%v2hf", "<2 x bfloat> %x", "fptrunc <2 x float> %1 to <2 x half>", true),
        (OPENCL, "%v2hf", "<2 x half> <half 1.0, half undef>", "<half 0xH3C00, half 0xH7E00>", false),
    ] {
        let (output, warnings) = apply(Transform::Printf, &call(triple, format, argument));
        assert!(output.contains(expected), "{format} of {argument}:\n{output}");
        assert_eq!(warnings.len(), usize::from(warns), "{format} of {argument}: {warnings:?}");
    }
}

#[test]
fn calls_that_are_right_stay_as_they_are() {
    for (triple, format, argument) in [
        (LINUX, "", "i8 %x"),
        (LINUX, "100%%", ""),
        (LINUX, "%hhd", "i32 %x"),
        (LINUX, "%p", "ptr null"),
        (LINUX, "%ls", "ptr %x"),
        (OPENCL, "%f", "float %x"),
        (OPENCL, "%f", "double %x"),
        (OPENCL, "%v16hd", "<16 x i16> %x"),
    ] {
        let input = call(triple, format, argument);
        assert_eq!(assert_gives(Transform::Printf, &input, &input), [""; 0]);
    }
}

#[test]
fn a_call_that_cannot_be_fitted_stays_with_a_warning() {
    for (format, argument, cause) in [
        ("%n", "ptr %x", "ends in 'n'"),
        ("%v5d", "i8 %x", "lanes"),
        ("%*d", "i8 %x", "the format takes 2 and the call passes 1"),
        ("a", "i8 %x", "the format takes 0 and the call passes 1"),
        ("%d%s", "i8 1, i32 1", "argument 3 (i32) cannot fit %s"),
        ("%f", "ptr %x", "argument 2 (ptr) cannot fit %f"),
        ("%p", "ptr byval(i64) %x", "cannot fit %p"),
        ("%d", "{ i32 } %x", "cannot fit %d"),
        ("%d", "<2 x i32> %x", "cannot fit %d"),
        ("%v2hld", "i32 %x", "cannot fit %v2hld"),
        ("%v2hld", "<4 x i32> %x", "cannot fit %v2hld"),
        ("%v2hld", "<vscale x 2 x i32> %x", "cannot fit %v2hld"),
    ] {
        let input = call(LINUX, format, argument);
        let warnings = assert_gives(Transform::Printf, &input, &input);
        assert!(
            matches!(&warnings[..], [only] if only.starts_with("@f: ") && only.contains(cause)),
            "{warnings:?}"
        );
    }
}

#[test]
fn an_invoke_keeps_its_edges_attributes_and_users() {
    let module = |cast: &str, argument: &str| {
        format!(
            "@formats = constant [9 x i8] c\"%s\\00%*ld\\00!\"
            declare i32 @snprintf(ptr, i64, ptr, ...)
            define i32 @f(ptr %p, i16 %x) personality ptr null {{
              {cast}
              %n = invoke noundef i32 (ptr, i64, ptr, ...) @snprintf(ptr nonnull %p, i64 9,
                  ptr getelementptr (i8, ptr @formats, i64 3), {argument}, i64 noundef 1) cold [ \"deopt\"(i8 1) ]
                  to label %done unwind label %pad
            done: ret i32 %n
            pad: %e = landingpad i8 cleanup\n unreachable
            }}"
        )
    };
    assert_gives(
        Transform::Printf,
        &module("", "i16 signext %x"),
        &module("%1 = sext i16 %x to i32", "i32 %1"),
    );
}

#[test]
fn null_strings_share_one_constant() {
    let (output, _) = apply(Transform::Printf, &program(&[("%s%s", "ptr null, i8 0"), ("%s", "ptr null")]));
    assert_eq!((output.matches("(null)").count(), output.matches("ptr @str").count()), (1, 3), "{output}");
}

#[test]
fn a_strictfp_function_gets_constrained_casts() {
    let input = call(LINUX, "%f", "float %x").replace("%x) {", "%x) strictfp {");
    assert!(
        apply(Transform::Printf, &input).0.contains("@llvm.experimental.constrained.fpext.f64.f32(float %x")
    );
}

#[test]
fn a_format_that_can_change_is_not_read() {
    let input = call(LINUX, "%d", "i8 %x");
    for storage in ["global", "weak constant"] {
        let input = input.replace("constant", storage);
        assert_eq!(assert_gives(Transform::Printf, &input, &input), [""; 0]);
    }
}

#[test]
fn a_built_program_prints_what_its_formats_say() {
    let input = program(&[
        ("%d %u %ld %lx", "i8 -1, i8 -1, i32 -2, i32 -2"),
        ("%.1f %.1f %.1Lf", "float 1.5, i32 -3, float 2.5"),
        ("%d %d", "double -7.9, double 1.0e+30"),
        ("%*.*s %s %f", "i8 4, i64 2, ptr @text, i64 0, float undef"),
    ]);
    let printed = native_output(&apply(Transform::Printf, &input).0, "-O0");
    assert_eq!(printed, "-1 255 -2 fffffffe|1.5 -3.0 2.5|-7 2147483647|  he (null) nan|");
}

#[test]
fn a_program_whose_calls_were_right_prints_what_it_printed_before() {
    let written = program(&[
        ("%hhd %hu %#o %+05i %llX %zu %c", "i32 200, i32 -1, i32 8, i32 3, i64 -1, i64 7, i32 65"),
        ("%-8.3f %E %g %a %%", "double 0.1, double -0.0, double 1.0e+10, double 0.75"),
        ("%*.*s %p", "i32 -7, i32 3, ptr @text, ptr null"),
    ]);
    // The strategy adds many more, to a function that cannot be reshaped.
    let values = "%a = freeze i8 -100\n %b = freeze i64 -5000000000\n %c = freeze float 2.5\n call";
    let mut module =
        Module::parse(written.replacen("call", values, 1) + "\n@keep = global ptr @main").unwrap();
    let printf = strategy("printf");
    for seed in 0..300 {
        printf.mutate(&Mutation::new(&module, seed)).unwrap();
        module.settle();
    }
    for input in [written, module.to_text()] {
        let (output, warnings) = apply(Transform::Printf, &input);
        let before = native_output(&input, "-O0");
        assert!(warnings.is_empty() && before.len() > 80, "{warnings:?} {before}");
        assert_eq!(native_output(&output, "-O0"), before);
    }
}
