use std::fmt::Write;

use irmut_ir::{Module, Opcode};
use irmut_strategies::Transform;

use crate::{apply, assert_gives, native_output};

/// Spells out `guard N = TYPE VALUE` as the values `%N` and `%N+1`.
fn expand(text: &str) -> String {
    let line = |line: &str| {
        let Some((number, operand)) =
            line.trim().strip_prefix("guard ").and_then(|rest| rest.split_once(" = "))
        else {
            return format!("{line}\n");
        };
        let (ty, value) = operand.rsplit_once(' ').unwrap();
        let condition = ty.rsplit_once(" x ").map_or("i1".to_owned(), |(lanes, _)| format!("{lanes} x i1>"));
        let guard = number.parse::<u32>().unwrap() + 1;
        format!(
            "%{number} = fcmp ord {operand}, {value}\n\
             %{guard} = select {condition} %{number}, {operand}, {ty} zeroinitializer\n"
        )
    };
    text.lines().map(line).collect()
}

#[track_caller]
fn assert_denan(input: &str, expected: &str) {
    assert_eq!(assert_gives(Transform::DeNan, input, &expand(expected)), [""; 0]);
}

#[track_caller]
fn assert_left_with_warning(input: &str, cause: &str) {
    let warnings = assert_gives(Transform::DeNan, input, input);
    assert!(
        matches!(&warnings[..], [only] if only.starts_with("@f: ") && only.contains(cause)),
        "{warnings:?}"
    );
}

#[test]
fn every_type_is_guarded() {
    for ty in [
        "half",
        "bfloat",
        "float",
        "double",
        "x86_fp80",
        "fp128",
        "ppc_fp128",
        "<3 x half>",
        "<vscale x 2 x double>",
    ] {
        assert_denan(
            &format!("define {ty} @f({ty} %x) {{ ret {ty} %x }}"),
            &format!("define {ty} @f({ty} %x) {{\n guard 1 = {ty} %x\n ret {ty} %2 }}"),
        );
    }
}

#[test]
fn every_source_is_guarded() {
    for source in [
        "fadd float 1.0, 2.0",
        "frem float 1.0, 0.0",
        "load atomic float, ptr %p seq_cst, align 4",
        "call float %p()",
        "call float asm \"\", \"=r\"()",
        "bitcast i32 -1 to float",
        "fpext half 1.0 to float",
        "fptrunc double 1.0 to float",
        "extractvalue { i8, float } %s, 1",
        "freeze float poison",
        "va_arg ptr %p, float",
        "atomicrmw fadd ptr %p, float 1.0 monotonic",
    ] {
        let head = format!("define float @f(ptr %p, {{ i8, float }} %s) {{\n %x = {source}\n");
        assert_denan(
            &format!("{head} ret float %x }}"),
            &format!("{head} guard 1 = float %x\n ret float %2 }}"),
        );
    }
}

#[test]
fn what_only_passes_values_along_has_no_guard() {
    let input = "declare nofpclass(nan) float @g(float nofpclass(nan))
        define float @f(i1 %c, i32 %i) {
          %a = sitofp i32 %i to float
          %b = fneg nnan float %a
          %s = select i1 %c, float %a, float %b
          %v = insertelement <2 x float> poison, float %s, i32 0
          %w = shufflevector <2 x float> %v, <2 x float> poison, <2 x i32> zeroinitializer
          %e = extractelement <2 x float> %w, i32 1
          br label %next
        next:
          %p = phi float [ %e, %0 ]
          ret float %p
        }";
    assert_denan(input, input);
}

#[test]
fn nan_and_undef_constants_become_zero() {
    let module = |nan: &str, undef: &str, array: &str, pair: &str, splat: &str| {
        format!(
            "@a = global {{ i8, [2 x <2 x float>] }} {{ i8 undef, [2 x <2 x float>] [
                <2 x float> <float {nan}, float -0.0>, <2 x float> <float poison, float {undef}>] }}
            @b = global [4000000000 x double] {array}
            @c = global {{ i8, double }} {pair}
            @d = external global float
            define <vscale x 2 x float> @f(ptr %p) {{
              store [2 x double] [double 1.0, double {nan}], ptr %p
              br label %next
            next:
              %x = phi float [ {nan}, %0 ]
              %c = fcmp olt float %x, {undef}
              ret <vscale x 2 x float> {splat}
            }}"
        )
    };
    assert_denan(
        &module("0xFFF4000000000000", "undef", "undef", "undef", "splat (float 0x7FF8000000000000)"),
        &module("0.0", "0.0", "zeroinitializer", "{ i8 undef, double 0.0 }", "zeroinitializer"),
    );
}

#[test]
fn work_group_memory_keeps_its_undef() {
    let input = "target triple = \"amdgcn-amd-amdhsa\"\n@lds = addrspace(3) global float undef";
    assert_denan(input, input);
}

#[test]
fn a_constant_known_only_at_link_time_is_guarded_where_it_is_used() {
    let input = "define double @f() { ret double bitcast (i64 ptrtoint (ptr @f to i64) to double) }";
    let (output, _) = apply(Transform::DeNan, input);
    assert!(output.contains("fcmp ord double bitcast") && output.contains("ret double %2"), "{output}");
}

#[test]
fn promises_of_no_nan_go_and_others_stay() {
    assert_denan(
        "define nofpclass(nan) float @f(float noundef returned nofpclass(nan inf) %x) \"no-nans-fp-math\"=\"true\" {
          %y = call fast nofpclass(qnan zero) float @f(float %x)
          %c = fcmp nnan olt float %y, 1.0
          ret float %x
        }",
        "define float @f(float noundef nofpclass(inf) %x) {
          guard 1 = float %x
          %y = call reassoc ninf nsz arcp contract afn nofpclass(zero) float @f(float %2)
          guard 3 = float %y
          %c = fcmp nnan olt float %4, 1.0
          ret float %2
        }",
    );
}

#[test]
fn guards_are_known_by_shape() {
    let function = |body: &str| {
        format!("define float @f(float %x, ptr %p) {{\n{}\nret float %g }}", body.replace(';', "\n"))
    };
    for guard in [
        "%t = fcmp ord float %x, 0.0; %g = select i1 %t, float %x, float 0.0",
        "%t = fcmp une float %x, %x; %g = select i1 %t, float 0.0, float %x",
    ] {
        assert_denan(&function(guard), &function(guard));
    }
    for lookalike in [
        "%t = fcmp ord float %x, %x; %g = select i1 %t, float %x, float -0.0",
        "%t = fcmp uno float %x, %x; %g = select i1 %t, float %x, float 0.0",
        "%t = fcmp nnan ord float %x, %x; %g = select i1 %t, float %x, float 0.0",
        "%t = fcmp ord float %x, %x; %g = select nsz i1 %t, float %x, float 0.0",
        "%t = fcmp ord float %x, %x; %g = select i1 %t, float %x, float 0.0; store i1 %t, ptr %p",
    ] {
        assert_denan(
            &function(lookalike),
            &function(&format!("guard 1 = float %x; {}", lookalike.replace("%x", "%2"))),
        );
    }
}

#[test]
fn an_aggregate_used_whole_is_guarded_member_by_member() {
    assert_denan(
        "define { float, i8, [1 x half] } @f({ float, i8, [1 x half] } %s) { ret { float, i8, [1 x half] } %s }",
        "define { float, i8, [1 x half] } @f({ float, i8, [1 x half] } %s) {
          %1 = extractvalue { float, i8, [1 x half] } %s, 0
          guard 2 = float %1
          %4 = insertvalue { float, i8, [1 x half] } %s, float %3, 0
          %5 = extractvalue { float, i8, [1 x half] } %s, 2, 0
          guard 6 = half %5
          %8 = insertvalue { float, i8, [1 x half] } %4, half %7, 2, 0
          ret { float, i8, [1 x half] } %8
        }",
    );
    assert_left_with_warning(
        "define [999999 x float] @f([999999 x float] %a) { ret [999999 x float] %a }",
        "too many",
    );
}

#[test]
fn an_invoke_is_guarded_on_its_normal_edge() {
    let function = |normal: &str, between: &str, incoming: &str| {
        format!(
            "define float @f(i1 %c, ptr %p) personality ptr null {{
              br i1 %c, label %call, label %join
            call:
              %x = invoke float %p() to label {normal} unwind label %pad
            {between}
            join:
              %r = phi float [ {incoming} ], [ 1.0, %0 ]
              ret float %r
            pad:
              %e = landingpad i8 cleanup
              unreachable
            }}"
        )
    };
    assert_denan(
        &function("%join", "", "%x, %call"),
        &function("%1", "1:\n guard 2 = float %x\n br label %join", "%3, %1"),
    );
}

#[test]
fn a_callbr_is_guarded_on_every_edge() {
    assert_denan(
        "define float @f() {
          %x = callbr float asm \"\", \"=r,!i,!i\"() to label %join [label %side, label %join]
        side:
          ret float %x
        join:
          %r = phi float [ %x, %0 ], [ %x, %0 ]
          ret float %r
        }",
        "define float @f() {
          %x = callbr float asm \"\", \"=r,!i,!i\"() to label %4 [label %side, label %1]
        1:
          guard 2 = float %x
          br label %join
        4:
          guard 5 = float %x
          br label %join
        side:
          guard 7 = float %x
          ret float %8
        join:
          %r = phi float [ %6, %4 ], [ %3, %1 ]
          ret float %r
        }",
    );
}

#[test]
fn a_strictfp_function_gets_a_test_that_raises_nothing() {
    assert_denan(
        "define float @f(float %x) strictfp { ret float %x }",
        "define float @f(float %x) strictfp {
          %1 = call i1 @llvm.is.fpclass.f32(float %x, i32 3) strictfp
          %2 = select i1 %1, float 0.0, float %x
          ret float %2
        }",
    );
}

#[test]
fn where_no_guard_may_stand_it_says_so() {
    assert_left_with_warning(
        "define float @f() { %r = musttail call nnan float @f()\n ret float %r }",
        "musttail",
    );
    assert_left_with_warning("define void @f(float nofpclass(nan) %x) naked { unreachable }", "naked");
    assert_left_with_warning(
        "define float @f() { %r = call float (...) @llvm.experimental.deoptimize.f32() [ \"deopt\"() ]\n ret float %r }
        declare float @llvm.experimental.deoptimize.f32(...)",
        "deoptimize",
    );
    let undef_after_tail = "define float @f() { %r = musttail call float @f()\n ret float undef }";
    assert_denan(undef_after_tail, undef_after_tail);
}

#[test]
fn a_built_program_sees_zero_for_nan_and_every_other_value_unchanged() {
    let kept =
        [0x8000_0000_0000_0000u64, 0x7FF0_0000_0000_0000, 0xFFF0_0000_0000_0000, 1, 0x3FF8_0000_0000_0000];
    let nans = [0x7FF8_0000_0000_0000u64, 0xFFF0_0000_0000_0001];
    let calls: String =
        kept.iter().chain(&nans).map(|bits| format!("call void @show(i64 {bits})\n")).collect();
    let program = format!(
        r#"@format = constant [6 x i8] c"%llx\0A\00"
        declare i32 @printf(ptr, ...)
        define void @show(i64 %in) noinline {{
          %x = bitcast i64 %in to double
          %y = fmul nnan double %x, 1.0
          %out = bitcast double %y to i64
          call i32 (ptr, ...) @printf(ptr @format, i64 %out)
          ret void
        }}
        define i32 @main() {{ {calls} ret i32 0 }}"#
    );
    let expected: String = kept.iter().chain(&[0, 0]).map(|bits| format!("{bits:x}\n")).collect();
    assert_eq!(native_output(&apply(Transform::DeNan, &program).0, "-O2"), expected);
}

#[test]
fn a_phi_of_many_invokes_is_guarded_entry_by_entry() {
    const INVOKES: usize = 20_000;
    let (mut blocks, mut entries) = (String::new(), String::new());
    for n in 0..INVOKES {
        let next = n + 1;
        writeln!(blocks, "b{n}: br i1 %c, label %i{n}, label %b{next}").unwrap();
        writeln!(blocks, "i{n}: %x{n} = invoke float %p() to label %b{INVOKES} unwind label %pad").unwrap();
        write!(entries, ", [ %x{n}, %i{n} ]").unwrap();
    }
    let mut module = Module::parse(format!(
        "define float @f(i1 %c, ptr %p) personality ptr null {{ {blocks}
        b{INVOKES}: %r = phi float [ 1.0, %b{} ] {entries}\n ret float %r
        pad: %e = landingpad i8 cleanup\n unreachable }}",
        INVOKES - 1
    ))
    .unwrap();
    Transform::DeNan.apply(&mut module);
    assert_eq!(module.verify(), Ok(()));
    let phi = module.instructions().find(|instruction| instruction.opcode() == Opcode::Phi).unwrap();
    let guards = phi
        .operands()
        .filter_map(|entry| entry.as_instruction())
        .filter(|entry| entry.opcode() == Opcode::Select);
    assert_eq!(guards.count(), INVOKES);
}
