//! Programs that would run for ever or fill the memory end as inconclusive, under the limit's name.

use irmut_ir::Module;
use irmut_oracle::{Ending, Interpreter, Reason, Settings, Verdict, check};

#[track_caller]
fn assert_stops(text: &str, reason: Reason) {
    let module = Module::parse(text).unwrap();
    assert_eq!(check(&module, &module, &Settings::quick()).verdict, Verdict::Inconclusive(reason));
}

#[test]
fn endless_loops_whose_state_does_not_repeat() {
    let counting = |ty: &str| {
        format!(
            "define void @f({ty} noundef %x) {{ e: br label %l\nl: %i = phi {ty} [%x, %e], [%j, %l]\n %j = add {ty} %i, 77\n br label %l }}"
        )
    };
    assert_stops(&counting("i32"), Reason::Fuel);
    assert_stops(&counting("i16000"), Reason::Fuel);
    assert_stops("define void @f() { br label %l\nl: %p = alloca i8\n br label %l }", Reason::Fuel);
    assert_stops(
        "declare void @g() willreturn nounwind\ndefine void @f() { br label %l\nl: call void @g()\n br label %l }",
        Reason::Fuel,
    );
}

#[test]
fn recursion() {
    assert_stops(
        "define i32 @f(i32 noundef %x) { %z = add i32 %x, 1\n %y = call i32 @f(i32 %z)\n ret i32 %y }",
        Reason::Depth,
    );
}

#[test]
fn huge_objects() {
    assert_stops("define void @f() { %p = alloca [1000000000000 x i64]\n ret void }", Reason::Memory);
    assert_stops("define void @f() { %p = alloca i64, i64 -1\n ret void }", Reason::Memory);
    assert_stops(
        "declare ptr @malloc(i64)\ndefine ptr @f() { %p = call ptr @malloc(i64 -1)\n ret ptr %p }",
        Reason::Memory,
    );
    assert_stops(
        "@g = global [4000000000 x i8] zeroinitializer\ndefine i8 @f() { %v = load i8, ptr @g\n ret i8 %v }",
        Reason::Memory,
    );
}

#[test]
fn huge_types() {
    for ty in ["i8388608", "<100000000 x i8>", "[100000 x [100000 x i8]]", "[4000000000 x {}]"] {
        assert_stops(&format!("define {ty} @f({ty} %x) {{ ret {ty} %x }}"), Reason::Memory);
    }
    assert_stops(
        "define i1 @f(i8 %x) { %w = zext i8 %x to i8388608\n %r = trunc i8388608 %w to i1\n ret i1 %r }",
        Reason::Memory,
    );
}

#[test]
fn fuel_counts_steps() {
    let text = "define i32 @f(i32 %n) { e: br label %l
        l: %i = phi i32 [0, %e], [%j, %l]\n %j = add i32 %i, 1\n %c = icmp ult i32 %j, %n\n br i1 %c, label %l, label %x
        x: ret i32 %j }";
    let module = Module::parse(text).unwrap();
    let mut settings = Settings::quick();
    settings.fuel = 310;
    let interpreter = Interpreter::new(&module, settings);
    assert_eq!(interpreter.run("f", "100").unwrap().ending, Ending::Returned("100".into()));
    assert_eq!(interpreter.run("f", "104").unwrap().ending, Ending::Inconclusive(Reason::Fuel));
}

/// `@src` adds `%step` as many times as `trips` says, and `@tgt` multiplies.
fn check_sum(trips: &str, product: &str) -> irmut_oracle::Report {
    let text = format!(
        "define i16 @src(i16 %step, i16 %n) {{
         entry:
           br label %loop
         loop:
           %sum = phi i16 [ 0, %entry ], [ %added, %loop ]
           %i = phi i16 [ 0, %entry ], [ %next, %loop ]
           %added = add i16 %sum, %step
           %next = add i16 %i, 1
           %more = icmp ult i16 %i, {trips}
           br i1 %more, label %loop, label %done
         done:
           ret i16 %sum
         }}
         define i16 @tgt(i16 %step, i16 %n) {{
           %r = mul i16 %step, {product}
           ret i16 %r
         }}"
    );
    irmut_oracle::check_functions(&Module::parse(text).unwrap(), "src", "tgt", &Settings::thorough())
}

#[test]
fn long_loops_leave_steps_for_a_rare_short_one() {
    let Verdict::Miscompile(found) = check_sum("%n", "%n").verdict else { panic!("0 * poison is poison") };
    assert_eq!((&*found.arguments[0].1, &*found.arguments[1].1), ("poison", "0"));
}

#[test]
fn a_loop_that_is_always_long_is_still_run_on_many_inputs() {
    let report = check_sum("20000", "20000");
    assert!(report.verdict == Verdict::Ok && report.inputs.compared > 20, "{report:?}");
}
