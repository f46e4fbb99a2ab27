use irmut_ir::{Module, Opcode, Pipeline, Target};
use irmut_mutation::Mutation;
use irmut_strategies::{Transform, float2int_within};

use crate::{apply, assert_gives, strategy};

const X86: &str = "target datalayout = \"e-ni:7-n8:16:32:64\"\n";

/// A function of `%x` that returns `%r`, with one instruction to each `;`.
fn function(from: &str, to: &str, body: &str) -> String {
    format!("define {to} @f({from} %x, ptr %p) {{\n{}\nret {to} %r }}", body.replace(';', "\n"))
}

fn has_floats(module: &Module) -> bool {
    module.instructions().any(|instruction| instruction.operands().any(|operand| operand.ty().is_float()))
}

fn converts(input: &str) -> bool {
    let output = apply(Transform::Float2Int, input).0;
    let converted = !has_floats(&Module::parse(&output).unwrap());
    assert!(converted || output == Module::parse(input).unwrap().to_text(), "partly converted:\n{output}");
    converted
}

#[test]
fn a_graph_takes_the_smallest_legal_type_or_else_i32() {
    let input = function(
        "i8",
        "i32",
        "%a = uitofp i8 %x to float; %b = fneg float %a; %c = fsub float %b, 2.0; %d = fmul float %c, 3.0; \
         %e = fadd float %d, %a; %r = fptosi float %e to i32",
    );
    let body = |ty| {
        format!(
            "define i32 @f(i8 %x, ptr %p) {{ %1 = zext i8 %x to {ty}\n %2 = sub {ty} 0, %1\n %3 = sub {ty} %2, 2
             %4 = mul {ty} %3, 3\n %5 = add {ty} %4, %1\n"
        )
    };
    assert_gives(Transform::Float2Int, &input, &format!("{} ret i32 %5 }}", body("i32")));
    let narrow = format!("{X86}{} %6 = sext i16 %5 to i32\n ret i32 %6 }}", body("i16"));
    assert_gives(Transform::Float2Int, &format!("{X86}{input}"), &narrow);
}

#[test]
fn ordered_and_unordered_predicates_become_signed() {
    for (float, int) in
        [("eq", "eq"), ("ne", "ne"), ("gt", "sgt"), ("ge", "sge"), ("lt", "slt"), ("le", "sle")]
    {
        for order in ["o", "u"] {
            let input = function(
                "i32",
                "i1",
                &format!("%a = sitofp i32 %x to double; %r = fcmp {order}{float} double %a, -1.0"),
            );
            let expected =
                format!("define i1 @f(i32 %x, ptr %p) {{ %1 = icmp {int} i32 %x, -1\n ret i1 %1 }}");
            assert_gives(Transform::Float2Int, &input, &expected);
        }
    }
    for predicate in ["ord", "uno", "true", "false"] {
        assert!(!converts(&function("i8", "i1", &format!("%r = fcmp {predicate} float 1.0, 2.0"))));
    }
}

#[test]
fn constants_count_towards_the_range() {
    // LLVM 22 does this in i8, and returns 0.
    assert_gives(
        Transform::Float2Int,
        &format!(
            "{X86}define i32 @f() {{ %d = fsub double 1000.0, 997.0\n %r = fptosi double %d to i32\n ret i32 %r }}"
        ),
        &format!("{X86}define i32 @f() {{ %1 = sub i16 1000, 997\n %2 = sext i16 %1 to i32\n ret i32 %2 }}"),
    );
    // LLVM 19 returns false for the first.
    for graph in
        ["fadd double -1.0e+25, -3.0e+24", "fsub double 1.0e+25, 1.0e+25", "fmul double 1.0e+300, 0.0"]
    {
        assert!(!converts(&function("i8", "i1", &format!("%s = {graph}; %r = fcmp one double %s, 0.0"))));
    }
}

#[test]
fn a_range_needs_fewer_bits_than_the_significand() {
    for (float, precision) in
        [("bfloat", 8), ("half", 11), ("float", 24), ("double", 53), ("x86_fp80", 64), ("fp128", 65)]
    {
        let converts = |cast: &str, bits: u32, operation: &str| {
            let body =
                format!("%a = {cast} i{bits} %x to {float}; {operation} %r = fptosi {float} %a to i128");
            converts(&function(&format!("i{bits}"), "i128", &body))
        };
        assert!(converts("sitofp", precision - 1, "") && !converts("sitofp", precision, ""), "{float}");
        assert!(converts("uitofp", precision - 2, "") && !converts("uitofp", precision - 1, ""), "{float}");
        // Only the lowest value has no negation.
        let negation = format!("%n = fneg {float} %a; %c = fcmp oeq {float} %n, %a;");
        assert!(
            converts("sitofp", precision - 2, &negation) && !converts("sitofp", precision - 1, &negation)
        );
    }
}

#[test]
fn the_highest_value_of_a_source_counts() {
    let input = function(
        "i7",
        "i1",
        "%a = uitofp i7 %x to float; %b = fadd float %a, 1.0; %r = fcmp ogt float %b, 0.0",
    );
    assert!(apply(Transform::Float2Int, &format!("{X86}{input}")).0.contains("add i16"));
}

#[test]
fn the_widest_range_is_a_setting() {
    let input = function("i100", "i128", "%a = sitofp i100 %x to fp128; %r = fptosi fp128 %a to i128");
    for (layout, max_bits, converted) in
        [("n32:128", 100, true), ("n32:128", 99, false), ("n32:64", 100, false)]
    {
        let mut module = Module::parse(format!("target datalayout = \"{layout}\"\n{input}")).unwrap();
        float2int_within(&mut module, max_bits);
        assert_eq!((module.verify(), has_floats(&module)), (Ok(()), !converted));
    }
}

#[test]
fn one_flaw_refuses_the_whole_class() {
    let with = |rest: &str| {
        converts(&function(
            "i8",
            "i32",
            &format!("%a = sitofp i8 %x to double; %r = fptosi double %a to i32; {rest}"),
        ))
    };
    let second_root = |operation: &str| with(&format!("%b = {operation}; %c = fptoui double %b to i8"));
    assert!(second_root("fadd double %a, 1.0") && second_root("fadd nsz double %a, -0.0"));
    for constant in ["0.5", "-0.0", "0x7FF0000000000000", "0x7FF8000000000000", "undef", "poison"] {
        assert!(!second_root(&format!("fadd double %a, {constant}")), "{constant}");
    }
    assert!(!second_root("fdiv double %a, 1.0"));
    assert!(!with("store double %a, ptr %p"));
    assert!(!with("%unused = fneg double %a"));
    assert!(!with("%l = load double, ptr %p; %c = fcmp oeq double %a, %l"));
    let squares: String = (0..9).map(|n| format!("%s{} = fmul double %s{n}, %s{n};", n + 1)).collect();
    assert!(!with(&format!("%s0 = fneg double %a; {squares} %c = fcmp oeq double %s9, 0.0")));
}

#[test]
fn vectors_and_unreachable_code_are_left() {
    let body = "%a = sitofp <2 x i8> %x to <2 x float>; %r = fptosi <2 x float> %a to <2 x i8>";
    assert!(!converts(&function("<2 x i8>", "<2 x i8>", body)));
    assert!(!converts(&function(
        "i8",
        "i8",
        "ret i8 0; dead: %a = fadd float %a, 1.0; %r = fptosi float %a to i8"
    )));
}

#[test]
fn a_root_may_feed_its_own_class_in_any_order_of_blocks() {
    let input = "define i32 @f(i32 %x) {
          br label %first
        second:
          %c = sitofp i32 %b to double
          %d = fcmp olt double %c, %a
          %e = fptosi double %c to i32
          %r = select i1 %d, i32 %e, i32 7
          ret i32 %r
        first:
          %a = sitofp i32 %x to double
          %b = fptosi double %a to i32
          br label %second
        }";
    let output = apply(Transform::Float2Int, input).0;
    assert!(output.contains("icmp slt i32 %x, %x") && output.contains("i32 %x, i32 7"), "{output}");
}

#[test]
fn a_chain_of_100_000_operations_converts() {
    let chain: String = (0..100_000).map(|n| format!("%a{} = fadd double %a{n}, 1.0;", n + 1)).collect();
    let body = format!("%a0 = sitofp i8 %x to double; {chain} %r = fptosi double %a100000 to i32");
    let mut module = Module::parse(function("i8", "i32", &body)).unwrap();
    Transform::Float2Int.apply(&mut module);
    assert_eq!(module.verify(), Ok(()));
    assert_eq!(
        module.instructions().filter(|instruction| instruction.opcode() == Opcode::Add).count(),
        100_000
    );
}

/// Whether a constant alone needs as many bits as the significand. LLVM does not count those.
fn has_oversized_constant(module: &Module) -> bool {
    module.instructions().flat_map(|user| user.operands()).any(|operand| {
        let limit = operand.ty().float_kind().map(|kind| 2f64.powi(kind.precision().min(65) as i32 - 2));
        operand.as_float().zip(limit).is_some_and(|(value, limit)| value.abs() >= limit)
    })
}

#[test]
fn it_converts_what_llvm_converts_unless_a_constant_is_too_large() {
    let (inject, host) = (strategy("float2int-inject"), Target::host());
    let mut pass = Pipeline::new("float2int", &host, &[], ["", ""]).unwrap();
    let (mut by_llvm, mut by_both, mut by_us) = (0, 0, 0);
    for seed in 0..2000 {
        let mut ours = Module::parse_for(b"", Some(&host)).unwrap();
        inject.mutate(&Mutation::new(&ours, seed)).unwrap();
        ours.settle();
        let (input, excused) = (ours.to_text(), has_oversized_constant(&ours));
        let mut theirs = Module::parse(&input).unwrap();
        pass.run(&mut theirs, |_, _, _| ()).unwrap();
        Transform::Float2Int.apply(&mut ours);
        let (ours, theirs) = (!has_floats(&ours), !has_floats(&theirs));
        assert!(ours || !theirs || excused, "{input}");
        by_llvm += u32::from(theirs);
        by_both += u32::from(ours && theirs);
        by_us += u32::from(ours);
    }
    println!("of 2000 graphs LLVM converts {by_llvm}, irmut {by_us}, both {by_both}");
    assert!(by_both >= 1000);
}
