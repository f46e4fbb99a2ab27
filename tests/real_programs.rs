//! From a program to its bug, and from one campaign to the next, on the bugs of `data/planted.cpp`.

#![cfg(feature = "campaign")]

mod common;

use common::running::{Running, files, finding_with, stat};
use common::{Ran, irmut, planted_plugin, text, twin};
use irmut::ir::Module;
use serde_json::Value;

/// The planted pass gets this wrong for a negative number.
const HALF: &str = "define internal i32 @_Z4halfi(i32 %x) {\n %r = sdiv i32 %x, 2\n ret i32 %r\n}\n";

/// Some code, behind so many innocent functions that it is a program.
fn program(code: &str) -> String {
    let additions = String::from_iter((0..12).map(|step| format!(" %v{} = add i32 %v{step}, 3\n", step + 1)));
    let innocent =
        |number| format!("define i32 @innocent{number}(i32 %v0) {{\n{additions} ret i32 %v12\n}}\n");
    String::from_iter((0..50).map(innocent)) + code
}

fn planted(command: &str, arguments: &[&str], input: &str) -> Ran {
    let passes = "--passes=function(sccp,planted),cgscc(inline),function(dce)";
    irmut(&[&[command, "-", "--plugin", planted_plugin(), passes], arguments].concat(), input)
}

#[test]
fn a_fault_in_a_callee_of_a_large_module_is_put_down_to_its_pass_and_reduced() {
    let module = program(&format!(
        "{HALF}define i32 @_Z3topi(i32 %x) {{\n %r = call i32 @_Z4halfi(i32 %x)\n ret i32 %r\n}}"
    ));
    for llvm in [&[][..], &["--llvm", &twin()]] {
        let checked = planted("check", llvm, &module);
        checked.printed(
            1,
            &["in the pass planted", "top(int)", "-  %r = sdiv", "+  %1 = ashr", "of 51 functions"],
        );
        assert!(checked.stdout.lines().count() < 40, "{}", checked.stdout);
        let reduced = planted("reduce", llvm, &module);
        reduced.printed(1, &["; passes: planted\n"]);
        assert_eq!(Module::parse(&reduced.stdout).unwrap().instructions().count(), 2);
    }
}

#[test]
fn an_internal_function_that_no_caller_ran_is_judged_on_its_own() {
    let counts = "@count = internal global i32 0
        define internal void @_Z4halfi(i32 %x) {\n %r = sdiv i32 %x, 2\n store i32 %r, ptr @count\n ret void\n}\n";
    for function in [HALF, counts] {
        let module = program(&format!("{function}@table = global ptr @_Z4halfi"));
        planted("check", &[], &module)
            .printed(1, &["in the pass planted", "half(int)", "irmut made internal functions visible"]);
        planted("reduce", &[], &module)
            .said(1, &["passes: planted\n", "irmut made internal functions visible"]);
        let right = module.replace("sdiv", "xor");
        planted("check", &[], &right).printed(0, &["internal functions: 1 judged on their own\n"]);
        let unjudgeable =
            right.replace("%r = xor i32 %x, 2", "%r = call i32 @llvm.x86.sse42.crc32.32.32(i32 %x, i32 2)");
        planted("check", &[], &unjudgeable).printed(3, &["half(int): inconclusive"]);
        planted("reduce", &[], &unjudgeable).said(3, &["inconclusive", "crc32"]);
    }
}

/// No made-up answer gets past the check, as none has the shape that a real library's has.
#[test]
fn a_fault_behind_a_callee_that_needs_a_real_answer_is_found() {
    let module = program(
        "declare i64 @_Z3askv()\n declare void @stop() noreturn
        define internal i32 @_Z5inputv() {
          %answer = call i64 @_Z3askv()\n %square = mul i64 %answer, %answer\n %mixed = xor i64 %square, %answer
          %is_sound = icmp eq i64 %mixed, 81985529216486894\n br i1 %is_sound, label %sound, label %unsound
        unsound:\n call void @stop()\n unreachable\n sound:\n ret i32 -1\n}
        define i32 @_Z3topv() {
          %x = call i32 @_Z5inputv()\n br label %use\n use:\n %r = sdiv i32 %x, 2\n ret i32 %r\n}",
    );
    let run = |command, module: &str| {
        irmut(&[command, "-", "--plugin", planted_plugin(), "--passes=planted"], module)
    };
    let checked = run("check", &module);
    assert!(!checked.stdout.contains("To see it without irmut"), "{}", checked.stdout);
    checked.printed(1, &["top() is miscompiled", "call of input()", "only declared some callees"]);
    run("reduce", &module).said(1, &["passes: planted\n", "only declared some callees"]);
    run("check", &module.replace("sdiv", "xor")).printed(0, &["ok\n"]);
}

#[test]
fn an_unused_internal_function_is_named_and_can_be_judged() {
    let module = program(HALF);
    planted("check", &[], &module).printed(0, &["internal functions: 1 not compared: half(int)"]);
    planted("check", &["--function", "half"], &module).printed(1, &["in the pass planted"]);
    planted("check", &["--function", "third"], &module).said(2, &["third, which it does not define"]);
}

/// Only the last pass spells out the one input that leads to the division.
#[test]
fn the_pass_that_lets_the_search_find_a_witness_is_not_blamed() {
    let hidden = "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
        @result = global i32 0\n declare void @start()
        define void @top(i64 %key, i32 %x) {
          %reversed = call i64 @llvm.bitreverse.i64(i64 %key)\n %is_it = icmp eq i64 %reversed, 81985529216486895
          br i1 %is_it, label %rare, label %end
        rare:\n %r = sdiv i32 %x, 2\n store i32 %r, ptr @result\n br label %end\n end:\n ret void\n}";
    for module in [hidden.to_owned(), program(hidden)] {
        for llvm in [&[][..], &["--llvm", &twin()]] {
            let arguments = ["check", "-", "--plugin", planted_plugin(), "--passes=planted,instcombine"];
            irmut(&[&arguments, llvm].concat(), &module).printed(1, &["in the pass planted"]);
        }
    }
}

#[test]
fn a_fault_behind_the_c_librarys_input_a_barrier_or_a_callback_is_found() {
    let sources = [
        "%n = call i64 @read(i32 0, ptr %p, i64 4)",
        "%n = call i32 (ptr, ...) @__isoc99_scanf(ptr @format, ptr %p)",
        "%n = call ptr @fgets(ptr %p, i32 4, ptr %file)",
        "store i32 -1, ptr %p\n call void asm sideeffect \"\", \"r,~{memory}\"(ptr %p)",
        "%callback = load ptr, ptr @callback\n call void %callback(ptr noundef %p)",
    ];
    for source in sources {
        let module = format!(
            "target triple = \"x86_64-pc-linux-gnu\"
            @format = constant [3 x i8] c\"%d\\00\"\n @callback = internal constant ptr @fill
            declare i64 @read(i32, ptr, i64)\n declare i32 @__isoc99_scanf(ptr, ...)
            declare ptr @fgets(ptr, i32, ptr)\n declare void @fill(ptr noundef)
            define i32 @f(ptr noundef %file) {{
              %p = alloca i32\n {source}\n %x = load i32, ptr %p, !noundef !{{}}\n %r = sdiv i32 %x, 2\n ret i32 %r\n}}"
        );
        planted("check", &[], &module).printed(1, &["in the pass planted"]);
        irmut(&["check", "-", "--passes=default<O2>"], &module).printed(0, &["@f: ok"]);
    }
}

#[test]
fn machine_code_is_run_for_a_module_as_clang_writes_it() {
    let module = "target triple = \"x86_64-pc-linux-gnu\"
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
        @count = internal global i32 0\n define internal void @start() #0 {\n store i32 5, ptr @count\n ret void\n}
        declare i32 @_Z5otheri(i32) #0
        define i32 @_Z3topi(i32 %x) #0 {\n %r = call i32 @_Z5otheri(i32 %x)\n %n = load i32, ptr @count\n %s = add i32 %r, %n\n ret i32 %s\n}
        attributes #0 = { \"target-cpu\"=\"x86-64\" }";
    irmut(&["check", "-", "--codegen"], module).printed(0, &["top(int): ok"]);
}

#[test]
fn a_given_input_finds_what_no_search_would() {
    let module = format!(
        "{HALF}declare i32 @atoi(ptr)
        define i32 @main(i32 %count, ptr %words) {{
          %place = getelementptr ptr, ptr %words, i32 1\n %word = load ptr, ptr %place\n %n = call i32 @atoi(ptr %word)
          %square = mul i32 %n, %n\n %is_it = icmp eq i32 %square, 152399025\n %x = sext i1 %is_it to i32
          %r = call i32 @_Z4halfi(i32 %x)\n ret i32 %r\n}}"
    );
    planted("check", &["--inputs=16", "--args=1"], &module).printed(0, &["@main: ok"]);
    planted("check", &["--inputs=16", "--args=12345"], &module).printed(1, &["@main is miscompiled"]);
    planted("check", &["--function=half", "--args=1,2"], &module).said(2, &["--args does not fit"]);
}

#[test]
fn a_constructor_only_excuses_what_a_pass_that_ran_it_may_have_changed() {
    let module = "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]
        @count = internal global i32 0\n define internal void @start() {\n store i32 5, ptr @count\n ret void\n}
        define i32 @f(i32 %x) {\n %n = load i32, ptr @count\n %sum = add i32 %n, %x\n %r = sdiv i32 %sum, 2\n ret i32 %r\n}";
    irmut(&["check", "-", "--passes=globalopt"], module).printed(3, &["global constructors"]);
    planted("check", &[], module).printed(1, &["in the pass planted"]);
}

#[test]
fn within_seeds_no_input_has_a_type_or_an_operation_that_they_lack() {
    let folder = tempfile::tempdir().unwrap();
    let (seed, out) = (folder.path().join("seed.ll"), folder.path().join("out"));
    let code = "define i32 @f(i32 %x, i32 %y) {\n %a = add nsw i32 %x, %y\n %b = xor i32 %a, 5\n %c = mul i32 %b, %x\n ret i32 %c\n}";
    std::fs::write(&seed, code).unwrap();
    Running::campaign(&out, &[text(&seed), "--within-seeds", "--passes=instcombine", "--no-oracle"])
        .stop_when("mutants are kept", || stat(&out, "corpus") > 20);
    let inputs = files(&out.join("corpus"));
    assert!(inputs.len() > 20);
    for file in inputs {
        let module = Module::parse(std::fs::read(file).unwrap()).unwrap();
        for instruction in module.instructions().map(|it| it.to_string()) {
            let mut words =
                instruction.split([' ', ',']).filter(|word| word.starts_with(char::is_alphabetic));
            assert!(
                words.all(|word| code.contains(word) || ["poison", "undef"].contains(&word)),
                "{instruction}"
            );
        }
    }
}

#[test]
fn each_night_reports_what_is_new_and_known_sets_aside_what_is_stored() {
    let folder = tempfile::tempdir().unwrap();
    let (out, seed) = (folder.path().join("out"), folder.path().join("seed.ll"));
    let night = |operation: &str, more: &[&str]| {
        std::fs::write(&seed, format!("define i8 @f(i8 %x) {{\n %r = {operation}\n ret i8 %r\n}}")).unwrap();
        let arguments = [
            text(&seed),
            "--within-seeds",
            "--plugin",
            planted_plugin(),
            "--passes=planted",
            "--strategy=exact",
        ];
        let (earlier, name) = (stat(&out, "execs"), operation.split(' ').next().unwrap());
        let is_done = || stat(&out, "execs") > earlier && finding_with(&out, "reduced.ll", &[name]).is_some();
        let ran = Running::campaign(&out, &[&arguments, more].concat()).stop_when("it is found", is_done);
        let report: Value =
            serde_json::from_str(&irmut(&["report", "--json", text(&out)], "").stdout).unwrap();
        let ages =
            report["findings"].as_array().unwrap().iter().map(|it| it["age"].as_str().unwrap().to_owned());
        (ran.stdout.matches("report.md").count(), Vec::from_iter(ages).join(" "), report)
    };
    let first = night("sdiv i8 %x, 4", &[]);
    assert_eq!((first.0, &*first.1), (1, "recent"));
    let second = night("urem i8 %x, 3", &[]);
    assert_eq!((second.0, &*second.1), (1, "recent earlier"));
    assert_eq!(second.2["findings"][1]["first_seen"], first.2["findings"][0]["first_seen"]);
    assert!(second.2["conclusion"].as_str().unwrap().contains("1 of them since the last campaign"));
    let third = night("urem i8 %x, 3", &["--known", first.2["findings"][0]["folders"][0].as_str().unwrap()]);
    assert_eq!((third.0, &*third.1), (0, "earlier set-aside"));
    irmut(&["report", "--junit", text(&out)], "")
        .printed(0, &["tests=\"3\" failures=\"1\"", "skipped=\"1\""]);
}
